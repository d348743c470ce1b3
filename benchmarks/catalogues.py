"""Localisation quality: filled PO catalogues against the human ones, and the placement of tags.

python benchmarks/catalogues.py fill RUN FILE.po... [--glossary FILE]
python benchmarks/catalogues.py tags RUN
python benchmarks/catalogues.py codes RUN drupal|sphinx FILE.po... [--show]

`codes` needs docutils.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import click
import polib
import sacrebleu
from lxml import etree
from measurement import DATA_DIRECTORY, compute_bleu, read_lines

import smtmwe
from smtmwe.translation.pipeline import TranslationPipeline


class ElementTexts(NamedTuple):
    """The XML elements of one line, as parallel lists that are sorted by tag name."""

    tag_names: list[str]
    texts: list[str]


def get_plural_forms(entry: polib.POEntry) -> list[str]:
    """Return the translations of `entry`: its plural forms, or else its only one."""
    return list(entry.msgstr_plural.values()) or [entry.msgstr]


def strip_accelerators(text: str) -> str:
    """Return `text` without keyboard accelerator marks, and with whitespace normalised."""
    return " ".join(re.sub(r"\([_&]\w\)|[_&](?=\w)", "", text).split())


def collect_translations(entries: list[polib.POEntry]) -> list[str]:
    """Return all plural forms of `entries`, without accelerators."""
    return [strip_accelerators(form) for entry in entries for form in get_plural_forms(entry)]


def translate_catalog(
    pipeline: TranslationPipeline, catalog_path: Path, work_directory: Path
) -> Path:
    """Return a copy of `catalog_path` in `work_directory` with all translations by `pipeline`."""
    catalog = polib.pofile(str(catalog_path))
    for entry in catalog:
        entry.msgstr = ""
        entry.msgstr_plural = dict.fromkeys(entry.msgstr_plural, "")
    empty_path = work_directory / "empty.po"
    catalog.save(str(empty_path))
    output_path = work_directory / catalog_path.name
    smtmwe.translate_file(pipeline, empty_path, output_path)
    return output_path


def count_msgfmt_errors(catalog_path: Path) -> int:
    """Return the number of errors that `msgfmt --check-format` reports for `catalog_path`."""
    compiled_path = catalog_path.with_suffix(".mo")
    process = subprocess.run(
        ["msgfmt", "--check-format", "--use-fuzzy", "-o", compiled_path, catalog_path],
        capture_output=True,
        text=True,
    )
    return len(re.findall(r"^\S+:\d+: (?!warning)", process.stderr, re.MULTILINE))


def parse_elements(line: str) -> ElementTexts:
    """Return the elements of `line`. Raises `XMLSyntaxError` if it is not well-formed."""
    root = etree.fromstring(f"<line>{line}</line>")
    elements = sorted(root.iterdescendants(), key=lambda element: element.tag)
    return ElementTexts(
        tag_names=[element.tag for element in elements],
        texts=["".join(element.itertext()) for element in elements],
    )


def strip_tags(lines: list[str]) -> list[str]:
    """Return `lines` without their XML tags."""
    return [re.sub("<[^>]*>", "", line) for line in lines]


def count_drupal_codes(text: str) -> Counter[str]:
    """Count the words of `text` that start with a sigil of Drupal's `t()`, and its HTML tags."""
    names = re.findall(r"[@%!][a-z]\w*(?:-[a-z]\w*)*", text, re.ASCII)
    return Counter([*names, *re.findall(r"</?[a-z][^<>]*>", text)])


def count_sphinx_codes(text: str) -> Counter[str]:
    """Count the inline markup and the syntax errors that docutils finds in `text`.

    Roles, literals, links and references count with their targets, and emphasis without its text.
    """
    from docutils import frontend, nodes, utils
    from docutils.parsers.rst import Parser

    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = utils.Reporter.SEVERE_LEVEL + 1
    document = utils.new_document("entry", settings)
    # The first word prevents the entry from being read as a list, a field or a directive.
    Parser().parse(f"Entry {' '.join(text.split())}", document)
    codes = Counter(["::"] if text.endswith("::") else [])
    for node in document.findall(nodes.Inline):
        if isinstance(node, nodes.emphasis | nodes.strong):
            codes[node.tagname] += 1
        elif not isinstance(node, nodes.target):
            # Sphinx's roles are unknown to docutils, which returns each as a `problematic` node.
            codes[re.sub(r"`[^`<]+ (?=<[^`<]+>`(?!`))", "`", node.rawsource)] += 1
    return codes


