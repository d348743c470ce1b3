"""BLEU from sufficient statistics, which can be summed over any subset of sentences."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Array, Float64Array, Int32Array, Int64Array, RecordArray
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import HASH_SEED, get_hash_slot, get_next_slot, mix_hash
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

BLEU_ORDER = 4

# The columns of a row of statistics, in sacreBLEU's order: the two lengths, the clipped match
# count of each n-gram order, then the hypothesis's n-gram count of each order.
HYPOTHESIS_LENGTH_COLUMN = 0
REFERENCE_LENGTH_COLUMN = 1
FIRST_MATCH_COLUMN = 2
FIRST_TOTAL_COLUMN = FIRST_MATCH_COLUMN + BLEU_ORDER
BLEU_COLUMN_COUNT = FIRST_TOTAL_COLUMN + BLEU_ORDER

_NGRAM_SLOT_DTYPE = np.dtype(
    [("key", "i8"), ("reference_count", "i4"), ("current_count", "i4"), ("sentence_id", "i8")],
    align=True,
)
"""A slot of the hash table that holds the reference n-grams of one source sentence.

`reference_count` is the n-gram's highest count in any reference, and 0 in an empty slot.
`current_count` is its count so far in the reference or hypothesis that `sentence_id` identifies.
"""
_SLOTS_PER_NGRAM = 3


class _SentenceArrays(NamedTuple):
    """A `TokenizedCorpus` without its vocabulary, which a kernel cannot take."""

    word_ids: Int32Array
    offsets: Int64Array


def compute_bleu(statistics: Array, effective_order: bool = False) -> Float64Array:
    """Return sacreBLEU's score, from 0 to 100, for each row of `statistics`.

    `statistics` has shape (..., BLEU_COLUMN_COUNT), and the result has shape (...).
    `effective_order` selects sacreBLEU's variant for single sentences, which ignores the orders
    for which the hypothesis has no n-gram.
    """
    hypothesis_lengths = statistics[..., HYPOTHESIS_LENGTH_COLUMN]
    reference_lengths = statistics[..., REFERENCE_LENGTH_COLUMN]
    match_counts = statistics[..., FIRST_MATCH_COLUMN:FIRST_TOTAL_COLUMN]
    ngram_counts = statistics[..., FIRST_TOTAL_COLUMN:]
    with np.errstate(divide="ignore", invalid="ignore"):
        if match_counts.all():
            log_precision = np.log((match_counts / ngram_counts).prod(axis=-1)) / BLEU_ORDER
        else:
            log_precision = _compute_smoothed_log_precision(
                match_counts, ngram_counts, effective_order
            )
        log_brevity_penalty = np.minimum(0, 1 - reference_lengths / hypothesis_lengths)
        scores = 100 * np.exp(log_precision + log_brevity_penalty)
    has_unigram_match = match_counts[..., 0] > 0
    return np.where(has_unigram_match, scores, 0.0)


def _compute_smoothed_log_precision(
    match_counts: Array, ngram_counts: Array, effective_order: bool
) -> Float64Array:
    """Return the mean log precision over the orders, with sacreBLEU's exponential smoothing."""
    pseudo_counts = 0.5 ** np.cumsum(match_counts == 0, axis=-1)
    smoothed_counts = np.where(match_counts > 0, match_counts, pseudo_counts)
    has_ngrams = ngram_counts > 0
    log_precisions = np.where(
        has_ngrams, np.log(smoothed_counts / ngram_counts), 0 if effective_order else -np.inf
    )
    order_count = has_ngrams.sum(axis=-1) if effective_order else BLEU_ORDER
    return log_precisions.sum(axis=-1) / order_count


def compute_corpus_bleu(hypotheses: TokenizedCorpus, reference: TokenizedCorpus) -> float:
    """Return the BLEU of `hypotheses` against `reference`, with no further tokenisation."""
    hypothesis_offsets = np.arange(len(hypotheses) + 1)
    statistics = compute_bleu_statistics(hypotheses, hypothesis_offsets, [reference])
    return float(compute_bleu(statistics.sum(axis=0)))


def compute_bleu_statistics(
    hypotheses: TokenizedCorpus, hypothesis_offsets: Int64Array, references: list[TokenizedCorpus]
) -> Int32Array:
    """Return the statistics of each of `hypotheses`, with shape (hypotheses, BLEU_COLUMN_COUNT).

    `hypothesis_offsets` and `references` are as in `count_ngram_matches`. The reference length is
    the one closest to the hypothesis length, and the shorter one in a tie.
    """
    hypothesis_lengths = hypotheses.lengths[:, None]
    lengths_by_sentence = np.column_stack([reference.lengths for reference in references])
    reference_lengths = np.repeat(lengths_by_sentence, np.diff(hypothesis_offsets), axis=0)
    is_longer = reference_lengths > hypothesis_lengths
    length_distances = 2 * abs(reference_lengths - hypothesis_lengths) + is_longer
    closest_indices = np.argmin(length_distances, axis=1, keepdims=True)
    closest_lengths = np.take_along_axis(reference_lengths, closest_indices, axis=1)
    match_counts = count_ngram_matches(hypotheses, hypothesis_offsets, references, BLEU_ORDER)
    ngram_counts = (hypothesis_lengths - np.arange(BLEU_ORDER)).clip(0)
    columns = (hypothesis_lengths, closest_lengths, match_counts, ngram_counts)
    return np.hstack(columns, dtype=np.int32)


