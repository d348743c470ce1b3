"""Translating with a Hugging Face sequence-to-sequence model.

CTranslate2 runs the model if it supports the architecture, and PyTorch runs it otherwise.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForSeq2SeqLM

from smtmwe.corpus.sources import RawCorpus
from smtmwe.errors import UserError
from smtmwe.kernels.parallel import get_thread_count
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.huggingface import hub
from smtmwe.neural.preprocessing.batches import PaddedBatch, batch_by_length
from smtmwe.neural.preprocessing.chunking import split_long_sentence
from smtmwe.neural.preprocessing.subwords import build_id_corpus
from smtmwe.neural.stored_model import NeuralModel, PromptConfig
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import format_language_code, get_base_language
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.raw_text_adapter import RawTextAdapter
from smtmwe.translation.types import REPLACEMENT_CHARACTER

_MAX_SEARCH_BATCH_TOKENS = 1000
_MAX_SEQUENCE_TOKENS = 510
"""The number of subword tokens that fits the models' position embeddings."""


def infer_prompt_config(
    model_name: str,
    language_pair: LanguagePair,
    source_prefix: str | None,
    model_language_codes: Sequence[str],
) -> PromptConfig:
    """Return the prefix or language codes that select a translation direction in a model.

    Args:
        model_name: A Hugging Face model name or a directory.
        language_pair: The direction to select.
        source_prefix: The user's `--neural-prefix`. If None, a T5 model's own prefix is used.
        model_language_codes: The user's `--neural-codes`, source then target, or empty.

    Raises:
        UserError: The model cannot be loaded as a translator for `language_pair`.
    """
    config = hub.load_config(model_name)
    tokenizer = hub.load_tokenizer(model_name)
    if not config.is_encoder_decoder:
        raise UserError(
            f"{model_name} is not a sequence-to-sequence model. Give it as --chat-model."
        )
    hub.require_safetensors_weights(AutoModelForSeq2SeqLM, model_name)
    base_languages = LanguagePair(*map(get_base_language, language_pair))
    if source_prefix is None and "t5" in config.model_type:
        source_prefix = _get_t5_prefix(model_name, config, base_languages)

    target_tokens = getattr(tokenizer, "supported_language_codes", ())
    if len(target_tokens) > 1:
        _, target_code = model_language_codes or language_pair
        marian_prefix = _build_marian_prefix(model_name, target_tokens, target_code, source_prefix)
        return PromptConfig(marian_prefix, language_codes=())

    if not hasattr(tokenizer, "src_lang"):
        if model_language_codes:
            raise UserError(f"{model_name} takes no language codes. Remove --neural-codes.")
        return PromptConfig(source_prefix or "", language_codes=())

    language_codes = tuple(model_language_codes or base_languages)
    supported_codes = {*getattr(tokenizer, "lang_code_to_id", ()), *tokenizer.get_added_vocab()}
    for language_code in language_codes:
        if language_code not in supported_codes:
            raise UserError(
                f"{model_name} has no language code {language_code}. Give the model's source and "
                "target codes, as in --neural-codes eng_Latn,lvs_Latn."
            )
    return PromptConfig(source_prefix or "", language_codes)


def _get_t5_prefix(model_name: str, config: Any, language_pair: LanguagePair) -> str:
    """Return the task prefix that the T5 `config` defines for `language_pair`."""
    tasks = getattr(config, "task_specific_params", None) or {}
    task_name = f"translation_{language_pair.source}_to_{language_pair.target}"
    prefix = tasks.get(task_name, {}).get("prefix")
    if prefix is None:
        raise UserError(
            f"{model_name} defines no task prefix for "
            f"{language_pair.source}-{language_pair.target}. Give --neural-prefix."
        )
    return prefix


def _build_marian_prefix(
    model_name: str, target_tokens: Sequence[str], target_code: str, user_prefix: str | None
) -> str:
    """Return a prefix that starts with one of a Marian model's `target_tokens`, as `>>lav<< `."""
    if user_prefix and user_prefix.split()[0] in target_tokens:
        return f"{user_prefix.strip()} "
    variants = (target_code, format_language_code(target_code, "_"), get_base_language(target_code))
    for variant in variants:
        if f">>{variant}<<" in target_tokens:
            return f">>{variant}<< {user_prefix or ''}"
    supported_codes = ", ".join(token[2:-2] for token in target_tokens)
    raise UserError(
        f"{model_name} has several target languages, and none has the code {target_code}. Give "
        f"one of its codes as the second value of --neural-codes: {supported_codes}."
    )


