"""Running external programs, and terminating them when smtmwe exits."""

import os
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from smtmwe.errors import UserError

_MAX_LOG_TAIL_BYTES = 2000

_running_process_groups: set[int] = set()


def run_subprocess(
    command: Sequence[str],
    working_directory: Path,
    stdin: bytes = b"",
    expected_files: Sequence[str] = (),
) -> bytes:
    """Run `command` in `working_directory` with the input `stdin`, and return its standard output.

    If it fails, raise a UserError that quotes the end of its standard error. Some programs exit
    with 0 after failing, so the `expected_files`, relative to `working_directory`, must then exist
    and not be empty.
    """
    with tempfile.TemporaryFile() as log_file:
        with subprocess.Popen(
            command,
            cwd=working_directory,
            start_new_session=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log_file,
        ) as process:
            _running_process_groups.add(process.pid)
            try:
                output, _ = process.communicate(stdin)
            finally:
                _terminate_process_group(process.pid)
        missing_files = [
            name for name in expected_files if not _has_content(working_directory / name)
        ]
        if process.returncode:
            failure = f"exited with {process.returncode}"
        elif missing_files:
            failure = f"left no {missing_files[0]}"
        else:
            return output
        log_size = log_file.seek(0, os.SEEK_END)
        log_file.seek(max(0, log_size - _MAX_LOG_TAIL_BYTES))
        log_tail = log_file.read().decode(errors="replace")
    raise UserError(f"This command {failure}:\n  {shlex.join(command)}\nIts log ends:\n{log_tail}")


def terminate_subprocesses() -> None:
    """Terminate every program that `run_subprocess` is running, with its children."""
    for group_id in list(_running_process_groups):
        _terminate_process_group(group_id)


def _terminate_process_group(group_id: int) -> None:
    _running_process_groups.discard(group_id)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group_id, signal.SIGTERM)


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0
