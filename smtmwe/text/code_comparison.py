"""Inline codes in the form in which a source and its translation are compared."""

import re
from collections.abc import Iterable, Iterator

from smtmwe.text.choices import split_icu_branches
from smtmwe.text.code_syntaxes import ICU_CHOICE_START, RST_ROLE_NAME, RST_SUFFIX
from smtmwe.text.inline_codes import (
    ICU_KIND,
    VARIABLE_KIND,
    VERBATIM_KIND,
    InlineCode,
    find_inline_codes,
)

_RST_ROLE_PATTERN = re.compile(
    rf"(?P<name>{RST_ROLE_NAME})`(?:[^`<>]*\s<(?P<target>[^`<>]*)>|(?P<text>[^`]*))`{RST_SUFFIX}"
)
_RST_LITERAL_PATTERN = re.compile(rf"(?P<literal>``.*``){RST_SUFFIX}")
_CHOICE_START_PATTERN = re.compile(ICU_CHOICE_START)
_SELECTOR_PATTERN = re.compile(r"\$\d|(?<=\$)[\w-]+")
_GCC_QUOTATION_PATTERN = re.compile(r"%<[^%]*%>|%[<>']")
_TRANSLATABLE_ROLE_NAMES = (":dfn:", ":abbr:", ":guilabel:", ":menuselection:", ":emphasis:")

_MAX_NESTING_DEPTH = 9
"""The codes in branches that are nested deeper are not compared."""


def iterate_comparable_codes(
    text: str, codes: Iterable[InlineCode], format_flag: str, depth: int = 0
) -> Iterator[tuple[str, str]]:
    """Yield the text and the kind of the `codes` of `text`, without what a translator may change.

    A role or a link is reduced to its target, and counts as a variable. The codes in its label
    follow it. `format_flag` is that of `find_inline_codes`, and `depth` is the nesting of `text`.
    """
    for code in codes:
        code_text = text[code.start : code.end]
        if role := _RST_ROLE_PATTERN.fullmatch(code_text):
            yield _reduce_role(role), VARIABLE_KIND
        elif literal := _RST_LITERAL_PATTERN.fullmatch(code_text):
            yield literal["literal"], code.kind
        elif format_flag == "gcc-internal" and _GCC_QUOTATION_PATTERN.fullmatch(code_text):
            # A translation may use its own quotation marks.
            if quoted_text := code_text[len("%<") : -len("%>")]:
                yield quoted_text, VERBATIM_KIND
        elif code.kind == ICU_KIND and not _CHOICE_START_PATTERN.match(code_text):
            yield from _iterate_branching_code(code_text, format_flag, depth)
        else:
            yield code_text, code.kind


def _reduce_role(role: re.Match[str]) -> str:
    """Return the name and the target of `role`. A translation may give any role a title."""
    if role["name"] in _TRANSLATABLE_ROLE_NAMES:
        return f"{role['name']}`…`"
    # These prefixes change only how the target is shown.
    target = (role["target"] or role["text"] or "").lstrip("!~")
    return f"{role['name']}`{' '.join(target.split())}`"


def _iterate_branching_code(code: str, format_flag: str, depth: int) -> Iterator[tuple[str, str]]:
    """Yield the syntax of a link, or the variable of a choice, and then the inner codes."""
    pieces = split_icu_branches(code)
    if not code.startswith("{"):
        yield "…".join(pieces[::2]), VARIABLE_KIND
    elif selector := _SELECTOR_PATTERN.search(pieces[0]):
        is_mediawiki = code.startswith("{{")
        yield (selector[0] if is_mediawiki else f"{{ ${selector[0]} }}"), VARIABLE_KIND
    if depth < _MAX_NESTING_DEPTH:
        for branch in pieces[1::2]:
            inner_codes = find_inline_codes(branch, format_flag)
            yield from iterate_comparable_codes(branch, inner_codes, format_flag, depth + 1)
