"""Expectation maximization (EM) for the aligner's two HMMs, on a corpus or on one shard of it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from smtmwe.alignment.cooccurrence import CooccurringWordPairs, build_cooccurrence_index
from smtmwe.alignment.expectation_step import (
    COUNT_SCALE,
    SENTENCES_PER_BLOCK,
    AlignmentParameters,
    ExpectedCounts,
    accumulate_expected_counts,
)
from smtmwe.alignment.hmm import HmmParameters, HmmTrellis
from smtmwe.kernels.arrays import MISSING, Array, Float32Array, Float64Array, Int32Array, Int64Array
from smtmwe.kernels.decorators import kernel
from smtmwe.kernels.parallel import get_thread_count, map_in_parallel, partition_segments
from smtmwe.kernels.sparse_lookup import lookup_sparse_entries
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_UNALIGNED_PSEUDOCOUNT = 0.01
_JUMP_PRIOR_WEIGHT = 100
_MIN_JUMP_WEIGHT = 1e-3
_MAX_NEAR_JUMP_TOKENS = 8
"""Longer jumps have no weights of their own, but share one count for each direction."""


@dataclass(frozen=True)
class AlignerConfig:
    """The aligner's stemming, priors and numbers of iterations."""

    stem_length: int = 5
    """Words are lower-cased and truncated to this many letters; 0 does not truncate."""
    model1_iteration_count: int = 3
    hmm_iteration_count: int = 4
    null_probability: float = 0.02
    """The prior probability that a word is unaligned."""
    cognate_pseudocount: float = 1.0
    """Added to the count of a source and a target word that have the same stem."""
    smoothing: float = 0.0002
    """Added to the count of every word pair."""
    jump_class_count: int = 50
    """This many of the most frequent words each have their own jump probabilities."""


