"""Assembly: sets `text`, `sentence_translations`, `icu_choices` and `branch_translations`.

A choice, or a link with a label, is translated in two steps. It passes through the engine as one
placeholder, and then each of its branches is translated as a message of its own.
"""

import re

from smtmwe.formats.messages import Message
from smtmwe.text.choices import split_icu_branches
from smtmwe.text.code_syntaxes import ICU_BRANCH_FLAG
from smtmwe.text.inline_codes import ICU_KIND, find_inline_codes
from smtmwe.translation.masking.segmentation import SkeletonQuote
from smtmwe.translation.state import IcuChoice, MessageState
from smtmwe.translation.typography import TypographyConventions

_BRANCH_SYNTAX_PATTERN = re.compile(r"[{\[`]|''")
"""Text that does not match has no code with branches."""
_ICU_QUOTING_APOSTROPHE_PATTERN = re.compile("'(?=[{}#]|$)")
"""An apostrophe that ICU would read as the start of a quoted literal."""


def join_segments(state: MessageState, typography: TypographyConventions) -> None:
    """Set `state.text` from its segments, with the quotation marks of `typography`.

    A sentence that has no translation is copied from the source.
    """
    pieces = []
    state.sentence_translations = []
    for segment in state.segments:
        if isinstance(segment, str):
            pieces.append(segment)
        elif isinstance(segment, SkeletonQuote):
            opening, closing = typography.get_quotation_marks(segment.opening, segment.closing)
            pieces.append(opening if segment.is_opening else closing)
        elif segment.translation:
            pieces.append(segment.translation.text)
            state.sentence_translations.append(segment.translation)
        else:
            pieces.append(segment.masked_sentence.message.text)
    state.text = "".join(pieces)


def extract_icu_choices(state: MessageState) -> None:
    """Set `state.icu_choices` from `state.text`, with a new state for each branch."""
    if not _BRANCH_SYNTAX_PATTERN.search(state.text):
        return
    choices = []
    format_flag = state.request.message.format_flag
    for code in find_inline_codes(state.text, format_flag):
        if code.kind != ICU_KIND:
            continue
        parts = split_icu_branches(state.text[code.start : code.end])
        branch_flag = ICU_BRANCH_FLAG if state.text[code.start] == "{" else format_flag
        branches = [
            MessageState(state.request._replace(message=Message(branch_text, branch_flag)))
            for branch_text in parts[1::2]
        ]
        choices.append(IcuChoice(code.start, code.end, syntax_parts=parts[::2], branches=branches))
    state.icu_choices = choices


def insert_icu_branches(state: MessageState) -> None:
    """Replace the branches in `state.text` by their translations, which must be complete."""
    pieces = []
    offset = 0
    for choice in state.icu_choices:
        pieces += [state.text[offset : choice.start], choice.syntax_parts[0]]
        for branch, syntax_part in zip(choice.branches, choice.syntax_parts[1:], strict=True):
            pieces += [_ICU_QUOTING_APOSTROPHE_PATTERN.sub("’", branch.text), syntax_part]
            state.branch_translations += branch.all_translations
        offset = choice.end
    state.text = "".join(pieces) + state.text[offset:]


def restore_message(state: MessageState, typography: TypographyConventions) -> None:
    """Undo the normalization in `state.text`. `typography` gives the style of accelerators."""
    if state.normalized:
        should_append_key = typography.appends_accelerator_keys
        state.text = state.normalized.restore_message(state.text, should_append_key)
