"""The format strings that gettext's flags name: their directives and their arguments."""

from smtmwe.text.format_strings.base import DirectiveSpan
from smtmwe.text.format_strings.table import (
    FORMAT_FLAGS,
    SYNTAX_BY_FLAG,
    escape_literal_text,
    find_directive_spans,
    is_unnumbered_directive,
    list_format_flags,
)

__all__ = [
    "FORMAT_FLAGS",
    "SYNTAX_BY_FLAG",
    "DirectiveSpan",
    "escape_literal_text",
    "find_directive_spans",
    "is_unnumbered_directive",
    "list_format_flags",
]
