"""Reading the translations of gettext catalogs, and filling their untranslated entries.

In every function, `source` and `target` are language codes. A catalog for another language raises
LanguageMismatchError.
"""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.formats.credits import CREDIT_SKIP_REASON
from smtmwe.formats.gettext_catalog import GettextCatalog
from smtmwe.formats.messages import (
    PLURAL_SEPARATOR,
    DocumentTranslation,
    MemoryEntry,
    Message,
    TranslateCallback,
    TranslationUnit,
)
from smtmwe.formats.plurals import TYPICAL_PLURAL_COUNT, get_default_plural_rule, substitute_count
from smtmwe.formats.po import PoEntry, quote_po_string
from smtmwe.storage.files import InputFile
from smtmwe.text.languages import format_language_code

_MACHINE_TRANSLATION_COMMENT = "# Machine translation by smtmwe"


class _TranslatedEntry(NamedTuple):
    """An entry that had no translation, and the result for each of its forms."""

    entry: PoEntry
    form_results: list[DocumentTranslation | None]

    @property
    def merged_result(self) -> DocumentTranslation | None:
        """The first form's result with the issues of all forms, or None if any form has none."""
        results = [result for result in self.form_results if result is not None]
        if len(results) < len(self.form_results):
            return None
        details = dict.fromkeys(detail for result in results for detail in result.issue_details)
        return results[0]._replace(issue_details=tuple(details))


def read_catalog_pairs(
    file: InputFile, source: str, target: str
) -> Iterator[tuple[str, str] | str]:
    """Yield each (source, target) pair of `file`, or the reason why an entry is skipped.

    The pairs of a catalog from `target` into `source` are reversed.
    """
    catalog = GettextCatalog(file)
    is_reversed = _check_direction(catalog, source, target)
    msgstr_language = source if is_reversed else target
    for entry in catalog.entries:
        if entry.is_obsolete:
            yield "an obsolete mark"
        elif entry.is_fuzzy:
            yield "a fuzzy mark"
        elif entry.is_credit:
            yield CREDIT_SKIP_REASON
        else:
            for msgid, msgstr in _iterate_entry_pairs(catalog, entry, msgstr_language):
                yield (msgstr, msgid) if is_reversed else (msgid, msgstr)


def read_catalog_memory_entries(file: InputFile, source: str, target: str) -> Iterator[MemoryEntry]:
    """Yield each fully translated entry of `file` that is not fuzzy, obsolete or for credits.

    A plural entry yields its singular, and then all of its forms joined. In a catalog from `target`
    into `source`, the entries are reversed, and a plural entry yields only its singular.
    """
    catalog = GettextCatalog(file)
    is_reversed = _check_direction(catalog, source, target)
    msgstr_language = source if is_reversed else target
    for entry in catalog.entries:
        if entry.is_obsolete or entry.is_fuzzy or entry.is_credit or not all(entry.targets):
            continue
        context = entry.context or ""
        msgid, msgstr = next(_iterate_entry_pairs(catalog, entry, msgstr_language))
        if is_reversed:
            yield MemoryEntry(msgstr, msgid, context)
            continue
        yield MemoryEntry(msgid, msgstr, context)
        if entry.plural_source is not None:
            yield MemoryEntry(
                source=msgid + PLURAL_SEPARATOR + entry.plural_source,
                target=PLURAL_SEPARATOR.join(entry.targets),
                context=context,
            )


def read_catalog_language(file: InputFile) -> str:
    """Return the language code in the header of `file`, or "" if there is none."""
    return GettextCatalog(file).language


def read_catalog_units(file: InputFile, source: str, target: str) -> Iterator[TranslationUnit]:
    """Yield every form in `file` that has a translation into `target`, fuzzy or not.

    `source` is unused; all readers of units have the same signature.
    """
    catalog = GettextCatalog(file)
    catalog.check_language(target)
    for entry in catalog.entries:
        if not (entry.is_obsolete or entry.is_credit):
            yield from _iterate_entry_units(catalog, entry, target)


