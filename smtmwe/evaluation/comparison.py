"""The outputs of several systems on one test set, with the statistics behind all their scores."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from smtmwe.evaluation.comet import compute_comet_statistics
from smtmwe.evaluation.metrics import ScoringConfig, compute_metric_statistics, get_metric_signature
from smtmwe.evaluation.mwe_scores import MWE_METRICS, compute_mwe_scores, sum_scores_by_sentence
from smtmwe.evaluation.reference_mwes import ReferenceMweSet
from smtmwe.kernels.arrays import Float64Array
from smtmwe.translation.types import StoredTranslations


@dataclass(frozen=True)
class ScoredSystem:
    """One system's outputs on a test set, and their statistics."""

    name: str
    outputs: list[StoredTranslations]
    """One for each run of the system."""
    statistics: dict[str, Float64Array]
    """For each metric, an array of shape (runs, sentences, statistics)."""
    mwe_scores: Float64Array
    """Shape (runs, reference MWEs, MWE_METRICS)."""


@dataclass(frozen=True)
class SystemComparison:
    """One test set, with every system's outputs and statistics on it."""

    name: str
    source_lines: list[str] = field(metadata={"stored_as": "source"})
    """Empty if the source is unknown."""
    references: list[list[str]]
    """The lines of each reference translation."""
    mwe_set: ReferenceMweSet = field(metadata={"stored_as": "mwes"})
    systems: list[ScoredSystem]
    """The first is the baseline."""
    signatures: dict[str, str]
    """For each metric, a description of its settings, such as sacreBLEU's signature."""
    training_overlap: float | None = field(default=None, metadata={"stored_as": "overlap"})
    """The fraction of the source sentences that occur in the training corpus."""
    scoring_note: str = field(default="", metadata={"stored_as": "note"})
    """A copy of `ScoringConfig.note`."""


def compare_outputs(
    name: str,
    source_lines: list[str],
    references: list[list[str]],
    mwe_set: ReferenceMweSet,
    system_outputs: Sequence[tuple[str, Sequence[StoredTranslations]]],
    scoring_config: ScoringConfig,
    training_overlap: float | None = None,
) -> SystemComparison:
    """Compute the statistics of every system's outputs on one test set.

    Args:
        name: The name of the test set.
        source_lines: Its source sentences, or an empty list. Only COMET scores with them.
        references: The lines of each reference. COMET and the MWE metrics use only the first.
        mwe_set: The reference MWEs. If it is empty, the statistics omit MWE_METRICS.
        system_outputs: Each system's name and the output of each of its runs, baseline first.
        scoring_config: The metrics to compute, and their settings.
        training_overlap: The fraction of `source_lines` that occur in the training corpus.

    Returns:
        The comparison, with its systems in the order of `system_outputs`.
    """
    # The runs of all systems are scored together, so that a line they share is scored once.
    run_lines = [output.lines for _, outputs in system_outputs for output in outputs]
    statistics = {
        metric: compute_metric_statistics(metric, run_lines, references, scoring_config)
        for metric in scoring_config.metrics
    }
    if scoring_config.comet_model:
        statistics["comet"] = compute_comet_statistics(
            scoring_config.comet_model, source_lines, run_lines, references[0]
        )
    mwe_scores = compute_mwe_scores(mwe_set, run_lines, references[0])
    if mwe_set.expressions:
        sentence_indices = mwe_set.get_sentence_indices()
        for metric_index, metric in enumerate(MWE_METRICS):
            statistics[metric] = sum_scores_by_sentence(
                mwe_scores[..., metric_index], sentence_indices, len(references[0])
            )
    return SystemComparison(
        name=name,
        source_lines=source_lines,
        references=references,
        mwe_set=mwe_set,
        systems=_split_by_system(system_outputs, statistics, mwe_scores),
        signatures=_collect_signatures(scoring_config, len(references)),
        training_overlap=training_overlap,
        scoring_note=scoring_config.note,
    )


def _split_by_system(
    system_outputs: Sequence[tuple[str, Sequence[StoredTranslations]]],
    statistics: dict[str, Float64Array],
    mwe_scores: Float64Array,
) -> list[ScoredSystem]:
    """Split `statistics` and `mwe_scores`, whose first axis has the runs of all systems."""
    systems = []
    first_run_index = 0
    for name, outputs in system_outputs:
        runs = slice(first_run_index, first_run_index + len(outputs))
        system_statistics = {metric: values[runs] for metric, values in statistics.items()}
        systems.append(ScoredSystem(name, list(outputs), system_statistics, mwe_scores[runs]))
        first_run_index = runs.stop
    return systems


def _collect_signatures(scoring_config: ScoringConfig, reference_count: int) -> dict[str, str]:
    signatures = {
        metric: get_metric_signature(metric, reference_count, scoring_config)
        for metric in scoring_config.metrics
    }
    if scoring_config.comet_model:
        signatures["comet"] = f"model:{scoring_config.comet_model}"
    return signatures
