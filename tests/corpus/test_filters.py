"""Filtering tokenized pairs by length."""

from smtmwe.corpus.filters import filter_pairs
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def test_filter_drops_empty_long_and_unbalanced_pairs_and_counts_each_reason():
    source = TokenizedCorpus.from_lines(["a", "", "a b c d e f g h i j k l", "a b c d e f g h i j"])
    target = TokenizedCorpus.from_lines(["x", "x", "x y", "x"])
    result = filter_pairs(source, target, max_length=11)
    assert result.bitext.source.lines() == ["a"]
    assert list(result.dropped_counts.values()) == [1, 1, 1]
