"""MERT and MIRA on a fixed n-best pool."""

import numpy as np
import pytest

from smtmwe.smt.decoder.features import UNKNOWN_WORD_FEATURE
from smtmwe.smt.tuning.mert import optimize_with_mert
from smtmwe.smt.tuning.mira import optimize_with_mira

from .random_pools import INFORMATIVE_FEATURE, compute_reranked_bleu, generate_pool


@pytest.mark.parametrize("optimize", [optimize_with_mert, optimize_with_mira])
def test_optimizer_reaches_bleu_of_informative_feature(optimize):
    rng = np.random.default_rng(1)
    pool = generate_pool(rng, sentence_count=200, nbest_size=10)
    weights = np.array([1, -0.01, 0.02, 0.02])

    for _ in range(10):
        weights = optimize(pool, weights, rng)

    assert weights[UNKNOWN_WORD_FEATURE] == 1
    oracle_bleu = compute_reranked_bleu(pool, pool.features[INFORMATIVE_FEATURE])
    assert compute_reranked_bleu(pool, weights @ pool.features) > oracle_bleu - 0.5
