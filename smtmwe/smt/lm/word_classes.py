"""Word clustering by the exchange algorithm (Kneser and Ney 1993), and class language models."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    Array,
    Float64Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    pack_id_pairs,
)
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.smt.lm.model import NgramModel
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_CLASS_LM_ORDER = 7
_MIN_WORD_COUNT = 3
"""A word with fewer occurrences is replaced by its shape."""
_ITERATION_COUNT = 6
_MAX_CLUSTERING_TOKENS = 12_000_000
"""A larger corpus is sampled for clustering."""
_UNKNOWN_CLASS = "?"
_SUCCESSORS, _PREDECESSORS = range(2)
"""The first index of an array that has counts for both directions of a bigram."""


class _BigramAdjacency(NamedTuple):
    """The neighbours of word `w` in one direction are the entries `offsets[w]:offsets[w + 1]`."""

    word_ids: Int32Array
    counts: Int64Array
    offsets: Int64Array


class _WordBigrams(NamedTuple):
    """The distinct bigrams of a corpus. The id `len(vocabulary)` is the sentence boundary."""

    left_word_ids: Array
    right_word_ids: Array
    counts: Int64Array


@dataclass(frozen=True)
class ClassLanguageModel:
    """An n-gram model over word classes."""

    ngram_model: NgramModel = field(metadata={"stored_as": "ngrams"})
    word_classes: dict[str, str] = field(metadata={"stored_as": "classes"})
    """The result of `cluster_words`."""

    def get_word_id(self, word: str) -> int:
        """Return the id in `ngram_model` of the class of `word`."""
        return self.ngram_model.get_word_id(_get_word_class(word, self.word_classes))


def train_class_language_model(
    corpus: TokenizedCorpus, class_count: int, enable_pruning: bool = False
) -> ClassLanguageModel:
    """Cluster the words of `corpus` into `class_count` classes, and return a model over them.

    `enable_pruning` is passed to `estimate_ngram_model`.
    """
    sampling_stride = 1 + len(corpus.word_ids) // _MAX_CLUSTERING_TOKENS
    word_classes = cluster_words(
        corpus.select_sentences(slice(None, None, sampling_stride)).compact_vocabulary(),
        class_count,
    )
    class_corpus = corpus.map_words(lambda word: _get_word_class(word, word_classes))
    ngram_model = estimate_ngram_model(class_corpus, _CLASS_LM_ORDER, enable_pruning)
    return ClassLanguageModel(ngram_model, word_classes)


def _get_word_class(word: str, word_classes: dict[str, str]) -> str:
    return word_classes.get(word) or word_classes.get(get_word_shape_class(word), _UNKNOWN_CLASS)


def get_word_shape_class(word: str) -> str:
    """Return the token that replaces a rare `word`. No escaped token has its prefix `&?`.

    For an alphabetic word it encodes the initial's case and the last two letters, and for any
    other word whether it starts with a digit.
    """
    if not word.isalpha():
        return "&?0" if word[0].isdigit() else "&?x"
    case_marker = "A" if word[0].isupper() else "a"
    return f"&?{case_marker}{word[-2:]}"


def cluster_words(corpus: TokenizedCorpus, class_count: int) -> dict[str, str]:
    """Return one of `class_count` class labels for each frequent word of `corpus`.

    The other words are represented in the result by their `get_word_shape_class`.
    """
    corpus = _replace_rare_words(corpus)
    word_counts = corpus.count_words()
    bigrams = _count_bigrams(corpus)
    successors = _build_adjacency(
        bigrams.left_word_ids, bigrams.right_word_ids, bigrams.counts, len(corpus.vocabulary)
    )
    predecessors = _build_adjacency(
        bigrams.right_word_ids, bigrams.left_word_ids, bigrams.counts, len(corpus.vocabulary)
    )

    # Start round-robin by frequency rank. The sentence boundary has an extra class of its own.
    word_ids_by_frequency = np.argsort(-word_counts, kind="stable")
    frequency_ranks = np.argsort(word_ids_by_frequency)
    class_ids = np.append(frequency_ranks % class_count, class_count).astype(np.int32)
    class_bigram_counts = _count_class_bigrams(bigrams, class_ids, class_count)
    class_totals = class_bigram_counts[_SUCCESSORS].sum(axis=1)
    possible_counts = np.arange(bigrams.counts.sum() + 1, dtype=np.float64)
    x_log_x = possible_counts * np.log(possible_counts.clip(1))
    neighbour_counts = np.zeros((2, class_count + 1), np.int64)
    gains = np.empty(class_count)
    for _ in range(_ITERATION_COUNT):
        _run_exchange_iteration(
            word_ids_by_frequency,
            word_counts,
            successors,
            predecessors,
            class_ids,
            class_bigram_counts,
            class_totals,
            x_log_x,
            neighbour_counts,
            gains,
        )
    class_labels = map(str, class_ids[:-1].tolist())
    return dict(zip(corpus.vocabulary, class_labels, strict=True))


def _replace_rare_words(corpus: TokenizedCorpus) -> TokenizedCorpus:
    frequent_mask = corpus.count_words() >= _MIN_WORD_COUNT
    is_frequent = dict(zip(corpus.vocabulary, frequent_mask.tolist(), strict=True))
    return corpus.map_words(lambda word: word if is_frequent[word] else get_word_shape_class(word))


def _count_bigrams(corpus: TokenizedCorpus) -> _WordBigrams:
    boundary_id = len(corpus.vocabulary)
    first_word_ids = corpus.word_ids[corpus.offsets[:-1][corpus.lengths > 0]]
    left_word_ids = np.append(corpus.word_ids, np.full(len(first_word_ids), boundary_id))
    next_word_ids = np.where(
        corpus.compute_sentence_end_mask(), boundary_id, np.roll(corpus.word_ids, -1)
    )
    right_word_ids = np.append(next_word_ids, first_word_ids)
    bigram_ids, first_indices = assign_unique_ids(pack_id_pairs(left_word_ids, right_word_ids))
    return _WordBigrams(
        left_word_ids[first_indices], right_word_ids[first_indices], np.bincount(bigram_ids)
    )


def _build_adjacency(
    word_ids: Array, neighbour_ids: Array, counts: Int64Array, vocabulary_size: int
) -> _BigramAdjacency:
    order = np.argsort(word_ids, kind="stable")
    offsets = compute_offsets(np.bincount(word_ids, minlength=vocabulary_size + 1))
    return _BigramAdjacency(neighbour_ids[order].astype(np.int32), counts[order], offsets)


def _count_class_bigrams(
    bigrams: _WordBigrams, class_ids: Int32Array, class_count: int
) -> Int64Array:
    """Return counts of shape (direction, class, neighbouring class), the boundary included.

    One direction is the transpose of the other, so that the kernel reads rows for both.
    """
    counts = np.zeros((2, class_count + 1, class_count + 1), np.int64)
    class_pairs = (class_ids[bigrams.left_word_ids], class_ids[bigrams.right_word_ids])
    np.add.at(counts[_SUCCESSORS], class_pairs, bigrams.counts)
    counts[_PREDECESSORS] = counts[_SUCCESSORS].T
    return counts


@compile_inline
def _count_neighbours_by_class(
    word_id: int, neighbours: _BigramAdjacency, class_ids: Int32Array, counts: Int64Array
) -> int:
    """Fill `counts` with the other words next to `word_id`. Return how often it follows itself."""
    counts[:] = 0
    self_bigram_count = 0
    for index in range(neighbours.offsets[word_id], neighbours.offsets[word_id + 1]):
        if neighbours.word_ids[index] == word_id:
            self_bigram_count = neighbours.counts[index]
        else:
            counts[class_ids[neighbours.word_ids[index]]] += neighbours.counts[index]
    return self_bigram_count


@compile_inline
def _update_class_bigram_counts(
    class_bigram_counts: Int64Array,
    class_id: int,
    neighbour_counts: Int64Array,
    self_bigram_count: int,
    sign: int,
) -> None:
    """Add a word's bigrams to the class `class_id` if `sign` is 1, or remove them if it is -1."""
    for direction in range(2):
        for neighbour_class in range(neighbour_counts.shape[1]):
            change = sign * neighbour_counts[direction, neighbour_class]
            class_bigram_counts[direction, class_id, neighbour_class] += change
            class_bigram_counts[1 - direction, neighbour_class, class_id] += change
        class_bigram_counts[direction, class_id, class_id] += sign * self_bigram_count


