"""`smtmwe terms`: terminology extraction from a text or a translation memory."""

import sys
from typing import Any

import click

from smtmwe.cli.common import add_model_options, select_provided_options, write_stdout
from smtmwe.experiment.options import TermExtractionOptions


@click.command("terms")
@click.argument("text", required=False)
@add_model_options(TermExtractionOptions)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["tsv", "xlsx", "tbx"]),
    default="tsv",
    show_default=True,
    help="The output format. Each can be edited and then used as a glossary.",
)
def command(text: str | None, output_format: str, **options: Any) -> None:
    """Print the terms of a TEXT, or of a memory with their translations, most important first."""
    from smtmwe.api.term_extraction import extract_termbase
    from smtmwe.terms.extraction.export import serialize_terms

    if output_format == "xlsx" and sys.stdout.isatty():
        raise click.UsageError("--format xlsx writes binary data. Redirect it, as in: > terms.xlsx")
    term_options = TermExtractionOptions.from_values(select_provided_options(options))
    result = extract_termbase(text, term_options, progress=True)
    output = serialize_terms(
        result.terms, result.example_sentences, output_format, result.language_codes
    )
    write_stdout([output])
