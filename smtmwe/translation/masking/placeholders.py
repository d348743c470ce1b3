"""The map from a sentence's placeholders to the text that they stand for, for every engine.

The pipeline masks inline codes as `%s` and `{code}`. A neural engine masks its input once more,
with symbols that it copies reliably: `<0>` for a network that was trained here, and `X1` for a
raw-text model. Those symbols also stand for glossary terms and for words that it cannot encode.
"""

from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS


class SourceUnit(NamedTuple):
    """One word or glossary term of an engine's input, for the source tokens `start:end`."""

    text: str
    """What the engine reads or, if the unit is masked, what the translation must contain."""
    start: int
    end: int
    is_masked: bool = False


class Placeholder(NamedTuple):
    """A symbol that an engine reads in place of the source tokens `start:end`."""

    symbol: str
    text: str
    """What replaces the symbol in the translation."""
    start: int
    end: int
    has_fixed_order: bool = False
    """Whether it must keep its order relative to the other placeholders that have this flag."""


class PlaceholderMap(dict[int, Placeholder]):
    """The placeholders of one sentence by the index of their first token, in source order."""

    @classmethod
    def from_units(cls, units: Iterable[SourceUnit], symbols: Iterable[str]) -> PlaceholderMap:
        """Give each masked unit of `units` the next of `symbols`, of which there must be enough."""
        masked_units = (unit for unit in units if unit.is_masked)
        return cls(
            (unit.start, Placeholder(symbol, unit.text, unit.start, unit.end))
            for unit, symbol in zip(masked_units, symbols, strict=False)
        )

    def mask_unit(self, unit: SourceUnit) -> str:
        """Return what the engine reads for `unit`: its symbol if it is masked, else its text."""
        return self[unit.start].symbol if unit.is_masked else unit.text

    def index_by_symbol(self) -> dict[str, Placeholder]:
        """Return a new dict of the placeholders by symbol. The symbols must be distinct."""
        return {placeholder.symbol: placeholder for placeholder in self.values()}

    def find_indices(self, symbol: str, start: int, end: int) -> list[int]:
        """Return the token indices in `start:end` of the placeholders that have `symbol`."""
        return [
            index for index in range(start, end) if index in self and self[index].symbol == symbol
        ]

    def find_missing(self, target_tokens: Container[str]) -> list[Placeholder]:
        """Return the placeholders whose symbol is not in `target_tokens`, in source order."""
        return [
            placeholder for placeholder in self.values() if placeholder.symbol not in target_tokens
        ]


def split_into_units(
    tokens: Sequence[str], masked_words: Container[str], term_units: Iterable[SourceUnit] = ()
) -> list[SourceUnit]:
    """Return a unit for each of `tokens`, which is masked if the token is in `masked_words`.

    Each of `term_units` replaces the tokens of its span, or deletes them if its text is empty.
    Their spans must not overlap.
    """
    units = [
        SourceUnit(token, index, index + 1, is_masked=token in masked_words)
        for index, token in enumerate(tokens)
    ]
    for term_unit in sorted(term_units, key=lambda unit: unit.start, reverse=True):
        units[term_unit.start : term_unit.end] = [term_unit] if term_unit.text else []
    return units


def decode_placeholder_order(target_tokens: Sequence[str]) -> list[int]:
    """Return for each of `target_tokens` the rank of its placeholder in the source.

    `target_tokens` are placeholder tokens of one kind. A swapped token, such as `%2$s`, comes
    earlier in the source than the token before it, so `%s %2$s` gives `[1, 0]`.
    """
    run_starts = [
        index
        for index, token in enumerate(target_tokens)
        if index == 0 or CANONICAL_PLACEHOLDER_TOKENS.get(token, token) == token
    ]
    return [
        rank
        for start, end in pairwise([*run_starts, len(target_tokens)])
        for rank in reversed(range(start, end))
    ]
