"""The calibration and the speed of the significance test, on real outputs.

python benchmarks/significance.py calibration RUN   # RUN has two systems of many runs each
python benchmarks/significance.py speed RUN         # RUN has 15 systems of 3 runs
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import click
import numpy as np
from measurement import SMTMWE_COMMAND, measure_command, write_lines

import smtmwe
from smtmwe.evaluation.metrics import compute_metric_score
from smtmwe.evaluation.significance import compute_bootstrap_scores, estimate_score_difference

SIGNIFICANCE_LEVEL = 0.05
MAX_TIMED_SYSTEM_COUNT = 15


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("calibration")
@click.argument("run_directory", metavar="RUN")
@click.option("--trials", "trial_count", default=1000)
@click.option("--runs", "runs_per_system", default=3)
def benchmark_calibration(run_directory: str, trial_count: int, runs_per_system: int) -> None:
    """Print the false positive rate and the coverage of the confidence interval.

    Each trial samples a test set and --runs tuning runs of each system, with replacement. It
    compares the first system with a second sample of itself, and with the second system.
    """
    systems = smtmwe.load_report(run_directory).comparisons[0].systems
    baseline_statistics = systems[0].statistics["bleu"]  # (runs, sentences, statistics)
    other_statistics = systems[1].statistics["bleu"]
    score_bleu = partial(compute_metric_score, "bleu")
    baseline_bleu = score_bleu(baseline_statistics.sum(axis=1)).mean()
    true_difference = score_bleu(other_statistics.sum(axis=1)).mean() - baseline_bleu
    run_count, sentence_count, _ = baseline_statistics.shape
    populations = (baseline_statistics, baseline_statistics, other_statistics)

    rng = np.random.default_rng(1)
    false_positive_count = 0
    covered_count = 0
    for _ in range(trial_count):
        sentence_indices = rng.integers(sentence_count, size=sentence_count)
        run_samples = rng.integers(run_count, size=(len(populations), runs_per_system))
        samples = [
            statistics[run_indices][:, sentence_indices]
            for statistics, run_indices in zip(populations, run_samples, strict=True)
        ]
        baseline_scores, null_scores, other_scores = compute_bootstrap_scores(samples, score_bleu)
        if estimate_score_difference(null_scores, baseline_scores).p_value < SIGNIFICANCE_LEVEL:
            false_positive_count += 1
        difference = estimate_score_difference(other_scores, baseline_scores)
        if difference.interval_low <= true_difference <= difference.interval_high:
            covered_count += 1
    print(
        f"{runs_per_system} a side: false alarms {false_positive_count / trial_count:.1%}; "
        f"coverage {covered_count / trial_count:.1%}"
    )


@main.command("speed")
@click.argument("run_directory", metavar="RUN", type=Path)
def benchmark_speed(run_directory: Path) -> None:
    """Time `smtmwe compare` and sacreBLEU's paired bootstrap, with BLEU and chrF."""
    report = smtmwe.load_report(run_directory)
    system_arguments = []
    all_output_paths = []
    for row in report.results()["systems"][:MAX_TIMED_SYSTEM_COUNT]:
        output_paths = [str(run_directory / run["translation"]) for run in row["runs"]]
        system_arguments.append(f"{row['name']}={','.join(output_paths)}")
        all_output_paths += output_paths
    with tempfile.TemporaryDirectory() as work_directory:
        reference_path = Path(work_directory, "reference")
        write_lines(reference_path, report.comparisons[0].references[0])
        smtmwe_command = [*SMTMWE_COMMAND, "compare", "--reference", reference_path]
        smtmwe_command += ["--metric", "chrf", *system_arguments]
        smtmwe_seconds = measure_command(*smtmwe_command).wall_seconds
        sacrebleu_command = [sys.executable, "-m", "sacrebleu", reference_path]
        sacrebleu_command += ["-i", *all_output_paths, "-m", "bleu", "chrf", "-f", "text"]
        sacrebleu_command += ["--paired-bs", "--paired-jobs", "2"]
        sacrebleu_seconds = measure_command(*sacrebleu_command).wall_seconds
    print(
        f"smtmwe {smtmwe_seconds:.1f} s, sacreBLEU {sacrebleu_seconds:.1f} s, "
        f"ratio {sacrebleu_seconds / smtmwe_seconds:.1f}"
    )


if __name__ == "__main__":
    main()
