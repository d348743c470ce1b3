"""Evidence of a polarity mismatch that justifies a warning, but not the choice of a hypothesis."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from smtmwe.translation.polarity.lexicon import normalize_token
from smtmwe.translation.polarity.model import PolarityMismatch, PolarityModel

_MIN_RETAINED_WORD_RATE = 0.8
"""A translation with this share of a paraphrase's words probably has its meaning too."""


@dataclass(frozen=True)
class NegationEdit:
    """A sentence with more or fewer negators than its fuzzy match."""

    is_deletion: bool
    """Whether the sentence has fewer."""
    match_target: list[str]
    source_tokens: list[str]
    """The tokens of the sentence."""

    def find_ignored_edit(
        self, model: PolarityModel, target_tokens: Sequence[str]
    ) -> PolarityMismatch | None:
        """Return the mismatch if `target_tokens` seem to have the polarity of `match_target`.

        They do if their number of possible negators has not changed in the direction of the edit,
        or if after a deletion it exceeds that of `source_tokens`.
        If neither has any, the negation is a paraphrase, and their words are compared.
        """
        match_count = model.count_target_negations(self.source_tokens, self.match_target)
        target_count = model.count_target_negations(self.source_tokens, target_tokens)
        if not (match_count or target_count):
            is_ignored = self._compute_retained_rate(target_tokens) >= _MIN_RETAINED_WORD_RATE
        elif self.is_deletion:
            source_count = model.source.count_possible_negators(self.source_tokens)
            is_ignored = target_count >= match_count or target_count > source_count
        else:
            is_ignored = target_count <= match_count
        if not is_ignored:
            return None
        return PolarityMismatch.ADDED if self.is_deletion else PolarityMismatch.LOST

    def _compute_retained_rate(self, target_tokens: Sequence[str]) -> float:
        match_words = Counter(map(normalize_token, self.match_target))
        retained_words = match_words & Counter(map(normalize_token, target_tokens))
        return retained_words.total() / max(match_words.total(), 1)


def find_negation_edit(
    model: PolarityModel, match_source: list[str], match_target: list[str], query: list[str]
) -> NegationEdit | None:
    """Return the edit if `query` has another number of negators than `match_source`.

    A negator that is replaced by an implicit one, as in `not found` and `missing`, is no edit.
    """
    if model.is_empty:
        return None
    source = model.source
    negator_change = source.count_negators(query) - source.count_negators(match_source)
    if not negator_change:
        return None
    total_change = source.count_possible_negators(query)
    total_change -= source.count_possible_negators(match_source)
    if negator_change * total_change <= 0:
        return None
    return NegationEdit(
        is_deletion=negator_change < 0, match_target=match_target, source_tokens=query
    )


def has_unexplained_prefix(
    model: PolarityModel, source_tokens: Sequence[str], target_tokens: Sequence[str]
) -> bool:
    """Return whether `target_tokens` may have a prefixed negator that `source_tokens` lack.

    A word that is copied from `source_tokens` does not count.
    """
    if not model.target.prefixes:
        return False
    suspected_words = {
        word
        for word in map(normalize_token, filter(model.target.classify_token, target_tokens))
        if model.target.has_negating_prefix(word)
    }
    if not suspected_words or model.source.count_possible_negators(source_tokens):
        return False
    source_words = set(map(normalize_token, source_tokens))
    if any(map(model.source.classify_unseen_word, source_words)):
        return False
    return not suspected_words <= source_words
