"""The single definition of inline code: text that a translation must reproduce byte for byte.

Engines never see inline code. It is masked by a placeholder token: `%s` for a variable, and
`{code}` for anything else. In raw text, a placeholder is one private-use character.
"""

import re
from functools import cache
from itertools import chain
from typing import NamedTuple

from smtmwe.text.choices import find_brace_end
from smtmwe.text.code_syntaxes import (
    DRUPAL_FLAG,
    PRINTF_DIRECTIVE,
    TRIGGER_PATTERN,
    CodeSyntax,
    select_syntaxes,
)
from smtmwe.text.format_strings import DirectiveSpan, find_directive_spans, is_unnumbered_directive

VARIABLE_KIND = "value"
"""A variable that is substituted at run time, such as `%s` or `{name}`."""
VERBATIM_KIND = "code"
"""A path, URL, identifier or the like."""
TAG_KIND = "tag"
"""A markup tag."""
SYMBOL_KIND = "sign"
"""An emoji, a control character, or a directive for a line break."""
ICU_KIND = "icu"
"""A code whose branches are translatable text: an ICU or other choice, or a link with a label."""

PLACEHOLDER_CHARACTERS = {VARIABLE_KIND: "\ue000", VERBATIM_KIND: "\ue001"}
"""The character that masks each kind of code in raw text."""
SWAPPED_PLACEHOLDER_CHARACTERS = {VARIABLE_KIND: "\ue002", VERBATIM_KIND: "\ue003"}
"""In a target, these mask a code that precedes the previous placeholder's code in the source."""
PLACEHOLDER_TOKEN_BY_CHARACTER = {
    "\ue000": "%s",
    "\ue001": "{code}",
    "\ue002": "%2$s",
    "\ue003": "{code2}",
}
CANONICAL_PLACEHOLDER_TOKENS = {"%s": "%s", "{code}": "{code}", "%2$s": "%s", "{code2}": "{code}"}
"""Maps every placeholder token to its unswapped form, which is the one that a source has."""
TOKEN_BOUNDARY = "\ue004"
"""Separates two tokens that have no space between them."""

PRINTF_FORMATS = ("c", "objc", "python", "php", "perl", "ruby", "java-printf", "javascript", "awk")
"""gettext's names of the formats in which every `%` starts a directive."""

LINE_BREAK_DIRECTIVES = ("~%", "~&", "%n")
"""Where they take no argument, as in Lisp and Java, these are codes of SYMBOL_KIND."""

_LABELED_GROUP = "labeled"
"""The group of a code of ICU_KIND that its pattern matches in full."""
_JAVA_APOSTROPHE = "''"
"""MessageFormat's escape of an apostrophe, which is part of a word."""

_TRIGGER_PATTERN = re.compile(TRIGGER_PATTERN)
_DIRECTIVE_PATTERN = re.compile(f"%%|{PRINTF_DIRECTIVE}")
_DIGIT_RUN_PATTERN = re.compile(r"\d+")
UNIT_SYMBOL_PATTERN = re.compile(
    r"(?:[fpnµμmcdkKMGTP]i?)?"  # A decimal or binary prefix.
    r"(?:m|g|s|A|K|mol|M|Hz|N|Pa|J|Wh?|V|F|Ω|S|T|H|L|l|B|b|bit|bps|Gy|Sv|eV|Ah)"
)
"""The symbol of a unit, whose letter case is part of its meaning."""


class InlineCode(NamedTuple):
    """An inline code at the characters `start:end` of a text."""

    start: int
    end: int
    kind: str
    """One of the `*_KIND` constants."""


def find_inline_codes(text: str, format_flag: str = "") -> list[InlineCode]:
    """Return the inline codes of `text`, in order. They do not overlap.

    `format_flag` is a gettext flag without `-format`, whose directives take precedence, or one of
    the flags of `code_syntaxes`.
    """
    trigger_offsets = [trigger.start() for trigger in _TRIGGER_PATTERN.finditer(text)]
    directives = {
        span.start: span
        for span in find_directive_spans(text, format_flag)
        if text[span.start : span.end] != _JAVA_APOSTROPHE
    }
    if directives:
        trigger_offsets = sorted([*trigger_offsets, *directives])
    codes: list[InlineCode] = []
    untried_offset = 0
    for trigger_offset in trigger_offsets:
        # A code starts at its first trigger, or before it with no space in between.
        chunk_start = text.rfind(" ", untried_offset, trigger_offset) + 1
        for start in range(max(untried_offset, chunk_start), trigger_offset + 1):
            untried_offset = start + 1
            if code := _match_code(text, start, format_flag, directives):
                codes.append(code)
                untried_offset = code.end
                break
    return codes


