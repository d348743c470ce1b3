"""`smtmwe lm`: estimation of a Kneser-Ney n-gram language model."""

import click

from smtmwe.cli.common import get_stdin_buffer, write_stdout


@click.command("lm")
@click.option("--order", "-o", type=click.IntRange(1, 9), default=5, show_default=True)
def command(order: int) -> None:
    """Print an ARPA language model of the tokenized text on standard input."""
    from smtmwe.moses.formats.arpa import render_arpa
    from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
    from smtmwe.storage.files import InputFile
    from smtmwe.text.tokenized_corpus import TokenizedCorpus

    stdin_file = InputFile("Standard input", get_stdin_buffer().read())
    corpus = TokenizedCorpus.from_string(stdin_file.read_text())
    del stdin_file  # The raw bytes would otherwise add to the peak memory of estimation.
    write_stdout(render_arpa(estimate_ngram_model(corpus, order)))
