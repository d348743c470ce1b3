"""Matching the placeholder tokens of a translation to those of its source, by phrase alignment."""

from collections import defaultdict
from typing import NamedTuple

from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS
from smtmwe.translation.masking.placeholders import PlaceholderMap, decode_placeholder_order
from smtmwe.translation.masking.token_markup import TargetToken


class _PhraseSymbol(NamedTuple):
    """A placeholder symbol in the translation of the source tokens `start:end`."""

    symbol: str
    start: int
    end: int


def project_placeholders(
    placeholders: PlaceholderMap, tokens: list[TargetToken]
) -> list[TargetToken] | None:
    """Return `tokens` with `placeholder_source_index` set on each token that is a placeholder.

    Return None unless each of `placeholders` occurs once, in a phrase that translates it and in
    an order that is allowed. Phrases with shorter source spans are matched first.
    """
    target_indices_by_phrase = _group_placeholder_tokens(placeholders, tokens)
    unmatched = PlaceholderMap(placeholders)
    tokens = list(tokens)
    for phrase in sorted(target_indices_by_phrase, key=lambda phrase: phrase.end - phrase.start):
        target_indices = target_indices_by_phrase[phrase]
        source_indices = unmatched.find_indices(phrase.symbol, phrase.start, phrase.end)
        if not source_indices and phrase.symbol not in CANONICAL_PLACEHOLDER_TOKENS:
            continue  # An ordinary number that equals the sample count of a plural form.
        if len(source_indices) != len(target_indices):
            return None
        source_ranks = decode_placeholder_order([tokens[index].text for index in target_indices])
        for target_index, source_rank in zip(target_indices, source_ranks, strict=True):
            source_index = source_indices[source_rank]
            token = tokens[target_index]
            tokens[target_index] = token._replace(placeholder_source_index=source_index)
            del unmatched[source_index]
    if unmatched or not _has_valid_order(placeholders, tokens):
        return None
    return tokens


def _group_placeholder_tokens(
    placeholders: PlaceholderMap, tokens: list[TargetToken]
) -> dict[_PhraseSymbol, list[int]]:
    """Return the indices of the tokens that may be placeholders, by symbol and source span."""
    source_symbols = {placeholder.symbol for placeholder in placeholders.values()}
    indices_by_phrase = defaultdict(list)
    for index, token in enumerate(tokens):
        symbol = CANONICAL_PLACEHOLDER_TOKENS.get(token.text, token.text)
        if symbol in CANONICAL_PLACEHOLDER_TOKENS or symbol in source_symbols:
            phrase = _PhraseSymbol(symbol, token.source_start, token.source_end)
            indices_by_phrase[phrase].append(index)
    return indices_by_phrase


def _has_valid_order(placeholders: PlaceholderMap, tokens: list[TargetToken]) -> bool:
    """Whether fixed-order placeholders are in order, and each swapped token did move backward."""
    last_fixed_index = -1
    last_index_by_symbol: dict[str, int] = {}
    for token in tokens:
        source_index = token.placeholder_source_index
        if source_index is None:
            continue
        placeholder = placeholders[source_index]
        if placeholder.has_fixed_order:
            if source_index < last_fixed_index:
                return False
            last_fixed_index = source_index
        is_swapped = token.text != placeholder.symbol
        if is_swapped and source_index > last_index_by_symbol.get(placeholder.symbol, source_index):
            return False
        last_index_by_symbol[placeholder.symbol] = source_index
    return True
