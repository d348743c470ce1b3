"""Extracts n-best lists from the search graph of one sentence.

Every path is the best path with some hypotheses replaced by ones that were recombined with them.
A deviation records one such replacement, which is earlier in the translation than those of its
parent deviation. Each path is therefore enumerated once, in order of score.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Float64Array, Int32Array, Int64Array, RecordArray
from smtmwe.kernels.decorators import compile_inline
from smtmwe.kernels.hashing import HASH_SEED, get_hash_slot, get_next_slot, mix_hash
from smtmwe.smt.decoder.features import (
    DISTORTION_FEATURE,
    FIRST_LM_FEATURE,
    FIRST_REORDERING_FEATURE,
)
from smtmwe.smt.decoder.heap import (
    pack_heap_entry,
    push_heap_entry,
    remove_top_entry,
    unpack_item_index,
)
from smtmwe.smt.decoder.hypotheses import (
    EMPTY_HYPOTHESIS_INDEX,
    NO_INDEX,
    SearchInput,
    get_orientation,
    score_target_phrase,
)
from smtmwe.smt.lm.automaton import score_sentence_end
from smtmwe.smt.phrases.table import ORIENTATION_COUNT

DERIVATION_STEP_DTYPE = np.dtype([("option", "i4"), ("start", "i4"), ("end", "i4")])
"""One phrase of a translation: the index of its option, and its span in the source sentence."""
_DEVIATION_DTYPE = np.dtype(
    [
        ("score_difference", "f8"),  # The best path's score minus this path's.
        ("parent_index", "i4"),  # The preceding deviation of this path, or NO_INDEX.
        ("hypothesis_index", "i4"),  # The hypothesis that this path uses as the replacement.
    ],
    align=True,
)
_HASH_SLOTS_PER_TRANSLATION = 3
_EMPTY_HASH = 0


class NbestWorkspace(NamedTuple):
    """One thread's buffers and limits for enumerating paths."""

    deviations: RecordArray
    heap: Int64Array
    path: Int32Array
    """The hypothesis indices of the current path, last phrase first."""
    deviation_chain: Int32Array
    """The current deviation, followed by its ancestors."""
    seen_target_hashes: Int64Array
    """A hash set of the current sentence's translations."""
    target_word_ids: Int32Array
    """The tokens of all options' targets."""
    nbest_size: int
    max_path_count: int
    """The number of paths to examine. If it exceeds `nbest_size`, duplicate strings are skipped."""

    @classmethod
    def allocate_buffers(
        cls,
        max_sentence_length: int,
        nbest_size: int,
        max_path_count: int,
        target_word_ids: Int32Array,
    ) -> NbestWorkspace:
        """Return buffers for sentences of up to `max_sentence_length` tokens.

        `nbest_size`, `max_path_count` and `target_word_ids` become the fields of those names.
        """
        max_deviation_count = 1
        if max_path_count > 1:
            max_deviation_count += max_path_count * (max_sentence_length + 1)
        return cls(
            deviations=np.empty(max_deviation_count, _DEVIATION_DTYPE),
            heap=np.empty(max_deviation_count, np.int64),
            path=np.empty(max_sentence_length + 1, np.int32),
            deviation_chain=np.empty(max_sentence_length + 1, np.int32),
            seen_target_hashes=np.empty(_HASH_SLOTS_PER_TRANSLATION * nbest_size, np.int64),
            target_word_ids=target_word_ids,
            nbest_size=nbest_size,
            max_path_count=max_path_count,
        )


class NbestBuffer(NamedTuple):
    """The translations of consecutive sentences, in the order in which they are appended."""

    translation_counts: Int32Array
    """The size of each sentence's n-best list."""
    features: Float64Array
    """Of shape (translation, feature). It must start as zeros."""
    derivation_steps: RecordArray
    derivation_offsets: Int64Array
    """Translation `t` has the steps `derivation_offsets[t]:derivation_offsets[t + 1]`."""


@compile_inline
def _trace_path(
    hypotheses: RecordArray, workspace: NbestWorkspace, deviation_index: int
) -> tuple[int, int]:
    """Fill `workspace.path` for a deviation. Return its length, and the deviation's position."""
    deviations = workspace.deviations
    chain = workspace.deviation_chain
    pending_count = 0
    while deviation_index != NO_INDEX:
        chain[pending_count] = deviation_index
        pending_count += 1
        deviation_index = deviations[deviation_index].parent_index

    path_length = 0
    deviation_position = 0
    hypothesis_index = deviations[chain[pending_count - 1]].hypothesis_index
    while hypothesis_index != EMPTY_HYPOTHESIS_INDEX:
        if pending_count:
            replacement_index = deviations[chain[pending_count - 1]].hypothesis_index
            # Recombined hypotheses have the same `end`, and no two in one path do.
            if hypotheses[replacement_index].end == hypotheses[hypothesis_index].end:
                hypothesis_index = replacement_index
                deviation_position = path_length
                pending_count -= 1
        workspace.path[path_length] = hypothesis_index
        path_length += 1
        hypothesis_index = hypotheses[hypothesis_index].previous_index
    return path_length, deviation_position


