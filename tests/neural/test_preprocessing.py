"""Tests of subword encoding, batching and the annotation of training pairs."""

import numpy as np
import pytest

from smtmwe.neural.preprocessing.batches import batch_by_length
from smtmwe.neural.preprocessing.subwords import SubwordTokenizer
from smtmwe.neural.preprocessing.term_annotation import PLACEHOLDER_TOKENS, annotate_training_pairs
from smtmwe.text.escaping import escape_token
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .toy_training import build_bitext, build_diagonal_alignment


@pytest.mark.parametrize("seed", range(3))
def test_subword_encoding_round_trips_special_tokens(generate_pairs, seed):
    rng = np.random.default_rng(seed)
    tokenizer = SubwordTokenizer.train(build_bitext(generate_pairs(50, 0)), vocabulary_size=400)
    pieces = ["|", "<s>", "</s>", "<unk>", "&amp;", "_", "▁", "<0>", "ā", "😀", "cat", "&#9601;"]
    corpus = TokenizedCorpus.from_lines(
        " ".join(escape_token("".join(rng.choice(pieces, 2))) for _ in range(5)) for _ in range(50)
    )
    for dropout in (0, 0.3):
        encoded = tokenizer.encode(corpus, dropout, seed)
        ids_without_eos = [
            encoded.select_sentences([index]).word_ids.tolist()[:-1]
            for index in range(len(encoded))
        ]
        assert tokenizer.decode(ids_without_eos).lines() == corpus.lines()


def test_batches_partition_sentences_within_token_limit():
    lengths = np.random.default_rng(0).integers(1, 60, 500)
    batches = batch_by_length(lengths, max_batch_tokens=50)
    assert sorted(np.concatenate(batches)) == list(range(500))
    for batch in batches:
        assert len(batch) == 1 or len(batch) * lengths[batch].max() <= 50


@pytest.fixture(scope="module")
def annotated_pairs(generate_pairs):
    pairs = build_bitext([*generate_pairs(1000, 0), ("red %s", "rojo %s")])
    return annotate_training_pairs(pairs, build_diagonal_alignment(pairs), np.random.default_rng(0))


def list_line_pairs(pairs):
    return list(zip(pairs.source.lines(), pairs.target.lines(), strict=True))


def test_about_one_tenth_of_pairs_are_annotated(annotated_pairs):
    annotated_count = sum("<as>" in line for line in annotated_pairs.source.lines())
    assert 70 < annotated_count < 130


def test_annotated_term_occurs_in_target(annotated_pairs):
    for source_line, target_line in list_line_pairs(annotated_pairs):
        if "<as>" in source_line:
            term = source_line.split("<as> ")[1].split(" <end>")[0]
            assert term in target_line


def test_source_and_target_have_same_placeholders(annotated_pairs):
    for source_line, target_line in list_line_pairs(annotated_pairs):
        for placeholder in PLACEHOLDER_TOKENS:
            assert (placeholder in source_line) == (placeholder in target_line)


def test_inline_code_is_masked(annotated_pairs):
    assert "%s" not in annotated_pairs.source.compact_vocabulary().vocabulary
