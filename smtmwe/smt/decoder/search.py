"""Stack decoding of one sentence.

Stack `n` holds the hypotheses that cover `n` source words. Each stack is filled by cube pruning.
Its hypotheses are then recombined, and linked into groups for the later stacks to extend.
"""

import numpy as np

from smtmwe.kernels.arrays import RecordArray
from smtmwe.kernels.decorators import compile_inline
from smtmwe.kernels.hashing import HASH_SEED, get_hash_slot, get_next_slot, mix_hash
from smtmwe.smt.decoder.cube_pruning import add_cube_corners, pop_candidates
from smtmwe.smt.decoder.future_cost import compute_future_costs
from smtmwe.smt.decoder.heap import (
    build_heap,
    pack_heap_entry,
    remove_top_entry,
    unpack_item_index,
)
from smtmwe.smt.decoder.hypotheses import EMPTY_HYPOTHESIS_INDEX, NO_INDEX, SearchInput
from smtmwe.smt.decoder.search_workspace import SearchWorkspace
from smtmwe.smt.lm.automaton import get_start_state

_INITIAL_SCORE_THRESHOLD = -1e8


@compile_inline
def search_best_hypothesis(
    search_input: SearchInput, workspace: SearchWorkspace, sentence_index: int
) -> int:
    """Decode the sentence `sentence_index` of `search_input`.

    Return the index in `workspace.hypotheses` of the best complete hypothesis. All other complete
    hypotheses are recombined with it.
    """
    first_token = search_input.sentence_offsets[sentence_index]
    sentence_length = search_input.sentence_offsets[sentence_index + 1] - first_token
    max_phrase_length = _find_max_phrase_length(search_input, first_token, sentence_length)
    compute_future_costs(search_input, first_token, sentence_length, workspace.future_costs)
    _initialize_first_stack(search_input, workspace)
    stack_offsets = workspace.stack_offsets
    hypothesis_count = 1
    for stack_index in range(1, sentence_length + 1):
        candidate_count = 0
        score_threshold = _INITIAL_SCORE_THRESHOLD
        for phrase_length in range(1, min(stack_index, max_phrase_length) + 1):
            earlier_stack = stack_index - phrase_length
            for group in range(stack_offsets[earlier_stack], stack_offsets[earlier_stack + 1]):
                candidate_count, score_threshold = add_cube_corners(
                    search_input,
                    workspace,
                    first_token,
                    sentence_length,
                    workspace.group_heads[group],
                    phrase_length,
                    stack_index,
                    candidate_count,
                    score_threshold,
                )
        first_hypothesis = hypothesis_count
        hypothesis_count = pop_candidates(
            search_input,
            workspace,
            first_token,
            sentence_length,
            candidate_count,
            score_threshold,
            hypothesis_count,
        )
        generation = first_token + stack_index  # Positive, and unique within the batch.
        is_final_stack = stack_index == sentence_length
        stack_offsets[stack_index + 1] = _recombine_and_group(
            search_input,
            workspace,
            generation,
            is_final_stack,
            first_hypothesis,
            hypothesis_count,
            stack_offsets[stack_index],
        )
    return int(workspace.group_heads[stack_offsets[sentence_length]])


@compile_inline
def _find_max_phrase_length(
    search_input: SearchInput, first_token: int, sentence_length: int
) -> int:
    first_span = search_input.span_offsets[first_token]
    end_span = search_input.span_offsets[first_token + sentence_length]
    max_length = 0
    for span_index in range(first_span, end_span):
        max_length = max(max_length, search_input.spans[span_index].length)
    return max_length


@compile_inline
def _initialize_first_stack(search_input: SearchInput, workspace: SearchWorkspace) -> None:
    """Give stack 0 one group, which contains the empty hypothesis."""
    hypothesis = workspace.hypotheses[EMPTY_HYPOTHESIS_INDEX]
    hypothesis.score = 0.0
    hypothesis.future_cost = workspace.future_costs.suffix_scores[0]
    hypothesis.coverage = hypothesis.first_uncovered = hypothesis.start = hypothesis.end = 0
    hypothesis.previous_index = hypothesis.next_in_group = hypothesis.next_recombined = NO_INDEX
    hypothesis.scored_option_index = len(search_input.scored_options.records) - 1
    for lm_index in range(len(search_input.lm_tokens)):
        hypothesis.lm_states[lm_index] = get_start_state(search_input.lm_automaton, lm_index)
    workspace.group_heads[0] = EMPTY_HYPOTHESIS_INDEX
    workspace.stack_offsets[0] = 0
    workspace.stack_offsets[1] = 1


