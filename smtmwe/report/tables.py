"""Building the tables of a report, and rendering them as text, CSV, Markdown or LaTeX."""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from tabulate import tabulate

from smtmwe.errors import validate_choice, validate_minimum
from smtmwe.evaluation import error_analysis
from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.evaluation.error_analysis import BleuDeviations, TableRows
from smtmwe.evaluation.human_evaluation import build_labelling_sheet
from smtmwe.evaluation.mwe_scores import MWE_METRICS
from smtmwe.formats.spreadsheets import serialize_rows
from smtmwe.report.results import Report

MAX_SUMMARY_LINE_CHARACTERS = 100
MAX_SCORE_ROWS_WITH_MWE_CLASSES = 4
"""A summary with more score rows omits the accuracy of each MWE class."""
MIN_DISPLAYED_P_VALUE = 0.001
LEARNING_CURVE_TABLE_NAMES = ("training", "sizes", "fine-tuning")
ANALYSIS_TABLE_BUILDERS: dict[str, Callable[[SystemComparison, BleuDeviations], TableRows]] = {
    "deviations": lambda _, deviations: error_analysis.build_deviation_table(deviations),
    "winners": lambda _, deviations: error_analysis.build_best_systems_table(deviations),
    "identical": error_analysis.build_identical_outputs_table,
    "mwe-bleu": lambda comparison, _: error_analysis.build_mwe_bleu_table(comparison),
    "mwe-accuracy": lambda comparison, _: _build_breakdown_table(comparison, "mwe_accuracy"),
    "score-mwe": lambda comparison, _: _build_breakdown_table(comparison, "score_mwe"),
    "failures": lambda comparison, _: error_analysis.build_failure_table(comparison),
}
"""For each error analysis table: the function that builds its rows for one test set."""

_COLUMN_BY_METRIC = {
    "chrf": "chrF",
    "ter": "TER",
    "comet": "COMET",
    "mwe_accuracy": "MWE %",
    "score_mwe": "Score_mwe",
}
_TABULATE_STYLE_BY_FORMAT = {"text": "simple", "markdown": "pipe", "latex": "latex_booktabs"}
_MARKDOWN_SYNTAX_PATTERN = re.compile(r"[\\`*_\[\]|<&]")
_CSV_DECIMALS = 6


def build_score_table(report: Report) -> TableRows:
    """Return the scores of each system on each test set of `report`, with the BLEU verdict."""
    return [_build_score_row(report, row) for row in report.evaluation_results.score_rows]


def _build_score_row(report: Report, result_row: dict[str, Any]) -> dict[str, Any]:
    lower_bound, upper_bound = result_row["delta_interval"]
    significance_cells = {
        "ΔBLEU": result_row["delta"],
        "95% low": lower_bound,
        "95% high": upper_bound,
        "p": result_row["p_value"],
        "p Holm": result_row["p_holm"],
    }
    verdict = result_row["verdict"]
    if verdict == "baseline":
        significance_cells = dict.fromkeys(significance_cells)
        verdict = ""
    metric_cells = {
        column: result_row[metric]
        for metric, column in _COLUMN_BY_METRIC.items()
        if metric in result_row
    }
    return {
        **_build_test_set_cell(report, result_row["test_set"]),
        "system": result_row["name"],
        "BLEU": result_row["bleu"],
        **significance_cells,
        **metric_cells,
        "verdict": verdict,
    }


def build_mwe_table(report: Report) -> TableRows:
    """Return BLEU on the sentences of `report` with MWEs, then the accuracy of each MWE class."""
    results = report.evaluation_results
    sentence_count_by_test_set = {
        comparison.name: len({mwe.sentence_index for mwe in comparison.mwe_set.expressions})
        for comparison in report.comparisons
    }
    bleu_rows = [
        _build_mwe_row(
            report,
            row,
            metric="mwe_bleu",
            label="BLEU, MWE sentences",
            sample_size=sentence_count_by_test_set[row["test_set"]],
        )
        for row in results.score_rows
        if "mwe_bleu" in row and row["test_set"] in sentence_count_by_test_set
    ]
    accuracy_rows = [
        _build_mwe_row(
            report,
            row,
            metric="mwe_accuracy",
            label=f"MWE %, {row['class']}",
            sample_size=row["count"],
        )
        for row in results.tables.get("mwes", [])
    ]
    return bleu_rows + accuracy_rows


def _build_mwe_row(
    report: Report, result_row: dict[str, Any], *, metric: str, label: str, sample_size: int
) -> dict[str, Any]:
    lower_bound, upper_bound = result_row[f"{metric}_delta_interval"]
    significance_cells = {
        "Δ": result_row[f"{metric}_delta"],
        "95% low": lower_bound,
        "95% high": upper_bound,
    }
    verdict = result_row[f"{metric}_verdict"]
    if verdict == "baseline":
        significance_cells = dict.fromkeys(significance_cells)
        verdict = ""
    return {
        **_build_test_set_cell(report, result_row["test_set"]),
        "system": result_row["name"],
        "measure": label,
        "count": sample_size,
        "score": result_row[metric],
        **significance_cells,
        "verdict": verdict,
        "other form %": result_row.get("other_form"),
    }


