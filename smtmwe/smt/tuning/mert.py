"""Minimum error rate training (Och 2003) on a fixed pool of n-best lists."""

from functools import partial

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Float32Array, Float64Array
from smtmwe.kernels.decorators import kernel
from smtmwe.kernels.parallel import map_in_parallel
from smtmwe.smt.decoder.features import UNKNOWN_WORD_FEATURE
from smtmwe.smt.tuning.line_search import MertLineSearch
from smtmwe.smt.tuning.nbest_pool import NbestPool

_SEARCH_COUNT = 2
_SWEEP_COUNT = 3
_RANDOM_DIRECTIONS_PER_SWEEP = 5
_RANDOM_DIRECTION = -1
"""Stands for a random direction in a list of feature axes."""
_SMOOTHING_BANDWIDTH = 0.02
"""For normalised weights."""


def normalize_weights(weights: Float64Array) -> Float64Array:
    """Return `weights` scaled to an L1 norm of 1.

    As in Moses, the weight of the unknown word penalty is not tuned. It is left out of the norm,
    and is not scaled.
    """
    is_tunable = np.arange(len(weights)) != UNKNOWN_WORD_FEATURE
    norm = abs(weights[is_tunable]).sum() or 1
    return np.where(is_tunable, weights / norm, weights)


def optimize_with_mert(
    pool: NbestPool, weights: Float64Array, rng: np.random.Generator
) -> Float64Array:
    """Return normalised weights that raise BLEU on `pool`.

    They are the mean of several independent searches from `weights`. Each search sweeps over the
    feature axes and some random directions, in an order that it draws from `rng`.
    """
    is_tunable = np.arange(len(weights)) != UNKNOWN_WORD_FEATURE
    is_tunable &= pool.features.max(axis=1) > pool.features.min(axis=1)
    run_search = partial(_run_coordinate_ascent, pool, weights, is_tunable)
    search_results = map_in_parallel(run_search, rng.spawn(_SEARCH_COUNT))
    return normalize_weights(np.mean(search_results, axis=0))


def _run_coordinate_ascent(
    pool: NbestPool, initial_weights: Float64Array, is_tunable: BoolArray, rng: np.random.Generator
) -> Float64Array:
    line_search = MertLineSearch(pool)
    weights = normalize_weights(initial_weights)
    hypothesis_count = len(pool.derivation_keys)
    scores = np.zeros(hypothesis_count)
    for feature_values, weight in zip(pool.features, weights, strict=True):
        _add_scaled_values(scores, feature_values, weight)

    axes = np.append(np.flatnonzero(is_tunable), [_RANDOM_DIRECTION] * _RANDOM_DIRECTIONS_PER_SWEEP)
    projection_buffer = np.empty(hypothesis_count, np.float32)
    for _ in range(_SWEEP_COUNT):
        for axis in rng.permutation(axes):
            if axis == _RANDOM_DIRECTION:
                direction = rng.normal(size=len(weights)) * is_tunable / len(weights) ** 0.5
                slopes = projection_buffer
                _project_features(pool.features, direction.astype(np.float32), slopes)
            else:
                direction = np.eye(len(weights))[axis]
                slopes = pool.features[axis]
            step, _bleu = line_search.find_best_step(scores, slopes, _SMOOTHING_BANDWIDTH)
            weights += step * direction
            _add_scaled_values(scores, slopes, step)
    return weights


@kernel
def _add_scaled_values(scores: Float64Array, values: Float32Array, factor: float) -> None:
    for index in range(len(scores)):
        scores[index] += factor * values[index]


@kernel
def _project_features(
    features: Float32Array, direction: Float32Array, slopes: Float32Array
) -> None:
    """Set `slopes` to `direction @ features`. BLAS's summation order depends on its threads."""
    slopes[:] = 0
    for feature_index in range(len(direction)):
        feature_values = features[feature_index]
        factor = direction[feature_index]
        for hypothesis_index in range(len(slopes)):
            slopes[hypothesis_index] += factor * feature_values[hypothesis_index]
