"""The table of the syntaxes of inline code that need no format flag to be recognized.

The directives that gettext's format flags name are in `format_strings`.
"""

from typing import NamedTuple

DRUPAL_FLAG = "drupal"
"""`%folder`, `@folder` and `!folder` are named variables."""
PRINTF_FLAG = "printf"
"""`%folder` is the directive `%f`, and then text."""
NUMBERED_FLAG = "numbered"
"""`%1s` is the variable `%1`, and then text, as in Qt and KDE."""
MEDIAWIKI_FLAG = "mediawiki"
"""Doubled apostrophes mark italics."""
ICU_BRANCH_FLAG = "icu"
"""The text is a branch of a choice, in which `#` is the count."""


class CodeSyntax(NamedTuple):
    """The regular expressions for the inline codes of one syntax, by kind of code."""

    name: str
    choices: tuple[str, ...] = ()
    """The start of a code in braces whose branches are translatable text."""
    labeled: tuple[str, ...] = ()
    """A code with one translatable branch, which is the pattern's only capturing group."""
    verbatim: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    only_for_flags: tuple[str, ...] = ()
    """If it is not empty, the syntax applies only to text with one of these format flags."""


# Tags.
_TAG_NAME = r"[A-Za-z0-9][\w:.-]{0,80}"
_ATTRIBUTE_VALUE = r"""(?:"[^"]{0,2000}"|'[^']{0,2000}'|[^\s"'<>]+)"""
_ATTRIBUTE = rf"\s+[\w:.-]{{1,80}}\s?=\s?{_ATTRIBUTE_VALUE}"
_BOOLEAN_ATTRIBUTE = r"\s+[a-z]+"
# At least one attribute must have a value, so that `<file name>` is text.
_ATTRIBUTES = rf"(?:{_BOOLEAN_ATTRIBUTE}){{0,2}}{_ATTRIBUTE}(?:{_ATTRIBUTE}|{_BOOLEAN_ATTRIBUTE})*"
TAG_PATTERN = rf"</?{_TAG_NAME}(?:{_ATTRIBUTES})?\s?/?>"
"""An opening, closing or empty XML or HTML tag."""
_BBCODE_NAME = (
    r"(?i:[biusp]|color|bgcolor|size|font|font_size|url|email|img|quote|spoiler|center|left|right"
    r"|list|[ou]l|li|table|t[rdh]|cell|su[bp]|h[1-6]|indent|hint|wave|shake|highlight)"
)

# Verbatim code.
_CODE_ELEMENT = (
    r"<(?P<code_tag>code|kbd|samp|codeph|command|script|style)\b[^<>]*>"
    r".{0,2000}?</(?P=code_tag)>"
)
_UNTRANSLATABLE_ELEMENT = (
    r"""<(?P<untranslatable_tag>\w+)\s[^<>]*\btranslate=["']no["'][^<>]*>"""
    r".{0,2000}?</(?P=untranslatable_tag)>"
)
_BACKTICK_SPAN = (
    r"`(?![^`]{0,500}\w'(?:\W|$))"  # Not the opening mark of a `quotation'.
    r"[^`\n]{1,500}`"
)
_URL = (
    r"\b(?:[a-z][a-z0-9+]{1,9}://|www\.)"
    r"[!#-;=?-~]*"  # Printable ASCII, except for spaces, double quotes and angle brackets.
    r"[A-Za-z0-9/#=}]"  # Final punctuation belongs to the sentence.
)
_EMAIL_ADDRESS = r"(?<![\w.+-])[A-Za-z0-9_.+-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+"
_PATH_CHARACTER = r"[\w.@+~*-]"
_UNIX_PATH = (
    r"(?<![^\s\"'“‘«„(\[=>`])"  # At the start, or after whitespace or opening punctuation.
    r"(?:~|\.\.?)?/[A-Za-z._*]"
    rf"(?a:{_PATH_CHARACTER}*(?:/{_PATH_CHARACTER}*)*"
    r"(?: [\w-]+(?:/[\w-]+)+\.\w+)?)"  # One space, if the rest is clearly a path: /My Files/a.txt
    r"(?<!\.)"  # A final period belongs to the sentence.
)
_WINDOWS_PATH = r"(?:\b[A-Za-z]:|\\)\\(?a:[\w.\\$-]*)(?<!\.)"
_LONG_OPTION = r"--[A-Za-z0-9][A-Za-z0-9_-]*"
_SHORT_OPTION = r"(?<![^\s(\[|,\"'“])-[A-Za-z]{1,2}(?![\w-])"
_COMMAND_LINE_OPTION = rf"(?<![\w-])(?:{_LONG_OPTION}|{_SHORT_OPTION})"
_CHARACTER_ENTITY = r"&(?:[a-zA-Z]+\d*|#\d+|#x[0-9a-fA-F]+);"
_IDENTIFIER = (
    r"(?a:(?<![\w./-])"
    r"(?:[\w-]{1,80}\.|[a-z0-9_-]{1,80}/){0,9}"  # Packages or directories.
    r"(?:[^\W_]{0,80}_\w*"  # A name with an underscore,
    r"|\w{2,80}(?=\.[a-z]\w))"  # or the name of a file or module.
    r"(?:\.[a-z_]\w*)*)"  # Extensions or attributes.
)
_FILE_EXTENSION = r"(?<![^\s(\"'“])\*?\.[a-z][a-z0-9]+\b"

