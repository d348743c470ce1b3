"""Word translation probabilities, counted from links as Moses counts its `lex` files."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from smtmwe.alignment.word_alignment import AlignedChunk, WordAlignment, iterate_aligned_chunks
from smtmwe.kernels.arrays import Float64Array, Int32Array, Int64Array, compute_offsets, count_ids
from smtmwe.kernels.counting_sort import compute_counting_sort_order
from smtmwe.kernels.parallel import stream_in_parallel
from smtmwe.kernels.sparse_lookup import lookup_sparse_entries
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_TOKENS_PER_CHUNK = 1 << 21


class TokenLexicalWeights(NamedTuple):
    """For each token: its mean probability given the words that it is linked to, or given NULL."""

    source: Float64Array
    target: Float64Array


class _LinkCounts(NamedTuple):
    """How often each pair of word ids is linked, and how often each word id is unaligned."""

    joint: csr_array
    unaligned_source: Int64Array
    unaligned_target: Int64Array


class LexicalWeightTable:
    """Link counts of word pairs, and the lexical weights that follow from them."""

    def __init__(self, bitext: Bitext, *alignments: WordAlignment) -> None:
        """Count the links in one or more `alignments` of `bitext`."""
        chunks = (
            chunk
            for alignment in alignments
            for chunk in iterate_aligned_chunks(bitext, alignment, _TOKENS_PER_CHUNK)
        )
        chunk_counts = stream_in_parallel(_count_links, chunks)
        counts = next(chunk_counts)
        for next_counts in chunk_counts:
            counts = _LinkCounts(
                joint=counts.joint + next_counts.joint,
                unaligned_source=counts.unaligned_source + next_counts.unaligned_source,
                unaligned_target=counts.unaligned_target + next_counts.unaligned_target,
            )
        self.joint_counts = counts.joint
        """Shape (source_vocabulary_size, target_vocabulary_size), with sorted columns."""
        self.joint_counts.sum_duplicates()
        self._source_totals = self.joint_counts.sum(axis=1) + counts.unaligned_source
        self._target_totals = self.joint_counts.sum(axis=0) + counts.unaligned_target
        self._source_null_probabilities = _normalize_counts(counts.unaligned_source)
        self._target_null_probabilities = _normalize_counts(counts.unaligned_target)

    def compute_token_weights(
        self, bitext: Bitext, alignment: WordAlignment
    ) -> TokenLexicalWeights:
        """Return the lexical weight of each token in `bitext`, given its `alignment`.

        Both are a slice of what the table has counted.
        """
        source_positions, target_positions = alignment.to_corpus_positions(bitext)
        source_word_ids = bitext.source.word_ids[source_positions]
        target_word_ids = bitext.target.word_ids[target_positions]
        link_counts = _lookup_joint_counts(self.joint_counts, source_word_ids, target_word_ids)
        source_weights = _average_link_probabilities(
            bitext.source,
            link_positions=source_positions,
            link_probabilities=link_counts / self._target_totals[target_word_ids],
            null_probabilities=self._source_null_probabilities,
        )
        target_weights = _average_link_probabilities(
            bitext.target,
            link_positions=target_positions,
            link_probabilities=link_counts / self._source_totals[source_word_ids],
            null_probabilities=self._target_null_probabilities,
        )
        return TokenLexicalWeights(source_weights, target_weights)


def _count_links(chunk: AlignedChunk) -> _LinkCounts:
    source, target = chunk.bitext.source, chunk.bitext.target
    source_positions, target_positions = chunk.alignment.to_corpus_positions(chunk.bitext)
    coordinates = (source.word_ids[source_positions], target.word_ids[target_positions])
    shape = (len(source.vocabulary), len(target.vocabulary))
    return _LinkCounts(
        joint=csr_array((np.ones(len(source_positions), np.int64), coordinates), shape),
        unaligned_source=_count_unaligned_words(source, source_positions),
        unaligned_target=_count_unaligned_words(target, target_positions),
    )


def _count_unaligned_words(corpus: TokenizedCorpus, link_positions: Int64Array) -> Int64Array:
    unaligned_word_ids = np.delete(corpus.word_ids, link_positions)
    return np.bincount(unaligned_word_ids, minlength=len(corpus.vocabulary))


def _normalize_counts(counts: Int64Array) -> Float64Array:
    return counts / max(int(counts.sum()), 1)


def _lookup_joint_counts(
    joint_counts: csr_array, source_word_ids: Int32Array, target_word_ids: Int32Array
) -> Int64Array:
    """Return `joint_counts[source_word_ids[i], target_word_ids[i]]` for each link `i`."""
    source_vocabulary_size = joint_counts.shape[0]
    link_order = compute_counting_sort_order(source_word_ids, source_vocabulary_size)
    link_offsets = compute_offsets(count_ids(source_word_ids, source_vocabulary_size))
    counts = np.empty(len(link_order), np.int64)
    counts[link_order] = lookup_sparse_entries(
        joint_counts, link_offsets, target_word_ids[link_order]
    )
    return counts


def _average_link_probabilities(
    corpus: TokenizedCorpus,
    link_positions: Int64Array,
    link_probabilities: Float64Array,
    null_probabilities: Float64Array,
) -> Float64Array:
    """Return each token's mean link probability, or its word's NULL probability if unaligned."""
    token_count = len(corpus.word_ids)
    link_counts = np.bincount(link_positions, minlength=token_count)
    probability_sums = np.bincount(link_positions, link_probabilities, minlength=token_count)
    mean_probabilities = probability_sums / link_counts.clip(min=1)
    return np.where(link_counts == 0, null_probabilities[corpus.word_ids], mean_probabilities)
