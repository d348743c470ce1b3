"""Decoding: sets `hypotheses` and `isolated_span_stems` of sentences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from smtmwe.formats.messages import Message
from smtmwe.text.case import stem_word
from smtmwe.text.constraints import InputTranslationOption, TermConstraint, TokenSpan
from smtmwe.text.escaping import unescape_token
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.masking.markup_projection import STEM_LETTER_COUNT
from smtmwe.translation.masking.sentence_masking import MarkupPair, MaskedSentence
from smtmwe.translation.masking.token_markup import TargetToken
from smtmwe.translation.names import NameFinder
from smtmwe.translation.results import TranslatedPhrase
from smtmwe.translation.stages.tokenization import tokenize_sentences
from smtmwe.translation.state import MessageRequest, SentenceHypothesis, SentenceState
from smtmwe.translation.types import (
    NbestBatch,
    PhraseRejector,
    RawTextContext,
    SourceBatch,
    Translator,
)

MAX_NBEST_SIZE = 50
"""The size of the n-best lists that are requested for retries and for alternative translations."""


@dataclass(frozen=True)
class SentenceDecoder:
    """Passes tokenized sentences to a translator, and gives each its n-best list."""

    translator: Translator
    text_processors: TextProcessorPair

    def decode_sentences(
        self,
        sentences: Sequence[SentenceState],
        hypothesis_count: int,
        phrase_rejectors: Sequence[PhraseRejector] = (),
    ) -> None:
        """Give each of `sentences` up to `hypothesis_count` hypotheses, in one engine call.

        They start at the `nbest_rank` of its request. If the engine has no hypothesis at that
        rank, the sentence gets the last one. The engine is asked to avoid the phrases that
        `phrase_rejectors` reject.
        """
        has_ranked_request = any(sentence.request.nbest_rank for sentence in sentences)
        nbest_size = MAX_NBEST_SIZE if has_ranked_request else hypothesis_count
        source = self._build_constrained_batch(sentences, nbest_size)
        source = replace(source, phrase_rejectors=phrase_rejectors)
        reader = _NbestReader(self.translator.translate_batch(source))
        for sentence_index, sentence in enumerate(sentences):
            sentence.hypotheses = reader.iterate_hypotheses(
                sentence_index, sentence.request.nbest_rank, hypothesis_count
            )

    def decode_isolated_spans(self, sentences: Sequence[SentenceState]) -> None:
        """Translate the text of each markup pair of `sentences` alone, and keep the stems.

        Markup projection uses them where neither phrases nor corpus statistics align the words.
        """
        spans_by_sentence = {
            sentence: [
                _create_span_sentence(sentence, pair)
                for pair in sentence.masked_sentence.markup_pairs
            ]
            for sentence in sentences
        }
        all_spans = [span for spans in spans_by_sentence.values() for span in spans]
        if not all_spans:
            return
        tokenize_sentences(all_spans, self.text_processors.source)
        reader = _NbestReader(self.translator.translate_batch(self._build_text_batch(all_spans)))
        for span_index, span in enumerate(all_spans):
            span.hypotheses = reader.iterate_hypotheses(span_index, first_rank=0, max_count=1)
        for sentence, spans in spans_by_sentence.items():
            sentence.isolated_span_stems = [_collect_stems(span) for span in spans]

    def _build_text_batch(self, sentences: Sequence[SentenceState]) -> SourceBatch:
        lines = (" ".join(sentence.engine_tokens) for sentence in sentences)
        context = RawTextContext(
            source_tokens=[sentence.source_markup.tokens for sentence in sentences],
            no_space_before=[sentence.no_space_before for sentence in sentences],
            target_tokenizer=self.text_processors.target.tokenizer,
        )
        return SourceBatch(TokenizedCorpus.from_lines(lines), raw_text_context=context)

    def _build_constrained_batch(
        self, sentences: Sequence[SentenceState], nbest_size: int
    ) -> SourceBatch:
        term_constraints: list[TermConstraint] = []
        reordering_zones: list[TokenSpan] = []
        literal_spans: list[TokenSpan] = []
        memory_options: list[InputTranslationOption] = []
        for index, sentence in enumerate(sentences):
            zones = sentence.source_markup.iterate_reordering_zones(sentence.no_space_before)
            reordering_zones += [TokenSpan(index, start, end) for start, end in zones]
            term_constraints += _set_sentence_index(sentence.term_constraints, index)
            literal_spans += _set_sentence_index(sentence.literal_spans, index)
            memory_options += _set_sentence_index(sentence.memory_options, index)
        return replace(
            self._build_text_batch(sentences),
            term_constraints=term_constraints,
            reordering_zones=reordering_zones,
            no_join_spans=literal_spans,
            nbest_size=nbest_size,
            name_finder=NameFinder(self.text_processors),
            memory_options=memory_options,
        )


class _NbestReader:
    """Builds hypotheses from the arrays of an `NbestBatch` on demand, since few are ever read."""

    def __init__(self, nbest: NbestBatch) -> None:
        self._nbest = nbest
        self._hypothesis_offsets = nbest.hypothesis_offsets.tolist()
        self._phrase_offsets = nbest.phrase_offsets.tolist()
        self._phrase_tokens = nbest.phrases.to_token_lists()
        self._source_spans = nbest.source_spans.tolist()

    def iterate_hypotheses(
        self, sentence_index: int, first_rank: int, max_count: int
    ) -> Iterator[SentenceHypothesis]:
        indices = range(*self._hypothesis_offsets[sentence_index : sentence_index + 2])
        selected_indices = indices[first_rank : first_rank + max_count] or indices[-1:]
        return map(self._build_hypothesis, selected_indices)

    def _build_hypothesis(self, hypothesis_index: int) -> SentenceHypothesis:
        nbest = self._nbest
        phrase_indices = range(*self._phrase_offsets[hypothesis_index : hypothesis_index + 2])
        tokens = [
            TargetToken(text, *self._source_spans[index])
            for index in phrase_indices
            for text in self._phrase_tokens[index]
        ]
        if nbest.no_space_before is not None:
            first_token_index = nbest.phrases.offsets[phrase_indices.start]
            flags = nbest.no_space_before[first_token_index : first_token_index + len(tokens)]
            tokens = [
                token._replace(space_before="" if has_no_space else " ")
                for token, has_no_space in zip(tokens, flags, strict=True)
            ]
        phrases = []
        if nbest.phrase_origins:
            phrases = [
                TranslatedPhrase(
                    nbest.phrase_origins[index],
                    unescape_token(" ".join(self._phrase_tokens[index])),
                )
                for index in phrase_indices
            ]
        score = float(nbest.scores[hypothesis_index])
        return SentenceHypothesis(tokens, phrases, None if math.isnan(score) else score)


def _set_sentence_index[T: (TermConstraint, TokenSpan, InputTranslationOption)](
    records: Sequence[T], sentence_index: int
) -> Sequence[T]:
    """Return `records`, which belong to one sentence, with `sentence_index` as their index."""
    if not records or records[0].sentence_index == sentence_index:
        return records
    return [record._replace(sentence_index=sentence_index) for record in records]


def _create_span_sentence(sentence: SentenceState, pair: MarkupPair) -> SentenceState:
    """Return the masked text within `pair` as a sentence with no markup and no glossary."""
    message = Message(sentence.masked_sentence.masked_text[pair.start : pair.end])
    request = MessageRequest(message, sentence.request.line_number)
    return SentenceState(request, MaskedSentence(message, message.text))


def _collect_stems(sentence: SentenceState) -> set[str]:
    return {
        stem_word(token.text, STEM_LETTER_COUNT)
        for hypothesis in sentence.hypotheses
        for token in hypothesis.tokens
    }
