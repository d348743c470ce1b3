"""`smtmwe extract`: pattern-based extraction of MWE candidates."""

from typing import Any

import click

from smtmwe.cli.common import format_unquoted_tsv, write_stdout


@click.command("extract")
@click.argument("corpus")
@click.option("--patterns", metavar="PATH", help="A pattern file, or the name of a built-in set.")
@click.option("--language", help="The language of raw text; by default, the file's extension.")
@click.option(
    "--tagger",
    help="The POS tagger for raw text: a directory from `tagger train`, nltk, or spacy:MODEL.",
)
@click.option(
    "--tokenizer", type=click.Choice(["sacremoses", "mosestokenizer", "none"]), default="sacremoses"
)
@click.option(
    "--tags",
    type=click.Choice(["upos", "xpos"], case_sensitive=False),
    help="The CoNLL-U tag column; by default, the one with the patterns' tagset.",
)
@click.option(
    "--mode",
    type=click.Choice(["all", "longest", "shortest"], case_sensitive=False),
    default="all",
    show_default=True,
)
@click.option(
    "--overlap/--no-overlap", default=True, help="Whether one pattern's matches may overlap."
)
@click.option(
    "--key",
    type=click.Choice(["lemma+pos", "surface+pos", "lemma", "surface"]),
    default="lemma+pos",
    show_default=True,
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["tsv", "xml", "marked"]),
    default="tsv",
    show_default=True,
    help="xml is mwetoolkit's candidate list; marked is its corpus, with occurrences annotated.",
)
def command(output_format: str, **options: Any) -> None:
    """Print MWE candidates and their association measures.

    CORPUS is CoNLL-U, mwetoolkit XML or raw text.
    """
    from smtmwe.api.extraction import find_candidates
    from smtmwe.mwe.extraction.mwetoolkit_xml import (
        format_annotated_corpus_xml,
        format_candidates_xml,
    )

    candidates = find_candidates(**options)
    if output_format == "tsv":
        write_stdout([format_unquoted_tsv(candidates.to_columns())])
    elif output_format == "xml":
        write_stdout(format_candidates_xml(candidates))
    else:
        write_stdout(format_annotated_corpus_xml(candidates))
