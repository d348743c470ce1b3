"""Turns one shard of phrase pair occurrences into scored rows of a phrase table."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
    RecordArray,
    assign_unique_ids,
    compute_sort_order,
    find_run_offsets,
    find_sorted_indices,
    quantize_values,
)
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.smt.phrases.chunks import TableColumns
from smtmwe.smt.phrases.occurrences import SOURCE_SIDE, TARGET_SIDE
from smtmwe.smt.phrases.pruning import compute_significance_mask, select_retained_rows
from smtmwe.smt.phrases.table import (
    DIRECT_LEXICAL_COLUMN,
    DIRECT_PHRASE_COLUMN,
    INVERSE_LEXICAL_COLUMN,
    INVERSE_PHRASE_COLUMN,
    ORIENTATION_COUNT,
    REORDERING_SCORE_COUNT,
    STANDARD_SCORE_COUNT,
)

_ORIENTATION_SMOOTHING_COUNT = 0.5
_SINGLETON_ROW_COUNT = ORIENTATION_COUNT**2
"""The pairs that occur once share one row of reordering scores for each orientation code."""
_LEXICAL_COLUMNS_BY_SIDE = (INVERSE_LEXICAL_COLUMN, DIRECT_LEXICAL_COLUMN)


class PhraseScoringConfig(NamedTuple):
    """The settings and corpus statistics that all shards share."""

    is_verbatim_filter_enabled: bool
    is_pruning_enabled: bool
    is_significance_test_enabled: bool
    sentence_count: int
    alignment_count: int
    """Each sentence pair is counted once for each alignment."""
    sentence_weights: Float64Array | None
    """One weight for each sentence pair, if the caller computes its own scores from counts."""


class RepeatedTargetCounts(NamedTuple):
    """The corpus counts of the target phrases that occur more than once."""

    keys: Int64Array
    """Sorted."""
    counts: Int64Array
    """Ends in an extra 1, which the index MISSING selects for every other phrase."""


class _PhrasePairCounts(NamedTuple):
    """The distinct phrase pairs of a shard, sorted by source key and then by target key."""

    occurrence_indices: Int64Array
    """Pair `p` has the occurrences `occurrence_indices[offsets[p]:offsets[p + 1]]`."""
    offsets: Int64Array
    first_occurrences: Int64Array
    source_ids: Int32Array
    joint_counts: Int64Array
    source_counts: Int64Array
    target_counts: Int64Array


def score_shard(
    repeated_targets: RepeatedTargetCounts, config: PhraseScoringConfig, occurrences: RecordArray
) -> TableColumns:
    """Count, score and prune the phrase pairs of one shard.

    Args:
        repeated_targets: The counts of target phrases over all shards.
        config: Selects the filters and the columns.
        occurrences: All PHRASE_OCCURRENCE_DTYPE records of a range of source keys.

    Returns:
        The table's columns, and the `reordering_log_probs` that their indices refer to. With
        `config.sentence_weights` there are also `joint_counts`, `weighted_counts`,
        `source_counts`, `target_counts`, `target_keys` and `preserves_verbatim_tokens`.
    """
    pairs = _count_phrase_pairs(occurrences, repeated_targets, config.is_verbatim_filter_enabled)
    columns, orientation_counts = _score_phrase_pairs(occurrences, pairs)
    has_count_columns = config.sentence_weights is not None
    if config.sentence_weights is not None:
        columns |= _build_count_columns(occurrences, pairs, config.sentence_weights)

    # A caller that asks for counts limits the targets itself, by the scores that it computes.
    should_limit_targets = config.is_pruning_enabled and not has_count_columns
    first_occurrences = pairs.first_occurrences
    if config.is_significance_test_enabled or should_limit_targets:
        retained_rows = _prune_phrase_pairs(occurrences, pairs, columns["scores"], config)
        first_occurrences = first_occurrences[retained_rows]
        columns = {name: values[retained_rows] for name, values in columns.items()}
        used_indices, new_indices = np.unique(columns["reordering_indices"], return_inverse=True)
        columns["reordering_indices"] = new_indices.astype(np.int32)
        orientation_counts = orientation_counts[used_indices]

    columns["reordering_log_probs"] = _estimate_reordering_log_probs(orientation_counts)
    if config.is_pruning_enabled:
        for name in ("scores", "reordering_log_probs"):
            columns[name] = quantize_values(columns[name])
    return _build_phrase_columns(occurrences.take(first_occurrences), has_count_columns) | columns


def _count_phrase_pairs(
    occurrences: RecordArray, repeated_targets: RepeatedTargetCounts, enable_verbatim_filter: bool
) -> _PhrasePairCounts:
    """Group `occurrences` by pair. The phrases' counts include the pairs that are filtered."""
    source_ids, _ = assign_unique_ids(occurrences["phrase_keys"][:, SOURCE_SIDE].copy())
    target_keys = occurrences["phrase_keys"][:, TARGET_SIDE].copy()
    target_ids, first_target_indices = assign_unique_ids(target_keys)
    count_indices = find_sorted_indices(repeated_targets.keys, target_keys[first_target_indices])
    counts_by_target_id = repeated_targets.counts[count_indices]
    del target_keys  # Lowers the peak memory of the sort below.

    pair_keys = source_ids * np.int64(len(first_target_indices)) + target_ids
    passes_filter = occurrences["preserves_verbatim_tokens"] | (not enable_verbatim_filter)
    occurrence_indices = np.flatnonzero(passes_filter)
    occurrence_indices = occurrence_indices[compute_sort_order(pair_keys[occurrence_indices])]
    offsets = find_run_offsets(pair_keys[occurrence_indices])
    first_occurrences = occurrence_indices[offsets[:-1]]
    pair_source_ids = source_ids[first_occurrences]
    return _PhrasePairCounts(
        occurrence_indices=occurrence_indices,
        offsets=offsets,
        first_occurrences=first_occurrences,
        source_ids=pair_source_ids,
        joint_counts=np.diff(offsets),
        source_counts=np.bincount(source_ids)[pair_source_ids],
        target_counts=counts_by_target_id[target_ids[first_occurrences]],
    )