# printf, where no format flag says which dialect it is.
_PRINTF_ARGUMENT = r"(?P<argument>\d+\$|\([^()%\n]{1,60}\))?"  # %1$s or %(name)s
_PRINTF_NUMBER = r"(?:\d+|\*(?:\d+\$)?)?"  # A width or a precision: 8, * or *2$
_PRINTF_AFTER_FLAGS = (
    rf"{_PRINTF_NUMBER}(?:\.{_PRINTF_NUMBER})?"
    r"(?:(?:hh|ll|[hlLqjzt])(?=[diouxXeEfFgGaAcsn])"  # A length modifier,
    r"|[EO](?=[a-zA-Z]))?"  # or a modifier of strftime.
    r"(?P<type>[A-Za-z@]|<PRI\w+>)"
)
PRINTF_DIRECTIVE = rf"%{_PRINTF_ARGUMENT}[-+#0'_^ ]{{0,5}}{_PRINTF_AFTER_FLAGS}"
"""A directive of any dialect, with the groups `argument` and `type`."""
# In text that is not known to be a printf format, `%` may also be a percent sign.
_PROBABLE_PRINTF_DIRECTIVE = (
    r"(?:(?<!\d)|(?=%\w\b))"  # After a digit, only a one-character directive counts.
    rf"%{_PRINTF_ARGUMENT}[-+#0'_^]{{0,5}}{_PRINTF_AFTER_FLAGS}"  # The space flag is not allowed.
    r"(?<![0-9][hjklmnqrtvwyz])(?<!%L)"  # `%1h` and `%L1` start with a Qt variable.
)

# Templates.
_BRACE_FIELD = (
    r"\{[\w.\[\]$@#-]{0,80}"  # {}, {0} or {user.name}
    r"(?:[:!](?:[^{}\n]|\{\w*\}){0,40}"  # A format specification: {0:>{width}}
    r"|, ?(?:number|date|time)[^{}\n]{0,40})?"  # A MessageFormat type: {0, number, integer}
    r"\}"
)

# Symbols.
_EMOJI = (
    "[\U0001f000-\U0001faff\u2600-\u27bf\u2b50\u2b55]"
    "[\ufe0f\U0001f3fb-\U0001f3ff]*"  # Variation selectors and skin tones.
)

# Drupal.
_DRUPAL_NAME = r"[A-Za-z][A-Za-z0-9_]{0,80}(?:-[a-z][a-z0-9_]{0,80}){0,9}"
# Up to three letters after a directive may be a unit, as in `%dms`, and are kept with it anyway.
_LONG_PERCENT_NAME = (
    r"(?<!\d)(?!%s.{1,200}?%s(?![a-z]))"  # Not the first of two directives: %sclick here%s
    rf"%(?=[a-z]{{5}}|[a-z]{{2,80}}_[a-z]){_DRUPAL_NAME}"
)

# reStructuredText.
RST_ROLE_NAME = r":(?:[a-z][a-z0-9+.-]{0,30}:){1,2}"
"""The part of a role before its text, such as `:func:` or `:py:meth:`."""
RST_SUFFIX = r"(?:\\ ?[a-z]{1,3}\b)?"
"""An ending that is attached to a role or a literal with a backslash."""
RST_ROLE = rf"{RST_ROLE_NAME}`[^`]{{1,500}}`{RST_SUFFIX}"
RST_LITERAL = rf"``[^`\n][^\n]{{0,500}}?``(?!`){RST_SUFFIX}"
RST_REFERENCE = r"(?:`[^`\n]{1,500}`_|\[(?:\*|#?[\w.-]{0,80})\])_?(?<=_)"
"""A reference to a link target, a footnote or a citation."""
RST_SUBSTITUTION = r"\|\w(?:[\w .-]{0,60}\w)?\|_{0,2}"
_RST_PROSE_ROLE_NAME = r":(?:std:)?(?:ref|doc|term|download|pep|rfc):"
_RST_TITLE = r"([^`<>\s][^`<>]{0,500}?)\s<[^`<>]{1,500}>`"

