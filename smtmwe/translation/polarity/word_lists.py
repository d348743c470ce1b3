"""The bundled lists of negation words, in `patterns/negations.txt`."""

import re
from functools import cache
from typing import NamedTuple

from smtmwe.kernels.source_hash import PATTERNS_DIRECTORY
from smtmwe.text.languages import get_base_language

_LIST_CODES_BY_LANGUAGE = {"no": "nb"}
_EMPTY_LIST_PATTERN = re.compile(r"(?!)")


class NegationWordList(NamedTuple):
    """Case-insensitive patterns for the entire words of one language."""

    plain: re.Pattern[str]
    """Words such as `not`, whose translation nearly always has a listed word."""
    negative: re.Pattern[str]
    """The `plain` words, and others that always negate, such as `without`."""
    possible: re.Pattern[str]
    """The `negative` words, and all others that may express a negation."""
    neutral: re.Pattern[str]
    """Expressions such as `or not`, in which a listed word does not negate."""

    @property
    def is_empty(self) -> bool:
        """Whether the language has no list."""
        return self.possible is _EMPTY_LIST_PATTERN

    def may_negate(self, word: str) -> bool:
        """Return whether `word` is `possible`. Without a list, every word may negate."""
        return self.is_empty or bool(self.possible.fullmatch(word))

    def has_plain_negator(self, text: str) -> bool:
        """Return whether `text` has a `plain` word outside of the `neutral` expressions."""
        return bool(self.plain.search(text) and self.plain.search(self.neutral.sub(" ", text)))


@cache
def load_negation_word_list(language_code: str) -> NegationWordList:
    """Return the list of `language_code`. If there is none, its patterns match nothing."""
    table = (PATTERNS_DIRECTORY / "negations.txt").read_text("utf-8")
    base_language = get_base_language(language_code)
    list_code = re.escape(_LIST_CODES_BY_LANGUAGE.get(base_language, base_language))

    def compile_classes(*class_names: str) -> re.Pattern[str]:
        rows = re.findall(rf"^{list_code} (?:{'|'.join(class_names)}) (.*)", table, re.MULTILINE)
        if not rows:
            return _EMPTY_LIST_PATTERN
        alternatives = "|".join(" ".join(rows).split())
        return re.compile(rf"(?<!\w)(?:{alternatives})(?!\w)", re.IGNORECASE)

    return NegationWordList(
        plain=compile_classes("plain"),
        negative=compile_classes("plain", "negative"),
        possible=compile_classes("plain", "negative", "other"),
        neutral=compile_classes("neutral"),
    )
