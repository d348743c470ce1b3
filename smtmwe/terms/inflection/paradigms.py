"""Suffix rules, and the paradigms that give a base form its candidate inflections.

A suffix rule is a string `strip>add`: it removes the suffix `strip` and appends `add`.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smtmwe.kernels.arrays import MISSING, Float32Array, Int32Array, Int64Array
from smtmwe.tagging.lemmatization import get_simplemma_code, lemmatize_word

IDENTITY_RULE = ">"
"""The rule that leaves a word unchanged."""
MIN_INFLECTED_WORD_LENGTH = 3

_IDENTITY_RULE_ID = 0
_MIN_STEM_LENGTH = 2
_MAX_STRIPPED_LENGTH = 3
_MAX_ADDED_LENGTH = 5
_MAX_DIFFERING_SUFFIX_LENGTH = 3
_MAX_PARADIGM_SUFFIX_LENGTH = 4
_MAX_RULE_COUNT = 250
_MAX_CANDIDATE_RULE_COUNT = 14
_MIN_RULE_PRIOR = 0.01
_BACKOFF_PSEUDOCOUNT = 6.0
"""The number of base forms that a suffix needs to weigh as much as the next shorter suffix."""


def derive_suffix_rule(base_form: str, word: str) -> str | None:
    """Return the rule that turns `base_form` into `word`, or None if they differ too much."""
    stem_length = len(os.path.commonprefix([base_form, word]))
    if (
        stem_length < _MIN_STEM_LENGTH
        or len(base_form) - stem_length > _MAX_STRIPPED_LENGTH
        or len(word) - stem_length > _MAX_ADDED_LENGTH
    ):
        return None
    return f"{base_form[stem_length:]}>{word[stem_length:]}"


def are_same_except_suffix(first: str, second: str) -> bool:
    """Return whether the spellings of `first` and `second` suggest forms of the same word."""
    if first == second:
        return True
    stem_length = len(os.path.commonprefix([first, second]))
    suffix_length = max(len(first), len(second)) - stem_length
    return (
        stem_length >= MIN_INFLECTED_WORD_LENGTH
        and suffix_length <= _MAX_DIFFERING_SUFFIX_LENGTH
        and suffix_length < stem_length
    )


def apply_suffix_rule(rule: str, word: str) -> str:
    """Return `word` changed by `rule`, or unchanged if it lacks the suffix that `rule` strips."""
    stripped_suffix, added_suffix = rule.split(">")
    if not word.endswith(stripped_suffix):
        return word
    return word.removesuffix(stripped_suffix) + added_suffix


@dataclass(frozen=True)
class ParadigmTable:
    """For each suffix of a base form: how many base forms in the corpus take each rule."""

    rules: list[str]
    """`IDENTITY_RULE`, then the other rules by descending frequency."""
    suffixes: list[str] = field(metadata={"stored_as": "endings"})
    rule_counts: Int32Array = field(metadata={"stored_as": "counts"})
    """Shape (suffixes, rules). Every base form takes the identity rule, so column 0 is the number
    of base forms with the suffix."""

    @classmethod
    def from_words(cls, words: Sequence[str], base_forms: Sequence[str]) -> ParadigmTable:
        """Count the rules that lead from `base_forms` to `words`. Empty base forms are skipped.

        A rule or a suffix must occur with at least two base forms.
        """
        base_rule_pairs = {
            (base_form, derive_suffix_rule(base_form, word))
            for word, base_form in zip(words, base_forms, strict=True)
            if base_form
        }
        base_rule_pairs |= {(base_form, IDENTITY_RULE) for base_form, _ in base_rule_pairs}
        frequencies = Counter(rule for _, rule in base_rule_pairs if rule and rule != IDENTITY_RULE)
        ranked_rules = sorted(frequencies, key=lambda rule: (-frequencies[rule], rule))
        rules = [IDENTITY_RULE]
        rules += [rule for rule in ranked_rules[:_MAX_RULE_COUNT] if frequencies[rule] > 1]
        rule_ids = {rule: rule_id for rule_id, rule in enumerate(rules)}

        observations = [
            (suffix, rule_ids[rule])
            for base_form, rule in base_rule_pairs
            if rule in rule_ids
            for suffix in _list_suffixes(base_form)
        ]
        base_form_counts = Counter(
            suffix for suffix, rule_id in observations if rule_id == _IDENTITY_RULE_ID
        )
        suffixes = sorted(suffix for suffix, count in base_form_counts.items() if count > 1)
        suffix_ids = {suffix: suffix_id for suffix_id, suffix in enumerate(suffixes)}
        cells = [
            (suffix_ids[suffix], rule_id)
            for suffix, rule_id in observations
            if suffix in suffix_ids
        ]
        row_indices, column_indices = np.array(cells, np.int64).reshape(-1, 2).T
        rule_counts = np.zeros((len(suffixes), len(rules)), np.int32)
        np.add.at(rule_counts, (row_indices, column_indices), 1)
        return cls(rules, suffixes, rule_counts)

    def find_candidate_rules(self, base_forms: Sequence[str]) -> tuple[Int64Array, Float32Array]:
        """Return the ids and the priors of the most probable rules for each of `base_forms`.

        Both arrays have the shape (base forms, candidates), sorted by descending prior. A prior
        is the smoothed fraction of base forms with the same suffix that take the rule. It is 0 if
        the rule is too rare or does not apply.
        """
        priors = self._estimate_rule_priors(base_forms)
        word_suffixes = np.array([form[-_MAX_STRIPPED_LENGTH:] for form in base_forms], np.str_)
        stripped_suffixes = np.array([rule.split(">")[0] for rule in self.rules], np.str_)
        unique_suffixes, suffix_indices = np.unique(word_suffixes, return_inverse=True)
        is_applicable = np.strings.endswith(unique_suffixes[:, None], stripped_suffixes)
        priors *= is_applicable[suffix_indices] & (priors >= _MIN_RULE_PRIOR)
        rule_ids = np.argsort(-priors, axis=1, kind="stable")[:, :_MAX_CANDIDATE_RULE_COUNT]
        return rule_ids, np.take_along_axis(priors, rule_ids, 1)

    def _estimate_rule_priors(self, base_forms: Sequence[str]) -> Float32Array:
        """Return shape (base forms, rules). Each suffix backs off to the next shorter one."""
        priors = np.zeros((len(base_forms), len(self.rules)), np.float32)
        priors[:, _IDENTITY_RULE_ID] = 1
        for length in range(1, _MAX_PARADIGM_SUFFIX_LENGTH + 1):
            suffix_ids = np.array(
                [
                    self._suffix_ids.get(form[-length:], MISSING) if len(form) > length else MISSING
                    for form in base_forms
                ]
            )
            is_known = suffix_ids != MISSING
            counts = self.rule_counts[suffix_ids[is_known]].astype(np.float32)
            totals = counts[:, _IDENTITY_RULE_ID, None]
            smoothed_counts = counts + _BACKOFF_PSEUDOCOUNT * priors[is_known]
            priors[is_known] = smoothed_counts / (totals + _BACKOFF_PSEUDOCOUNT)
        return priors

    @cached_property
    def _suffix_ids(self) -> dict[str, int]:
        return {suffix: suffix_id for suffix_id, suffix in enumerate(self.suffixes)}


def infer_base_forms(
    words: Sequence[str], source_stems: Sequence[str], word_counts: Int64Array, language: str
) -> list[str]:
    """Return the base form of each word, or "" for a word with no evidence of inflection.

    Args:
        words: The lower-case target vocabulary.
        source_stems: For each word, the source stem that it most often translates, or "".
        word_counts: The corpus frequency of each word, shape (words,).
        language: The language of `words`. If it has no lemmatizer, words with the same prefix and
            source stem form a family, whose most frequent member is the base form.
    """
    word_ids = [
        word_id
        for word_id, word in enumerate(words)
        if word.isalpha() and len(word) >= MIN_INFLECTED_WORD_LENGTH
    ]
    base_forms = [""] * len(words)
    if get_simplemma_code(language):
        for word_id in word_ids:
            base_forms[word_id] = lemmatize_word(words[word_id], language).lower()
    else:
        aligned_word_ids = [word_id for word_id in word_ids if source_stems[word_id]]
        bases_by_family: dict[tuple[str, str], list[str]] = defaultdict(list)
        for word_id in sorted(aligned_word_ids, key=lambda word_id: -word_counts[word_id]):
            word = words[word_id]
            family_bases = bases_by_family[source_stems[word_id], word[:MIN_INFLECTED_WORD_LENGTH]]
            base_form = next(
                (base for base in family_bases if derive_suffix_rule(base, word)), word
            )
            if base_form == word:
                family_bases.append(word)
            base_forms[word_id] = base_form
    inflecting_bases = {base for word, base in zip(words, base_forms, strict=True) if word != base}
    return [base if base in inflecting_bases and base.isalpha() else "" for base in base_forms]


def _list_suffixes(base_form: str) -> list[str]:
    """Return the proper suffixes of `base_form` that a paradigm may be conditioned on."""
    max_length = min(len(base_form) - 1, _MAX_PARADIGM_SUFFIX_LENGTH)
    return [base_form[-length:] for length in range(1, max_length + 1)]
