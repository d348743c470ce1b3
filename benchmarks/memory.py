"""The translation memory: fuzzy match repair by similarity band, and learning from added pairs.

python benchmarks/memory.py repair RUN [--set dev] [--system NAME]
python benchmarks/memory.py adding RUN [--set dev] [--system NAME]

RUN is trained on dynamics-en-lv.
"""

import shutil
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean

import click
from measurement import DATA_DIRECTORY, compute_bleu, read_lines, require_type, write_lines

import smtmwe
from smtmwe.runs.additions import open_memory
from smtmwe.runs.directory import RunDirectory
from smtmwe.translation.memory.fuzzy_match import FuzzyMatchIndex
from smtmwe.translation.memory.translation_memory import TranslationMemory
from smtmwe.translation.preprocessing import mask_line

CORPUS_DIRECTORY = DATA_DIRECTORY / "dynamics-en-lv"
SIMILARITY_BANDS = [*pairwise((0, 0.5, 0.7, 0.85, 1.01)), (0.7, 1.01), (0, 1.01)]
"""Half-open intervals. An upper bound of 1.01 includes exact matches."""
ADDITION_BATCH_SIZE = 50

run_argument = click.argument("run_directory", metavar="RUN")
split_option = click.option("--set", "split_name", default="test")
system_option = click.option("--system", "system_name")


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command("repair")
@run_argument
@split_option
@system_option
def benchmark_repair(run_directory: str, split_name: str, system_name: str | None) -> None:
    """Score the engine alone, the nearest match alone, and the repaired match."""
    source_lines = read_lines(CORPUS_DIRECTORY / f"{split_name}.en")
    references = read_lines(CORPUS_DIRECTORY / f"{split_name}.lv")
    pipeline = smtmwe.load_translator(run_directory, system_name)
    training_index = require_type(pipeline.memory, TranslationMemory).training_index
    fuzzy_index = require_type(training_index.fuzzy_index, FuzzyMatchIndex)
    masked_lines = list(map(mask_line, source_lines))
    token_lists = pipeline.text_processors.source.preprocess_lines(masked_lines).to_token_lists()
    start_time = time.perf_counter()
    matches = list(map(fuzzy_index.find_best_match, token_lists))
    print(f"look-up: {1000 * (time.perf_counter() - start_time) / len(matches):.2f} ms a sentence")

    nearest_pairs, _ = fuzzy_index.select_pairs([match.row for match in matches])
    outputs = {
        "engine": smtmwe.load_translator(run_directory, system_name, memory=False)(source_lines),
        "nearest": pipeline.text_processors.target.detokenize_phrases(nearest_pairs.target),
        "repaired": pipeline(source_lines),
    }
    for lower_bound, upper_bound in SIMILARITY_BANDS:
        line_indices = [
            index
            for index, match in enumerate(matches)
            if lower_bound <= match.similarity < upper_bound
        ]
        band_references = [references[index] for index in line_indices]
        scores = []
        if line_indices:  # sacreBLEU cannot score an empty corpus.
            for label, lines in outputs.items():
                bleu = compute_bleu([lines[index] for index in line_indices], band_references)
                scores.append(f"{label} {bleu:.2f}")
        band_label = f"{lower_bound:.0%} to {min(upper_bound, 1):.0%}"
        print(f"{band_label}, {len(line_indices)} sentences:", ", ".join(scores))


@main.command("adding")
@run_argument
@split_option
@system_option
def benchmark_additions(run_directory: str, split_name: str, system_name: str | None) -> None:
    """Translate 50 sentences at a time, and then add their references to a copy of RUN."""
    source_lines = read_lines(CORPUS_DIRECTORY / f"{split_name}.en")
    references = read_lines(CORPUS_DIRECTORY / f"{split_name}.lv")
    hypotheses: list[str] = []
    add_durations = []
    with tempfile.TemporaryDirectory() as work_directory:
        run_copy = Path(work_directory, "run")
        shutil.copytree(run_directory, run_copy)
        pipeline = smtmwe.load_translator(run_copy, system_name)
        training_index = require_type(pipeline.memory, TranslationMemory).training_index
        print(f"without adding: {compute_bleu(pipeline(source_lines), references):.2f}")
        for batch_start in range(0, len(source_lines), ADDITION_BATCH_SIZE):
            batch = slice(batch_start, batch_start + ADDITION_BATCH_SIZE)
            memory = open_memory(RunDirectory(run_copy), training_index)
            hypotheses += replace(pipeline, memory=memory)(source_lines[batch])
            write_lines(Path(work_directory, "new.en"), source_lines[batch])
            write_lines(Path(work_directory, "new.lv"), references[batch])
            start_time = time.perf_counter()
            smtmwe.add(run_copy, Path(work_directory, "new"))
            add_durations.append(time.perf_counter() - start_time)
    bleu = compute_bleu(hypotheses, references)
    print(f"with: {bleu:.2f}; an `add` takes {mean(add_durations):.1f} s")


if __name__ == "__main__":
    main()
