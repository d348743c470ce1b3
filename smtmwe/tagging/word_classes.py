"""Coarse word classes without a tagger, from function word lists and distributional statistics."""

import re
from collections.abc import Collection

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Float64Array, Int32Array
from smtmwe.text.function_words import load_function_words, load_stop_words
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import TokenizedCorpus

WORD_CLASS_NAMES = ["WORD", "OPEN", "VERB", "ADP", "OF", "DET", "PRT", "FUNC", "PUNCT", "X"]
WORD, OPEN, VERB, ADP, OF, DET, PRT, FUNC, PUNCT, OTHER = range(len(WORD_CLASS_NAMES))
"""The first three are content words. An OPEN word is rarely the last of a phrase, and a VERB
precedes determiners more often than it follows them."""

_WORD_PATTERN = re.compile(r"[^\W\d_]+(?:[-'’·][^\W\d_]+)*")
_END_OF_CYRILLIC = "\u0530"
"""Latin, Greek and Cyrillic letters sort before this code point."""

_MIN_WORD_COUNT = 8
"""A rarer word gives too little evidence on whether it ends phrases."""
_MAX_RELATIVE_PHRASE_FINAL_RATE = 0.25
"""A word is rarely phrase-final below this fraction of the rate at which content words precede
punctuation or the end of a sentence."""
_MIN_OBJECT_COUNT = 2
_MIN_OBJECT_FRACTION = 0.1
"""A verb precedes a determiner in more than this fraction of its occurrences."""

_MAX_FUNCTION_WORD_RANK = 120
_MAX_FUNCTION_WORD_LENGTH = 5
_MAX_VERY_SHORT_WORD_LENGTH = 3
_MIN_DETERMINER_BEFORE_WORD_FRACTION = 0.8
_MIN_DETERMINER_AFTER_ADPOSITION_FRACTION = 0.25
_MIN_OF_LINK_FRACTION = 0.25
"""The equivalent of `of` accounts for more than this fraction of adpositions between two words."""
_MIN_OF_CONTRACTION_RATIO = 0.05
"""A contraction of that word links words more than this fraction as often as the word itself."""


def infer_word_classes(surface: TokenizedCorpus, language: str) -> TokenizedCorpus:
    """Return the class of each token of the unescaped `surface`, from `WORD_CLASS_NAMES`.

    If `language` has no function word list, its function words are inferred from the corpus.
    """
    base_language = get_base_language(language)
    corpus = surface.map_words(lambda word: word.lower().replace("’", "'"))
    function_word_classes = {
        word: WORD_CLASS_NAMES.index(class_name)
        for word, class_name in load_function_words(base_language).items()
    }
    # Here and in the helpers, `classes` has the class of each word of the vocabulary.
    classes = np.array(
        [function_word_classes.get(word, _classify_by_shape(word)) for word in corpus.vocabulary],
        np.int32,
    )
    is_rarely_final = _mark_rarely_phrase_final_words(corpus, classes)
    if not function_word_classes:
        _infer_function_words(corpus, classes, is_rarely_final, load_stop_words(base_language))
    classes[(classes == WORD) & is_rarely_final] = OPEN
    classes[is_content_class(classes) & _mark_words_with_objects(corpus, classes)] = VERB
    return TokenizedCorpus(WORD_CLASS_NAMES, classes[corpus.word_ids], surface.offsets)


def is_content_class(classes: Int32Array) -> BoolArray:
    """Return whether each of `classes` is WORD, OPEN or VERB."""
    return classes <= VERB


def _classify_by_shape(word: str) -> int:
    """Return PUNCT, WORD, or OTHER for numbers, codes and single alphabetic letters."""
    if not any(character.isalnum() for character in word):
        return PUNCT
    # Scripts that write vowels as combining marks have words that \w does not match.
    is_word = _WORD_PATTERN.fullmatch(word) or min(word) > _END_OF_CYRILLIC
    return WORD if is_word and (len(word) > 1 or word > _END_OF_CYRILLIC) else OTHER


def _mark_rarely_phrase_final_words(corpus: TokenizedCorpus, classes: Int32Array) -> BoolArray:
    """Return which words rarely precede punctuation or a sentence end, shape (vocabulary,)."""
    token_classes = classes[corpus.word_ids]
    is_final = (np.roll(token_classes, -1) == PUNCT) | corpus.compute_sentence_end_mask()
    is_content = token_classes == WORD
    average_final_rate = is_final[is_content].sum() / max(np.count_nonzero(is_content), 1)
    word_counts = corpus.count_words()
    final_counts = np.bincount(corpus.word_ids[is_final], minlength=len(classes))
    max_final_counts = _MAX_RELATIVE_PHRASE_FINAL_RATE * average_final_rate * word_counts
    return (word_counts >= _MIN_WORD_COUNT) & (final_counts < max_final_counts)


