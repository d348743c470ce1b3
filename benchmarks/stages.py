"""Word alignment, table training and the language model against other tools, on `pydocs-en-es`.

python benchmarks/stages.py --moses MOSES_HOME --fast-align DIRECTORY --eflomal PROGRAM

Each time is the wall time of whole processes, from text files to text files, on all cores.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import click
import numpy as np
from measurement import DATA_DIRECTORY, SMTMWE_COMMAND, measure_command, read_lines, write_lines

from smtmwe.kernels.parallel import get_thread_count
from smtmwe.moses.formats.phrase_tables import read_phrase_table, read_reordering_table
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.escaping import escape_token
from smtmwe.text.preprocessing.tokenizer import Tokenizer

GOLD_DIRECTORY = DATA_DIRECTORY / "gold-alignment-en-es"
SYMMETRIZATION = "grow-diag-final-and"
ALIGNMENT_FILE_NAME = f"links.{SYMMETRIZATION}"
EVALUATED_SENTENCE_COUNT = 123
"""The second half of the gold sentences, which end the corpus."""
LANGUAGE_MODEL_REPETITION_COUNT = 21
"""Language models train quickly, so the two programs alternate, and the median is reported."""
PHRASE_SCORE_COUNT = 4
LOG_SCORE_TOLERANCE = 0.05
"""Moses rounds its word probabilities to seven decimals, which changes very small scores."""


def write_corpus_files(work_directory: Path) -> None:
    """Write the lowercased training and gold sentences to `work_directory`, also as `pairs`."""
    lines_by_language = {}
    for language_code in ("en", "es"):
        raw_lines = read_lines(DATA_DIRECTORY / f"pydocs-en-es/train.{language_code}.gz")
        lines = Tokenizer(language_code).tokenize_lines(raw_lines).text.lines()
        for gold_line in read_lines(GOLD_DIRECTORY / f"test.{language_code}"):
            lines.append(" ".join(map(escape_token, gold_line.split())))
        lines_by_language[language_code] = [line.lower() for line in lines]
        write_lines(work_directory / f"text.{language_code}", lines_by_language[language_code])
    line_pairs = zip(lines_by_language["en"], lines_by_language["es"], strict=True)
    write_lines(work_directory / "pairs", map(" ||| ".join, line_pairs))


def read_evaluated_links(alignment_path: Path) -> set[tuple[int, str]]:
    """Return (sentence index, link) for the evaluated sentences of `alignment_path`."""
    lines = read_lines(alignment_path)[-EVALUATED_SENTENCE_COUNT:]
    return {(index, link) for index, line in enumerate(lines) for link in line.split()}


def compute_alignment_error_rate(alignment_path: Path) -> float:
    """Return the error rate of `alignment_path` against the gold links."""
    predicted_links = read_evaluated_links(alignment_path)
    gold_links = read_evaluated_links(GOLD_DIRECTORY / "test.align")
    return 1 - 2 * len(predicted_links & gold_links) / (len(predicted_links) + len(gold_links))


def measure_smtmwe_alignment(work_directory: Path) -> float:
    """Align the corpus in `work_directory`, and return the wall time."""
    command = [*SMTMWE_COMMAND, "align", "text.en", "text.es"]
    output_path = work_directory / ALIGNMENT_FILE_NAME
    return measure_command(*command, stdout=output_path, cwd=work_directory).wall_seconds


def measure_smtmwe_tables(work_directory: Path) -> float:
    """Train both tables from the aligned corpus in `work_directory`, and return the wall time."""
    script_path = Path(__file__).resolve().with_name("train_tables.py")
    file_names = ("text.en", "text.es", ALIGNMENT_FILE_NAME, "table.gz", "reordering.gz")
    usage = measure_command(sys.executable, script_path, *file_names, cwd=work_directory)
    return usage.wall_seconds


def benchmark_alignment(work_directory: Path, fast_align_directory: Path, eflomal: Path) -> None:
    """Print the times and error rates of `eflomal`, fast_align and smtmwe in `work_directory`."""

    def measure_program(program: Path, options: str, output_name: str) -> float:
        output_path = work_directory / output_name
        usage = measure_command(program, *options.split(), stdout=output_path, cwd=work_directory)
        return usage.wall_seconds

    def symmetrize_and_report(aligner_name: str, alignment_seconds: float) -> float:
        options = f"-i forward -j reverse -c {SYMMETRIZATION}"
        merge_seconds = measure_program(fast_align_directory / "atools", options, "merged")
        total_seconds = alignment_seconds + merge_seconds
        error_rate = compute_alignment_error_rate(work_directory / "merged")
        print(f"{aligner_name}: {total_seconds:.1f} s, error rate {error_rate:.3f}")
        return total_seconds

    eflomal_seconds = measure_program(eflomal, "-i pairs -f forward -r reverse", "log")
    eflomal_seconds = symmetrize_and_report("eflomal", eflomal_seconds)
    fast_align = fast_align_directory / "fast_align"
    forward_seconds = measure_program(fast_align, "-i pairs -d -o -v", "forward")
    reverse_seconds = measure_program(fast_align, "-i pairs -d -o -v -r", "reverse")
    fast_align_seconds = symmetrize_and_report("fast_align", forward_seconds + reverse_seconds)

    smtmwe_seconds = measure_smtmwe_alignment(work_directory)
    error_rate = compute_alignment_error_rate(work_directory / ALIGNMENT_FILE_NAME)
    ratio = min(eflomal_seconds, fast_align_seconds) / smtmwe_seconds
    print(f"smtmwe: {smtmwe_seconds:.1f} s, error rate {error_rate:.3f}, ratio {ratio:.1f}")


def print_table_agreement(smtmwe_table: PhraseTable, moses_table: PhraseTable) -> None:
    """Print the number of pairs of `smtmwe_table` that `moses_table` has with the same scores."""
    moses_rows = moses_table.find_matching_rows(smtmwe_table)
    is_close = np.isclose(
        moses_table.scores[moses_rows], smtmwe_table.scores, rtol=0, atol=LOG_SCORE_TOLERANCE
    )
    equal_count = ((moses_rows >= 0) & is_close.all(axis=1)).sum()
    print(
        f"  {len(moses_table):,} and {len(smtmwe_table):,} pairs, "
        f"{equal_count:,} with the same scores"
    )


def benchmark_tables(work_directory: Path, moses_home: Path) -> None:
    """Compare table training in `work_directory` with `train-model.perl` of `moses_home`."""
    options = (
        f"-root-dir {work_directory} -first-step 4 -last-step 7 -corpus text -f en -e es "
        f"-alignment {SYMMETRIZATION} -alignment-file {work_directory}/links "
        f"-reordering msd-bidirectional-fe -cores {get_thread_count()}"
    )
    (work_directory / "model").mkdir()
    trainer = moses_home / "scripts/training/train-model.perl"
    moses_seconds = measure_command(trainer, *options.split(), cwd=work_directory).wall_seconds
    smtmwe_seconds = measure_smtmwe_tables(work_directory)
    print(
        f"tables: train-model.perl {moses_seconds:.1f} s, smtmwe {smtmwe_seconds:.1f} s, "
        f"ratio {moses_seconds / smtmwe_seconds:.1f}"
    )
    print_table_agreement(
        read_phrase_table(work_directory / "table.gz", PHRASE_SCORE_COUNT),
        read_phrase_table(work_directory / "model/phrase-table.gz", PHRASE_SCORE_COUNT),
    )
    print_table_agreement(
        read_reordering_table(work_directory / "reordering.gz"),
        read_reordering_table(next(work_directory.glob("model/reo*"))),
    )


def benchmark_language_model(work_directory: Path, moses_home: Path) -> None:
    """Compare the time and test perplexity in `work_directory` with `lmplz` of `moses_home`."""
    commands: dict[str, list[object]] = {
        "lmplz": [moses_home / "bin/lmplz", "-o", 5, "-S", "1G", "-T", work_directory],
        "smtmwe": [*SMTMWE_COMMAND, "lm"],
    }
    durations: dict[str, list[float]] = defaultdict(list)
    for _ in range(LANGUAGE_MODEL_REPETITION_COUNT):
        for program_name, command in commands.items():
            usage = measure_command(
                *command, stdin=work_directory / "text.es", stdout=work_directory / program_name
            )
            durations[program_name].append(usage.wall_seconds)

    test_lines = read_lines(DATA_DIRECTORY / "pydocs-en-es/test.es")
    test_corpus = Tokenizer("es").tokenize_lines(test_lines).text.map_words(str.lower)
    write_lines(work_directory / "test", test_corpus.lines())
    summary_path = work_directory / "summary"
    for program_name in commands:
        query_command = [moses_home / "bin/query", "-v", "summary", work_directory / program_name]
        measure_command(*query_command, stdin=work_directory / "test", stdout=summary_path)
        perplexity_line = read_lines(summary_path)[0]
        print(f"{program_name}: {median(durations[program_name]):.2f} s, {perplexity_line}")
    print(f"ratio {median(durations['lmplz']) / median(durations['smtmwe']):.2f}")


@click.command(help=__doc__)
@click.option("--moses", "moses_home", type=Path, required=True)
@click.option("--fast-align", "fast_align_directory", type=Path, required=True)
@click.option("--eflomal", type=Path, required=True)
def main(moses_home: Path, fast_align_directory: Path, eflomal: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = Path(temporary_directory)
        write_corpus_files(work_directory)
        # These two calls compile the kernels.
        measure_smtmwe_alignment(work_directory)
        measure_smtmwe_tables(work_directory)
        benchmark_alignment(work_directory, fast_align_directory.resolve(), eflomal.resolve())
        benchmark_tables(work_directory, moses_home.resolve())
        benchmark_language_model(work_directory, moses_home.resolve())


if __name__ == "__main__":
    main()
