"""Tables of where systems differ: Skadiņa's BLEU-std analysis, MWE breakdowns, gross failures."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.evaluation.bleu import compute_bleu
from smtmwe.evaluation.comparison import ScoredSystem, SystemComparison
from smtmwe.evaluation.reference_mwes import ReferenceMwe
from smtmwe.kernels.arrays import Float64Array

TableRows = list[dict[str, Any]]
"""The rows of a table. Each maps column names to values."""

_DEVIATION_DECIMALS = 9
"""Deviations are rounded, so that equal scores give exactly 0 despite floating-point error."""
_FREQUENCY_BINS = ((0, "0"), (4, "1 to 4"), (19, "5 to 19"), (np.inf, "20 or more"))
"""The highest training frequency and the label of each bin."""
_MAX_PATTERN_GROUP_COUNT = 8

_FAILURE_TYPES = ("repetition", "too short", "too long")
_REPETITION_PATTERN = re.compile(r"(?<!\S)((?:\w+ ){1,4})\1\1")
"""One to four words, three times in a row."""
_MIN_REFERENCE_CHARACTERS = 20
"""A shorter reference says little about the correct length of a translation."""
_MIN_LENGTH_RATIO = 0.5
_MAX_LENGTH_RATIO = 2


class BleuDeviations(NamedTuple):
    """How much sentence BLEU varies between the first runs of `systems`, for each sentence."""

    systems: list[ScoredSystem]
    sentence_bleu_scores: Float64Array
    """Shape (systems, sentences)."""
    standard_deviations: Float64Array
    """Shape (sentences,)."""
    top_sentence_indices: list[int]
    """The sentences with the largest deviations, largest first."""

    def find_best_system_names(self, sentence_index: int) -> list[str]:
        """Return the names of the systems with the highest BLEU on sentence `sentence_index`."""
        scores = self.sentence_bleu_scores[:, sentence_index]
        best_score = scores.max()
        return [
            system.name
            for system, score in zip(self.systems, scores, strict=True)
            if score == best_score
        ]


def compute_bleu_deviations(
    comparison: SystemComparison, system_names: Sequence[str] = (), max_sentence_count: int = 100
) -> BleuDeviations:
    """Return the standard deviation of sentence BLEU between systems, for each sentence.

    `system_names` selects systems of `comparison`; if it is empty, all are selected. The top
    sentences are at most `max_sentence_count`. They exclude sentences on which all systems score
    the same, unless there is only one system.
    """
    systems = _select_systems(comparison, system_names)
    scores = np.array(
        [compute_bleu(system.statistics["bleu"][0], effective_order=True) for system in systems]
    )
    has_several_systems = len(systems) > 1
    deviations = scores.std(axis=0, ddof=int(has_several_systems)).round(_DEVIATION_DECIMALS)
    top_indices = np.argsort(-deviations, kind="stable")[:max_sentence_count]
    if has_several_systems:
        top_indices = top_indices[deviations[top_indices] > 0]
    return BleuDeviations(systems, scores, deviations, top_indices.tolist())


def _select_systems(
    comparison: SystemComparison, system_names: Sequence[str]
) -> list[ScoredSystem]:
    systems_by_name = {system.name: system for system in comparison.systems}
    for name in system_names:
        if name not in systems_by_name:
            raise UserError(
                f"There is no system {name}. Choose from: {', '.join(systems_by_name)}."
            )
    return [systems_by_name[name] for name in dict.fromkeys(system_names or systems_by_name)]


def build_deviation_table(deviations: BleuDeviations) -> TableRows:
    """Return a row for each top sentence of `deviations`, with every system's BLEU on it."""
    rows = []
    for sentence_index in deviations.top_sentence_indices:
        row = {
            "line": sentence_index + 1,
            "deviation": deviations.standard_deviations[sentence_index],
        }
        scores = deviations.sentence_bleu_scores[:, sentence_index]
        for system, score in zip(deviations.systems, scores, strict=True):
            row[system.name] = score
        row["highest BLEU"] = ", ".join(deviations.find_best_system_names(sentence_index))
        rows.append(row)
    return rows


def build_best_systems_table(deviations: BleuDeviations) -> TableRows:
    """Return on how many top sentences of `deviations` each group of systems scores highest."""
    sentence_counts = Counter(
        ", ".join(deviations.find_best_system_names(sentence_index))
        for sentence_index in deviations.top_sentence_indices
    )
    return [
        {"highest BLEU": system_names, "sentences": count}
        for system_names, count in sentence_counts.most_common()
    ]


