"""The data of a report, from which its tables, its page and `results.json` are built."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.evaluation.results import (
    MICRO_AVERAGE_SET_NAME,
    build_mwe_class_rows,
    build_result_rows,
    format_conclusion,
)

if TYPE_CHECKING:
    import pandas as pd

RESULTS_FORMAT_VERSION = 1
"""The `format` field of `results.json`."""


@dataclass(frozen=True)
class EvaluationResults:
    """The scores and curves of a report."""

    score_rows: list[dict[str, Any]] = field(metadata={"stored_as": "rows"})
    """One row for each test set and system. A test set's first row is that of the baseline."""
    tuning_curves: dict[str, list[list[float]]] = field(metadata={"stored_as": "curves"})
    """For each system and run: the dev BLEU of each tuning iteration."""
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """Those of the tables `mwes`, `training`, `sizes` and `fine-tuning` that the run has."""


def compute_results(
    comparisons: Sequence[SystemComparison],
    seed: int,
    tuning_curves: Sequence[tuple[str, Sequence[list[float]]]] = (),
) -> EvaluationResults:
    """Return the scores and significance tests of `comparisons`, which has one per test set.

    `seed` seeds the bootstrap resampling. `tuning_curves` has each tuned system's name, with the
    dev BLEU curve of each of its runs.
    """
    mwe_class_rows = [
        row for comparison in comparisons for row in build_mwe_class_rows(comparison, seed)
    ]
    return EvaluationResults(
        score_rows=build_result_rows(comparisons, seed),
        tuning_curves={system_name: list(curves) for system_name, curves in tuning_curves},
        tables={"mwes": mwe_class_rows} if mwe_class_rows else {},
    )


@dataclass(frozen=True)
class RunDetails:
    """The metadata of a run that its report shows in addition to the scores."""

    engine_names: dict[str, str]
    """The name of each system's engine, by system name."""
    notes: list[str]
    stage_seconds: dict[str, float]
    """The wall time of each stage."""
    config_yaml: str
    dictionary_rows: list[list[Any]]
    """The MWE dictionary, in the layout of `DictionaryArtifact.rows`."""
    title: str = ""
    """The languages and the run's name."""


@dataclass(frozen=True)
class Report:
    """The outputs, scores and metadata of a run or a comparison."""

    comparisons: list[SystemComparison]
    """One for each test set."""
    evaluation_results: EvaluationResults
    details: RunDetails
    output_paths: dict[str, list[str]] = field(default_factory=dict)
    """The output file of each run of each system, if they are not in a run directory."""

    @property
    def conclusion(self) -> str:
        """A summary, in prose, of how the systems compare with the baseline."""
        return format_conclusion(self.evaluation_results.score_rows)

    def list_notes(self) -> list[str]:
        """Return the notes on training overlap, reference MWEs, scoring and the run."""
        notes = [
            f"{comparison.training_overlap:.1%} of the sources in {comparison.name} are also in "
            "the training text."
            for comparison in self.comparisons
            if comparison.training_overlap
        ]
        notes += [
            _describe_reference_mwes(comparison)
            for comparison in self.comparisons
            if comparison.mwe_set.expressions
        ]
        if scoring_note := self.comparisons[0].scoring_note:
            notes.append(scoring_note)
        return [*notes, *self.details.notes]

    def frame(self) -> pd.DataFrame:
        """Return one row for each system and test set, with the fields of `results.json`."""
        import pandas as pd

        return pd.DataFrame(self.results()["systems"])

    def results(self) -> dict[str, Any]:
        """Return the content of `results.json`."""
        return {
            "format": RESULTS_FORMAT_VERSION,
            "systems": [self._build_system_row(row) for row in self.evaluation_results.score_rows],
            "conclusion": self.conclusion,
            "notes": self.list_notes(),
            "signature": self.comparisons[0].signatures["bleu"],
            "signatures": {
                comparison.name: comparison.signatures for comparison in self.comparisons
            },
            **self.evaluation_results.tables,
            "seconds": self.details.stage_seconds,
        }

    def format_results_json(self) -> str:
        """Return the text of `results.json`."""
        return json.dumps(self.results(), indent=2, ensure_ascii=False) + "\n"

    def build_translation_files(self) -> dict[str, str]:
        """Return the text of each translation file, by its path.

        With several test sets, each run also has a file for the micro-average, which is the
        concatenation of its other files.
        """
        text_by_path: dict[str, str] = {}
        for comparison in self.comparisons:
            test_set_names = [comparison.name]
            if len(self.comparisons) > 1:
                test_set_names.append(MICRO_AVERAGE_SET_NAME)
            for system in comparison.systems:
                for run_index, output in enumerate(system.outputs):
                    text = "".join(f"{line}\n" for line in output.lines)
                    for test_set_name in test_set_names:
                        path = self._get_translation_path(test_set_name, system.name, run_index)
                        text_by_path[path] = text_by_path.get(path, "") + text
        return text_by_path

    def _build_system_row(self, score_row: dict[str, Any]) -> dict[str, Any]:
        """Return `score_row` with its system's engine and the translation path of each run."""
        system_name = score_row["name"]
        runs = []
        for run_index, run_scores in enumerate(score_row["runs"]):
            path = self._get_translation_path(score_row["test_set"], system_name, run_index)
            runs.append(run_scores | {"translation": path})
        return score_row | {"engine": self.details.engine_names[system_name], "runs": runs}

    def _get_translation_path(self, test_set_name: str, system_name: str, run_index: int) -> str:
        if self.output_paths:
            return self.output_paths[system_name][run_index]
        return f"translations/{system_name}.{test_set_name}.{run_index + 1}.txt"


def _describe_reference_mwes(comparison: SystemComparison) -> str:
    mwe_set = comparison.mwe_set
    origin = "derived by aligning source and reference" if mwe_set.is_derived else "given"
    mwe_count = len(mwe_set.expressions)
    return f"MWE scores on {comparison.name} use {mwe_count:,} expressions, {origin}."
