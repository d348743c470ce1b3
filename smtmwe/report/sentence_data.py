"""The sentences and reference MWEs of a test set, as the JSON data that `page.js` reads."""

from collections.abc import Sequence
from typing import Any

from smtmwe.evaluation.comparison import ScoredSystem, SystemComparison
from smtmwe.evaluation.error_analysis import (
    BleuDeviations,
    compute_bleu_deviations,
    detect_output_failures,
)
from smtmwe.evaluation.mwe_scores import MWE_ACCURACY_INDEX, detect_inflected_variants

# How a system translated an MWE. Each grade is an index into MWE_GRADE_SYMBOLS of `page.js`.
_MISSING_GRADE = "0"
_INFLECTED_GRADE = "1"
_EXACT_GRADE = "2"


def build_sentence_data(
    comparison: SystemComparison, system_names: Sequence[str], divergent_sentence_count: int
) -> dict[str, Any]:
    """Return the page's data for the test set of `comparison`.

    It covers the first run of each of `system_names`, or of all systems if that is empty. Only the
    `divergent_sentence_count` sentences whose BLEU varies most include their phrases' origins.
    """
    deviations = compute_bleu_deviations(comparison, system_names, divergent_sentence_count)
    return {
        "name": comparison.name,
        "systems": [system.name for system in deviations.systems],
        "sentences": _build_sentence_records(comparison, deviations),
        "mwes": _build_mwe_rows(comparison, deviations.systems),
    }


def _build_sentence_records(
    comparison: SystemComparison, deviations: BleuDeviations
) -> list[dict[str, Any]]:
    """Return one record for each test sentence.

    `texts` has its distinct translations, and `flags` the failures of each. `picks` (an index into
    `texts`), `bleus` and `phrases` have one element for each system.
    """
    outputs = [system.outputs[0] for system in deviations.systems]
    divergent_indices = set(deviations.top_sentence_indices)
    bleu_scores = deviations.sentence_bleu_scores.T.round(1).tolist()
    standard_deviations = deviations.standard_deviations.round(1).tolist()
    records = []
    for sentence_index, reference in enumerate(comparison.references[0]):
        translations = [output.lines[sentence_index] for output in outputs]
        distinct_texts = list(dict.fromkeys(translations))
        record = {
            "source": comparison.source_lines[sentence_index] if comparison.source_lines else "",
            "reference": reference,
            "texts": distinct_texts,
            "flags": [detect_output_failures(text, reference) for text in distinct_texts],
            "picks": list(map(distinct_texts.index, translations)),
            "bleus": bleu_scores[sentence_index],
            "deviation": standard_deviations[sentence_index],
        }
        if sentence_index in divergent_indices:
            record["phrases"] = [
                output.phrases[sentence_index] if output.phrases else [] for output in outputs
            ]
        records.append(record)
    return records


def _build_mwe_rows(
    comparison: SystemComparison, systems: Sequence[ScoredSystem]
) -> list[list[Any]]:
    """Return one row for each reference MWE. Its last cell has a grade for each of `systems`."""
    grades_by_system = [_compute_mwe_grades(comparison, system) for system in systems]
    return [
        [mwe.sentence_index, mwe.source, mwe.target, mwe.mwe_class, "".join(grades)]
        for mwe, *grades in zip(comparison.mwe_set.expressions, *grades_by_system, strict=True)
    ]


def _compute_mwe_grades(comparison: SystemComparison, system: ScoredSystem) -> list[str]:
    """Return the grade of each reference MWE in the first run of `system`."""
    mwe_scores = system.mwe_scores[0]
    exact_flags = mwe_scores[:, MWE_ACCURACY_INDEX]
    variant_flags = detect_inflected_variants(
        comparison.mwe_set, system.outputs[0].lines, mwe_scores
    )
    grades = []
    for is_exact, is_variant in zip(exact_flags, variant_flags, strict=True):
        if is_exact:
            grades.append(_EXACT_GRADE)
        elif is_variant:
            grades.append(_INFLECTED_GRADE)
        else:
            grades.append(_MISSING_GRADE)
    return grades
