"""How often glossary terms appear in the output, in any form and in the reference's form.

python benchmarks/glossaries.py hide DIRECTORY  # dynamics-en-lv without some terms of its dev set
python benchmarks/glossaries.py score RUN SOURCE REFERENCE GLOSSARY [--mode M] [--occurrences FILE]
python benchmarks/glossaries.py score RUN DIRECTORY-OF-PO-FILES - GLOSSARY
"""

import csv
import re
from collections import Counter
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
import polib
import simplemma
from catalogues import strip_accelerators
from measurement import DATA_DIRECTORY, compute_bleu, read_lines, write_lines

import smtmwe
from smtmwe.mwe.matcher import ExpressionMatcher, tokenize_for_matching
from smtmwe.storage.files import InputFile
from smtmwe.terms.loaders import read_terms
from smtmwe.text.language_pair import LanguagePair

LATVIAN_NOUN_ENDING = re.compile("(a|e|[^e]s)$")
MAX_TERM_SENTENCE_COUNT = 1000
MIN_DICE_COEFFICIENT = 0.7


class LemmatizedPair(NamedTuple):
    """An English-Latvian sentence pair, with the lemmas of its words of four or more letters."""

    source: str
    target: str
    source_lemmas: set[str]
    target_lemmas: set[str]


class ExpectedTerm(NamedTuple):
    """A target term that the reference of a line has, and its normalised forms there."""

    line_index: int
    target: str
    reference_forms: set[str]


@cache
def lemmatize_word(word: str, language_code: str) -> str:
    """Return the lowercase lemma of `word` in the language `language_code`."""
    return simplemma.lemmatize(word, language_code).lower()


def collect_lemmas(line: str, language_code: str) -> set[str]:
    """Return the lemmas in `language_code` of the words of `line` with four or more letters."""
    words = re.findall(r"[^\W\d]{4,}", line.lower())
    return {lemmatize_word(word, language_code) for word in words}


def read_lemmatized_pairs(source_name: str, target_name: str) -> list[LemmatizedPair]:
    """Return the pairs in the files `source_name` and `target_name` of `dynamics-en-lv`."""
    source_lines = read_lines(DATA_DIRECTORY / "dynamics-en-lv" / source_name)
    target_lines = read_lines(DATA_DIRECTORY / "dynamics-en-lv" / target_name)
    return [
        LemmatizedPair(source, target, collect_lemmas(source, "en"), collect_lemmas(target, "lv"))
        for source, target in zip(source_lines, target_lines, strict=True)
    ]


def select_terms(
    training_pairs: list[LemmatizedPair], dev_pairs: list[LemmatizedPair]
) -> dict[str, str]:
    """Map nouns of `dev_pairs` to source lemmas with a high Dice score in `training_pairs`."""
    source_counts = Counter(lemma for pair in training_pairs for lemma in pair.source_lemmas)
    target_counts = Counter(lemma for pair in training_pairs for lemma in pair.target_lemmas)
    nouns = {
        lemma
        for pair in dev_pairs
        for lemma in pair.target_lemmas
        if target_counts[lemma] < MAX_TERM_SENTENCE_COUNT and LATVIAN_NOUN_ENDING.search(lemma)
    }
    joint_counts: Counter[tuple[str, str]] = Counter()
    for pair in training_pairs:
        joint_counts.update(product(pair.source_lemmas, pair.target_lemmas & nouns))
    sources_by_target = {}
    for (source, target), joint_count in joint_counts.items():
        total_count = source_counts[source] + target_counts[target]
        if 2 * joint_count > MIN_DICE_COEFFICIENT * total_count and source != target:
            sources_by_target[target] = source
    return sources_by_target


def normalize_text(text: str) -> str:
    """Return the tokens of `text` as the matcher sees them, separated by spaces."""
    return " ".join(tokenize_for_matching(text))


def find_term_forms(line: str, term: str) -> set[str]:
    """Return the forms of `term` in `line`, assuming that only its last word is inflected."""
    stem = re.sub(r"(is|us|[aesšiu])$", "", normalize_text(term))
    return set(re.findall(rf"\b{re.escape(stem[:-1])}\w{{1,4}}\b", normalize_text(line)))


def read_catalog_pairs(directory: Path) -> tuple[list[str], list[str]]:
    """Return the sources and references of the translated entries of `directory`'s PO files."""
    entries = [
        entry
        for path in sorted(directory.glob("*.po"))
        for entry in polib.pofile(str(path))
        if entry.msgstr
    ]
    references = [strip_accelerators(entry.msgstr) for entry in entries]
    return [entry.msgid for entry in entries], references


