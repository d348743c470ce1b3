"""Commands in subprocesses that are killed, run under resource limits, or get oversized input."""

import gzip
import io
import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
import zipfile
from functools import partial

import pytest

import smtmwe
from smtmwe import UserError
from smtmwe.workflow.step_cache import StepCache

from ..corpus_formats import ENCODERS_BY_FILE_NAME

MIB = 1 << 20
KILL_COUNT = 20
MEMORY_AND_CPU_LIMITS = {resource.RLIMIT_DATA: 1536 * MIB, resource.RLIMIT_CPU: 30}


@pytest.fixture(scope="module")
def corpus_path(demo_pairs, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "a.tmx"
    path.write_bytes(ENCODERS_BY_FILE_NAME["a.tmx"](demo_pairs[::3]))
    return path


def start_command(*arguments, cwd, limits=None, **streams):
    """Start `smtmwe`. `limits` maps resources to a limit, or to a soft and a hard limit."""

    def apply_limits():
        for resource_id, limit in (limits or {}).items():
            resource.setrlimit(resource_id, limit if isinstance(limit, tuple) else (limit, limit))

    command = [sys.executable, "-m", "smtmwe", *map(str, arguments)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(command, cwd=cwd, preexec_fn=apply_limits, text=True, **streams)


def start_run(corpus_path, cwd, run_name="run", limits=None):
    arguments = ["--train", corpus_path, "-s", "en", "-t", "es", "--runs", 2, "--jobs", 2]
    return start_command("run", *arguments, "--out", run_name, cwd=cwd, limits=limits)


def wait_for_stderr(process):
    _, stderr = process.communicate()
    return stderr


def wait_for_results(process, run_directory):
    """Assert that `process` succeeds. Return its results without timings, and its file names."""
    stderr = wait_for_stderr(process)
    assert process.returncode == 0, stderr
    file_names = sorted(str(path.relative_to(run_directory)) for path in run_directory.rglob("*"))
    results = json.loads((run_directory / "results.json").read_bytes())
    return results | {"seconds": None, "files": file_names}


def run_to_completion(corpus_path, cwd, run_name="run", limits=None):
    return wait_for_results(start_run(corpus_path, cwd, run_name, limits), cwd / run_name)


@pytest.fixture(scope="module")
def expected_results(corpus_path, tmp_path_factory):
    """The results of a run without faults."""
    return run_to_completion(corpus_path, tmp_path_factory.mktemp("reference"))


def test_run_resumes_after_repeated_kills(corpus_path, expected_results, tmp_path):
    """Each kill follows a random number of changes on disk, so machine speed does not matter."""
    output_directories = [tmp_path / name for name in (".smtmwe", "run", "run/parts")]

    def list_output_names():
        return {
            name
            for directory in output_directories
            if directory.exists()
            for name in os.listdir(directory)  # noqa: PTH208
        }

    def wait_for_disk_change(process):
        initial_names = list_output_names()
        while list_output_names() == initial_names and process.poll() is None:
            time.sleep(0.001)

    rng = random.Random(0)
    kill_count = 0
    while kill_count < KILL_COUNT:
        process = start_run(corpus_path, tmp_path)
        for _ in range(rng.randint(1, 6)):
            wait_for_disk_change(process)
        time.sleep(rng.random() / 100)
        process.kill()
        stderr = wait_for_stderr(process)
        assert process.returncode in (0, -signal.SIGKILL), stderr
        if process.returncode == -signal.SIGKILL:
            kill_count += 1
    assert run_to_completion(corpus_path, tmp_path) == expected_results


def test_run_resumes_after_write_failures(corpus_path, expected_results, tmp_path):
    for max_file_bytes in (1_000, 200_000):
        process = start_run(corpus_path, tmp_path, limits={resource.RLIMIT_FSIZE: max_file_bytes})
        stderr = wait_for_stderr(process)
        assert process.returncode == 2
        assert "Traceback" not in stderr
    assert run_to_completion(corpus_path, tmp_path) == expected_results


def test_run_succeeds_with_low_soft_limit_on_open_files(corpus_path, expected_results, tmp_path):
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    limits = {resource.RLIMIT_NOFILE: (32, hard_limit)}
    assert run_to_completion(corpus_path, tmp_path, limits=limits) == expected_results


def test_runs_survive_sharing_corruption_and_cleanup_of_step_cache(
    corpus_path, expected_results, tmp_path
):
    """One test for the three phases, since each needs the cache that the previous one leaves."""
    cache_directory = tmp_path / ".smtmwe"
    processes_by_run_name = {name: start_run(corpus_path, tmp_path, name) for name in ("a", "b")}
    for run_name, process in processes_by_run_name.items():
        assert wait_for_results(process, tmp_path / run_name) == expected_results

    corrupt_contents = ["[]", "{}", ""]
    for index, checksums_path in enumerate(sorted(cache_directory.glob("*/checksums.json"))):
        corrupted_path = checksums_path if index % 2 else checksums_path.with_name("value.json")
        corrupted_path.write_text(corrupt_contents[index % len(corrupt_contents)])
    assert run_to_completion(corpus_path, tmp_path, "a") == expected_results

    (cache_directory / "notes.txt").write_text("mine")
    with (
        StepCache(cache_directory).acquire_run_lock(),
        pytest.raises(UserError, match="A run is using"),
    ):
        smtmwe.clean(cache_directory)
    with pytest.raises(UserError, match="not a store"):
        smtmwe.clean(tmp_path / "a/parts")
    assert smtmwe.clean(cache_directory) > 100_000
    assert not any(path.is_dir() for path in cache_directory.iterdir())
    assert (cache_directory / "notes.txt").exists()
    assert smtmwe.load_translator(tmp_path / "a")(["Title"]) == ["Título"]


def test_changed_input_with_same_mtime_invalidates_step_cache(tmp_path):
    path = tmp_path / "a.tsv"
    options = {"train": path, "dev": path, "test": path, "out": tmp_path / "run"}
    for translation in ("rojo", "azul"):
        path.write_text(f"red\t{translation}\n")
        os.utime(path, (0, 0))
        run = smtmwe.run(**options, source="en", target="es", strategy="baseline", runs=1)
        assert smtmwe.load_translator(run.folder)(["red"]) == [translation]


def build_oversized_gzip(prefix, filler):
    """Return a few megabytes of gzip that expand to `prefix` and 4 GiB of repeated `filler`."""
    filler_member = gzip.compress(filler * (16 * MIB // len(filler)))
    return gzip.compress(prefix) + filler_member * 256


def build_entity_expansion_tmx(entity_length, nesting_depth):
    """Return TMX that uses an entity 1,000 times. Each nesting level expands tenfold."""
    declarations = f'<!ENTITY e0 "{"a" * entity_length}">'
    for level in range(nesting_depth):
        references = f"&e{level};" * 10
        declarations += f'<!ENTITY e{level + 1} "{references}">'
    segment = f"&e{nesting_depth};" * 1000
    unit = f'<tu><tuv xml:lang="en"><seg>{segment}</seg></tuv></tu>'
    return f"<!DOCTYPE tmx [{declarations}]><tmx>{unit}</tmx>".encode()


def build_oversized_workbook():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as workbook:
        workbook.writestr("xl/sharedStrings.xml", bytes(300 * MIB))
    return buffer.getvalue()


OVERSIZED_INPUTS = {
    "line.tsv.gz": (partial(build_oversized_gzip, b"a\tb\n", b"word "), ["line 2: over 1 MiB"]),
    "text.tmx.gz": (partial(build_oversized_gzip, b"<tmx><tu>", b"word "), ["not valid XML"]),
    "deep.tmx": (lambda: b"<tmx><tu>" + b"<hi>" * 100_000, ["depth"]),
    "nested.tmx": (partial(build_entity_expansion_tmx, 3, 9), ["amplification", "entity"]),
    "repeated.tmx": (partial(build_entity_expansion_tmx, 50_000, 0), ["amplification", "entity"]),
    "whole.po.gz": (partial(build_oversized_gzip, b"", b"# comment\n"), ["over 256 MiB"]),
    "swollen.xlsx": (build_oversized_workbook, ["over 256 MiB"]),
    "deep.jsonl": (lambda: b"[" * 500_000, ["line 1: expected"]),
    "cell.csv": (lambda: b"a," + b"b" * 200_000, ["field limit"]),
    "words.tsv": (lambda: b"a " * 5001 + b"\tb", ["over 5,000 words"]),
}
"""By file name: a function that returns the content, and the acceptable error messages."""


@pytest.mark.parametrize("file_name", OVERSIZED_INPUTS)
def test_oversized_input_is_rejected_within_resource_limits(corpus_path, tmp_path, file_name):
    build_content, expected_messages = OVERSIZED_INPUTS[file_name]
    (tmp_path / file_name).write_bytes(build_content())
    arguments = ["--train", corpus_path, "--test", file_name, "-s", "en", "-t", "es", "--jobs", 1]
    process = start_command("run", *arguments, cwd=tmp_path, limits=MEMORY_AND_CPU_LIMITS)
    stderr = wait_for_stderr(process)
    assert process.returncode == 2, stderr
    assert any(message in stderr for message in expected_messages), stderr


def build_long_line(pattern):
    """Return `pattern` repeated up to a million characters."""
    return pattern * (1_000_000 // len(pattern))


@pytest.mark.parametrize(
    ("line", "expected_statuses"),
    [
        ("Delete the folder. " * 1667, [0]),
        *((build_long_line(pattern), [0]) for pattern in ("a", "a_", " ")),
        *((build_long_line(pattern), [0, 2]) for pattern in ("a.", "<a b=", "www.", "%1", "'")),
        ("a " * 20_001, [2]),
        ("a" * 2_000_000, [2]),
    ],
    ids=lambda value: str(value)[:6],
)
def test_long_line_is_translated_or_rejected_within_resource_limits(
    demo_run, tmp_path, line, expected_statuses
):
    arguments = ["translate", demo_run.folder, "--jobs", 1]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = start_command(*arguments, cwd=tmp_path, limits=MEMORY_AND_CPU_LIMITS, **streams)
    stdout, stderr = process.communicate(f"{line}\n")
    assert process.returncode in expected_statuses, stderr
    expected_line_count = 1 if process.returncode == 0 else 0
    assert stdout.count("\n") == expected_line_count


def test_align_rejects_long_line_within_resource_limits(tmp_path):
    (tmp_path / "text").write_text("a " * 100_000)
    process = start_command("align", "text", "text", cwd=tmp_path, limits=MEMORY_AND_CPU_LIMITS)
    assert "at most 1,000" in wait_for_stderr(process)
    assert process.returncode == 2
