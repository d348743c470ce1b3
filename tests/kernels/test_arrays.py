"""Array operations, compared with NumPy's."""

import numpy as np
import pytest

from smtmwe.kernels.arrays import assign_unique_ids, compute_sort_order


@pytest.mark.parametrize(("min_key", "key_limit"), [(0, 1), (0, 40), (-5, 40), (0, 2**62)])
def test_unique_ids_equal_numpy_unique(min_key, key_limit):
    keys = np.random.default_rng(key_limit).integers(min_key, key_limit, 60)
    _, expected_first_indices, expected_ids = np.unique(
        keys, return_index=True, return_inverse=True
    )
    actual_ids, actual_first_indices = assign_unique_ids(keys)
    assert actual_ids.tolist() == expected_ids.tolist()
    assert actual_first_indices.tolist() == expected_first_indices.tolist()


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("key_count", [0, 50, 5000])
def test_sort_order_equals_numpy_stable_argsort(dtype, key_count):
    rng = np.random.default_rng(key_count)
    limits = np.iinfo(dtype)
    distant_keys = rng.integers(limits.min, limits.max - 3, 20, dtype)
    keys = rng.choice(distant_keys, key_count) + rng.integers(0, 3, key_count, dtype)
    expected = np.argsort(keys, kind="stable")
    assert compute_sort_order(keys).tolist() == expected.tolist()
