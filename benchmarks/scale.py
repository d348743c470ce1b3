"""Time, memory and disk use of a run on the first pairs of a large corpus, and the cost of pruning.

python benchmarks/scale.py run CORPUS WORK --pairs 16300 --pairs 163000 --pairs 1630000
python benchmarks/scale.py pruning CORPUS WORK/store -s en -t fr

CORPUS is a directory with train, dev and test, such as the English-French Europarl.
"""

import json
import shutil
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
from measurement import SMTMWE_COMMAND, ResourceUsage, measure_command, require_type

from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.experiment.steps.evaluation import build_scoring_config, compute_dev_bleu
from smtmwe.smt.translator import PhraseBasedSystem, PhraseBasedTranslator
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.step_cache import StepCache
from smtmwe.workflow.steps import Step

corpus_argument = click.argument("corpus_directory", metavar="CORPUS", type=Path)
source_option = click.option("-s", "source_language", default="en")
target_option = click.option("-t", "target_language", default="fr")


def compute_size_mb(directory: Path) -> int:
    """Return the total size of the files under `directory`, in megabytes."""
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file()) // 10**6


def copy_first_lines(input_path: Path, output_path: Path, line_count: int) -> None:
    """Write the first `line_count` lines of `input_path` to `output_path`."""
    with input_path.open("rb") as input_stream, output_path.open("wb") as output_stream:
        output_stream.writelines(islice(input_stream, line_count))


def print_run_summary(pair_count: int, usage: ResourceUsage, work_directory: Path) -> None:
    """Print `usage`, and the size, start-up time and scores of the run in `work_directory`."""
    run_directory = work_directory / "run"
    input_path = work_directory / "line"
    input_path.write_text("The debate is closed.\n")
    first_line_seconds = min(
        measure_command(*SMTMWE_COMMAND, "translate", run_directory, stdin=input_path).wall_seconds
        for _ in range(2)
    )
    results = json.loads((run_directory / "results.json").read_bytes())
    print(
        f"{pair_count:,} pairs: {usage.cpu_seconds:.0f} CPU s; "
        f"{usage.peak_private_memory_gib:.2f} GiB private, "
        f"{usage.peak_memory_gib:.2f} with mapped files; run {compute_size_mb(run_directory)} MB, "
        f"store {compute_size_mb(work_directory / 'store')} MB; "
        f"first line {first_line_seconds:.1f} s;",
        ", ".join(f"{row['name']} {row['bleu']:.2f}" for row in results["systems"]),
        "\n ",
        ", ".join(f"{stage} {seconds:.0f}" for stage, seconds in results["seconds"].items()),
        flush=True,
    )


def build_untuned_baseline(plan: ExperimentPlan, scheduler: StepScheduler) -> PhraseBasedSystem:
    """Return the baseline of `plan`, built by `scheduler` without running its tuning step."""
    tuning_step = require_type(plan.systems.runs_by_system["baseline"][0].tuning_step, Step)
    system_step = tuning_step.arguments[0]
    return require_type(scheduler.compute_result(system_step), PhraseBasedSystem)


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("run")
@corpus_argument
@click.argument("work_directory", metavar="WORK", type=Path)
@source_option
@target_option
@click.option("--pairs", "pair_counts", type=int, multiple=True, required=True)
@click.option("--strategy", default="dual-table")
@click.option("--jobs", "thread_count", default=1)
def benchmark_runs(
    corpus_directory: Path,
    work_directory: Path,
    source_language: str,
    target_language: str,
    pair_counts: tuple[int, ...],
    strategy: str,
    thread_count: int,
) -> None:
    """Measure a run for each --pairs. WORK is recreated each time, and keeps the last run."""
    store_directory = work_directory / "store"
    if work_directory.exists() and not store_directory.is_dir():
        raise click.UsageError(
            f"WORK {work_directory} was not created by this script. Name a new directory."
        )
    command: list[object] = [*SMTMWE_COMMAND, "run", "-s", source_language, "-t", target_language]
    command += ["--train", work_directory / "train"]
    command += ["--dev", corpus_directory / "dev", "--test", corpus_directory / "test"]
    command += ["--strategy", strategy, "--runs", 1, "--jobs", thread_count]
    command += ["--out", work_directory / "run", "--store", store_directory]
    for pair_count in pair_counts:
        shutil.rmtree(work_directory, ignore_errors=True)
        store_directory.mkdir(parents=True)
        for file_name in (f"train.{source_language}", f"train.{target_language}"):
            copy_first_lines(corpus_directory / file_name, work_directory / file_name, pair_count)
        print_run_summary(pair_count, measure_command(*command), work_directory)


@main.command("pruning")
@corpus_argument
@click.argument("store_directory", metavar="STORE", type=Path)
@source_option
@target_option
def benchmark_pruning(
    corpus_directory: Path, store_directory: Path, source_language: str, target_language: str
) -> None:
    """Score the pruned baseline and the complete one, both with the pruned one's weights."""
    options = RunOptions(
        data=corpus_directory,
        source=source_language,
        target=target_language,
        strategy=["baseline"],
        runs=1,
    )
    pruned_plan = ExperimentPlan(options.model_copy(update={"prune": True}))
    complete_plan = ExperimentPlan(options.model_copy(update={"prune": False}))
    store_directory.mkdir(exist_ok=True)
    scheduler = StepScheduler(StepCache(store_directory))
    splits = scheduler.compute_result(pruned_plan.data_steps.held_out_splits)
    translator_step = pruned_plan.systems.runs_by_system["baseline"][0].translator
    translator = require_type(scheduler.compute_result(translator_step), PhraseBasedTranslator)
    training_steps = pruned_plan.data_steps.training_steps
    text_processors = LanguagePair(*map(scheduler.compute_result, training_steps.text_processors))
    corpus_models = scheduler.compute_result(training_steps.corpus_models)
    scoring_config = build_scoring_config(options, target_language)
    for label, plan in [("pruned", pruned_plan), ("complete", complete_plan)]:
        system = build_untuned_baseline(plan, scheduler)
        pipeline = TranslationPipeline(
            text_processors, replace(translator, system=system), corpus_models
        )
        dev_bleu = compute_dev_bleu(pipeline, splits.dev, scoring_config)
        test_bleu = compute_dev_bleu(pipeline, splits.test_sets[0], scoring_config)
        row_count = len(system.model.decoding_paths[0].table)
        print(f"{label} {row_count:,} pairs; dev {dev_bleu:.2f}, test {test_bleu:.2f}", flush=True)


if __name__ == "__main__":
    main()
