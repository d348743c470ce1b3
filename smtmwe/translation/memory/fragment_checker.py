"""Rejecting the fragments of a fuzzy match that would keep the meaning of a changed source word.

The alignment of one sentence pair is not enough for that: it often links a verb at the end of a
German clause to the last noun of the English one.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress

import numpy as np

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.kernels.arrays import Array, BoolArray, compute_offsets
from smtmwe.kernels.sampling import sample_rows
from smtmwe.text.tokenized_corpus import Bitext, SpanArray
from smtmwe.translation.memory.fuzzy_match import FuzzyMatchIndex
from smtmwe.translation.memory.word_substitution import WordSubstitution
from smtmwe.translation.polarity.model import PolarityModel
from smtmwe.translation.polarity.scopes import compute_intact_negation_mask, has_edited_paraphrase
from smtmwe.translation.polarity.suspicion import NegationEdit, find_negation_edit

_WORD_SAMPLE_SIZE = 50
"""How many of the sentence pairs with a source word are read to find its co-occurring words."""
_CORPUS_SAMPLE_SIZE = 300
_MIN_COOCCURRENCE_COUNT = 4
_MIN_COOCCURRENCE_LIFT = 4
"""A co-occurring word is this many times as frequent in those pairs as in the whole corpus."""
_MAX_CACHED_WORDS = 1 << 14

_MIN_TRANSLATION_SCORE = 0.15
"""The association score from which a target word counts as the translation of a source word."""
_MIN_CONTENT_WORD_LENGTH = 5


@dataclass(frozen=True)
class FragmentChecker:
    """Checks fragments with the statistics of the training corpus, as far as they are given."""

    training_pairs: FuzzyMatchIndex | None
    polarity_model: PolarityModel | None
    word_associations: WordAssociationTable | None

    def mark_safe_fragments(
        self, pair: Bitext, query: list[str], source_spans: SpanArray, target_spans: SpanArray
    ) -> BoolArray:
        """Return whether each of `source_spans` of `pair` may have its `target_spans` in `query`.

        It may not if it splits a paraphrased negation, or if its target has a stale word: one that
        translates a source word that `query` lacks.
        """
        (match_source,) = pair.source.to_token_lists()
        (match_target,) = pair.target.to_token_lists()
        stale_counts = compute_offsets(self._mark_stale_words(match_source, match_target, query))
        target_ends = target_spans.starts + target_spans.lengths
        is_safe: BoolArray = stale_counts[target_ends] == stale_counts[target_spans.starts]
        if model := self.polarity_model:
            is_safe &= not has_edited_paraphrase(model, match_source, match_target, query)
            is_safe &= compute_intact_negation_mask(model, pair, source_spans, target_spans)
        return is_safe

    def find_word_substitution(self, pair: Bitext, query: list[str]) -> WordSubstitution | None:
        """Return the substitution, if `query` is the source of `pair` with one word replaced."""
        (match_source,) = pair.source.to_token_lists()
        new_words = _subtract_words(query, match_source)
        changed_words = _subtract_words(match_source, query)
        if not (self.word_associations and len(new_words) == len(changed_words) == 1):
            return None
        (new_word,) = new_words
        (match_target,) = pair.target.to_token_lists()
        is_stale = self._mark_stale_words(match_source, match_target, query)
        stale_words = set(compress(match_target, is_stale)) - self._get_cooccurring_words(new_word)
        stale_words = {word for word in stale_words if len(word) >= _MIN_CONTENT_WORD_LENGTH}
        if not stale_words:
            return None
        return WordSubstitution(new_word, stale_words, self.word_associations)

    def find_negation_edit(self, pair: Bitext, query: list[str]) -> NegationEdit | None:
        """Return the edit, if `query` has more or fewer negators than the source of `pair`."""
        if not self.polarity_model:
            return None
        (match_source,) = pair.source.to_token_lists()
        (match_target,) = pair.target.to_token_lists()
        return find_negation_edit(self.polarity_model, match_source, match_target, query)

    def _mark_stale_words(
        self, match_source: list[str], match_target: list[str], query: list[str]
    ) -> BoolArray:
        changed_words = _subtract_words(match_source, query)
        if not (changed_words and self.word_associations):
            return np.zeros(len(match_target), np.bool_)
        scores = self.word_associations.get_score_matrix([*changed_words, *query], match_target)
        is_translation = scores >= _MIN_TRANSLATION_SCORE  # (source word, target token)
        is_stale: BoolArray = is_translation[: len(changed_words)].any(axis=0)
        for cooccurring_words in map(self._get_cooccurring_words, changed_words):
            is_stale |= [word in cooccurring_words for word in match_target]
        is_stale &= ~is_translation[len(changed_words) :].any(axis=0)
        return is_stale

    @cached_property
    def _get_cooccurring_words(self) -> Callable[[str], set[str]]:
        return lru_cache(maxsize=_MAX_CACHED_WORDS)(self._find_cooccurring_words)

    def _find_cooccurring_words(self, source_word: str) -> set[str]:
        """Return the target words that are much more frequent with `source_word` than overall."""
        if not self.training_pairs:
            return set()
        rows = self.training_pairs.get_word_rows(source_word)
        rows = rows[sample_rows(len(rows), _WORD_SAMPLE_SIZE)]
        min_count_per_rate = _MIN_COOCCURRENCE_LIFT * len(rows)
        return {
            word
            for word, count in _count_target_words(self.training_pairs, rows).items()
            if count >= _MIN_COOCCURRENCE_COUNT
            and count >= min_count_per_rate * self._corpus_word_rates.get(word, 0)
        }

    @cached_property
    def _corpus_word_rates(self) -> dict[str, float]:
        """For each frequent target word: the share of the training pairs that have it."""
        assert self.training_pairs
        rows = sample_rows(len(self.training_pairs), _CORPUS_SAMPLE_SIZE)
        word_counts = _count_target_words(self.training_pairs, rows)
        return {word: count / len(rows) for word, count in word_counts.items()}


def _subtract_words(tokens: list[str], other_tokens: list[str]) -> list[str]:
    """Return those of `tokens` that start with a letter and are not among `other_tokens`."""
    return [token for token in tokens if token not in other_tokens and token[0].isalpha()]


def _count_target_words(index: FuzzyMatchIndex, rows: Array) -> Counter[str]:
    """Return for each target word the number of the `rows` of `index` that have it."""
    _, vocabulary = index.vocabularies
    _, targets = index.packed_word_ids
    return Counter(
        vocabulary[word_id] for row in rows.tolist() for word_id in set(targets[row].tolist())
    )
