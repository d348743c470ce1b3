"""The buffers that one thread's search writes to."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Int32Array, Int64Array, RecordArray
from smtmwe.smt.decoder.future_cost import FutureCostTable
from smtmwe.smt.decoder.hypotheses import HYPOTHESIS_DTYPE

_CANDIDATE_DTYPE = np.dtype(
    [
        ("future_cost", "f8"),  # Of the words that are uncovered after this extension.
        ("distortion_score", "f4"),  # Weighted, for the jump to this span.
        ("future_distortion_cost", "f4"),  # Weighted, for the jumps that it makes necessary.
        ("hypothesis_index", "i4"),
        ("scored_option_index", "i4"),
        ("span_index", "i4"),
        ("orientation", "i4"),
    ],
    align=True,
)
_RECOMBINATION_SLOT_DTYPE = np.dtype(
    [("key", "i8"), ("generation", "i4"), ("tail_index", "i4")], align=True
)
_RECOMBINATION_SLOTS_PER_POP = 6
"""A hypothesis adds at most two keys, so the hash table is at most one third full."""


class SearchWorkspace(NamedTuple):
    """One thread's buffers, allocated once for many sentences."""

    hypotheses: RecordArray
    """The HYPOTHESIS_DTYPE records of the current sentence, stack after stack."""
    group_heads: Int32Array
    """The index of each group's best hypothesis."""
    stack_offsets: Int64Array
    """Stack `n` has the groups `stack_offsets[n]:stack_offsets[n + 1]`."""
    candidates: RecordArray
    """The candidates of the current stack."""
    heap: Int64Array
    recombination_table: RecordArray
    """A hash table of the tails of linked lists. A slot of an earlier generation is free."""
    future_costs: FutureCostTable

    @classmethod
    def allocate_buffers(
        cls,
        max_sentence_length: int,
        pop_limit: int,
        distortion_limit: int,
        max_candidate_count: int,
    ) -> SearchWorkspace:
        """Return buffers for sentences of up to `max_sentence_length` tokens.

        `pop_limit` and `distortion_limit` are those of the search, and `max_candidate_count`
        bounds the candidates of one stack.
        """
        max_hypothesis_count = max_sentence_length * pop_limit + 1
        slot_count = _RECOMBINATION_SLOTS_PER_POP * pop_limit
        return cls(
            hypotheses=np.empty(max_hypothesis_count, HYPOTHESIS_DTYPE),
            group_heads=np.empty(max_hypothesis_count, np.int32),
            stack_offsets=np.empty(max_sentence_length + 2, np.int64),
            candidates=np.empty(max_candidate_count, _CANDIDATE_DTYPE),
            heap=np.empty(max_candidate_count, np.int64),
            recombination_table=np.zeros(slot_count, _RECOMBINATION_SLOT_DTYPE),
            future_costs=FutureCostTable.allocate_buffers(max_sentence_length, distortion_limit),
        )
