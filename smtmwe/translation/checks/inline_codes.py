"""Checks of placeholders and other inline codes."""

import re
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from smtmwe.text.format_strings import SYNTAX_BY_FLAG, find_directive_spans
from smtmwe.text.inline_codes import (
    ICU_KIND,
    SYMBOL_KIND,
    VARIABLE_KIND,
    VERBATIM_KIND,
    find_digit_runs,
    find_printf_directives,
    is_unnumbered_placeholder,
)
from smtmwe.translation.checks.base import (
    Check,
    CheckContext,
    CheckIssue,
    CodeText,
    describe_changes,
)
from smtmwe.translation.checks.localized_codes import (
    has_context_prefix,
    is_localized_code,
    is_localized_price,
    is_localized_weekday,
)
from smtmwe.translation.masking.markup import is_date_pattern

_FILE_EXTENSION_PATTERN = re.compile(r"\*?\.(?P<extension>\w+)")


class _ArgumentChanges(NamedTuple):
    """The placeholders whose argument, or its type, is on only one side."""

    lost: list[str]
    added: list[str]

    @property
    def is_reordering(self) -> bool:
        """Whether the same placeholders take different arguments on the two sides."""
        return bool(self.lost) and self.lost == self.added


class ArgumentOrderCheck(Check):
    """Placeholders without argument numbers must keep their order."""

    id = "order"
    needs_markup = True

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the placeholders of `context` that were reordered."""
        changes = _compare_arguments(context)
        if changes.is_reordering:
            yield f"{' '.join(changes.lost)} have changed places without numbers"


class PlaceholderCheck(Check):
    """A translation must take the same arguments as its source, with the same types."""

    id = "placeholder"
    needs_markup = True

    def find_problems(self, context: CheckContext) -> Iterator[str | CheckIssue]:
        """Yield the placeholders of `context` that were lost or added."""
        changes = _compare_arguments(context)
        lost = [code for code in changes.lost if not is_localized_price(code, context)]
        if changes.is_reordering or not (lost or changes.added):
            return
        detail = describe_changes(lost, changes.added)
        is_localized = not lost and all(
            is_localized_weekday(code, context) for code in changes.added
        )
        yield self.build_warning(detail) if is_localized else detail


class FormatStringCheck(Check):
    """A PO translation must be valid in each format of its entry, as `msgfmt -c` requires."""

    id = "format"

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield the errors of `context`, except for arguments that the checks above report."""
        constraints = context.form_constraints
        if constraints is None:
            return
        source = constraints.sources[-1]
        for format_flag in constraints.format_flags:
            syntax = SYNTAX_BY_FLAG.get(format_flag)
            if syntax is None:
                continue
            problem = syntax.find_problem(source, context.raw_target, constraints.is_strict)
            if problem and (problem.is_syntax_error or not _has_argument_issue(context)):
                yield f"{format_flag}-format: {problem.detail}"


class NewlineCheck(Check):
    """All strings of a PO entry must agree in a leading and in a trailing newline."""

    id = "newline"

    def find_problems(self, context: CheckContext) -> Iterator[str]:
        """Yield each end at which the translation of `context` differs from a source."""
        if context.form_constraints is None or not context.raw_target:
            return
        for end_name, has_newline in (("leading", str.startswith), ("trailing", str.endswith)):
            is_in_sources = {has_newline(text, "\n") for text in context.form_constraints.sources}
            is_in_target = has_newline(context.raw_target, "\n")
            if len(is_in_sources) > 1:
                yield f"only one of msgid and msgid_plural has a {end_name} newline"
            elif is_in_target not in is_in_sources:
                yield f"{'added' if is_in_target else 'lost'} the {end_name} newline"


class VerbatimCodeCheck(Check):
    """Paths, options, identifiers and symbols must be copied, in any letter case."""

    id = "code"
    needs_markup = True

    def find_problems(self, context: CheckContext) -> Iterator[str | CheckIssue]:
        """Yield the codes of `context` that were lost, as a warning if all are localized.

        Character references may change.
        """
        lost_codes = [
            code.text
            for code in context.source_codes
            if code.kind in (VERBATIM_KIND, SYMBOL_KIND)
            and not code.text.startswith("&")
            and not _is_code_kept(code.text, context)
        ]
        if lost_codes:
            detail = describe_changes(lost_codes, added=[])
            is_localized = all(is_localized_code(code, context) for code in lost_codes)
            yield self.build_warning(detail) if is_localized else detail


def _is_code_kept(code: str, context: CheckContext) -> bool:
    """Return whether the translation of `context` has `code`, or may do without it."""
    target = context.target.lower()
    if code.lower() in target or (code == "|" and has_context_prefix(context.source)):
        return True
    if code == context.source and code[0].isalnum():
        return True  # A message such as `Page_Up` or `bookmarks.html` exists to be localized.
    if match := _FILE_EXTENSION_PATTERN.fullmatch(code.lower()):  # `.csv file` is `CSV-Datei`.
        return match["extension"] in re.findall(r"\w+", target)
    return False


