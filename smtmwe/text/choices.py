"""Inline codes that contain translatable text: plural and gender choices, links and images.

Each such text is a *branch*. A link or an image has one, which is its label.
"""

import re
from collections.abc import Iterator
from functools import cache

from smtmwe.text.code_syntaxes import (
    CODE_SYNTAXES,
    FLUENT_CHOICE_START,
    ICU_CHOICE_START,
    MEDIAWIKI_CHOICE_START,
)

_MAX_CHOICE_CHARACTERS = 10_000

_BRACE_PATTERN = re.compile("[{}]")
_JAVA_CHOICE_START_PATTERN = re.compile(r"\{\s*\w+\s*,\s*choice")
_JAVA_BRANCH_PATTERN = re.compile(r"(?<=\d[#<≤])[^|]*")
_MEDIAWIKI_SEPARATOR_PATTERN = re.compile(r"[\[\]{}]|(?P<separator>\|(?:\d+=)?)")
_FLUENT_SEPARATOR_PATTERN = re.compile(r"[{}]|(?P<separator>(?<=\s)\*?\[ ?[\w.-]{1,80} ?\])")

type Span = tuple[int, int]


def split_icu_branches(code: str) -> list[str]:
    """Split `code`, which is of ICU_KIND, into syntax at even indices and branches at odd ones."""
    pieces = []
    offset = 0
    for start, end in _find_branch_spans(code):
        pieces += [code[offset:start], code[start:end]]
        offset = end
    return [*pieces, code[offset:]]


def find_brace_end(text: str, start: int) -> int | None:
    """Return the offset after the brace that closes the one at `start`, or None if none does."""
    depth = 0
    for brace in _BRACE_PATTERN.finditer(text, start, start + _MAX_CHOICE_CHARACTERS):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return None


def _find_branch_spans(code: str) -> list[Span]:
    if _JAVA_CHOICE_START_PATTERN.match(code):  # {0,choice,0#none|1#one|1<many}
        return [match.span() for match in _JAVA_BRANCH_PATTERN.finditer(code[:-1])]
    if re.match(ICU_CHOICE_START, code):  # {count, plural, one {a file} other {files}}
        return list(_iterate_icu_branch_spans(code))
    if re.match(MEDIAWIKI_CHOICE_START, code):  # {{PLURAL:$1|a file|files}}
        return _find_separated_spans(code, _MEDIAWIKI_SEPARATOR_PATTERN, brace_count=2)
    if re.match(FLUENT_CHOICE_START, code):  # { $count -> [one] a file *[other] files }
        return _find_separated_spans(code, _FLUENT_SEPARATOR_PATTERN, brace_count=1)
    matches = (pattern.fullmatch(code) for pattern in _compile_labeled_patterns())
    return [match.span(1) for match in matches if match][:1]


def _iterate_icu_branch_spans(code: str) -> Iterator[Span]:
    offset = 1
    while (brace_start := code.find("{", offset)) > 0:
        brace_end = find_brace_end(code, brace_start)
        if brace_end is None:
            return
        yield brace_start + 1, brace_end - 1
        offset = brace_end


def _find_separated_spans(code: str, pattern: re.Pattern[str], brace_count: int) -> list[Span]:
    """Return the span after each separator of `code` that is outside all nested brackets.

    `pattern` matches a bracket, or else the group `separator`. `code` is in `brace_count` braces.
    """
    body_end = len(code) - brace_count
    separators = []
    depth = 0
    for match in pattern.finditer(code, brace_count, body_end):
        if not match["separator"]:
            depth += 1 if match[0] in "[{" else -1
        elif depth == 0:
            separators.append(match)
    ends = [*(separator.start() for separator in separators[1:]), body_end]
    return [(separator.end(), end) for separator, end in zip(separators, ends, strict=False)]


@cache
def _compile_labeled_patterns() -> list[re.Pattern[str]]:
    return [re.compile(pattern) for syntax in CODE_SYNTAXES for pattern in syntax.labeled]
