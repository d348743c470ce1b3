"""Reading and writing tables: TSV, CSV, XLSX and files with `|||` between the cells."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from smtmwe.errors import UserError
from smtmwe.formats.xml import sanitize_xml_text
from smtmwe.storage.files import MAX_IN_MEMORY_FILE_BYTES, InputFile, split_lines
from smtmwe.text.languages import LanguageTag, parse_language_name, select_by_language_pair

SPREADSHEET_SUFFIXES = (".tsv", ".csv", ".xlsx")
_MAX_HEADER_SEARCH_ROWS = 10
_CSV_DELIMITERS = "\t;,"
"""In order of preference. Commas come last, because they also occur in text and numbers."""
_DELIMITER_SAMPLE_CHARACTERS = 20_000
_WIDTH_SAMPLE_ROWS = 200
_MIN_COLUMN_CHARACTERS = 12
_MAX_COLUMN_CHARACTERS = 50
_COLUMN_PADDING_CHARACTERS = 4
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
_FRENCH_SPACE_PATTERN = re.compile(
    "((?<=\\S)[\xa0\u202f](?=[?!:;%»])"  # Before closing punctuation.
    "|(?<=«)[\xa0\u202f](?=\\S))"  # After an opening guillemet.
)
"""The no-break spaces that French typography requires next to punctuation."""
_QUOTED_CELL_PATTERN = re.compile(r'"(?:[^"]|"")*"')


class SpreadsheetRow(NamedTuple):
    """The cells of a row, and its line or row number for error messages."""

    line_number: int
    cells: list[str]


def normalize_to_single_line(text: str) -> str:
    """Return `text` stripped, in NFC, and with each run of whitespace collapsed to one space.

    Tabs, and French no-break spaces next to punctuation, are preserved.
    """
    # The preserved no-break spaces are at the odd indices.
    pieces = [text] if text.isprintable() else _FRENCH_SPACE_PATTERN.split(text)
    pieces[::2] = (
        "\t".join(" ".join(cell.split()) for cell in piece.split("\t")) for piece in pieces[::2]
    )
    return unicodedata.normalize("NFC", "".join(pieces).strip())


def read_rows(file: InputFile) -> list[SpreadsheetRow]:
    """Return the non-empty rows of `file`, without any empty columns on the left.

    Each cell is normalized with `normalize_to_single_line`. A file whose suffix is neither `.xlsx`
    nor `.csv` is split at tabs or `|||`.
    """
    read_raw_rows = {".xlsx": _read_xlsx_rows, ".csv": _read_csv_rows}.get(
        file.suffix, _read_tsv_rows
    )
    rows = [
        SpreadsheetRow(row.line_number, list(map(normalize_to_single_line, row.cells)))
        for row in read_raw_rows(file)
    ]
    rows = [row for row in rows if any(row.cells)]
    first_column = min(map(_find_first_filled_column, rows), default=0)
    return [SpreadsheetRow(row.line_number, row.cells[first_column:]) for row in rows]


def split_header[T](
    rows: list[SpreadsheetRow], parse_header: Callable[[list[str]], T | None]
) -> tuple[T | None, list[SpreadsheetRow]]:
    """Return the parsed header and the rows below it, or None and all `rows` if there is none.

    The header is the first of the top rows for whose lowercased cells `parse_header` returns a
    true value. A UserError from `parse_header` is ignored below a row of data.
    """
    for index, row in enumerate(rows[:_MAX_HEADER_SEARCH_ROWS]):
        try:
            if header := parse_header([cell.lower() for cell in row.cells]):
                return header, rows[index + 1 :]
        except UserError:
            if all(map(_is_title_row, rows[:index])):
                raise
    return None, rows


def strip_title_rows(rows: list[SpreadsheetRow]) -> list[SpreadsheetRow]:
    """Return `rows` without the leading rows in which only the first cell is filled."""
    for index, row in enumerate(rows):
        if not _is_title_row(row):
            return rows[index:]
    return []


def read_named_rows(file: InputFile, *required_columns: str) -> list[tuple[int, dict[str, str]]]:
    """Return each data row of `file` as its line number and its cells by lowercase column name.

    Raise UserError unless a header row has all `required_columns`, in any letter case.
    """
    required_names = {name.lower() for name in required_columns}
    header, rows = split_header(
        read_rows(file), lambda cells: cells if required_names.issubset(cells) else None
    )
    if not header:
        names = " and ".join(f"`{name}`" for name in required_columns)
        raise UserError(f"{file.name} has no {names} columns. Name them in a header row.")
    empty_cells = dict.fromkeys(header, "")
    return [
        (row.line_number, empty_cells | dict(zip(header, row.cells, strict=False))) for row in rows
    ]


def find_language_columns(
    file: InputFile, cells: Sequence[str], source: str, target: str
) -> tuple[int, int] | None:
    """Return the columns of the languages `source` and `target`, or None if `cells` is data.

    `cells` is a lowercased row of `file`. It is a header if it has the words "source" and "target",
    or codes or names of the two languages. A header for other languages raises UserError.
    """
    if "source" in cells and "target" in cells:
        return cells.index("source"), cells.index("target")
    codes = [parse_language_name(cell, (source, target)) for cell in cells]
    # From right to left, so that the first of several columns with the same code wins.
    column_by_code = {code: column for column, code in reversed(list(enumerate(codes))) if code}
    source_column, target_column = select_by_language_pair(column_by_code, source, target)
    if source_column is not None and target_column is not None:
        return source_column, target_column
    column_by_code.pop("id", None)  # More often an identifier than Indonesian.
    language_count = len(set(map(LanguageTag.from_code, column_by_code)))
    has_only_languages = sum(map(bool, codes)) == sum(map(bool, cells))
    has_requested_language = source_column is not None or target_column is not None
    if language_count > 1 and (has_only_languages or has_requested_language):
        raise UserError(
            f"{file.name} has columns for {' and '.join(reversed(column_by_code))}, not for "
            f"{source} and {target}. Check its header row, and the source and target languages."
        )
    return None


def parse_integer_cell(cell: str) -> int | None:
    """Return the non-negative integer in `cell`, which may be written `3.0` or `3,00`, or None."""
    match = re.fullmatch(r"(?P<digits>[0-9]{1,9})([.,]0{1,2})?", cell)
    return int(match["digits"]) if match else None


def parse_fraction(cell: str) -> float | None:
    """Return the number from 0 to 1 in `cell`, which may be written `0,8` or `80%`, or None."""
    try:
        value = float(cell.replace(",", ".").removesuffix("%"))
    except ValueError:
        return None
    if cell.endswith("%"):
        value /= 100
    return value if 0 <= value <= 1 else None


def escape_formula(cell: Any) -> Any:
    """Return `cell`, with an apostrophe before text that a spreadsheet would run as a formula.

    `read_rows` removes the apostrophe.
    """
    is_formula = isinstance(cell, str) and cell.lstrip("'").startswith(_FORMULA_PREFIXES)
    return f"'{cell}" if is_formula else cell


def serialize_rows(rows: Iterable[Iterable[object]], delimiter: str = "\t") -> str:
    """Return `rows` as CSV with `delimiter` between the cells, and with formulas escaped."""
    output = io.StringIO()
    writer = csv.writer(output, delimiter=delimiter, lineterminator="\n")
    writer.writerows([escape_formula(cell) for cell in row] for row in rows)
    return output.getvalue()


def serialize_workbook(
    rows: Sequence[Sequence[Any]], choices: Mapping[str, Sequence[str]], is_verbatim: bool = False
) -> bytes:
    """Return `rows` as an XLSX file, with the first row as a frozen header with filters.

    `choices` maps a column name to the values of that column's drop-down list. Every string is
    stored as text. Unless `is_verbatim`, it also passes through `escape_formula`, which protects
    a table that is edited and then saved as CSV.
    """
    import openpyxl
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    workbook = openpyxl.Workbook()
    sheet = workbook.active
    for row_number, row in enumerate(rows, 1):
        for column_number, value in enumerate(row, 1):
            _write_cell(sheet.cell(row_number, column_number), value, is_verbatim)
    for column, header_cell in enumerate(sheet[1]):
        header_cell.font = Font(bold=True)
        letter = header_cell.column_letter
        sheet.column_dimensions[letter].width = _compute_column_width(rows, column)
        if header_cell.value in choices:
            allowed_values = ",".join(choices[header_cell.value])
            validation = DataValidation("list", f'"{allowed_values}"', allow_blank=True)
            validation.add(f"{letter}2:{letter}{len(rows) + 1}")
            sheet.add_data_validation(validation)
    sheet.freeze_panes = "B2"
    sheet.auto_filter.ref = sheet.dimensions
    output = io.BytesIO()
    workbook.save(output)
    return output.getvalue()


def _write_cell(cell: Any, value: Any, is_verbatim: bool) -> None:
    if not isinstance(value, str):
        cell.value = value
        return
    text = sanitize_xml_text(value)
    cell.value = text if is_verbatim else escape_formula(text)
    cell.data_type = "s"  # openpyxl infers a formula from `=`, and an error value from `#N/A`.
    if is_verbatim and text.startswith(_FORMULA_PREFIXES):
        cell.quotePrefix = True  # The cell stays text when it is edited.


def _compute_column_width(rows: Sequence[Sequence[Any]], column: int) -> int:
    max_length = max(len(str(row[column])) for row in rows[:_WIDTH_SAMPLE_ROWS])
    width = max_length + _COLUMN_PADDING_CHARACTERS
    return min(max(width, _MIN_COLUMN_CHARACTERS), _MAX_COLUMN_CHARACTERS)


def _find_first_filled_column(row: SpreadsheetRow) -> int:
    return next(column for column, cell in enumerate(row.cells) if cell)


def _is_title_row(row: SpreadsheetRow) -> bool:
    return not any(row.cells[1:])


def _count_distinct_widths(rows: list[SpreadsheetRow]) -> int:
    """Return how many different numbers of cells the non-empty `rows` have."""
    return len({len(row.cells) for row in rows if any(row.cells)})


def _unescape_formula(cell: str) -> str:
    return cell.removeprefix("'") if cell.lstrip("'").startswith(_FORMULA_PREFIXES) else cell


def _split_table_lines(text: str) -> list[str]:
    """Split `text` into lines. CR ends a line only if there is no LF, as in classic Mac OS."""
    return split_lines(text if "\n" in text else text.replace("\r", "\n"))


def _read_tsv_rows(file: InputFile) -> list[SpreadsheetRow]:
    """Split the lines of `file` at tabs, or at `|||` if more lines have that.

    Quotation marks are text, unless a spreadsheet program has clearly added them.
    """
    text = file.read_text()
    lines = _split_table_lines(text)
    uses_bars = sum("|||" in line for line in lines) > sum("\t" in line for line in lines)
    delimiter = "|||" if uses_bars else "\t"
    rows = [
        SpreadsheetRow(line_number, line.split(delimiter))
        for line_number, line in enumerate(lines, 1)
    ]
    if uses_bars:
        return rows
    if _count_distinct_widths(rows) > 1:
        # Quoted cells that contain tabs or line breaks may explain the different widths.
        quoted_rows = _parse_quoted_tsv(text)
        if _count_distinct_widths(quoted_rows) == 1:
            return quoted_rows
    are_all_cells_quoted = all(
        _QUOTED_CELL_PATTERN.fullmatch(cell) for row in rows for cell in row.cells if cell
    )

    def decode_cell(cell: str) -> str:
        if (are_all_cells_quoted or '""' in cell) and _QUOTED_CELL_PATTERN.fullmatch(cell):
            cell = cell[1:-1].replace('""', '"')
        return _unescape_formula(cell)

    return [SpreadsheetRow(row.line_number, list(map(decode_cell, row.cells))) for row in rows]


def _parse_quoted_tsv(text: str) -> list[SpreadsheetRow]:
    """Parse the tab-separated `text` with CSV quoting. Return no rows if the quoting is invalid."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)
    try:
        return [
            SpreadsheetRow(reader.line_num, list(map(_unescape_formula, cells))) for cells in reader
        ]
    except csv.Error:
        return []