@compile_inline
def _add_target_if_new(
    search_input: SearchInput, hypotheses: RecordArray, workspace: NbestWorkspace, path: Int32Array
) -> bool:
    """Add the target string of `path` to the set of seen ones. Return whether it was new."""
    target_hash = HASH_SEED
    for hypothesis_index in path:
        hypothesis = hypotheses[hypothesis_index]
        option = search_input.scored_options.records[hypothesis.scored_option_index]
        for token_index in range(option.target_end - 1, option.target_start - 1, -1):
            target_hash = mix_hash(target_hash, workspace.target_word_ids[token_index])
    seen_hashes = workspace.seen_target_hashes
    slot = get_hash_slot(target_hash, len(seen_hashes))
    while seen_hashes[slot] != _EMPTY_HASH and seen_hashes[slot] != target_hash:
        slot = get_next_slot(slot, len(seen_hashes))
    is_new = seen_hashes[slot] == _EMPTY_HASH
    seen_hashes[slot] = target_hash
    return bool(is_new)


@compile_inline
def _record_translation(
    search_input: SearchInput,
    hypotheses: RecordArray,
    path: Int32Array,
    output: NbestBuffer,
    translation_index: int,
) -> None:
    """Write the derivation of `path` to `output`, and recompute its unweighted feature values."""
    features = output.features[translation_index]
    first_step = output.derivation_offsets[translation_index]
    reordering_scores = search_input.reordering_scores
    lm_count = len(search_input.lm_tokens)
    for step_index in range(len(path)):
        hypothesis = hypotheses[path[len(path) - 1 - step_index]]
        previous = hypotheses[hypothesis.previous_index]
        scored_option = search_input.scored_options.records[hypothesis.scored_option_index]
        step = output.derivation_steps[first_step + step_index]
        step.option = scored_option.option
        step.start = hypothesis.start
        step.end = hypothesis.end

        for column in range(len(features)):
            if not FIRST_LM_FEATURE <= column < FIRST_LM_FEATURE + lm_count:
                features[column] += search_input.option_features[step.option, column]
        for lm_index in range(lm_count):
            log_prob, _state = score_target_phrase(
                search_input, lm_index, previous.lm_states[lm_index], scored_option
            )
            features[FIRST_LM_FEATURE + lm_index] += log_prob
        features[DISTORTION_FEATURE] -= abs(hypothesis.start - previous.end)
        orientation = get_orientation(previous, hypothesis.start, hypothesis.end)
        backward_log_prob = reordering_scores[step.option, orientation]
        features[FIRST_REORDERING_FEATURE + orientation] += backward_log_prob
        if step_index:
            previous_option = output.derivation_steps[first_step + step_index - 1].option
            forward_column = ORIENTATION_COUNT + orientation
            forward_log_prob = reordering_scores[previous_option, forward_column]
            features[FIRST_REORDERING_FEATURE + forward_column] += forward_log_prob

    final_hypothesis = hypotheses[path[0] if len(path) else EMPTY_HYPOTHESIS_INDEX]
    for lm_index in range(lm_count):
        features[FIRST_LM_FEATURE + lm_index] += score_sentence_end(
            search_input.lm_automaton, lm_index, final_hypothesis.lm_states[lm_index]
        )
    output.derivation_offsets[translation_index + 1] = first_step + len(path)


@compile_inline
def extract_nbest_paths(
    search_input: SearchInput,
    hypotheses: RecordArray,
    best_index: int,
    workspace: NbestWorkspace,
    output: NbestBuffer,
    translation_count: int,
) -> int:
    """Append the best translations of the sentence that was searched last.

    Args:
        search_input: The batch.
        hypotheses: The search graph.
        best_index: The index of its best complete hypothesis.
        workspace: Its `nbest_size` limits the number of translations.
        output: Receives the translations.
        translation_count: The number of translations that `output` already has.

    Returns:
        The updated `translation_count`.
    """
    max_translation_count = translation_count + workspace.nbest_size
    allows_duplicates = workspace.max_path_count == workspace.nbest_size
    workspace.seen_target_hashes[:] = _EMPTY_HASH
    deviations = workspace.deviations
    heap = workspace.heap
    best_path = deviations[0]
    best_path.score_difference = 0.0
    best_path.parent_index = NO_INDEX
    best_path.hypothesis_index = best_index
    deviation_count = 1
    heap_size = push_heap_entry(heap, 0, pack_heap_entry(0.0, 0))

    for _ in range(workspace.max_path_count):
        current_index = unpack_item_index(heap[0])
        heap_size = remove_top_entry(heap, heap_size)
        path_length, deviation_position = _trace_path(hypotheses, workspace, current_index)
        path = workspace.path[:path_length]
        if allows_duplicates or _add_target_if_new(search_input, hypotheses, workspace, path):
            _record_translation(search_input, hypotheses, path, output, translation_count)
            translation_count += 1
        if translation_count == max_translation_count:
            break

        current = deviations[current_index]
        for position in range(deviation_position, path_length):
            replaced = hypotheses[path[position]]
            if replaced.next_recombined == NO_INDEX:
                continue
            deviation = deviations[deviation_count]
            # At the current deviation's position, the new one replaces it. Elsewhere it adds to it.
            is_same_position = position == deviation_position
            deviation.parent_index = current.parent_index if is_same_position else current_index
            deviation.hypothesis_index = replaced.next_recombined
            score_difference = replaced.score - hypotheses[replaced.next_recombined].score
            deviation.score_difference = current.score_difference + score_difference
            entry = pack_heap_entry(-deviation.score_difference, deviation_count)
            heap_size = push_heap_entry(heap, heap_size, entry)
            deviation_count += 1
        if not heap_size:
            break
    return translation_count
