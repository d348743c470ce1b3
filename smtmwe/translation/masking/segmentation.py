"""Splitting a message into masked sentences and the skeleton around them.

The *skeleton* is the text that no engine reads: leading and trailing whitespace, line breaks, and
the markup at the edges of sentences.
"""

import re
from bisect import bisect_right
from collections import deque
from enum import IntEnum
from typing import NamedTuple

from smtmwe.formats.messages import Message
from smtmwe.text.inline_codes import LINE_BREAK_DIRECTIVES, SYMBOL_KIND, TAG_KIND, VARIABLE_KIND
from smtmwe.text.preprocessing.sentence_splitting import find_sentence_boundaries
from smtmwe.text.preprocessing.word_segmentation import EUROPEAN_SCRIPTS_END
from smtmwe.translation.masking.markup import QUOTE_KIND, MarkupToken, parse_markup
from smtmwe.translation.masking.sentence_masking import MaskedSentence, mask_sentence
from smtmwe.translation.quantities.parsing import find_quantity_spans

_LAYOUT_BREAK_PATTERN = re.compile(
    r"(?<!\s)\s*[\t\n\r\x0b\x0c\x85\u2028\u2029]\s*|(?<!\s)\s{3,}|(?<=[A-Z>\]])  "
)
"""Whitespace that ends a segment: a line break, a tab, or the padding between columns."""
_LETTER_PATTERN = re.compile(r"[^\W\d_]")
_ESCAPED_BREAKS = ("\\n", "\\t", "\\r")


class MaskingLevel(IntEnum):
    """How much is hidden from the engine. A sentence that fails at one level gets the next."""

    DEFAULT = 0
    """Inline codes become placeholders."""
    MASK_NUMBERS = 1
    """Numbers become placeholders too, with their signs and units."""
    SPLIT_AT_CODES = 2
    """All codes, numbers and pairs are skeleton, so only the text between them is translated."""


class SkeletonQuote(NamedTuple):
    """A quotation mark in the skeleton, to be written in the style of the target language."""

    opening: str
    closing: str
    """The two marks of its pair in the source."""
    is_opening: bool


MessageSegment = str | SkeletonQuote | MaskedSentence
"""A `str` is skeleton text, which is copied to the translation."""


def segment_message(
    message: Message, language_code: str, masking_level: MaskingLevel = MaskingLevel.DEFAULT
) -> list[MessageSegment]:
    """Return the sentences of `message`, masked at `masking_level`, and its skeleton, in order.

    `language_code` selects the rules for sentence splitting.
    """
    text = message.text
    tokens, blanked_text = parse_markup(text, message.format_flag)
    if masking_level >= MaskingLevel.MASK_NUMBERS:
        tokens = _add_number_tokens(tokens, blanked_text, language_code)
    break_ranges = [match.span() for match in _LAYOUT_BREAK_PATTERN.finditer(blanked_text)]
    break_ranges += find_sentence_boundaries(blanked_text, language_code)
    if masking_level is MaskingLevel.SPLIT_AT_CODES:
        skeleton_tokens = tokens
    else:
        skeleton_tokens = _select_skeleton_tokens(text, tokens, break_ranges)
    token_ranges = [(token.start, token.end) for token in skeleton_tokens]
    skeleton_ranges = sorted([*break_ranges, *token_ranges, (len(text), len(text))])

    segments: list[MessageSegment] = []
    remaining_tokens = deque(tokens)
    offset = 0
    for start, end in skeleton_ranges:
        sentence_tokens = []
        while remaining_tokens and remaining_tokens[0].start < start:
            sentence_tokens.append(remaining_tokens.popleft())
        sentence_end = max(offset, start)  # Skeleton ranges may overlap.
        segments += _trim_and_mask_sentence(message, offset, sentence_end, sentence_tokens)
        next_token = remaining_tokens[0] if remaining_tokens else None
        if next_token and (next_token.start, next_token.end) == (start, end):
            segments.append(_to_skeleton_segment(text, remaining_tokens.popleft()))
        else:
            segments.append(text[sentence_end:end])
        offset = max(offset, end)
    return segments


