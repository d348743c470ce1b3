"""The units, currencies and scale words of a language, from CLDR as Babel has it.

A unit's ID is CLDR's, `dimension-name`. A written form denotes a set of IDs, because `pound` is a
mass or a currency, and `$` is one of many currencies. Two forms agree if their sets intersect.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from smtmwe.text.inline_codes import UNIT_SYMBOL_PATTERN
from smtmwe.translation.quantities.locale_data import get_plural_category, load_locale

if TYPE_CHECKING:
    from babel import Locale

type UnitIds = frozenset[str]

CURRENCY_SYMBOLS = "$€£¥₹₽₩₺₴₪"
SCALE_DIMENSION = "scale"
"""The dimension of a word such as `million`, whose ID ends with its power of ten."""

_UNIT_NAMES_BY_DIMENSION = {
    "angle": "degree radian",
    "area": "hectare acre square-kilometer square-meter square-centimeter square-mile square-foot",
    "concentr": "percent permille",
    "digital": "bit kilobit megabit gigabit terabit byte kilobyte megabyte gigabyte terabyte "
    "petabyte",
    "duration": "year month week day hour minute second millisecond microsecond nanosecond",
    "electric": "ampere milliampere ohm volt",
    "energy": "kilocalorie kilojoule joule kilowatt-hour",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "graphics": "pixel megapixel",
    "length": "kilometer meter centimeter millimeter micrometer nanometer mile yard foot inch "
    "nautical-mile",
    "mass": "tonne ton kilogram gram milligram microgram pound ounce",
    "power": "gigawatt megawatt kilowatt watt milliwatt horsepower",
    "pressure": "bar millibar hectopascal kilopascal megapascal pound-force-per-square-inch "
    "millimeter-ofhg",
    "speed": "kilometer-per-hour meter-per-second mile-per-hour knot",
    "temperature": "celsius fahrenheit kelvin",
    "torque": "newton-meter pound-force-foot",
    "volume": "cubic-meter liter deciliter centiliter milliliter gallon fluid-ounce tablespoon "
    "teaspoon",
}
"""The rest of CLDR's units are rare, or have names that are ordinary words, as `item` is."""
_CURRENCY_CODES_BY_SYMBOL = {
    "$": "USD CAD AUD NZD HKD SGD MXN ARS CLP COP",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "₹": "INR",
    "₽": "RUB",
    "₩": "KRW",
    "₺": "TRY",
    "₴": "UAH",
    "₪": "ILS",
    "R$": "BRL",
    "CHF": "CHF",
    "Kč": "CZK",
    "zł": "PLN",
    "kr": "SEK NOK DKK",
}
_EXTRA_SYMBOLS = {
    "°": "angle-degree",
    "Nm": "torque-newton-meter",
    "lbs": "mass-pound",
    "µg": "mass-microgram",
    "mcg": "mass-microgram",
    "K": "digital-kilobyte",
    "KB": "digital-kilobyte",
}
_EQUIVALENT_UNITS = {
    "angle-degree": ("temperature-celsius", "temperature-fahrenheit"),
    "mass-ton": ("mass-tonne",),
}
"""The other units that a unit's forms may denote: `20 degrees` can be a temperature."""
_AMBIGUOUS_FORMS = frozenset(("in", "a", "d", "j", "t", "w", "y", "T", "J", "M", "'", '"'))
"""Forms that follow a number more often as a word, a label or a quotation mark."""

_TOKEN_PATTERN = re.compile(r"\s?([^\W\d_\u0e00-\u0eff\u2e80-\ud7af]+|[^\s\d])")
"""A word, a symbol, or one character of a script that has no spaces before suffixes."""
_OPTIONAL_SPACE_PATTERN = re.compile(r"(?<![A-Za-z])\s|\s(?![A-Za-z])")
_MAX_FORM_TOKENS = 6
_MIN_STEM_LETTERS = 4
_MAX_SUFFIX_LETTERS = 3
_MIN_NAME_LETTERS = 3
_SYMBOL_VARIANT_PATTERN = re.compile(r"(?<=^[kKMGTP])(?:i(?=[Bo]$)|(?:(?<=.)bit|bps)$)")
"""What distinguishes `MiB` from `MB`, and `Mbit` and `Mbps` from `Mb`."""


class UnitMatch(NamedTuple):
    """A unit, currency or scale word at the characters `start:end` of a text."""

    start: int
    end: int
    unit_ids: UnitIds
    is_symbol: bool
    """Whether it is a symbol such as `kg`, and not a name such as `kilograms`."""
    is_listed_name: bool = False
    """Whether it is a name exactly as CLDR writes it, unlike `Days` in the title `7 Days`."""

    @property
    def has_translatable_name(self) -> bool:
        """Whether it is the name of exactly one unit or scale, so that CLDR has its translation."""
        is_unambiguous = len(self.unit_ids) == 1 and "currency" not in get_dimensions(self.unit_ids)
        return is_unambiguous and self.is_listed_name


