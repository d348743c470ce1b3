"""Time one baseline from raw text to BLEU, by stage, and optionally Moses' fastest configuration.

python benchmarks/baseline.py [--moses MOSES_HOME --fast-align DIRECTORY [--no-tuning]]

Without --moses and --fast-align, only smtmwe is timed.
"""

import json
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import click
from measurement import (
    DATA_DIRECTORY,
    SMTMWE_COMMAND,
    compute_bleu,
    measure_command,
    parse_language_pair,
    read_lines,
    write_lines,
)

from smtmwe.storage.files import InputFile

SYMMETRIZATION = "grow-diag-final-and"


class BaselineTiming(NamedTuple):
    """The wall times and the test score of one toolkit's baseline."""

    stage_seconds: dict[str, float]
    total_seconds: float
    bleu: float

    @property
    def seconds_without_tuning(self) -> float:
        return self.total_seconds - self.stage_seconds.get("tune", 0)


class MosesBaseline:
    """Builds a Moses baseline with fast_align and cube pruning at 400 pops, timing each stage."""

    def __init__(
        self,
        corpus_directory: Path,
        moses_home: Path,
        fast_align_directory: Path,
        work_directory: Path,
        thread_count: int,
    ) -> None:
        self.corpus_directory = corpus_directory
        self.language_pair = parse_language_pair(corpus_directory)
        self.script_directory = moses_home / "scripts"
        self.binary_directory = moses_home / "bin"
        self.fast_align_directory = fast_align_directory
        self.work_directory = work_directory
        self.thread_count = thread_count
        self.search_flags = (
            f"-threads {thread_count} -search-algorithm 1 -cube-pruning-pop-limit 400"
        )
        self.stage_seconds: dict[str, float] = defaultdict(float)

    def measure_stages(self, enable_tuning: bool) -> BaselineTiming:
        """Run all stages, with one MERT run if `enable_tuning`, and return their times and BLEU."""
        self._prepare_corpus()
        self._train_language_model()
        self._align_words()
        self._train_tables()
        if enable_tuning:
            self._tune_weights()
        hypotheses = self._translate_test_set("mert-work" if enable_tuning else "model")
        references = read_lines(self.corpus_directory / f"test.{self.language_pair.target}")
        return BaselineTiming(
            stage_seconds=self.stage_seconds,
            total_seconds=sum(self.stage_seconds.values()),
            bleu=compute_bleu(hypotheses, references),
        )

    def _run_program(
        self, stage: str, program: Path, options: str, stdin: str = "", stdout: str = ""
    ) -> None:
        """Add the time of `program` to `stage`. `stdin` and `stdout` are in the work directory."""
        decoder_flags = ["--decoder-flags", self.search_flags] if stage == "tune" else []
        usage = measure_command(
            program,
            *options.split(),
            *decoder_flags,
            stdin=self.work_directory / stdin if stdin else None,
            stdout=self.work_directory / stdout if stdout else None,
            cwd=self.work_directory,
        )
        self.stage_seconds[stage] += usage.wall_seconds

    def _prepare_corpus(self) -> None:
        for language_code in self.language_pair:
            for split_name in ("train", "dev", "test"):
                self._prepare_split(split_name, language_code)
        cleaner = self.script_directory / "training/clean-corpus-n.perl"
        options = f"train {self.language_pair.source} {self.language_pair.target} clean 1 80"
        self._run_program("prepare", cleaner, options)

    def _prepare_split(self, split_name: str, language_code: str) -> None:
        file_name = f"{split_name}.{language_code}"
        raw_file = InputFile.from_path(next(self.corpus_directory.glob(f"{file_name}*")))
        (self.work_directory / "raw").write_bytes(raw_file.read_bytes())
        tokenizer = self.script_directory / "tokenizer/tokenizer.perl"
        options = f"-l {language_code} -threads {self.thread_count}"
        self._run_program("prepare", tokenizer, options, stdin="raw", stdout="tok")
        if split_name == "train":
            trainer = self.script_directory / "recaser/train-truecaser.perl"
            self._run_program("prepare", trainer, "--model case --corpus tok")
        truecaser = self.script_directory / "recaser/truecase.perl"
        self._run_program("prepare", truecaser, "--model case", stdin="tok", stdout=file_name)

    def _train_language_model(self) -> None:
        self._run_program(
            "lm",
            self.binary_directory / "lmplz",
            "-o 5 -S 1G -T .",
            stdin=f"train.{self.language_pair.target}",
            stdout="lm.arpa",
        )
        self._run_program("lm", self.binary_directory / "build_binary", "lm.arpa lm.bin")

    def _align_words(self) -> None:
        source_lines = read_lines(self.work_directory / f"clean.{self.language_pair.source}")
        target_lines = read_lines(self.work_directory / f"clean.{self.language_pair.target}")
        line_pairs = zip(source_lines, target_lines, strict=True)
        write_lines(self.work_directory / "pairs", map(" ||| ".join, line_pairs))
        aligner = self.fast_align_directory / "fast_align"
        self._run_program("align", aligner, "-i pairs -d -o -v", stdout="forward")
        self._run_program("align", aligner, "-i pairs -d -o -v -r", stdout="reverse")
        self._run_program(
            "align",
            self.fast_align_directory / "atools",
            f"-i forward -j reverse -c {SYMMETRIZATION}",
            stdout=f"links.{SYMMETRIZATION}",
        )

    def _train_tables(self) -> None:
        (self.work_directory / "model").mkdir()
        options = (
            f"-root-dir {self.work_directory} -first-step 4 -corpus clean "
            f"-f {self.language_pair.source} -e {self.language_pair.target} "
            f"-cores {self.thread_count} -alignment {SYMMETRIZATION} "
            f"-alignment-file {self.work_directory}/links -reordering msd-bidirectional-fe "
            f"-lm 0:5:{self.work_directory}/lm.bin:8"
        )
        self._run_program("tables", self.script_directory / "training/train-model.perl", options)

    def _tune_weights(self) -> None:
        options = (
            f"dev.{self.language_pair.source} dev.{self.language_pair.target} "
            f"{self.binary_directory}/moses model/moses.ini --mertdir {self.binary_directory} "
            f"--threads {self.thread_count} --return-best-dev"
        )
        self._run_program("tune", self.script_directory / "training/mert-moses.pl", options)

    def _translate_test_set(self, model_directory_name: str) -> list[str]:
        test_name = f"test.{self.language_pair.source}"
        model_filter = self.script_directory / "training/filter-model-given-input.pl"
        options = f"filtered {model_directory_name}/moses.ini {test_name}"
        self._run_program("translate", model_filter, options)
        decoder = self.binary_directory / "moses"
        options = f"-f filtered/moses.ini {self.search_flags}"
        self._run_program("translate", decoder, options, stdin=test_name, stdout="out")
        detruecaser = self.script_directory / "recaser/detruecase.perl"
        self._run_program("translate", detruecaser, "", stdin="out", stdout="cased")
        detokenizer = self.script_directory / "tokenizer/detokenizer.perl"
        options = f"-l {self.language_pair.target}"
        self._run_program("translate", detokenizer, options, stdin="cased", stdout="final")
        return read_lines(self.work_directory / "final")


