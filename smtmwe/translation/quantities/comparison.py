"""Comparing the quantities of a translation with those of its source, by value."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice

from smtmwe.text.inline_codes import find_digit_runs
from smtmwe.translation.quantities.conversion import is_conversion
from smtmwe.translation.quantities.locale_data import list_afternoon_names
from smtmwe.translation.quantities.number_words import (
    count_compound_occurrences,
    count_spelled_occurrences,
    get_minus_word,
    has_ordinal_spellings,
)
from smtmwe.translation.quantities.parsing import (
    MINUS_SIGNS,
    Quantity,
    find_quantities,
    find_temperature_symbols,
)
from smtmwe.translation.quantities.units import (
    SCALE_DIMENSION,
    UnitMatch,
    get_dimensions,
    is_single_letter,
    load_unit_lexicon,
)

_DATE_PATTERN = re.compile(r"\d{4}\.\d\d?\.\d\d?|\d\d?\.\d\d?\.(?:\d\d){1,2}")
_ZERO_MINUTES_PATTERN = re.compile(r"(?:: ?|\.)00\Z")
_FOLLOWING_WORD_PATTERN = re.compile(r"[\s-]{0,3}[^\W\d]")
_ORDINAL_SUFFIX_PATTERN = re.compile(r"(?:st|nd|rd|th)\b")
_MINUS_WORD_CHARACTERS = 16
_HOURS_PER_HALF_DAY = 12
_MAX_CANDIDATES = 30
"""How many numbers one search considers, which keeps the time linear."""


class QuantityText:
    """A text whose inline codes are blanked, with its quantities and units, parsed on demand."""

    def __init__(self, blanked_text: str, language_code: str) -> None:
        self.text = blanked_text
        self.language_code = language_code

    @cached_property
    def quantities(self) -> tuple[Quantity, ...]:
        """Its numbers, and its variables that have a unit."""
        return find_quantities(self.text, self.language_code)

    @cached_property
    def numbers(self) -> list[Quantity]:
        """Its quantities that are written in digits."""
        return [quantity for quantity in self.quantities if not quantity.is_variable]

    @cached_property
    def attached_units(self) -> list[UnitMatch]:
        """The distinct units of its quantities, and temperature symbols, which need no number."""
        units = [quantity.unit for quantity in self.quantities if quantity.unit]
        units += find_temperature_symbols(self.text, self.language_code)
        return _remove_repeated_units(units)

    @cached_property
    def all_units(self) -> list[UnitMatch]:
        """The distinct units anywhere in it, with or without a number."""
        mentions = load_unit_lexicon(self.language_code).find_mentions(self.text)
        return _remove_repeated_units([*self.attached_units, *mentions])

    def has_unit(self, unit: UnitMatch) -> bool:
        """Return whether it has a form that agrees with `unit`, anywhere."""
        return _contains_unit(self.attached_units, unit) or _contains_unit(self.all_units, unit)

    def has_minus(self, quantity: Quantity) -> bool:
        """Return whether `quantity` follows any dash, or the word for a minus sign."""
        if quantity.is_negative:
            return True
        prefix = self.text[max(quantity.start - _MINUS_WORD_CHARACTERS, 0) : quantity.start]
        endings = (*MINUS_SIGNS, get_minus_word(self.language_code))
        return prefix.rstrip().casefold().endswith(endings)

    @cached_property
    def has_afternoon_name(self) -> bool:
        """Whether it names a day period after noon, as `3 Uhr nachmittags` does."""
        text = self.text.casefold()
        return any(name in text for name in list_afternoon_names(self.language_code))


class QuantityComparison:
    """Pairs each number of `source` with one of `target`.

    With `accepts_copies`, a numeral that is copied as typed always keeps its value. Otherwise
    `1,200 kg` does not if the target's notation reads it as 1.2 kg.
    """

    def __init__(
        self, source: QuantityText, target: QuantityText, *, accepts_copies: bool = False
    ) -> None:
        self.source = source
        self.target = target
        self._accepts_copies = accepts_copies
        self.lost = list(source.numbers)
        """The numbers of the source whose value is not in the target."""
        self.added = list(target.numbers)
        """The numbers of the target whose value is not in the source."""
        self.equal_pairs = self._extract_pairs(self._is_equal, _list_magnitude_keys)
        """The pairs that have the same value and sign, and no conflicting unit."""
        self.changed_pairs = self._extract_pairs(self._has_same_magnitude, _list_magnitude_keys)
        """The pairs that have the same digits, but another sign, scale or unit."""
        self._match_times()
        self._match_digit_runs()

    def accept_free_renderings(self, extra_digit_runs: Iterable[str] = ()) -> None:
        """Remove from `lost` what a translator has converted, spelled out or set as a symbol.

        `extra_digit_runs` are further digits of the target, such as those in its inline codes.
        """
        self.equal_pairs += self._extract_pairs(
            is_conversion, lambda quantity: get_dimensions(quantity.unit_ids)
        )
        symbols = " ".join(filter(_is_numeric_symbol, self.target.text))
        available_runs = Counter(find_digit_runs(unicodedata.normalize("NFKC", symbols)))
        available_runs.update(extra_digit_runs)
        spelled_counts = Counter[Decimal]()
        for quantity in self.lost[:_MAX_CANDIDATES]:
            if Counter(quantity.digit_runs) <= available_runs:
                available_runs -= Counter(quantity.digit_runs)
                self.lost.remove(quantity)
                continue
            for value in quantity.values | quantity.scaled_values:
                if spelled_counts[value] < self._count_spellings(quantity, value):
                    spelled_counts[value] += 1
                    self.lost.remove(quantity)
                    break

    def extract_misread_copies(self) -> list[Quantity]:
        """Remove from `lost` the numbers that the target has as typed, and return them."""
        pairs = self._extract_pairs(
            lambda source, target: not (source.meridiem or target.meridiem),
            lambda quantity: [quantity.numeral],
        )
        return [source for source, _ in pairs]

    def find_replaced_units(self) -> list[tuple[UnitMatch, UnitMatch]]:
        """Return each unit that the target lacks, with another of its dimension that it adds."""
        translated_ids = {source.unit_ids for source, target in self.equal_pairs if target.unit}
        return [
            (source_unit, target_unit)
            for source_unit in self.source.attached_units
            if source_unit.unit_ids not in translated_ids and not self.target.has_unit(source_unit)
            for target_unit in find_foreign_units(self.source, self.target, source_unit)[:1]
        ]

    def find_dropped_units(self, *, accepts_any_word: bool = False) -> list[Quantity]:
        """Return the numbers of the source whose symbol or scale word is not translated.

        With `accepts_any_word`, an unknown word after the target's number may be its translation.
        """
        return [
            source
            for source, target in self.equal_pairs
            if not (
                accepts_any_word and _FOLLOWING_WORD_PATTERN.match(self.target.text, target.end)
            )
            and (self._is_symbol_dropped(source, target) or _is_scale_dropped(source, target))
        ]

    def _is_symbol_dropped(self, source: Quantity, target: Quantity) -> bool:
        unit = source.unit
        if target.unit or not (unit and unit.is_symbol):
            return False
        symbol = self.source.text[unit.start : unit.end]
        return not (is_single_letter(symbol) or self.target.has_unit(unit))

    def _extract_pairs(
        self,
        is_pair: Callable[[Quantity, Quantity], bool],
        list_keys: Callable[[Quantity], Iterable[Hashable]],
    ) -> list[tuple[Quantity, Quantity]]:
        """Remove from `lost` and `added` the pairs that satisfy `is_pair`, and return them.

        Only numbers that share one of their `list_keys` are compared.
        """
        if not (self.lost and self.added):
            return []
        targets_by_key: dict[Hashable, dict[Quantity, None]] = defaultdict(dict)
        for target in self.added:
            for key in list_keys(target):
                targets_by_key[key][target] = None
        targets_by_source = {}
        # A number with no unit agrees with any, so it must not take the partner of one with a unit.
        for source in sorted(self.lost, key=lambda quantity: not quantity.unit):
            candidates = chain.from_iterable(targets_by_key[key] for key in list_keys(source))
            partners = [
                target for target in islice(candidates, _MAX_CANDIDATES) if is_pair(source, target)
            ]
            if partners:
                partner = min(partners, key=lambda target: bool(target.unit) != bool(source.unit))
                targets_by_source[source] = partner
                for key in list_keys(partner):
                    targets_by_key[key].pop(partner, None)
        paired_targets = set(targets_by_source.values())
        self.lost = [source for source in self.lost if source not in targets_by_source]
        self.added = [target for target in self.added if target not in paired_targets]
        return list(targets_by_source.items())

    def _has_same_magnitude(self, source: Quantity, target: Quantity) -> bool:
        if source.meridiem or target.meridiem:
            return False
        if source.numeral == target.numeral and (self._accepts_copies or not source.unit):
            return True
        if not (source.values or target.values):
            return source.digit_runs == target.digit_runs
        return not (
            source.values.isdisjoint(target.values)
            and source.scaled_values.isdisjoint(target.scaled_values)
        )

    def _is_equal(self, source: Quantity, target: Quantity) -> bool:
        if not self._has_same_magnitude(source, target):
            return False
        if source.unit and target.unit and source.unit_ids.isdisjoint(target.unit_ids):
            source_form = self.source.text[source.unit.start : source.unit.end]
            target_form = self.target.text[target.unit.start : target.unit.end]
            if source_form != target_form:
                return False
        if source.scale_exponents and target.scale_exponents:
            is_copy = source.numeral == target.numeral
            has_same_scale = is_copy and source.scale_exponents == target.scale_exponents
            if not has_same_scale and source.scaled_values.isdisjoint(target.scaled_values):
                return False
        if source.is_negative:
            return self.target.has_minus(target)
        return not target.is_negative or self.source.has_minus(source)

    def _match_times(self) -> None:
        """Replace each time on the 12-hour clock by its digits on the clock of the other side."""
        self.lost = _convert_times(self.lost, self.added, self.target)
        self.added = _convert_times(self.added, self.lost, self.source)
        self._extract_pairs(
            lambda source, target: source.meridiem == target.meridiem,
            lambda quantity: [tuple(_list_time_digits(quantity))] if quantity.meridiem else [],
        )

    def _match_digit_runs(self) -> None:
        """Pair the numbers that are split differently, as `12/31/2026` and `31.12.2026` are."""
        if not (self.lost or self.added):
            return
        shared_runs = _count_separable_runs(self.lost, self.added, self.target.text)
        shared_runs &= _count_separable_runs(self.added, self.lost, self.source.text)
        self.lost = _remove_covered(self.lost, shared_runs, self.source.text)
        self.added = _remove_covered(self.added, shared_runs, self.target.text)

    def _count_spellings(self, quantity: Quantity, value: Decimal) -> int:
        language_code = self.target.language_code
        is_ordinal = _ORDINAL_SUFFIX_PATTERN.match(self.source.text, quantity.end)
        if is_ordinal and not self.added and not has_ordinal_spellings(language_code):
            return 1  # Any word may be the ordinal.
        is_afternoon = quantity.meridiem == "p"
        if value != value.to_integral_value() or quantity.is_negative:
            return 0
        if is_afternoon and not self.target.has_afternoon_name:
            return 0
        count = count_spelled_occurrences(int(value), self.target.text, language_code)
        is_modifier = _FOLLOWING_WORD_PATTERN.match(self.source.text, quantity.numeral_end)
        if count or self.added or not is_modifier:
            return count
        return count_compound_occurrences(int(value), self.target.text, language_code)


def find_foreign_units(
    source: QuantityText, target: QuantityText, source_unit: UnitMatch
) -> list[UnitMatch]:
    """Return the units of `target` that have the dimension of `source_unit`, and `source` lacks."""
    dimensions = get_dimensions(source_unit.unit_ids) - {SCALE_DIMENSION}
    return [
        unit
        for unit in target.all_units
        if not dimensions.isdisjoint(get_dimensions(unit.unit_ids))
        and not source.has_unit(unit)
        and target.text[unit.start : unit.end] not in source.text
    ]


def _list_magnitude_keys(quantity: Quantity) -> set[Hashable]:
    """Return keys of which two numbers share one if they can have the same magnitude."""
    return {tuple(quantity.digit_runs), *quantity.values, *quantity.scaled_values}


def _remove_repeated_units(units: list[UnitMatch]) -> list[UnitMatch]:
    return list({unit.unit_ids: unit for unit in units}.values())


def _is_scale_dropped(source: Quantity, target: Quantity) -> bool:
    return bool(source.scale and not target.scale and source.values & target.values)


def _contains_unit(units: Iterable[UnitMatch], unit: UnitMatch) -> bool:
    return any(not unit.unit_ids.isdisjoint(other.unit_ids) for other in units)


def _is_numeric_symbol(character: str) -> bool:
    """Whether `character` is a superscript, a fraction or the like."""
    return character.isnumeric() and not character.isdecimal()


def _list_time_digits(quantity: Quantity) -> list[str]:
    """Return the hour, and the minutes unless they are 00."""
    hour, *minutes = quantity.digit_runs
    return [hour, *(minute for minute in minutes if minute != "0")]


def _convert_times(
    quantities: list[Quantity], other_quantities: list[Quantity], other_text: QuantityText
) -> list[Quantity]:
    """Return `quantities`, with each 12-hour time in the form that `other_quantities` have."""
    other_hours = {other.digit_runs[0] for other in other_quantities if not other.meridiem}
    converted_quantities = []
    for quantity in quantities:
        if quantity.meridiem:
            hour, *minutes = _list_time_digits(quantity)
            is_afternoon = quantity.meridiem == "p"
            full_hour = int(hour) % _HOURS_PER_HALF_DAY + _HOURS_PER_HALF_DAY * is_afternoon
            hours = [str(full_hour), str(full_hour or 2 * _HOURS_PER_HALF_DAY)]
            if not is_afternoon or other_text.has_afternoon_name:
                hours.append(hour)
            if shared_hour := next((hour for hour in hours if hour in other_hours), None):
                numeral = ":".join([shared_hour, *(minutes or ["00"])])
                quantity = quantity._replace(numeral=numeral, values=frozenset(), meridiem="")
        converted_quantities.append(quantity)
    return converted_quantities


def _count_separable_runs(
    quantities: list[Quantity], other_quantities: list[Quantity], other_text: str
) -> Counter[str]:
    """Count the digit runs of those `quantities` that may be compared run by run.

    `1.5` may be `1:5` or `1-5` in `other_text`, but neither `5,1` nor `5`.
    """
    counts = Counter[str]()
    other_numerals = {other.numeral for other in other_quantities if other.values}
    has_other_time = any(":" in other.numeral for other in other_quantities)
    for quantity in quantities:
        is_misread_copy = quantity.values and quantity.numeral in other_numerals
        if quantity.meridiem or is_misread_copy:
            continue
        runs = quantity.digit_runs
        is_dotted = "." in quantity.numeral and not _DATE_PATTERN.fullmatch(quantity.numeral)
        is_decimal = any(value.as_tuple().exponent != 0 for value in quantity.values)
        if is_dotted or is_decimal:
            significant_runs = [run for run in runs if run != "0"] or runs
            orders = {tuple(significant_runs), tuple(runs)}
            pattern = "|".join(r"\D{1,3}0*".join(order) for order in orders)
            is_in_order = re.search(rf"(?<![\d.,])0*(?:{pattern})(?![.,]?\d)", other_text)
            if not (has_other_time or (is_in_order and runs[0] != "0")):
                continue
        counts.update(runs)
    return counts


def _remove_covered(
    quantities: list[Quantity], shared_runs: Counter[str], text: str
) -> list[Quantity]:
    """Return the `quantities` of `text` whose digit runs are not all among `shared_runs`.

    The minutes `00` need no counterpart.
    """
    available_runs = shared_runs.copy()
    uncovered_quantities = []
    for quantity in quantities:
        runs = Counter(quantity.digit_runs)
        written_text = text[max(quantity.start - 2, 0) : quantity.start] + quantity.numeral
        if _ZERO_MINUTES_PATTERN.search(written_text) and not runs <= available_runs:
            runs = Counter(quantity.digit_runs[:-1])
        if runs <= available_runs and not quantity.meridiem:
            available_runs -= runs
        else:
            uncovered_quantities.append(quantity)
    return uncovered_quantities
