"""Interning: assigning consecutive integer ids to words, in order of first occurrence."""

from collections.abc import Iterable

import numpy as np

from smtmwe.kernels.arrays import Int32Array, Int64Array, UInt8Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import HASH_SEED, get_hash_slot, get_next_slot, mix_hash

NEWLINE_BYTE = ord("\n")
_SPACE_BYTE = ord(" ")
_SEPARATOR_BYTES = tuple(b" \n\t\r")
_FNV_PRIME = 1099511628211


def intern_words(words: Iterable[str], id_by_word: dict[str, int]) -> Int32Array:
    """Return the id of each of `words` in `id_by_word`, to which new words are added."""
    return np.array([id_by_word.setdefault(word, len(id_by_word)) for word in words], np.int32)


def intern_text(text: str) -> tuple[list[str], Int32Array, Int64Array]:
    """Split the lines of `text` into tokens at spaces, tabs and carriage returns.

    Return the vocabulary, the word ids with shape (tokens,), and the token offsets of the lines
    with shape (lines + 1,).
    """
    missing_newline = "\n" if text and not text.endswith("\n") else ""
    text_bytes = np.frombuffer(bytearray(text + missing_newline, "utf-8"), np.uint8)
    line_count = text.count("\n") + len(missing_newline)
    max_token_count = int(np.count_nonzero(text_bytes <= _SPACE_BYTE))
    word_ids = np.empty(max_token_count, np.int32)
    line_offsets = np.zeros(line_count + 1, np.int64)
    pool = np.empty(len(text_bytes), np.uint8)
    pool_offsets = np.zeros(max_token_count + 1, np.int64)
    slots = np.zeros(max_token_count + max_token_count // 4 + 1, np.int32)  # At most 80% full.
    pool_size = _intern_bytes(text_bytes, slots, pool, pool_offsets, word_ids, line_offsets)
    vocabulary = pool[:pool_size].tobytes().decode().split("\n")[:-1]
    return vocabulary, word_ids[: line_offsets[-1]], line_offsets


@compile_inline
def _matches_pool_word(pool: UInt8Array, pool_offset: int, word: UInt8Array) -> bool:
    """Return whether the newline-terminated word at `pool_offset` equals `word`."""
    for i in range(len(word)):
        if pool[pool_offset + i] != word[i]:
            return False
    return bool(pool[pool_offset + len(word)] == NEWLINE_BYTE)


@kernel
def _intern_bytes(
    text_bytes: UInt8Array,
    slots: Int32Array,
    pool: UInt8Array,
    pool_offsets: Int64Array,
    word_ids: Int32Array,
    line_offsets: Int64Array,
) -> int:
    """Fill `word_ids` and `line_offsets` from `text_bytes`. Return the bytes used in `pool`.

    Each distinct word is appended to `pool` with a newline, at `pool_offsets[word id]`. `slots` is
    a hash table with linear probing, whose entries are word id + 1, or 0 if empty.
    """
    token_count = 0
    vocabulary_size = 0
    line_count = 0
    word_start = 0
    word_hash = HASH_SEED
    for byte_offset in range(len(text_bytes)):
        byte = text_bytes[byte_offset]
        if byte > _SPACE_BYTE or byte not in _SEPARATOR_BYTES:
            word_hash = word_hash * _FNV_PRIME + byte
            continue
        if byte_offset > word_start:
            word = text_bytes[word_start:byte_offset]
            slot = get_hash_slot(mix_hash(word_hash, len(word)), len(slots))
            while slots[slot] and not _matches_pool_word(pool, pool_offsets[slots[slot] - 1], word):
                slot = get_next_slot(slot, len(slots))
            if not slots[slot]:
                pool_size = pool_offsets[vocabulary_size]
                for i in range(len(word)):
                    pool[pool_size + i] = word[i]
                pool[pool_size + len(word)] = NEWLINE_BYTE
                vocabulary_size += 1
                pool_offsets[vocabulary_size] = pool_size + len(word) + 1
                slots[slot] = vocabulary_size
            word_ids[token_count] = slots[slot] - 1
            token_count += 1
        word_start = byte_offset + 1
        word_hash = HASH_SEED
        if byte == NEWLINE_BYTE:
            line_count += 1
            line_offsets[line_count] = token_count
    return int(pool_offsets[vocabulary_size])
