"""Tests of merging expressions into single tokens."""

import random

import pytest

from smtmwe.mwe.retokenization import MweMerger, split_merged_phrases, split_merged_tokens
from smtmwe.text.escaping import escape_token
from smtmwe.text.tokenized_corpus import TokenizedCorpus

SEPARATOR_LIKE_WORDS = ("a", "_", "a_b", "&", "&_", "_&", "b_", "|")


def generate_corpus(rng, max_sentence_length):
    tokens = [escape_token(word) for word in SEPARATOR_LIKE_WORDS]
    return TokenizedCorpus.from_lines(
        " ".join(rng.choices(tokens, k=rng.randrange(max_sentence_length + 1))) for _ in range(60)
    )


@pytest.mark.parametrize("seed", range(20))
def test_splitting_reverses_merging_for_tokens_that_resemble_the_separator(seed):
    rng = random.Random(seed)
    corpus = generate_corpus(rng, max_sentence_length=11)
    expressions = generate_corpus(rng, max_sentence_length=3)

    merged = MweMerger.from_expression_lists([expressions]).merge_corpus(corpus)

    assert len(merged.word_ids) < len(corpus.word_ids)
    assert split_merged_tokens(merged).lines() == corpus.lines()
    assert split_merged_phrases(merged.to_spans()).to_lines() == corpus.lines()
