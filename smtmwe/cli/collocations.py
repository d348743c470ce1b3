"""`smtmwe collocations`: collocation extraction from monolingual text."""

from typing import Any

import click

from smtmwe.cli.common import (
    add_model_options,
    format_unquoted_tsv,
    select_provided_options,
    write_stdout,
)
from smtmwe.experiment.options import CollocationFilterOptions


@click.command("collocations")
@click.argument("corpus")
@click.option("--language", help="The language code; by default, the file's extension.")
@click.option(
    "--min-count", type=click.IntRange(1), default=2, show_default=True, help="Minimum frequency."
)
@click.option(
    "--min-g2",
    type=float,
    default=3.0,
    show_default=True,
    help="Minimum G2 score, computed with natural logarithms.",
)
@add_model_options(CollocationFilterOptions)
def command(
    corpus: str, language: str | None, min_count: int, min_g2: float, **options: Any
) -> None:
    """Print the collocations of a raw text, strongest first."""
    from smtmwe.api.extraction import build_collocation_table

    filter_options = CollocationFilterOptions.from_values(select_provided_options(options))
    columns = build_collocation_table(corpus, language, min_count, min_g2, filter_options)
    write_stdout([format_unquoted_tsv(columns)])
