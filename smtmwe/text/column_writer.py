"""Writing large text files of words and numbers, such as ARPA files and phrase tables."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Array, Int32Array, Int64Array, view_as_int64
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.parallel import stream_in_parallel
from smtmwe.text.number_format import format_numbers
from smtmwe.text.tokenized_corpus import SpanArray

_ROWS_PER_BLOCK = 1 << 14
"""The number of rows that one thread renders at a time."""
_BUFFER_BYTES = 1 << 20
"""An output buffer takes no further row once it holds this many bytes."""
_PADDING_BYTES = 16
"""Words are copied in units of this size, with whatever follows them, which avoids branches.

Both the byte pool and the output buffer therefore need this much padding.
"""


class EncodedCells(NamedTuple):
    """The cells of one column, as spans of word ids over a UTF-8 vocabulary."""

    byte_pool: Int64Array
    """The vocabulary, with a space after each word, as a `view_as_int64` view."""
    byte_offsets: Int64Array
    """Shape (vocabulary size + 1,): where each word starts in `byte_pool`."""
    word_ids: Int32Array
    starts: Int32Array
    """Shape (rows,): the index in `word_ids` of each cell's first word."""
    lengths: Int32Array
    """Shape (rows,): the number of words in each cell."""
    max_word_bytes: int
    """The size of the longest word, including its space."""


class OutputColumn(NamedTuple):
    """One column of a text file, which is encoded a block of rows at a time."""

    row_count: int
    encode_cells: Callable[[slice], EncodedCells]
    """Returns the cells of a slice of rows."""


class EncodedVocabulary:
    """A vocabulary that is encoded as UTF-8 once, and shared by all blocks of a column."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        padded_text = " ".join([*vocabulary, ""]) + "\0" * _PADDING_BYTES
        byte_pool = np.frombuffer(bytearray(padded_text, "utf-8"), np.uint8)
        self._byte_pool = view_as_int64(byte_pool)
        self._byte_offsets = np.concatenate([[0], np.flatnonzero(byte_pool == ord(" ")) + 1])
        self._max_word_bytes = _compute_max_word_bytes(self._byte_offsets)

    def encode_cells(
        self, word_ids: Int32Array, starts: Int32Array, lengths: Int32Array
    ) -> EncodedCells:
        """Return cells in which row `i` is the `lengths[i]` words from `word_ids[starts[i]]`."""
        return EncodedCells(
            byte_pool=self._byte_pool,
            byte_offsets=self._byte_offsets,
            word_ids=word_ids,
            starts=starts,
            lengths=lengths,
            max_word_bytes=self._max_word_bytes,
        )


def create_phrase_column(phrases: SpanArray) -> OutputColumn:
    """Return a column with one row for each of `phrases`."""
    vocabulary = EncodedVocabulary(phrases.vocabulary)

    def encode_cells(rows: slice) -> EncodedCells:
        return vocabulary.encode_cells(
            phrases.word_ids, phrases.starts[rows], phrases.lengths[rows]
        )

    return OutputColumn(len(phrases), encode_cells)


def create_number_column(row_count: int, get_values: Callable[[slice], Array]) -> OutputColumn:
    """Return a column of `row_count` rows of numbers, written with seven significant digits.

    `get_values` returns the finite numbers of a slice of rows, with shape (rows, numbers per row).
    """

    def encode_cells(rows: slice) -> EncodedCells:
        byte_pool, byte_offsets = format_numbers(get_values(rows), _PADDING_BYTES)
        # All numbers of a row count as one word, whose id is the index of the row.
        row_indices = np.arange(len(byte_offsets) - 1, dtype=np.int32)
        return EncodedCells(
            byte_pool=view_as_int64(byte_pool),
            byte_offsets=byte_offsets,
            word_ids=row_indices,
            starts=row_indices,
            lengths=np.ones_like(row_indices),
            max_word_bytes=_compute_max_word_bytes(byte_offsets),
        )

    return OutputColumn(row_count, encode_cells)


def render_columns(columns: Sequence[OutputColumn], separator: str) -> Iterator[bytes]:
    """Yield the rows of `columns` as lines of UTF-8, in blocks that are rendered in parallel.

    `separator` goes between the cells of a row, and has at most eight bytes.
    """
    terminators = [separator.encode()] * (len(columns) - 1) + [b"\n"]
    packed_terminators = np.array(
        [(int.from_bytes(terminator, "little"), len(terminator)) for terminator in terminators]
    )

    def render_block(first_row: int) -> bytes:
        rows = slice(first_row, first_row + _ROWS_PER_BLOCK)
        block_columns = tuple(column.encode_cells(rows) for column in columns)
        max_row_bytes = sum(
            int(cells.lengths.max()) * cells.max_word_bytes + _PADDING_BYTES
            for cells in block_columns
        )
        filled_buffers = []
        row = 0
        while row < len(block_columns[0].starts):
            buffer = np.empty(_BUFFER_BYTES + max_row_bytes + _PADDING_BYTES, np.uint8)
            row, byte_count = _write_rows(
                block_columns, packed_terminators, row, view_as_int64(buffer)
            )
            filled_buffers.append(buffer[:byte_count].data)
        return b"".join(filled_buffers)

    return stream_in_parallel(render_block, range(0, columns[0].row_count, _ROWS_PER_BLOCK))


def _compute_max_word_bytes(byte_offsets: Int64Array) -> int:
    return int(np.diff(byte_offsets).max(initial=0))


@compile_inline
def _write_cell(cells: EncodedCells, row: int, output: Int64Array, offset: int) -> int:
    """Write the cell of `row` at the byte `offset`. Return the offset where its last word ends."""
    start = cells.starts[row]
    length = cells.lengths[row]
    # Unsigned indices spare Numba the check for negative ones.
    for token_index in range(start, start + length):
        word_id = np.uint32(cells.word_ids[np.uint32(token_index)])
        word_offset = cells.byte_offsets[word_id]
        word_bytes = cells.byte_offsets[word_id + 1] - word_offset
        for i in range(0, word_bytes, _PADDING_BYTES):
            output[np.uint64(offset + i)] = cells.byte_pool[np.uint64(word_offset + i)]
            output[np.uint64(offset + i + 8)] = cells.byte_pool[np.uint64(word_offset + i + 8)]
        offset += word_bytes
    return int(offset - (length > 0))  # Without the space after the last word.


@kernel
def _write_rows(
    columns: tuple[EncodedCells, ...], terminators: Int64Array, row: int, output: Int64Array
) -> tuple[int, int]:
    """Write rows from `row` on until `output` is full. Return the next row and the byte count.

    `terminators` has shape (columns, 2): the bytes after a cell as one integer, and their count.
    """
    offset = 0
    while row < len(columns[0].starts) and offset < _BUFFER_BYTES:
        for column_index in range(len(columns)):
            offset = _write_cell(columns[column_index], row, output, offset)
            output[offset] = terminators[column_index, 0]
            offset += terminators[column_index, 1]
        row += 1
    return row, offset
