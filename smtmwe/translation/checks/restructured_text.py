"""The check of reStructuredText's inline markup."""

from collections.abc import Iterator

from smtmwe.translation.checks.base import Check, CheckContext
from smtmwe.translation.masking.restructured_text import (
    find_undelimited_markup,
    has_delimited_markup,
    has_stray_backtick,
)


class RestructuredTextCheck(Check):
    """The roles, literals and emphasis of a translation must be recognizable to Sphinx."""

    id = "rst"
    needs_markup = True

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the markup in the translation of `context` that would be shown as typed."""
        if not has_delimited_markup(context.source):
            return
        if undelimited_markup := find_undelimited_markup(context.target):
            yield f"{' '.join(undelimited_markup)} needs a space before or after it"
        if has_stray_backtick(context.target) and not has_stray_backtick(context.source):
            yield "` has no partner"
