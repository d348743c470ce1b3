"""Tests of untrained networks: incremental decoding, padding and stored keys."""

import copy

import pytest
import torch

from smtmwe.neural.config import ModelConfig
from smtmwe.neural.decoding.subword_translator import build_network
from smtmwe.neural.preprocessing.batches import PaddedBatch
from smtmwe.neural.preprocessing.subwords import BOS_ID, build_id_corpus

ARCHITECTURES = ["transformer", "bilstm", "lstm"]


def build_small_network(architecture, seed=0):
    torch.manual_seed(seed)
    config = ModelConfig(
        architecture, vocabulary_size=20, embedding_size=16, layer_count=2, hidden_size=24
    )
    return build_network(config).eval()


def encode_sources(network, sources):
    return network.encode(PaddedBatch.from_corpus(build_id_corpus(sources)))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
@torch.no_grad()
def test_incremental_padded_decoding_matches_full_unpadded_decoding(architecture):
    network = build_small_network(architecture)
    sources = [[5, 6, 7, 8, 3], [9, 3]]
    decoder_ids = torch.tensor([[BOS_ID, 7, 8, 9]] * 2)
    memory = encode_sources(network, sources)
    cache = []
    step_states = []
    for position in range(4):
        states, cache = network.decode(decoder_ids[:, position : position + 1], memory, cache)
        step_states.append(states)
    actual = torch.cat(step_states, dim=1)

    for row, source in enumerate(sources):
        expected, _ = network.decode(decoder_ids[:1], encode_sources(network, [source]), [])
        assert torch.allclose(expected[0], actual[row], atol=1e-5)


@pytest.mark.parametrize(
    ("architecture", "expected"),
    [
        (
            "transformer",
            "embedding encoder decoder encoder_norm decoder_norm own cross feed norm query "
            "key_value out",
        ),
        ("bilstm", "embedding forwards backwards values keys queries energy asking reading out"),
        ("lstm", "embedding encoder decoder out"),
    ],
    ids=ARCHITECTURES,
)
def test_state_dict_has_stored_module_names(architecture, expected):
    keys = build_small_network(architecture).state_dict()
    actual = {name for key in keys for name in key.split(".")[:-1] if not name.isdigit()}
    assert actual == set(expected.split())


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_copied_network_loads_stored_keys_without_modifying_them(architecture):
    expected = build_small_network(architecture, seed=0).state_dict()
    network = copy.deepcopy(build_small_network(architecture, seed=1))
    network.load_state_dict(expected)
    torch.testing.assert_close(network.state_dict(), expected)
