"""Masking one sentence: inline codes become placeholder characters, and tags are removed.

Training text is masked by the same function, so an engine reads the same form in both cases.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from smtmwe.formats.messages import Message
from smtmwe.text.inline_codes import (
    ICU_KIND,
    PLACEHOLDER_CHARACTERS,
    TAG_KIND,
    TOKEN_BOUNDARY,
    VARIABLE_KIND,
    VERBATIM_KIND,
    is_unnumbered_placeholder,
)
from smtmwe.translation.masking.markup import QUOTE_KIND, MarkupToken
from smtmwe.translation.masking.opaque_tags import OPAQUE_TAG_PATTERN

OPENING_QUOTE = "“"
CLOSING_QUOTE = "”"
"""Engines read these in place of any pair of quotation marks."""

_MASKED_OPENING_BY_KIND = {TAG_KIND: "", QUOTE_KIND: OPENING_QUOTE}
_MASKED_CLOSING_BY_KIND = {TAG_KIND: "", QUOTE_KIND: CLOSING_QUOTE}
_WHITESPACE_PATTERN = re.compile(r"\s*")


class MaskedCode(NamedTuple):
    """An inline code that a placeholder has replaced."""

    char_offset: int
    """The offset of the placeholder in the masked text."""
    text: str
    has_fixed_order: bool
    """Whether it must keep its order relative to the other codes that have this flag."""


class MarkupPair(NamedTuple):
    """A pair around the characters `start:end` of the masked text.

    The range includes the brackets or quotation marks themselves. Tags are not in the masked text.
    """

    start: int
    end: int
    kind: str
    opening: str
    """The original opening token, with any whitespace after it."""
    closing: str
    """The original closing token, with any whitespace before it."""


@dataclass
class MaskedSentence:
    """The text that an engine translates, and the markup to restore in its translation."""

    message: Message
    """The sentence before masking."""
    masked_text: str
    masked_codes: list[MaskedCode] = field(default_factory=list)
    markup_pairs: list[MarkupPair] = field(default_factory=list)
    """Outer pairs before inner ones, and otherwise from left to right."""


def mask_sentence(
    message: Message, start: int, end: int, markup_tokens: list[MarkupToken]
) -> MaskedSentence:
    """Mask `message.text[start:end]`, whose inline codes and pairs are `markup_tokens`.

    The count placeholder of a plural form is replaced by its sample number, so that the engine
    can inflect the words around it.
    """
    text = message.text
    count_offset, count_value = message.count_placeholder or (None, None)
    masked_text = ""
    masked_codes: list[MaskedCode] = []
    pairs_by_opening: dict[MarkupToken, MarkupPair] = {}
    offset = start
    for token in markup_tokens:
        token_text = text[token.start : token.end]
        preceding_text = text[offset : token.start]
        offset = token.end
        if not token.partner:
            masked_text += preceding_text
            if token.start == count_offset:
                masked_text += TOKEN_BOUNDARY
                placeholder = f"{count_value}{TOKEN_BOUNDARY}"
            else:
                placeholder = _get_placeholder_character(token)
            has_fixed_order = _has_fixed_order(token, token_text, message.format_flag)
            masked_codes.append(MaskedCode(len(masked_text), token_text, has_fixed_order))
            masked_text += placeholder
        elif token.is_opening:
            whitespace = _WHITESPACE_PATTERN.match(text, token.end)[0]  # type: ignore[index]
            masked_text += preceding_text + _get_tag_separator(text, token, whitespace)
            pairs_by_opening[token] = MarkupPair(
                len(masked_text), 0, token.kind, opening=token_text + whitespace, closing=""
            )
            masked_text += _MASKED_OPENING_BY_KIND.get(token.kind, token_text)
            offset += len(whitespace)
        else:
            enclosed_text = preceding_text.rstrip()
            whitespace = preceding_text[len(enclosed_text) :]
            masked_text += enclosed_text + _MASKED_CLOSING_BY_KIND.get(token.kind, token_text)
            pairs_by_opening[token.partner] = pairs_by_opening[token.partner]._replace(
                end=len(masked_text), closing=whitespace + token_text
            )
            masked_text += _get_tag_separator(text, token.partner, whitespace)
    return MaskedSentence(
        _slice_message(message, start, end),
        masked_text + text[offset:end],
        masked_codes,
        list(pairs_by_opening.values()),
    )


def _slice_message(message: Message, start: int, end: int) -> Message:
    """Return `message` cut to `start:end`, with its count placeholder if that is in the range.

    The codes of a sentence that has opaque tags must keep their order.
    """
    count_placeholder = None
    if message.count_placeholder:
        count_offset, count_value = message.count_placeholder
        if start <= count_offset < end:
            count_placeholder = (count_offset - start, count_value)
    text = message.text[start:end]
    return message._replace(
        text=text,
        count_placeholder=count_placeholder,
        has_fixed_code_order=message.has_fixed_code_order or bool(OPAQUE_TAG_PATTERN.search(text)),
    )


def _get_placeholder_character(token: MarkupToken) -> str:
    is_variable = token.kind in (VARIABLE_KIND, ICU_KIND)
    return PLACEHOLDER_CHARACTERS[VARIABLE_KIND if is_variable else VERBATIM_KIND]


def _has_fixed_order(token: MarkupToken, token_text: str, format_flag: str) -> bool:
    """Whether it is an unpaired tag, or a variable that takes its argument by position."""
    return token.kind == TAG_KIND or (
        token.kind == VARIABLE_KIND and is_unnumbered_placeholder(token_text, format_flag)
    )


def _get_tag_separator(text: str, opening: MarkupToken, inner_whitespace: str) -> str:
    """Return what keeps the words on the two sides of a removed tag in separate tokens."""
    if opening.kind != TAG_KIND or _is_initial_letter_pair(text, opening):
        return ""
    return f"{TOKEN_BOUNDARY} " if inner_whitespace else TOKEN_BOUNDARY


def _is_initial_letter_pair(text: str, opening: MarkupToken) -> bool:
    """Whether the pair encloses only the first letter of a word, as in `<u>F</u>ile`."""
    closing = cast(MarkupToken, opening.partner)
    enclosed_text = text[opening.end : closing.start]
    next_character = text[closing.end : closing.end + 1]
    return len(enclosed_text) == 1 and enclosed_text.isupper() and next_character.islower()