def fill_catalog(
    file: InputFile, target: str, translate: TranslateCallback
) -> tuple[bytes, list[DocumentTranslation | None]]:
    """Translate the empty entries of `file` into `target` with `translate`, and mark them fuzzy.

    Return the new file, and for each empty entry its result, or None if it stays empty. No other
    line changes, except in the header of a template. Entries for credits stay empty.
    """
    catalog = GettextCatalog(file)
    catalog.check_language(target)
    line_suffix = "\r" if catalog.lines[0].endswith("\r") else ""
    content_type = catalog.header_fields.get("Content-Type", "")
    is_template = file.suffix == ".pot" or "CHARSET" in content_type
    if is_template:
        catalog.header_fields = _complete_header_fields(catalog.header_fields, target)
    translated_entries = _translate_empty_entries(catalog, target, translate)
    # Edit from the last line to the first, so that the parsed line indices stay valid.
    for translated_entry in reversed(translated_entries):
        entry = translated_entry.entry
        result = translated_entry.merged_result
        if result is not None:
            texts = [form.text for form in translated_entry.form_results if form is not None]
            _write_targets(catalog.lines, entry, texts, line_suffix)
            _add_fuzzy_flag(catalog.lines, entry, line_suffix)
            _add_comments(catalog.lines, entry, result, line_suffix)
        elif is_template and entry.plural_source is not None:
            # It stays empty, but needs as many forms as the new header declares.
            texts = [""] * len(translated_entry.form_results)
            _write_targets(catalog.lines, entry, texts, line_suffix)
    if is_template:
        _write_header(catalog, line_suffix)
    try:
        content = "\n".join(catalog.lines).encode(catalog.encoding)
    except UnicodeEncodeError:
        raise UserError(
            f"{file.name} is in {catalog.encoding}, which cannot encode its translation. "
            "Save it as UTF-8."
        ) from None
    return content, [translated_entry.merged_result for translated_entry in translated_entries]


def _check_direction(catalog: GettextCatalog, source: str, target: str) -> bool:
    """Return whether `catalog` is from `target` into `source`. Reject one for another language."""
    is_reversed = catalog.is_reversed(source, target)
    if not is_reversed:
        catalog.check_language(target)
    return is_reversed


def _iterate_entry_pairs(
    catalog: GettextCatalog, entry: PoEntry, language: str
) -> Iterator[tuple[str, str]]:
    """Yield the (msgid, msgstr) pairs of `entry`, whose targets are in `language`.

    A plural entry yields its singular, its plural, and then each form with a number in place of
    the count's placeholder, because `fill_catalog` requests translations in that form.
    """
    targets = entry.targets
    if entry.plural_source is None:
        yield entry.source_text, targets[0]
        return
    rule = catalog.get_plural_rule(language, len(targets))
    yield entry.source_text, targets[rule.get_form_index(1)]
    yield entry.plural_source, targets[rule.get_form_index(TYPICAL_PLURAL_COUNT)]
    if len(targets) > 1:
        messages = catalog.build_messages(entry, language, len(targets))
        for message, target_text in zip(messages, targets, strict=True):
            if pair := substitute_count(message, target_text):
                yield pair


def _iterate_entry_units(
    catalog: GettextCatalog, entry: PoEntry, language: str
) -> Iterator[TranslationUnit]:
    """Yield each translated form of `entry`, whose targets are in `language`."""
    form_count = len(entry.targets)
    is_plural = entry.plural_source is not None
    for form_index, message in enumerate(catalog.build_messages(entry, language, form_count)):
        if not entry.targets[form_index]:
            continue
        yield TranslationUnit(
            line_number=entry.body_line_index + 1,
            source=message.select_checked_source(),
            target=entry.targets[form_index],
            can_omit_placeholder=message.can_omit_count,
            is_plural=is_plural,
        )


def _translate_empty_entries(
    catalog: GettextCatalog, language: str, translate: TranslateCallback
) -> list[_TranslatedEntry]:
    """Translate all forms of the untranslated entries into `language`, in one batch."""
    plural_forms = catalog.header_fields.get("Plural-Forms", "")
    declaration = re.match(r"nplurals\s*=\s*(?P<form_count>[1-9])\b", plural_forms)
    messages: list[Message] = []
    entry_slices = []
    for entry in catalog.entries:
        if entry.is_obsolete or entry.is_credit or any(entry.targets):
            continue
        form_count = int(declaration["form_count"]) if declaration else len(entry.targets)
        start = len(messages)
        messages += _drop_implied_counts(catalog.build_messages(entry, language, form_count))
        entry_slices.append((entry, slice(start, len(messages))))
    results = translate(messages)
    return [_TranslatedEntry(entry, results[form_slice]) for entry, form_slice in entry_slices]


