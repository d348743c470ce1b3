"""Translating a PO, XLIFF or plain text file into a new file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from smtmwe.documents.format_detection import (
    GETTEXT_FORMAT,
    XLIFF_FORMAT,
    detect_structured_format,
    require_plain_text,
)
from smtmwe.errors import UserError
from smtmwe.formats.conventions import build_line_messages
from smtmwe.formats.gettext import fill_catalog
from smtmwe.formats.messages import DocumentTranslation, Message
from smtmwe.formats.xliff import fill_xliff
from smtmwe.storage.files import COMPRESSION_SUFFIXES, AnyPath, InputFile, write_atomically
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.results import Origin, TranslationResult

_MATCH_NOTE_BY_ORIGIN = {
    Origin.MEMORY: "From the memory",
    Origin.ADAPTED: "Adapted from the memory",
    Origin.REPAIRED: "Repaired from the memory",
}


class FillStatistics(NamedTuple):
    """How many entries of a file had each outcome."""

    translated_count: int
    unfilled_count: int
    """The entries that were left empty, because their translation failed or had an error."""
    flagged_count: int
    """The translated entries that have a check issue."""
    memory_match_count: int
    """The translated entries that are exact or adapted matches."""
    error_counts: Counter[str]
    """For each kind of error: the number of messages and plural forms that it left empty."""


class _DocumentTranslator:
    """Translates the messages of one document, and counts the errors that leave some empty."""

    def __init__(self, pipeline: TranslationPipeline) -> None:
        self._pipeline = pipeline
        self.error_counts = Counter[str]()

    def translate_entries(self, messages: Sequence[Message]) -> list[DocumentTranslation | None]:
        """Return the translation of each of `messages`, or None for one that has an error."""
        return [
            self._convert_result(result, is_rejected=result.has_errors)
            for result in self._pipeline.translate_messages(messages)
        ]

    def translate_lines(self, lines: list[str]) -> tuple[bytes, list[DocumentTranslation | None]]:
        """Return the translated file, and the translation of each of `lines`, or None if none."""
        results = self._pipeline.translate_messages(build_line_messages(lines))
        data = "".join(f"{result.text}\n" for result in results).encode()
        return data, [
            self._convert_result(result, is_rejected=result.origin is Origin.FAILED)
            for result in results
        ]

    def _convert_result(
        self, result: TranslationResult, is_rejected: bool
    ) -> DocumentTranslation | None:
        if not is_rejected:
            return _to_document_translation(result)
        self.error_counts.update({issue.kind for issue in result.issues if issue.is_error})
        return None


def translate_document(
    pipeline: TranslationPipeline, input_path: AnyPath, output_path: AnyPath
) -> FillStatistics:
    """Translate the file at `input_path` with `pipeline`, and write it to the new `output_path`.

    PO and XLIFF files get their empty targets filled. Plain text is translated line by line.

    Raises:
        UserError: If `output_path` exists or cannot be written, or the input has another format.
    """
    _validate_output_path(output_path)
    file = InputFile.from_path(input_path)
    language_pair = pipeline.language_pair
    translator = _DocumentTranslator(pipeline)
    translate = translator.translate_entries
    structured_format = detect_structured_format(file)
    if structured_format is GETTEXT_FORMAT:
        data, translations = fill_catalog(file, language_pair.target, translate)
    elif structured_format is XLIFF_FORMAT:
        data, translations = fill_xliff(file, language_pair.source, language_pair.target, translate)
    else:
        require_plain_text(file)
        data, translations = translator.translate_lines(file.read_lines())
    write_atomically(Path(output_path), data)
    return _count_outcomes(translations, translator.error_counts)


def _validate_output_path(output_path: AnyPath) -> None:
    path = Path(output_path)
    if path.exists():
        raise UserError(f"{output_path} exists already. Remove it, or choose another --output.")
    if not path.parent.is_dir() or path.suffix in COMPRESSION_SUFFIXES:
        raise UserError(
            f"Cannot write {output_path}. Name an uncompressed file in a directory that exists."
        )


def _to_document_translation(result: TranslationResult) -> DocumentTranslation:
    notes = []
    if result.origin in _MATCH_NOTE_BY_ORIGIN:
        notes.append(f"{_MATCH_NOTE_BY_ORIGIN[result.origin]}: {result.match_percentage}% match")
    if result.terms_used:
        notes.append(f"Terms: {', '.join(result.terms_used)}")
    return DocumentTranslation(
        text=result.text,
        issue_details=tuple(issue.detail for issue in result.issues),
        is_from_memory=result.origin.is_from_memory,
        notes=tuple(notes),
    )


def _count_outcomes(
    translations: Sequence[DocumentTranslation | None], error_counts: Counter[str]
) -> FillStatistics:
    filled = [translation for translation in translations if translation]
    return FillStatistics(
        translated_count=len(filled),
        unfilled_count=len(translations) - len(filled),
        flagged_count=sum(bool(translation.issue_details) for translation in filled),
        memory_match_count=sum(translation.is_from_memory for translation in filled),
        error_counts=error_counts,
    )