def _has_argument_issue(context: CheckContext) -> bool:
    """Return whether ArgumentOrderCheck or PlaceholderCheck reports an issue for `context`."""
    return context.has_markup and any(_compare_arguments(context))


def _compare_arguments(context: CheckContext) -> _ArgumentChanges:
    """Return the changes of arguments that the translation of `context` must not have.

    The syntax of its format flag decides on the directives, if both sides are valid in it.
    """
    source_codes = context.source_codes
    target_codes = context.target_codes
    directive_changes = _compare_directives(context)
    if directive_changes is None:
        lost, added = _compare_placeholders(source_codes, target_codes, context)
    else:
        lost, added = _compare_placeholders(
            _remove_directives(source_codes, context.source, context.format_flag),
            _remove_directives(target_codes, context.target, context.format_flag),
            context,
        )
        lost += directive_changes.lost
        added += directive_changes.added
    changes = _ArgumentChanges(sorted(lost), sorted(added))
    if context.can_omit_placeholder and not changes.is_reordering:
        return changes._replace(lost=[])
    return changes


def _compare_directives(context: CheckContext) -> _ArgumentChanges | None:
    """Compare the directives of the format flag. Return None if a side is not valid in it."""
    syntax = SYNTAX_BY_FLAG.get(context.format_flag)
    if syntax is None:
        return None
    is_strict = not context.can_omit_placeholder
    problem = syntax.find_problem(context.source, context.target, is_strict)
    if problem and problem.is_syntax_error and context.form_constraints:
        return _ArgumentChanges(lost=[], added=[])  # FormatStringCheck names the cause.
    source_signature = syntax.try_parse_signature(context.source)
    target_signature = syntax.try_parse_signature(context.target)
    if source_signature is None or target_signature is None:
        return None
    lost, added = syntax.compare_signatures(source_signature, target_signature, is_strict)
    return _ArgumentChanges(
        lost=[argument.directive for argument in lost],
        added=[argument.directive for argument in added],
    )


def _remove_directives(codes: list[CodeText], text: str, format_flag: str) -> list[CodeText]:
    """Return the `codes` of `text` that are not directives of `format_flag`."""
    directives = {text[span.start : span.end] for span in find_directive_spans(text, format_flag)}
    return [code for code in codes if code.text not in directives]


def _compare_placeholders(
    source_codes: list[CodeText], target_codes: list[CodeText], context: CheckContext
) -> _ArgumentChanges:
    """Compare codes of `context` whose syntax is not declared. Date patterns may differ freely."""
    if source_codes == target_codes or _has_date_pattern(context):
        return _ArgumentChanges(lost=[], added=[])
    source_arguments = _index_by_argument(source_codes, context.format_flag)
    target_arguments = _index_by_argument(target_codes, context.format_flag)
    # Turkish writes the percent sign first, as in `%50`.
    percentages = {f"%{digits}" for digits in find_digit_runs(context.source)}
    lost_keys = source_arguments.keys() - target_arguments.keys()
    added_keys = target_arguments.keys() - source_arguments.keys() - percentages
    return _ArgumentChanges(
        lost=[source_arguments[key] for key in lost_keys],
        added=[target_arguments[key] for key in added_keys],
    )


def _has_date_pattern(context: CheckContext) -> bool:
    """Return whether a side of `context` is a strftime pattern, which may be flagged `c-format`."""
    format_flag = context.format_flag
    syntax = SYNTAX_BY_FLAG.get(format_flag)
    if syntax and syntax.try_parse_signature(context.source) is None:
        return is_date_pattern(context.source, format_flag="")
    return any(is_date_pattern(text, format_flag) for text in (context.source, context.target))


def _index_by_argument(codes: list[CodeText], format_flag: str) -> dict[str, str]:
    """Return the placeholders of `codes` by a key that identifies their argument and its type."""
    placeholders_by_key = {}
    implicit_numbers = count(1)
    for code in codes:
        if code.kind == ICU_KIND:
            name_and_type = code.text.split(",")[:2]
            placeholders_by_key["".join(name_and_type).replace(" ", "")] = code.text
        elif code.kind == VARIABLE_KIND:
            key = _compute_argument_key(code.text, implicit_numbers, format_flag)
            placeholders_by_key[key] = code.text
    return placeholders_by_key


def _compute_argument_key(
    placeholder: str, implicit_numbers: Iterator[int], format_flag: str
) -> str:
    """Return the key of `placeholder`. One with no number takes the next of `implicit_numbers`."""
    directives = find_printf_directives(placeholder) if placeholder.startswith("%") else []
    if directives and directives[0].group() == placeholder:
        directive = directives[0]
        if directive["argument"] or is_unnumbered_placeholder(placeholder, format_flag):
            argument = (directive["argument"] or str(next(implicit_numbers))).rstrip("$")
            return f"{argument} {directive['type'].replace('i', 'd')}"
    if is_unnumbered_placeholder(placeholder, format_flag):
        return f"{next(implicit_numbers)} {placeholder}"
    return placeholder
