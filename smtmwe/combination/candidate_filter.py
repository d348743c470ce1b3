"""Rejecting neural hypotheses that lose the guarantees of the best SMT hypothesis."""

import re
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass

from smtmwe.kernels.arrays import Int64Array
from smtmwe.smt.phrases.verbatim_filter import compute_verbatim_token_keys
from smtmwe.text.constraints import TermConstraint, contains_any_form

_MIN_LENGTH_RATIO = 0.75
"""Relative to the best SMT hypothesis. A shorter translation has usually omitted a clause."""


@dataclass(frozen=True)
class NeuralHypothesisFilter:
    """Compares the neural hypotheses of one sentence with its best SMT hypothesis."""

    source_tokens: list[str]
    smt_line: str
    """The tokens of the best SMT hypothesis, separated by spaces."""
    term_constraints: Sequence[TermConstraint]
    target_vocabulary: Container[str]
    names: Collection[str] = ()
    """The words of the source that must be copied. Detokenization restores their case."""

    def is_acceptable(self, line: str) -> bool:
        """Return whether `line` has the placeholders, numbers, names and terms of `smt_line`.

        It must also not be much shorter, and must add no unknown token that is not alphabetic.
        """
        tokens = line.split()
        smt_tokens = self.smt_line.split()
        min_token_count = max(_MIN_LENGTH_RATIO * len(smt_tokens) - 1, 1)
        added_tokens = set(tokens) - set(smt_tokens)
        return (
            len(tokens) >= min_token_count
            and all(token.isalpha() or token in self.target_vocabulary for token in added_tokens)
            and self._has_verbatim_tokens(tokens, smt_tokens)
            and self._has_names(line, smt_tokens)
            and all(self._is_term_preserved(line, term) for term in self.term_constraints)
        )

    def _has_verbatim_tokens(self, tokens: list[str], smt_tokens: list[str]) -> bool:
        """Return whether `tokens` has the placeholders and numbers of `smt_tokens`.

        They may be in the order of the SMT hypothesis, or in that of the source.
        """
        keys = _extract_verbatim_keys(tokens)
        smt_keys = _extract_verbatim_keys(smt_tokens)
        source_keys = _extract_verbatim_keys(self.source_tokens)
        has_same_tokens = keys.sum() == smt_keys.sum()
        return has_same_tokens and keys.tolist() in (smt_keys.tolist(), source_keys.tolist())

    def _has_names(self, line: str, smt_tokens: list[str]) -> bool:
        """Return whether `line` has each name that `smt_tokens` has, in any case."""
        copied_names = (name for name in self.names if name in smt_tokens)
        return all(contains_any_form(line, [name.lower()]) for name in copied_names)

    def _is_term_preserved(self, line: str, term: TermConstraint) -> bool:
        """Return whether `line` satisfies `term` at least as well as `smt_line` does."""
        accepted_forms = term.accepted_forms
        smt_has_term = contains_any_form(self.smt_line, accepted_forms)
        if smt_has_term and not contains_any_form(line, accepted_forms):
            return False
        smt_has_forbidden_form = contains_any_form(self.smt_line, term.forbidden_forms)
        if not smt_has_forbidden_form and contains_any_form(line, term.forbidden_forms):
            return False
        if not term.is_hard_constraint:
            return True
        return _count_forms(line, accepted_forms) >= _count_forms(self.smt_line, accepted_forms)


def _extract_verbatim_keys(tokens: list[str]) -> Int64Array:
    """Return the hashes of the placeholders and numbers among `tokens`, in order."""
    keys = compute_verbatim_token_keys(tokens)
    return keys[keys != 0]


def _count_forms(line: str, forms: Sequence[str]) -> int:
    """Return the number of occurrences in `line` of the lowercase `forms`, overlaps included."""
    padded_line = f" {line.lower()} "
    return sum(len(re.findall(f"(?= {re.escape(form)} )", padded_line)) for form in forms)
