"""Character references and wrapped HTML: sets `MessageState.reference_encoding`.

The stages between the two functions read and write plain text.
"""

from smtmwe.text.line_wrapping import is_html_block, unwrap_lines
from smtmwe.translation.masking.character_references import decode_message
from smtmwe.translation.state import MessageState


def unescape_source(state: MessageState) -> bool:
    """Decode the references of `state.request`, and join its wrapped lines if it is HTML.

    Return whether its text has changed. A memory match for the original text stays as it was
    approved, unless the message is declared as HTML.
    """
    original = message = state.request.message
    if state.memory_match and not message.is_html:
        return False
    # Joining lines would move the count placeholder of a plural form.
    if message.is_html or (is_html_block(message.text) and not message.count_placeholder):
        message = message._replace(text=unwrap_lines(message.text))
    message, state.reference_encoding = decode_message(message)
    if message.text == original.text:
        return False
    state.request = state.request._replace(message=message)
    return True


def escape_translation(state: MessageState) -> None:
    """Write the translation or the memory match of `state` with the references of its source."""
    encoding = state.reference_encoding
    if encoding is None:
        return
    if match := state.memory_match:
        state.memory_match = match._replace(text=encoding.encode_text(match.text))
    else:
        state.text = encoding.encode_text(state.text)
