"""Tests of the loss gradient, early stopping and resumption from a checkpoint."""

from dataclasses import replace

import pytest
import torch

from smtmwe.neural.training.trainer import NetworkTrainer, compute_label_smoothed_gradient
from smtmwe.workflow.checkpoint import use_checkpoint

from .toy_training import TRAINING_CONFIG, train_toy_model


def test_resumed_training_produces_identical_weights(generate_pairs, tmp_path, monkeypatch):
    config = replace(
        TRAINING_CONFIG, update_count=24, validation_count=3, dropout=0.2, subword_dropout=0.1
    )
    expected = train_toy_model(generate_pairs, "transformer", config)
    original_train_on_batch = NetworkTrainer.train_on_batch
    update_indices = []

    def train_with_interruption(trainer, batch):
        update_indices.append(trainer.completed_update_count)
        if len(update_indices) == 20:
            raise KeyboardInterrupt
        return original_train_on_batch(trainer, batch)

    monkeypatch.setattr(NetworkTrainer, "train_on_batch", train_with_interruption)
    checkpoint_path = tmp_path / "checkpoint"
    with pytest.raises(KeyboardInterrupt), use_checkpoint(checkpoint_path):
        train_toy_model(generate_pairs, "transformer", config)
    with use_checkpoint(checkpoint_path):
        actual = train_toy_model(generate_pairs, "transformer", config)

    assert update_indices[20:] == list(range(16, 24))
    assert actual.validation_log == expected.validation_log
    assert actual.files[0].data.tobytes() == expected.files[0].data.tobytes()
    assert not checkpoint_path.exists()


def test_training_stops_after_max_stale_validations(generate_pairs, monkeypatch):
    dev_losses = iter([3.0, 2.0, 2.5, 2.4, 1.0])
    monkeypatch.setattr(NetworkTrainer, "compute_loss", lambda *_: next(dev_losses))
    config = replace(TRAINING_CONFIG, update_count=20, validation_count=10, max_stale_validations=2)
    model = train_toy_model(generate_pairs, "lstm", config)
    assert [validation["update"] for validation in model.validation_log] == [2, 4, 6, 8]


def test_closed_form_gradient_matches_autograd():
    logits = torch.randn(7, 11, generator=torch.Generator().manual_seed(0), requires_grad=True)
    target_ids = torch.arange(7)
    torch.nn.functional.cross_entropy(logits, target_ids, label_smoothing=0.1).backward()
    expected_loss = torch.nn.functional.cross_entropy(logits, target_ids)
    actual_gradient, actual_loss = compute_label_smoothed_gradient(logits, target_ids, 0.1)
    assert torch.allclose(actual_gradient, logits.grad, atol=1e-7)
    assert torch.isclose(actual_loss, expected_loss)