def _build_test_set_cell(report: Report, test_set_name: str) -> dict[str, Any]:
    """Return a row's `test set` cell, or no cell if `report` has a single test set."""
    return {"test set": test_set_name} if len(report.comparisons) > 1 else {}


def _build_breakdown_table(comparison: SystemComparison, metric: str) -> TableRows:
    return error_analysis.build_mwe_breakdown_table(comparison, MWE_METRICS.index(metric))


def build_report_table(
    report: Report, name: str, systems: Sequence[str] = (), top: int = 100
) -> TableRows:
    """Return the rows of the table `name` of `report`.

    The BLEU-std analysis covers `systems` (all if it is empty) and their `top` most divergent
    sentences.
    """
    table_names = ["scores", "mwes", "sheet", *ANALYSIS_TABLE_BUILDERS, *LEARNING_CURVE_TABLE_NAMES]
    name = validate_choice("table", name, table_names)
    validate_minimum("top", top)
    if name == "scores":
        return build_score_table(report)
    if name == "sheet":
        return build_labelling_sheet(report.comparisons)
    if name == "mwes":
        return build_mwe_table(report)
    if name in LEARNING_CURVE_TABLE_NAMES:
        return report.evaluation_results.tables.get(name, [])
    build_table = ANALYSIS_TABLE_BUILDERS[name]
    table = []
    for comparison in report.comparisons:
        deviations = error_analysis.compute_bleu_deviations(comparison, systems, top)
        test_set_cell = _build_test_set_cell(report, comparison.name)
        table += [test_set_cell | row for row in build_table(comparison, deviations)]
    return table


def format_cell(column: str, value: Any) -> str:
    """Return `value` as text. The precision and sign of a float depend on the name `column`."""
    if value is None:
        return ""
    if not isinstance(value, float):
        return str(value)
    if column in ("p", "p Holm"):
        return f"<{MIN_DISPLAYED_P_VALUE}" if value < MIN_DISPLAYED_P_VALUE else f"{value:.3f}"
    if column.endswith(("F1", "loss", "majority", "label")):
        return f"{value:.3f}"
    return f"{value:+.2f}" if column.startswith(("Δ", "95%")) else f"{value:.2f}"


def render_table(table: TableRows, table_format: str = "text") -> str:
    """Return `table` in `table_format`, which is `text`, `csv`, `markdown` or `latex`."""
    columns = list(dict.fromkeys(column for row in table for column in row))
    if table_format == "csv":
        value_rows = [[_round_csv_value(row.get(column)) for column in columns] for row in table]
        return serialize_rows([columns, *value_rows], ",")
    header = columns
    cell_rows = [[format_cell(column, row.get(column)) for column in columns] for row in table]
    if table_format == "markdown":
        header = _escape_markdown_cells(header)
        cell_rows = [_escape_markdown_cells(cells) for cells in cell_rows]
    text = tabulate(
        cell_rows,
        headers=header,
        tablefmt=_TABULATE_STYLE_BY_FORMAT[table_format],
        disable_numparse=True,
        colalign=["left" if _is_text_column(table, column) else "right" for column in columns],
    )
    if table_format == "latex":
        text = text.replace("Δ", r"$\Delta$")
    return text + "\n"


def _round_csv_value(value: Any) -> Any:
    return round(value, _CSV_DECIMALS) if isinstance(value, float) else value


def _escape_markdown_cells(cells: list[str]) -> list[str]:
    return [_MARKDOWN_SYNTAX_PATTERN.sub(r"\\\g<0>", cell) for cell in cells]


def _is_text_column(table: TableRows, column: str) -> bool:
    return any(isinstance(row.get(column), str) for row in table)


def format_summary(report: Report) -> str:
    """Return the scores, conclusion and notes of `report`, as `run` and `compare` print them."""
    score_rows = [
        {column: value for column, value in row.items() if column != "Score_mwe"}
        for row in build_score_table(report)
    ]
    mwe_rows = build_mwe_table(report) if len(score_rows) > 1 else []
    if len(score_rows) > MAX_SCORE_ROWS_WITH_MWE_CLASSES:
        mwe_rows = [row for row in mwe_rows if row["measure"].endswith(("all", "sentences"))]
    rendered_tables = [render_table(rows) for rows in (score_rows, mwe_rows) if rows]
    conclusion = textwrap.fill(report.conclusion, MAX_SUMMARY_LINE_CHARACTERS)
    notes = [*report.list_notes(), f"BLEU signature: {report.comparisons[0].signatures['bleu']}"]
    wrapped_notes = [
        textwrap.fill(note, MAX_SUMMARY_LINE_CHARACTERS, break_on_hyphens=False) for note in notes
    ]
    return "\n".join([*rendered_tables, conclusion, "", *wrapped_notes, ""])
