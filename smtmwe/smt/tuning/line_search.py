"""Och's exact line search for MERT.

Along a direction in weight space, each hypothesis' score is a line. BLEU changes only at the
breakpoints of a sentence's upper envelope, where its 1-best hypothesis changes.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.evaluation.bleu import compute_bleu
from smtmwe.kernels.arrays import Float32Array, Float64Array, Int32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.smt.tuning.nbest_pool import NbestPool

SIGNIFICANT_BLEU_DIFFERENCE = 1.0
"""In BLEU points. A peak this far above the smoothed optimum is accepted, however narrow."""
_MIN_INTERVAL_WIDTH = 1e-6
"""A narrower interval is rounding noise, which the decoder could not reproduce."""
_UNBOUNDED_INTERVAL_MARGIN = 0.01
"""The distance from the outermost breakpoint to the step that represents the interval beyond."""
_DENSE_GRID_RADIUS = 6
"""In bandwidths. Smoothed BLEU is evaluated on a dense grid within it, and a sparse one beyond."""
_DENSE_GRID_SIZE = 81
_SPARSE_GRID_SIZE = 12
_SMOOTHING_RADIUS = 2
"""In bandwidths. The Gaussian window is truncated here."""
_SMOOTHING_SAMPLE_COUNT = 41
_STEP_PENALTY = 0.005
"""The BLEU points that a step must gain for each bandwidth of its length."""
_NO_HYPOTHESIS = -1


class _EnvelopeBreakpoints(NamedTuple):
    """At `steps[i]`, a sentence's 1-best changes from `left_best[i]` to `right_best[i]`."""

    steps: Float64Array
    left_best: Int32Array
    right_best: Int32Array


class MertLineSearch:
    """The line search over one n-best pool. It owns scratch buffers, so use one for each thread."""

    def __init__(self, pool: NbestPool) -> None:
        self.pool = pool
        hypothesis_count = len(pool.derivation_keys)
        self._breakpoints = _EnvelopeBreakpoints(
            steps=np.empty(hypothesis_count),
            left_best=np.empty(hypothesis_count, np.int32),
            right_best=np.empty(hypothesis_count, np.int32),
        )
        self._leftmost_best = np.empty(len(pool.offsets) - 1, np.int32)
        self._hull_candidates = np.empty(np.diff(pool.offsets).max(), np.int32)

    def find_best_step(
        self, scores: Float64Array, slopes: Float32Array, bandwidth: float = 0
    ) -> tuple[float, float]:
        """Return the step that maximises BLEU under `scores + step * slopes`, and that BLEU.

        `scores` and `slopes` have one entry for each hypothesis. With a `bandwidth`, BLEU is
        smoothed over steps by a Gaussian of that standard deviation, so that a broad peak is
        preferred to a narrow one (Cer et al. 2008).
        """
        breakpoint_steps, interval_bleu = self._compute_interval_bleu(scores, slopes)
        if not len(breakpoint_steps):
            return 0.0, float(interval_bleu[0])
        exact_step, exact_bleu = _find_exact_optimum(breakpoint_steps, interval_bleu)
        if bandwidth:
            step, bleu = _find_smoothed_optimum(breakpoint_steps, interval_bleu, bandwidth)
            if exact_bleu < bleu + SIGNIFICANT_BLEU_DIFFERENCE:
                return step, bleu
        return exact_step, exact_bleu

    def _compute_interval_bleu(
        self, scores: Float64Array, slopes: Float32Array
    ) -> tuple[Float64Array, Float64Array]:
        """Return the n sorted breakpoints of all sentences, and BLEU in the n + 1 intervals."""
        breakpoint_count = _compute_envelopes(
            self.pool.offsets,
            scores,
            slopes,
            self._hull_candidates,
            self._breakpoints,
            self._leftmost_best,
        )
        order = np.argsort(self._breakpoints.steps[:breakpoint_count])
        statistics = self.pool.bleu_statistics
        interval_statistics = np.zeros((breakpoint_count + 1, statistics.shape[1]))
        _accumulate_statistics(
            statistics, self._leftmost_best, self._breakpoints, order, interval_statistics
        )
        return self._breakpoints.steps[order], compute_bleu(interval_statistics)


def _find_exact_optimum(
    breakpoint_steps: Float64Array, interval_bleu: Float64Array
) -> tuple[float, float]:
    """Return the midpoint of the best interval, and its BLEU. The shortest step wins a tie."""
    left_edge = breakpoint_steps[0] - 2 * _UNBOUNDED_INTERVAL_MARGIN
    right_edge = breakpoint_steps[-1] + 2 * _UNBOUNDED_INTERVAL_MARGIN
    edges = np.concatenate([[left_edge], breakpoint_steps, [right_edge]])
    midpoints = (edges[:-1] + edges[1:]) / 2
    eligible_bleu = np.where(np.diff(edges) < _MIN_INTERVAL_WIDTH, -1, interval_bleu)
    best_intervals = np.flatnonzero(eligible_bleu == eligible_bleu.max())
    best_interval = best_intervals[np.argmin(abs(midpoints[best_intervals]))]
    return float(midpoints[best_interval]), float(eligible_bleu[best_interval])