def _drop_implied_counts(form_messages: list[Message]) -> Iterator[Message]:
    """Yield the forms of one entry, without an example count where the words already imply it.

    Engines translate placeholders better than numbers. A plural source implies the typical count,
    and a singular source that is used for only one form implies 1.
    """
    texts = [message.text for message in form_messages]
    for message in form_messages:
        if message.count_placeholder:
            _, count = message.count_placeholder
            is_only_singular = message.text != texts[-1] and texts.count(message.text) == 1
            if count == TYPICAL_PLURAL_COUNT or (count == 1 and is_only_singular):
                message = message._replace(count_placeholder=None)
        yield message


def _write_targets(lines: list[str], entry: PoEntry, texts: list[str], line_suffix: str) -> None:
    """Replace the `msgstr` lines of `entry` in `lines` by one line for each of `texts`.

    Here and below, `line_suffix` is the CR that ends each line of a CRLF file, or "".
    """
    target_lines = []
    for form_index, text in enumerate(texts):
        keyword = "msgstr" if entry.plural_source is None else f"msgstr[{form_index}]"
        target_lines.append(f"{keyword} {quote_po_string(text)}{line_suffix}")
    lines[entry.target_line_range.start : entry.target_line_range.stop] = target_lines


def _add_fuzzy_flag(lines: list[str], entry: PoEntry, line_suffix: str) -> None:
    comment_lines = lines[entry.start_line_index : entry.body_line_index]
    prefixes = [line.lstrip()[:2] for line in comment_lines]
    if "#," not in prefixes:
        # The flags are the last comment, except for the previous source (`#|`).
        offset = prefixes.index("#|") if "#|" in prefixes else len(prefixes)
        lines.insert(entry.start_line_index + offset, f"#, fuzzy{line_suffix}")
    elif not entry.is_fuzzy:
        line_index = entry.start_line_index + prefixes.index("#,")
        lines[line_index] = lines[line_index].replace("#,", "#, fuzzy,", 1)


def _add_comments(
    lines: list[str], entry: PoEntry, result: DocumentTranslation, line_suffix: str
) -> None:
    """Insert the origin, notes and issues of `result` as translator comments before `entry`."""
    comments = [] if result.is_from_memory else [_MACHINE_TRANSLATION_COMMENT]
    comments += [f"# {' '.join(note.split())}" for note in result.notes]
    comments += [f"# {note}" for note in result.issue_notes]
    start = entry.start_line_index
    lines[start:start] = [comment + line_suffix for comment in comments]


def _complete_header_fields(header_fields: dict[str, str], language: str) -> dict[str, str]:
    """Return a template's `header_fields` with the values for a catalog in `language`."""
    content_type = header_fields.get("Content-Type", "text/plain; charset=UTF-8")
    return header_fields | {
        "PO-Revision-Date": time.strftime("%Y-%m-%d %H:%M+0000", time.gmtime()),
        "Last-Translator": "Automatically generated",
        "Language-Team": "none",
        "Language": language if "@" in language else format_language_code(language, "_"),
        "MIME-Version": "1.0",
        "Content-Type": content_type.replace("CHARSET", "UTF-8"),
        "Content-Transfer-Encoding": "8bit",
        "Plural-Forms": get_default_plural_rule(language),
    }


def _write_header(catalog: GettextCatalog, line_suffix: str) -> None:
    """Write `catalog.header_fields` to its lines, as a header that is not fuzzy."""
    target_lines = [f'msgstr ""{line_suffix}']
    for name, value in catalog.header_fields.items():
        target_lines.append(quote_po_string(f"{name}: {value}\n") + line_suffix)
    lines = catalog.lines
    header = catalog.header
    if header is None:
        lines[:0] = [f'msgid ""{line_suffix}', *target_lines, line_suffix]
        return
    lines[header.target_line_range.start : header.target_line_range.stop] = target_lines
    lines[: header.body_line_index] = [
        line for line in lines[: header.body_line_index] if line.strip() != "#, fuzzy"
    ]
