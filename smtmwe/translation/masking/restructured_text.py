"""What reStructuredText requires of the text around its inline markup."""

import re
import unicodedata

from smtmwe.text.code_syntaxes import RST_LITERAL, RST_REFERENCE, RST_ROLE, RST_SUBSTITUTION

LITERAL_BLOCK_MARKER = "::"
"""At the end of a paragraph, it makes the next one a block of code."""

_INLINE_MARKUP_PATTERN = re.compile(
    rf"{RST_ROLE}|{RST_LITERAL}|{RST_REFERENCE}|{RST_SUBSTITUTION}"
    r"|\*\*[^*\s][^*\n]{0,500}\*\*|\*[^*\s][^*\n]{0,500}\*"
)
_UNAMBIGUOUS_MARKUP_PATTERN = re.compile(r":`|``|`_|\]_(?!\w)|(?<!\S)\|\w{1,60}\|(?!\w)")
_INTERPRETED_TEXT_PATTERN = re.compile(r"`[^`\s][^`]{0,500}`|\\`")
_VALID_ASCII_PREDECESSORS = "-:/'\"<([{"
_VALID_ASCII_SUCCESSORS = "-.,:;!?\\/'\")]}>"


def has_delimited_markup(text: str) -> bool:
    """Return whether `text` has reStructuredText's inline markup, all of it validly delimited."""
    return bool(_UNAMBIGUOUS_MARKUP_PATTERN.search(text)) and not find_undelimited_markup(text)


def find_undelimited_markup(text: str) -> list[str]:
    """Return the inline markup of `text` that touches a word, and so is shown as it is typed."""
    return [
        match[0] for match in _INLINE_MARKUP_PATTERN.finditer(text) if _find_missing_spaces(match)
    ]


def delimit_markup(text: str) -> str:
    """Return `text` with a space wherever inline markup touches a word or other markup."""
    offsets = {
        offset
        for match in _INLINE_MARKUP_PATTERN.finditer(text)
        for offset in _find_missing_spaces(match)
    }
    for offset in sorted(offsets, reverse=True):
        text = f"{text[:offset]} {text[offset:]}"
    return text


def has_stray_backtick(text: str) -> bool:
    """Return whether `text` has a backtick outside all inline markup."""
    return "`" in _INTERPRETED_TEXT_PATTERN.sub("", _INLINE_MARKUP_PATTERN.sub("", text))


def has_literal_block_marker(text: str) -> bool:
    """Return whether `text` ends with LITERAL_BLOCK_MARKER."""
    return text.endswith(LITERAL_BLOCK_MARKER) and not text.endswith(":::")


def restore_literal_block_marker(translation: str, source: str) -> str:
    """Return `translation` with LITERAL_BLOCK_MARKER in place of its final colon.

    A space before the final colon of `source` stays, because it hides the marker from readers.
    """
    space = " " if source.endswith(" :") else ""
    return translation.rstrip(" \xa0\u202f:：") + space + LITERAL_BLOCK_MARKER


def _find_missing_spaces(markup: re.Match[str]) -> list[int]:
    """Return the offsets at the two ends of `markup` where it needs a space and has none."""
    start, end = markup.span()
    offsets = []
    if not _is_delimiter(markup.string[start - 1 : start], _VALID_ASCII_PREDECESSORS):
        offsets.append(start)
    if not _is_delimiter(markup.string[end : end + 1], _VALID_ASCII_SUCCESSORS):
        offsets.append(end)
    return offsets


def _is_delimiter(character: str, ascii_delimiters: str) -> bool:
    """Whether `character` is empty, whitespace, in `ascii_delimiters` or non-ASCII punctuation."""
    if not character.strip():
        return True
    if character.isascii():
        return character in ascii_delimiters
    return unicodedata.category(character).startswith("P")
