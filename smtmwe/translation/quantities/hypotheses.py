"""Rejecting the hypotheses, and the memory fragments, that would change a quantity."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from smtmwe.text.escaping import unescape_token
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS, find_digit_runs
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.masking.token_markup import SourceMarkup
from smtmwe.translation.quantities.comparison import (
    QuantityComparison,
    QuantityText,
    find_foreign_units,
)
from smtmwe.translation.quantities.parsing import (
    CODE_CHARACTER,
    VARIABLE_CHARACTER,
    blank_inline_codes,
    may_have_quantities,
)
from smtmwe.translation.state import SentenceState

_BLANK_BY_TOKEN = {
    token: VARIABLE_CHARACTER if canonical_token == "%s" else CODE_CHARACTER
    for token, canonical_token in CANONICAL_PLACEHOLDER_TOKENS.items()
}


def has_same_quantities(
    sentence: SentenceState, target_tokens: list[str], language_pair: LanguagePair
) -> bool:
    """Return whether the hypothesis `target_tokens` has the quantities of `sentence`, and no more.

    A glossary term may add or drop a number, as `2FA` does, and may reword a unit.
    """
    source = QuantityText(_join_tokens(sentence.source_markup.tokens), language_pair.source)
    target = QuantityText(_join_tokens(target_tokens), language_pair.target)
    if not (may_have_quantities(source.text) or may_have_quantities(target.text)):
        return True
    if _has_detached_unit(sentence.source_markup, target_tokens):
        return False
    comparison = QuantityComparison(source, target, accepts_copies=True)
    term_text = _join_term_tokens(sentence)
    term_digit_runs = set(find_digit_runs(term_text))
    for quantity in (*comparison.lost, *comparison.added):
        if not term_digit_runs.issuperset(find_digit_runs(quantity.numeral)):
            return False
    if comparison.changed_pairs:
        return False
    lost_units = [quantity.scale or quantity.unit for quantity in comparison.find_dropped_units()]
    lost_units += (unit for unit, _ in comparison.find_replaced_units())
    return all(unit and source.text[unit.start : unit.end] in term_text for unit in lost_units)


def remove_stale_memory_options(
    sentences: Sequence[SentenceState], language_pair: LanguagePair
) -> None:
    """Remove the `memory_options` of `sentences` that restate a quantity of the stored sentence.

    Such an option has a unit that the sentence lacks, like `einen Tag` for `24 hours`, so it is
    wrong once the number changes.
    """
    for sentence in sentences:
        message = sentence.masked_sentence.message
        if not (sentence.memory_options and may_have_quantities(message.text)):
            continue
        source_text = blank_inline_codes(message.text, message.format_flag)
        source = QuantityText(source_text, language_pair.source)
        if not source.attached_units:
            continue
        sentence.memory_options = [
            option
            for option in sentence.memory_options
            if not _has_foreign_unit(source, option.translation.split(), language_pair.target)
        ]


def _has_foreign_unit(source: QuantityText, target_tokens: list[str], language_code: str) -> bool:
    target = QuantityText(_join_tokens(target_tokens), language_code)
    return any(find_foreign_units(source, target, unit) for unit in source.attached_units)


def _join_tokens(tokens: Iterable[str]) -> str:
    """Return `tokens` as blanked text, with a space between each two."""
    return unescape_token(" ".join([_BLANK_BY_TOKEN.get(token, token) for token in tokens]))


def _join_term_tokens(sentence: SentenceState) -> str:
    """Return the source tokens and the first target form of each term of `sentence`."""
    tokens: list[str] = []
    for term in sentence.term_constraints:
        tokens += (form.tokens for form in term.target_forms[:1])
        tokens += sentence.source_markup.tokens[term.start : term.end]
    return _join_tokens(tokens)


def _has_detached_unit(source: SourceMarkup, target_tokens: list[str]) -> bool:
    """Whether more unit symbols lack a number before them in the target than in the source.

    A target token of one letter is not counted, since it may be a word.
    """
    unit_indices = source.find_unit_symbol_indices()
    unit_symbols = {source.tokens[index] for index in unit_indices}
    source_count = sum(token in unit_symbols for token in source.tokens) - len(unit_indices)
    target_count = sum(
        token in unit_symbols and len(token) > 1 and not previous_token[-1:].isdigit()
        for previous_token, token in pairwise(["", *target_tokens])
    )
    return target_count > source_count
