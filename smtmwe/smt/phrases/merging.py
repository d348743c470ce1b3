"""Combines phrase tables: intersection, union, fill-up, and transfer of reordering scores."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from smtmwe.kernels.arrays import MISSING, Array, Float32Array, Int64Array, count_ids, find_indices
from smtmwe.kernels.parallel import stream_in_parallel
from smtmwe.smt.phrases.chunks import (
    TableColumns,
    get_table_columns,
    iterate_row_chunks,
    rebuild_table,
)
from smtmwe.smt.phrases.table import ORIENTATION_COUNT, REORDERING_SCORE_COUNT, PhraseTable

_MAX_FLOOR_PROBABILITY = 0.01


def compute_average_reordering_scores(table: PhraseTable) -> Float32Array:
    """Return the log of each orientation's mean probability over the pairs of `table`.

    The mean includes one extra pair with a uniform distribution.
    """
    # The extra last bin counts MISSING, which is -1.
    pair_counts = count_ids(table.reordering_indices, len(table.reordering_log_probs) + 1)[:-1]
    probability_sums = (pair_counts[:, None] * np.exp(table.reordering_log_probs)).sum(axis=0)
    uniform_probabilities = np.full(REORDERING_SCORE_COUNT, 1 / ORIENTATION_COUNT)
    means = (probability_sums + uniform_probabilities) / (pair_counts.sum() + 1)
    scores: Float32Array = np.log(means).astype(np.float32)
    return scores


def copy_reordering_scores(
    table: PhraseTable, reordering_table: PhraseTable, default_scores: Array
) -> PhraseTable:
    """Return `table` with each pair's reordering scores from `reordering_table`.

    A pair that has none there gets the REORDERING_SCORE_COUNT `default_scores`.
    """
    matching_rows = reordering_table.find_matching_rows(table)
    has_match = matching_rows != MISSING
    old_indices = np.full_like(matching_rows, MISSING)
    old_indices[has_match] = reordering_table.reordering_indices[matching_rows[has_match]]
    used_indices, new_indices = np.unique(old_indices, return_inverse=True)
    has_scores = used_indices != MISSING
    log_probs = np.tile(np.asarray(default_scores, np.float32), (len(used_indices), 1))
    log_probs[has_scores] = reordering_table.reordering_log_probs[used_indices[has_scores]]
    return replace(
        table, reordering_log_probs=log_probs, reordering_indices=new_indices.astype(np.int32)
    )


def intersect_tables(first: PhraseTable, second: PhraseTable) -> PhraseTable:
    """Return the pairs that are in `first` and `second`, with both scores, as Moses' "both"."""
    second_rows = second.find_matching_rows(first)
    is_shared = second_rows != MISSING
    intersection = first.select_rows(is_shared)
    scores = np.hstack([intersection.scores, second.scores[second_rows[is_shared]]])
    return replace(intersection, scores=scores)


def merge_with_floor_scores(first: PhraseTable, second: PhraseTable) -> PhraseTable:
    """Return the pairs that are in `first` or `second`, with the score columns of both.

    A table that lacks a pair contributes its floor scores.
    """
    first_floor = _compute_floor_scores(first)
    second_floor = _compute_floor_scores(second)

    def combine_scores(first_rows: Int64Array, second_rows: Int64Array) -> Float32Array:
        first_scores = _get_scores_or_default(first, first_rows, first_floor)
        second_scores = _get_scores_or_default(second, second_rows, second_floor)
        return np.hstack([first_scores, second_scores])

    return _merge_tables(first, second, combine_scores)


def _compute_floor_scores(table: PhraseTable) -> Float32Array:
    """Return the median of each score column, capped at the log of _MAX_FLOOR_PROBABILITY."""
    medians = [np.median(column) if len(column) else 0 for column in table.scores.T]
    floor: Float32Array = np.minimum(medians, np.log(_MAX_FLOOR_PROBABILITY)).astype(np.float32)
    return floor


def merge_with_fill_up(main_table: PhraseTable, fill_up_table: PhraseTable) -> PhraseTable:
    """Return `main_table` plus the pairs that only `fill_up_table` has (Bisazza et al. 2011).

    An added pair has its first score from `fill_up_table` in every column of `main_table`. One
    more column is 1 for all pairs of `fill_up_table`, and 0 for the others.
    """

    def combine_scores(main_rows: Int64Array, fill_up_rows: Int64Array) -> Float32Array:
        fill_up_scores = _get_scores_or_default(fill_up_table, fill_up_rows, 0)[:, :1]
        scores = _get_scores_or_default(main_table, main_rows, fill_up_scores)
        return np.column_stack([scores, fill_up_rows != MISSING])

    return _merge_tables(main_table, fill_up_table, combine_scores)


def _get_scores_or_default(
    table: PhraseTable, rows: Int64Array, default: Array | float
) -> Float32Array:
    """Return the scores of `rows`, with `default` where a row is MISSING."""
    is_present = rows != MISSING
    scores = np.empty((len(rows), table.scores.shape[1]), np.float32)
    scores[:] = default
    scores[is_present] = table.scores[rows[is_present]]
    return scores


def _merge_tables(
    first: PhraseTable,
    second: PhraseTable,
    combine_scores: Callable[[Int64Array, Int64Array], Float32Array],
) -> PhraseTable:
    """Return the union of two tables.

    `combine_scores` maps the pairs' rows in `first` and in `second`, or MISSING, to their scores.
    """

    def merge_chunk(chunk: tuple[Int64Array, ...]) -> TableColumns:
        first_rows, second_rows = chunk
        matches = find_indices(
            second.compute_pair_keys(second_rows), first.compute_pair_keys(first_rows)
        )
        first_columns = get_table_columns(first, first_rows)
        matching_second_rows = np.append(second_rows, MISSING)[matches]
        first_columns["scores"] = combine_scores(first_rows, matching_second_rows)

        added_rows = np.delete(second_rows, matches[matches != MISSING])
        added_columns = get_table_columns(second, added_rows)
        added_columns["scores"] = combine_scores(np.full(len(added_rows), MISSING), added_rows)
        _shift_column_indices(added_columns, first)

        source_keys = np.concatenate([first_columns["source_keys"], added_columns["source_keys"]])
        order = np.argsort(source_keys, kind="stable")
        return {
            name: np.concatenate([first_columns[name], added_columns[name]])[order]
            for name in first_columns
        }

    shared_storage = PhraseTable.concatenate_tables([_clear_rows(first), _clear_rows(second)])
    chunks = stream_in_parallel(merge_chunk, iterate_row_chunks(first, second))
    return rebuild_table(shared_storage, chunks, len(first) + len(second))


def _shift_column_indices(columns: TableColumns, preceding_table: PhraseTable) -> None:
    """Shift the indices in `columns` past the tokens and reordering rows of `preceding_table`."""
    columns["source_starts"] += len(preceding_table.sources.word_ids)
    columns["target_starts"] += len(preceding_table.targets.word_ids)
    reordering_indices = columns["reordering_indices"]
    reordering_indices[reordering_indices != MISSING] += len(preceding_table.reordering_log_probs)


def _clear_rows(table: PhraseTable) -> PhraseTable:
    """Return a table with the tokens and reordering scores of `table`, but no pairs."""
    return replace(table.select_rows(np.empty(0, np.int64)), scores=np.empty(0, np.float32))
