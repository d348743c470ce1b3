"""Type aliases for NumPy arrays, and operations on flat and ragged arrays.

A ragged array is a flat array with `offsets`: segment `i` is `offsets[i]:offsets[i + 1]`.
All arrays here are one-dimensional, unless a function says otherwise.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Int32Array = NDArray[np.int32]
type Int64Array = NDArray[np.int64]
type Float32Array = NDArray[np.float32]
type Float64Array = NDArray[np.float64]
type UInt8Array = NDArray[np.uint8]
type BoolArray = NDArray[np.bool_]
type RecordArray = Any
"""A structured array or one of its rows. Kernels read the fields as attributes."""

MISSING = -1
"""The index or id of something that is absent."""
_MIN_PACKED_SORT_KEYS = 2000


def view_as_int64(data: UInt8Array) -> Int64Array:
    """Return a view of `data` whose element `i` is the little-endian integer `data[i:i + 8]`."""
    return np.ndarray((len(data) - 7,), "<i8", data, strides=(1,))


def compute_offsets(lengths: Array) -> Int64Array:
    """Return the start of each consecutive segment with these `lengths`, and then the total."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:], dtype=np.int64)
    return offsets


def pack_id_pairs(first_ids: Array, second_ids: Array) -> Int64Array:
    """Return one key for each pair of 32-bit ids. Keys sort by `first_ids`, then `second_ids`."""
    return first_ids * np.int64(2**32) + second_ids


def concatenate_ranges(starts: Array, lengths: Array) -> Int64Array:
    """Return the concatenation of `range(start, start + length)` for `starts` and `lengths`."""
    offsets = compute_offsets(lengths)
    return np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])


def get_segment_ids(offsets: Int64Array) -> Int32Array:
    """Return the index of the segment of each element in a ragged array with `offsets`."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def count_ids(ids: Array, id_count: int) -> Int64Array:
    """Return how often each of `range(id_count)` occurs in `ids`.

    Unlike `np.bincount`, this makes no 64-bit copy of `ids`.
    """
    counts = np.zeros(id_count, np.int64)
    np.add.at(counts, ids, 1)
    return counts


def quantize_values(values: Array, steps_per_unit: int = 32) -> Float32Array:
    """Return `values`, of any shape, rounded to multiples of 1 / `steps_per_unit`.

    `steps_per_unit` is a power of two, so the low bits become zero and the result compresses well.
    """
    scale = np.float32(steps_per_unit)
    rounded_values: Array = np.round(values * scale) / scale
    return rounded_values.astype(np.float32)


def find_run_offsets(sorted_values: Array) -> Int64Array:
    """Return the offsets of the runs of equal values in `sorted_values`."""
    is_boundary = np.ones(len(sorted_values) + 1, np.bool_)
    is_boundary[1:-1] = sorted_values[1:] != sorted_values[:-1]
    return np.flatnonzero(is_boundary)


def sum_segments(values: Array, offsets: Int64Array) -> Array:
    """Return the sum of each segment of `values` that `offsets` delimits, and 0 if it is empty."""
    prefix_sums = np.zeros(len(values) + 1, np.result_type(values, np.int64))
    np.cumsum(values, out=prefix_sums[1:])
    return np.diff(prefix_sums[offsets])


def compute_sort_order(keys: Array) -> Int64Array:
    """Return `np.argsort(keys, kind="stable")`, several times as fast for many integers.

    NumPy sorts values far faster than indices, so each index is packed into its key's lowest bits.
    """
    if len(keys) < _MIN_PACKED_SORT_KEYS or keys.dtype.kind != "i":
        return np.argsort(keys, kind="stable")
    min_key = int(keys.min())
    key_bit_count = (int(keys.max()) - min_key).bit_length()
    index_bit_count = len(keys).bit_length()
    dropped_bit_count = max(key_bit_count + index_bit_count - 64, 0)
    packed_keys = np.subtract(keys, min_key, dtype=np.int64).view(np.uint64)
    packed_keys >>= dropped_bit_count
    packed_keys <<= index_bit_count
    packed_keys |= np.arange(len(keys), dtype=np.uint64)
    packed_keys.sort()
    packed_keys &= (1 << index_bit_count) - 1
    order = packed_keys.view(np.int64)
    if not dropped_bit_count:
        return order
    # Keys that differ only in the dropped bits may be out of order. Nearly sorted input sorts fast.
    return order[np.argsort(keys[order], kind="stable")]


def assign_unique_ids(keys: Array) -> tuple[Int32Array, Int64Array]:
    """Number the distinct `keys` from 0, in sorted order.

    Returns:
        The id of each key, and for each id the index of its first occurrence in `keys`.
    """
    if len(keys) and keys.min() >= 0 and (max_key := int(keys.max())) < len(keys):
        # Such small keys can index a table, so they need no sorting.
        first_indices = np.full(max_key + 1, len(keys))
        np.minimum.at(first_indices, keys, np.arange(len(keys)))
        is_present = first_indices < len(keys)
        ids_by_key = np.cumsum(is_present, dtype=np.int32) - 1
        return ids_by_key[keys], first_indices[is_present]
    order = compute_sort_order(keys)
    run_offsets = find_run_offsets(keys[order])
    ids = np.empty(len(keys), np.int32)
    ids[order] = get_segment_ids(run_offsets)
    return ids, order[run_offsets[:-1]]


def find_sorted_indices(sorted_keys: Array, query_keys: Array) -> Int64Array:
    """Return the first index in `sorted_keys` of each of `query_keys`, or MISSING."""
    if not len(sorted_keys):
        return np.full(len(query_keys), MISSING, np.int64)
    indices = np.minimum(np.searchsorted(sorted_keys, query_keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[indices] == query_keys, indices, MISSING)


def find_indices(keys: Array, query_keys: Array) -> Int64Array:
    """Return the first index in the unsorted `keys` of each of `query_keys`, or MISSING."""
    ids, first_indices = assign_unique_ids(np.concatenate([keys, query_keys]))
    indices = first_indices[ids[len(keys) :]]
    return np.where(indices < len(keys), indices, MISSING)
