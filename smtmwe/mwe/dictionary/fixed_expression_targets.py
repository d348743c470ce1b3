"""Selecting the translations of fixed expressions from the word links at their occurrences.

The translations of one expression whose content words have the same lemmas form a *family*, whose
members share their evidence.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.span_projection import AlignmentBounds
from smtmwe.alignment.word_alignment import WordAlignment, iterate_aligned_chunks
from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Float64Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    concatenate_ranges,
    count_ids,
    find_indices,
    find_run_offsets,
    pack_id_pairs,
    sum_segments,
)
from smtmwe.kernels.hashing import mix_hash
from smtmwe.mwe.dictionary.lexical_scores import extract_content_words
from smtmwe.mwe.match_array import MatchArray
from smtmwe.tagging.word_classes import ADP, OF, PUNCT, is_content_class
from smtmwe.text.tokenized_corpus import Bitext, SpanArray, TokenizedCorpus

_TOKENS_PER_CHUNK = 1 << 20
_MAX_TRANSLATION_LENGTH = 8
_MIN_FAMILY_COUNT = 3
_MIN_FAMILY_FRACTION = 0.08
"""The fraction of its expression's occurrences that a family must translate."""
_MIN_LONGER_FAMILY_RATIO = 0.5
"""A family is dropped for one that has one more word and at least this ratio of its count."""
_SECONDARY_FAMILY_FACTOR = 0.8
"""The discount for all but the most frequent family of an expression."""
_MIN_VARIANT_COUNT = 3
"""The count that a pair of surface forms needs, unless it is the most frequent in its family."""
_MIN_SINGLETON_FAMILY_COUNT = 4
"""A pair of surface forms that occurs once needs a family with this count."""


class LemmatizedCorpusSide(NamedTuple):
    """One side of a parallel corpus. All three fields have the same number of tokens."""

    text: TokenizedCorpus
    lemmatized_text: TokenizedCorpus
    word_classes: Int32Array


class FixedExpressionPairs(NamedTuple):
    """Pairs of phrases. Each has one row in every field."""

    source: SpanArray
    """The source side of one occurrence of the pair."""
    target: SpanArray
    """The target side of the same occurrence."""
    scores: Float64Array
    counts: Int64Array
    """Counts in the corpus, extrapolated from a sample of the occurrences."""


class _SpanProjections(NamedTuple):
    """The target spans that translate source spans. Each has one element in every array."""

    source_rows: Int64Array
    target_starts: Array
    target_lengths: Array
    is_consistent: BoolArray
    """Whether the pair is consistent with all links, not only those between content words."""
    follows_unaligned_preposition: BoolArray


class _TranslationFamilies(NamedTuple):
    family_ids: Int32Array
    """The family of each translation. The other arrays have one element for each family."""
    counts: Int64Array
    scores: Float64Array
    is_accepted: BoolArray


def select_fixed_expression_translations(
    source: LemmatizedCorpusSide,
    target: LemmatizedCorpusSide,
    alignment: WordAlignment,
    spans: SpanArray,
    corpus_counts: Int64Array,
) -> FixedExpressionPairs:
    """Pair the surface forms of fixed expressions with their translations.

    Args:
        source: The source side of the corpus.
        target: The target side of the corpus.
        alignment: The word alignment of the two sides.
        spans: A sample of the expressions' occurrences in `source.lemmatized_text`.
        corpus_counts: For each of `spans`, the count of its expression in the entire corpus.

    Returns:
        Each surface form of an expression, with the form that a family most often has for it.
    """
    expression_ids = _assign_phrase_ids(spans)
    sample_counts = np.bincount(expression_ids)
    projections = _project_spans(source, target, alignment, spans)
    rows = projections.source_rows

    edge_classes = source.word_classes[[spans.starts, spans.starts + spans.lengths - 1]]
    is_nominal = is_content_class(edge_classes).all(axis=0)
    translations = _prepend_prepositions(
        target.text.create_spans(projections.target_starts, projections.target_lengths),
        expression_ids[rows],
        can_extend=projections.follows_unaligned_preposition & ~is_nominal[rows],
    )
    families = _score_families(target, translations, expression_ids[rows], sample_counts)

    is_usable = families.is_accepted[families.family_ids] & projections.is_consistent
    rows = rows[is_usable]
    family_ids = families.family_ids[is_usable]
    source_forms = source.text.create_spans(spans.starts[rows], spans.lengths[rows])
    target_forms = translations.select_spans(is_usable)
    examples, pair_counts = _select_surface_pairs(
        source_forms, target_forms, family_ids, families.counts
    )
    example_rows = rows[examples]
    estimated_counts = (
        pair_counts * corpus_counts[example_rows] / sample_counts[expression_ids[example_rows]]
    )
    return FixedExpressionPairs(
        source=source_forms.select_spans(examples),
        target=target_forms.select_spans(examples),
        scores=families.scores[family_ids[examples]],
        counts=estimated_counts.round().astype(np.int64),
    )


