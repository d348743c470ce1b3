"""The Transformer (Vaswani et al. 2017), with layer normalization before each sublayer."""

from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn

from smtmwe.neural.config import ModelConfig
from smtmwe.neural.networks.base import NetworkState, PooledMaskDropout, Seq2SeqNetwork
from smtmwe.neural.preprocessing.batches import PaddedBatch


class _MultiHeadAttention(nn.Module):
    """Scaled dot-product attention. The caller applies `norm` to its input."""

    def __init__(self, config: ModelConfig) -> None:
        super().__init__()
        embedding_size = config.embedding_size
        self.head_count = config.head_count
        self.norm = nn.LayerNorm(embedding_size)
        self.query = nn.Linear(embedding_size, embedding_size, bias=False)
        self.key_value = nn.Linear(embedding_size, 2 * embedding_size, bias=False)
        self.output_projection = nn.Linear(embedding_size, embedding_size, bias=False)

    def project_keys_and_values(self, states: Tensor) -> Tensor:
        """Map `states`, (batch, length, embedding_size), to (batch, length, 2, heads, head size).

        The third dimension holds the key, then the value.
        """
        return self.key_value(states).unflatten(-1, (2, self.head_count, -1))

    def forward(self, states: Tensor, keys_and_values: Tensor, mask: Tensor | None) -> Tensor:
        """Attend from `states` to `keys_and_values`, and return a tensor shaped like `states`.

        `states` is (batch, query length, embedding_size). `mask` is (batch, 1, 1, key length) and
        false at padding, or None for causal attention in which the queries are the last positions.
        """
        # Queries, keys and values are (batch, heads, length, head size).
        queries = self.query(states).unflatten(-1, (self.head_count, -1)).transpose(1, 2)
        keys, values = (tensor.transpose(1, 2) for tensor in keys_and_values.unbind(2))
        _, _, query_length, head_size = queries.shape
        if mask is None:
            key_length = keys.shape[2]
            mask = torch.ones(query_length, key_length, dtype=torch.bool, device=keys.device)
            mask = mask.tril(key_length - query_length)
        # On a CPU, the gradient of PyTorch's fused attention takes five times as long as this.
        scores = (queries @ keys.transpose(2, 3)).mul_(head_size**-0.5)
        context = scores.masked_fill_(~mask, -torch.inf).softmax(3) @ values
        return self.output_projection(context.transpose(1, 2).flatten(2))


class _EncoderLayer(nn.Module):
    def __init__(self, config: ModelConfig, dropout: float) -> None:
        super().__init__()
        self.self_attention = _MultiHeadAttention(config)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(config.embedding_size),
            nn.Linear(config.embedding_size, config.hidden_size),
            nn.ReLU(),
            nn.Linear(config.hidden_size, config.embedding_size, bias=False),
        )
        self.dropout = PooledMaskDropout(dropout)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """Transform `states`, (batch, length, embedding_size). `mask` is (batch, 1, 1, length)."""
        normalized = self.self_attention.norm(states)
        keys_and_values = self.self_attention.project_keys_and_values(normalized)
        states = states + self.dropout(self.self_attention(normalized, keys_and_values, mask))
        return states + self.dropout(self.feed_forward(states))


class _DecoderLayer(_EncoderLayer):
    def __init__(self, config: ModelConfig, dropout: float) -> None:
        super().__init__(config, dropout)
        self.cross_attention = _MultiHeadAttention(config)

    def decode_step(
        self,
        states: Tensor,
        source_keys_and_values: Tensor,
        source_mask: Tensor,
        cached_keys_and_values: Tensor | None,
    ) -> tuple[Tensor, Tensor]:
        """Transform `states`, (batch, length, embedding_size), which follow the cached positions.

        Return the new states, and the self-attention keys and values of all positions so far.
        """
        normalized = self.self_attention.norm(states)
        keys_and_values = self.self_attention.project_keys_and_values(normalized)
        if cached_keys_and_values is not None:
            keys_and_values = torch.cat([cached_keys_and_values, keys_and_values], dim=1)
        states = states + self.dropout(self.self_attention(normalized, keys_and_values, mask=None))
        normalized = self.cross_attention.norm(states)
        context = self.cross_attention(normalized, source_keys_and_values, source_mask)
        states = states + self.dropout(context)
        return states + self.dropout(self.feed_forward(states)), keys_and_values


