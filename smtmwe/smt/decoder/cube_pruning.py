"""Cube pruning: fills one stack with the best extensions of the earlier stacks' hypotheses.

A cube pairs the hypotheses of one group with the scored options of one source span. Both are
sorted best first, so the queue starts with each cube's corner, and a pop adds its neighbours.
Candidates are ranked by an estimate. Only a pop queries the language models.
"""

from smtmwe.kernels.arrays import RecordArray
from smtmwe.kernels.decorators import compile_inline
from smtmwe.smt.decoder.features import DISTORTION_FEATURE, FIRST_LM_FEATURE
from smtmwe.smt.decoder.future_cost import FutureCostTable, get_future_cost
from smtmwe.smt.decoder.heap import (
    build_heap,
    pack_heap_entry,
    push_heap_entry,
    remove_top_entry,
    sift_down,
    unpack_item_index,
)
from smtmwe.smt.decoder.hypotheses import (
    NO_INDEX,
    SearchInput,
    get_orientation,
    score_target_phrase,
)
from smtmwe.smt.decoder.reordering_zones import COVERAGE_BIT_COUNT, is_allowed_by_zones
from smtmwe.smt.decoder.search_workspace import SearchWorkspace
from smtmwe.smt.lm.automaton import score_sentence_end
from smtmwe.smt.phrases.table import ORIENTATION_COUNT

_FUTURE_DISTORTION_SCALE = 1.5
"""Candidates are ranked with the jumps that they make necessary (Moore and Quirk 2007).

The scale is above 1 because those jumps also lower the reordering scores. This cost reduces search
errors, and is not part of any model score.
"""


@compile_inline
def _compute_score_before_phrase(
    search_input: SearchInput, workspace: SearchWorkspace, candidate: RecordArray
) -> float:
    """Return the previous hypothesis' score, plus the distortion and reordering of `candidate`."""
    scored_options = search_input.scored_options.records
    previous = workspace.hypotheses[candidate.hypothesis_index]
    option = scored_options[candidate.scored_option_index]
    previous_option = scored_options[previous.scored_option_index]
    backward_score = option.reordering_scores[candidate.orientation]
    forward_score = previous_option.reordering_scores[ORIENTATION_COUNT + candidate.orientation]
    return float(previous.score + candidate.distortion_score + backward_score + forward_score)


@compile_inline
def _estimate_candidate_score(
    search_input: SearchInput, workspace: SearchWorkspace, candidate: RecordArray
) -> float:
    """Return the priority of `candidate` in the queue.

    It is relative to the future cost of the entire sentence, which keeps it in the heap's range.
    """
    option = search_input.scored_options.records[candidate.scored_option_index]
    phrase_estimate = option.estimated_score + candidate.future_distortion_cost
    return float(
        _compute_score_before_phrase(search_input, workspace, candidate)
        + phrase_estimate
        + candidate.future_cost
        - workspace.future_costs.suffix_scores[0]
    )


@compile_inline
def _find_uncovered_end(hypothesis: RecordArray, start: int, sentence_length: int) -> int:
    """Return the end of the run of uncovered words that begins at `start`."""
    coverage_from_start = hypothesis.coverage >> (start - hypothesis.first_uncovered)
    if not coverage_from_start:
        return sentence_length
    end = start + 1
    while not coverage_from_start >> (end - start) & 1:
        end += 1
    return end


@compile_inline
def _compute_remaining_future_cost(
    table: FutureCostTable,
    hypothesis: RecordArray,
    uncovered_start: int,
    start: int,
    end: int,
    uncovered_end: int,
    sentence_length: int,
) -> float:
    """Return the future cost after `start:end` is cut from `uncovered_start:uncovered_end`."""
    return float(
        hypothesis.future_cost
        - get_future_cost(table, uncovered_start, uncovered_end, sentence_length)
        + table.span_scores[uncovered_start, start - uncovered_start]
        + get_future_cost(table, end, uncovered_end, sentence_length)
    )


