"""Looks up the translation options of each origin, before they are merged into one collection."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    assign_unique_ids,
    compute_offsets,
    concatenate_ranges,
    find_run_offsets,
    pack_id_pairs,
)
from smtmwe.smt.decoder.model import DecoderModel
from smtmwe.smt.decoder.term_constraints import apply_term_constraints, find_term_overlapping_spans
from smtmwe.smt.phrases.merging import copy_reordering_scores
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT, PhraseTable
from smtmwe.terms.inflection.lemma_table import SyntheticPhrases
from smtmwe.text.constraints import TermConstraint
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus


class OptionGroup(NamedTuple):
    """Option lists of one origin, and the source spans that they translate."""

    origin: int
    """The index of a decoding path, or a negative constant of `translation_options`."""
    span_starts: Array
    """Token indices in the batch."""
    span_lengths: Array
    span_list_indices: Array
    """Each span's option list within this group."""
    list_sizes: Array
    table_limit: int
    table: PhraseTable
    rows: Array
    """Each option's row in `table`, list after list."""
    bonuses: Array | float = 0.0
    """Added to each option's model score."""


def look_up_table_options(
    model: DecoderModel, source: TokenizedCorpus, is_excluded: BoolArray
) -> list[OptionGroup]:
    """Return one group for each path of `model`, with its phrases that occur in `source`.

    Spans that contain a token marked in `is_excluded` are skipped. All occurrences of a phrase
    share one option list.
    """
    spans = source.enumerate_spans(model.max_source_length)
    spans = spans.select_spans(_find_unmasked_spans(spans, is_excluded))
    span_keys = spans.compute_hashes()
    phrase_ids, first_spans = assign_unique_ids(span_keys)
    phrase_keys = span_keys[first_spans]
    is_single_word = spans.lengths[first_spans] == 1

    groups = []
    is_translatable = np.zeros(len(phrase_keys), np.bool_)
    for path_index, path in enumerate(model.decoding_paths):
        first_rows, row_counts = path.table.find_row_ranges(phrase_keys)
        has_list = row_counts > 0
        if path_index and path.is_backoff:
            has_list &= ~is_translatable & is_single_word
        is_translatable |= has_list
        phrase_list_indices = np.cumsum(has_list) - 1
        span_has_list = has_list[phrase_ids]
        groups.append(
            OptionGroup(
                origin=path_index,
                span_starts=spans.starts[span_has_list],
                span_lengths=spans.lengths[span_has_list],
                span_list_indices=phrase_list_indices[phrase_ids[span_has_list]],
                list_sizes=row_counts[has_list],
                table_limit=path.table_limit,
                table=path.table,
                rows=concatenate_ranges(first_rows[has_list], row_counts[has_list]),
            )
        )
    return groups


def look_up_constrained_options(
    model: DecoderModel, source: TokenizedCorpus, terms: Sequence[TermConstraint]
) -> list[OptionGroup]:
    """Return one group for each path of `model`, for the spans of `source` that overlap `terms`.

    Each span has its own option list, with the rows that its terms allow.
    """
    spans, span_overlaps = find_term_overlapping_spans(source, terms, model.max_source_length)
    groups = []
    for path_index, path in enumerate(model.decoding_paths):
        option_lists = apply_term_constraints(path.table, spans, span_overlaps)
        sizes = np.array([len(option_list.rows) for option_list in option_lists], np.int64)
        has_options = sizes > 0
        groups.append(
            OptionGroup(
                origin=path_index,
                span_starts=spans.starts[has_options],
                span_lengths=spans.lengths[has_options],
                span_list_indices=np.arange(np.count_nonzero(has_options)),
                list_sizes=sizes[has_options],
                table_limit=path.table_limit,
                table=path.table,
                rows=np.concatenate([option_list.rows for option_list in option_lists]),
                bonuses=np.concatenate([option_list.bonuses for option_list in option_lists]),
            )
        )
    return groups


def create_synthetic_options(
    model: DecoderModel, phrases: SyntheticPhrases, is_excluded: BoolArray
) -> OptionGroup:
    """Return `phrases` as options of the last path of `model`, with one list for each span.

    Spans that contain a token marked in `is_excluded` are skipped.
    """
    path_index = len(model.decoding_paths) - 1
    retained = np.flatnonzero(_find_unmasked_spans(phrases.spans, is_excluded))
    spans = phrases.spans.select_spans(retained)
    targets = phrases.targets.to_spans().select_spans(retained)
    group = create_single_option_lists(model, path_index, spans, targets, phrases.scores[retained])
    list_offsets = find_run_offsets(pack_id_pairs(spans.starts, spans.lengths))
    distinct_spans = spans.select_spans(list_offsets[:-1])
    return group._replace(
        span_starts=distinct_spans.starts,
        span_lengths=distinct_spans.lengths,
        span_list_indices=np.arange(len(distinct_spans)),
        list_sizes=np.diff(list_offsets),
        table_limit=model.decoding_paths[path_index].table_limit,
        bonuses=phrases.bonuses[retained],
    )


def create_single_option_lists(
    model: DecoderModel, origin: int, spans: SpanArray, targets: SpanArray, scores: Array
) -> OptionGroup:
    """Return a group of `origin` that has a list of one option for each of `spans`.

    `targets` and `scores` have one row for each span. Reordering scores come from `model`.
    """
    table = PhraseTable.from_phrases(spans, targets, scores)
    if model.reordering_table is not None and len(table):
        default_scores = np.broadcast_to(model.default_reordering_scores, REORDERING_SCORE_COUNT)
        table = copy_reordering_scores(table, model.reordering_table, default_scores)
    # The table is sorted by source key. The inverse permutation gives each span's row.
    table_order = np.argsort(spans.compute_hashes(), kind="stable")
    return OptionGroup(
        origin=origin,
        span_starts=spans.starts,
        span_lengths=spans.lengths,
        span_list_indices=np.arange(len(spans)),
        list_sizes=np.ones(len(spans), np.int64),
        table_limit=0,
        table=table,
        rows=np.argsort(table_order),
    )


def _find_unmasked_spans(spans: SpanArray, token_mask: BoolArray) -> BoolArray:
    """Return for each of `spans` whether `token_mask` is false for all of its tokens."""
    masked_counts = compute_offsets(token_mask)
    return masked_counts[spans.starts + spans.lengths] == masked_counts[spans.starts]
