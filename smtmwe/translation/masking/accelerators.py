"""Accelerators: the `_`, `&` or `~` that marks the shortcut key of a menu entry, as in `E&xit`."""

import re
from typing import NamedTuple

from smtmwe.tagging.lemmatization import is_known_word
from smtmwe.text.case import to_lowercase
from smtmwe.text.inline_codes import find_inline_codes
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script

_MARKED_WORD_PATTERN = re.compile(
    r"(?<![^\W_])(?<![_&~])(?P<prefix>[^\W_]*)(?P<marker>[_&~])(?P<suffix>[^\W_]+)(?![^\W_]|[_&~])"
)
_APPENDED_KEY_PATTERN = re.compile(r" ?[(（](?P<marker>[_&~])(?P<key>\w)[)）]")
"""Chinese, Japanese and Korean append the key in brackets: `開く(_O)`."""
_FINAL_PUNCTUATION_PATTERN = re.compile(r"[\s.…:：?？!！。]*\Z")
_SINGLE_UNDERSCORE_PATTERN = re.compile(r"[A-Za-z0-9]*_[A-Za-z0-9]*")
"""An identifier that may instead be a word with an accelerator, such as `Sa_ve`."""
_UNDERSCORED_WORD_PATTERN = re.compile(r"(?<![\w./-])(?:[a-z]{1,40}/)?[A-Za-z]{0,40}_[A-Za-z0-9]*")
"""A word, or a pair such as `home/_work`, that is an identifier unless it has an accelerator."""
_CODE_SYNTAX_PATTERN = re.compile(r"\S\(|[=<%]")
_CAMEL_CASE_PART_PATTERN = re.compile(r"[A-Z][a-z]{2,}")

ALL_MARKERS = "_&~"

_DIAGNOSTIC_PATTERN = re.compile(
    r"(?i:unknown|invalid|illegal|bad|missing|undefined|unexpected|unrecogni[sz]ed|unsupported"
    r"|expected|duplicate (?:key|name)|no such|cannot|can't|could not|couldn't|failed|unable"
    r"|error:|warning:) .*[^:…]"
)
"""An English error message, which is never the label of a control."""
_IDENTIFIER_NOUN_PATTERN = re.compile(
    r"\b(?:key|variable|field|attribute|property|function|method|module|parameter|argument|symbol"
    r"|member|identifier|keyword|named|called) \Z"
)
"""The English words after which a program's own name for something follows."""
_EMPHASIS_PATTERN = re.compile(r"_[^_\n]{1,500}(?<=\S)_(?![\w:])")
"""Markdown's `_two words_`."""
_OPENING_QUOTES = tuple("\"'`“‘«„")

_MAX_MESSAGE_WORDS = 20
"""A longer message has no accelerator."""
_MAX_LABEL_WORDS = 8
"""In a longer message, a lowercase word with an underscore inside is an identifier."""
_MAX_SENTENCE_WORDS = 4
"""In a longer sentence, a lowercase word that starts with a marker is an identifier."""
_MAX_ACRONYM_LETTERS = 3
"""An uppercase word such as `R&D`, up to this length, keeps its `&` or `~`."""
_MAX_UPPERCASE_LABEL_LETTERS = 5
"""A longer uppercase word with an underscore is a constant, such as `X_OFFSET`."""
_MIN_IDENTIFIER_PART_LETTERS = 4
"""Two known words of this length around an underscore form an identifier."""


class Accelerator(NamedTuple):
    """The marker character of an accelerator, and the key that follows it."""

    marker: str
    key: str


def extract_accelerator(
    text: str, language_code: str, markers: str | None = None
) -> tuple[str, Accelerator | None]:
    """Return the source `text` without its accelerator, and the accelerator or None.

    `markers` are the characters that mark accelerators in the file of `text`, or None if that is
    unknown. The lexicon of `language_code` distinguishes marked words from identifiers. A text
    with several marked words has no accelerator.
    """
    if not _has_marker_character(text) or len(text.split()) > _MAX_MESSAGE_WORDS:
        return text, None
    if appended := _APPENDED_KEY_PATTERN.search(text):
        return text.replace(appended[0], "", 1), Accelerator(appended["marker"], appended["key"])
    inline_codes = [
        code
        for code in find_inline_codes(text)
        if not _SINGLE_UNDERSCORE_PATTERN.fullmatch(text, code.start, code.end)
    ]
    marked_words = [
        marked_word
        for marked_word in _MARKED_WORD_PATTERN.finditer(text)
        if not any(code.start <= marked_word.start("marker") < code.end for code in inline_codes)
        and _is_accelerator(text, marked_word, language_code, markers)
    ]
    if len(marked_words) > 1:
        marked_words = [
            word for word in marked_words if _has_accelerator_form(text, word, language_code)
        ]
    if len(marked_words) != 1:
        return text, None
    offset = marked_words[0].start("marker")
    accelerator = Accelerator(marker=text[offset], key=text[offset + 1])
    return text[:offset] + text[offset + 1 :], accelerator