class Transformer(Seq2SeqNetwork):
    """An encoder and a decoder of attention layers, with one embedding matrix."""

    STORED_ATTRIBUTE_NAMES: ClassVar[Mapping[str, str]] = {
        "self_attention": "own",
        "cross_attention": "cross",
        "feed_forward": "feed",
        "output_projection": "out",
    }

    def __init__(self, config: ModelConfig, dropout: float) -> None:
        super().__init__(config.vocabulary_size, config.embedding_size, dropout)
        # The lists keep the layers' types, and the `ModuleList`s register their parameters.
        self._encoder_layers = [_EncoderLayer(config, dropout) for _ in range(config.layer_count)]
        self._decoder_layers = [_DecoderLayer(config, dropout) for _ in range(config.layer_count)]
        self.encoder = nn.ModuleList(self._encoder_layers)
        self.decoder = nn.ModuleList(self._decoder_layers)
        self.encoder_norm = nn.LayerNorm(config.embedding_size)
        self.decoder_norm = nn.LayerNorm(config.embedding_size)

    def encode(self, source: PaddedBatch) -> NetworkState:
        """Return the mask of `source`, each decoder layer's keys and values, and the states.

        Their shapes are (batch, 1, 1, length), (batch, length, 2, heads, head size) and
        (batch, length, embedding_size).
        """
        states = self._embed_with_positions(source.ids, first_position=0)
        mask = source.mask[:, None, None]
        for layer in self._encoder_layers:
            states = layer(states, mask)
        states = self.encoder_norm(states)
        keys_and_values = [
            layer.cross_attention.project_keys_and_values(states) for layer in self._decoder_layers
        ]
        return [mask, *keys_and_values, states]

    def decode(
        self,
        ids: Tensor,
        memory: NetworkState,
        cache: NetworkState,
        extra_embeddings: Tensor | None = None,
    ) -> tuple[Tensor, NetworkState]:
        """Decode `ids` as `Seq2SeqNetwork.decode` describes.

        `cache` has each layer's self-attention keys and values. `extra_embeddings`,
        (batch, length, embedding_size), is added to the embeddings of `ids`.
        """
        source_mask, *source_keys_and_values, _ = memory
        cached_length = cache[0].shape[1] if cache else 0
        states = self._embed_with_positions(ids, first_position=cached_length)
        if extra_embeddings is not None:
            states = states + self.dropout(extra_embeddings)
        new_cache = []
        for layer_index, layer in enumerate(self._decoder_layers):
            layer_cache = cache[layer_index] if cache else None
            states, layer_cache = layer.decode_step(
                states, source_keys_and_values[layer_index], source_mask, layer_cache
            )
            new_cache.append(layer_cache)
        return self.decoder_norm(states), new_cache

    def _embed_with_positions(self, ids: Tensor, first_position: int) -> Tensor:
        states = self.embed_ids(ids)
        _, length, embedding_size = states.shape
        position_encodings = compute_position_encodings(first_position, length, embedding_size)
        states = states + position_encodings.to(ids.device)
        if torch.is_autocast_enabled(ids.device.type):
            # With a float32 residual stream, every layer would convert to bfloat16 and back.
            states = states.bfloat16()
        return self.dropout(states)


def compute_position_encodings(first_position: int, length: int, embedding_size: int) -> Tensor:
    """Return sinusoidal encodings, (`length`, `embedding_size`), starting at `first_position`.

    The first half of each row has the sines, and the second half the cosines.
    """
    frequency_count = embedding_size // 2
    frequencies = 10_000 ** (-torch.arange(frequency_count) / frequency_count)
    angles = torch.arange(first_position, first_position + length)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], dim=1)
