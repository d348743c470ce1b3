"""A binary max-heap of int64 entries: a fixed-point score in the high bits, an index in the low."""

from smtmwe.kernels.arrays import Int64Array
from smtmwe.kernels.decorators import compile_inline

_INDEX_BITS = 26
MAX_HEAP_ITEMS = 1 << _INDEX_BITS
_FIXED_POINT_SCALE = float(1 << 18)
_MAX_FIXED_POINT_SCORE = float((1 << (63 - _INDEX_BITS)) - 1)


@compile_inline
def pack_heap_entry(score: float, item_index: int) -> int:
    """Return an entry that sorts by `score`, and by the lowest `item_index` on a tie.

    The score has a resolution of 4e-6, and is clipped at about ±500,000.
    """
    scaled_score = score * _FIXED_POINT_SCALE
    fixed_point_score = int(min(max(scaled_score, -_MAX_FIXED_POINT_SCORE), _MAX_FIXED_POINT_SCORE))
    return fixed_point_score << _INDEX_BITS | (MAX_HEAP_ITEMS - 1 - item_index)


@compile_inline
def unpack_item_index(entry: int) -> int:
    """Return the item index that `entry` was packed from."""
    return MAX_HEAP_ITEMS - 1 - (entry & (MAX_HEAP_ITEMS - 1))


@compile_inline
def sift_down(heap: Int64Array, size: int, position: int, entry: int) -> None:
    """Replace `heap[position]` by `entry`, and restore the order below it in `heap[:size]`."""
    child = 2 * position + 1
    while child < size:
        child += child + 1 < size and heap[child + 1] > heap[child]  # Select the larger child.
        if heap[child] <= entry:
            break
        heap[position] = heap[child]
        position = child
        child = 2 * child + 1
    heap[position] = entry


@compile_inline
def build_heap(heap: Int64Array, size: int) -> None:
    """Put the entries `heap[:size]` in heap order."""
    for position in range(size // 2 - 1, -1, -1):
        sift_down(heap, size, position, heap[position])


@compile_inline
def push_heap_entry(heap: Int64Array, size: int, entry: int) -> int:
    """Add `entry` to `heap[:size]`, and return the new size."""
    position = size
    while position > 0 and heap[(position - 1) >> 1] < entry:
        parent = (position - 1) >> 1
        heap[position] = heap[parent]
        position = parent
    heap[position] = entry
    return size + 1


@compile_inline
def remove_top_entry(heap: Int64Array, size: int) -> int:
    """Remove the largest entry from `heap[:size]`, and return the new size."""
    sift_down(heap, size - 1, 0, heap[size - 1])
    return size - 1
