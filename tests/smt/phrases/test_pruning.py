"""Significance pruning of phrase tables."""

from collections import Counter

import numpy as np
import pytest
from scipy.stats import hypergeom

from smtmwe.alignment.aligner import align_bitext
from smtmwe.smt.phrases import pruning
from smtmwe.smt.phrases.extraction import train_phrase_table
from smtmwe.text.ngrams import compute_repeated_ngram_lengths
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

from ..random_corpora import generate_corpus

SENTENCE_COUNT = 1_000_000


def get_single_word_sources(table):
    return set(table.sources.select_spans(table.sources.lengths == 1).to_lines())


@pytest.mark.parametrize("seed", range(10))
def test_repeated_ngram_lengths_equal_brute_force(seed):
    corpus = generate_corpus(seed)
    ngrams_by_token = []
    for words in corpus.to_token_lists():
        for start in range(len(words)):
            ends = range(start + 1, min(start + 5, len(words)) + 1)
            ngrams_by_token.append([tuple(words[start:end]) for end in ends])
    counts = Counter(ngram for ngrams in ngrams_by_token for ngram in ngrams)
    expected = [
        max((len(ngram) for ngram in ngrams if counts[ngram] > 1), default=1)
        for ngrams in ngrams_by_token
    ]
    assert compute_repeated_ngram_lengths(corpus, 5).tolist() == expected


def test_significance_mask_agrees_with_fishers_exact_test():
    rng = np.random.default_rng(0)
    source_counts, target_counts = rng.integers(5, 20_000, (2, 3000))
    independent_counts = source_counts * target_counts / SENTENCE_COUNT
    joint_counts = (independent_counts + rng.integers(1, 60, 3000)).astype(int)
    joint_counts = joint_counts.clip(max=np.minimum(source_counts, target_counts))
    p_values = hypergeom.sf(joint_counts - 1, SENTENCE_COUNT, source_counts, target_counts)
    expected = p_values < 1 / SENTENCE_COUNT
    assert 0.2 < expected.mean() < 0.8

    actual = pruning.compute_significance_mask(
        joint_counts, source_counts, target_counts, SENTENCE_COUNT
    )

    assert (actual == expected).mean() > 0.97


def test_pair_of_singleton_phrases_is_not_significant():
    counts = np.ones(1)
    assert not pruning.compute_significance_mask(counts, counts, counts, SENTENCE_COUNT)[0]


def test_significance_pruning_shrinks_table_and_retains_every_source_word(demo_pairs, monkeypatch):
    source_lines, target_lines = zip(*demo_pairs[::2], strict=True)
    bitext = Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )
    alignment = align_bitext(bitext)
    full_table = train_phrase_table(bitext, alignment)
    monkeypatch.setattr(pruning, "SIGNIFICANCE_PRUNING_THRESHOLD_TOKENS", 0)

    pruned_table = train_phrase_table(bitext, alignment, enable_pruning=True)

    assert get_single_word_sources(pruned_table) == get_single_word_sources(full_table)
    assert len(pruned_table) < len(full_table) / 4
    expected_scores = full_table.scores[full_table.find_matching_rows(pruned_table), 1:]
    assert pruned_table.scores[:, 1:] == pytest.approx(expected_scores, abs=0.02)
