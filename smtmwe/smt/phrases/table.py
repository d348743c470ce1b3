"""The phrase table, stored as flat arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from smtmwe.kernels.arrays import (
    MISSING,
    Array,
    Float32Array,
    Int32Array,
    Int64Array,
    compute_sort_order,
    concatenate_ranges,
    find_indices,
)
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.text.tokenized_corpus import SpanArray

STANDARD_SCORE_COUNT = 4
"""Moses' scores come first in a trained table. Inverse is source given target."""
(
    INVERSE_PHRASE_COLUMN,
    INVERSE_LEXICAL_COLUMN,
    DIRECT_PHRASE_COLUMN,
    DIRECT_LEXICAL_COLUMN,
) = range(STANDARD_SCORE_COUNT)
ORIENTATION_COUNT = 3
MONOTONE, SWAP, DISCONTINUOUS = range(ORIENTATION_COUNT)
REORDERING_SCORE_COUNT = 2 * ORIENTATION_COUNT
"""Each orientation towards the previous phrase (backward), then towards the next (forward)."""
MIN_LOG_SCORE = -100.0
"""Moses' floor for a logarithm."""


@dataclass(frozen=True)
class PhraseTable:
    """One row for each phrase pair, sorted by `source_keys`. Logarithms are natural."""

    source_keys: Int64Array = field(metadata={"stored_as": "keys"})
    """`sources.compute_hashes()`."""
    sources: SpanArray
    targets: SpanArray
    scores: Float32Array
    """Feature values in the log domain, of shape (pair, score)."""
    reordering_log_probs: Float32Array = field(metadata={"stored_as": "reordering"})
    """Rows of REORDERING_SCORE_COUNT scores, which pairs share. Empty if the table has none."""
    reordering_indices: Int32Array = field(metadata={"stored_as": "reordering_row"})
    """Each pair's row in `reordering_log_probs`, or MISSING."""

    @classmethod
    def from_phrases(cls, sources: SpanArray, targets: SpanArray, scores: Array) -> PhraseTable:
        """Return a table without reordering scores.

        `sources`, `targets` and `scores` have one row for each pair, and need not be sorted.
        """
        unsorted_table = cls(
            source_keys=sources.compute_hashes(),
            sources=sources,
            targets=targets,
            scores=scores.astype(np.float32),
            reordering_log_probs=np.empty((0, REORDERING_SCORE_COUNT), np.float32),
            reordering_indices=np.full(len(sources), MISSING, np.int32),
        )
        return unsorted_table.sort_by_source_key()

    @classmethod
    def concatenate_tables(cls, tables: Sequence[PhraseTable]) -> PhraseTable:
        """Return a table with all rows of `tables`, which must have the same score columns."""
        shifted_indices = []
        reordering_offset = 0
        for table in tables:
            indices = table.reordering_indices
            shifted_indices.append(
                np.where(indices == MISSING, MISSING, indices + reordering_offset)
            )
            reordering_offset += len(table.reordering_log_probs)
        unsorted_table = cls(
            source_keys=np.concatenate([table.source_keys for table in tables]),
            sources=SpanArray.concatenate_parts([table.sources for table in tables]),
            targets=SpanArray.concatenate_parts([table.targets for table in tables]),
            scores=np.concatenate([table.scores for table in tables]),
            reordering_log_probs=np.concatenate([table.reordering_log_probs for table in tables]),
            reordering_indices=np.concatenate(shifted_indices),
        )
        return unsorted_table.sort_by_source_key()

    def __len__(self) -> int:
        return len(self.source_keys)

    @cached_property
    def max_source_length(self) -> int:
        """The number of tokens in the longest source phrase, and at least 1."""
        return int(self.sources.lengths.max(initial=1))

    @cached_property
    def target_word_keys(self) -> Int64Array:
        """The hash of each word of the target vocabulary."""
        return hash_strings(self.targets.vocabulary)

    def sort_by_source_key(self) -> PhraseTable:
        """Return the table stably sorted by `source_keys`."""
        return self.select_rows(compute_sort_order(self.source_keys))

    def select_rows(self, rows: Array) -> PhraseTable:
        """Return a table with only `rows`, which are indices or a Boolean mask."""
        return replace(
            self,
            source_keys=self.source_keys[rows],
            sources=self.sources.select_spans(rows),
            targets=self.targets.select_spans(rows),
            scores=self.scores[rows],
            reordering_indices=self.reordering_indices[rows],
        )

    def find_row_ranges(self, source_keys: Int64Array) -> tuple[Int64Array, Int64Array]:
        """Return for each of `source_keys` its first row, and its row count, which may be 0."""
        first_rows = np.searchsorted(self.source_keys, source_keys)
        end_rows = np.searchsorted(self.source_keys, source_keys, "right")
        return first_rows, end_rows - first_rows

    def compute_pair_keys(self, rows: Array | slice = slice(None)) -> Int64Array:
        """Return for each of `rows` a hash of its source and target phrase."""
        target_keys = self.targets.select_spans(rows).compute_hashes(self.target_word_keys)
        return hash_phrase_pairs(self.source_keys[rows], target_keys)

    def find_matching_rows(self, other: PhraseTable) -> Int64Array:
        """Return this table's row for each pair of `other`, or MISSING."""
        first_rows, row_counts = self.find_row_ranges(np.unique(other.source_keys))
        candidate_rows = concatenate_ranges(first_rows, row_counts)
        matches = find_indices(self.compute_pair_keys(candidate_rows), other.compute_pair_keys())
        return np.append(candidate_rows, MISSING)[matches]  # MISSING is -1, the last index.

    def get_reordering_scores(self, rows: Array, default: Array | float = 0) -> Float32Array:
        """Return the reordering scores of `rows`, of shape (row, REORDERING_SCORE_COUNT).

        A pair that has none gets `default`.
        """
        indices = self.reordering_indices[rows]
        has_scores = indices != MISSING
        scores = np.empty((len(indices), REORDERING_SCORE_COUNT), np.float32)
        scores[:] = default
        scores[has_scores] = self.reordering_log_probs[indices[has_scores]]
        return scores


def hash_phrase_pairs(source_keys: Int64Array, target_keys: Int64Array) -> Int64Array:
    """Combine the phrase hashes `source_keys` and `target_keys` into one hash for each pair."""
    pair_keys: Int64Array = mix_hash(mix_hash(HASH_SEED, source_keys), target_keys)
    return pair_keys


def to_log_scores(probabilities: Array) -> Float32Array:
    """Return the natural logarithms of `probabilities`, with MIN_LOG_SCORE as the floor."""
    with np.errstate(divide="ignore"):
        log_scores: Float32Array = np.log(probabilities).clip(MIN_LOG_SCORE).astype(np.float32)
    return log_scores
