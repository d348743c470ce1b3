"""Link posteriors for one sentence pair in one direction, under an HMM or IBM Model 1.

The words of one sentence are emitted from positions in the other. `j` is the index of an emitted
token, `i` is a position, and `k` is an HMM state: 0 for the sentence start, or `i + 1`.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Array, Float32Array, Int32Array
from smtmwe.kernels.decorators import compile_vectorized

SIMD_LANE_COUNT = 8
"""Rows are processed in whole multiples of this, so each has this many columns of padding."""
_MIN_FORWARD_PROBABILITY = np.float32(1e-4)
"""A state with no more of the forward probability than this is pruned."""
_MIN_JUMP_ORIGIN_POSTERIOR = 0.01
"""Jumps from a state with no higher posterior than this are not counted."""
_EPSILON = np.float32(1e-30)
_FLOAT32_ZERO = np.float32(0)
_DIAGONAL_TENSION = 4.0


class HmmParameters(NamedTuple):
    """The parameters of one direction, apart from the translation probabilities."""

    null_weights: Float32Array
    """For each emitted word id: the weight of being unaligned."""
    jump_classes: Int32Array
    """For each emitted word id: the row of `jump_weights` for the jump that leads to it."""
    jump_weights: Float32Array
    """For each class: the weight of each jump, with a jump of 0 in the middle column."""
    reversed_jump_weights: Float32Array
    """`jump_weights` with its columns in reverse order."""
    cumulative_jump_weights: Float32Array
    """Prefix sums of `reversed_jump_weights`, which normalize a row for any sentence length."""

    @classmethod
    def from_weights(
        cls, null_weights: Array, jump_classes: Int32Array, jump_weights: Array
    ) -> HmmParameters:
        """Return the parameters, padded and in single precision.

        `null_weights` and `jump_classes` have shape (vocabulary_size,), and `jump_weights` has
        shape (class_count, 2 * max_sentence_length + 1).
        """
        padded_weights = np.pad(jump_weights, ((0, 0), (SIMD_LANE_COUNT, SIMD_LANE_COUNT)))
        reversed_weights = padded_weights[:, ::-1]
        cumulative_weights = np.cumsum(np.pad(reversed_weights, ((0, 0), (1, 0))), axis=1)
        return cls(
            null_weights=np.ascontiguousarray(null_weights, np.float32),
            jump_classes=jump_classes,
            jump_weights=np.ascontiguousarray(padded_weights, np.float32),
            reversed_jump_weights=np.ascontiguousarray(reversed_weights, np.float32),
            cumulative_jump_weights=np.ascontiguousarray(cumulative_weights, np.float32),
        )


class HmmTrellis(NamedTuple):
    """The input, output and scratch arrays for one sentence pair at a time."""

    emission: Float32Array
    """The input, at [j, i]: the probability of token `j` given the word at position `i`."""
    posterior: Float32Array
    """The output, at [j, i]: the probability that token `j` is linked to position `i`."""
    alpha: Float32Array
    """At [j, k]: the scaled forward probability of state `k` before token `j` is emitted."""
    jump_normalizers: Float32Array
    """At [j, k]: the factor that normalizes the jumps from state `k`, or 0 if that is pruned."""
    scale: Float32Array
    """At [j]: the factor that makes the forward probabilities after token `j` sum to 1."""
    beta: Float32Array
    """At [k]: the scaled backward probability."""
    previous_beta: Float32Array
    weighted_buffer: Float32Array
    """The input of a convolution with the jump weights."""
    link_totals: Float32Array
    """At [j]: the total posterior of the links on which both directions agree."""
    jump_counts: Float32Array
    """For each class and jump: its expected count, not yet multiplied by its weight."""

    @classmethod
    def allocate_buffers(cls, max_sentence_length: int, class_count: int) -> HmmTrellis:
        """Return zeroed arrays for `max_sentence_length` tokens and `class_count` jump classes."""
        padded_length = (max_sentence_length // SIMD_LANE_COUNT + 2) * SIMD_LANE_COUNT
        matrix_shape = (padded_length, padded_length)
        return cls(
            emission=np.zeros(matrix_shape, np.float32),
            posterior=np.zeros(matrix_shape, np.float32),
            alpha=np.zeros(matrix_shape, np.float32),
            jump_normalizers=np.zeros(matrix_shape, np.float32),
            scale=np.zeros(padded_length, np.float32),
            beta=np.zeros(padded_length, np.float32),
            previous_beta=np.zeros(padded_length, np.float32),
            weighted_buffer=np.zeros(padded_length, np.float32),
            link_totals=np.zeros(padded_length, np.float32),
            jump_counts=np.zeros((class_count, 2 * max_sentence_length + 1), np.float32),
        )


@compile_vectorized
def _add_scaled(totals: Float32Array, values: Float32Array, factor: float) -> None:
    for i in range(len(totals)):
        totals[i] += factor * values[i]


@compile_vectorized
def _compute_dot_product(left: Float32Array, right: Float32Array) -> float:
    total = _FLOAT32_ZERO
    for i in range(len(left)):
        total += left[i] * right[i]
    return total  # type: ignore[return-value]


@compile_vectorized
def compute_model1_posteriors(
    hmm: HmmParameters, emitted_word_ids: Int32Array, position_count: int, trellis: HmmTrellis
) -> None:
    """Fill `trellis.posterior` by IBM Model 1, with a mild preference for the diagonal.

    The arguments are as for `run_forward_backward`, but only the null weights of `hmm` are used.
    """
    for j, word_id in enumerate(emitted_word_ids):
        emission = trellis.emission[j, :position_count]
        posterior = trellis.posterior[j, :position_count]
        diagonal = np.float32((j + 0.5) * position_count / len(emitted_word_ids) - 0.5)
        slope = _DIAGONAL_TENSION / position_count
        total = hmm.null_weights[word_id] * np.float32(position_count / 2) + _EPSILON
        for i in range(position_count):
            distance = np.float32(1) + np.float32(slope) * abs(np.float32(i) - diagonal)
            posterior[i] = emission[i] / (distance * distance)
            total += posterior[i]
        for i in range(position_count):
            posterior[i] /= total


@compile_vectorized
def _compute_convolution(
    values: Float32Array,
    value_count: int,
    weights: Float32Array,
    center: int,
    output: Float32Array,
    output_count: int,
) -> None:
    """Set `output[i]` to the sum of `values[k] * weights[center + i - k]` for `k < value_count`.

    This overwrites the padding after `value_count` values and after `output_count` outputs.
    """
    output = output[: (output_count + SIMD_LANE_COUNT - 1) // SIMD_LANE_COUNT * SIMD_LANE_COUNT]
    values[value_count : value_count + SIMD_LANE_COUNT] = 0
    output[:] = 0
    for start in range(0, value_count, SIMD_LANE_COUNT):
        # Unrolled for eight values `v` at a time, with a window `w` of the weights.
        v0, v1, v2, v3, v4, v5, v6, v7 = values[start : start + SIMD_LANE_COUNT]
        if v0 + v1 + v2 + v3 + v4 + v5 + v6 + v7 > 0:
            w = weights[center - start - SIMD_LANE_COUNT + 1 :]
            for i in range(len(output)):
                subtotal = v7 * w[i] + v6 * w[i + 1] + v5 * w[i + 2] + v4 * w[i + 3]
                output[i] += (
                    subtotal + v3 * w[i + 4] + v2 * w[i + 5] + v1 * w[i + 6] + v0 * w[i + 7]
                )


@compile_vectorized
def _run_forward_pass(
    hmm: HmmParameters, emitted_word_ids: Int32Array, position_count: int, trellis: HmmTrellis
) -> None:
    """Fill `alpha`, and leave the forward probability of each link in `posterior`.

    An unaligned token stays in the state of the token before it.
    """
    center = hmm.jump_weights.shape[1] // 2
    outgoing = trellis.weighted_buffer
    trellis.alpha[0, : position_count + 1] = 0
    trellis.alpha[0, 0] = 1
    for j, word_id in enumerate(emitted_word_ids):
        alpha = trellis.alpha[j]
        next_alpha = trellis.alpha[j + 1]
        normalizers = trellis.jump_normalizers[j]
        link_alpha = trellis.posterior[j]
        emission = trellis.emission[j]
        jump_class = hmm.jump_classes[word_id]
        lower_sums = hmm.cumulative_jump_weights[jump_class, center - position_count :]
        upper_sums = hmm.cumulative_jump_weights[jump_class, center:]
        for k in range(position_count + 1):
            is_active = alpha[k] > _MIN_FORWARD_PROBABILITY
            normalizers[k] = np.float32(is_active) / (upper_sums[k] - lower_sums[k])
            outgoing[k] = alpha[k] * normalizers[k]
        jump_weights = hmm.jump_weights[jump_class]
        _compute_convolution(
            outgoing, position_count + 1, jump_weights, center + 1, link_alpha, position_count
        )
        null_weight = hmm.null_weights[word_id]
        link_total = _compute_dot_product(link_alpha[:position_count], emission)
        scale = np.float32(1) / (link_total + null_weight + _EPSILON)
        trellis.scale[j] = scale
        next_alpha[0] = alpha[0] * null_weight * scale
        for i in range(position_count):
            link_alpha[i] *= emission[i] * scale
            next_alpha[i + 1] = link_alpha[i] + alpha[i + 1] * null_weight * scale


@compile_vectorized
def run_forward_backward(
    hmm: HmmParameters, emitted_word_ids: Int32Array, position_count: int, trellis: HmmTrellis
) -> None:
    """Fill `trellis.posterior` by the HMM of Vogel et al., with Och's empty word.

    Args:
        hmm: The parameters of this direction.
        emitted_word_ids: Shape (token_count,). The sentence that is emitted.
        position_count: The length of the other sentence.
        trellis: Holds the emission probabilities. Its `jump_counts` are added to.
    """
    _run_forward_pass(hmm, emitted_word_ids, position_count, trellis)
    beta = trellis.beta
    previous_beta = trellis.previous_beta
    incoming = trellis.weighted_buffer
    center = hmm.jump_weights.shape[1] // 2
    beta[: position_count + 1] = 1
    for j in range(len(emitted_word_ids) - 1, -1, -1):
        posterior = trellis.posterior[j]
        emission = trellis.emission[j]
        scale = trellis.scale[j]
        jump_class = hmm.jump_classes[emitted_word_ids[j]]
        for i in range(position_count):
            posterior[i] *= beta[i + 1]
            incoming[i] = emission[i] * beta[i + 1] * scale
        jump_weights = hmm.reversed_jump_weights[jump_class]
        _compute_convolution(
            incoming, position_count, jump_weights, center - 1, previous_beta, position_count + 1
        )
        null_weight = hmm.null_weights[emitted_word_ids[j]] * scale
        alpha = trellis.alpha[j]
        normalizers = trellis.jump_normalizers[j]
        for k in range(position_count + 1):
            previous_beta[k] = (
                normalizers[k] * previous_beta[k]
                + np.float32(normalizers[k] > 0) * null_weight * beta[k]
            )
        for k in range(position_count + 1):
            if alpha[k] * previous_beta[k] > _MIN_JUMP_ORIGIN_POSTERIOR:
                jump_counts = trellis.jump_counts[jump_class, center - SIMD_LANE_COUNT + 1 - k :]
                _add_scaled(jump_counts[:position_count], incoming, alpha[k] * normalizers[k])
        beta, previous_beta = previous_beta, beta
