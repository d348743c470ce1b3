"""The result of translating one message, and its conversion for storage."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from smtmwe.translation.checks.base import CheckIssue
from smtmwe.translation.types import StoredTranslations

_STORED_SCORE_DECIMALS = 4


class Origin(StrEnum):
    """Where a translation came from. The values appear in JSON output and in run directories."""

    MACHINE = "machine"
    MEMORY = "memory"
    """An exact match."""
    ADAPTED = "adapted"
    """A memory entry whose codes, numbers, accelerator or final punctuation were changed."""
    REPAIRED = "repaired"
    """A machine translation that uses fragments of a fuzzy match."""
    SOURCE = "source"
    """A copy of the source, which has no words."""
    FAILED = "failed"
    """No translation: for one of the sentences, no hypothesis was valid. The text is empty."""

    @property
    def is_from_memory(self) -> bool:
        """Whether the whole translation comes from the memory, and no engine was involved."""
        return self in (Origin.MEMORY, Origin.ADAPTED)


class TranslatedPhrase(NamedTuple):
    """One phrase of the engine's derivation."""

    origin: str
    """What supplied it, such as the name of a phrase table, `glossary` or `copied`."""
    text: str
    """Its unescaped tokens, separated by spaces."""


@dataclass(frozen=True, kw_only=True, slots=True)
class TranslationResult:
    """The translation of one message, and what is known about it."""

    text: str
    origin: Origin
    match_percentage: int | None = None
    """The similarity of the memory match that it uses, if any. Only an exact match has 100."""
    model_score: float | None = None
    """The sum over its decoded sentences, or None if no engine scored it."""
    terms_used: Sequence[str] = ()
    """The forms of glossary terms that it contains, sentence by sentence and then by ICU branch."""
    phrases: Sequence[TranslatedPhrase] = ()
    """The phrases of its sentences, outside ICU branches."""
    issues: Sequence[CheckIssue] = ()

    @property
    def has_errors(self) -> bool:
        """Whether any of its issues is more severe than a warning."""
        return any(issue.is_error for issue in self.issues)


def to_stored_translations(results: Sequence[TranslationResult]) -> StoredTranslations:
    """Return `results` in the form that run directories store and that evaluation reads."""
    return StoredTranslations(
        lines=[result.text for result in results],
        phrases=[
            [f"{phrase.origin}\t{phrase.text}" for phrase in result.phrases] for result in results
        ],
        origins=[result.origin.value for result in results],
        scores=[_to_stored_score(result) for result in results],
        issues=[list(map(str, result.issues)) for result in results],
        match_percentages=[result.match_percentage or 0 for result in results],
        terms_used=[list(result.terms_used) for result in results],
    )


def _to_stored_score(result: TranslationResult) -> float | None:
    if result.origin in (Origin.SOURCE, Origin.FAILED):
        return 0
    if result.model_score is None:
        return None
    return round(result.model_score, _STORED_SCORE_DECIMALS)
