"""The records that are exchanged between file formats and the translator."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

PLURAL_SEPARATOR = "\0"
"""Joins the singular and plural sources of an entry, or its target forms, into one string."""


class LengthLimit(NamedTuple):
    """The maximum length of a translation, in characters or in bytes of UTF-8."""

    max_length: int
    is_in_bytes: bool = False


class FileConventions(NamedTuple):
    """What all sources of a file imply for each of them. The default is for a single line."""

    format_flag: str = ""
    """How to read the entries that have no format flag: a flag of `code_syntaxes`, or ""."""
    printf_conversions: str = ""
    """The conversion characters of its unambiguous printf directives."""
    accelerator_markers: str | None = None
    """The characters that mark accelerators, or None if that is unknown."""
    escapes_quotes: bool = False
    """Whether each apostrophe and quotation mark needs a backslash, as on Android."""


class FormConstraints(NamedTuple):
    """What `msgfmt -c` compares one `msgstr` of a PO entry with."""

    sources: tuple[str, ...]
    """The `msgid`, and then any `msgid_plural`. The last one has the entry's arguments."""
    format_flags: tuple[str, ...] = ()
    """All of the entry's formats, without `-format`."""
    is_strict: bool = True
    """False for a plural form that so few counts select that it may omit arguments."""


class Message(NamedTuple):
    """One text to translate or check, with the metadata from its document."""

    text: str
    format_flag: str = ""
    """A gettext flag without `-format`, such as `c` or `python-brace`, or an inferred flag."""
    count_placeholder: tuple[int, int] | None = None
    """For a plural form: the offset of the count's placeholder in `text`, and an example count."""
    has_fixed_code_order: bool = False
    """Whether all of its inline codes and tags must keep their order."""
    context: str = ""
    """A PO entry's `msgctxt`."""
    plural_form: tuple[str, int] | None = None
    """For a plural form: the entry's two sources joined by PLURAL_SEPARATOR, and the form index."""
    can_omit_count: bool = False
    """Whether it is a plural form for so few counts that its translation may spell them out."""
    is_html: bool = False
    """Whether it is declared as HTML, so that line breaks are spaces and `&<>` must be escaped."""
    length_limits: tuple[LengthLimit, ...] = ()
    conventions: FileConventions = FileConventions()
    form_constraints: FormConstraints | None = None
    """For a message of a PO file: what gettext requires of its translation."""

    @property
    def accelerator_markers(self) -> str | None:
        """The characters that may mark its accelerator, or None if that is unknown."""
        if self.is_html:
            return ""
        markers = self.conventions.accelerator_markers
        if self.format_flag in ("lisp", "scheme"):  # There, `~` starts a directive.
            return (markers or "").replace("~", "")
        return markers

    def select_checked_source(self) -> Message:
        """Return the message against which a human translation of this one is checked.

        It is the plural source if this form may omit the count and its own text does, because the
        translation may still have the count's placeholder.
        """
        if not (self.plural_form and self.can_omit_count) or self.count_placeholder:
            return self
        sources, _ = self.plural_form
        _, _, plural_source = sources.partition(PLURAL_SEPARATOR)
        return self._replace(text=plural_source)


class DocumentTranslation(NamedTuple):
    """A translation that may be written into a document."""

    text: str
    issue_details: tuple[str, ...] = ()
    """The detail of each check issue that needs review."""
    is_from_memory: bool = False
    """Whether it is an exact or adapted memory match, with no engine involved."""
    notes: tuple[str, ...] = ()
    """Descriptions of the memory match and of the terms that were used."""

    @property
    def issue_notes(self) -> list[str]:
        """The note that a document gets for each of `issue_details`: `Check: detail`."""
        return [f"Check: {detail}" for detail in self.issue_details]


class SegmentPair(tuple[str, str]):
    """A (source, target) tuple with its provenance. Either attribute may be empty."""

    document_name: str
    date: str
    """In the form `20240131`."""

    @classmethod
    def from_texts(
        cls, source: str, target: str, document_name: str = "", date: str = ""
    ) -> SegmentPair:
        """Return the pair of `source` and `target`, with `document_name` and `date` attached."""
        pair = cls((source, target))
        pair.document_name = document_name
        pair.date = date
        return pair


class MemoryEntry(NamedTuple):
    """A human translation as raw text. Plural forms are joined by PLURAL_SEPARATOR."""

    source: str
    target: str
    context: str = ""
    """A PO entry's `msgctxt`."""


TranslateCallback = Callable[[Sequence[Message]], list[DocumentTranslation | None]]
"""Returns one result for each message, or None for a message that must stay untranslated."""


class TranslationUnit(NamedTuple):
    """A translated message of a document, as the input of the quality checks."""

    line_number: int
    source: Message
    target: str
    can_omit_placeholder: bool = False
    """Whether the target may omit a placeholder, as the plural form for a count of 1 may."""
    is_plural: bool = False