def count_ngram_matches(
    hypotheses: TokenizedCorpus,
    hypothesis_offsets: Int64Array,
    references: list[TokenizedCorpus],
    max_order: int,
) -> Int32Array:
    """Count the n-grams that each hypothesis shares with its references.

    Args:
        hypotheses: Any number of translations of each source sentence, grouped by sentence.
        hypothesis_offsets: Sentence `i` has the hypotheses from `hypothesis_offsets[i]` up to
            `hypothesis_offsets[i + 1]`.
        references: Each has one translation of every source sentence.
        max_order: The length of the longest n-grams.

    Returns:
        The clipped match counts, with shape (hypotheses, `max_order`).
    """
    all_references = TokenizedCorpus.concatenate_parts(references)
    word_to_id = {word: word_id for word_id, word in enumerate(all_references.vocabulary)}
    hypothesis_word_ids = intern_words(hypotheses.vocabulary, word_to_id)[hypotheses.word_ids]
    reference_token_counts = np.sum([reference.lengths for reference in references], axis=0)
    max_ngram_count = max_order * int(reference_token_counts.max(initial=0))
    slot_buffer = np.empty(_SLOTS_PER_NGRAM * max_ngram_count + 1, _NGRAM_SLOT_DTYPE)
    match_counts = np.zeros((len(hypotheses), max_order), np.int32)
    _count_clipped_matches(
        _SentenceArrays(hypothesis_word_ids, hypotheses.offsets),
        hypothesis_offsets,
        _SentenceArrays(all_references.word_ids, all_references.offsets),
        len(references),
        slot_buffer,
        match_counts,
    )
    return match_counts


@compile_inline
def _find_slot(slots: RecordArray, key: int) -> int:
    """Return the index of the slot that holds `key`, or of the empty slot where it belongs."""
    slot_index = get_hash_slot(key, len(slots))
    while slots[slot_index].reference_count and slots[slot_index].key != key:
        slot_index = get_next_slot(slot_index, len(slots))
    return slot_index


@compile_inline
def _increment_count(slot: RecordArray, sentence_id: int) -> int:
    """Count one occurrence of the n-gram in `slot`, and return its count in `sentence_id`."""
    slot.current_count = slot.current_count + 1 if slot.sentence_id == sentence_id else 1
    slot.sentence_id = sentence_id
    return int(slot.current_count)


@compile_inline
def _insert_reference_ngrams(
    slots: RecordArray, references: _SentenceArrays, row: int, max_order: int
) -> None:
    """Add the n-grams of sentence `row` of `references` to the hash table `slots`."""
    sentence_id = -1 - row  # References have negative IDs, and hypotheses positive ones.
    end = references.offsets[row + 1]
    for start in range(references.offsets[row], end):
        key = HASH_SEED
        for token_index in range(start, min(start + max_order, end)):
            key = mix_hash(key, references.word_ids[token_index])
            slot = slots[_find_slot(slots, key)]
            slot.key = key
            slot.reference_count = max(slot.reference_count, _increment_count(slot, sentence_id))


@compile_inline
def _match_hypothesis_ngrams(
    slots: RecordArray, hypotheses: _SentenceArrays, row: int, match_counts: Int32Array
) -> None:
    """Add the clipped matches of sentence `row` of `hypotheses` to `match_counts[row]`."""
    sentence_id = 1 + row
    max_order = match_counts.shape[1]
    end = hypotheses.offsets[row + 1]
    for start in range(hypotheses.offsets[row], end):
        key = HASH_SEED
        for token_index in range(start, min(start + max_order, end)):
            key = mix_hash(key, hypotheses.word_ids[token_index])
            slot = slots[_find_slot(slots, key)]
            if not slot.reference_count:
                break
            is_match = _increment_count(slot, sentence_id) <= slot.reference_count
            match_counts[row, token_index - start] += is_match


@kernel
def _count_clipped_matches(
    hypotheses: _SentenceArrays,
    hypothesis_offsets: Int64Array,
    references: _SentenceArrays,
    reference_count: int,
    slot_buffer: RecordArray,
    match_counts: Int32Array,
) -> None:
    """Fill `match_counts`. `references` concatenates `reference_count` corpora of equal length."""
    sentence_count = len(hypothesis_offsets) - 1
    reference_row_count = reference_count * sentence_count
    max_order = match_counts.shape[1]
    for sentence_index in range(sentence_count):
        slot_count = 1
        for row in range(sentence_index, reference_row_count, sentence_count):
            token_count = references.offsets[row + 1] - references.offsets[row]
            slot_count += _SLOTS_PER_NGRAM * max_order * token_count
        slots = slot_buffer[:slot_count]
        for slot in slots:
            slot.reference_count = 0
            slot.sentence_id = 0
        for row in range(sentence_index, reference_row_count, sentence_count):
            _insert_reference_ngrams(slots, references, row, max_order)
        first_hypothesis_row = hypothesis_offsets[sentence_index]
        for row in range(first_hypothesis_row, hypothesis_offsets[sentence_index + 1]):
            _match_hypothesis_ngrams(slots, hypotheses, row, match_counts)
