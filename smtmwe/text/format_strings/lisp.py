"""The syntaxes of `format` in Common Lisp and Scheme, where `~` starts a directive."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from smtmwe.text.format_strings.base import (
    ANY_TYPE,
    Argument,
    FormatSyntax,
    FormatSyntaxError,
)

_CLOSER_BY_OPENER = {"(": ")", "[": "]", "{": "}", "<": ">"}
_MAX_SKIPPED_COUNT = 100
_MAX_BLOCK_DEPTH = 50
_PARAMETER = r"(?:[-+]?\d{1,9}|'.|[vV#])?"
_PARAMETER_PATTERN = re.compile("'.|[vV]")
_PREFIX = rf"{_PARAMETER}(?:,{_PARAMETER}){{0,7}}"


@dataclass
class _Block:
    """A directive such as `~[` whose closing directive has not been read yet."""

    opener: re.Match[str]
    position: int
    """The position of the next argument at the start of its body."""


@dataclass(frozen=True, kw_only=True)
class TildeSyntax(FormatSyntax):
    """A syntax like Common Lisp's. Directives take consecutive arguments, and `~*` skips some."""

    escapes: Mapping[str, str] = field(default_factory=lambda: {"~": "~~"})
    max_omitted_count: int | None = 0
    types: Mapping[str, str]
    """The upper-case conversion characters of each type."""

    def read_arguments(self, text: str) -> Iterator[Argument]:
        """Yield each use of an argument in `text`, or raise FormatSyntaxError."""
        position = 1
        blocks: list[_Block] = []
        for match in self.match_directives(text):
            position = max(_move_position(match, position), 1)
            # The body of an iteration takes the elements of its list.
            loops = [block for block in blocks if block.opener["conversion"] == "{"]
            prefix = "".join(f"{block.position}." for block in loops)
            for argument_type in self._list_types(match):
                yield Argument(f"{prefix}{position}", argument_type, match[0])
                position += 1
            position = _update_blocks(blocks, match, position)
        if blocks:
            raise FormatSyntaxError(f"{blocks[-1].opener[0]} is not closed")

    def _list_types(self, match: re.Match[str]) -> list[str]:
        """Return the types of the arguments that the directive `match` takes."""
        parameters = _PARAMETER_PATTERN.findall(match["parameters"])
        types = ["parameter" for parameter in parameters if parameter in "vV"]
        conversion = match["conversion"][0].upper()
        if conversion == "[":
            if match["flags"]:
                return [*types, ANY_TYPE]
            return types if match["parameters"] else ["integer"]
        if conversion == "*" and not match["flags"]:  # It skips arguments, which must exist.
            return types + [ANY_TYPE] * min(_parse_distance(match, 1), _MAX_SKIPPED_COUNT)
        if conversion == "?":
            return [*types, "format string"] + ([] if "@" in match["flags"] else ["list"])
        return types + [name for name, characters in self.types.items() if conversion in characters]


def _move_position(match: re.Match[str], position: int) -> int:
    """Return `position` after any move that `match` makes first, as `~:*`, `~2@*` and `~:P` do."""
    conversion = match["conversion"].upper()
    if conversion == "*" and "@" in match["flags"]:
        return _parse_distance(match, 0) + 1
    if conversion in ("*", "P") and ":" in match["flags"]:
        return position - _parse_distance(match, 1)
    return position


def _parse_distance(match: re.Match[str], default: int) -> int:
    return int(match["parameters"]) if match["parameters"].isdigit() else default


def _update_blocks(blocks: list[_Block], match: re.Match[str], position: int) -> int:
    """Open or close a block of `blocks` if `match` does. Return the next argument's position."""
    conversion = match["conversion"]
    if conversion in _CLOSER_BY_OPENER:
        if conversion == "[" and "@" in match["flags"]:
            position -= 1  # The body takes the argument that was tested.
        if len(blocks) == _MAX_BLOCK_DEPTH:
            raise FormatSyntaxError(f"{match[0]} is nested over {_MAX_BLOCK_DEPTH} levels deep")
        blocks.append(_Block(match, position))
        return 1 if conversion == "{" else position
    opener = blocks[-1].opener["conversion"] if blocks else ""
    if conversion == ";":
        if opener not in ("[", "<"):
            raise FormatSyntaxError(f"{match[0]} is outside a conditional")
        return blocks[-1].position if opener == "[" else position
    if conversion in _CLOSER_BY_OPENER.values():
        if _CLOSER_BY_OPENER.get(opener) != conversion:
            raise FormatSyntaxError(f"{match[0]} closes nothing")
        block = blocks.pop()
        return block.position if opener == "{" else position
    return position


def _build_pattern(escapes: str, conversion: str) -> str:
    """Return a `FormatSyntax.pattern`. `escapes` are the characters that take no argument."""
    return (
        rf"(?P<escape>~[\d,]{{0,9}}[:@]{{0,2}}(?i:[{escapes}]))"
        rf"|~(?P<parameters>{_PREFIX})(?P<flags>[:@]{{0,2}})"
        rf"(?P<conversion>(?i:[{escapes}]|{conversion}))|(?P<invalid>~)"
    )


_TYPES = {"integer": "DBOXR", "character": "C", "real": "FEG$", "list": "{"}

LISP_SYNTAX = TildeSyntax(
    pattern=_build_pattern("%&|~\n_IT^", r"[ASWDBOXRPCFEG$*?()\[\]{}<>;]|/[\w:-]{1,80}/"),
    types={**_TYPES, ANY_TYPE: "ASWP/"},
)
SCHEME_SYNTAX = TildeSyntax(
    pattern=_build_pattern("%&|~\n_/T^!Q", r"[ASYDBOXRPCFEGI$*?()\[\]{};]"),
    types={**_TYPES, ANY_TYPE: "ASYP", "complex": "I"},
)
