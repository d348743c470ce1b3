"""What the syntaxes of format strings share: directives, arguments and their comparison."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

ANY_TYPE = "any"
"""The type of an argument that its directive does not constrain."""


class FormatSyntaxError(ValueError):
    """A text is not a valid format string."""


class DirectiveSpan(NamedTuple):
    """A directive at the characters `start:end` of a text."""

    start: int
    end: int
    takes_argument: bool
    """False for an escape such as `%%` or `~%`."""


class Argument(NamedTuple):
    """An argument that a format string takes."""

    key: int | str
    """Its position, or its name."""
    type: str
    directive: str
    """The directive that takes it, as typed."""


type Signature = dict[int | str, Argument]
"""The arguments of a format string, by their keys."""


class SignatureChanges(NamedTuple):
    """The arguments that only the source, or only the target, takes with their type."""

    lost: list[Argument]
    added: list[Argument]


class FormatProblem(NamedTuple):
    """Why a translation cannot replace a format string."""

    detail: str
    is_syntax_error: bool
    """False if the translation is valid, but takes other arguments."""


@dataclass(frozen=True, kw_only=True)
class FormatSyntax:
    """The syntax of one kind of format string. By default, a directive names one argument."""

    pattern: str
    """Matches a directive. The group `escape` matches one without an argument, `invalid` matches
    the start of a malformed one, and `number` or `name` selects the argument."""
    extension_pattern: str = "(?!)"
    """Matches in the directives that not every consumer of the syntax accepts, such as gettext
    0.21. A translation may have one only if its source has one."""
    escapes: Mapping[str, str] = field(default_factory=dict)
    """How each character that would start a directive is written as literal text."""
    max_unused_count: int | None = None
    """How many positions below the highest one may be unused. None means any number."""
    max_omitted_count: int | None = None
    """How many arguments a plural form for few counts may omit. None means any number."""

    @cached_property
    def compiled_pattern(self) -> re.Pattern[str]:
        """`pattern`, compiled on first use."""
        return re.compile(self.pattern, re.DOTALL | re.ASCII)

    def find_directive_spans(self, text: str) -> list[DirectiveSpan]:
        """Return the well-formed directives of `text`, in order."""
        return [
            DirectiveSpan(match.start(), match.end(), takes_argument=match.lastgroup != "escape")
            for match in self.compiled_pattern.finditer(text)
            if match.lastgroup != "invalid"
        ]

    def parse_signature(self, text: str) -> Signature:
        """Return the arguments that `text` takes, or raise FormatSyntaxError."""
        signature = merge_arguments(self.read_arguments(text))
        positions = [key for key in signature if isinstance(key, int)]
        if self.max_unused_count is not None and positions:
            unused_count = max(positions) - len(positions)
            if unused_count > self.max_unused_count:
                directive = signature[max(positions)].directive
                raise FormatSyntaxError(f"{directive} follows an unused argument")
        return signature

    def try_parse_signature(self, text: str) -> Signature | None:
        """Return the arguments that `text` takes, or None if it is invalid."""
        try:
            return self.parse_signature(text)
        except FormatSyntaxError:
            return None

    def read_arguments(self, text: str) -> Iterator[Argument]:
        """Yield each use of an argument in `text`, or raise FormatSyntaxError."""
        for match in self.match_directives(text):
            groups = match.groupdict()
            if groups.get("number"):
                yield Argument(int(groups["number"]), ANY_TYPE, match[0])
            elif groups.get("name"):
                yield Argument(groups["name"], ANY_TYPE, match[0])

    def match_directives(self, text: str) -> Iterator[re.Match[str]]:
        """Yield the directives of `text` except for escapes, or raise FormatSyntaxError."""
        for match in self.compiled_pattern.finditer(text):
            if match.lastgroup == "invalid":
                raise _build_invalid_directive_error(match)
            if match.lastgroup != "escape":
                yield match

    def find_problem(self, source: str, target: str, is_strict: bool) -> FormatProblem | None:
        """Return why `target` cannot replace the format string `source`, or None if it can.

        `is_strict` is False for a plural form that stands for few counts, as "one file" does.
        As in msgfmt, an invalid `source` constrains nothing.
        """
        source_signature = self.try_parse_signature(source)
        if source_signature is None:
            return None
        try:
            target_signature = self.parse_signature(target)
            self.validate_target(source, target)
        except FormatSyntaxError as error:
            return FormatProblem(str(error), is_syntax_error=True)
        mismatch = self.find_mismatch(source_signature, target_signature, is_strict)
        return FormatProblem(mismatch, is_syntax_error=False) if mismatch else None

    def validate_target(self, source: str, target: str) -> None:
        """Raise FormatSyntaxError if the valid `target` is unusable for the valid `source`."""
        extensions = self._list_extensions(target)
        if extensions and not self._list_extensions(source):
            raise FormatSyntaxError(f"{extensions[0]} uses syntax that the source does not")

    def compare_signatures(
        self, source: Signature, target: Signature, is_strict: bool
    ) -> SignatureChanges:
        """Return the arguments that differ between `source` and `target`."""
        return SignatureChanges(
            lost=_subtract_signature(source, target), added=_subtract_signature(target, source)
        )

    def find_mismatch(self, source: Signature, target: Signature, is_strict: bool) -> str | None:
        """Return why `target` cannot be given the arguments of `source`, or None if it can."""
        lost, added = self.compare_signatures(source, target, is_strict)
        if added and added[0].key in source:
            return f"{added[0].directive} takes the argument of {source[added[0].key].directive}"
        if added:
            return f"{added[0].directive} takes an argument that the source lacks"
        max_omitted_count = 0 if is_strict else self.get_max_omitted_count(source)
        if max_omitted_count is not None and len(lost) > max_omitted_count:
            return f"the argument of {lost[0].directive} is unused"
        return None

    def get_max_omitted_count(self, source: Signature) -> int | None:
        """Return how many arguments of `source` a plural form for few counts may omit."""
        return self.max_omitted_count

    def _list_extensions(self, text: str) -> list[str]:
        directives = (text[span.start : span.end] for span in self.find_directive_spans(text))
        return [
            directive for directive in directives if re.search(self.extension_pattern, directive)
        ]


def _subtract_signature(signature: Signature, other: Signature) -> list[Argument]:
    """Return the arguments of `signature` that `other` lacks, or takes as another type."""
    return [
        argument
        for key, argument in signature.items()
        if key not in other or other[key].type != argument.type
    ]


def merge_arguments(arguments: Iterable[Argument]) -> Signature:
    """Return the signature of `arguments`. Raise FormatSyntaxError if one has two types."""
    signature: Signature = {}
    for argument in arguments:
        previous = signature.setdefault(argument.key, argument)
        if previous.type == ANY_TYPE:
            signature[argument.key] = argument
        elif argument.type not in (previous.type, ANY_TYPE):
            raise FormatSyntaxError(
                f"{previous.directive} and {argument.directive} take one argument as two types"
            )
    return signature


def _build_invalid_directive_error(match: re.Match[str]) -> FormatSyntaxError:
    """Return the error for the malformed directive that starts at `match`."""
    excerpt = match.string[match.start() : match.start() + 8]
    return FormatSyntaxError(f"invalid directive at {excerpt!r}")
