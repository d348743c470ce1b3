"""Parsing lines into a tokenized corpus."""

import pytest

from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .random_text import generate_random_lines


@pytest.mark.parametrize("seed", range(20))
def test_lines_round_trip_across_parse_blocks(seed, monkeypatch):
    monkeypatch.setattr("smtmwe.text.tokenized_corpus._LINES_PER_BLOCK", 7)
    expected = generate_random_lines(seed)
    actual = TokenizedCorpus.from_lines(expected).lines()
    assert actual == expected
