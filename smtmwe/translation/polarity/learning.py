"""Learning a `PolarityModel` from a word-aligned corpus.

The word list of either language is enough to start from. A word's *negation rate* is the share of
its sentences whose translation has a negator, among those that have no known negator themselves.
So `gefunden` is not mistaken for a negator, although it mostly translates `not found`.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Int32Array,
    Int64Array,
    count_ids,
    get_segment_ids,
    pack_id_pairs,
    sum_segments,
)
from smtmwe.kernels.sampling import sample_rows
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.polarity.lexicon import PolarityClass, PolarityLexicon, normalize_token
from smtmwe.translation.polarity.model import AntonymPair, PolarityModel
from smtmwe.translation.polarity.scopes import SCOPE_OFFSETS, shift_positions

MAX_TRAINING_PAIRS = 300_000
"""A larger corpus is sampled."""

_MIN_NEGATOR_RATE = 0.75
_MIN_NEGATOR_COUNT = 4
_MIN_IMPLICIT_NEGATOR_RATE = 0.2
_MIN_IMPLICIT_NEGATOR_COUNT = 3

_PREFIX_LENGTHS = (1, 2, 3)
_MIN_STEM_LENGTH = 3
_MIN_PREFIXED_WORD_COUNT = 10
_MIN_PREFIX_RATE = 0.4
"""The minimum mean negation rate of the words that consist of a prefix and another word."""

_MIN_ANTONYM_RATE = 0.6
"""The minimum share of a word pair's links, and of its sentences, with only one side negated."""
_MIN_DOMINANT_TRANSLATION_RATE = 0.03
"""A source word that is linked to a target word less often than this is linked to it by chance."""
_COGNATE_PREFIX_LENGTH = 4
"""Words that start with the same letters are not antonyms."""
_MIN_CONCORD_RATE = 0.05
"""The minimum share of single negators that are translated by several."""


@dataclass
class _CorpusSide:
    """One language of the corpus, and the classes of its words so far."""

    lexicon: PolarityLexicon
    corpus: TokenizedCorpus
    """With normalized words."""
    link_positions: Int64Array
    """The token of this side at each alignment link."""
    is_negator: BoolArray
    """For each word of the vocabulary."""
    is_implicit_negator: BoolArray

    @classmethod
    def from_corpus(
        cls, corpus: TokenizedCorpus, link_positions: Int64Array, language_code: str
    ) -> _CorpusSide:
        lexicon = PolarityLexicon(language_code)
        corpus = corpus.map_words(normalize_token)
        is_negator = corpus.compute_vocabulary_mask(lexicon.word_list.negative.fullmatch)
        return cls(lexicon, corpus, link_positions, is_negator, np.zeros_like(is_negator))

    @cached_property
    def token_sentence_indices(self) -> Int32Array:
        return get_segment_ids(self.corpus.offsets)

    @cached_property
    def link_word_ids(self) -> Int32Array:
        return self.corpus.word_ids[self.link_positions]

    def count_sentence_words(self, word_mask: BoolArray) -> Array:
        """Return for each sentence the number of its tokens whose word is in `word_mask`."""
        return sum_segments(word_mask[self.corpus.word_ids], self.corpus.offsets)

    def count_word_occurrences(self, sentence_mask: BoolArray) -> Int64Array:
        """Return for each word its number of occurrences in the sentences of `sentence_mask`."""
        word_ids = self.corpus.word_ids[sentence_mask[self.token_sentence_indices]]
        return count_ids(word_ids, len(self.corpus.vocabulary))

    def mark_sentences_with(self, word_id: int) -> BoolArray:
        has_word = np.zeros(len(self.corpus), np.bool_)
        has_word[self.token_sentence_indices[self.corpus.word_ids == word_id]] = True
        return has_word

    def mark_negated_sentences(self) -> BoolArray:
        return self.count_sentence_words(self.is_negator) > 0


def learn_polarity_model(
    bitext: Bitext, alignment: WordAlignment, language_pair: LanguagePair
) -> PolarityModel:
    """Return the model of the preprocessed `bitext` in `language_pair`, with its `alignment`."""
    if len(bitext) > MAX_TRAINING_PAIRS:
        rows = sample_rows(len(bitext), MAX_TRAINING_PAIRS)
        bitext, alignment = bitext.select_sentences(rows), alignment.select_sentences(rows)
    source_positions, target_positions = alignment.to_corpus_positions(bitext)
    source = _CorpusSide.from_corpus(bitext.source, source_positions, language_pair.source)
    target = _CorpusSide.from_corpus(bitext.target, target_positions, language_pair.target)
    directions = ((target, source), (source, target))
    for side, other_side in directions:
        is_translation_negated = other_side.mark_negated_sentences()
        _learn_prefixes(side, is_translation_negated)
        side.is_negator |= _select_explaining_words(
            side, is_translation_negated, _MIN_NEGATOR_RATE, _MIN_NEGATOR_COUNT
        )
    for side, other_side in directions:
        _learn_implicit_negators(side, other_side)
    return PolarityModel(
        source=_build_lexicon(source, target),
        target=_build_lexicon(target, source),
        antonym_pairs=_learn_antonym_pairs(source, target),
    )


