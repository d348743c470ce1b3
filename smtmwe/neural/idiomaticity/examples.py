"""Reading idiomaticity examples from SemEval-2022 task 2A tables or from plain text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from smtmwe.errors import UserError
from smtmwe.formats.spreadsheets import SPREADSHEET_SUFFIXES, parse_integer_cell, read_named_rows
from smtmwe.mwe.matcher import find_expressions
from smtmwe.storage.files import InputFile

IDIOMATIC_LABEL = 0
LITERAL_LABEL = 1
LABELS = (IDIOMATIC_LABEL, LITERAL_LABEL)
"""SemEval's labels. Proper names count as literal."""
_LABELS_BY_NAME = {"idiomatic": IDIOMATIC_LABEL, "literal": LITERAL_LABEL}


@dataclass(frozen=True)
class IdiomaticityExample:
    """One use of an expression in a sentence, with its label if that is known."""

    id: str
    language: str
    mwe: str
    sentence: str
    previous_sentence: str = ""
    next_sentence: str = ""
    label: int | None = None
    is_one_shot: bool = False
    """Whether the example belongs to SemEval's one-shot training data."""
    char_span: tuple[int, int] | None = None
    """The start and end in `sentence` of the occurrence to classify. None selects the first."""


def read_examples(
    file: InputFile, language: str, mwes: Sequence[str] = ()
) -> list[IdiomaticityExample]:
    """Return an example for each row of the table `file`, or each use of `mwes` if it is text.

    `language` applies to plain text, and to rows that have no Language value.
    """
    if file.suffix not in SPREADSHEET_SUFFIXES:
        if not mwes:
            raise UserError(
                f"{file.name} is plain text, so it needs --mwes, a list of expressions to find."
            )
        return extract_examples(file.read_lines(), mwes, language)
    examples = []
    for line_number, row in read_named_rows(file, "MWE", "Target"):
        if not (row["mwe"] and row["target"]):
            raise UserError(f"{file.name}, line {line_number}: fill in both MWE and Target.")
        examples.append(
            IdiomaticityExample(
                id=row.get("id") or row.get("dataid") or str(line_number),
                language=row.get("language") or language,
                mwe=row["mwe"],
                sentence=row["target"],
                previous_sentence=row.get("previous", ""),
                next_sentence=row.get("next", ""),
                label=_parse_label(row, file, line_number),
                is_one_shot=row.get("setting", "").lower().startswith("one"),
            )
        )
    return examples


def add_gold_labels(
    examples: list[IdiomaticityExample], file: InputFile
) -> list[IdiomaticityExample]:
    """Return `examples` with the labels of the table `file`, or None where an ID is not in it."""
    labels_by_id = {
        row["id"]: _parse_label(row, file, line_number)
        for line_number, row in read_named_rows(file, "ID", "Label")
    }
    return [replace(example, label=labels_by_id.get(example.id)) for example in examples]


def extract_examples(
    lines: Sequence[str], mwes: Sequence[str], language: str
) -> list[IdiomaticityExample]:
    """Return an example for each occurrence of one of `mwes` in `lines`, which are in `language`.

    The second occurrence in line 7 has the ID `7-2`.
    """
    padded_lines = ["", *lines, ""]
    return [
        IdiomaticityExample(
            id=f"{line_number}-{match_number}",
            language=language,
            mwe=mwes[match.expression_index],
            sentence=padded_lines[line_number],
            previous_sentence=padded_lines[line_number - 1],
            next_sentence=padded_lines[line_number + 1],
            char_span=(match.start, match.end),
        )
        for line_number, matches in enumerate(find_expressions(lines, mwes, language), 1)
        for match_number, match in enumerate(matches, 1)
    ]


def _parse_label(row: dict[str, str], file: InputFile, line_number: int) -> int | None:
    """Return the label in `row`, given as a number or a name, or None if the cell is empty."""
    cell = row.get("label", "").lower()
    label = _LABELS_BY_NAME.get(cell, parse_integer_cell(cell))
    if cell and label not in LABELS:
        raise UserError(
            f"{file.name}, line {line_number}: the label must be 0 (idiomatic) or 1 (literal), "
            f"not {row['label']!r}."
        )
    return label
