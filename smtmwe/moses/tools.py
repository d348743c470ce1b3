"""Locating and running the Moses programs, on the host or in a container image."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.workflow.subprocesses import run_subprocess

REQUIRED_PROGRAMS = (
    *("perl", "train-model.perl", "mert-moses.pl", "moses", "lmplz", "build_binary", "extract"),
    *("score", "consolidate", "lexical-reordering-score", "mert", "extractor", "evaluator"),
    *("pro", "kbmira"),  # These two never run, but mert-moses.pl exits if they are missing.
)
_MGIZA_PROGRAMS = ("mgiza", "mkcls", "snt2cooc", "merge_alignment.py")
"""`train-model.perl` looks for all of these in one directory, its `-external-bin-dir`."""
ALIGNER_PROGRAMS = {
    "mgiza": (*_MGIZA_PROGRAMS, "python", "symal"),
    "fast_align": ("fast_align", "atools"),
}
"""The programs that each aligner needs in addition to REQUIRED_PROGRAMS."""

_INTERPRETERS = ("perl", "python")
_PROGRAM_SUBDIRECTORIES = ("bin", "scripts/training", "tools", "training-tools")
_DEFAULT_IMAGE_MOSES_HOME = "/opt/moses"
_SHELL_SAFE_PATH_PATTERN = re.compile(r"[A-Za-z0-9_./+@-]+")
"""A path that Moses' Perl scripts can insert into a shell command, which they do unquoted."""
_LOCATE_SCRIPT = """
search_path=$1; shift
for name do
  if path=$(PATH="$search_path:$PATH"; command -v "$name"); then cksum "$path"; else echo; fi
done
"""
"""Takes a search path and program names. Prints `CHECKSUM SIZE PATH` or an empty line for each."""


@dataclass(frozen=True)
class ContainerConfig:
    """The settings with which a program runs in a container image."""

    runtime_path: str
    """The path of `docker` or `podman`."""
    image: str
    user_flags: tuple[str, ...]
    """The flags of `run` that make the container's files belong to the calling user."""

    @classmethod
    def from_image(cls, image: str) -> ContainerConfig:
        """Return the settings for `image` under Docker or, if that is not installed, Podman."""
        runtime_path = shutil.which("docker") or shutil.which("podman")
        if not runtime_path:
            raise UserError(
                "--moses-image needs Docker or Podman. Install one, or use --moses-home."
            )
        user_flag = f"--user={os.getuid()}:{os.getgid()}"
        if "podman" in runtime_path:
            return cls(runtime_path, image, (user_flag, "--userns=keep-id"))
        info_command = [runtime_path, "info", "--format={{.SecurityOptions}}"]
        security_options = subprocess.run(info_command, capture_output=True).stdout
        if b"name=rootless" in security_options:
            # Under rootless Docker, only the container's root owns the work directory.
            user_flag = "--user=0:0"
        return cls(runtime_path, image, (user_flag,))

    def wrap_command(self, command: list[str], work_directory: Path) -> list[str]:
        """Return a command that runs `command` in the image, with `work_directory` mounted."""
        program, *arguments = command
        return [
            self.runtime_path,
            *("run", "--rm", "--interactive", "--init", "--network=none"),
            *self.user_flags,
            f"--volume={work_directory}:{work_directory}:z",
            f"--workdir={work_directory}",
            f"--entrypoint={program}",
            "--",
            self.image,
            *arguments,
        ]


