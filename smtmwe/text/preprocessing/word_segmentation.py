"""Word segmentation for scripts that are written without spaces between words."""

import re
from importlib.util import find_spec

from smtmwe.errors import UserError

UNSPACED_SCRIPT_PATTERN = (
    "["
    "\u0e01-\u0e4e"  # Thai.
    "\u0e81-\u0ecf\u0edc-\u0edf"  # Lao.
    "\u1000-\u103f\u1050-\u109f"  # Burmese.
    "\u1780-\u17d3"  # Khmer.
    "\u3005-\u3007"  # The ideographic iteration mark, closing mark and zero.
    "\u3041-\u30fa\u30fc-\u30ff"  # Hiragana and katakana.
    "\u3400-\u9fff\uf900-\ufaff"  # Han ideographs.
    "\uff66-\uff9f"  # Halfwidth katakana.
    "\U00020000-\U0003ffff"  # Supplementary Han ideographs.
    "]"
)
"""A pattern for one letter or mark of Thai, Lao, Burmese, Khmer, Japanese or Chinese."""

EUROPEAN_SCRIPTS_END = "\u0530"
"""Latin, Greek and Cyrillic precede this code point. These scripts put spaces around a
placeholder, so a missing space between a placeholder and a word is deliberate."""

_UNSPACED_CHARACTER_PATTERN = re.compile(UNSPACED_SCRIPT_PATTERN)
_FALLBACK_WORD_PATTERN = r"[\p{Katakana}ー]+|\X"
"""A run of katakana, which is nearly always one word, or else one grapheme cluster."""


def is_unspaced_script(character: str) -> bool:
    """Return whether `character` belongs to a script that has no spaces between words."""
    return bool(_UNSPACED_CHARACTER_PATTERN.match(character))


def select_segmenter() -> str:
    """Return `icu` if the `languages` extra is installed, and otherwise `characters`."""
    return "icu" if find_spec("icu4py") else "characters"


def segment_words(text: str, segmenter: str) -> list[str]:
    """Return the words of `text`, a run of letters of an unspaced script.

    `segmenter` is `icu` or `characters`. Neither separates a combining mark from its letter.
    """
    if segmenter == "characters":
        import regex

        return list(regex.findall(_FALLBACK_WORD_PATTERN, text))
    try:
        from icu4py.breakers import WordBreaker
    except ImportError:
        raise UserError(
            "This run segments words with ICU, which is not installed. "
            'In the smtmwe source directory, run: pip install ".[languages]"'
        ) from None
    return list(WordBreaker(text, "und"))
