"""Rendering `report.html`: a single file that contains its script, stylesheet, plots and data."""

import base64
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from zlib_ng import zlib_ng

from smtmwe.errors import UserError
from smtmwe.report.descriptions import METRIC_DESCRIPTIONS, describe_system, strip_directory_paths
from smtmwe.report.plots import draw_plots
from smtmwe.report.results import Report
from smtmwe.report.sentence_data import build_sentence_data
from smtmwe.report.tables import (
    ANALYSIS_TABLE_BUILDERS,
    build_mwe_table,
    build_report_table,
    build_score_table,
    format_cell,
)
from smtmwe.storage.files import AnyPath

_TEMPLATE_DIRECTORY = Path(__file__).parent
_REPORT_TITLE_MARKER = b"<title>smtmwe report"
"""Identifies a report page of any release. It is within the first MAX_TITLE_OFFSET_BYTES."""
MAX_TITLE_OFFSET_BYTES = 1000
_LEADING_COLUMNS = ("system", "test set", "measure", "count", "BLEU", "score", "verdict")
"""The most important columns. They come first, so that a narrow window shows them."""


def render_page(
    report: Report, plots: dict[str, str], systems: Sequence[str] = (), top: int = 100
) -> str:
    """Return the HTML page of `report`.

    `plots` has the SVG of each plot by name. The BLEU-std analysis covers `systems` (all if it is
    empty) and their `top` most divergent sentences.
    """
    script_data = {
        "sets": [
            build_sentence_data(comparison, systems, top) for comparison in report.comparisons
        ],
        "dictionary": report.details.dictionary_rows,
    }
    score_rows = build_score_table(report)
    score_rows.sort(key=lambda row: (row.get("test set", ""), -row["BLEU"]))
    system_descriptions = {
        name: describe_system(name) for name in report.details.engine_names if describe_system(name)
    }
    metric_descriptions = {
        name: description
        for name, description in METRIC_DESCRIPTIONS.items()
        if name in score_rows[0]
    }
    analysis_tables = {
        name: build_report_table(report, name, systems, top) for name in ANALYSIS_TABLE_BUILDERS
    }
    timing_rows = [
        {"stage": stage, "seconds": float(seconds)}
        for stage, seconds in report.details.stage_seconds.items()
    ]
    script = (_TEMPLATE_DIRECTORY / "page.js").read_text("utf-8")
    return _load_template().render(
        report=report,
        score_rows=[_reorder_columns(row) for row in score_rows],
        mwe_rows=[_reorder_columns(row) for row in build_mwe_table(report)],
        system_descriptions=system_descriptions,
        metric_descriptions=metric_descriptions,
        analysis_tables=analysis_tables,
        timing_rows=timing_rows,
        encoded_plots={name: _encode_base64(svg.encode()) for name, svg in plots.items()},
        compressed_data=_compress_json(script_data),
        divergent_sentence_count=top,
        format_cell=format_cell,
        stylesheet=(_TEMPLATE_DIRECTORY / "page.css").read_text("utf-8"),
        script=script,
        script_hash=_encode_base64(hashlib.sha256(script.encode()).digest()),
    )


def write_page(report: Report, path: AnyPath, systems: Sequence[str] = (), top: int = 100) -> None:
    """Write the HTML page of `report` to `path`.

    The BLEU-std analysis covers `systems` (all if it is empty) and their `top` most divergent
    sentences.

    Raises:
        UserError: If `path` is an existing file that is neither empty nor a report page.
    """
    output_path = Path(path)
    if output_path.is_file() and not _can_overwrite_file(output_path):
        raise UserError(f"{path} exists and is not a report. Choose another --html.")
    plots = draw_plots(report.evaluation_results)
    output_path.write_text(render_page(report, plots, systems, top), "utf-8")


def _can_overwrite_file(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(MAX_TITLE_OFFSET_BYTES)
    return not header or _REPORT_TITLE_MARKER in header


def _load_template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATE_DIRECTORY), autoescape=True, trim_blocks=True
    )
    environment.filters["strip_directory_paths"] = strip_directory_paths
    return environment.get_template("page.html")


def _compress_json(value: object) -> str:
    """Return `value` as deflated JSON in base64, which a browser loads faster than HTML text."""
    json_text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _encode_base64(zlib_ng.compress(json_text.encode()))


def _encode_base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _reorder_columns(row: dict[str, Any]) -> dict[str, Any]:
    """Return `row` with those of _LEADING_COLUMNS that it has at the front."""
    return {column: row[column] for column in _LEADING_COLUMNS if column in row} | row