CODE_COUNTERS = {"drupal": count_drupal_codes, "sphinx": count_sphinx_codes}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("fill")
@click.argument("run_directory", metavar="RUN")
@click.argument("catalog_paths", metavar="FILE.po...", nargs=-1, type=Path)
@click.option("--glossary", "glossary_path")
def benchmark_filling(
    run_directory: str, catalog_paths: tuple[Path, ...], glossary_path: str | None
) -> None:
    """Retranslate translated catalogues, and score them against the originals."""
    pipeline = smtmwe.load_translator(run_directory, glossary=glossary_path)
    output_entries: list[polib.POEntry] = []
    reference_entries: list[polib.POEntry] = []
    error_count = 0
    with tempfile.TemporaryDirectory() as work_directory:
        for catalog_path in catalog_paths:
            output_path = translate_catalog(pipeline, catalog_path, Path(work_directory))
            error_count += count_msgfmt_errors(output_path)
            output_entries += polib.pofile(str(output_path))
            reference_entries += polib.pofile(str(catalog_path))
    hypotheses = collect_translations(output_entries)
    references = collect_translations(reference_entries)
    unfilled_count = sum(not get_plural_forms(entry)[0] for entry in output_entries)
    print(
        f"{len(output_entries):,} entries, {error_count} msgfmt errors, {unfilled_count} unfilled, "
        f"BLEU {compute_bleu(hypotheses, references):.2f}, "
        f"chrF {sacrebleu.corpus_chrf(hypotheses, [references]).score:.2f}"
    )


@main.command("tags")
@click.argument("run_directory", metavar="RUN")
def benchmark_tags(run_directory: str) -> None:
    """Translate `tags-en-de`, and score the text inside the tags and the text without them."""
    pipeline = smtmwe.load_translator(run_directory)
    source_lines = read_lines(DATA_DIRECTORY / "tags-en-de/test.en")
    references = read_lines(DATA_DIRECTORY / "tags-en-de/test.de")
    hypotheses = pipeline(source_lines)

    source_texts: list[str] = []
    projected_texts: list[str] = []
    reference_texts: list[str] = []
    for source, hypothesis, reference in zip(source_lines, hypotheses, references, strict=True):
        source_elements = parse_elements(source)
        hypothesis_elements = parse_elements(hypothesis)
        reference_elements = parse_elements(reference)
        if hypothesis_elements.tag_names != source_elements.tag_names:
            sys.exit(f"The tags of {hypothesis!r} differ from those of its source {source!r}.")
        if reference_elements.tag_names == source_elements.tag_names:
            source_texts += source_elements.texts
            projected_texts += hypothesis_elements.texts
            reference_texts += reference_elements.texts
    print(f"All {len(hypotheses):,} lines are XML with their source's tags.")

    for label, texts in [("placed", projected_texts), ("translated alone", pipeline(source_texts))]:
        chrf = sacrebleu.corpus_chrf(texts, [reference_texts]).score
        print(f"chrF in {len(texts):,} tags, {label}: {chrf:.2f}")
    for label, lines in [
        ("tags removed", strip_tags(hypotheses)),
        ("untagged source", pipeline(strip_tags(source_lines))),
    ]:
        print(f"BLEU, {label}: {compute_bleu(lines, strip_tags(references)):.2f}")


@main.command("codes")
@click.argument("run_directory", metavar="RUN")
@click.argument("syntax", type=click.Choice(list(CODE_COUNTERS)))
@click.argument("catalog_paths", metavar="FILE.po...", nargs=-1, type=Path)
@click.option("--show", "should_show", is_flag=True, help="Print every entry that has a code.")
def benchmark_codes(
    run_directory: str, syntax: str, catalog_paths: tuple[Path, ...], should_show: bool
) -> None:
    """Retranslate catalogues, and count the filled entries whose codes differ from the source's."""
    pipeline = smtmwe.load_translator(run_directory)
    count_codes = CODE_COUNTERS[syntax]
    entries: list[polib.POEntry] = []
    with tempfile.TemporaryDirectory() as work_directory:
        for catalog_path in catalog_paths:
            output_path = translate_catalog(pipeline, catalog_path, Path(work_directory))
            entries += (entry for entry in polib.pofile(str(output_path)) if not entry.obsolete)
            output_path.unlink()
    outcome_counts = Counter[str]()
    for entry in entries:
        # Of a plural entry, the last form is compared with the plural source.
        source = entry.msgid_plural or entry.msgid
        translation = get_plural_forms(entry)[-1]
        source_codes = count_codes(source)
        if not translation:
            outcome = "unfilled"
        elif count_codes(translation) != source_codes:
            outcome = "damaged"
        else:
            outcome = "intact" if source_codes else "without codes"
        outcome_counts[outcome] += 1
        if outcome in ("damaged", "unfilled") or (should_show and source_codes):
            print(f"{outcome}:\n  {source!r}\n  {translation!r}")
    outcomes = ("intact", "damaged", "unfilled", "without codes")
    summary = ", ".join(f"{outcome_counts[outcome]:,} {outcome}" for outcome in outcomes)
    print(f"{len(entries):,} entries: {summary}")


if __name__ == "__main__":
    main()
