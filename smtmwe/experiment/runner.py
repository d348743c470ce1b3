"""Execution of an experiment plan, and writing of its run directory."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from smtmwe.corpus.filters import FilteredCorpus
from smtmwe.corpus.splits import DataSplits
from smtmwe.experiment.config_file import format_config, resolve_option_paths
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.experiment.steps.data import is_demo
from smtmwe.kernels.parallel import jobs
from smtmwe.report.page import render_page
from smtmwe.report.results import Report, RunDetails
from smtmwe.runs.directory import RunDirectory
from smtmwe.runs.index import RunManifest, StoredRunDetails, StoredSystem
from smtmwe.runs.loading import format_run_title
from smtmwe.system_spec import PlannedSystem
from smtmwe.workflow.cluster import ClusterScheduler
from smtmwe.workflow.progress import enable_progress
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.step_cache import DEFAULT_CACHE_DIRECTORY_NAME, StepCache
from smtmwe.workflow.steps import Step, create_cached_step

_MAX_SMALL_CORPUS_CHARACTERS = 50_000_000
"""Of training source text: about ten million words. Above it, steps are ordered to save memory."""
_MAX_LARGE_CORPUS_CONCURRENT_STEPS = 2
_RUN_NAME_HASH_CHARACTERS = 8
_DEMO_NOTE = (
    "This is a demo on the interface texts of the Plone web system, which are too few to show "
    "small gains. For your own text: smtmwe run --train memory.tmx -s en -t es"
)


@dataclass(frozen=True)
class Run:
    """A finished run: its directory and its report."""

    folder: Path
    report: Report


def run_experiment(options: RunOptions, progress: bool = False) -> Run:
    """Run the experiment that `options` describe, write its directory, and return the run.

    With `progress`, progress is shown on standard error.
    """
    start_time = time.perf_counter()
    with enable_progress(progress):
        # Cluster workers have another working directory, so they need absolute paths.
        plan = ExperimentPlan(resolve_option_paths(options) if options.scheduler else options)
    run_directory = RunDirectory(options.out or _get_default_run_path(plan))
    run_directory.check_writable()
    step_cache = StepCache(
        options.store or run_directory.path.resolve().parent / DEFAULT_CACHE_DIRECTORY_NAME
    )
    with step_cache.acquire_run_lock():
        scheduler = StepScheduler(step_cache, progress)
        if options.scheduler:
            scheduler = ClusterScheduler(step_cache, progress, options.scheduler, options.jobs)
        runner = _PlanRunner(plan, scheduler)
        runner.compute_steps()
        return runner.write_run(run_directory, step_cache, start_time)


def _get_default_run_path(plan: ExperimentPlan) -> Path:
    language_pair = plan.data_steps.training_steps.language_pair
    results_hash = plan.evaluation_results.key[-_RUN_NAME_HASH_CHARACTERS:]
    return Path("runs", f"{language_pair.source}-{language_pair.target}-{results_hash}")


class _PlanRunner:
    """Computes the steps of `plan` with `scheduler`, and then writes their results."""

    def __init__(self, plan: ExperimentPlan, scheduler: StepScheduler) -> None:
        self._plan = plan
        self._scheduler = scheduler
        self._shared_artifacts = _list_shared_artifacts(plan)
        self._augmentation_summaries = [
            augmentation.summary
            for augmentation in plan.mwe_resources.augmentations_by_method.values()
        ]
        self._corpus_notes = create_cached_step(
            "report",
            _build_corpus_notes,
            plan.data_steps.held_out_splits,
            plan.data_steps.training_steps.filtered_corpus,
        )
        self._dev_bleu_scores = plan.plan_dev_bleu_scores()

    def compute_steps(self) -> None:
        """Compute every step whose result `write_run` reads."""
        plan = self._plan
        runs = list(chain.from_iterable(plan.systems.runs_by_system.values()))
        with jobs(plan.options.jobs):
            self._scheduler.compute_steps(plan.validation_steps, hide_progress=True)
            splits = self._scheduler.compute_result(plan.data_steps.held_out_splits)
            is_large_corpus = splits.train_character_count > _MAX_SMALL_CORPUS_CHARACTERS
            if is_large_corpus and not plan.options.scheduler:
                # Decoding keeps a compiled language model in memory, so all else is done first.
                self._scheduler.max_concurrent_steps = _MAX_LARGE_CORPUS_CONCURRENT_STEPS
                self._scheduler.compute_steps(self._list_steps_before_decoding(runs))
            self._scheduler.compute_steps(
                [
                    *_list_system_artifacts(runs),
                    *self._shared_artifacts,
                    *self._augmentation_summaries,
                    self._corpus_notes,
                    plan.plots,
                    *chain.from_iterable(self._dev_bleu_scores.values()),
                ]
            )

    def write_run(
        self, run_directory: RunDirectory, step_cache: StepCache, start_time: float
    ) -> Run:
        """Write the text files and artifacts to `run_directory`, and return the finished run.

        Artifacts are copied from `step_cache`. `start_time` is from `time.perf_counter`.
        """
        details = self._build_details(start_time)
        report = self._build_report(details, run_directory)
        file_texts = self._build_text_files(report)
        selected_runs, default_system_name = self._select_runs()
        artifacts = [*_list_system_artifacts(selected_runs.values()), *self._shared_artifacts]
        artifact_paths = [step_cache.get_result_path(artifact) for artifact in artifacts]
        manifest = _build_manifest(self._plan, selected_runs, default_system_name, details)
        moved_paths = run_directory.write_run(file_texts, artifact_paths, manifest)
        report.details.notes.extend(
            f"A file that was edited by hand is now {path}." for path in moved_paths
        )
        return Run(run_directory.path, report)

    def _list_steps_before_decoding(self, runs: list[PlannedSystem]) -> list[Step[Any]]:
        tuning_steps = {run.tuning_step for run in runs}
        steps = [step for step in _list_system_artifacts(runs) if step not in tuning_steps]
        if self._plan.dictionary_artifact:
            steps.append(self._plan.dictionary_artifact)
        return [*steps, *self._plan.reference_mwes, self._corpus_notes]

    def _build_details(self, start_time: float) -> StoredRunDetails:
        plan = self._plan
        get_result = self._scheduler.compute_result
        notes = [*get_result(self._corpus_notes), *plan.systems.skip_messages]
        notes += [get_result(summary).note for summary in self._augmentation_summaries]
        if plan.dictionary_artifact:
            entry_count = len(get_result(plan.dictionary_artifact).rows)
            notes.append(_format_dictionary_note(plan.options, entry_count))
        if is_demo(plan.options):
            notes.append(_DEMO_NOTE)
        stage_seconds = self._scheduler.stage_seconds | {"total": time.perf_counter() - start_time}
        return StoredRunDetails(
            engine_names=plan.systems.engine_names,
            notes=notes,
            config_yaml=format_config(plan.options),
            stage_seconds={stage: round(seconds, 3) for stage, seconds in stage_seconds.items()},
        )

    def _build_report(self, details: StoredRunDetails, run_directory: RunDirectory) -> Report:
        plan = self._plan
        get_result = self._scheduler.compute_result
        dictionary_rows = []
        if plan.dictionary_artifact:
            dictionary_rows = get_result(plan.dictionary_artifact).rows
        title = format_run_title(run_directory, plan.data_steps.training_steps.language_pair)
        return Report(
            comparisons=[get_result(comparison) for comparison in plan.comparisons],
            evaluation_results=get_result(plan.evaluation_results),
            details=RunDetails(**vars(details), dictionary_rows=dictionary_rows, title=title),
        )

    def _build_text_files(self, report: Report) -> dict[str, str]:
        """Return the content of each text file, by its path within the run directory."""
        get_result = self._scheduler.compute_result
        file_texts = report.build_translation_files() | {"config.yaml": report.details.config_yaml}
        if self._plan.dictionary_artifact:
            file_texts["dictionary.tsv"] = get_result(self._plan.dictionary_artifact).tsv_text
        for summary in self._augmentation_summaries:
            file_texts |= get_result(summary).file_texts
        file_texts["report.html"] = render_page(report, get_result(self._plan.plots))
        file_texts["results.json"] = report.format_results_json()
        return file_texts

    def _select_runs(self) -> tuple[dict[str, PlannedSystem], str]:
        """Return each system's best run on dev, and the system with the best mean dev BLEU."""
        selected_runs = {}
        mean_scores = {}
        for name, score_steps in self._dev_bleu_scores.items():
            scores = [self._scheduler.compute_result(step) for step in score_steps]
            best_run_index = scores.index(max(scores))
            selected_runs[name] = self._plan.systems.runs_by_system[name][best_run_index]
            mean_scores[name] = fmean(scores)
        return selected_runs, max(mean_scores, key=mean_scores.__getitem__, default="baseline")


