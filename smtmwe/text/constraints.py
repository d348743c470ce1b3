"""Token spans, and the translation options and term constraints that are attached to them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import BoolArray
from smtmwe.text.tokenized_corpus import TokenizedCorpus


class TokenSpan(NamedTuple):
    """The tokens `start:end` of one sentence of a corpus."""

    sentence_index: int
    start: int
    end: int


class InputTranslationOption(NamedTuple):
    """A translation that is supplied with the input, for the tokens `start:end` of a sentence."""

    sentence_index: int
    start: int
    end: int
    translation: str
    """Preprocessed tokens, separated by spaces."""
    log_prob: float
    is_exclusive: bool
    """Whether phrase tables must not translate these tokens. Exclusive spans must not cross."""
    bonus: float = 0.0
    """Added to the model score, independently of the tuned weights."""
    score_column_count: int | None = 4
    """The number of the first table's scores that share `log_prob`. None means all, as in Moses.

    Scores after the fourth are not probabilities, and their weights may be negative.
    """


def compute_coverage_mask(
    corpus: TokenizedCorpus, spans: Iterable[TokenSpan | TermConstraint]
) -> BoolArray:
    """Return whether each token of `corpus` is inside one of `spans`, with shape (tokens,)."""
    is_covered = np.zeros(len(corpus.word_ids), np.bool_)
    for span in spans:
        sentence_offset = corpus.offsets[span.sentence_index]
        is_covered[sentence_offset:][span.start : span.end] = True
    return is_covered


class TermForm(NamedTuple):
    """One inflected form of a term's translation."""

    tokens: str
    """Preprocessed tokens, separated by spaces."""
    log_prob: float = 0.0
    bonus: float = 0.0
    """Added to the model score, independently of the tuned weights."""


class TermConstraint(NamedTuple):
    """An occurrence of a glossary term at the tokens `start:end` of a sentence."""

    sentence_index: int
    start: int
    end: int
    target_forms: Sequence[TermForm]
    """The most probable first. Empty if the glossary only forbids translations."""
    is_hard_constraint: bool
    """Whether one of `target_forms` must be used. Hard constraints never overlap."""
    form_bonuses: frozenset[tuple[str, float]] = frozenset()
    """Each lowercase form that counts as the term, and the bonus of a table phrase that has it."""
    forbidden_forms: frozenset[str] = frozenset()
    """The forms of the translations that must be avoided."""

    @property
    def accepted_forms(self) -> list[str]:
        """The lowercase forms that count as the term."""
        return [form for form, _ in self.form_bonuses]

    def to_translation_options(self) -> list[InputTranslationOption]:
        """Return one option for each target form. They are exclusive for a hard constraint."""
        return [
            InputTranslationOption(
                sentence_index=self.sentence_index,
                start=self.start,
                end=self.end,
                translation=form.tokens,
                log_prob=form.log_prob,
                is_exclusive=self.is_hard_constraint,
                bonus=form.bonus,
            )
            for form in self.target_forms
        ]


def contains_any_form(phrase: str, forms: Iterable[str]) -> bool:
    """Return whether `phrase`, lowercased, contains one of `forms` as a sequence of tokens."""
    padded_phrase = f" {phrase.lower()} "
    return any(f" {form} " in padded_phrase for form in forms)


def select_non_overlapping_terms(
    terms: Iterable[TermConstraint],
) -> dict[int, list[TermConstraint]]:
    """Return, by sentence index, a subset of `terms` that have target forms and do not overlap.

    Hard constraints take precedence, and then longer spans.
    """
    terms_by_sentence: dict[int, list[TermConstraint]] = defaultdict(list)
    for term in sorted(
        terms, key=lambda term: (not term.is_hard_constraint, term.start - term.end)
    ):
        selected_terms = terms_by_sentence[term.sentence_index]
        has_overlap = any(
            other.start < term.end and term.start < other.end for other in selected_terms
        )
        if term.target_forms and not has_overlap:
            selected_terms.append(term)
    return terms_by_sentence
