"""Translating whole messages with an engine: the loop over masking levels, and ICU branches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from smtmwe.errors import UserError
from smtmwe.translation.masking.segmentation import MaskingLevel
from smtmwe.translation.quantities.notation import NumberNotation
from smtmwe.translation.sentence_translator import SentenceTranslator
from smtmwe.translation.stages.assembly import (
    extract_icu_choices,
    insert_icu_branches,
    join_segments,
    restore_message,
)
from smtmwe.translation.stages.localization import localize_message
from smtmwe.translation.stages.masking import mask_message, normalize_message
from smtmwe.translation.stages.punctuation import pair_message_marks
from smtmwe.translation.state import MessageState

MAX_ICU_DEPTH = 500
"""How deeply ICU choices may nest. It also stops an engine that keeps writing new ones."""


@dataclass(frozen=True)
class MessageTranslator:
    """Runs the stages from segmentation to assembly. It uses no exact match, and no checks."""

    sentence_translator: SentenceTranslator
    load_number_notation: Callable[[], NumberNotation] = NumberNotation

    def translate_states(self, states: Sequence[MessageState]) -> None:
        """Set the `text` of each of `states` to its machine translation.

        Raises:
            UserError: If a sentence is too long, or ICU choices nest deeper than `MAX_ICU_DEPTH`.
        """
        for state in states:
            normalize_message(state, self.sentence_translator.language_pair.source)
        self._translate_with_branches(states)
        for state in states:
            restore_message(state, self.sentence_translator.typography)

    def reassemble_message(self, state: MessageState) -> None:
        """Set `state.text` again from its sentences' translations. It must have no ICU choices."""
        self._assemble_segments(state)
        restore_message(state, self.sentence_translator.typography)

    def _assemble_segments(self, state: MessageState) -> None:
        translator = self.sentence_translator
        join_segments(state, translator.typography)
        pair_message_marks(state, translator.typography, translator.text_processors.target)
        localize_message(state, translator.language_pair, self.load_number_notation)

    def _translate_with_branches(self, states: Sequence[MessageState]) -> None:
        """Translate `states`, then all of their ICU branches as one batch, and so on."""
        parent_states: list[MessageState] = []
        for _ in range(MAX_ICU_DEPTH + 1):
            self._translate_segments(states)
            for state in states:
                self._assemble_segments(state)
                extract_icu_choices(state)
            parent_states += (state for state in states if state.icu_choices)
            choices = (choice for state in states for choice in state.icu_choices)
            states = [branch for choice in choices for branch in choice.branches]
            if not states:
                break
        else:
            raise UserError(
                f"Line {states[0].request.line_number} nests ICU choices more than "
                f"{MAX_ICU_DEPTH} levels deep. Split it into simpler messages."
            )
        for state in reversed(parent_states):  # A branch is completed before its parent.
            insert_icu_branches(state)

    def _translate_segments(self, states: Sequence[MessageState]) -> None:
        """Mask and translate `states`. A sentence that fails is masked again at the next level."""
        source_language = self.sentence_translator.language_pair.source
        for masking_level in MaskingLevel:
            for state in states:
                mask_message(state, source_language, masking_level)
            self.sentence_translator.translate_sentences(
                [sentence for state in states for sentence in state.untranslated_sentences]
            )
            states = [state for state in states if state.untranslated_sentences]
