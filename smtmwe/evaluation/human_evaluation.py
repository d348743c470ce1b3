"""The spreadsheet in which a person labels the translation of each MWE, and its summary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from smtmwe.errors import UserError
from smtmwe.evaluation.comparison import ScoredSystem, SystemComparison
from smtmwe.evaluation.error_analysis import TableRows
from smtmwe.evaluation.reference_mwes import ReferenceMwe
from smtmwe.formats.spreadsheets import read_named_rows
from smtmwe.storage.files import InputFile

JUDGMENT_LABELS = ("correct", "variant", "incorrect")
ERROR_CATEGORIES = ("literal", "wrong sense", "omission", "other")


@dataclass
class _JudgmentCounts:
    """The counts of JUDGMENT_LABELS and ERROR_CATEGORIES for one system and MWE class."""

    labels: Counter[str] = field(default_factory=Counter)
    error_categories: Counter[str] = field(default_factory=Counter)

    def compute_percentages(self) -> dict[str, float]:
        """Return the percentage columns of the summary table."""
        row_count = self.labels.total()
        error_count = self.labels["incorrect"]
        percentages = {
            f"{label} %": 100 * self.labels[label] / row_count for label in JUDGMENT_LABELS
        }
        percentages["acceptable %"] = 100 - 100 * error_count / row_count
        for category in ERROR_CATEGORIES:
            category_count = self.error_categories[category]
            percentages[f"{category} % of errors"] = 100 * category_count / max(error_count, 1)
        return percentages


def build_labelling_sheet(comparisons: Sequence[SystemComparison]) -> TableRows:
    """Return a row for each MWE and system in `comparisons`, with `label` and `error` empty."""
    return [
        _build_sheet_row(comparison, mwe, system)
        for comparison in comparisons
        for mwe in comparison.mwe_set.expressions
        for system in comparison.systems
    ]


def _build_sheet_row(
    comparison: SystemComparison, mwe: ReferenceMwe, system: ScoredSystem
) -> dict[str, str | int]:
    sentence_index = mwe.sentence_index
    return {
        "test set": comparison.name,
        "line": sentence_index + 1,
        "system": system.name,
        "class": mwe.mwe_class,
        "source MWE": mwe.source,
        "reference MWE": mwe.target,
        "source": comparison.source_lines[sentence_index] if comparison.source_lines else "",
        "reference": comparison.references[0][sentence_index],
        "output": system.outputs[0].lines[sentence_index],
        "label": "",
        "error": "",
    }


def summarize_labels(sheet_file: InputFile) -> TableRows:
    """Return the percentage of each label and error category, for each system and MWE class.

    `sheet_file` is a completed labelling sheet; its unlabelled rows are skipped. The class "all"
    covers all rows of a system. An incorrect row with no error category counts as "other".
    """
    counts_by_group: dict[tuple[str, str], _JudgmentCounts] = defaultdict(_JudgmentCounts)
    for line_number, row in read_named_rows(sheet_file, "system", "label"):
        label = row.get("label", "").lower()
        error_category = row.get("error", "").lower()
        if not (label or error_category):
            continue
        _validate_judgment(label, error_category, f"{sheet_file.name}, line {line_number}")
        for mwe_class in {"all", row.get("class", "").lower() or "all"}:
            counts = counts_by_group[row.get("system", ""), mwe_class]
            counts.labels[label] += 1
            if label == "incorrect":
                counts.error_categories[error_category or "other"] += 1
    if not counts_by_group:
        raise UserError(f"{sheet_file.name} has no labels yet. Fill in its `label` column.")
    return [
        {
            "system": system_name,
            "class": mwe_class,
            "labelled": counts.labels.total(),
            **counts.compute_percentages(),
        }
        for (system_name, mwe_class), counts in sorted(counts_by_group.items())
    ]


def _validate_judgment(label: str, error_category: str, location: str) -> None:
    if label not in JUDGMENT_LABELS:
        raise UserError(
            f"{location}: `label` is {label!r}, but must be one of {', '.join(JUDGMENT_LABELS)}."
        )
    if error_category and label != "incorrect":
        raise UserError(
            f"{location}: `error` is {error_category!r}, but must be empty where `label` is "
            f"{label!r}. Only an incorrect translation has an error."
        )
    if error_category and error_category not in ERROR_CATEGORIES:
        raise UserError(
            f"{location}: `error` is {error_category!r}, but must be one of "
            f"{', '.join(ERROR_CATEGORIES)}."
        )
