"""The effect of augmentation on augmented expressions and on held-out ones.

python benchmarks/augmentation.py OUT [--chat-model NAME]

The expressions are the multiword terms of `terms-en-es`, whose sentences are the test set. The
training corpus is `pydocs-en-es`, and half of the expressions are augmented.
"""

import json
from pathlib import Path

import click
from measurement import DATA_DIRECTORY, read_lines

import smtmwe
from smtmwe.formats.spreadsheets import serialize_rows
from smtmwe.report.tables import format_summary


def read_multiword_terms() -> list[tuple[str, str]]:
    """Return the sorted (source, target) pairs of `terms-en-es` with a multiword source."""
    term_pairs: set[tuple[str, str]] = set()
    for line in read_lines(DATA_DIRECTORY / "terms-en-es/test.jsonl"):
        term_pairs.update(json.loads(line)["proper"].items())
    return sorted((source, target) for source, target in term_pairs if " " in source)


@click.command(help=__doc__)
@click.argument("output_directory", metavar="OUT", type=Path)
@click.option("--chat-model", default="google/flan-t5-base")
@click.option("--runs", "run_count", default=3)
def main(output_directory: Path, chat_model: str, run_count: int) -> None:
    term_pairs = read_multiword_terms()
    output_directory.mkdir(parents=True, exist_ok=True)
    terms_path = output_directory / "terms.tsv"
    terms_path.write_text(serialize_rows(term_pairs), "utf-8")
    run = smtmwe.run(
        data=DATA_DIRECTORY / "pydocs-en-es",
        source="en",
        target="es",
        runs=run_count,
        idioms=terms_path,
        idiom_count=len(term_pairs) // 2,
        idiom_sentences=10,
        strategy=["augment", "augment-slots"],
        test=DATA_DIRECTORY / "terms-en-es/test",
        chat_model=chat_model,
        out=output_directory / "run",
        progress=True,
    )
    accuracy_table = smtmwe.table(run.report, "mwe-accuracy")
    augmentation_rows = accuracy_table[accuracy_table["by"].str.endswith("pairs")]
    print(format_summary(run.report), augmentation_rows.round(1).to_string())


if __name__ == "__main__":
    main()
