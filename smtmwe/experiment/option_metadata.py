"""How a command option is declared: its metadata, its value types and the base model.

The help text, the YAML configuration and the rejection of unused options all read
`OptionMetadata`. `smtmwe --help` imports this module, so it must not import NumPy.
"""

from dataclasses import dataclass
from enum import Enum, auto, unique
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from smtmwe.errors import UserError


def _wrap_scalar(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


type OneOrMany[T] = Annotated[list[T], BeforeValidator(_wrap_scalar)]
LanguageCode = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*(@[A-Za-z]+)?$")]
PositiveInteger = Annotated[int, Field(ge=1)]
FractionValue = Annotated[float, Field(ge=0, le=1)]


@unique
class HelpGroup(Enum):
    """The sections of `smtmwe run --help`, in display order. Each value is a heading."""

    BASIC = "Basic options"
    CORPUS = "Corpus"
    DICTIONARY = "Dictionary"
    MERGING = "Joining"
    SCORING = "Scoring"
    ENGINES = "Engines"
    NEURAL = "Neural models"
    FINE_TUNING = "Fine-tuning"
    IDIOMS = "Idioms and chat models"
    EXECUTION = "Computing"


class PathKind(Enum):
    """Whether an option's value is a path, which is resolved against a base directory."""

    NOT_A_PATH = auto()
    PATH = auto()
    PATH_OR_OPUS_NAME = auto()
    """A path, unless the value has the form `opus:NAME`."""
    PATH_OR_NAME = auto()
    """A path if it exists, and otherwise the name of a tagger, a pattern set or a model."""


@unique
class Requirement(Enum):
    """A condition on a run's options, without which an option has no effect.

    Each value completes "it needs ..." in the error message. `option_validation.py` evaluates the
    conditions, and reports violations in this order.
    """

    OPUS_CORPUS = "--data opus:NAME"
    AUTOMATIC_SPLIT = "a dev or test set that is split off from the training corpus"
    AUTOMATIC_DEV_SPLIT = "a dev set that is split off from the training corpus"
    AUTOMATIC_TEST_SPLIT = "a test set that is split off from the training corpus"
    TRAINED_BASELINE = "a baseline that the run trains (not --baseline-model or a pretrained model)"
    PHRASE_BASED_MODEL = "a phrase-based --engine, or a --strategy with phrase tables"
    PHRASE_BASED_ENGINE = "a phrase-based --engine"
    EMBEDDED_ENGINE = "--engine embedded"
    TUNING_RUNS = "a phrase-based --engine (for neural systems, use --neural-runs)"
    MOSES_ENGINE = "--engine moses"
    DICTIONARY = "a --strategy other than baseline"
    LEARNED_DICTIONARY = "a --strategy that builds a dictionary, and no --dictionary"
    LARGE_DICTIONARY = "--strategy retrain-large"
    DEFAULT_COLLOCATIONS = "--strategy concat, concat-all or a hybrid"
    STRONG_COLLOCATIONS = "--strategy concat-strong"
    COLLOCATION_MERGER = "a --strategy that merges collocations"
    FREQUENT_COLLOCATIONS = "--strategy concat-frequent"
    COLLOCATIONS = "a --strategy that uses collocations"
    GLOSSARY = "--glossary"
    NEURAL_ENGINE = "--engine neural or --strategy combined"
    NEURAL_SEARCH = "a neural model other than chat"
    NEURAL_TRAINING = "a neural model that is trained from scratch"
    PRETRAINED_MODEL = "a pretrained model"
    FINE_TUNING = "--fine-tune"
    IDIOM_LIST = "--idiomaticity, --fine-tune or an augment strategy"
    AUGMENTATION = "--strategy augment or augment-slots"
    CHAT_MODEL = "--strategy augment or --compare-neural chat"
    CHAT_SERVER = "--chat-address"


@dataclass(frozen=True, kw_only=True)
class OptionMetadata:
    """What an option declares besides its type, default and description."""

    group: HelpGroup | None = None
    """The section of `smtmwe run --help`. Every option of `smtmwe run` has one."""
    rank: int | None = None
    """The position within `group`. Options without a rank follow, in declaration order."""
    short_flag: str | None = None
    path_kind: PathKind = PathKind.NOT_A_PATH
    requires: Requirement | None = None
    """`smtmwe run` rejects a non-default value unless this holds. Other commands ignore it."""
    affects_results: bool = True
    """If false, the option is omitted from a run's `config.yaml`."""


def declare_option(
    default: Any,
    description: str,
    *,
    group: HelpGroup | None = None,
    rank: int | None = None,
    short_flag: str | None = None,
    path_kind: PathKind = PathKind.NOT_A_PATH,
    requires: Requirement | None = None,
    affects_results: bool = True,
    **constraints: Any,
) -> Any:
    """Return a Pydantic field with `default` and the help text `description`.

    `constraints` are Pydantic's, such as `le` and `min_length`. The other keyword arguments are
    the fields of `OptionMetadata`.
    """
    metadata = OptionMetadata(
        group=group,
        rank=rank,
        short_flag=short_flag,
        path_kind=path_kind,
        requires=requires,
        affects_results=affects_results,
    )
    field = Field(default, description=description, **constraints)
    field.metadata.append(metadata)
    return field


def format_flag(option_name: str) -> str:
    """Return the command-line flag for `option_name`, such as `--dev-size` for `dev_size`."""
    return f"--{option_name.replace('_', '-')}"


class CommandOptions(BaseModel):
    """The base of every command's options. Each field is a flag, a keyword and a YAML key."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    jobs: PositiveInteger | None = declare_option(
        None,
        "Number of threads; by default, all cores. Results do not depend on it.",
        group=HelpGroup.BASIC,
        affects_results=False,
    )

    @classmethod
    def get_option_metadata(cls) -> dict[str, OptionMetadata]:
        """Return the metadata of each option by name, in declaration order."""
        return {
            name: annotation
            for name, field in cls.model_fields.items()
            for annotation in field.metadata
            if isinstance(annotation, OptionMetadata)
        }

    @classmethod
    def from_values(cls, values: dict[str, Any], locations: dict[str, str] | None = None) -> Self:
        """Validate `values`, keyed by option name. Raise `UserError` for the first invalid one.

        `locations` maps a name to the file and line that set it. The error message identifies
        any other option by its flag.
        """
        try:
            return cls(**values)
        except ValidationError as validation_error:
            error = validation_error.errors()[0]
            name = str(error["loc"][0])
            location = (locations or {}).get(name, format_flag(name))
            if error["type"] == "extra_forbidden":
                raise UserError(
                    f"{location} is not an option. See --help for the valid options."
                ) from None
            description = cls.model_fields[name].description
            raise UserError(
                f"{location} cannot be {error['input']!r}. {error['msg']}. ({description})"
            ) from None
