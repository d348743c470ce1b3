"""A parsed gettext catalog: its header fields, its language, and the messages of its entries."""

import re
import struct
from functools import cached_property

from smtmwe.errors import LanguageMismatchError, UserError
from smtmwe.formats.conventions import infer_message_conventions, select_format_flag
from smtmwe.formats.messages import PLURAL_SEPARATOR, FileConventions, Message
from smtmwe.formats.msgfmt_rules import build_form_constraints
from smtmwe.formats.plurals import PluralRule, get_default_plural_rule
from smtmwe.formats.po import PoEntry, decode_po_file, parse_po
from smtmwe.storage.files import InputFile
from smtmwe.text.code_syntaxes import PRINTF_FLAG
from smtmwe.text.languages import LANGUAGE_CODE_PATTERN, are_languages_compatible, is_same_language

_HEADER_FIELD_PATTERN = re.compile(r"^(?P<name>[\w-]+):[ \t]*(?P<value>.*)", re.MULTILINE)


class GettextCatalog:
    """The contents of a PO, POT or MO file.

    Attributes:
        lines: The lines of a PO file, split at LF only. Empty for an MO file.
        encoding: The encoding of a PO file. Empty for an MO file.
        header: The header entry, or None.
        header_fields: The values of the header by their names, such as `Language`.
        entries: All other entries, including obsolete ones.
    """

    def __init__(self, file: InputFile) -> None:
        self.file_name = file.name
        self.lines: list[str] = []
        self.encoding = ""
        if file.suffix == ".mo":
            entries = _read_mo_entries(file)
        else:
            text, self.encoding = decode_po_file(file)
            self.lines = text.split("\n")
            entries = parse_po(file.name, self.lines, self.encoding)
        headers = (entry for entry in entries if entry.is_header and not entry.is_obsolete)
        self.header = next(headers, None)
        header_text = self.header.targets[0] if self.header else ""
        self.header_fields: dict[str, str] = {
            match["name"]: match["value"].strip()
            for match in _HEADER_FIELD_PATTERN.finditer(header_text)
        }
        self.entries = [entry for entry in entries if not entry.is_header]

    @property
    def language(self) -> str:
        """The code in the `Language` field, or "" if that is missing or not a code."""
        code, _, _ = self.header_fields.get("Language", "").partition(".")  # As in `es_ES.UTF-8`.
        return code if LANGUAGE_CODE_PATTERN.fullmatch(code) else ""

    @cached_property
    def conventions(self) -> FileConventions:
        """What the sources of all entries, translated or not, have in common."""
        sources = [
            Message(text, entry.format_flag)
            for entry in self.entries
            for text in (entry.source_text, entry.plural_source)
            if text and not entry.is_obsolete
        ]
        return infer_message_conventions(sources)

    def check_language(self, target: str) -> None:
        """Raise LanguageMismatchError if the header's language conflicts with the code `target`."""
        # Templates often leave `en` in the header.
        if self.language not in ("", "en") and not are_languages_compatible(self.language, target):
            raise LanguageMismatchError(
                f"{self.file_name} is a catalogue for {self.language}, not {target}. "
                "Check its Language header, and the source and target languages."
            )

    def is_reversed(self, source: str, target: str) -> bool:
        """Return whether the catalog translates from the language `target` into `source`."""
        msgid_language = self.header_fields.get("X-Source-Language") or "en"
        return (
            are_languages_compatible(self.language, source)
            and not are_languages_compatible(self.language, target)
            and is_same_language(msgid_language, target)
        )

    def get_plural_rule(self, language: str, form_count: int) -> PluralRule:
        """Return the header's rule if it has `form_count` forms, else the default of `language`."""
        return PluralRule(self.header_fields.get("Plural-Forms", ""), language, form_count)

    def build_messages(self, entry: PoEntry, language: str, form_count: int) -> list[Message]:
        """Return the source message for each of the `form_count` forms of `entry` in `language`.

        An entry without a plural has one message.
        """
        source_text = entry.source_text
        context = entry.context or ""
        format_flag = self._select_format_flag(entry)
        if entry.plural_source is None:
            message = Message(
                source_text,
                format_flag,
                context=context,
                conventions=self.conventions,
                form_constraints=build_form_constraints(entry, plural_forms="", form_index=0),
            )
            return [message]
        rule = self.get_plural_rule(language, form_count)
        plural_forms = self.header_fields.get("Plural-Forms") or get_default_plural_rule(language)
        joined_sources = source_text + PLURAL_SEPARATOR + entry.plural_source
        messages = []
        for form_index in range(form_count):
            constraints = build_form_constraints(entry, plural_forms, form_index)
            message = rule.build_message(source_text, entry.plural_source, form_index, format_flag)
            message = message._replace(
                context=context,
                plural_form=(joined_sources, form_index),
                can_omit_count=not constraints.is_strict,
                conventions=self.conventions,
                form_constraints=constraints,
            )
            messages.append(message)
        return messages

    def _select_format_flag(self, entry: PoEntry) -> str:
        """Return the format flag of `entry`, or else the one that `conventions` imply."""
        if entry.format_flag:
            return entry.format_flag
        sources = f"{entry.source_text}\n{entry.plural_source or ''}"
        format_flag = select_format_flag(sources, self.conventions)
        return "" if format_flag == PRINTF_FLAG and entry.has_negated_format_flag else format_flag


def _read_mo_entries(file: InputFile) -> list[PoEntry]:
    """Return the header and the entries of an MO file. An entry's index serves as its line."""
    import polib

    try:
        mo_file = polib.mofile(file.read_bytes())
    except (OSError, ValueError, struct.error) as error:
        raise UserError(f"{file.name} is not a gettext catalogue: {error}.") from None
    header_text = "".join(f"{name}: {value}\n" for name, value in mo_file.metadata.items())
    entries = [
        PoEntry(
            body_line_index=index,
            context=mo_entry.msgctxt,
            source=mo_entry.msgid,
            plural_source=mo_entry.msgid_plural or None,
            targets=list(mo_entry.msgstr_plural.values()) or [mo_entry.msgstr],
        )
        for index, mo_entry in enumerate(mo_file)
    ]
    return [PoEntry(source="", targets=[header_text]), *entries]
