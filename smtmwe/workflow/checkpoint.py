"""The partial state of a long step, saved in the step cache until the step has finished."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from smtmwe.storage.files import write_atomically

_CHECKSUM_BYTES = 4

_checkpoint_path: ContextVar[Path | None] = ContextVar("checkpoint_path", default=None)


@contextmanager
def use_checkpoint(path: Path) -> Iterator[None]:
    """Make `save_checkpoint` and `load_checkpoint` use the file `path` inside the block.

    The file is deleted afterwards, unless the block raises an exception.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    token = _checkpoint_path.set(path)
    try:
        yield
        path.unlink(missing_ok=True)
    finally:
        _checkpoint_path.reset(token)


def get_spill_directory() -> Path | None:
    """Return the step cache's directory, or None outside a cached step.

    Large temporary files belong there, because /tmp may be in memory.
    """
    path = _checkpoint_path.get()
    return path.parent if path else None


def save_checkpoint(data: bytes) -> None:
    """Replace the current step's checkpoint with `data`. Outside a cached step, do nothing."""
    if path := _checkpoint_path.get():
        write_atomically(path, _compute_checksum(data) + data)


def load_checkpoint() -> bytes:
    """Return what an interrupted run of this step saved, or b"" if it is missing or damaged."""
    path = _checkpoint_path.get()
    if not (path and path.exists()):
        return b""
    content = path.read_bytes()
    data = content[_CHECKSUM_BYTES:]
    return data if content[:_CHECKSUM_BYTES] == _compute_checksum(data) else b""


def _compute_checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
