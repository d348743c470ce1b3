"""Case conversion that handles the dotted and dotless i of Turkic languages, and stemming."""

import unicodedata

from smtmwe.text.languages import get_base_language

_TURKIC_LANGUAGES = ("tr", "az", "crh", "tt")


def to_lowercase(text: str, language: str = "") -> str:
    """Return `text` in lowercase. `I` becomes `ı` if the code `language` is Turkic."""
    if "I" in text and get_base_language(language) in _TURKIC_LANGUAGES:
        text = text.replace("I", "ı")
    return text.replace("İ", "i").lower()


def to_uppercase(text: str, language: str = "") -> str:
    """Return `text` in uppercase. `i` becomes `İ` if the code `language` is Turkic."""
    if get_base_language(language) in _TURKIC_LANGUAGES:
        text = text.replace("i", "İ")
    return text.upper()


def capitalize_first_letter(word: str, language: str = "") -> str:
    """Return `word` with its first letter capitalized as in `language`, and the rest unchanged."""
    if word.startswith("i"):
        return to_uppercase("i", language) + word[1:]
    return word[:1].title() + word[1:]


def stem_word(word: str, max_letters: int) -> str:
    """Return the first `max_letters` letters of `word`, in lowercase and without accents.

    A `max_letters` of 0 keeps all letters. A word that is not alphabetic is only lowercased.
    """
    stem = word.lower()
    if not word.isalpha():
        return stem
    if not word.isascii():
        decomposed = unicodedata.normalize("NFD", stem)
        # U+0300 to U+036F are the combining diacritical marks.
        stem = "".join(
            character for character in decomposed if not "\u0300" <= character <= "\u036f"
        )
    return stem[: max_letters or None]
