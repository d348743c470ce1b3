"""`best`, `combined` and the guided Transformer on one corpus, without training a plain network.

python benchmarks/guided.py CORPUS WORK

CORPUS is the name of a directory in `shared/data`, or an absolute path, and ends in the language
codes. WORK receives the run, the step cache and the translations.
"""

import time
from pathlib import Path
from typing import Any

import click
from measurement import DATA_DIRECTORY, parse_language_pair, write_lines

import smtmwe
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.step_cache import StepCache

TIMED_SENTENCE_COUNT = 400


def load_guided_pipeline(options: RunOptions, store_directory: Path) -> TranslationPipeline:
    """Return the neural `dual-table` system of `options`, from the cache in `store_directory`."""
    plan = ExperimentPlan(options)
    scheduler = StepScheduler(StepCache(store_directory))
    training_steps = plan.data_steps.training_steps
    translator = scheduler.compute_result(plan.systems.runs_by_system["dual-table"][0].translator)
    text_processors = LanguagePair(*map(scheduler.compute_result, training_steps.text_processors))
    corpus_models = scheduler.compute_result(training_steps.corpus_models)
    return TranslationPipeline(text_processors, translator, corpus_models)


def measure_words_per_second(pipeline: TranslationPipeline, source_lines: list[str]) -> float:
    """Return the number of words of `source_lines` that `pipeline` translates in a CPU second."""
    start_time = time.process_time()
    pipeline(source_lines)
    cpu_seconds = time.process_time() - start_time
    return len(" ".join(source_lines).split()) / cpu_seconds


@click.command(help=__doc__)
@click.argument("corpus_name", metavar="CORPUS")
@click.argument("work_directory", metavar="WORK", type=Path)
def main(corpus_name: str, work_directory: Path) -> None:
    corpus_directory = DATA_DIRECTORY / corpus_name
    language_pair = parse_language_pair(corpus_directory)
    store_directory = work_directory / "store"
    common_options: dict[str, Any] = {
        "data": corpus_directory,
        "source": language_pair.source,
        "target": language_pair.target,
        "store": store_directory,
    }
    start_time = time.process_time()
    run = smtmwe.run(
        **common_options, strategy=["best", "combined"], runs=1, out=work_directory / "run", jobs=1
    )
    print(f"{time.process_time() - start_time:.0f} CPU s in all;", run.report.details.stage_seconds)

    guided_options = RunOptions(**common_options, engine=["neural"], strategy=["dual-table"])
    guided_pipeline = load_guided_pipeline(guided_options, store_directory)
    comparison = run.report.comparisons[0]
    outputs = {system.name: system.outputs[0].lines for system in comparison.systems}
    with smtmwe.jobs(1):
        outputs["guided"] = guided_pipeline(comparison.source_lines)
        combined_pipeline = smtmwe.load_translator(run.folder, "combined", memory=False)
        timed_lines = comparison.source_lines[:TIMED_SENTENCE_COUNT]
        words_per_second = measure_words_per_second(combined_pipeline, timed_lines)
    print(f"combined: {words_per_second:.0f} words a CPU second")

    output_paths = {system_name: work_directory / system_name for system_name in outputs}
    for system_name, lines in outputs.items():
        write_lines(output_paths[system_name], lines)
    write_lines(work_directory / "reference", comparison.references[0])
    report = smtmwe.compare(output_paths, work_directory / "reference")
    print(report.frame()[["name", "bleu", "delta_interval", "chrf"]])
    print(run.report.frame()[["name", "bleu", "mwe_accuracy", "mwe_accuracy_p_holm"]])


if __name__ == "__main__":
    main()