def _score_phrase_pairs(
    occurrences: RecordArray, pairs: _PhrasePairCounts
) -> tuple[TableColumns, Float32Array]:
    """Return the columns `scores` and `reordering_indices`, and the orientation counts.

    The latter have the shape (reordering index, REORDERING_SCORE_COUNT).
    """
    pair_count = len(pairs.joint_counts)
    scores = np.empty((pair_count, STANDARD_SCORE_COUNT), np.float32)
    scores[:, INVERSE_PHRASE_COLUMN] = np.log(pairs.joint_counts / pairs.target_counts)
    scores[:, DIRECT_PHRASE_COLUMN] = np.log(pairs.joint_counts / pairs.source_counts)

    reordering_row_count = _SINGLETON_ROW_COUNT + np.count_nonzero(pairs.joint_counts > 1)
    orientation_counts = np.zeros((reordering_row_count, REORDERING_SCORE_COUNT), np.float32)
    for orientation_code in range(_SINGLETON_ROW_COUNT):
        _count_orientations(orientation_counts, orientation_code, orientation_code)
    reordering_indices = np.empty(pair_count, np.int32)
    distinct_codes, code_counts = np.empty((2, pairs.joint_counts.max(initial=0)), np.int64)
    _aggregate_occurrences(
        occurrences,
        pairs.occurrence_indices,
        pairs.offsets,
        distinct_codes,
        code_counts,
        scores,
        orientation_counts,
        reordering_indices,
    )
    return {"scores": scores, "reordering_indices": reordering_indices}, orientation_counts


def _build_count_columns(
    occurrences: RecordArray, pairs: _PhrasePairCounts, sentence_weights: Float64Array
) -> TableColumns:
    occurrence_weights = sentence_weights[occurrences["sentence_index"][pairs.occurrence_indices]]
    return {
        "joint_counts": pairs.joint_counts,
        "weighted_counts": np.add.reduceat(occurrence_weights, pairs.offsets[:-1]),
        "source_counts": pairs.source_counts,
        "target_counts": pairs.target_counts,
    }


def _prune_phrase_pairs(
    occurrences: RecordArray,
    pairs: _PhrasePairCounts,
    scores: Float32Array,
    config: PhraseScoringConfig,
) -> Int64Array:
    """Return the indices of the pairs to retain."""
    is_significant = np.ones(len(scores), np.bool_)
    if config.is_significance_test_enabled:
        is_significant = compute_significance_mask(
            pairs.joint_counts / config.alignment_count,
            pairs.source_counts / config.alignment_count,
            pairs.target_counts / config.alignment_count,
            config.sentence_count,
        )
        is_significant &= pairs.joint_counts > config.alignment_count
    is_single_word = occurrences["lengths"][pairs.first_occurrences, SOURCE_SIDE] == 1
    return select_retained_rows(pairs.source_ids, scores, is_significant, is_single_word)