@dataclass(frozen=True)
class MosesTools:
    """The located Moses programs. A step that takes them depends on their content."""

    program_paths: tuple[tuple[str, str], ...]
    """Each program's name and path. The path is empty if the program is missing."""
    checksum: str
    """A hash of the paths and contents of all programs."""
    container_config: ContainerConfig | None
    """None if the programs run on the host."""

    @classmethod
    def locate_programs(
        cls, program_names: Sequence[str], moses_home: Path | None, image: str | None
    ) -> MosesTools:
        """Search for `program_names` under `moses_home` and then on PATH, and return the result.

        With `image`, the search runs in that container image, and `moses_home` is a path in it.
        A missing program is not an error here; see `validate_installation`.
        """
        container_config = ContainerConfig.from_image(image) if image else None
        search_path = _build_search_path(moses_home, image)
        command = ["sh", "-c", _LOCATE_SCRIPT, "sh", search_path, *program_names]
        with create_work_directory() as work_directory:
            if container_config:
                command = container_config.wrap_command(command, work_directory)
            output = run_subprocess(command, work_directory)
        paths = [line.split(" ", 2)[-1] for line in output.decode().splitlines()]
        return cls(
            program_paths=tuple(zip(program_names, paths, strict=True)),
            checksum=hashlib.sha256(output).hexdigest(),
            container_config=container_config,
        )

    def list_problems(self) -> list[str]:
        """Return each reason why Moses cannot run. The list is empty if it can."""
        problems = []
        if missing_names := [name for name, path in self.program_paths if not path]:
            problems.append(f"these programs are missing: {', '.join(missing_names)}")
        installed_paths = {name: path for name, path in self.program_paths if path}
        for name, path in installed_paths.items():
            if name not in _INTERPRETERS and not _SHELL_SAFE_PATH_PATTERN.fullmatch(path):
                problems.append(f"Moses' scripts cannot run from a path such as {path}; move it")
                break
        mgiza_directories = {
            Path(path).parent for name, path in installed_paths.items() if name in _MGIZA_PROGRAMS
        }
        if len(mgiza_directories) > 1:
            problems.append(f"{', '.join(_MGIZA_PROGRAMS)} must all be in one directory")
        return problems

    def validate_installation(self) -> MosesTools:
        """Raise `UserError` if Moses cannot run, and otherwise return `self`."""
        if problems := self.list_problems():
            raise UserError(
                f"Cannot run Moses: {'; '.join(problems)}. Set --moses-home, MOSES_HOME or "
                "--moses-image; `smtmwe doctor` shows what is found."
            )
        return self

    def get_program_directory(self, program_name: str) -> Path:
        """Return the directory that contains the program `program_name`."""
        return Path(dict(self.program_paths)[program_name]).parent

    def run_tool(
        self,
        work_directory: Path,
        program_name: str,
        *arguments: object,
        stdin: bytes = b"",
        expected_outputs: Sequence[str] = (),
    ) -> bytes:
        """Run a program, and return its standard output. Raise `UserError` if it fails.

        Args:
            work_directory: Its current directory, from `create_work_directory`.
            program_name: One of the names in `program_paths`.
            arguments: Its arguments, which are converted with `str`.
            stdin: Its standard input.
            expected_outputs: Files in `work_directory` that it must write. Some programs exit
                with status 0 after a failure.
        """
        command = [dict(self.program_paths)[program_name], *map(str, arguments)]
        if self.container_config:
            command = self.container_config.wrap_command(command, work_directory)
        return run_subprocess(command, work_directory, stdin, expected_outputs)


def _build_search_path(moses_home: Path | None, image: str | None) -> str:
    """Return the directories that are searched before PATH, separated by colons."""
    if image:
        root_directory = moses_home or Path(_DEFAULT_IMAGE_MOSES_HOME)
    elif moses_home:
        root_directory = moses_home.resolve()
    else:
        return os.devnull  # An empty entry in PATH would mean the current directory.
    return ":".join(f"{root_directory}/{subdirectory}" for subdirectory in _PROGRAM_SUBDIRECTORIES)


def create_work_directory() -> AbstractContextManager[Path]:
    """Return a context manager for a temporary directory whose path needs no shell quoting.

    The programs work only in such directories, so they never receive a path of the user's.
    """
    parent_directory = str(Path(tempfile.gettempdir()).resolve())
    if not _SHELL_SAFE_PATH_PATTERN.fullmatch(parent_directory):
        parent_directory = "/tmp"
    return create_temporary_directory(parent_directory)
