"""Looking up whole messages in the translation memory."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import batched
from typing import NamedTuple

import numpy as np

from smtmwe.formats.messages import PLURAL_SEPARATOR, MemoryEntry, Message
from smtmwe.kernels.arrays import Int32Array, Int64Array, compute_offsets, compute_sort_order
from smtmwe.kernels.hashing import hash_strings
from smtmwe.storage.compression import CompressedRaggedArray
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.initial_capitals import copy_initial_capital
from smtmwe.translation.masking.opaque_tags import OPAQUE_TAG_PATTERN
from smtmwe.translation.memory.adaptation import adapt_entry
from smtmwe.translation.results import Origin

_FIELD_SEPARATOR = b"\xff"
"""This byte never occurs in UTF-8."""
_ENTRY_BATCH_SIZE = 50_000
_COMPRESSION_BLOCK_BYTES = 1 << 18

_VARIABLE_OR_TAG_PATTERN = re.compile(
    r"%[-+#.\d$]*(?:\(\w+\))?[hlLz]*[a-zA-Z@]?|\{[^{}]*\}|<[^<>]*>"
)
"""Stored hashes depend on this pattern, so it is part of the format of a run directory."""
_ASCII_NON_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha())
_NON_LETTER_PATTERN = re.compile(r"[\W\d_]+")


class MemoryMatch(NamedTuple):
    """A translation of a whole message from the memory."""

    text: str
    origin: Origin
    """`Origin.MEMORY` or `Origin.ADAPTED`."""


@dataclass(frozen=True)
class ExactMatchIndex:
    """Memory entries as raw text, indexed by a hash of the letters of their sources."""

    source_hashes: Int64Array = field(metadata={"stored_as": "keys"})
    """In ascending order."""
    entry_indices: Int32Array = field(metadata={"stored_as": "rows"})
    """For each hash: the row of its entry in `packed_entries`."""
    packed_entries: CompressedRaggedArray = field(metadata={"stored_as": "texts"})
    """The fields of each entry in UTF-8, joined by `_FIELD_SEPARATOR`."""

    @classmethod
    def from_entries(cls, entries: Iterable[MemoryEntry]) -> ExactMatchIndex:
        """Index `entries`, with their sources in NFC. Those with equal keys keep their order."""
        hash_batches = [np.zeros(0, np.int64)]
        byte_counts: list[int] = []
        packed_bytes = bytearray()
        for batch in batched(entries, _ENTRY_BATCH_SIZE, strict=False):
            sources = [unicodedata.normalize("NFC", entry.source) for entry in batch]
            hash_batches.append(hash_strings(map(_compute_lookup_key, sources)))
            rows = [
                _FIELD_SEPARATOR.join(map(str.encode, (source, entry.target, entry.context)))
                for source, entry in zip(sources, batch, strict=True)
            ]
            byte_counts += map(len, rows)
            packed_bytes += b"".join(rows)
        hashes = np.concatenate(hash_batches)
        order = compute_sort_order(hashes).astype(np.int32)
        packed_entries = CompressedRaggedArray.from_arrays(
            np.frombuffer(packed_bytes, np.uint8),
            compute_offsets(np.array(byte_counts)),
            _COMPRESSION_BLOCK_BYTES,
        )
        return cls(hashes[order], order, packed_entries)

    def find_entries(self, source: str) -> list[MemoryEntry]:
        """Return the entries whose source has the same letters as `source`, outside its codes."""
        # A stored key has the letters of an opaque tag, but none for the tag that it stands for.
        queries = dict.fromkeys([source, OPAQUE_TAG_PATTERN.sub("", source)])
        row_indices: list[int] = []
        for source_hash in hash_strings(map(_compute_lookup_key, queries)):
            start = self.source_hashes.searchsorted(source_hash, "left")
            end = self.source_hashes.searchsorted(source_hash, "right")
            row_indices += self.entry_indices[start:end].tolist()
        return self._read_entries(row_indices)

    def sample_entries(self, max_count: int) -> list[MemoryEntry]:
        """Return up to `max_count` entries, evenly spaced."""
        entry_count = len(self.packed_entries)
        return self._read_entries(range(0, entry_count, 1 + entry_count // max_count))

    def _read_entries(self, row_indices: Iterable[int]) -> list[MemoryEntry]:
        rows = (self.packed_entries[index].tobytes() for index in row_indices)
        return [MemoryEntry(*map(bytes.decode, row.split(_FIELD_SEPARATOR))) for row in rows]


def find_memory_matches(
    message: Message,
    additions_index: ExactMatchIndex,
    training_index: ExactMatchIndex,
    source_language: str,
    target_language: str,
    should_append_key: bool,
) -> Iterator[MemoryMatch]:
    """Yield the exact and adapted matches of `message`, best first.

    Entries are ranked by context, then added before trained, then by frequency. Exact matches
    come first, unless an added entry has the same letters and none of the added ones is exact.
    A trained entry gets the initial capital of `message`, unless both name the same context.

    Args:
        message: The message to look up.
        additions_index: The entries that were added after training, newest first.
        training_index: The entries of the training corpus.
        source_language: The language code of `message`.
        target_language: The language code of the matches.
        should_append_key: Whether an adapted match gets its accelerator in brackets.
    """
    source, _ = message.plural_form or (message.text, 0)
    added_entries = additions_index.find_entries(source)
    training_entries = training_index.find_entries(source)
    if not (added_entries or training_entries):
        return

    def compute_rank(entry: MemoryEntry) -> tuple[bool, bool]:
        is_inexact_training_entry = entry.source != source and entry not in added_entries
        return entry.context != message.context, is_inexact_training_entry

    pair_counts = Counter((entry.source, entry.target) for entry in training_entries)
    training_entries.sort(key=lambda entry: -pair_counts[entry.source, entry.target])
    ranked_entries = sorted([*added_entries, *training_entries], key=compute_rank)
    exact_entries = [entry for entry in ranked_entries if entry.source == source]
    has_only_inexact_additions = added_entries and set(added_entries).isdisjoint(exact_entries)
    if not has_only_inexact_additions:
        ranked_entries = [*exact_entries, *ranked_entries]
    language_pair = LanguagePair(source_language, target_language)
    for entry in ranked_entries:
        match = _match_entry(entry, message, language_pair, should_append_key)
        if not match:
            continue
        has_approved_case = entry in added_entries or entry.context == message.context != ""
        if not has_approved_case:
            capitalized_text = copy_initial_capital(message.text, match.text, target_language)
            if capitalized_text != match.text:
                yield MemoryMatch(capitalized_text, Origin.ADAPTED)
        yield match


def _match_entry(
    entry: MemoryEntry, message: Message, language_pair: LanguagePair, should_append_key: bool
) -> MemoryMatch | None:
    """Return the target of `entry` if its source is that of `message`, or else an adaptation."""
    source, form_index = message.plural_form or (message.text, 0)
    forms = entry.target.split(PLURAL_SEPARATOR)
    if entry.source == source and form_index < len(forms):
        return MemoryMatch(forms[form_index], Origin.MEMORY)
    if message.plural_form:
        return None
    adapted_text = adapt_entry(entry, message, language_pair, should_append_key)
    return MemoryMatch(adapted_text, Origin.ADAPTED) if adapted_text else None


def _compute_lookup_key(source: str) -> str:
    """Return the letters outside codes. A source with none, such as a date pattern, is its key."""
    text = _VARIABLE_OR_TAG_PATTERN.sub("", source)
    letters = text.encode().translate(None, _ASCII_NON_LETTERS).decode()
    if not letters.isascii():
        letters = _NON_LETTER_PATTERN.sub("", letters)
    return letters or source
