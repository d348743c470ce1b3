"""A language's separators, plural rules and day periods, from CLDR as Babel has it."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from smtmwe.text.languages import LanguageTag

if TYPE_CHECKING:
    from babel import Locale

_AFTERNOON_PERIODS = ("pm", "afternoon", "evening", "night")


class Separators(NamedTuple):
    """The decimal separator and the thousands separator of a notation."""

    decimal: str
    group: str


@cache
def load_locale(language_code: str) -> Locale | None:
    """Return the most specific locale that Babel has for `language_code`, or None."""
    from babel import Locale, localedata

    language, script, region = LanguageTag.from_code(language_code)
    for subtags in ((script, region), (region,), (script,), ()):
        identifier = "_".join(filter(None, (language, *subtags)))
        if localedata.exists(identifier):
            return Locale.parse(identifier)
    return None


@cache
def get_separators(language_code: str) -> Separators | None:
    """Return the separators that `language_code` uses with ASCII digits, or None if unknown."""
    locale = load_locale(language_code)
    if locale is None:
        return None
    symbols = locale.number_symbols["latn"]
    return Separators(symbols["decimal"], symbols["group"])


def get_plural_category(value: Decimal, language_code: str) -> str:
    """Return the CLDR plural category of `value`. Without rules, it is `one` or `other`."""
    locale = load_locale(language_code)
    if locale is None:
        return "one" if value == 1 else "other"
    return locale.plural_form(value)


@cache
def is_currency_prefixed(language_code: str) -> bool:
    """Return whether `language_code` writes a currency symbol before the number."""
    locale = load_locale(language_code)
    return locale is not None and locale.currency_formats["standard"].pattern.startswith("¤")


@cache
def list_afternoon_names(language_code: str) -> frozenset[str]:
    """Return the casefolded names of the day periods after noon, such as `nachmittags`."""
    locale = load_locale(language_code)
    if locale is None:
        return frozenset()
    return frozenset(
        name.casefold()
        for names_by_width in locale.day_periods.values()
        for width in ("abbreviated", "wide")
        for period, name in names_by_width[width].items()
        if period.startswith(_AFTERNOON_PERIODS)
    )
