"""The keys of `ExactMatchIndex`, whose hashes are stored in run directories."""

import pytest

from smtmwe.formats.messages import MemoryEntry
from smtmwe.kernels.hashing import hash_strings
from smtmwe.translation.memory.exact_match import ExactMatchIndex


@pytest.mark.parametrize(
    ("source", "released_key"),
    [
        ("Delete %(count)d files, {name}!", "Deletefiles"),
        ("Click <b>here</b>", "Clickhere"),
        ("Click [X6X]here[X13X]", "ClickXXhereXX"),
        ("It isn&apos;t _valid", "Itisnapostvalid"),
        ("%d/%m", "%d/%m"),
    ],
)
def test_source_is_stored_under_its_released_key(source, released_key):
    index = ExactMatchIndex.from_entries([MemoryEntry(source, "target")])
    assert index.source_hashes.tolist() == hash_strings([released_key]).tolist()


def test_query_with_opaque_tags_finds_entries_with_opaque_or_real_tags():
    expected = [
        MemoryEntry("Click [X6X]here[X13X]", "Pulse [X6X]aquí[X13X]"),
        MemoryEntry("Click <b>here</b>", "Pulse <b>aquí</b>"),
    ]
    actual = ExactMatchIndex.from_entries(expected).find_entries("Click [X6X]here[X13X]")
    assert actual == expected
