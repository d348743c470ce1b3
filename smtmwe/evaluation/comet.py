"""COMET scores from the `comet-score` program.

The COMET package needs NumPy 1, so it cannot be installed in this Python environment.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Float64Array

_INSTALL_COMMAND = 'pipx install --python python3.11 --preinstall "setuptools<82" unbabel-comet'
_SCORES_FILE_NAME = "scores.json"
_MAX_LOG_CHARACTERS = 2000


def find_comet_executable() -> str:
    """Return the path of `comet-score`. Raise `UserError` if it is missing or cannot start."""
    executable = shutil.which("comet-score")
    if not executable:
        raise UserError(f"--comet needs the comet-score program. Run: {_INSTALL_COMMAND}")
    if startup_error := _detect_startup_error(executable):
        raise UserError(
            f"{executable} cannot start ({startup_error}). Remove it, and run: {_INSTALL_COMMAND}"
        )
    return executable


@cache
def _detect_startup_error(executable: str) -> str:
    """Return the last line of standard error if `executable --help` fails, and otherwise ""."""
    process = subprocess.run(
        [executable, "--help"], capture_output=True, text=True, errors="replace"
    )
    if not process.returncode:
        return ""
    error_lines = process.stderr.strip().splitlines()
    return error_lines[-1] if error_lines else "no message"


def compute_comet_statistics(
    model: str, source_lines: list[str], outputs: Sequence[list[str]], reference_lines: list[str]
) -> Float64Array:
    """Score each of `outputs`, a translation of `source_lines`, against `reference_lines`.

    `model` is the name of a COMET model or the path of a checkpoint. The result has shape
    (outputs, sentences, 2), and holds each sentence's score and a count of 1.
    """
    if not source_lines:
        raise UserError("--comet needs the source text as well as the reference. Add --source.")
    output_names = [f"output{index}" for index in range(len(outputs))]
    if Path(model).exists():
        model = str(Path(model).resolve())
    command = [find_comet_executable(), "-s", "source", "-r", "reference", "-t", *output_names]
    command += [f"--model={model}", "--to_json", _SCORES_FILE_NAME, "--quiet", "--only_system"]
    input_files = {"source": source_lines, "reference": reference_lines}
    input_files.update(zip(output_names, outputs, strict=True))
    records_by_output = json.loads(_run_comet(command, input_files))
    statistics = [
        [(record["COMET"], 1) for record in records_by_output[name]] for name in output_names
    ]
    return np.array(statistics, np.float64)


def _run_comet(command: list[str], input_files: dict[str, list[str]]) -> bytes:
    """Run `command` in a temporary directory with `input_files`, and return its scores file."""
    # A checkpoint is a pickle. The first variable makes PyTorch reject any code in it.
    environment = os.environ | {"TORCH_FORCE_WEIGHTS_ONLY_LOAD": "1", "PYTHONUTF8": "1"}
    with tempfile.TemporaryDirectory() as work_directory:
        for file_name, lines in input_files.items():
            content = "".join(" ".join(line.split()) + "\n" for line in lines)
            Path(work_directory, file_name).write_text(content, "utf-8")
        process = subprocess.run(
            command, cwd=work_directory, env=environment, capture_output=True, text=True
        )
        scores_path = Path(work_directory, _SCORES_FILE_NAME)
        if process.returncode or not scores_path.exists():
            raise UserError(f"comet-score failed:\n{process.stderr[-_MAX_LOG_CHARACTERS:]}")
        return scores_path.read_bytes()
