"""The rules that decide which frequent phrases are fixed expressions.

A phrase's *cohesion* is its count divided by the count of its rarest word.
"""

import numpy as np

from smtmwe.kernels.arrays import (
    BoolArray,
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
    count_ids,
)
from smtmwe.mwe.dictionary.frequent_phrases import (
    MIN_FRAGMENT_FRACTION,
    FrequentPhraseLevel,
    FrequentPhrases,
)
from smtmwe.tagging.word_classes import ADP, DET, FUNC, OF, OPEN, PRT, VERB, WORD, is_content_class
from smtmwe.text.tokenized_corpus import TokenizedCorpus

# The cohesion that a phrase needs if it is translated literally, and if it is not.
_MIN_LITERAL_COHESION = 0.3
_MIN_IDIOMATIC_COHESION = 0.005

_MAX_IDIOMATIC_TYPICALITY = 0.45
"""A phrase is idiomatic if a word's mean translation typicality in it is below this."""
_MIN_COHESIVE_COUNT = 5
"""The count that a phrase needs to be accepted for its cohesion."""
_MIN_CONTENT_ONLY_COUNT = 10
"""The count that a phrase without a function word needs."""
_MIN_SAYING_COUNT = 20
_MAX_CONTENT_WORDS = 3

_COMMON_WORD_RANK = 20
"""The rules for connectives treat this many of the most frequent words as common."""
_MAX_DETERMINER_FRACTION = 0.01
"""A bigram that follows a determiner more often than this starts with a noun."""
_MIN_ADVERBIAL_FRACTION = 0.8
"""The fraction of a content word's occurrences that an adverbial with a `FUNC` word needs."""


def mark_fixed_expressions(
    corpus: TokenizedCorpus,
    word_classes: Int32Array,
    typicalities: Float32Array,
    level: FrequentPhraseLevel,
) -> BoolArray:
    """Return whether each phrase of `level` is a fixed expression, shape `(phrase_count,)`.

    A phrase qualifies if it is idiomatic, cohesive, a saying or a connective. `word_classes` and
    the translation `typicalities` have one element for each token of the lemmatized `corpus`.
    """
    phrases = level.phrases
    length = phrases.length
    corpus_word_counts = corpus.count_words()

    # These have shape (phrase_count, length).
    token_indices = phrases.example_starts[:, None] + np.arange(length)
    classes = word_classes[token_indices]
    word_counts = corpus_word_counts[corpus.word_ids[token_indices]]
    is_content = is_content_class(classes)

    min_word_counts = word_counts.min(axis=1, initial=len(word_classes))
    cohesion = phrases.counts / min_word_counts
    content_word_counts = is_content.sum(axis=1)
    has_function_word = content_word_counts < length
    starts_with_content = is_content[:, 0]
    starts_with_preposition = np.isin(classes[:, 0], (ADP, OF))
    is_long_content_phrase = starts_with_content & (content_word_counts > 1) & (length > 2)
    can_be_saying = is_long_content_phrase & (phrases.counts >= _MIN_SAYING_COUNT)
    # `to` before a verb, and anything else that needs an object, is not a complete phrase.
    is_incomplete = np.isin(classes[:, -1], (OPEN, VERB))
    is_incomplete |= starts_with_preposition & (classes[:, 1] == VERB)

    is_eligible = _has_valid_structure(classes)
    is_eligible &= (cohesion >= _MIN_IDIOMATIC_COHESION) | can_be_saying
    is_eligible &= has_function_word | (phrases.counts >= _MIN_CONTENT_ONLY_COUNT)

    mean_typicalities = _average_typicalities(phrases, typicalities, is_eligible)
    is_informative = is_content | (word_counts == min_word_counts[:, None])
    min_typicalities = np.where(is_informative, mean_typicalities, 1).min(axis=1)
    is_idiomatic = min_typicalities < _MAX_IDIOMATIC_TYPICALITY
    is_idiomatic &= ~is_incomplete | (starts_with_content & (length > 2))

    min_cohesion = np.full(len(cohesion), _MIN_LITERAL_COHESION)
    has_reduced_threshold = is_long_content_phrase if length > 3 else starts_with_preposition
    min_cohesion[has_reduced_threshold] = _MIN_LITERAL_COHESION / 3
    min_cohesion[classes[:, 0] == OF] = 2 * _MIN_LITERAL_COHESION
    if length == 2:
        verb_counts = count_ids(corpus.word_ids[word_classes == VERB], len(corpus_word_counts))
        is_verb = verb_counts > corpus_word_counts / 3
        is_verb_with_object = is_verb[corpus.word_ids[phrases.example_starts]] & is_content[:, 1]
        min_cohesion[is_verb_with_object] = _MIN_LITERAL_COHESION / 20  # As in `take root`.
    is_frequent = phrases.counts >= _MIN_COHESIVE_COUNT
    is_cohesive = (cohesion >= min_cohesion) & is_frequent & ~is_incomplete
    is_cohesive &= content_word_counts <= np.where(starts_with_preposition, 1, _MAX_CONTENT_WORDS)

    is_saying = can_be_saying & (length > 3) & (level.rigidities >= MIN_FRAGMENT_FRACTION)
    is_saying &= np.isin(classes[:, -1], (WORD, PRT)) & has_function_word
    is_saying &= cohesion >= _MIN_IDIOMATIC_COHESION / 2

    is_fixed: BoolArray = (is_eligible & (is_idiomatic | is_cohesive)) | is_saying
    if length == 2:
        is_fixed |= is_frequent & _mark_connectives(
            corpus, word_classes, corpus_word_counts, phrases
        )
    return is_fixed


