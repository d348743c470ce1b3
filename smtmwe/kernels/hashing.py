"""64-bit hashing that gives the same values in kernels, in NumPy and on every machine."""

from collections.abc import Iterable
from hashlib import blake2b
from typing import Any

import numpy as np

from smtmwe.kernels.arrays import Int64Array
from smtmwe.kernels.decorators import compile_inline

HASH_SEED = 0x243F6A8885A308D3
_GOLDEN_RATIO_MULTIPLIER = -0x61C8864680B583EB
"""2**64 divided by the golden ratio, as a signed 64-bit integer."""
_LOW_32_BITS_MASK = 0xFFFFFFFF


@compile_inline
def mix_hash(running_hash: Any, value: Any) -> Any:
    """Return the hash of `value` appended to `running_hash`, which starts as HASH_SEED.

    Both are int64 scalars or arrays.
    """
    product = (running_hash ^ value) * _GOLDEN_RATIO_MULTIPLIER
    return (product ^ ((product >> 32) & _LOW_32_BITS_MASK)) * _GOLDEN_RATIO_MULTIPLIER


@compile_inline
def get_hash_slot(key: int, slot_count: int) -> int:
    """Return the first slot to probe for the hash `key`. `slot_count` must be below 2**31."""
    return (((key >> 32) & _LOW_32_BITS_MASK) * slot_count) >> 32


@compile_inline
def get_next_slot(slot: int, slot_count: int) -> int:
    """Return the slot after `slot` in linear probing of a table with `slot_count` slots."""
    return slot + 1 if slot + 1 < slot_count else 0


def hash_strings(strings: Iterable[str]) -> Int64Array:
    """Return a hash of each of `strings`.

    Stored phrase tables are sorted by these hashes, so they must never change.
    """
    digests = b"".join([blake2b(string.encode(), digest_size=8).digest() for string in strings])
    return np.frombuffer(digests, "<i8").astype(np.int64)
