"""Adding and removing the argument numbers of printf directives."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.printf_arguments import (
    add_argument_numbers,
    remove_redundant_argument_numbers,
)


def test_arguments_are_numbered_and_the_count_offset_moves():
    actual = add_argument_numbers(Message("%s has %d%%", "c", count_placeholder=(7, 5)))
    assert actual == Message("%1$s has %2$d%%", "c", count_placeholder=(9, 5))


@pytest.mark.parametrize(
    ("text", "format_flag", "expected"),
    [("%s%n%,d", "java-printf", "%1$s%n%2$,d"), ("%'.8s %d", "php", "%1$'.8s %2$d")],
)
def test_directives_are_numbered_in_the_syntax_of_their_flag(text, format_flag, expected):
    assert add_argument_numbers(Message(text, format_flag)).text == expected


@pytest.mark.parametrize(
    "message",
    [
        Message("%s of %d", "python"),
        Message("%s of %d"),
        Message("only %s", "c"),
        Message("%2$s of %1$d", "c"),
        Message("%.*s of %d", "c"),
        Message("%s of %d: %m", "c"),
        Message("%<name>s of %<size>d", "ruby"),
        Message("%s of %<d", "java-printf"),
    ],
)
def test_arguments_that_cannot_or_need_not_move_are_not_numbered(message):
    assert add_argument_numbers(message) is None


@pytest.mark.parametrize(
    ("text", "expected"), [("%1$s de %2$d", "%s de %d"), ("%2$d de %1$s", "%2$d de %1$s")]
)
def test_numbers_are_removed_only_if_they_are_in_order(text, expected):
    assert remove_redundant_argument_numbers(text, "c") == expected
