"""Projecting the markup pairs of a sentence onto its translation, by word alignment."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.kernels.arrays import Float32Array, Float64Array
from smtmwe.text.case import stem_word
from smtmwe.text.inline_codes import TAG_KIND
from smtmwe.translation.masking.engine_pairs import extract_engine_pairs
from smtmwe.translation.masking.markup import BRACKET_KIND
from smtmwe.translation.masking.placeholder_projection import project_placeholders
from smtmwe.translation.masking.token_markup import (
    MarkupSpan,
    ProjectedMarkup,
    SourceMarkup,
    TargetToken,
)

STEM_LETTER_COUNT = 5
"""The length of the stems by which a word is recognized in the isolated translation of a span."""

_NULL_ALIGNMENT_SCORE = 0.03
"""The association that a target word has with no source word at all."""
_PLACEHOLDER_WEIGHT = 1000.0
"""The inclusion score of a placeholder, which must stay on its side of every pair."""
_ENGINE_DELIMITER_BONUS = 0.75
"""What the edge of a span gains where the engine wrote a delimiter of the same kind."""
_MIN_SPELLING_SIMILARITY_PERCENT = 65
_FULL_WIDTH_OPENING_BRACKETS = "（【"

WordPairScorer = Callable[[Sequence[str], Sequence[str]], Float32Array]
"""Given source words and target words, returns their association scores: (source, target)."""


def project_markup(
    source: SourceMarkup,
    tokens: list[TargetToken],
    score_words: WordPairScorer,
    isolated_span_stems: Sequence[Collection[str]] = (),
) -> ProjectedMarkup | None:
    """Locate the placeholders and pairs of `source` in `tokens`, which translate it.

    Args:
        source: The source tokens with their markup.
        tokens: The engine's translation, with the source span of each token's phrase.
        score_words: Aligns the words within a phrase.
        isolated_span_stems: For each pair, the stems of the translation of its text alone. Empty
            if those are unknown.

    Returns:
        The translation with its markup, or None if a placeholder or a pair has no valid position.
    """
    tokens_with_placeholders = project_placeholders(source.placeholders, tokens)
    if tokens_with_placeholders is None:
        return None
    engine_markup = extract_engine_pairs(source, tokens_with_placeholders)
    tokens = engine_markup.tokens
    engine_spans = engine_markup.markup_spans

    @cache
    def score_phrase(start: int, end: int) -> Float32Array:
        target_words = [
            token.text for token in tokens if (token.source_start, token.source_end) == (start, end)
        ]
        return score_words(source.tokens[start:end], target_words)

    spans: list[MarkupSpan] = []
    for span_index, source_span in enumerate(source.markup_spans):
        stems = isolated_span_stems[span_index] if isolated_span_stems else ()
        inclusion_scores = _compute_inclusion_scores(source_span, tokens, score_phrase, stems)
        similar_spans = [
            span
            for span in engine_spans
            if span.pair.kind == source_span.pair.kind and span.pair.opening != "<"
        ]
        span = _project_span(source, source_span, inclusion_scores, spans, similar_spans)
        if span is None or not _has_same_placeholders(source, source_span, tokens, span):
            return None
        if replaced_span := _find_overlapping_span(similar_spans, span):
            engine_spans = [other for other in engine_spans if other is not replaced_span]
            pair = replaced_span.pair
            if pair.kind == BRACKET_KIND and pair.opening in _FULL_WIDTH_OPENING_BRACKETS:
                span = span._replace(pair=pair)
        spans.append(span)
    for engine_span in engine_spans:
        if not any(_are_conflicting(span, engine_span) for span in spans):
            spans.append(engine_span)
    return ProjectedMarkup(tokens, sorted(spans, key=lambda span: (span.start, -span.end)))


def is_source_order_preserved(source: SourceMarkup, target: ProjectedMarkup) -> bool:
    """Return whether the placeholders and opening tags of `target` are in the order of `source`."""
    # Half a position is added, so that a placeholder follows a tag that opens at its token.
    positions = [
        (index + 0.5, source.token_char_offsets[token.placeholder_source_index] + 0.5)
        for index, token in enumerate(target.tokens)
        if token.placeholder_source_index is not None
    ]
    positions += [
        (span.start, span.pair.start) for span in target.markup_spans if span.pair.kind == TAG_KIND
    ]
    source_offsets = [source_offset for _, source_offset in sorted(positions)]
    return all(left <= right for left, right in pairwise(source_offsets))


def score_word_pairs(
    word_associations: WordAssociationTable | None,
    source_words: Sequence[str],
    target_words: Sequence[str],
) -> Float32Array:
    """Return the association of each of `source_words` (rows) with each of `target_words`.

    It combines the corpus statistics in `word_associations`, similarity of spelling and, with a
    small weight, similarity of relative position.
    """
    from rapidfuzz.process import cdist

    spelling_percentages = cdist(
        [stem_word(word, 0) for word in source_words],
        [stem_word(word, 0) for word in target_words],
        score_cutoff=_MIN_SPELLING_SIMILARITY_PERCENT,
    )
    scores: Float32Array = (spelling_percentages / 100) ** 2
    if word_associations:
        scores += word_associations.get_score_matrix(source_words, target_words)
    source_positions = (np.arange(len(source_words)) + 0.5) / len(source_words)
    target_positions = (np.arange(len(target_words)) + 0.5) / len(target_words)
    distances = np.abs(source_positions[:, None] - target_positions)
    proximities = np.exp(-4 * distances * min(len(source_words), 3))
    weighted_scores = scores * (0.7 + 0.3 * proximities)
    return (weighted_scores + _NULL_ALIGNMENT_SCORE / 3 * proximities).astype(np.float32)


def _compute_inclusion_scores(
    source_span: MarkupSpan,
    tokens: list[TargetToken],
    score_phrase: Callable[[int, int], Float32Array],
    isolated_stems: Collection[str],
) -> Float64Array:
    """Score each word from -1 to 1 by the evidence that it translates a word in `source_span`."""
    scores = np.empty(len(tokens))
    phrase_lengths = Counter((token.source_start, token.source_end) for token in tokens)
    visited_token_counts = Counter[tuple[int, int]]()
    for index, token in enumerate(tokens):
        start, end = token.source_start, token.source_end
        index_in_phrase = visited_token_counts[start, end]
        visited_token_counts[start, end] += 1
        if token.placeholder_source_index is not None:
            is_inside = source_span.start <= token.placeholder_source_index < source_span.end
            scores[index] = _PLACEHOLDER_WEIGHT if is_inside else -_PLACEHOLDER_WEIGHT
        elif source_span.start <= start and end <= source_span.end:
            # An unaligned word, such as an added article, is excluded at the edges of the span.
            is_unaligned = (
                not isolated_stems
                and phrase_lengths[start, end] > 1
                and score_phrase(start, end)[:, index_in_phrase].max() < _NULL_ALIGNMENT_SCORE
            )
            scores[index] = -_NULL_ALIGNMENT_SCORE if is_unaligned else 1
        elif not source_span.has_overlap(start, end):
            scores[index] = -1
        else:
            associations = score_phrase(start, end)[:, index_in_phrase]
            inner_rows = slice(max(source_span.start - start, 0), source_span.end - start)
            stem_bonus = int(stem_word(token.text, STEM_LETTER_COUNT) in isolated_stems)
            inside = associations[inner_rows].sum() + stem_bonus
            outside = associations.sum() + stem_bonus - inside
            margin = inside - outside - _NULL_ALIGNMENT_SCORE / 10
            scores[index] = margin / (inside + outside + _NULL_ALIGNMENT_SCORE)
    return scores


def _project_span(
    source: SourceMarkup,
    source_span: MarkupSpan,
    inclusion_scores: Float64Array,
    projected_spans: list[MarkupSpan],
    engine_spans: list[MarkupSpan],
) -> MarkupSpan | None:
    """Return the best target span that is nested as `source_span` is, or None if there is none.

    `projected_spans` are the projections of the source's spans before `source_span`.
    `inclusion_scores` is modified.
    """
    enclosing_spans = [
        span
        for span, earlier_source_span in zip(projected_spans, source.markup_spans, strict=False)
        if source_span.end <= earlier_source_span.end
    ]
    disjoint_spans = [span for span in projected_spans if span not in enclosing_spans]
    token_count = len(inclusion_scores)
    for span in disjoint_spans:
        inclusion_scores[span.start : span.end] = -_PLACEHOLDER_WEIGHT * token_count
    if enclosing_spans:
        min_start, max_end = enclosing_spans[-1].start, enclosing_spans[-1].end
    else:
        min_start, max_end = 0, token_count
    if min_start >= max_end:
        return None
    start, end = _find_maximum_subarray(inclusion_scores, min_start, max_end, engine_spans)
    if any(span.has_overlap(start, end) for span in disjoint_spans):
        return None
    return MarkupSpan(start, end, source_span.pair)


def _find_maximum_subarray(
    scores: Float64Array, min_start: int, max_end: int, engine_spans: list[MarkupSpan]
) -> tuple[int, int]:
    """Return the non-empty range within `min_start:max_end` that has the highest sum of `scores`.

    A range gains a bonus for each edge that it shares with one of `engine_spans`.
    """
    prefix_sums = np.append(0, np.cumsum(scores))
    start_scores = -prefix_sums
    end_scores = prefix_sums.copy()
    start_scores[[span.start for span in engine_spans]] += _ENGINE_DELIMITER_BONUS
    end_scores[[span.end for span in engine_spans]] += _ENGINE_DELIMITER_BONUS
    best_start_scores = np.maximum.accumulate(start_scores[min_start:max_end])
    totals = best_start_scores + end_scores[min_start + 1 : max_end + 1]
    end = min_start + 1 + int(totals.argmax())
    start = min_start + int(start_scores[min_start:end].argmax())
    return start, end


def _has_same_placeholders(
    source: SourceMarkup, source_span: MarkupSpan, tokens: list[TargetToken], span: MarkupSpan
) -> bool:
    source_indices = {
        index for index in source.placeholders if source_span.start <= index < source_span.end
    }
    enclosed_indices = {token.placeholder_source_index for token in tokens[span.start : span.end]}
    return enclosed_indices - {None} == source_indices


def _find_overlapping_span(candidates: list[MarkupSpan], span: MarkupSpan) -> MarkupSpan | None:
    return next((other for other in candidates if other.has_overlap(span.start, span.end)), None)


def _are_conflicting(span: MarkupSpan, engine_span: MarkupSpan) -> bool:
    """Whether `engine_span` crosses `span`, or repeats it as a quotation or a bracket."""
    if (span.start, span.end) == (engine_span.start, engine_span.end):
        return span.pair.kind != TAG_KIND
    return (
        span.start < engine_span.start < span.end < engine_span.end
        or engine_span.start < span.start < engine_span.end < span.end
    )
