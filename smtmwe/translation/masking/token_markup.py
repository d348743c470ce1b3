"""The placeholders and markup pairs of a source and of its translation, by token index."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from smtmwe.text.escaping import unescape_token
from smtmwe.text.inline_codes import (
    PLACEHOLDER_TOKEN_BY_CHARACTER,
    TOKEN_BOUNDARY,
    UNIT_SYMBOL_PATTERN,
)
from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script
from smtmwe.translation.masking.placeholders import Placeholder, PlaceholderMap
from smtmwe.translation.masking.sentence_masking import MarkupPair, MaskedSentence

_MIN_PLACEHOLDER_ZONE_TOKENS = 3
"""A placeholder gets a reordering zone in an unspaced run of this many tokens, such as `'%s':`."""


class TargetToken(NamedTuple):
    """One token of a translation."""

    text: str
    source_start: int
    source_end: int
    """The span of source tokens that its phrase translates."""
    space_before: str | None = None
    """The whitespace before it if the engine writes raw text, and otherwise None."""
    placeholder_source_index: int | None = None
    """For a placeholder: the index of the source token that it stands for."""


class MarkupSpan(NamedTuple):
    """A pair around the tokens `start:end` of a source or of a translation."""

    start: int
    end: int
    pair: MarkupPair

    def has_overlap(self, start: int, end: int) -> bool:
        """Return whether the span shares a token with `start:end`."""
        return self.start < end and start < self.end


@dataclass(frozen=True)
class SourceMarkup:
    """The tokens of a masked sentence, with its placeholders and pairs."""

    tokens: list[str]
    """Escaped, and in their original case."""
    token_char_offsets: list[int]
    """The offset of each token in the masked text. Empty for ASCII text that has no markup."""
    placeholders: PlaceholderMap
    markup_spans: list[MarkupSpan]

    @classmethod
    def from_sentence(cls, sentence: MaskedSentence, tokens: list[str]) -> SourceMarkup:
        """Locate the markup of `sentence` among `tokens`, the tokens of its masked text."""
        placeholders = PlaceholderMap()
        has_markup = sentence.masked_codes or sentence.markup_pairs
        if not has_markup and sentence.masked_text.isascii():
            return cls(tokens, [], placeholders, [])
        offsets = _compute_token_offsets(sentence.masked_text, tokens)
        for code in sentence.masked_codes:
            index = bisect_left(offsets, code.char_offset)
            placeholders[index] = Placeholder(
                tokens[index], code.text, index, index + 1, code.has_fixed_order
            )
        markup_spans = [
            MarkupSpan(bisect_left(offsets, pair.start), bisect_left(offsets, pair.end), pair)
            for pair in sentence.markup_pairs
        ]
        return cls(tokens, offsets, placeholders, markup_spans)

    def unmask_tokens(self) -> list[str]:
        """Return the unescaped tokens, with each placeholder replaced by its inline code."""
        return [
            self.placeholders[index].text if index in self.placeholders else unescape_token(token)
            for index, token in enumerate(self.tokens)
        ]

    def find_unit_symbol_indices(self) -> list[int]:
        """Return the indices of the tokens that are a unit symbol after a number."""
        return [
            index
            for index, (previous_token, token) in enumerate(pairwise(self.tokens), 1)
            if previous_token[-1].isdigit() and UNIT_SYMBOL_PATTERN.fullmatch(token)
        ]

    def iterate_reordering_zones(
        self, no_space_before: Sequence[bool]
    ) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each span whose translation must be contiguous.

        Those are the pairs, the numbers with their units, and the placeholders with the tokens
        that are attached to them. `no_space_before` has a flag for each token.
        """
        unit_indices = set(self.find_unit_symbol_indices())
        if not (unit_indices or self.placeholders or self.markup_spans):
            return
        pair_edges: set[int] = set()
        for span in self.markup_spans:
            pair_edges.update((span.start, span.end))
            yield span.start, span.end
        is_attached = [
            (index in unit_indices or no_space_before[index])
            and index not in pair_edges
            and not is_unspaced_script(token)
            for index, token in enumerate(self.tokens)
        ]
        run_starts = [index for index in range(1, len(self.tokens)) if not is_attached[index]]
        for start, end in pairwise([0, *run_starts, len(self.tokens)]):
            is_long_run = end - start >= _MIN_PLACEHOLDER_ZONE_TOKENS
            if any(
                index in unit_indices or (is_long_run and index in self.placeholders)
                for index in range(start, end)
            ):
                yield start, end


@dataclass(frozen=True)
class ProjectedMarkup:
    """The tokens of a translation, without the delimiters of its pairs, and the pairs' spans."""

    tokens: list[TargetToken]
    markup_spans: list[MarkupSpan]
    """Outer spans before inner ones."""


def _compute_token_offsets(masked_text: str, tokens: list[str]) -> list[int]:
    offsets = []
    offset = 0
    for token in tokens:
        while masked_text[offset].isspace() or masked_text[offset] == TOKEN_BOUNDARY:
            offset += 1
        offsets.append(offset)
        is_placeholder = masked_text[offset] in PLACEHOLDER_TOKEN_BY_CHARACTER
        offset += 1 if is_placeholder else len(unescape_token(token))
    return offsets
