"""Decoding speed against Moses, and Moses2 with a probing table: one model, one thread.

python benchmarks/decoding.py RUN --moses MOSES_HOME [--plot FILE]

RUN is a finished run. Times are CPU seconds, with phrase look-up and without loading the model.
smtmwe searches as `translate` does, and each other decoder is compared with smtmwe's lowest pop
limit whose mean model score is at least as high.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from matplotlib.figure import Figure
from measurement import measure_command, require_type, write_lines

import smtmwe
from smtmwe.kernels.arrays import Float64Array
from smtmwe.moses.export import write_moses_model
from smtmwe.moses.formats.arpa import render_arpa
from smtmwe.moses.formats.phrase_tables import render_phrase_table, render_reordering_table
from smtmwe.smt.decoder.batch_decoding import SearchConfig, decode_batch
from smtmwe.smt.decoder.model import DecoderModel
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.translator import PhraseBasedSystem, PhraseBasedTranslator
from smtmwe.text.tokenized_corpus import TokenizedCorpus

SMTMWE_POP_LIMITS = (100, 200, 300, 400, 600, 800, 1000, 1500)
MOSES_POP_LIMITS = (100, 400, 1000)
DISTORTION_LIMIT = 6
MOSES2_INI_HEADER = f"""[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
{DISTORTION_LIMIT}
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
ProbingPT name=TranslationModel0 num-features=4 path=probing input-factor=0 output-factor=0 \
table-limit=20
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff \
input-factor=0 output-factor=0 property-index=0
Distortion
KENLM name=LM0 factor=0 path=lm.bin order=5
[weight]
"""


class DecodingMeasurement(NamedTuple):
    """The cost and the search quality of one decoder at one pop limit."""

    pop_limit: int
    cpu_seconds: float
    mean_score: float


def write_moses2_files(
    model: DecoderModel, weights: Float64Array, binary_directory: Path, work_directory: Path
) -> None:
    """Write `model` and `weights` to `work_directory`, with the programs in `binary_directory`."""
    table = model.decoding_paths[0].table
    phrase_rows = b"".join(render_phrase_table(table)).splitlines()
    reordering_rows = b"".join(render_reordering_table(table)).splitlines()
    rows = []
    for phrase_row, reordering_row in zip(phrase_rows, reordering_rows, strict=True):
        _, _, scores = reordering_row.rpartition(b"||| ")
        rows.append(phrase_row + b" ||| 0-0 ||| 1 1 1 ||| ||| {{LexRO " + scores + b"}}\n")
    (work_directory / "table").write_bytes(b"".join(sorted(rows)))
    options = "--input-pt table --output-dir probing --num-scores 4 --num-lex-scores 6 --log-prob"
    measure_command(binary_directory / "CreateProbingPT", *options.split(), cwd=work_directory)

    language_model = require_type(model.language_models.models[0], NgramModel)
    (work_directory / "lm.arpa").write_bytes(b"".join(render_arpa(language_model)))
    measure_command(binary_directory / "build_binary", "lm.arpa", "lm.bin", cwd=work_directory)

    weight_section = "".join(
        f"{feature_name}= {' '.join(map(str, weights[columns]))}\n"
        for feature_name, columns in model.feature_layout.get_feature_columns().items()
    )
    (work_directory / "moses.ini").write_text(MOSES2_INI_HEADER + weight_section)


def write_filtered_moses_files(
    system: PhraseBasedSystem, weights: Float64Array, source: TokenizedCorpus, work_directory: Path
) -> None:
    """Write `system` and `weights`, filtered for `source`, to `filtered/` in `work_directory`.

    Moses2's binary language model, which must exist, takes the place of the ARPA file.
    """
    write_moses_model(
        system, weights, work_directory / "filtered", source, use_relative_paths=False
    )
    language_model_path = work_directory / "filtered/lm.0.arpa"
    (work_directory / "lm.bin").replace(language_model_path)
    (work_directory / "lm.bin").symlink_to(language_model_path)


def measure_smtmwe_decoder(
    model: DecoderModel, weights: Float64Array, source: TokenizedCorpus, pop_limit: int
) -> DecodingMeasurement:
    """Decode `source` with `model` and `weights` at `pop_limit`, and return the time and score."""
    search_config = SearchConfig.create_with_adaptive_beam(pop_limit, DISTORTION_LIMIT)
    start_time = time.process_time()
    output = decode_batch(model, collect_translation_options(model, source), weights, search_config)
    return DecodingMeasurement(pop_limit, time.process_time() - start_time, output.scores.mean())


def measure_moses_decoder(
    program: Path, ini_name: str, pop_limit: int, work_directory: Path
) -> DecodingMeasurement:
    """Run `program` on `ini_name` and `input` in `work_directory`, less its loading time."""
    flags = f"-f {ini_name} -threads 1 -search-algorithm 1 -cube-pruning-pop-limit {pop_limit}"
    command = (program, *flags.split(), "-output-hypo-score")
    output_path = work_directory / "out"
    loading_usage = measure_command(*command, cwd=work_directory)
    total_usage = measure_command(
        *command, cwd=work_directory, stdin=work_directory / "input", stdout=output_path
    )
    scores = [float(line.split()[0]) for line in output_path.read_bytes().splitlines()]
    cpu_seconds = total_usage.cpu_seconds - loading_usage.cpu_seconds
    return DecodingMeasurement(pop_limit, cpu_seconds, float(np.mean(scores)))


def print_measurements(by_decoder: dict[str, list[DecodingMeasurement]], token_count: int) -> None:
    """Print the speeds in `by_decoder` on `token_count` tokens, and their ratios to smtmwe's."""
    for decoder_name, measurements in by_decoder.items():
        for measurement in measurements:
            print(
                f"{decoder_name}, {measurement.pop_limit} pops: "
                f"{token_count / measurement.cpu_seconds:,.0f} tokens/s, "
                f"{measurement.mean_score:.4f}"
            )
            if decoder_name == "smtmwe":
                continue
            for candidate in by_decoder["smtmwe"]:
                if candidate.mean_score >= measurement.mean_score:
                    ratio = measurement.cpu_seconds / candidate.cpu_seconds
                    print(f"  ratio {ratio:.1f}, to our {candidate.pop_limit} pops")
                    break


def plot_measurements(by_decoder: dict[str, list[DecodingMeasurement]], plot_path: Path) -> None:
    """Plot the mean model scores in `by_decoder` against the times, to the image `plot_path`."""
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.subplots()
    for decoder_name, measurements in by_decoder.items():
        durations = [measurement.cpu_seconds for measurement in measurements]
        scores = [measurement.mean_score for measurement in measurements]
        axes.plot(durations, scores, marker="o", label=decoder_name)
        for measurement in measurements:
            axes.annotate(
                str(measurement.pop_limit),
                xy=(measurement.cpu_seconds, measurement.mean_score),
                xytext=(4, -10),
                textcoords="offset points",
                fontsize=8,
            )
    axes.set(xscale="log", xlabel="CPU seconds; labels are pops", ylabel="Mean model score")
    axes.margins(0.08)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(frameon=False)
    figure.savefig(plot_path, dpi=110)


@click.command(help=__doc__)
@click.argument("run_directory", metavar="RUN")
@click.option("--moses", "moses_home", type=Path, required=True)
@click.option("--sentences", "sentence_count", default=1000)
@click.option("--plot", "plot_path", type=Path)
def main(run_directory: str, moses_home: Path, sentence_count: int, plot_path: Path | None) -> None:
    pipeline = smtmwe.load_translator(run_directory, "baseline")
    source_lines = smtmwe.load_report(run_directory).comparisons[0].source_lines[:sentence_count]
    source = pipeline.text_processors.source.preprocess_lines(source_lines)
    translator = require_type(pipeline.translator, PhraseBasedTranslator)
    system = translator.system
    weights = translator.weights
    # Without default reordering scores, unknown words reorder freely, as in Moses.
    model = DecoderModel(system.model.decoding_paths, system.model.language_models)
    warm_up_options = collect_translation_options(model, TokenizedCorpus.from_lines(["warm up"]))
    decode_batch(model, warm_up_options, weights, SearchConfig())

    binary_directory = moses_home.resolve() / "bin"
    with tempfile.TemporaryDirectory() as temporary_directory, smtmwe.jobs(1):
        work_directory = Path(temporary_directory)
        write_moses2_files(model, weights, binary_directory, work_directory)
        write_filtered_moses_files(replace(system, model=model), weights, source, work_directory)
        write_lines(work_directory / "input", source.lines())
        by_decoder = {
            "smtmwe": [
                measure_smtmwe_decoder(model, weights, source, pop_limit)
                for pop_limit in SMTMWE_POP_LIMITS
            ]
        }
        for decoder_name, ini_name in {
            "Moses2": "moses.ini",
            "Moses": "filtered/moses.ini",
        }.items():
            program = binary_directory / decoder_name.lower()
            by_decoder[decoder_name] = [
                measure_moses_decoder(program, ini_name, pop_limit, work_directory)
                for pop_limit in MOSES_POP_LIMITS
            ]
    print_measurements(by_decoder, len(source.word_ids))
    if plot_path:
        plot_measurements(by_decoder, plot_path)


if __name__ == "__main__":
    main()
