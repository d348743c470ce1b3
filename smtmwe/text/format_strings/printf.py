"""The syntaxes that descend from C's printf, where `%` starts a directive with a typed argument."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from smtmwe.text.format_strings.base import (
    ANY_TYPE,
    Argument,
    FormatSyntax,
    FormatSyntaxError,
    Signature,
    SignatureChanges,
)

INTEGER_TYPE = "integer"
"""The type of the argument that `*` takes as a width or a precision."""

_STAR_PATTERN = re.compile(r"\*(?:(\d+)\$)?")


class Numbering(Enum):
    """Which argument an unnumbered directive takes in a text that also has numbered ones."""

    EXCLUSIVE = auto()
    """None: the text is invalid."""
    INDEPENDENT = auto()
    """The one after that of the previous unnumbered directive."""
    CONTINUED = auto()
    """The one after that of the previous directive."""


@dataclass(frozen=True, kw_only=True)
class PrintfSyntax(FormatSyntax):
    """A syntax like printf's.

    `pattern` has the group `conversion`, and may have `modifiers` (flags, width and precision),
    `size`, and `previous`, which selects the argument of the previous directive.
    """

    escapes: Mapping[str, str] = field(default_factory=lambda: {"%": "%%"})
    types: Mapping[str, str]
    """The conversion characters of each type. Other conversions are types of their own."""
    size_aliases: Mapping[str, str] = field(default_factory=dict)
    """For a size, or a size and a type, the equivalent size."""
    implicit_conversions: str = ""
    """The conversions that read global state, and that a translation must keep."""
    numbering: Numbering = Numbering.EXCLUSIVE
    first_number: int = 1
    """The number that selects the first argument."""
    requires_all_positions: bool = False
    """Whether an unused positional argument is a run-time error, as in Python."""

    def read_arguments(self, text: str) -> Iterator[Argument]:
        """Yield each use of an argument in `text`, or raise FormatSyntaxError."""
        next_position = 1
        position = 0
        directive_by_style = {}
        for match in self.match_directives(text):
            for selector, argument_type in self._list_selectors(match):
                if isinstance(selector, str):
                    if selector not in self.implicit_conversions:
                        directive_by_style["named"] = match[0]
                    yield Argument(selector, argument_type, match[0])
                    continue
                if not match.groupdict().get("previous"):
                    position = next_position if selector is None else selector
                if position < 1:
                    raise FormatSyntaxError(f"{match[0]} selects no argument")
                directive_by_style["unnumbered" if selector is None else "numbered"] = match[0]
                is_counted = selector is None or self.numbering is Numbering.CONTINUED
                if is_counted and not match.groupdict().get("previous"):
                    next_position = position + 1
                yield Argument(position, argument_type, match[0])
        if self.numbering is Numbering.EXCLUSIVE and len(directive_by_style) > 1:
            styles = [f"{style} {directive}" for style, directive in directive_by_style.items()]
            raise FormatSyntaxError(f"{' and '.join(styles)} cannot be mixed")

    def get_max_omitted_count(self, source: Signature) -> int | None:
        """Return how many arguments of `source` a plural form for few counts may omit."""
        return 0 if self.requires_all_positions and 1 in source else None

    def _list_selectors(self, match: re.Match[str]) -> list[tuple[int | str | None, str]]:
        """Return the position, name or None, and the type, of each argument of `match`."""
        groups = match.groupdict(default="")
        selectors: list[tuple[int | str | None, str]] = [
            (self._parse_position(number), INTEGER_TYPE)
            for number in _STAR_PATTERN.findall(groups.get("modifiers", ""))
        ]
        conversion = groups["conversion"]
        selector: int | str | None = self._parse_position(groups.get("number", ""))
        if conversion and conversion in self.implicit_conversions:
            selector = conversion
        elif groups.get("name"):
            selector = groups["name"]
        return [*selectors, (selector, self._get_type(conversion, groups.get("size", "")))]

    def _parse_position(self, number: str) -> int | None:
        return int(number) - self.first_number + 1 if number else None

    def _get_type(self, conversion: str, size: str) -> str:
        """Return the type of the argument that `conversion` takes after the modifier `size`."""
        conversion = conversion or "s"  # As in Ruby's %{name} and Boost's %1%.
        if conversion.startswith("<PRI"):  # A macro of <inttypes.h>, such as <PRIu64>.
            size = conversion[len("<PRIu") : -1].replace("MAX", "j")
            conversion = conversion[len("<PRI")]
        type_names = (name for name, characters in self.types.items() if conversion in characters)
        type_name = next(type_names, conversion)
        size = self.size_aliases.get(f"{size} {type_name}", self.size_aliases.get(size, size))
        return f"{size} {type_name}".strip()


class PythonSyntax(PrintfSyntax):
    """The syntax of Python's `%`, where a plural form hides its count with `%.0s`."""

    def compare_signatures(
        self, source: Signature, target: Signature, is_strict: bool
    ) -> SignatureChanges:
        """Return the arguments that differ. Unless `is_strict`, `%.0s` takes any type."""
        hidden_arguments = {
            key: source[key]
            for key, argument in target.items()
            if not is_strict and key in source and argument.directive.endswith((".0s", ".0r"))
        }
        return super().compare_signatures(source, target | hidden_arguments, is_strict)


