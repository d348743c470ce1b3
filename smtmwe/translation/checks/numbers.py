"""The check that a translation keeps the quantities of its source."""

import re
from collections.abc import Iterator, Sequence

from smtmwe.text.inline_codes import find_digit_runs
from smtmwe.translation.checks.base import Check, CheckContext, CheckIssue, describe_changes
from smtmwe.translation.quantities.comparison import QuantityComparison, QuantityText
from smtmwe.translation.quantities.parsing import (
    Quantity,
    blank_inline_codes,
    has_digit_separator,
    may_have_quantities,
)
from smtmwe.translation.quantities.units import UnitMatch

_QUANTITY_CHARACTER_PATTERN = re.compile(r"[\d°℃℉%{$@]")
"""A text that has a number, a temperature symbol or a variable matches this."""
_NUMERIC_TERM_PATTERN = re.compile(r"\b(?P<dimensions>[23])-?D\b|\b[Bb]ase-(?P<base>\d{1,2})\b")
"""A term that a translation may express with no number: `3D box` is a cuboid."""


class NumberCheck(Check):
    """Each number of the source must be in the translation, with its sign, currency and unit.

    Numbers are compared by value, so a translation may change the separators, spell a number
    out, use the other clock, or convert to another unit.
    """

    id = "number"

    def find_problems(self, context: CheckContext) -> Iterator[str | CheckIssue]:
        """Yield the quantities of `context` that were lost or changed."""
        if not _QUANTITY_CHARACTER_PATTERN.search(context.source):
            return
        if context.target == context.source and not has_digit_separator(context.source):
            return
        source_text = blank_inline_codes(context.source, context.format_flag)
        if not may_have_quantities(source_text):
            return
        source = QuantityText(source_text, context.language_pair.source)
        if not (source.quantities or source.attached_units):
            return
        target_text = blank_inline_codes(context.target, context.format_flag)
        comparison = QuantityComparison(
            source, QuantityText(target_text, context.language_pair.target)
        )
        if comparison.lost:
            new_codes = [code for code in context.target_codes if code not in context.source_codes]
            comparison.accept_free_renderings(
                find_digit_runs(" ".join(code.text for code in new_codes))
            )

        for quantity in comparison.extract_misread_copies():
            yield f"{quantity.numeral} has another value in the notation of the target language"
        if detail := _describe_comparison(comparison, context):
            is_paraphrase = _has_lost_only_terms(comparison)
            yield self.build_warning(detail) if is_paraphrase else detail


def _has_lost_only_terms(comparison: QuantityComparison) -> bool:
    """Return whether all that `comparison` found is the loss of the number in `3D` or `base-2`."""
    if comparison.added or comparison.changed_pairs or not comparison.lost:
        return False
    if comparison.find_dropped_units(accepts_any_word=True) or comparison.find_replaced_units():
        return False
    terms = _NUMERIC_TERM_PATTERN.finditer(comparison.source.text)
    numeral_offsets = {term.start(term.lastgroup or 0) for term in terms}
    return all(number.numeral_start in numeral_offsets for number in comparison.lost)


def _describe_comparison(comparison: QuantityComparison, context: CheckContext) -> str:
    """Return the differences of `comparison` as the texts of `context` write them, or ""."""
    lost = [
        context.source[number.start : number.end] if number.meridiem else number.numeral
        for number in comparison.lost
        if not context.can_omit_placeholder
    ]
    for quantity in comparison.find_dropped_units(accepts_any_word=True):
        lost.append(context.source[quantity.start : quantity.end])
    changes: Sequence[tuple[Quantity, Quantity] | tuple[UnitMatch, UnitMatch]]
    changes = comparison.changed_pairs
    if not (lost or changes):
        changes = comparison.find_replaced_units()
    lost += (context.source[old.start : old.end] for old, _ in changes)
    added = [context.target[new.start : new.end] for _, new in changes]
    return describe_changes(lost, added)
