"""Gradient updates for any translation network, with a moving average of its weights."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import get_ema_multi_avg_fn

from smtmwe.kernels.arrays import Float64Array, sum_segments
from smtmwe.neural.config import TrainingConfig
from smtmwe.neural.device import use_mixed_precision
from smtmwe.neural.preprocessing.batches import PaddedBatch, batch_sentence_pairs
from smtmwe.text.tokenized_corpus import Bitext

_MAX_SCORING_BATCH_TOKENS = 1500
_MAX_GRADIENT_NORM = 1.0
_MIN_PROBABILITY = 1e-30
"""Keeps the reported loss finite."""
_AVERAGING_WINDOW_FRACTION = 0.05
"""The moving average of the weights spans about this fraction of the completed updates."""


def create_adamw_optimizer(network: nn.Module) -> torch.optim.AdamW:
    """Return an optimizer for the trainable parameters of `network`, for `step_optimizer`."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    return torch.optim.AdamW(parameters, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def step_optimizer(optimizer: torch.optim.Optimizer, learning_rate: float) -> None:
    """Clip the gradients of `optimizer`, apply them at `learning_rate`, and reset them."""
    (parameter_group,) = optimizer.param_groups
    parameter_group["lr"] = learning_rate
    nn.utils.clip_grad_norm_(parameter_group["params"], _MAX_GRADIENT_NORM, foreach=True)
    optimizer.step()
    optimizer.zero_grad()


def compute_label_smoothed_gradient(
    logits: Tensor, target_ids: Tensor, label_smoothing: float
) -> tuple[Tensor, Tensor]:
    """Compute the loss gradient in closed form, with a third of autograd's passes over `logits`.

    Args:
        logits: (tokens, vocabulary_size), the largest tensor of an update.
        target_ids: (tokens,), the correct id for each row of `logits`.
        label_smoothing: The probability mass that is spread uniformly over the vocabulary.

    Returns:
        The gradient of the mean label-smoothed cross-entropy with respect to `logits`, and the
        mean unsmoothed cross-entropy as a scalar.
    """
    token_count, vocabulary_size = logits.shape
    rows = torch.arange(token_count, device=target_ids.device)
    probabilities = logits.detach().softmax(1)
    loss = -probabilities[rows, target_ids].float().clamp_min(_MIN_PROBABILITY).log().mean()
    gradient = probabilities  # Updated in place.
    gradient[rows, target_ids] -= 1 - label_smoothing
    return gradient.sub_(label_smoothing / vocabulary_size).div_(token_count), loss


class NetworkTrainer:
    """Trains a network that is called like `Seq2SeqNetwork.forward`.

    `averaged_network` is a copy with an exponential moving average of the weights.
    """

    def __init__(self, network: Any, training_config: TrainingConfig) -> None:
        self.network = network.train()
        self.training_config = training_config
        self.averaged_network = copy.deepcopy(network).eval().requires_grad_(False)
        self.optimizer = create_adamw_optimizer(network)
        self.completed_update_count = 0

    def train_on_batch(self, batch: Bitext) -> float:
        """Make one update on the subword ids in `batch`, and return its loss per target token."""
        source = PaddedBatch.from_corpus(batch.source)
        target = PaddedBatch.from_corpus(batch.target)
        with use_mixed_precision():
            logits = self.network(source, target, *_get_extra_inputs(batch))
        gradient, loss = compute_label_smoothed_gradient(
            logits, target.ids[target.mask], self.training_config.label_smoothing
        )
        logits.backward(gradient)
        self.completed_update_count += 1
        learning_rate = self.training_config.compute_learning_rate(self.completed_update_count)
        step_optimizer(self.optimizer, learning_rate)
        self._update_averaged_network()
        return float(loss)

    def _update_averaged_network(self) -> None:
        window_size = max(1.0, _AVERAGING_WINDOW_FRACTION * self.completed_update_count)
        update_average = get_ema_multi_avg_fn(decay=1 - 1 / window_size)
        update_average(
            list(self.averaged_network.parameters()), list(self.network.parameters()), None
        )

    def compute_loss(self, pairs: Bitext) -> float:
        """Return the averaged network's cross-entropy on `pairs`, in nats per target subword."""
        total_log_prob = compute_log_probs(self.averaged_network, pairs).sum()
        return float(-total_log_prob / len(pairs.target.word_ids))

    def get_state(self) -> dict[str, Tensor]:
        """Return both networks' weights, the optimizer's moments and the update count."""
        state = add_key_prefix("network", self.network.state_dict())
        state |= add_key_prefix("average", self.averaged_network.state_dict())
        for parameter_index, moments in self.optimizer.state_dict()["state"].items():
            state |= add_key_prefix(f"moments{parameter_index}", moments)
        state["done"] = torch.tensor(self.completed_update_count)
        return state

    def restore_state(self, state: Mapping[str, Tensor]) -> None:
        """Restore a `state` from `get_state`. Other keys in it are ignored."""
        self.network.load_state_dict(extract_prefixed_tensors("network", state))
        self.averaged_network.load_state_dict(extract_prefixed_tensors("average", state))
        optimizer_state = self.optimizer.state_dict()
        (parameter_group,) = optimizer_state["param_groups"]
        optimizer_state["state"] = {
            parameter_index: extract_prefixed_tensors(f"moments{parameter_index}", state)
            for parameter_index in parameter_group["params"]
        }
        self.optimizer.load_state_dict(optimizer_state)
        self.completed_update_count = int(state["done"])


@torch.inference_mode()
def compute_log_probs(network: Any, pairs: Bitext) -> Float64Array:
    """Return ln p(target | source) under `network` for each of `pairs`, which hold subword ids."""
    log_probs = np.zeros(len(pairs))
    for batch_indices in batch_sentence_pairs(pairs, _MAX_SCORING_BATCH_TOKENS):
        batch = pairs.select_sentences(batch_indices)
        source = PaddedBatch.from_corpus(batch.source)
        target = PaddedBatch.from_corpus(batch.target)
        logits = network(source, target, *_get_extra_inputs(batch))
        losses = nn.functional.cross_entropy(logits, target.ids[target.mask], reduction="none")
        token_losses = losses.double().cpu().numpy()
        log_probs[batch_indices] = -sum_segments(token_losses, batch.target.offsets)
    return log_probs


def _get_extra_inputs(batch: Bitext) -> tuple[Any, ...]:
    """Return the network arguments that a subclass of `Bitext` adds after source and target."""
    return tuple(getattr(batch, "extra_inputs", ()))


def add_key_prefix(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return `tensors` with `prefix` and a slash before each key."""
    return {f"{prefix}/{key}": tensor for key, tensor in tensors.items()}


def extract_prefixed_tensors(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Return the `tensors` to which `add_key_prefix` added `prefix`, under their original keys."""
    key_prefix = f"{prefix}/"
    return {
        key.removeprefix(key_prefix): tensor
        for key, tensor in tensors.items()
        if key.startswith(key_prefix)
    }