def _project_spans(
    source: LemmatizedCorpusSide,
    target: LemmatizedCorpusSide,
    alignment: WordAlignment,
    spans: SpanArray,
) -> _SpanProjections:
    """Return the translations of those source `spans` that have one that consists of words."""
    chunk_projections = _iterate_chunk_projections(source, target, alignment, spans)
    projections = _SpanProjections(*map(np.concatenate, zip(*chunk_projections, strict=True)))
    token_indices = concatenate_ranges(projections.target_starts, projections.target_lengths)
    is_nonword = target.word_classes[token_indices] >= PUNCT
    has_only_words = sum_segments(is_nonword, compute_offsets(projections.target_lengths)) == 0
    return _SpanProjections(*(column[has_only_words] for column in projections))


def _iterate_chunk_projections(
    source: LemmatizedCorpusSide,
    target: LemmatizedCorpusSide,
    alignment: WordAlignment,
    spans: SpanArray,
) -> Iterator[_SpanProjections]:
    """Project each chunk's `spans` through all links, then the rest through content-word links."""
    bitext = Bitext(source.text, target.text)
    aligned_chunks = iterate_aligned_chunks(bitext, alignment, _TOKENS_PER_CHUNK)
    for first_sentence, chunk, chunk_alignment in aligned_chunks:
        source_start = source.text.offsets[first_sentence]
        source_end = source_start + len(chunk.source.word_ids)
        target_start = target.text.offsets[first_sentence]
        target_end = target_start + len(chunk.target.word_ids)
        source_classes = source.word_classes[source_start:source_end]
        target_classes = target.word_classes[target_start:target_end]

        source_tokens, target_tokens = chunk_alignment.to_corpus_positions(chunk)
        is_content_link = is_content_class(source_classes[source_tokens])
        is_content_link &= is_content_class(target_classes[target_tokens])
        is_unaligned_preposition = np.isin(target_classes, (ADP, OF))
        is_unaligned_preposition[target_tokens] = False
        is_unaligned_preposition &= ~chunk.target.compute_sentence_end_mask()
        follows_unaligned_preposition = np.roll(is_unaligned_preposition, 1)

        pending_rows = np.flatnonzero((spans.starts >= source_start) & (spans.starts < source_end))
        for uses_all_links in (True, False):
            links = slice(None) if uses_all_links else is_content_link
            bounds = AlignmentBounds.from_positions(
                source_tokens[links], target_tokens[links], chunk
            )
            pending_spans = chunk.source.create_spans(
                spans.starts[pending_rows] - source_start, spans.lengths[pending_rows]
            )
            projected_indices, target_spans = bounds.project_spans(
                pending_spans, chunk.target, _MAX_TRANSLATION_LENGTH
            )
            yield _SpanProjections(
                source_rows=pending_rows[projected_indices],
                target_starts=target_spans.starts + target_start,
                target_lengths=target_spans.lengths,
                is_consistent=np.full(len(projected_indices), uses_all_links),
                follows_unaligned_preposition=follows_unaligned_preposition[target_spans.starts],
            )
            pending_rows = np.delete(pending_rows, projected_indices)


def _prepend_prepositions(
    translations: SpanArray, expression_ids: Int32Array, can_extend: BoolArray
) -> SpanArray:
    """Extend `translations` by a preposition that mostly precedes them, as in `en lugar de`.

    `can_extend` marks those whose previous token is an unaligned preposition that may be added.
    """
    pair_ids, _ = assign_unique_ids(pack_id_pairs(expression_ids, _assign_phrase_ids(translations)))
    previous_word_ids = translations.word_ids[translations.starts - 1]
    extended_ids, _ = assign_unique_ids(pack_id_pairs(pair_ids, previous_word_ids))
    extended_counts = np.bincount(extended_ids, can_extend)[extended_ids]
    is_extended = can_extend & (extended_counts > np.bincount(pair_ids)[pair_ids] / 2)
    return replace(
        translations,
        starts=translations.starts - is_extended,
        lengths=translations.lengths + is_extended,
    )


