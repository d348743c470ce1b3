"""`smtmwe idiomaticity`: training, applying and evaluating the idiomaticity classifier."""

from typing import Any

import click

from smtmwe.cli.common import add_model_options, jobs_option, select_provided_options, write_stdout
from smtmwe.experiment.options import IdiomaticityOptions

_language_option = click.option(
    "--language",
    default="en",
    show_default=True,
    help="The language of plain text, or of rows that specify none.",
)


@click.group("idiomaticity")
def command() -> None:
    """Classify uses of expressions as idiomatic (label 0) or literal (label 1)."""


@command.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--out", required=True, metavar="PATH", help="A new directory for the model.")
@add_model_options(IdiomaticityOptions)
def train(files: tuple[str, ...], out: str, **options: Any) -> None:
    """Fine-tune an encoder on tables with MWE, Target and Label columns."""
    training_options = IdiomaticityOptions.from_values(select_provided_options(options))
    from smtmwe.api import idiomaticity
    from smtmwe.report.tables import render_table
    from smtmwe.workflow.progress import enable_progress

    with enable_progress(True):
        epoch_scores = idiomaticity.train_on_files(files, out, training_options)
    write_stdout([render_table(epoch_scores)])


@command.command()
@click.argument("model")
@click.argument("file")
@click.option("--mwes", metavar="PATH", help="The expressions to look for in plain text.")
@_language_option
@jobs_option
def predict(model: str, file: str, mwes: str | None, language: str, jobs: int | None) -> None:
    """Print a CSV with the ID and Label of each use."""
    from smtmwe.api import idiomaticity
    from smtmwe.formats.spreadsheets import serialize_rows
    from smtmwe.kernels import parallel

    with parallel.jobs(jobs):
        columns = idiomaticity.predict_file_labels(model, file, mwes, language)
    rows = zip(*columns.values(), strict=True)
    write_stdout([serialize_rows([columns, *rows], ",")])


@command.command()
@click.argument("model")
@click.argument("file")
@click.option("--gold", metavar="PATH", help="A table of ID and Label, if FILE has no labels.")
@click.option(
    "--train",
    multiple=True,
    metavar="PATH",
    help="A training file, to score baselines too. Repeatable.",
)
@_language_option
@jobs_option
def evaluate(model: str, file: str, jobs: int | None, **options: Any) -> None:
    """Print macro F1 for each language."""
    from smtmwe.api import idiomaticity
    from smtmwe.kernels import parallel
    from smtmwe.report.tables import render_table

    with parallel.jobs(jobs):
        scores = idiomaticity.evaluate_on_file(model, file, **options)
    write_stdout([render_table(scores)])