@compile_inline
def _set_distortion_scores(
    search_input: SearchInput,
    candidate: RecordArray,
    hypothesis: RecordArray,
    start: int,
    end: int,
    stack_index: int,
) -> None:
    """Set the orientation and distortion of `candidate`, which covers `start:end`."""
    # The remaining jumps go back to the first uncovered word, if that is behind the phrase, and
    # then over the covered words beyond it. `stack_index` is the number of covered words.
    if start == hypothesis.first_uncovered:
        future_distance = stack_index - end
    else:
        future_distance = end + stack_index - 2 * hypothesis.first_uncovered
    weight = search_input.weights[DISTORTION_FEATURE]
    candidate.orientation = get_orientation(hypothesis, start, end)
    candidate.distortion_score = -abs(start - hypothesis.end) * weight
    candidate.future_distortion_cost = -_FUTURE_DISTORTION_SCALE * future_distance * weight


@compile_inline
def add_cube_corners(
    search_input: SearchInput,
    workspace: SearchWorkspace,
    first_token: int,
    sentence_length: int,
    head_index: int,
    phrase_length: int,
    stack_index: int,
    candidate_count: int,
    score_threshold: float,
) -> tuple[int, float]:
    """Add the best candidate of each cube that one group forms with spans of one length.

    Spans must satisfy Moses' distortion rules and the reordering zones.

    Args:
        search_input: The batch.
        workspace: Receives the candidates, and their heap entries in arbitrary order.
        first_token: The sentence's offset in the batch.
        sentence_length: In tokens.
        head_index: The best hypothesis of the group.
        phrase_length: The length of the source spans.
        stack_index: The stack that is being filled.
        candidate_count: The number of candidates that the stack already has.
        score_threshold: The best estimate so far, minus the beam width.

    Returns:
        The updated `candidate_count` and `score_threshold`.
    """
    distortion_limit = search_input.distortion_limit
    span_offsets = search_input.span_offsets
    option_list_offsets = search_input.scored_options.option_list_offsets
    head = workspace.hypotheses[head_index]
    first_uncovered = head.first_uncovered
    # A phrase that skips the first uncovered word must end within the distortion limit of it.
    last_start = max(first_uncovered, first_uncovered + distortion_limit - phrase_length)
    last_start = min(last_start, sentence_length - phrase_length)
    uncovered_start = uncovered_end = first_uncovered  # The uncovered run that contains `start`.
    for start in range(first_uncovered, last_start + 1):
        if head.coverage >> (start - first_uncovered) & 1:
            uncovered_start = uncovered_end = start + 1
            continue
        if uncovered_end == start:
            uncovered_end = _find_uncovered_end(head, start, sentence_length)
        end = start + phrase_length
        if end > uncovered_end or abs(start - head.end) > distortion_limit:
            continue
        start_token = first_token + start
        for span_index in range(span_offsets[start_token], span_offsets[start_token + 1]):
            span = search_input.spans[span_index]
            if span.length != phrase_length:
                continue
            candidate = workspace.candidates[candidate_count]
            candidate.hypothesis_index = head_index
            candidate.span_index = span_index
            candidate.scored_option_index = option_list_offsets[span.option_list_index]
            candidate.future_cost = _compute_remaining_future_cost(
                workspace.future_costs,
                head,
                uncovered_start,
                start,
                end,
                uncovered_end,
                sentence_length,
            )
            _set_distortion_scores(search_input, candidate, head, start, end, stack_index)
            estimate = _estimate_candidate_score(search_input, workspace, candidate)
            if estimate > score_threshold and is_allowed_by_zones(
                search_input.reordering_zones, first_token, head, start, end, distortion_limit
            ):
                score_threshold = max(score_threshold, estimate - search_input.beam_width)
                workspace.heap[candidate_count] = pack_heap_entry(estimate, candidate_count)
                candidate_count += 1
    return candidate_count, score_threshold


@compile_inline
def _set_coverage(hypothesis: RecordArray, previous: RecordArray, phrase_length: int) -> None:
    """Set the coverage of `hypothesis` to that of `previous`, plus its own source span."""
    if hypothesis.start == previous.first_uncovered:
        first_uncovered = hypothesis.end
        coverage = previous.coverage >> min(phrase_length, COVERAGE_BIT_COUNT)
        while coverage & 1:
            first_uncovered += 1
            coverage >>= 1
    else:
        first_uncovered = previous.first_uncovered
        phrase_mask = (1 << phrase_length) - 1
        coverage = previous.coverage | phrase_mask << (hypothesis.start - first_uncovered)
    hypothesis.first_uncovered = first_uncovered
    hypothesis.coverage = coverage


