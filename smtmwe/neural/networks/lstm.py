"""LSTM networks, with and without attention. Each LSTM processes a whole sentence in one call."""

from collections.abc import Mapping
from typing import ClassVar

import torch
from torch import Tensor, nn

from smtmwe.neural.config import ModelConfig
from smtmwe.neural.networks.base import NetworkState, Seq2SeqNetwork
from smtmwe.neural.preprocessing.batches import PaddedBatch


def _run_lstm(lstm: nn.LSTM, inputs: Tensor, state: NetworkState) -> tuple[Tensor, NetworkState]:
    """Run a one-layer `lstm` on `inputs`, (batch, length, input size), starting from `state`.

    A state is the hidden state and the cell state, each (batch, hidden_size), or empty for zeros.
    Return the outputs, (batch, length, hidden_size), and the final state.
    """
    initial_state = tuple(tensor[None].contiguous() for tensor in state) or None
    outputs, (hidden_state, cell_state) = lstm(inputs, initial_state)
    return outputs, [hidden_state[0], cell_state[0]]


class EncoderDecoderLstm(Seq2SeqNetwork):
    """An LSTM decoder that is conditioned only on the encoder's last state (Cho et al. 2014)."""

    STORED_ATTRIBUTE_NAMES: ClassVar[Mapping[str, str]] = {"output_projection": "out"}

    def __init__(self, config: ModelConfig, dropout: float) -> None:
        super().__init__(config.vocabulary_size, config.embedding_size, dropout)
        embedding_size = config.embedding_size
        hidden_size = config.hidden_size
        self.encoder = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.decoder = nn.LSTM(embedding_size + hidden_size, hidden_size, batch_first=True)
        self.output_projection = nn.Sequential(
            nn.Linear(2 * hidden_size, embedding_size), nn.LayerNorm(embedding_size)
        )

    def encode(self, source: PaddedBatch) -> NetworkState:
        """Return one tensor: the state at each last token of `source`, (batch, hidden_size)."""
        states, _ = _run_lstm(self.encoder, self.dropout(self.embed_ids(source.ids)), [])
        last_positions = source.mask.sum(1) - 1
        return [states[torch.arange(len(states)), last_positions]]

    def decode(
        self, ids: Tensor, memory: NetworkState, cache: NetworkState
    ) -> tuple[Tensor, NetworkState]:
        """Decode `ids` as `Seq2SeqNetwork.decode` describes. `cache` is the LSTM's state."""
        (encoder_state,) = memory
        context = encoder_state[:, None].expand(-1, ids.shape[1], -1)  # (batch, length, hidden)
        inputs = torch.cat([self.dropout(self.embed_ids(ids)), context], dim=2)
        initial_state = cache or [encoder_state, encoder_state * 0]
        states, cache = _run_lstm(self.decoder, inputs, initial_state)
        return self.output_projection(self.dropout(torch.cat([states, context], dim=2))), cache


class AttentionalLstm(Seq2SeqNetwork):
    """A BiLSTM encoder and a two-layer decoder with additive attention (Bahdanau et al. 2015).

    As in Wu et al. (2016), the decoder's first layer computes the attention queries, and its
    second layer receives the context vectors.
    """

    STORED_ATTRIBUTE_NAMES: ClassVar[Mapping[str, str]] = {
        "forward_encoder": "forwards",
        "backward_encoder": "backwards",
        "value_projection": "values",
        "key_projection": "keys",
        "query_projection": "queries",
        "energy_projection": "energy",
        "query_decoder": "asking",
        "context_decoder": "reading",
        "output_projection": "out",
    }

    def __init__(self, config: ModelConfig, dropout: float) -> None:
        super().__init__(config.vocabulary_size, config.embedding_size, dropout)
        embedding_size = config.embedding_size
        hidden_size = config.hidden_size
        attention_size = hidden_size // 2
        self.forward_encoder = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.backward_encoder = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.value_projection = nn.Sequential(
            nn.Linear(2 * hidden_size, hidden_size), nn.LayerNorm(hidden_size)
        )
        self.key_projection = nn.Linear(hidden_size, attention_size)
        self.query_projection = nn.Linear(hidden_size, attention_size)
        self.energy_projection = nn.Linear(attention_size, 1, bias=False)
        self.query_decoder = nn.LSTM(embedding_size, hidden_size, batch_first=True)
        self.context_decoder = nn.LSTM(2 * hidden_size, hidden_size, batch_first=True)
        self.output_projection = nn.Sequential(
            nn.Linear(3 * hidden_size, embedding_size), nn.LayerNorm(embedding_size)
        )

    def encode(self, source: PaddedBatch) -> NetworkState:
        """Return the attention mask, keys and values of `source`.

        Their shapes are (batch, 1, length), (batch, length, hidden_size // 2) and
        (batch, length, hidden_size).
        """
        inputs = self.dropout(self.embed_ids(source.ids))
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        last_positions = source.mask.sum(1, keepdim=True) - 1
        # This index reverses each sentence, and leaves its padding at the end.
        reversed_positions = torch.where(source.mask, last_positions - positions, positions)
        reversal_index = torch.arange(len(inputs))[:, None], reversed_positions
        forward_states, _ = _run_lstm(self.forward_encoder, inputs, [])
        backward_states, _ = _run_lstm(self.backward_encoder, inputs[reversal_index], [])
        states = torch.cat([forward_states, backward_states[reversal_index]], dim=2)
        values = self.value_projection(self.dropout(states))
        return [source.mask[:, None], self.key_projection(values), values]

    def decode(
        self, ids: Tensor, memory: NetworkState, cache: NetworkState
    ) -> tuple[Tensor, NetworkState]:
        """Decode `ids` as `Seq2SeqNetwork.decode` describes. `cache` is both LSTMs' states."""
        mask, keys, values = memory
        inputs = self.dropout(self.embed_ids(ids))
        query_states, query_cache = _run_lstm(self.query_decoder, inputs, cache[:2])
        queries = self.query_projection(query_states)
        # (batch, target length, source length)
        energies = self.energy_projection(torch.tanh(queries[:, :, None] + keys[:, None]))[..., 0]
        context = energies.masked_fill(~mask, -torch.inf).softmax(2) @ values
        # (batch, target length, 2 * hidden_size)
        context_inputs = self.dropout(torch.cat([query_states, context], dim=2))
        context_states, context_cache = _run_lstm(self.context_decoder, context_inputs, cache[2:])
        states = torch.cat([self.dropout(context_states), context_inputs], dim=2)
        return self.output_projection(states), query_cache + context_cache
