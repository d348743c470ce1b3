"""Training the idiomaticity classifier. Held-out expressions select the best epoch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import nn

from smtmwe.errors import UserError
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.huggingface.encoder import iterate_shuffled_batches, train_epochs
from smtmwe.neural.idiomaticity.classifier import (
    ANY_LANGUAGE,
    IdiomaticityClassifier,
    StoredIdiomaticityClassifier,
    get_token_counts,
)
from smtmwe.neural.idiomaticity.examples import LABELS, IdiomaticityExample
from smtmwe.neural.idiomaticity.inputs import ClassifierInputConfig
from smtmwe.neural.idiomaticity.metrics import compute_macro_f1, convert_probabilities_to_labels
from smtmwe.workflow.progress import log_progress

MAX_TRAINING_ATTEMPTS = 3
_HELD_OUT_MWE_FRACTION = 0.1
_MIN_SAMPLES_PER_MWE = 8
"""In each epoch, so that an expression with a single example is learned too."""

ClassifierValidationLog = list[dict[str, Any]]
"""A table row for each epoch."""


@dataclass(frozen=True)
class ClassifierTrainingConfig:
    """The hyperparameters for training a classifier."""

    encoder_name: str
    epoch_count: int
    batch_size: int
    learning_rate: float
    frozen_layer_fraction: float
    """The fraction of layers, from the lowest, that is not trained. Embeddings never are."""
    seed: int
    """Seeds the head's initialization and dropout."""
    shuffle_seed: int
    """Seeds the sampling and the order of examples."""


def train_classifier(
    examples: Sequence[IdiomaticityExample],
    input_config: ClassifierInputConfig,
    training_config: ClassifierTrainingConfig,
    per_language: bool,
) -> StoredIdiomaticityClassifier:
    """Return a classifier trained on the labelled `examples`.

    Args:
        examples: The training data, from which the validation data is held out.
        input_config: How an example is presented to the encoder.
        training_config: The encoder and the hyperparameters.
        per_language: Whether to train a model for each language, instead of one for all.

    Raises:
        UserError: A model's examples have only one label, or every attempt predicts only one.
    """
    examples_by_language = defaultdict(list)
    for example in examples:
        language = example.language.lower() if per_language else ANY_LANGUAGE
        examples_by_language[language].append(example)
    for language, language_examples in examples_by_language.items():
        if len({example.label for example in language_examples}) < len(LABELS):
            scope = f" in {language}" if per_language else ""
            raise UserError(f"Training needs both idiomatic (0) and literal (1) examples{scope}.")

    model_files_by_language = {}
    validation_log = []
    for language, language_examples in examples_by_language.items():
        for attempt_index in range(MAX_TRAINING_ATTEMPTS):
            with lock_torch(training_config.seed, attempt_index):
                model, attempt_log = _run_training_attempt(
                    language_examples, input_config, training_config, attempt_index
                )
            attempt_columns = {"language": language, "attempt": attempt_index + 1}
            validation_log += [attempt_columns | row for row in attempt_log]
            if model:
                model_files_by_language[language] = model.to_files()
                break
            log_progress("The model predicts one class for every example. Restarting training.")
        else:
            raise UserError(
                f"All {MAX_TRAINING_ATTEMPTS} training attempts predicted one class for every "
                f"example. Lower --rate from {training_config.learning_rate:g}, or raise --epochs "
                f"from {training_config.epoch_count}."
            )
    return StoredIdiomaticityClassifier(input_config, model_files_by_language, validation_log)