# Choices. Each syntax's branches are found by a function of `choices.py`.
ICU_CHOICE_START = r"\{\s*\w+\s*,\s*(?:plural|selectordinal|select|choice)\s*,"
MEDIAWIKI_CHOICE_START = r"\{\{(?i:plural|gender):"
FLUENT_CHOICE_START = r"\{\s*[$A-Z-][^{}\n]{1,200}?->"

CODE_SYNTAXES = (
    CodeSyntax("ICU", choices=(ICU_CHOICE_START,)),
    CodeSyntax("ICU branch", variables=("#",), only_for_flags=(ICU_BRANCH_FLAG,)),
    CodeSyntax(
        "reStructuredText",
        labeled=(
            rf"(?<!\w){_RST_PROSE_ROLE_NAME}`{_RST_TITLE}",  # :ref:`title <target>`
            rf"(?<![\w`:])`{_RST_TITLE}__?",  # `title <address>`_
        ),
        verbatim=(
            rf"(?<!\w){RST_ROLE}",
            RST_LITERAL,
            rf"{RST_REFERENCE}(?!\w)",
            rf"(?<![\w|]){RST_SUBSTITUTION}(?![\w|])",
            r"\\[*`|_]",  # An escaped markup character.
        ),
    ),
    CodeSyntax(
        "Markdown",
        labeled=(
            r"!?\[([^\[\]\n]{1,500})\]\{\d{1,3}\}",  # An image or a link whose address is masked.
            r"!\[([^\[\]\n]{1,500})\]\[[^\[\]\n]{1,200}\]",  # ![text][reference]
        ),
        verbatim=(_BACKTICK_SPAN, r"!\[\](?:\([^()\n]{1,2000}\)|\{\d{1,3}\})"),
    ),
    CodeSyntax(
        "MediaWiki",
        choices=(MEDIAWIKI_CHOICE_START,),
        labeled=(
            r"\[\[[^\[\]|\n]{1,200}\|([^\[\]|\n]{1,500})\]\]",  # [[page|label]]
            r"\[(?:https?://|\{\{)[^\s\[\]]{1,500} ([^\[\]\n]{1,500})\](?!\()",  # [address label]
            r"(?<!')'{3}(?!')([^\n]{1,500}?)'{3}(?!')",  # Bold text.
        ),
        verbatim=(r"\[\[[\w$:{#][^\[\]\n]{0,500}\]\]",),  # [[page]]
    ),
    CodeSyntax(
        "MediaWiki, in a file that uses it",
        labeled=(r"\[\$\d ([^\[\]\n]{1,500})\]", r"(?<!')''(?!')([^\n]{1,500}?)''(?!')"),
        only_for_flags=(MEDIAWIKI_FLAG,),
    ),
    CodeSyntax(
        "Fluent",
        choices=(FLUENT_CHOICE_START,),
        variables=(
            # { $name }, { -term }, { message.attribute } or { NUMBER($count) }
            r"\{ ?[$-]?[A-Za-z][\w.-]{0,80}(?:\([^()\n]{0,200}\))? ?\}",
            r'\{ ?"[^"\n]{0,80}" ?\}',
        ),
    ),
    CodeSyntax(
        "Android",
        verbatim=(
            r"(?<!\w)[@?]\+?(?:[a-z.]{1,80}:)?[a-z]{2,20}/\w(?:[\w.]{0,200}\w)?",  # @string/name
            r"\\u[0-9A-Fa-f]{4}|\\[@?]",
        ),
    ),
    CodeSyntax(
        "BBCode",
        verbatim=(
            r"\[(?P<bbcode_element>code|img|url|email)\][^\n]{1,2000}?\[/(?P=bbcode_element)\]",
        ),
        tags=(
            # An opening tag needs its closing tag, so that `items[i]` is text.
            rf"\[(?P<bbcode_name>{_BBCODE_NAME})(?:[= ][^\[\]\n]{{1,500}})?\]"
            r"(?=.{0,2000}?\[/(?P=bbcode_name)\])",
            rf"\[/{_BBCODE_NAME}\]",
            r"\[(?:\*|[bh]r)\]",
        ),
    ),
    CodeSyntax(
        "XML and HTML",
        verbatim=(_CODE_ELEMENT, _UNTRANSLATABLE_ELEMENT, _CHARACTER_ENTITY),
        tags=(TAG_PATTERN, r"<!--.{0,2000}?-->", r"<\?.{0,200}?\?>"),
    ),
    CodeSyntax(
        "CAT tools",
        tags=(
            r"\{\w{1,3}>|<\w{1,3}\}",  # {1>text<1}
            r"\[X\d{1,6}X\]",  # Weblate's mask for any markup.
        ),
    ),
    CodeSyntax("GCC", verbatim=(r"%<[^%\n]{1,200}%>",), only_for_flags=("gcc-internal",)),
    CodeSyntax("Apple", variables=(r"%(?:\d{1,2}\$)?#@\w{1,80}@",)),  # %#@files@
    CodeSyntax("i18next", variables=(r"\$t\((?:[^()\n]|\([^()\n]{0,200}\)){1,300}\)",)),
    CodeSyntax(
        "Delimited names",
        variables=(
            r"%%[A-Za-z_][\w.-]{0,80}%%",
            r"%[A-Za-z_]\w+%(?![A-Za-z0-9%])|(?<!\d)%[A-Z][A-Z_]{3,}\b",  # %name% or %NAME
            r"(?<!\w)@\w{1,80}@(?![a-z])",
        ),
    ),
    CodeSyntax(
        "Drupal, in a file that uses it",
        variables=(rf"(?:(?<!\d)%|@|(?<![^\Wx])!){_DRUPAL_NAME}",),  # As in `!widthx!height`.
        only_for_flags=(DRUPAL_FLAG,),
    ),
    CodeSyntax(
        "Drupal, where `%` may also start a directive",
        variables=(_LONG_PERCENT_NAME,),
        only_for_flags=("", NUMBERED_FLAG, MEDIAWIKI_FLAG, ICU_BRANCH_FLAG),
    ),
    CodeSyntax("Drupal", variables=(rf"(?<![\w@!?.])(?:@|!(?=[a-z])){_DRUPAL_NAME}",)),
    CodeSyntax(
        "Qt, in a file that uses it",
        variables=(r"%[1-9](?=[A-Za-z])",),
        only_for_flags=(NUMBERED_FLAG,),
    ),
    CodeSyntax("printf", variables=(_PROBABLE_PRINTF_DIRECTIVE,)),
    CodeSyntax("Qt", variables=(r"(?<!\d)%L?\d\d?",)),  # %1 or %L1
    CodeSyntax(
        "Templates",
        variables=(
            r"[$#%]?\{\{(?:[^{}\n]|\{\{[^{}\n]{0,200}\}\}){0,200}\}\}",  # {{ name }}
            r"\{%[^{}\n]{0,200}%\}",  # {% statement %}
            r"[$#%]\{[^{}\n]{1,80}\}",  # ${name}, #{name} or %{name}
            _BRACE_FIELD,
            r"\$\(\w+\)",  # $(name)
            r"\$[A-Za-z_][A-Za-z0-9_]*\$?",  # $name or $name$
            r"\$[1-9](?![.,]?\d)",  # $1, but not a price such as $1.50
            r"(?<!\S):[a-z][a-z_]+\b(?!:)",  # :name, but not an emoji shortcode such as :smile:
        ),
    ),
    CodeSyntax("Addresses and paths", verbatim=(_URL, _EMAIL_ADDRESS, _UNIX_PATH, _WINDOWS_PATH)),
    CodeSyntax(
        "Programs",
        verbatim=(
            _COMMAND_LINE_OPTION,
            r"&&|\|+|%%(?![A-Za-z_][\w.-]{0,80}%%)",  # Operators, and escaped `&` and `%`.
            r"\\[nrt]|\\[A-Za-z]+",  # Escape sequences and TeX commands.
            _IDENTIFIER,
            _FILE_EXTENSION,
        ),
    ),
    CodeSyntax(
        "Symbols",
        symbols=(
            r"\x1b\[[\d;]*[A-Za-z]",  # An ANSI escape sequence.
            r"[\x00-\x08\x0e-\x1b\x7f\ue000-\uf8ff]",  # A control or private-use character.
            rf"{_EMOJI}(?:\u200d?{_EMOJI})*",  # Emoji, with or without zero-width joiners.
        ),
    ),
)
"""At one offset, an earlier field of `CodeSyntax` takes precedence, and then an earlier row."""

TRIGGER_PATTERN = (
    r"[<`:@/\\&|%_{$#\[\x00-\x1b\x7f\u2600-\u2b55\ue000-\uf8ff\U0001f000-\U0001faff]"
    r"|\.[a-z]"  # As in a file name.
    r"|-(?<!\w-)"  # As in a command-line option.
    r"|![A-Za-z]|'(?=')"
)
"""Every code has a match of this in its first word, so most text needs no slower pattern."""


def select_syntaxes(format_flag: str) -> tuple[CodeSyntax, ...]:
    """Return the rows of CODE_SYNTAXES that apply to a text with `format_flag`."""
    return tuple(
        syntax
        for syntax in CODE_SYNTAXES
        if not syntax.only_for_flags or format_flag in syntax.only_for_flags
    )
