"""Typed values on disk: a directory with `value.json` and one `.npy` file for each array.

Nothing is pickled and no class is named in the files: the reader says which type it expects.
A dataclass field is stored under its `stored_as` metadata, or else under its name, and those keys
are part of the format. Arrays are memory-mapped, unless they are compressed.
"""

import dataclasses
import errno
import json
import os
import re
import shutil
import types
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, TypeAliasType, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from zlib_ng import zlib_ng

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Array, UInt8Array
from smtmwe.storage.compression import CompressedArray

ARCHIVE_FORMAT_VERSION = 2
_UNCOMPRESSED_FORMAT_VERSION = 1
"""The format of an archive that has no compressed file."""
_MIN_COMPRESSED_FILE_BYTES = 1 << 18
_CHECKSUM_BLOCK_BYTES = 1 << 20
_INDEX_FILE_NAME = "value.json"
_CHECKSUMS_FILE_NAME = "checksums.json"
_JSON_SCALAR_TYPES = (str, int, float, bool)

_get_cached_type_hints = cache(get_type_hints)


@dataclasses.dataclass(frozen=True)
class FileAttachment:
    """A file in a library's own format. It is stored unchanged, so other programs can read it."""

    name: str
    data: UInt8Array

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]*", self.name):
            raise UserError(f"A stored model names a file {self.name!r}, so it is damaged.")

    @classmethod
    def from_bytes(cls, name: str, data: bytes) -> FileAttachment:
        """Return an attachment with the file name `name` and the content `data`."""
        return cls(name, np.frombuffer(data, np.uint8))


@cache
def get_field_names_by_stored_key(dataclass_type: type) -> dict[str, str]:
    """Map each stored key of `dataclass_type` to the Python name of its field, in field order."""
    return {
        field.metadata.get("stored_as", field.name): field.name
        for field in dataclasses.fields(dataclass_type)
    }


def to_stored_dict(instance: Any) -> dict[str, Any]:
    """Return the field values of the dataclass `instance` by stored key, without recursion."""
    dataclass_type: type = type(instance)
    field_names = get_field_names_by_stored_key(dataclass_type)
    return {stored_key: getattr(instance, name) for stored_key, name in field_names.items()}


def save_value(value: object, directory: Path) -> None:
    """Write `value` as an archive in `directory`.

    `value` may nest scalars, dataclasses, arrays, enums, lists, tuples and dicts with string keys.
    """
    arrays: list[Array] = []
    attachments_by_file_name: dict[str, UInt8Array] = {}

    def encode_object(item: Any) -> Any:
        """Return what stands for `item` in the index. An array becomes the number of its file."""
        if isinstance(item, FileAttachment):
            file_name = f"{len(attachments_by_file_name)}-{item.name}"
            attachments_by_file_name[file_name] = item.data
            return file_name
        if isinstance(item, np.ndarray):
            arrays.append(item)
            return len(arrays) - 1
        if isinstance(item, np.generic):
            return item.item()
        if isinstance(item, Enum):
            return item.value
        return to_stored_dict(item)

    directory.mkdir(parents=True, exist_ok=True)
    index = {"format": _UNCOMPRESSED_FORMAT_VERSION, "value": value}
    (directory / _INDEX_FILE_NAME).write_text(json.dumps(index, default=encode_object), "utf-8")
    for array_number, array in enumerate(arrays):
        _save_array(array, directory / f"{array_number}.npy")
    for file_name, data in attachments_by_file_name.items():
        (directory / file_name).write_bytes(data.data)
    _write_checksums(directory)


def _save_array(array: Array, path: Path) -> None:
    try:
        np.save(path, np.ascontiguousarray(array), allow_pickle=False)
    except OSError as error:  # NumPy reports a full disk as a short write, with no errno.
        error_number = error.errno or errno.ENOSPC
        raise OSError(error_number, os.strerror(error_number), str(path.parent)) from None