def fetch_pretrained_model(
    reference: hub.PretrainedModelReference, prompt_config: PromptConfig
) -> NeuralModel:
    """Load or download the model `reference`, and return its files with `prompt_config`."""
    with lock_torch():
        network = hub.load_network(AutoModelForSeq2SeqLM, reference.name)
    files = hub.pack_model_files(network, hub.load_tokenizer(reference.name))
    return NeuralModel(files, prompt_config=prompt_config)


class _TeacherForcingWrapper(nn.Module):
    """Adapts the Hugging Face model `inner` to the signature that `NetworkTrainer` calls."""

    def __init__(self, inner: Any, decoder_start_id: int | None) -> None:
        """Wrap `inner`. If `decoder_start_id` is None, the model's configuration provides it."""
        super().__init__()
        self.inner = inner
        if decoder_start_id is None:
            decoder_start_id = inner.config.decoder_start_token_id
        self.decoder_start_id = decoder_start_id

    def forward(self, source: PaddedBatch, target: PaddedBatch) -> Tensor:
        """Return the logits of `target` given `source`, `(unpadded_tokens, vocabulary_size)`."""
        decoder_input_ids = target.shift_right(self.decoder_start_id)  # (batch_size, max_length)
        output = self.inner(
            source.ids, source.mask, decoder_input_ids=decoder_input_ids, use_cache=False
        )
        return output.logits[target.mask]


class _LineChunk(NamedTuple):
    """A run of words of one input line that is translated as a unit."""

    line_index: int
    text: str


