"""Model and training hyperparameters, and their presets."""

from dataclasses import dataclass, field, replace

_MAX_GUIDED_EPOCH_COUNT = 12
_MIN_GUIDED_UPDATE_COUNT = 50
_MIN_GUIDED_VOCABULARY_SIZE = 500
_MAX_GUIDED_DROPOUT = 0.25
_DROPOUT_PER_REPEATED_EPOCH = 0.04
_BATCH_TOKENS_PER_CORPUS_TOKEN = 1.5
"""An estimate of the subwords and padding that one corpus token occupies in a batch."""


@dataclass(frozen=True)
class ModelConfig:
    """The architecture and size of a network that is trained from scratch."""

    architecture: str
    """`transformer`, `bilstm`, `lstm` or `lstm-from-transformer`."""
    vocabulary_size: int = field(metadata={"stored_as": "subwords"})
    """The number of subwords, which the source and target share."""
    embedding_size: int = field(metadata={"stored_as": "width"})
    layer_count: int = field(metadata={"stored_as": "layers"})
    """The number of layers in a Transformer's encoder, and in its decoder. LSTMs ignore it."""
    hidden_size: int = field(metadata={"stored_as": "inner"})
    """The size of a Transformer's feed-forward layers, or of an LSTM's state."""
    head_count: int = field(default=4, metadata={"stored_as": "heads"})
    """The number of a Transformer's attention heads."""


@dataclass(frozen=True)
class TrainingConfig:
    """The length, learning rate schedule and regularization of training."""

    update_count: int
    max_batch_tokens: int
    """The limit on the subwords of a batch's longer side, padding included."""
    learning_rate: float
    """The peak learning rate, at the end of the warm-up."""
    dropout: float = 0.0
    subword_dropout: float = 0.0
    """The probability of skipping a BPE merge."""
    label_smoothing: float = 0.1
    warmup_fraction: float = 0.1
    """The fraction of the updates during which the learning rate rises."""
    final_learning_rate_fraction: float = 0.05
    """The learning rate of the last update, as a fraction of `learning_rate`."""
    validation_count: int = 12
    """How many times the dev set is scored and a checkpoint is saved."""
    max_stale_validations: int = 3
    """Training stops after this many consecutive validations with a dev loss above the best."""

    def compute_learning_rate(self, update_number: int) -> float:
        """Return the learning rate for the 1-based `update_number`: linear warm-up, then decay."""
        warmup_updates = max(1, round(self.warmup_fraction * self.update_count))
        decay_updates = max(1, self.update_count - warmup_updates)
        decay_progress = (update_number - warmup_updates) / decay_updates
        warmup_factor = update_number / warmup_updates
        decay_factor = 1 - (1 - self.final_learning_rate_fraction) * decay_progress
        return self.learning_rate * min(warmup_factor, decay_factor)


def get_preset_configs(preset_name: str, architecture: str) -> tuple[ModelConfig, TrainingConfig]:
    """Return the hyperparameters of `architecture` for `preset_name`, `laptop` or `gpu`."""
    is_recurrent = architecture != "transformer"
    if preset_name == "gpu":
        model_config = ModelConfig(
            architecture,
            vocabulary_size=8000,
            embedding_size=256,
            layer_count=4,
            hidden_size=512 if is_recurrent else 1024,
        )
        return model_config, TrainingConfig(
            update_count=20_000,
            max_batch_tokens=4096,
            learning_rate=2e-3,
            dropout=0.3,
            subword_dropout=0.1,
            validation_count=40,
            max_stale_validations=8,
        )
    model_config = ModelConfig(
        architecture,
        vocabulary_size=5000,
        embedding_size=256,
        layer_count=3,
        hidden_size=256 if is_recurrent else 512,
    )
    if is_recurrent:
        return model_config, TrainingConfig(
            update_count=3000, max_batch_tokens=1536, learning_rate=4e-3, dropout=0.2
        )
    return model_config, TrainingConfig(
        update_count=4000, max_batch_tokens=1536, learning_rate=2e-3, dropout=0.15
    )


def compute_guided_configs(
    preset_name: str, target_token_count: int
) -> tuple[ModelConfig, TrainingConfig]:
    """Return a guided Transformer's hyperparameters for `preset_name`, scaled to the corpus.

    A corpus with a small `target_token_count` is trained on for more epochs, so it gets a smaller
    vocabulary and more dropout.
    """
    model_config, training_config = get_preset_configs(preset_name, "transformer")
    if preset_name == "laptop":
        model_config = replace(model_config, embedding_size=192, layer_count=2)
        training_config = TrainingConfig(
            update_count=4000,
            max_batch_tokens=800,
            learning_rate=2e-3,
            validation_count=4,
            max_stale_validations=2,
        )
    token_budget = training_config.update_count * training_config.max_batch_tokens
    tokens_per_epoch = _BATCH_TOKENS_PER_CORPUS_TOKEN * target_token_count
    epoch_count = min(token_budget / tokens_per_epoch, _MAX_GUIDED_EPOCH_COUNT)
    total_tokens = _BATCH_TOKENS_PER_CORPUS_TOKEN * epoch_count * target_token_count
    update_count = round(total_tokens / training_config.max_batch_tokens)
    dropout = max(_DROPOUT_PER_REPEATED_EPOCH * (epoch_count - 1), 0)
    training_config = replace(
        training_config,
        update_count=max(update_count, _MIN_GUIDED_UPDATE_COUNT),
        dropout=min(dropout, _MAX_GUIDED_DROPOUT),
        subword_dropout=0,
    )
    vocabulary_size = max(round(4 * target_token_count**0.5), _MIN_GUIDED_VOCABULARY_SIZE)
    vocabulary_size = min(vocabulary_size, model_config.vocabulary_size)
    return replace(model_config, vocabulary_size=vocabulary_size), training_config
