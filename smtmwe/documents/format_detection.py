"""Recognizing structured files, whose keys, scripts and layout must not be translated as text.

A format is recognized by the file's suffix, by a signature in its first bytes, or by the syntax of
its lines. Text in which single lines have tags, braces or colons is plain text.
"""

import codecs
import re
from dataclasses import dataclass

from smtmwe.errors import UserError
from smtmwe.formats.bilingual_readers import PAIR_READERS
from smtmwe.formats.xliff import XLIFF_SUFFIXES
from smtmwe.storage.files import InputFile

_SAMPLE_BYTES = 1 << 16
_MAX_INVALID_LINES_PER_ENTRY = 0.5
_ENCODING_BY_BOM = {codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_COMMENT_LINE_PATTERN = re.compile(r"\s*(?:[#;!*]|//|/\*)")
_XML_PROLOG = r"\A\s*+(?:<[?!](?:--(?s:.*?)--|[^<>]*+)>\s*+)*+"
"""The XML declaration, comments and the document type, which may precede the root element."""
_CODE_PROLOG = r"\A(?:\s|//.*+|/\*(?s:.*?)\*/)*+"
"""Whitespace and comments in the syntax of C."""
_GENERIC_ADVICE = "Convert it to PO or XLIFF."


@dataclass(frozen=True)
class LineSyntax:
    """A format with one entry on each line. Its patterns match the start of a line."""

    entry_pattern: str
    auxiliary_pattern: str
    """Matches the other valid lines, such as section headers."""
    min_entry_count: int = 1

    def matches_sample(self, sample: str) -> bool:
        """Return whether nearly all lines of `sample`, apart from comments, have this syntax."""
        lines = [
            line
            for line in sample.replace("\\\n", "").splitlines()
            if line.strip() and not _COMMENT_LINE_PATTERN.match(line)
        ]
        entry_count = sum(bool(re.match(self.entry_pattern, line)) for line in lines)
        if entry_count < self.min_entry_count or not self._matches_line(lines[0]):
            return False
        # An indented line may continue a value, so it is no evidence against the syntax.
        invalid_count = sum(not (line[0].isspace() or self._matches_line(line)) for line in lines)
        return invalid_count <= _MAX_INVALID_LINES_PER_ENTRY * entry_count

    def _matches_line(self, line: str) -> bool:
        return re.match(f"{self.entry_pattern}|{self.auxiliary_pattern}", line) is not None


@dataclass(frozen=True)
class StructuredFormat:
    """A file format that is not plain text."""

    name: str
    advice: str
    """What to do with a file in this format where plain text is expected."""
    suffixes: tuple[str, ...] = ()
    signature_pattern: str = ""
    """A multiline regular expression that matches only in the start of a file in this format."""
    line_syntax: LineSyntax | None = None

    def matches_sample(self, sample: str) -> bool:
        """Return whether `sample`, the start of a file, is in this format."""
        if self.signature_pattern and re.search(self.signature_pattern, sample, re.MULTILINE):
            return True
        return self.line_syntax is not None and self.line_syntax.matches_sample(sample)


def _describe_converter(converter_name: str) -> str:
    return (
        f"Convert it to PO with {converter_name}2po, and back with po2{converter_name}, from "
        "translate-toolkit."
    )


GETTEXT_FORMAT = StructuredFormat(
    "a gettext catalogue",
    "Give plain text.",
    suffixes=(".po", ".pot"),
    signature_pattern=r'\A(?:\s|#.*+)*+(?:msgid|msgctxt)[ \t]+"',
)
XLIFF_FORMAT = StructuredFormat(
    "XLIFF",
    "Give plain text.",
    suffixes=XLIFF_SUFFIXES,
    signature_pattern=rf"{_XML_PROLOG}<(?:\w+:)?xliff[\s>]",
)
_STRUCTURED_FORMATS = (
    GETTEXT_FORMAT,
    XLIFF_FORMAT,
    StructuredFormat("a bilingual table", "Give XLIFF, PO or plain text.", tuple(PAIR_READERS)),
    StructuredFormat(
        "an office document or an archive",
        "Save it as ODF, convert that to XLIFF with odf2xliff, and back with xliff2odf, from "
        "translate-toolkit.",
        suffixes=(".docx", ".doc", ".odt", ".rtf", ".pptx", ".pdf"),
        signature_pattern=r"\A(?:PK\x03\x04|%PDF-\d|\{\\rtf\d)",
    ),
    StructuredFormat(
        "HTML",
        _describe_converter("html"),
        suffixes=(".html", ".htm", ".xhtml"),
        signature_pattern=(
            rf"(?i:\A\s*+<!doctype html|{_XML_PROLOG}<(?:html|head|body|template|script)[\s>]"
            r"|^[ \t]*+</(?:script|style|body)>[ \t]*$)"
        ),
    ),
    StructuredFormat(
        "a Qt catalogue",
        _describe_converter("ts"),
        suffixes=(".ts",),
        signature_pattern=rf"{_XML_PROLOG}<TS[\s>]",
    ),
    StructuredFormat("a .NET resource file", _describe_converter("resx"), suffixes=(".resx",)),
    StructuredFormat(
        "XML",
        "Convert it to PO with itstool, and back with itstool --merge.",
        suffixes=(".xml",),
        signature_pattern=(
            r"\A\s*+<\?xml\s"
            rf"|{_XML_PROLOG}<[A-Za-z](?:[^<>]*?\sxmlns[:=]|[^<>]*+>[ \t]*+\n\s*+<)"
            rf"|{_XML_PROLOG}<(?:resources|root|plist|svg|tmx)\b[^<>]*+><"
            r"|^<!(?:DOCTYPE|ENTITY)\s"
        ),
    ),
    StructuredFormat(
        "JSON",
        _describe_converter("json"),
        suffixes=(".json", ".arb"),
        signature_pattern=(
            rf'{_CODE_PROLOG}[\[\s]*+(?:\{{\s*+"[^"\n]*+"\s*+:|(?<=[\[\s])"[^"\n]*+"\s*+\])'
            rf'|{_CODE_PROLOG}(?:\[\s*+"[^"\n]*+"\s*+,|[\[{{][ \t]*+\n)'
        ),
    ),
    StructuredFormat(
        "a subtitle file",
        _describe_converter("sub"),
        suffixes=(".srt", ".vtt"),
        signature_pattern=(
            r"\AWEBVTT\b|\A\[Script Info\]|^[\d:]{4,9}[,.]\d{3}(?: --> |,)[\d:]{4,9}[,.]\d{3}"
        ),
    ),
    StructuredFormat(
        "source code",
        "Extract its messages to PO with xgettext.",
        suffixes=(".js", ".php"),
        signature_pattern=(
            rf"\A\s*+(?:<\?php\b|#!/)|{_CODE_PROLOG}(?:export default|module\.exports ="
            r"|(?:export )?(?:const|let|var) \w+ =) ?[{\[]"
        ),
    ),
    StructuredFormat(
        "LaTeX",
        _GENERIC_ADVICE,
        suffixes=(".tex",),
        signature_pattern=r"^\\(?:documentclass|begin|section)[\[{]",
    ),
    StructuredFormat(
        "a string table",
        _describe_converter("prop"),
        suffixes=(".strings",),
        line_syntax=LineSyntax(r'\s*"(?:[^"\\]|\\.)*+"\s*=\s*"', auxiliary_pattern="[{}]"),
    ),
    StructuredFormat("a properties file", _describe_converter("prop"), suffixes=(".properties",)),
    StructuredFormat(
        "a file of keys and values, such as TOML, INI or Fluent",
        "Convert it to PO with toml2po, ini2po or prop2po, from translate-toolkit.",
        suffixes=(".toml", ".ini", ".desktop", ".ftl"),
        line_syntax=LineSyntax(
            r"""\s*+[-$"']?[^\W\d][\w.\-\[\]@/"']++[ \t]*+=(?!=)""",
            auxiliary_pattern=r"\[.*\]\s*$|[\]}]|.*(?:\"\"\"|''')",
        ),
    ),
    StructuredFormat(
        "Markdown",
        _describe_converter("md"),
        suffixes=(".md", ".markdown"),
        signature_pattern=(
            r"\A---\n(?:.++\n){1,50}?---\n\s*+\S|^```\w*+$|^\|(?: ?:?-{3,}+:? ?\|){2,}+$"
            r"|\A# \S.*+\n\n(?s:.*?)^#{2,3} \S"
        ),
    ),
    StructuredFormat(
        "reStructuredText",
        "Extract its messages to PO with sphinx-build -b gettext.",
        suffixes=(".rst",),
        signature_pattern=r"^\.\. [\w:-]+?::(?: .*)?\n(?:\n|   )",
    ),
    StructuredFormat(
        "YAML",
        _describe_converter("yaml"),
        suffixes=(".yaml", ".yml"),
        signature_pattern=(
            r"\A(?:\s|#.*+|---)*+(?:%YAML |[A-Za-z][\w.-]*+:[ \t]*+\n +(?:- )?[A-Za-z][\w.-]*+:\s)"
        ),
        line_syntax=LineSyntax(
            # Programs start their messages with these labels, which are not keys.
            r"""\s*+(?:- )?["']?(?!(?:error|warning|fatal|usage|note|hint):)[a-z][\w.-]*+["']?:"""
            r"(?:\s|$)",
            auxiliary_pattern="- |---",
            min_entry_count=2,
        ),
    ),
    StructuredFormat("a binary file", _GENERIC_ADVICE, signature_pattern=r"\x00\x00"),
)
"""In order of precedence."""


def detect_structured_format(file: InputFile) -> StructuredFormat | None:
    """Return the format of `file`, by its suffix or else by its content. None means plain text."""
    for structured_format in _STRUCTURED_FORMATS:
        if file.suffix in structured_format.suffixes:
            return structured_format
    sample = _read_sample(file)
    return next((entry for entry in _STRUCTURED_FORMATS if entry.matches_sample(sample)), None)


def require_plain_text(file: InputFile) -> None:
    """Raise UserError, with a way to convert it, if `file` is in a structured format."""
    if structured_format := detect_structured_format(file):
        raise UserError(
            f"Cannot read {file.name} as plain text: it is {structured_format.name}. "
            f"{structured_format.advice}"
        )


def _read_sample(file: InputFile) -> str:
    """Return the start of `file` with LF line endings. Bytes that do not decode become U+FFFD."""
    with file.open_stream() as stream:
        data = stream.read(_SAMPLE_BYTES)
    encoding = _ENCODING_BY_BOM.get(data[:2], "utf-8-sig")
    return data.decode(encoding, "replace").replace("\r\n", "\n")
