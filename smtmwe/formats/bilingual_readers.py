"""Readers of bilingual files by suffix: TMX, XLIFF, gettext catalogs, spreadsheets, JSON Lines.

Every reader takes the file, and the codes of the source and target languages.
"""

import json
from collections.abc import Callable, Iterator
from itertools import islice

from smtmwe.errors import UserError
from smtmwe.formats.conventions import build_line_messages
from smtmwe.formats.gettext import read_catalog_pairs, read_catalog_units
from smtmwe.formats.inline_elements import render_tagged_text
from smtmwe.formats.messages import Message, SegmentPair, TranslationUnit
from smtmwe.formats.spreadsheets import (
    SPREADSHEET_SUFFIXES,
    find_language_columns,
    read_rows,
    split_header,
    strip_title_rows,
)
from smtmwe.formats.xliff import XLIFF_SUFFIXES, read_xliff_pairs, read_xliff_units
from smtmwe.formats.xml import XML_LANG, XmlElement, get_inner_text, iterate_elements
from smtmwe.storage.files import InputFile
from smtmwe.text.languages import select_by_language_pair

PairIterator = Iterator[tuple[str, str] | str]
"""Yields each (source, target) pair, with "" for a missing side, or why an entry is skipped."""


def _iterate_tmx_segments(
    file: InputFile, source: str, target: str
) -> Iterator[tuple[XmlElement, XmlElement]]:
    """Yield the source and target `<seg>` of each unit of a TMX file. A missing one is None."""
    for unit in iterate_elements(file, "tu"):
        segment_by_language = {
            variant.get(XML_LANG) or variant.get("lang", ""): variant.find("{*}seg")
            for variant in unit.iterfind("{*}tuv")
        }
        yield select_by_language_pair(segment_by_language, source, target)


def _get_tmx_date(segment: XmlElement | None) -> str:
    """Return the latest date on the `<tuv>` and `<tu>` of `segment` as `20240131`, or ""."""
    if segment is None:
        return ""
    timestamps = [
        ancestor.get(attribute, "")
        for ancestor in islice(segment.iterancestors(), 2)
        for attribute in ("creationdate", "changedate")
    ]
    return str(max(timestamps, default="").replace("-", "")[:8])


def _read_tmx_pairs(file: InputFile, source: str, target: str) -> PairIterator:
    for source_segment, target_segment in _iterate_tmx_segments(file, source, target):
        yield SegmentPair.from_texts(
            get_inner_text(source_segment),
            get_inner_text(target_segment),
            date=_get_tmx_date(target_segment),
        )


def _read_tmx_units(file: InputFile, source: str, target: str) -> Iterator[TranslationUnit]:
    """Yield the translated units of a TMX file, with the conventions that its sources show."""
    units = [
        TranslationUnit(
            line_number=source_segment.sourceline,
            source=Message(render_tagged_text(source_segment)),
            target=render_tagged_text(target_segment),
        )
        for source_segment, target_segment in _iterate_tmx_segments(file, source, target)
        if get_inner_text(source_segment).strip() and get_inner_text(target_segment).strip()
    ]
    messages = build_line_messages([unit.source.text for unit in units])
    for unit, message in zip(units, messages, strict=True):
        yield unit._replace(source=message)


def _read_spreadsheet_pairs(file: InputFile, source: str, target: str) -> PairIterator:
    """Read the columns that the header names or, if there is no header, the only two columns."""
    header_columns, rows = split_header(
        read_rows(file), lambda cells: find_language_columns(file, cells, source, target)
    )
    source_column, target_column = header_columns or (0, 1)
    data_rows = rows if header_columns else strip_title_rows(rows)
    yield from ["a title, or no target"] * (len(rows) - len(data_rows))
    padding = [""] * (1 + max(source_column, target_column))
    for row in data_rows:
        if not header_columns and any(row.cells[2:]):
            raise UserError(
                f"{file.name}, line {row.line_number}: more than two columns. "
                f"Name the two to use in a header row, as {source} and {target}."
            )
        cells = row.cells + padding
        yield cells[source_column], cells[target_column]


def _read_jsonl_pairs(file: InputFile, source: str, target: str) -> PairIterator:
    for line_number, line in enumerate(file.iterate_lines(), 1):
        if not line.strip():
            continue
        pair = _parse_jsonl_pair(file, line, source, target)
        if pair is None:
            raise UserError(
                f'{file.name}, line {line_number}: expected {{"{source}": "…", "{target}": "…"}}.'
            )
        yield pair


def _parse_jsonl_pair(
    file: InputFile, line: str, source: str, target: str
) -> tuple[str, str] | None:
    """Return the pair in the JSON object `line`, or in its `translation` member. None if invalid.

    The keys are matched like the header of a spreadsheet.
    """
    try:
        record = json.loads(line)
        text_by_key = {key.lower(): text for key, text in record.get("translation", record).items()}
        columns = find_language_columns(file, list(text_by_key), source, target)
        if columns is None:
            return None
        source_column, target_column = columns
        texts = list(text_by_key.values())
        pair = texts[source_column], texts[target_column]
        "".join(pair).encode()  # Raises unless both are strings without lone surrogates.
    except ValueError, AttributeError, TypeError, RecursionError:
        return None
    return pair


PAIR_READERS: dict[str, Callable[[InputFile, str, str], PairIterator]] = {
    ".tmx": _read_tmx_pairs,
    **dict.fromkeys(XLIFF_SUFFIXES, read_xliff_pairs),
    **dict.fromkeys((".po", ".mo"), read_catalog_pairs),
    **dict.fromkeys(SPREADSHEET_SUFFIXES, _read_spreadsheet_pairs),
    ".jsonl": _read_jsonl_pairs,
}
"""For training: these yield the pairs without the inline elements of XLIFF and TMX."""

UNIT_READERS: dict[str, Callable[[InputFile, str, str], Iterator[TranslationUnit]]] = {
    ".tmx": _read_tmx_units,
    **dict.fromkeys(XLIFF_SUFFIXES, read_xliff_units),
    **dict.fromkeys((".po", ".mo"), read_catalog_units),
}
"""For quality checks: these yield each translated message with its markup and line number."""
