"""The check that a translation is within the length limit of its message."""

from collections.abc import Iterator

from smtmwe.formats.messages import LengthLimit
from smtmwe.text.inline_codes import ICU_KIND, TAG_KIND, VARIABLE_KIND, find_inline_codes
from smtmwe.translation.checks.base import Check, CheckContext, Severity


class LengthCheck(Check):
    """A translation should not exceed a limit such as XLIFF's `maxwidth`."""

    id = "length"
    severity = Severity.WARNING

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the length of the translation of `context` for each limit that it exceeds."""
        for limit in context.length_limits:
            length = _measure_length(context.target, context.format_flag, limit)
            if length > limit.max_length:
                unit_name = "bytes" if limit.is_in_bytes else "characters"
                yield f"{length} {unit_name}; the limit is {limit.max_length}"


def _measure_length(text: str, format_flag: str, limit: LengthLimit) -> int:
    """Return the length of `text` in the unit of `limit`.

    Tags take no space, and the length of a variable or a choice is unknown, so none is counted.
    """
    for code in reversed(find_inline_codes(text, format_flag)):
        if code.kind in (TAG_KIND, VARIABLE_KIND, ICU_KIND):
            text = text[: code.start] + text[code.end :]
    return len(text.encode()) if limit.is_in_bytes else len(text)