class PretrainedTranslator:
    """Translates raw text with a Hugging Face model. The weights are loaded on first use."""

    def __init__(self, model: NeuralModel, beam_size: int) -> None:
        """Load the tokenizer of `model`, which needs a `prompt_config`. Search uses `beam_size`."""
        assert model.prompt_config
        self.model = model
        self.prompt_config = model.prompt_config
        self.beam_size = beam_size
        self.beam_rank = 0  # How many of the best hypotheses of the beam to skip.
        tokenizer_files = [file for file in model.files if not file.name.endswith(".safetensors")]
        with create_temporary_directory() as directory:
            self.tokenizer = hub.load_tokenizer(hub.unpack_model_files(tokenizer_files, directory))
        if self.prompt_config.language_codes:
            self.tokenizer.src_lang, self.tokenizer.tgt_lang = self.prompt_config.language_codes

    @cached_property
    def network(self) -> _TeacherForcingWrapper:
        """The PyTorch model, for training, scoring and search without CTranslate2."""
        with create_temporary_directory() as directory, lock_torch():
            hub.unpack_model_files(self.model.files, directory)
            inner = hub.load_network(AutoModelForSeq2SeqLM, directory)
            return _TeacherForcingWrapper(inner, self._start_language_id)

    def to_stored_model(self, network: Any) -> NeuralModel:
        """Return this model for storage with the weights of `network`, a copy of `self.network`."""
        files = hub.pack_model_files(network.inner, self.tokenizer)
        return NeuralModel(files, prompt_config=self.prompt_config)

    def encode_training_pairs(
        self, corpus: RawCorpus, text_processors: TextProcessorPair
    ) -> Bitext:
        """Return the subword ids of the pairs of `corpus` that fit the model untruncated.

        `text_processors` is unused; the signature is that of `SubwordTranslator`'s method.
        """
        pairs = self.encode_truncated_pairs(corpus)
        pair_lengths = np.maximum(pairs.source.lengths, pairs.target.lengths)
        return pairs.select_sentences(pair_lengths < _MAX_SEQUENCE_TOKENS)

    def encode_truncated_pairs(self, corpus: RawCorpus) -> Bitext:
        """Return the subword ids of all pairs of `corpus`, truncated to the model's limit."""
        source_ids = self._encode_source_lines(corpus.source)
        target_ids = self.tokenizer(text_target=corpus.target).input_ids
        return Bitext(
            build_id_corpus([ids[:_MAX_SEQUENCE_TOKENS] for ids in source_ids]),
            build_id_corpus([ids[:_MAX_SEQUENCE_TOKENS] for ids in target_ids]),
        )

    def export_ctranslate2(self, output_directory: Path) -> bool:
        """Write the tokenizer and a CTranslate2 model with 8-bit weights to `output_directory`.

        Return False if CTranslate2 cannot convert the model.
        """
        with create_temporary_directory() as directory, lock_torch():
            hub.unpack_model_files(self.model.files, directory)
            converter = ctranslate2.converters.TransformersConverter(str(directory))
            try:
                converter.convert(str(output_directory), quantization="int8", force=True)
            except ValueError, AttributeError:  # An unknown architecture, or a missing setting.
                return False
        self.tokenizer.save_pretrained(output_directory)
        return True

    @cached_property
    def _ctranslate2_model(self) -> Any:
        """The converted model, on the GPU if possible. None if it cannot be converted."""
        with create_temporary_directory() as directory:
            model_directory = directory / "model"
            if not self.export_ctranslate2(model_directory):
                return None
            load_model = partial(ctranslate2.Translator, str(model_directory), compute_type="auto")
            if get_device().type == "cuda":
                # CTranslate2 needs a specific version of the CUDA libraries. It loads them on
                # first use, so only a trial translation shows whether they are installed.
                with suppress(RuntimeError, ValueError):
                    gpu_model = load_model("cuda")
                    gpu_model.translate_batch([[self.tokenizer.eos_token]], max_decoding_length=2)
                    return gpu_model
            return load_model("cpu", inter_threads=get_thread_count(), intra_threads=1)

    def find_unencodable_words(self, words: Iterable[str]) -> list[str]:
        """Return the `words` that change when encoded and decoded, as T5 turns `²` into `2`."""
        candidates = [word for word in words if not (word.isascii() and word.isalnum())]
        if not candidates:
            return []
        ids_by_word = self.tokenizer(candidates, add_special_tokens=False).input_ids
        return [
            word
            for word, ids in zip(candidates, ids_by_word, strict=True)
            if self.tokenizer.decode(ids, skip_special_tokens=True).replace(" ", "") != word
        ]

    def translate_lines(self, lines: Sequence[str]) -> list[str]:
        """Return the translation of each of `lines`. A long line is translated in chunks."""
        chunks = _split_into_chunks(lines)
        if not chunks:
            return [""] * len(lines)
        source_ids = self._encode_source_lines([chunk.text for chunk in chunks])
        for chunk, ids in zip(chunks, source_ids, strict=True):
            if len(ids) > _MAX_SEQUENCE_TOKENS:
                raise UserError(
                    f'"{lines[chunk.line_index][:40]}…" is too long for this model: a part of it '
                    f"has {len(ids):,} subword tokens, and the limit is {_MAX_SEQUENCE_TOKENS}. "
                    "Split the line."
                )
        if self._ctranslate2_model:
            target_ids = self._search_with_ctranslate2(source_ids)
        else:
            target_ids = self._search_with_torch(source_ids)
        words_by_line: list[list[str]] = [[] for _ in lines]
        for chunk, ids in zip(chunks, target_ids, strict=True):
            words_by_line[chunk.line_index] += self._decode_target_ids(ids).split()
        return list(map(" ".join, words_by_line))

    def _decode_target_ids(self, ids: list[int]) -> str:
        """Return the text of `ids` without special tokens. An unknown token becomes U+FFFD."""
        skipped_ids = set(self.tokenizer.all_special_ids) - {self.tokenizer.unk_token_id}
        text = self.tokenizer.decode([token_id for token_id in ids if token_id not in skipped_ids])
        unknown_token = re.escape(self.tokenizer.unk_token or "<unk>")
        # Before a lowercase letter it stands for a letter of that word, so the space is removed.
        return re.sub(f"{unknown_token} ?(?=[a-z])|<unk>", REPLACEMENT_CHARACTER, text)

    def _encode_source_lines(self, lines: list[str]) -> list[list[int]]:
        """Return the subword ids of each of `lines`, with the source prefix."""
        prefix = self.prompt_config.source_prefix
        return list(self.tokenizer([prefix + line for line in lines]).input_ids)

    def _get_target_prefix_ids(self) -> list[int]:
        """Return a list of the target language's token id, or none if the model takes no codes."""
        if not self.prompt_config.language_codes:
            return []
        special_ids = self.tokenizer(text_target="").input_ids
        return [token_id for token_id in special_ids if token_id != self.tokenizer.eos_token_id][:1]

    @cached_property
    def _start_language_id(self) -> int | None:
        """The target language's token id if it is the decoder's start token, as in mBART-25."""
        prefix_ids = self._get_target_prefix_ids()
        # Such a tokenizer appends the language token to a target; the others prepend it.
        if prefix_ids and self.tokenizer(text_target="").input_ids[-1:] == prefix_ids:
            return prefix_ids[0]
        return None

    def _search_with_ctranslate2(self, source_ids: list[list[int]]) -> list[list[int]]:
        """Return the ids of the best hypothesis for each sentence of `source_ids`."""
        to_tokens = self.tokenizer.convert_ids_to_tokens
        prefix_ids = self._get_target_prefix_ids()
        target_prefixes = [to_tokens(prefix_ids)] * len(source_ids) if prefix_ids else None
        results = self._ctranslate2_model.translate_batch(
            list(map(to_tokens, source_ids)),
            target_prefixes,
            max_batch_size=_MAX_SEARCH_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=self.beam_size,
            num_hypotheses=self.beam_rank + 1,
            max_decoding_length=_compute_max_output_length(max(map(len, source_ids))),
        )
        target_ids = []
        for result, ids in zip(results, source_ids, strict=True):
            tokens = result.hypotheses[-1][: _compute_max_output_length(len(ids))]
            target_ids.append(self.tokenizer.convert_tokens_to_ids(tokens))
        return target_ids

    def _search_with_torch(self, source_ids: list[list[int]]) -> list[list[int]]:
        """Return the ids of the best hypothesis for each of `source_ids`, with start token."""
        language_arguments = {}
        if self._start_language_id is not None:
            language_arguments["decoder_start_token_id"] = self._start_language_id
        elif prefix_ids := self._get_target_prefix_ids():
            language_arguments["forced_bos_token_id"] = prefix_ids[0]
        corpus = build_id_corpus(source_ids)
        target_ids: list[list[int]] = [[] for _ in source_ids]
        with lock_torch(), torch.inference_mode():
            for batch_indices in batch_by_length(corpus.lengths, _MAX_SEARCH_BATCH_TOKENS):
                source = PaddedBatch.from_corpus(
                    corpus.select_sentences(batch_indices), self.tokenizer.pad_token_id
                )
                max_source_length = source.ids.shape[1]
                generated_ids = self.network.inner.generate(  # (hypotheses, output_length)
                    source.ids,
                    attention_mask=source.mask,
                    num_beams=self.beam_size,
                    num_return_sequences=self.beam_rank + 1,
                    do_sample=False,
                    max_new_tokens=_compute_max_output_length(max_source_length),
                    **language_arguments,
                )
                selected_ids = generated_ids[self.beam_rank :: self.beam_rank + 1]
                for index, ids in zip(batch_indices, selected_ids.tolist(), strict=True):
                    target_ids[index] = ids
        return target_ids


def _split_into_chunks(lines: Sequence[str]) -> list[_LineChunk]:
    """Return the chunks of all `lines`, in order."""
    chunks = []
    for line_index, line in enumerate(lines):
        words = line.split()
        for span in split_long_sentence(words):
            chunks.append(_LineChunk(line_index, " ".join(words[span])))
    return chunks


def _compute_max_output_length(source_length: int) -> int:
    """Return the limit on generated tokens for a source of `source_length` tokens."""
    return min(3 * source_length + 10, _MAX_SEQUENCE_TOKENS)


class PretrainedAdapter(RawTextAdapter[PretrainedTranslator]):
    """A pretrained model as a `Translator`, which can be exported as a trained network can."""

    def select_beam_rank(self, beam_rank: int) -> PretrainedAdapter:
        """Return an adapter that skips the `beam_rank` best hypotheses, with the same weights."""
        model = copy(self.model)
        model.beam_rank = min(beam_rank, model.beam_size - 1)
        return PretrainedAdapter(model)

    def export_ctranslate2(self, output_directory: Path) -> bool:
        """Write the model to `output_directory`. Return False if CTranslate2 cannot convert it."""
        return self.model.export_ctranslate2(output_directory)
