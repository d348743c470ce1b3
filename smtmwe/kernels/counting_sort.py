"""Sorting ids, and numbering their distinct pairs, in linear time."""

import numpy as np

from smtmwe.kernels.arrays import MISSING, Int32Array, Int64Array, compute_offsets, count_ids
from smtmwe.kernels.decorators import kernel


def compute_counting_sort_order(ids: Int32Array, id_count: int) -> Int32Array:
    """Return `np.argsort(ids, kind="stable")` for `ids` in `range(id_count)`."""
    order = np.empty(len(ids), np.int32)
    _fill_sort_order(ids, compute_offsets(count_ids(ids, id_count)), order)
    return order


def assign_pair_ids(left_ids: Int32Array, right_ids: Int32Array) -> tuple[Int32Array, Int32Array]:
    """Number the distinct pairs `(left_ids[i], right_ids[i])` by left id, then first occurrence.

    Returns:
        The pair id for each `i`, and for each pair id the first `i` that has it.
    """
    left_id_count = int(left_ids.max(initial=0)) + 1
    right_id_count = int(right_ids.max(initial=0)) + 1
    order = compute_counting_sort_order(left_ids, left_id_count)
    group_ends = np.cumsum(count_ids(left_ids, left_id_count))
    latest_pair_ids = np.full(right_id_count, MISSING, np.int32)
    pair_ids = np.empty(len(left_ids), np.int32)
    first_indices = np.empty(len(left_ids), np.int32)
    pair_count = _fill_pair_ids(
        right_ids, group_ends, order, latest_pair_ids, pair_ids, first_indices
    )
    return pair_ids, first_indices[:pair_count].copy()


@kernel
def _fill_sort_order(ids: Int32Array, next_positions: Int64Array, order: Int32Array) -> None:
    """Fill `order`. `next_positions` starts as each id's offset in it, and is overwritten."""
    for index, element_id in enumerate(ids):
        order[next_positions[element_id]] = index
        next_positions[element_id] += 1


@kernel
def _fill_pair_ids(
    right_ids: Int32Array,
    group_ends: Int64Array,
    order: Int32Array,
    latest_pair_ids: Int32Array,
    pair_ids: Int32Array,
    first_indices: Int32Array,
) -> int:
    """Fill `pair_ids` and `first_indices`, and return the number of distinct pairs.

    Each group in `order` shares one left id. `latest_pair_ids` holds each right id's latest pair,
    so a value below the group's first pair id means that the pair is new.
    """
    pair_count = 0
    group_start = 0
    for group_end in group_ends:
        first_pair_id = pair_count
        for index in order[group_start:group_end]:
            right_id = right_ids[index]
            if latest_pair_ids[right_id] < first_pair_id:
                latest_pair_ids[right_id] = pair_count
                first_indices[pair_count] = index
                pair_count += 1
            pair_ids[index] = latest_pair_ids[right_id]
        group_start = group_end
    return pair_count
