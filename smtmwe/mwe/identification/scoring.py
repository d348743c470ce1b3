"""PARSEME's precision, recall and F1 for MWE identification."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from smtmwe.errors import UserError
from smtmwe.formats.cupt import LEMMA_COLUMN, CuptSentence, MweMention

IDENTIFICATION_SCORE_COLUMNS = (
    "group",
    "unit",
    "right",
    "predicted",
    "gold",
    "precision",
    "recall",
    "f1",
)

type _MentionSet = set[frozenset[int]]
"""The word indices of some mentions in one sentence."""


@dataclass
class _IdentificationCounts:
    """Counts of mentions, or of their tokens."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def add_counts(self, correct: int, predicted: int, gold: int) -> None:
        self.correct += correct
        self.predicted += predicted
        self.gold += gold

    def to_cells(self) -> list[float]:
        """Return the three counts, followed by precision, recall and F1 as percentages."""
        precision = self.correct / (self.predicted or 1)
        recall = self.correct / (self.gold or 1)
        f1 = 2 * self.correct / (self.predicted + self.gold or 1)
        percentages = [round(100 * score, 2) for score in (precision, recall, f1)]
        return [self.correct, self.predicted, self.gold, *percentages]


def score_mentions(
    gold: Iterable[CuptSentence],
    predicted: Iterable[CuptSentence],
    train: Iterable[CuptSentence] | None = None,
) -> list[list[Any]]:
    """Score the mentions in the `predicted` sentences against those in the `gold` sentences.

    Return a row of `IDENTIFICATION_SCORE_COLUMNS` for each group of mentions and each unit, `mwe`
    and `token`. With `train`, the groups include `seen` and `unseen`: a mention is seen if `train`
    has one with the same lemmas, in any order.
    """
    seen_lemmas = None
    if train is not None:
        seen_lemmas = {
            _get_sorted_lemmas(sentence, mention)
            for sentence in train
            for mention in sentence.mentions
        }
    counts: dict[tuple[str, str], _IdentificationCounts] = defaultdict(_IdentificationCounts)
    for unit in ("mwe", "token"):  # These rows exist even if there is no mention.
        counts["all", unit] = _IdentificationCounts()

    for gold_sentence, predicted_sentence in zip_longest(gold, predicted):
        _validate_sentence_pair(gold_sentence, predicted_sentence)
        gold_groups = _group_mentions(gold_sentence, seen_lemmas)
        predicted_groups = _group_mentions(predicted_sentence, seen_lemmas)
        for group in gold_groups.keys() | predicted_groups.keys():
            gold_mentions = gold_groups[group]
            predicted_mentions = predicted_groups[group]
            counts[group, "mwe"].add_counts(
                correct=len(predicted_mentions & gold_mentions),
                predicted=len(predicted_mentions),
                gold=len(gold_mentions),
            )
            counts[group, "token"].add_counts(
                correct=_count_correct_tokens(gold_mentions, predicted_mentions),
                predicted=sum(map(len, predicted_mentions)),
                gold=sum(map(len, gold_mentions)),
            )
    return [[group, unit, *counts[group, unit].to_cells()] for group, unit in sorted(counts)]


def _group_mentions(
    sentence: CuptSentence, seen_lemmas: set[tuple[str, ...]] | None
) -> defaultdict[str, _MentionSet]:
    """Map the name of each group to its mentions in `sentence`. Groups overlap."""
    mentions_by_group: defaultdict[str, _MentionSet] = defaultdict(set)
    for mention in sentence.mentions:
        groups = [
            "all",
            f"category {mention.category or 'none'}",
            "gapped" if mention.has_gap else "continuous",
        ]
        if seen_lemmas is not None:
            is_seen = _get_sorted_lemmas(sentence, mention) in seen_lemmas
            groups.append("seen" if is_seen else "unseen")
        for group in groups:
            mentions_by_group[group].add(frozenset(mention.word_indices))
    return mentions_by_group


def _count_correct_tokens(gold_mentions: _MentionSet, predicted_mentions: _MentionSet) -> int:
    """Return the number of shared tokens under the best one-to-one pairing of the mentions."""
    if not (gold_mentions and predicted_mentions):
        return 0
    overlaps = np.array(
        [[len(gold & predicted) for predicted in predicted_mentions] for gold in gold_mentions]
    )
    return int(overlaps[linear_sum_assignment(overlaps, maximize=True)].sum())


def _get_sorted_lemmas(sentence: CuptSentence, mention: MweMention) -> tuple[str, ...]:
    return tuple(sorted(sentence.rows[index][LEMMA_COLUMN] for index in mention.word_indices))


def _validate_sentence_pair(gold: CuptSentence | None, predicted: CuptSentence | None) -> None:
    """Raise `UserError` unless both sentences exist and can be compared."""
    if gold is None or predicted is None:
        shorter, longer = ("gold", "predicted") if gold is None else ("predicted", "gold")
        raise UserError(
            f"The {shorter} file has fewer sentences than the {longer} file. "
            "Both must contain the same sentences."
        )
    if len(gold.rows) != len(predicted.rows):
        raise UserError(
            f"The sentence at line {gold.line_number} of the gold file has {len(gold.rows)} words, "
            f"and that at line {predicted.line_number} of the predicted file has "
            f"{len(predicted.rows)}. Both must contain the same sentences."
        )
    if not gold.is_annotated:
        raise UserError(
            f"The gold file has no MWE annotation at line {gold.line_number}. "
            "Pass the annotated file first."
        )
