"""Selection of a concept's headword: the form under which a dictionary would list it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smtmwe.tagging.lemmatization import get_simplemma_code, lemmatize_word
from smtmwe.terms.extraction.candidates import AnalyzedCorpus
from smtmwe.terms.extraction.forms import FormCounts
from smtmwe.terms.inflection.agreement import AgreementModel

_MIN_RELATIVE_FREQUENCY = 0.02
"""A form whose count is below this fraction of another form's count is treated as a typo."""
_MIN_BASE_FORM_PROBABILITY = 0.3
"""Above this probability, a word is accepted as a base form."""
_CONFIDENT_BASE_FORM_PROBABILITY = 0.45
"""Above this probability, the most frequent form is accepted without considering others."""
_FREQUENCY_EXPONENT = 0.2
"""The weight of a form's count relative to its base form probability."""
_SUFFIX_LENGTHS = (1, 2, 3)
_BACKOFF_PSEUDOCOUNT = 3
"""The number of words that a suffix needs to weigh as much as the next shorter suffix."""
_LEMMA_EXPONENT = 0.75
"""Raises the suffix-based probability of a word that the lemmatizer leaves unchanged."""
_NON_LEMMA_EXPONENT = 2


class _HeadwordCandidate(NamedTuple):
    """One attested form of a concept."""

    form: str
    weighted_count: int
    head_index: int
    base_form_probability: float
    """The probability that the head is uninflected."""


