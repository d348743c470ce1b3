"""Tests of the dictionary that `smtmwe.dictionary` learns from a parallel corpus."""

import random

import pytest

import smtmwe


@pytest.fixture(scope="module")
def demo_entries():
    """The rows of the demo corpus's dictionary, by lowercase source and target."""
    frame = smtmwe.dictionary()
    return {(row.source.lower(), row.target.lower()): row for row in frame.itertuples()}


@pytest.fixture
def toy_corpus_path(tmp_path):
    """A corpus with a frequent idiom, `red herring`, and a literal pair that occurs once."""
    rng = random.Random(1)
    translations = {"cat": "mimi", "dog": "vovo", "sun": "lulu", "sea": "zaza", "ink": "popo"}
    word_pairs = [rng.sample(list(translations), 2) for _ in range(200)]
    lines = [
        f"{first} , {second}\t{translations[first]} , {translations[second]}"
        for first, second in word_pairs
    ]
    lines += [
        f"{word} , red herring\t{translations[word]} , pista falsa" for word, _ in word_pairs[:9]
    ]
    lines.append("quick wolf\tlobu veloz")
    path = tmp_path / "a.tsv"
    path.write_text("\n".join(lines))
    return path


def extract_source_expressions(corpus_path, **options):
    return set(smtmwe.dictionary(train=corpus_path, source="en", target="es", **options).source)


def test_demo_terms_have_high_scores_and_examples(demo_entries):
    expected_pairs = [
        ("content type", "tipo de contenido"),
        ("content types", "tipos de contenido"),
        ("toolbar", "barra de herramientas"),
        ("for example", "por ejemplo"),
    ]
    for source, target in expected_pairs:
        entry = demo_entries[source, target]
        assert 0.7 <= entry.score <= 1
        assert target in entry.target_example.lower()


def test_partial_translation_is_not_an_entry(demo_entries):
    assert ("content type", "contenido") not in demo_entries


def test_frequent_idiom_is_an_entry_without_similar_spelling(toy_corpus_path):
    assert extract_source_expressions(toy_corpus_path) == {"red herring"}


def test_lexicon_adds_a_literal_pair_that_occurs_once(toy_corpus_path, tmp_path):
    lexicon_path = tmp_path / "lexicon.csv"
    lexicon_path.write_text("quick,veloz\nwolf,lobu\n")
    actual = extract_source_expressions(toy_corpus_path, lexicon=lexicon_path)
    assert actual == {"red herring", "quick wolf"}
