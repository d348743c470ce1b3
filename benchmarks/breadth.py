"""Time each command and its API call on a small and a large input, by descending overhead.

python benchmarks/breadth.py

The large input is `office-es-gl`, and the small one is every tenth pair of it. `overhead` is the
time that the command adds to the call: starting Python, importing and loading kernels. `growth` is
the call's time on the large input divided by that on the small one: above 10 is superlinear.
"""

import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd
import polib
from measurement import DATA_DIRECTORY, SMTMWE_COMMAND, measure_command, read_lines, write_lines

import smtmwe
from smtmwe.storage.files import InputFile
from smtmwe.text.preprocessing.tokenizer import Tokenizer

STRIDES_BY_INPUT_SIZE = {"warm-up": 100, "small": 10, "large": 1}
REPETITION_COUNT = 5


class CommandCase(NamedTuple):
    """A command line, and the API call that does the same work."""

    arguments: str
    api_call: Callable[[], object]
    stdin_name: str | None = None
    max_exit_status: int = 0


def write_inputs(work_directory: Path, stride: int) -> None:
    """Write the input files to `work_directory`, with one sentence in every `stride`."""
    for split_name in ("train", "dev", "test"):
        for language_code in ("es", "gl"):
            path = next(DATA_DIRECTORY.glob(f"office-es-gl/{split_name}.{language_code}*"))
            lines = read_lines(path)[::stride]
            write_lines(work_directory / f"{split_name}.{language_code}", lines)
            corpus = Tokenizer(language_code).tokenize_lines(lines).text
            write_lines(work_directory / f"{split_name}-{language_code}.tok", corpus.lines())

    source_lines = read_lines(work_directory / "train.es")
    target_lines = read_lines(work_directory / "train.gl")
    catalog = polib.POFile()
    catalog.metadata = {"Language": "gl", "Content-Type": "text/plain; charset=UTF-8"}
    for source, target in dict(zip(source_lines, target_lines, strict=True)).items():
        catalog.append(polib.POEntry(msgid=source, msgstr=target))
    catalog.save(str(work_directory / "memory.po"))

    for data_name, file_name in [
        ("parseme-1.1/es-test.cupt.gz", "annotated.cupt"),
        ("treebanks/gl_treegal-train.conllu.gz", "treebank.conllu"),
    ]:
        content = InputFile.from_path(DATA_DIRECTORY / data_name).read_text()
        sentences = content.strip().split("\n\n")[::stride]
        (work_directory / file_name).write_text("\n\n".join(sentences) + "\n\n", "utf-8")


def build_command_cases(work_directory: Path) -> dict[str, CommandCase]:
    """Return the cases by name, in dependency order, for the inputs in `work_directory`.

    Commands write under `cli/` and calls under `api/`, so they do not share a step cache.
    """

    def read_input(file_name: str) -> list[str]:
        return read_lines(work_directory / file_name)

    corpus_arguments = "--data . -s es -t gl"
    api_directory = work_directory / "api"
    run_directory = api_directory / "run"
    treebank_path = work_directory / "treebank.conllu"
    text_path = work_directory / "train.es"
    cupt_path = work_directory / "annotated.cupt"
    output_name = "cli/run/translations/baseline.test.1.txt"
    output_paths = {"baseline": work_directory / output_name, "source": work_directory / "test.es"}
    return {
        "run": CommandCase(
            f"run {corpus_arguments} --runs 1 --out cli/run",
            lambda: smtmwe.run(
                data=work_directory, source="es", target="gl", runs=1, out=run_directory
            ),
        ),
        "translate": CommandCase(
            "translate cli/run",
            lambda: smtmwe.load_translator(run_directory)(read_input("test.es")),
            stdin_name="test.es",
        ),
        "report": CommandCase(
            "report cli/run", lambda: smtmwe.table(smtmwe.load_report(run_directory))
        ),
        "compare": CommandCase(
            f"compare --reference test.gl {output_name} test.es",
            lambda: smtmwe.compare(output_paths, work_directory / "test.gl"),
        ),
        "dictionary": CommandCase(
            f"dictionary {corpus_arguments}",
            lambda: smtmwe.dictionary(data=work_directory, source="es", target="gl"),
        ),
        "terms": CommandCase(
            f"terms {corpus_arguments}",
            lambda: smtmwe.extract_terms(data=work_directory, source="es", target="gl"),
        ),
        "check": CommandCase(
            "check memory.po -s es -t gl",
            lambda: smtmwe.check(work_directory / "memory.po", "es", "gl"),
            max_exit_status=1,
        ),
        "identify train": CommandCase(
            "identify train annotated.cupt --language es --out cli/identifier",
            lambda: smtmwe.train_identifier(cupt_path, api_directory / "identifier", language="es"),
        ),
        "identify predict": CommandCase(
            "identify predict train.es --model cli/identifier",
            lambda: smtmwe.identify(text_path, api_directory / "identifier"),
        ),
        "identify evaluate": CommandCase(
            "identify evaluate annotated.cupt annotated.cupt",
            lambda: smtmwe.evaluate_identifier(cupt_path, cupt_path),
        ),
        "add": CommandCase(
            "add cli/run test", lambda: smtmwe.add(run_directory, work_directory / "test")
        ),
        "extract": CommandCase("extract train.es", lambda: smtmwe.extract(text_path)),
        "collocations": CommandCase(
            "collocations train.es", lambda: smtmwe.collocations(text_path)
        ),
        "tagger train": CommandCase(
            "tagger train treebank.conllu --out cli/tagger",
            lambda: smtmwe.train_tagger([treebank_path], api_directory / "tagger"),
        ),
        "tagger evaluate": CommandCase(
            "tagger evaluate cli/tagger treebank.conllu",
            lambda: smtmwe.tagger_accuracy(str(api_directory / "tagger"), treebank_path),
        ),
        "align": CommandCase(
            "align train-es.tok train-gl.tok",
            lambda: smtmwe.align(read_input("train-es.tok"), read_input("train-gl.tok")),
        ),
        "lm": CommandCase(
            "lm",
            lambda: smtmwe.lm(read_input("train-gl.tok"), api_directory / "lm.arpa"),
            stdin_name="train-gl.tok",
        ),
        "export": CommandCase(
            "export cli/run --out cli/moses",
            lambda: smtmwe.export(run_directory, api_directory / "moses"),
        ),
        "decode": CommandCase(
            "decode -f cli/moses/moses.ini",
            lambda: smtmwe.MosesDecoder(api_directory / "moses/moses.ini")(
                read_input("test-es.tok")
            ),
            stdin_name="test-es.tok",
        ),
        "doctor": CommandCase("doctor", smtmwe.doctor),
        "clean": CommandCase("clean cli/.smtmwe", lambda: smtmwe.clean(api_directory / ".smtmwe")),
    }