@compile_inline
def _compute_likelihood_gains(
    word_count: int,
    neighbour_counts: Int64Array,
    self_bigram_count: int,
    class_bigram_counts: Int64Array,
    class_totals: Int64Array,
    x_log_x: Float64Array,
    gains: Float64Array,
) -> None:
    """Fill `gains` with the change in log likelihood from adding a word to each class."""
    for class_id in range(len(gains)):
        diagonal = class_bigram_counts[_SUCCESSORS, class_id, class_id]
        outgoing = neighbour_counts[_SUCCESSORS, class_id]
        incoming = neighbour_counts[_PREDECESSORS, class_id]
        total = class_totals[class_id]
        gains[class_id] = 2 * (x_log_x[total] - x_log_x[total + word_count])
        # Corrects the loop below, which updates the diagonal cell separately for each direction.
        new_diagonal = diagonal + outgoing + incoming + self_bigram_count
        gains[class_id] += x_log_x[new_diagonal] + x_log_x[diagonal]
        gains[class_id] -= x_log_x[diagonal + outgoing] + x_log_x[diagonal + incoming]
    for direction in range(2):
        for neighbour_class in range(neighbour_counts.shape[1]):
            neighbour_count = neighbour_counts[direction, neighbour_class]
            if neighbour_count:
                row = class_bigram_counts[1 - direction, neighbour_class]
                for class_id in range(len(gains)):
                    cell = row[class_id]
                    gains[class_id] += x_log_x[cell + neighbour_count] - x_log_x[cell]


