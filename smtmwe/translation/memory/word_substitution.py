"""A sentence that replaces one word of its fuzzy match, such as `show` by `hide`."""

from dataclasses import dataclass

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.kernels.arrays import BoolArray, sum_segments
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_MIN_NEW_WORD_SCORE = 0.03
"""The association score from which a target word may translate the new word."""


@dataclass(frozen=True)
class WordSubstitution:
    """The language model and the phrase table have seen the match too, and can reproduce it."""

    new_word: str
    stale_words: set[str]
    """The words of the match's target that translate the replaced word, and not `new_word`."""
    word_associations: WordAssociationTable

    def mark_rejected_pairs(self, phrase_pairs: Bitext) -> BoolArray:
        """Return for each of `phrase_pairs` whether it has a stale word, or drops `new_word`."""
        source, target = phrase_pairs.source, phrase_pairs.target
        (scores,) = self.word_associations.get_score_matrix([self.new_word], target.vocabulary)
        has_new_word = _mark_phrases(source, source.compute_vocabulary_mask(self.new_word.__eq__))
        has_translation = _mark_phrases(target, scores >= _MIN_NEW_WORD_SCORE)
        is_stale = target.compute_vocabulary_mask(self.stale_words.__contains__)
        return _mark_phrases(target, is_stale) | (has_new_word & ~has_translation)


def _mark_phrases(phrases: TokenizedCorpus, word_mask: BoolArray) -> BoolArray:
    """Return for each of `phrases` whether it has a word for which `word_mask` is true."""
    return sum_segments(word_mask[phrases.word_ids], phrases.offsets) > 0
