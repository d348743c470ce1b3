"""Detecting the collocations of a monolingual corpus by frequency and log-likelihood ratio."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtmwe.formats.spreadsheets import read_rows
from smtmwe.kernels.arrays import (
    MISSING,
    BoolArray,
    Float64Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    find_indices,
)
from smtmwe.mwe.extraction.association_measures import compute_log_likelihood_ratio
from smtmwe.mwe.matcher import retokenize_for_matching, tokenize_for_matching
from smtmwe.storage.files import InputFile
from smtmwe.tagging.word_classes import (
    ADP,
    OTHER,
    PRT,
    PUNCT,
    VERB,
    WORD,
    infer_word_classes,
    is_content_class,
)
from smtmwe.text.escaping import unescape_token
from smtmwe.text.ngrams import NgramIndex, iterate_ngram_indexes
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

MAX_COLLOCATION_LENGTH = 4
"""In tokens."""


@dataclass(frozen=True)
class Collocations:
    """The collocations of a corpus, in descending order of G²."""

    phrases: TokenizedCorpus
    """One sentence for each collocation."""
    counts: Int32Array
    g2_scores: Float64Array


@dataclass(frozen=True)
class CollocationFilters:
    """A user's rules for accepting and rejecting collocations.

    Phrases are compared as `ExpressionMatcher` compares them, ignoring case and hyphens.
    """

    reject_regexes: tuple[str, ...] = ()
    """A phrase that contains a match of one of these is rejected, unless it is accepted by name."""
    accepted_phrases: tuple[str, ...] = ()
    """Accepted whatever their scores, if they occur in the corpus."""
    rejected_phrases: tuple[str, ...] = ()
    """Always rejected."""

    @classmethod
    def from_files(
        cls,
        reject_regexes: Sequence[str],
        accept_file: InputFile | None = None,
        reject_file: InputFile | None = None,
    ) -> CollocationFilters:
        """Return `reject_regexes` with the first columns of `accept_file` and `reject_file`."""
        return cls(
            reject_regexes=tuple(reject_regexes),
            accepted_phrases=_read_first_column(accept_file),
            rejected_phrases=_read_first_column(reject_file),
        )


def detect_collocations(
    corpus: TokenizedCorpus,
    language: str,
    min_count: int = 2,
    min_g2: float = 3,
    filters: CollocationFilters | None = None,
    max_length: int = MAX_COLLOCATION_LENGTH,
) -> Collocations:
    """Return the frequent n-grams whose words are positively associated.

    Args:
        corpus: The text, as escaped tokens.
        language: The language code, which selects the function words.
        min_count: The minimum number of occurrences.
        min_g2: The minimum G², which every split of an n-gram into two parts must reach.
        filters: The user's exceptions.
        max_length: The maximum number of tokens. An accepted phrase may be longer.
    """
    filters = filters or CollocationFilters()
    accepted_phrases = _tokenize_phrases(filters.accepted_phrases)
    rejected_phrases = _tokenize_phrases(filters.rejected_phrases)
    word_classes = infer_word_classes(corpus.map_words(unescape_token), language).word_ids
    nonword_prefix_sums = compute_offsets((word_classes == PUNCT) | (word_classes == OTHER))
    max_indexed_length = int(accepted_phrases.lengths.max(initial=max_length))
    ngrams_by_length = dict(enumerate(iterate_ngram_indexes(corpus, max_indexed_length), start=1))

    retained_columns = []
    for length in range(2, max_indexed_length + 1):
        counts = ngrams_by_length[length].counts
        starts = ngrams_by_length[length].first_positions
        spans = corpus.create_spans(starts, np.full(len(starts), length))
        g2 = _compute_min_split_g2(ngrams_by_length, length, len(corpus.word_ids))
        is_retained = (counts >= min_count) & (g2 >= min_g2) & (length <= max_length)
        is_retained &= _has_collocation_structure(starts, length, word_classes, nonword_prefix_sums)
        if filters.reject_regexes:
            candidates = spans.select_spans(is_retained)
            is_retained[is_retained] = ~_matches_any_regex(candidates, filters.reject_regexes)
        is_retained |= _is_in_entries(spans, accepted_phrases)
        is_retained &= ~_is_in_entries(spans, rejected_phrases)
        retained_columns.append(
            [column[is_retained] for column in (starts, spans.lengths, counts, g2)]
        )

    starts, lengths, counts, g2 = map(np.concatenate, zip(*retained_columns, strict=True))
    order = np.argsort(-g2, kind="stable")
    phrases = corpus.create_spans(starts[order], lengths[order]).to_corpus().compact_vocabulary()
    return Collocations(phrases, counts[order], g2[order])


def _compute_min_split_g2(
    ngrams_by_length: dict[int, NgramIndex], length: int, token_count: int
) -> Float64Array:
    """Return the minimum G² over the binary splits of each n-gram of `length` tokens.

    A split whose parts co-occur no more often than expected by chance scores 0.
    """

    def get_ngram_counts(ngram_starts: Int32Array, ngram_length: int) -> Int64Array:
        ngrams = ngrams_by_length[ngram_length]
        return ngrams.counts[ngrams.ngram_ids[ngram_starts]].astype(np.int64)

    counts = ngrams_by_length[length].counts
    starts = ngrams_by_length[length].first_positions
    min_g2 = np.full(len(starts), np.inf)
    for left_length in range(1, length):
        left_counts = get_ngram_counts(starts, left_length)
        right_counts = get_ngram_counts(starts + left_length, length - left_length)
        is_positive = counts * np.int64(token_count) > left_counts * right_counts
        g2 = compute_log_likelihood_ratio(counts, left_counts, right_counts, token_count)
        min_g2 = np.minimum(min_g2, g2 * is_positive)
    return min_g2


def _has_collocation_structure(
    starts: Int32Array, length: int, word_classes: Int32Array, nonword_prefix_sums: Int64Array
) -> BoolArray:
    """Return whether each n-gram has only words, and a valid first and last word class."""
    ends = starts + length
    first_classes = word_classes[starts]
    is_valid: BoolArray = nonword_prefix_sums[ends] == nonword_prefix_sums[starts]
    is_valid &= is_content_class(first_classes) | ((first_classes == ADP) & (length == 2))
    is_valid &= np.isin(word_classes[ends - 1], (WORD, VERB, PRT))
    return is_valid


def _matches_any_regex(phrases: SpanArray, regexes: Sequence[str]) -> BoolArray:
    lines = map(unescape_token, phrases.to_lines())
    return np.array([any(re.search(regex, line) for regex in regexes) for line in lines], np.bool_)


def _is_in_entries(phrases: SpanArray, entries: TokenizedCorpus) -> BoolArray:
    """Return whether each of `phrases` is one of `entries`, which `_tokenize_phrases` returned."""
    if not len(entries):
        return np.zeros(len(phrases), np.bool_)
    query_hashes = retokenize_for_matching(phrases.to_corpus()).to_spans().compute_hashes()
    is_entry: BoolArray = find_indices(entries.to_spans().compute_hashes(), query_hashes) != MISSING
    return is_entry


def _tokenize_phrases(phrases: Sequence[str]) -> TokenizedCorpus:
    return TokenizedCorpus.from_lines(" ".join(tokenize_for_matching(phrase)) for phrase in phrases)


def _read_first_column(file: InputFile | None) -> tuple[str, ...]:
    return tuple(row.cells[0] for row in read_rows(file)) if file else ()