def _learn_prefixes(side: _CorpusSide, is_translation_negated: BoolArray) -> None:
    """Find the negating prefixes of `side`, and mark the words that they negate as negators."""
    vocabulary = side.corpus.vocabulary
    is_unexplained = ~side.mark_negated_sentences()
    counts = side.count_word_occurrences(is_unexplained)
    rates = side.count_word_occurrences(is_unexplained & is_translation_negated) / counts.clip(1)
    stems = {word for word in vocabulary if len(word) >= _MIN_STEM_LENGTH and word.isalpha()}
    word_ids_by_prefix = defaultdict(list)
    for word_id in np.flatnonzero(counts).tolist():
        word = vocabulary[word_id]
        for length in _PREFIX_LENGTHS:
            if word[length:] in stems:
                word_ids_by_prefix[word[:length]].append(word_id)
    prefixes = sorted(
        prefix
        for prefix, word_ids in word_ids_by_prefix.items()
        if len(word_ids) >= _MIN_PREFIXED_WORD_COUNT and rates[word_ids].mean() >= _MIN_PREFIX_RATE
    )
    side.lexicon = replace(side.lexicon, prefixes=prefixes)
    has_prefix = side.corpus.compute_vocabulary_mask(side.lexicon.has_negating_prefix)
    for word_id in np.flatnonzero(has_prefix).tolist():
        word = vocabulary[word_id]
        has_stem = any(
            word[len(prefix) :] in stems for prefix in prefixes if word.startswith(prefix)
        )
        side.is_negator[word_id] |= has_stem or rates[word_id] >= _MIN_PREFIX_RATE


def _select_explaining_words(
    side: _CorpusSide, is_translation_negated: BoolArray, min_rate: float, min_count: int
) -> BoolArray:
    """Return the words of `side` with a negation rate of `min_rate` in `min_count` sentences.

    They are selected greedily. The sentences of a selected word do not count for later words.
    """
    is_unexplained = ~side.mark_negated_sentences()
    negated_counts = side.count_word_occurrences(is_unexplained & is_translation_negated)
    rates = negated_counts / side.count_word_occurrences(is_unexplained).clip(1)
    is_candidate = (negated_counts >= min_count) & (rates >= min_rate)
    positions = np.flatnonzero(is_candidate[side.corpus.word_ids])
    word_ids = side.corpus.word_ids[positions]
    sentence_indices = side.token_sentence_indices[positions]

    is_selected = np.zeros_like(is_candidate)
    ranked_ids = np.argsort(-negated_counts * rates, kind="stable")
    for word_id in ranked_ids[is_candidate[ranked_ids]].tolist():
        word_sentences = sentence_indices[word_ids == word_id]
        word_sentences = word_sentences[is_unexplained[word_sentences]]
        negated_count = is_translation_negated[word_sentences].sum()
        is_word = any(map(str.isalpha, side.corpus.vocabulary[word_id]))
        if is_word and negated_count >= max(min_count, min_rate * len(word_sentences)):
            is_selected[word_id] = True
            is_unexplained[word_sentences] = False
    return is_selected


def _learn_implicit_negators(side: _CorpusSide, other_side: _CorpusSide) -> None:
    """Mark the words of `side` that often occur with, or are linked to, an unmatched negator."""
    side.is_implicit_negator = _select_explaining_words(
        side,
        other_side.mark_negated_sentences(),
        _MIN_IMPLICIT_NEGATOR_RATE,
        _MIN_IMPLICIT_NEGATOR_COUNT,
    )
    is_unexplained = side.count_sentence_words(side.is_negator | side.is_implicit_negator) == 0
    is_negator_link = other_side.is_negator[other_side.link_word_ids]
    is_negator_link &= is_unexplained[side.token_sentence_indices[side.link_positions]]
    link_counts = count_ids(side.link_word_ids[is_negator_link], len(side.corpus.vocabulary))
    word_counts = side.count_word_occurrences(~side.mark_negated_sentences())
    side.is_implicit_negator |= link_counts / word_counts.clip(1) >= _MIN_IMPLICIT_NEGATOR_RATE


