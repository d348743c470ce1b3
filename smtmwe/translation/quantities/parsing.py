"""Finding the quantities of a text: each number with its value, sign, scale and unit."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from smtmwe.text.inline_codes import (
    PLACEHOLDER_CHARACTERS,
    TAG_KIND,
    VARIABLE_KIND,
    find_digit_runs,
    find_inline_codes,
)
from smtmwe.translation.quantities.locale_data import get_separators, is_currency_prefixed
from smtmwe.translation.quantities.units import (
    CURRENCY_SYMBOLS,
    SCALE_DIMENSION,
    UnitIds,
    UnitLexicon,
    UnitMatch,
    get_dimensions,
    load_unit_lexicon,
)

VARIABLE_CHARACTER = PLACEHOLDER_CHARACTERS[VARIABLE_KIND]
"""Stands for a variable, which is a number of unknown value if a unit follows it."""
CODE_CHARACTER = "\0"
"""Stands for any other inline code."""
MINUS_SIGNS = "-−–"

_NUMERAL_PATTERN = re.compile(
    r"(?:[1-9]\d{0,2}(?:[ \xa0\u202f\u2009'’]\d{3}){1,6}(?!\d)|\d+|(?<!\S)\.\d+)"
    r"(?:[.,٫٬]\d+)*"
    rf"|{VARIABLE_CHARACTER}+"
)
_TIME_PATTERN = re.compile(
    r"(?P<hour>1[0-2]|0?[1-9])(?:(?: : |[:.])(?P<minute>[0-5]\d))?"
    r"\s?(?P<meridiem>[ap])(?:\.\s?m\b(?:\.(?=.))?|m\b)",
    re.IGNORECASE,
)
_DECADE_PATTERN = re.compile(r"(?:1[89]|20)\d0s\b")
_GROUPED_INTEGER_PATTERN = re.compile(r"[1-9]\d{0,2}(?P<group>\D)(?:\d{2,3}(?P=group))*\d{3}")
_PREFIX_PATTERN = re.compile(
    rf"(?P<sign>(?<![^\s(\[=:~<>≤≥])[{MINUS_SIGNS}])?"
    rf"(?:(?P<unit>(?:\b[A-Z]{{1,2}})?[{CURRENCY_SYMBOLS}]|\b[A-Z]{{3}}|(?<!\S)%(?=\Z))\s?"
    rf"(?P<inner_sign>[{MINUS_SIGNS}])?)?\Z"
)
_MAX_PREFIX_CHARACTERS = 7
_SEPARATED_DIGITS_PATTERN = re.compile(r"[.,٫٬]\d|\d[\s'’]\d{3}")
_TRIGGER_PATTERN = re.compile(rf"[\d°℃℉{VARIABLE_CHARACTER}]")
_TEMPERATURE_SYMBOL_PATTERN = re.compile("[°℃℉]")
_MAX_NUMERAL_CHARACTERS = 100
_ASCII_SEPARATORS = str.maketrans("٫٬", ".,")


class Quantity(NamedTuple):
    """A number at the characters `start:end` of a text, which include its sign and its unit."""

    start: int
    end: int
    numeral_start: int
    numeral: str
    """Its digits and separators as written, or `VARIABLE_CHARACTER` for a variable."""
    values: frozenset[Decimal]
    """Its possible magnitudes, before scaling. `1.2.3`, a date and a variable have none."""
    is_negative: bool = False
    scale: UnitMatch | None = None
    """A word such as `million`."""
    unit: UnitMatch | None = None
    meridiem: str = ""
    """`a` or `p` for a time on the 12-hour clock, whose value is its hour."""

    @property
    def numeral_end(self) -> int:
        """The offset after its last digit."""
        return self.numeral_start + len(self.numeral)

    @property
    def is_variable(self) -> bool:
        """Whether it is a variable with a unit, as in `%d MB`."""
        return self.numeral.startswith(VARIABLE_CHARACTER)

    @property
    def unit_ids(self) -> UnitIds:
        """The units that it may have. Empty if it has no known one."""
        return self.unit.unit_ids if self.unit else frozenset()

    @property
    def scale_exponents(self) -> set[int]:
        """The possible powers of ten of its scale word. Empty if it has none."""
        unit_ids = self.scale.unit_ids if self.scale else ()
        id_parts = (unit_id.partition("-") for unit_id in unit_ids)
        return {int(name) for dimension, _, name in id_parts if dimension == SCALE_DIMENSION}

    @property
    def scaled_values(self) -> set[Decimal]:
        """Its possible magnitudes, multiplied by its scale word."""
        exponents = self.scale_exponents or {0}
        return {value.scaleb(exponent) for value in self.values for exponent in exponents}

    @property
    def digit_runs(self) -> list[str]:
        """The parts of its numeral, in ASCII digits and without leading zeros."""
        return [run.lstrip("0") or "0" for run in find_digit_runs(self.numeral)]


def may_have_quantities(blanked_text: str) -> bool:
    """Return whether `blanked_text` has a digit, a variable or a degree sign. This test is fast."""
    return bool(_TRIGGER_PATTERN.search(blanked_text))


def has_digit_separator(text: str) -> bool:
    """Return whether `text` may have a numeral whose value depends on the language's notation."""
    return bool(_SEPARATED_DIGITS_PATTERN.search(text))