@kernel
def _run_exchange_iteration(
    word_ids_by_frequency: Int64Array,
    word_counts: Int64Array,
    successors: _BigramAdjacency,
    predecessors: _BigramAdjacency,
    class_ids: Int32Array,
    class_bigram_counts: Int64Array,
    class_totals: Int64Array,
    x_log_x: Float64Array,
    neighbour_counts: Int64Array,
    gains: Float64Array,
) -> None:
    """Move each word to the class that maximises the class bigram likelihood.

    This updates `class_ids`, `class_bigram_counts` and `class_totals`. `x_log_x` tabulates
    x ln x. `neighbour_counts` (direction, class) and `gains` (class) are scratch buffers.
    """
    for word_id in word_ids_by_frequency:
        self_bigram_count = _count_neighbours_by_class(
            word_id, successors, class_ids, neighbour_counts[_SUCCESSORS]
        )
        _count_neighbours_by_class(
            word_id, predecessors, class_ids, neighbour_counts[_PREDECESSORS]
        )
        _update_class_bigram_counts(
            class_bigram_counts, class_ids[word_id], neighbour_counts, self_bigram_count, -1
        )
        class_totals[class_ids[word_id]] -= word_counts[word_id]
        _compute_likelihood_gains(
            word_counts[word_id],
            neighbour_counts,
            self_bigram_count,
            class_bigram_counts,
            class_totals,
            x_log_x,
            gains,
        )
        best_class = class_ids[word_id]
        for class_id in range(len(gains)):
            if gains[class_id] > gains[best_class]:
                best_class = class_id
        class_ids[word_id] = best_class
        class_totals[best_class] += word_counts[word_id]
        _update_class_bigram_counts(
            class_bigram_counts, best_class, neighbour_counts, self_bigram_count, 1
        )
