"""The supported families of pretrained models, tested with tiny randomly initialized models."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import ctranslate2
import pytest
import sentencepiece
import torch
import transformers

import smtmwe
from smtmwe import UserError
from smtmwe.neural.huggingface import hub, pretrained_translator
from smtmwe.neural.huggingface.pretrained_translator import (
    PretrainedTranslator,
    fetch_pretrained_model,
    infer_prompt_config,
)
from smtmwe.text.language_pair import LanguagePair

TINY_MODEL_SIZES = {
    f"{side}_{name}": 2
    for side in ("encoder", "decoder")
    for name in ("layers", "attention_heads", "ffn_dim")
}
CHARACTER_VOCABULARY = ["<s>", "<pad>", "</s>", "<unk>", "▁", *"abcdefghijklmnopqrstuvwxyz"]
ENGLISH_SPANISH = LanguagePair("en", "es")


def load_pretrained_translator(directory, language_pair=ENGLISH_SPANISH, language_codes=()):
    prompt_config = infer_prompt_config(
        str(directory), language_pair, source_prefix=None, model_language_codes=language_codes
    )
    reference = hub.PretrainedModelReference.from_name(str(directory))
    return PretrainedTranslator(fetch_pretrained_model(reference, prompt_config), beam_size=1)


def save_marian_model(directory, generate_pairs, target_tokens):
    """Save a Marian model that has `target_tokens` under `directory`, and return its path."""
    subword_path = directory / "spm"
    vocabulary_path = directory / "vocab"
    model_directory = directory / "model"
    with subword_path.open("wb") as subword_file:
        lines = (side for pair in generate_pairs(99, 0) for side in pair)
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=subword_file, vocab_size=30, minloglevel=2
        )
    subwords = sentencepiece.SentencePieceProcessor(str(subword_path)).id_to_piece(list(range(30)))
    vocabulary = {token: index for index, token in enumerate([*subwords, *target_tokens, "<pad>"])}
    vocabulary_path.write_text(json.dumps(vocabulary))
    tokenizer = transformers.MarianTokenizer(
        str(subword_path), str(subword_path), str(vocabulary_path)
    )
    tokenizer.save_pretrained(model_directory)
    pad_id = vocabulary["<pad>"]
    config = transformers.MarianConfig(
        vocab_size=pad_id + 1,
        d_model=16,
        pad_token_id=pad_id,
        decoder_start_token_id=pad_id,
        **TINY_MODEL_SIZES,
    )
    transformers.MarianMTModel(config).save_pretrained(model_directory)
    return model_directory


@pytest.fixture(scope="module")
def multi_target_marian(tmp_path_factory, generate_pairs):
    target_tokens = [">>es<<", ">>pt_BR<<", ">>lav<<"]
    return save_marian_model(tmp_path_factory.mktemp("marian"), generate_pairs, target_tokens)


@pytest.mark.parametrize(
    ("target_language", "language_codes", "expected_token"),
    [("es", (), ">>es<<"), ("pt-BR", (), ">>pt_BR<<"), ("lv", ("en", "lav"), ">>lav<<")],
)
def test_multi_target_marian_source_starts_with_target_token(
    multi_target_marian, target_language, language_codes, expected_token
):
    translator = load_pretrained_translator(
        multi_target_marian, LanguagePair("en", target_language), language_codes
    )
    (source_ids,) = translator._encode_source_lines(["red"])
    assert translator.tokenizer.convert_ids_to_tokens(source_ids)[0] == expected_token


def test_multi_target_marian_lists_its_codes_for_unknown_target(multi_target_marian):
    with pytest.raises(UserError, match="--neural-codes: es, pt_BR, lav"):
        load_pretrained_translator(multi_target_marian, LanguagePair("en", "lv"))


def test_single_target_marian_rejects_language_codes(tmp_path, generate_pairs):
    model_directory = save_marian_model(tmp_path, generate_pairs, target_tokens=[])
    with pytest.raises(UserError, match="takes no language codes"):
        load_pretrained_translator(model_directory, language_codes=("en", "es"))


def test_mbart_25_decodes_from_target_language_token(tmp_path):
    tokenizer = transformers.MBartTokenizer([(token, 0.0) for token in CHARACTER_VOCABULARY])
    config = transformers.MBartConfig(
        vocab_size=len(tokenizer), d_model=16, normalize_before=True, **TINY_MODEL_SIZES
    )
    transformers.MBartForConditionalGeneration(config).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    translator = load_pretrained_translator(tmp_path, language_codes=("en_XX", "es_XX"))
    source_ids = translator._encode_source_lines(["red"])
    expected_id = tokenizer.convert_tokens_to_ids("es_XX")
    assert translator._search_with_torch(source_ids)[0][0] == expected_id
    assert translator.network.decoder_start_id == expected_id
    assert translator._get_target_prefix_ids() == [expected_id]
    assert translator._search_with_ctranslate2(source_ids)


def test_nllb_requires_and_uses_language_codes(corpus, tmp_path):
    vocabulary = {token: index for index, token in enumerate(CHARACTER_VOCABULARY)}
    tokenizer = transformers.NllbTokenizer(vocabulary, [])
    config = transformers.M2M100Config(vocab_size=len(tokenizer), d_model=16, **TINY_MODEL_SIZES)
    transformers.M2M100ForConditionalGeneration(config).save_pretrained(tmp_path / "nllb")
    tokenizer.save_pretrained(tmp_path / "nllb")
    options = corpus | {"engine": "neural", "neural_model": str(tmp_path / "nllb"), "beam": 1}
    with pytest.raises(UserError, match="--neural-codes"):
        smtmwe.run(**options, out=tmp_path / "run")

    run = smtmwe.run(**options, neural_codes="lvs_Latn,spa_Latn", out=tmp_path / "run")
    translator = smtmwe.load_translator(run.folder).translator.model
    source_code_id, target_code_id = tokenizer.convert_tokens_to_ids(["lvs_Latn", "spa_Latn"])
    source_ids = translator._encode_source_lines(["red"])
    assert source_ids[0][0] == source_code_id
    assert translator._search_with_ctranslate2(source_ids)[0][0] == target_code_id
    assert translator._search_with_torch(source_ids)[0][1] == target_code_id


def test_pickled_weights_are_rejected_with_working_conversion_command(tiny_t5_directory, tmp_path):
    model_directory = shutil.copytree(tiny_t5_directory, tmp_path / "my model")
    weights = transformers.AutoModelForSeq2SeqLM.from_pretrained(model_directory).state_dict()
    torch.save(weights, model_directory / "pytorch_model.bin")
    (model_directory / "model.safetensors").unlink()
    with pytest.raises(UserError, match="no safetensors") as error_info:
        load_pretrained_translator(model_directory)
    assert os.environ["DISABLE_SAFETENSORS_CONVERSION"] == "1"

    command = str(error_info.value).splitlines()[-1]
    _variable, _interpreter, *arguments = shlex.split(command)
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)
    translator = load_pretrained_translator(tmp_path / "converted")
    assert translator.prompt_config.source_prefix == "go: "


@pytest.mark.parametrize(
    ("torch_device", "expected_devices"), [("cpu", ["cpu"]), ("cuda", ["cuda", "cpu"])]
)
def test_ctranslate2_uses_torch_device_with_cpu_fallback(
    tiny_t5_directory, monkeypatch, torch_device, expected_devices
):
    translator = load_pretrained_translator(tiny_t5_directory)
    original_class = ctranslate2.Translator
    actual_devices = []

    def load_without_cuda(model_directory, device, **settings):
        actual_devices.append(device)
        if device != "cpu":
            raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")
        return original_class(model_directory, device, **settings)

    monkeypatch.setattr(ctranslate2, "Translator", load_without_cuda)
    monkeypatch.setattr(pretrained_translator, "get_device", lambda: torch.device(torch_device))
    assert len(translator.translate_lines(["red cat"])) == 1
    assert actual_devices == expected_devices