@dataclass(frozen=True)
class HeadwordSelector:
    """Selects an attested form as the headword, or generates one by lemmatizing the head."""

    analyzed_corpus: AnalyzedCorpus
    is_head_last: bool

    def select_headword(self, form_counts: FormCounts) -> str:
        """Return the headword for `form_counts`, as space-separated tokens."""
        return " ".join(map(self._recase_word, self._select_base_tokens(form_counts)))

    def _recase_word(self, word: str) -> str:
        """Keep an initial capital only if the corpus mostly has it, and capitalize proper names."""
        word_counts = self._word_counts
        if word.istitle() and word_counts.get(word.lower(), 0) > word_counts.get(word, 0):
            word = word.lower()
        return word.capitalize() if self.analyzed_corpus.is_proper_name(word) else word

    def _select_base_tokens(self, form_counts: FormCounts) -> list[str]:
        """Prefer an attested base form. Otherwise lemmatize the most frequent form."""
        ranked_forms = form_counts.weighted_counts.most_common()
        top_candidate = self._create_candidate(*ranked_forms[0])
        if top_candidate.base_form_probability > _CONFIDENT_BASE_FORM_PROBABILITY:
            return top_candidate.form.split()
        min_count = _MIN_RELATIVE_FREQUENCY * top_candidate.weighted_count
        max_length = len(top_candidate.form) + 1  # A longer form is a compound.
        candidates = [
            self._create_candidate(form, weighted_count)
            for form, weighted_count in ranked_forms
            if weighted_count >= min_count and len(form) <= max_length
        ]
        best_candidate = max(candidates, key=_score_candidate)
        if best_candidate.base_form_probability > _MIN_BASE_FORM_PROBABILITY:
            return best_candidate.form.split()
        return self._lemmatize_term(top_candidate.form.split(), top_candidate.head_index)

    def _create_candidate(self, form: str, weighted_count: int) -> _HeadwordCandidate:
        tokens = form.split()
        head_index: int | None = 0
        if len(tokens) > 1:
            head_index = self._agreement_model.find_head_index(tokens, self._function_words)
        if head_index is None:  # The head cannot inflect, so this is a base form.
            return _HeadwordCandidate(form, weighted_count, head_index=0, base_form_probability=1)
        probability = self._estimate_base_form_probability(tokens[head_index])
        return _HeadwordCandidate(form, weighted_count, head_index, probability)

    def _lemmatize_term(self, tokens: list[str], head_index: int) -> list[str]:
        """Return `tokens` with a lemmatized head and agreeing modifiers, if that is reliable."""
        # An adjective may precede the noun even in a language where most follow it.
        starts_with_adjective = (
            head_index == 0
            and tokens[1:2] == tokens[-1:]
            and self._estimate_base_form_probability(tokens[-1]) > _MIN_BASE_FORM_PROBABILITY
        )
        # The lemmatizer may be wrong, so the corpus must attest the lemma.
        head = tokens[head_index]
        lemma = self._lemmatize_word(head)
        min_lemma_count = max(_MIN_RELATIVE_FREQUENCY * self._word_counts.get(head, 0), 1)
        if starts_with_adjective or self._word_counts.get(lemma, 0) < min_lemma_count:
            return tokens
        return self._agreement_model.inflect_modifiers(
            tokens, head_index, lemma, self._function_words
        )

    def _estimate_base_form_probability(self, word: str) -> float:
        """Combine the lemmatizer, which has errors, with statistics on the suffixes of `word`."""
        is_lemma = self._lemmatize_word(word) == word
        if self.analyzed_corpus.is_english or not self._suffix_counts:
            return float(is_lemma)
        probability = 0.5
        for length in _SUFFIX_LENGTHS:
            base_form_count, word_count = self._suffix_counts.get(word[-length:].lower(), (0, 0))
            smoothed_count = base_form_count + _BACKOFF_PSEUDOCOUNT * probability
            probability = smoothed_count / (word_count + _BACKOFF_PSEUDOCOUNT)
        return probability ** (_LEMMA_EXPONENT if is_lemma else _NON_LEMMA_EXPONENT)

    def _lemmatize_word(self, word: str) -> str:
        """Return the lemma, with the initial case of `word`. An acronym only loses a plural `s`."""
        language = self.analyzed_corpus.language_code
        if not (get_simplemma_code(language) and word[1:].islower()):
            return word.removesuffix("s") if word[:-1].isupper() else word
        if self.analyzed_corpus.is_english:
            lemma = self.analyzed_corpus.get_base_form(word.lower())
        else:
            lemma = lemmatize_word(word, language)
        return word[0] + lemma[1:] if lemma[0].lower() == word[0].lower() else lemma

    @cached_property
    def _suffix_counts(self) -> dict[str, tuple[int, int]]:
        """For each suffix: its number of base forms and of all words, among words that inflect."""
        if not get_simplemma_code(self.analyzed_corpus.language_code):
            return {}
        vocabulary = self.analyzed_corpus.lowercased_corpus.vocabulary
        word_base_pairs = list(zip(vocabulary, self.analyzed_corpus.base_forms, strict=True))
        inflecting_bases = {base for word, base in word_base_pairs if word != base}
        words = [word for word, base in word_base_pairs if base in inflecting_bases]
        bases = [
            word for word, base in word_base_pairs if word == base and base in inflecting_bases
        ]
        base_form_counts = _count_suffixes(bases)
        return {
            suffix: (base_form_counts[suffix], word_count)
            for suffix, word_count in _count_suffixes(words).items()
        }

    @cached_property
    def _word_counts(self) -> dict[str, int]:
        corpus = self.analyzed_corpus.corpus
        return dict(zip(corpus.vocabulary, corpus.count_words().tolist(), strict=True))

    @cached_property
    def _function_words(self) -> set[str]:
        """All lower-case tokens that are not content words, punctuation included."""
        corpus = self.analyzed_corpus.lowercased_corpus
        word_ids = np.unique(corpus.word_ids[~self.analyzed_corpus.content_token_mask])
        return {corpus.vocabulary[word_id] for word_id in word_ids.tolist()}

    @cached_property
    def _agreement_model(self) -> AgreementModel:
        if self.analyzed_corpus.is_english:
            return AgreementModel(is_head_last=True, modifier_rules={})
        return AgreementModel.from_corpus(
            corpus=self.analyzed_corpus.lowercased_corpus,
            base_forms=self.analyzed_corpus.base_forms,
            function_words=self._function_words,
            is_head_last=self.is_head_last,
            to_base_form=True,
        )


def _score_candidate(candidate: _HeadwordCandidate) -> float:
    return candidate.base_form_probability * candidate.weighted_count**_FREQUENCY_EXPONENT


def _count_suffixes(words: list[str]) -> Counter[str]:
    return Counter(word[-length:] for word in words for length in _SUFFIX_LENGTHS)