def _estimate_reordering_log_probs(orientation_counts: Float32Array) -> Float32Array:
    """Smooth and normalise the backward and the forward counts of each row separately."""
    smoothed = orientation_counts.reshape(-1, ORIENTATION_COUNT) + _ORIENTATION_SMOOTHING_COUNT
    log_probs: Float32Array = np.log(smoothed / smoothed.sum(axis=1, keepdims=True))
    return log_probs.reshape(orientation_counts.shape)


def _build_phrase_columns(occurrences: RecordArray, has_count_columns: bool) -> TableColumns:
    """Return the columns that identify the phrases, given one occurrence of each pair."""
    columns = {
        "source_keys": occurrences["phrase_keys"][:, SOURCE_SIDE].copy(),
        "source_starts": occurrences["starts"][:, SOURCE_SIDE].copy(),
        "source_lengths": occurrences["lengths"][:, SOURCE_SIDE].astype(np.int32),
        "target_starts": occurrences["starts"][:, TARGET_SIDE].copy(),
        "target_lengths": occurrences["lengths"][:, TARGET_SIDE].astype(np.int32),
    }
    if has_count_columns:
        columns["target_keys"] = occurrences["phrase_keys"][:, TARGET_SIDE]
        columns["preserves_verbatim_tokens"] = occurrences["preserves_verbatim_tokens"]
    return columns


@compile_inline
def _count_orientations(orientation_counts: Float32Array, row: int, orientation_code: int) -> None:
    """Add the backward and the forward orientation of one occurrence to `row`."""
    orientation_counts[row, orientation_code // ORIENTATION_COUNT] += 1
    orientation_counts[row, ORIENTATION_COUNT + orientation_code % ORIENTATION_COUNT] += 1


@compile_inline
def _find_most_frequent_alignment(
    occurrences: RecordArray,
    pair_occurrences: Int64Array,
    side: int,
    distinct_codes: Int64Array,
    code_counts: Int64Array,
) -> int:
    """Return the one of `pair_occurrences` whose alignment code on `side` is the most frequent.

    The largest code wins a tie. `distinct_codes` and `code_counts` are scratch buffers.
    """
    best_occurrence = 0
    best_count = 0
    distinct_count = 0
    for occurrence_index in pair_occurrences:
        code = occurrences[occurrence_index].alignment_codes[side]
        code_index = 0
        while code_index < distinct_count and distinct_codes[code_index] != code:
            code_index += 1
        if code_index == distinct_count:
            distinct_codes[code_index] = code
            code_counts[code_index] = 0
            distinct_count += 1
        code_counts[code_index] += 1
        count = code_counts[code_index]
        if count > best_count or (
            count == best_count and code > occurrences[best_occurrence].alignment_codes[side]
        ):
            best_occurrence = occurrence_index
            best_count = count
    return best_occurrence


@kernel
def _aggregate_occurrences(
    occurrences: RecordArray,
    occurrence_indices: Int64Array,
    offsets: Int64Array,
    distinct_codes: Int64Array,
    code_counts: Int64Array,
    scores: Float32Array,
    orientation_counts: Float32Array,
    reordering_indices: Int32Array,
) -> None:
    """Fill the lexical `scores`, and count orientations for Moses' `wbe-msd-bidirectional-fe`."""
    next_reordering_index = _SINGLETON_ROW_COUNT
    for pair_index in range(len(reordering_indices)):
        pair_occurrences = occurrence_indices[offsets[pair_index] : offsets[pair_index + 1]]
        for side in range(2):
            best_occurrence = _find_most_frequent_alignment(
                occurrences, pair_occurrences, side, distinct_codes, code_counts
            )
            log_weight = occurrences[best_occurrence].lexical_log_weights[side]
            scores[pair_index, _LEXICAL_COLUMNS_BY_SIDE[side]] = log_weight
        if len(pair_occurrences) == 1:
            reordering_indices[pair_index] = occurrences[pair_occurrences[0]].orientation_code
            continue
        for occurrence_index in pair_occurrences:
            orientation_code = occurrences[occurrence_index].orientation_code
            _count_orientations(orientation_counts, next_reordering_index, orientation_code)
        reordering_indices[pair_index] = next_reordering_index
        next_reordering_index += 1
