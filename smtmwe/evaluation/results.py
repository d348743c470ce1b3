"""The rows of `results.json` (scores, differences from the baseline, verdicts) and their summary.

In a row, BLEU's fields have no prefix (`delta`, `verdict`), and those of any other metric are
prefixed with its name (`chrf_delta`).
"""

from collections.abc import Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.evaluation.metrics import compute_metric_score
from smtmwe.evaluation.mwe_scores import (
    MWE_ACCURACY_INDEX,
    detect_inflected_variants,
    sum_scores_by_sentence,
)
from smtmwe.evaluation.significance import (
    ASSUMED_RUN_DEVIATION,
    SIGNIFICANCE_LEVEL,
    BootstrapScores,
    apply_holm_correction,
    compute_bootstrap_scores,
    estimate_score_difference,
)
from smtmwe.kernels.arrays import Float64Array

MICRO_AVERAGE_SET_NAME = "all"
_ALL_CLASSES_LABEL = "all"
ResultRow = dict[str, Any]

_SystemStatistics = dict[str, Float64Array]
"""For each metric, one system's array of shape (runs, sentences, statistics)."""

_BEST_SYSTEM_NAME = "best"
_ABLATED_SYSTEM_NAME = "best-without-mwes"
_MIN_VERDICT_MWE_COUNT = 20
"""Resampling fewer MWEs than this gives no usable estimate of the variance of MWE accuracy."""
_TOO_FEW_MWES_FIELDS = {
    "mwe_accuracy_verdict": "too few to say",
    "mwe_accuracy_delta_interval": [-100.0, 100.0],
    "mwe_accuracy_p_value": 1.0,
    "mwe_accuracy_p_holm": 1.0,
}


def build_result_rows(comparisons: Sequence[SystemComparison], seed: int) -> list[ResultRow]:
    """Return a row of scores for each test set and system of `comparisons`.

    With several test sets, rows for their micro-average follow. `seed` seeds the bootstrap.
    """
    system_names = [system.name for system in comparisons[0].systems]
    statistics_by_set = {
        comparison.name: [_add_mwe_bleu(system.statistics) for system in comparison.systems]
        for comparison in comparisons
    }
    if len(statistics_by_set) > 1:
        statistics_by_system = zip(*statistics_by_set.values(), strict=True)
        statistics_by_set[MICRO_AVERAGE_SET_NAME] = list(
            map(_concatenate_test_sets, statistics_by_system)
        )
    rows = []
    for test_set_name, system_statistics in statistics_by_set.items():
        rows += _build_test_set_rows(test_set_name, system_names, system_statistics, seed)
    return rows


def _add_mwe_bleu(statistics: _SystemStatistics) -> _SystemStatistics:
    """Return `statistics` with `mwe_bleu`: BLEU on the sentences that have a reference MWE."""
    if "mwe_accuracy" not in statistics:
        return statistics
    mwe_counts = statistics["mwe_accuracy"][..., 1:]
    return statistics | {"mwe_bleu": statistics["bleu"] * (mwe_counts > 0)}


def _concatenate_test_sets(test_sets: Sequence[_SystemStatistics]) -> _SystemStatistics:
    """Concatenate the sentences of `test_sets`, for each metric that all of them have."""
    return {
        metric: np.hstack([statistics[metric] for statistics in test_sets])
        for metric in test_sets[0]
        if all(metric in statistics for statistics in test_sets)
    }


