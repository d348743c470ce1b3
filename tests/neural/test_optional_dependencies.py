"""PyTorch as an optional dependency. Each test runs in a fresh interpreter."""

import subprocess
import sys

import pytest


def run_python(script, *arguments, cwd=None):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


@pytest.mark.parametrize("command", ["run --engine neural", "idiomaticity predict model file"])
def test_command_without_pytorch_prints_install_instruction(command, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from smtmwe.cli.main import main; main()"
    process = run_python(script, *command.split(), cwd=tmp_path)
    assert process.returncode == 2
    assert 'pip install ".[neural]"' in process.stderr


def test_phrase_based_run_does_not_import_pytorch(corpus, tmp_path):
    script = (
        "import sys, smtmwe; run = smtmwe.run(data=sys.argv[1], source='en', target='es', runs=1);"
        "smtmwe.load_translator(run.folder)(['red']); smtmwe.doctor();"
        "print(sorted({'torch', 'transformers'} & set(sys.modules)))"
    )
    assert run_python(script, corpus["data"], cwd=tmp_path).stdout == "[]\n"


def test_console_script_exits_with_empty_stderr_after_creating_optimizer():
    script = (
        "import torch; torch.optim.AdamW([torch.nn.Parameter(torch.ones(1))]); "
        "from smtmwe.cli.main import run_console_script; run_console_script()"
    )
    process = run_python(script, "--help")
    assert process.returncode == 0
    assert process.stderr == ""
