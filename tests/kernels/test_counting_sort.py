"""Counting sort and pair ids, compared with sorting by comparison."""

import numpy as np
import pytest

from smtmwe.kernels.arrays import find_indices
from smtmwe.kernels.counting_sort import assign_pair_ids, compute_counting_sort_order

ID_COUNT = 9


def generate_id_pairs(seed):
    """Return random left and right ids, with shape (2, 10 * `seed`)."""
    return np.random.default_rng(seed).integers(ID_COUNT, size=(2, 10 * seed)).astype(np.int32)


def hash_id_pairs(left_ids, right_ids):
    return (left_ids * ID_COUNT + right_ids) * np.int64(0x1234567891234567)


@pytest.mark.parametrize("seed", range(10))
def test_counting_sort_order_equals_numpy_stable_argsort(seed):
    ids, _ = generate_id_pairs(seed)
    expected = np.argsort(ids, kind="stable")
    assert compute_counting_sort_order(ids, ID_COUNT).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(10))
def test_pair_ids_lead_to_first_occurrence_of_each_pair(seed):
    left_ids, right_ids = generate_id_pairs(seed)
    keys = hash_id_pairs(left_ids, right_ids)
    pair_ids, first_indices = assign_pair_ids(left_ids, right_ids)
    assert first_indices[pair_ids].tolist() == find_indices(keys, keys).tolist()