def _list_system_artifacts(runs: Iterable[PlannedSystem]) -> list[Step[Any]]:
    return [step for run in runs for role_steps in run.artifacts.values() for step in role_steps]


def _list_shared_artifacts(plan: ExperimentPlan) -> list[Step[Any]]:
    """Return the steps that the run directory stores, apart from those of single systems."""
    training_steps = plan.data_steps.training_steps
    artifacts: list[Step[Any]] = [
        *training_steps.text_processors,
        training_steps.corpus_models,
        plan.data_steps.memory_index,
        *plan.comparisons,
        plan.evaluation_results,
    ]
    if plan.dictionary_artifact:
        artifacts.append(plan.dictionary_artifact)
    if plan.mwe_resources.idiomaticity_classifier:
        artifacts.append(plan.mwe_resources.idiomaticity_classifier)
    return artifacts


def _build_manifest(
    plan: ExperimentPlan,
    selected_runs: dict[str, PlannedSystem],
    default_system_name: str,
    details: StoredRunDetails,
) -> RunManifest:
    """Return the manifest of a run directory that stores `selected_runs`, keyed by system name."""
    stored_systems = {}
    for name, run in selected_runs.items():
        if run.system_type:
            artifact_names_by_role = {
                role: [step.key for step in steps] for role, steps in run.artifacts.items()
            }
            stored_systems[name] = StoredSystem(run.system_type, artifact_names_by_role)
    training_steps = plan.data_steps.training_steps
    mwe_resources = plan.mwe_resources
    classifier = mwe_resources.idiomaticity_classifier
    return RunManifest(
        text_processor_artifacts=[step.key for step in training_steps.text_processors],
        systems=stored_systems,
        default_system_name=default_system_name,
        glossary_rows=[list(term) for term in mwe_resources.raw_glossary_terms],
        glossary_mode=plan.options.glossary_mode,
        beam_size=plan.options.beam,
        classifier_artifact=classifier.key if classifier else None,
        classifier_idioms=list(mwe_resources.classifier_idioms) if classifier else [],
        comparison_artifacts=[comparison.key for comparison in plan.comparisons],
        results_artifact=plan.evaluation_results.key,
        dictionary_artifact=plan.dictionary_artifact.key if plan.dictionary_artifact else None,
        details=details,
        corpus_models_artifact=training_steps.corpus_models.key,
        memory_artifact=plan.data_steps.memory_index.key,
    )


