"""The MWEs of the training data, with how often a match of each is annotated as an MWE."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from smtmwe.formats.cupt import HEAD_COLUMN, LEMMA_COLUMN, UPOS_COLUMN, CuptSentence
from smtmwe.mwe.matcher import ExpressionMatcher, tokenize_for_matching

GRADES_PER_LEVEL = 4
"""A grade is a level times this, plus two bits of detail."""

_PRECISION_LEVEL_COUNT = 4
_MAX_GAP_WORDS = 4
"""The maximum number of words in all gaps of a match."""
_LEMMA_CACHE_SIZE = 100_000

# The columns of `TrainingMweLexicon.match_counts`.
_CONTIGUOUS, _CONTIGUOUS_CORRECT, _GAPPED, _GAPPED_CORRECT = range(4)


class GradedMatch(NamedTuple):
    """A match of a lexicon in a sentence."""

    word_indices: tuple[int, ...]
    grade: int
    """The higher, the more likely the match is an MWE."""


@dataclass(frozen=True)
class TrainingMweLexicon:
    """The expressions that are annotated in the training sentences."""

    expressions: list[str]
    """Each is a mention's lemmas, in sentence order."""
    match_counts: list[list[int]] = field(metadata={"stored_as": "counts"})
    """Four counts for each expression: its contiguous matches, those of them that are annotated,
    its gapped matches, and those of them that are annotated."""
    categories: dict[str, str]
    """The most frequent category for each key of `_list_category_keys`."""

    @classmethod
    def from_sentences(cls, sentences: Sequence[CuptSentence]) -> TrainingMweLexicon:
        """Return the lexicon of the mentions in `sentences`, with its match counts in them."""
        expressions: dict[str, None] = {}  # An ordered set.
        category_counts: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for mention in sentence.mentions:
                expressions[" ".join(_get_lemmas(sentence, mention.word_indices))] = None
                for key in _list_category_keys(sentence, mention.word_indices):
                    category_counts[key][mention.category] += 1
        lexicon = cls(
            expressions=list(expressions),
            match_counts=[[0, 0, 0, 0] for _ in expressions],
            categories={
                key: max(counts, key=counts.__getitem__) for key, counts in category_counts.items()
            },
        )
        for sentence in sentences:
            lexicon._count_matches(sentence)
        return lexicon

    def find_graded_matches(self, sentence: CuptSentence) -> Iterator[GradedMatch]:
        """Yield the matches in `sentence`.

        A grade's level is the expression's quantized precision in training. Its two low bits say
        whether the words are syntactically connected, and whether the expression is annotated
        more than once.
        """
        for expression_index, word_indices in self._find_matches(sentence):
            counts = self.match_counts[expression_index]
            if _count_gap_words(word_indices):
                prior_count = counts[_CONTIGUOUS_CORRECT] / 4
                correct_count = counts[_GAPPED_CORRECT] + prior_count
                precision = correct_count / (counts[_GAPPED] + prior_count + 1)
            else:
                precision = counts[_CONTIGUOUS_CORRECT] / (counts[_CONTIGUOUS] + 0.3)
            level = int(_PRECISION_LEVEL_COUNT * precision)
            is_connected = _are_words_connected(sentence, word_indices)
            is_repeated = counts[_CONTIGUOUS_CORRECT] + counts[_GAPPED_CORRECT] > 1
            yield GradedMatch(
                word_indices, level * GRADES_PER_LEVEL + 2 * is_connected + is_repeated
            )

    def predict_category(self, sentence: CuptSentence, word_indices: Sequence[int]) -> str:
        """Return the most likely category of a mention at `word_indices` in `sentence`."""
        for key in _list_category_keys(sentence, word_indices):
            if category := self.categories.get(key):
                return category
        return "MWE"

    def _count_matches(self, sentence: CuptSentence) -> None:
        annotated_indices = {mention.word_indices for mention in sentence.mentions}
        for expression_index, word_indices in self._find_matches(sentence):
            counts = self.match_counts[expression_index]
            is_correct = word_indices in annotated_indices
            if _count_gap_words(word_indices):
                counts[_GAPPED] += 1
                counts[_GAPPED_CORRECT] += is_correct
            else:
                counts[_CONTIGUOUS] += 1
                counts[_CONTIGUOUS_CORRECT] += is_correct

    def _find_matches(self, sentence: CuptSentence) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Yield the expression index and the word indices of each multiword match."""
        spellings = [(_normalize_lemma(row[LEMMA_COLUMN]),) for row in sentence.rows]
        matches = self._matcher.find_gapped_matches(spellings, get_max_gap=lambda _: _MAX_GAP_WORDS)
        for expression_index, word_indices in matches:
            if len(word_indices) > 1 and _count_gap_words(word_indices) <= _MAX_GAP_WORDS:
                yield expression_index, word_indices

    @cached_property
    def _matcher(self) -> ExpressionMatcher:
        return ExpressionMatcher(self.expressions)


def _count_gap_words(word_indices: Sequence[int]) -> int:
    return word_indices[-1] - word_indices[0] + 1 - len(word_indices)


def _are_words_connected(sentence: CuptSentence, word_indices: Sequence[int]) -> bool:
    """Return whether the words form a dependency subtree, or all have the same head."""
    word_numbers = [str(index + 1) for index in word_indices]
    heads = [sentence.rows[index][HEAD_COLUMN] for index in word_indices]
    internal_head_count = sum(head in word_numbers for head in heads)
    return internal_head_count == len(word_indices) - 1 or len(set(heads)) == 1


@lru_cache(_LEMMA_CACHE_SIZE)
def _normalize_lemma(lemma: str) -> str:
    """Return a spelling of `lemma` that the matcher reads as exactly one word."""
    words = tokenize_for_matching(lemma)
    if len(words) == 1:
        return words[0]
    return "".join(filter(str.isalnum, words)) or "~"


def _get_lemmas(sentence: CuptSentence, word_indices: Sequence[int]) -> list[str]:
    return [_normalize_lemma(sentence.rows[index][LEMMA_COLUMN]) for index in word_indices]


def _list_category_keys(sentence: CuptSentence, word_indices: Sequence[int]) -> list[str]:
    """Return a mention's keys for `categories`, from the most specific to the empty default."""
    lemmas = _get_lemmas(sentence, word_indices)
    tags = [sentence.rows[index][UPOS_COLUMN] for index in word_indices]
    return [" ".join(sorted(lemmas)), f"{lemmas[0]} {tags[-1]}", " ".join(tags), tags[0], ""]
