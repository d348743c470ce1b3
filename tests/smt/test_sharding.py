"""The sharded and on-disk code paths for large corpora agree with the in-memory ones."""

import pytest

import smtmwe
from smtmwe.alignment import aligner, lexical_weights
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.moses.formats.phrase_tables import render_phrase_table, render_reordering_table
from smtmwe.mwe.dictionary import candidate_alignment, occurrences
from smtmwe.smt.phrases import chunks, extraction
from smtmwe.smt.phrases.verbatim_filter import filter_verbatim_mismatches
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.workflow.scheduler import StepScheduler

from ..corpus_formats import ENCODERS_BY_FILE_NAME


@pytest.fixture(scope="module")
def bitext(demo_pairs):
    source_lines, target_lines = zip(*demo_pairs, strict=True)
    return Bitext(
        Tokenizer("en").tokenize_lines(source_lines).text,
        Tokenizer("es").tokenize_lines(target_lines).text,
    )


def assert_tables_are_equal(actual, expected):
    for render_table in (render_phrase_table, render_reordering_table):
        assert b"".join(render_table(actual)) == b"".join(render_table(expected))


def compute_link_set(bitext):
    """Align `bitext`, and return its links as (sentence index, link) pairs."""
    lines = aligner.align_bitext(bitext).to_lines()
    return {(index, link) for index, line in enumerate(lines) for link in line.split()}


def compute_dice_coefficient(first, second):
    return 2 * len(first & second) / (len(first) + len(second))


def test_table_extracted_in_shards_on_disk_equals_in_memory_table(bitext, monkeypatch):
    alignment = aligner.align_bitext(bitext)
    expected = filter_verbatim_mismatches(extraction.train_phrase_table(bitext, alignment))
    monkeypatch.setattr(extraction, "_MAX_IN_MEMORY_TOKENS", 0)
    monkeypatch.setattr(extraction, "_CHUNK_TOKEN_COUNT", 700)
    monkeypatch.setattr(extraction, "_SHARD_TOKEN_COUNT", 100)
    monkeypatch.setattr(lexical_weights, "_TOKENS_PER_CHUNK", 900)

    actual = extraction.train_phrase_table(bitext, alignment, enable_verbatim_filter=True)

    assert_tables_are_equal(actual, expected)


@pytest.mark.parametrize("strategy", ["best", "hybrid-both"])
def test_table_built_in_chunks_on_disk_equals_in_memory_table(
    strategy, demo_pairs, tmp_path, monkeypatch
):
    corpus_path = tmp_path / "a.tmx"
    corpus_path.write_bytes(ENCODERS_BY_FILE_NAME["a.tmx"](demo_pairs[::4]))
    options = RunOptions(train=[corpus_path], source="en", target="es", strategy=[strategy], runs=1)
    (table_step,) = ExperimentPlan(options).systems.runs_by_system[strategy][0].artifacts["tables"]
    expected = StepScheduler(None).compute_result(table_step)
    monkeypatch.setattr(chunks, "_CHUNK_ROW_COUNT", 500)
    monkeypatch.setattr(chunks, "_MAX_IN_MEMORY_ROWS", 0)

    actual = StepScheduler(None).compute_result(table_step)

    assert len(expected) > 5000
    assert_tables_are_equal(actual, expected)


def test_dictionary_built_in_chunks_equals_unchunked_dictionary(monkeypatch):
    expected = smtmwe.dictionary(threshold=0.2)
    for module in (occurrences, candidate_alignment, lexical_weights):
        monkeypatch.setattr(module, "_TOKENS_PER_CHUNK", 500)
    actual = smtmwe.dictionary(threshold=0.2)
    assert actual.equals(expected)


def test_sharded_alignment_is_deterministic_and_uses_counts_of_all_shards(bitext, monkeypatch):
    unsharded_links = compute_link_set(bitext)
    monkeypatch.setattr(aligner, "_MAX_UNSHARDED_TOKEN_PAIRS", 200_000)
    monkeypatch.setattr(aligner, "_TOKEN_PAIRS_PER_SHARD", 200_000)
    sharded_links = compute_link_set(bitext)
    with smtmwe.jobs(1):
        assert compute_link_set(bitext) == sharded_links

    # For comparison, estimate the parameters from the counts of the first shard only.
    monkeypatch.setattr(aligner, "reduce", lambda _, shard_counts: next(shard_counts))
    first_shard_links = compute_link_set(bitext)

    sharded_agreement = compute_dice_coefficient(sharded_links, unsharded_links)
    first_shard_agreement = compute_dice_coefficient(first_shard_links, unsharded_links)
    assert sharded_agreement > max(first_shard_agreement, 0.9)