def split_train_validation(examples: Sequence[IdiomaticityExample]) -> tuple[list[int], list[int]]:
    """Return the training and the validation indices of `examples`, split by expression.

    The split does not depend on any seed, so that settings are comparable. If there are one-shot
    examples, a held-out expression leaves one example of each label in training. If the held-out
    examples lack a label, all examples are used both for training and for validation.
    """
    one_shot_mwes = {example.mwe for example in examples if example.is_one_shot}
    candidate_mwes = sorted({example.mwe for example in examples} - one_shot_mwes)
    held_out_count = int(_HELD_OUT_MWE_FRACTION * len(candidate_mwes))
    shuffled_mwes = np.random.default_rng(0).permutation(candidate_mwes)
    held_out_mwes = set(shuffled_mwes[:held_out_count].tolist())
    train_indices = []
    validation_indices = []
    seen_mwe_labels = set()
    for index, example in enumerate(examples):
        mwe_label = (example.mwe, example.label)
        serves_as_one_shot = bool(one_shot_mwes) and mwe_label not in seen_mwe_labels
        seen_mwe_labels.add(mwe_label)
        if example.mwe in held_out_mwes and not serves_as_one_shot:
            validation_indices.append(index)
        else:
            train_indices.append(index)
    if len({examples[index].label for index in validation_indices}) == len(LABELS):
        return train_indices, validation_indices
    all_indices = list(range(len(examples)))
    return all_indices, all_indices


def _run_training_attempt(
    examples: Sequence[IdiomaticityExample],
    input_config: ClassifierInputConfig,
    config: ClassifierTrainingConfig,
    attempt_index: int,
) -> tuple[IdiomaticityClassifier | None, ClassifierValidationLog]:
    """Return a model with the weights of its best epoch, and its validation log.

    The model is None if it has predicted a single class in each epoch until past the halfway point.
    """
    model = IdiomaticityClassifier(config.encoder_name, input_config)
    model.freeze_lower_layers(config.frozen_layer_fraction)
    encoded_examples = model.encode_examples(examples)
    gold_labels = np.array([example.label for example in examples])
    train_indices, validation_indices = split_train_validation(examples)
    validation_examples = [encoded_examples[index] for index in validation_indices]
    rng = np.random.default_rng([config.shuffle_seed, attempt_index])
    token_counts = get_token_counts(encoded_examples)
    batches_by_epoch = []
    for _ in range(config.epoch_count):
        epoch_indices = _sample_balanced_indices(examples, train_indices, rng)
        batches = iterate_shuffled_batches(epoch_indices, token_counts, config.batch_size, rng)
        batches_by_epoch.append(list(batches))

    def compute_loss(indices: np.ndarray) -> torch.Tensor:
        labels = torch.from_numpy(gold_labels[indices]).to(get_device())  # (batch_size,)
        logits = model([encoded_examples[index] for index in indices])  # (batch_size, 2)
        return nn.functional.cross_entropy(logits, labels)

    validation_log: ClassifierValidationLog = []
    best_f1 = -1.0
    best_weights = {}
    for epoch_number in train_epochs(model, batches_by_epoch, compute_loss, config.learning_rate):
        probabilities = model.predict_idiomatic_probabilities(validation_examples)
        predicted_labels = convert_probabilities_to_labels(probabilities)
        f1 = compute_macro_f1(gold_labels[validation_indices], predicted_labels)
        validation_log.append({"epoch": epoch_number, "held-out macro F1": f1})
        log_progress(
            f"epoch {epoch_number}/{config.epoch_count}: macro F1 {f1:.3f} on "
            f"{len(validation_indices):,} held-out examples"
        )
        if len(set(predicted_labels)) > 1 and f1 >= best_f1:
            best_f1 = f1
            best_weights = _copy_trainable_weights(model)
        if not best_weights and epoch_number > config.epoch_count / 2:
            return None, validation_log
    model.load_state_dict(best_weights, strict=False)
    return model, validation_log


def _copy_trainable_weights(model: nn.Module) -> dict[str, torch.Tensor]:
    return {
        name: parameter.detach().clone()
        for name, parameter in model.named_parameters()
        if parameter.requires_grad
    }


def _sample_balanced_indices(
    examples: Sequence[IdiomaticityExample], train_indices: list[int], rng: np.random.Generator
) -> np.ndarray:
    """Return one epoch's sample of `train_indices`, with equally many for each expression.

    That number is half the mean number of examples per expression, subject to a minimum. The
    examples of an expression that has fewer are repeated.
    """
    indices_by_mwe = defaultdict(list)
    for index in train_indices:
        indices_by_mwe[examples[index].mwe].append(index)
    sample_count = max(_MIN_SAMPLES_PER_MWE, len(train_indices) // (2 * len(indices_by_mwe)))
    return np.concatenate(
        [np.resize(rng.permutation(indices), sample_count) for indices in indices_by_mwe.values()]
    )
