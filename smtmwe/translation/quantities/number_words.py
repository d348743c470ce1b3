"""Numbers that are spelled out, by CLDR's rules for about 80 languages."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from smtmwe.tagging.lemmatization import lemmatize_word
from smtmwe.text.languages import LanguageTag
from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_MAX_SPELLED_VALUE = 10**12
_MIN_PREFIX_LETTERS = 3
_MIN_STEM_LETTERS = 4
_MAX_PREFIX_LETTERS = 10
_MIN_HEAD_LETTERS = 5
"""A compound has at least this many letters after its number."""
_WORD_PATTERN = re.compile(r"[^\W\d_]+")
_RULE_LANGUAGE_ALIASES = {"nb": "no", "tl": "fil"}


def count_spelled_occurrences(value: int, text: str, language_code: str) -> int:
    """Return how often `text` has `value` as a cardinal or an ordinal word, in any inflection."""
    spellings = list_spellings(value, language_code)
    if not spellings:
        return 0
    text = text.casefold()
    # The word for 1 is often an article, such as `ein`, which starts many unrelated words.
    pattern = "|".join(
        _build_spelling_pattern(spelling, may_start_compound=value != 1)
        for spelling in sorted(spellings, key=len, reverse=True)
    )
    if occurrence_count := len(re.findall(pattern, text)):
        return occurrence_count
    initials = {spelling[0] for spelling in spellings}
    words = (word for word in _WORD_PATTERN.findall(text) if word[0] in initials)
    return sum(lemmatize_word(word, language_code).casefold() in spellings for word in words)


def count_compound_occurrences(value: int, text: str, language_code: str) -> int:
    """Return how many compounds in `text` start with a stem or an inflected form of `value`.

    Examples are German `Drittanbieter` for 3 and Czech `dvoubodový` for 2.
    """
    spellings = list_spellings(value, language_code)
    stems = {spelling[:-1] for spelling in spellings if len(spelling) > _MIN_STEM_LETTERS}
    initials = {spelling[0] for spelling in spellings}
    # A short form of the word for 1 is often an article, which starts many unrelated words.
    min_length = _MIN_STEM_LETTERS + 1 if value == 1 else _MIN_PREFIX_LETTERS
    compound_count = 0
    for word in _WORD_PATTERN.findall(text.casefold()):
        if word[0] not in initials:
            continue
        max_length = min(len(word) - _MIN_HEAD_LETTERS, _MAX_PREFIX_LETTERS)
        prefixes = (word[:length] for length in range(min_length, max_length + 1))
        compound_count += any(
            prefix in stems or lemmatize_word(prefix, language_code).casefold() in spellings
            for prefix in prefixes
        )
    return compound_count


def has_ordinal_spellings(language_code: str) -> bool:
    """Return whether CLDR can spell out ordinal numbers in `language_code`."""
    engine = _load_engine(language_code)
    return engine is not None and any("spellout-ordinal" in name for name in engine.rulesets)


def get_minus_word(language_code: str) -> str:
    """Return the casefolded word for a minus sign in `language_code`, or else `minus`."""
    spelling = min(list_spellings(-1, language_code), default="")
    return spelling.split()[0] if " " in spelling else "minus"


@lru_cache(maxsize=1024)
def list_spellings(value: int, language_code: str) -> frozenset[str]:
    """Return the casefolded spellings of `value`, in each gender and case that CLDR has."""
    engine = _load_engine(language_code)
    if engine is None or value > _MAX_SPELLED_VALUE:
        return frozenset()
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    spellings: set[str] = set()
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        with suppress(RbnfError, ValueError):  # The language has no rules for the purpose.
            spellings.update(engine.format_number(value, purpose).text_by_ruleset.values())
    return frozenset(spelling.casefold() for spelling in spellings if spelling)


def _build_spelling_pattern(spelling: str, may_start_compound: bool) -> str:
    """Return a regex for `spelling`, whose ending may be inflected if it is long enough."""
    if is_unspaced_script(spelling):
        return re.escape(spelling)
    is_prefix = may_start_compound and len(spelling) >= _MIN_PREFIX_LETTERS
    pattern = rf"\b{re.escape(spelling)}" + ("" if is_prefix else r"\b")
    if len(spelling) > _MIN_STEM_LETTERS:
        pattern += rf"|\b{re.escape(spelling[:-1])}\w{{0,3}}\b"
    return pattern


@cache
def _load_engine(language_code: str) -> RbnfEngine | None:
    from unicode_rbnf import RbnfEngine

    tag = LanguageTag.from_code(language_code)
    language = _RULE_LANGUAGE_ALIASES.get(tag.language, tag.language)
    supported_names = RbnfEngine.get_supported_languages()
    for name in (f"{language}_{tag.implied_script}", language):
        if name in supported_names:
            return RbnfEngine.for_language(name)
    return None