def _add_number_tokens(
    tokens: list[MarkupToken], blanked_text: str, language_code: str
) -> list[MarkupToken]:
    number_tokens = [
        MarkupToken(start, end, VARIABLE_KIND)
        for start, end in find_quantity_spans(blanked_text, language_code)
    ]
    return sorted([*tokens, *number_tokens], key=lambda token: token.start)


def _select_skeleton_tokens(
    text: str, tokens: list[MarkupToken], break_ranges: list[tuple[int, int]]
) -> list[MarkupToken]:
    """Return the separators, and both tokens of each pair that spans a sentence boundary."""
    separators = {token for token in tokens if _is_sentence_separator(text, token)}
    boundaries = [start for start, _ in break_ranges]
    boundaries += (token.start for token in separators)
    boundaries.sort()
    return [
        token
        for token in tokens
        if token in separators
        or (
            token.partner
            and bisect_right(boundaries, token.start)
            != bisect_right(boundaries, token.partner.start)
        )
    ]


def _is_sentence_separator(text: str, token: MarkupToken) -> bool:
    """Whether it is a block tag, a line break code, or a variable that joins two words."""
    token_text = text[token.start : token.end]
    if token_text in _ESCAPED_BREAKS:
        return True
    if token.kind == SYMBOL_KIND:
        return token_text in LINE_BREAK_DIRECTIVES
    if token.kind == TAG_KIND:
        return token.is_block_tag
    neighbors = text[token.start - 1 : token.start] + text[token.end : token.end + 1]
    return (
        token.kind == VARIABLE_KIND
        and len(neighbors) == 2
        and neighbors.isalpha()
        and max(neighbors) < EUROPEAN_SCRIPTS_END
    )


def _to_skeleton_segment(text: str, token: MarkupToken) -> str | SkeletonQuote:
    if token.kind != QUOTE_KIND or not token.partner:
        return text[token.start : token.end]
    opening_offset, closing_offset = sorted([token.start, token.partner.start])
    return SkeletonQuote(text[opening_offset], text[closing_offset], token.is_opening)


def _trim_and_mask_sentence(
    message: Message, start: int, end: int, tokens: list[MarkupToken]
) -> list[MessageSegment]:
    """Segment `start:end` into one masked sentence and the skeleton at its two edges.

    Whitespace, unpaired tags, symbols and pairs that enclose the whole sentence are skeleton. So
    is a sentence that has no letters.
    """
    text = message.text
    leading_segments: list[MessageSegment] = []
    trailing_segments: list[MessageSegment] = []  # From right to left.
    while True:
        trimmed_start = end - len(text[start:end].lstrip())
        trimmed_end = trimmed_start + len(text[trimmed_start:end].rstrip())
        leading_segments.append(text[start:trimmed_start])
        trailing_segments.append(text[trimmed_end:end])
        start, end = trimmed_start, trimmed_end
        first_token = tokens[0] if tokens and tokens[0].start == start else None
        last_token = tokens[-1] if tokens and tokens[-1].end == end else None
        if first_token and last_token and first_token.partner is last_token:
            leading_segments.append(_to_skeleton_segment(text, first_token))
            trailing_segments.append(_to_skeleton_segment(text, last_token))
            start, end = first_token.end, last_token.start
            tokens = tokens[1:-1]
        elif first_token and _is_unpaired_tag_or_symbol(first_token):
            leading_segments.append(_to_skeleton_segment(text, first_token))
            start = first_token.end
            tokens = tokens[1:]
        elif last_token and _is_unpaired_tag_or_symbol(last_token):
            trailing_segments.append(_to_skeleton_segment(text, last_token))
            end = last_token.start
            tokens = tokens[:-1]
        else:
            break
    sentence = mask_sentence(message, start, end, tokens)
    has_letters = _LETTER_PATTERN.search(sentence.masked_text)
    middle_segment = sentence if has_letters else text[start:end]
    return [*leading_segments, middle_segment, *reversed(trailing_segments)]


def _is_unpaired_tag_or_symbol(token: MarkupToken) -> bool:
    return token.kind in (TAG_KIND, SYMBOL_KIND) and not token.partner
