"""Future costs: estimates of the best score for the source words that are not yet translated."""

from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Float64Array
from smtmwe.kernels.decorators import compile_inline
from smtmwe.smt.decoder.hypotheses import SearchInput

_UNTRANSLATABLE_SCORE = -1e9


class FutureCostTable(NamedTuple):
    """The best estimated score of each source span of one sentence, ignoring context.

    An uncovered span either ends the sentence, or is no longer than the distortion limit.
    """

    span_scores: Float64Array
    """Indexed by start and length, for lengths up to the distortion limit."""
    suffix_scores: Float64Array
    """Indexed by start, for the spans that end the sentence."""

    @classmethod
    def allocate_buffers(cls, max_sentence_length: int, distortion_limit: int) -> FutureCostTable:
        """Return an uninitialised table for `max_sentence_length` and `distortion_limit`."""
        return cls(
            span_scores=np.empty((max_sentence_length + 1, distortion_limit + 1)),
            suffix_scores=np.empty(max_sentence_length + 1),
        )


@compile_inline
def compute_future_costs(
    search_input: SearchInput, first_token: int, sentence_length: int, table: FutureCostTable
) -> None:
    """Fill `table` with the score of each span's best segmentation into phrases.

    The sentence has `sentence_length` tokens from `first_token` of the batch in `search_input`.
    """
    scored_options = search_input.scored_options
    span_offsets = search_input.span_offsets
    span_scores = table.span_scores
    suffix_scores = table.suffix_scores
    for start in range(sentence_length, -1, -1):
        span_scores[start, 0] = 0.0
        for length in range(1, search_input.distortion_limit + 1):
            span_scores[start, length] = _UNTRANSLATABLE_SCORE
        if start == sentence_length:
            suffix_scores[start] = 0.0
            continue
        suffix_scores[start] = _UNTRANSLATABLE_SCORE
        start_token = first_token + start
        for span_index in range(span_offsets[start_token], span_offsets[start_token + 1]):
            span = search_input.spans[span_index]
            best_option_index = scored_options.option_list_offsets[span.option_list_index]
            phrase_score = scored_options.records[best_option_index].estimated_score
            end = start + span.length
            suffix_scores[start] = max(suffix_scores[start], phrase_score + suffix_scores[end])
            for length in range(span.length, search_input.distortion_limit + 1):
                score = phrase_score + span_scores[end, length - span.length]
                span_scores[start, length] = max(span_scores[start, length], score)


@compile_inline
def get_future_cost(table: FutureCostTable, start: int, end: int, sentence_length: int) -> float:
    """Return the entry of `table` for `start:end`, in a sentence of `sentence_length` tokens."""
    if end == sentence_length:
        return float(table.suffix_scores[start])
    return float(table.span_scores[start, end - start])
