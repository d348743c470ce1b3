"""Scores translation options under a weight vector, and prunes each list to its table limit."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
    RecordArray,
    compute_offsets,
)
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import HASH_SEED, mix_hash
from smtmwe.smt.decoder.features import FIRST_LM_FEATURE, FIRST_REORDERING_FEATURE
from smtmwe.smt.decoder.translation_options import TranslationOptionCollection
from smtmwe.smt.phrases.table import ORIENTATION_COUNT, REORDERING_SCORE_COUNT

_SCORED_OPTION_DTYPE = np.dtype(
    [
        ("estimated_score", "f4"),  # `score` plus the language model scores without context.
        ("score", "f4"),  # The weighted features that do not depend on context.
        ("reordering_scores", "f4", (REORDERING_SCORE_COUNT,)),  # Weighted.
        # A hash of the forward reordering scores. Recombination requires equal hashes.
        ("reordering_state_hash", "i4"),
        ("option", "i4"),  # The index in the TranslationOptionCollection.
        ("target_start", "i4"),  # The range of its tokens in the collection's `targets`.
        ("target_end", "i4"),
    ],
    align=True,
)
_REORDERING_HASH_SCALE = 2.0**24
"""Converts a reordering score to fixed point for hashing."""


class ScoredOptions(NamedTuple):
    """The pruned option lists, each sorted by descending `estimated_score`."""

    records: RecordArray
    """Ends in an extra record of zeros, which is the option of the empty hypothesis."""
    option_list_offsets: Int64Array
    """List `i` has `records[option_list_offsets[i]:option_list_offsets[i + 1]]`."""


def prune_options(options: TranslationOptionCollection, weights: Float64Array) -> ScoredOptions:
    """Return the best of each list in `options` under `weights`, up to the list's limit."""
    sizes = np.diff(options.option_list_offsets)
    limits = options.option_list_limits
    pruned_offsets = compute_offsets(np.where(limits > 0, np.minimum(sizes, limits), sizes))
    retained_count = pruned_offsets[-1]
    option_indices = np.empty(retained_count, np.int32)
    estimated_scores = np.empty(retained_count)
    _select_best_options(
        options.features,
        weights,
        options.option_list_offsets,
        pruned_offsets,
        option_indices,
        estimated_scores,
    )
    records = np.zeros(retained_count + 1, _SCORED_OPTION_DTYPE)
    _fill_scored_options(
        options.features,
        options.reordering_scores,
        options.targets.offsets,
        weights,
        len(options.lm_tokens),
        option_indices,
        estimated_scores,
        records,
    )
    return ScoredOptions(records, pruned_offsets)


@compile_inline
def compute_weighted_sum(features: Float32Array | Float64Array, weights: Float64Array) -> float:
    """Return the dot product of `features` and as many leading `weights`, summed in order."""
    total = 0.0
    for i in range(len(features)):
        total += features[i] * weights[i]
    return total


@kernel
def _select_best_options(
    features: Float32Array,
    weights: Float64Array,
    list_offsets: Int64Array,
    pruned_offsets: Int64Array,
    option_indices: Int32Array,
    estimated_scores: Float64Array,
) -> None:
    """Fill `option_indices` and `estimated_scores`, by an insertion sort into each pruned list."""
    for list_index in range(len(pruned_offsets) - 1):
        start = pruned_offsets[list_index]
        end = pruned_offsets[list_index + 1]
        for option_index in range(list_offsets[list_index], list_offsets[list_index + 1]):
            estimated_score = compute_weighted_sum(features[option_index], weights)
            position = min(start + option_index - list_offsets[list_index], end)
            while position > start and estimated_scores[position - 1] < estimated_score:
                if position < end:
                    option_indices[position] = option_indices[position - 1]
                    estimated_scores[position] = estimated_scores[position - 1]
                position -= 1
            if position < end:
                option_indices[position] = option_index
                estimated_scores[position] = estimated_score


@kernel
def _fill_scored_options(
    features: Float32Array,
    reordering_scores: Float32Array,
    target_offsets: Int64Array,
    weights: Float64Array,
    lm_count: int,
    option_indices: Int32Array,
    estimated_scores: Float64Array,
    records: RecordArray,
) -> None:
    for record_index, option_index in enumerate(option_indices):
        record = records[record_index]
        lm_features = features[option_index, FIRST_LM_FEATURE : FIRST_LM_FEATURE + lm_count]
        lm_score = compute_weighted_sum(lm_features, weights[FIRST_LM_FEATURE:])
        record.estimated_score = estimated_scores[record_index]
        record.score = estimated_scores[record_index] - lm_score
        record.option = option_index
        record.target_start = target_offsets[option_index]
        record.target_end = target_offsets[option_index + 1]
        state_hash = HASH_SEED
        for column in range(REORDERING_SCORE_COUNT):
            log_prob = reordering_scores[option_index, column]
            record.reordering_scores[column] = log_prob * weights[FIRST_REORDERING_FEATURE + column]
            if column >= ORIENTATION_COUNT:
                state_hash = mix_hash(state_hash, int(log_prob * _REORDERING_HASH_SCALE))
        record.reordering_state_hash = state_hash >> 32
