"""Parsing and matching of language codes and names: `pt_br`, `sr@latin`, `Spanish (Spain)`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from smtmwe.storage.files import AnyPath, strip_compression_suffix

LANGUAGE_CODE_PATTERN = re.compile(
    r"[A-Za-z]{2,3}"  # The language.
    r"(?:[-_][A-Za-z0-9]{2,8})*"  # A script, a region or variants.
    r"(?:@[A-Za-z]+)?"  # A gettext modifier.
)
_CANONICAL_CODE_BY_ALIAS = {"no": "nb", "iw": "he", "in": "id", "tl": "fil"}
"""For languages that have two codes."""
_SCRIPT_BY_MODIFIER = {"latin": "Latn", "cyrillic": "Cyrl", "devanagari": "Deva"}
"""gettext's names of scripts, as in `sr@latin`."""
_CHINESE_SCRIPT_BY_REGION = {"CN": "Hans", "SG": "Hans", "TW": "Hant", "HK": "Hant", "MO": "Hant"}
_SUBTAG_BY_QUALIFIER = {"uk": "GB", "simplified": "Hans", "traditional": "Hant"}
"""Qualifiers that are not names of territories in Babel, as in `Chinese (Simplified)`."""
_FILE_TYPE_EXTENSIONS = ("po", "mo", "md", "ts", "doc", "log")
"""Extensions that look like language codes, but are not."""
_TRAILING_EXTENSIONS = ("txt", "tok", "out", "raw")
"""Extensions that may follow the language code in a file name."""
_LANGUAGE_BY_SCRIPT = {
    "HIRAGANA": "ja",
    "HANGUL": "ko",
    "CJK": "zh",
    "THAI": "th",
    "LAO": "lo",
    "KHMER": "km",
    "MYANMAR": "my",
}
"""By the first word of a letter's Unicode name. Japanese and Korean text may have CJK letters
too, so they are tested first."""
_MAX_SAMPLE_LINES = 1000
_MAX_SAMPLE_CHARACTERS = 20_000


class LanguageTag(NamedTuple):
    """The subtags of a language code. Those that the code does not specify are empty."""

    language: str
    script: str
    region: str

    @classmethod
    @cache
    def from_code(cls, code: str) -> LanguageTag:
        """Parse `code`, in any letter case and with `-`, `_` or `@` between the subtags."""
        language, *subtags = re.split("[-_@]", code.lower())
        script_candidates = [_SCRIPT_BY_MODIFIER.get(subtag, subtag.title()) for subtag in subtags]
        scripts = (name for name in script_candidates if len(name) == 4 and name.isalpha())
        regions = (
            subtag.upper()
            for subtag in subtags
            if re.fullmatch(r"[a-z]{2}|\d{3}", subtag) and subtag != "xx"  # XX is no region.
        )
        return cls(language, next(scripts, ""), next(regions, ""))

    @property
    def is_base_language(self) -> bool:
        """Whether it specifies neither a script nor a region."""
        return not (self.script or self.region)

    @property
    def implied_script(self) -> str:
        """Its script or, for Chinese without one, the script of its region. May be empty."""
        if self.language == "zh" and not self.script:
            return _CHINESE_SCRIPT_BY_REGION.get(self.region, "")
        return self.script


def get_base_language(code: str) -> str:
    """Return the language subtag of `code`: `en` for `en-US` or `EN_us`."""
    return LanguageTag.from_code(code).language


def format_language_code(code: str, separator: str = "-") -> str:
    """Return `code` in BCP 47 form, with `separator` between the subtags.

    `pt_br` becomes `pt-BR`, and `sr@latin` becomes `sr-Latn`.
    """
    return separator.join(filter(None, LanguageTag.from_code(code)))


def is_same_language(first_code: str, second_code: str) -> bool:
    """Return whether `first_code` and `second_code` differ at most in region and script."""
    return _get_canonical_language(first_code) == _get_canonical_language(second_code)


def are_languages_compatible(first_code: str, second_code: str) -> bool:
    """Return whether text in `first_code` may be used as text in `second_code`, and vice versa.

    They must be the same language, and agree on any script or region that both specify.
    """
    if not is_same_language(first_code, second_code):
        return False
    first_tag = LanguageTag.from_code(first_code)
    second_tag = LanguageTag.from_code(second_code)
    if _are_subtags_conflicting(first_tag.region, second_tag.region):
        return False
    return not _are_subtags_conflicting(first_tag.implied_script, second_tag.implied_script)


def select_by_language[T](values_by_code: Mapping[str, T], language: str) -> T | None:
    """Return the value of `values_by_code` whose code best matches `language`, or None.

    Of the compatible codes, an equal one is preferred, then the base language, then the first.
    """
    requested_tag = LanguageTag.from_code(language)

    def score_code(code: str) -> tuple[bool, bool]:
        tag = LanguageTag.from_code(code)
        return tag == requested_tag, tag.is_base_language

    codes = [code for code in values_by_code if are_languages_compatible(code, language)]
    return values_by_code[max(codes, key=score_code)] if codes else None


