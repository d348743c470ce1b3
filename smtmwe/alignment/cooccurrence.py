"""Numbering the word pairs that co-occur in a sentence pair, so that training needs no hashing."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import MISSING, Int32Array, Int64Array, compute_offsets, get_segment_ids
from smtmwe.kernels.counting_sort import compute_counting_sort_order
from smtmwe.kernels.decorators import kernel
from smtmwe.text.tokenized_corpus import Bitext


class CooccurrenceIndex(NamedTuple):
    """The tokens of a bitext, and the id of the word pair for each source and target token."""

    source_word_ids: Int32Array
    source_offsets: Int64Array
    target_word_ids: Int32Array
    target_offsets: Int64Array
    pair_ids: Int32Array
    """For each sentence pair, a row-major matrix of shape (source_length, target_length)."""
    matrix_offsets: Int64Array
    """Shape (sentence_count + 1,). The start of each sentence pair's matrix in `pair_ids`."""


class CooccurringWordPairs(NamedTuple):
    """The words of each pair id, laid out as the rows and columns of a CSR matrix."""

    offsets: Int64Array
    """Source word `i` has the pair ids `offsets[i]:offsets[i + 1]`."""
    target_word_ids: Int32Array
    """Shape (pair_count,)."""


def build_cooccurrence_index(bitext: Bitext) -> tuple[CooccurrenceIndex, CooccurringWordPairs]:
    """Number the word pairs that co-occur in `bitext`. Return the index and the pairs' words."""
    source, target = bitext.source, bitext.target
    matrix_offsets = compute_offsets(source.lengths * target.lengths)
    token_pair_count = matrix_offsets[-1]
    index = CooccurrenceIndex(
        source_word_ids=source.word_ids,
        source_offsets=source.offsets,
        target_word_ids=target.word_ids,
        target_offsets=target.offsets,
        pair_ids=np.empty(token_pair_count, np.int32),
        matrix_offsets=matrix_offsets,
    )
    word_pairs = CooccurringWordPairs(
        offsets=np.zeros(len(source.vocabulary) + 1, np.int64),
        target_word_ids=np.empty(token_pair_count, np.int32),
    )
    _assign_word_pair_ids(
        index,
        word_pairs,
        positions_by_word=compute_counting_sort_order(source.word_ids, len(source.vocabulary)),
        word_offsets=compute_offsets(source.count_words()),
        sentence_indices=get_segment_ids(source.offsets),
        latest_pair_ids=np.full(len(target.vocabulary), MISSING, np.int32),
    )
    pair_count = word_pairs.offsets[-1]
    return index, word_pairs._replace(target_word_ids=word_pairs.target_word_ids[:pair_count])


@kernel
def _assign_word_pair_ids(
    index: CooccurrenceIndex,
    word_pairs: CooccurringWordPairs,
    positions_by_word: Int32Array,
    word_offsets: Int64Array,
    sentence_indices: Int32Array,
    latest_pair_ids: Int32Array,
) -> None:
    """Fill `index.pair_ids` and `word_pairs`, one source word at a time.

    Args:
        positions_by_word: The positions of the source tokens, sorted by word id.
        word_offsets: The start of each source word in `positions_by_word`.
        sentence_indices: The sentence of each source token.
        latest_pair_ids: Scratch space for each target word's latest pair. A value below the source
            word's first pair id means that the pair is new.
    """
    pair_count = 0
    for source_word_id in range(len(word_pairs.offsets) - 1):
        first_pair_id = pair_count
        word_start = word_offsets[source_word_id]
        word_end = word_offsets[source_word_id + 1]
        for source_position in positions_by_word[word_start:word_end]:
            sentence_index = sentence_indices[source_position]
            target_start = index.target_offsets[sentence_index]
            target_end = index.target_offsets[sentence_index + 1]
            target_sentence = index.target_word_ids[target_start:target_end]
            row_index = source_position - index.source_offsets[sentence_index]
            row_start = index.matrix_offsets[sentence_index] + row_index * len(target_sentence)
            row = index.pair_ids[row_start:]
            for column_index in range(len(target_sentence)):
                target_word_id = target_sentence[column_index]
                if latest_pair_ids[target_word_id] < first_pair_id:
                    latest_pair_ids[target_word_id] = pair_count
                    word_pairs.target_word_ids[pair_count] = target_word_id
                    pair_count += 1
                row[column_index] = latest_pair_ids[target_word_id]
        word_pairs.offsets[source_word_id + 1] = pair_count
