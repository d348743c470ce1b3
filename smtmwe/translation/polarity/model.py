"""Comparing the polarity of a phrase or a sentence with that of its translation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import BoolArray, sum_segments
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.polarity.lexicon import PolarityClass, PolarityLexicon, normalize_token


class PolarityMismatch(StrEnum):
    """How a translation differs from its source. The value is the detail of a check issue."""

    LOST = "a negation seems lost"
    ADDED = "a negation seems added"


@dataclass(frozen=True)
class AntonymPair:
    """Words that translate each other only if one is negated, as `valid` and `ungültig` do."""

    source_word: str
    target_word: str
    is_target_negative: bool
    """Whether `target_word` means "not `source_word`". Otherwise it is the other way round."""
    dominant_source_word: str
    """The other word that `target_word` translates most often, or "". Next to it, the pair does
    not count."""


class ClassifiedPhrase(NamedTuple):
    """Escaped tokens, and the class of each."""

    tokens: Sequence[str]
    classes: Sequence[PolarityClass]


class _PhrasePolarity(NamedTuple):
    """The highest class on each side of a phrase pair, and the effect of its antonyms."""

    source_class: PolarityClass
    target_class: PolarityClass
    antonym_balance: int
    """1 if an antonym adds a negation, -1 if one removes a negation, and otherwise 0."""

    @property
    def balance(self) -> int:
        """1 if the target adds a negation, -1 if it loses one, and otherwise 0."""
        balance = self.antonym_balance
        balance += self.target_class is PolarityClass.NEGATOR
        balance -= self.source_class is PolarityClass.NEGATOR
        other_side_class = self.source_class if balance > 0 else self.target_class
        is_double_negation = abs(balance) == 2
        if is_double_negation or other_side_class is PolarityClass.IMPLICIT_NEGATOR:
            return 0
        return balance

    @property
    def implicit_balance(self) -> int:
        """1 if only the target has an implicit negator, -1 if only the source has, otherwise 0."""
        if self.antonym_balance or PolarityClass.NEGATOR in (self.source_class, self.target_class):
            return 0
        return self.target_class - self.source_class


@dataclass(frozen=True)
class PolarityModel:
    """The negators of both languages, and the word pairs that include a negation."""

    source: PolarityLexicon
    target: PolarityLexicon
    antonym_pairs: list[AntonymPair] = field(default_factory=list)

    @classmethod
    def from_word_lists(cls, language_pair: LanguagePair) -> PolarityModel:
        """Return a model that has only the bundled word lists of `language_pair`."""
        return cls(PolarityLexicon(language_pair.source), PolarityLexicon(language_pair.target))

    @property
    def is_empty(self) -> bool:
        """Whether a language has no known negator, so that nothing can be compared."""
        return self.source.is_empty or self.target.is_empty

    def may_differ(self, source_tokens: Sequence[str], target_tokens: Sequence[str]) -> bool:
        """Return whether `source_tokens` or `target_tokens` have a negator, or both an antonym."""
        return (
            PolarityClass.NEGATOR in map(self.source.classify_token, source_tokens)
            or PolarityClass.NEGATOR in map(self.target.classify_token, target_tokens)
            or bool(self._find_antonym_pairs(source_tokens, target_tokens))
        )

    def find_mismatch(
        self, phrase_pairs: Sequence[tuple[ClassifiedPhrase, ClassifiedPhrase]]
    ) -> PolarityMismatch | None:
        """Return how the target sides of a sentence's `phrase_pairs` differ from their sources.

        A negation may move from one phrase to another, also to or from an implicit negator.
        """
        phrases = [self._compare_phrases(source, target) for source, target in phrase_pairs]
        balance = sum(phrase.balance for phrase in phrases)
        if not balance:
            return None
        direction = 1 if balance > 0 else -1
        offsetting_count = sum(phrase.implicit_balance == -direction for phrase in phrases)
        is_source_negated = any(phrase.source_class is PolarityClass.NEGATOR for phrase in phrases)
        is_target_negated = any(phrase.target_class is PolarityClass.NEGATOR for phrase in phrases)
        surplus_side = self.target if balance > 0 else self.source
        if surplus_side.has_negative_concord and is_source_negated and is_target_negated:
            offsetting_count += sum(
                phrase.balance == direction and not phrase.antonym_balance for phrase in phrases
            )
        if abs(balance) <= offsetting_count:
            return None
        return PolarityMismatch.ADDED if balance > 0 else PolarityMismatch.LOST

    def has_unmatched_negator(
        self, phrase_pairs: Sequence[tuple[ClassifiedPhrase, ClassifiedPhrase]]
    ) -> bool:
        """Return whether one of `phrase_pairs` adds a negator, and no source phrase has one.

        Unlike `find_mismatch`, it does not accept an implicit negator in another phrase.
        """
        if any(PolarityClass.NEGATOR in source.classes for source, _ in phrase_pairs):
            return False
        return (
            sum(self._compare_phrases(source, target).balance for source, target in phrase_pairs)
            > 0
        )

    def count_target_negations(
        self, source_tokens: Sequence[str], target_tokens: Sequence[str]
    ) -> int:
        """Return how many of `target_tokens` may negate, or are antonyms of `source_tokens`."""
        pairs = self._find_antonym_pairs(source_tokens, target_tokens)
        antonyms = {pair.target_word for pair in pairs if pair.is_target_negative}
        affirmative_antonyms = list(filterfalse(self.target.classify_token, antonyms))
        return self.target.count_possible_negators(target_tokens) + len(affirmative_antonyms)

    def compute_mismatch_mask(self, phrase_pairs: Bitext) -> BoolArray:
        """Return for each of `phrase_pairs` whether its two sides differ in polarity."""
        if self.is_empty:
            return np.zeros(len(phrase_pairs), np.bool_)
        source, target = phrase_pairs.source, phrase_pairs.target
        antonym_sources = self._antonym_pairs_by_source
        antonym_targets = {pair.target_word for pair in self.antonym_pairs}
        is_candidate = _has_any_word(source, set(antonym_sources))
        is_candidate &= _has_any_word(target, antonym_targets)
        for lexicon, corpus in ((self.source, source), (self.target, target)):
            is_negator = lexicon.classify_corpus(corpus) == PolarityClass.NEGATOR
            is_candidate |= sum_segments(is_negator, corpus.offsets) > 0

        candidates = phrase_pairs.select_sentences(is_candidate)
        is_mismatch = np.zeros(len(phrase_pairs), np.bool_)
        is_mismatch[is_candidate] = [
            self._compare_phrases(
                classify_phrase(self.source, source_tokens),
                classify_phrase(self.target, target_tokens),
            ).balance
            for source_tokens, target_tokens in zip(
                candidates.source.to_token_lists(), candidates.target.to_token_lists(), strict=True
            )
        ]
        return is_mismatch

    def _compare_phrases(
        self, source: ClassifiedPhrase, target: ClassifiedPhrase
    ) -> _PhrasePolarity:
        source_class = max(source.classes, default=PolarityClass.AFFIRMATIVE)
        target_class = max(target.classes, default=PolarityClass.AFFIRMATIVE)
        if source_class is not target_class and _is_copied(source.tokens, target.tokens):
            source_class = target_class = PolarityClass.IMPLICIT_NEGATOR
        antonym_pairs = self._find_antonym_pairs(source.tokens, target.tokens)
        if not antonym_pairs:
            return _PhrasePolarity(source_class, target_class, antonym_balance=0)
        antonym_balance = 1 if antonym_pairs[0].is_target_negative else -1
        return _PhrasePolarity(source_class, target_class, antonym_balance)

    def _find_antonym_pairs(
        self, source_tokens: Sequence[str], target_tokens: Sequence[str]
    ) -> list[AntonymPair]:
        source_words = list(map(normalize_token, source_tokens))
        pairs = [
            pair for word in source_words for pair in self._antonym_pairs_by_source.get(word, ())
        ]
        if not pairs:
            return []
        target_words = set(map(normalize_token, target_tokens))
        return [
            pair
            for pair in pairs
            if pair.target_word in target_words and pair.dominant_source_word not in source_words
        ]

    @cached_property
    def _antonym_pairs_by_source(self) -> dict[str, list[AntonymPair]]:
        pairs_by_source = defaultdict(list)
        for pair in self.antonym_pairs:
            pairs_by_source[pair.source_word].append(pair)
        return dict(pairs_by_source)


def classify_phrase(lexicon: PolarityLexicon, tokens: Sequence[str]) -> ClassifiedPhrase:
    """Return `tokens` with their classes in `lexicon`."""
    return ClassifiedPhrase(tokens, lexicon.classify_sentence(tokens))


def _is_copied(source_tokens: Sequence[str], target_tokens: Sequence[str]) -> bool:
    """Return whether `target_tokens` are `source_tokens`, in any letter case."""
    return list(map(str.lower, source_tokens)) == list(map(str.lower, target_tokens))


def _has_any_word(corpus: TokenizedCorpus, words: set[str]) -> BoolArray:
    """Return for each sentence of `corpus` whether it has one of the normalized `words`."""
    is_member = corpus.compute_vocabulary_mask(lambda token: normalize_token(token) in words)
    return sum_segments(is_member[corpus.word_ids], corpus.offsets) > 0