def compress_archive(input_directory: Path, output_directory: Path) -> None:
    """Copy the archive in `input_directory` to the new `output_directory`, and compress it.

    Each large array, and a large index, becomes a subdirectory that holds a `CompressedArray`.
    """
    output_directory.mkdir(parents=True)
    for path in input_directory.iterdir():
        array = _load_compressible_array(path)
        if array is not None:
            save_value(CompressedArray.from_array(array), output_directory / path.stem)
        elif path.name != _CHECKSUMS_FILE_NAME:
            shutil.copyfile(path, output_directory / path.name)
    if any(path.is_dir() for path in output_directory.iterdir()):
        index_path = output_directory / _INDEX_FILE_NAME
        # If the index itself was compressed, the new file holds only the format version.
        index = json.loads(index_path.read_bytes()) if index_path.exists() else {}
        index["format"] = ARCHIVE_FORMAT_VERSION
        index_path.write_text(json.dumps(index), "utf-8")
    _write_checksums(output_directory)


def _load_compressible_array(path: Path) -> Array | None:
    """Return the content of the archive's file `path`, or None if it stays uncompressed."""
    if path.stat().st_size < _MIN_COMPRESSED_FILE_BYTES:
        return None
    if path.name == _INDEX_FILE_NAME:
        return np.fromfile(path, np.uint8)
    if path.suffix != ".npy":
        return None
    array = _load_array(int(path.stem), path.parent)
    is_byte_array = array.itemsize <= 1  # Such arrays hold data that is compressed already.
    return None if is_byte_array or array.dtype.names else array


def load_value[T](value_type: type[T], directory: Path) -> T:
    """Return the value that `save_value` wrote in `directory`, as a `value_type`.

    Raise a UserError if the archive holds another type of value.
    """
    index = json.loads((directory / _INDEX_FILE_NAME).read_bytes())
    if index["format"] != _UNCOMPRESSED_FORMAT_VERSION:
        check_format_version(index["format"], ARCHIVE_FORMAT_VERSION, directory)
    if "value" not in index:
        compressed_index = load_value(CompressedArray, directory / Path(_INDEX_FILE_NAME).stem)
        index = json.loads(compressed_index.decompress_all().tobytes())
    if dataclasses.is_dataclass(value_type) and not _has_stored_keys(index["value"], value_type):
        raise UserError(
            f"{directory} holds another kind of model than the expected {value_type.__name__}. "
            "Check the path."
        )
    return cast(T, decode_json_value(value_type, index["value"], directory))


def _has_stored_keys(value: object, dataclass_type: Any) -> bool:
    """Return whether the JSON `value` has each required key of `dataclass_type`, and no unknown."""
    field_names = get_field_names_by_stored_key(dataclass_type)
    if not (isinstance(value, dict) and value.keys() <= field_names.keys()):
        return False
    required_names = {
        field.name
        for field in dataclasses.fields(dataclass_type)
        if field.default is field.default_factory is dataclasses.MISSING
    }
    return required_names <= {field_names[stored_key] for stored_key in value}


def load_verified_value[T](value_type: type[T], directory: Path) -> T:
    """Verify the checksums in `directory`, and return its value as a `value_type`.

    Use this for archives that users keep: kernels check no bounds, so damage must be caught here.
    """
    verify_checksums(directory)
    return load_value(value_type, directory)


def check_format_version(actual_version: object, supported_version: int, path: Path) -> None:
    """Raise a UserError about `path` unless `actual_version` equals `supported_version`."""
    if actual_version != supported_version:
        raise UserError(
            f"{path} has format {actual_version}, but this smtmwe reads format "
            f"{supported_version}. Upgrade smtmwe."
        )


