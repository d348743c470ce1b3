"""Lookups in a sparse matrix, compared with indexing of a dense one."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from smtmwe.kernels.arrays import compute_offsets, get_segment_ids
from smtmwe.kernels.sparse_lookup import lookup_sparse_entries


@pytest.mark.parametrize("density", [0, 0.2, 1])
def test_sparse_entries_equal_dense_entries(density):
    rng = np.random.default_rng(0)
    row_count, column_count = shape = (30, 8)
    dense_matrix = rng.integers(1, 100, shape) * (rng.random(shape) < density)
    query_offsets = compute_offsets(rng.integers(0, 6, row_count))
    query_columns = rng.integers(0, column_count, query_offsets[-1], np.int32)
    expected = dense_matrix[get_segment_ids(query_offsets), query_columns]
    actual = lookup_sparse_entries(csr_array(dense_matrix), query_offsets, query_columns)
    assert actual.tolist() == expected.tolist()
