"""Exact and adapted matches of whole messages."""

import pytest

from smtmwe.formats.messages import MemoryEntry, Message
from smtmwe.translation.memory.exact_match import ExactMatchIndex, MemoryMatch, find_memory_matches
from smtmwe.translation.results import Origin

from ..stubs import to_message

TRAINING_ENTRIES = [
    MemoryEntry("Open", "Abrir"),
    MemoryEntry("March", "marzo"),
    MemoryEntry("June", "junio", "in a date"),
    MemoryEntry("Mbps", "mbit/s"),
    MemoryEntry("%m/%d", "%d.%m"),
    MemoryEntry("Open", "Abierto", "state"),
    *[MemoryEntry("Redo", "Rehacer")] * 2,
    MemoryEntry("Redo", "Repetir"),
    MemoryEntry("_Copy %s to %d of 20…", "_Copiar %s a %d de 20…"),
    MemoryEntry("%d day\0%d days", "un día\0%d días"),
]


def find_best_match(message, added_entries=()):
    matches = find_memory_matches(
        to_message(message),
        additions_index=ExactMatchIndex.from_entries(added_entries),
        training_index=ExactMatchIndex.from_entries(TRAINING_ENTRIES),
        source_language="en",
        target_language="es",
        should_append_key=False,
    )
    return next(matches, None)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Open", "Abrir"),
        (Message("Open", context="state"), "Abierto"),
        ("Redo", "Rehacer"),
        (Message("%d days", plural_form=("%d day\0%d days", 0)), "un día"),
        ("%m/%d", "%d.%m"),
    ],
)
def test_exact_match_is_selected_by_context_and_frequency(message, expected):
    assert find_best_match(message) == MemoryMatch(expected, Origin.MEMORY)


@pytest.mark.parametrize(
    ("message", "expected"),
    [("&Redo:", "&Rehacer:"), ("Copy {name} to %1 of 35", "Copiar {name} a %1 de 35")],
)
def test_entry_is_adapted_to_other_codes_numbers_accelerator_and_ending(message, expected):
    assert find_best_match(message) == MemoryMatch(expected, Origin.ADAPTED)


@pytest.mark.parametrize("message", ["Copy %s to %d of 1", "%s/%d", "Redo?", "Re do"])
def test_entry_is_not_adapted_to_any_other_difference(message):
    assert find_best_match(message) is None


def test_added_entry_outranks_training_entries_but_not_the_context():
    added_entries = [MemoryEntry("Open", "Abra")]
    assert find_best_match("Open", added_entries).text == "Abra"
    assert find_best_match(Message("Open", context="state"), added_entries).text == "Abierto"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("March", MemoryMatch("Marzo", Origin.ADAPTED)),
        ("_March:", MemoryMatch("_Marzo:", Origin.ADAPTED)),
        ("June", MemoryMatch("Junio", Origin.ADAPTED)),
        (Message("June", context="in a date"), MemoryMatch("junio", Origin.MEMORY)),
        ("Mbps", MemoryMatch("mbit/s", Origin.MEMORY)),
    ],
)
def test_trained_entry_gets_the_initial_capital_outside_its_context(message, expected):
    assert find_best_match(message) == expected


def test_added_entry_keeps_its_lowercase_initial():
    actual = find_best_match("March", added_entries=[MemoryEntry("March", "marzo")])
    assert actual == MemoryMatch("marzo", Origin.MEMORY)
