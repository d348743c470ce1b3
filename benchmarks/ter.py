"""The CPU time of our TER and of sacreBLEU's, on a real system's translations.

python benchmarks/ter.py

Both start from untokenised lines, and our kernels are compiled before the timing starts. The
script exits with an error if the two disagree on the edit count of any sentence, or on the score.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from functools import partial

from measurement import DATA_DIRECTORY
from sacrebleu.metrics import TER

from smtmwe.evaluation.metrics import ScoringConfig, compute_metric_score, compute_metric_statistics

REFERENCE_WORD_RANGES = {"short": range(1, 11), "medium": range(11, 20), "long": range(20, 1000)}
REPETITION_COUNT = 5


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    """Return the CPU time, over all threads, of the fastest of several calls of `function`."""
    durations = []
    for _ in range(REPETITION_COUNT):
        start_time = time.process_time()
        function()
        durations.append(time.process_time() - start_time)
    return min(durations)


def benchmark_sentences(label: str, hypotheses: list[str], references: list[str]) -> None:
    """Check that both implementations agree on `hypotheses`, and print their times and ratio."""
    sacrebleu_ter = TER()
    run_sacrebleu = partial(sacrebleu_ter.corpus_score, hypotheses, [references])
    run_smtmwe = partial(
        compute_metric_statistics, "ter", [hypotheses], [references], ScoringConfig()
    )

    statistics = run_smtmwe()[0]  # This first call also compiles or loads the kernels.
    score = compute_metric_score("ter", statistics.sum(axis=0))
    expected_edit_counts = [
        sacrebleu_ter.sentence_score(hypothesis, [reference]).num_edits
        for hypothesis, reference in zip(hypotheses, references, strict=True)
    ]
    if statistics[:, 0].tolist() != expected_edit_counts:
        sys.exit(f"{label}: the edit counts differ from sacreBLEU's.")
    expected_score = run_sacrebleu().score
    if not math.isclose(score, expected_score):
        sys.exit(f"{label}: TER is {score}, but sacreBLEU's is {expected_score}.")

    smtmwe_seconds = measure_cpu_seconds(run_smtmwe)
    sacrebleu_seconds = measure_cpu_seconds(run_sacrebleu)
    mean_word_count = statistics[:, 1].mean()
    print(
        f"{label}: {len(references)} sentences of {mean_word_count:.1f} words, TER {score:.2f}; "
        f"smtmwe {1000 * smtmwe_seconds:.1f} ms, sacreBLEU {1000 * sacrebleu_seconds:.1f} ms, "
        f"ratio {sacrebleu_seconds / smtmwe_seconds:.1f}"
    )


def main() -> None:
    records = [
        json.loads(line)
        for file_name in ("en-de.jsonl", "en-es.jsonl")
        for line in (DATA_DIRECTORY / "drafts" / file_name).read_bytes().splitlines()
    ]
    for label, word_range in REFERENCE_WORD_RANGES.items():
        selected_records = [
            record for record in records if len(record["reference"].split()) in word_range
        ]
        hypotheses = [record["draft"] for record in selected_records]
        references = [record["reference"] for record in selected_records]
        benchmark_sentences(label, hypotheses, references)


if __name__ == "__main__":
    main()