def decode_json_value(value_type: Any, value: Any, directory: Path) -> Any:
    """Convert the parsed JSON `value` to a `value_type`, whose arrays are files in `directory`."""
    origin = get_origin(value_type) or value_type
    if isinstance(origin, TypeAliasType):
        return decode_json_value(origin.__value__, value, directory)
    if value is None or value_type is Any or value_type in _JSON_SCALAR_TYPES:
        return value
    if origin is Union:
        return decode_json_value(_get_member_type(value_type), value, directory)
    if origin is np.ndarray:
        return _load_array(int(value), directory)
    if origin is FileAttachment:
        return _load_attachment(Path(value).name, directory)
    if origin is dict:
        _, item_type = get_args(value_type)
        return {key: decode_json_value(item_type, item, directory) for key, item in value.items()}
    if origin in (list, tuple):
        item_type = _get_member_type(value_type)
        if item_type in _JSON_SCALAR_TYPES:
            return origin(value)
        return origin(decode_json_value(item_type, item, directory) for item in value)
    if not (dataclasses.is_dataclass(value_type) or issubclass(origin, Enum)):
        raise TypeError(f"An archive cannot hold a {value_type}. Use a dataclass.")
    if issubclass(origin, Enum):
        return origin(value)
    return _decode_dataclass(origin, value, directory)


def _decode_dataclass(dataclass_type: type, stored_values: dict[str, Any], directory: Path) -> Any:
    field_names = get_field_names_by_stored_key(dataclass_type)
    field_types = _get_cached_type_hints(dataclass_type)
    field_values = {}
    for stored_key, stored_value in stored_values.items():
        name = field_names[stored_key]
        field_values[name] = decode_json_value(field_types[name], stored_value, directory)
    return dataclass_type(**field_values)


def _load_array(array_number: int, directory: Path) -> Array:
    compressed_directory = directory / str(array_number)
    if compressed_directory.is_dir():
        return load_value(CompressedArray, compressed_directory).decompress_all()
    # Copy-on-write, because Numba would compile a second signature for read-only arrays.
    return np.asarray(np.load(directory / f"{array_number}.npy", mmap_mode="c"))


def _load_attachment(file_name: str, directory: Path) -> FileAttachment:
    """Map the file `file_name`, which is a number, a hyphen and the attachment's name."""
    _, _, attachment_name = file_name.partition("-")
    return FileAttachment(attachment_name, np.memmap(directory / file_name, np.uint8, "r"))


def _get_member_type(container_type: Any) -> Any:
    """Return the type inside a list, tuple or optional. The files cannot distinguish two types."""
    member_types = set(get_args(container_type)) - {Ellipsis, types.NoneType}
    if len(member_types) > 1 and not member_types.issubset(_JSON_SCALAR_TYPES):
        raise TypeError(
            f"An archive cannot hold a {container_type}, which mixes types. Use a dataclass."
        )
    return member_types.pop()


def is_intact(directory: Path) -> bool:
    """Return whether `directory` holds a complete archive whose files match their checksums."""
    try:
        checksums = json.loads((directory / _CHECKSUMS_FILE_NAME).read_bytes())
        file_names = {_INDEX_FILE_NAME, *checksums}
        return all(_compute_checksum(directory / name) == checksums[name] for name in file_names)
    except OSError, ValueError, LookupError, TypeError:
        return False


def verify_checksums(directory: Path) -> None:
    """Raise a UserError unless the archive in `directory` is intact."""
    if not is_intact(directory):
        raise UserError(f"{directory} is missing or damaged. Restore it, or build it again.")


def compute_directory_digest(directory: Path) -> str:
    """Return a string that changes whenever the content of a file under `directory` does."""
    paths = [path for path in _list_files(directory) if path.stat().st_size]
    return " ".join(f"{_compute_checksum(path):x}" for path in paths)


def _write_checksums(directory: Path) -> None:
    checksums_path = directory / _CHECKSUMS_FILE_NAME
    checksums = {
        path.relative_to(directory).as_posix(): _compute_checksum(path)
        for path in _list_files(directory)
        if path != checksums_path
    }
    checksums_path.write_text(json.dumps(checksums))


def _list_files(directory: Path) -> list[Path]:
    return sorted(path for path in directory.rglob("*") if path.is_file())


def _compute_checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as stream:
        while block := stream.read(_CHECKSUM_BLOCK_BYTES):
            checksum = zlib_ng.crc32(block, checksum)
    return checksum
