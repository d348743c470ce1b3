"""Learning curve tables: scores by update, by training set size and by fine-tuning checkpoint."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import NamedTuple

from smtmwe.evaluation.error_analysis import TableRows
from smtmwe.report.results import EvaluationResults


class _SizeCurvePoint(NamedTuple):
    """One system on the curve of BLEU by training set size."""

    system_name: str
    full_system_name: str
    """The system that is trained on the full corpus. It names the curve."""
    pair_count: int


def add_learning_curve_tables(
    results: EvaluationResults,
    validation_histories: Sequence[tuple[str, TableRows]],
    subsampled_systems: Sequence[tuple[str, str, int]],
    full_pair_count: int,
    checkpoint_scores: TableRows | None,
) -> EvaluationResults:
    """Return `results` with those of the tables `training`, `sizes`, `fine-tuning` that have rows.

    Args:
        results: The scores of all systems.
        validation_histories: Each neural system's name, with one row for each validation.
        subsampled_systems: For each system that is trained on a sample of the corpus: its name,
            the name of the system that is trained on the full corpus, and its number of pairs.
        full_pair_count: The number of sentence pairs in the full corpus.
        checkpoint_scores: One row for each fine-tuning checkpoint, or None without fine-tuning.
    """
    tables = {
        "training": _build_training_table(validation_histories),
        "sizes": _build_size_table(results, subsampled_systems, full_pair_count),
        "fine-tuning": checkpoint_scores,
    }
    nonempty_tables = {name: table for name, table in tables.items() if table}
    return replace(results, tables=results.tables | nonempty_tables)


def _build_training_table(validation_histories: Sequence[tuple[str, TableRows]]) -> TableRows:
    table = []
    for system_name, history in validation_histories:
        for validation in history:
            cells = {key.replace("_", " "): value for key, value in validation.items()}
            table.append({"system": system_name} | cells)
    return table


def _build_size_table(
    results: EvaluationResults,
    subsampled_systems: Sequence[tuple[str, str, int]],
    full_pair_count: int,
) -> TableRows:
    # A system's last row wins: that of the only test set, or of the average over all of them.
    bleu_by_system = {row["name"]: row["bleu"] for row in results.score_rows}
    points = [_SizeCurvePoint(*system) for system in subsampled_systems]
    full_system_names = dict.fromkeys(point.full_system_name for point in points)
    points += [_SizeCurvePoint(name, name, full_pair_count) for name in full_system_names]
    points.sort(key=attrgetter("full_system_name", "pair_count"))
    return [
        {
            "system": point.full_system_name,
            "pairs": point.pair_count,
            "BLEU": bleu_by_system[point.system_name],
        }
        for point in points
    ]
