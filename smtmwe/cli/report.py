"""`smtmwe report`, and the output options that it shares with `smtmwe compare`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from smtmwe.cli.common import write_stdout

if TYPE_CHECKING:
    from smtmwe.report.results import Report

_TABLE_NAMES = (
    "scores",
    "mwes",
    "deviations",
    "winners",
    "identical",
    "mwe-bleu",
    "mwe-accuracy",
    "score-mwe",
    "failures",
    "sheet",
    "training",
    "sizes",
    "fine-tuning",
)


class ReportView(NamedTuple):
    """The options that select what `report` and `compare` output."""

    table_name: str | None
    table_format: str | None
    labels_path: str | None
    """A labeled evaluation sheet to summarize."""
    system_names: tuple[str, ...]
    """The systems of the BLEU-std analysis; all if empty."""
    sentence_count: int
    """The number of sentences in the BLEU-std analysis."""
    html_path: str | None
    as_json: bool

    @classmethod
    def pop_from_options(cls, options: dict[str, Any]) -> ReportView:
        """Remove the values of `add_report_view_options` from `options`, and return them."""
        return cls(**{name: options.pop(name) for name in cls._fields})

    def show_report(self, report: Report) -> None:
        """Print the selected part of `report`, and write its HTML page if `html_path` is set."""
        if self.html_path:
            from smtmwe.report.page import write_page

            write_page(report, self.html_path, self.system_names, self.sentence_count)
        write_stdout([self._format_output(report)])

    def _format_output(self, report: Report) -> str:
        from smtmwe.evaluation.human_evaluation import summarize_labels
        from smtmwe.report.tables import build_report_table, format_summary, render_table
        from smtmwe.storage.files import InputFile

        if self.as_json:
            return report.format_results_json()
        if self.labels_path:
            rows = summarize_labels(InputFile.from_path(self.labels_path))
            return render_table(rows, self.table_format or "text")
        if self.table_name or self.table_format:
            table_name = self.table_name or "scores"
            rows = build_report_table(report, table_name, self.system_names, self.sentence_count)
            default_format = "csv" if table_name == "sheet" else "text"
            return render_table(rows, self.table_format or default_format)
        return format_summary(report)


def add_report_view_options[F: Callable[..., Any]](command: F) -> F:
    """Return `command` with a click option for each field of `ReportView`."""
    options: list[Callable[[F], F]] = [
        click.option(
            "--table",
            "table_name",
            type=click.Choice(_TABLE_NAMES),
            help="Print one table. `sheet` is for human evaluation.",
        ),
        click.option(
            "--format", "table_format", type=click.Choice(["text", "csv", "markdown", "latex"])
        ),
        click.option(
            "--labels", "labels_path", metavar="PATH", help="Summarize a labeled evaluation sheet."
        ),
        click.option(
            "--system",
            "system_names",
            multiple=True,
            help="Limit the BLEU-std analysis to this system. Repeatable.",
        ),
        click.option(
            "--top",
            "sentence_count",
            type=click.IntRange(1),
            default=100,
            show_default=True,
            help="Number of sentences in the BLEU-std analysis.",
        ),
        click.option(
            "--html", "html_path", metavar="PATH", help="Also write the HTML report to this file."
        ),
        click.option(
            "--json",
            "as_json",
            is_flag=True,
            help="Print the results in the format of results.json.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.command("report")
@click.argument("run")
@add_report_view_options
def command(run: str, **options: Any) -> None:
    """Show or export the results of a finished run."""
    from smtmwe.runs.loading import load_report

    view = ReportView.pop_from_options(options)
    default_html_path = Path(run, "report.html")
    if not view.html_path and not default_html_path.exists():
        view = view._replace(html_path=str(default_html_path))
    view.show_report(load_report(run))
