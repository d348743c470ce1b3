"""A phrase table of lemma pairs, which generates inflected phrases that the corpus lacks.

A source word is *null-aligned* where it has no translation of its own, as `of the` has none in
Latvian. A generated phrase may extend over the null-aligned words before it.
"""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    Float32Array,
    Float64Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    get_segment_ids,
    sum_segments,
)
from smtmwe.tagging.lemmatization import lemmatize_word
from smtmwe.terms.constraints import PREFERRED_TERM_BONUS
from smtmwe.terms.extraction.candidates import AnalyzedCorpus
from smtmwe.terms.inflection.model import InflectionModel
from smtmwe.text.case import to_lowercase
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

LEMMA_FEATURE_COUNT = 8
"""The number of columns of `SyntheticPhrases.scores`. Tuned weights depend on their order."""
_FORWARD_FEATURE = 0
"""ln p(target lemma | source lemma)"""
_BACKWARD_FEATURE = 1
"""ln p(source lemma | target lemma)"""
_FORM_FEATURE = 2
"""ln p(form | source context)"""
_NULL_ALIGNMENT_FEATURE = 3
"""The log probability that the words by which the span is extended are null-aligned."""
_PHRASE_PENALTY_FEATURE = 4
_LOG_COUNT_FEATURE = 5
"""The log count of the lemma pair."""
_EXTRA_SOURCE_WORDS_FEATURE = 6
"""The number of words in the source lemma, minus one."""
_UNSEEN_FORM_FEATURE = 7
"""1 if the target has a word that the training corpus lacks."""

_MAX_SOURCE_TOKENS = 5
_MAX_NULL_ALIGNED_TOKENS = 3
_MIN_FORM_PROBABILITY = 0.04


class LemmaPairScores[T = float](NamedTuple):
    """The columns of `LemmaPhraseTable.scores` in their stored order, as numbers or as arrays."""

    forward_log_prob: T
    backward_log_prob: T
    log_count: T
    is_user_entry: T
    """1 for an entry of a user's dictionary, else 0."""


class SyntheticPhrases(NamedTuple):
    """Generated phrase pairs, one row each. The rows of one source span are consecutive."""

    spans: SpanArray
    targets: TokenizedCorpus
    scores: Float32Array
    """Shape (phrases, `LEMMA_FEATURE_COUNT`)."""
    bonuses: Float64Array
    """Added to the model score regardless of the tuned weights, shape (phrases,)."""


class _SourceLemmaMatches(NamedTuple):
    """Occurrences of source lemmas. Each array has the shape (matches,)."""

    starts: Int64Array
    lengths: Int64Array
    head_positions: Int64Array
    source_lemma_ids: Int64Array


class _SpanExtensions(NamedTuple):
    """Extensions of spans over null-aligned words. Each array has the shape (extensions,)."""

    span_indices: Int64Array
    token_counts: Int64Array
    """The number of tokens that are added before the span, which may be 0."""
    log_probs: Float64Array
    """The log probability that all these tokens are null-aligned."""


