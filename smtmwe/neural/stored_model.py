"""The stored form of a neural translator."""

from dataclasses import dataclass, field

from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.neural.config import ModelConfig
from smtmwe.storage.archive import FileAttachment


@dataclass(frozen=True)
class PromptConfig:
    """The inputs that select a pretrained model's translation direction."""

    source_prefix: str = field(metadata={"stored_as": "prefix"})
    """The text that is prepended to each source sentence."""
    language_codes: tuple[str, ...] = field(metadata={"stored_as": "codes"})
    """A multilingual model's codes for the source and target languages. Otherwise empty."""


@dataclass(frozen=True)
class NeuralModel:
    """The files and settings from which a neural translator is loaded."""

    files: list[FileAttachment]
    """The weights in safetensors format, and the tokenizer."""
    model_config: ModelConfig | None = field(default=None, metadata={"stored_as": "shape"})
    """Set only for a network that was trained from scratch."""
    merger: BilingualMerger | None = field(default=None, metadata={"stored_as": "joining"})
    """Merges MWEs into single tokens, if the network was trained on merged text."""
    prompt_config: PromptConfig | None = field(default=None, metadata={"stored_as": "direction"})
    """Set only for a Hugging Face model."""
    validation_log: list[dict[str, float]] = field(
        default_factory=list, metadata={"stored_as": "checks"}
    )
    """For each validation during training: `update`, `train_loss`, `dev_loss` and `dev_bleu`."""
