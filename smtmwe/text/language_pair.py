"""The source and the target language of a translation direction."""

from typing import NamedTuple


class LanguagePair[T = str](NamedTuple):
    """One value for each of the two languages. By default, the values are language codes."""

    source: T
    target: T
