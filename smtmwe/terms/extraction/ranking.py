"""Termhood and importance scores of term candidates. docs/terms.md describes the features."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Float64Array, Int64Array, pack_id_pairs
from smtmwe.tagging.word_classes import DET, FUNC
from smtmwe.terms.extraction.candidates import TermCandidates
from smtmwe.terms.extraction.general_frequencies import look_up_zipf_frequencies

MIN_TERMHOOD_SCORE = 2.0
"""The termhood that a concept needs to be listed, unless a number of terms is requested."""

_MIN_GENERIC_ZIPF_FREQUENCY = 4.7
"""Above this Zipf frequency, a modifier counts as generic."""
_DISPERSION_CHUNK_COUNT = 24
_MIN_NOUN_USE_FRACTION = 0.04
"""A concept with at least this fraction of evident noun uses gets no penalty for lacking them."""
_MAX_TITLE_CASE_FRACTION = 0.3
"""If this fraction of content tokens is capitalized, capitals do not indicate names."""
_MIN_HEAD_LENGTH = 3
_PRIOR_PSEUDOCOUNT = 2


class ConceptScores(NamedTuple):
    """The scores of all concepts. Each array has the shape (concepts,)."""

    termhood: Float64Array
    """Decides whether a concept is listed."""
    importance: Float64Array
    """Decides the rank of a listed concept."""


def score_term_candidates(candidates: TermCandidates) -> ConceptScores:
    """Return the scores of the concepts in `candidates`, as weighted sums of their features."""
    features = _TermhoodFeatures(candidates)
    counts = candidates.occurrence_counts
    log_counts = np.log(counts)
    # A maximal span is not part of a longer run of content words.
    is_maximal = features.starts_run & features.ends_run
    log_maximal_counts = np.log1p(candidates.compute_span_fraction(is_maximal) * counts)
    verb_penalty = features.compute_verb_penalty()
    name_score = 1.5 * features.compute_capitalized_fraction()
    boundary_score = (
        features.compute_smoothed_fraction(features.ends_run)
        + features.compute_smoothed_fraction(features.starts_run) / 2
    )
    base_score = (
        features.compute_domain_specificity()
        + boundary_score
        - verb_penalty
        - features.compute_shape_penalty()
    )

    multiword_score = 0.6 * log_maximal_counts + 0.3 * log_counts - 0.7 * (counts == 1)
    single_word_score = 0.3 * log_maximal_counts
    unithood = np.where(features.token_counts > 1, multiword_score, single_word_score)
    termhood = base_score + unithood + name_score

    log_dispersion = np.log(_compute_dispersion(candidates))
    frequency_score = 0.4 * log_maximal_counts + 0.4 * log_counts + 0.5 * log_dispersion
    penalty = (
        verb_penalty
        + 2 * features.compute_generic_modifier_penalty()
        + features.compute_non_noun_penalty()
        + name_score / 2
    )
    importance = base_score + frequency_score + features.compute_phrase_final_fraction() - penalty
    return ConceptScores(termhood, importance)


class _TermhoodFeatures:
    """Computes features of shape (concepts,). The *head* of a concept is its last word here.

    A *run* is a maximal sequence of content words within a sentence.
    """

    def __init__(self, candidates: TermCandidates) -> None:
        self.candidates = candidates
        self.analyzed_corpus = candidates.analyzed_corpus
        self.corpus = self.analyzed_corpus.lowercased_corpus

        # Shape (tokens,).
        is_content = self.analyzed_corpus.content_token_mask
        has_next_token = ~self.corpus.compute_sentence_end_mask()
        follows_content = np.roll(is_content & has_next_token, 1)
        self.is_run_final = ~(np.roll(is_content, -1) & has_next_token)

        # Shape (spans,).
        self.first_positions = candidates.spans.starts
        self.last_positions = candidates.spans.starts + candidates.spans.lengths - 1
        self.starts_run = ~follows_content[self.first_positions]
        self.ends_run = self.is_run_final[self.last_positions]

        # Shape (concepts,).
        first_spans = candidates.first_span_indices
        self.token_counts = candidates.spans.lengths[first_spans]
        self.first_word_ids = self.corpus.word_ids[self.first_positions[first_spans]]
        self.head_word_ids = self.corpus.word_ids[self.last_positions[first_spans]]

        # Shape (vocabulary,).
        self.general_frequencies = look_up_zipf_frequencies(
            self.corpus.vocabulary, self.analyzed_corpus.language_code
        )
        word_base_pairs = zip(self.corpus.vocabulary, self.analyzed_corpus.base_forms, strict=True)
        self.is_inflected = np.array([word != base for word, base in word_base_pairs], np.float64)

    def compute_domain_specificity(self) -> Float64Array:
        """Return the mean Zipf frequency of the words in this corpus minus in general text."""
        relative_frequencies = self.corpus.count_words().clip(1) / len(self.corpus.word_ids)
        corpus_frequencies = np.log10(relative_frequencies * 1e9)
        return self.candidates.average_word_values(corpus_frequencies - self.general_frequencies)

    def compute_verb_penalty(self) -> Float64Array:
        """Return how often the words follow a pronoun or auxiliary, and the head has an object."""
        word_classes = self.analyzed_corpus.word_class_ids
        is_conjunction = self._mark_tokens({"and", "or"})
        is_verb_cue = ((word_classes == FUNC) & ~is_conjunction) | self._mark_tokens({"to"})
        after_cue_fractions = self._compute_word_fractions(np.roll(is_verb_cue, 1), prior=0.15)
        precedes_determiner = np.roll(word_classes == DET, -1)
        object_fractions = self._compute_word_fractions(precedes_determiner, prior=0.05)
        return (
            2 * self.candidates.average_word_values(after_cue_fractions) * self.token_counts
            + 3 * object_fractions[self.head_word_ids]
        )

    def compute_shape_penalty(self) -> Float64Array:
        """Return a penalty for length, a very short head, and inflected English modifiers."""
        inflected_counts = (
            self.candidates.average_word_values(self.is_inflected) * self.token_counts
        )
        inflected_modifier_counts = inflected_counts - self.is_inflected[self.head_word_ids]
        modifier_penalty = inflected_modifier_counts if self.analyzed_corpus.is_english else 0.0
        is_short_word = self.corpus.compute_vocabulary_mask(
            lambda word: len(word) < _MIN_HEAD_LENGTH
        )
        return modifier_penalty + is_short_word[self.head_word_ids] + 0.3 * self.token_counts

    def compute_capitalized_fraction(self) -> Float64Array:
        """Return the fraction of capitalized occurrences, or 0 if many words are capitalized."""
        cased_corpus = self.analyzed_corpus.corpus
        is_title_case = cased_corpus.compute_vocabulary_mask(str.istitle)[cased_corpus.word_ids]
        title_case_fraction = is_title_case[self.analyzed_corpus.content_token_mask].mean()
        is_case_informative = title_case_fraction < _MAX_TITLE_CASE_FRACTION
        is_capitalized = is_title_case[self.first_positions] & is_title_case[self.last_positions]
        return self.candidates.compute_span_fraction(is_capitalized & is_case_informative)

    def compute_generic_modifier_penalty(self) -> Float64Array:
        """Return a penalty for a generic first word that has many other uses, as in `new file`."""
        first_word_counts = self.corpus.count_words()[self.first_word_ids]
        other_use_fractions = (1 - self.candidates.occurrence_counts / first_word_counts).clip(0)
        frequencies = self.general_frequencies[self.first_word_ids]
        genericness = (frequencies - _MIN_GENERIC_ZIPF_FREQUENCY).clip(0)
        return genericness * other_use_fractions * (self.token_counts > 1)

    def compute_non_noun_penalty(self) -> Float64Array:
        """Return a penalty for a frequent concept that is an English name or is not used as a noun.

        A use as a noun is a complete phrase after a determiner, or has an inflected head.
        """
        follows_determiner = np.roll(self.analyzed_corpus.word_class_ids == DET, 1)
        is_noun_phrase = follows_determiner[self.first_positions] & self.ends_run
        has_inflected_head = self.is_inflected[self.corpus.word_ids[self.last_positions]] > 0
        noun_fractions = self.candidates.compute_span_fraction(is_noun_phrase | has_inflected_head)
        noun_evidence = (noun_fractions / _MIN_NOUN_USE_FRACTION).clip(max=1)
        is_name = self.corpus.compute_vocabulary_mask(self.analyzed_corpus.is_proper_name)
        has_english_name_head = is_name[self.head_word_ids] & self.analyzed_corpus.is_english
        is_frequent = self.candidates.occurrence_counts > 1 / _MIN_NOUN_USE_FRACTION
        return (1 - noun_evidence + has_english_name_head) * is_frequent

    def compute_phrase_final_fraction(self) -> Float64Array:
        """Return the fraction of all occurrences of the head word that end a run."""
        return self._compute_word_fractions(self.is_run_final, prior=0.5)[self.head_word_ids]

    def compute_smoothed_fraction(self, span_mask: BoolArray) -> Float64Array:
        """Return the fraction of spans that are true in `span_mask`, smoothed towards one half."""
        counts = self.candidates.occurrence_counts
        return (self.candidates.compute_span_fraction(span_mask) * counts + 0.5) / (counts + 1)

    def _mark_tokens(self, words: set[str]) -> BoolArray:
        """Return whether each token is one of `words`, shape (tokens,)."""
        return self.corpus.compute_vocabulary_mask(words.__contains__)[self.corpus.word_ids]

    def _compute_word_fractions(self, token_mask: BoolArray, prior: float) -> Float64Array:
        """Return the fraction of each word's tokens in `token_mask`, smoothed towards `prior`."""
        masked_counts = np.bincount(self.corpus.word_ids, token_mask, len(self.corpus.vocabulary))
        smoothed_counts = masked_counts + _PRIOR_PSEUDOCOUNT * prior
        return smoothed_counts / (self.corpus.count_words() + _PRIOR_PSEUDOCOUNT)


def _compute_dispersion(candidates: TermCandidates) -> Int64Array:
    """Return in how many equal chunks of the corpus each concept occurs. They approximate files."""
    sentence_count = len(candidates.analyzed_corpus.corpus)
    chunk_indices = candidates.sentence_indices * _DISPERSION_CHUNK_COUNT // sentence_count
    concept_chunk_keys = np.unique(pack_id_pairs(candidates.concept_ids, chunk_indices))
    concept_ids = concept_chunk_keys >> 32
    return np.bincount(concept_ids)
