"""Android's escapes: a backslash before each apostrophe and quotation mark outside tags."""

import re

from smtmwe.formats.conventions import has_escaped_quotes
from smtmwe.formats.messages import Message

_TAG = r"</?[A-Za-z][^<>]{0,2000}>"
_BARE_QUOTE_PATTERN = re.compile(rf"""{_TAG}|\\.|(?P<quote>['"])""")
_ESCAPED_QUOTE_PATTERN = re.compile(rf"""{_TAG}|\\(?P<quote>['"])|\\.""")


def needs_quote_escapes(message: Message) -> bool:
    """Return whether the translation of `message` must escape its quotes.

    It need not if the source has unescaped ones, which are then syntax, as in `"  padded"`.
    """
    is_escaping = message.conventions.escapes_quotes or has_escaped_quotes(message.text)
    return is_escaping and not find_bare_quotes(message.text)


def find_bare_quotes(text: str) -> list[str]:
    """Return the unescaped quotes of `text`."""
    return [quote for quote in _BARE_QUOTE_PATTERN.findall(text) if quote]


def escape_quotes(text: str) -> str:
    """Return `text` with a backslash before each unescaped quote."""
    return _BARE_QUOTE_PATTERN.sub(
        lambda match: f"\\{match[0]}" if match["quote"] else match[0], text
    )


def unescape_quotes(text: str) -> str:
    """Return `text` without the backslash of each escaped quote."""
    return _ESCAPED_QUOTE_PATTERN.sub(lambda match: match["quote"] or match[0], text)