def _score_families(
    target: LemmatizedCorpusSide,
    translations: SpanArray,
    expression_ids: Int32Array,
    sample_counts: Int64Array,
) -> _TranslationFamilies:
    """Group `translations` into families, and score each by how consistently it is used.

    `expression_ids` says which expression each translates, and `sample_counts` how many
    occurrences of each expression were sampled.
    """
    matches = MatchArray.from_spans(translations.starts, translations.lengths, pattern_id=0)
    content_lemmas = extract_content_words(target.lemmatized_text, target.word_classes, matches)
    family_ids, first_rows = assign_unique_ids(
        pack_id_pairs(expression_ids, _assign_phrase_ids(content_lemmas.to_spans()))
    )
    counts = count_ids(family_ids, len(first_rows))
    family_expression_ids = expression_ids[first_rows]
    fractions = counts / sample_counts[family_expression_ids]
    is_accepted = (counts >= _MIN_FAMILY_COUNT) & (fractions >= _MIN_FAMILY_FRACTION)
    is_accepted &= ~_mark_truncated_families(
        content_lemmas.select_sentences(first_rows), family_expression_ids, counts
    )

    max_counts = np.zeros(len(sample_counts), np.int64)
    np.maximum.at(max_counts, family_expression_ids, counts * is_accepted)
    scores = (0.65 + 0.35 * np.sqrt(fractions)) * counts / (counts + 0.4)
    scores *= np.where(counts == max_counts[family_expression_ids], 1, _SECONDARY_FAMILY_FACTOR)
    return _TranslationFamilies(family_ids, counts, scores, is_accepted)


def _mark_truncated_families(
    content_lemmas: TokenizedCorpus, expression_ids: Int32Array, counts: Int64Array
) -> BoolArray:
    """Return whether each family is a frequent one of its expression, less its first or last word.

    Every argument has one row for each family.
    """
    word_keys = np.arange(len(content_lemmas.vocabulary))
    family_keys = mix_hash(content_lemmas.to_spans().compute_hashes(word_keys), expression_ids)
    multiword_rows = np.flatnonzero(content_lemmas.lengths > 1)
    max_longer_counts = np.zeros(len(content_lemmas) + 1)  # The last element collects MISSING.
    for start_offset in (0, 1):
        truncations = content_lemmas.create_spans(
            content_lemmas.offsets[multiword_rows] + start_offset,
            content_lemmas.lengths[multiword_rows] - 1,
        )
        query_keys = mix_hash(truncations.compute_hashes(word_keys), expression_ids[multiword_rows])
        truncated_rows = find_indices(family_keys, query_keys)
        np.maximum.at(max_longer_counts, truncated_rows, counts[multiword_rows])
    return max_longer_counts[:-1] >= np.maximum(
        _MIN_LONGER_FAMILY_RATIO * counts, _MIN_FAMILY_COUNT
    )


def _select_surface_pairs(
    source_forms: SpanArray,
    target_forms: SpanArray,
    family_ids: Int32Array,
    family_counts: Int64Array,
) -> tuple[Int64Array, Int64Array]:
    """Select the most frequent target form for each source form in each family, unless it is rare.

    The first three arguments have one row for each occurrence. Return the row of one occurrence of
    each selected pair of forms, and the pair's count.
    """
    group_ids, _ = assign_unique_ids(pack_id_pairs(family_ids, _assign_phrase_ids(source_forms)))
    pair_ids, first_rows = assign_unique_ids(
        pack_id_pairs(group_ids, _assign_phrase_ids(target_forms))
    )
    pair_counts = np.bincount(pair_ids)
    pair_family_ids = family_ids[first_rows]

    best_pairs = _find_group_maxima(group_ids[first_rows], pair_counts)
    best_counts = pair_counts[best_pairs]
    is_best_in_family = np.isin(best_pairs, _find_group_maxima(pair_family_ids, pair_counts))
    has_frequent_family = family_counts[pair_family_ids[best_pairs]] >= _MIN_SINGLETON_FAMILY_COUNT
    is_retained = (best_counts >= _MIN_VARIANT_COUNT) | is_best_in_family
    is_retained &= (best_counts > 1) | has_frequent_family
    return first_rows[best_pairs[is_retained]], best_counts[is_retained]


def _assign_phrase_ids(phrases: SpanArray) -> Int32Array:
    """Return an ID for each of `phrases`, which is equal for equal words."""
    phrase_ids, _ = assign_unique_ids(phrases.compute_hashes(np.arange(len(phrases.vocabulary))))
    return phrase_ids


def _find_group_maxima(group_ids: Int32Array, counts: Int64Array) -> Int64Array:
    """Return the index of the largest of `counts` in each group."""
    order = np.lexsort((-counts, group_ids))
    return order[find_run_offsets(group_ids[order])[:-1]]
