"""Shared by the benchmarks: paths, process measurement, file access and type narrowing."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from smtmwe.storage.files import InputFile
from smtmwe.text.language_pair import LanguagePair

DATA_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "data"
SMTMWE_COMMAND = [sys.executable, "-m", "smtmwe"]

_KIB_PER_GIB = 2**20
_MAX_ERROR_LOG_CHARS = 3000
_MEMORY_SAMPLING_INTERVAL_SECONDS = 0.05


class ResourceUsage(NamedTuple):
    """The time and memory that one process used."""

    wall_seconds: float
    cpu_seconds: float
    peak_memory_gib: float
    peak_private_memory_gib: float
    """The peak without memory-mapped files, whose pages the operating system can reclaim."""


def measure_command(
    *command: object,
    stdin: Path | None = None,
    stdout: Path | None = None,
    cwd: Path | None = None,
    max_exit_status: int = 0,
) -> ResourceUsage:
    """Run `command` in the directory `cwd`, and return its resource usage.

    `stdin` and `stdout` are files, by default the null device. If the process is killed, or its
    exit status exceeds `max_exit_status`, the benchmark exits with the end of its standard error.
    """
    with ExitStack() as resources:
        input_stream = resources.enter_context((stdin or Path(os.devnull)).open("rb"))
        output_stream = resources.enter_context((stdout or Path(os.devnull)).open("wb"))
        start_time = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=input_stream,
            stdout=output_stream,
            stderr=subprocess.PIPE,
            cwd=cwd,
        )
        executor = resources.enter_context(ThreadPoolExecutor(1))
        peak_private_memory = executor.submit(_sample_peak_private_memory_gib, process.pid)
        assert process.stderr is not None
        error_log = process.stderr.read().decode(errors="replace")
        _, wait_status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start_time
    exit_status = os.waitstatus_to_exitcode(wait_status)
    if not 0 <= exit_status <= max_exit_status:
        sys.exit(f"{command} exited with {exit_status}:\n{error_log[-_MAX_ERROR_LOG_CHARS:]}")
    return ResourceUsage(
        wall_seconds=wall_seconds,
        cpu_seconds=usage.ru_utime + usage.ru_stime,
        peak_memory_gib=usage.ru_maxrss / _KIB_PER_GIB,
        peak_private_memory_gib=peak_private_memory.result(),
    )


def read_private_memory_kib(process_id: int) -> int:
    """Return the resident anonymous memory of `process_id` on Linux, or 0 once it has exited."""
    with suppress(OSError):
        status = Path(f"/proc/{process_id}/status").read_text()
        if match := re.search(r"RssAnon:\s*(\d+)", status):
            return int(match[1])
    return 0


def _sample_peak_private_memory_gib(process_id: int) -> float:
    peak_kib = 0
    while current_kib := read_private_memory_kib(process_id):
        peak_kib = max(peak_kib, current_kib)
        time.sleep(_MEMORY_SAMPLING_INTERVAL_SECONDS)
    return peak_kib / _KIB_PER_GIB


def parse_language_pair(corpus_directory: Path) -> LanguagePair:
    """Return the language codes that end the name of `corpus_directory`, as in `pydocs-en-es`."""
    return LanguagePair(*corpus_directory.name.split("-")[-2:])


def read_lines(path: Path) -> list[str]:
    """Return the lines of `path`, which may be compressed."""
    return InputFile.from_path(path).read_lines()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write `lines` to `path` in UTF-8, each followed by a newline."""
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")


def compute_bleu(hypotheses: list[str], references: list[str]) -> float:
    """Return sacreBLEU's corpus BLEU of `hypotheses`, with one of `references` for each."""
    import sacrebleu

    return sacrebleu.corpus_bleu(hypotheses, [references]).score


def require_type[T](value: object, expected_type: type[T]) -> T:
    """Return `value` as an `expected_type`, or exit: the run is not one that the script can use."""
    if not isinstance(value, expected_type):
        sys.exit(
            f"This benchmark needs a run with a {expected_type.__name__}, "
            f"but found a {type(value).__name__}. See its --help."
        )
    return value
