"""Translating JSON Lines, in which each record has a text and may have its own terms."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from smtmwe.errors import UserError
from smtmwe.text.languages import select_by_language
from smtmwe.translation.pipeline import TermMapping, TranslationPipeline
from smtmwe.translation.results import TranslationResult


class TranslatedRecord(NamedTuple):
    """One input record with its translation."""

    output_line: str
    """The record as JSON, with the fields of `result` added."""
    result: TranslationResult


class _InputRecord(NamedTuple):
    fields: dict[str, Any]
    text: str
    terms: TermMapping


def translate_jsonl_records(
    pipeline: TranslationPipeline, lines: Sequence[str], first_line_number: int, mode: str
) -> list[TranslatedRecord]:
    """Translate `lines`, each of the form `{"text": …, "terms": {source: target}}`.

    The text may instead be under the source language's code. `mode` is the glossary mode of the
    terms. Each record gains `translation` and `origin`, and where they apply `match`,
    `terms_used` and `faults`.

    Raises:
        UserError: If a line is not such a record. Lines are counted from `first_line_number`.
    """
    records = [
        _parse_record(line, line_number, pipeline.language_pair.source)
        for line_number, line in enumerate(lines, first_line_number)
    ]
    results = pipeline.translate_messages(
        [record.text for record in records],
        terms=[record.terms for record in records],
        mode=mode,
        first_line_number=first_line_number,
    )
    return [
        TranslatedRecord(_format_record(record, result), result)
        for record, result in zip(records, results, strict=True)
    ]


def _parse_record(line: str, line_number: int, source_language: str) -> _InputRecord:
    try:
        fields: Any = json.loads(line) if line.strip() else {"text": ""}
        text = fields.get("text", select_by_language(fields, source_language))
        terms = fields.get("terms", {})
        strings = [text]
        for targets in terms.values():
            strings += [targets] if isinstance(targets, str) else targets
        "".join(strings)  # Raises TypeError unless all are strings.
        json.dumps(fields, ensure_ascii=False).encode()  # Raises ValueError for a lone surrogate.
    except ValueError, AttributeError, TypeError, RecursionError:
        raise UserError(
            f'Line {line_number}: expected {{"text": "…", "terms": {{"source": "target"}}}}.'
        ) from None
    return _InputRecord(fields, text, terms)


def _format_record(record: _InputRecord, result: TranslationResult) -> str:
    fields = record.fields | {"translation": result.text, "origin": result.origin.value}
    if result.match_percentage:
        fields["match"] = result.match_percentage
    if result.terms_used:
        fields["terms_used"] = result.terms_used
    if result.issues:
        fields["faults"] = list(map(str, result.issues))
    return json.dumps(fields, ensure_ascii=False)
