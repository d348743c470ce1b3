"""Decoding the character references of a source, such as `&apos;`, and encoding its translation.

A reference that hides syntax is not decoded, and so stays an inline code: one for an ASCII
character other than `&<>"'`, and one whose character would become part of an inline code.
"""

import html
import re
from bisect import bisect_right
from collections.abc import Mapping
from html.entities import name2codepoint
from typing import NamedTuple

from smtmwe.formats.messages import Message
from smtmwe.text.choices import split_icu_branches
from smtmwe.text.inline_codes import ICU_KIND
from smtmwe.translation.masking.markup import find_markup_codes

_REFERENCE_PATTERN = re.compile(
    r"&(?:(?P<name>[A-Za-z][A-Za-z0-9]{0,30})|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
)
_ENTITY_NAMES = frozenset([*name2codepoint, "apos"])
"""Those of HTML 4 and XML. HTML 5 adds names, such as `Del`, that documents define otherwise."""
_REFERENCE_BY_RESERVED_CHARACTER = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_DECODED_ASCII_CHARACTERS = "&<>\"'"

_Span = tuple[int, int]


class ReferenceEncoding(NamedTuple):
    """How a source writes the characters that its translation must encode."""

    source: Message
    """The source before decoding."""
    reference_by_character: Mapping[str, str]

    def encode_text(self, translation: str) -> str:
        """Return `translation` with references, except in the inline codes of `source`."""
        characters = re.escape("".join(self.reference_by_character))
        pattern = re.compile(f"(?!{_REFERENCE_PATTERN.pattern})[{characters}]")
        if not pattern.search(translation):
            return translation
        code_spans = [
            (start, end)
            for start, end in _find_code_spans(translation, self.source.format_flag)
            if translation[start:end] in self.source.text
        ]

        def encode_match(match: re.Match[str]) -> str:
            is_code = _find_enclosing_span(code_spans, match.span()) is not None
            return match[0] if is_code else self.reference_by_character[match[0]]

        return pattern.sub(encode_match, translation)


def decode_references(text: str, format_flag: str = "") -> str:
    """Return `text`, whose gettext format is `format_flag`, with its references decoded."""
    return _replace_references(text, _find_decodable_references(text, format_flag))


def decode_message(message: Message) -> tuple[Message, ReferenceEncoding | None]:
    """Return `message` with its references decoded, and the encoding of its translation or None.

    A translation gets each reference that `message` has. If `message` has any or is HTML, `&<>` are
    encoded too, except those that a message which is not known to be HTML writes literally.
    """
    text = message.text
    references = _find_decodable_references(text, message.format_flag)
    if not (references or message.is_html):
        return message, None
    code_spans = _find_code_spans(text, message.format_flag)
    literal_characters = {
        match[0]
        for match in re.finditer("[&<>]", text)
        if _find_enclosing_span(code_spans, match.span()) is None
    }
    reference_by_character = {
        character: reference
        for character, reference in _REFERENCE_BY_RESERVED_CHARACTER.items()
        if message.is_html or character not in literal_characters
    }
    reference_by_character |= {html.unescape(match[0]): match[0] for match in references}
    decoded_message = message._replace(text=_replace_references(text, references))
    if message.count_placeholder:
        count_offset, count_value = message.count_placeholder
        count_offset -= sum(
            len(match[0]) - 1 for match in references if match.end() <= count_offset
        )
        decoded_message = decoded_message._replace(count_placeholder=(count_offset, count_value))
    return decoded_message, ReferenceEncoding(message, reference_by_character)


def _find_decodable_references(text: str, format_flag: str) -> list[re.Match[str]]:
    """Return the references of `text` that are in no inline code, before or after decoding."""
    if "&" not in text:
        return []
    references = list(filter(_is_text_reference, _REFERENCE_PATTERN.finditer(text)))
    if not references:
        return []
    code_spans = _find_code_spans(text, format_flag)
    references = [
        match
        for match in references
        if _find_enclosing_span(code_spans, match.span()) in (None, match.span())
    ]
    decoded_code_spans = _find_code_spans(_replace_references(text, references), format_flag)
    decodable_references = []
    removed_count = 0
    for match in references:
        offset = match.start() - removed_count
        if _find_enclosing_span(decoded_code_spans, (offset, offset + 1)) is None:
            decodable_references.append(match)
        removed_count += len(match[0]) - 1
    return decodable_references


def _is_text_reference(match: re.Match[str]) -> bool:
    """Whether the reference stands for one known character that is not syntax."""
    if match["name"] and match["name"] not in _ENTITY_NAMES:
        return False
    character = html.unescape(match[0])
    if character in ("", "\ufffd"):  # The code point is invalid.
        return False
    return character in _DECODED_ASCII_CHARACTERS or not character.isascii()


def _replace_references(text: str, references: list[re.Match[str]]) -> str:
    pieces = []
    offset = 0
    for match in references:
        pieces += [text[offset : match.start()], html.unescape(match[0])]
        offset = match.end()
    return "".join(pieces) + text[offset:]


def _find_code_spans(text: str, format_flag: str) -> list[_Span]:
    """Return the sorted spans of the inline codes in `text`, without the text of ICU branches."""
    spans: list[_Span] = []
    stack = [(0, text)]
    while stack:
        offset, fragment = stack.pop()
        for code in find_markup_codes(fragment, format_flag):
            start = offset + code.start
            code_text = fragment[code.start : code.end]
            parts = split_icu_branches(code_text) if code.kind == ICU_KIND else [code_text]
            for index, part in enumerate(parts):
                if index % 2:
                    stack.append((start, part))
                else:
                    spans.append((start, start + len(part)))
                start += len(part)
    return sorted(spans)


def _find_enclosing_span(spans: list[_Span], inner_span: _Span) -> _Span | None:
    """Return the one of the sorted, disjoint `spans` that contains `inner_span`, or None."""
    start, end = inner_span
    index = bisect_right(spans, start, key=lambda span: span[0]) - 1
    return spans[index] if index >= 0 and end <= spans[index][1] else None
