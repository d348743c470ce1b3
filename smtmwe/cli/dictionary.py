"""`smtmwe dictionary`: extraction of a bilingual MWE dictionary."""

from typing import Any

import click

from smtmwe.cli.common import add_model_options, select_provided_options, write_stdout
from smtmwe.experiment.options import DictionaryOptions


@click.command("dictionary")
@add_model_options(DictionaryOptions)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["tsv", "moses", "tbx"]),
    default="tsv",
    show_default=True,
    help="The output format. moses is `source ||| target ||| score`.",
)
def command(output_format: str, **options: Any) -> None:
    """Print a bilingual MWE dictionary, highest scores first."""
    from smtmwe.api.extraction import extract_dictionary_rows
    from smtmwe.experiment.steps.data import is_demo, resolve_language_pair
    from smtmwe.experiment.steps.dictionary_export import format_dictionary_rows

    dictionary_options = DictionaryOptions.from_values(select_provided_options(options))
    if is_demo(dictionary_options):
        click.echo("No --data or --train was given, so this is the demo corpus.", err=True)
    rows = extract_dictionary_rows(dictionary_options, progress=True)
    language_pair = resolve_language_pair(dictionary_options)
    write_stdout([format_dictionary_rows(rows, output_format, *language_pair)])
