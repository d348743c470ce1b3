"""Moses' text format for phrase and reordering tables: `source ||| target ||| scores`.

The file has probabilities, and `PhraseTable` has their natural logarithms.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import MISSING, Array, BoolArray
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT, PhraseTable, to_log_scores
from smtmwe.storage.files import AnyPath, iterate_file_blocks
from smtmwe.text.column_writer import create_number_column, create_phrase_column, render_columns
from smtmwe.text.number_format import parse_numbers
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

_FIELD_SEPARATOR = "|||"


class _ParsedTableBlock(NamedTuple):
    """The phrase pairs of one block of a table file."""

    sources: SpanArray
    targets: SpanArray
    log_scores: Array
    """Shape (pairs, scores)."""


def read_phrase_table(path: AnyPath, score_count: int) -> PhraseTable:
    """Return the table at `path`, which may be compressed, with `score_count` scores for each pair.

    Fields after the scores are ignored. Raise `UserError` for a malformed line.
    """
    blocks = [
        _parse_block(TokenizedCorpus.from_string(block), score_count, path, line_number)
        for line_number, block in iterate_file_blocks(path)
    ]
    if not blocks:
        blocks = [_parse_block(TokenizedCorpus.from_lines([]), score_count, path, 1)]
    sources = SpanArray.concatenate_parts([block.sources for block in blocks])
    targets = SpanArray.concatenate_parts([block.targets for block in blocks])
    log_scores = np.concatenate([block.log_scores for block in blocks])
    return PhraseTable.from_phrases(sources, targets, log_scores)


def read_reordering_table(path: AnyPath) -> PhraseTable:
    """Return the reordering table at `path`. Its `scores` are also its reordering scores."""
    table = read_phrase_table(path, REORDERING_SCORE_COUNT)
    return replace(
        table,
        reordering_log_probs=table.scores,
        reordering_indices=np.arange(len(table), dtype=np.int32),
    )


def render_phrase_table(table: PhraseTable) -> Iterator[bytes]:
    """Yield the phrase table file of `table` in blocks."""
    return _render_table(table, lambda rows: np.exp(table.scores[rows]))


def render_reordering_table(table: PhraseTable) -> Iterator[bytes]:
    """Yield the reordering table file of `table` in blocks. Every pair needs reordering scores."""

    def compute_probabilities(rows: slice) -> Array:
        return np.exp(table.reordering_log_probs[table.reordering_indices[rows]])

    return _render_table(table, compute_probabilities)


def _render_table(
    table: PhraseTable, compute_probabilities: Callable[[slice], Array]
) -> Iterator[bytes]:
    columns = (
        create_phrase_column(table.sources),
        create_phrase_column(table.targets),
        create_number_column(len(table), compute_probabilities),
    )
    return render_columns(columns, f" {_FIELD_SEPARATOR} ")


def _parse_block(
    lines: TokenizedCorpus, score_count: int, path: AnyPath, first_line_number: int
) -> _ParsedTableBlock:
    """Parse the non-empty `lines`. `path` and `first_line_number` locate them in errors."""
    rows = np.flatnonzero(lines.lengths)

    def validate_rows(is_valid: BoolArray | np.bool_) -> None:
        if not is_valid.all():
            line_number = first_line_number + rows[np.argmin(is_valid)]
            raise UserError(
                f"{path}, line {line_number}: expected `source ||| target ||| scores`, with "
                f"{score_count} score(s), none of them negative."
            )

    line_starts = lines.offsets[rows]
    line_ends = lines.offsets[rows + 1]
    separator_positions = _find_separator_positions(lines)
    first_separator_indices = np.searchsorted(separator_positions, line_starts)
    source_ends = separator_positions[first_separator_indices]
    target_ends = separator_positions[first_separator_indices + 1]
    score_ends = np.minimum(separator_positions[first_separator_indices + 2], line_ends)
    target_starts = source_ends + 1
    score_starts = target_ends + 1
    validate_rows((source_ends > line_starts) & (score_ends - score_starts == score_count))
    scores = parse_numbers(lines, score_starts[:, None] + np.arange(score_count))
    validate_rows(((scores >= 0) & np.isfinite(scores)).all(axis=1))
    return _ParsedTableBlock(
        sources=_copy_phrases(lines, line_starts, source_ends),
        targets=_copy_phrases(lines, target_starts, target_ends),
        log_scores=to_log_scores(scores),
    )


def _find_separator_positions(lines: TokenizedCorpus) -> Array:
    """Return the token index of each separator, then three sentinels at the end of `lines`.

    The sentinels let the caller read three separators for a line that has fewer.
    """
    separator_id = MISSING
    if _FIELD_SEPARATOR in lines.vocabulary:
        separator_id = lines.vocabulary.index(_FIELD_SEPARATOR)
    positions = np.flatnonzero(lines.word_ids == separator_id)
    return np.append(positions, [len(lines.word_ids)] * 3)


def _copy_phrases(lines: TokenizedCorpus, starts: Array, ends: Array) -> SpanArray:
    """Return the spans from `starts` to `ends`, with a vocabulary of only their words."""
    return lines.create_spans(starts, ends - starts).to_corpus().compact_vocabulary().to_spans()
