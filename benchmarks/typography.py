"""The share of translated questions and exclamations that have an unpaired `¿`, `¡`, `?` or `!`.

python benchmarks/typography.py RUN CATALOGUE...

RUN translates into Spanish, and each CATALOGUE is a translated PO or MO file. The marks are
counted here, independently of `smtmwe check`.
"""

import re
from pathlib import Path

import click
import polib
from measurement import compute_bleu, write_lines

import smtmwe

_PAIRED_MARKS_PATTERN = re.compile(r"¿+[^¿¡?!]*\?+|¡+[^¿¡?!]+!+|(?:¡¿|¿¡)[^¿¡?!]+(?:\?!|!\?)")
_MARK_PATTERN = re.compile("[¿¡?!]")


def has_unpaired_mark(text: str) -> bool:
    """Return whether a mark remains in `text` once its pairs are removed, innermost first."""
    pair_count = 1
    while pair_count:
        text, pair_count = _PAIRED_MARKS_PATTERN.subn("x", text)
    return bool(_MARK_PATTERN.search(text))


def has_other_marks(source: str, translation: str) -> bool:
    """Return whether `source` and `translation` differ in their number of `?` or of `!`."""
    return any(source.count(mark) != translation.count(mark) for mark in "?!")


def read_pairs(catalog_path: Path) -> list[tuple[str, str]]:
    """Return the source and the target of each translated singular entry of `catalog_path`."""
    read_catalog = polib.mofile if catalog_path.suffix == ".mo" else polib.pofile
    return [(entry.msgid, entry.msgstr) for entry in read_catalog(catalog_path) if entry.msgstr]


def print_statistics(label: str, sources: list[str], translations: list[str]) -> None:
    """Print `label`, and the errors in the `sources` and `translations` that have a mark."""
    pairs = [
        (source, translation)
        for source, translation in zip(sources, translations, strict=True)
        if _MARK_PATTERN.search(source + translation)
    ]
    unpaired_count = sum(has_unpaired_mark(translation) for _, translation in pairs)
    changed_count = sum(has_other_marks(source, translation) for source, translation in pairs)
    print(
        f"{label}: {len(pairs):,} messages with a question or an exclamation, "
        f"{unpaired_count} ({unpaired_count / len(pairs):.2%}) with an unpaired mark, "
        f"{changed_count} ({changed_count / len(pairs):.2%}) with other marks than the source"
    )


@click.command(help=__doc__)
@click.argument("run_directory", metavar="RUN")
@click.argument("catalog_paths", metavar="CATALOGUE...", nargs=-1, required=True, type=Path)
@click.option("--output", "output_path", type=Path, help="A file for sources and translations.")
def main(run_directory: str, catalog_paths: tuple[Path, ...], output_path: Path | None) -> None:
    pairs = [pair for catalog_path in catalog_paths for pair in read_pairs(catalog_path)]
    sources = [source for source, _ in pairs]
    references = [reference for _, reference in pairs]
    results = smtmwe.load_translator(run_directory).translate_messages(sources)
    translations = [result.text for result in results]
    print_statistics("References", sources, references)
    print_statistics("Translations", sources, translations)
    print(f"BLEU on all {len(pairs):,} messages: {compute_bleu(translations, references):.2f}")
    if output_path:
        write_lines(output_path, map("{!r}\t{!r}".format, sources, translations, strict=True))


if __name__ == "__main__":
    main()
