"""What `msgfmt -c` requires of a catalog as a whole, and of each translated form of an entry."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from smtmwe.formats.messages import FormConstraints
from smtmwe.formats.po import PoEntry
from smtmwe.text.format_strings import list_format_flags

_MIN_COUNTS_REQUIRING_ARGUMENTS = 5
"""A plural form that fewer of `_TESTED_COUNTS` select may spell out its count in words."""
_TESTED_COUNTS = range(1001)
_CONTEXT_SEPARATOR = "\x04"
_FORM_COUNT_PATTERN = re.compile(r"nplurals=\s*(?P<form_count>\d+)")
_EXPRESSION_PATTERN = re.compile(r"plural=(?P<expression>[^;]*)")
_RANGE_PATTERN = re.compile(r"range: (?P<minimum>\d+)\.\.(?P<maximum>\d+)")


class CatalogProblem(NamedTuple):
    """An error that is not in the text of one translated form."""

    entry: PoEntry | None
    """The entry or the header that has it. None if the header is missing."""
    detail: str


class _PluralSelection(NamedTuple):
    """The result of evaluating a `Plural-Forms` header."""

    form_count: int
    form_index_by_count: list[int]


def build_form_constraints(entry: PoEntry, plural_forms: str, form_index: int) -> FormConstraints:
    """Return the constraints on the form `form_index` of `entry`.

    `plural_forms` is the value of the catalog's `Plural-Forms` header, or "".
    """
    format_flags = tuple(list_format_flags(entry.flags))
    if entry.plural_source is None:
        return FormConstraints((entry.source or "",), format_flags)
    return FormConstraints(
        sources=(entry.source or "", entry.plural_source),
        format_flags=format_flags,
        is_strict=_requires_all_arguments(entry, plural_forms, form_index),
    )


def find_catalog_problems(
    header: PoEntry | None, plural_forms: str, entries: list[PoEntry]
) -> Iterator[CatalogProblem]:
    """Yield the errors of a catalog with `header`, its `Plural-Forms` value and `entries`."""
    translated_entries = [entry for entry in entries if entry.targets[0] and not entry.is_obsolete]
    plural_entries = [entry for entry in translated_entries if entry.plural_source is not None]
    if header is None:
        yield CatalogProblem(None, "the catalogue has no header entry")
    elif plural_entries or ("nplurals=" in plural_forms and "plural=" in plural_forms):
        try:
            form_count = _evaluate_plural_forms(plural_forms).form_count
        except ValueError as error:
            yield CatalogProblem(header, str(error))
        else:
            yield from _find_incomplete_plurals(plural_entries, form_count)
    yield from _find_duplicates(entries)
    for entry in translated_entries:
        if any(_CONTEXT_SEPARATOR in target for target in entry.targets):
            yield CatalogProblem(entry, "msgstr contains U+0004, which separates contexts")


def _find_incomplete_plurals(entries: list[PoEntry], form_count: int) -> Iterator[CatalogProblem]:
    """Yield each of the plural `entries` that has not exactly `form_count` translated forms."""
    for entry in entries:
        if len(entry.targets) != form_count:
            detail = (
                f"it has {len(entry.targets)} forms, but Plural-Forms has nplurals={form_count}"
            )
            yield CatalogProblem(entry, detail)
        elif not all(entry.targets):
            yield CatalogProblem(entry, f"msgstr[{entry.targets.index('')}] is empty")


def _find_duplicates(entries: list[PoEntry]) -> Iterator[CatalogProblem]:
    first_entries: dict[tuple[str | None, str | None], PoEntry] = {}
    for entry in entries:
        first_entry = first_entries.setdefault((entry.context, entry.source), entry)
        if first_entry is not entry:
            line_number = first_entry.body_line_index + 1
            yield CatalogProblem(entry, f"line {line_number} has the same msgid and msgctxt")


def _requires_all_arguments(entry: PoEntry, plural_forms: str, form_index: int) -> bool:
    """Return whether the form `form_index` of `entry` stands for too many counts to omit one."""
    try:
        form_count, form_index_by_count = _evaluate_plural_forms(plural_forms)
    except ValueError:
        return False
    if form_count == 1:
        return True
    if count_range := _RANGE_PATTERN.search(" ".join(entry.flags)):
        minimum, maximum = int(count_range["minimum"]), int(count_range["maximum"])
        if form_index_by_count[minimum : maximum + 1].count(form_index) <= 1:
            return False
    return form_index_by_count.count(form_index) >= _MIN_COUNTS_REQUIRING_ARGUMENTS


@cache
def _evaluate_plural_forms(plural_forms: str) -> _PluralSelection:
    """Evaluate the header value `plural_forms` on `_TESTED_COUNTS`, or raise ValueError."""
    import gettext

    declaration = _FORM_COUNT_PATTERN.search(plural_forms)
    expression = _EXPRESSION_PATTERN.search(plural_forms)
    if not declaration or not expression:
        raise ValueError("the header needs Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;")
    form_count = int(declaration["form_count"])
    try:
        select_form = gettext.c2py(expression["expression"].strip())
        form_index_by_count = [select_form(count) for count in _TESTED_COUNTS]
    except (ValueError, ZeroDivisionError) as error:
        raise ValueError(f"the expression in Plural-Forms is invalid: {error}") from None
    for count, form_index in enumerate(form_index_by_count):
        if not 0 <= form_index < form_count:
            raise ValueError(
                f"Plural-Forms selects form {form_index} for n={count}, but has "
                f"nplurals={form_count}"
            )
    return _PluralSelection(form_count, form_index_by_count)