def extract_pair_accelerator(
    source: str, target: str, language_pair: LanguagePair, markers: str | None
) -> tuple[str, Accelerator | None]:
    """Return the result of `extract_accelerator` for `source`, with `target` as further evidence.

    If `markers` has `_`, a word such as `scroll_bars` is no identifier where `target` does not
    copy it, and has an accelerator in a word of its own.
    """
    plain_source, accelerator = extract_accelerator(source, language_pair.source, markers)
    if accelerator or "_" not in (markers or "") or not source.count("_") == target.count("_") == 1:
        return plain_source, accelerator
    source_word = _UNDERSCORED_WORD_PATTERN.search(source)
    target_word = next(
        (word for word in _MARKED_WORD_PATTERN.finditer(target) if word["marker"] == "_"), None
    )
    if not (source_word and target_word) or source_word[0].lower() in target.lower():
        return source, None
    key = source.partition("_")[2][:1]
    if not key.strip() or _is_in_identifier_context(source, source_word.start()):
        return source, None
    word = target_word["prefix"] + target_word["suffix"]
    if target_word["prefix"] and not (word in source or is_known_word(word, language_pair.target)):
        return source, None  # A translated identifier, such as `datei_name`.
    return source.replace("_", ""), Accelerator("_", key)


def find_marker_offsets(target: str, marker: str, source: str) -> list[int]:
    """Return the offsets of `marker` in `target`, except in inline codes that `source` has too."""
    shared_codes = [
        code for code in find_inline_codes(target) if target[code.start : code.end] in source
    ]
    return [
        match.start()
        for match in re.finditer(rf"(?<!{marker}){marker}(?=\w)(?!_)", target)
        if not any(code.start <= match.start() < code.end for code in shared_codes)
    ]


def strip_target_accelerator(target: str, marker: str, source: str) -> str:
    """Return `target` without its appended key, or else without its first `marker`.

    `source` is the source of `target`, with its accelerator removed.
    """
    if appended := _APPENDED_KEY_PATTERN.search(target):
        return target.replace(appended[0], "", 1)
    marker_offsets = find_marker_offsets(target, marker, source)
    if not marker_offsets:
        return target
    offset = marker_offsets[0]
    return target[:offset] + target[offset + 1 :]


def strip_pair_accelerators(source: str, target: str, source_language: str) -> tuple[str, str]:
    """Return `source` and `target` without accelerators, or unchanged if `source` has none.

    A marked word that `target` does not copy is no identifier.
    """
    if not _has_marker_character(source):
        return source, target
    marked_word = _MARKED_WORD_PATTERN.search(source)
    markers = None if marked_word and marked_word[0] in target else ALL_MARKERS
    source, accelerator = extract_accelerator(source, source_language, markers)
    if accelerator:
        target = strip_target_accelerator(target, accelerator.marker, source)
    return source, target


def has_appended_accelerator(target: str) -> bool:
    """Return whether `target` has an accelerator key in brackets, as in `開く(_O)`."""
    return bool(_APPENDED_KEY_PATTERN.search(target))


def insert_accelerator(text: str, accelerator: Accelerator, should_append_key: bool) -> str:
    """Return the translation `text` with `accelerator` in it.

    The key is appended in brackets if `should_append_key` is set, or if no character of `text`
    can be marked.
    """
    offset = None if should_append_key else _select_key_offset(text, accelerator.key)
    if offset is not None:
        return text[:offset] + accelerator.marker + text[offset:]
    offset = _FINAL_PUNCTUATION_PATTERN.search(text).start()  # type: ignore[union-attr]
    return f"{text[:offset]}({accelerator.marker}{accelerator.key.upper()}){text[offset:]}"


def _has_marker_character(text: str) -> bool:
    return "_" in text or "&" in text or "~" in text


def _select_key_offset(text: str, key: str) -> int | None:
    """Prefer `key` at the start of a word, then `key` anywhere, then a letter, then a digit."""
    characters = list(text)
    for code in find_inline_codes(text):
        characters[code.start : code.end] = " " * (code.end - code.start)
    markable_offsets = [
        offset
        for offset, character in enumerate(characters)
        if character.isalnum() and not is_unspaced_script(character)
    ]
    key_offsets = [
        offset for offset in markable_offsets if to_lowercase(text[offset]) == to_lowercase(key)
    ]
    initial_offsets = [offset for offset in key_offsets if not text[offset - 1 : offset].isalnum()]
    letter_offsets = [offset for offset in markable_offsets if text[offset].isalpha()]
    offsets = initial_offsets or key_offsets or letter_offsets or markable_offsets
    return offsets[0] if offsets else None


