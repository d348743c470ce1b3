"""Weights training sentences by their similarity to the dev set."""

import numpy as np

from smtmwe.kernels.arrays import Float64Array, sum_segments
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_PRIOR_COUNT = 5
"""Smooths word counts, so that a word that is rare in dev does not dominate a sentence's weight."""
_PRIOR_LOG_ODDS = -2
_MAX_LOG_ODDS = 30
_MIN_IN_DOMAIN_WEIGHT = 0.5


def compute_domain_weights(
    train_corpus: TokenizedCorpus, dev_corpus: TokenizedCorpus
) -> Float64Array:
    """Return for each sentence of `train_corpus` the probability that it is in-domain.

    The model is naive Bayes over lowercased words, and `dev_corpus` defines the domain.
    """
    combined = TokenizedCorpus.concatenate_parts([train_corpus, dev_corpus]).map_words(str.lower)
    train_word_ids, dev_word_ids = np.split(combined.word_ids, [len(train_corpus.word_ids)])
    train_counts = np.bincount(train_word_ids, minlength=len(combined.vocabulary))
    dev_counts = np.bincount(dev_word_ids, minlength=len(combined.vocabulary))
    expected_dev_counts = train_counts * len(dev_word_ids) / len(train_word_ids)
    log_ratios = np.log((dev_counts + _PRIOR_COUNT) / (expected_dev_counts + _PRIOR_COUNT))
    log_odds = sum_segments(log_ratios[train_word_ids], train_corpus.offsets) + _PRIOR_LOG_ODDS
    return 1 / (1 + np.exp(-log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)))


def select_in_domain_sentences(
    corpus: TokenizedCorpus, domain_weights: Float64Array
) -> TokenizedCorpus:
    """Return the sentences of `corpus` whose entry in `domain_weights` is at least 0.5.

    If there is none, return those with the highest weight.
    """
    threshold = min(_MIN_IN_DOMAIN_WEIGHT, domain_weights.max())
    return corpus.select_sentences(domain_weights >= threshold)
