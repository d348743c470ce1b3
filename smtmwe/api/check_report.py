"""The result of `smtmwe check`: its rows, their summary by kind, and their file formats."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from smtmwe.api.consistency import INCONSISTENCY_KINDS
from smtmwe.errors import UserError
from smtmwe.formats.spreadsheets import serialize_rows, serialize_workbook
from smtmwe.storage.files import AnyPath

ISSUE_COLUMNS = ("file", "line", "fault", "detail", "source", "target")
_OUTPUT_FORMATS = ("tsv", "xlsx")
_LINE_ESCAPES = str.maketrans(
    {
        character: character.encode("unicode_escape").decode()
        for character in "\\\t\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
    }
)
"""Backslash escapes for the tab, for each character that can end a line, and for the backslash."""


class IssueRow(NamedTuple):
    """One row of the result of `smtmwe check`, in the order of ISSUE_COLUMNS."""

    file_name: str
    line_number: int
    kind: str
    detail: str
    source: str
    target: str


@dataclass(frozen=True)
class CheckReport:
    """The issues that were found in `checked_count` translations."""

    rows: list[IssueRow]
    checked_count: int

    @property
    def has_faults(self) -> bool:
        """Whether any row is not an inconsistency, whose variants may all be correct."""
        return any(row.kind not in INCONSISTENCY_KINDS for row in self.rows)

    def count_rows_by_kind(self) -> dict[str, int]:
        """Return the number of rows of each kind, most frequent first."""
        return dict(Counter(row.kind for row in self.rows).most_common())

    def format_summary(self) -> str:
        """Return a line with the totals, followed by a line for each kind."""
        lines = [f"Translations checked: {self.checked_count:,}. Issues: {len(self.rows):,}."]
        lines += (f"{count:>7,}  {kind}" for kind, count in self.count_rows_by_kind().items())
        return "\n".join(lines)

    def serialize_rows(self, output_format: str) -> bytes:
        """Return the rows as a workbook if `output_format` is `xlsx`, else as one TSV line each."""
        table = [ISSUE_COLUMNS, *self.rows]
        if output_format == "xlsx":
            return serialize_workbook(table, choices={}, is_verbatim=True)
        escaped_table = ([str(cell).translate(_LINE_ESCAPES) for cell in row] for row in table)
        return serialize_rows(escaped_table).encode()


def infer_output_format(output_path: AnyPath) -> str:
    """Return the format that the suffix of `output_path` names, which must be a new file."""
    path = Path(output_path)
    output_format = path.suffix.lower().removeprefix(".")
    if output_format not in _OUTPUT_FORMATS or path.exists() or not path.parent.is_dir():
        raise UserError(
            f"Cannot write {output_path}. Name a new .tsv or .xlsx file in a directory that exists."
        )
    return output_format