def read_expected_terms(occurrences_path: Path) -> list[ExpectedTerm]:
    """Return the term occurrences that the TSV file `occurrences_path` lists."""
    return [
        ExpectedTerm(
            line_index=int(row["line"]) - 1,
            target=row["target"],
            reference_forms=set(map(normalize_text, row["reference_forms"].split("|"))),
        )
        for row in csv.DictReader(read_lines(occurrences_path), delimiter="\t")
    ]


def find_expected_terms(
    glossary_path: Path, language_pair: LanguagePair, source_lines: list[str], references: list[str]
) -> list[ExpectedTerm]:
    """Return the terms of `glossary_path` that occur in `source_lines` and their `references`."""
    glossary_file = InputFile.from_path(glossary_path)
    terms = read_terms(glossary_file, language_pair.source, language_pair.target)
    matcher = ExpressionMatcher([term.source for term in terms], language_pair.source)
    expected_terms = []
    for line_index, line in enumerate(source_lines):
        matches = matcher.find_matches(strip_accelerators(line))
        for target in {terms[match.expression_index].target for match in matches}:
            if reference_forms := find_term_forms(references[line_index], target):
                expected_terms.append(ExpectedTerm(line_index, target, reference_forms))
    return expected_terms


def format_term_accuracy(hypotheses: list[str], expected_terms: list[ExpectedTerm]) -> str:
    """Return the fractions of `expected_terms` that `hypotheses` have, as text."""
    reference_form_count = 0
    any_form_count = 0
    for term in expected_terms:
        hypothesis = hypotheses[term.line_index]
        padded_hypothesis = f" {normalize_text(hypothesis)} "
        has_reference_form = any(f" {form} " in padded_hypothesis for form in term.reference_forms)
        if has_reference_form:
            reference_form_count += 1
        if has_reference_form or find_term_forms(hypothesis, term.target):
            any_form_count += 1
    term_count = len(expected_terms)
    return (
        f"of {term_count}, {any_form_count / term_count:.1%} in some form, "
        f"{reference_form_count / term_count:.1%} in the reference's"
    )


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("hide")
@click.argument("output_directory", metavar="DIRECTORY", type=Path)
def hide_terms(output_directory: Path) -> None:
    """Write a glossary of consistently translated nouns, and the training pairs without them."""
    training_pairs = read_lemmatized_pairs("train.en.gz", "train.lv.gz")
    sources_by_target = select_terms(training_pairs, read_lemmatized_pairs("dev.en", "dev.lv"))
    training_rows = [
        f"{pair.source}\t{pair.target}"
        for pair in training_pairs
        if pair.target_lemmas.isdisjoint(sources_by_target)
    ]
    term_rows = [f"{source}\t{target}" for target, source in sources_by_target.items()]
    output_directory.mkdir(exist_ok=True)
    write_lines(output_directory / "train.tsv", training_rows)
    write_lines(output_directory / "terms.tsv", term_rows)
    print(f"{len(term_rows)} terms, {len(training_rows):,} pairs")


@main.command("score")
@click.argument("run_directory", metavar="RUN")
@click.argument("source_path", metavar="SOURCE", type=Path)
@click.argument("reference_path", metavar="REFERENCE", type=Path)
@click.argument("glossary_path", metavar="GLOSSARY", type=Path)
@click.option("--mode", "modes", multiple=True, default=["none", "exact", "prefer", "force"])
@click.option("--occurrences", "occurrences_path", type=Path)
def score_modes(
    run_directory: str,
    source_path: Path,
    reference_path: Path,
    glossary_path: Path,
    modes: tuple[str, ...],
    occurrences_path: Path | None,
) -> None:
    """Print BLEU and term accuracy for each glossary mode."""
    if source_path.is_dir():
        source_lines, references = read_catalog_pairs(source_path)
    else:
        source_lines = read_lines(source_path)
        references = read_lines(reference_path)
    if occurrences_path:
        expected_terms = read_expected_terms(occurrences_path)
    else:
        language_pair = smtmwe.load_translator(run_directory).language_pair
        expected_terms = find_expected_terms(glossary_path, language_pair, source_lines, references)
    for mode in modes:
        if mode == "none":
            pipeline = smtmwe.load_translator(run_directory)
        else:
            pipeline = smtmwe.load_translator(
                run_directory, glossary=glossary_path, glossary_mode=mode
            )
        hypotheses = pipeline(source_lines)
        if source_path.is_dir():
            hypotheses = list(map(strip_accelerators, hypotheses))
        bleu = compute_bleu(hypotheses, references)
        print(f"{mode}: BLEU {bleu:.2f}; {format_term_accuracy(hypotheses, expected_terms)}")


if __name__ == "__main__":
    main()
