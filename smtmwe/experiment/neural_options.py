"""The options of `smtmwe run` for neural models, fine-tuning, augmentation and chat models."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from smtmwe.experiment.option_metadata import (
    CommandOptions,
    HelpGroup,
    OneOrMany,
    PathKind,
    PositiveInteger,
    Requirement,
    declare_option,
)

NEURAL_ARCHITECTURES = ("transformer", "bilstm", "lstm", "lstm-from-transformer")
"""The models that are trained from scratch."""
BUILTIN_MODEL_NAMES = (*NEURAL_ARCHITECTURES, "chat")
"""Any other value of `--neural-model` or `--compare-neural` names a pretrained model."""
_MODEL_CHOICES_HELP = f"{', '.join(BUILTIN_MODEL_NAMES)}, or a Hugging Face name or directory"


class NeuralOptions(CommandOptions):
    """Options for neural models, fine-tuning, augmentation and chat models."""

    compare_neural: OneOrMany[str] = declare_option(
        [],
        f"Add a neural system to the comparison: {_MODEL_CHOICES_HELP}. Repeatable.",
        group=HelpGroup.NEURAL,
        path_kind=PathKind.PATH_OR_NAME,
    )
    neural_model: str = declare_option(
        "transformer",
        f"The model for --engine neural: {_MODEL_CHOICES_HELP}.",
        group=HelpGroup.NEURAL,
        path_kind=PathKind.PATH_OR_NAME,
        requires=Requirement.NEURAL_ENGINE,
    )
    neural_preset: Literal["laptop", "gpu"] = declare_option(
        "laptop",
        "The preset for model size and training length.",
        group=HelpGroup.NEURAL,
        requires=Requirement.NEURAL_TRAINING,
    )
    neural_updates: PositiveInteger | None = declare_option(
        None,
        "Maximum number of training updates; overrides the preset.",
        group=HelpGroup.NEURAL,
        requires=Requirement.NEURAL_TRAINING,
    )
    neural_runs: PositiveInteger = declare_option(
        1,
        "Number of training runs for each neural system.",
        group=HelpGroup.NEURAL,
        requires=Requirement.NEURAL_TRAINING,
    )
    neural_prefix: str | None = declare_option(
        None,
        "Text to prepend to each source sentence for a pretrained model.",
        group=HelpGroup.NEURAL,
        requires=Requirement.PRETRAINED_MODEL,
    )
    neural_codes: Annotated[str, Field(pattern=r"^[\w-]+,[\w-]+$")] | None = declare_option(
        None,
        "A multilingual model's source and target language codes, as in eng_Latn,lvs_Latn.",
        group=HelpGroup.NEURAL,
        requires=Requirement.PRETRAINED_MODEL,
    )
    beam: PositiveInteger = declare_option(
        5,
        "Beam size for neural decoding.",
        group=HelpGroup.NEURAL,
        requires=Requirement.NEURAL_SEARCH,
        le=100,
    )
    train_size: OneOrMany[PositiveInteger] = declare_option(
        [],
        "Also train each baseline on a sample of this many pairs. Repeatable.",
        group=HelpGroup.NEURAL,
        requires=Requirement.TRAINED_BASELINE,
    )

    fine_tune: bool = declare_option(
        False,
        "Fine-tune the neural baseline on MWE sentences, sweeping data size and updates.",
        group=HelpGroup.FINE_TUNING,
    )
    mwe_train: OneOrMany[Path] = declare_option(
        [],
        "Pairs to fine-tune on; by default, selected from the training corpus. Repeatable.",
        group=HelpGroup.FINE_TUNING,
        path_kind=PathKind.PATH,
        requires=Requirement.FINE_TUNING,
    )
    fine_tune_steps: OneOrMany[PositiveInteger] = declare_option(
        [100, 200, 400],
        "Number of updates after which a checkpoint is scored. Repeatable.",
        group=HelpGroup.FINE_TUNING,
        requires=Requirement.FINE_TUNING,
        min_length=1,
    )
    fine_tune_share: OneOrMany[Annotated[float, Field(gt=0, le=1)]] = declare_option(
        [0.2, 1.0],
        "Fraction of the MWE sentences to fine-tune on. Repeatable.",
        group=HelpGroup.FINE_TUNING,
        requires=Requirement.FINE_TUNING,
        min_length=1,
    )
    fine_tune_rate: float = declare_option(
        3e-4,
        "The learning rate for fine-tuning.",
        group=HelpGroup.FINE_TUNING,
        requires=Requirement.FINE_TUNING,
        gt=0,
        le=1,
    )
    replay: float = declare_option(
        1.0,
        "Number of general training pairs to mix in for each MWE pair.",
        group=HelpGroup.FINE_TUNING,
        requires=Requirement.FINE_TUNING,
        ge=0,
        le=100,
    )

    idioms: Path | None = declare_option(
        None,
        "A list of idioms and their translations; by default, the dictionary.",
        group=HelpGroup.IDIOMS,
        rank=1,
        path_kind=PathKind.PATH,
        requires=Requirement.IDIOM_LIST,
    )
    idiom_count: PositiveInteger = declare_option(
        100,
        "Number of idioms to augment, most frequent first.",
        group=HelpGroup.IDIOMS,
        rank=2,
        requires=Requirement.AUGMENTATION,
    )
    idiom_sentences: PositiveInteger = declare_option(
        20,
        "Number of sentence pairs to generate for each idiom.",
        group=HelpGroup.IDIOMS,
        rank=3,
        requires=Requirement.AUGMENTATION,
        le=10_000,
    )
    chat_model: str | None = declare_option(
        None,
        "A Hugging Face chat model, or the name of a model at --chat-address.",
        group=HelpGroup.IDIOMS,
        path_kind=PathKind.PATH_OR_NAME,
        requires=Requirement.CHAT_MODEL,
    )
    chat_address: Annotated[str, Field(pattern=r"^https?://[^@\s?]+$")] | None = declare_option(
        None,
        "URL of an OpenAI-compatible server to send text to. Set its key in $SMTMWE_API_KEY.",
        group=HelpGroup.IDIOMS,
        requires=Requirement.CHAT_MODEL,
    )
    chat_timeout: float = declare_option(
        60,
        "Timeout for each chat request, in seconds.",
        group=HelpGroup.IDIOMS,
        requires=Requirement.CHAT_SERVER,
        gt=0,
        le=86_400,
    )
    idiomaticity: Path | None = declare_option(
        None,
        "An idiomaticity classifier. Literal uses are not merged and get no glossary term.",
        group=HelpGroup.IDIOMS,
        rank=4,
        path_kind=PathKind.PATH,
    )