def _has_accelerator_form(text: str, marked_word: re.Match[str], language_code: str) -> bool:
    """Distinguish `Sa_ve` from `my_file`, `E&xit` from `R&D`, and `~Save` from `~10`."""
    prefix = marked_word["prefix"]
    marker = marked_word["marker"]
    suffix = marked_word["suffix"]
    word = prefix + suffix
    word_count = len(text.split())
    is_sentence = text.rstrip().endswith(".") and not text.rstrip().endswith("..")
    if marker == "~" and not suffix[0].isalpha():
        return False
    if not prefix:  # In prose, `_thread` is an identifier.
        return not (is_sentence and suffix.islower() and word_count > _MAX_SENTENCE_WORDS)
    if marker != "_":
        return suffix[0].islower() or (len(word) > _MAX_ACRONYM_LETTERS and word.isupper())
    if word.istitle():
        return True
    is_marker_at_edge = min(len(prefix), len(suffix)) == 1
    if is_marker_at_edge and word.isupper() and len(word) <= _MAX_UPPERCASE_LABEL_LETTERS:
        return True
    is_label = word_count <= _MAX_LABEL_WORDS and text[0].isupper() and not is_sentence
    has_code_syntax = "(" in text or "=" in text
    if not is_label or has_code_syntax or not word.islower():
        return False
    return is_known_word(word, language_code) and not _has_two_known_parts(
        marked_word, language_code
    )


def _has_two_known_parts(marked_word: re.Match[str], language_code: str) -> bool:
    """Return whether the marker of `marked_word` separates two known words, as in `file_name`."""
    return all(
        len(part) >= _MIN_IDENTIFIER_PART_LETTERS and is_known_word(part, language_code)
        for part in marked_word.group("prefix", "suffix")
    )


def _is_marked_camel_case(marked_word: re.Match[str], language_code: str) -> bool:
    """Distinguish `A_utoFit`, whose marker is inside a known word, from `Py_DecRef`."""
    word = marked_word["prefix"] + marked_word["suffix"]
    parts = _CAMEL_CASE_PART_PATTERN.findall(word)
    return (
        marked_word["suffix"][0].islower()
        and "".join(parts) == word
        and all(is_known_word(part.lower(), language_code) for part in parts)
    )


def _is_in_identifier_context(text: str, offset: int) -> bool:
    """Return whether the word at `offset` of `text` is quoted, named, or in an error message."""
    preceding_text = text[:offset]
    return bool(
        preceding_text.endswith(_OPENING_QUOTES)
        or _IDENTIFIER_NOUN_PATTERN.search(preceding_text)
        or _DIAGNOSTIC_PATTERN.fullmatch(text.rstrip("."))
    )


def _is_accelerator(
    text: str, marked_word: re.Match[str], language_code: str, markers: str | None
) -> bool:
    """Distinguish `Save _as` from `Unknown key _name`, in a file whose markers are `markers`."""
    if markers is not None and marked_word["marker"] not in markers:
        return False
    if _EMPHASIS_PATTERN.match(text, marked_word.start()):
        return False
    word = marked_word["prefix"] + marked_word["suffix"]
    has_accelerator_form = _has_accelerator_form(text, marked_word, language_code)
    if not word.islower():
        return has_accelerator_form or (
            markers is not None and _is_marked_camel_case(marked_word, language_code)
        )
    preceding_text = text[: marked_word.start()]
    if preceding_text.endswith(_OPENING_QUOTES) or _DIAGNOSTIC_PATTERN.fullmatch(text.rstrip(".")):
        return False
    if markers is not None:
        is_prose = word.isalpha() and not _CODE_SYNTAX_PATTERN.search(text)
        if "(" in text and _has_two_known_parts(marked_word, language_code):
            return has_accelerator_form
        return has_accelerator_form or (is_prose and is_known_word(word, language_code))
    if not has_accelerator_form:
        return False
    # Without a convention, doubt is resolved in favor of the identifier, which stays as typed.
    is_label = text.rstrip().endswith((":", "…", "..."))
    follows_noun = _IDENTIFIER_NOUN_PATTERN.search(preceding_text)
    return is_label or (not follows_noun and is_known_word(word, language_code))
