"""The syntaxes that substitute untyped values for markers such as `%1` and `$name`."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from smtmwe.text.format_strings.base import Argument, FormatSyntax, FormatSyntaxError

_ACCELERATOR_AMPERSAND_PATTERN = re.compile(r"&(?!#?\w+;)")


class KuitSyntax(FormatSyntax):
    """The syntax of KDE's semantic markup: KDE's directives in well-formed XML."""

    def read_arguments(self, text: str) -> Iterator[Argument]:
        """Yield each use of an argument in `text`, or raise FormatSyntaxError."""
        escaped_text = _ACCELERATOR_AMPERSAND_PATTERN.sub("&amp;", text)
        parser = expat.ParserCreate()
        parser.UseForeignDTD(True)  # KUIT defines entities of its own, such as &nbsp;.
        try:
            parser.Parse(f"<kuit>{escaped_text}</kuit>", True)
        except expat.ExpatError as error:
            raise FormatSyntaxError(f"invalid XML: {expat.ErrorString(error.code)}") from error
        return super().read_arguments(text)


_KDE_PATTERN = r"%(?P<number>[1-9]\d{0,8})"

# The overloads of `QString::arg` for several arguments accept only %1 to %9.
QT_SYNTAX = FormatSyntax(
    pattern=r"%L?(?P<number>\d\d?)", extension_pattern=r"L|\d\d", max_omitted_count=0
)
QT_PLURAL_SYNTAX = FormatSyntax(pattern="%L?(?P<name>n)")
KDE_SYNTAX = FormatSyntax(pattern=_KDE_PATTERN, max_unused_count=1, max_omitted_count=1)
KUIT_SYNTAX = KuitSyntax(pattern=_KDE_PATTERN, max_unused_count=1, max_omitted_count=1)
SMALLTALK_SYNTAX = FormatSyntax(
    pattern="(?P<escape>%%)|%(?P<number>[1-9])|(?P<invalid>%)", escapes={"%": "%%"}
)
SHELL_SYNTAX = FormatSyntax(
    pattern=r"\$(?P<brace>\{)?(?P<name>[A-Za-z_]\w{0,200})(?(brace)\})|(?P<invalid>\$)"
)
