"""The check for characters that an engine could not generate."""

from collections.abc import Iterator

from smtmwe.translation.checks.base import Check, CheckContext
from smtmwe.translation.types import REPLACEMENT_CHARACTER


class CharacterCheck(Check):
    """A translation must not have U+FFFD, unless its source has it."""

    id = "character"

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield one detail if the translation of `context` introduces U+FFFD."""
        if REPLACEMENT_CHARACTER in context.target and REPLACEMENT_CHARACTER not in context.source:
            yield "one could not be written"
