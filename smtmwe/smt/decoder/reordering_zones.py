"""Reordering zones, as in Moses: source spans whose translation must be contiguous.

Once a hypothesis has entered a zone, it must complete the zone before it translates any word
outside. One phrase may still cross the zone's boundary, when entering or when leaving.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Int32Array, RecordArray
from smtmwe.kernels.decorators import compile_inline
from smtmwe.text.constraints import TokenSpan
from smtmwe.text.tokenized_corpus import TokenizedCorpus

COVERAGE_BIT_COUNT = 63
"""The usable bits of a hypothesis' `coverage`, which is a signed int64."""
_NO_ZONE = -1
_ZONE_DTYPE = np.dtype([("start", "i4"), ("end", "i4"), ("parent_index", "i4")], align=True)


class ReorderingZones(NamedTuple):
    """The zones of a batch of sentences, as a forest of nested spans."""

    spans: RecordArray
    """Each zone's positions within its sentence, and the index of the enclosing zone."""
    innermost_zone_indices: Int32Array
    """For each token of the batch: the smallest zone that contains it, or _NO_ZONE."""

    @classmethod
    def from_spans(
        cls, source: TokenizedCorpus, spans: Sequence[TokenSpan], term_continuation_mask: BoolArray
    ) -> ReorderingZones:
        """Return a zone for each of `spans` that has more than one token of `source`.

        A span is skipped if its boundary splits a forced term. `term_continuation_mask` marks all
        tokens of such terms but the first.
        """
        zones = []
        innermost_zone_indices = np.full(len(source.word_ids), _NO_ZONE, np.int32)
        splits_term = np.append(term_continuation_mask, False)
        # Longest first, so that a zone is added before those that it encloses.
        for span in sorted(set(spans), key=lambda span: span.start - span.end):
            start_token = source.offsets[span.sentence_index] + span.start
            end_token = source.offsets[span.sentence_index] + span.end
            if span.end - span.start <= 1 or splits_term[start_token] or splits_term[end_token]:
                continue
            parent_index = innermost_zone_indices[start_token]
            zones.append((span.start, span.end, parent_index))
            innermost_zone_indices[start_token:end_token] = len(zones) - 1
        return cls(np.array(zones, _ZONE_DTYPE), innermost_zone_indices)


@compile_inline
def _count_uncovered_words(zone: RecordArray, hypothesis: RecordArray, start: int, end: int) -> int:
    """Count the words of `zone` that are uncovered after extending `hypothesis` by `start:end`."""
    first_uncovered = hypothesis.first_uncovered
    first_position = max(zone.start, first_uncovered)
    overlap_length = max(min(zone.end, end) - max(zone.start, start), 0)
    uncovered_count = max(zone.end - first_position, 0) - overlap_length
    for position in range(first_position, min(zone.end, first_uncovered + COVERAGE_BIT_COUNT)):
        uncovered_count -= hypothesis.coverage >> (position - first_uncovered) & 1
    return int(uncovered_count)


@compile_inline
def _is_inside_or_completing(
    zones: ReorderingZones, zone_index: int, hypothesis: RecordArray, start: int, end: int
) -> bool:
    """Return whether `start:end` lies inside, or completes, a zone and each of its ancestors."""
    while zone_index != _NO_ZONE:
        zone = zones.spans[zone_index]
        is_inside = zone.start <= start and end <= zone.end
        if not is_inside and _count_uncovered_words(zone, hypothesis, start, end):
            return False
        zone_index = zone.parent_index
    return True


@compile_inline
def _can_complete_zones(
    zones: ReorderingZones,
    zone_index: int,
    hypothesis: RecordArray,
    start: int,
    distortion_limit: int,
) -> bool:
    """Return whether `distortion_limit` allows completing a zone and its ancestors from `start`."""
    first_uncovered = hypothesis.first_uncovered
    while zone_index != _NO_ZONE and start != first_uncovered:
        zone = zones.spans[zone_index]
        if first_uncovered < zone.start and zone.end > first_uncovered + distortion_limit:
            return False
        zone_index = zone.parent_index
    return True


@compile_inline
def is_allowed_by_zones(
    zones: ReorderingZones,
    first_token: int,
    hypothesis: RecordArray,
    start: int,
    end: int,
    distortion_limit: int,
) -> bool:
    """Return whether `zones` allow extending `hypothesis` by the source span `start:end`.

    `first_token` is the sentence's offset in the batch. An extension is also rejected if it
    enters a zone that could not be completed within `distortion_limit`.
    """
    if not len(zones.spans):
        return True
    innermost_zones = zones.innermost_zone_indices
    if hypothesis.end:  # The empty hypothesis has no open zone.
        # Every open zone contains the first or the last word of the previous phrase.
        for token in (first_token + hypothesis.start, first_token + hypothesis.end - 1):
            if not _is_inside_or_completing(zones, innermost_zones[token], hypothesis, start, end):
                return False
    left_zone = innermost_zones[first_token + start]
    right_zone = innermost_zones[first_token + end - 1]
    # A phrase that left two zones open would be a dead end, because each excludes the other.
    if not (
        _is_inside_or_completing(zones, left_zone, hypothesis, start, end)
        or _is_inside_or_completing(zones, right_zone, hypothesis, start, end)
    ):
        return False
    if not _can_complete_zones(zones, left_zone, hypothesis, start, distortion_limit):
        return False
    return _can_complete_zones(zones, right_zone, hypothesis, start, distortion_limit)
