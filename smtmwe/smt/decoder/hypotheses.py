"""The hypothesis record, the input of a search, and the scores that depend on a hypothesis."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Float32Array, Float64Array, Int64Array, RecordArray
from smtmwe.kernels.decorators import compile_inline
from smtmwe.smt.decoder.features import MAX_LANGUAGE_MODELS
from smtmwe.smt.decoder.option_pruning import ScoredOptions
from smtmwe.smt.decoder.reordering_zones import ReorderingZones
from smtmwe.smt.lm.automaton import NgramAutomaton, score_word
from smtmwe.smt.phrases.table import DISCONTINUOUS, MONOTONE, SWAP

NO_INDEX = -1
EMPTY_HYPOTHESIS_INDEX = 0
"""The hypothesis that covers no word, from which every search starts."""
MAX_DISTORTION_LIMIT = 62
"""The coverage bit vector is one int64, which bounds the distortion limit."""

HYPOTHESIS_DTYPE = np.dtype(
    [
        ("score", "f8"),
        ("coverage", "i8"),  # Bit i: whether the word at first_uncovered + i is translated.
        ("future_cost", "f8"),
        ("first_uncovered", "i4"),  # The position of the first untranslated word.
        ("start", "i4"),  # The source span of the last phrase.
        ("end", "i4"),
        ("scored_option_index", "i4"),  # The last phrase's translation.
        ("previous_index", "i4"),  # The hypothesis that this one extends.
        ("next_in_group", "i4"),  # The next best hypothesis of the same group, or NO_INDEX.
        ("next_recombined", "i4"),  # The next best one with the same state, or NO_INDEX.
        ("lm_states", "i4", (MAX_LANGUAGE_MODELS,)),
    ],
    align=True,
)


class SearchInput(NamedTuple):
    """The read-only input of the search, for a batch of sentences.

    `lm_tokens`, `option_features`, `reordering_scores` and `spans` are the arrays of a
    `TranslationOptionCollection`.
    """

    lm_automaton: NgramAutomaton
    scored_options: ScoredOptions
    lm_tokens: RecordArray
    option_features: Float32Array
    reordering_scores: Float32Array
    weights: Float64Array
    spans: RecordArray
    span_offsets: Int64Array
    """The spans `span_offsets[t]:span_offsets[t + 1]` start at token `t` of the batch."""
    sentence_offsets: Int64Array
    """Sentence `s` has the tokens `sentence_offsets[s]:sentence_offsets[s + 1]`."""
    reordering_zones: ReorderingZones
    pop_limit: int
    distortion_limit: int
    """From 0 to MAX_DISTORTION_LIMIT."""
    beam_width: float
    """How far a candidate's estimate may be below the best of its stack."""


@compile_inline
def get_orientation(previous: RecordArray, start: int, end: int) -> int:
    """Return the orientation of the span `start:end` after the hypothesis `previous`."""
    if start == previous.end:
        return MONOTONE
    return SWAP if end == previous.start else DISCONTINUOUS


@compile_inline
def score_target_phrase(
    search_input: SearchInput, lm_index: int, state: int, scored_option: RecordArray
) -> tuple[float, int]:
    """Return the log probability of the target of `scored_option` after `state`, and the new state.

    `lm_index` selects a language model of `search_input`. The loop ends early once the state
    equals that of the phrase without context, because the rest of the score is then precomputed.
    """
    total_log_prob = 0.0
    for token_index in range(scored_option.target_start, scored_option.target_end):
        token = search_input.lm_tokens[lm_index, token_index]
        log_prob, state = score_word(search_input.lm_automaton, state, token.word_id)
        total_log_prob += log_prob
        if state == token.isolated_state:
            last_token = search_input.lm_tokens[lm_index, scored_option.target_end - 1]
            return total_log_prob + token.remaining_log_prob, last_token.isolated_state
    return total_log_prob, state