@compile_inline
def _expand_candidate(
    search_input: SearchInput,
    workspace: SearchWorkspace,
    first_token: int,
    sentence_length: int,
    candidate: RecordArray,
    hypothesis: RecordArray,
) -> None:
    """Fill `hypothesis` from `candidate`, with its exact score."""
    previous = workspace.hypotheses[candidate.hypothesis_index]
    span = search_input.spans[candidate.span_index]
    option = search_input.scored_options.records[candidate.scored_option_index]
    hypothesis.previous_index = candidate.hypothesis_index
    hypothesis.scored_option_index = candidate.scored_option_index
    hypothesis.future_cost = candidate.future_cost
    hypothesis.start = span.start - first_token
    hypothesis.end = hypothesis.start + span.length
    hypothesis.next_in_group = NO_INDEX
    hypothesis.next_recombined = NO_INDEX
    _set_coverage(hypothesis, previous, span.length)

    is_complete = hypothesis.first_uncovered == sentence_length
    score = _compute_score_before_phrase(search_input, workspace, candidate) + option.score
    for lm_index in range(len(search_input.lm_tokens)):
        log_prob, state = score_target_phrase(
            search_input, lm_index, previous.lm_states[lm_index], option
        )
        if is_complete:
            log_prob += score_sentence_end(search_input.lm_automaton, lm_index, state)
        hypothesis.lm_states[lm_index] = state
        score += search_input.weights[FIRST_LM_FEATURE + lm_index] * log_prob
    hypothesis.score = score


@compile_inline
def pop_candidates(
    search_input: SearchInput,
    workspace: SearchWorkspace,
    first_token: int,
    sentence_length: int,
    candidate_count: int,
    score_threshold: float,
    hypothesis_count: int,
) -> int:
    """Append the best candidates as hypotheses, and return the new `hypothesis_count`.

    This stops at the pop limit, or at `score_threshold`. The other arguments are as in
    `add_cube_corners`, which must have added the `candidate_count` initial candidates.
    """
    option_list_offsets = search_input.scored_options.option_list_offsets
    max_hypothesis_count = hypothesis_count + search_input.pop_limit
    threshold_entry = pack_heap_entry(score_threshold, 0)
    heap = workspace.heap
    heap_size = candidate_count
    build_heap(heap, heap_size)
    while heap_size and hypothesis_count < max_hypothesis_count and heap[0] >= threshold_entry:
        candidate_index = unpack_item_index(heap[0])
        candidate = workspace.candidates[candidate_index]
        hypothesis = workspace.hypotheses[hypothesis_count]
        _expand_candidate(
            search_input, workspace, first_token, sentence_length, candidate, hypothesis
        )
        hypothesis_count += 1

        # The first neighbour has the next option. It reuses the record of the popped candidate.
        list_index = search_input.spans[candidate.span_index].option_list_index
        option_index = candidate.scored_option_index
        if option_index + 1 < option_list_offsets[list_index + 1]:
            candidate.scored_option_index = option_index + 1
            estimate = _estimate_candidate_score(search_input, workspace, candidate)
            sift_down(heap, heap_size, 0, pack_heap_entry(estimate, candidate_index))
        else:
            heap_size = remove_top_entry(heap, heap_size)

        # The second has the next hypothesis. Only a list's best option adds it, so that no cell
        # of a cube is queued twice.
        next_in_group = workspace.hypotheses[candidate.hypothesis_index].next_in_group
        if option_index == option_list_offsets[list_index] and next_in_group != NO_INDEX:
            workspace.candidates[candidate_count] = candidate
            neighbour = workspace.candidates[candidate_count]
            neighbour.hypothesis_index = next_in_group
            neighbour.scored_option_index = option_index
            estimate = _estimate_candidate_score(search_input, workspace, neighbour)
            heap_size = push_heap_entry(heap, heap_size, pack_heap_entry(estimate, candidate_count))
            candidate_count += 1
    return hypothesis_count
