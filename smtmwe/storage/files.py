"""Reading users' text files, in which only LF and CRLF end a line, and writing output files."""

import codecs
import hashlib
import io
import lzma
import re
import unicodedata
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from xopen import xopen

from smtmwe.errors import UserError

type AnyPath = str | PathLike[str]
type PathOrPaths = AnyPath | Iterable[AnyPath]

COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
MAX_LINE_BYTES = 1 << 20
MAX_IN_MEMORY_FILE_BYTES = 1 << 28
"""The limit on the decompressed size of a file that is read at once."""
_MAX_PRELOADED_FILE_BYTES = 1 << 25
_MODEL_FILE_BLOCK_BYTES = 1 << 24
_NORMALIZATION_CHUNK_PATTERN = re.compile(r"(?s:.{1,16384}).*")
"""Matches a chunk of text up to the end of a line.

Text is normalized in chunks, because one combining accent makes a whole string ten times slower.
"""
_IGNORED_ZIP_MEMBER_PATTERN = re.compile(r"(^|/)(\.|__MACOSX|$)")
"""Matches hidden files, macOS metadata and directories."""


@contextmanager
def _convert_read_errors(file_name: object) -> Iterator[None]:
    """Turn I/O and decompression errors inside the block into a UserError about `file_name`."""
    if "\0" in str(file_name):
        raise UserError(
            f"{str(file_name)!r} cannot be the name of a file. Remove the NUL character."
        )
    try:
        yield
    except FileNotFoundError:
        raise UserError(f"{file_name} does not exist. Check the path.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, ZstdError, zipfile.BadZipFile) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"Cannot read {file_name}: {reason}.") from None


def strip_compression_suffix(path: Path) -> Path:
    """Return `path` without its last suffix, if that is one of COMPRESSION_SUFFIXES."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSION_SUFFIXES else path


class _FileReference(NamedTuple):
    """A file that stays on disk, and the SHA-256 digest of its content."""

    path: Path
    digest: str

    @classmethod
    def from_path(cls, path: Path) -> _FileReference:
        with path.open("rb") as stream:
            return cls(path, hashlib.file_digest(stream, "sha256").hexdigest())


@dataclass(frozen=True)
class InputFile:
    """A snapshot of a user's file, so that a step parses exactly the content that it hashed."""

    name: str
    content: bytes | _FileReference = field(repr=False)
    """A large file stays on disk, and is checked against its digest after every read."""

    @classmethod
    def from_path(cls, path: AnyPath) -> InputFile:
        """Return a snapshot of the file at `path`, or raise a UserError if it is unreadable."""
        with _convert_read_errors(path):
            if Path(path).stat().st_size > _MAX_PRELOADED_FILE_BYTES:
                return cls(str(path), _FileReference.from_path(Path(path).resolve()))
            return cls(str(path), Path(path).read_bytes())

    @cached_property
    def digest(self) -> str:
        """The hexadecimal SHA-256 digest of the content, before any decompression."""
        if isinstance(self.content, _FileReference):
            return self.content.digest
        return hashlib.sha256(self.content).hexdigest()

    @property
    def suffix(self) -> str:
        """The lower-case suffix of the name, after any compression suffix is removed."""
        return strip_compression_suffix(Path(self.name.lower())).suffix

    @contextmanager
    def open_stream(self) -> Iterator[BinaryIO]:
        """Yield a binary stream of the content, which is decompressed as it is read."""
        with _convert_read_errors(self.name):
            with (
                self._open_raw_stream() as raw_stream,
                self._open_decompressor(raw_stream) as stream,
            ):
                yield stream
            if self._has_changed_on_disk():
                raise UserError(f"{self.name} changed while it was in use. Run the command again.")

    def _open_raw_stream(self) -> BinaryIO:
        if isinstance(self.content, _FileReference):
            return self.content.path.open("rb")
        return io.BytesIO(self.content)

    def _has_changed_on_disk(self) -> bool:
        if not isinstance(self.content, _FileReference):
            return False
        return _FileReference.from_path(self.content.path) != self.content

    def _open_decompressor(self, raw_stream: BinaryIO) -> Any:
        """Return a stream that decompresses `raw_stream`, or that itself if it is uncompressed."""
        last_suffix = Path(self.name.lower()).suffix
        if last_suffix == ".zip":
            return self._open_zip_member(zipfile.ZipFile(raw_stream))
        if last_suffix in COMPRESSION_SUFFIXES:
            return xopen(raw_stream, "rb", threads=0)
        return raw_stream

    def _open_zip_member(self, zip_file: zipfile.ZipFile) -> Any:
        """Open the only member that has this file's suffix, or else the only member."""
        names = [
            name for name in zip_file.namelist() if not _IGNORED_ZIP_MEMBER_PATTERN.search(name)
        ]
        candidate_names = [name for name in names if name.lower().endswith(self.suffix)] or names
        if len(candidate_names) != 1:
            raise UserError(
                f"{self.name} holds {len(candidate_names)} files, but must hold exactly 1. "
                "Extract it, and give the paths of the files."
            )
        return zip_file.open(candidate_names[0])

    def read_bytes(self) -> bytes:
        """Return the whole decompressed content, for a format that cannot be streamed."""
        with self.open_stream() as stream:
            data = stream.read(MAX_IN_MEMORY_FILE_BYTES + 1)
        if len(data) > MAX_IN_MEMORY_FILE_BYTES:
            raise UserError(
                f"{self.name} holds over {MAX_IN_MEMORY_FILE_BYTES >> 20} MiB. Split it."
            )
        return data

    def iterate_blocks(self) -> Iterator[str]:
        """Yield the text in blocks of complete lines, normalized to NFC."""
        with self.open_stream() as stream:
            for _, block in _read_line_blocks(stream.read, self.name, MAX_LINE_BYTES):
                chunks = _NORMALIZATION_CHUNK_PATTERN.findall(block)
                yield "".join(unicodedata.normalize("NFC", chunk) for chunk in chunks)

    def read_text(self) -> str:
        """Return the whole text, normalized to NFC."""
        return "".join(self.iterate_blocks())

    def iterate_lines(self) -> Iterator[str]:
        """Yield each line without its line ending, normalized to NFC."""
        return (line for block in self.iterate_blocks() for line in split_lines(block))

    def read_lines(self) -> list[str]:
        """Return all lines without their line endings, normalized to NFC."""
        return list(self.iterate_lines())


def decode_utf8(data: bytes, file_name: str, first_line_number: int = 1) -> str:
    """Return `data` decoded as UTF-8, without its byte-order mark.

    An error names `file_name` and a line, where `data` starts at `first_line_number`.
    """
    data = data.removeprefix(codecs.BOM_UTF8)
    if first_line_number == 1 and b"\0" in data[:4]:  # ASCII text in UTF-16 is also valid UTF-8.
        raise UserError(f"{file_name}, line 1: not valid UTF-8. Save it as UTF-8.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line_number = first_line_number + data.count(b"\n", 0, error.start)
        raise UserError(
            f"{file_name}, line {line_number}: not valid UTF-8. Save it as UTF-8."
        ) from None


def normalize_paths(paths: PathOrPaths) -> list[AnyPath]:
    """Return `paths`, which is one path or several, as a list."""
    return [paths] if isinstance(paths, str | PathLike) else list(paths)


def normalize_lines(lines: Iterable[str]) -> list[str]:
    """Return an API argument `lines` as a list. It may be any iterable or an open text file."""
    if isinstance(lines, str | bytes | PathLike):
        raise TypeError("Give a list of lines, not one string or a path.")
    return split_lines(lines.read()) if isinstance(lines, io.TextIOBase) else list(lines)


def split_lines(text: str) -> list[str]:
    """Return the lines of `text`. Unlike `str.splitlines`, split only at LF and CRLF."""
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def iterate_stream_blocks(stream: BinaryIO, stream_name: str) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of complete lines, as they arrive on `stream`.

    Errors refer to the stream as `stream_name`.
    """
    read_available_bytes = getattr(stream, "read1", stream.read)
    return _read_line_blocks(read_available_bytes, stream_name, MAX_LINE_BYTES)


def iterate_file_blocks(path: AnyPath) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of large blocks of the model file at `path`.

    Each block consists of complete lines. The file may be compressed.
    """
    with _convert_read_errors(path), xopen(Path(path), "rb", threads=0) as stream:
        yield from _read_line_blocks(stream.read, str(path), _MODEL_FILE_BLOCK_BYTES)


def _read_line_blocks(
    read_bytes: Callable[[int], bytes], file_name: str, max_line_bytes: int
) -> Iterator[tuple[int, str]]:
    """Yield the first line number and the text of each block of complete lines.

    Each read asks for `max_line_bytes`, so only a line that spans two reads can be too long.
    """
    line_number = 1
    partial_line = b""
    while chunk := read_bytes(max_line_bytes):
        line_continuation, _, _ = chunk.partition(b"\n")
        if len(partial_line) + len(line_continuation) > max_line_bytes:
            raise UserError(
                f"{file_name}, line {line_number}: over {max_line_bytes >> 20} MiB long. "
                "Give one sentence a line, and end lines with LF or CRLF."
            )
        complete_lines, newline, partial_line = (partial_line + chunk).rpartition(b"\n")
        if newline:
            yield line_number, decode_utf8(complete_lines + newline, file_name, line_number)
            line_number += complete_lines.count(b"\n") + 1
    if partial_line:
        yield line_number, decode_utf8(partial_line, file_name, line_number)


def check_equal_line_counts(
    file_name: str, line_count: int, other_file_name: str, other_line_count: int
) -> None:
    """Raise a UserError that names both files unless `line_count` equals `other_line_count`."""
    if line_count != other_line_count:
        raise UserError(
            f"{file_name} has {line_count:,} lines but {other_file_name} has "
            f"{other_line_count:,}. The files must match line by line."
        )


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path` by a rename, so that a failure leaves any existing file unchanged."""
    temporary_path = path.with_name(f".draft-{uuid.uuid4().hex}")
    try:
        temporary_path.write_bytes(data)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def write_blocks(path: Path, blocks: Iterable[bytes]) -> None:
    """Write `blocks` to `path`, with the fastest compression if it has a compression suffix."""
    with xopen(path, "wb", compresslevel=1, threads=0) as stream:
        for block in blocks:
            stream.write(block)


def require_empty_directory(path: AnyPath) -> Path:
    """Return `path` if it does not exist or is an empty directory, else raise a UserError."""
    directory = Path(path)
    is_empty_directory = directory.is_dir() and not any(directory.iterdir())
    if directory.exists() and not is_empty_directory:
        raise UserError(f"{path} exists already. Remove it, or choose another --out.")
    return directory
