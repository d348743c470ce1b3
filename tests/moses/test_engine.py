"""The Moses engine's command lines, validation and failures, tested with stub programs."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import pytest

import smtmwe
from smtmwe.moses.tools import ALIGNER_PROGRAMS, REQUIRED_PROGRAMS

STUB_PROGRAM_SOURCE = r"""
import gzip, json, os, pathlib, sys, time

program_name = pathlib.Path(sys.argv[0]).name
arguments = sys.argv[1:]
with open(os.environ["STUB_CALL_LOG"], "a") as log_file:
    print(json.dumps([program_name, os.getpid(), " ".join(arguments)]), file=log_file)

failing_program, _, failure_mode = os.environ.get("STUB_FAILURE", "").partition(":")
if failing_program != program_name:
    failure_mode = ""
if failure_mode == "hang":
    time.sleep(60)
if failure_mode in ("exit", "no-output", "hang"):
    print("simulated failure", file=sys.stderr)
    sys.exit(3 if failure_mode == "exit" else 0)

def write_file(file_name, content):
    path = pathlib.Path(file_name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(content.encode()) if path.suffix == ".gz" else content.encode())

def create_alignment(corpus_file_name):
    return "0-0\n" * len(open(corpus_file_name).readlines())

if program_name == "docker" and arguments[0] == "info":
    print(os.environ.get("STUB_SECURITY_OPTIONS", "[name=seccomp,profile=builtin]"))
elif program_name == "docker":
    flag = next(argument for argument in arguments if argument.startswith("--entrypoint="))
    entrypoint = flag.removeprefix("--entrypoint=")
    image_index = arguments.index("--") + 1
    os.execvp(entrypoint, [entrypoint, *arguments[image_index + 1 :]])
elif program_name == "train-model.perl" and "-mgiza" in arguments:
    write_file("model/aligned.grow-diag-final-and", create_alignment("corpus.f"))
elif program_name == "train-model.perl":
    write_file("model/phrase-table.gz", "red ||| rojo ||| 1 1 1 1 ||| 0-0\n")
    write_file(
        "model/reordering-table.wbe-msd-bidirectional-fe.gz", "red ||| rojo ||| 1 1 1 1 1 1\n"
    )
elif program_name == "atools":
    print(create_alignment("pairs"), end="")
elif program_name == "lmplz":
    write_file("lm.arpa", "\\data\\\n\\1-grams:\n-1 rojo\n-1 </s>\n\\end\\\n")
elif program_name == "build_binary":
    write_file(arguments[1], "binary")
elif program_name == "mert-moses.pl":
    _, reference_path, _, ini_path = arguments[:4]
    tuned_ini = open(ini_path).read().replace("WordPenalty0= -1", "WordPenalty0= -0.25")
    write_file("mert/moses.ini", tuned_ini + "\n[threads]\n2\n[v]\n0\n")
    write_file("mert/run1.out", open(reference_path).read())
elif program_name == "moses":
    assert "WordPenalty0= -0.25" in open("moses.ini").read()
    input_lines = sys.stdin.readlines()
    if failure_mode == "drop-line":
        del input_lines[0]
    for line in input_lines:
        forced_translation = line.partition('translation="')[2].partition('"')[0]
        print(f"rojo |0-0| {forced_translation} |1-1| ")
"""
"""Acts as the program that it is named after, and logs each call to the file STUB_CALL_LOG.

