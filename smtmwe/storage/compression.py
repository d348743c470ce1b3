"""Arrays that are compressed in blocks, so that a few rows can be read without the rest."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
from numcodecs import blosc

from smtmwe.kernels.arrays import Array, Int64Array, UInt8Array, compute_offsets
from smtmwe.kernels.parallel import map_in_parallel

blosc.use_threads = False  # With threads, the same array would not always give the same bytes.

_COMPRESSION_LEVEL = 1
_MAX_CACHED_BYTES = 1 << 25
"""The limit on the decompressed blocks that `read_range` caches for each array."""


@dataclass(frozen=True)
class CompressedArray:
    """A flattened array in blocks. Block `i` is `data[offsets[i]:offsets[i + 1]]`, from Blosc."""

    data: UInt8Array
    offsets: Int64Array
    dtype: str
    shape: list[int]
    block_length: int = field(metadata={"stored_as": "block"})
    """The number of elements in each block but the last."""

    @classmethod
    def from_array(cls, array: Array, block_bytes: int = 1 << 20) -> CompressedArray:
        """Return `array` compressed in blocks, each of `block_bytes` before compression."""
        flat_array = np.ascontiguousarray(array).reshape(-1)
        block_length = block_bytes // array.itemsize

        def compress_block(start: int) -> bytes:
            block = flat_array[start : start + block_length]
            return bytes(
                blosc.compress(block, b"zstd", _COMPRESSION_LEVEL, blosc.SHUFFLE, block_bytes)
            )

        blocks = map_in_parallel(compress_block, range(0, len(flat_array), block_length))
        return cls(
            data=np.frombuffer(b"".join(blocks), np.uint8),
            offsets=compute_offsets(np.array([len(block) for block in blocks])),
            dtype=array.dtype.str,
            shape=list(array.shape),
            block_length=block_length,
        )

    def decompress_all(self) -> Array:
        """Return the whole array, in its original shape."""
        array = np.empty(self.shape, self.dtype)
        flat_array = array.reshape(-1)

        def decompress_into_array(block_index: int) -> None:
            start = block_index * self.block_length
            destination = flat_array[start : start + self.block_length]
            blosc.decompress(self._get_compressed_block(block_index), destination)

        map_in_parallel(decompress_into_array, range(len(self.offsets) - 1))
        return array

    def read_range(self, start: int, end: int) -> Array:
        """Return the elements `start:end` of the flattened array. The result may be read-only."""
        if end <= start:
            return np.empty(0, self.dtype)
        first_block_index = start // self.block_length
        last_block_index = (end - 1) // self.block_length
        if first_block_index == last_block_index:
            elements = self._read_cached_block(first_block_index)
        else:
            block_indices = range(first_block_index, last_block_index + 1)
            elements = np.concatenate([self._read_cached_block(index) for index in block_indices])
        block_start = first_block_index * self.block_length
        return elements[start - block_start : end - block_start]

    @cached_property
    def _read_cached_block(self) -> Callable[[int], Array]:
        """`_decompress_block`, with an LRU cache for this array."""
        block_bytes = self.block_length * np.dtype(self.dtype).itemsize
        return lru_cache(maxsize=_MAX_CACHED_BYTES // block_bytes)(self._decompress_block)

    def _decompress_block(self, block_index: int) -> Array:
        return np.frombuffer(blosc.decompress(self._get_compressed_block(block_index)), self.dtype)

    def _get_compressed_block(self, block_index: int) -> UInt8Array:
        return self.data[self.offsets[block_index] : self.offsets[block_index + 1]]


@dataclass(frozen=True)
class CompressedRaggedArray:
    """Rows of any length. Row `i` is the elements `offsets[i]:offsets[i + 1]` of `values`."""

    values: CompressedArray
    offsets: Int64Array

    @classmethod
    def from_arrays(
        cls, values: Array, offsets: Int64Array, block_bytes: int
    ) -> CompressedRaggedArray:
        """Return the rows of `values` that `offsets` delimits, in blocks of `block_bytes`."""
        return cls(CompressedArray.from_array(values, block_bytes), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row_index: int) -> Array:
        start, end = self.offsets[row_index : row_index + 2].tolist()
        return self.values.read_range(start, end)
