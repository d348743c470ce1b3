"""Reordering zones under weights that reward distortion."""

import random

import numpy as np
import pytest

from smtmwe.smt.decoder.batch_decoding import SearchConfig, decode_batch
from smtmwe.smt.decoder.features import DISTORTION_FEATURE
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.text.constraints import TokenSpan
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .random_models import generate_decoding_problem, list_covered_positions


def generate_zones(rng, start, end):
    """Yield nested and adjacent spans within `start:end`."""
    while start < end - 1:
        zone_start = rng.randrange(start, end - 1)
        zone_end = rng.randint(zone_start + 2, min(end, zone_start + 12))
        yield TokenSpan(0, zone_start, zone_end)
        yield from generate_zones(rng, zone_start + rng.randrange(2), zone_end - 1)
        start = zone_end


@pytest.mark.parametrize("distortion_limit", [2, 6])
@pytest.mark.parametrize("seed", range(25))
def test_zones_are_translated_contiguously_and_search_completes(seed, distortion_limit):
    problem = generate_decoding_problem(seed)
    # Jumps raise the score, so only the zones keep words together.
    problem.weights[DISTORTION_FEATURE] = -1
    rng = random.Random(seed)
    source = TokenizedCorpus.from_lines([" ".join(rng.choices("abcde", k=30))])
    zones = list(generate_zones(rng, 0, 30))
    options = collect_translation_options(problem.model, source)
    config = SearchConfig(pop_limit=rng.choice([1, 50]), distortion_limit=distortion_limit)

    steps = decode_batch(problem.model, options, problem.weights, config, zones).derivation_steps

    assert list_covered_positions(steps) == list(range(30))
    for zone in zones:
        overlaps_zone = (steps["start"] < zone.end) & (zone.start < steps["end"])
        step_indices = np.flatnonzero(overlaps_zone).tolist()
        assert step_indices == list(range(step_indices[0], step_indices[-1] + 1))
