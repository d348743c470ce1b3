"""Passing large values to another process through a shared disk."""

import hashlib
import mmap
import pickle
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from smtmwe.errors import UserError

_BUFFER_ALIGNMENT_BYTES = 64


@dataclass(frozen=True)
class SharedPayload:
    """A reference to a file that holds a value's pickle and then its arrays, which a reader maps.

    Dask sends only this small record. A pickle is loaded only if it has the record's digest.
    """

    path: Path
    digest: bytes
    """The SHA-256 digest of the pickle."""
    byte_ranges: list[slice]
    """The location in the file of the pickle, and then of each array."""

    @classmethod
    def write_value(cls, value: object, directory: Path) -> SharedPayload:
        """Write `value` to a new file in `directory`, and return a reference to it."""
        array_buffers: list[pickle.PickleBuffer] = []
        pickle_data = pickle.dumps(value, protocol=5, buffer_callback=array_buffers.append)
        path = directory / uuid.uuid4().hex
        byte_ranges = []
        with path.open("wb") as stream:
            for data in (memoryview(pickle_data), *(buffer.raw() for buffer in array_buffers)):
                padding_size = -stream.tell() % _BUFFER_ALIGNMENT_BYTES
                stream.write(bytes(padding_size))
                byte_ranges.append(slice(stream.tell(), stream.tell() + len(data)))
                stream.write(data)
        return cls(path, hashlib.sha256(pickle_data).digest(), byte_ranges)

    def read_value(self) -> Any:
        """Return the value, with its arrays mapped copy-on-write from the file."""
        with self.path.open("rb") as stream:
            content = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_COPY))
        pickle_range, *array_ranges = self.byte_ranges
        pickle_data = bytes(content[pickle_range])
        expected_size = self.byte_ranges[-1].stop
        if len(content) != expected_size or hashlib.sha256(pickle_data).digest() != self.digest:
            raise UserError(f"{self.path} changed while it was in use. Run the command again.")
        array_buffers = [content[byte_range] for byte_range in array_ranges]
        return pickle.loads(pickle_data, buffers=array_buffers)
