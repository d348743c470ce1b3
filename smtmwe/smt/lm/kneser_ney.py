"""Estimates interpolated modified Kneser-Ney models, as KenLM's `lmplz --discount_fallback`."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import (
    BoolArray,
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    quantize_values,
)
from smtmwe.kernels.decorators import kernel
from smtmwe.kernels.parallel import prefetch_items
from smtmwe.smt.lm.model import (
    SENTENCE_END_ID,
    SENTENCE_START_ID,
    SPECIAL_WORDS,
    NgramLevel,
    NgramModel,
)
from smtmwe.text.ngrams import NgramIndex, iterate_ngram_indexes
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

_FALLBACK_DISCOUNTS = np.array([0, 0.5, 1, 1.5])
_MAX_DISCOUNT_INDEX = 3
"""All counts from this one upwards share a discount."""
_COUNT_HISTOGRAM_SIZE = 6
"""The discounts need the bins 1 to 4. The last bin takes all higher counts."""
_PRUNING_THRESHOLD_TOKENS = 8_000_000
_MIN_PRUNED_ORDER = 3
_MIN_LOG_PROB = np.float32(np.log(1e-99))
_QUANTIZATION_STEPS = 64


class _NgramCounts(NamedTuple):
    """The distinct n-grams of one order. Those with the same context are adjacent."""

    context_ids: Int32Array
    """The id, in the next lower order, of each n-gram without its last word."""
    suffix_ids: Int32Array
    """The id, in the next lower order, of each n-gram without its first word."""
    last_word_ids: Int32Array
    raw_counts: Int32Array
    adjusted_counts: Int32Array
    count_histogram: Int64Array
    """The number of n-grams with each adjusted count."""


def estimate_ngram_model(
    corpus: TokenizedCorpus, order: int = 5, enable_pruning: bool = False
) -> NgramModel:
    """Return a language model of `corpus` with n-grams of up to `order` words.

    `enable_pruning` quantizes the scores. If `corpus` has more than _PRUNING_THRESHOLD_TOKENS
    tokens, it also drops the n-grams of _MIN_PRUNED_ORDER or more words that occur once.
    """
    if not len(corpus):
        raise UserError("The language model's text is empty. Give at least one line.")
    padded_corpus = _add_sentence_markers(corpus)
    should_drop_singletons = enable_pruning and len(corpus.word_ids) > _PRUNING_THRESHOLD_TOKENS

    levels: list[NgramLevel] = []
    # The unigrams interpolate with a uniform distribution over every word but <s>.
    lower_order_probabilities = np.full(1, 1 / (len(padded_corpus.vocabulary) - 1))
    lower_order_rows: BoolArray | slice = slice(None)
    for ngrams in _count_ngrams(padded_corpus, order):
        ngram_length = len(levels) + 1
        retained_rows: BoolArray | slice = slice(None)
        if should_drop_singletons and ngram_length >= _MIN_PRUNED_ORDER:
            retained_rows = ngrams.raw_counts > 1
        probabilities, backoff_weights = _estimate_probabilities(
            ngrams, retained_rows, lower_order_probabilities
        )
        if levels:
            levels[-1].backoff_weights[:] = _compute_logarithms(
                backoff_weights[lower_order_rows], enable_pruning
            )
        context_indices = ngrams.context_ids[retained_rows]
        if not isinstance(lower_order_rows, slice):  # Pruning renumbers the contexts.
            context_indices = (np.cumsum(lower_order_rows, dtype=np.int32) - 1)[context_indices]
        levels.append(
            NgramLevel(
                context_indices=context_indices,
                word_ids=ngrams.last_word_ids[retained_rows],
                log_probs=_compute_logarithms(probabilities[retained_rows], enable_pruning),
                backoff_weights=np.zeros(len(context_indices), np.float32),
            )
        )
        lower_order_probabilities = probabilities
        lower_order_rows = retained_rows
        del ngrams  # Frees its arrays before the next order is counted.
    levels[0].log_probs[SENTENCE_START_ID] = 0
    return NgramModel(padded_corpus.vocabulary, levels)


def _add_sentence_markers(corpus: TokenizedCorpus) -> TokenizedCorpus:
    """Put <s> and </s> around each sentence. The new vocabulary starts with SPECIAL_WORDS."""
    corpus = corpus.compact_vocabulary()
    _reject_special_words(corpus)
    word_to_id = {word: word_id for word_id, word in enumerate(SPECIAL_WORDS)}
    new_word_ids = intern_words(corpus.vocabulary, word_to_id)
    offsets = compute_offsets(corpus.lengths + 2)
    word_ids = np.full(offsets[-1], SENTENCE_END_ID, np.int32)
    word_ids[offsets[:-1]] = SENTENCE_START_ID
    word_ids[concatenate_ranges(offsets[:-1] + 1, corpus.lengths)] = new_word_ids[corpus.word_ids]
    return TokenizedCorpus(list(word_to_id), word_ids, offsets)


def _reject_special_words(corpus: TokenizedCorpus) -> None:
    for word in SPECIAL_WORDS:
        if word in corpus.vocabulary:
            token_index = np.argmax(corpus.word_ids == corpus.vocabulary.index(word))
            line_number = np.searchsorted(corpus.offsets, token_index, "right")
            raise UserError(
                f"Line {line_number} has the word {word}, which "
                f"language models reserve. Write it as &lt;{word[1:-1]}&gt;."
            )


def _count_ngrams(padded_corpus: TokenizedCorpus, order: int) -> Iterator[_NgramCounts]:
    """Yield the counts of the unigrams, the bigrams, and so on up to `order`."""
    ngram_indexes = prefetch_items(iterate_ngram_indexes(padded_corpus, order))
    # These unigrams omit <unk>, which does not occur. Replace them with the full vocabulary.
    next(ngram_indexes)
    last_word_ids = np.arange(len(padded_corpus.vocabulary), dtype=np.int32)
    context_ids = np.zeros(len(padded_corpus.vocabulary), np.int32)
    ngrams = NgramIndex(
        ngram_ids=padded_corpus.word_ids,
        first_positions=last_word_ids,  # Not read for unigrams.
        counts=padded_corpus.count_words().astype(np.int32),
        suffix_ids=context_ids,
    )
    ngrams.counts[SENTENCE_START_ID] = 0

    for ngram_length, longer_ngrams in enumerate(chain(ngram_indexes, [None]), 1):
        if longer_ngrams and ngram_length == 1:
            second_word_ids = padded_corpus.word_ids[longer_ngrams.first_positions + 1]
            longer_ngrams = longer_ngrams._replace(suffix_ids=second_word_ids)
        longer_suffix_ids = longer_ngrams.suffix_ids if longer_ngrams else np.empty(0, np.int32)
        adjusted_counts = np.zeros_like(ngrams.counts)
        count_histogram = np.zeros(_COUNT_HISTOGRAM_SIZE, np.int64)
        _compute_adjusted_counts(ngrams.counts, longer_suffix_ids, adjusted_counts, count_histogram)
        yield _NgramCounts(
            context_ids=context_ids,
            suffix_ids=ngrams.suffix_ids,
            last_word_ids=last_word_ids,
            raw_counts=ngrams.counts,
            adjusted_counts=adjusted_counts,
            count_histogram=count_histogram,
        )
        if longer_ngrams:
            context_ids = ngrams.ngram_ids.take(longer_ngrams.first_positions)
            last_word_ids = last_word_ids.take(longer_ngrams.suffix_ids)
            ngrams = longer_ngrams


@kernel
def _compute_adjusted_counts(
    raw_counts: Int32Array,
    longer_suffix_ids: Int32Array,
    adjusted_counts: Int32Array,
    count_histogram: Int64Array,
) -> None:
    """Count the distinct words before each n-gram, and the n-grams with each such count."""
    for suffix_id in longer_suffix_ids:
        adjusted_counts[suffix_id] += 1
    for ngram_id in range(len(adjusted_counts)):
        # No word precedes an n-gram that starts with <s>, or one of the highest order.
        adjusted_counts[ngram_id] = adjusted_counts[ngram_id] or raw_counts[ngram_id]
        count_histogram[min(adjusted_counts[ngram_id], len(count_histogram) - 1)] += 1


def _estimate_probabilities(
    ngrams: _NgramCounts, retained_rows: BoolArray | slice, lower_order_probabilities: Float64Array
) -> tuple[Float64Array, Float64Array]:
    """Return the probability of each n-gram, and the back-off weight of each lower-order one."""
    ngram_count = len(ngrams.adjusted_counts)
    is_retained = retained_rows
    if isinstance(is_retained, slice):
        is_retained = np.ones(ngram_count, np.bool_)
    probabilities = np.empty(ngram_count)
    backoff_weights = np.ones(len(lower_order_probabilities))
    _interpolate_probabilities(
        ngrams.context_ids,
        ngrams.suffix_ids,
        ngrams.adjusted_counts,
        is_retained,
        _compute_discounts(ngrams.count_histogram),
        lower_order_probabilities,
        probabilities,
        backoff_weights,
    )
    return probabilities, backoff_weights


def _compute_discounts(count_histogram: Int64Array) -> Float64Array:
    """Return the discounts for counts of 0, 1, 2 and more (Chen and Goodman 1998, equation 26)."""
    n = count_histogram  # `n` and `k` are the equation's symbols.
    if not n[1:4].all():
        return _FALLBACK_DISCOUNTS
    k = np.arange(1, 4)
    discounts = k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]
    if (discounts < 0).any():
        return _FALLBACK_DISCOUNTS
    return np.concatenate([[0], discounts])


@kernel
def _interpolate_probabilities(
    context_ids: Int32Array,
    suffix_ids: Int32Array,
    counts: Int32Array,
    is_retained: BoolArray,
    discounts: Float64Array,
    lower_order_probabilities: Float64Array,
    probabilities: Float64Array,
    backoff_weights: Float64Array,
) -> None:
    """Fill `probabilities` and `backoff_weights`, one context at a time.

    The entire count of a pruned n-gram goes to the back-off weight of its context.
    """
    end = 0
    while end < len(context_ids):
        start = end
        context_total = 0
        discounted_mass = 0.0
        while end < len(context_ids) and context_ids[end] == context_ids[start]:
            context_total += counts[end]
            if is_retained[end]:
                discounted_mass += discounts[min(counts[end], _MAX_DISCOUNT_INDEX)]
            else:
                discounted_mass += counts[end]
            end += 1
        backoff_weight = discounted_mass / context_total
        backoff_weights[context_ids[start]] = backoff_weight
        for ngram_id in range(start, end):
            count = counts[ngram_id]
            discounted_count = count - discounts[min(count, _MAX_DISCOUNT_INDEX)]
            lower_order_probability = lower_order_probabilities[suffix_ids[ngram_id]]
            probabilities[ngram_id] = (
                discounted_count / context_total + backoff_weight * lower_order_probability
            )


def _compute_logarithms(probabilities: Float64Array, should_quantize: bool) -> Float32Array:
    logarithms = np.empty(len(probabilities), np.float32)
    with np.errstate(divide="ignore"):
        np.log(probabilities, out=logarithms)
    np.maximum(logarithms, _MIN_LOG_PROB, out=logarithms)
    return quantize_values(logarithms, _QUANTIZATION_STEPS) if should_quantize else logarithms
