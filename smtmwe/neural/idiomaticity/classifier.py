"""The idiomaticity classifier: its network, its stored form, and prediction by language."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Float64Array
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.huggingface import hub
from smtmwe.neural.huggingface.encoder import EncoderWithHead
from smtmwe.neural.idiomaticity.examples import IDIOMATIC_LABEL, LABELS, IdiomaticityExample
from smtmwe.neural.idiomaticity.inputs import (
    ClassifierInput,
    ClassifierInputConfig,
    build_classifier_inputs,
)
from smtmwe.neural.preprocessing.batches import batch_by_length
from smtmwe.storage import archive
from smtmwe.storage.archive import FileAttachment
from smtmwe.storage.files import AnyPath
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.text.languages import select_by_language

ANY_LANGUAGE = "*"
"""The key of a model that was trained on all languages together."""
_MAX_PREDICTION_BATCH_TOKENS = 2000

EncodedExample = dict[str, list[int]]
"""The encoder's inputs for one example, and `expression_mask`: 1 for the expression's tokens."""


@dataclass(frozen=True)
class StoredIdiomaticityClassifier:
    """The value that `idiomaticity train` saves."""

    input_config: ClassifierInputConfig = field(metadata={"stored_as": "layout"})
    model_files_by_language: dict[str, list[FileAttachment]] = field(
        metadata={"stored_as": "models"}
    )
    """The keys are lowercase language codes, or `ANY_LANGUAGE` alone."""
    validation_log: list[dict[str, Any]] = field(metadata={"stored_as": "checks"})
    """The macro F1 on held-out expressions after each epoch."""


class IdiomaticityClassifier(EncoderWithHead):
    """An encoder with a linear head over the expression's mean state and the first token's."""

    def __init__(self, name_or_path: str | Path, input_config: ClassifierInputConfig) -> None:
        """Load the encoder `name_or_path` with a new head. `input_config` formats the examples."""
        super().__init__(name_or_path)
        self.input_config = input_config
        self.head = nn.Linear(2 * self.encoder.config.hidden_size, len(LABELS), device=get_device())

    @classmethod
    def from_files(
        cls, files: list[FileAttachment], input_config: ClassifierInputConfig
    ) -> IdiomaticityClassifier:
        """Return the classifier in `files`, trained with `input_config`, in evaluation mode."""
        with create_temporary_directory() as directory, lock_torch():
            classifier = cls(hub.unpack_model_files(files, directory), input_config).eval()
            classifier.load_head(directory)
        return classifier

    def encode_examples(self, examples: Sequence[IdiomaticityExample]) -> list[EncodedExample]:
        """Return the token ids and masks of each of `examples`."""
        inputs = build_classifier_inputs(examples, self.input_config, self.tokenizer)
        return [
            self._encode_input(classifier_input, example.mwe)
            for example, classifier_input in zip(examples, inputs, strict=True)
        ]

    def _encode_input(self, classifier_input: ClassifierInput, mwe: str) -> EncodedExample:
        second_segment = mwe if self.input_config.has_mwe_segment else None
        encoding = self.tokenizer(
            classifier_input.text, second_segment, return_offsets_mapping=True, truncation=True
        )
        span = classifier_input.char_span
        expression_mask = [
            int(segment_index == 0 and token_start < span.end and span.start < token_end)
            for segment_index, (token_start, token_end) in zip(
                encoding.sequence_ids(), encoding.pop("offset_mapping"), strict=True
            )
        ]
        return {**encoding, "expression_mask": expression_mask}

    def forward(self, batch: Sequence[EncodedExample]) -> Tensor:
        """Return the label logits of each example of `batch`, `(batch_size, 2)`."""
        inputs = self.pad_batch(batch)
        mask = inputs.pop("expression_mask")[..., None]  # (batch_size, max_length, 1)
        states = self.compute_hidden_states(inputs)  # (batch_size, max_length, hidden_size)
        # Both are (batch_size, hidden_size).
        expression_states = (states * mask).sum(1) / mask.sum(1).clamp_min(1)
        first_token_states = states[:, 0]
        return self.head(torch.cat([expression_states, first_token_states], 1))

    @torch.no_grad()
    def predict_idiomatic_probabilities(self, examples: Sequence[EncodedExample]) -> Float64Array:
        """Return the probability that each of `examples` is idiomatic, `(example_count,)`."""
        self.eval()
        probabilities = np.zeros(len(examples))
        for indices in batch_by_length(get_token_counts(examples), _MAX_PREDICTION_BATCH_TOKENS):
            logits = self([examples[index] for index in indices])
            probabilities[indices] = logits.softmax(1)[:, IDIOMATIC_LABEL].cpu().numpy()
        return probabilities


def get_token_counts(examples: Sequence[EncodedExample]) -> np.ndarray:
    """Return the number of tokens in each of `examples`, `(example_count,)`."""
    return np.array([len(example["expression_mask"]) for example in examples], np.int64)


class IdiomaticityPredictor:
    """Classifies each example with the model for its language, which is loaded on first use."""

    def __init__(self, stored_classifier: StoredIdiomaticityClassifier) -> None:
        """Use the models of `stored_classifier`."""
        self._stored_classifier = stored_classifier
        self._loaded_models: dict[str, IdiomaticityClassifier] = {}

    def predict_idiomatic_probabilities(
        self, examples: Sequence[IdiomaticityExample]
    ) -> Float64Array:
        """Return the probability that each of `examples` is idiomatic, `(example_count,)`."""
        indices_by_model_key = defaultdict(list)
        for index, example in enumerate(examples):
            indices_by_model_key[self._select_model_key(example.language)].append(index)
        probabilities = np.zeros(len(examples))
        with lock_torch():
            for model_key, indices in indices_by_model_key.items():
                model = self._load_model(model_key)
                encoded_examples = model.encode_examples([examples[index] for index in indices])
                probabilities[indices] = model.predict_idiomatic_probabilities(encoded_examples)
        return probabilities

    def _load_model(self, model_key: str) -> IdiomaticityClassifier:
        if model_key not in self._loaded_models:
            self._loaded_models[model_key] = IdiomaticityClassifier.from_files(
                self._stored_classifier.model_files_by_language[model_key],
                self._stored_classifier.input_config,
            )
        return self._loaded_models[model_key]

    def _select_model_key(self, language: str) -> str:
        """Return the key of `model_files_by_language` whose model covers `language`."""
        model_keys = {key: key for key in self._stored_classifier.model_files_by_language}
        if model_key := select_by_language(model_keys, language) or model_keys.get(ANY_LANGUAGE):
            return model_key
        raise UserError(
            f"The classifier has models for {', '.join(model_keys)} but none for {language}. "
            "Train one without --per-language."
        )


def load_classifier(directory: AnyPath, digest: str = "") -> StoredIdiomaticityClassifier:
    """Return the classifier that is stored in `directory`.

    `digest` is unused. It makes the hash of a cached step depend on the directory's contents.
    """
    return archive.load_verified_value(StoredIdiomaticityClassifier, Path(directory))
