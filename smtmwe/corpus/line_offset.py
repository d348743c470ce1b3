"""Detecting from line lengths that a target file is shifted against its source file."""

from typing import NamedTuple

import numpy as np

from smtmwe.corpus.sources import RawCorpus
from smtmwe.kernels.arrays import Float64Array

_MAX_OFFSET_LINES = 3
_MIN_SHIFTED_PAIRS = 30
_MIN_SHIFTED_FRACTION = 0.05
"""A shorter range of shifted lines does little harm, and could be a coincidence."""
_LENGTH_SMOOTHING_CHARACTERS = 10
_MAX_LOG_LENGTH_ERROR = 0.7
_SHIFT_PENALTY_PER_LINE = 0.04
_MIN_TOTAL_GAIN = 4.0


class LineOffset(NamedTuple):
    """A shift of the target file against the source file."""

    start_line_number: int
    """The first shifted line, counted from 1."""
    line_count: int
    """How many lines below its source a translation is. A negative number means above."""


def detect_line_offset(corpus: RawCorpus) -> LineOffset | None:
    """Return the shift that most improves the match of line lengths in a range of `corpus`.

    Return None if no shift improves it clearly.
    """
    if len(corpus) < _MIN_SHIFTED_PAIRS:
        return None
    source_log_lengths = _compute_log_lengths(corpus.source)
    target_log_lengths = _compute_log_lengths(corpus.target)
    target_log_lengths -= np.median(target_log_lengths - source_log_lengths)

    def compute_length_errors(line_count: int) -> Float64Array:
        differences = source_log_lengths - np.roll(target_log_lengths, -line_count)
        return abs(differences).clip(max=_MAX_LOG_LENGTH_ERROR)

    unshifted_errors = compute_length_errors(0)
    min_range_length = max(_MIN_SHIFTED_PAIRS, _MIN_SHIFTED_FRACTION * len(corpus))
    best_gain = _MIN_TOTAL_GAIN
    best_offset = None
    for line_count in range(-_MAX_OFFSET_LINES, _MAX_OFFSET_LINES + 1):
        if line_count == 0:
            continue
        gains = unshifted_errors - compute_length_errors(line_count) - _SHIFT_PENALTY_PER_LINE
        line_range, total_gain = _find_maximum_subarray(gains)
        if total_gain > best_gain and len(line_range) >= min_range_length:
            best_gain = total_gain
            best_offset = LineOffset(line_range.start + 1, line_count)
    return best_offset


def _compute_log_lengths(lines: list[str]) -> Float64Array:
    return np.log(np.fromiter(map(len, lines), np.float64) + _LENGTH_SMOOTHING_CHARACTERS)


def _find_maximum_subarray(values: Float64Array) -> tuple[range, float]:
    """Return the range of indices in which `values` have the highest sum, and that sum."""
    prefix_sums = np.concatenate([[0], np.cumsum(values)])
    best_sums_by_end = prefix_sums - np.minimum.accumulate(prefix_sums)
    end = int(best_sums_by_end.argmax())
    start = int(prefix_sums[: end + 1].argmin())
    return range(start, end), float(best_sums_by_end[end])
