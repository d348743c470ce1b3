"""MERT's exact line search."""

from itertools import combinations

import numpy as np
import pytest

from smtmwe.smt.tuning.line_search import MertLineSearch

from .random_pools import compute_reranked_bleu, generate_pool


@pytest.mark.parametrize("seed", range(30))
def test_line_search_equals_brute_force_over_all_intervals(seed):
    rng = np.random.default_rng(seed)
    pool = generate_pool(rng, sentence_count=4, nbest_size=7)
    scores = rng.normal(size=28)
    slopes = pool.features[2]
    intersections = [
        (scores[i] - scores[j]) / (slopes[j] - slopes[i])
        for i, j in combinations(range(28), 2)
        if slopes[i] != slopes[j]
    ]
    edges = np.unique([-1e3, 1e3, *intersections])
    midpoints = (edges[1:] + edges[:-1]) / 2
    expected = max(compute_reranked_bleu(pool, scores + step * slopes) for step in midpoints)

    best_step, actual = MertLineSearch(pool).find_best_step(scores, slopes)

    assert actual == pytest.approx(expected)
    assert compute_reranked_bleu(pool, scores + best_step * slopes) == pytest.approx(expected)
