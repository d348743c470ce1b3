"""Sentence boundary detection, with Moses' lists of abbreviations."""

import re
from collections.abc import Iterator
from functools import cache

from smtmwe.text.languages import get_base_language

_SPACED_BOUNDARY = (
    r"(?<![.?!…])(?P<terminator>[.?!…؟।]+)"
    r"[\0\"'”’“»)\]]{0,999}"  # Closing tags, quotes and brackets.
    r"(?P<separator>\s+)"
    r"(?=[\0\"'“„‘«¿¡(\[]{0,999}"  # Opening tags, quotes and brackets.
    r"(?P<next_character>\w))"
)
_FULLWIDTH_BOUNDARY = (
    r"[。！？]"
    r"[\0”’」』）]{0,999}"  # Closing tags, quotes and brackets.
    r"(?P<fullwidth_separator>\s*)"
    r"(?=[^\s\0”’」』）。！？])"  # Another sentence follows.
)
_BOUNDARY_PATTERN = re.compile(f"{_SPACED_BOUNDARY}|{_FULLWIDTH_BOUNDARY}")
_DOTTED_ABBREVIATION_PATTERN = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]")
"""An abbreviation such as `e.g` or `Ph.D`, without its final period."""
_EXTRA_ABBREVIATIONS = {"approx", "max", "min", "incl", "Inc", "Ltd", "Co", "Fig", "vs", "cf"}
"""Common abbreviations that Moses' lists lack."""
_MAX_ABBREVIATION_CHARACTERS = 20


def find_sentence_boundaries(text: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield the (start, end) offsets of the whitespace between each two sentences of `text`.

    The span may be empty after a fullwidth terminator. The code `language` selects the list of
    abbreviations. A NUL character in `text` stands for a tag, and is skipped like a quote.
    """
    for match in _BOUNDARY_PATTERN.finditer(text):
        if match["fullwidth_separator"] is not None:
            yield match.span("fullwidth_separator")
            continue
        next_character = match["next_character"]
        if not next_character.isalpha() or next_character.islower():
            continue
        if match["terminator"] != "." or not _is_after_abbreviation(text, match.start(), language):
            yield match.span("separator")


def _is_after_abbreviation(text: str, offset: int, language: str) -> bool:
    """Return whether the word of `text` that ends at `offset` is an abbreviation."""
    context = text[max(0, offset - _MAX_ABBREVIATION_CHARACTERS) : offset]
    match = re.search(r"[\w.]+\Z", context)
    word = match[0] if match else ""
    if word in _load_abbreviations(get_base_language(language)):
        return True
    return bool(_DOTTED_ABBREVIATION_PATTERN.fullmatch(word))


@cache
def _load_abbreviations(language: str) -> frozenset[str]:
    from sacremoses.corpus import NonbreakingPrefixes

    # Entries with `#NUMERIC_ONLY#` are abbreviations only before a number.
    prefixes = (word for word in NonbreakingPrefixes().words(language) if "#" not in word)
    return frozenset([*prefixes, *_EXTRA_ABBREVIATIONS])