def _read_csv_rows(file: InputFile) -> list[SpreadsheetRow]:
    """Parse `file` with the delimiter that splits the most rows, and drop Excel's `sep=` line."""
    text = file.read_text().replace("\r\n", "\n")

    def count_split_rows(delimiter: str) -> int:
        sample_rows = _parse_csv(file.name, text[:_DELIMITER_SAMPLE_CHARACTERS], delimiter)
        return sum(len(row.cells) > 1 for row in sample_rows)

    delimiter = max(_CSV_DELIMITERS, key=count_split_rows)
    rows = _parse_csv(file.name, text, delimiter)
    if any("\n" in cell for row in rows for cell in row.cells):
        # Raise an error if an unbalanced quotation mark has merged several rows into one cell.
        _parse_csv(file.name, text, delimiter, strict=True)
    return [row for row in rows if row.cells[:1] not in (["sep="], ["sep=;"])]


def _parse_csv(
    file_name: str, text: str, delimiter: str, strict: bool = False
) -> list[SpreadsheetRow]:
    if "\n" in text:
        text = text.replace("\r", " ")
    lines = (f"{line}\n" for line in _split_table_lines(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        return [
            SpreadsheetRow(reader.line_num, list(map(_unescape_formula, cells))) for cells in reader
        ]
    except csv.Error as error:
        raise UserError(
            f"{file_name}, line {reader.line_num} or before: {error}. Check quotation marks."
        ) from None


def _read_xlsx_rows(file: InputFile) -> list[SpreadsheetRow]:
    """Return the first sheet that has a row of two filled cells; earlier ones are cover sheets.

    If there is no such sheet, return the longest non-empty one.
    """
    import openpyxl

    stream = io.BytesIO(file.read_bytes())
    single_column_sheets = []
    try:
        uncompressed_bytes = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
        if uncompressed_bytes > MAX_IN_MEMORY_FILE_BYTES:
            raise UserError(
                f"{file.name} holds over {MAX_IN_MEMORY_FILE_BYTES >> 20} MiB when uncompressed, "
                "which is the limit for XLSX. Save it as CSV."
            )
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            rows = _read_sheet_rows(sheet)
            max_filled_cells = max((sum(map(bool, row.cells)) for row in rows), default=0)
            if max_filled_cells > 1:
                return rows
            if max_filled_cells == 1:
                single_column_sheets.append(rows)
    except zipfile.BadZipFile, KeyError, ValueError, SyntaxError:
        raise UserError(f"{file.name} is not an Excel workbook. Save it as XLSX or CSV.") from None
    return max(single_column_sheets, key=len, default=[])


def _read_sheet_rows(sheet: Any) -> list[SpreadsheetRow]:
    sheet.reset_dimensions()  # Some programs declare too few rows.
    rows = []
    for row_number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else _unescape_formula(str(value)) for value in values]
        rows.append(SpreadsheetRow(row_number, cells))
    return rows
