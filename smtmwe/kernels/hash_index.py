"""Looking up many 64-bit hashes at once, most of them with a single probe."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import MISSING, Int32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import get_hash_slot, get_next_slot

_SLOTS_PER_KEY = 3


class HashIndex(NamedTuple):
    """An array of hashes, and a linear-probing hash table of their indices."""

    keys: Int64Array
    slots: Int32Array
    """Each slot holds an index into `keys`, or MISSING."""

    @classmethod
    def from_keys(cls, keys: Int64Array) -> HashIndex:
        """Return an index of `keys`, which may have duplicates."""
        hash_index = cls(keys, np.full(_SLOTS_PER_KEY * len(keys) + 1, MISSING, np.int32))
        _insert_keys(hash_index)
        return hash_index

    def lookup_keys(self, query_keys: Int64Array) -> Int32Array:
        """Return the first index in `keys` of each of `query_keys`, or MISSING."""
        key_indices = np.empty(len(query_keys), np.int32)
        _fill_key_indices(self, query_keys, key_indices)
        return key_indices


@compile_inline
def _find_slot(hash_index: HashIndex, key: int) -> int:
    """Return the slot that holds `key`, or else the empty slot where it belongs."""
    slots = hash_index.slots
    slot = get_hash_slot(key, len(slots))
    while slots[slot] != MISSING and hash_index.keys[slots[slot]] != key:
        slot = get_next_slot(slot, len(slots))
    return slot


@kernel
def _insert_keys(hash_index: HashIndex) -> None:
    """Insert the keys in reverse order, so that the first of equal keys remains."""
    for key_index in range(len(hash_index.keys) - 1, -1, -1):
        hash_index.slots[_find_slot(hash_index, hash_index.keys[key_index])] = key_index


@kernel
def _fill_key_indices(
    hash_index: HashIndex, query_keys: Int64Array, key_indices: Int32Array
) -> None:
    for query_index, key in enumerate(query_keys):
        key_indices[query_index] = hash_index.slots[_find_slot(hash_index, key)]
