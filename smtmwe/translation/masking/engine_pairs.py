"""Extracting the quotation marks and brackets that an engine wrote, as pairs around its words."""

from itertools import accumulate

from smtmwe.text.escaping import escape_token, unescape_token
from smtmwe.text.inline_codes import TAG_KIND
from smtmwe.translation.masking.markup import BRACKET_KIND, QUOTE_KIND
from smtmwe.translation.masking.sentence_masking import MarkupPair
from smtmwe.translation.masking.token_markup import (
    MarkupSpan,
    ProjectedMarkup,
    SourceMarkup,
    TargetToken,
)

_CLOSING_BRACKETS = {"(": ")", "[": "]", "（": "）", "【": "】", "<": ">"}
_OPENING_QUOTES = '“„«「"'
_CLOSING_QUOTES = '”“»」"'
DELIMITER_TOKENS = frozenset(
    escape_token(character)
    for character in (
        *_CLOSING_BRACKETS,
        *_CLOSING_BRACKETS.values(),
        *_OPENING_QUOTES,
        *_CLOSING_QUOTES,
    )
)
"""The escaped quotation marks and brackets."""


def extract_engine_pairs(source: SourceMarkup, tokens: list[TargetToken]) -> ProjectedMarkup:
    """Return `tokens` without delimiters, and the spans of the pairs that the delimiters formed.

    A delimiter that translates an unpaired one of `source`, as in `a)`, stays an ordinary token.
    """
    paired_indices = {
        index
        for span in source.markup_spans
        if span.pair.kind != TAG_KIND
        for index in (span.start, span.end - 1)
    }
    unpaired_indices = {
        index
        for index, token in enumerate(source.tokens)
        if token in DELIMITER_TOKENS and index not in paired_indices
    }
    index_pairs = _match_delimiters(tokens, paired_indices, unpaired_indices)
    matched_indices = {index for index_pair in index_pairs for index in index_pair}
    retained_flags = [
        token.text not in DELIMITER_TOKENS
        or (index not in matched_indices and _is_aligned_to_any(token, unpaired_indices))
        for index, token in enumerate(tokens)
    ]

    has_tags = any(span.pair.kind == TAG_KIND for span in source.markup_spans)
    new_indices = list(accumulate(retained_flags, initial=0))
    spans = []
    for opening_index, closing_index in index_pairs:
        opening = unescape_token(tokens[opening_index].text)
        closing = unescape_token(tokens[closing_index].text)
        # Around Latin letters, angle brackets would form a tag.
        is_tag_like = opening == "<" and (tokens[opening_index + 1].text.isascii() or has_tags)
        start, end = new_indices[opening_index], new_indices[closing_index]
        if start < end and not is_tag_like:
            kind = BRACKET_KIND if opening in _CLOSING_BRACKETS else QUOTE_KIND
            spans.append(MarkupSpan(start, end, MarkupPair(0, 0, kind, opening, closing)))
    return ProjectedMarkup(_filter_tokens(tokens, retained_flags), spans)


def _is_aligned_to_any(token: TargetToken, source_indices: set[int]) -> bool:
    return not source_indices.isdisjoint(range(token.source_start, token.source_end))


def _match_delimiters(
    tokens: list[TargetToken], paired_source_indices: set[int], unpaired_source_indices: set[int]
) -> list[tuple[int, int]]:
    """Return the opening and closing index of each pair in `tokens`, in the order of closing."""
    index_pairs = []
    stack: list[int] = []
    for index, token in enumerate(tokens):
        if token.text not in DELIMITER_TOKENS:
            continue
        if _is_aligned_to_any(token, unpaired_source_indices) and not _is_aligned_to_any(
            token, paired_source_indices
        ):
            continue
        character = unescape_token(token.text)
        if stack and _can_close(unescape_token(tokens[stack[-1]].text), character):
            index_pairs.append((stack.pop(), index))
        elif character in _CLOSING_BRACKETS or character in _OPENING_QUOTES:
            stack.append(index)
    return index_pairs


def _can_close(opening: str, character: str) -> bool:
    if opening in _CLOSING_BRACKETS:
        return character == _CLOSING_BRACKETS[opening]
    return character in _CLOSING_QUOTES and (opening, character) != ("“", "“")


def _filter_tokens(tokens: list[TargetToken], retained_flags: list[bool]) -> list[TargetToken]:
    """Return the retained tokens. The space before a removed token passes to the next one."""
    retained_tokens = []
    pending_space = ""
    for token, is_retained in zip(tokens, retained_flags, strict=True):
        pending_space = pending_space or token.space_before or ""
        if is_retained:
            if token.space_before is not None:
                token = token._replace(space_before=pending_space)
            retained_tokens.append(token)
            pending_space = ""
    return retained_tokens