def build_identical_outputs_table(
    comparison: SystemComparison, deviations: BleuDeviations
) -> TableRows:
    """Return how many outputs equal each other, or equal a reference of `comparison`.

    The outputs are those of the first run of each system in `deviations`.
    """
    outputs = [system.outputs[0].lines for system in deviations.systems]
    reference_sets = [set(lines) for lines in zip(*comparison.references, strict=True)]
    is_unanimous = [len(set(lines)) == 1 for lines in zip(*outputs, strict=True)]
    equals_reference = np.zeros((len(outputs), len(reference_sets)), np.bool_)
    for system_index, lines in enumerate(outputs):
        equals_reference[system_index] = [
            line in references for line, references in zip(lines, reference_sets, strict=True)
        ]
    counts: dict[str, Any] = {
        "in the test set": len(reference_sets),
        "the same in all systems": sum(is_unanimous),
        "the same as the reference in all systems": equals_reference.all(axis=0).sum(),
        "the same as the reference in some system": equals_reference.any(axis=0).sum(),
    }
    for system, count in zip(deviations.systems, equals_reference.sum(axis=1), strict=True):
        counts[f"the same as the reference in {system.name}"] = count
    return [{"sentences": label, "count": int(count)} for label, count in counts.items()]


def build_mwe_bleu_table(comparison: SystemComparison) -> TableRows:
    """Return each system's BLEU on the sentences with and without a reference MWE.

    Scores are means over runs. The table is empty if `comparison` has no reference MWEs.
    """
    if not comparison.mwe_set.expressions:
        return []
    has_mwe = np.zeros(len(comparison.references[0]), np.bool_)
    has_mwe[comparison.mwe_set.get_sentence_indices()] = True
    masks_by_column = {
        f"BLEU {label} MWEs ({sentence_mask.sum():,} sentences)": sentence_mask
        for label, sentence_mask in (("with", has_mwe), ("without", ~has_mwe))
        if sentence_mask.any()
    }
    rows = []
    for system in comparison.systems:
        row: dict[str, Any] = {"system": system.name}
        for column_name, sentence_mask in masks_by_column.items():
            run_totals = system.statistics["bleu"][:, sentence_mask].sum(axis=1)
            row[column_name] = compute_bleu(run_totals).mean()
        rows.append(row)
    return rows


def build_mwe_breakdown_table(comparison: SystemComparison, metric_index: int) -> TableRows:
    """Return each system's score on each group of the reference MWEs of `comparison`.

    The score is `MWE_METRICS[metric_index]`, as a percentage and a mean over runs. MWEs are
    grouped along several dimensions, such as class and pattern. Within a dimension the largest
    group is first, and only the most common patterns are listed.
    """
    indices_by_dimension: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for mwe_index, mwe in enumerate(comparison.mwe_set.expressions):
        for dimension, group_name in _get_breakdown_groups(mwe).items():
            if group_name:
                indices_by_dimension[dimension][group_name].append(mwe_index)
    rows = []
    for dimension, indices_by_group in sorted(indices_by_dimension.items()):
        group_sizes = Counter({name: len(indices) for name, indices in indices_by_group.items()})
        max_group_count = _MAX_PATTERN_GROUP_COUNT if dimension == "pattern" else None
        for group_name, group_size in group_sizes.most_common(max_group_count):
            mwe_indices = indices_by_group[group_name]
            scores = {
                system.name: 100 * system.mwe_scores[:, mwe_indices, metric_index].mean()
                for system in comparison.systems
            }
            rows.append({"by": dimension, "group": group_name, "MWEs": group_size, **scores})
    return rows


def _get_breakdown_groups(mwe: ReferenceMwe) -> dict[str, str]:
    """Return the name of the group of `mwe` in each dimension. An empty name means no group."""
    groups = {"class": mwe.mwe_class, "pattern": mwe.pattern} | mwe.breakdown_groups
    frequency = mwe.training_frequency
    if frequency is not None:
        groups["in training"] = "seen" if frequency else "unseen"
        groups["frequency"] = next(
            label for max_frequency, label in _FREQUENCY_BINS if frequency <= max_frequency
        )
    return groups


def detect_output_failures(output: str, reference: str) -> list[str]:
    """Return the gross failures of the line `output`, given its `reference`.

    They are "repetition", for words that occur three times in a row, and "too short" or
    "too long", for a length that differs from the reference's by more than a factor of two.
    """
    failures = []
    if _REPETITION_PATTERN.search(f"{output} ") and not _REPETITION_PATTERN.search(f"{reference} "):
        failures.append("repetition")
    if len(reference) >= _MIN_REFERENCE_CHARACTERS:
        length_ratio = len(output) / len(reference)
        if length_ratio < _MIN_LENGTH_RATIO:
            failures.append("too short")
        elif length_ratio > _MAX_LENGTH_RATIO:
            failures.append("too long")
    return failures


def build_failure_table(comparison: SystemComparison) -> TableRows:
    """Return the count of each gross failure in the first run of each system of `comparison`."""
    rows = []
    for system in comparison.systems:
        failure_counts = dict.fromkeys(_FAILURE_TYPES, 0)
        line_pairs = zip(system.outputs[0].lines, comparison.references[0], strict=True)
        for output, reference in line_pairs:
            for failure_type in detect_output_failures(output, reference):
                failure_counts[failure_type] += 1
        rows.append({"system": system.name, **failure_counts})
    return rows
