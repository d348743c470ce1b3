"""Pairs of spans that are consistent with a word alignment (Koehn, Och and Marcu 2003).

A source span and a target span are consistent if at least one link joins them, and no link joins
either of them to a token outside the other. Positions in this module are indices into the
`word_ids` of a whole corpus, not into a sentence.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import Int32Array, Int64Array, RecordArray
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.text.tokenized_corpus import Bitext, SpanArray, TokenizedCorpus

UNALIGNED_MIN_POSITION = np.iinfo(np.int32).max
UNALIGNED_MAX_POSITION = -1

SPAN_PAIR_DTYPE = np.dtype(
    [
        ("sentence", "i4"),
        ("source", "i4"),
        ("target", "i4"),
        ("source_length", "i2"),
        ("target_length", "i2"),
    ]
)
"""A sentence index, the start positions of the two spans, and their lengths in tokens."""


class TokenLinkBounds(NamedTuple):
    """For each token of one side: the first and the last position that it is linked to.

    An unaligned token has UNALIGNED_MIN_POSITION and UNALIGNED_MAX_POSITION, which never change a
    running minimum or maximum.
    """

    min_positions: Int32Array
    max_positions: Int32Array


class AlignmentBounds(NamedTuple):
    """The link bounds of every source and target token, and the sentence offsets of both sides."""

    source_to_target: TokenLinkBounds
    target_to_source: TokenLinkBounds
    source_offsets: Int64Array
    target_offsets: Int64Array

    @classmethod
    def from_positions(
        cls, source_positions: Int64Array, target_positions: Int64Array, bitext: Bitext
    ) -> AlignmentBounds:
        """Return the bounds of the links `source_positions[i]`-`target_positions[i]` of `bitext`.

        The links may be any subset of those that `WordAlignment.to_corpus_positions` returns.
        """
        link_sources = source_positions.astype(np.int32)
        link_targets = target_positions.astype(np.int32)
        return cls(
            source_to_target=_compute_token_bounds(bitext.source, link_sources, link_targets),
            target_to_source=_compute_token_bounds(bitext.target, link_targets, link_sources),
            source_offsets=bitext.source.offsets,
            target_offsets=bitext.target.offsets,
        )

    def project_spans(
        self, spans: SpanArray, target: TokenizedCorpus, max_length: int
    ) -> tuple[Int64Array, SpanArray]:
        """Find the smallest consistent span of `target` for each of the source `spans`.

        Returns:
            The indices of the `spans` that have such a span of at most `max_length` tokens, and
            those target spans in the same order.
        """
        target_starts = np.empty(len(spans), np.int32)
        target_lengths = np.zeros(len(spans), np.int32)
        _project_spans(self, spans.starts, spans.lengths, max_length, target_starts, target_lengths)
        rows = np.flatnonzero(target_lengths)
        return rows, target.create_spans(target_starts[rows], target_lengths[rows])


def compute_link_bounds(bitext: Bitext, alignment: WordAlignment) -> AlignmentBounds:
    """Return the bounds of all links in `alignment`, which is the word alignment of `bitext`."""
    source_positions, target_positions = alignment.to_corpus_positions(bitext)
    return AlignmentBounds.from_positions(source_positions, target_positions, bitext)


def extract_span_pairs(bounds: AlignmentBounds, max_length: int) -> RecordArray:
    """Return every span pair that is consistent with `bounds`, as SPAN_PAIR_DTYPE records.

    Each span has at most `max_length` tokens, and may start or end with unaligned tokens.
    """
    pair_count = _fill_span_pairs(bounds, max_length, np.empty(0, SPAN_PAIR_DTYPE))
    span_pairs = np.empty(pair_count, SPAN_PAIR_DTYPE)
    _fill_span_pairs(bounds, max_length, span_pairs)
    return span_pairs


def _compute_token_bounds(
    corpus: TokenizedCorpus, positions: Int32Array, linked_positions: Int32Array
) -> TokenLinkBounds:
    """Return the bounds for `corpus`, whose token `positions[i]` links to `linked_positions[i]`."""
    min_positions = np.full(len(corpus.word_ids), UNALIGNED_MIN_POSITION, np.int32)
    max_positions = np.full(len(corpus.word_ids), UNALIGNED_MAX_POSITION, np.int32)
    np.minimum.at(min_positions, positions, linked_positions)
    np.maximum.at(max_positions, positions, linked_positions)
    return TokenLinkBounds(min_positions, max_positions)


@compile_inline
def _extend_projection(
    bounds: AlignmentBounds, source_position: int, target_first: int, target_last: int
) -> tuple[int, int]:
    """Return the inclusive target range, widened to cover the links of `source_position`."""
    return (
        min(target_first, bounds.source_to_target.min_positions[source_position]),
        max(target_last, bounds.source_to_target.max_positions[source_position]),
    )


@compile_inline
def _is_consistent(
    bounds: AlignmentBounds,
    source_start: int,
    source_end: int,
    target_first: int,
    target_last: int,
    max_length: int,
) -> bool:
    """Return whether a projection has 1 to `max_length` tokens, and no link out of the source span.

    `source_end` is exclusive, and `target_last` is inclusive.
    """
    if not 0 <= target_last - target_first < max_length:
        return False
    target_bounds = bounds.target_to_source
    for position in range(target_first, target_last + 1):
        if (
            target_bounds.min_positions[position] < source_start
            or target_bounds.max_positions[position] >= source_end
        ):
            return False
    return True


@kernel
def _project_spans(
    bounds: AlignmentBounds,
    source_starts: Int32Array,
    source_lengths: Int32Array,
    max_length: int,
    target_starts: Int32Array,
    target_lengths: Int32Array,
) -> None:
    """Set `target_starts` and `target_lengths` for each span with a consistent projection."""
    for span_index, source_start in enumerate(source_starts):
        source_end = source_start + source_lengths[span_index]
        target_first = UNALIGNED_MIN_POSITION
        target_last = UNALIGNED_MAX_POSITION
        for source_position in range(source_start, source_end):
            target_first, target_last = _extend_projection(
                bounds, source_position, target_first, target_last
            )
        if _is_consistent(bounds, source_start, source_end, target_first, target_last, max_length):
            target_starts[span_index] = target_first
            target_lengths[span_index] = target_last + 1 - target_first


@kernel
def _fill_span_pairs(bounds: AlignmentBounds, max_length: int, span_pairs: RecordArray) -> int:
    """Write as many consistent pairs as fit into `span_pairs`, and return their total count."""
    target_max_positions = bounds.target_to_source.max_positions
    pair_count = 0
    for sentence_index in range(len(bounds.source_offsets) - 1):
        source_sentence_end = bounds.source_offsets[sentence_index + 1]
        target_sentence_start = bounds.target_offsets[sentence_index]
        target_sentence_end = bounds.target_offsets[sentence_index + 1]
        for source_start in range(bounds.source_offsets[sentence_index], source_sentence_end):
            target_first = UNALIGNED_MIN_POSITION
            target_last = UNALIGNED_MAX_POSITION
            max_source_end = min(source_start + max_length, source_sentence_end)
            for source_end in range(source_start + 1, max_source_end + 1):
                target_first, target_last = _extend_projection(
                    bounds, source_end - 1, target_first, target_last
                )
                if not _is_consistent(
                    bounds, source_start, source_end, target_first, target_last, max_length
                ):
                    continue
                # The target span may grow over unaligned tokens, to the left and to the right.
                left_stop = max(target_last - max_length, target_sentence_start - 1)
                for left in range(target_first, left_stop, -1):
                    if left < target_first and target_max_positions[left] >= 0:
                        break
                    for right in range(target_last, min(left + max_length, target_sentence_end)):
                        if right > target_last and target_max_positions[right] >= 0:
                            break
                        if pair_count < len(span_pairs):
                            span_pair = span_pairs[pair_count]
                            span_pair.sentence = sentence_index
                            span_pair.source = source_start
                            span_pair.target = left
                            span_pair.source_length = source_end - source_start
                            span_pair.target_length = right + 1 - left
                        pair_count += 1
    return pair_count