def _has_valid_structure(classes: Int32Array) -> BoolArray:
    """Return whether each row of `classes`, shape `(phrase_count, length)`, can be a phrase."""
    length = classes.shape[1]
    first_classes = classes[:, 0]
    last_classes = classes[:, -1]
    content_word_counts = is_content_class(classes).sum(axis=1)
    is_attribute = (first_classes == OF) & ((classes[:, 1] == DET) | (length > 2))
    is_valid: BoolArray = ~np.isin(first_classes, (DET, FUNC)) & (last_classes != DET)
    is_valid &= np.isin(first_classes, (ADP, OF)) | ~np.isin(last_classes, (ADP, OF, FUNC))
    is_valid &= (content_word_counts <= _MAX_CONTENT_WORDS) & ~is_attribute
    is_valid &= (content_word_counts > 0) | (length > 2)
    return is_valid


def _average_typicalities(
    phrases: FrequentPhrases, typicalities: Float32Array, is_eligible: BoolArray
) -> Float64Array:
    """Return each word's mean typicality in each phrase, shape `(phrase_count, length)`.

    The rows of phrases for which `is_eligible` is false are not computed, and are 0.
    """
    rows = np.flatnonzero(is_eligible[phrases.phrase_ids])
    phrase_ids = phrases.phrase_ids[rows]
    starts = phrases.starts[rows]
    sums = [
        np.bincount(phrase_ids, typicalities[starts + offset], len(phrases.counts))
        for offset in range(phrases.length)
    ]
    return np.stack(sums, axis=1) / phrases.counts[:, None]


def _mark_connectives(
    corpus: TokenizedCorpus,
    word_classes: Int32Array,
    word_counts: Int64Array,
    bigrams: FrequentPhrases,
) -> BoolArray:
    """Return whether each of `bigrams` is a conjunction, a preposition or an adverbial.

    Examples are `so that`, `because of`, and `at least`, whose second word seldom occurs without
    the first. `word_counts` has one element for each word in the vocabulary of `corpus`.
    """
    first_counts = word_counts[corpus.word_ids[bigrams.example_starts]]
    second_counts = word_counts[corpus.word_ids[bigrams.example_starts + 1]]
    first_classes = word_classes[bigrams.example_starts]
    second_classes = word_classes[bigrams.example_starts + 1]
    starts_with_content = is_content_class(first_classes)
    min_common_count = np.sort(word_counts)[-_COMMON_WORD_RANK:][0]
    is_second_common = second_counts >= min_common_count
    predicts_second = bigrams.counts >= _MIN_LITERAL_COHESION * first_counts
    strongly_predicts_second = bigrams.counts >= 2 * _MIN_LITERAL_COHESION * first_counts
    determiner_counts = np.bincount(bigrams.phrase_ids, word_classes[bigrams.starts - 1] == DET)
    starts_with_noun = determiner_counts > _MAX_DETERMINER_FRACTION * bigrams.counts

    # As `because of` and `so that`.
    is_subordinator = (first_classes != DET) & (second_classes == OF)
    is_subordinator |= (first_classes == FUNC) & (second_classes == FUNC)
    is_subordinator &= is_second_common & ~starts_with_noun
    is_subordinator &= np.where(starts_with_content, strongly_predicts_second, predicts_second)

    # As `at least`.
    is_adverbial = (
        (first_classes == FUNC)
        & (second_classes == WORD)
        & (bigrams.counts >= _MIN_ADVERBIAL_FRACTION * second_counts)
    )
    is_adverbial |= (
        (first_classes == ADP)
        & (second_classes == OPEN)
        & (bigrams.counts >= _MIN_LITERAL_COHESION * second_counts)
    )

    # As `such as`.
    is_function_word_pair = ~starts_with_content & (second_classes == ADP)
    is_function_word_pair &= (first_counts < min_common_count) & strongly_predicts_second
    is_function_word_pair |= (
        (first_classes == ADP) & (second_classes == FUNC) & is_second_common & predicts_second
    )
    is_connective: BoolArray = is_subordinator | is_adverbial | is_function_word_pair
    return is_connective
