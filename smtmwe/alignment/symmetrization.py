"""The grow-diag-final-and heuristic, which gives the same links as Moses' `symal`.

`i` is a position in the source sentence, and `j` one in the target sentence.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import MISSING, BoolArray, Int32Array, Int64Array
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.text.tokenized_corpus import Bitext

_NEIGHBOR_OFFSETS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
"""Target and source offsets. Their order affects the result."""


class _AlignmentMatrix(NamedTuple):
    """The links that are selected so far in one sentence pair."""

    is_linked: BoolArray
    """Indexed by target position, then source position."""
    is_source_aligned: BoolArray
    is_target_aligned: BoolArray


def grow_diag_final_and(
    bitext: Bitext, best_source_positions: Int32Array, best_target_positions: Int32Array
) -> WordAlignment:
    """Return the symmetrization of two directional alignments of `bitext`.

    `best_source_positions` has a position in the source sentence, or MISSING, for each target
    token of the corpus. `best_target_positions` has the same for each source token.
    """
    max_source_length = int(bitext.source.lengths.max(initial=0))
    max_target_length = int(bitext.target.lengths.max(initial=0))
    matrix = _AlignmentMatrix(
        is_linked=np.zeros((max_target_length, max_source_length), np.bool_),
        is_source_aligned=np.zeros(max_source_length, np.bool_),
        is_target_aligned=np.zeros(max_target_length, np.bool_),
    )
    max_link_count = len(best_source_positions) + len(best_target_positions)
    link_sources, link_targets = np.empty((2, max_link_count), np.int32)
    link_offsets = np.zeros(len(bitext) + 1, np.int64)
    _symmetrize_corpus(
        source_offsets=bitext.source.offsets,
        target_offsets=bitext.target.offsets,
        best_source_positions=best_source_positions,
        best_target_positions=best_target_positions,
        matrix=matrix,
        link_sources=link_sources,
        link_targets=link_targets,
        link_offsets=link_offsets,
    )
    link_count = link_offsets[-1]
    return WordAlignment(link_sources[:link_count], link_targets[:link_count], link_offsets)


@compile_inline
def _set_link(matrix: _AlignmentMatrix, i: int, j: int, is_linked: bool) -> None:
    matrix.is_linked[j, i] = is_linked
    matrix.is_source_aligned[i] = is_linked
    matrix.is_target_aligned[j] = is_linked


@compile_inline
def _grow_diagonally(
    matrix: _AlignmentMatrix, best_sources: Int32Array, best_targets: Int32Array
) -> bool:
    """Add each directional link that neighbors a selected link and aligns a new token.

    Return whether any link was added.
    """
    has_grown = False
    for target_position in range(len(best_sources)):
        for source_position in range(len(best_targets)):
            if not matrix.is_linked[target_position, source_position]:
                continue
            for target_offset, source_offset in _NEIGHBOR_OFFSETS:
                j = target_position + target_offset
                i = source_position + source_offset
                if (
                    0 <= j < len(best_sources)
                    and 0 <= i < len(best_targets)
                    and (best_sources[j] == i or best_targets[i] == j)
                    and not (matrix.is_source_aligned[i] and matrix.is_target_aligned[j])
                ):
                    _set_link(matrix, i, j, True)
                    has_grown = True
    return has_grown


@compile_inline
def _symmetrize_sentence(
    matrix: _AlignmentMatrix, best_sources: Int32Array, best_targets: Int32Array
) -> None:
    """Select the links of one sentence pair in `matrix`, which starts empty."""
    # Start with the intersection of the two directions.
    for j, i in enumerate(best_sources):
        if i != MISSING and best_targets[i] == j:
            _set_link(matrix, i, j, True)
    while _grow_diagonally(matrix, best_sources, best_targets):
        pass
    # "final-and": add the directional links of which both tokens are still unaligned.
    for j, i in enumerate(best_sources):
        if i != MISSING and not (matrix.is_source_aligned[i] or matrix.is_target_aligned[j]):
            _set_link(matrix, i, j, True)
    for i, j in enumerate(best_targets):
        if j != MISSING and not (matrix.is_source_aligned[i] or matrix.is_target_aligned[j]):
            _set_link(matrix, i, j, True)


@kernel
def _symmetrize_corpus(
    source_offsets: Int64Array,
    target_offsets: Int64Array,
    best_source_positions: Int32Array,
    best_target_positions: Int32Array,
    matrix: _AlignmentMatrix,
    link_sources: Int32Array,
    link_targets: Int32Array,
    link_offsets: Int64Array,
) -> None:
    """Fill `link_sources`, `link_targets` and `link_offsets`. `matrix` is scratch space."""
    link_count = 0
    for sentence_index in range(len(link_offsets) - 1):
        target_start = target_offsets[sentence_index]
        source_start = source_offsets[sentence_index]
        best_sources = best_source_positions[target_start : target_offsets[sentence_index + 1]]
        best_targets = best_target_positions[source_start : source_offsets[sentence_index + 1]]
        _symmetrize_sentence(matrix, best_sources, best_targets)
        for j in range(len(best_sources)):
            for i in range(len(best_targets)):
                if matrix.is_linked[j, i]:
                    link_sources[link_count] = i
                    link_targets[link_count] = j
                    link_count += 1
                    _set_link(matrix, i, j, False)
        link_offsets[sentence_index + 1] = link_count