class UnitLexicon:
    """The forms of units in one language. English symbols, being international, are included."""

    def __init__(self, language_code: str) -> None:
        self._ids_by_symbol: dict[str, set[str]] = defaultdict(set)
        self._ids_by_casefolded_symbol: dict[str, set[str]] = defaultdict(set)
        self._ids_by_name: dict[str, set[str]] = defaultdict(set)
        self._ids_by_stem: dict[str, set[str]] = defaultdict(set)
        self._listed_names: set[str] = set()
        for symbol, unit_id in _iterate_international_symbols():
            self._add_symbol(symbol, unit_id)
        if locale := load_locale(language_code):
            for symbol, unit_id in _iterate_unit_forms(locale, "short"):
                self._add_symbol(symbol, unit_id)
            for name, unit_id in _iterate_names(locale):
                self._add_name(name, unit_id)

    def match_unit(self, text: str, offset: int) -> UnitMatch | None:
        """Return the longest form that starts at `offset` of `text`, or after one space there."""
        longest_match = None
        start = offset + text[offset : offset + 1].isspace()
        for _ in range(_MAX_FORM_TOKENS):
            token = _TOKEN_PATTERN.match(text, offset)
            if token is None or (token[1] == "." and token.start(1) == start):
                break
            offset = token.end()
            if token[1] == ".":
                continue
            is_first_token = token.start(1) == start
            form = _normalize_form(text[start:offset])
            if unit_ids := self._ids_by_name.get(form.casefold()):
                longest_match = UnitMatch(
                    start,
                    offset,
                    frozenset(unit_ids),
                    is_symbol=False,
                    is_listed_name=form in self._listed_names,
                )
            elif unit_ids := self._look_up_symbol(form, is_first_token):
                longest_match = UnitMatch(start, offset, frozenset(unit_ids), is_symbol=True)
            elif is_first_token and (unit_ids := self._look_up_stem(form.casefold())):
                longest_match = UnitMatch(start, offset, frozenset(unit_ids), is_symbol=False)
        return longest_match

    def find_mentions(self, text: str) -> list[UnitMatch]:
        """Return the forms anywhere in `text`, except for symbols of one letter."""
        mentions: list[UnitMatch] = []
        for token in _TOKEN_PATTERN.finditer(text):
            if mentions and token.start(1) < mentions[-1].end:
                continue
            match = self.match_unit(text, token.start(1))
            if match and not (match.is_symbol and is_single_letter(text[match.start : match.end])):
                mentions.append(match)
        return mentions

    def _add_symbol(self, symbol: str, unit_id: str) -> None:
        key = _normalize_form(symbol)
        if key and key not in _AMBIGUOUS_FORMS:
            unit_ids = (unit_id, *_EQUIVALENT_UNITS.get(unit_id, ()))
            self._ids_by_symbol[key].update(unit_ids)
            # In lowercase, currency codes such as `TRY` and `SEK` are words.
            if len(key) > 1 and not unit_id.startswith("currency"):
                self._ids_by_casefolded_symbol[key.casefold()].update(unit_ids)

    def _add_name(self, name: str, unit_id: str) -> None:
        key = _normalize_form(name).casefold()
        if key.isascii() and len(key) < _MIN_NAME_LETTERS:
            self._add_symbol(name, unit_id)
            return
        unit_ids = (unit_id, *_EQUIVALENT_UNITS.get(unit_id, ()))
        self._listed_names.add(_normalize_form(name))
        self._ids_by_name[key].update(unit_ids)
        for stem in (key, key[:-1]):
            if len(stem) >= _MIN_STEM_LETTERS:
                self._ids_by_stem[stem].update(unit_ids)

    def _look_up_symbol(self, form: str, is_single_token: bool) -> set[str] | None:
        """Look up `form`. In lowercase, as engines write it, `mb` is both `MB` and `Mb`."""
        form = _SYMBOL_VARIANT_PATTERN.sub(lambda match: "" if match[0] == "i" else "b", form)
        casefolded_ids = self._ids_by_casefolded_symbol.get(form.casefold())
        if form.islower() and casefolded_ids:
            return casefolded_ids
        if unit_ids := self._ids_by_symbol.get(form) or casefolded_ids:
            return unit_ids
        is_mixed_case = not (form.islower() or form.istitle())
        if is_single_token and is_mixed_case and UNIT_SYMBOL_PATTERN.fullmatch(form):
            return {f"symbol-{form}"}  # One that CLDR lacks, such as `kV`.
        return None

    def _look_up_stem(self, word: str) -> set[str] | None:
        for suffix_length in range(_MAX_SUFFIX_LETTERS + 1):
            if unit_ids := self._ids_by_stem.get(word[: len(word) - suffix_length]):
                return unit_ids
        return None