def _find_smoothed_optimum(
    breakpoint_steps: Float64Array, interval_bleu: Float64Array, bandwidth: float
) -> tuple[float, float]:
    """Return the best step on a grid by smoothed BLEU minus _STEP_PENALTY, and that BLEU."""
    sparse_grid = np.geomspace(_DENSE_GRID_RADIUS * bandwidth, 1, _SPARSE_GRID_SIZE)
    dense_grid = np.linspace(-1, 1, _DENSE_GRID_SIZE) * _DENSE_GRID_RADIUS * bandwidth
    grid = np.concatenate([-sparse_grid, dense_grid, sparse_grid])
    sample_offsets = np.linspace(-_SMOOTHING_RADIUS, _SMOOTHING_RADIUS, _SMOOTHING_SAMPLE_COUNT)
    sample_steps = grid[:, None] + bandwidth * sample_offsets  # (grid point, sample)
    sample_bleu = interval_bleu[np.searchsorted(breakpoint_steps, sample_steps)]
    smoothed_bleu = np.average(sample_bleu, axis=1, weights=np.exp(-(sample_offsets**2) / 2))
    best_index = np.argmax(smoothed_bleu - _STEP_PENALTY * abs(grid / bandwidth))
    return float(grid[best_index]), float(smoothed_bleu[best_index])


@compile_inline
def _trace_envelope(
    scores: Float64Array,
    slopes: Float32Array,
    candidates: Int32Array,
    current_best: int,
    sign: float,
    breakpoints: _EnvelopeBreakpoints,
    breakpoint_count: int,
) -> tuple[int, int]:
    """Append the breakpoints to the right of `current_best`, or to its left if `sign` is -1.

    This overwrites `candidates`. Return the outermost 1-best and the new `breakpoint_count`.
    """
    while True:
        min_distance = np.inf
        next_best = _NO_HYPOTHESIS
        steeper_count = 0
        for candidate in candidates:
            slope_difference = sign * (np.float64(slopes[candidate]) - slopes[current_best])
            if slope_difference > 0:
                candidates[steeper_count] = candidate
                steeper_count += 1
                distance = (scores[current_best] - scores[candidate]) / slope_difference
                if distance < min_distance:
                    min_distance = distance
                    next_best = candidate
        if next_best == _NO_HYPOTHESIS:
            return current_best, breakpoint_count
        breakpoints.steps[breakpoint_count] = sign * min_distance
        breakpoints.left_best[breakpoint_count] = current_best if sign > 0 else next_best
        breakpoints.right_best[breakpoint_count] = next_best if sign > 0 else current_best
        breakpoint_count += 1
        candidates = candidates[:steeper_count]
        current_best = next_best


@kernel
def _compute_envelopes(
    offsets: Int64Array,
    scores: Float64Array,
    slopes: Float32Array,
    hull_candidates: Int32Array,
    breakpoints: _EnvelopeBreakpoints,
    leftmost_best: Int32Array,
) -> int:
    """Fill `breakpoints`, and each sentence's 1-best at step -∞. Return the breakpoint count.

    As points (slope, score), the lines of the envelope lie on the upper convex hull. Most points
    are below the chords from the current 1-best to the two extreme slopes, and are discarded
    without sorting. `hull_candidates` is a scratch buffer for the others.
    """
    breakpoint_count = 0
    for sentence_index in range(len(leftmost_best)):
        start = offsets[sentence_index]
        end = offsets[sentence_index + 1]
        sentence_scores = scores[start:end]
        sentence_slopes = slopes[start:end]
        best_index = min_slope_index = max_slope_index = 0
        best_score = sentence_scores[0]
        min_slope = max_slope = sentence_slopes[0]
        for index in range(len(sentence_scores)):
            if sentence_scores[index] > best_score:
                best_index = index
                best_score = sentence_scores[index]
            if sentence_slopes[index] < min_slope:
                min_slope_index = index
                min_slope = sentence_slopes[index]
            if sentence_slopes[index] > max_slope:
                max_slope_index = index
                max_slope = sentence_slopes[index]

        best_slope = np.float64(sentence_slopes[best_index])
        # The left side is traced last, so its result remains in `leftmost_best`.
        for sign, extreme_index in ((1.0, max_slope_index), (-1.0, min_slope_index)):
            chord_width = sign * (sentence_slopes[extreme_index] - best_slope)
            chord_height = best_score - sentence_scores[extreme_index]
            candidate_count = 0
            if chord_width > 0:
                for index in range(len(sentence_scores)):
                    score_drop = best_score - sentence_scores[index]
                    slope_change = sentence_slopes[index] - best_slope
                    is_above_chord = score_drop * chord_width <= chord_height * sign * slope_change
                    # Branchless: the next point overwrites one that is below the chord.
                    hull_candidates[candidate_count] = start + index
                    candidate_count += is_above_chord
            leftmost_best[sentence_index], breakpoint_count = _trace_envelope(
                scores,
                slopes,
                hull_candidates[:candidate_count],
                start + best_index,
                sign,
                breakpoints,
                breakpoint_count,
            )
    return breakpoint_count


@kernel
def _accumulate_statistics(
    statistics: Int32Array,
    leftmost_best: Int32Array,
    breakpoints: _EnvelopeBreakpoints,
    breakpoint_order: Int64Array,
    interval_statistics: Float64Array,
) -> None:
    """Sum the BLEU `statistics` of the 1-best hypotheses in each interval, from left to right."""
    column_count = interval_statistics.shape[1]
    for hypothesis_index in leftmost_best:
        for column in range(column_count):
            interval_statistics[0, column] += statistics[hypothesis_index, column]
    for interval, breakpoint_index in enumerate(breakpoint_order):
        left_best = breakpoints.left_best[breakpoint_index]
        right_best = breakpoints.right_best[breakpoint_index]
        for column in range(column_count):
            interval_statistics[interval + 1, column] = (
                interval_statistics[interval, column]
                + statistics[right_best, column]
                - statistics[left_best, column]
            )
