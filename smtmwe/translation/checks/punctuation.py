"""The check that `¿` and `¡` are paired with `?` and `!`."""

from collections.abc import Iterator

from smtmwe.translation.checks.base import Check, CheckContext, Severity
from smtmwe.translation.inverted_marks import (
    find_unclosed_marks,
    find_unopened_marks,
    has_inverted_mark,
    has_marks,
    requires_inverted_marks,
)


class InvertedMarkCheck(Check):
    """An inverted mark must be closed. In Spanish, a closing mark must also be opened.

    It is a warning, since the translation still works and keeps its meaning.
    """

    id = "punctuation"
    severity = Severity.WARNING

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the unpaired marks in the translation of `context`, unless it is the source."""
        if not has_marks(context.target) or context.target == context.source:
            return
        is_required = requires_inverted_marks(context.language_pair.target)
        if not (is_required or has_inverted_mark(context.target)):
            return
        marks = find_unclosed_marks(context.target_markup)
        if marks and find_unclosed_marks(context.source_markup):
            return  # The source mentions the character, or is a part of a sentence.
        if is_required:
            marks += find_unopened_marks(context.target_markup)
        if marks:
            yield f"{' '.join(marks)} has no partner"
