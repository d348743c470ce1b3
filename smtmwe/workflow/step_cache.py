"""The step cache, which the command line calls the store: results of steps, saved by key."""

import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout

from smtmwe.errors import UserError
from smtmwe.storage import archive
from smtmwe.workflow.steps import Step

DEFAULT_CACHE_DIRECTORY_NAME = ".smtmwe"
_MARKER_FILE_NAME = "smtmwe-store"
"""Distinguishes a step cache from a run's artifact directory, which has the same layout."""
_CACHE_LOCK_FILE_NAME = f"{_MARKER_FILE_NAME}.lock"
_ENTRY_NAME_PATTERN = re.compile(r"\.?[\w-]+-[0-9a-f]{24,32}(\.lock)?")
"""Matches results, checkpoints, temporary files and run locks."""


@dataclass(frozen=True)
class StepCache:
    """A directory that any number of runs may share, and that is always safe to delete."""

    directory: Path

    @contextmanager
    def acquire_run_lock(self) -> Iterator[None]:
        """Prevent `smtmwe clean` from cleaning the cache inside the block.

        The operating system releases the lock if the process is killed.
        """
        self.directory.mkdir(parents=True, exist_ok=True)
        run_lock = FileLock(self.directory / f"run-{uuid.uuid4().hex}.lock")
        with FileLock(self.directory / _CACHE_LOCK_FILE_NAME):
            (self.directory / _MARKER_FILE_NAME).touch()
            run_lock.acquire()
        try:
            yield
        finally:
            run_lock.release()
            Path(run_lock.lock_file).unlink(missing_ok=True)

    @contextmanager
    def lock_for_cleanup(self) -> Iterator[list[Path]]:
        """Yield the paths of all cache entries. No run can start inside the block.

        Raise a UserError if the directory is not a step cache, or if a run is using it.
        """
        if not self._is_cache_directory():
            raise UserError(
                f"{self.directory} is not a store. Give a {DEFAULT_CACHE_DIRECTORY_NAME} "
                "directory, or one that a run used as its store."
            )
        with FileLock(self.directory / _CACHE_LOCK_FILE_NAME):
            try:
                for lock_path in self.directory.glob("run-*.lock"):
                    FileLock(lock_path).acquire(timeout=0).lock.release()
            except Timeout:
                raise UserError(f"A run is using {self.directory}. Wait until it ends.") from None
            paths = self.directory.iterdir()
            yield [path for path in paths if _ENTRY_NAME_PATTERN.fullmatch(path.name)]

    def _is_cache_directory(self) -> bool:
        has_default_name = self.directory.resolve().name == DEFAULT_CACHE_DIRECTORY_NAME
        if has_default_name and self.directory.is_dir():
            return True
        return (self.directory / _MARKER_FILE_NAME).exists()

    def get_result_path(self, step: Step[Any]) -> Path:
        """Return the directory of the archive that holds the result of `step`."""
        return self.directory / step.key

    def get_checkpoint_path(self, step: Step[Any]) -> Path:
        """Return the file in which `step` saves its partial state."""
        return self.directory / f"unfinished-{step.key}"

    def has_result(self, step: Step[Any]) -> bool:
        """Return whether the result of `step` is cached. A damaged one is not, and is rebuilt."""
        return archive.is_intact(self.get_result_path(step))

    def load_result[T](self, step: Step[T]) -> T:
        """Return the cached result of `step`, without verifying its checksums."""
        return cast(T, archive.load_value(step.result_type, self.get_result_path(step)))

    def save_result[T](self, step: Step[T], result: T) -> None:
        """Save `result` as that of `step`. It appears atomically, by a rename."""
        result_path = self.get_result_path(step)
        temporary_path = self.directory / f"draft-{uuid.uuid4().hex}"
        try:
            archive.save_value(result, temporary_path)
            if result_path.exists() and not self.has_result(step):
                shutil.rmtree(result_path, ignore_errors=True)
            temporary_path.rename(result_path)
        except OSError:
            if not self.has_result(step):  # Otherwise another run saved the same result first.
                raise
        finally:
            shutil.rmtree(temporary_path, ignore_errors=True)
