"""`smtmwe identify`: training, applying and evaluating MWE identifiers."""

import sys
from typing import Any

import click

from smtmwe.cli.common import write_stdout

_LEXICON_HELP = "Expressions in dictionary form, one per line; or a run, to use its dictionary."


@click.group("identify")
def command() -> None:
    """Identify MWEs in running text."""


@command.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--out", required=True, metavar="PATH", help="A new directory for the model.")
@click.option("--language", default="en", show_default=True)
@click.option("--lexicon", metavar="PATH", help=_LEXICON_HELP)
@click.option("--encoder", metavar="NAME", help="Also fine-tune this Hugging Face encoder.")
@click.option(
    "--epochs", type=click.IntRange(1), help="Epochs of encoder fine-tuning.  [default: 5]"
)
def train(**options: Any) -> None:
    """Train an identifier on annotated .cupt files."""
    from smtmwe.api.identification import train_identifier
    from smtmwe.workflow.progress import enable_progress

    with enable_progress(True):
        train_identifier(**options)


@command.command()
@click.argument("file")
@click.option("--model", metavar="PATH", help="A directory from `identify train`.")
@click.option("--lexicon", metavar="PATH", help=_LEXICON_HELP)
@click.option("--language", help="The language code; by default the model's, or en.")
@click.option("--idiomaticity", metavar="PATH", help="A classifier that removes literal uses.")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["cupt", "jsonl", "colour"]),
    help="By default cupt, or colour for raw text on a terminal.",
)
def predict(file: str, output_format: str | None, **options: Any) -> None:
    """Print a .cupt, CoNLL-U or raw text file with its MWEs marked."""
    from smtmwe.api.identification import format_identification_results
    from smtmwe.experiment.identifiers import open_identifier
    from smtmwe.formats.cupt import CUPT_SUFFIXES
    from smtmwe.storage.files import InputFile

    input_file = InputFile.from_path(file)
    if output_format is None:
        is_raw_text = input_file.suffix not in CUPT_SUFFIXES
        output_format = "colour" if sys.stdout.isatty() and is_raw_text else "cupt"
    identifier = open_identifier(**options)
    write_stdout(format_identification_results(input_file, identifier, output_format))


@command.command()
@click.argument("gold")
@click.argument("predicted")
@click.option(
    "--train", metavar="PATH", help="The training file, to score seen and unseen MWEs separately."
)
def evaluate(gold: str, predicted: str, train: str | None) -> None:
    """Print PARSEME's scores for two .cupt files."""
    from smtmwe.api.identification import score_cupt_files
    from smtmwe.formats.spreadsheets import serialize_rows

    write_stdout([serialize_rows(score_cupt_files(gold, predicted, train))])
