"""The inflection model, which predicts a term's form from the source context.

After Chahuneau et al. (2013), it is a softmax over a word's candidate suffix rules, with hashed
features. The weights belong to suffixes, so they generalize to words that the corpus lacks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Float32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import HASH_SEED, get_hash_slot, hash_strings, mix_hash
from smtmwe.terms.inflection.agreement import AgreementModel
from smtmwe.terms.inflection.context_features import hash_context_features
from smtmwe.terms.inflection.paradigms import ParadigmTable, apply_suffix_rule
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_CONTEXTUAL_LABEL_COUNT = 2
"""The first labels of a candidate are conjoined with each context feature; the rest are biases."""
_LEARNING_RATE = 0.04
_MIN_GRADIENT_MAGNITUDE = 0.02
"""A candidate whose gradient is no larger than this causes no weight update."""
_MAX_SCORE_MAGNITUDE = 30.0
"""Scores are clipped to this, so that their exponentials fit in float32."""

type InflectedTerm = tuple[list[str], float]
"""The tokens of one form of a term, and its log probability."""
_SOURCE_LIST, _TARGET_LIST, _DETERMINER_LIST = range(3)
"""Indices into `InflectionModel.function_words`."""


class FormCandidates(NamedTuple):
    """The candidate suffix rules of some base forms."""

    rule_ids: Int64Array
    """Indices into `ParadigmTable.rules`, shape (base forms, candidates)."""
    rule_priors: Float32Array
    """Shape (base forms, candidates). A prior of 0 marks an unused column."""
    label_hashes: Int64Array
    """The hashed features of each candidate itself, shape (base forms, candidates, labels)."""

    @classmethod
    def from_base_forms(cls, paradigms: ParadigmTable, base_forms: Sequence[str]) -> FormCandidates:
        """Return the candidates that `paradigms` has for each of the lower-case `base_forms`."""
        rule_ids, rule_priors = paradigms.find_candidate_rules(base_forms)
        rule_hashes = hash_strings(paradigms.rules)[rule_ids]
        base_last_letters = hash_strings(form[-1:] for form in base_forms)[:, None]
        base_suffixes = hash_strings(form[-3:] for form in base_forms)[:, None]
        rule_last_characters = hash_strings(rule[-1] for rule in paradigms.rules)[rule_ids]
        adds_nothing = rule_last_characters == hash_strings([">"])
        final_letters = np.where(adds_nothing, base_last_letters, rule_last_characters)
        labels = [
            mix_hash(rule_hashes, base_last_letters),
            mix_hash(HASH_SEED, final_letters),
            mix_hash(rule_hashes, base_suffixes),
            rule_hashes,
        ]
        return cls(rule_ids, rule_priors, np.stack(labels, 2))


@dataclass(frozen=True)
class InflectionModel:
    """The morphology of the target language, as learned from a run's training corpus."""

    paradigms: ParadigmTable
    agreement: AgreementModel
    weights: Float32Array
    """The hashed feature weights of the softmax, shape (hash slots,)."""
    function_words: list[list[str]] = field(metadata={"stored_as": "minor"})
    """Three lists: the source's function words, the target's, and the source's determiners."""

    @cached_property
    def source_function_words(self) -> frozenset[str]:
        return frozenset(self.function_words[_SOURCE_LIST])

    @cached_property
    def target_function_words(self) -> frozenset[str]:
        return frozenset(self.function_words[_TARGET_LIST])

    @cached_property
    def source_determiners(self) -> frozenset[str]:
        return frozenset(self.function_words[_DETERMINER_LIST])

    def predict_forms(
        self,
        terms: Sequence[Sequence[str]],
        source: TokenizedCorpus,
        source_positions: Int64Array,
        min_probability: float = 0,
    ) -> list[list[InflectedTerm]]:
        """Return the forms of each term with their log probabilities, most probable first.

        A term whose head cannot inflect has one form, with log probability 0.

        Args:
            terms: The tokens of each target term, in its base form.
            source: Lower-case source text.
            source_positions: For each term, the index into `source.word_ids` of the word that it
                translates, shape (terms,).
            min_probability: Only forms with a higher probability are returned.
        """
        if not terms:
            return []
        head_indices = [
            self.agreement.find_head_index(term, self.target_function_words) for term in terms
        ]
        heads = [
            term[head_index or 0].lower()
            for term, head_index in zip(terms, head_indices, strict=True)
        ]
        candidates = FormCandidates.from_base_forms(self.paradigms, heads)
        contexts = hash_context_features(
            source, source_positions, self.source_function_words, self.source_determiners
        )
        probabilities = np.zeros_like(candidates.rule_priors)
        _predict_probabilities(
            self.weights, contexts, candidates.label_hashes, candidates.rule_priors, probabilities
        )
        predictions = []
        for term, head_index, rule_ids, rule_probabilities in zip(
            terms, head_indices, candidates.rule_ids.tolist(), probabilities.tolist(), strict=True
        ):
            if head_index is None:
                predictions.append([(list(term), 0.0)])
                continue
            ranked_rules = sorted(zip(rule_probabilities, rule_ids, strict=True), reverse=True)
            forms = [
                (self._inflect_term(term, head_index, rule_id), math.log(probability))
                for probability, rule_id in ranked_rules
                if probability > min_probability
            ]
            predictions.append(forms)
        return predictions

    def find_source_head_index(self, words: Sequence[str]) -> int:
        """Return the index of the word that marks the number of the source term `words`.

        That is the word before the first non-initial function word, or else the last word.
        """
        phrase_ends = (
            index - 1
            for index in range(1, len(words))
            if words[index] in self.source_function_words
        )
        return next(phrase_ends, len(words) - 1)

    def _inflect_term(self, term: Sequence[str], head_index: int, rule_id: int) -> list[str]:
        head = apply_suffix_rule(self.paradigms.rules[rule_id], term[head_index])
        return self.agreement.inflect_modifiers(term, head_index, head, self.target_function_words)