def select_by_language_pair[T](
    values_by_code: Mapping[str, T], source: str, target: str
) -> tuple[T | None, T | None]:
    """Return the values of `values_by_code` for the codes `source` and `target`, or None for each.

    One entry is never selected for both languages, even for `en` and `en-GB`.
    """
    unused_codes = {code: code for code in values_by_code}
    value_by_language: dict[str, T | None] = {}
    # A code with a script or region has fewer matches, so it selects first.
    for language in sorted(
        (source, target), key=lambda code: LanguageTag.from_code(code).is_base_language
    ):
        code = select_by_language(unused_codes, language)
        if code is None:
            value_by_language[language] = None
        else:
            value_by_language[language] = values_by_code[code]
            del unused_codes[code]
    return value_by_language[source], value_by_language[target]


def parse_language_name(name: str, context_languages: Sequence[str]) -> str | None:
    """Return the language code that `name`, such as a column header, denotes, or None.

    `name` may be a code that Babel or `context_languages` has. It may also be a language's name in
    English or in one of `context_languages`, with an optional qualifier: `Spanish (Spain)`.
    """
    if LANGUAGE_CODE_PATTERN.fullmatch(name) and (
        _is_known_language(get_base_language(name)) or name in context_languages
    ):
        return name
    match = re.fullmatch(
        r"(?P<language>.*?)(?:\s*\((?P<qualifier>.*)\))?", name.casefold(), re.DOTALL
    )
    assert match
    for locale_code in dict.fromkeys(["en", *map(get_base_language, context_languages)]):
        language = _load_codes_by_name(locale_code, "languages").get(match["language"])
        if language:
            subtags = _load_codes_by_name(locale_code, "territories") | _SUBTAG_BY_QUALIFIER
            subtag = subtags.get(match["qualifier"], match["qualifier"]) or ""
            subtag = re.sub(rf"^{language}\b[-_]?", "", subtag)  # As in `Spanish (es-MX)`.
            return f"{language}-{subtag}" if subtag else language
    return None


def infer_language_from_path(path: AnyPath) -> str | None:
    """Return the language code among the extensions of `path`, or None.

    Examples are `test.pt-BR`, `ref.zh.gz` and `ref.es.1.txt`.
    """
    extensions = strip_compression_suffix(Path(path)).name.split(".")[1:]
    for extension in reversed(extensions):
        if extension.isdecimal() or extension.lower() in _TRAILING_EXTENSIONS:
            continue
        if extension.lower() in _FILE_TYPE_EXTENSIONS:
            return None
        if not LANGUAGE_CODE_PATTERN.fullmatch(extension):
            return None
        language = get_base_language(extension)
        return extension if len(language) == 2 or _is_known_language(language) else None
    return None


def infer_language_from_script(lines: Sequence[str]) -> str:
    """Return a language code for `lines` if they use an East or Southeast Asian script, else `und`.

    The script must make up more than a tenth of the letters of the first lines.
    """
    sample = "".join(lines[:_MAX_SAMPLE_LINES])[:_MAX_SAMPLE_CHARACTERS]
    letters = [character for character in sample if character.isalpha()]
    script_counts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
    for script, language in _LANGUAGE_BY_SCRIPT.items():
        if script_counts[script] > len(letters) / 10:
            return language
    return "und"


def get_language_name(code: str) -> str:
    """Return the English name of `code`, with its script and region: `Portuguese (Brazil)`."""
    english = _load_locale("en")
    tag = LanguageTag.from_code(code)
    name = str(english.languages.get(tag.language, code))
    qualifier_names = [english.scripts.get(tag.script), english.territories.get(tag.region)]
    qualifier = ", ".join(filter(None, qualifier_names))
    return f"{name} ({qualifier})" if qualifier else name


def _get_canonical_language(code: str) -> str:
    language = get_base_language(code)
    return _CANONICAL_CODE_BY_ALIAS.get(language, language)


def _are_subtags_conflicting(first_subtag: str, second_subtag: str) -> bool:
    return bool(first_subtag and second_subtag) and first_subtag != second_subtag


def _is_known_language(base_language: str) -> bool:
    return base_language in _load_locale("en").languages


@cache
def _load_locale(language: str) -> Any:
    """Return Babel's locale for `language`, or the English one if Babel has none."""
    import babel

    try:
        return babel.Locale(language)
    except babel.UnknownLocaleError, ValueError:
        return babel.Locale("en")


@cache
def _load_codes_by_name(
    locale_code: str, category: Literal["languages", "territories"]
) -> dict[str, str]:
    """Return the codes of `category` by their casefolded names in the language `locale_code`."""
    name_by_code = getattr(_load_locale(locale_code), category)
    return {name.casefold(): code for code, name in name_by_code.items()}
