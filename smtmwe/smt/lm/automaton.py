"""Language models as a finite-state automaton, whose state is the longest known context."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Float32Array, Int32Array, Int64Array, RecordArray, compute_offsets
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import HASH_SEED, get_hash_slot, get_next_slot, mix_hash
from smtmwe.smt.lm.model import SENTENCE_END_ID, SENTENCE_START_ID, NgramModel

ROOT_STATE = 0
"""The state with no context."""

_ARC_DTYPE = np.dtype([("key", "i8"), ("log_prob", "f4"), ("next_state", "i4")], align=True)
_STATE_DTYPE = np.dtype(
    [
        ("word_filter", "i8"),  # Bit `word_id % 64` is set for each arc that leaves the state.
        ("backoff_weight", "f4"),
        ("suffix_state", "i4"),  # The state without its oldest word.
    ],
    align=True,
)
_EMPTY_KEY = 0
_NO_NEW_STATES = 0
_PREFETCH_BATCH_SIZE = 256


class NgramAutomaton(NamedTuple):
    """Several language models in one automaton. They share its arrays, but no word ids."""

    unigram_arcs: RecordArray
    """The arcs that leave ROOT_STATE, indexed by word id."""
    arcs: RecordArray
    """All other arcs, in a hash table with linear probing that is keyed by state and word id."""
    states: RecordArray
    """Every state but ROOT_STATE belongs to one model."""
    word_id_offsets: Int64Array
    """For each model: the offset that maps its word ids to those of the automaton."""


def compile_ngram_automaton(models: Sequence[NgramModel]) -> NgramAutomaton:
    """Return one automaton for all `models`. A model's index in it is its index in `models`."""
    automaton = _allocate_automaton(models)
    first_new_state = ROOT_STATE + 1
    for model, word_id_offset in zip(models, automaton.word_id_offsets.tolist(), strict=True):
        first_context_state = ROOT_STATE
        for level in model.levels:
            is_highest_order = level is model.levels[-1]
            _add_ngram_level(
                automaton,
                level.context_indices + first_context_state,
                level.word_ids + word_id_offset,
                level.log_probs,
                level.backoff_weights,
                _NO_NEW_STATES if is_highest_order else first_new_state,
            )
            if not is_highest_order:
                first_context_state = first_new_state
                first_new_state += len(level.word_ids)
    return automaton


def _allocate_automaton(models: Sequence[NgramModel]) -> NgramAutomaton:
    word_id_offsets = compute_offsets(np.array([len(model.vocabulary) for model in models]))
    arc_count = sum(len(level.word_ids) for model in models for level in model.levels[1:])
    state_count = 1 + sum(len(level.word_ids) for model in models for level in model.levels[:-1])
    return NgramAutomaton(
        unigram_arcs=np.zeros(word_id_offsets[-1], _ARC_DTYPE),
        arcs=np.zeros(arc_count * 3 // 2 + 1, _ARC_DTYPE),
        states=np.zeros(state_count, _STATE_DTYPE),
        word_id_offsets=word_id_offsets[:-1],
    )


@compile_inline
def _hash_arc(automaton: NgramAutomaton, state: int, word_id: int) -> tuple[int, int]:
    """Return the first slot to probe for an arc, and the arc's key."""
    key = int(np.int64(state) << 32 | word_id)
    return get_hash_slot(mix_hash(HASH_SEED, key), len(automaton.arcs)), key


@compile_inline
def _find_arc_slot(automaton: NgramAutomaton, state: int, word_id: int) -> tuple[int, int]:
    """Return the slot that holds an arc, or the empty slot for it; and the arc's key."""
    slot, key = _hash_arc(automaton, state, word_id)
    while automaton.arcs[slot].key != key and automaton.arcs[slot].key != _EMPTY_KEY:
        slot = get_next_slot(slot, len(automaton.arcs))
    return slot, key


@compile_inline
def score_word(automaton: NgramAutomaton, state: int, word_id: int) -> tuple[float, int]:
    """Return ln p(`word_id` | `state`) in `automaton`, and the next state.

    `word_id` includes its model's offset. Map unknown words to UNKNOWN_WORD_ID first.
    """
    backoff_penalty = 0.0
    while state != ROOT_STATE:
        context = automaton.states[state]
        if context.word_filter >> (word_id & 63) & 1:
            slot, _key = _find_arc_slot(automaton, state, word_id)
            arc = automaton.arcs[slot]
            if arc.key != _EMPTY_KEY:
                return backoff_penalty + arc.log_prob, arc.next_state
        backoff_penalty += context.backoff_weight
        state = context.suffix_state
    unigram_arc = automaton.unigram_arcs[word_id]
    return backoff_penalty + unigram_arc.log_prob, unigram_arc.next_state


@compile_inline
def get_start_state(automaton: NgramAutomaton, model_index: int) -> int:
    """Return the state after <s> in the model `model_index` of `automaton`."""
    start_id = automaton.word_id_offsets[model_index] + SENTENCE_START_ID
    return int(automaton.unigram_arcs[start_id].next_state)


@compile_inline
def score_sentence_end(automaton: NgramAutomaton, model_index: int, state: int) -> float:
    """Return ln p(</s> | `state`) in the model `model_index` of `automaton`."""
    end_id = automaton.word_id_offsets[model_index] + SENTENCE_END_ID
    log_prob, _next_state = score_word(automaton, state, end_id)
    return log_prob


@compile_inline
def _prefetch_slots(
    automaton: NgramAutomaton, context_states: Int32Array, word_ids: Int32Array
) -> int:
    """Load the slots that these n-grams need into the CPU cache, and return a checksum.

    The loop does not branch on what it reads, so the memory accesses overlap.
    """
    checksum = 0
    for index in range(len(word_ids)):
        context_state = context_states[index]
        for state in (context_state, automaton.states[context_state].suffix_state):
            slot, _key = _hash_arc(automaton, state, word_ids[index])
            checksum += automaton.arcs[slot].key
    return checksum


@kernel
def _add_ngram_level(
    automaton: NgramAutomaton,
    context_states: Int32Array,
    word_ids: Int32Array,
    log_probs: Float32Array,
    backoff_weights: Float32Array,
    first_new_state: int,
) -> int:
    """Add an arc for each n-gram of one level. All lower levels must have been added.

    The n-grams get consecutive states from `first_new_state`, unless that is _NO_NEW_STATES. The
    result only prevents the compiler from eliminating `_prefetch_slots`.
    """
    checksum = 0
    for index in range(len(word_ids)):
        if index % _PREFETCH_BATCH_SIZE == 0:
            batch_end = index + _PREFETCH_BATCH_SIZE
            checksum += _prefetch_slots(
                automaton, context_states[index:batch_end], word_ids[index:batch_end]
            )
        context_state = context_states[index]
        word_id = word_ids[index]
        if context_state == ROOT_STATE:
            arc = automaton.unigram_arcs[word_id]
            suffix_state = ROOT_STATE
        else:
            context = automaton.states[context_state]
            _log_prob, suffix_state = score_word(automaton, context.suffix_state, word_id)
            slot, key = _find_arc_slot(automaton, context_state, word_id)
            arc = automaton.arcs[slot]
            arc.key = key
            context.word_filter |= 1 << (word_id & 63)
        arc.log_prob = log_probs[index]
        arc.next_state = suffix_state
        if first_new_state != _NO_NEW_STATES:
            new_state = first_new_state + index
            arc.next_state = new_state
            automaton.states[new_state].backoff_weight = backoff_weights[index]
            automaton.states[new_state].suffix_state = suffix_state
    return checksum