def build_mwe_class_rows(comparison: SystemComparison, seed: int) -> list[ResultRow]:
    """Return a row of MWE accuracy for each system of `comparison`, for all MWEs and each class.

    `other_form` is the percentage of MWEs that the system's first run has in another inflection.
    A class that is itself named `all` is labelled in quotation marks. `seed` seeds the bootstrap.
    """
    mwe_set = comparison.mwe_set
    if not mwe_set.expressions:
        return []
    mwe_classes = np.array([mwe.mwe_class for mwe in mwe_set.expressions])
    class_masks = [(_ALL_CLASSES_LABEL, np.ones(len(mwe_classes), np.bool_))]
    for mwe_class in sorted(set(mwe_classes.tolist()) - {""}):
        label = f'"{mwe_class}"' if mwe_class == _ALL_CLASSES_LABEL else mwe_class
        class_masks.append((label, mwe_classes == mwe_class))
    system_names = [system.name for system in comparison.systems]
    variant_masks = [
        detect_inflected_variants(mwe_set, system.outputs[0].lines, system.mwe_scores[0])
        for system in comparison.systems
    ]
    rows = []
    for label, is_in_class in class_masks:
        class_mwes = list(compress(mwe_set.expressions, is_in_class))
        # Only the sentences that have an MWE of this class are resampled.
        class_sentences = np.unique_inverse([mwe.sentence_index for mwe in class_mwes])
        system_statistics = []
        for system in comparison.systems:
            accuracy_statistics = sum_scores_by_sentence(
                system.mwe_scores[:, is_in_class, MWE_ACCURACY_INDEX],
                class_sentences.inverse_indices,
                len(class_sentences.values),
            )
            system_statistics.append({"mwe_accuracy": accuracy_statistics})
        class_rows = _build_test_set_rows(comparison.name, system_names, system_statistics, seed)
        for row, is_variant in zip(class_rows, variant_masks, strict=True):
            row["class"] = label
            row["count"] = len(class_mwes)
            row["other_form"] = _round_score(100 * is_variant[is_in_class].mean())
        rows += class_rows
    return rows


def _build_test_set_rows(
    test_set_name: str,
    system_names: list[str],
    system_statistics: list[_SystemStatistics],
    seed: int,
) -> list[ResultRow]:
    """Return a row for each system. The first system is the baseline."""
    rows: list[ResultRow] = [{"name": name, "test_set": test_set_name} for name in system_names]
    scores_by_metric = {}
    for metric, baseline_statistics in system_statistics[0].items():
        system_scores = compute_bootstrap_scores(
            [statistics[metric] for statistics in system_statistics],
            partial(compute_metric_score, metric),
            seed,
        )
        scores_by_metric[metric] = system_scores
        if metric == "bleu":
            _add_ablation_difference(rows, system_names, system_scores)
        _add_metric_fields(rows, metric, system_scores)
        if metric == "mwe_accuracy":
            mwe_count = baseline_statistics[0, :, 1].sum()
            if mwe_count < _MIN_VERDICT_MWE_COUNT:
                for row in rows[1:]:
                    row.update(_TOO_FEW_MWES_FIELDS)
    for system_index, row in enumerate(rows):
        run_rows = _build_run_rows(scores_by_metric, system_index)
        if len(run_rows) == 1:
            row["assumed_deviation"] = ASSUMED_RUN_DEVIATION
        row["runs"] = run_rows
    return rows


def _add_ablation_difference(
    rows: list[ResultRow], system_names: list[str], system_scores: list[BootstrapScores]
) -> None:
    """Add to the row of `best` its gain over `best-without-mwes`, if both systems are present."""
    if _BEST_SYSTEM_NAME not in system_names or _ABLATED_SYSTEM_NAME not in system_names:
        return
    best_index = system_names.index(_BEST_SYSTEM_NAME)
    ablated_index = system_names.index(_ABLATED_SYSTEM_NAME)
    difference = estimate_score_difference(system_scores[best_index], system_scores[ablated_index])
    rows[best_index]["over_ablation"] = [
        _round_score(difference.delta),
        _round_score(difference.interval_low),
        _round_score(difference.interval_high),
    ]


def _add_metric_fields(
    rows: list[ResultRow], metric: str, system_scores: list[BootstrapScores]
) -> None:
    """Add to each of `rows` its system's score of `metric`, and how it compares with the first."""
    baseline_scores = system_scores[0]
    differences = [estimate_score_difference(scores, baseline_scores) for scores in system_scores]
    p_values = [difference.p_value for difference in differences[1:]]
    holm_p_values = [1.0, *apply_holm_correction(p_values)]
    prefix = "" if metric == "bleu" else f"{metric}_"
    for row, scores, difference, holm_p_value in zip(
        rows, system_scores, differences, holm_p_values, strict=True
    ):
        row[metric] = _round_score(scores.run_scores.mean())
        row[f"{prefix}delta"] = _round_score(difference.delta)
        row[f"{prefix}delta_interval"] = [
            _round_score(difference.interval_low),
            _round_score(difference.interval_high),
        ]
        row[f"{prefix}p_value"] = _round_score(difference.p_value)
        row[f"{prefix}p_holm"] = _round_score(holm_p_value)
        row[f"{prefix}verdict"] = _classify_difference(metric, difference.delta, holm_p_value)
    rows[0][f"{prefix}verdict"] = "baseline"


