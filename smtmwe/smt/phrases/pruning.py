"""Prunes phrase tables by statistical significance, and by rank within each source phrase."""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Float32Array,
    Int32Array,
    Int64Array,
    find_run_offsets,
    get_segment_ids,
)
from smtmwe.smt.phrases.table import STANDARD_SCORE_COUNT, PhraseTable
from smtmwe.text.tokenized_corpus import Bitext, SpanArray

SIGNIFICANCE_PRUNING_THRESHOLD_TOKENS = 8_000_000
"""In source tokens. In a smaller corpus, pairs that occur once are still useful."""
_SIGNIFICANCE_EPSILON = 0.01
_RANKING_WEIGHTS = np.array([1, 0.5, 2, 0.5], np.float32)
"""The weights of the four standard scores when the targets of a source phrase are ranked."""
_MAX_TARGETS_PER_SOURCE = 60
_MIN_TARGETS_PER_WORD = 5
"""A single word retains this many of its best targets, even if they are not significant."""


def needs_significance_pruning(bitext: Bitext) -> bool:
    """Return whether `bitext` is large enough for significance pruning."""
    return len(bitext.source.word_ids) > SIGNIFICANCE_PRUNING_THRESHOLD_TOKENS


def select_retained_rows(
    source_ids: Int32Array,
    scores: Float32Array,
    is_significant: BoolArray | bool,
    is_single_word: BoolArray,
) -> Int64Array:
    """Return the indices of the rows that pruning retains, in ascending order.

    Args:
        source_ids: The id of each row's source phrase, in ascending order.
        scores: Of shape (row, score). The standard scores come first.
        is_significant: Whether each row passes the significance test, or one value for all.
        is_single_word: Whether each row's source phrase is one word.
    """
    target_counts = np.bincount(source_ids)[source_ids]
    # Ranks only matter where a source has more targets than the lowest limit that applies to it.
    lowest_limits = np.where(is_single_word, _MIN_TARGETS_PER_WORD, _MAX_TARGETS_PER_SOURCE)
    rows_to_rank = np.flatnonzero(target_counts > lowest_limits)
    ranking_scores = (scores[rows_to_rank, :STANDARD_SCORE_COUNT] * _RANKING_WEIGHTS).sum(axis=1)
    ranked_rows = rows_to_rank[np.lexsort((-ranking_scores, source_ids[rows_to_rank]))]
    ranked_source_ids = source_ids[ranked_rows]
    source_starts = np.searchsorted(ranked_source_ids, ranked_source_ids)
    ranks = np.zeros(len(source_ids), np.int64)
    ranks[ranked_rows] = np.arange(len(ranked_rows)) - source_starts
    is_exempt = is_single_word & (ranks < _MIN_TARGETS_PER_WORD)
    return np.flatnonzero((ranks < _MAX_TARGETS_PER_SOURCE) & (is_significant | is_exempt))


def compute_significance_mask(
    joint_counts: Array, source_counts: Array, target_counts: Array, sentence_count: int
) -> BoolArray:
    """Return whether each pair is more significant than one whose phrases both occur only once.

    That is the threshold α + ε of Johnson et al. (2007), with a Poisson approximation of Fisher's
    exact test. `joint_counts`, `source_counts` and `target_counts` are the frequencies of each
    pair and of its two phrases in a corpus of `sentence_count` sentence pairs.
    """
    expected_counts = source_counts * (target_counts / sentence_count)
    surprisal = expected_counts - joint_counts * np.log(expected_counts) + gammaln(joint_counts + 1)
    threshold = np.log(sentence_count) + _SIGNIFICANCE_EPSILON
    is_significant: BoolArray = (joint_counts > expected_counts) & (surprisal > threshold)
    return is_significant


def compact_phrase_storage(table: PhraseTable) -> PhraseTable:
    """Return `table` with a copy of its phrases' tokens, in place of the entire corpus."""
    source_offsets = find_run_offsets(table.source_keys)
    distinct_sources = _copy_phrases(table.sources.select_spans(source_offsets[:-1]))
    sources = distinct_sources.select_spans(get_segment_ids(source_offsets))
    return replace(table, sources=sources, targets=_copy_phrases(table.targets))


def _copy_phrases(phrases: SpanArray) -> SpanArray:
    return phrases.to_corpus().compact_vocabulary().to_spans()
