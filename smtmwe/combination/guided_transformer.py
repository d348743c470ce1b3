"""A Transformer that is initialized to follow the SMT hypotheses, and learns where to deviate.

In the shapes below, a *prefix* is a partial translation whose next subword is predicted. An
*entry* is one row of `StepFeatures`: a prefix, and a subword that may follow it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from smtmwe.combination.ngram_features import (
    CONTEXT_PROXIMITY_COLUMN,
    LEXICAL_ALIGNED_COLUMN,
    LEXICAL_NGRAM_COLUMN,
    LEXICAL_UNCOVERED_COLUMN,
    POSITION_PROXIMITY_COLUMN,
    REMAINING_NGRAM_COLUMN,
    STEP_FEATURE_COUNT,
    NgramPosteriors,
    StepFeatures,
)
from smtmwe.kernels.arrays import Array, Int64Array, compute_offsets, get_segment_ids
from smtmwe.neural.config import ModelConfig
from smtmwe.neural.device import get_device
from smtmwe.neural.networks.base import NetworkState
from smtmwe.neural.networks.transformer import Transformer
from smtmwe.neural.preprocessing.batches import PaddedBatch
from smtmwe.neural.preprocessing.subwords import BOS_ID

_HIDDEN_FEATURE_COUNT = 16
_HIDDEN_FEATURE_GAIN = 3.0
# Without these two factors, updates of the gates and of the lookahead input would be too large.
_GATE_INPUT_SCALE = 0.1
_LOOKAHEAD_SCALE = 0.25
_LOOKAHEAD_SUBWORD_COUNT = 2
_SOURCE_WINDOW_OFFSETS = (-1, 0, 1, 2)
"""The encoder states that the decoder reads, relative to the current source position."""
_SMT_BIAS_COLUMNS = slice(REMAINING_NGRAM_COLUMN, REMAINING_NGRAM_COLUMN + 3)
"""The remaining counts of unigrams to trigrams, which `smt_bias_scale` multiplies."""
_INITIAL_GATE_BIASES = {
    REMAINING_NGRAM_COLUMN: 3,
    REMAINING_NGRAM_COLUMN + 1: 1.5,
    REMAINING_NGRAM_COLUMN + 2: 1,
    REMAINING_NGRAM_COLUMN + 3: 0.5,
    CONTEXT_PROXIMITY_COLUMN: 1,
    POSITION_PROXIMITY_COLUMN: 2,
    LEXICAL_NGRAM_COLUMN: 1,
    LEXICAL_ALIGNED_COLUMN: 2,
    LEXICAL_UNCOVERED_COLUMN: 2,
    LEXICAL_NGRAM_COLUMN + 1: 4,
}


class GuidedTransformer(Transformer):
    """A Transformer whose decoder reads how the SMT hypotheses continue.

    The logit of each subword also gets a bias: a sum of its step features, with weights (gates)
    that are computed from the decoder's state.
    """

    STORED_ATTRIBUTE_NAMES: ClassVar[Mapping[str, str]] = {
        **Transformer.STORED_ATTRIBUTE_NAMES,
        "smt_bias_scale": "caution",
        "lookahead_projection": "ahead",
        "feature_projection": "mixing",
    }

    def __init__(self, model_config: ModelConfig, dropout: float) -> None:
        """Create an untrained network of the size `model_config`, with the rate `dropout`."""
        super().__init__(model_config, dropout)
        embedding_size = model_config.embedding_size
        vector_count = _LOOKAHEAD_SUBWORD_COUNT + len(_SOURCE_WINDOW_OFFSETS)
        lookahead_size = vector_count * embedding_size + STEP_FEATURE_COUNT + 1
        self.lookahead_projection = nn.Linear(lookahead_size, embedding_size, bias=False)
        self.feature_projection = nn.Linear(STEP_FEATURE_COUNT, _HIDDEN_FEATURE_COUNT)
        self.gates = nn.Linear(embedding_size, STEP_FEATURE_COUNT + _HIDDEN_FEATURE_COUNT)
        self.smt_bias_scale = nn.Parameter(torch.zeros(()), requires_grad=False)
        """The weight of an additional bias towards the SMT hypotheses. It is set after training."""
        with torch.no_grad():
            self.gates.weight.zero_()
            self.gates.bias.zero_()
            for column, initial_bias in _INITIAL_GATE_BIASES.items():
                self.gates.bias[column] = initial_bias

    def forward(  # type: ignore[override]
        self, source: PaddedBatch, target: PaddedBatch, ngram_posteriors: NgramPosteriors
    ) -> Tensor:
        """Return the logits of the tokens of `target` that are not padding: (tokens, vocabulary).

        `source` and `target` have the shapes (sentences, source length) and (sentences, target
        length). `ngram_posteriors` describes the same sentences.
        """
        sentence_indices, target_positions = np.nonzero(target.mask.cpu().numpy())
        target_ids = target.ids.cpu().numpy().astype(np.int32)
        # The copies are contiguous, unlike the results of `nonzero`.
        step_features = ngram_posteriors.compute_step_features(
            sentence_indices=sentence_indices.copy(),
            generated_ids=target_ids.ravel(),
            prefix_starts=sentence_indices * target_ids.shape[1],
            prefix_lengths=target_positions.copy(),
        )
        memory = self.encode(source)
        log_features, lookahead = self._embed_step_features(step_features, memory, sentence_indices)
        # (sentences, target length, embedding size)
        padded_lookahead = lookahead.new_zeros(*target.ids.shape, lookahead.shape[1])
        padded_lookahead = padded_lookahead.index_put((target.mask,), lookahead)
        states, _ = self.decode(target.shift_right(BOS_ID), memory, [], padded_lookahead)
        return self._compute_biased_logits(states[target.mask], step_features, log_features)

    def decode_guided_step(
        self,
        step_features: StepFeatures,
        prefix_ids: Tensor,
        memory: NetworkState,
        cache: NetworkState,
    ) -> tuple[Tensor, NetworkState]:
        """Return the next subword's logits, with shape (prefixes, vocabulary), and the new cache.

        `prefix_ids` has the shape (prefixes, length), and `step_features` describes its rows.
        `memory`, from `encode`, and `cache`, from the previous step, have a row for each prefix.
        """
        memory_rows = np.arange(len(prefix_ids))
        log_features, lookahead = self._embed_step_features(step_features, memory, memory_rows)
        states, cache = self.decode(prefix_ids[:, -1:], memory, cache, lookahead[:, None])
        return self._compute_biased_logits(states[:, 0], step_features, log_features), cache

    def _embed_step_features(
        self, step_features: StepFeatures, memory: NetworkState, memory_rows: Int64Array
    ) -> tuple[Tensor, Tensor]:
        """Return the features on a logarithmic scale, and the decoder's lookahead input.

        Their shapes are (entries, STEP_FEATURE_COUNT) and (prefixes, embedding size).
        `memory_rows` has each prefix's row in `memory`. On a CPU, this overwrites
        `step_features.features`.
        """
        # (prefixes,): the expected number of subwords that are still to be generated.
        remaining_counts = np.add.reduceat(
            step_features.features[:, REMAINING_NGRAM_COLUMN], step_features.offsets[:-1]
        )
        log_features = _to_tensor(step_features.features).mul_(50).log1p_().mul_(0.25)
        source_window = _gather_source_window(memory, memory_rows, step_features.source_positions)
        next_entries = step_features.next_entries
        lookahead_ids = np.column_stack(
            [step_features.subword_ids[next_entries], step_features.following_subword_ids]
        )
        lookahead_inputs = [
            self.embed_ids(_to_tensor(lookahead_ids)).flatten(1),  # (prefixes, 2 * embedding size)
            source_window,
            4 * log_features[_to_tensor(next_entries)],  # (prefixes, STEP_FEATURE_COUNT)
            2 * _to_tensor(remaining_counts).log1p()[:, None],  # (prefixes, 1)
        ]
        lookahead = _LOOKAHEAD_SCALE * self.lookahead_projection(torch.cat(lookahead_inputs, 1))
        return log_features, lookahead

    def _compute_biased_logits(
        self, decoder_states: Tensor, step_features: StepFeatures, log_features: Tensor
    ) -> Tensor:
        """Return logits of shape (prefixes, vocabulary), with a bias added for each entry.

        `decoder_states` has the shape (prefixes, embedding size), and `log_features` the shape
        (entries, STEP_FEATURE_COUNT).
        """
        logits = self.compute_logits(decoder_states)
        prefix_indices = _to_tensor(get_segment_ids(step_features.offsets).astype(np.int64))
        hidden_features = (_HIDDEN_FEATURE_GAIN * self.feature_projection(log_features)).relu()
        # Both are (entries, STEP_FEATURE_COUNT + _HIDDEN_FEATURE_COUNT).
        all_features = torch.cat([log_features, hidden_features.to(log_features.dtype)], 1)
        gates = self.gates(_GATE_INPUT_SCALE * decoder_states).index_select(0, prefix_indices)
        biases = (all_features * gates).sum(1)  # (entries,)
        biases = biases + self.smt_bias_scale * log_features[:, _SMT_BIAS_COLUMNS].mean(1)
        flat_indices = prefix_indices * logits.shape[1] + _to_tensor(step_features.subword_ids)
        flat_logits = logits.flatten().index_add(0, flat_indices, biases.to(logits.dtype))
        return flat_logits.view(logits.shape)


@dataclass(frozen=True)
class GuidedSearchModel:
    """A `BeamSearchModel` that consists of a network and the n-gram posteriors of one batch."""

    network: GuidedTransformer
    ngram_posteriors: NgramPosteriors

    def encode(self, source: PaddedBatch) -> NetworkState:
        """Return the indices of the sentences of `source`, followed by the network's memory.

        The search reorders all of these together, so each prefix retains its sentence index.
        """
        sentence_indices = torch.arange(len(source.ids), device=get_device())
        return [sentence_indices, *self.network.encode(source)]

    def decode_step(
        self, prefix_ids: Tensor, memory: NetworkState, cache: NetworkState
    ) -> tuple[Tensor, NetworkState]:
        """Return the next subword's logits, with shape (prefixes, vocabulary), and the new cache.

        `prefix_ids` has the shape (prefixes, length), and each row starts with BOS. `memory`,
        from `encode`, and `cache`, from the previous step, have a row for each prefix.
        """
        sentence_indices, *network_memory = memory
        generated_ids = prefix_ids[:, 1:].cpu().numpy().astype(np.int32)
        prefix_lengths = np.full(len(generated_ids), generated_ids.shape[1])
        step_features = self.ngram_posteriors.compute_step_features(
            sentence_indices=sentence_indices.cpu().numpy(),
            generated_ids=generated_ids.ravel(),
            prefix_starts=compute_offsets(prefix_lengths)[:-1],
            prefix_lengths=prefix_lengths,
        )
        return self.network.decode_guided_step(step_features, prefix_ids, network_memory, cache)


def _gather_source_window(
    memory: NetworkState, memory_rows: Int64Array, source_positions: Int64Array
) -> Tensor:
    """Return the encoder states around each prefix's source position.

    `memory_rows` and `source_positions` have the shape (prefixes,), and the result has the shape
    (prefixes, window size * embedding size). The window wraps around at the ends of a sentence.
    """
    # (rows, 1, 1, source length) and (rows, source length, embedding size)
    source_mask, *_, encoder_states = memory
    source_lengths = source_mask.flatten(1).sum(1).cpu().numpy()
    window_positions = source_positions[:, None] + _SOURCE_WINDOW_OFFSETS
    window_positions %= source_lengths[memory_rows, None]
    flat_indices = window_positions + memory_rows[:, None] * encoder_states.shape[1]
    window_states = encoder_states.flatten(0, 1).index_select(0, _to_tensor(flat_indices.ravel()))
    return window_states.view(len(memory_rows), -1)


def _to_tensor(values: Array) -> Tensor:
    return torch.from_numpy(np.ascontiguousarray(values)).to(get_device())