STUB_FAILURE, in the form `PROGRAM:MODE`, makes one program fail.
"""


class StubCall(NamedTuple):
    program_name: str
    process_id: int
    arguments: str
    """Joined by spaces."""


def read_stub_calls(program_name=None):
    """Return the logged calls of `program_name`, or by default those of all programs."""
    log_lines = Path(os.environ["STUB_CALL_LOG"]).read_text().splitlines()
    calls = [StubCall(*json.loads(line)) for line in log_lines]
    return [call for call in calls if program_name in (None, call.program_name)]


def read_stub_arguments(program_name=None):
    return [call.arguments for call in read_stub_calls(program_name)]


@pytest.fixture
def moses_home(tmp_path, monkeypatch):
    """A Moses installation in which every program, and `docker`, is the stub."""
    program_directory = tmp_path / "moses/bin"
    program_directory.mkdir(parents=True)
    aligner_programs = (*ALIGNER_PROGRAMS["mgiza"], *ALIGNER_PROGRAMS["fast_align"])
    for program_name in (*REQUIRED_PROGRAMS, *aligner_programs, "docker"):
        program_path = program_directory / program_name
        program_path.write_text(f"#!{sys.executable} -S\n{STUB_PROGRAM_SOURCE}")
        program_path.chmod(0o755)
    call_log_path = tmp_path / "calls.jsonl"
    call_log_path.touch()
    monkeypatch.setenv("STUB_CALL_LOG", str(call_log_path))
    return program_directory.parent


@pytest.fixture
def run_options(tmp_path, moses_home):
    """Options for a run on two sentence pairs, in a directory whose name needs shell quoting."""
    data_directory = tmp_path / "my run (1)"
    data_directory.mkdir()
    for split_name in ("train", "dev", "test"):
        corpus_path = data_directory / f"{split_name}.tsv"
        corpus_path.write_text("red car\tcoche rojo\nred hat\tgorro rojo\n")
    return {
        "data": data_directory,
        "source": "en",
        "target": "es",
        "out": data_directory / "run",
        "engine": "moses",
        "moses_home": moses_home,
        "strategy": "baseline",
        "runs": 2,
    }


def test_programs_run_with_embedded_engine_settings_and_shell_safe_paths(run_options):
    run = smtmwe.run(**run_options)

    training_calls = read_stub_arguments("train-model.perl")
    assert all("-alignment grow-diag-final-and" in arguments for arguments in training_calls)
    assert "-reordering msd-bidirectional-fe" in training_calls[1]
    lmplz_arguments = read_stub_arguments("lmplz")[0]
    assert all(flag in lmplz_arguments for flag in ("-o 5", "-S ", "-T ", "--discount_fallback"))
    mert_calls = read_stub_arguments("mert-moses.pl")
    assert all("--return-best-dev" in arguments for arguments in mert_calls)
    mert_seeds = {arguments.split(" -r ")[1] for arguments in mert_calls}
    assert len(mert_seeds) == 2
    assert not any("my run" in arguments for arguments in read_stub_arguments())
    assert (run.folder / "translations/baseline.test.1.txt").read_text() == "rojo\nrojo\n"
    assert smtmwe.load_translator(run.folder)(["red"]) == ["rojo"]


def test_steps_are_cached_until_a_program_changes(run_options, moses_home):
    smtmwe.run(**run_options)
    smtmwe.run(**run_options)
    assert len(read_stub_calls("lmplz")) == 1

    with (moses_home / "bin/lmplz").open("a") as program_file:
        program_file.write("# a new version\n")
    smtmwe.run(**run_options)
    assert len(read_stub_calls("lmplz")) == 2


def test_run_with_both_engines_uses_fast_align_and_forces_terms(run_options, tmp_path):
    glossary_path = tmp_path / "terms.tsv"
    glossary_path.write_text("car\tauto\tforce\n")
    run_options["engine"] = ["embedded", "moses"]

    report = smtmwe.run(**run_options, moses_aligner="fast_align", glossary=glossary_path).report

    actual_systems = report.frame()[["name", "engine"]].to_numpy().tolist()
    assert actual_systems == [["baseline", "embedded"], ["baseline@moses", "moses"]]
    moses_system = report.comparisons[0].systems[1]
    assert moses_system.outputs[0].lines[0] == "rojo auto"
    assert len(read_stub_calls("fast_align")) == 2


@pytest.mark.parametrize(
    ("security_options", "expected_user_id"), [("[]", 1234), ("[name=rootless]", 0)]
)
def test_container_runs_as_owner_of_work_directory(
    run_options, moses_home, monkeypatch, security_options, expected_user_id
):
    monkeypatch.setenv("PATH", f"{moses_home}/bin{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("STUB_SECURITY_OPTIONS", security_options)
    monkeypatch.setattr(os, "getuid", lambda: 1234)

    smtmwe.run(**run_options, moses_image="my/moses")

    docker_calls = read_stub_arguments("docker")
    container_runs = [arguments for arguments in docker_calls if arguments.startswith("run ")]
    moses_call_count = len(read_stub_calls()) - len(docker_calls)
    assert len(container_runs) == moses_call_count + 1  # One more container locates the programs.
    for arguments in container_runs:
        assert f"--user={expected_user_id}:" in arguments
        assert " my/moses " in arguments


@pytest.mark.parametrize(
    ("failure", "expected_message"),
    [
        ("lmplz:exit", r"exited with 3:\n.*lmplz -o 5(.|\n)*simulated failure"),
        ("train-model.perl:no-output", r"left no model/aligned(.|\n)*simulated failure"),
        ("mert-moses.pl:no-output", "left no mert/moses.ini"),
        ("moses:drop-line", "output of moses has 1 lines but its input has 2"),
    ],
)
def test_program_failure_reports_command_and_log(
    run_options, monkeypatch, failure, expected_message
):
    monkeypatch.setenv("STUB_FAILURE", failure)
    with pytest.raises(smtmwe.UserError, match=expected_message):
        smtmwe.run(**run_options, jobs=1)


def test_unsupported_strategy_is_rejected_before_any_step_runs(run_options):
    run_options["strategy"] = "best"
    with pytest.raises(smtmwe.UserError, match="Cannot build best"):
        smtmwe.run(**run_options)
    assert not (run_options["data"] / ".smtmwe").exists()


def test_missing_program_is_rejected_before_any_step_runs(run_options, moses_home):
    (moses_home / "bin/build_binary").unlink()
    with pytest.raises(smtmwe.UserError, match="missing: build_binary"):
        smtmwe.run(**run_options)
    assert not (run_options["data"] / ".smtmwe").exists()


def test_doctor_succeeds_only_if_all_programs_are_installed(moses_home, invoke_cli):
    assert "Moses engine is ready" in invoke_cli("doctor", "--moses-home", moses_home)
    (moses_home / "bin/build_binary").unlink()
    invoke_cli("doctor", "--moses-home", moses_home, status=2)


def restore_default_sigint_handler():
    """Undo an ignored SIGINT, which a child inherits if pytest runs as a background job."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_signal_terminates_running_programs(run_options, signal_number):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in run_options.items()]
    with subprocess.Popen(
        [sys.executable, "-m", "smtmwe", "run", *flags],
        env=os.environ | {"STUB_FAILURE": "lmplz:hang"},
        preexec_fn=restore_default_sigint_handler,
    ) as process:
        while not read_stub_calls("lmplz") and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal_number)
    assert process.returncode == 130

    time.sleep(0.5)
    lmplz_process_id = read_stub_calls("lmplz")[0].process_id
    ps_command = ["ps", "-o", "stat=", "-p", str(lmplz_process_id)]
    process_state = subprocess.run(ps_command, capture_output=True).stdout.strip()
    assert process_state[:1] in (b"", b"Z")  # It no longer exists, or is a zombie.


@pytest.mark.skipif("MOSES_HOME" not in os.environ, reason="needs MOSES_HOME")
def test_real_moses_scores_within_five_bleu_of_embedded_engine(tmp_path):
    run = smtmwe.run(
        engine=["embedded", "moses"],
        strategy="concat",
        runs=1,
        pops=50,
        dev_size=100,
        out=tmp_path / "my run (1)",
    )
    bleu_scores = run.report.frame().set_index("name").bleu
    for system_name in ("baseline", "concat"):
        expected = bleu_scores[system_name]
        assert bleu_scores[f"{system_name}@moses"] == pytest.approx(expected, abs=5)
