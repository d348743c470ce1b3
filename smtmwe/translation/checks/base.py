"""The base class of checks, the input that they share, and the issues that they report."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple

from smtmwe.formats.messages import Message
from smtmwe.text.code_comparison import iterate_comparable_codes
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.masking.accelerators import (
    extract_pair_accelerator,
    strip_target_accelerator,
)
from smtmwe.translation.masking.character_references import decode_references
from smtmwe.translation.masking.markup import (
    ParsedMarkup,
    find_codes_outside_emphasis,
    has_markup_characters,
    parse_markup,
)
from smtmwe.translation.masking.quote_escapes import needs_quote_escapes, unescape_quotes


class Severity(StrEnum):
    """What an issue means for the use of a translation."""

    ERROR = "error"
    """The translation is broken, so it is not written to a catalog."""
    WARNING = "warning"
    """The translation may be right. It is written, with a comment for the reviewer."""


class CheckIssue(NamedTuple):
    """One problem that a check has found in a translation."""

    kind: str
    """The ID of the check."""
    severity: Severity
    detail: str

    @property
    def is_error(self) -> bool:
        """Whether it is more severe than a warning."""
        return self.severity is Severity.ERROR

    def __str__(self) -> str:
        """Return `kind: detail`, as commands print it and run directories store it."""
        return f"{self.kind}: {self.detail}"


class CodeText(NamedTuple):
    """An inline code as it is written."""

    text: str
    kind: str


class CheckContext:
    """A source and its translation, with the parses that several checks need, computed once."""

    def __init__(
        self,
        message: Message,
        translation: str,
        language_pair: LanguagePair,
        can_omit_placeholder: bool = False,
    ) -> None:
        """With `can_omit_placeholder`, `translation` may lack placeholders and numbers."""
        self.format_flag = message.format_flag
        self.form_constraints = message.form_constraints
        self.language_pair = language_pair
        self.can_omit_placeholder = can_omit_placeholder
        self.length_limits = message.length_limits
        self.needs_quote_escapes = needs_quote_escapes(message)
        self.raw_target = translation
        source = decode_references(message.text, self.format_flag)
        translation = decode_references(translation, self.format_flag)
        if self.needs_quote_escapes:
            source = unescape_quotes(source)
            translation = unescape_quotes(translation)
        self.target_with_accelerator = translation
        # `source` and `target` have no accelerators, and their character references are decoded.
        self.source, self.accelerator = extract_pair_accelerator(
            source, translation, language_pair, message.accelerator_markers
        )
        self.target = translation
        if self.accelerator:
            marker = self.accelerator.marker
            self.target = strip_target_accelerator(translation, marker, self.source)
        self.has_markup = has_markup_characters(self.source) or has_markup_characters(self.target)

    @cached_property
    def source_codes(self) -> list[CodeText]:
        """The inline codes of the source."""
        return _list_codes(self.source, self.format_flag)

    @cached_property
    def target_codes(self) -> list[CodeText]:
        """The inline codes of the translation."""
        return _list_codes(self.target, self.format_flag)

    @cached_property
    def source_markup(self) -> ParsedMarkup:
        """The markup tokens of the source."""
        return parse_markup(self.source, self.format_flag)

    @cached_property
    def target_markup(self) -> ParsedMarkup:
        """The markup tokens of the translation."""
        return parse_markup(self.target, self.format_flag)


class Check(ABC):
    """One test of a translation against its source."""

    id: ClassVar[str]
    """The kind of its issues, as users see it."""
    severity: ClassVar[Severity] = Severity.ERROR
    needs_markup: ClassVar[bool] = False
    """Whether it is skipped when neither text can have inline codes or pairs."""

    @abstractmethod
    def find_problems(self, context: CheckContext) -> Iterable[str | CheckIssue]:
        """Return each issue in the translation of `context`: its detail, if it has `severity`."""

    def build_warning(self, detail: str) -> CheckIssue:
        """Return a warning with `detail`, for a difference that a translator may have intended."""
        return CheckIssue(self.id, Severity.WARNING, detail)


def describe_changes(lost: Sequence[str], added: Sequence[str]) -> str:
    """Return a detail such as `lost %s; added %d`, or "" if `lost` and `added` are empty."""
    clauses = []
    if lost:
        clauses.append(f"lost {' '.join(lost)}")
    if added:
        clauses.append(f"added {' '.join(added)}")
    return "; ".join(clauses)


def _list_codes(text: str, format_flag: str) -> list[CodeText]:
    codes = find_codes_outside_emphasis(text, format_flag)
    return [CodeText(*code) for code in iterate_comparable_codes(text, codes, format_flag)]
