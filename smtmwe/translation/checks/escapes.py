"""The check of escaped quotes."""

from collections.abc import Iterator

from smtmwe.translation.checks.base import Check, CheckContext
from smtmwe.translation.masking.quote_escapes import find_bare_quotes


class QuoteEscapeCheck(Check):
    """Where the source escapes its quotes, as Android requires, the translation must too."""

    id = "escape"

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the unescaped quotes in the translation of `context`."""
        if not context.needs_quote_escapes:
            return
        translation = context.raw_target
        # Android also accepts apostrophes in a text that is enclosed in quotation marks.
        is_enclosed = len(translation) > 1 and translation[0] == translation[-1] == '"'
        quotes = sorted(set(find_bare_quotes(translation)))
        if quotes and not is_enclosed:
            yield f"{' '.join(quotes)} needs a backslash"
