"""Arrays that grow by appending, in memory or on disk."""

import tempfile
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from smtmwe.kernels.arrays import Array, Int64Array, compute_offsets
from smtmwe.workflow import checkpoint


class SpillBuffer:
    """Collects the rows of one array."""

    def __init__(self, on_disk: bool) -> None:
        """With `on_disk`, use an anonymous file, which is freed even if the process is killed."""
        self._chunks: list[Array] = []
        """On disk, these are empty, and only record the dtype and the shape of a row."""
        directory = checkpoint.get_spill_directory()
        self._file = tempfile.TemporaryFile(dir=directory) if on_disk else None  # noqa: SIM115

    def append(self, rows: Array) -> None:
        """Add `rows`, which must have the same dtype and row shape in every call."""
        if self._file:
            self._file.write(np.ascontiguousarray(rows).reshape(-1).view(np.uint8).data)
            self._chunks.append(rows[:0].copy())
        else:
            self._chunks.append(rows)

    def to_array(self) -> Array:
        """Return all rows, memory-mapped if they are on disk.

        Call this only once, after at least one call of `append`.
        """
        chunks = self._chunks
        self._chunks = []
        if not self._file:
            return np.concatenate(chunks)
        empty_chunk = chunks[0]
        with self._file:
            if not self._file.tell():  # An empty file cannot be mapped.
                return empty_chunk
            self._file.flush()
            mapped_values = np.memmap(self._file, empty_chunk.dtype, mode="c")
        return np.asarray(mapped_values).reshape(-1, *empty_chunk.shape[1:])


def concatenate_columns(chunks: Iterable[dict[str, Array]], on_disk: bool) -> dict[str, Array]:
    """Return the concatenation of the `chunks`' arrays for each column name.

    With `on_disk`, the results are memory-mapped from temporary files.
    """
    buffers_by_name: dict[str, SpillBuffer] = defaultdict(lambda: SpillBuffer(on_disk))
    for chunk in chunks:
        for name, values in chunk.items():
            buffers_by_name[name].append(values)
    return {name: buffer.to_array() for name, buffer in buffers_by_name.items()}


def partition_by_key(rows: Array, keys: Int64Array, bit_count: int) -> list[Any]:
    """Split `rows` into 2**`bit_count` arrays by the highest bits of their `keys`.

    The array with the lowest keys comes first, and rows keep their order within each array.
    `bit_count` is at most 8.
    """
    signed_prefixes = keys >> (64 - bit_count)
    shard_ids = (signed_prefixes + (1 << (bit_count - 1))).astype(np.uint8)
    shard_offsets = compute_offsets(np.bincount(shard_ids, minlength=1 << bit_count))
    sorted_rows = rows.take(np.argsort(shard_ids, kind="stable"))
    return np.split(sorted_rows, shard_offsets[1:-1])