class AlignmentModel:
    """The two steps of EM on one bitext. Each expectation step also records the best links."""

    def __init__(
        self,
        bitext: Bitext,
        config: AlignerConfig,
        jump_classes: LanguagePair[Int32Array],
        max_sentence_length: int,
    ) -> None:
        """Prepare to train on `bitext` with the settings in `config`.

        If `bitext` is a shard or a sample, `jump_classes` (one class for each word id) and
        `max_sentence_length` are those of the whole corpus.
        """
        self.bitext = bitext
        self.config = config
        self.jump_classes = jump_classes
        self.max_sentence_length = max_sentence_length
        self.cooccurrence_index, self.word_pairs = build_cooccurrence_index(bitext)
        self.pair_count = len(self.word_pairs.target_word_ids)
        self.class_count = config.jump_class_count + 1
        self.best_source_positions = np.full(len(bitext.target.word_ids), MISSING, np.int32)
        """For each target token: its most probable position in the source sentence, or MISSING."""
        self.best_target_positions = np.full(len(bitext.source.word_ids), MISSING, np.int32)
        """For each source token: its most probable position in the target sentence, or MISSING."""
        self.cognate_target_ids = _find_cognate_target_ids(bitext)
        self.translation_probabilities = np.empty((self.pair_count, 2), np.float32)

    def train(self) -> ExpectedCounts:
        """Train IBM Model 1 and then the HMM on this bitext alone, and return the last counts."""
        config = self.config
        counts = self._create_zero_counts()
        for iteration in range(config.model1_iteration_count + config.hmm_iteration_count):
            external_totals = LanguagePair(
                np.zeros(len(self.jump_classes.source)), np.zeros(len(self.jump_classes.target))
            )
            use_jumps = iteration >= config.model1_iteration_count
            parameters = self.run_maximization_step(counts, external_totals, use_jumps)
            counts = self.run_expectation_step(parameters)
        return counts

    def to_sparse_counts(self, counts: ExpectedCounts) -> ExpectedCounts:
        """Return `counts` with the word pairs as a sparse matrix, which other shards can read."""
        matrix = self._build_pair_matrix(counts.word_pairs)
        matrix.eliminate_zeros()
        return counts._replace(word_pairs=matrix)

    def estimate_from_shared_counts(self, shared_counts: ExpectedCounts) -> AlignmentParameters:
        """Return this shard's HMM parameters, given the sparse `shared_counts` of the corpus."""
        shared_matrix: Any = shared_counts.word_pairs
        pair_counts = lookup_sparse_entries(
            shared_matrix, self.word_pairs.offsets, self.word_pairs.target_word_ids
        )
        shard_matrix = self._build_pair_matrix(pair_counts)
        external_totals = LanguagePair(
            source=(shared_matrix.sum(axis=1) - shard_matrix.sum(axis=1)).astype(np.float64),
            target=(shared_matrix.sum(axis=0) - shard_matrix.sum(axis=0)).astype(np.float64),
        )
        del shard_matrix  # Frees its memory before the probabilities are written.
        counts = shared_counts._replace(word_pairs=pair_counts)
        return self.run_maximization_step(counts, external_totals, use_jumps=True)

    def run_expectation_step(self, parameters: AlignmentParameters) -> ExpectedCounts:
        """Return the expected counts under `parameters`, and update each token's best position."""

        def count_blocks(block_range: tuple[int, int]) -> ExpectedCounts:
            first_block, end_block = block_range
            counts = self._create_zero_counts()
            accumulate_expected_counts(
                index=self.cooccurrence_index,
                first_sentence=first_block * SENTENCES_PER_BLOCK,
                end_sentence=min(end_block * SENTENCES_PER_BLOCK, len(self.bitext)),
                parameters=parameters,
                forward=HmmTrellis.allocate_buffers(self.max_sentence_length, self.class_count),
                reverse=HmmTrellis.allocate_buffers(self.max_sentence_length, self.class_count),
                counts=counts,
                best_source_positions=self.best_source_positions,
                best_target_positions=self.best_target_positions,
            )
            return counts

        matrix_offsets = self.cooccurrence_index.matrix_offsets
        block_offsets = np.append(matrix_offsets[:-1:SENTENCES_PER_BLOCK], matrix_offsets[-1])
        block_ranges = partition_segments(block_offsets, get_thread_count())
        if not block_ranges:
            return self._create_zero_counts()
        total_counts, *remaining_counts = map_in_parallel(count_blocks, block_ranges)
        for thread_counts in remaining_counts:
            for total_array, thread_array in zip(total_counts, thread_counts, strict=True):
                total_array += thread_array
        return total_counts

    def run_maximization_step(
        self, counts: ExpectedCounts, external_totals: LanguagePair[Float64Array], use_jumps: bool
    ) -> AlignmentParameters:
        """Return the parameters that `counts` give: an HMM's if `use_jumps`, else Model 1's.

        `external_totals` holds each word's total count in the pairs that this bitext lacks. Both
        those arrays and `counts.word_pairs` are modified.
        """
        _estimate_translation_probabilities(
            word_pairs=self.word_pairs,
            cognate_target_ids=self.cognate_target_ids,
            pair_counts=counts.word_pairs,
            cognate_pseudocount=self.config.cognate_pseudocount * COUNT_SCALE,
            smoothing=self.config.smoothing * COUNT_SCALE,
            source_totals=external_totals.source,
            target_totals=external_totals.target,
            probabilities=self.translation_probabilities,
        )
        forward = self._estimate_hmm_parameters(
            self.jump_classes.target, counts.unaligned_target, counts.forward_jumps
        )
        reverse = self._estimate_hmm_parameters(
            self.jump_classes.source, counts.unaligned_source, counts.reverse_jumps
        )
        return AlignmentParameters(self.translation_probabilities, forward, reverse, use_jumps)

    def _estimate_hmm_parameters(
        self, jump_classes: Int32Array, unaligned_counts: Int64Array, jump_counts: Int64Array
    ) -> HmmParameters:
        """Return one direction's parameters, from the classes and counts of its emitted words."""
        null_odds = self.config.null_probability / (1 - self.config.null_probability)
        smoothed_counts = unaligned_counts + _UNALIGNED_PSEUDOCOUNT * COUNT_SCALE
        null_weights = null_odds * smoothed_counts / smoothed_counts.sum()
        jump_weights = _estimate_jump_weights(jump_counts / COUNT_SCALE)
        return HmmParameters.from_weights(null_weights, jump_classes, jump_weights)

    def _build_pair_matrix(self, pair_counts: Int64Array) -> Any:
        """Return a copy of `pair_counts` as a sparse source-by-target matrix."""
        from scipy.sparse import csr_array

        shape = (len(self.jump_classes.source), len(self.jump_classes.target))
        csr_arrays = (pair_counts, self.word_pairs.target_word_ids, self.word_pairs.offsets)
        return csr_array(csr_arrays, shape, copy=True)

    def _create_zero_counts(self) -> ExpectedCounts:
        jump_shape = (self.class_count, 2 * self.max_sentence_length + 1)
        return ExpectedCounts(
            word_pairs=np.zeros(self.pair_count, np.int64),
            unaligned_source=np.zeros(len(self.bitext.source.vocabulary), np.int64),
            unaligned_target=np.zeros(len(self.bitext.target.vocabulary), np.int64),
            forward_jumps=np.zeros(jump_shape, np.int64),
            reverse_jumps=np.zeros(jump_shape, np.int64),
        )


