"""Numbering the printf arguments of a message, so that its translation may reorder them."""

from smtmwe.formats.messages import Message
from smtmwe.text.format_strings import (
    SYNTAX_BY_FLAG,
    DirectiveSpan,
    find_directive_spans,
    is_unnumbered_directive,
)

_NUMBERED_ARGUMENT_FORMATS = frozenset(
    {"awk", "boost", "c", "d", "gcc-internal", "java-printf", "librep"}
    | {"objc", "perl", "php", "ruby", "tcl"}
)
"""The gettext formats in which `%2$s` takes the second argument, in every implementation."""


def add_argument_numbers(message: Message) -> Message | None:
    """Return `message` with `%1$s` for `%s`, or None if its arguments cannot or need not move."""
    if message.format_flag not in _NUMBERED_ARGUMENT_FORMATS or "%m" in message.text:
        return None
    text = message.text
    spans = _find_argument_spans(text, message.format_flag)
    if len(spans) < 2 or SYNTAX_BY_FLAG[message.format_flag].try_parse_signature(text) is None:
        return None
    if not all(_can_number(text[span.start : span.end], message.format_flag) for span in spans):
        return None
    count_placeholder = message.count_placeholder
    for argument_number, span in reversed(list(enumerate(spans, 1))):
        insertion = f"{argument_number}$"
        offset = span.start + len("%")
        text = text[:offset] + insertion + text[offset:]
        if count_placeholder:
            count_offset, count_value = count_placeholder
            if span.start < count_offset:
                count_placeholder = (count_offset + len(insertion), count_value)
    return message._replace(text=text, count_placeholder=count_placeholder)


def remove_redundant_argument_numbers(text: str, format_flag: str) -> str:
    """Return `text` without argument numbers if they are 1, 2, 3 and so on; else unchanged.

    `format_flag` names the syntax of `text`.
    """
    pieces = []
    offset = 0
    for argument_number, span in enumerate(_find_argument_spans(text, format_flag), 1):
        prefix = f"%{argument_number}$"
        if not text.startswith(prefix, span.start):
            return text
        pieces += [text[offset : span.start], "%"]
        offset = span.start + len(prefix)
    return "".join(pieces) + text[offset:]


def _find_argument_spans(text: str, format_flag: str) -> list[DirectiveSpan]:
    return [span for span in find_directive_spans(text, format_flag) if span.takes_argument]


def _can_number(directive: str, format_flag: str) -> bool:
    """Return whether `directive` takes just the next argument, with a number allowed after `%`."""
    has_star_or_bars = "*" in directive or directive.startswith("%|")
    return not has_star_or_bars and is_unnumbered_directive(directive, format_flag)
