"""Generates seeded n-best pools in which one feature predicts BLEU."""

import numpy as np

from smtmwe.evaluation.bleu import compute_bleu
from smtmwe.smt.tuning.nbest_pool import NbestPool

INFORMATIVE_FEATURE = 1


def generate_pool(rng, sentence_count, nbest_size):
    """Return a pool of four features: zeros, the n-gram match count, and two of noise."""
    hypothesis_count = sentence_count * nbest_size
    match_counts = rng.integers(1, 8, hypothesis_count)
    lengths = np.full(hypothesis_count, 10)
    # The hypothesis and reference lengths, then the matches and the totals of each n-gram order.
    statistics = np.column_stack([lengths] * 2 + [match_counts] * 4 + [lengths] * 4)
    features = rng.integers(-3, 4, (4, hypothesis_count)).astype(np.float32)
    features[0] = 0
    features[INFORMATIVE_FEATURE] = match_counts
    return NbestPool(
        offsets=np.arange(sentence_count + 1) * nbest_size,
        derivation_keys=match_counts,
        features=features,
        bleu_statistics=statistics.astype(np.int32),
    )


def compute_reranked_bleu(pool, scores):
    """Return the BLEU of the hypotheses of `pool` that have their sentence's highest `scores`."""
    best_indices = scores.reshape(len(pool.offsets) - 1, -1).argmax(axis=1) + pool.offsets[:-1]
    return compute_bleu(pool.bleu_statistics[best_indices].sum(axis=0))