@cache
def load_unit_lexicon(language_code: str) -> UnitLexicon:
    """Return the lexicon of `language_code`, which is built once."""
    return UnitLexicon(language_code)


def get_dimensions(unit_ids: UnitIds) -> set[str]:
    """Return the dimensions of `unit_ids`, such as `length` and `currency`."""
    return {unit_id.partition("-")[0] for unit_id in unit_ids}


def get_unit_name(unit_id: str, value: Decimal, language_code: str) -> str:
    """Return the name of `unit_id` that follows `value` in `language_code`, or "" if none does."""
    locale = load_locale(language_code)
    if locale is None:
        return ""
    dimension, _, name = unit_id.partition("-")
    patterns = _get_unit_patterns(locale, unit_id, "long")
    if dimension == SCALE_DIMENSION:
        magnitude = str(10 ** int(name))
        patterns = {
            category: patterns_by_magnitude[magnitude].pattern.replace("0", "{0}")
            for category, patterns_by_magnitude in locale.compact_decimal_formats["long"].items()
            if magnitude in patterns_by_magnitude
        }
    pattern = patterns.get(get_plural_category(value, language_code)) or patterns.get("other", "")
    return pattern.removeprefix("{0}").strip() if pattern.rfind("{0}") == 0 else ""


def is_single_letter(form: str) -> bool:
    """Return whether `form` is one letter, which may be a word and not a unit symbol."""
    return len(form) == 1 and form.isalpha()


def _normalize_form(form: str) -> str:
    """Remove periods, and spaces that separate no words. Unify `℃`, `ºC` and `°C`."""
    if form.isascii() and form.isalpha():
        return form
    if not form.isascii():
        form = unicodedata.normalize("NFKC", form.replace("º", "°"))
    return _OPTIONAL_SPACE_PATTERN.sub("", form.replace(".", ""))


def _get_unit_patterns(locale: Locale, unit_id: str, length: str) -> Any:
    # `babel.units` only formats whole quantities, and has no accessor for the patterns.
    return locale._data["unit_patterns"].get(unit_id, {}).get(length, {})


def _iterate_unit_forms(locale: Locale, length: str) -> Iterator[tuple[str, str]]:
    """Yield each form of `length`, `short` or `long`, with the ID of its unit."""
    for dimension, names in _UNIT_NAMES_BY_DIMENSION.items():
        for name in names.split():
            unit_id = f"{dimension}-{name}"
            for category, pattern in _get_unit_patterns(locale, unit_id, length).items():
                if category != "per" and "{0}" in pattern:
                    yield pattern.replace("{0}", ""), unit_id


def _iterate_international_symbols() -> Iterator[tuple[str, str]]:
    english = load_locale("en")
    assert english
    for symbol, unit_id in _iterate_unit_forms(english, "short"):
        is_word = unit_id.startswith("duration") and len(symbol.strip()) > _MIN_NAME_LETTERS
        if not is_word:
            yield symbol, unit_id
    yield from _EXTRA_SYMBOLS.items()
    yield from (("s", "duration-second"), ("h", "duration-hour"), ("l", "volume-liter"))
    for symbol, codes in _CURRENCY_CODES_BY_SYMBOL.items():
        for code in codes.split():
            yield symbol, f"currency-{code}"
            yield code, f"currency-{code}"


def _iterate_names(locale: Locale) -> Iterator[tuple[str, str]]:
    """Yield the names of units, currencies and scales in `locale`, each with its ID."""
    for name, unit_id in _iterate_unit_forms(locale, "long"):
        yield name, unit_id
        if unit_id in _EQUIVALENT_UNITS["angle-degree"] and len(name.split()) == 2:
            degree_word, scale_name = name.split()
            yield f"{degree_word} {scale_name[0]}", unit_id  # As in `degrees F`.
            yield scale_name, unit_id
    for code in " ".join(_CURRENCY_CODES_BY_SYMBOL.values()).split():
        # Text has `dollars` more often than CLDR's `US Dollar`.
        for word in re.split(r"[\s-]", locale.currencies.get(code, "")):
            if len(word) >= _MIN_STEM_LETTERS or not word.isascii():
                yield word, f"currency-{code}"
    for length in ("long", "short"):
        for patterns in locale.compact_decimal_formats[length].values():
            for magnitude, pattern in patterns.items():
                name = pattern.pattern.strip("0").replace("'", "").strip()
                exponent = len(magnitude) - pattern.pattern.count("0")
                if name and "0" in pattern.pattern and not (name.isascii() and len(name) == 1):
                    yield name, f"{SCALE_DIMENSION}-{exponent}"