def _learn_antonym_pairs(source: _CorpusSide, target: _CorpusSide) -> list[AntonymPair]:
    """Return the word pairs that are mostly linked where a negator stands next to only one."""
    link_keys = pack_id_pairs(source.link_word_ids, target.link_word_ids)
    _, first_links, link_pair_ids, pair_counts = np.unique(
        link_keys, return_index=True, return_inverse=True, return_counts=True
    )
    pair_source_ids = source.link_word_ids[first_links]
    pair_target_ids = target.link_word_ids[first_links]
    min_dominant_counts = _MIN_DOMINANT_TRANSLATION_RATE * source.corpus.count_words()
    antonym_pairs = []
    for negated_side, other_side in ((source, target), (target, source)):
        is_only_side_negated = negated_side.mark_negated_sentences()
        is_only_side_negated &= ~other_side.mark_negated_sentences()
        for pair_id in _find_antonym_pair_ids(negated_side, other_side, link_pair_ids, pair_counts):
            source_id, target_id = pair_source_ids[pair_id], pair_target_ids[pair_id]
            source_word = source.corpus.vocabulary[source_id]
            target_word = target.corpus.vocabulary[target_id]
            if source_word[:_COGNATE_PREFIX_LENGTH] == target_word[:_COGNATE_PREFIX_LENGTH]:
                continue
            has_both_words = source.mark_sentences_with(source_id)
            has_both_words &= target.mark_sentences_with(target_id)
            if is_only_side_negated[has_both_words].mean() < _MIN_ANTONYM_RATE:
                continue  # The two words are frequent, and were linked by chance.
            competing_pairs = np.flatnonzero(
                (pair_target_ids == target_id) & (pair_source_ids != source_id)
            )
            competing_pairs = competing_pairs[
                pair_counts[competing_pairs]
                >= min_dominant_counts[pair_source_ids[competing_pairs]]
            ]
            dominant_source_word = ""
            if len(competing_pairs):
                dominant_source_id = pair_source_ids[
                    competing_pairs[pair_counts[competing_pairs].argmax()]
                ]
                dominant_source_word = source.corpus.vocabulary[dominant_source_id]
            antonym_pairs.append(
                AntonymPair(
                    source_word=source_word,
                    target_word=target_word,
                    is_target_negative=negated_side is source,
                    dominant_source_word=dominant_source_word,
                )
            )
    return antonym_pairs


def _find_antonym_pair_ids(
    negated_side: _CorpusSide, other_side: _CorpusSide, link_pair_ids: Array, pair_counts: Array
) -> list[int]:
    """Return the word pairs whose word of `other_side` includes a negator of `negated_side`.

    `link_pair_ids` has the word pair of each link, and `pair_counts` each pair's link count.
    """
    corpus = negated_side.corpus
    link_sentences = negated_side.token_sentence_indices[negated_side.link_positions]
    has_implicit_negator = other_side.count_sentence_words(other_side.is_implicit_negator) > 0
    is_eligible = ~other_side.mark_negated_sentences()[link_sentences]
    is_eligible &= ~negated_side.is_negator[negated_side.link_word_ids]
    # Where a sentence has an implicit negator, no other word of it includes the negation.
    is_eligible &= (
        other_side.is_implicit_negator[other_side.link_word_ids]
        | ~has_implicit_negator[link_sentences]
    )

    negator_positions = np.flatnonzero(negated_side.is_negator[corpus.word_ids])
    scope_ranks = np.full(len(corpus.word_ids), len(SCOPE_OFFSETS))
    for rank, offset in reversed(list(enumerate(SCOPE_OFFSETS))):
        scope_ranks[shift_positions(corpus, negator_positions, offset)] = rank
    link_ranks = scope_ranks[negated_side.link_positions]
    links = np.flatnonzero(is_eligible & (link_ranks < len(SCOPE_OFFSETS)))
    rates = count_ids(link_pair_ids[links], len(pair_counts)) / pair_counts
    links = links[rates[link_pair_ids[links]] >= _MIN_ANTONYM_RATE]

    best_ranks = np.full(len(corpus), len(SCOPE_OFFSETS))
    np.minimum.at(best_ranks, link_sentences[links], link_ranks[links])
    nearest_links = links[link_ranks[links] == best_ranks[link_sentences[links]]]
    return np.unique(link_pair_ids[nearest_links]).tolist()


def _build_lexicon(side: _CorpusSide, other_side: _CorpusSide) -> PolarityLexicon:
    """Return the lexicon of `side`, with the classes that have been learned."""
    words_by_class = defaultdict(list)
    is_in_corpus = side.corpus.count_words() > 0
    # A word that occurs only next to a negator has not been shown to be affirmative.
    has_affirmative_use = side.count_word_occurrences(~side.mark_negated_sentences()) > 0
    for word_id in np.flatnonzero(is_in_corpus).tolist():
        word = side.corpus.vocabulary[word_id]
        if side.is_negator[word_id]:
            words_by_class[PolarityClass.NEGATOR].append(word)
        elif side.is_implicit_negator[word_id]:
            words_by_class[PolarityClass.IMPLICIT_NEGATOR].append(word)
        elif has_affirmative_use[word_id] and side.lexicon.classify_unseen_word(word):
            words_by_class[PolarityClass.AFFIRMATIVE].append(word)
    has_single_negator = other_side.count_sentence_words(other_side.is_negator) == 1
    negator_counts = side.count_sentence_words(side.is_negator)[has_single_negator]
    concord_count = np.count_nonzero(negator_counts > 1)
    return replace(
        side.lexicon,
        negators=words_by_class[PolarityClass.NEGATOR],
        implicit_negators=words_by_class[PolarityClass.IMPLICIT_NEGATOR],
        affirmative_words=words_by_class[PolarityClass.AFFIRMATIVE],
        has_negative_concord=bool(concord_count >= _MIN_CONCORD_RATE * len(negator_counts)),
    )
