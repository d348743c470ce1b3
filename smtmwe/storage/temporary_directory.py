"""Temporary directories that are removed even if an interrupt does not wait for their threads."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_active_directories: set[Path] = set()


@contextmanager
def create_temporary_directory(parent: str | Path | None = None) -> Iterator[Path]:
    """Yield a new private directory in `parent`, and remove it after the block.

    `parent` defaults to the system's temporary directory. In a step cache, `smtmwe clean`
    recognizes a leftover directory by its name.
    """
    directory = Path(parent or tempfile.gettempdir(), f"smtmwe-{uuid.uuid4().hex}").absolute()
    directory.mkdir(mode=0o700)
    _active_directories.add(directory)
    try:
        yield directory
    finally:
        shutil.rmtree(directory, ignore_errors=True)
        _active_directories.discard(directory)


def remove_temporary_directories() -> None:
    """Remove every temporary directory that is in use. Call this only as the process exits."""
    for directory in list(_active_directories):
        shutil.rmtree(directory, ignore_errors=True)