def _build_pattern(directive: str, escape: str = "%") -> str:
    """Return a `FormatSyntax.pattern` from the patterns of what may follow a percent sign."""
    return rf"(?P<escape>%(?:{escape}))|%{directive}|(?P<invalid>%)"


def _build_modifiers(flags: str, amount: str) -> str:
    """Return the pattern of any of the characters `flags`, then a width and a precision."""
    return rf"(?P<modifiers>[{flags}]{{0,9}}{amount}(?:\.{amount})?)"


_NUMBER = r"(?:(?P<number>\d{1,9})\$)?"
_DIGITS = r"\d{0,9}"
_DIGITS_OR_STAR = r"(?:\*|\d{0,9})"
_DIGITS_OR_NUMBERED_STAR = r"(?:\*(?:\d{1,9}\$)?|\d{0,9})"
_PADDED_PERCENT = r"[-+ #0]{0,9}\d{0,9}(?:\.\d{0,9})?%"

_JAVA_WIDTH = r"(?:[1-9]\d{0,8})?"
_JAVA_MODIFIERS = "|".join(
    (
        rf"[-#]{{0,2}}{_JAVA_WIDTH}(?:\.\d{{1,9}})?(?=[bBhHsS])",
        rf"-?{_JAVA_WIDTH}(?=[cCtT])",
        rf"[-+ 0,(]{{0,6}}{_JAVA_WIDTH}(?=d)",
        rf"[-#+ 0(]{{0,6}}{_JAVA_WIDTH}(?=[oxX])",
        rf"[-#+ 0,(]{{0,7}}{_JAVA_WIDTH}(?:\.\d{{1,9}})?(?=[eEfgG])",
        rf"[-#+ 0]{{0,5}}{_JAVA_WIDTH}(?:\.\d{{1,9}})?(?=[aA])",
    )
)
"""In Java, each conversion allows other flags."""

_C_TYPES = {INTEGER_TYPE: "di", "unsigned": "ouxX", "float": "aAeEfFgG"}
_UNSIZED_TYPES = {INTEGER_TYPE: "bBdiouxX", "float": "aAeEfFgG"}


