"""Reading compressed arrays, whole and in ranges."""

import numpy as np
import pytest

from smtmwe.storage.compression import CompressedArray


@pytest.mark.parametrize("element_count", [0, 1, 63, 64, 1000])
def test_any_range_of_compressed_array_equals_original(element_count):
    rng = np.random.default_rng(element_count)
    values = rng.integers(-9, 900, element_count).astype(np.int32)
    compressed_array = CompressedArray.from_array(values, block_bytes=256)
    assert compressed_array.decompress_all().tolist() == values.tolist()
    for start, end in np.sort(rng.integers(element_count + 1, size=(200, 2))).tolist():
        assert compressed_array.read_range(start, end).tolist() == values[start:end].tolist()
