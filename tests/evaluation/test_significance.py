"""The significance test, on simulated scores."""

from functools import partial

import numpy as np
import pytest

from smtmwe.evaluation.metrics import compute_metric_score
from smtmwe.evaluation.significance import (
    ScoreDifference,
    apply_holm_correction,
    compute_bootstrap_scores,
    estimate_score_difference,
)

compute_ratio_score = partial(compute_metric_score, "ratio")


def create_ratio_statistics(sentence_scores):
    """Return statistics whose score is the mean of `sentence_scores`, shaped (runs, sentences)."""
    return np.stack([sentence_scores, np.full_like(sentence_scores, 100)], axis=-1)


def simulate_score_difference(rng, tuning_deviation, true_gain, sentence_count=200):
    """Estimate the difference between two simulated systems of three runs each."""
    run_count = 3
    base_scores = rng.normal(50, 20, sentence_count)
    system_statistics = []
    for gain in (true_gain, 0):
        system_noise = rng.normal(0, 4, sentence_count)
        tuning_noise = rng.normal(0, tuning_deviation, (run_count, 1))
        sentence_noise = rng.normal(0, 3, (run_count, sentence_count))
        sentence_scores = base_scores + gain + system_noise + tuning_noise + sentence_noise
        system_statistics.append(create_ratio_statistics(sentence_scores))
    system, baseline = compute_bootstrap_scores(system_statistics, compute_ratio_score)
    return estimate_score_difference(system, baseline)


def is_in_interval(value, difference):
    return difference.interval_low <= value <= difference.interval_high


@pytest.mark.parametrize("tuning_deviation", [0, 0.5, 3])
def test_intervals_have_95_percent_coverage_and_agree_with_p_values(tuning_deviation):
    rng = np.random.default_rng(1)
    differences = [
        simulate_score_difference(rng, tuning_deviation, true_gain=1) for _ in range(300)
    ]
    coverage = np.mean([is_in_interval(1, difference) for difference in differences])
    assert 0.92 <= coverage <= 0.985
    for difference in differences:
        assert (difference.p_value < 0.05) == (not is_in_interval(0, difference))


def test_large_true_gain_is_significant():
    rng = np.random.default_rng(1)
    difference = simulate_score_difference(rng, tuning_deviation=0.1, true_gain=3)
    assert difference.p_value < 0.001


@pytest.mark.parametrize("run_count", [1, 3])
def test_identical_statistics_have_p_value_of_one(run_count):
    statistics = np.random.default_rng(1).random((run_count, 50, 2))
    system, baseline = compute_bootstrap_scores([statistics, statistics], compute_ratio_score)
    assert estimate_score_difference(system, baseline).p_value == 1


def test_baseline_has_zero_difference_from_itself():
    sentence_scores = np.random.default_rng(0).normal([[40], [50], [60]], 5, (3, 50))
    statistics = create_ratio_statistics(sentence_scores)
    (baseline,) = compute_bootstrap_scores([statistics], compute_ratio_score)
    expected = ScoreDifference(delta=0, interval_low=0, interval_high=0, p_value=1)
    assert estimate_score_difference(baseline, baseline) == expected


def test_holm_correction_scales_p_values_by_rank_and_keeps_them_monotonic():
    actual = apply_holm_correction([0.04, 0.01, 0.03, 0.9])
    assert actual == pytest.approx([0.09, 0.04, 0.09, 0.9])
