"""The kernel of the aligner's expectation step, and its input and output records.

The forward HMM emits target words from source positions, and the reverse HMM the other way round.
`i` is a position in the source sentence, and `j` one in the target sentence.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.alignment.cooccurrence import CooccurrenceIndex
from smtmwe.alignment.hmm import (
    SIMD_LANE_COUNT,
    HmmParameters,
    HmmTrellis,
    compute_model1_posteriors,
    run_forward_backward,
)
from smtmwe.kernels.arrays import MISSING, Float32Array, Int32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel

COUNT_SCALE = 1 << 20
"""Counts are fixed-point integers, scaled by this, so the order of summing cannot change them."""
SENTENCES_PER_BLOCK = 256
"""Jump counts are floats within a block, and the blocks are the same for any number of threads."""
_MIN_COUNTED_POSTERIOR = 1e-4
_MIN_LINK_POSTERIOR = np.float32(0.2)


class ExpectedCounts(NamedTuple):
    """The expected counts of one EM iteration, multiplied by COUNT_SCALE."""

    word_pairs: Int64Array
    """Shape (pair_count,). In counts that shards share, a sparse source-by-target matrix."""
    unaligned_source: Int64Array
    """Shape (source_vocabulary_size,)."""
    unaligned_target: Int64Array
    """Shape (target_vocabulary_size,)."""
    forward_jumps: Int64Array
    """Shape (class_count, 2 * max_sentence_length + 1), with a jump of 0 in the middle column."""
    reverse_jumps: Int64Array


class AlignmentParameters(NamedTuple):
    """The parameters of both directions."""

    translation_probabilities: Float32Array
    """Shape (pair_count, 2): p(target | source) and p(source | target)."""
    forward: HmmParameters
    reverse: HmmParameters
    use_jumps: bool
    """Whether to use the HMM. Otherwise the model is IBM Model 1."""


@compile_inline
def _compute_posteriors(
    hmm: HmmParameters,
    use_jumps: bool,
    emitted_word_ids: Int32Array,
    position_count: int,
    trellis: HmmTrellis,
) -> None:
    if use_jumps:
        run_forward_backward(hmm, emitted_word_ids, position_count, trellis)
    else:
        compute_model1_posteriors(hmm, emitted_word_ids, position_count, trellis)


@compile_inline
def _count_agreed_links(
    forward: HmmTrellis,
    reverse: HmmTrellis,
    pair_ids: Int32Array,
    source_length: int,
    target_length: int,
    pair_counts: Int64Array,
) -> None:
    """Add the product of each link's two posteriors to `pair_counts`.

    Each emitted token's sum of these products is left in its trellis's `link_totals`.
    """
    forward.link_totals[:target_length] = 0
    reverse.link_totals[:source_length] = 0
    for i in range(source_length):
        for j in range(target_length):
            joint_posterior = forward.posterior[j, i] * reverse.posterior[i, j]
            if joint_posterior > _MIN_COUNTED_POSTERIOR:
                pair_counts[pair_ids[i * target_length + j]] += int(joint_posterior * COUNT_SCALE)
                forward.link_totals[j] += joint_posterior
                reverse.link_totals[i] += joint_posterior


@compile_inline
def _select_best_links(
    trellis: HmmTrellis,
    emitted_word_ids: Int32Array,
    position_count: int,
    unaligned_counts: Int64Array,
    best_positions: Int32Array,
) -> None:
    """Set `best_positions` for each emitted token, and add the probability that it is unaligned."""
    for token_index, word_id in enumerate(emitted_word_ids):
        unaligned_probability = max(0.0, 1 - trellis.link_totals[token_index])
        unaligned_counts[word_id] += int(unaligned_probability * COUNT_SCALE)
        posterior = trellis.posterior[token_index]
        best_posterior = _MIN_LINK_POSTERIOR
        best_position = MISSING
        for position in range(position_count):
            best_position = position if posterior[position] > best_posterior else best_position
            best_posterior = max(best_posterior, posterior[position])
        best_positions[token_index] = best_position


@compile_inline
def _flush_jump_counts(hmm: HmmParameters, trellis: HmmTrellis, jump_counts: Int64Array) -> None:
    """Move the floating-point counts in `trellis` into the fixed-point `jump_counts`."""
    for jump_class in range(jump_counts.shape[0]):
        for column in range(jump_counts.shape[1]):
            jump_weight = hmm.jump_weights[jump_class, SIMD_LANE_COUNT + column]
            expected_count = trellis.jump_counts[jump_class, column] * jump_weight
            jump_counts[jump_class, column] += int(expected_count * COUNT_SCALE)
            trellis.jump_counts[jump_class, column] = 0


@kernel
def accumulate_expected_counts(
    index: CooccurrenceIndex,
    first_sentence: int,
    end_sentence: int,
    parameters: AlignmentParameters,
    forward: HmmTrellis,
    reverse: HmmTrellis,
    counts: ExpectedCounts,
    best_source_positions: Int32Array,
    best_target_positions: Int32Array,
) -> None:
    """Add the expected counts of a range of sentence pairs to `counts`, and record the best links.

    Args:
        index: The sentence pairs.
        first_sentence: The start of the range, a multiple of SENTENCES_PER_BLOCK.
        end_sentence: The exclusive end of the range.
        parameters: The result of the maximization step.
        forward: Scratch space for the forward HMM.
        reverse: Scratch space for the reverse HMM.
        counts: The counts to add to.
        best_source_positions: Shape (target_token_count,). Receives each target token's most
            probable position in its source sentence, or MISSING.
        best_target_positions: Shape (source_token_count,). The same for each source token.
    """
    use_jumps = parameters.use_jumps
    for sentence_index in range(first_sentence, end_sentence):
        source_start = index.source_offsets[sentence_index]
        target_start = index.target_offsets[sentence_index]
        source = index.source_word_ids[source_start : index.source_offsets[sentence_index + 1]]
        target = index.target_word_ids[target_start : index.target_offsets[sentence_index + 1]]
        pair_ids = index.pair_ids[index.matrix_offsets[sentence_index] :]
        if len(source) and len(target):
            for i in range(len(source)):
                for j in range(len(target)):
                    # Unsigned indices spare Numba's check for negative ones.
                    pair_id = np.uint32(pair_ids[np.uint64(i * len(target) + j)])
                    forward.emission[j, i] = parameters.translation_probabilities[pair_id, 0]
                    reverse.emission[i, j] = parameters.translation_probabilities[pair_id, 1]
            _compute_posteriors(parameters.forward, use_jumps, target, len(source), forward)
            _compute_posteriors(parameters.reverse, use_jumps, source, len(target), reverse)
            _count_agreed_links(
                forward, reverse, pair_ids, len(source), len(target), counts.word_pairs
            )
            best_sources = best_source_positions[target_start:]
            _select_best_links(forward, target, len(source), counts.unaligned_target, best_sources)
            best_targets = best_target_positions[source_start:]
            _select_best_links(reverse, source, len(target), counts.unaligned_source, best_targets)
        if (sentence_index + 1) % SENTENCES_PER_BLOCK == 0 or sentence_index + 1 == end_sentence:
            _flush_jump_counts(parameters.forward, forward, counts.forward_jumps)
            _flush_jump_counts(parameters.reverse, reverse, counts.reverse_jumps)
