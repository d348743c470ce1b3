"""Applies glossary terms to the phrase table entries of the spans that overlap them.

A phrase whose target already contains a form of the term is the best way to use the term, because
it includes the term's context.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import Float64Array, Int64Array
from smtmwe.mwe.retokenization import MERGE_SEPARATOR
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.constraints import TermConstraint
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

_FORBIDDEN_FORM_PENALTY = -20.0
"""Low enough to lose to any other translation, and high enough to beat copying the source word."""
_OMITTED_TERM_PENALTY = 2 * _FORBIDDEN_FORM_PENALTY
"""Prevents avoiding a forbidden translation by not translating the term at all."""
_CONTENT_WORD_PATTERN = re.compile(r"\w{4}|[^\0-\u052f]")
"""Four word characters, or any character from beyond the Latin, Greek and Cyrillic blocks."""

type TermOverlaps = list[tuple[TermConstraint, bool]]
"""The terms that a span overlaps, each with whether the span contains the entire term."""


class ConstrainedRows(NamedTuple):
    """The rows of a table that may translate one span, and what each adds to the model score."""

    rows: Int64Array
    bonuses: Float64Array


def find_term_overlapping_spans(
    source: TokenizedCorpus, terms: Sequence[TermConstraint], max_length: int
) -> tuple[SpanArray, list[TermOverlaps]]:
    """Return each span of `source` that overlaps one of `terms`, and the terms that it overlaps.

    Spans have up to `max_length` tokens. `terms` must not be empty.
    """
    overlaps_by_span: dict[tuple[int, int], TermOverlaps] = defaultdict(list)
    for term in terms:
        first_token = int(source.offsets[term.sentence_index])
        sentence_length = int(source.lengths[term.sentence_index])
        for start in range(max(term.start - max_length + 1, 0), term.end):
            min_end = max(start, term.start) + 1
            max_end = min(start + max_length, sentence_length)
            for end in range(min_end, max_end + 1):
                contains_term = start <= term.start and term.end <= end
                overlaps_by_span[first_token + start, end - start].append((term, contains_term))
    starts, lengths = np.array(list(overlaps_by_span)).T
    return source.create_spans(starts, lengths), list(overlaps_by_span.values())


def apply_term_constraints(
    table: PhraseTable, spans: SpanArray, span_overlaps: list[TermOverlaps]
) -> list[ConstrainedRows]:
    """Return for each of `spans` the rows of `table` that its terms allow, with their bonuses.

    `spans` and `span_overlaps` are the result of `find_term_overlapping_spans`.
    """

    @cache
    def get_padded_targets(first_row: int, row_count: int) -> list[str]:
        targets = table.targets.select_spans(slice(first_row, first_row + row_count)).to_lines()
        return [f" {target.replace(MERGE_SEPARATOR, ' ').lower()} " for target in targets]

    @cache
    def find_targets_with_form(first_row: int, row_count: int, form: str) -> list[int]:
        targets = get_padded_targets(first_row, row_count)
        return [index for index, target in enumerate(targets) if f" {form} " in target]

    def select_allowed_rows(
        first_row: int, row_count: int, overlaps: TermOverlaps
    ) -> ConstrainedRows:
        is_allowed = np.ones(row_count, np.bool_)
        bonuses = np.zeros(row_count)
        for term, contains_term in overlaps:
            penalties: dict[int, float] = {}
            for form in term.forbidden_forms:
                for index in find_targets_with_form(first_row, row_count, form):
                    penalties[index] = _FORBIDDEN_FORM_PENALTY
            if contains_term and not term.target_forms:
                for index, target in enumerate(get_padded_targets(first_row, row_count)):
                    if not _CONTENT_WORD_PATTERN.search(target):
                        penalties[index] = _OMITTED_TERM_PENALTY
            form_bonuses: dict[int, float] = {}
            if contains_term:
                # In ascending order, so that a target with several forms gets the highest bonus.
                for form, bonus in sorted(term.form_bonuses, key=itemgetter(1)):
                    for index in find_targets_with_form(first_row, row_count, form):
                        form_bonuses[index] = bonus
            if term.is_hard_constraint:
                is_allowed &= np.isin(np.arange(row_count), list(form_bonuses))
            for index, bonus in (penalties | form_bonuses).items():
                bonuses[index] += bonus
        return ConstrainedRows(first_row + np.flatnonzero(is_allowed), bonuses[is_allowed])

    no_rows = ConstrainedRows(np.zeros(0, np.int64), np.zeros(0))
    first_rows, row_counts = table.find_row_ranges(spans.compute_hashes())
    return [
        select_allowed_rows(first_row, row_count, overlaps) if row_count else no_rows
        for first_row, row_count, overlaps in zip(
            first_rows.tolist(), row_counts.tolist(), span_overlaps, strict=True
        )
    ]
