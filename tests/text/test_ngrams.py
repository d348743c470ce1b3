"""The n-gram index, against a brute-force count."""

from collections import Counter

import pytest

from smtmwe.text.ngrams import iterate_ngram_indexes
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .random_text import generate_random_lines


def count_ngrams(corpus, order):
    return Counter(
        " ".join(tokens[start : start + order])
        for tokens in corpus.to_token_lists()
        for start in range(len(tokens) - order + 1)
    )


@pytest.mark.parametrize("seed", range(20))
def test_ngram_index_matches_brute_force(seed):
    corpus = TokenizedCorpus.from_lines(generate_random_lines(seed))
    lower_order_ngrams = []
    for order, index in enumerate(iterate_ngram_indexes(corpus, 4), 1):
        lengths = [order] * len(index.first_positions)
        ngrams = corpus.create_spans(index.first_positions, lengths).to_lines()

        actual_counts = sorted(zip(ngrams, index.counts.tolist(), strict=True))
        expected_counts = sorted(count_ngrams(corpus, order).items())
        assert actual_counts == expected_counts
        assert index.ngram_ids[index.first_positions].tolist() == list(range(len(ngrams)))
        if order > 1:
            actual_suffixes = [lower_order_ngrams[suffix_id] for suffix_id in index.suffix_ids]
            expected_suffixes = [ngram.partition(" ")[2] for ngram in ngrams]
            assert actual_suffixes == expected_suffixes
        lower_order_ngrams = ngrams