@compile_inline
def _compute_softmax(
    weights: Float32Array,
    context: Int64Array,
    labels: Int64Array,
    priors: Float32Array,
    probabilities: Float32Array,
) -> None:
    """Fill `probabilities` (candidates,) for one word, whose `labels` are (candidates, labels)."""
    for candidate in range(len(priors)):
        score = 0.0
        if priors[candidate] > 0:
            for feature in context:
                for label in labels[candidate, :_CONTEXTUAL_LABEL_COUNT]:
                    score += weights[get_hash_slot(mix_hash(feature, label), len(weights))]
            for label in labels[candidate, _CONTEXTUAL_LABEL_COUNT:]:
                score += weights[get_hash_slot(mix_hash(HASH_SEED, label), len(weights))]
        clipped_score = min(max(score, -_MAX_SCORE_MAGNITUDE), _MAX_SCORE_MAGNITUDE)
        probabilities[candidate] = priors[candidate] * math.exp(clipped_score)
    total = probabilities.sum()
    for candidate in range(len(probabilities)):
        probabilities[candidate] /= total


@kernel
def _predict_probabilities(
    weights: Float32Array,
    contexts: Int64Array,
    labels: Int64Array,
    priors: Float32Array,
    probabilities: Float32Array,
) -> None:
    """Fill `probabilities` (words, candidates). Every array but `weights` has a row per word."""
    for row in range(len(probabilities)):
        _compute_softmax(weights, contexts[row], labels[row], priors[row], probabilities[row])


@compile_inline
def _update_adagrad(
    weights: Float32Array, squared_gradients: Float32Array, key: int, gradient: float
) -> None:
    slot = get_hash_slot(key, len(weights))
    squared_gradients[slot] += gradient * gradient
    weights[slot] += _LEARNING_RATE * gradient / math.sqrt(squared_gradients[slot])


@kernel
def train_adagrad_epoch(
    weights: Float32Array,
    squared_gradients: Float32Array,
    contexts: Int64Array,
    base_form_ids: Int64Array,
    gold_candidates: Int64Array,
    candidates: FormCandidates,
    probabilities: Float32Array,
) -> None:
    """Update `weights` in place with one Adagrad pass that maximizes the log-likelihood.

    Args:
        weights: Shape (hash slots,).
        squared_gradients: Adagrad's accumulators, shape (hash slots,), also updated in place.
        contexts: The hashed context features, shape (examples, features).
        base_form_ids: Each example's row in `candidates`, shape (examples,).
        gold_candidates: Each example's correct column in `candidates`, shape (examples,).
        candidates: The candidate rules of all base forms.
        probabilities: Scratch space, shape (candidates,).
    """
    for example, base_form_id in enumerate(base_form_ids):
        labels = candidates.label_hashes[base_form_id]
        priors = candidates.rule_priors[base_form_id]
        _compute_softmax(weights, contexts[example], labels, priors, probabilities)
        for candidate in range(len(probabilities)):
            gradient = (candidate == gold_candidates[example]) - probabilities[candidate]
            if abs(gradient) > _MIN_GRADIENT_MAGNITUDE:
                for feature in contexts[example]:
                    for label in labels[candidate, :_CONTEXTUAL_LABEL_COUNT]:
                        key = mix_hash(feature, label)
                        _update_adagrad(weights, squared_gradients, key, gradient)
                for label in labels[candidate, _CONTEXTUAL_LABEL_COUNT:]:
                    key = mix_hash(HASH_SEED, label)
                    _update_adagrad(weights, squared_gradients, key, gradient)
