"""`smtmwe tagger`: training and evaluation of part-of-speech taggers."""

import click

_tags_option = click.option(
    "--tags",
    type=click.Choice(["upos", "xpos"], case_sensitive=False),
    default="upos",
    show_default=True,
)


@click.group("tagger")
def command() -> None:
    """Train and evaluate part-of-speech taggers."""


@command.command()
@click.argument("treebanks", nargs=-1, required=True)
@click.option("--out", required=True, metavar="PATH", help="A new directory for the tagger.")
@_tags_option
@click.option("--rounds", type=click.IntRange(1), default=5, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
def train(treebanks: tuple[str, ...], out: str, tags: str, rounds: int, seed: int) -> None:
    """Train NLTK's perceptron tagger on CoNLL-U files."""
    from smtmwe.api.extraction import train_tagger

    train_tagger(treebanks, out, tags, rounds, seed)


@command.command()
@click.argument("tagger")
@click.argument("treebank")
@_tags_option
def evaluate(tagger: str, treebank: str, tags: str) -> None:
    """Print a tagger's accuracy on a CoNLL-U file."""
    from smtmwe.api.extraction import tagger_accuracy

    click.echo(f"{tagger_accuracy(tagger, treebank, tags):.2%}")
