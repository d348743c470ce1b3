"""Punctuation: pairs the inverted marks in `MessageState.text`."""

from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.translation.inverted_marks import (
    find_unclosed_marks,
    has_closing_marks,
    has_inverted_mark,
    has_marks,
    pair_inverted_marks,
)
from smtmwe.translation.masking.markup import parse_markup
from smtmwe.translation.state import MessageState
from smtmwe.translation.typography import TypographyConventions


def pair_message_marks(
    state: MessageState, typography: TypographyConventions, target: TextProcessor
) -> None:
    """Remove each unpaired `¿` and `¡` from `state.text`, whose segments have been joined.

    If `typography` calls for them in the language of `target`, each question and exclamation also
    gets its opening mark.
    """
    text = state.text
    if not (state.sentence_translations and has_marks(text)):
        return
    required_marks = typography.get_inverted_marks(target)
    if not (required_marks or has_inverted_mark(text)):
        return
    message = state.request.message
    source_markup = parse_markup(message.text, message.format_flag)
    if find_unclosed_marks(source_markup):  # The source mentions the character.
        return
    if has_marks(source_markup.blanked_text) and not has_closing_marks(source_markup):
        required_marks = ""  # The source names a key or a symbol, as in `Press ? for help`.
    markup = parse_markup(text, message.format_flag)
    state.text = pair_inverted_marks(text, markup, target.language_code, required_marks)
