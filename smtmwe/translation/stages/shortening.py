"""Shortening: replaces a translation that exceeds a length limit by one from the n-best lists."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass

from smtmwe.kernels.arrays import Float32Array
from smtmwe.text.function_words import load_function_words
from smtmwe.text.languages import get_base_language
from smtmwe.translation.checks.base import CheckIssue
from smtmwe.translation.checks.length import LengthCheck
from smtmwe.translation.masking.markup_projection import score_word_pairs
from smtmwe.translation.message_translator import MessageTranslator
from smtmwe.translation.sentence_translator import MAX_RETRY_WORDS
from smtmwe.translation.stages.decoding import MAX_NBEST_SIZE, SentenceDecoder
from smtmwe.translation.state import (
    MessageState,
    SentenceHypothesis,
    SentenceState,
    SentenceTranslation,
)

_MIN_TRANSLATED_WORD_SCORE = 0.1
"""A source word counts as translated by a hypothesis that has a word with this association."""
_MIN_RETAINED_SCORE_RATIO = 0.25
"""The share of that association that a shorter hypothesis must retain."""


@dataclass(frozen=True)
class MessageShortener:
    """Searches the n-best lists of a message for a translation that is within its length limits."""

    message_translator: MessageTranslator
    check_message: Callable[[MessageState], None]
    """Sets the `issues` of a state."""

    def shorten_message(self, state: MessageState) -> None:
        """If the checked `state` is too long, give it the best translation that fits.

        That translation must have the same content words and terms, and no new issue. It gets a
        warning that quotes the longer one, since the engine ranked it lower. If there is none,
        `state` keeps its translation, and with it the issue.
        """
        if not self._can_shorten(state):
            return
        sentences = [segment for segment in state.segments if isinstance(segment, SentenceState)]
        warning = CheckIssue(LengthCheck.id, LengthCheck.severity, f"shortened from {state.text!r}")
        original_translations = [sentence.translation for sentence in sentences]
        allowed_issues = {issue for issue in state.issues if issue.kind != LengthCheck.id}
        candidates = [
            (rank, sentence, translation)
            for sentence in sentences
            for rank, translation in enumerate(self._list_complete_translations(sentence))
        ]
        for _, sentence, translation in sorted(candidates, key=lambda candidate: candidate[0]):
            previous = sentence.translation
            if previous is None or not _is_shorter_equivalent(translation, previous):
                continue
            sentence.translation = translation
            self._rebuild_message(state)
            new_kinds = {issue.kind for issue in state.issues if issue not in allowed_issues}
            if not new_kinds:
                state.issues = [*state.issues, warning]
                return
            if new_kinds != {LengthCheck.id}:
                sentence.translation = previous
        for sentence, original_translation in zip(sentences, original_translations, strict=True):
            sentence.translation = original_translation
        self._rebuild_message(state)

    def _rebuild_message(self, state: MessageState) -> None:
        self.message_translator.reassemble_message(state)
        self.check_message(state)

    def _can_shorten(self, state: MessageState) -> bool:
        """Whether `state` is too long, and the engine can give n-best lists for all of its text."""
        return (
            any(issue.kind == LengthCheck.id for issue in state.issues)
            and self.message_translator.sentence_translator.translator.provides_alignment
            and len(state.text.split()) <= MAX_RETRY_WORDS
            and not state.icu_choices
        )

    def _list_complete_translations(self, sentence: SentenceState) -> list[SentenceTranslation]:
        """Return the valid translations of `sentence`, best first, that omit no content word.

        A hypothesis omits a word if the best one translates it and this one does not.
        """
        translator = self.message_translator.sentence_translator
        decoder = SentenceDecoder(translator.translator, translator.text_processors)
        decoder.decode_sentences([sentence], MAX_NBEST_SIZE)
        hypotheses = [hypothesis for hypothesis in sentence.hypotheses if hypothesis.tokens]
        if not hypotheses:
            return []
        best_scores = self._score_content_words(sentence, hypotheses[0])
        is_translated = best_scores >= _MIN_TRANSLATED_WORD_SCORE
        min_scores = best_scores * is_translated * _MIN_RETAINED_SCORE_RATIO
        variants = []
        for hypothesis in hypotheses:
            if (self._score_content_words(sentence, hypothesis) >= min_scores).all():
                variant = copy(sentence)
                variant.hypotheses = [hypothesis]
                variant.translation = None
                variants.append(variant)
        translator.finalize_translations(variants)
        return [variant.translation for variant in variants if variant.translation]

    def _score_content_words(
        self, sentence: SentenceState, hypothesis: SentenceHypothesis
    ) -> Float32Array:
        """Return for each content word of `sentence` its highest association in `hypothesis`."""
        translator = self.message_translator.sentence_translator
        function_words = load_function_words(get_base_language(translator.language_pair.source))
        source_words = sentence.engine_tokens
        target_words = [token.text for token in hypothesis.tokens]
        scores = score_word_pairs(translator.word_associations, source_words, target_words)
        is_content = [
            word.isalpha() and word.lower() not in function_words for word in source_words
        ]
        content_scores: Float32Array = scores.max(axis=1)[is_content]
        return content_scores


def _is_shorter_equivalent(candidate: SentenceTranslation, current: SentenceTranslation) -> bool:
    """Whether `candidate` is shorter than `current`, with its terms, polarity and questions."""
    return (
        len(candidate.text) < len(current.text)
        and not candidate.polarity_mismatch
        and len(candidate.terms_used) >= len(current.terms_used)
        and candidate.text.count("?") == current.text.count("?")
    )
