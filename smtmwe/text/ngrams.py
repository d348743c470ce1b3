"""Indexing and counting the n-grams of a corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    MISSING,
    Int32Array,
    Int64Array,
    RecordArray,
    UInt8Array,
    compute_offsets,
    count_ids,
)
from smtmwe.kernels.counting_sort import assign_pair_ids
from smtmwe.kernels.decorators import kernel
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_OCCURRENCE_DTYPE = np.dtype([("start", "i4"), ("ngram_id", "i4")])
"""An occurrence of an n-gram: the index of its first token, and the id of the n-gram."""


class NgramIndex(NamedTuple):
    """The distinct n-grams of one order. Their ids follow the order of their word ids."""

    ngram_ids: Int32Array
    """Shape (tokens,): the n-gram that starts at each token, or MISSING near a sentence's end."""
    first_positions: Int32Array
    """Shape (n-grams,): the token index of the first occurrence."""
    counts: Int32Array
    """Shape (n-grams,): the number of occurrences."""
    suffix_ids: Int32Array
    """Shape (n-grams,): the id, in the next lower order, of the n-gram without its first word."""


def iterate_ngram_indexes(corpus: TokenizedCorpus, max_order: int) -> Iterator[NgramIndex]:
    """Yield the index of the n-grams of `corpus` for each order from 1 to `max_order`.

    Each order takes one linear pass, with no hashing. The occurrences stay sorted by n-gram: a
    stable counting sort by the preceding word sorts them as n-grams of the next order.
    """
    token_count = len(corpus.word_ids)
    bucket_offsets = compute_offsets(corpus.count_words())
    # At first, there is one occurrence of the empty n-gram after each token.
    occurrences = np.zeros(token_count, _OCCURRENCE_DTYPE)
    occurrences["start"] = np.arange(1, token_count + 1, dtype=np.int32)
    occurrence_count = token_count
    buckets = np.empty(token_count, _OCCURRENCE_DTYPE)
    previous_word_ids = np.concatenate([[MISSING], corpus.word_ids], dtype=np.int32)
    for _ in range(max_order):
        bucket_ends = bucket_offsets[:-1].copy()
        _extend_occurrences(occurrences[:occurrence_count], previous_word_ids, bucket_ends, buckets)
        index = NgramIndex(
            ngram_ids=np.full(token_count, MISSING, np.int32),
            first_positions=np.empty(token_count, np.int32),
            counts=np.empty(token_count, np.int32),
            suffix_ids=np.empty(token_count, np.int32),
        )
        occurrence_count, ngram_count = _assign_ngram_ids(
            buckets, bucket_offsets, bucket_ends, occurrences, index
        )
        yield index._replace(
            first_positions=index.first_positions[:ngram_count],
            counts=index.counts[:ngram_count],
            suffix_ids=index.suffix_ids[:ngram_count],
        )
        previous_word_ids[corpus.offsets] = MISSING  # No n-gram crosses a sentence boundary.


@kernel
def _extend_occurrences(
    occurrences: RecordArray,
    previous_word_ids: Int32Array,
    bucket_ends: Int64Array,
    buckets: RecordArray,
) -> None:
    """Extend each occurrence by the preceding word, and append it to the bucket of that word.

    In `buckets`, `ngram_id` is still that of the unextended n-gram, which is now the suffix.
    """
    for occurrence in occurrences:
        word_id = previous_word_ids[occurrence.start]
        if word_id != MISSING:
            extended = buckets[bucket_ends[word_id]]
            extended.start = occurrence.start - 1
            extended.ngram_id = occurrence.ngram_id
            bucket_ends[word_id] += 1


@kernel
def _assign_ngram_ids(
    buckets: RecordArray,
    bucket_offsets: Int64Array,
    bucket_ends: Int64Array,
    occurrences: RecordArray,
    index: NgramIndex,
) -> tuple[int, int]:
    """Fill `occurrences` and `index` from `buckets`. Return the occurrence and n-gram counts."""
    occurrence_count = 0
    ngram_id = -1
    for word_id in range(len(bucket_ends)):
        suffix_id = MISSING
        for occurrence in buckets[bucket_offsets[word_id] : bucket_ends[word_id]]:
            if occurrence.ngram_id != suffix_id:
                suffix_id = occurrence.ngram_id
                ngram_id += 1
                index.first_positions[ngram_id] = occurrence.start
                index.counts[ngram_id] = 0
                index.suffix_ids[ngram_id] = suffix_id
            index.counts[ngram_id] += 1
            index.ngram_ids[occurrence.start] = ngram_id
            occurrences[occurrence_count].start = occurrence.start
            occurrences[occurrence_count].ngram_id = ngram_id
            occurrence_count += 1
    return occurrence_count, ngram_id + 1


def compute_repeated_ngram_lengths(corpus: TokenizedCorpus, max_length: int) -> UInt8Array:
    """Return the length of the longest repeated n-gram that starts at each token of `corpus`.

    An n-gram is repeated if it occurs at least twice. The result has shape (tokens,), and values
    from 1 to `max_length`; a token that starts no repeated n-gram gets 1.
    """
    lengths = np.ones(len(corpus.word_ids), np.uint8)
    has_next_token = ~corpus.compute_sentence_end_mask()
    starts = np.arange(len(corpus.word_ids), dtype=np.int32)
    ngram_ids = corpus.word_ids
    for length in range(1, max_length):
        can_extend = has_next_token[length - 1 :][starts]
        starts = starts[can_extend]
        ngram_ids, first_indices = assign_pair_ids(
            ngram_ids[can_extend], corpus.word_ids[length:][starts]
        )
        is_repeated = (count_ids(ngram_ids, len(first_indices)) > 1)[ngram_ids]
        starts = starts[is_repeated]
        ngram_ids = ngram_ids[is_repeated]
        lengths[starts] = length + 1
    return lengths
