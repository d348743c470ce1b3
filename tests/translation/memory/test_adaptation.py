"""Adapting the numbers of a memory entry."""

import pytest

from smtmwe.formats.messages import MemoryEntry, Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.memory.adaptation import adapt_entry


def adapt_target(language, stored_source, stored_target, source):
    entry = MemoryEntry(stored_source, stored_target)
    return adapt_entry(entry, Message(source), LanguagePair("en", language), False)


@pytest.mark.parametrize(
    ("language", "stored_source", "stored_target", "source", "expected"),
    [
        ("ru", "Copy 2 files", "Копировать 2 файла", "Copy 23 files", "Копировать 23 файла"),
        ("de", "Dig 10 feet", "10 Fuß graben", "Dig 35 feet", "35 Fuß graben"),
        ("de", "Use 4.5 Nm", "4,5 Nm nutzen", "Use 2.375 Nm", "2,375 Nm nutzen"),
        ("de", "Get Qt 5.9", "Qt 5.9 holen", "Get Qt 6.10", "Qt 6.10 holen"),
        ("fr", "Up to 8MB", "Jusqu'à 8 Mo", "Up to 64MB", "Jusqu'à 64 Mo"),
        ("de", "Open at 2 pm", "Ab 14 Uhr offen", "Open at 2 pm!", "Ab 14 Uhr offen!"),
    ],
)
def test_number_is_adapted(language, stored_source, stored_target, source, expected):
    assert adapt_target(language, stored_source, stored_target, source) == expected


@pytest.mark.parametrize(
    ("language", "stored_source", "stored_target", "source"),
    [
        ("ru", "Copy 2 files", "Копировать 2 файла", "Copy 5 files"),
        ("lv", "Copy 20 files", "Kopēt 20 datņu", "Copy 21 files"),
        ("de", "Cool to -40 °F", "Auf -40 °C kühlen", "Cool to -10 °F"),
        ("de", "Dig 13 feet", "4 Meter graben", "Dig 30 feet"),
        ("de", "Dig 13 feet", "13 Fuß (4 m) graben", "Dig 30 feet"),
        ("de", "Valid for 7 days", "Eine Woche (7 Tage) gültig", "Valid for 30 days"),
        ("de", "Open at 2 pm", "Ab 2 Uhr nachmittags offen", "Open at 11 pm"),
        ("de", "Load 800 kg", "800 kg laden", "Load 3,400 kg"),
        ("fr", "Floor 2", "2e étage", "Floor 1"),
        ("de", "Move by 5", "Um 5 bewegen", "Move by -5"),
    ],
)
def test_number_is_not_adapted_if_other_words_may_change(
    language, stored_source, stored_target, source
):
    assert adapt_target(language, stored_source, stored_target, source) is None
