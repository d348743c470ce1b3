"""Batch MIRA (Cherry and Foster 2012), which scales to more features than MERT."""

import math
from typing import NamedTuple

import numpy as np

from smtmwe.evaluation.bleu import (
    BLEU_ORDER,
    FIRST_MATCH_COLUMN,
    FIRST_TOTAL_COLUMN,
    HYPOTHESIS_LENGTH_COLUMN,
    REFERENCE_LENGTH_COLUMN,
)
from smtmwe.kernels.arrays import Float32Array, Float64Array, Int32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.parallel import map_in_parallel
from smtmwe.smt.decoder.features import UNKNOWN_WORD_FEATURE
from smtmwe.smt.decoder.option_pruning import compute_weighted_sum
from smtmwe.smt.tuning.nbest_pool import NbestPool

_LEARNER_COUNT = 2
_EPOCH_COUNT = 10
_MAX_STEP_SIZE = 0.001
_BACKGROUND_DECAY = 0.999
_FIRST_TUNABLE_FEATURE = UNKNOWN_WORD_FEATURE + 1


class _MiraNbestLists(NamedTuple):
    """An `NbestPool` with its features transposed."""

    offsets: Int64Array
    features: Float32Array
    """Of shape (hypothesis, feature)."""
    bleu_statistics: Int32Array


def optimize_with_mira(
    pool: NbestPool, weights: Float64Array, rng: np.random.Generator
) -> Float64Array:
    """Return weights that raise BLEU on `pool`.

    They are averaged over all updates of several independent learners. Each starts from
    `weights`, and shuffles the sentences with `rng`.
    """
    nbest_lists = _MiraNbestLists(
        pool.offsets, np.ascontiguousarray(pool.features.T), pool.bleu_statistics
    )
    sentence_count = len(pool.offsets) - 1

    def train_learner(learner_rng: np.random.Generator) -> Float64Array:
        sentence_order = np.concatenate(
            [learner_rng.permutation(sentence_count) for _ in range(_EPOCH_COUNT)]
        )
        background = pool.bleu_statistics[pool.offsets[:-1]].sum(axis=0, dtype=np.float64) + 1
        mean_weight_change = np.zeros(len(weights))
        _run_updates(nbest_lists, sentence_order, background, weights.copy(), mean_weight_change)
        return mean_weight_change

    weight_changes = map_in_parallel(train_learner, rng.spawn(_LEARNER_COUNT))
    return weights + np.mean(weight_changes, axis=0)


@compile_inline
def _compute_gain_scale(background: Float64Array) -> float:
    """Return the BLEU of `background` times its reference length, so a word gains about 1."""
    precision_product = 1.0
    for order in range(BLEU_ORDER):
        precision_product *= (
            background[FIRST_MATCH_COLUMN + order] / background[FIRST_TOTAL_COLUMN + order]
        )
    reference_length = background[REFERENCE_LENGTH_COLUMN]
    hypothesis_length = background[HYPOTHESIS_LENGTH_COLUMN]
    brevity_penalty = math.exp(min(0.0, 1 - reference_length / hypothesis_length))
    return float(precision_product ** (1 / BLEU_ORDER) * brevity_penalty * reference_length)


@compile_inline
def _compute_log_bleu_gain(background: Float64Array, statistics: Int32Array) -> float:
    """Return the first-order change in log BLEU from adding `statistics` to `background`."""
    log_precision_gain = 0.0
    for order in range(BLEU_ORDER):
        match_column = FIRST_MATCH_COLUMN + order
        total_column = FIRST_TOTAL_COLUMN + order
        log_precision_gain += statistics[match_column] / background[match_column]
        log_precision_gain -= statistics[total_column] / background[total_column]
    reference_length = background[REFERENCE_LENGTH_COLUMN] + statistics[REFERENCE_LENGTH_COLUMN]
    hypothesis_length = background[HYPOTHESIS_LENGTH_COLUMN] + statistics[HYPOTHESIS_LENGTH_COLUMN]
    log_brevity_penalty = min(0.0, 1 - reference_length / hypothesis_length)
    return float(log_precision_gain / BLEU_ORDER + log_brevity_penalty)


@kernel
def _run_updates(
    nbest_lists: _MiraNbestLists,
    sentence_order: Int64Array,
    background: Float64Array,
    weights: Float64Array,
    mean_weight_change: Float64Array,
) -> None:
    """Update `weights` once for each entry of `sentence_order`.

    An update moves towards the hope hypothesis, which maximises model score plus BLEU gain, and
    away from the fear hypothesis, which maximises model score minus BLEU gain. `background` has
    the decayed BLEU statistics of the 1-best hypotheses. `mean_weight_change` receives the mean,
    over all updates, of the difference from the initial weights.
    """
    features = nbest_lists.features
    offsets = nbest_lists.offsets
    for update_index, sentence_index in enumerate(sentence_order):
        gain_scale = _compute_gain_scale(background)
        hope_index = fear_index = best_index = 0
        hope_objective = fear_objective = best_score = -np.inf
        hope_gain_minus_score = 0.0
        for index in range(offsets[sentence_index], offsets[sentence_index + 1]):
            score = compute_weighted_sum(features[index], weights)
            statistics = nbest_lists.bleu_statistics[index]
            gain = gain_scale * _compute_log_bleu_gain(background, statistics)
            if score + gain > hope_objective:
                hope_index = index
                hope_objective = score + gain
                hope_gain_minus_score = gain - score
            if score - gain > fear_objective:
                fear_index = index
                fear_objective = score - gain
            if score > best_score:
                best_index = index
                best_score = score

        hinge_loss = hope_gain_minus_score + fear_objective
        squared_norm = 0.0
        for feature in range(_FIRST_TUNABLE_FEATURE, len(weights)):
            squared_norm += (features[hope_index, feature] - features[fear_index, feature]) ** 2
        if hinge_loss > 0 and squared_norm > 0:
            step_size = min(_MAX_STEP_SIZE, hinge_loss / squared_norm)
            remaining_fraction = 1 - update_index / len(sentence_order)
            for feature in range(_FIRST_TUNABLE_FEATURE, len(weights)):
                change = step_size * (features[hope_index, feature] - features[fear_index, feature])
                weights[feature] += change
                mean_weight_change[feature] += change * remaining_fraction

        best_statistics = nbest_lists.bleu_statistics[best_index]
        for column in range(len(background)):
            background[column] = _BACKGROUND_DECAY * background[column] + best_statistics[column]