def _build_corpus_notes(splits: DataSplits, filtered_corpus: FilteredCorpus) -> list[str]:
    """Return the report's notes on set sizes, dropped pairs and problems with the splits."""
    test_sizes = " and ".join(f"{len(test_set):,}" for test_set in splits.test_sets)
    notes = [
        f"Pairs: {len(filtered_corpus.bitext):,} to train, {len(splits.dev):,} to tune, "
        f"{test_sizes} to test."
    ]
    dropped_counts = splits.dropped_counts | filtered_corpus.dropped_counts
    if dropped_counts:
        reasons = ", ".join(f"{count:,} with {reason}" for reason, count in dropped_counts.items())
        notes.append(f"Dropped: {reasons}.")
    return notes + splits.warnings


def _format_dictionary_note(options: RunOptions, entry_count: int) -> str:
    if options.dictionary:
        return f"Dictionary: {entry_count:,} entries from {options.dictionary.name}."
    return (
        f"Dictionary: {entry_count:,} entries; MWEs found "
        f"in {options.source} by {_describe_tagger(options.source_tagger)} "
        f"and in {options.target} by {_describe_tagger(options.target_tagger)}."
    )


def _describe_tagger(tagger_name: str | None) -> str:
    return f"the tagger {tagger_name}" if tagger_name else "function words"
