"""Term candidates: spans of content words, grouped into concepts by their base forms."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smtmwe.kernels.arrays import (
    BoolArray,
    Float64Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    count_ids,
    sum_segments,
)
from smtmwe.tagging.lemmatization import get_simplemma_code, lemmatize_word
from smtmwe.tagging.word_classes import OF, infer_word_classes, is_content_class
from smtmwe.text.case import stem_word, to_lowercase
from smtmwe.text.escaping import unescape_token
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

MAX_TERM_TOKENS = 5

_WORD_WITH_DIGITS = re.compile(r"[^\W\d_]{1,12}(?:-[^\W\d_]{1,6})?-?\d{1,3}(?:[^\W\d_]{1,2}\d?)?")
"""Matches content words such as `CO2`, `H1N1` and `SARS-CoV-2`."""
_STEM_LENGTH = 7
"""In a language without a lemmatizer, a prefix of this length is the base form."""
_MIN_LEMMATIZED_WORD_LENGTH = 4
_ENGLISH_SINGULAR_SUFFIXES = ("ss", "is", "us", "ics")


@dataclass(frozen=True)
class AnalyzedCorpus:
    """A corpus with lazily computed word classes and base forms."""

    corpus: TokenizedCorpus
    """Preprocessed like training data: tokenized, escaped and case-normalized."""
    language_code: str

    @property
    def is_english(self) -> bool:
        return get_base_language(self.language_code) == "en"

    @cached_property
    def lowercased_corpus(self) -> TokenizedCorpus:
        """The same tokens, unescaped and in lower case."""
        return self.corpus.map_words(
            lambda word: to_lowercase(unescape_token(word), self.language_code)
        )

    @cached_property
    def word_class_ids(self) -> Int32Array:
        """Indices into `WORD_CLASS_NAMES`, shape (tokens,)."""
        return infer_word_classes(self.lowercased_corpus, self.language_code).word_ids

    @cached_property
    def content_token_mask(self) -> BoolArray:
        """Whether each token is a content word, shape (tokens,)."""
        corpus = self.lowercased_corpus
        is_word_with_digits = corpus.compute_vocabulary_mask(_WORD_WITH_DIGITS.fullmatch)
        return is_content_class(self.word_class_ids) | is_word_with_digits[corpus.word_ids]

    @cached_property
    def base_forms(self) -> list[str]:
        """The base form of each word in the vocabulary of `lowercased_corpus`."""
        return [self.get_base_form(word) for word in self.lowercased_corpus.vocabulary]

    def is_proper_name(self, word: str) -> bool:
        """Return whether `word` is in lower case, and the lemmatizer has it only capitalized."""
        return word.islower() and lemmatize_word(word, self.language_code) == word.capitalize()

    def get_base_form(self, word: str) -> str:
        """Return the form that the lower-case `word` shares with its inflections.

        Of a hyphenated word, only the last component is changed.
        """
        if not get_simplemma_code(self.language_code):
            return stem_word(word, _STEM_LENGTH)
        prefix, hyphen, last_component = word.rpartition("-")
        if not last_component.isalpha() or len(last_component) < _MIN_LEMMATIZED_WORD_LENGTH:
            return word
        lemma = lemmatize_word(last_component, self.language_code).lower()
        if self.is_english:
            lemma = _strip_english_plural(last_component, lemma)
        return prefix + hyphen + lemma

    def compute_concept_keys(self, spans: SpanArray) -> Int64Array:
        """Return a hash of the characters of the base forms in each of `spans`, shape (spans,).

        Spaces and hyphens are ignored, so `e-mails`, `e mail` and `email` have the same key.
        """
        base_form_characters = TokenizedCorpus.from_lines(
            " ".join(base_form.replace("-", "")) for base_form in self.base_forms
        )
        lowercase_spans = self.lowercased_corpus.create_spans(spans.starts, spans.lengths)
        # Each distinct phrase is expanded to characters only once.
        phrase_hashes = lowercase_spans.compute_hashes(np.arange(len(self.base_forms)))
        phrase_ids, first_span_indices = assign_unique_ids(phrase_hashes)
        phrases = lowercase_spans.select_spans(first_span_indices).to_corpus()
        phrase_keys = phrases.expand_words(base_form_characters).to_spans().compute_hashes()
        return phrase_keys[phrase_ids]


def _strip_english_plural(word: str, lemma: str) -> str:
    """Return the singular of `word`. Verb suffixes stay: `setting` is another term than `set`."""
    is_plural = word.endswith("s") and not word.endswith(_ENGLISH_SINGULAR_SUFFIXES)
    if not is_plural:
        return word
    if word.endswith("ings") or lemma == word:
        return word.removesuffix("s")
    return lemma


@dataclass(frozen=True)
class TermCandidates:
    """All spans of content words, possibly with words of the class `OF` inside."""

    analyzed_corpus: AnalyzedCorpus
    spans: SpanArray
    concept_ids: Int32Array
    """The concept of each span, shape (spans,)."""
    first_span_indices: Int64Array
    """The first span of each concept, shape (concepts,)."""

    @classmethod
    def from_corpus(cls, analyzed_corpus: AnalyzedCorpus) -> TermCandidates:
        """Return the candidates of up to `MAX_TERM_TOKENS` tokens in `analyzed_corpus`."""
        corpus = analyzed_corpus.corpus
        is_content = analyzed_corpus.content_token_mask
        can_be_inside = is_content | (analyzed_corpus.word_class_ids == OF)
        can_extend_after = np.roll(can_be_inside, -1) & ~corpus.compute_sentence_end_mask()
        starts = np.flatnonzero(is_content)
        starts_by_length = []
        for length in range(1, MAX_TERM_TOKENS + 1):
            last_positions = starts + length - 1
            starts_by_length.append(starts[is_content[last_positions]])
            starts = starts[can_extend_after[last_positions]]
        lengths = np.repeat(np.arange(1, MAX_TERM_TOKENS + 1), list(map(len, starts_by_length)))
        spans = corpus.create_spans(np.concatenate(starts_by_length), lengths)
        concept_keys = analyzed_corpus.compute_concept_keys(spans)
        concept_ids, first_span_indices = assign_unique_ids(concept_keys)
        return cls(analyzed_corpus, spans, concept_ids, first_span_indices)

    @cached_property
    def occurrence_counts(self) -> Int64Array:
        """The number of spans of each concept, shape (concepts,)."""
        return count_ids(self.concept_ids, len(self.first_span_indices))

    @cached_property
    def sentence_indices(self) -> Int64Array:
        """The sentence of each span, shape (spans,)."""
        return np.searchsorted(self.analyzed_corpus.corpus.offsets, self.spans.starts, "right") - 1

    def compute_span_fraction(self, span_mask: BoolArray) -> Float64Array:
        """Return the fraction of each concept's spans that are true in `span_mask` (spans,)."""
        masked_counts = np.bincount(self.concept_ids, span_mask, len(self.first_span_indices))
        return masked_counts / self.occurrence_counts

    def average_word_values(self, word_values: Float64Array) -> Float64Array:
        """Return the mean of `word_values` over each concept's first span, shape (concepts,).

        `word_values` has an element for each word in the vocabulary of `lowercased_corpus`.
        """
        first_spans = self.spans.select_spans(self.first_span_indices)
        corpus = self.analyzed_corpus.lowercased_corpus
        phrases = corpus.create_spans(first_spans.starts, first_spans.lengths).to_corpus()
        return sum_segments(word_values[phrases.word_ids], phrases.offsets) / phrases.lengths
