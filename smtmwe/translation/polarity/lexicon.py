"""The polarity class of each word of one language."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from smtmwe.kernels.arrays import Array
from smtmwe.text.escaping import unescape_token
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.polarity.word_lists import NegationWordList, load_negation_word_list

_MAX_CACHED_TOKENS = 1 << 16
_MIN_SHARED_STEM_LENGTH = 6
"""How many letters, with the prefix, an unseen form must share with a word of the corpus."""
_MAX_SHARED_STEM_LENGTH = 20


class PolarityClass(IntEnum):
    """What a word means for the polarity of its phrase."""

    AFFIRMATIVE = 0
    IMPLICIT_NEGATOR = 1
    """A word such as `missing`, whose translation may or may not have a negator."""
    NEGATOR = 2
    """A word such as `not`, whose translation must have a negator or an implicit negator."""


@dataclass(frozen=True)
class PolarityLexicon:
    """The classes that a corpus shows for its words. Other words are looked up in the word list."""

    language_code: str
    negators: list[str] = field(default_factory=list)
    """These and the other words are results of `normalize_token`."""
    implicit_negators: list[str] = field(default_factory=list)
    affirmative_words: list[str] = field(default_factory=list)
    """Only those that the word list or `prefixes` would put in another class."""
    prefixes: list[str] = field(default_factory=list)
    """The prefixes that negate a word, such as Czech `ne`."""
    has_negative_concord: bool = True
    """Whether one negation may take several negators, as French `ne … pas` does."""

    @property
    def word_list(self) -> NegationWordList:
        """The bundled list of its language."""
        return load_negation_word_list(self.language_code)

    @property
    def is_empty(self) -> bool:
        """Whether neither the corpus nor the word list gives any negator."""
        return not self.negators and self.word_list.is_empty

    @cached_property
    def classify_token(self) -> Callable[[str], PolarityClass]:
        """Return the class of an escaped token in any letter case. The results are cached."""
        return lru_cache(maxsize=_MAX_CACHED_TOKENS)(self._look_up_token)

    def classify_sentence(self, tokens: Sequence[str]) -> list[PolarityClass]:
        """Return the class of each of `tokens`. The negator of `or not` counts as implicit."""
        classes = list(map(self.classify_token, tokens))
        if PolarityClass.NEGATOR not in classes:
            return classes
        line = " ".join(tokens)
        for match in self.word_list.neutral.finditer(line):
            first_index = line.count(" ", 0, match.start())
            for index in range(first_index, first_index + match[0].count(" ") + 1):
                classes[index] = min(classes[index], PolarityClass.IMPLICIT_NEGATOR)
        return classes

    def count_negators(self, tokens: Sequence[str]) -> int:
        """Return the number of negators among `tokens`."""
        return list(map(self.classify_token, tokens)).count(PolarityClass.NEGATOR)

    def count_possible_negators(self, tokens: Sequence[str]) -> int:
        """Return the number of negators and implicit negators among `tokens`."""
        return len(tokens) - self.classify_sentence(tokens).count(PolarityClass.AFFIRMATIVE)

    def has_negating_prefix(self, word: str) -> bool:
        """Return whether `word` starts with one of `prefixes`, and the word list allows a negation.

        So the `un` of `units` is no prefix.
        """
        return word.startswith(tuple(self.prefixes)) and self.word_list.may_negate(word)

    def classify_corpus(self, corpus: TokenizedCorpus) -> Array:
        """Return the class of each token of `corpus`, without regard to its context."""
        word_ids, token_indices = np.unique(corpus.word_ids, return_inverse=True)
        words = [corpus.vocabulary[word_id] for word_id in word_ids.tolist()]
        return np.array(list(map(self.classify_token, words)), np.int8)[token_indices]

    def classify_unseen_word(self, word: str) -> PolarityClass:
        """Return the class of the normalized `word`, by the word list and `prefixes` alone."""
        if self.word_list.possible.fullmatch(word):
            is_negator = self.word_list.negative.fullmatch(word)
            return PolarityClass.NEGATOR if is_negator else PolarityClass.IMPLICIT_NEGATOR
        if self.has_negating_prefix(word):
            return PolarityClass.IMPLICIT_NEGATOR
        return PolarityClass.AFFIRMATIVE

    def _look_up_token(self, token: str) -> PolarityClass:
        word = normalize_token(token)
        if word in self._learned_classes:
            return self._learned_classes[word]
        default_class = self.classify_unseen_word(word)
        if default_class is PolarityClass.IMPLICIT_NEGATOR and self.has_negating_prefix(word):
            return self._classify_by_stem(word)
        return default_class

    def _classify_by_stem(self, word: str) -> PolarityClass:
        """Return the class of the corpus words that share the longest stem with prefixed `word`.

        Inflection generates such forms. If no class or several are found, `word` is implicit.
        """
        for stem in _list_stems(word):
            if classes := self._classes_by_stem.get(stem):
                return max(classes) if len(classes) == 1 else PolarityClass.IMPLICIT_NEGATOR
        return PolarityClass.IMPLICIT_NEGATOR

    @cached_property
    def _classes_by_stem(self) -> dict[str, set[PolarityClass]]:
        classes_by_stem = defaultdict(set)
        for word in filter(self.has_negating_prefix, self._learned_classes):
            for stem in _list_stems(word):
                classes_by_stem[stem].add(self._learned_classes[word])
        return dict(classes_by_stem)

    @cached_property
    def _learned_classes(self) -> dict[str, PolarityClass]:
        return {
            **dict.fromkeys(self.affirmative_words, PolarityClass.AFFIRMATIVE),
            **dict.fromkeys(self.implicit_negators, PolarityClass.IMPLICIT_NEGATOR),
            **dict.fromkeys(self.negators, PolarityClass.NEGATOR),
        }


def normalize_token(token: str) -> str:
    """Return `token` unescaped and in lowercase."""
    return unescape_token(token).lower()


def _list_stems(word: str) -> list[str]:
    """Return the initial substrings of `word` that may identify its lemma, the longest first."""
    max_length = min(len(word), _MAX_SHARED_STEM_LENGTH)
    return [word[:length] for length in range(max_length, _MIN_SHARED_STEM_LENGTH - 1, -1)]