def _build_run_rows(
    scores_by_metric: dict[str, list[BootstrapScores]], system_index: int
) -> list[ResultRow]:
    """Return, for each run of system `system_index`, its score of every metric."""
    run_rows: dict[int, ResultRow] = {}
    for metric, system_scores in scores_by_metric.items():
        for run_index, score in enumerate(system_scores[system_index].run_scores):
            run_rows.setdefault(run_index, {})[metric] = _round_score(score)
    return list(run_rows.values())


def _round_score(value: float) -> float:
    """Round `value` to 10 significant digits. Later ones depend on a library's summation order."""
    return float(f"{value:.10g}")


def _classify_difference(metric: str, delta: float, p_value: float) -> str:
    if p_value >= SIGNIFICANCE_LEVEL:
        return "no clear difference"
    is_improvement = delta < 0 if metric == "ter" else delta > 0
    return "better" if is_improvement else "worse"


def format_conclusion(rows: Sequence[ResultRow]) -> str:
    """Summarise the last test set of `rows` in prose. That is the micro-average, if present."""
    last_test_set_name = rows[-1]["test_set"]
    last_set_rows = [row for row in rows if row["test_set"] == last_test_set_name]
    baseline_row, *other_rows = last_set_rows
    if not other_rows:
        return f"{baseline_row['name']} scores {baseline_row['bleu']:.2f} BLEU."
    sentences = [
        *_describe_bleu_verdicts(baseline_row["name"], other_rows),
        _describe_ablation(other_rows),
        _describe_mwe_accuracy(baseline_row, other_rows),
        _describe_single_run_interval(last_set_rows),
    ]
    return " ".join(filter(None, sentences))


def _describe_bleu_verdicts(baseline_name: str, other_rows: Sequence[ResultRow]) -> list[str]:
    """Return sentences on the system with the largest gain, and on other significant results."""
    better_rows = [row for row in other_rows if row["verdict"] == "better"]
    worse_rows = [row for row in other_rows if row["verdict"] == "worse"]
    top_row = max(better_rows or other_rows, key=lambda row: row["delta"])
    top_name = top_row["name"]
    low, high = top_row["delta_interval"]
    difference = f"{top_row['delta']:+.2f} BLEU (95% interval {low:+.2f} to {high:+.2f})"
    sentences = []
    if top_row["verdict"] == "no clear difference":
        if len(other_rows) > 1:
            sentences.append(f"No system clearly beats {baseline_name}.")
        sentences.append(
            f"{top_name} differs from {baseline_name} by {difference}, which may be noise."
        )
    else:
        sentences.append(
            f"{top_name} is {top_row['verdict']} than {baseline_name}, by {difference}."
        )
    for label, verdict_rows in (("Also better", better_rows), ("Worse", worse_rows)):
        if system_names := ", ".join(row["name"] for row in verdict_rows if row is not top_row):
            sentences.append(f"{label}: {system_names}.")
    return sentences


def _describe_ablation(other_rows: Sequence[ResultRow]) -> str:
    """Return a sentence on what the MWE components add to `best`, or "" if not measured."""
    ablation = next((row["over_ablation"] for row in other_rows if "over_ablation" in row), None)
    if not ablation:
        return ""
    delta, low, high = ablation
    if low > 0:
        effect = "help"
    elif high < 0:
        effect = "do harm"
    else:
        effect = "add nothing clear"
    return f"In best, MWEs {effect}: {delta:+.2f} BLEU ({low:+.2f} to {high:+.2f})."


def _describe_mwe_accuracy(baseline_row: ResultRow, other_rows: Sequence[ResultRow]) -> str:
    """Return a sentence on which systems improve MWE accuracy, or "" if it was not measured."""
    if "mwe_accuracy_verdict" not in baseline_row:
        return ""
    better_names = [
        row["name"] for row in other_rows if row.get("mwe_accuracy_verdict") == "better"
    ]
    if better_names:
        return f"More MWEs are right in: {', '.join(better_names)}."
    return "No system gets clearly more MWEs right."


def _describe_single_run_interval(rows: Sequence[ResultRow]) -> str:
    """Return a sentence on the interval of a system with one run, or "" if there is none."""
    single_run_row = next((row for row in rows if len(row["runs"]) == 1), None)
    if single_run_row is None:
        return ""
    # A stored result may lack this key.
    if deviation := single_run_row.get("assumed_deviation"):
        return f"Where a system has one run, the interval allows for a deviation of {deviation}."
    return "Where a system has one run, the interval leaves out its tuning noise."