@dataclass(frozen=True)
class LemmaPhraseTable:
    """Source lemma `i` has the translations `target_lemmas[offsets[i]:offsets[i + 1]]`.

    A lemma is the base form of a word or of a multiword term.
    """

    source_lemmas: list[str] = field(metadata={"stored_as": "sources"})
    offsets: Int64Array
    target_lemmas: list[str] = field(metadata={"stored_as": "targets"})
    scores: Float32Array
    """Shape (target lemmas, 4), with the columns of `LemmaPairScores`."""
    null_aligned_log_probs: dict[str, float] = field(metadata={"stored_as": "silent"})
    """For the source words that are often null-aligned: the log probability of that."""
    target_vocabulary: list[str] = field(metadata={"stored_as": "forms"})
    """The target words of the training corpus."""
    inflection_model: InflectionModel = field(metadata={"stored_as": "inflection"})
    source_language_code: str = field(metadata={"stored_as": "language"})

    def generate_phrases(self, source: TokenizedCorpus) -> SyntheticPhrases:
        """Return the probable forms of the translations of every source lemma in `source`."""
        matches = self._match_source_lemmas(AnalyzedCorpus(source, self.source_language_code))
        lowercase_source = source.map_words(
            lambda word: to_lowercase(word, self.source_language_code)
        )

        # Expand each match to its lemma pairs, and each pair to its inflected forms.
        first_rows = self.offsets[matches.source_lemma_ids]
        target_counts = self.offsets[matches.source_lemma_ids + 1] - first_rows
        pair_rows = concatenate_ranges(first_rows, target_counts)
        pair_match_indices = get_segment_ids(compute_offsets(target_counts))
        predictions = self.inflection_model.predict_forms(
            terms=[self.target_lemmas[row].split() for row in pair_rows.tolist()],
            source=lowercase_source,
            source_positions=matches.head_positions[pair_match_indices],
            min_probability=_MIN_FORM_PROBABILITY,
        )
        form_counts = np.array([len(forms) for forms in predictions])
        form_pair_indices = get_segment_ids(compute_offsets(form_counts))

        # These have one element for each form.
        targets = TokenizedCorpus.from_lines(
            " ".join(tokens) for forms in predictions for tokens, _ in forms
        )
        form_log_probs = np.array([log_prob for forms in predictions for _, log_prob in forms])
        pair_scores = LemmaPairScores(*self.scores[pair_rows[form_pair_indices]].T)
        starts = matches.starts[pair_match_indices[form_pair_indices]]
        lengths = matches.lengths[pair_match_indices[form_pair_indices]]
        form_scores = self._score_forms(targets, form_log_probs, pair_scores, lengths)

        # Expand each form to its span extensions, and sort these phrases by span.
        extensions = self._extend_over_null_aligned_words(lowercase_source, starts)
        phrase_starts = starts[extensions.span_indices] - extensions.token_counts
        phrase_lengths = lengths[extensions.span_indices] + extensions.token_counts
        order = np.lexsort((phrase_lengths, phrase_starts))
        form_indices = extensions.span_indices[order]
        scores = form_scores[form_indices]
        scores[:, _NULL_ALIGNMENT_FEATURE] = 2 * extensions.log_probs[order] - 2
        is_user_entry = pair_scores.is_user_entry[form_indices].astype(np.float64)
        return SyntheticPhrases(
            spans=source.create_spans(phrase_starts[order], phrase_lengths[order]),
            targets=targets.select_sentences(form_indices),
            scores=scores,
            bonuses=PREFERRED_TERM_BONUS * is_user_entry,
        )

    def _match_source_lemmas(self, source: AnalyzedCorpus) -> _SourceLemmaMatches:
        corpus = source.lowercased_corpus
        lemma_ids = self._source_lemma_ids
        base_forms = [source.base_forms[word_id] for word_id in corpus.word_ids.tolist()]
        rows = []  # In the field order of `_SourceLemmaMatches`.
        for start, remaining_count in enumerate(corpus.count_remaining_tokens().tolist()):
            word = base_forms[start]
            lemma_id = lemma_ids.get(word)
            if lemma_id is None and word.isalpha() and word not in self.null_aligned_log_probs:
                lemma_id = lemma_ids.get(lemmatize_word(word, self.source_language_code).lower())
            if lemma_id is not None:
                rows.append((start, 1, start, lemma_id))
            for length in range(2, min(remaining_count, _MAX_SOURCE_TOKENS) + 1):
                words = base_forms[start : start + length]
                lemma_id = lemma_ids.get(" ".join(words))
                if lemma_id is not None:
                    head_position = start + self.inflection_model.find_source_head_index(words)
                    rows.append((start, length, head_position, lemma_id))
        column_count = len(_SourceLemmaMatches._fields)
        return _SourceLemmaMatches(*np.array(rows, np.int64).reshape(-1, column_count).T)

    def _score_forms(
        self,
        targets: TokenizedCorpus,
        form_log_probs: Float64Array,
        pair_scores: LemmaPairScores[Float32Array],
        source_lengths: Int64Array,
    ) -> Float32Array:
        """Return the scaled features, shape (forms, features). Null alignment is left unset."""
        is_seen_word = targets.compute_vocabulary_mask(self._target_word_set.__contains__)
        unseen_word_counts = sum_segments(~is_seen_word[targets.word_ids], targets.offsets)
        scores = np.empty((len(form_log_probs), LEMMA_FEATURE_COUNT), np.float32)
        scores[:, _FORWARD_FEATURE] = 2 * pair_scores.forward_log_prob
        scores[:, _BACKWARD_FEATURE] = 2 * pair_scores.backward_log_prob
        scores[:, _FORM_FEATURE] = 2 * form_log_probs
        scores[:, _PHRASE_PENALTY_FEATURE] = -1
        scores[:, _LOG_COUNT_FEATURE] = pair_scores.log_count / 3
        scores[:, _EXTRA_SOURCE_WORDS_FEATURE] = source_lengths - 1
        scores[:, _UNSEEN_FORM_FEATURE] = unseen_word_counts > 0
        return scores

    def _extend_over_null_aligned_words(
        self, corpus: TokenizedCorpus, starts: Int64Array
    ) -> _SpanExtensions:
        """Return each possible extension of the spans at `starts`, including the empty one."""
        word_log_probs = np.array(
            [self.null_aligned_log_probs.get(word, -math.inf) for word in corpus.vocabulary]
        )
        token_log_probs = word_log_probs[corpus.word_ids]
        # This stops an extension at the previous sentence and, by wrapping, at the corpus start.
        token_log_probs[corpus.compute_sentence_end_mask()] = -math.inf
        log_probs = np.zeros((len(starts), _MAX_NULL_ALIGNED_TOKENS + 1))
        for token_count in range(1, _MAX_NULL_ALIGNED_TOKENS + 1):
            added_log_probs = token_log_probs.take(starts - token_count, mode="wrap")
            log_probs[:, token_count] = log_probs[:, token_count - 1] + added_log_probs
        span_indices, token_counts = np.nonzero(log_probs > -math.inf)
        return _SpanExtensions(span_indices, token_counts, log_probs[span_indices, token_counts])

    @cached_property
    def _source_lemma_ids(self) -> dict[str, int]:
        return {lemma: lemma_id for lemma_id, lemma in enumerate(self.source_lemmas)}

    @cached_property
    def _target_word_set(self) -> frozenset[str]:
        return frozenset(self.target_vocabulary)
