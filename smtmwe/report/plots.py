"""The plots of the HTML page, as SVG.

Each `_draw_*_plot` function draws on an empty figure, and returns whether there was data to plot.
"""

import io
import math
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any

from smtmwe.evaluation.error_analysis import TableRows
from smtmwe.report.results import EvaluationResults

MAX_TUNING_PLOT_COLUMNS = 3
_COLOR_BY_VERDICT = {"better": "#17753c", "worse": "#b3261e", "no clear difference": "#5b6570"}
_MATPLOTLIB_SETTINGS: dict[Any, Any] = {
    "svg.hashsalt": "smtmwe",
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_OMITTED_SVG_METADATA = ("Date", "Creator", "Format", "Type")


def draw_plots(results: EvaluationResults) -> dict[str, str]:
    """Return the SVG of each plot for which `results` has data, by the plot's name."""
    import matplotlib
    from matplotlib.figure import Figure

    svg_by_name = {}
    with matplotlib.rc_context(_MATPLOTLIB_SETTINGS):
        for name, draw_plot in _PLOT_FUNCTIONS.items():
            figure = Figure(layout="constrained")
            if draw_plot(figure, results):
                buffer = io.StringIO()
                figure.savefig(buffer, format="svg", metadata=dict.fromkeys(_OMITTED_SVG_METADATA))
                svg_by_name[name] = buffer.getvalue()
    return svg_by_name


def _draw_bleu_delta_plot(figure: Any, results: EvaluationResults) -> bool:
    """Plot each system's BLEU difference from the baseline, on the last test set of `results`."""
    test_set_name = results.score_rows[-1]["test_set"]
    baseline_row, *rows = (row for row in results.score_rows if row["test_set"] == test_set_name)
    rows.sort(key=lambda row: -row["delta"])
    figure.set_size_inches(5.5, 1.2 + 0.26 * len(rows))
    axes = figure.subplots()
    axes.axvline(0, color="#222", linewidth=0.8)
    for row_index, row in enumerate(rows):
        color = _COLOR_BY_VERDICT[row["verdict"]]
        axes.plot(row["delta_interval"], [row_index, row_index], color=color, linewidth=2)
        axes.plot(row["delta"], row_index, "o", color=color)
    for verdict, color in _COLOR_BY_VERDICT.items():
        axes.plot([], [], "o-", color=color, label=verdict)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    axes.set_yticks(range(len(rows)), [row["name"] for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xlabel(f"BLEU against {baseline_row['name']}, with 95% intervals")
    return bool(rows)


def _draw_tuning_plot(figure: Any, results: EvaluationResults) -> bool:
    """Plot the running maximum of dev BLEU, since a single iteration can score far lower."""
    system_count = len(results.tuning_curves)
    if not system_count:
        return False
    column_count = min(MAX_TUNING_PLOT_COLUMNS, system_count)
    row_count = math.ceil(system_count / column_count)
    figure.set_size_inches(6.5, 0.6 + 1.4 * row_count)
    grid = figure.subplots(row_count, column_count, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (system_name, curves) in zip(grid, results.tuning_curves.items(), strict=False):
        axes.set_title(system_name, fontsize=10)
        axes.xaxis.get_major_locator().set_params(integer=True)
        for curve in curves:
            axes.plot(list(accumulate(curve, max)), color="#1f5fa8", alpha=0.7)
    for axes in grid[system_count:]:
        axes.set_visible(False)
    figure.supxlabel("Iteration", fontsize=10)
    figure.supylabel("Best dev BLEU", fontsize=10)
    return True


def _draw_training_plot(figure: Any, results: EvaluationResults) -> bool:
    """Plot each neural system's losses and dev BLEU by update."""
    rows = results.tables.get("training")
    if not rows:
        return False
    figure.set_size_inches(6.5, 2.8)
    loss_axes, bleu_axes = figure.subplots(1, 2)
    _draw_series(loss_axes, rows, x_column="update", y_column="train loss", linestyle=":")
    _draw_series(loss_axes, rows, x_column="update", y_column="dev loss")
    _draw_series(bleu_axes, rows, x_column="update", y_column="dev bleu")
    loss_axes.set_ylabel("Loss on dev; dotted: on train")
    bleu_axes.set_ylabel("Dev BLEU")
    bleu_axes.legend(frameon=False, fontsize=8)
    return True


def _draw_corpus_size_plot(figure: Any, results: EvaluationResults) -> bool:
    """Plot test BLEU by the number of training pairs."""
    rows = results.tables.get("sizes")
    if not rows:
        return False
    figure.set_size_inches(5.5, 3)
    axes = figure.subplots()
    _draw_series(axes, rows, x_column="pairs", y_column="BLEU", marker="o")
    pair_counts = sorted({row["pairs"] for row in rows})
    axes.set_xscale("log")
    axes.set_xticks(pair_counts, [f"{pair_count:,}" for pair_count in pair_counts])
    axes.minorticks_off()
    axes.legend(frameon=False)
    return True


def _draw_fine_tuning_plot(figure: Any, results: EvaluationResults) -> bool:
    """Plot Score_mwe against BLEU. A line starts at the base model, with a point per checkpoint."""
    rows = results.tables.get("fine-tuning")
    if not rows:
        return False
    base_row, *checkpoint_rows = rows
    split_names = [name for name in ("dev", "test") if f"{name} Score_mwe" in base_row]
    if not split_names:
        return False
    figure.set_size_inches(6.5, 3.2)
    series_rows = [
        row | {"series": f"{pair_count:,} pairs"}
        for pair_count, group_rows in groupby(checkpoint_rows, itemgetter("pairs"))
        for row in (base_row, *group_rows)
    ]
    grid = figure.subplots(1, len(split_names), squeeze=False).ravel()
    for split_name, axes in zip(split_names, grid, strict=True):
        x_column = f"{split_name} BLEU"
        y_column = f"{split_name} Score_mwe"
        _draw_series(axes, series_rows, x_column, y_column, series_column="series", marker="o")
        axes.margins(0.12)
        _annotate_checkpoints(axes, rows, x_column, y_column)
    grid[-1].legend(frameon=False, fontsize=8)
    return True


def _annotate_checkpoints(axes: Any, rows: TableRows, x_column: str, y_column: str) -> None:
    """Label the point of each of `rows` with its update count, and circle the selected one."""
    for row in rows:
        point = (row[x_column], row[y_column])
        label = row["updates"] or "base"
        axes.annotate(label, point, xytext=(4, -9), textcoords="offset points", fontsize=8)
        if row["chosen"]:
            axes.plot(*point, "ko", fillstyle="none", markersize=13, label="chosen on dev")


def _draw_series(
    axes: Any,
    rows: TableRows,
    x_column: str,
    y_column: str,
    series_column: str = "system",
    **line_style: Any,
) -> None:
    """Draw one line for each group of consecutive `rows` with the same `series_column`."""
    axes.set_prop_cycle(None)  # Restarts the colors, so that a series has one color in all calls.
    for series_name, group in groupby(rows, itemgetter(series_column)):
        series_rows = list(group)
        x_values = [row[x_column] for row in series_rows]
        y_values = [row[y_column] for row in series_rows]
        axes.plot(x_values, y_values, label=series_name, **line_style)
    axes.set(xlabel=x_column, ylabel=y_column)


_PLOT_FUNCTIONS = {
    "deltas": _draw_bleu_delta_plot,
    "tuning": _draw_tuning_plot,
    "training": _draw_training_plot,
    "sizes": _draw_corpus_size_plot,
    "fine-tuning": _draw_fine_tuning_plot,
}
