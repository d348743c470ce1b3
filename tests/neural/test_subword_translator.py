"""Tests of translation, beam search and CTranslate2 export, which share one trained Transformer."""

from dataclasses import replace
from itertools import product

import ctranslate2
import numpy as np
import pytest
import sentencepiece
import torch

from smtmwe.kernels.parallel import jobs
from smtmwe.neural.decoding.beam_search import search_best_ids
from smtmwe.neural.decoding.ctranslate2_backend import write_ctranslate2_model
from smtmwe.neural.decoding.subword_translator import SubwordTranslator
from smtmwe.neural.preprocessing.batches import PaddedBatch
from smtmwe.neural.preprocessing.subwords import EOS_ID, build_id_corpus
from smtmwe.text.constraints import TermConstraint, TermForm
from smtmwe.text.escaping import escape_token
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.types import SourceBatch

from ..translation.markup_properties import assert_markup_is_preserved
from .toy_training import SENTENCE_LENGTH_RANGE, TRAINING_CONFIG, build_bitext, train_toy_model


@pytest.fixture(scope="module")
def transformer_model(generate_pairs):
    return train_toy_model(
        generate_pairs, "transformer", replace(TRAINING_CONFIG, update_count=1200)
    )


def translate_lines(model, lines, term_constraints=()):
    translator = SubwordTranslator.from_model(model, beam_size=3)
    source = SourceBatch(TokenizedCorpus.from_lines(lines), term_constraints=term_constraints)
    with jobs(1):
        return translator.translate_batch(source).best_hypotheses.lines()


def get_sentence_ids(corpus, sentence_index):
    return corpus.select_sentences([sentence_index]).word_ids.tolist()


def compute_mean_log_prob(network, source_ids, target_ids):
    """Return the mean log probability of `target_ids` followed by EOS, by teacher forcing."""
    source = PaddedBatch.from_corpus(build_id_corpus([source_ids]))
    target = PaddedBatch.from_corpus(build_id_corpus([[*target_ids, EOS_ID]]))
    log_probs = network(source, target).log_softmax(1)
    return log_probs[range(len(target_ids) + 1), target.ids[0]].mean().item()


def build_text_processor(lines, language_code):
    tokenizer = Tokenizer.from_language(language_code)
    return train_text_processor(lines, tokenizer, False).text_processor


@pytest.mark.parametrize("architecture", ["transformer", "bilstm", "lstm", "lstm-from-transformer"])
def test_architecture_reaches_90_percent_sentence_accuracy(
    generate_pairs, transformer_model, architecture
):
    if architecture == "transformer":
        model = transformer_model
    else:
        embedding_model = transformer_model if architecture == "lstm-from-transformer" else None
        config = replace(TRAINING_CONFIG, update_count=600)
        model = train_toy_model(generate_pairs, architecture, config, embedding_model)
    test_pairs = build_bitext(generate_pairs(100, 2, SENTENCE_LENGTH_RANGE))
    actual = translate_lines(model, test_pairs.source.lines())
    expected = test_pairs.target.lines()
    assert np.mean(np.array(actual) == expected) >= 0.9


def test_lstm_is_initialized_with_transformer_embeddings(generate_pairs, transformer_model):
    config = replace(TRAINING_CONFIG, update_count=1, learning_rate=0.0)
    lstm_model = train_toy_model(generate_pairs, "lstm-from-transformer", config, transformer_model)
    actual = SubwordTranslator.from_model(lstm_model, beam_size=1).network.embedding
    expected = SubwordTranslator.from_model(transformer_model, beam_size=1).network.embedding
    assert torch.equal(actual.weight, expected.weight)


@torch.no_grad()
def test_wide_beam_scores_no_lower_than_exhaustive_search_of_short_outputs(transformer_model):
    translator = SubwordTranslator.from_model(transformer_model, beam_size=1)
    network = translator.network
    tokenizer = translator.subword_tokenizer
    sources = tokenizer.encode(TokenizedCorpus.from_lines(["red cat", "dog big"]))
    target_words = tokenizer.encode(TokenizedCorpus.from_lines(["rojo gato perro grande"]))
    subword_ids = np.unique(target_words.word_ids[:-1])
    candidates = [ids for length in (1, 2, 3) for ids in product(subword_ids, repeat=length)]

    outputs = search_best_ids(network, PaddedBatch.from_corpus(sources), beam_size=8)

    for sentence_index, output_ids in enumerate(outputs):
        source_ids = get_sentence_ids(sources, sentence_index)
        best_score = max(compute_mean_log_prob(network, source_ids, ids) for ids in candidates)
        assert compute_mean_log_prob(network, source_ids, output_ids) >= best_score - 1e-5


