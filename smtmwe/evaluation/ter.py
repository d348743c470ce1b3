"""Translation edit rate (TER), with the search limits of tercom and sacreBLEU.

It gives the same edit counts as sacreBLEU's TER, and exists because it is more than five times as
fast. `benchmarks/ter.py` checks the counts and measures the ratio.
"""

import math
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Int32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.parallel import get_thread_count, map_in_parallel, partition_segments
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_MAX_SHIFT_TOKENS = 10
_MAX_SHIFT_DISTANCE_TOKENS = 50
_MAX_SHIFT_CANDIDATE_COUNT = 1000
"""For one hypothesis, over all of its shifts."""
_BEAM_WIDTH = 25
"""The number of cells on each side of the diagonal for which the edit distance is computed."""
_INFINITE_COST = 1 << 29
_SHARDS_PER_THREAD = 4


class _TerBuffers(NamedTuple):
    """Scratch arrays, large enough for the longest hypothesis and reference of a shard."""

    costs: Int32Array
    """The edit distance matrix, with shape (hypothesis tokens + 1, reference tokens + 1)."""
    shifted_hypothesis: Int32Array
    aligned_positions: Int32Array
    """For each reference word, the last hypothesis position at or before it in the alignment."""
    hypothesis_errors: Int32Array
    """For each hypothesis word, 1 if the alignment edits it, and otherwise 0."""
    reference_errors: Int32Array
    """The same for each reference word."""


class _ShiftCandidate(NamedTuple):
    """A move of a span of the hypothesis. Candidates compare as tuples, and the greatest wins.

    The positions are negated, so that earlier ones win ties.
    """

    gain: int
    """The reduction of the edit distance."""
    length: int
    negated_start: int
    negated_destination: int


def count_ter_edits(hypotheses: TokenizedCorpus, references: TokenizedCorpus) -> Int32Array:
    """Return the number of edits, shifts included, from each of `hypotheses` to its reference.

    `references` has one sentence for each hypothesis, in the same order.
    """
    # The concatenation has one vocabulary, and is a copy that the kernel may modify.
    all_sentences = TokenizedCorpus.concatenate_parts([hypotheses, references])
    pair_count = len(hypotheses)
    edit_counts = np.empty(pair_count, np.int32)

    def count_shard_edits(shard: tuple[int, int]) -> None:
        start, end = shard
        row_count = int(hypotheses.lengths[start:end].max()) + 1
        column_count = int(references.lengths[start:end].max()) + 1
        buffers = _TerBuffers(
            costs=np.empty((row_count, column_count), np.int32),
            shifted_hypothesis=np.empty(row_count, np.int32),
            aligned_positions=np.empty(column_count, np.int32),
            hypothesis_errors=np.empty(row_count, np.int32),
            reference_errors=np.empty(column_count, np.int32),
        )
        _count_edits(
            all_sentences.word_ids,
            all_sentences.offsets[start:],
            all_sentences.offsets[pair_count + start :],
            buffers,
            edit_counts[start:end],
        )

    shards = partition_segments(hypotheses.offsets, _SHARDS_PER_THREAD * get_thread_count())
    map_in_parallel(count_shard_edits, shards)
    return edit_counts


@compile_inline
def _compute_edit_distance(hypothesis: Int32Array, reference: Int32Array, costs: Int32Array) -> int:
    """Fill a band around the diagonal of `costs`, and return the Levenshtein distance."""
    length_ratio = len(reference) / len(hypothesis) if len(hypothesis) else 1.0
    beam_width = _BEAM_WIDTH
    if length_ratio / 2 > _BEAM_WIDTH:  # Otherwise the bands of adjacent rows would not overlap.
        beam_width = math.ceil(length_ratio / 2 + _BEAM_WIDTH)
    for j in range(len(reference) + 1):
        costs[0, j] = j
    for i in range(1, len(hypothesis) + 1):
        previous_row = costs[i - 1]
        row = costs[i, : len(reference) + 1]
        row[:] = _INFINITE_COST
        diagonal = math.floor(i * length_ratio)
        if diagonal <= beam_width:
            row[0] = previous_row[0] + 1
        band_start = max(1, diagonal - beam_width)
        band_end = len(row) if i == len(hypothesis) else min(len(row), diagonal + beam_width)
        for j in range(band_start, band_end):
            is_mismatch = hypothesis[i - 1] != reference[j - 1]
            row[j] = min(previous_row[j - 1] + is_mismatch, previous_row[j] + 1, row[j - 1] + 1)
    return int(costs[len(hypothesis), len(reference)])


