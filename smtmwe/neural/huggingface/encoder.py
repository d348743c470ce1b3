"""Task-independent code for fine-tuning a pretrained encoder together with an output head."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn
from transformers import AutoModel

from smtmwe.neural.config import TrainingConfig
from smtmwe.neural.device import get_device, use_mixed_precision
from smtmwe.neural.huggingface import hub
from smtmwe.neural.training.trainer import create_adamw_optimizer, step_optimizer
from smtmwe.storage.archive import FileAttachment

_HEAD_FILE_NAME = "head.safetensors"
_DEFAULT_BATCHES_PER_POOL = 4


class EncoderWithHead(nn.Module):
    """A pretrained encoder and its tokenizer. A subclass creates the `head`."""

    head: nn.Module

    def __init__(self, name_or_path: str | Path) -> None:
        """Load the encoder `name_or_path`: a Hugging Face model name or a directory."""
        super().__init__()
        self.tokenizer = hub.load_tokenizer(name_or_path)
        self.encoder = hub.load_network(AutoModel, name_or_path)

    def load_head(self, directory: Path) -> None:
        """Load the head's weights from `directory`, which holds the result of `to_files`."""
        self.head.load_state_dict(
            safetensors.torch.load((directory / _HEAD_FILE_NAME).read_bytes())
        )

    def to_files(self) -> list[FileAttachment]:
        """Return the files of the encoder, the tokenizer and the head."""
        head_bytes = safetensors.torch.save(self.head.state_dict())
        head_file = FileAttachment.from_bytes(_HEAD_FILE_NAME, head_bytes)
        return [*hub.pack_model_files(self.encoder, self.tokenizer), head_file]

    def pad_batch(self, batch: Sequence[dict[str, list[int]]]) -> dict[str, Tensor]:
        """Return each input of the rows of `batch` as a tensor `(batch_size, max_length)`.

        `input_ids` is padded with the tokenizer's padding token, and every other input with 0.
        """
        return {
            input_name: nn.utils.rnn.pad_sequence(
                [torch.tensor(row[input_name]) for row in batch],
                batch_first=True,
                padding_value=self.tokenizer.pad_token_id if input_name == "input_ids" else 0,
            ).to(get_device())
            for input_name in batch[0]
        }

    def compute_hidden_states(self, inputs: dict[str, Tensor]) -> Tensor:
        """Return the last layer's states for `inputs`, `(batch_size, max_length, hidden_size)`."""
        with use_mixed_precision():
            return self.encoder(**inputs).last_hidden_state.float()

    def freeze_lower_layers(self, layer_fraction: float) -> None:
        """Exclude the embeddings and the lowest `layer_fraction` of the layers from training."""
        embeddings = getattr(self.encoder, "embeddings", self.encoder.get_input_embeddings())
        embeddings.requires_grad_(False)
        layer_count = self.encoder.config.num_hidden_layers
        frozen_layer_count = round(layer_fraction * layer_count)
        for module in self.encoder.modules():
            # Architectures name their layer list differently, so it is identified by its length.
            if isinstance(module, nn.ModuleList) and len(module) == layer_count:
                for layer in list(module)[:frozen_layer_count]:
                    layer.requires_grad_(False)


def train_epochs(
    model: EncoderWithHead,
    batches_by_epoch: list[list[np.ndarray]],
    compute_loss: Callable[[np.ndarray], Tensor],
    learning_rate: float,
) -> Iterator[int]:
    """Train `model` in place, and yield the number of each completed epoch, counting from 1.

    Args:
        model: The model to train.
        batches_by_epoch: The batches of each epoch. A batch is an array of example indices.
        compute_loss: Returns the scalar loss of one batch.
        learning_rate: The peak of the learning rate schedule.
    """
    schedule = TrainingConfig(
        update_count=sum(map(len, batches_by_epoch)),
        max_batch_tokens=0,  # Unused: the batches already exist.
        learning_rate=learning_rate,
    )
    optimizer = create_adamw_optimizer(model)
    update_number = 0
    for epoch_number, batches in enumerate(batches_by_epoch, 1):
        model.train()
        for batch_indices in batches:
            compute_loss(batch_indices).backward()
            update_number += 1
            step_optimizer(optimizer, schedule.compute_learning_rate(update_number))
        yield epoch_number


def iterate_shuffled_batches(
    example_indices: np.ndarray,
    token_counts: np.ndarray,
    batch_size: int,
    rng: np.random.Generator,
    batches_per_pool: int = _DEFAULT_BATCHES_PER_POOL,
) -> Iterator[np.ndarray]:
    """Yield one epoch of `example_indices`, shuffled by `rng`, in batches of at most `batch_size`.

    To reduce padding, each pool of `batches_per_pool` batches is sorted by `token_counts`, which
    has the length of every example.
    """
    pool_count = math.ceil(len(example_indices) / (batch_size * batches_per_pool))
    for pool in np.array_split(rng.permutation(example_indices), pool_count):
        sorted_pool = pool[np.argsort(token_counts[pool], kind="stable")]
        batches = np.array_split(sorted_pool, math.ceil(len(pool) / batch_size))
        yield from (batches[index] for index in rng.permutation(len(batches)))