@compile_inline
def _recombine_and_group(
    search_input: SearchInput,
    workspace: SearchWorkspace,
    generation: int,
    is_final_stack: bool,
    first_hypothesis: int,
    end_hypothesis: int,
    group_count: int,
) -> int:
    """Link one stack's hypotheses best first, and return the new `group_count`.

    A hypothesis with the state of a better one is appended to that one's `next_recombined` list.
    Any other is appended to its group. In the final stack, all hypotheses have the same state.
    """
    hypotheses = workspace.hypotheses
    table = workspace.recombination_table
    heap = workspace.heap
    heap_size = end_hypothesis - first_hypothesis
    sentence_future_cost = workspace.future_costs.suffix_scores[0]
    for offset in range(heap_size):
        hypothesis = hypotheses[first_hypothesis + offset]
        priority = hypothesis.score + hypothesis.future_cost - sentence_future_cost
        heap[offset] = pack_heap_entry(priority, offset)
    build_heap(heap, heap_size)

    while heap_size:
        hypothesis_index = first_hypothesis + unpack_item_index(heap[0])
        heap_size = remove_top_entry(heap, heap_size)
        group_key = state_key = HASH_SEED
        if not is_final_stack:
            group_key = _compute_group_key(hypotheses[hypothesis_index])
            state_key = _compute_state_key(search_input, hypotheses[hypothesis_index], group_key)
        tail_index = _replace_list_tail(table, generation, state_key, hypothesis_index)
        if tail_index != NO_INDEX:
            hypotheses[tail_index].next_recombined = hypothesis_index
            continue
        if not is_final_stack:
            tail_index = _replace_list_tail(table, generation, group_key, hypothesis_index)
        if tail_index != NO_INDEX:
            hypotheses[tail_index].next_in_group = hypothesis_index
        else:
            workspace.group_heads[group_count] = hypothesis_index
            group_count += 1
    return group_count


@compile_inline
def _compute_group_key(hypothesis: RecordArray) -> int:
    """Hash the coverage and the last source span of `hypothesis`."""
    first_uncovered = hypothesis.first_uncovered
    # The span's start matters only while the word before it is uncovered, which allows a swap.
    can_swap = (
        hypothesis.start > first_uncovered
        and not hypothesis.coverage >> (hypothesis.start - 1 - first_uncovered) & 1
    )
    key = mix_hash(HASH_SEED, hypothesis.coverage)
    key = mix_hash(key, np.int64(first_uncovered) << 32 | hypothesis.end)
    return mix_hash(key, hypothesis.start if can_swap else 0)


@compile_inline
def _compute_state_key(search_input: SearchInput, hypothesis: RecordArray, group_key: int) -> int:
    """Hash all that later scores depend on: the group, the reordering state and the LM states."""
    option = search_input.scored_options.records[hypothesis.scored_option_index]
    key = mix_hash(group_key, option.reordering_state_hash)
    for lm_index in range(len(search_input.lm_tokens)):
        key = mix_hash(key, hypothesis.lm_states[lm_index])
    return key


@compile_inline
def _replace_list_tail(table: RecordArray, generation: int, key: int, hypothesis_index: int) -> int:
    """Make `hypothesis_index` the tail of the list `key`. Return the old tail, or NO_INDEX."""
    slot_index = get_hash_slot(key, len(table))
    while table[slot_index].generation == generation and table[slot_index].key != key:
        slot_index = get_next_slot(slot_index, len(table))
    slot = table[slot_index]
    old_tail_index = slot.tail_index if slot.generation == generation else NO_INDEX
    slot.key = key
    slot.generation = generation
    slot.tail_index = hypothesis_index
    return int(old_tail_index)
