"""`smtmwe compare`: scores and significance tests for any systems' output files."""

from pathlib import Path
from typing import Any

import click

from smtmwe.cli.common import add_model_options, select_provided_options
from smtmwe.cli.report import ReportView, add_report_view_options
from smtmwe.experiment.options import ScoreOptions


@click.command("compare")
@click.argument("outputs", nargs=-1, required=True, metavar="BASELINE OTHER...")
@click.option(
    "--reference",
    multiple=True,
    required=True,
    metavar="PATH",
    help="A reference translation. Repeatable.",
)
@click.option(
    "--source",
    metavar="PATH",
    help="The source text, for the HTML report and for deriving reference MWEs.",
)
@add_model_options(ScoreOptions)
@add_report_view_options
def command(
    outputs: tuple[str, ...], reference: tuple[str, ...], source: str | None, **options: Any
) -> None:
    """Score the output files of several systems, and compare each with the first.

    A system is a file, or NAME=a.txt,b.txt for several runs of one system.
    """
    from smtmwe.api.comparison import compare_output_files

    paths_by_system: dict[str, list[str]] = {}
    for argument in outputs:
        name, paths = _parse_system_argument(argument)
        if name in paths_by_system:
            name = f"{name} ({len(paths_by_system) + 1})"
        paths_by_system[name] = paths
    view = ReportView.pop_from_options(options)
    score_options = ScoreOptions.from_values(select_provided_options(options))
    view.show_report(compare_output_files(paths_by_system, reference, source, score_options))


def _parse_system_argument(argument: str) -> tuple[str, list[str]]:
    """Return the system name and output paths of `FILE` or `NAME=FILE,FILE...`.

    An existing path is never split, even if it contains `=` or a comma.
    """
    name, separator, path_list = argument.partition("=")
    if not separator or Path(argument).exists():
        return argument, [argument]
    if Path(path_list).exists():
        return name, [path_list]
    return name, path_list.split(",")
