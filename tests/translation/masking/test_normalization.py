"""Normalizing a whole message, and undoing that in its translation."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.normalization import NormalizedMessage


@pytest.mark.parametrize(
    ("message", "normalized_text"),
    [
        (Message("Open the file"), "Open the file"),
        (Message("_Open %s of %d", "c"), "Open %1$s of %2$d"),
        (Message("The user''s {0}", "java"), "The user's {0}"),
        (Message("The user's ''{0}''", "java"), "The user's ''{0}''"),
    ],
)
def test_normalization_round_trips(message, normalized_text):
    normalized = NormalizedMessage.from_message(message, "en")
    assert normalized.message.text == normalized_text
    assert normalized.restore_message(normalized_text, should_append_key=False) == message.text


@pytest.mark.parametrize("text", ["_Open %d files", "%d _Files"])
def test_count_offset_follows_its_placeholder(text):
    message = Message(text, "c", count_placeholder=(text.index("%d"), 5))
    actual = NormalizedMessage.from_message(message, "en").message
    assert actual.count_placeholder == (actual.text.index("%d"), 5)
