"""Association measures of phrases, as mwetoolkit defines them."""

import math
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    MISSING,
    Array,
    Float64Array,
    Int64Array,
    concatenate_ranges,
    find_sorted_indices,
    get_segment_ids,
    sum_segments,
)
from smtmwe.kernels.hashing import HASH_SEED, mix_hash
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

ASSOCIATION_MEASURE_NAMES = ("mle", "pmi", "t", "dice", "ll", "g2")
"""`g2` is the log-likelihood ratio G²; `ll` is the same in base 10, as mwetoolkit prints it."""


class AssociationMeasures(NamedTuple):
    """The corpus counts and association measures of a list of phrases."""

    word_counts: Int64Array
    """The count of each word of each phrase, in the order of the phrases' `word_ids`."""
    ngram_counts: Int64Array
    """Shape `(phrase_count,)`."""
    scores_by_measure: dict[str, Float64Array]
    """An array of shape `(phrase_count,)` for each of `ASSOCIATION_MEASURE_NAMES`."""


def count_phrases(corpus: TokenizedCorpus, phrases: SpanArray) -> Int64Array:
    """Return how often each of `phrases` occurs without a gap in `corpus`.

    The two must have the same vocabulary.
    """
    phrase_hashes = phrases.compute_hashes(np.arange(len(corpus.vocabulary)))
    counts = np.zeros(len(phrases), np.int64)
    remaining_token_counts = corpus.count_remaining_tokens()
    # Each round extends the phrases' prefixes, and the n-grams that equal one, by one word.
    rows = np.arange(len(phrases))
    prefix_hashes = np.full(len(rows), HASH_SEED)
    starts = np.arange(len(corpus.word_ids))
    ngram_hashes = np.full(len(starts), HASH_SEED)
    for length in range(1, int(phrases.lengths.max(initial=0)) + 1):
        is_long_enough = phrases.lengths[rows] >= length
        rows = rows[is_long_enough]
        next_word_ids = phrases.word_ids[phrases.starts[rows] + length - 1]
        prefix_hashes = mix_hash(prefix_hashes[is_long_enough], next_word_ids)

        fits_in_sentence = remaining_token_counts[starts] >= length
        starts = starts[fits_in_sentence]
        ngram_hashes = mix_hash(
            ngram_hashes[fits_in_sentence], corpus.word_ids[starts + length - 1]
        )

        distinct_prefixes = np.unique(prefix_hashes)
        prefix_indices = find_sorted_indices(distinct_prefixes, ngram_hashes)
        is_prefix = prefix_indices != MISSING
        starts = starts[is_prefix]
        ngram_hashes = ngram_hashes[is_prefix]

        prefix_counts = np.bincount(prefix_indices[is_prefix], minlength=len(distinct_prefixes))
        complete_rows = rows[phrases.lengths[rows] == length]
        complete_indices = np.searchsorted(distinct_prefixes, phrase_hashes[complete_rows])
        counts[complete_rows] = prefix_counts[complete_indices]
    return counts


def compute_log_likelihood_ratio(
    joint_counts: Array, left_counts: Array, right_counts: Array, token_count: int
) -> Float64Array:
    """Return G² for pairs of adjacent words or phrases in a corpus of `token_count` tokens.

    The arrays have one element for each pair: the counts of the pair and of its two members.
    """
    bigram_count = token_count - 1
    not_left_counts = bigram_count - left_counts
    not_right_counts = bigram_count - right_counts
    contingency_cells = (
        (joint_counts, left_counts, right_counts),
        (left_counts - joint_counts, left_counts, not_right_counts),
        (right_counts - joint_counts, not_left_counts, right_counts),
        (not_left_counts - right_counts + joint_counts, not_left_counts, not_right_counts),
    )
    g2 = np.zeros(len(joint_counts))
    for observed, row_totals, column_totals in contingency_cells:
        expected = bigram_count * (row_totals / token_count) * (column_totals / token_count)
        is_defined = (observed > 0) & (expected > 0)
        log_ratios = np.log(observed[is_defined] / expected[is_defined])
        g2[is_defined] += 2 * observed[is_defined] * log_ratios
    return g2


def compute_association_measures(
    corpus: TokenizedCorpus, phrases: TokenizedCorpus, gapped_counts: Array
) -> AssociationMeasures:
    """Return the measures of `phrases`, one in each sentence, in the vocabulary of `corpus`.

    `gapped_counts` is each phrase's number of occurrences with a gap, which is added to that of
    its contiguous occurrences. G² of more than two words is the minimum over all binary splits.
    """
    token_count = len(corpus.word_ids)
    lengths = phrases.lengths
    word_counts = corpus.count_words()[phrases.word_ids]

    # Count the phrases and both parts of each of their splits in one pass.
    split_rows = np.repeat(np.arange(len(phrases)), lengths - 1)
    split_starts = phrases.offsets[split_rows]
    left_lengths = concatenate_ranges(np.ones_like(lengths), lengths - 1)
    query_spans = phrases.create_spans(
        np.concatenate([phrases.offsets[:-1], split_starts, split_starts + left_lengths]),
        np.concatenate([lengths, left_lengths, lengths[split_rows] - left_lengths]),
    )
    contiguous_counts, left_counts, right_counts = np.split(
        count_phrases(corpus, query_spans), [len(phrases), len(phrases) + len(split_rows)]
    )
    counts = contiguous_counts + gapped_counts

    joint_counts = counts[split_rows]
    split_g2 = compute_log_likelihood_ratio(
        joint_counts,
        left_counts.clip(min=joint_counts),
        right_counts.clip(min=joint_counts),
        token_count,
    )
    g2 = np.where(lengths > 1, np.inf, 0)
    np.minimum.at(g2, split_rows, split_g2)

    word_log_probs = np.log(word_counts / max(token_count, 1))
    phrase_log_probs = np.bincount(get_segment_ids(phrases.offsets), word_log_probs, len(phrases))
    log_expected_counts = np.log(token_count - lengths + 1) + phrase_log_probs
    scores_by_measure = {
        "mle": counts / max(token_count, 1),
        "pmi": (np.log(counts) - log_expected_counts) / math.log(2),
        "t": (counts - np.exp(log_expected_counts)) / np.sqrt(counts),
        "dice": lengths * counts / sum_segments(word_counts, phrases.offsets),
        "ll": g2 / math.log(10),
        "g2": g2,
    }
    return AssociationMeasures(word_counts, counts, scores_by_measure)
