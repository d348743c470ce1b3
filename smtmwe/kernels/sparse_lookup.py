"""Reading many entries of a sparse matrix, in time linear in the queries and their rows."""

from typing import Any

import numpy as np

from smtmwe.kernels.arrays import MISSING, Array, Int32Array, Int64Array
from smtmwe.kernels.decorators import kernel


def lookup_sparse_entries(
    matrix: Any, query_offsets: Int64Array, query_columns: Int32Array
) -> Int64Array:
    """Return the entry of `matrix` for each query, or 0 where it stores none.

    SciPy's indexing would scan a whole row for each query, if the queries are few or the columns
    are unsorted.

    Args:
        matrix: A SciPy CSR array of int64 values, with no duplicate entries.
        query_offsets: Shape (row_count + 1,). The queries `query_offsets[r]:query_offsets[r + 1]`
            are in row `r`.
        query_columns: Shape (query_count,). The column of each query.
    """
    latest_entry_indices = np.full(matrix.shape[1], MISSING, matrix.indptr.dtype)
    entries = np.empty(len(query_columns), np.int64)
    _gather_entries(
        matrix.indptr,
        matrix.indices,
        matrix.data,
        query_offsets,
        query_columns,
        latest_entry_indices,
        entries,
    )
    return entries


@kernel
def _gather_entries(
    row_offsets: Array,
    columns: Array,
    values: Int64Array,
    query_offsets: Int64Array,
    query_columns: Int32Array,
    latest_entry_indices: Array,
    entries: Int64Array,
) -> None:
    """Fill `entries`, one row of the matrix at a time.

    `latest_entry_indices` holds the index in `values` of each column's latest entry. An index from
    an earlier row is below the current row's start, so the array never needs to be cleared.
    """
    for row in range(len(query_offsets) - 1):
        if query_offsets[row] == query_offsets[row + 1]:
            continue
        row_start = row_offsets[row]
        for entry_index in range(row_start, row_offsets[row + 1]):
            latest_entry_indices[columns[entry_index]] = entry_index
        for query_index in range(query_offsets[row], query_offsets[row + 1]):
            entry_index = latest_entry_indices[query_columns[query_index]]
            entries[query_index] = values[entry_index] if entry_index >= row_start else 0
