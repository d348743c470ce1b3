"""The recall of known terms by the dictionary and term extraction, and the effect of forcing terms.

python benchmarks/terms.py recall
python benchmarks/terms.py forcing
python benchmarks/terms.py acter htfl
python benchmarks/terms.py tico
python benchmarks/terms.py idioms DICTIONARY-OF-EUROPARL.tsv
"""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple

import click
from measurement import DATA_DIRECTORY, read_lines, write_lines

import smtmwe
from smtmwe.formats.bilingual_readers import PAIR_READERS
from smtmwe.mwe.matcher import tokenize_for_matching
from smtmwe.storage.files import InputFile
from smtmwe.tagging.lemmatization import lemmatize_word
from smtmwe.terms.loaders import read_terms
from smtmwe.text.function_words import load_function_words

TERMS_DIRECTORY = DATA_DIRECTORY / "terms-en-es"
PYDOCS_DIRECTORY = DATA_DIRECTORY / "pydocs-en-es"
OFFICE_DIRECTORY = DATA_DIRECTORY / "office-es-gl"
SCORE_THRESHOLDS = (0.7, 0.4)
MIN_IDIOM_OCCURRENCES = 20
FORM_SEPARATOR = " | "


class NormalizedPair(NamedTuple):
    """A term or sentence pair. Each token has a space on both sides, so `in` matches whole ones."""

    source: str
    target: str


def normalize_pair(source: str, target: str) -> NormalizedPair:
    """Return `source` and `target`, tokenised for matching."""
    return NormalizedPair(
        source=f" {' '.join(tokenize_for_matching(source))} ",
        target=f" {' '.join(tokenize_for_matching(target))} ",
    )


def select_attested_pairs(
    term_pairs: Iterable[NormalizedPair], corpus: list[NormalizedPair], min_count: int
) -> set[NormalizedPair]:
    """Return the `term_pairs` that occur in at least `min_count` sentence pairs of `corpus`."""
    attested_pairs = set()
    for term in term_pairs:
        count = sum(term.source in pair.source and term.target in pair.target for pair in corpus)
        if count >= min_count:
            attested_pairs.add(term)
    return attested_pairs


def read_gold_terms() -> list[dict[str, str]]:
    """Return the required translation of each term, for each test sentence of `terms-en-es`."""
    return [json.loads(line)["proper"] for line in read_lines(TERMS_DIRECTORY / "test.jsonl")]


def read_first_column(path: Path) -> list[str]:
    """Return the first field of each line of the TSV file `path`."""
    return [line.split("\t")[0] for line in read_lines(path)]


def print_recall(label: str, gold_pairs: set[NormalizedPair], **corpus_options: object) -> None:
    """Print under `label` the recall of `gold_pairs` by the dictionary of `corpus_options`."""
    entries = smtmwe.dictionary(threshold=min(SCORE_THRESHOLDS), **corpus_options)
    for threshold in SCORE_THRESHOLDS:
        selected_entries = entries[entries.score >= threshold]
        entry_pairs = set(
            map(normalize_pair, selected_entries.source, selected_entries.target, strict=True)
        )
        print(
            f"{label} at {threshold}: {len(gold_pairs & entry_pairs)} of {len(gold_pairs)} pairs, "
            f"in {len(selected_entries):,} entries"
        )


def collect_content_lemmas(expression: str) -> set[str]:
    """Return the lemmas of the English `expression`, without function words and slot words."""
    ignored_words = {*load_function_words("en"), "someone", "something", "s"}
    words = tokenize_for_matching(expression)
    return {lemmatize_word(word, "en") for word in words if word not in ignored_words}


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("recall")
def benchmark_recall() -> None:
    """Print the dictionary's recall of `lexicon-es-gl` and of the multiword gold terms."""
    source_lines = read_lines(OFFICE_DIRECTORY / "train.es.gz")
    target_lines = read_lines(OFFICE_DIRECTORY / "train.gl.gz")
    corpus = list(map(normalize_pair, source_lines, target_lines, strict=True))
    lexicon_lines = read_lines(DATA_DIRECTORY / "lexicon-es-gl/lexicon.tsv")
    lexicon_pairs = {normalize_pair(*line.split("\t")) for line in lexicon_lines}
    differing_pairs = [pair for pair in lexicon_pairs if pair.source != pair.target]
    gold_pairs = select_attested_pairs(differing_pairs, corpus, min_count=3)
    print_recall("lexicon-es-gl", gold_pairs, data=OFFICE_DIRECTORY, source="es", target="gl")

    multiword_pairs = {
        normalize_pair(source, target)
        for sentence_terms in read_gold_terms()
        for source, target in sentence_terms.items()
        if " " in source or " " in target
    }
    training_prefixes = [PYDOCS_DIRECTORY / "train", TERMS_DIRECTORY / "test"]
    print_recall("terms-en-es", multiword_pairs, train=training_prefixes, source="en", target="es")


