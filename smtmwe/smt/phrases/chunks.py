"""Processes large phrase tables in chunks of rows, and spills the result to disk."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from smtmwe.kernels.arrays import Array, Float32Array, Int64Array, compute_sort_order
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus
from smtmwe.workflow.spill_buffer import concatenate_columns

type TableColumns = dict[str, Array]
"""Rows of a phrase table as arrays by name. It has at least the keys of `get_table_columns`."""

_CHUNK_ROW_COUNT = 1 << 18
_MAX_IN_MEMORY_ROWS = 1 << 23


def iterate_row_chunks(*tables: PhraseTable) -> Iterator[tuple[Int64Array, ...]]:
    """Split the source keys into ranges, and yield for each range the rows of each of `tables`.

    All rows of one source phrase are in the same chunk.
    """
    sampled_keys = [table.source_keys[_CHUNK_ROW_COUNT::_CHUNK_ROW_COUNT] for table in tables]
    boundary_keys = np.unique(np.concatenate(sampled_keys))
    row_ranges_by_table = [
        pairwise([0, *np.searchsorted(table.source_keys, boundary_keys), len(table)])
        for table in tables
    ]
    for row_ranges in zip(*row_ranges_by_table, strict=True):
        yield tuple(np.arange(start, end) for start, end in row_ranges)


def should_spill_to_disk(row_count: int) -> bool:
    """Return whether a table of `row_count` rows is too large to build in memory."""
    return row_count > _MAX_IN_MEMORY_ROWS


def get_table_columns(table: PhraseTable, rows: Array) -> TableColumns:
    """Return a copy of each per-pair array of `table`, restricted to `rows`."""
    return {
        "source_keys": table.source_keys[rows],
        "source_starts": table.sources.starts[rows],
        "source_lengths": table.sources.lengths[rows],
        "target_starts": table.targets.starts[rows],
        "target_lengths": table.targets.lengths[rows],
        "scores": table.scores[rows],
        "reordering_indices": table.reordering_indices[rows],
    }


def build_table_from_columns(
    source: TokenizedCorpus | SpanArray,
    target: TokenizedCorpus | SpanArray,
    reordering_log_probs: Float32Array,
    columns: TableColumns,
) -> PhraseTable:
    """Return the table whose rows are `columns`, which must be sorted by source key.

    The columns index the tokens of `source` and `target`, and the rows of `reordering_log_probs`.
    """
    return PhraseTable(
        source_keys=columns["source_keys"],
        sources=SpanArray(
            source.vocabulary, source.word_ids, columns["source_starts"], columns["source_lengths"]
        ),
        targets=SpanArray(
            target.vocabulary, target.word_ids, columns["target_starts"], columns["target_lengths"]
        ),
        scores=columns["scores"],
        reordering_log_probs=reordering_log_probs,
        reordering_indices=columns["reordering_indices"],
    )


def rebuild_table(
    table: PhraseTable, chunks: Iterable[TableColumns], max_row_count: int
) -> PhraseTable:
    """Return `table` with its rows replaced by those of `chunks`, which are in source key order.

    `max_row_count` bounds the size of the result, and decides whether it is spilled to disk.
    """
    columns = concatenate_columns(chunks, should_spill_to_disk(max_row_count))
    return build_table_from_columns(
        table.sources, table.targets, table.reordering_log_probs, columns
    )


def sort_table(table: PhraseTable) -> PhraseTable:
    """Return `table.sort_by_source_key()`, computed in chunks so that any size fits in memory."""
    chunk_count = 1 + len(table) // _CHUNK_ROW_COUNT
    row_chunks = np.array_split(compute_sort_order(table.source_keys), chunk_count)
    chunks = (get_table_columns(table, rows) for rows in row_chunks)
    return rebuild_table(table, chunks, len(table))
