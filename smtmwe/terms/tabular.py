"""Readers for tabular term lists: spreadsheets, Moses-style `|||` files and OmegaT glossaries."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.formats.spreadsheets import (
    SpreadsheetRow,
    find_language_columns,
    parse_fraction,
    read_rows,
    split_header,
    strip_title_rows,
)
from smtmwe.storage.files import InputFile
from smtmwe.terms.termbase import (
    FORCE_MODE,
    IDIOM_TAG,
    KEEP_MODE,
    PREFER_MODE,
    TERM_MODES,
    Concept,
    ConceptVariant,
    TermStatus,
    normalize_label,
    parse_part_of_speech,
)
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import are_languages_compatible, parse_language_name, select_by_language

ESCAPED_PIPE = "&#124;"

_OMEGAT_SUFFIXES = (".txt", ".tab", ".utf8")
"""The suffixes of OmegaT glossaries, whose third cell is a free-text comment."""
_MODES_BY_LABEL = {
    **{mode: mode for mode in TERM_MODES},
    **dict.fromkeys(["dnt", "donottranslate", "untranslatable", "nontranslatable"], KEEP_MODE),
    "preferred": PREFER_MODE,
    "forced": FORCE_MODE,
}
_HEADER_PATTERNS = {
    "source": "(source|src)(term|string|text)?",
    "target": "(target|tgt)(term|string|text)?|translation",
    "source_language": "(source|src)(lang|language|locale)",
    "target_language": "(target|tgt)?(lang|language|locale)",
    "score": "score",
    "mode": "mode",
    "status": "(administrative|term|usage)?status|usage",
    "part_of_speech": "pos|partofspeech|type|class|kind",
    "forbidden": "forbidden|deprecated",
    "do_not_translate": "dnt|donottranslate",
    "source_forms": "sourceforms",
}
"""For each field of an entry: a regular expression for the normalized label of its column."""
_MAX_HEADER_COLUMNS = 100
_TRUE_VALUES = ("yes", "y", "true", "x", "1")


class _TermRow(NamedTuple):
    """A data row whose cells are assigned to fields."""

    line_number: int
    fields: dict[str, str]
    """The cells that the row has, by the keys of `_HEADER_PATTERNS`."""


def read_tabular_concepts(
    file: InputFile, source_language: str, target_language: str, default_mode: str | None
) -> Iterator[Concept]:
    """Yield a concept for each `source_language`-`target_language` entry of the table in `file`.

    Without a header, the first two columns are the source and the target. An entry needs no
    target if its own mode or `default_mode` is `keep`. An invalid row raises `UserError`.
    """
    language_pair = LanguagePair(source_language, target_language)
    column_indices, rows = split_header(
        read_rows(file), lambda cells: _parse_header(file, cells, language_pair)
    )
    if column_indices:
        term_rows = [_assign_fields_by_header(row, column_indices) for row in rows]
        term_rows = _filter_rows_by_language(file, term_rows, language_pair)
    else:
        rows = [row for row in rows if not _is_leading_comment(row)]
        if default_mode != KEEP_MODE:  # In `keep` mode, a row with one cell is an entry.
            rows = strip_title_rows(rows)
        term_rows = [_assign_fields_by_content(file, row) for row in rows]
    for term_row in term_rows:
        if term_row.fields.get("source") or term_row.fields.get("target"):
            yield _parse_concept(file, term_row, default_mode)


def read_expression_column(file: InputFile, language: str) -> list[str]:
    """Return the non-empty cells of the column of `file` that holds expressions.

    That is the column for `language`, or one named `source`, `mwe`, `idiom` or `lemma`, or else
    the first.
    """

    def find_expression_columns(cells: list[str]) -> list[int]:
        indices_by_label = {_strip_term_suffix(cell): index for index, cell in enumerate(cells)}
        labels = (language, "source", "mwe", "idiom", "lemma")
        indices = (select_by_language(indices_by_label, label) for label in labels)
        return [index for index in indices if index is not None]

    column_indices, rows = split_header(read_rows(file), find_expression_columns)
    if column_indices:
        column_index = column_indices[0]
    else:
        column_index = 0
        rows = strip_title_rows(rows) or rows
    cells = (row.cells[column_index] for row in rows if column_index < len(row.cells))
    return [cell for cell in cells if cell]


def _strip_term_suffix(header_cell: str) -> str:
    return re.sub(r"[ _]term$", "", header_cell)


def _is_leading_comment(row: SpreadsheetRow) -> bool:
    return row.line_number == 1 and row.cells[0].startswith("# ")


def _parse_header(
    file: InputFile, cells: list[str], language_pair: LanguagePair
) -> dict[str, int] | None:
    """Return the first column index of each field, or None if `cells` is not a header row."""
    labels = [normalize_label(cell) for cell in cells[:_MAX_HEADER_COLUMNS]]
    column_indices: dict[str, int] = {}
    for field_name, pattern in _HEADER_PATTERNS.items():
        for index, label in enumerate(labels):
            if re.fullmatch(pattern, label):
                column_indices.setdefault(field_name, index)
    if "source_forms" in column_indices:
        # `smtmwe terms` wrote the file. Its score ranks the terms and is not a probability.
        column_indices.pop("score", None)
    if "source" in column_indices and "target" in column_indices:
        return column_indices
    language_labels = [_strip_term_suffix(cell) for cell in cells]
    if language_columns := find_language_columns(file, language_labels, *language_pair):
        source_index, target_index = language_columns
        return column_indices | {"source": source_index, "target": target_index}
    names_one_side = ("source" in labels) != ("target" in labels)
    if names_one_side and len(column_indices) > 1:
        raise UserError(
            f"{file.name} has a header with only one of source and target. Name both columns."
        )
    return None


def _assign_fields_by_header(row: SpreadsheetRow, column_indices: dict[str, int]) -> _TermRow:
    fields = {
        field_name: row.cells[index]
        for field_name, index in column_indices.items()
        if index < len(row.cells)
    }
    return _TermRow(row.line_number, fields)


def _assign_fields_by_content(file: InputFile, row: SpreadsheetRow) -> _TermRow:
    """Take the first two cells as source and target, and identify later ones by their values."""
    source, target, *extra_cells = [*row.cells, ""]
    fields = {"source": source, "target": target}
    for cell in filter(None, extra_cells):
        if field_name := _infer_field_name(cell):
            fields[field_name] = cell
        elif file.suffix not in _OMEGAT_SUFFIXES:
            raise _create_invalid_cell_error(file, row.line_number, cell)
    return _TermRow(row.line_number, fields)


def _infer_field_name(cell: str) -> str | None:
    if parse_fraction(cell) is not None:
        return "score"
    if normalize_label(cell) in _MODES_BY_LABEL:
        return "mode"
    if TermStatus.from_label(cell) is TermStatus.FORBIDDEN:
        return "status"
    if parse_part_of_speech(cell) == IDIOM_TAG:
        return "part_of_speech"
    return None


def _filter_rows_by_language(
    file: InputFile, rows: list[_TermRow], language_pair: LanguagePair
) -> list[_TermRow]:
    """Return the `rows` for `language_pair`. Those for the reverse direction are swapped."""
    reverse_pair = LanguagePair(language_pair.target, language_pair.source)
    matching_rows = []
    for row in rows:
        if _matches_language_pair(row, language_pair):
            matching_rows.append(row)
        elif row.fields.get("source_language") and _matches_language_pair(row, reverse_pair):
            swapped_terms = {
                "source": row.fields.get("target", ""),
                "target": row.fields.get("source", ""),
            }
            matching_rows.append(_TermRow(row.line_number, row.fields | swapped_terms))
    if rows and not matching_rows:
        file_languages = " and ".join(filter(None, _get_language_cells(rows[0])))
        raise UserError(
            f"{file.name} is for {file_languages}, not for {language_pair.source} and "
            f"{language_pair.target}. Check the file's language columns."
        )
    return matching_rows


def _get_language_cells(row: _TermRow) -> tuple[str, str]:
    return row.fields.get("source_language", ""), row.fields.get("target_language", "")


def _matches_language_pair(row: _TermRow, language_pair: LanguagePair) -> bool:
    """Return whether each language cell of `row` is empty or agrees with `language_pair`."""
    for cell, expected_language in zip(_get_language_cells(row), language_pair, strict=True):
        if cell:
            language = parse_language_name(cell, language_pair) or cell
            if not are_languages_compatible(language, expected_language):
                return False
    return True


def _parse_concept(file: InputFile, row: _TermRow, default_mode: str | None) -> Concept:
    """Return the concept in `row`. It has no variants if the row is to be ignored."""
    fields = row.fields
    source = fields.get("source", "").replace(ESCAPED_PIPE, "|")
    target = fields.get("target", "").replace(ESCAPED_PIPE, "|")
    score = parse_fraction(fields.get("score") or "1")
    if score is None:
        raise _create_invalid_cell_error(file, row.line_number, fields["score"])
    mode, status = _parse_mode_and_status(file, row)
    if default_mode == KEEP_MODE and not target:
        mode = KEEP_MODE
    is_untranslated_extracted_term = "source_forms" in fields and not (target or mode)
    if status is TermStatus.REJECTED or is_untranslated_extracted_term:
        return Concept([], [])
    if not source or not (target or mode == KEEP_MODE):
        raise UserError(
            f"{file.name}, line {row.line_number}: expected a source and a target. Fill in both."
        )
    part_of_speech = parse_part_of_speech(fields.get("part_of_speech", ""))
    return Concept(
        source_variants=[ConceptVariant(source, part_of_speech=part_of_speech)],
        target_variants=[ConceptVariant(target, status=status)],
        score=score,
        mode=mode,
    )


def _parse_mode_and_status(file: InputFile, row: _TermRow) -> tuple[str | None, TermStatus | None]:
    """Combine the `mode`, `status`, `forbidden` and `do_not_translate` fields of `row`.

    The `mode` field may hold a status, and the `status` field may say "do not translate".
    """
    mode_label = row.fields.get("mode", "")
    status_label = row.fields.get("status", "")
    mode = _MODES_BY_LABEL.get(normalize_label(mode_label))
    status = TermStatus.from_label(status_label)
    if not (mode or status):
        status = TermStatus.from_label(mode_label)
        if mode_label and not status:
            raise _create_invalid_cell_error(file, row.line_number, mode_label)
    if row.fields.get("forbidden", "").lower() in _TRUE_VALUES:
        status = TermStatus.FORBIDDEN
    has_keep_flag = row.fields.get("do_not_translate", "").lower() in _TRUE_VALUES
    if has_keep_flag or _MODES_BY_LABEL.get(normalize_label(status_label)) == KEEP_MODE:
        mode = KEEP_MODE
    return mode, status


def _create_invalid_cell_error(file: InputFile, line_number: int, cell: str) -> UserError:
    return UserError(
        f'{file.name}, line {line_number}: "{cell}" is neither a score from 0 to 1 nor one of '
        f"{', '.join(TERM_MODES)}, forbidden, idiom. "
        "To skip columns, add a header with source and target."
    )
