"""The decoder's n-best lists and coverage."""

import random
from dataclasses import replace

import numpy as np
import pytest

from smtmwe.smt.decoder.batch_decoding import SearchConfig, decode_batch
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .exhaustive_search import enumerate_translations
from .random_models import generate_decoding_problem, list_covered_positions


@pytest.mark.parametrize("distortion_limit", [0, 2, 3, 6])
@pytest.mark.parametrize("seed", range(15))
def test_nbest_lists_equal_exhaustive_search(seed, distortion_limit):
    problem = generate_decoding_problem(seed)
    translations = enumerate_translations(problem, distortion_limit)
    source = TokenizedCorpus.from_lines([" ".join(problem.source_words)])
    options = collect_translation_options(problem.model, source)

    config = SearchConfig(20_000, distortion_limit, beam_threshold=0, nbest_size=30, nbest_factor=1)
    actual = decode_batch(problem.model, options, problem.weights, config)
    expected_scores = [translation.score for translation in translations[:30]]
    np.testing.assert_allclose(actual.scores, expected_scores, atol=1e-3)

    # With `nbest_factor` above 1, each string appears once, with its best derivation's score.
    distinct_config = replace(config, nbest_size=5, nbest_factor=5000)
    actual = decode_batch(problem.model, options, problem.weights, distinct_config)
    best_scores = {translation.text: translation.score for translation in reversed(translations)}
    expected_scores = sorted(best_scores.values(), reverse=True)[:5]
    np.testing.assert_allclose(actual.scores, expected_scores, atol=1e-3)
    expected_scores = [best_scores[text] for text in actual.text.lines()]
    np.testing.assert_allclose(actual.scores, expected_scores, atol=1e-3)


@pytest.mark.parametrize("distortion_limit", [6, -1])
def test_empty_and_very_long_sentences_are_covered_exactly_once(distortion_limit):
    problem = generate_decoding_problem(1)
    words = random.Random(1).choices("abcde", k=5000)
    source = TokenizedCorpus.from_lines(["", " ".join(words)])
    options = collect_translation_options(problem.model, source)
    config = SearchConfig(pop_limit=20, distortion_limit=distortion_limit)

    output = decode_batch(problem.model, options, problem.weights, config)

    assert output.text.lines()[0] == ""
    assert list_covered_positions(output.derivation_steps) == list(range(5000))
