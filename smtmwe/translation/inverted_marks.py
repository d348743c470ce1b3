"""The inverted marks `¿` and `¡`, which open a question or an exclamation in some languages."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from smtmwe.text.languages import get_base_language
from smtmwe.text.preprocessing.sentence_splitting import find_sentence_boundaries
from smtmwe.translation.masking.markup import ParsedMarkup

INVERTED_MARK_BY_CLOSING_MARK = {"?": "¿", "!": "¡"}
INVERTED_MARKS = "".join(INVERTED_MARK_BY_CLOSING_MARK.values())
_INVERSION_TABLE = str.maketrans(INVERTED_MARK_BY_CLOSING_MARK)
_INVERTING_LANGUAGES = ("es", "ast")
"""Their orthography requires the marks. For any other language, the corpus decides."""

_ANY_MARK_PATTERN = re.compile("[?!¿¡]")
_OPENING_MARKS_PATTERN = re.compile("[¿¡]+")
_CLOSING_PUNCTUATION = r"[^\s\w?!¿¡(\[]"
_CLOSING_MARKS_PATTERN = re.compile(
    rf"(?:(?<=\w)|(?<=[?!]){_CLOSING_PUNCTUATION}){_CLOSING_PUNCTUATION}{{0,200}}+"
    r"(?P<marks>[?!]++)(?![\w=])"
)
"""Marks that end a clause, unlike those of `Press ?`, `(?)` and `a!=b`."""
_CLAUSE_BOUNDARY_PATTERN = re.compile(
    r"[:;]\0{0,200}\s|\t|\n\s{0,200}\n"
    r"|\n(?=\W{0,200}(?P<next_character>\w))"  # It is a boundary unless the line is only wrapped.
)
_CLAUSE_PREFIX_PATTERN = re.compile(r"(?:\w{1,2}\) )?\W*")
"""What precedes the first word of a clause: a list item's label, punctuation and tags."""
_INNER_CLAUSE_PATTERN = re.compile(r"[,.…—–][\s\0]{0,9}\Z")
"""After this, a question may start within a sentence."""
_INNER_CLAUSE_WINDOW_CHARACTERS = 10
_OPENED_WORD_PATTERN = re.compile(r"[¿¡]+\w")


class _MarkRun(NamedTuple):
    """Consecutive opening or closing marks at the characters `start:end`."""

    start: int
    end: int
    marks: str


def requires_inverted_marks(language: str) -> bool:
    """Return whether the orthography of the language with the code `language` requires them."""
    return get_base_language(language) in _INVERTING_LANGUAGES


def has_marks(text: str) -> bool:
    """Return whether `text` has `?`, `!`, `¿` or `¡`. It is faster than parsing."""
    return bool(_ANY_MARK_PATTERN.search(text))


def has_inverted_mark(text: str) -> bool:
    """Return whether `text` has `¿` or `¡`."""
    return bool(_OPENING_MARKS_PATTERN.search(text))


def has_closing_marks(markup: ParsedMarkup) -> bool:
    """Return whether the text of `markup` has a question or an exclamation."""
    return bool(_CLOSING_MARKS_PATTERN.search(markup.blanked_text))


def find_unclosed_marks(markup: ParsedMarkup) -> list[str]:
    """Return each run of `¿` and `¡` in `markup` that no later `?` or `!` closes."""
    return _find_unpaired_marks(markup)[0]


def find_unopened_marks(markup: ParsedMarkup) -> list[str]:
    """Return each run of `?` and `!` that ends a clause of `markup` without an opening mark."""
    return _find_unpaired_marks(markup)[1]


