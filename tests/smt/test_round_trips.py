"""Seeded models that contain each format's reserved tokens are unchanged by writing and reading."""

import numpy as np
import pytest

import smtmwe
from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.moses.formats.arpa import read_arpa, render_arpa
from smtmwe.moses.formats.phrase_tables import (
    read_phrase_table,
    read_reordering_table,
    render_phrase_table,
    render_reordering_table,
)
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.phrases.extraction import train_phrase_table
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.storage import archive
from smtmwe.text.escaping import escape_token, unescape_token
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

SPECIAL_TOKENS = [
    *["|", "|||", "[x]", "<s>", "</s>", "<unk>"],
    *["&amp;", "_", "&#124;", "\\end\\", "-1", "é"],
]
pytestmark = pytest.mark.parametrize("seed", range(5))


def generate_escaped_corpus(rng):
    sentences = (rng.choice(SPECIAL_TOKENS, rng.integers(1, 6)) for _ in range(60))
    return TokenizedCorpus.from_lines(" ".join(map(escape_token, tokens)) for tokens in sentences)


def generate_escaped_bitext(seed):
    rng = np.random.default_rng(seed)
    return Bitext(generate_escaped_corpus(rng), generate_escaped_corpus(rng))


def test_escaping_is_reversible_and_removes_reserved_characters(seed):
    rng = np.random.default_rng(seed)
    for token in map("".join, rng.choice([*SPECIAL_TOKENS, *"&#;'\" amp"], (200, 4))):
        escaped = escape_token(token)
        assert unescape_token(escaped) == token
        assert not set(escaped) & set("|<>[] ")


def test_alignment_round_trips_through_lines(seed):
    expected = align_bitext(generate_escaped_bitext(seed)).to_lines()
    actual = WordAlignment.from_lines(expected).to_lines()
    assert actual == expected


def test_phrase_table_round_trips_through_moses_files_and_archive(seed, tmp_path):
    bitext = generate_escaped_bitext(seed)
    table = train_phrase_table(bitext, align_bitext(bitext))
    (tmp_path / "table").write_bytes(b"".join(render_phrase_table(table)))
    (tmp_path / "reordering").write_bytes(b"".join(render_reordering_table(table)))
    archive.save_value(table, tmp_path / "stored")
    reordering_scores = table.reordering_log_probs[table.reordering_indices]

    for actual, expected_scores in [
        (read_phrase_table(tmp_path / "table", 4), table.scores),
        (read_reordering_table(tmp_path / "reordering"), reordering_scores),
        (archive.load_value(PhraseTable, tmp_path / "stored"), table.scores),
    ]:
        rows = actual.find_matching_rows(table)
        assert sorted(rows) == list(range(len(table)))
        assert actual.targets.select_spans(rows).to_lines() == table.targets.to_lines()
        assert actual.scores[rows] == pytest.approx(expected_scores, abs=1e-4)


def test_language_model_round_trips_through_arpa_and_archive(seed, tmp_path):
    corpus = generate_escaped_corpus(np.random.default_rng(seed))
    model = estimate_ngram_model(corpus, order=1 + seed)
    (tmp_path / "arpa").write_bytes(b"".join(render_arpa(model)))
    archive.save_value(model, tmp_path / "stored")

    for loaded_model in [
        read_arpa(tmp_path / "arpa"),
        archive.load_value(NgramModel, tmp_path / "stored"),
    ]:
        assert loaded_model.vocabulary == model.vocabulary
        for actual, expected in zip(loaded_model.levels, model.levels, strict=True):
            assert (actual.context_indices == expected.context_indices).all()
            assert (actual.word_ids == expected.word_ids).all()
            assert actual.log_probs == pytest.approx(expected.log_probs, abs=1e-5)
            assert actual.backoff_weights == pytest.approx(expected.backoff_weights, abs=1e-5)


def test_translation_preserves_line_count_and_tabs(seed, demo_run, invoke_cli):
    rng = np.random.default_rng(seed)
    fragments = [*SPECIAL_TOKENS, *"\t \r\x0c\x85\u2028\xa0", "the folder", "Delete"]
    lines = ["".join(rng.choice(fragments, rng.integers(9))) for _ in range(100)]
    stdin = "\n".join([*lines, ""])

    stdout = invoke_cli("translate", demo_run.folder, stdin=stdin.encode())

    actual = [line.count("\t") for line in stdout.split("\n")]
    expected = [line.count("\t") for line in [*lines, ""]]
    assert actual == expected
    assert len(smtmwe.load_translator(demo_run.folder)(lines)) == len(lines)
