"""Lookups in the hash index, compared with lookups by sorting."""

import numpy as np
import pytest

from smtmwe.kernels.arrays import MISSING, find_indices
from smtmwe.kernels.hash_index import HashIndex


@pytest.fixture(params=range(10))
def keys(request):
    """From 0 to 90 hashes, with duplicates."""
    seed = request.param
    left_ids, right_ids = np.random.default_rng(seed).integers(9, size=(2, 10 * seed))
    return (left_ids * 9 + right_ids) * np.int64(0x1234567891234567)


def test_lookup_returns_first_index_of_each_key(keys):
    actual = HashIndex.from_keys(keys).lookup_keys(keys)
    assert actual.tolist() == find_indices(keys, keys).tolist()


def test_lookup_returns_missing_for_absent_key(keys):
    assert HashIndex.from_keys(keys).lookup_keys(np.array([5])).tolist() == [MISSING]
