"""Enumerating the frequent phrases of a corpus, one length at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Float64Array, Int32Array, Int64Array, count_ids
from smtmwe.kernels.counting_sort import assign_pair_ids
from smtmwe.tagging.word_classes import ADP, DET, PUNCT, WORD, is_content_class
from smtmwe.text.tokenized_corpus import TokenizedCorpus

MIN_FRAGMENT_FRACTION = 0.7
"""A phrase is a fragment of a longer one that accounts for this fraction of its occurrences."""

_MAX_PHRASE_LENGTH = 6
_MIN_PHRASE_COUNT = 3
_TOKENS_PER_EXTRA_COUNT = 10_000_000
"""A phrase needs one occurrence above `_MIN_PHRASE_COUNT` for each such number of tokens."""


class FrequentPhrases(NamedTuple):
    """The frequent phrases of one length."""

    length: int
    starts: Int32Array
    """The token index of each occurrence, ascending, shape `(occurrence_count,)`."""
    phrase_ids: Int32Array
    """The phrase at each of `starts`."""
    example_starts: Int32Array
    """The token index of one occurrence of each phrase, shape `(phrase_count,)`."""
    counts: Int64Array
    """Shape `(phrase_count,)`."""


class FrequentPhraseLevel(NamedTuple):
    """The frequent phrases of one length, compared with those one word longer and shorter."""

    phrases: FrequentPhrases
    is_maximal: BoolArray
    """Whether each phrase is complete, as opposed to a fragment of a longer phrase."""
    rigidities: Float64Array
    """Each phrase's count over that of its prefix or its suffix, whichever is rarer."""


def iterate_phrase_levels(
    corpus: TokenizedCorpus, word_classes: Int32Array
) -> Iterator[FrequentPhraseLevel]:
    """Yield the frequent phrases of `corpus` for each length from 2 to `_MAX_PHRASE_LENGTH`.

    `word_classes` has one element for each token. No phrase contains a class from `PUNCT` up.
    """
    min_count = _MIN_PHRASE_COUNT + len(corpus.word_ids) // _TOKENS_PER_EXTRA_COUNT
    word_counts = corpus.count_words()
    is_eligible = (word_classes < PUNCT) & (word_counts >= min_count)[corpus.word_ids]
    can_extend = np.roll(is_eligible, -1) & ~corpus.compute_sentence_end_mask()
    starts = np.flatnonzero(is_eligible).astype(np.int32)
    phrases = FrequentPhrases(
        length=1,
        starts=starts,
        phrase_ids=corpus.word_ids[starts],
        example_starts=starts[:0],  # Not needed for single words.
        counts=word_counts,
    )
    rigidities = np.zeros(0)
    while phrases.length <= _MAX_PHRASE_LENGTH:
        extensions = _extend_phrases(phrases, corpus, can_extend, min_count)
        prefix_ids = _lookup_phrase_ids(phrases, extensions.example_starts)
        suffix_ids = _lookup_phrase_ids(phrases, extensions.example_starts + 1)
        if phrases.length > 1:
            is_maximal = _mark_maximal_phrases(
                phrases, extensions, prefix_ids, suffix_ids, word_classes
            )
            yield FrequentPhraseLevel(phrases, is_maximal, rigidities)
        subphrase_counts = np.minimum(phrases.counts[prefix_ids], phrases.counts[suffix_ids])
        rigidities = extensions.counts / subphrase_counts
        phrases = extensions


def _extend_phrases(
    phrases: FrequentPhrases, corpus: TokenizedCorpus, can_extend: BoolArray, min_count: int
) -> FrequentPhrases:
    """Append the next word to each occurrence, and retain the phrases that reach `min_count`.

    `can_extend` says for each token of `corpus` whether a phrase may continue after it.
    """
    is_extended = can_extend[phrases.length - 1 :][phrases.starts]
    starts = phrases.starts[is_extended]
    phrase_ids, first_rows = assign_pair_ids(
        phrases.phrase_ids[is_extended], corpus.word_ids[phrases.length :][starts]
    )
    counts = count_ids(phrase_ids, len(first_rows))
    is_frequent = counts >= min_count
    is_retained = is_frequent[phrase_ids]
    compact_ids = np.cumsum(is_frequent, dtype=np.int32) - 1
    return FrequentPhrases(
        length=phrases.length + 1,
        starts=starts[is_retained],
        phrase_ids=compact_ids[phrase_ids[is_retained]],
        example_starts=starts[first_rows[is_frequent]],
        counts=counts[is_frequent],
    )


def _lookup_phrase_ids(phrases: FrequentPhrases, token_indices: Int32Array) -> Int32Array:
    """Return the ID of the phrase at each of `token_indices`, which must be in `phrases.starts`."""
    return phrases.phrase_ids[np.searchsorted(phrases.starts, token_indices)]


def _mark_maximal_phrases(
    phrases: FrequentPhrases,
    extensions: FrequentPhrases,
    prefix_ids: Int32Array,
    suffix_ids: Int32Array,
    word_classes: Int32Array,
) -> BoolArray:
    """Return whether each of `phrases` is not a fragment of any of `extensions`.

    `prefix_ids` and `suffix_ids` give each extension's phrase without its last or its first word.
    """
    first_classes = word_classes[extensions.example_starts]
    second_classes = word_classes[extensions.example_starts + 1]
    last_classes = word_classes[extensions.example_starts + phrases.length]
    is_last_external = _is_external_word(last_classes, phrase_first_classes=first_classes)
    is_first_external = _is_external_word(first_classes, phrase_first_classes=second_classes)
    # A preposition directly before a WORD counts as part of the phrase.
    is_first_external &= ~((first_classes == ADP) & (second_classes == WORD))

    max_extension_counts = np.zeros(len(phrases.counts), np.int64)
    np.maximum.at(max_extension_counts, prefix_ids, extensions.counts * ~is_last_external)
    np.maximum.at(max_extension_counts, suffix_ids, extensions.counts * ~is_first_external)
    return max_extension_counts < MIN_FRAGMENT_FRACTION * phrases.counts


def _is_external_word(added_classes: Int32Array, phrase_first_classes: Int32Array) -> BoolArray:
    """Return whether each added word only introduces its phrase, or that phrase's object.

    Such a word does not make the phrase a fragment.
    """
    is_function_word = ~is_content_class(added_classes)
    return (added_classes == DET) | (is_content_class(phrase_first_classes) & is_function_word)
