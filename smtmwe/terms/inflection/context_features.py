"""Features of the source context that predict the case and number of a word's translation."""

from collections.abc import Collection

import numpy as np

from smtmwe.kernels.arrays import Int64Array
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def hash_context_features(
    corpus: TokenizedCorpus,
    positions: Int64Array,
    function_words: Collection[str],
    determiners: Collection[str],
) -> Int64Array:
    """Return the hashed features of some tokens, shape (positions, features).

    Stored models depend on the features and their order.

    Args:
        corpus: Lower-case source text.
        positions: Indices into `corpus.word_ids`, shape (positions,).
        function_words: These and non-alphabetic tokens are the boundaries of a token's phrase.
        determiners: The governor of a phrase is its left boundary or, if that is one of these, the
            token before it.
    """
    sentence_indices = np.searchsorted(corpus.offsets, positions, "right") - 1
    sentence_starts = corpus.offsets[sentence_indices]
    sentence_ends = corpus.offsets[sentence_indices + 1]

    def lookup_at(values: Int64Array, token_positions: Int64Array) -> Int64Array:
        """Return the vocabulary `values` at `token_positions`, and 0 outside the sentence."""
        is_inside = (sentence_starts <= token_positions) & (token_positions < sentence_ends)
        word_ids = corpus.word_ids[np.where(is_inside, token_positions, 0)]
        return np.where(is_inside, values[word_ids], 0)

    # These arrays have one element for each word of the vocabulary.
    is_boundary = corpus.compute_vocabulary_mask(
        lambda word: word in function_words or not word.isalpha()
    )
    is_determiner = corpus.compute_vocabulary_mask(determiners.__contains__).astype(np.int64)
    words = hash_strings(corpus.vocabulary)
    last_letters = hash_strings(word[-1:] for word in corpus.vocabulary)
    suffixes = hash_strings(word[-2:] for word in corpus.vocabulary)
    # A boundary token is its own class and shape. Content words share one class, and their shape
    # is their suffix.
    classes = np.where(is_boundary, words, 1)
    shapes = np.where(is_boundary, words, suffixes)

    # `left` and `right` are the positions of the boundaries of each token's phrase.
    boundaries = np.concatenate(
        [[-1, -1], np.flatnonzero(is_boundary[corpus.word_ids]), [len(corpus.word_ids)]]
    )
    left_indices = np.searchsorted(boundaries, positions) - 1
    right_indices = np.searchsorted(boundaries, positions, "right")
    left = np.maximum(boundaries[left_indices], sentence_starts - 1)
    second_left = boundaries[left_indices - 1]
    right = np.minimum(boundaries[right_indices], sentence_ends)
    governor = np.where(lookup_at(is_determiner, left) > 0, left - 1, left)

    local_features = [
        lookup_at(words, positions),
        lookup_at(suffixes, positions),
        lookup_at(words, positions + 1),
        mix_hash(lookup_at(classes, positions - 1), lookup_at(classes, positions + 1)),
        mix_hash(lookup_at(shapes, positions + 1), lookup_at(classes, positions + 2)),
        mix_hash(lookup_at(words, right), np.minimum(right - positions, 3)),
        mix_hash(
            np.minimum(positions - sentence_starts, 4), np.minimum(sentence_ends - positions, 4)
        ),
    ]
    government_features = [
        np.zeros_like(positions),
        lookup_at(words, positions - 1),
        lookup_at(words, positions - 2),
        lookup_at(words, left),
        lookup_at(words, left + 1) * (left + 1 < positions),
        mix_hash(lookup_at(words, left), lookup_at(words, left - 1)),
        mix_hash(lookup_at(words, left), lookup_at(shapes, left - 1)),
        mix_hash(lookup_at(words, left), lookup_at(words, second_left)),
        mix_hash(lookup_at(words, left), lookup_at(words, right)),
        mix_hash(lookup_at(words, right), lookup_at(shapes, right + 1)),
        lookup_at(words, sentence_starts),
        lookup_at(words, governor),
        lookup_at(shapes, governor),
        mix_hash(lookup_at(classes, governor), np.minimum(governor - sentence_starts, 2)),
        mix_hash(lookup_at(classes, governor), lookup_at(classes, governor - 1)),
        mix_hash(lookup_at(words, left), lookup_at(classes, left - 1)),
        mix_hash(lookup_at(words, right), lookup_at(words, right + 1)),
    ]
    # Each government feature is conjoined with whether the token ends its phrase, and is used both
    # without and with the token's last letter, which indicates its grammatical number.
    is_phrase_final = right == positions + 1
    number_marker = lookup_at(last_letters, positions)
    conjoined_features = [mix_hash(feature, is_phrase_final) for feature in government_features]
    features = [
        *local_features,
        *(mix_hash(feature, 0) for feature in conjoined_features),
        *(mix_hash(feature, number_marker) for feature in conjoined_features),
    ]
    columns = [
        mix_hash(mix_hash(HASH_SEED, feature), feature_index)
        for feature_index, feature in enumerate(features)
    ]
    return np.stack(columns, 1)
