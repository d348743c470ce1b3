"""Localization: rewrites the quantities in `MessageState.text`."""

from collections.abc import Callable

from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.quantities.notation import (
    NumberNotation,
    has_separated_numeral,
    localize_quantities,
)
from smtmwe.translation.state import MessageState


def localize_message(
    state: MessageState, language_pair: LanguagePair, load_notation: Callable[[], NumberNotation]
) -> None:
    """Give the numbers that `state.text` copies from its source the target's separators and units.

    `load_notation` is called only if the source has a separator.
    """
    if state.has_failed:
        return
    message = state.normalized.message if state.normalized else state.request.message
    notation = load_notation() if has_separated_numeral(message.text) else NumberNotation()
    state.text = localize_quantities(
        message.text, state.text, message.format_flag, language_pair, notation, state.terms_used
    )
