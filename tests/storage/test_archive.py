"""Saving, compressing, verifying and loading archives."""

import gc
import json
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Array, Int32Array, Int64Array
from smtmwe.storage import archive


@dataclass(frozen=True)
class NestedRecord:
    values: Int32Array
    scores_by_name: dict[str, list[float]]
    child: NestedRecord | None = None


@dataclass
class CompressibleRecord:
    large_array: Array
    small_array: Array
    words: list[str]


@pytest.fixture
def compressible_record():
    large_array = np.arange(600_000, dtype=np.float32).reshape(-1, 4)
    return CompressibleRecord(large_array, small_array=np.arange(3), words=["ā"] * 99_000)


@pytest.fixture
def compressed_directory(compressible_record, tmp_path):
    archive.save_value(compressible_record, tmp_path / "uncompressed")
    archive.compress_archive(tmp_path / "uncompressed", tmp_path / "compressed")
    return tmp_path / "compressed"


def find_largest_array_file(directory):
    return max(directory.rglob("*.npy"), key=lambda path: path.stat().st_size)


def test_nested_dataclass_round_trips(tmp_path):
    child = NestedRecord(np.arange(2, dtype=np.int32), {"ā\n": [0.5]})
    archive.save_value(NestedRecord(np.zeros(0, np.int32), {}, child), tmp_path)
    actual = archive.load_verified_value(NestedRecord, tmp_path)
    assert actual.child.values.tolist() == [0, 1]
    assert actual.child.scores_by_name == {"ā\n": [0.5]}


def test_newer_format_version_is_rejected(tmp_path):
    (tmp_path / "value.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match="Upgrade"):
        archive.load_value(NestedRecord, tmp_path)


@pytest.mark.parametrize(
    "value_type", [tuple[str, Int32Array], Int32Array | NestedRecord, set[int]]
)
def test_type_that_would_load_incorrectly_is_rejected(tmp_path, value_type):
    archive.save_value(("name", np.zeros(2, np.int32)), tmp_path)
    with pytest.raises(TypeError, match="cannot hold"):
        archive.load_value(value_type, tmp_path)


def test_compressed_archive_round_trips(compressible_record, compressed_directory):
    actual = archive.load_verified_value(CompressibleRecord, compressed_directory)
    assert np.array_equal(actual.large_array, compressible_record.large_array)
    assert actual.small_array.tolist() == [0, 1, 2]
    assert actual.words == compressible_record.words


def test_compression_shrinks_index_and_large_array(compressible_record, compressed_directory):
    assert (compressed_directory / "value.json").stat().st_size < 99
    largest_file_size = find_largest_array_file(compressed_directory).stat().st_size
    assert largest_file_size < compressible_record.large_array.nbytes / 10


def test_compressed_archive_with_flipped_bit_is_rejected(compressed_directory):
    path = find_largest_array_file(compressed_directory)
    content = bytearray(path.read_bytes())
    content[-1] ^= 1
    path.write_bytes(content)
    with pytest.raises(UserError, match="damaged"):
        archive.load_verified_value(CompressibleRecord, compressed_directory)


def test_concurrent_loads_succeed_when_garbage_collection_switches_threads(tmp_path):
    archive.save_value([np.arange(3)] * 10, tmp_path)

    def load_at_stack_depth(depth):
        if depth:
            return load_at_stack_depth(depth - 1)
        return archive.load_value(list[Int64Array], tmp_path)

    def release_gil(*_):
        time.sleep(0)

    original_thresholds = gc.get_threshold()
    gc.callbacks.append(release_gil)
    gc.set_threshold(5, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            actual = list(pool.map(load_at_stack_depth, range(80)))
    finally:
        gc.set_threshold(*original_thresholds)
        gc.callbacks.remove(release_gil)
    assert np.array_equal(actual, np.tile(np.arange(3), (80, 10, 1)))


@pytest.mark.parametrize(
    "value", [CompressibleRecord(np.zeros(1), np.zeros(1), []), {"child": None}, ["values"]]
)
def test_archive_of_another_type_is_rejected(tmp_path, value):
    archive.save_value(value, tmp_path)
    with pytest.raises(UserError, match="another kind of model than the expected NestedRecord"):
        archive.load_verified_value(NestedRecord, tmp_path)
