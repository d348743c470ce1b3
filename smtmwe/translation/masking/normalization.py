"""Removing and restoring what applies to a whole message: its accelerator and format syntax."""

from collections.abc import Callable
from typing import NamedTuple

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.accelerators import (
    Accelerator,
    extract_accelerator,
    insert_accelerator,
)
from smtmwe.translation.masking.line_break_directives import (
    extract_line_breaks,
    restore_line_breaks,
)
from smtmwe.translation.masking.printf_arguments import (
    add_argument_numbers,
    remove_redundant_argument_numbers,
)
from smtmwe.translation.masking.quote_escapes import (
    escape_quotes,
    needs_quote_escapes,
    unescape_quotes,
)
from smtmwe.translation.masking.restructured_text import (
    delimit_markup,
    has_delimited_markup,
    has_literal_block_marker,
    restore_literal_block_marker,
)


class NormalizedMessage(NamedTuple):
    """A message that is ready for segmentation, and the changes to undo in its translation."""

    message: Message
    accelerator: Accelerator | None = None
    has_added_argument_numbers: bool = False
    has_doubled_apostrophes: bool = False
    """Whether the original escapes each apostrophe as `''`, as Java's MessageFormat requires."""
    has_escaped_quotes: bool = False
    """Whether the original has a backslash before each quote, as Android requires."""
    has_rst_markup: bool = False
    has_literal_block_marker: bool = False
    """Whether the original ends with reStructuredText's `::`. Engines read one colon."""
    line_breaks: tuple[str, ...] = ()
    """How the original writes each newline, if it has directives such as `~%`."""

    @classmethod
    def from_message(cls, message: Message, language_code: str) -> NormalizedMessage:
        """Remove the accelerator of `message`, unescape quotes and number printf arguments."""
        markers = message.accelerator_markers
        text, accelerator = extract_accelerator(message.text, language_code, markers)
        if accelerator:
            message = _remove_accelerator(message, text)
        has_doubled_apostrophes = message.format_flag == "java" and "'" not in text.replace(
            "''", ""
        )
        has_escaped_quotes = not has_doubled_apostrophes and needs_quote_escapes(message)
        if has_doubled_apostrophes:
            message = _unescape_message(message, lambda text: text.replace("''", "'"))
        elif has_escaped_quotes:
            message = _unescape_message(message, unescape_quotes)
        has_marker = has_literal_block_marker(text)
        if has_marker:
            message = message._replace(text=message.text.removesuffix(":"))
        format_flag = message.format_flag
        _, line_breaks = extract_line_breaks(message.text, format_flag)
        if line_breaks:
            message = _unescape_message(
                message, lambda text: extract_line_breaks(text, format_flag)[0]
            )
        numbered_message = add_argument_numbers(message)
        return cls(
            message=numbered_message or message,
            accelerator=accelerator,
            has_added_argument_numbers=numbered_message is not None,
            has_doubled_apostrophes=has_doubled_apostrophes,
            has_escaped_quotes=has_escaped_quotes,
            has_rst_markup=has_delimited_markup(text),
            has_literal_block_marker=has_marker,
            line_breaks=line_breaks,
        )

    def restore_message(self, translation: str, should_append_key: bool) -> str:
        """Return `translation` with the normalization undone.

        With `should_append_key`, the accelerator is appended in brackets.
        """
        if self.has_added_argument_numbers:
            translation = remove_redundant_argument_numbers(translation, self.message.format_flag)
        if self.line_breaks:
            translation = restore_line_breaks(translation, self.line_breaks)
        if self.has_literal_block_marker:
            translation = restore_literal_block_marker(translation, self.message.text)
        if self.has_rst_markup:
            translation = delimit_markup(translation)
        if self.has_doubled_apostrophes:
            translation = translation.replace("'", "''")
        if self.has_escaped_quotes:
            translation = escape_quotes(translation)
        if self.accelerator:
            translation = insert_accelerator(translation, self.accelerator, should_append_key)
        return translation


def _unescape_message(message: Message, unescape: Callable[[str], str]) -> Message:
    """Return `message` with `unescape` applied to its text, and its count placeholder moved."""
    text = unescape(message.text)
    if not message.count_placeholder:
        return message._replace(text=text)
    count_offset, count_value = message.count_placeholder
    new_offset = len(unescape(message.text[:count_offset]))
    return message._replace(text=text, count_placeholder=(new_offset, count_value))


def _remove_accelerator(message: Message, shortened_text: str) -> Message:
    """Return `message` with `shortened_text`, and move its count placeholder to match."""
    if not message.count_placeholder:
        return message._replace(text=shortened_text)
    count_offset, count_value = message.count_placeholder
    if shortened_text[:count_offset] != message.text[:count_offset]:
        count_offset -= len(message.text) - len(shortened_text)
    return message._replace(text=shortened_text, count_placeholder=(count_offset, count_value))
