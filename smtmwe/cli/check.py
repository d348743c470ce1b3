"""`smtmwe check`: quality checks on translated files."""

import sys
from typing import Any

import click

from smtmwe.cli.common import write_stdout


@click.command("check")
@click.argument("files", nargs=-1, required=True)
@click.option("--source", "-s", required=True, help="The source language code.")
@click.option("--target", "-t", required=True, help="The target language code.")
@click.option("--glossary", metavar="PATH", help="Also report missing and forbidden terms.")
@click.option(
    "--consistency/--no-consistency",
    default=True,
    help="Also report source text that has several translations.  [default: on]",
)
@click.option(
    "--only",
    metavar="KINDS",
    multiple=True,
    help="Report only these kinds, as in: placeholder,tag. May be repeated.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["tsv", "xlsx"]),
    default="tsv",
    show_default=True,
    help="The output format.",
)
def command(output_format: str, **options: Any) -> None:
    """Print the issues found in translated PO, XLIFF or TMX files, and a summary by kind.

    Exits with 1 if there are any. Inconsistencies do not affect the exit status.
    """
    from smtmwe.api.checks import check_translation_files

    if output_format == "xlsx" and sys.stdout.isatty():
        raise click.UsageError(
            "--format xlsx writes binary data. Redirect it, as in: > issues.xlsx"
        )
    report = check_translation_files(**options)
    write_stdout([report.serialize_rows(output_format)])
    click.echo(report.format_summary(), err=True)
    raise SystemExit(1 if report.has_faults else 0)
