"""The table of the syntaxes that gettext's format flags name."""

from collections.abc import Iterable

from smtmwe.text.format_strings import braces, lisp, printf, substitutions
from smtmwe.text.format_strings.base import DirectiveSpan, FormatSyntax

SYNTAX_BY_FLAG: dict[str, FormatSyntax] = {
    "awk": printf.AWK_SYNTAX,
    "boost": printf.BOOST_SYNTAX,
    "c": printf.C_SYNTAX,
    "c++": braces.CPP_SYNTAX,
    "csharp": braces.CSHARP_SYNTAX,
    "d": printf.D_SYNTAX,
    "elisp": printf.EMACS_LISP_SYNTAX,
    "gcc-internal": printf.GCC_SYNTAX,
    "gfc-internal": printf.GFORTRAN_SYNTAX,
    "go": printf.GO_SYNTAX,
    "java": braces.JAVA_SYNTAX,
    "java-printf": printf.JAVA_PRINTF_SYNTAX,
    "javascript": printf.JAVASCRIPT_SYNTAX,
    "kde": substitutions.KDE_SYNTAX,
    "kde-kuit": substitutions.KUIT_SYNTAX,
    "librep": printf.LIBREP_SYNTAX,
    "lisp": lisp.LISP_SYNTAX,
    "lua": printf.LUA_SYNTAX,
    "modula2": printf.MODULA2_SYNTAX,
    "objc": printf.OBJECTIVE_C_SYNTAX,
    "object-pascal": printf.OBJECT_PASCAL_SYNTAX,
    "perl": printf.PERL_SYNTAX,
    "perl-brace": braces.PERL_BRACE_SYNTAX,
    "php": printf.PHP_SYNTAX,
    "python": printf.PYTHON_SYNTAX,
    "python-brace": braces.PYTHON_BRACE_SYNTAX,
    "qt": substitutions.QT_SYNTAX,
    "qt-plural": substitutions.QT_PLURAL_SYNTAX,
    "ruby": printf.RUBY_SYNTAX,
    "rust": braces.RUST_SYNTAX,
    "scheme": lisp.SCHEME_SYNTAX,
    "sh": substitutions.SHELL_SYNTAX,
    "smalltalk": substitutions.SMALLTALK_SYNTAX,
    "tcl": printf.TCL_SYNTAX,
    "ycp": substitutions.SMALLTALK_SYNTAX,
}
"""The syntax of each flag, which is named without `-format`."""

FORMAT_FLAGS = frozenset(SYNTAX_BY_FLAG)
"""gettext's format flags, without `-format`."""


def find_directive_spans(text: str, format_flag: str) -> list[DirectiveSpan]:
    """Return the directives of `text` in the syntax `format_flag`, in order, with its escapes.

    Malformed directives are skipped. A `format_flag` that is not in FORMAT_FLAGS has none.
    """
    syntax = SYNTAX_BY_FLAG.get(format_flag)
    return syntax.find_directive_spans(text) if syntax else []


def list_format_flags(entry_flags: Iterable[str]) -> list[str]:
    """Return the formats that `entry_flags`, the flags of a PO entry, switch on, in order.

    They are named without `-format`. Of `c-format` and `no-c-format`, the later one counts.
    """
    is_enabled_by_format = {}
    for flag in entry_flags:
        if not flag.endswith("-format"):
            continue
        name = flag.removesuffix("-format").removeprefix("possible-")
        format_flag = name.removeprefix("no-").removeprefix("impossible-")
        is_enabled_by_format[format_flag] = format_flag == name
    return [format_flag for format_flag, is_enabled in is_enabled_by_format.items() if is_enabled]


def is_unnumbered_directive(directive: str, format_flag: str) -> bool:
    """Return whether only its position selects the argument of `directive`, as for `%s` or `~a`.

    `format_flag` must be in FORMAT_FLAGS.
    """
    syntax = SYNTAX_BY_FLAG[format_flag]
    signature = syntax.try_parse_signature(directive)
    repeated_signature = syntax.try_parse_signature(f"{directive} {directive}")
    if signature is None or repeated_signature is None:
        # Alone, %2$s follows an unused argument, and one end of a block such as ~{ is unpaired.
        return isinstance(syntax, lisp.TildeSyntax)
    return len(repeated_signature) > len(signature)


def escape_literal_text(text: str, format_flag: str) -> str:
    """Return `text` such that none of it is read as a directive of the syntax `format_flag`."""
    syntax = SYNTAX_BY_FLAG.get(format_flag)
    if syntax is None:
        return text
    for character, escape in syntax.escapes.items():
        text = text.replace(character, escape)
    return text
