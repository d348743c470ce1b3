"""Tests of `smtmwe.collocations` and its filters."""

import pytest

import smtmwe

LINES = [
    "The hot dog of the day.",
    "Buy 2 hot dog buns of the year.",
    "A rare bird of the night.",
]


@pytest.fixture
def corpus_path(tmp_path):
    path = tmp_path / "a.en"
    path.write_text("\n".join(LINES))
    return path


def detect_phrases(corpus_path, **options):
    return set(smtmwe.collocations(corpus_path, **options).phrase)


def test_only_repeated_ngrams_of_content_words_are_collocations(corpus_path):
    assert detect_phrases(corpus_path) == {"hot dog"}


def test_accept_and_reject_files_override_scores_and_ignore_case(corpus_path, tmp_path):
    accept_path = tmp_path / "yes.txt"
    accept_path.write_text("Rare Bird\n")
    reject_path = tmp_path / "no.txt"
    reject_path.write_text("HOT dog\n")
    assert detect_phrases(corpus_path, accept=accept_path, reject=reject_path) == {"rare bird"}


@pytest.mark.parametrize("options", [{"reject_regex": "^hot"}, {"min_count": 3}, {"min_g2": 99}])
def test_regex_and_thresholds_reject_a_collocation(corpus_path, options):
    assert detect_phrases(corpus_path, **options) == set()
