"""Reading and writing PARSEME's `.cupt` format: CoNLL-U with an eleventh column for MWEs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.storage.files import MAX_LINE_BYTES, InputFile

CUPT_SUFFIXES = (".cupt", ".conllu", ".conll")
CUPT_HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
_ID_COLUMN = 0
FORM_COLUMN = 1
LEMMA_COLUMN = 2
UPOS_COLUMN = 3
XPOS_COLUMN = 4
FEATS_COLUMN = 5
HEAD_COLUMN = 6
DEPREL_COLUMN = 7
_MWE_COLUMN = 10
_CONLLU_COLUMN_COUNT = 10
_CUPT_COLUMN_COUNT = 11
_BYTE_ORDER_MARK = "\ufeff"
_NON_WORD_ID_PATTERN = re.compile(r"(?P<first>\d{1,9})(?:-(?P<last>\d{1,9})|\.\d+)")
"""The ID of a multiword token, such as `3-4`, or of an empty node, such as `3.1`."""
_MWE_CODE_PATTERN = re.compile(r"(?P<mwe_id>\d{1,9})(?::(?P<category>[^;]+))?")
"""`1:VID` on the first word of an MWE, and `1` on its other words."""


class MweMention(NamedTuple):
    """One occurrence of an MWE."""

    word_indices: tuple[int, ...]
    """The zero-based indices of its words in the sentence, in ascending order."""
    category: str

    @property
    def has_gap(self) -> bool:
        """Whether other words stand between its words."""
        return self.word_indices[-1] - self.word_indices[0] >= len(self.word_indices)


class _MweCell(NamedTuple):
    """A cell of the MWE column that has one or more codes."""

    line_number: int
    word_indices: range
    """The words that the line covers: one, those of a multiword token, or none."""
    text: str


@dataclass
class CuptSentence:
    """A sentence with its original lines, so that writing it changes only the MWE column."""

    lines: list[str] = field(default_factory=list)
    """With their line endings, and including the blank lines after the sentence."""
    rows: list[list[str]] = field(default_factory=list)
    """The fields of each word. Multiword tokens and empty nodes are not words."""
    mentions: list[MweMention] = field(default_factory=list)
    line_number: int = 1
    """The number of its first line in the file."""
    is_annotated: bool = True
    """False if the MWE column of any word is missing or `_`."""

    @classmethod
    def from_forms(cls, forms: Sequence[str], text: str) -> CuptSentence:
        """Return a sentence of the words `forms` with the raw `text`, without lemmas or tags."""
        if not forms:
            return cls()
        empty_fields = ["_"] * (_CUPT_COLUMN_COUNT - 2)
        rows = [[str(word_id), form, *empty_fields] for word_id, form in enumerate(forms, 1)]
        lines = [
            f"# text = {' '.join(text.split())}\n",
            *("\t".join(row) + "\n" for row in rows),
            "\n",
        ]
        return cls(lines, rows)

    @cached_property
    def forms(self) -> list[str]:
        """The surface form of each word."""
        return [row[FORM_COLUMN] for row in self.rows]

    def to_cupt(self, mentions: Sequence[MweMention] | None = None) -> str:
        """Return the original lines. If `mentions` is not None, it replaces their MWE column."""
        if mentions is None:
            return "".join(self.lines)
        mwe_cells = _format_mwe_cells(mentions, len(self.rows))
        output_lines = []
        word_index = 0
        for line in self.lines:
            content = line.rstrip("\r\n")
            line_ending = line[len(content) :]
            fields = content.split("\t")
            token_id = fields[_ID_COLUMN].lstrip(_BYTE_ORDER_MARK)
            if len(fields) >= _CONLLU_COLUMN_COUNT and token_id[:1].isdecimal():
                mwe_cell = "*"
                if token_id.isdecimal():  # Neither a multiword token nor an empty node.
                    mwe_cell = mwe_cells[word_index]
                    word_index += 1
                content = "\t".join([*fields[:_MWE_COLUMN], mwe_cell])
            elif "# global.columns" in content and "PARSEME:MWE" not in content:
                content += " PARSEME:MWE"
            output_lines.append(content + line_ending)
        return "".join(output_lines)


def read_cupt(file: InputFile) -> Iterator[CuptSentence]:
    """Yield the sentences of `file`. Those of ten-column CoNLL-U are marked as not annotated."""
    sentence = CuptSentence()
    mwe_cells: list[_MweCell] = []
    is_sentence_complete = False
    for line_number, line in _iterate_numbered_lines(file):
        content = line.rstrip("\r\n").lstrip(_BYTE_ORDER_MARK)
        if not content or content.isspace():
            is_sentence_complete = bool(sentence.rows)
            sentence.lines.append(line)
            continue
        if is_sentence_complete:
            sentence.mentions = _parse_mentions(file, mwe_cells, len(sentence.rows))
            yield sentence
            sentence = CuptSentence(line_number=line_number)
            mwe_cells = []
            is_sentence_complete = False
        sentence.lines.append(line)
        if "\r" in content:
            raise _create_syntax_error(file, line_number, "a line must end in LF or CRLF")
        if content[0] == "#":
            continue
        if mwe_cell := _add_token_line(file, line_number, content.split("\t"), sentence):
            mwe_cells.append(mwe_cell)
    if sentence.lines:
        sentence.mentions = _parse_mentions(file, mwe_cells, len(sentence.rows))
        yield sentence


def _format_mwe_cells(mentions: Sequence[MweMention], word_count: int) -> list[str]:
    """Return the MWE column of a sentence that has `word_count` words and `mentions`."""
    codes_by_word: list[list[str]] = [[] for _ in range(word_count)]
    for mwe_id, mention in enumerate(sorted(mentions), 1):
        for word_index in mention.word_indices:
            is_first_word = word_index == mention.word_indices[0]
            code = f"{mwe_id}:{mention.category}" if is_first_word else str(mwe_id)
            codes_by_word[word_index].append(code)
    return [";".join(codes) or "*" for codes in codes_by_word]


def _iterate_numbered_lines(file: InputFile) -> Iterator[tuple[int, str]]:
    """Yield each line number and line of `file`, with its line ending and any byte order mark."""
    with file.open_stream() as stream:
        for line_number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES), b""), 1):
            try:
                yield line_number, line.decode()
            except UnicodeDecodeError:
                raise _create_syntax_error(file, line_number, "not valid UTF-8") from None


def _add_token_line(
    file: InputFile, line_number: int, fields: list[str], sentence: CuptSentence
) -> _MweCell | None:
    """Validate `fields`, and add them to `sentence` if they are a word. Return any MWE codes."""
    if len(fields) == _CUPT_COLUMN_COUNT:
        mwe_text = fields[_MWE_COLUMN].strip()
    elif len(fields) == _CONLLU_COLUMN_COUNT:
        mwe_text = "_"
    else:
        problem = f"expected 11 fields with tabs between them, not {len(fields)}"
        raise _create_syntax_error(file, line_number, problem)

    word_index = len(sentence.rows)
    if fields[_ID_COLUMN] == str(word_index + 1):
        sentence.rows.append(fields)
        if mwe_text == "_":
            sentence.is_annotated = False
        start = word_index
        end = word_index + 1
    elif match := _NON_WORD_ID_PATTERN.fullmatch(fields[_ID_COLUMN]):
        start = int(match["first"]) - 1
        end = int(match["last"] or 0)
    else:
        problem = f"expected word {word_index + 1}, or a blank line before this one"
        raise _create_syntax_error(file, line_number, problem)
    return None if mwe_text in ("*", "_") else _MweCell(line_number, range(start, end), mwe_text)


def _parse_mentions(
    file: InputFile, mwe_cells: list[_MweCell], word_count: int
) -> list[MweMention]:
    """Return the mentions that `mwe_cells` encode in a sentence of `word_count` words."""
    word_indices_by_id: dict[str, set[int]] = {}
    category_by_id: dict[str, str] = {}
    for cell in mwe_cells:
        for code in cell.text.split(";"):
            match = _MWE_CODE_PATTERN.fullmatch(code)
            if not match or cell.word_indices.stop > word_count:
                problem = f'"{cell.text}" is not an MWE code such as *, 1:VID or 1;2'
                raise _create_syntax_error(file, cell.line_number, problem)
            word_indices_by_id.setdefault(match["mwe_id"], set()).update(cell.word_indices)
            if match["category"]:
                category_by_id[match["mwe_id"]] = match["category"]
    return [
        MweMention(tuple(sorted(word_indices)), category_by_id.get(mwe_id, ""))
        for mwe_id, word_indices in word_indices_by_id.items()
        if word_indices
    ]


def _create_syntax_error(file: InputFile, line_number: int, problem: str) -> UserError:
    return UserError(
        f"{file.name}, line {line_number}: {problem}. Fix that line, and run the command again."
    )
