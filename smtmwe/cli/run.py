"""`smtmwe run`: a whole experiment, from the corpus to the report."""

import math
import signal
from typing import Any, override

import click

from smtmwe.cli.common import add_model_options, select_provided_options, write_stdout
from smtmwe.experiment.option_metadata import HelpGroup
from smtmwe.experiment.options import RunOptions


def _list_group_options(group: HelpGroup) -> list[str]:
    """Return the names of the options in `group`, in display order."""
    ranks = {
        name: math.inf if metadata.rank is None else metadata.rank
        for name, metadata in RunOptions.get_option_metadata().items()
        if metadata.group is group
    }
    names = sorted(ranks, key=ranks.__getitem__)
    if group is HelpGroup.BASIC:
        return ["config", *names, "help"]  # These two are not fields of `RunOptions`.
    return names


class _GroupedHelpCommand(click.Command):
    """A command whose help lists each option under the heading of its `HelpGroup`."""

    @override
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        help_records = {option.name: option.get_help_record(ctx) for option in self.params}
        help_records["help"] = "-h, --help", "Show this message and exit."
        for group in HelpGroup:
            group_records = [help_records[name] for name in _list_group_options(group)]
            with formatter.section(group.value):
                formatter.write_dl([record for record in group_records if record])


@click.command("run", cls=_GroupedHelpCommand)
@click.option(
    "--config", metavar="PATH", help="A YAML file of options. Command-line options take precedence."
)
@add_model_options(RunOptions)
def command(config: str | None, **options: Any) -> None:
    """Build, tune and compare systems.

    The baseline is always included. Without a corpus, this runs a demo.
    """
    from smtmwe.experiment.config_file import read_config
    from smtmwe.experiment.runner import run_experiment
    from smtmwe.report.tables import format_summary

    # SIGTERM raises KeyboardInterrupt, so that subprocesses are terminated too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    run_options = read_config(config, select_provided_options(options))
    run = run_experiment(run_options, progress=True)
    write_stdout([format_summary(run.report), f"Report: {run.folder / 'report.html'}\n"])
