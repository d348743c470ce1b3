"""Tests of matches, measures and XML against the recorded outputs of mwetoolkit."""

import csv
from functools import cache

import numpy as np
import pytest
from lxml import etree

from smtmwe.mwe.extraction.candidates import MweCandidates
from smtmwe.mwe.extraction.mwetoolkit_xml import (
    format_annotated_corpus_xml,
    format_candidates_xml,
    read_corpus_xml,
)
from smtmwe.mwe.patterns.scanner import find_pattern_matches
from smtmwe.mwe.patterns.syntax import read_patterns
from smtmwe.storage.files import InputFile
from smtmwe.tagging.conllu import read_conllu

CASE_COUNT = 37


@pytest.fixture
def reference_directory(shared_directory):
    return shared_directory / "reference/mwetoolkit"


def read_tsv_rows(path):
    lines = InputFile.from_path(path).read_lines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def load_treebank(shared_directory, name, tag_column):
    file = InputFile.from_path(shared_directory / f"data/treebanks/{name}.conllu.gz")
    return read_conllu(file, tag_column.lower())


def extract_candidates(corpus, pattern_path, mode="all", overlap=True, key="lemma+pos"):
    patterns = read_patterns(InputFile.from_path(pattern_path))
    return MweCandidates(corpus, find_pattern_matches(corpus, patterns, mode, overlap), key)


def list_match_locations(candidates):
    """Return each match's sentence number and word numbers, counted from 1."""
    offsets = candidates.corpus.surface.offsets
    return [
        (sentence_index + 1, [index - offsets[sentence_index] + 1 for index in token_indices])
        for _, sentence_index, token_indices in candidates.occurrences()
    ]


def parse_match_location(row):
    return int(row["sentence"]), list(map(int, row["positions"].replace(",", " ").split()))


def parse_candidates_xml(root):
    """Return each candidate's lemmas and locations."""
    return sorted(
        (
            [word.get("lemma") for word in candidate.findall("ngram/w")],
            candidate.xpath(".//sources/@ids"),
        )
        for candidate in root.iter("cand")
    )


def parse_annotated_corpus_xml(root):
    """Return each sentence's words, and the word numbers of its occurrences."""
    return [
        (
            [dict(word.attrib) for word in sentence.iter("w")],
            sorted(occurrence.xpath("*/@index") for occurrence in sentence.iter("mweoccur")),
        )
        for sentence in root.iter("s")
    ]


@pytest.mark.parametrize("case_index", range(CASE_COUNT))
def test_candidates_equal_reference(shared_directory, reference_directory, case_index):
    cases = read_tsv_rows(reference_directory / "cases.tsv")
    assert len(cases) == CASE_COUNT
    case = cases[case_index]
    expected_rows = read_tsv_rows(reference_directory / "expected" / case["expected"])

    candidates = extract_candidates(
        load_treebank(shared_directory, case["corpus"], case["pos_column"]),
        reference_directory / "patterns" / case["pattern"],
        mode=case["mode"].lower(),
        overlap=case["overlap"] == "yes",
        key=case["key"],
    )

    if ".matches." in case["expected"]:
        actual = list_match_locations(candidates)
        expected = [parse_match_location(row) for row in expected_rows]
    else:
        column_names = list(expected_rows[0])
        actual = candidates.frame()[column_names].astype(str).to_numpy().tolist()
        expected = [list(row.values()) for row in expected_rows]
    assert sorted(actual) == sorted(expected)
    assert len(candidates) == int(case["candidates"])
    assert len(candidates.matches) == int(case["occurrences"])


@pytest.mark.parametrize(
    ("pattern_name", "treebank_name", "tag_column", "expected_name"),
    [
        ("01-adj-noun.xml", "en_ewt-test", "upos", "01-adj-noun.measures.tsv"),
        ("16-lv-terms.xml", "lv_lvtb-test", "xpos", "16-lv-terms.measures.tsv.gz"),
    ],
)
def test_association_measures_equal_reference(
    shared_directory, reference_directory, pattern_name, treebank_name, tag_column, expected_name
):
    expected_rows = read_tsv_rows(reference_directory / "expected" / expected_name)
    corpus = load_treebank(shared_directory, treebank_name, tag_column)

    frame = extract_candidates(corpus, reference_directory / "patterns" / pattern_name).frame()

    assert len(frame) == len(expected_rows)
    expected_keys = [(row["lemmas"], row["pos"]) for row in expected_rows]
    frame = frame.set_index(["lemmas", "pos"]).loc[expected_keys]
    assert list(frame.word_counts) == [row["word_counts"] for row in expected_rows]
    is_bigram = np.array([row["pos"].count(" ") == 1 for row in expected_rows])
    for column in ("ngram_count", "corpus_size", "mle", "pmi", "t", "dice", "ll"):
        compared_rows = is_bigram if column == "ll" else slice(None)
        actual = frame[column].to_numpy()
        expected = np.array([float(row[column]) for row in expected_rows])
        np.testing.assert_allclose(actual[compared_rows], expected[compared_rows], rtol=1e-9)


@pytest.mark.parametrize(
    ("format_xml", "parse_xml", "expected_name"),
    [
        (format_candidates_xml, parse_candidates_xml, "candidates.xml"),
        (format_annotated_corpus_xml, parse_annotated_corpus_xml, "annotated-corpus.xml"),
    ],
)
def test_xml_output_equals_reference(reference_directory, format_xml, parse_xml, expected_name):
    sample_directory = reference_directory / "samples"
    corpus = read_corpus_xml(InputFile.from_path(sample_directory / "annotated-corpus.xml"))
    candidates = extract_candidates(corpus, reference_directory / "patterns/14-multi.xml")

    actual = etree.fromstring("".join(format_xml(candidates)).encode())

    expected = etree.parse(sample_directory / expected_name).getroot()
    assert parse_xml(actual) == parse_xml(expected)