def measure_command_cases(work_directory: Path) -> pd.DataFrame:
    """Run the cases in `work_directory`, and return their wall times, one row for each case."""
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for input_size, stride in STRIDES_BY_INPUT_SIZE.items():
        write_inputs(work_directory, stride)
        for case_name, case in build_command_cases(work_directory).items():
            usage = measure_command(
                *SMTMWE_COMMAND,
                *case.arguments.split(),
                stdin=work_directory / case.stdin_name if case.stdin_name else None,
                cwd=work_directory,
                max_exit_status=case.max_exit_status,
            )
            start_time = time.perf_counter()
            case.api_call()
            call_seconds = time.perf_counter() - start_time
            if input_size != "warm-up":
                rows[case_name][f"{input_size} command"] = usage.wall_seconds
                rows[case_name][f"{input_size} call"] = call_seconds
        shutil.rmtree(work_directory / "cli")
        shutil.rmtree(work_directory / "api")
    table = pd.DataFrame(rows).T
    table["overhead"] = table["small command"] - table["small call"]
    table["growth"] = table["large call"] / table["small call"]
    return table


def measure_first_line_seconds(run_directory: Path) -> float:
    """Return the time from starting `translate` on `run_directory` to its first output line."""
    start_time = time.perf_counter()
    with subprocess.Popen(
        [*SMTMWE_COMMAND, "translate", str(run_directory)],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdin is not None and process.stdout is not None
        process.stdin.write(b"Return the number of items in the list.\n")
        process.stdout.readline()
        return time.perf_counter() - start_time


def measure_cold_demo_seconds() -> float:
    """Return the wall time of the demo with an empty kernel cache."""
    with tempfile.TemporaryDirectory() as work_directory:
        demo_command = [*SMTMWE_COMMAND, "run", "--strategy", "dual-table"]
        usage = measure_command(
            "env", f"NUMBA_CACHE_DIR={work_directory}", *demo_command, cwd=Path(work_directory)
        )
    return usage.wall_seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = Path(temporary_directory)
        table = measure_command_cases(work_directory)
        run = smtmwe.run(
            data=DATA_DIRECTORY / "pydocs-en-es",
            source="en",
            target="es",
            strategy="baseline",
            runs=1,
            out=work_directory / "run",
        )
        first_line_seconds = median(
            measure_first_line_seconds(run.folder) for _ in range(REPETITION_COUNT)
        )
    print(table.sort_values("overhead", ascending=False).round(2).to_string())
    help_seconds = median(
        measure_command(*SMTMWE_COMMAND, "--help").wall_seconds for _ in range(REPETITION_COUNT)
    )
    print(f"--help: {help_seconds:.2f} s")
    print(f"the demo, with nothing compiled: {measure_cold_demo_seconds():.0f} s")
    print(f"translate's first line, on pydocs-en-es: {first_line_seconds:.2f} s")


if __name__ == "__main__":
    main()