def print_timing(toolkit_name: str, timing: BaselineTiming) -> None:
    """Print `timing` on one line, labelled with `toolkit_name`."""
    stage_summary = ", ".join(
        f"{stage} {seconds:.1f}"
        for stage, seconds in timing.stage_seconds.items()
        if stage != "total"
    )
    print(
        f"{toolkit_name}: {timing.total_seconds:.1f} s, BLEU {timing.bleu:.2f} ({stage_summary})",
        flush=True,
    )


def benchmark_smtmwe(
    corpus_directory: Path, work_directory: Path, thread_count: int
) -> BaselineTiming:
    """Print and return the timing of a baseline on `corpus_directory`, and time a cached rerun."""
    command: list[object] = [*SMTMWE_COMMAND, "run", "--strategy", "baseline", "--runs", 1]
    command += ["--jobs", thread_count]
    measure_command(*command, "--out", work_directory / "demo")  # Compiles the kernels.

    language_pair = parse_language_pair(corpus_directory)
    command += ["--data", corpus_directory, "-s", language_pair.source, "-t", language_pair.target]
    command += ["--out", work_directory / "run"]
    usage = measure_command(*command)
    results = json.loads((work_directory / "run/results.json").read_bytes())
    timing = BaselineTiming(
        stage_seconds=results["seconds"],
        total_seconds=usage.wall_seconds,
        bleu=results["systems"][0]["bleu"],
    )
    print_timing("smtmwe", timing)
    rerun_seconds = measure_command(*command).wall_seconds
    print(f"peak memory {usage.peak_memory_gib:.2f} GiB; the same run again {rerun_seconds:.1f} s")
    return timing


@click.command(help=__doc__)
@click.option("--corpus", "corpus_directory", type=Path, default=DATA_DIRECTORY / "pydocs-en-es")
@click.option("--moses", "moses_home", type=Path)
@click.option("--fast-align", "fast_align_directory", type=Path)
@click.option("--jobs", "thread_count", default=2)
@click.option(
    "--tuning/--no-tuning",
    "enable_tuning",
    default=True,
    help="Whether Moses is tuned. smtmwe always is.",
)
def main(
    corpus_directory: Path,
    moses_home: Path | None,
    fast_align_directory: Path | None,
    thread_count: int,
    enable_tuning: bool,
) -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = Path(temporary_directory)
        smtmwe_timing = benchmark_smtmwe(corpus_directory, work_directory, thread_count)
        if not (moses_home and fast_align_directory):
            return
        moses_baseline = MosesBaseline(
            corpus_directory=corpus_directory,
            moses_home=moses_home.resolve(),
            fast_align_directory=fast_align_directory.resolve(),
            work_directory=work_directory,
            thread_count=thread_count,
        )
        moses_timing = moses_baseline.measure_stages(enable_tuning)
    print_timing("Moses", moses_timing)
    total_ratio = moses_timing.total_seconds / smtmwe_timing.total_seconds
    untuned_ratio = moses_timing.seconds_without_tuning / smtmwe_timing.seconds_without_tuning
    print(f"ratio {total_ratio:.1f}; without either's tuning {untuned_ratio:.1f}")


if __name__ == "__main__":
    main()
