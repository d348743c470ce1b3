"""Conversion of a `Transformer` to CTranslate2, which searches faster than PyTorch on a CPU."""

from pathlib import Path
from typing import Any

import ctranslate2
import torch
from ctranslate2.specs import TransformerSpec

from smtmwe.kernels.parallel import get_thread_count
from smtmwe.neural.config import ModelConfig
from smtmwe.neural.decoding.beam_search import compute_max_output_length
from smtmwe.neural.networks.transformer import Transformer, compute_position_encodings
from smtmwe.neural.preprocessing.batches import batch_by_length
from smtmwe.neural.preprocessing.subwords import (
    BOS_ID,
    EOS_ID,
    PAD_ID,
    UNKNOWN_ID,
    SubwordTokenizer,
)
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.text.tokenized_corpus import TokenizedCorpus

MAX_SEQUENCE_SUBWORDS = 2048
"""The number of position encodings, which limits the length of a source and of its translation."""
_MAX_BATCH_TOKENS = 2500
"""The limit on a batch's source subwords times the beam size."""


def write_ctranslate2_model(
    network: Transformer,
    model_config: ModelConfig,
    subword_tokenizer: SubwordTokenizer,
    output_directory: Path,
    quantization: str | None = "int8",
) -> None:
    """Convert `network`, whose sizes are in `model_config`, and write it to `output_directory`.

    `subword_tokenizer` provides the vocabulary, and is written as `subwords.model`.
    `quantization` is CTranslate2's name of a weight type, or None to keep float32.
    """
    spec = TransformerSpec.from_config(model_config.layer_count, model_config.head_count)
    embedding = _copy_to_array(network.embedding.weight)
    spec.encoder.embeddings[0].weight = embedding
    spec.decoder.embeddings.weight = embedding
    spec.decoder.projection.weight = embedding
    position_encodings = compute_position_encodings(
        0, MAX_SEQUENCE_SUBWORDS, model_config.embedding_size
    )
    _copy_layer_stack(spec.encoder, network.encoder, network.encoder_norm, position_encodings)
    _copy_layer_stack(spec.decoder, network.decoder, network.decoder_norm, position_encodings)
    pieces = subword_tokenizer.list_pieces()
    spec.register_source_vocabulary(pieces)
    spec.register_target_vocabulary(pieces)
    spec.config.layer_norm_epsilon = network.encoder_norm.eps
    spec.validate()
    spec.optimize(quantization=quantization)
    output_directory.mkdir(parents=True, exist_ok=True)
    spec.save(str(output_directory))
    (output_directory / "subwords.model").write_bytes(subword_tokenizer.serialized_model)


class CTranslate2Model:
    """A copy of a `Transformer` with 8-bit weights, for beam search on a CPU."""

    def __init__(
        self, network: Transformer, model_config: ModelConfig, subword_tokenizer: SubwordTokenizer
    ) -> None:
        self._pieces = subword_tokenizer.list_pieces()
        self._ids_by_piece = {piece: piece_id for piece_id, piece in enumerate(self._pieces)}
        with create_temporary_directory() as model_directory:
            write_ctranslate2_model(network, model_config, subword_tokenizer, model_directory)
            self._translator = ctranslate2.Translator(
                str(model_directory),
                compute_type="auto",
                inter_threads=get_thread_count(),
                intra_threads=1,
            )

    def search_best_ids(self, source_ids: TokenizedCorpus, beam_size: int) -> list[list[int]]:
        """Return the ids of the best translation of each of `source_ids`, at `beam_size`.

        Each sentence's maximum output length must be below `MAX_SEQUENCE_SUBWORDS`.
        """
        source = TokenizedCorpus(self._pieces, source_ids.word_ids, source_ids.offsets)
        sentences = source.to_token_lists()
        suppressed = [[self._pieces[piece_id]] for piece_id in (PAD_ID, UNKNOWN_ID, BOS_ID)]
        futures_by_index: dict[int, Any] = {}
        for batch_indices in batch_by_length(source_ids.lengths, _MAX_BATCH_TOKENS // beam_size):
            batch = [sentences[index] for index in batch_indices]
            futures = self._translator.translate_batch(
                batch,
                beam_size=beam_size,
                max_input_length=0,
                max_decoding_length=compute_max_output_length(len(batch[0])),
                suppress_sequences=suppressed,
                end_token=[EOS_ID],
                asynchronous=True,
            )
            futures_by_index.update(zip(batch_indices.tolist(), futures, strict=True))
        output_ids = []
        for index, sentence in enumerate(sentences):
            best_pieces = futures_by_index[index].result().hypotheses[0]
            # The search used the limit of the batch's longest sentence.
            max_length = compute_max_output_length(len(sentence))
            output_ids.append([self._ids_by_piece[piece] for piece in best_pieces[:max_length]])
        return output_ids


def _copy_to_array(tensor: torch.Tensor) -> Any:
    """Return a copy of `tensor`, since CTranslate2 scales weights in place to quantize them."""
    return tensor.detach().cpu().numpy().copy()


def _copy_layer_stack(
    spec: Any, layers: Any, final_norm: Any, position_encodings: torch.Tensor
) -> None:
    """Fill the `spec` of an encoder or a decoder."""
    spec.position_encodings.encodings = _copy_to_array(position_encodings)
    _copy_layer_norm(spec.layer_norm, final_norm)
    for layer_spec, layer in zip(spec.layer, layers, strict=True):
        _copy_layer(layer_spec, layer)


def _copy_layer_norm(spec: Any, layer_norm: Any) -> None:
    spec.gamma = _copy_to_array(layer_norm.weight)
    spec.beta = _copy_to_array(layer_norm.bias)


def _copy_layer(spec: Any, layer: Any) -> None:
    self_attention = layer.self_attention
    fused_weight = torch.cat([self_attention.query.weight, self_attention.key_value.weight])
    _copy_attention(spec.self_attention, self_attention, [fused_weight])
    if cross_attention := getattr(layer, "cross_attention", None):
        input_weights = [cross_attention.query.weight, cross_attention.key_value.weight]
        _copy_attention(spec.attention, cross_attention, input_weights)
    layer_norm, hidden_projection, _, output_projection = layer.feed_forward
    _copy_layer_norm(spec.ffn.layer_norm, layer_norm)
    spec.ffn.linear_0.weight = _copy_to_array(hidden_projection.weight)
    spec.ffn.linear_0.bias = _copy_to_array(hidden_projection.bias)
    spec.ffn.linear_1.weight = _copy_to_array(output_projection.weight)


def _copy_attention(spec: Any, attention: Any, input_weights: list[torch.Tensor]) -> None:
    _copy_layer_norm(spec.layer_norm, attention.norm)
    weights = [*input_weights, attention.output_projection.weight]
    for linear_spec, weight in zip(spec.linear, weights, strict=True):
        linear_spec.weight = _copy_to_array(weight)