def pair_inverted_marks(text: str, markup: ParsedMarkup, language: str, required_marks: str) -> str:
    """Return `text` with exactly the opening marks that its closing marks need.

    Args:
        text: A whole message, since a wrapped question has several segments.
        markup: The result of parsing `text`.
        language: The language code of `text`, for sentence splitting.
        required_marks: The opening marks that are added to a clause that has none.
    """
    opening_runs = _find_opening_runs(markup)
    characters = list(text)
    for run in opening_runs:
        characters[run.start : run.end] = [""] * len(run.marks)
    closing_runs = _find_closing_runs(markup)
    boundaries = sorted([0, *_find_clause_boundaries(markup.blanked_text, language)])
    opening_offsets = [run.start for run in opening_runs]
    previous_end = 0
    for run in closing_runs:
        boundary = max(previous_end, boundaries[bisect_right(boundaries, run.start) - 1])
        offset = _find_clause_start(markup, boundary, run.start)
        previous_end = run.end
        if offset is None:
            continue
        first_index = bisect_left(opening_offsets, boundary)
        written_offsets = opening_offsets[first_index : bisect_right(opening_offsets, run.start)]
        if written_offsets and _is_inner_clause_start(markup, written_offsets[0], offset):
            offset = written_offsets[0]
        opening_marks = run.marks[::-1].translate(_INVERSION_TABLE)
        if written_offsets or opening_marks[0] in required_marks:
            characters[offset] = opening_marks + characters[offset]
    return "".join(characters)


def _find_opening_runs(markup: ParsedMarkup) -> list[_MarkRun]:
    matches = _OPENING_MARKS_PATTERN.finditer(markup.blanked_text)
    return [_MarkRun(*match.span(), match[0]) for match in matches]


def _find_closing_runs(markup: ParsedMarkup) -> list[_MarkRun]:
    matches = _CLOSING_MARKS_PATTERN.finditer(markup.blanked_text)
    return [_MarkRun(*match.span("marks"), match["marks"]) for match in matches]


def _find_unpaired_marks(markup: ParsedMarkup) -> tuple[list[str], list[str]]:
    """Return the unclosed and the unopened runs. Pairs may nest, and `¡…?!` is one pair."""
    unclosed_marks: list[str] = []
    unopened_marks = []
    for run in sorted([*_find_opening_runs(markup), *_find_closing_runs(markup)]):
        if run.marks[0] not in INVERTED_MARK_BY_CLOSING_MARK:
            unclosed_marks.append(run.marks)
        elif unclosed_marks and set(unclosed_marks[-1]) & set(
            run.marks.translate(_INVERSION_TABLE)
        ):
            unclosed_marks.pop()
        else:
            unopened_marks.append(run.marks)
    return unclosed_marks, unopened_marks


def _find_clause_boundaries(blanked_text: str, language: str) -> Iterator[int]:
    """Yield the offsets in `blanked_text` that no question or exclamation spans."""
    yield from (end for _, end in find_sentence_boundaries(blanked_text, language))
    for match in _CLAUSE_BOUNDARY_PATTERN.finditer(blanked_text):
        if not (match["next_character"] or "").islower():
            yield match.end()


def _find_clause_start(markup: ParsedMarkup, boundary: int, closing_offset: int) -> int | None:
    """Return the offset for the opening mark of the clause `boundary:closing_offset`.

    The mark is inside the pairs that enclose the closing mark, and outside those that end before
    it. Return None if the clause has no word, as in `<b>?</b>`.
    """
    inner_pair_starts = []
    first_index, end_index = (
        bisect_left(markup.tokens, offset, key=attrgetter("start"))
        for offset in (boundary, closing_offset)
    )
    for token in markup.tokens[first_index:end_index]:
        if not (token.partner and token.is_opening):
            continue
        if token.partner.start > closing_offset:
            boundary = token.end
        else:
            inner_pair_starts.append(token.start)
    prefix = _CLAUSE_PREFIX_PATTERN.match(markup.blanked_text, boundary, closing_offset)
    word_start = prefix.end() if prefix else boundary
    if word_start == closing_offset:
        return None
    return min([word_start, *(start for start in inner_pair_starts if start >= boundary)])


def _is_inner_clause_start(markup: ParsedMarkup, offset: int, clause_start: int) -> bool:
    """Whether `offset` follows a comma, a dash or an ellipsis after `clause_start`."""
    window_start = max(clause_start, offset - _INNER_CLAUSE_WINDOW_CHARACTERS)
    is_after_pause = _INNER_CLAUSE_PATTERN.search(markup.blanked_text, window_start, offset)
    return bool(is_after_pause and _OPENED_WORD_PATTERN.match(markup.blanked_text, offset))