def assign_jump_classes(corpus: TokenizedCorpus, frequent_word_count: int) -> Int32Array:
    """Return a class for each word id of `corpus`.

    The `frequent_word_count` most frequent words get the classes from 1 on, and all others 0.
    """
    jump_classes = np.zeros(len(corpus.vocabulary), np.int32)
    frequent_word_ids = np.argsort(-corpus.count_words(), kind="stable")[:frequent_word_count]
    jump_classes[frequent_word_ids] = 1 + np.arange(len(frequent_word_ids))
    return jump_classes


def _find_cognate_target_ids(bitext: Bitext) -> Int32Array:
    """Return for each source word the id of the identical target word, or MISSING."""
    target_ids_by_word = {word: word_id for word_id, word in enumerate(bitext.target.vocabulary)}
    target_ids = [target_ids_by_word.get(word, MISSING) for word in bitext.source.vocabulary]
    return np.array(target_ids, np.int32)


def _estimate_jump_weights(jump_counts: Float64Array) -> Array:
    """Return each class's jump distribution, smoothed towards that of all classes together.

    `jump_counts` has shape (class_count, 2 * max_sentence_length + 1), and is modified: the far
    jumps in each direction share their total count by a power law.
    """
    jumps = np.arange(jump_counts.shape[1]) - jump_counts.shape[1] // 2
    monotone_prior = 1 / (1.0 + np.abs(jumps - 1)) ** 2
    tail_weights = 1 / (1.0 + np.abs(jumps)) ** 1.5
    for is_far in (jumps < -_MAX_NEAR_JUMP_TOKENS, jumps > _MAX_NEAR_JUMP_TOKENS):
        far_totals = jump_counts[:, is_far].sum(axis=1, keepdims=True)
        jump_counts[:, is_far] = far_totals * tail_weights[is_far] / tail_weights[is_far].sum()
    pooled_counts = jump_counts.sum(axis=0) + _JUMP_PRIOR_WEIGHT * monotone_prior
    smoothed_counts = jump_counts + _JUMP_PRIOR_WEIGHT * pooled_counts / pooled_counts.sum()
    return smoothed_counts / smoothed_counts.sum(axis=1, keepdims=True) + _MIN_JUMP_WEIGHT


@kernel
def _estimate_translation_probabilities(
    word_pairs: CooccurringWordPairs,
    cognate_target_ids: Int32Array,
    pair_counts: Int64Array,
    cognate_pseudocount: float,
    smoothing: float,
    source_totals: Float64Array,
    target_totals: Float64Array,
    probabilities: Float32Array,
) -> None:
    """Fill `probabilities` with p(target | source) and p(source | target), with add-n smoothing.

    The cognates' pseudocounts are added to `pair_counts`, and those to both arrays of totals.
    """
    offsets = word_pairs.offsets
    for source_id in range(len(cognate_target_ids)):
        for pair_id in range(offsets[source_id], offsets[source_id + 1]):
            target_id = word_pairs.target_word_ids[pair_id]
            if target_id == cognate_target_ids[source_id]:
                pair_counts[pair_id] += int(cognate_pseudocount)
            source_totals[source_id] += pair_counts[pair_id]
            target_totals[target_id] += pair_counts[pair_id]
    for source_id in range(len(cognate_target_ids)):
        inverse_source_total = 1 / (source_totals[source_id] + smoothing * len(target_totals))
        for pair_id in range(offsets[source_id], offsets[source_id + 1]):
            target_id = word_pairs.target_word_ids[pair_id]
            target_total = target_totals[target_id] + smoothing * len(source_totals)
            probabilities[pair_id, 0] = (pair_counts[pair_id] + smoothing) * inverse_source_total
            probabilities[pair_id, 1] = (pair_counts[pair_id] + smoothing) / target_total
