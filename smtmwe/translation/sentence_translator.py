"""Running the sentence stages, from tokenization to detokenization, with retries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.terms.constraints import TermConstraintBuilder
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessorPair, get_language_pair
from smtmwe.translation.memory.translation_memory import TranslationMemory
from smtmwe.translation.polarity.model import PolarityModel
from smtmwe.translation.postprocessing import Postprocessor
from smtmwe.translation.quantities.hypotheses import remove_stale_memory_options
from smtmwe.translation.stages.decoding import MAX_NBEST_SIZE, SentenceDecoder
from smtmwe.translation.stages.detokenization import detokenize_sentences
from smtmwe.translation.stages.fuzzy_matching import add_memory_options
from smtmwe.translation.stages.polarity import PolarityChecker
from smtmwe.translation.stages.projection import MarkupProjector
from smtmwe.translation.stages.term_constraints import LiteralUseFinder, add_term_constraints
from smtmwe.translation.stages.tokenization import tokenize_sentences
from smtmwe.translation.state import SentenceHypothesis, SentenceState
from smtmwe.translation.types import BeamSearchTranslator, PhraseRejector, Translator
from smtmwe.translation.typography import TypographyConventions

MAX_RETRY_WORDS = 200
"""A longer sentence is not decoded again with an n-best list."""
_MAX_BEAM_RANK = 4
"""How many other hypotheses of a network's beam are tried for a sentence."""


@dataclass(frozen=True, kw_only=True)
class SentenceTranslator:
    """Translates masked sentences with any engine."""

    text_processors: TextProcessorPair
    translator: Translator
    typography: TypographyConventions
    term_constraint_builder: TermConstraintBuilder
    word_associations: WordAssociationTable | None = None
    literal_use_finder: LiteralUseFinder | None = None
    memory: TranslationMemory | None = None
    polarity_model: PolarityModel | None = None
    """If it is None, the bundled word lists are used."""

    @cached_property
    def language_pair(self) -> LanguagePair:
        """The source and the target language code."""
        return get_language_pair(self.text_processors)

    def translate_sentences(self, sentences: Sequence[SentenceState]) -> None:
        """Set the `translation` of each of `sentences` for which the engine has a valid hypothesis.

        If the best hypothesis is invalid, differs from its sentence in polarity, or translates the
        word of a fuzzy match that the sentence replaces, and the engine has n-best lists, the
        sentence is decoded again. It then gets the first hypothesis without those problems, or
        else keeps the result of the first decoding. For polarity, a network's beam is used too.
        """
        if not sentences:
            return
        provides_alignment = self.translator.provides_alignment
        tokenize_sentences(sentences, self.text_processors.source)
        add_term_constraints(sentences, self.term_constraint_builder, self.literal_use_finder)
        if self._repair_memory and provides_alignment:
            add_memory_options(sentences, self._repair_memory)
            remove_stale_memory_options(sentences, self.language_pair)
        if not (self.word_associations and provides_alignment):
            self._decoder.decode_isolated_spans(sentences)
        self._decoder.decode_sentences(sentences, hypothesis_count=1)
        self.finalize_translations(sentences)

        if provides_alignment:
            self._retry_invalid_sentences(sentences)
            self._retry_changed_meanings(sentences)
        elif isinstance(self.translator, BeamSearchTranslator):
            self._retry_from_beam(sentences, self.translator)

    def _retry_invalid_sentences(self, sentences: Sequence[SentenceState]) -> None:
        retried_sentences = [
            sentence
            for sentence in sentences
            if sentence.translation is None and _is_retryable(sentence)
        ]
        if retried_sentences:
            self._decoder.decode_sentences(retried_sentences, MAX_NBEST_SIZE)
            self.finalize_translations(retried_sentences)

    def _retry_changed_meanings(self, sentences: Sequence[SentenceState]) -> None:
        """Decode again those of `sentences` that have a stale word or the wrong polarity."""
        mismatched_sentences = []
        for sentence in filter(_is_retryable, sentences):
            if not (sentence.selection and sentence.translation):
                continue
            substitution = sentence.word_substitution
            if substitution and _has_stale_word(sentence, sentence.selection.hypothesis):
                self._decode_faithfully([sentence], substitution.mark_rejected_pairs)
            elif sentence.translation.polarity_mismatch:
                mismatched_sentences.append(sentence)
        if mismatched_sentences:
            self._decode_faithfully(mismatched_sentences)

    def _decode_faithfully(
        self, sentences: Sequence[SentenceState], *rejectors: PhraseRejector
    ) -> None:
        """Decode `sentences` without phrases that change polarity or that `rejectors` reject."""
        rejectors += (self._polarity_checker.model.compute_mismatch_mask,)
        self._decoder.decode_sentences(sentences, MAX_NBEST_SIZE, rejectors)
        self._finalize_faithful_translations(sentences)

    def _retry_from_beam(
        self, sentences: Sequence[SentenceState], translator: BeamSearchTranslator
    ) -> None:
        """Try the next hypotheses of `translator` for the `sentences` with the wrong polarity."""
        for beam_rank in range(1, _MAX_BEAM_RANK + 1):
            sentences = [
                sentence
                for sentence in sentences
                if sentence.translation and sentence.translation.polarity_mismatch
            ]
            if not sentences:
                return
            decoder = SentenceDecoder(translator.select_beam_rank(beam_rank), self.text_processors)
            decoder.decode_sentences(sentences, hypothesis_count=1)
            self._finalize_faithful_translations(sentences)

    def _finalize_faithful_translations(self, sentences: Sequence[SentenceState]) -> None:
        """Finalize `sentences` from their hypotheses with the right polarity and no stale word."""
        checker = self._polarity_checker
        for sentence in sentences:
            hypotheses = filterfalse(partial(_has_stale_word, sentence), sentence.hypotheses)
            sentence.hypotheses = filterfalse(partial(checker.find_mismatch, sentence), hypotheses)
        self.finalize_translations(sentences)

    def finalize_translations(self, sentences: Sequence[SentenceState]) -> None:
        """Set the `translation` of each of `sentences` from its first valid hypothesis, if any."""
        projector = MarkupProjector(self.language_pair, self.word_associations)
        for sentence in sentences:
            projector.select_hypothesis(sentence)
        detokenize_sentences(sentences, Postprocessor(self.text_processors, self.typography))
        for sentence in sentences:
            self._polarity_checker.mark_translation(sentence)

    @cached_property
    def _decoder(self) -> SentenceDecoder:
        return SentenceDecoder(self.translator, self.text_processors)

    @cached_property
    def _polarity_checker(self) -> PolarityChecker:
        model = self.polarity_model or PolarityModel.from_word_lists(self.language_pair)
        return PolarityChecker(model, has_phrase_alignment=self.translator.provides_alignment)

    @cached_property
    def _repair_memory(self) -> TranslationMemory | None:
        """`memory`, with the models that reject its unsafe fragments."""
        return self.memory and replace(
            self.memory,
            polarity_model=self._polarity_checker.model,
            word_associations=self.word_associations,
        )


def _is_retryable(sentence: SentenceState) -> bool:
    return len(sentence.masked_sentence.masked_text.split()) <= MAX_RETRY_WORDS


def _has_stale_word(sentence: SentenceState, hypothesis: SentenceHypothesis) -> bool:
    substitution = sentence.word_substitution
    return substitution is not None and any(
        token.text in substitution.stale_words for token in hypothesis.tokens
    )