def _build_c_syntax(extra_conversion: str = "") -> PrintfSyntax:
    """Return the syntax of C, in which the pattern `extra_conversion` is a conversion too."""
    modifiers = _build_modifiers("-+ #0'I", _DIGITS_OR_NUMBERED_STAR)
    macro = r"<PRI[diouxX](?:(?:LEAST|FAST)?(?:8|16|32|64)|MAX|PTR)>"
    conversion = rf"(?P<conversion>[diouxXaAeEfFgGcCsSpn]|{macro}{extra_conversion})"
    return PrintfSyntax(
        pattern=_build_pattern(
            rf"{_NUMBER}{modifiers}(?P<size>hh|ll|[hlLqjzZt])?{conversion}",
            escape=rf"[-+ #0']{{0,9}}{_DIGITS}(?:\.{_DIGITS})?[%m]",
        ),
        types=_C_TYPES,
        size_aliases={"q": "ll", "L": "ll", "Z": "z", "l float": ""},
        max_unused_count=0,
    )


C_SYNTAX = _build_c_syntax()
OBJECTIVE_C_SYNTAX = _build_c_syntax(r"|(?<=#)@\w{1,60}@|@")  # %#@files@ is a plural variable.
PYTHON_SYNTAX = PythonSyntax(
    pattern=_build_pattern(
        r"(?:\((?P<name>(?:[^()]|\([^()]{0,60}\)){1,200})\))?"
        rf"{_build_modifiers('-+ #0', _DIGITS_OR_STAR)}[hlL]?(?P<conversion>[diuoxXeEfFgGcsra])",
        escape=_PADDED_PERCENT,
    ),
    types={INTEGER_TYPE: "diuoxX", "float": "eEfgG", "string": "sr"},
    requires_all_positions=True,
)
JAVA_PRINTF_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"(?:(?P<previous><)|{_NUMBER})(?:{_JAVA_MODIFIERS})"
        r"(?P<conversion>[a-zA-Z])(?:(?<![tT])|[HIklMSLNpzZsQBbhAaCYyjmdeRTrDFc])",
        escape=rf"n|-?{_DIGITS}%",
    ),
    types={
        "general": "bBhHsS",
        "character": "cC",
        INTEGER_TYPE: "doxX",
        "float": "eEfgGaA",
        "time": "tT",
    },
    numbering=Numbering.INDEPENDENT,
)
JAVASCRIPT_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ 0I', _DIGITS)}(?P<conversion>[csbdoxXfj])",
        escape=_PADDED_PERCENT,
    ),
    types=_UNSIZED_TYPES,
)
EMACS_LISP_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ #0', _DIGITS_OR_STAR)}(?P<conversion>[cdixXoeEfgGsS])",
        escape=_PADDED_PERCENT,
    ),
    types=_UNSIZED_TYPES,
    numbering=Numbering.CONTINUED,
)
LIBREP_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ ^0', _DIGITS)}(?P<conversion>[cdxXosS])",
        escape=_PADDED_PERCENT,
    ),
    types=_UNSIZED_TYPES,
    numbering=Numbering.CONTINUED,
)
RUBY_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}(?:[-+ #0]{{0,9}}{_DIGITS}(?:\.{_DIGITS})?"
        r"[<{](?P<name>[^<>{}]{1,80})[>}])?"
        # %{name} has no conversion.
        rf"(?:(?<=\}})|{_build_modifiers('-+ #0', _DIGITS_OR_NUMBERED_STAR)}"
        r"(?P<conversion>[diubBoxXfgGeEaAcsp]))",
        escape="[%\n]",
    ),
    types={**_UNSIZED_TYPES, "string": "s"},
    requires_all_positions=True,
)
AWK_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ #0', _DIGITS_OR_NUMBERED_STAR)}"
        r"(?P<conversion>[csdiuoxXeEfgG])",
        escape=_PADDED_PERCENT,
    ),
    types=_C_TYPES,
)
LUA_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_build_modifiers('-+#0', _DIGITS)}(?P<conversion>[cdiouxXaAeEfgGsq])"
    ),
    extension_pattern="[-+#]",
    types=_UNSIZED_TYPES,
    requires_all_positions=True,
)
OBJECT_PASCAL_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"(?:(?P<number>\d{{1,9}}):)?{_build_modifiers('-', _DIGITS_OR_STAR)}"
        r"(?P<conversion>(?i:[duxefgnmsp]))"
    ),
    types={INTEGER_TYPE: "duxDUX", "float": "efgnmEFGNM", "string": "sS", "pointer": "pP"},
    numbering=Numbering.INDEPENDENT,
    first_number=0,
)
BOOST_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        # %1%, a printf directive, or one between bars, where the conversion is optional.
        r"(?P<bar>\|)?(?:(?P<number>[1-9]\d{0,8})[$%])?(?:(?<=\d%)|"
        rf"{_build_modifiers("-+ #0'_=hl", _DIGITS_OR_NUMBERED_STAR)}[hlL]{{0,2}}"
        r"(?:(?P<conversion>[cCsSdiouxXeEfgGp])|(?(bar)|(?!))))(?(bar)\|)",
        escape=r"%|n|\d{0,9}(?:t|T.)|\|\d{0,9}(?:t|T.)\|",
    ),
    types={**_UNSIZED_TYPES, "character": "cC", ANY_TYPE: "sS"},
)
TCL_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ #0', _DIGITS_OR_STAR)}(?P<size>[hl])?"
        r"(?P<conversion>[csdiuoxXeEfgG])"
    ),
    types=_C_TYPES,
    size_aliases={"l": "", "h float": ""},
)
PERL_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ #0vI', _DIGITS_OR_NUMBERED_STAR)}(?P<size>ll|[hlLqV])?"
        r"(?P<conversion>[csdiuoxXbeEfFgGpnDUO_])",
        escape=_PADDED_PERCENT,
    ),
    types={**_C_TYPES, "unsigned": "ouxXb"},
    size_aliases={"q": "ll", "L": "ll"},
    numbering=Numbering.INDEPENDENT,
)
PHP_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}(?:[-+ 0]|'.){{0,9}}{_DIGITS}(?:\.\d{{1,9}})?l?"
        r"(?P<conversion>[bduoxXeEfFgGcs])"
    ),
    extension_pattern=r"(?<!')\+",
    types={INTEGER_TYPE: "bduoxX", "float": "ef"},
    numbering=Numbering.INDEPENDENT,
)
GCC_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}[q+#]{{0,3}}(?P<size>ll|[lw])?[q+#]{{0,3}}"
        rf"(?P<modifiers>\.{_DIGITS_OR_NUMBERED_STAR}(?=s))?"
        r"(?P<conversion>[csdiouxpmHJKDFTEACLOPQV])",
        escape="[%<>']",
    ),
    types=_C_TYPES | {"float": ""},
    implicit_conversions="m",
)
GFORTRAN_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(rf"{_NUMBER}(?P<size>l(?=[diu]))?(?P<conversion>[CLcsdiu])"),
    types=_C_TYPES,
    implicit_conversions="C",
    numbering=Numbering.CONTINUED,
    max_unused_count=0,
)
GO_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_build_modifiers('-+ #0', _DIGITS_OR_STAR)}(?:\[(?P<number>\d{{1,9}})\])?"
        r"(?P<conversion>[vTtbcdoOqxXUeEfFgGspw])"
    ),
    types={ANY_TYPE: "vT", INTEGER_TYPE: "cdoOU", "float": "eEfFgG", "string": "sq", "hex": "xX"},
    numbering=Numbering.CONTINUED,
)
D_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(
        rf"{_NUMBER}{_build_modifiers('-+ #0=', _DIGITS_OR_NUMBERED_STAR)}(?:,{_DIGITS})?"
        # %(...%) formats the elements of a range.
        r"(?P<conversion>[scdboxXeEfFgGaAr]|\(.{0,200}?%\))"
    ),
    types={**_UNSIZED_TYPES, ANY_TYPE: "s"},
    numbering=Numbering.INDEPENDENT,
)
MODULA2_SYNTAX = PrintfSyntax(
    pattern=_build_pattern(rf"-?{_DIGITS}(?P<conversion>[scdux])"),
    types=_C_TYPES,
)
