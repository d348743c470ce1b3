"""Counts of the surface forms in which a concept occurs in a corpus."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from smtmwe.kernels.arrays import Int64Array, assign_unique_ids, pack_id_pairs
from smtmwe.tagging.word_classes import PUNCT
from smtmwe.terms.extraction.candidates import AnalyzedCorpus
from smtmwe.text.tokenized_corpus import SpanArray

_STANDALONE_EXTRA_WEIGHT = 5
"""The extra weight of an occurrence that is an entire segment, such as a user interface label."""


@dataclass
class FormCounts:
    """The surface forms of a concept in one language, as space-separated preprocessed tokens."""

    occurrence_counts: Counter[str] = field(default_factory=Counter)
    weighted_counts: Counter[str] = field(default_factory=Counter)
    """The counts with extra weight for occurrences that are an entire segment."""
    sentence_indices: list[int] = field(default_factory=list)
    """The first sentence of each form."""

    @property
    def total_count(self) -> int:
        return self.occurrence_counts.total()

    @property
    def representative_form(self) -> str:
        """The form that was added first, which need not be the most frequent."""
        return next(iter(self.occurrence_counts))

    def merge_counts(self, other: FormCounts) -> None:
        """Add the counts and the sentence indices of `other` to this object."""
        self.occurrence_counts.update(other.occurrence_counts)
        self.weighted_counts.update(other.weighted_counts)
        self.sentence_indices += other.sentence_indices


def count_forms_by_group(
    analyzed_corpus: AnalyzedCorpus, spans: SpanArray, group_ids: Int64Array
) -> dict[int, FormCounts]:
    """Return the forms of the `spans` of `analyzed_corpus`, by their `group_ids` (spans,)."""
    corpus = analyzed_corpus.corpus
    sentence_indices = np.searchsorted(corpus.offsets, spans.starts, "right") - 1
    punctuation_positions = np.flatnonzero(analyzed_corpus.word_class_ids == PUNCT)
    punctuation_counts = np.diff(np.searchsorted(punctuation_positions, corpus.offsets))
    is_standalone = spans.lengths >= (corpus.lengths - punctuation_counts)[sentence_indices]

    # An entry is a distinct pair of a group and a form.
    form_ids, _ = assign_unique_ids(spans.compute_hashes(np.arange(len(corpus.vocabulary))))
    dense_group_ids, _ = assign_unique_ids(group_ids)
    entry_ids, first_span_indices = assign_unique_ids(pack_id_pairs(dense_group_ids, form_ids))
    entry_count = len(first_span_indices)
    occurrence_counts = np.bincount(entry_ids, minlength=entry_count)
    standalone_counts = np.bincount(entry_ids[is_standalone], minlength=entry_count)
    weighted_counts = occurrence_counts + _STANDALONE_EXTRA_WEIGHT * standalone_counts

    counts_by_group: dict[int, FormCounts] = defaultdict(FormCounts)
    for group_id, form, occurrence_count, weighted_count, sentence_index in zip(
        group_ids[first_span_indices].tolist(),
        spans.select_spans(first_span_indices).to_lines(),
        occurrence_counts.tolist(),
        weighted_counts.tolist(),
        sentence_indices[first_span_indices].tolist(),
        strict=True,
    ):
        form_counts = counts_by_group[group_id]
        form_counts.occurrence_counts[form] = occurrence_count
        form_counts.weighted_counts[form] = weighted_count
        form_counts.sentence_indices.append(sentence_index)
    return counts_by_group
