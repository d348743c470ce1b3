"""Transferring the changed numbers of a source to its stored translation."""

import re
from collections.abc import Mapping

from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script
from smtmwe.translation.quantities.comparison import (
    QuantityComparison,
    QuantityText,
    find_foreign_units,
)
from smtmwe.translation.quantities.locale_data import get_plural_category
from smtmwe.translation.quantities.parsing import Quantity, parse_numeral

_SEPARATOR_PATTERN = re.compile(r"\D")


def substitute_numerals(
    source: QuantityText, target: QuantityText, new_numerals: Mapping[str, str]
) -> dict[int, str] | None:
    """Return the new numerals of `target` by offset, or None if its other words could change too.

    `new_numerals` maps the numerals of `source` that change to their replacements. `target` must
    have each with the same value and unit, and must not restate it in another unit.
    """
    comparison = QuantityComparison(source, target)
    if comparison.lost or comparison.added or comparison.changed_pairs:
        return None
    targets_by_source = dict(comparison.equal_pairs)
    numerals_by_offset = {}
    for old in source.numbers:
        if old.numeral not in new_numerals:
            continue
        stored = targets_by_source.get(old)
        if stored is None or _is_part_of_word(source, old) or _is_part_of_word(target, stored):
            return None
        if old.unit and find_foreign_units(source, target, old.unit):
            return None
        numeral = _copy_notation(new_numerals[old.numeral], old, stored)
        if numeral is None:
            return None
        if not (
            _has_same_plural_category(new_numerals[old.numeral], old, source.language_code)
            and _has_same_plural_category(numeral, stored, target.language_code)
        ):
            return None
        numerals_by_offset[stored.numeral_start] = numeral
    return numerals_by_offset


def _is_part_of_word(text: QuantityText, quantity: Quantity) -> bool:
    """Whether a letter that is no unit touches `quantity`, as in `MP3` and `2nd`."""
    neighbors = text.text[max(quantity.start - 1, 0) : quantity.start]
    neighbors += text.text[quantity.end : quantity.end + 1]
    return any(letter.isalpha() and not is_unspaced_script(letter) for letter in neighbors)


def _copy_notation(new_numeral: str, old: Quantity, stored: Quantity) -> str | None:
    """Return `new_numeral` with the separators that `stored` has for those of `old`.

    Return None if the two do not show how one of its separators is written.
    """
    if old.digit_runs != stored.digit_runs:
        return None
    old_separators = _SEPARATOR_PATTERN.findall(old.numeral)
    stored_separators = _SEPARATOR_PATTERN.findall(stored.numeral)
    replacements = dict(zip(old_separators, stored_separators, strict=False))
    if not replacements.keys() >= set(_SEPARATOR_PATTERN.findall(new_numeral)):
        return None
    return new_numeral.translate(str.maketrans(replacements))


def _has_same_plural_category(new_numeral: str, old: Quantity, language_code: str) -> bool:
    """Whether the words that agree with `old` also agree with `new_numeral`."""
    old_categories, new_categories = (
        {get_plural_category(value, language_code) for value in values}
        for values in (old.values, parse_numeral(new_numeral, language_code))
    )
    return old_categories == new_categories
