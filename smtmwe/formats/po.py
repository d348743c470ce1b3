"""Parsing PO files and quoting their strings, with the syntax that gettext accepts."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from smtmwe.errors import UserError
from smtmwe.formats.credits import is_credit_entry
from smtmwe.storage.files import InputFile
from smtmwe.text.format_strings import list_format_flags

_CHARSET_PATTERN = re.compile(rb'"Content-Type:[^"]*charset=(?!CHARSET)(?P<charset>[\w.-]+)')
_STRING_PATTERN = re.compile(r'"((?:[^"\\]|\\.)*)"')
"""A quoted string. The group is its content."""
_LINE_PATTERN = re.compile(
    r"(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*(?P<form_index>\d+)\s*\])?)?"
    rf"(?P<strings>(?:\s*{_STRING_PATTERN.pattern})*)"
    r"\s*(?:#.*)?"  # A trailing comment.
)
"""A line of an entry's body. One without a keyword continues the previous string."""
_DEFAULT_COMMENT_PATTERN = re.compile(r'^Default: "(?P<text>.*)"$', re.MULTILINE | re.DOTALL)
_FIELD_BY_KEYWORD = {"msgctxt": "context", "msgid": "source", "msgid_plural": "plural_source"}
_CHARACTER_BY_ESCAPE = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True))
_ESCAPE_PATTERN = re.compile(
    r"(?P<bytes>(?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)"  # Octal or hexadecimal bytes.
    r"|\\(?P<character>.)"
)
_ESCAPE_TABLE = {code_point: f"\\{code_point:03o}" for code_point in (*range(32), 127)}
_ESCAPE_TABLE |= {
    ord(character): f"\\{escape}" for escape, character in _CHARACTER_BY_ESCAPE.items()
}


@dataclass
class PoEntry:
    """One entry of a gettext catalog. Line indices start at 0."""

    start_line_index: int = 0
    """Its first line. The comments are the lines from there to `body_line_index`."""
    body_line_index: int = 0
    """The line of its `msgctxt`, or else of its `msgid`."""
    target_line_range: range = range(0)
    """The lines of all of its `msgstr` strings."""
    comments: list[str] = field(default_factory=list)
    """The comment lines, each with its `#` prefix."""
    context: str | None = None
    """The `msgctxt`."""
    source: str | None = None
    """The `msgid`."""
    plural_source: str | None = None
    """The `msgid_plural`."""
    targets: list[str] = field(default_factory=list)
    """The `msgstr` of each form."""
    is_obsolete: bool = False

    @property
    def flags(self) -> list[str]:
        """Its flags, such as `fuzzy` and `c-format`."""
        flag_lines = (line[2:] for line in self.comments if line.startswith(("#,", "#=")))
        return [flag for line in flag_lines for flag in line.replace(",", " ").split()]

    @property
    def format_flag(self) -> str:
        """Its first format flag that is not negated, without `-format`, or ""."""
        return next(iter(list_format_flags(self.flags)), "")

    @property
    def has_negated_format_flag(self) -> bool:
        """Whether a flag such as `no-c-format` says that it only looks like a format string."""
        return any(flag.startswith("no-") and flag.endswith("-format") for flag in self.flags)

    @property
    def is_fuzzy(self) -> bool:
        """Whether its translation is marked as needing review."""
        return "fuzzy" in self.flags

    @property
    def is_credit(self) -> bool:
        """Whether its `msgstr` is for the names of the catalog's translators."""
        return is_credit_entry(self.source or "", self.context)

    @property
    def is_header(self) -> bool:
        """Whether its `msgstr` holds the header fields of the catalog."""
        return self.source == "" and self.context is None

    @property
    def source_text(self) -> str:
        """The singular text to translate, which is usually the `msgid`.

        Zope and Plone use an identifier as the `msgid`, and put the text in a `Default:` comment.
        """
        if self.plural_source is None:
            extracted_comments = "\n".join(
                line[2:].strip() for line in self.comments if line.startswith("#.")
            )
            if match := _DEFAULT_COMMENT_PATTERN.search(extracted_comments):
                return match["text"]
        return self.source or ""