def is_inline_code(token: str) -> bool:
    """Return whether all of `token` is a single inline code."""
    if token.isalnum():
        return False
    return [(code.start, code.end) for code in find_inline_codes(token)] == [(0, len(token))]


def find_printf_directives(text: str) -> list[re.Match[str]]:
    """Return the printf directives of `text` that take an argument, so neither `%%` nor `%m`.

    In each match, the group `argument` is the argument number (`1$`), the argument name (`(name)`)
    or None, and the group `type` is the conversion specifier.
    """
    matches = _DIRECTIVE_PATTERN.finditer(text)
    return [match for match in matches if match["type"] not in (None, "m")]


def is_unnumbered_placeholder(placeholder: str, format_flag: str = "") -> bool:
    """Return whether only its position selects the argument of `placeholder`, as for `%s`.

    `%folder` counts as `%f`, unless `format_flag` says that it is a name.
    """
    if format_flag == DRUPAL_FLAG and re.match(r"%[A-Za-z][\w-]", placeholder):
        return False
    directives = [
        placeholder[span.start : span.end]
        for span in find_directive_spans(placeholder, format_flag)
        if span.takes_argument
    ]
    if directives:
        return any(is_unnumbered_directive(directive, format_flag) for directive in directives)
    if "{" in placeholder:
        return bool(re.search(r"(?<![{$#%])\{[:!}]", placeholder))  # {}, {:d} or {!r}
    if all(directive["argument"] for directive in find_printf_directives(placeholder)):
        return False
    # %name%, %NAME and %L1 only look like printf directives.
    return not re.match(r"%\w\w+%$|%[A-Z_]{4}|%L\d", placeholder)


def find_digit_runs(text: str) -> list[str]:
    """Return each run of digits in `text`. The digits of other scripts are converted to ASCII."""
    digit_runs = _DIGIT_RUN_PATTERN.findall(text)
    if text.isascii():
        return digit_runs
    return ["".join(str(int(digit)) for digit in digit_run) for digit_run in digit_runs]


def _match_code(
    text: str, start: int, format_flag: str, directives: dict[int, DirectiveSpan]
) -> InlineCode | None:
    """Return the code that starts at the offset `start` of `text`, or None.

    `directives` are those of `format_flag`, by start offset. A code may contain directives, as a
    tag or an address may, but never ends inside one.
    """
    code = _match_syntaxes(text, start, format_flag)
    directive = directives.get(start)
    if directive and directive.takes_argument and not (code and code.kind == ICU_KIND):
        return InlineCode(start, directive.end, VARIABLE_KIND)
    # An escape may start a longer code, such as `{{name}}`.
    if directive and not (code and code.end > directive.end):
        is_line_break = text[start : directive.end] in LINE_BREAK_DIRECTIVES
        return InlineCode(start, directive.end, SYMBOL_KIND if is_line_break else VERBATIM_KIND)
    if code and directives:
        inner_starts = directives.keys() & range(start, code.end)
        inner_ends = (directives[offset].end for offset in inner_starts)
        return code._replace(end=max([code.end, *inner_ends]))
    return code


def _match_syntaxes(text: str, start: int, format_flag: str) -> InlineCode | None:
    """Return the code of CODE_SYNTAXES that starts at the offset `start` of `text`, or None."""
    match = _get_code_pattern(format_flag).match(text, start)
    if match is None:
        return None
    if match.lastgroup == _LABELED_GROUP:
        return InlineCode(start, match.end(), ICU_KIND)
    end = find_brace_end(text, start) if match.lastgroup == ICU_KIND else match.end()
    return None if end is None else InlineCode(start, end, match.lastgroup or "")


@cache
def _get_code_pattern(format_flag: str) -> re.Pattern[str]:
    """Return the pattern for `format_flag`. Most flags share one, which is compiled once."""
    return _compile_code_pattern(select_syntaxes(format_flag))


@cache
def _compile_code_pattern(syntaxes: tuple[CodeSyntax, ...]) -> re.Pattern[str]:
    """Return a pattern with one named group for each kind. Earlier alternatives take precedence."""
    patterns_by_group = {
        ICU_KIND: [syntax.choices for syntax in syntaxes],
        _LABELED_GROUP: [syntax.labeled for syntax in syntaxes],
        VERBATIM_KIND: [syntax.verbatim for syntax in syntaxes],
        TAG_KIND: [syntax.tags for syntax in syntaxes],
        VARIABLE_KIND: [syntax.variables for syntax in syntaxes],
        SYMBOL_KIND: [syntax.symbols for syntax in syntaxes],
    }
    groups = [
        f"(?P<{name}>{'|'.join(chain.from_iterable(patterns))})"
        for name, patterns in patterns_by_group.items()
    ]
    return re.compile("|".join(groups), re.DOTALL)