def test_hard_constraint_with_unseen_words_appears_in_output(transformer_model):
    constraint = TermConstraint(
        sentence_index=0,
        start=1,
        end=2,
        target_forms=[TermForm("minino pequeño")],
        is_hard_constraint=True,
    )
    (actual,) = translate_lines(transformer_model, ["red cat sees"], [constraint])
    assert "minino pequeño" in actual


def test_verbatim_tokens_are_copied_and_line_count_is_preserved(transformer_model):
    raw_tokens = ("|", "[", "]", "<s>", "</s>", "<unk>", "&amp;", "_", "%s", "😀")
    tokens = [escape_token(token) for token in raw_tokens]
    verbatim_line = " ".join(tokens)
    lines = ["", *(f"red {token} cat" for token in tokens), verbatim_line, "dog . " * 2500]

    outputs = translate_lines(transformer_model, lines)

    assert len(outputs) == len(lines)
    empty_output, *token_outputs, verbatim_output, long_output = outputs
    assert empty_output == ""
    for token, output in zip(tokens, token_outputs, strict=True):
        assert output.split().count(token) == 1
    assert verbatim_output == verbatim_line
    assert len(long_output.split()) >= 50


@pytest.mark.parametrize("seed", range(2))
def test_pipeline_preserves_inline_codes_and_tag_nesting(generate_pairs, transformer_model, seed):
    source_lines, target_lines = zip(*generate_pairs(50, 0), strict=True)
    text_processors = LanguagePair(
        build_text_processor(source_lines, "en"), build_text_processor(target_lines, "es")
    )
    with jobs(1):
        translator = SubwordTranslator.from_model(transformer_model, beam_size=1)
        pipeline = TranslationPipeline(text_processors, translator)
        assert_markup_is_preserved(pipeline, ["red", "cat", "dog", "sees", "house"], seed)
        assert pipeline(["red <b>cat</b> sees"]) == ["rojo <b>gato</b> mira"]


@torch.no_grad()
def test_ctranslate2_scores_match_pytorch_scores(transformer_model, generate_pairs, tmp_path):
    translator = SubwordTranslator.from_model(transformer_model, beam_size=3)
    network = translator.network
    tokenizer = translator.subword_tokenizer
    pairs = build_bitext(generate_pairs(10, 2, SENTENCE_LENGTH_RANGE))
    source = replace(tokenizer.encode(pairs.source), vocabulary=tokenizer.list_pieces())
    target = replace(tokenizer.encode_without_eos(pairs.target), vocabulary=tokenizer.list_pieces())
    expected = [
        compute_mean_log_prob(
            network, get_sentence_ids(source, index), get_sentence_ids(target, index)
        )
        for index in range(10)
    ]

    write_ctranslate2_model(
        network, translator.model_config, tokenizer, tmp_path, quantization=None
    )
    converted_model = ctranslate2.Translator(str(tmp_path))
    results = converted_model.score_batch(source.to_token_lists(), target.to_token_lists())

    actual = [np.mean(result.log_probs) for result in results]
    assert actual == pytest.approx(expected, abs=1e-3)


def test_exported_model_matches_translator_output(transformer_model, tmp_path):
    assert SubwordTranslator.from_model(transformer_model, beam_size=3).export_ctranslate2(tmp_path)
    processor = sentencepiece.SentencePieceProcessor(str(tmp_path / "subwords.model"))
    source_pieces = [*processor.encode("red cat", out_type=str), "</s>"]
    (result,) = ctranslate2.Translator(str(tmp_path)).translate_batch([source_pieces], beam_size=3)
    actual = [processor.decode(result.hypotheses[0])]
    assert actual == translate_lines(transformer_model, ["red cat"]) == ["rojo gato"]


def test_export_does_not_modify_network_weights(transformer_model, tmp_path):
    translator = SubwordTranslator.from_model(transformer_model, beam_size=3)
    expected = SubwordTranslator.from_model(transformer_model, beam_size=3).network.state_dict()
    translator.export_ctranslate2(tmp_path)
    torch.testing.assert_close(translator.network.state_dict(), expected)