@main.command("forcing")
def benchmark_forcing() -> None:
    """Score a baseline on `terms-en-es` without the gold terms, and with them in two modes."""
    gold_terms = read_gold_terms()
    source_lines = read_lines(TERMS_DIRECTORY / "test.en")
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = Path(temporary_directory)
        run = smtmwe.run(
            train=[DATA_DIRECTORY / "mixed-en-es/train", PYDOCS_DIRECTORY / "train"],
            dev=PYDOCS_DIRECTORY / "dev",
            test=TERMS_DIRECTORY / "test",
            source="en",
            target="es",
            strategy="baseline",
            runs=1,
            out=work_directory / "run",
        )
        pipeline = smtmwe.load_translator(run.folder)
        outputs = {
            "plain": pipeline(source_lines),
            "prefer": pipeline(source_lines, gold_terms, "prefer"),
            "force": pipeline(source_lines, gold_terms, "force"),
        }
        output_paths = {mode: work_directory / mode for mode in outputs}
        for mode, lines in outputs.items():
            write_lines(output_paths[mode], lines)
        term_rows = [
            f"{line_number}\t{source}\t{target}"
            for line_number, sentence_terms in enumerate(gold_terms, 1)
            for source, target in sentence_terms.items()
        ]
        terms_path = work_directory / "terms.tsv"
        write_lines(terms_path, term_rows)
        report = smtmwe.compare(output_paths, TERMS_DIRECTORY / "test.es", mwe_test=terms_path)
        print(report.frame()[["name", "bleu", "delta_interval", "mwe_accuracy", "score_mwe"]])


@main.command("acter")
@click.argument("domain")
def benchmark_acter(domain: str) -> None:
    """Print the precision, recall and F1 of monolingual term extraction on an ACTER DOMAIN."""
    rows = smtmwe.extract_terms(DATA_DIRECTORY / f"acter-en/{domain}.txt.gz", source="en")
    extracted_terms = {
        form.lower() for forms in rows.source_forms for form in forms.split(FORM_SEPARATOR)
    }
    gold_terms = set(read_first_column(DATA_DIRECTORY / f"acter-en/{domain}.terms.tsv"))
    correct_count = len(extracted_terms & gold_terms)
    print(
        f"P {correct_count / len(extracted_terms):.1%}, R {correct_count / len(gold_terms):.1%}, "
        f"F1 {2 * correct_count / (len(extracted_terms) + len(gold_terms)):.1%}"
    )


@main.command("tico")
def benchmark_tico() -> None:
    """Print the recall of the TICO-19 glossaries by bilingual term extraction from its memory."""
    tico_directory = DATA_DIRECTORY / "tico-en-es"
    memory_path = tico_directory / "memory.tmx.gz"
    raw_pairs = PAIR_READERS[".tmx"](InputFile.from_path(memory_path), "en", "es")
    corpus = [normalize_pair(*pair) for pair in raw_pairs]
    glossary_pairs = {
        normalize_pair(term.source, term.target)
        for path in tico_directory.glob("*.csv")
        for term in read_terms(InputFile.from_path(path), "en", "es")
    }
    gold_pairs = select_attested_pairs(glossary_pairs, corpus, min_count=2)
    rows = smtmwe.extract_terms(train=memory_path, source="en", target="es", top=2000)
    extracted_pairs: set[NormalizedPair] = set()
    for row in rows.itertuples():
        source_forms = row.source_forms.split(FORM_SEPARATOR)
        target_forms = row.target_forms.split(FORM_SEPARATOR)
        extracted_pairs.update(
            normalize_pair(source, target) for source, target in product(source_forms, target_forms)
        )
    recalled_count = len(extracted_pairs & gold_pairs)
    print(f"{recalled_count} of {len(gold_pairs)} pairs are in the top {len(rows):,} rows")


@main.command("idioms")
@click.argument("dictionary_path", metavar="DICTIONARY", type=Path)
def list_idiom_entries(dictionary_path: Path) -> None:
    """Print each frequent idiom, with the first multiword entry that has all its content words."""
    entries = []
    for line in read_lines(dictionary_path)[1:]:
        source, target, *_ = line.split("\t")
        if " " in source:
            entries.append((collect_content_lemmas(source), f"{source}\t{target}"))
    idiom_counts = Counter(read_first_column(DATA_DIRECTORY / "idioms-en-fr/spans.tsv"))
    for idiom, count in idiom_counts.items():
        if count < MIN_IDIOM_OCCURRENCES:
            continue
        idiom_lemmas = collect_content_lemmas(idiom)
        matching_entries = (entry for lemmas, entry in entries if idiom_lemmas <= lemmas)
        first_entry = next(matching_entries, None)
        print(f"{idiom}\t{first_entry}" if first_entry else idiom)


if __name__ == "__main__":
    main()
