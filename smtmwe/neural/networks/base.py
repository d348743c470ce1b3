"""The base class of the encoder-decoder networks, and their dropout layer."""

import functools
from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from smtmwe.neural.preprocessing.batches import PaddedBatch
from smtmwe.neural.preprocessing.subwords import BOS_ID

NetworkState = list[Tensor]
"""An encoder's output (`memory`) or a decoder's `cache`.

Every tensor has the batch as its first dimension, so that a search can select and repeat rows.
"""

_MASK_POOL_SIZE = 1 << 22


class PooledMaskDropout(nn.Dropout):
    """Dropout whose masks are random slices of one precomputed pool.

    On a CPU, sampling a new mask takes longer than computing a layer.
    """

    def forward(self, input: Tensor) -> Tensor:
        """Return `input`, of any shape, with dropout applied in training mode."""
        element_count = input.numel()
        is_active = self.training and self.p
        if not is_active or input.is_cuda or element_count > _MASK_POOL_SIZE // 2:
            return super().forward(input)
        start = int(torch.randint(_MASK_POOL_SIZE - element_count, ()))
        mask = _get_mask_pool(self.p, input.dtype)[start : start + element_count]
        return input * mask.view(input.shape)


@functools.cache
def _get_mask_pool(dropout: float, dtype: torch.dtype) -> Tensor:
    generator = torch.Generator().manual_seed(0)
    is_retained = torch.rand(_MASK_POOL_SIZE, generator=generator) >= dropout
    return is_retained.to(dtype) / (1 - dropout)


class Seq2SeqNetwork(nn.Module):
    """An encoder-decoder network with one embedding matrix for both inputs and the output."""

    STORED_ATTRIBUTE_NAMES: ClassVar[Mapping[str, str]] = {}
    """Maps an attribute's name, at any depth, to its name in safetensors keys, where they differ.

    `state_dict` returns the stored names, and `load_state_dict` accepts them.
    """

    def __init__(self, vocabulary_size: int, embedding_size: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary_size, embedding_size)
        nn.init.normal_(self.embedding.weight, std=embedding_size**-0.5)
        self.dropout = PooledMaskDropout(dropout)
        self.register_state_dict_post_hook(_convert_to_stored_keys)
        self.register_load_state_dict_pre_hook(_convert_from_stored_keys)

    def encode(self, source: PaddedBatch) -> NetworkState:
        """Return the `memory` that `decode` needs to translate `source`."""
        raise NotImplementedError

    def decode(
        self, ids: Tensor, memory: NetworkState, cache: NetworkState
    ) -> tuple[Tensor, NetworkState]:
        """Run the decoder.

        Args:
            ids: The decoder's input, (batch, length). The length must be 1 if there is a `cache`.
            memory: The result of `encode`.
            cache: The cache from the previous call, or an empty list at the start of a sentence.

        Returns:
            The output states, (batch, length, embedding_size), and the cache for the next call.
        """
        raise NotImplementedError

    def decode_step(
        self, prefix_ids: Tensor, memory: NetworkState, cache: NetworkState
    ) -> tuple[Tensor, NetworkState]:
        """Return the next subword's logits, (batch, vocabulary_size), and the updated cache.

        `prefix_ids` is (batch, length), and `cache` covers all but its last column. `memory` is
        the result of `encode`.
        """
        states, cache = self.decode(prefix_ids[:, -1:], memory, cache)
        return self.compute_logits(states[:, 0]), cache

    def embed_ids(self, ids: Tensor) -> Tensor:
        """Return the scaled embeddings of `ids`, (*ids.shape, embedding_size)."""
        return self.embedding(ids) * self.embedding.embedding_dim**0.5

    def compute_logits(self, states: Tensor) -> Tensor:
        """Project the decoder's `states`, (..., embedding_size), to (..., vocabulary_size)."""
        return nn.functional.linear(states, self.embedding.weight)

    def forward(self, source: PaddedBatch, target: PaddedBatch) -> Tensor:
        """Return the teacher-forced logits of `target` given `source`.

        The result is (target tokens, vocabulary_size), with no rows for padding.
        """
        states, _ = self.decode(target.shift_right(BOS_ID), self.encode(source), [])
        return self.compute_logits(states[target.mask])


def _convert_to_stored_keys(network: Seq2SeqNetwork, state: dict[str, Tensor], *_: Any) -> None:
    _rename_key_components(state, network.STORED_ATTRIBUTE_NAMES)


def _convert_from_stored_keys(network: Seq2SeqNetwork, state: dict[str, Tensor], *_: Any) -> None:
    attribute_names = {stored: name for name, stored in network.STORED_ATTRIBUTE_NAMES.items()}
    _rename_key_components(state, attribute_names)


def _rename_key_components(state: dict[str, Tensor], new_names: Mapping[str, str]) -> None:
    """Replace the dot-separated components of the keys of `state`, in place."""
    for key in list(state):
        new_key = ".".join(new_names.get(name, name) for name in key.split("."))
        state[new_key] = state.pop(key)