def blank_inline_codes(text: str, format_flag: str = "") -> str:
    """Return `text` with each character of its inline codes replaced, so offsets do not change.

    `format_flag` is its gettext format. Tags become spaces, and `%%` a percent sign.
    """
    pieces = []
    offset = 0
    for code in find_inline_codes(text, format_flag):
        length = code.end - code.start
        if text[code.start : code.end] == "%%":
            blank = "% "
        elif code.kind == VARIABLE_KIND:
            blank = VARIABLE_CHARACTER * length
        else:
            blank = (" " if code.kind == TAG_KIND else CODE_CHARACTER) * length
        pieces += [text[offset : code.start], blank]
        offset = code.end
    return "".join(pieces) + text[offset:]


@lru_cache(maxsize=64)  # A source is compared with each of its hypotheses.
def find_quantities(blanked_text: str, language_code: str) -> tuple[Quantity, ...]:
    """Return the quantities of `blanked_text`, in order, read in the notation of `language_code`.

    `blanked_text` is a result of `blank_inline_codes`. It may have spaces between its tokens.
    """
    quantities: list[Quantity] = []
    offset = 0
    while numeral := _NUMERAL_PATTERN.search(blanked_text, offset):
        quantity = _parse_time(numeral) or _parse_quantity(numeral, offset, language_code)
        if quantity.unit or not quantity.is_variable:
            quantities.append(quantity)
        offset = quantity.end
    return tuple(quantities)


def find_temperature_symbols(blanked_text: str, language_code: str) -> list[UnitMatch]:
    """Return the symbols such as `°F` in `blanked_text`, which are units even with no number."""
    matches = (
        load_unit_lexicon(language_code).match_unit(blanked_text, symbol.start())
        for symbol in _TEMPERATURE_SYMBOL_PATTERN.finditer(blanked_text)
    )
    return [match for match in matches if match]


def find_quantity_spans(
    text: str, language_code: str, markup_ranges: Iterable[tuple[int, int]] = ()
) -> list[tuple[int, int]]:
    """Return the ranges of `text` to mask so that an engine cannot change a quantity, in order.

    A range is a number with its sign, scale and unit, a whole date or time, or the unit symbol of
    a variable. None overlaps `markup_ranges`, which are masked already.
    """
    for start, end in markup_ranges:
        text = text[:start] + VARIABLE_CHARACTER * (end - start) + text[end:]
    ranges = [(unit.start, unit.end) for unit in find_temperature_symbols(text, language_code)]
    for quantity in find_quantities(text, language_code):
        unit = quantity.unit
        if quantity.is_variable:
            ranges += [(unit.start, unit.end)] if unit and unit.is_symbol else []
        elif unit and not (unit.is_symbol or unit.has_translatable_name):
            end = quantity.scale.end if quantity.scale else quantity.numeral_end
            ranges.append((quantity.start, end))
        else:
            ranges.append((quantity.start, quantity.end))
    spans: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if spans and text[spans[-1][1] : start] in ("", ":", "/", "-"):
            previous_start, previous_end = spans.pop()
            spans.append((previous_start, max(previous_end, end)))
        else:
            spans.append((start, end))
    return spans