@compile_inline
def _backtrack_alignment(
    hypothesis: Int32Array, reference: Int32Array, buffers: _TerBuffers
) -> None:
    """Fill the alignment arrays of `buffers` from the costs that `_compute_edit_distance` wrote."""
    costs = buffers.costs
    i = len(hypothesis)
    j = len(reference)
    while i or j:
        is_mismatch = i > 0 and j > 0 and hypothesis[i - 1] != reference[j - 1]
        if i and j and costs[i, j] == costs[i - 1, j - 1] + is_mismatch:  # Match or substitution.
            i -= 1
            j -= 1
            buffers.aligned_positions[j] = i
            buffers.hypothesis_errors[i] = is_mismatch
            buffers.reference_errors[j] = is_mismatch
        elif i and (j == 0 or costs[i, j] == costs[i - 1, j] + 1):  # Deletion.
            i -= 1
            buffers.hypothesis_errors[i] = 1
        else:  # Insertion.
            j -= 1
            buffers.aligned_positions[j] = i - 1
            buffers.reference_errors[j] = 1


@compile_inline
def _shift_span(
    word_ids: Int32Array, start: int, length: int, destination: int, output: Int32Array
) -> None:
    """Write `word_ids` to `output`, with the `length` words at `start` moved to `destination`."""
    new_start = destination - length if destination > start + length else destination
    new_start = min(new_start, len(word_ids) - length)
    for position in range(len(word_ids)):
        if new_start <= position < new_start + length:
            old_position = start + position - new_start
        else:
            unmoved_index = position if position < new_start else position - length
            old_position = unmoved_index if unmoved_index < start else unmoved_index + length
        output[position] = word_ids[old_position]


@compile_inline
def _find_best_shift(
    hypothesis: Int32Array, reference: Int32Array, buffers: _TerBuffers, candidate_count: int
) -> tuple[_ShiftCandidate, int]:
    """Return the best shift, and `candidate_count` plus the number of shifts that were evaluated.

    A span is a candidate if it equals a span of `reference`, both contain an error, and the two
    are not already aligned. The gain is 0 if no shift reduces the edit distance.
    """
    initial_distance = _compute_edit_distance(hypothesis, reference, buffers.costs)
    _backtrack_alignment(hypothesis, reference, buffers)
    shifted_hypothesis = buffers.shifted_hypothesis[: len(hypothesis)]
    best_shift = _ShiftCandidate(0, 0, 0, 0)
    for start in range(len(hypothesis)):
        window_start = max(0, start - _MAX_SHIFT_DISTANCE_TOKENS)
        window_end = min(len(reference), start + _MAX_SHIFT_DISTANCE_TOKENS + 1)
        for reference_start in range(window_start, window_end):
            hypothesis_error_count = 0
            reference_error_count = 0
            max_length = min(
                _MAX_SHIFT_TOKENS, len(hypothesis) - start, len(reference) - reference_start
            )
            for length in range(1, max_length + 1):
                end = start + length
                reference_end = reference_start + length
                if hypothesis[end - 1] != reference[reference_end - 1]:
                    break
                hypothesis_error_count += buffers.hypothesis_errors[end - 1]
                reference_error_count += buffers.reference_errors[reference_end - 1]
                if not (hypothesis_error_count and reference_error_count):
                    continue
                if start <= buffers.aligned_positions[reference_start] < end:
                    continue
                previous_destination = -1
                for anchor in range(reference_start - 1, reference_end):
                    destination = buffers.aligned_positions[anchor] + 1 if anchor >= 0 else 0
                    if destination == previous_destination:
                        continue
                    previous_destination = destination
                    candidate_count += 1
                    _shift_span(hypothesis, start, length, destination, shifted_hypothesis)
                    distance = _compute_edit_distance(shifted_hypothesis, reference, buffers.costs)
                    gain = initial_distance - distance
                    shift = _ShiftCandidate(gain, length, -start, -destination)
                    if shift > best_shift:
                        best_shift = shift
                if candidate_count >= _MAX_SHIFT_CANDIDATE_COUNT:
                    return best_shift, candidate_count
    return best_shift, candidate_count


@kernel
def _count_edits(
    word_ids: Int32Array,
    hypothesis_offsets: Int64Array,
    reference_offsets: Int64Array,
    buffers: _TerBuffers,
    edit_counts: Int32Array,
) -> None:
    """Fill `edit_counts` by greedy search. The shifts modify the hypotheses in `word_ids`."""
    for row in range(len(edit_counts)):
        hypothesis = word_ids[hypothesis_offsets[row] : hypothesis_offsets[row + 1]]
        reference = word_ids[reference_offsets[row] : reference_offsets[row + 1]]
        shift_count = 0
        candidate_count = 0
        while True:
            shift, candidate_count = _find_best_shift(
                hypothesis, reference, buffers, candidate_count
            )
            if candidate_count >= _MAX_SHIFT_CANDIDATE_COUNT or shift.gain <= 0:
                break
            start = -shift.negated_start
            destination = -shift.negated_destination
            _shift_span(hypothesis, start, shift.length, destination, buffers.shifted_hypothesis)
            for position in range(len(hypothesis)):
                hypothesis[position] = buffers.shifted_hypothesis[position]
            shift_count += 1
        edit_distance = _compute_edit_distance(hypothesis, reference, buffers.costs)
        edit_counts[row] = shift_count + edit_distance
