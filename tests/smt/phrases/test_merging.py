"""Merging phrase tables, and copying reordering scores between them."""

import random

import numpy as np
import pytest

from smtmwe.smt.phrases import chunks
from smtmwe.smt.phrases.merging import (
    copy_reordering_scores,
    merge_with_fill_up,
    merge_with_floor_scores,
)
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.tokenized_corpus import TokenizedCorpus

MAIN_PROBABILITIES = {("a", "a"): 0.5, ("b", "b"): 0.2}
EXTRA_PROBABILITIES = {("a", "a"): 0.8, ("a", "x y"): 0.9}


def build_table(probabilities_by_pair):
    sources, targets = zip(*probabilities_by_pair, strict=True)
    return PhraseTable.from_phrases(
        TokenizedCorpus.from_lines(sources).to_spans(),
        TokenizedCorpus.from_lines(targets).to_spans(),
        np.log(list(probabilities_by_pair.values()))[:, None],
    )


def index_by_pair(table, values):
    """Map each (source, target) of `table` to its row of `values`, for approximate comparison."""
    pairs = zip(table.sources.to_lines(), table.targets.to_lines(), strict=True)
    rows = [pytest.approx(row, rel=1e-5) for row in values.tolist()]
    return dict(zip(pairs, rows, strict=True))


def get_probabilities_by_pair(table):
    return index_by_pair(table, np.exp(table.scores))


def generate_probabilities(rng, draw_count):
    return {
        (rng.choice("abcdefgh"), rng.choice("xyz")): rng.uniform(0.1, 1) for _ in range(draw_count)
    }


def test_floor_merge_assigns_floor_score_to_missing_pairs():
    merged = merge_with_floor_scores(
        build_table(MAIN_PROBABILITIES), build_table(EXTRA_PROBABILITIES)
    )
    expected = {("a", "a"): [0.5, 0.8], ("b", "b"): [0.2, 0.01], ("a", "x y"): [0.01, 0.9]}
    assert get_probabilities_by_pair(merged) == expected


def test_fill_up_sets_indicator_feature_for_pairs_of_second_table():
    merged = merge_with_fill_up(build_table(MAIN_PROBABILITIES), build_table(EXTRA_PROBABILITIES))
    expected = {("a", "a"): [0.5, np.e], ("b", "b"): [0.2, 1], ("a", "x y"): [0.9, np.e]}
    assert get_probabilities_by_pair(merged) == expected


@pytest.mark.parametrize("seed", range(10))
def test_tables_merged_in_chunks_on_disk_equal_brute_force(seed, monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_ROW_COUNT", 4)
    monkeypatch.setattr(chunks, "_MAX_IN_MEMORY_ROWS", 0)
    rng = random.Random(seed)
    main = generate_probabilities(rng, 30)
    extra = generate_probabilities(rng, 12)

    floor_table = merge_with_floor_scores(build_table(main), build_table(extra))
    fill_up_table = merge_with_fill_up(build_table(main), build_table(extra))

    assert len(floor_table) == len(fill_up_table) == len(main | extra)
    assert floor_table.source_keys.tolist() == sorted(floor_table.source_keys)
    assert floor_table.source_keys.tolist() == floor_table.sources.compute_hashes().tolist()
    assert get_probabilities_by_pair(floor_table) == {
        pair: [main.get(pair, 0.01), extra.get(pair, 0.01)] for pair in main | extra
    }
    assert get_probabilities_by_pair(fill_up_table) == {
        pair: [probability, np.e if pair in extra else 1]
        for pair, probability in (extra | main).items()
    }


def test_reordering_scores_are_copied_for_shared_pairs_and_default_for_others():
    main_table = build_table(MAIN_PROBABILITIES)
    main_table = copy_reordering_scores(main_table, main_table, np.full(6, -1))

    table = copy_reordering_scores(build_table(EXTRA_PROBABILITIES), main_table, np.full(6, -2))

    actual = index_by_pair(table, table.get_reordering_scores(np.arange(2)))
    assert actual == {("a", "a"): [-1] * 6, ("a", "x y"): [-2] * 6}
