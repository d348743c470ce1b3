"""Given the input that real Moses had, each stage reproduces Moses' recorded output."""

import math

import numpy as np
import pytest

from smtmwe.alignment.symmetrization import grow_diag_final_and
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.moses.formats.arpa import read_arpa, render_arpa
from smtmwe.moses.formats.ini import MosesIni
from smtmwe.moses.formats.phrase_tables import render_phrase_table, render_reordering_table
from smtmwe.moses.formats.xml_input import parse_xml_input
from smtmwe.smt.decoder.batch_decoding import SearchConfig, decode_batch
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.smt.phrases.extraction import train_phrase_table
from smtmwe.storage.files import InputFile
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .lm_scoring import score_sentences


def read_lines(path):
    return InputFile.from_path(path).read_lines()


def decode_lines(byte_blocks):
    return b"".join(byte_blocks).decode().splitlines()


def parse_table_scores(lines):
    """Return the scores of each (source, target) pair in the `lines` of a Moses table."""
    scores_by_pair = {}
    for line in lines:
        source, target, scores, *_ = line.split(" ||| ")
        scores_by_pair[source, target] = [float(score) for score in scores.split()]
    return scores_by_pair


def parse_arpa_scores(lines):
    """Return the log probability and back-off weight of each n-gram in an ARPA file's `lines`."""
    scores_by_ngram = {}
    for line in lines:
        if "\t" in line:
            log_prob, ngram, *backoff = line.split("\t")
            scores_by_ngram[ngram] = (float(log_prob), float(backoff[0]) if backoff else 0)
    return scores_by_ngram


def read_nbest_scores(path, sentence_count):
    """Return the total scores of each sentence's list in the Moses n-best file at `path`."""
    score_lists = [[] for _ in range(sentence_count)]
    for line in read_lines(path):
        sentence_index, _translation, _features, score, *_ = line.split(" ||| ")
        score_lists[int(sentence_index)].append(float(score))
    return score_lists


def test_symmetrized_alignment_equals_moses(
    moses_reference_directory, moses_reference_bitext, moses_reference_alignment
):
    bitext = moses_reference_bitext
    forward = WordAlignment.from_lines(read_lines(moses_reference_directory / "train.forward"))
    _, target_tokens = forward.to_corpus_positions(bitext)
    source_positions = np.full(len(bitext.target.word_ids), -1, np.int32)
    source_positions[target_tokens] = forward.source_positions
    reverse = WordAlignment.from_lines(read_lines(moses_reference_directory / "train.reverse"))
    source_tokens, _ = reverse.to_corpus_positions(bitext)
    target_positions = np.full(len(bitext.source.word_ids), -1, np.int32)
    target_positions[source_tokens] = reverse.target_positions

    actual = grow_diag_final_and(bitext, source_positions, target_positions)

    assert actual.to_lines() == moses_reference_alignment.to_lines()


@pytest.mark.parametrize(
    ("file_name", "render_table"),
    [("phrase-table.gz", render_phrase_table), ("reordering-table.gz", render_reordering_table)],
)
def test_table_scores_equal_moses(
    moses_reference_directory,
    moses_reference_bitext,
    moses_reference_alignment,
    file_name,
    render_table,
):
    table = train_phrase_table(moses_reference_bitext, moses_reference_alignment)
    actual = parse_table_scores(decode_lines(render_table(table)))
    expected = parse_table_scores(read_lines(moses_reference_directory / file_name))
    assert actual.keys() == expected.keys()
    actual_scores = [actual[pair] for pair in expected]
    np.testing.assert_allclose(actual_scores, list(expected.values()), rtol=1e-3)


def test_arpa_scores_equal_kenlm(moses_reference_directory, moses_reference_bitext):
    model = estimate_ngram_model(moses_reference_bitext.target)
    actual = parse_arpa_scores(decode_lines(render_arpa(model)))
    expected = parse_arpa_scores(read_lines(moses_reference_directory / "lm.arpa.gz"))
    assert actual.keys() == expected.keys()
    actual_scores = [actual[ngram] for ngram in expected]
    np.testing.assert_allclose(actual_scores, list(expected.values()), atol=1e-4)


def test_sentence_log_probabilities_equal_kenlm(moses_reference_directory):
    model = read_arpa(moses_reference_directory / "lm.arpa.gz")
    corpus = TokenizedCorpus.from_lines(read_lines(moses_reference_directory / "test.de"))
    actual = score_sentences(model, corpus) / math.log(10)
    expected = np.loadtxt(moses_reference_directory / "expected/lm-scores.tsv")[:, 0]
    np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("case_name", "ini_name", "input_name", "xml_mode"),
    [
        ("single", "single.ini", "test.en", "ignore"),
        ("both", "both.ini", "test.en", "ignore"),
        ("either", "either.ini", "test.en", "ignore"),
        ("either-dictionary-first", "either-dictionary-first.ini", "test.en", "ignore"),
        ("backoff", "backoff.ini", "test.en", "ignore"),
        ("xml-exclusive", "single.ini", "test.xml.en", "exclusive"),
        ("xml-inclusive", "single.ini", "test.xml.en", "inclusive"),
    ],
)
def test_nbest_scores_equal_moses_for_most_sentences(
    moses_reference_directory, case_name, ini_name, input_name, xml_mode
):
    moses_model = MosesIni(moses_reference_directory / ini_name).load_model()
    sentences = []
    input_options = []
    for sentence_index, line in enumerate(read_lines(moses_reference_directory / input_name)):
        sentence, sentence_options = parse_xml_input(line, sentence_index, xml_mode)
        sentences.append(sentence)
        input_options += sentence_options
    source = TokenizedCorpus.from_lines(sentences)
    options = collect_translation_options(moses_model.model, source, input_options)

    output = decode_batch(
        moses_model.model, options, moses_model.weights, SearchConfig(nbest_size=10)
    )

    actual_lists = np.split(output.scores, output.offsets[1:-1])
    nbest_path = moses_reference_directory / f"expected/{case_name}.nbest.gz"
    expected_lists = read_nbest_scores(nbest_path, len(sentences))
    equal_best_count = 0
    equal_list_count = 0
    for actual_scores, expected_scores in zip(actual_lists, expected_lists, strict=True):
        is_equal = [
            math.isclose(actual, expected, rel_tol=1e-5, abs_tol=1e-4)
            for actual, expected in zip(actual_scores, expected_scores, strict=False)
        ]
        equal_best_count += is_equal[0]
        equal_list_count += all(is_equal)
    assert equal_best_count >= 98
    assert equal_list_count >= 90
