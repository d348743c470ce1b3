"""Batched beam search with incremental decoding."""

from itertools import count
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from smtmwe.neural.networks.base import NetworkState
from smtmwe.neural.preprocessing.batches import PaddedBatch
from smtmwe.neural.preprocessing.subwords import BOS_ID, EOS_ID


class BeamSearchModel(Protocol):
    """The methods of `Seq2SeqNetwork` that the search calls."""

    def encode(self, source: PaddedBatch) -> NetworkState:
        """Return the `memory` that `decode_step` needs to translate `source`."""

    def decode_step(
        self, prefix_ids: Tensor, memory: NetworkState, cache: NetworkState, /
    ) -> tuple[Tensor, NetworkState]:
        """Return the next subword's logits, (rows, vocabulary_size), and the updated `cache`.

        `prefix_ids` is (rows, length), and starts with `BOS_ID`. `cache` is empty at first.
        """


class FinishedHypothesis(NamedTuple):
    """A complete translation of one sentence."""

    ids: list[int]
    """The subword ids, without `BOS_ID` and `EOS_ID`."""
    log_prob: float
    """The total log probability, including that of `EOS_ID`."""

    @property
    def mean_log_prob(self) -> float:
        """The log probability per subword, counting `EOS_ID`."""
        return self.log_prob / (len(self.ids) + 1)


def compute_max_output_length(source_length: Any) -> Any:
    """Return a translation's limit in subwords. `source_length` is an int, array or tensor."""
    return 2 * source_length + 10


def search_best_ids(
    network: BeamSearchModel, source: PaddedBatch, beam_size: int, beam_rank: int = 0
) -> list[list[int]]:
    """Return the ids of the best hypothesis of `search_nbest` for each sentence of `source`.

    The `beam_rank` best hypotheses are skipped, but never the last one.
    """
    return [nbest[: beam_rank + 1][-1].ids for nbest in search_nbest(network, source, beam_size)]


@torch.inference_mode()
def search_nbest(
    network: BeamSearchModel, source: PaddedBatch, beam_size: int
) -> list[list[FinishedHypothesis]]:
    """Translate `source` with `network`, keeping `beam_size` prefixes for each sentence.

    Return all of each sentence's hypotheses that ended within the beam, by descending mean log
    probability. No hypothesis is empty.
    """
    device = source.ids.device
    sentence_count = len(source.ids)
    hypotheses: list[list[FinishedHypothesis]] = [[] for _ in range(sentence_count)]
    best_mean_scores = torch.full((sentence_count,), -torch.inf, device=device)
    max_lengths = compute_max_output_length(source.mask.sum(1))

    # A sentence is active until its search ends. It has `beam_size` consecutive rows in
    # `prefix_ids`, `memory` and `cache`, and one row in `beam_scores`.
    active_sentences = torch.arange(sentence_count, device=device)
    memory = [tensor.repeat_interleave(beam_size, 0) for tensor in network.encode(source)]
    cache: NetworkState = []
    prefix_ids = torch.full((sentence_count * beam_size, 1), BOS_ID, device=device)
    beam_scores = torch.full((sentence_count, beam_size), -torch.inf, device=device)
    beam_scores[:, 0] = 0  # The initial prefixes are identical, so only one is expanded.

    for length in count(1):
        # Expand each prefix. `candidate_scores` is (rows, vocabulary_size), and `eos_scores`,
        # `beam_scores` and `candidate_indices` are (active sentences, beam_size).
        logits, cache = network.decode_step(prefix_ids, memory, cache)
        vocabulary_size = logits.shape[1]
        active_count = len(active_sentences)
        candidate_scores = logits.log_softmax(1, torch.float32).add_(beam_scores.view(-1, 1))
        eos_scores = candidate_scores[:, EOS_ID].clone().view(-1, beam_size)
        candidate_scores[:, : EOS_ID + 1] = -torch.inf  # No reserved id extends a prefix.
        beam_scores, candidate_indices = candidate_scores.view(active_count, -1).topk(beam_size)

        # Finish the prefixes for which EOS scores within the beam, and all at the length limit.
        is_at_max_length = max_lengths[active_sentences] <= length
        is_eos_in_beam = eos_scores >= beam_scores[:, -1:]
        is_finished = (is_eos_in_beam | is_at_max_length[:, None]) & (length > 1)
        finished_rows = is_finished.flatten().nonzero()[:, 0]
        for sentence_index, ids, log_prob in zip(
            active_sentences[finished_rows // beam_size].tolist(),
            prefix_ids[finished_rows, 1:].tolist(),
            eos_scores[is_finished].tolist(),
            strict=True,
        ):
            hypotheses[sentence_index].append(FinishedHypothesis(ids, log_prob))
        finished_mean_scores = eos_scores.masked_fill(~is_finished, -torch.inf).amax(1) / length
        active_best_scores = best_mean_scores[active_sentences].maximum(finished_mean_scores)
        best_mean_scores[active_sentences] = active_best_scores

        # Continue the sentences whose best prefix outscores their best finished hypothesis.
        is_continued = (beam_scores[:, 0] / length > active_best_scores) & ~is_at_max_length
        if not is_continued.any():
            break
        first_rows = torch.arange(active_count, device=device) * beam_size
        parent_rows = first_rows[:, None] + candidate_indices // vocabulary_size
        parent_rows = parent_rows[is_continued].flatten()
        next_ids = (candidate_indices % vocabulary_size)[is_continued].view(-1, 1)
        prefix_ids = torch.cat([prefix_ids[parent_rows], next_ids], dim=1)
        cache = [tensor[parent_rows] for tensor in cache]
        if not is_continued.all():
            active_sentences = active_sentences[is_continued]
            beam_scores = beam_scores[is_continued]
            memory = [tensor[parent_rows] for tensor in memory]

    return [sorted(nbest, key=lambda hypothesis: -hypothesis.mean_log_prob) for nbest in hypotheses]
