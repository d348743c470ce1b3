"""Batching of sentences by length, and their conversion to padded tensors."""

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from smtmwe.kernels.arrays import Array, Int64Array
from smtmwe.neural.device import get_device
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus


class PaddedBatch(NamedTuple):
    """A batch of sentences as one tensor of subword ids, padded on the right."""

    ids: Tensor
    """(batch, length), where the length is that of the longest sentence."""
    mask: Tensor
    """(batch, length): true at tokens and false at padding."""

    @classmethod
    def from_corpus(cls, corpus: TokenizedCorpus, pad_id: int = 0) -> PaddedBatch:
        """Return the ids of the non-empty `corpus` on the device, padded with `pad_id`."""
        mask = np.arange(corpus.lengths.max()) < corpus.lengths[:, None]
        ids = np.full(mask.shape, pad_id, np.int64)
        ids[mask] = corpus.word_ids
        device = get_device()
        return cls(torch.from_numpy(ids).to(device), torch.from_numpy(mask).to(device))

    def shift_right(self, start_id: int) -> Tensor:
        """Return the teacher-forcing input, (batch, length): `start_id`, then `ids[:, :-1]`."""
        return torch.nn.functional.pad(self.ids[:, :-1], (1, 0), value=start_id)


def batch_by_length(
    lengths: Array, max_batch_tokens: int, tie_breakers: Array | None = None
) -> list[Int64Array]:
    """Return batches of indices into `lengths`, longest sentences first.

    A batch has at most `max_batch_tokens` tokens when padded, but a longer sentence gets a batch
    to itself. Sentences of equal length are sorted by `tie_breakers`, by default their indices.
    """
    if tie_breakers is None:
        tie_breakers = np.arange(len(lengths))
    sorted_indices = np.lexsort((tie_breakers, -lengths))
    batches = []
    start = 0
    while start < len(sorted_indices):
        padded_length = int(lengths[sorted_indices[start]])
        batch_size = max(1, max_batch_tokens // padded_length)
        batches.append(sorted_indices[start : start + batch_size])
        start += batch_size
    return batches


def batch_sentence_pairs(
    pairs: Bitext, max_batch_tokens: int, tie_breakers: Array | None = None
) -> list[Int64Array]:
    """Return batches of indices into `pairs`, by the length of each pair's longer side.

    `max_batch_tokens` and `tie_breakers` are as for `batch_by_length`.
    """
    lengths = np.maximum(pairs.source.lengths, pairs.target.lengths)
    return batch_by_length(lengths, max_batch_tokens, tie_breakers)


def cycle_batches(
    sample_epoch: Callable[[np.random.Generator], Bitext],
    max_batch_tokens: int,
    seed: tuple[int, ...],
) -> Iterator[Bitext]:
    """Yield shuffled batches of at most `max_batch_tokens` tokens, for unlimited epochs.

    `sample_epoch` returns the pairs of one epoch. `seed` determines the whole sequence.
    """
    for epoch_index in count():
        rng = np.random.default_rng([*seed, epoch_index])
        pairs = sample_epoch(rng)
        batches = batch_sentence_pairs(pairs, max_batch_tokens, tie_breakers=rng.random(len(pairs)))
        for batch_index in rng.permutation(len(batches)):
            yield pairs.select_sentences(batches[batch_index])
