"""The syntaxes whose directives are fields in braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from smtmwe.text.format_strings.base import (
    ANY_TYPE,
    Argument,
    FormatSyntax,
    FormatSyntaxError,
    Signature,
)

_JAVA_QUOTATION_PATTERN = re.compile(r"'[^']*'?")
_JAVA_CHOICE_SEPARATOR_PATTERN = re.compile(r"\|(?![^{}]*\})")
_JAVA_CHOICE_PATTERN = re.compile(r"[^#<≤]+(?:[#<≤](?P<message>.*))?", re.DOTALL)
_JAVA_NUMBER_STYLE_PATTERN = re.compile("^(?:currency|percent|integer)$|[#0]")
_JAVA_TYPES = {
    None: ANY_TYPE,
    "number": "number",
    "choice": "number",
    "date": "date",
    "time": "date",
}


@dataclass(frozen=True, kw_only=True)
class BraceSyntax(FormatSyntax):
    """A syntax like that of Python's `str.format`, where `{}` takes the next argument."""

    can_mix_numbering: bool = False
    """Whether one text may have both `{}` and `{0}`."""
    keeps_specification: bool = False
    """Whether a translation must keep the group `specification` of each field, as in `{0:>8}`."""

    def read_arguments(self, text: str) -> Iterator[Argument]:
        """Yield each use of an argument in `text`, or raise FormatSyntaxError."""
        implicit_numbers = count()
        directive_by_style = {}
        for match in self.match_directives(text):
            name = match["name"]
            if not name or name.isdigit():
                directive_by_style["numbered" if name else "unnumbered"] = match[0]
            key = name or str(next(implicit_numbers))
            if self.keeps_specification:
                key += match["specification"]
            yield Argument(key, ANY_TYPE, match[0])
        if len(directive_by_style) > 1 and not self.can_mix_numbering:
            raise FormatSyntaxError(f"{' and '.join(directive_by_style.values())} cannot be mixed")


class CSharpSyntax(FormatSyntax):
    """The syntax of .NET's `String.Format`, which needs only the highest argument to exist."""

    def find_mismatch(self, source: Signature, target: Signature, is_strict: bool) -> str | None:
        """Return why `target` needs another number of arguments than `source`, or None."""
        source_key = max(map(int, source), default=-1)
        target_key = max(map(int, target), default=-1)
        if target_key > source_key or (is_strict and target_key < source_key):
            return super().find_mismatch(source, target, is_strict)
        return None


class PerlBraceSyntax(FormatSyntax):
    """The syntax of libintl-perl, which prints a field with an unknown name as it is."""

    def find_mismatch(self, source: Signature, target: Signature, is_strict: bool) -> str | None:
        """Return which argument of `source` is missing from `target`, or None."""
        known_arguments = {key: argument for key, argument in target.items() if key in source}
        return super().find_mismatch(source, known_arguments, is_strict)


class JavaSyntax(FormatSyntax):
    """The syntax of Java's `MessageFormat`, in which an apostrophe starts literal text."""

    def read_arguments(self, text: str) -> Iterator[Argument]:
        """Yield each use of an argument in `text`, or raise FormatSyntaxError."""
        unquoted_text = _JAVA_QUOTATION_PATTERN.sub("", text)
        for match in self.match_directives(unquoted_text):
            yield Argument(int(match["number"]), _JAVA_TYPES[match["type"]], match[0])
            style = match["style"]
            if style and match["type"] == "choice":
                yield from self._read_choice_arguments(style)
            elif (
                style and match["type"] == "number" and not _JAVA_NUMBER_STYLE_PATTERN.search(style)
            ):
                raise FormatSyntaxError(f"{match[0]} has an invalid number style")

    def validate_target(self, source: str, target: str) -> None:
        """Raise FormatSyntaxError if an apostrophe in `target` quotes a directive of `source`."""
        lost_keys = self.parse_signature(source).keys() - self.parse_signature(target).keys()
        for match in self.compiled_pattern.finditer(target):
            if match["number"] and int(match["number"]) in lost_keys:
                raise FormatSyntaxError(f"an apostrophe quotes {match[0]}; write it as ''")

    def _read_choice_arguments(self, style: str) -> Iterator[Argument]:
        """Yield the arguments in the branches of `style`, such as `0#none|1<{0} files`."""
        for branch in _JAVA_CHOICE_SEPARATOR_PATTERN.split(style.removesuffix("|")):
            choice = _JAVA_CHOICE_PATTERN.match(branch)
            if choice is None:
                raise FormatSyntaxError(f"the choice {branch!r} has no limit")
            yield from self.read_arguments(choice["message"] or "")


def _build_pattern(field: str, invalid: str = "[{}]") -> str:
    """Return a `FormatSyntax.pattern` for `field` in braces, where doubled braces are escapes."""
    return rf"(?P<escape>\{{\{{|\}}\}})|\{{{field}\}}|(?P<invalid>{invalid})"


_ESCAPES = {"{": "{{", "}": "}}"}
_SPECIFICATION = r"(?::(?:[^{}]|\{\w{0,80}\}){0,80})?"
_NESTED_BRACES = r"(?:[^{}]|\{(?:[^{}]|\{[^{}]{0,500}\}){0,500}\}){0,2000}"

PYTHON_BRACE_SYNTAX = BraceSyntax(
    pattern=_build_pattern(
        r"(?P<name>\d{1,9}|[A-Za-z_]\w{0,80}|)"
        r"(?P<specification>(?:\.[A-Za-z_]\w{0,80}|\[[^\]{}]{1,80}\]){0,9}"
        rf"(?:![rsa])?{_SPECIFICATION})"
    ),
    extension_pattern=r"^\{[}:!.\[]",  # An unnumbered field.
    escapes=_ESCAPES,
    keeps_specification=True,
)
CPP_SYNTAX = BraceSyntax(
    pattern=_build_pattern(rf"(?P<name>\d{{0,9}}){_SPECIFICATION}"), escapes=_ESCAPES
)
RUST_SYNTAX = BraceSyntax(
    pattern=_build_pattern(rf"(?P<name>\w{{0,80}}){_SPECIFICATION} ?"),
    escapes=_ESCAPES,
    can_mix_numbering=True,
)
CSHARP_SYNTAX = CSharpSyntax(
    pattern=_build_pattern(r"(?P<number>\d{1,9})(?:,-?\d{1,9})?(?::[^}]{0,200})?"), escapes=_ESCAPES
)
PERL_BRACE_SYNTAX = PerlBraceSyntax(pattern=r"\{(?P<name>[A-Za-z_]\w{0,80})\}")
JAVA_SYNTAX = JavaSyntax(
    pattern=(
        r"(?P<escape>''|'[{}][^']{0,200}')"
        r"|\{(?P<number>\d{1,9})"
        rf"(?:,(?P<type>number|date|time|choice)(?:,(?P<style>{_NESTED_BRACES}))?)?\}}"
        r"|(?P<invalid>[{}])"
    )
)