def decode_po_file(file: InputFile) -> tuple[str, str]:
    """Return the text of `file`, decoded with the encoding that it declares, and that encoding."""
    content = file.read_bytes()
    if content.startswith(codecs.BOM_UTF8):
        encoding = "utf-8-sig"
    elif match := _CHARSET_PATTERN.search(content):
        encoding = match["charset"].decode()
    else:
        encoding = "utf-8"
    try:
        return content.decode(encoding), encoding
    except UnicodeError, LookupError:
        raise UserError(f"{file.name} is not valid {encoding}. Save it as UTF-8.") from None


def parse_po(file_name: str, lines: Sequence[str], encoding: str) -> list[PoEntry]:
    """Return the entries in `lines`, including the header and obsolete entries.

    `file_name` is for error messages, and `encoding` decodes octal and hexadecimal escapes. Syntax
    errors in obsolete lines are ignored.
    """
    entry = PoEntry()
    entries = [entry]
    keyword = ""
    for line_index, raw_line in enumerate(lines):
        line = raw_line.strip(" \t\r")
        is_obsolete = line.startswith("#~") and not line.startswith("#~|")
        if is_obsolete:
            line = line[2:].lstrip()
        if not line:
            continue
        if entry.targets and line.startswith(("#", "msgctxt", "msgid")):
            entry = PoEntry()
            entries.append(entry)
        if not entry.comments and entry.context is None and entry.source is None:
            entry.start_line_index = line_index
        if line.startswith("#"):
            entry.comments.append(line)
            continue
        try:
            keyword = _add_body_line(entry, line, line_index, keyword, encoding)
        except ValueError as error:
            if not is_obsolete:
                raise UserError(
                    f"{file_name}, line {line_index + 1}: not valid PO: {error}."
                ) from None
        entry.is_obsolete |= is_obsolete
    if entry.source is not None and not entry.targets:
        raise UserError(
            f"{file_name}, line {entry.body_line_index + 1}: not valid PO: it has no msgstr."
        )
    return [entry for entry in entries if entry.targets]


def quote_po_string(text: str) -> str:
    """Return `text` as a PO string: escaped, and in double quotes."""
    return f'"{text.translate(_ESCAPE_TABLE)}"'


def _add_body_line(
    entry: PoEntry, line: str, line_index: int, previous_keyword: str, encoding: str
) -> str:
    """Add `line`, which is not a comment, to `entry`, or raise ValueError.

    A line without a keyword continues the string of `previous_keyword`. Return the keyword that
    the next line would continue.
    """
    match = _LINE_PATTERN.fullmatch(line)
    if not match:
        raise ValueError("expected a keyword and text in quotation marks")
    text = _unescape_string("".join(_STRING_PATTERN.findall(match["strings"])), encoding)
    is_continuation = match["keyword"] is None
    keyword = match["keyword"] or previous_keyword
    field_name = _FIELD_BY_KEYWORD.get(keyword)
    if field_name and is_continuation:
        setattr(entry, field_name, (getattr(entry, field_name) or "") + text)
    elif field_name:
        if getattr(entry, field_name) is not None:
            raise ValueError("the entry before this one has no msgstr")
        if entry.context is None and entry.source is None:
            entry.body_line_index = line_index
        setattr(entry, field_name, text)
    else:
        is_in_order = is_continuation or int(match["form_index"] or 0) == len(entry.targets)
        if entry.source is None or not is_in_order:
            raise ValueError("this msgstr has no msgid, or is out of order")
        first_line_index = entry.target_line_range.start if entry.targets else line_index
        entry.target_line_range = range(first_line_index, line_index + 1)
        if is_continuation:
            entry.targets[-1] += text
        else:
            entry.targets.append(text)
    return keyword


def _unescape_string(text: str, encoding: str) -> str:
    if "\\" not in text:
        return text

    def decode_escape(match: re.Match[str]) -> str:
        if match["character"]:
            return _CHARACTER_BY_ESCAPE.get(match["character"], match[0])
        byte_values = [
            int(digits[1:], 16) if digits.startswith("x") else int(digits, 8)
            for digits in match["bytes"].split("\\")[1:]
        ]
        return bytes(byte_values).decode(encoding)

    return _ESCAPE_PATTERN.sub(decode_escape, text)