def parse_numeral(numeral: str, language_code: str) -> frozenset[Decimal]:
    """Return the value of `numeral` in the notation of `language_code`.

    If it is malformed there, return its values in other notations: both for `1.200` in Czech.
    """
    if len(numeral) > _MAX_NUMERAL_CHARACTERS:
        return frozenset()
    if numeral.isdecimal():
        return frozenset([Decimal(numeral)])
    if not numeral.isascii():
        digits = (str(unicodedata.decimal(character, character)) for character in numeral)
        numeral = "".join(digits).translate(_ASCII_SEPARATORS)
    separators = get_separators(language_code)
    values = set()
    for decimal_separator in ".,":
        integer_part, _, fraction = numeral.partition(decimal_separator)
        grouping = _GROUPED_INTEGER_PATTERN.fullmatch(integer_part)
        is_valid_integer = grouping or integer_part.isdecimal() or not integer_part
        if not is_valid_integer or (fraction and not fraction.isdecimal()):
            continue
        value = Decimal(f"{''.join(find_digit_runs(integer_part))}.{fraction}")
        is_native = separators and decimal_separator == separators.decimal
        if grouping and grouping["group"] in ".,":
            is_native = separators and grouping["group"] == separators.group
        if is_native:
            return frozenset([value])
        values.add(value)
    return frozenset(values)


def _parse_time(numeral: re.Match[str]) -> Quantity | None:
    """Return the time on the 12-hour clock that starts with `numeral`, or None."""
    time = _TIME_PATTERN.match(numeral.string, numeral.start())
    if time is None:
        return None
    return Quantity(
        *time.span(),
        numeral_start=time.start(),
        numeral=numeral.string[time.start() : max(time.end("hour"), time.end("minute"))],
        values=frozenset([Decimal(time["hour"])]),
        meridiem=time["meridiem"].lower(),
    )


def _parse_quantity(numeral: re.Match[str], previous_end: int, language_code: str) -> Quantity:
    """Return the quantity around `numeral`. The previous one ends at `previous_end`."""
    text = numeral.string
    lexicon = load_unit_lexicon(language_code)
    start, end = numeral.span()
    scale = None
    unit = _match_suffix(lexicon, text, end, language_code)
    if unit and SCALE_DIMENSION in get_dimensions(unit.unit_ids):
        scale = unit
        end = unit.end
        unit = _match_suffix(lexicon, text, end, language_code)
    if _DECADE_PATTERN.match(text, start):
        unit = None

    prefix = _PREFIX_PATTERN.search(text, max(previous_end, start - _MAX_PREFIX_CHARACTERS), start)
    assert prefix  # The pattern matches the empty string.
    prefix_unit = _match_prefix_unit(lexicon, prefix)
    is_negative = False
    if prefix_unit or not prefix["unit"]:
        is_range_dash = previous_end > 0 and not text[previous_end : prefix.start()].strip()
        is_negative = bool(prefix["inner_sign"] or (prefix["sign"] and not is_range_dash))
        if is_negative or prefix_unit:
            start = prefix.start() if is_negative else prefix.start("unit")

    if unit and not prefix_unit:
        end = unit.end
    is_variable = numeral[0].startswith(VARIABLE_CHARACTER)
    return Quantity(
        start=start,
        end=end,
        numeral_start=numeral.start(),
        numeral=numeral[0],
        values=frozenset() if is_variable else parse_numeral(numeral[0], language_code),
        is_negative=is_negative,
        scale=scale,
        unit=prefix_unit or unit,
    )


def _match_suffix(
    lexicon: UnitLexicon, text: str, offset: int, language_code: str
) -> UnitMatch | None:
    """Return the unit or scale word after the number that ends at `offset` of `text`."""
    has_hyphen = text.startswith("-", offset)  # As in `3.5-inch`.
    match = lexicon.match_unit(text, offset + has_hyphen)
    if match is None or text[match.end : match.end + 1].isdecimal():
        return None
    precedes_number = text[match.end : match.end + 2].strip()[:1].isdecimal()
    is_currency_symbol = match.is_symbol and "currency" in get_dimensions(match.unit_ids)
    if precedes_number and is_currency_symbol and is_currency_prefixed(language_code):
        return None
    return match


def _match_prefix_unit(lexicon: UnitLexicon, prefix: re.Match[str]) -> UnitMatch | None:
    """Return the currency or percent sign in `prefix`, a match of `_PREFIX_PATTERN`."""
    if not prefix["unit"]:
        return None
    match = lexicon.match_unit(prefix["unit"], 0) or lexicon.match_unit(prefix["unit"][-1], 0)
    if match is None or get_dimensions(match.unit_ids).isdisjoint(("currency", "concentr")):
        return None
    return match._replace(start=prefix.start("unit"), end=prefix.end("unit"))