def _mark_words_with_objects(corpus: TokenizedCorpus, classes: Int32Array) -> BoolArray:
    """Return which words often precede a determiner and rarely follow one, shape (vocabulary,)."""
    is_determiner = (classes == DET)[corpus.word_ids]
    has_next_token = ~corpus.compute_sentence_end_mask()
    precedes_determiner = has_next_token & np.roll(is_determiner, -1)
    follows_determiner = np.roll(has_next_token & is_determiner, 1)
    before_counts = np.bincount(corpus.word_ids[precedes_determiner], minlength=len(classes))
    after_counts = np.bincount(corpus.word_ids[follows_determiner], minlength=len(classes))
    return (
        (before_counts >= _MIN_OBJECT_COUNT)
        & (before_counts > _MIN_OBJECT_FRACTION * corpus.count_words())
        & (before_counts > 2 * after_counts)
    )


def _infer_function_words(
    corpus: TokenizedCorpus,
    classes: Int32Array,
    is_rarely_final: BoolArray,
    stop_words: Collection[str],
) -> None:
    """Set the `classes` of probable function words in place.

    Lists of `stop_words` contain content words too, so a word must also be short or frequent.
    """
    frequency_ranks = np.argsort(np.argsort(-corpus.count_words(), kind="stable"))
    is_frequent = frequency_ranks < _MAX_FUNCTION_WORD_RANK
    is_short = corpus.compute_vocabulary_mask(lambda word: len(word) <= _MAX_FUNCTION_WORD_LENGTH)
    if not stop_words:
        classes[(classes == WORD) & is_rarely_final & is_frequent & is_short] = ADP
        return
    is_stop_word = corpus.compute_vocabulary_mask(
        lambda word: word in stop_words or word.endswith("'")
    )
    is_very_short = corpus.compute_vocabulary_mask(
        lambda word: len(word) <= _MAX_VERY_SHORT_WORD_LENGTH
    )
    is_plausible = is_very_short | (is_rarely_final & (is_short | is_frequent))
    is_function_word = is_stop_word & (classes != PUNCT) & is_plausible
    classes[is_function_word] = np.where(is_rarely_final, ADP, FUNC)[is_function_word]
    _classify_adpositions(corpus, classes, is_very_short)


def _classify_adpositions(
    corpus: TokenizedCorpus, classes: Int32Array, is_very_short: BoolArray
) -> None:
    """Change the `classes` of determiners and of the equivalent of `of` from ADP, in place."""
    word_counts = corpus.count_words()

    def compute_word_fractions(token_mask: BoolArray) -> Float64Array:
        return np.bincount(corpus.word_ids, token_mask, len(classes)) / word_counts.clip(1)

    is_word = (classes == WORD)[corpus.word_ids]
    has_next_token = ~corpus.compute_sentence_end_mask()
    precedes_word = np.roll(is_word, -1) & has_next_token
    follows_word = np.roll(is_word & has_next_token, 1)
    follows_adposition = np.roll((classes == ADP)[corpus.word_ids] & has_next_token, 1)
    is_determiner = (
        (classes == ADP)
        & (compute_word_fractions(precedes_word) > _MIN_DETERMINER_BEFORE_WORD_FRACTION)
        & (compute_word_fractions(follows_adposition) > _MIN_DETERMINER_AFTER_ADPOSITION_FRACTION)
    )
    classes[is_determiner] = DET

    link_fractions = compute_word_fractions(precedes_word & follows_word)
    link_counts = link_fractions * word_counts * (classes == ADP)
    max_link_count = link_counts.max(initial=0)
    if max_link_count > _MIN_OF_LINK_FRACTION * link_counts.sum():
        # Contractions start with the same letter, as `du` and `d'` of French `de` do.
        initial_letter = corpus.vocabulary[link_counts.argmax()][0]
        is_contraction = (
            is_very_short
            & corpus.compute_vocabulary_mask(lambda word: word.startswith(initial_letter))
            & (link_counts > _MIN_OF_CONTRACTION_RATIO * max_link_count)
        )
        classes[(link_counts == max_link_count) | is_contraction] = OF
