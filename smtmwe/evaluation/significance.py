"""A significance test that allows for both test-set and tuning variance (Clark et al. 2011).

Sentences are resampled with a paired bootstrap: every system gets the same samples. Tuning runs
are too few to resample, so their variance is included as in Welch's t test.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from smtmwe.kernels.arrays import Array, Float64Array

BOOTSTRAP_SAMPLE_COUNT = 1000
SIGNIFICANCE_LEVEL = 0.05
ASSUMED_RUN_DEVIATION = 0.4
"""The standard deviation between runs that is assumed for a system with only one run.

It is in points of any metric, and is the largest deviation measured for BLEU.
"""

_MIN_VARIANCE = 1e-20
_MIN_SCORE_DELTA = 1e-9
"""Variances and score differences below these two limits are floating-point error."""
_MIN_DENOMINATOR = 1e-300


class ScoreDifference(NamedTuple):
    """A system's score minus the baseline's, with its confidence interval and two-sided p-value."""

    delta: float
    interval_low: float
    interval_high: float
    p_value: float


class BootstrapScores(NamedTuple):
    """One system's scores of one metric."""

    run_scores: Float64Array
    """On the full test set, with shape (runs,)."""
    sample_scores: Float64Array
    """On each bootstrap sample, with shape (runs, BOOTSTRAP_SAMPLE_COUNT)."""


def compute_bootstrap_scores(
    system_statistics: Sequence[Float64Array],
    score_function: Callable[[Array], Float64Array],
    seed: int = 1,
) -> list[BootstrapScores]:
    """Score every run of every system on the full test set and on the same bootstrap samples.

    Args:
        system_statistics: For each system, an array of shape (runs, sentences, statistics).
        score_function: Maps summed statistics of shape (..., statistics) to scores of shape (...).
        seed: The seed from which the samples are drawn.

    Returns:
        The scores of each system, in the order of `system_statistics`.
    """
    sentence_count = system_statistics[0].shape[1]
    rng = np.random.default_rng(seed)
    sentence_weights = np.empty((BOOTSTRAP_SAMPLE_COUNT, sentence_count))
    for sample_index in range(BOOTSTRAP_SAMPLE_COUNT):
        sentence_indices = rng.integers(sentence_count, size=sentence_count)
        sentence_weights[sample_index] = np.bincount(sentence_indices, minlength=sentence_count)
    return [
        BootstrapScores(
            run_scores=score_function(statistics.sum(axis=1)),
            sample_scores=score_function(sentence_weights @ statistics),
        )
        for statistics in system_statistics
    ]


def estimate_score_difference(
    system: BootstrapScores, baseline: BootstrapScores
) -> ScoreDifference:
    """Return the mean score of `system` minus that of `baseline`, with its interval and p-value.

    Both must come from the same bootstrap samples. A system with one run is assumed to vary
    between runs by ASSUMED_RUN_DEVIATION.
    """
    if system is baseline:
        return ScoreDifference(delta=0.0, interval_low=0.0, interval_high=0.0, p_value=1.0)
    delta = float(system.run_scores.mean() - baseline.run_scores.mean())
    sample_deltas = system.sample_scores.mean(axis=0) - baseline.sample_scores.mean(axis=0)
    variance = sample_deltas.var()
    welch_denominator = 0.0  # Of the Welch-Satterthwaite equation for the degrees of freedom.
    for scores in (system, baseline):
        run_count = len(scores.run_scores)
        if run_count == 1:
            variance += ASSUMED_RUN_DEVIATION**2
            continue
        # Runs differ on a finite test set even if they are equally good. The bootstrap variance
        # already includes that component, so only the excess is added.
        sample_residuals = scores.sample_scores - scores.run_scores[:, None]
        sampling_variance = sample_residuals.var(axis=0, ddof=1).mean()
        run_variance = scores.run_scores.var(ddof=1)
        if run_variance > sampling_variance:
            variance += (run_variance - sampling_variance) / run_count
            welch_denominator += (run_variance / run_count) ** 2 / (run_count - 1)
    if variance < _MIN_VARIANCE:
        p_value = 1.0 if abs(delta) < _MIN_SCORE_DELTA else 0.0
        return ScoreDifference(delta, delta, delta, p_value)
    degrees_of_freedom = min(
        variance**2 / max(welch_denominator, _MIN_DENOMINATOR), BOOTSTRAP_SAMPLE_COUNT
    )
    standard_error = float(np.sqrt(variance))
    margin = standard_error * float(stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE_LEVEL / 2))
    p_value = 2 * float(stdtr(degrees_of_freedom, -abs(delta) / standard_error))
    return ScoreDifference(delta, delta - margin, delta + margin, p_value)


def apply_holm_correction(p_values: Sequence[float]) -> list[float]:
    """Return `p_values` adjusted by Holm's method, which bounds the family-wise error rate."""
    sort_order = np.argsort(p_values, kind="stable")
    multipliers = np.arange(len(p_values), 0, -1)
    adjusted_p_values = np.empty(len(p_values))
    adjusted_p_values[sort_order] = np.maximum.accumulate(np.sort(p_values) * multipliers)
    return adjusted_p_values.clip(max=1).tolist()
