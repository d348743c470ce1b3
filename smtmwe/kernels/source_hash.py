"""Hashes of smtmwe's source code, which invalidate caches when that code changes."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).parent.parent
SOURCE_HASH_LENGTH = 16
"""In hexadecimal digits."""
_IMPORT_PATTERN = re.compile(rb"^from smtmwe\.([\w.]+) import (\([^)]*|.*)", re.MULTILINE)
"""Matches a top-level import from smtmwe. The groups are the module and the imported names."""
_KERNEL_DECORATOR_IMPORT = b"\nfrom smtmwe.kernels.decorators "


def get_data_directory(name: str) -> Path:
    """Return the data directory `name`: inside the package in a wheel, beside it in a checkout."""
    installed_directory = PACKAGE_DIRECTORY / name
    return installed_directory if installed_directory.is_dir() else PACKAGE_DIRECTORY.parent / name


PATTERNS_DIRECTORY = get_data_directory("patterns")


@cache
def compute_source_hash() -> str:
    """Return a hash of every module, pattern file and Moses configuration in smtmwe."""
    paths = [
        *_list_modules(PACKAGE_DIRECTORY),
        *sorted(PATTERNS_DIRECTORY.glob("*.*")),
        *sorted(get_data_directory("moses_configs").glob("*.ini")),
    ]
    return _hash_contents(path.read_bytes() for path in paths)


@cache
def compute_kernel_hash(package_directory: Path = PACKAGE_DIRECTORY) -> str:
    """Return a hash of the modules in `package_directory` that compiled kernels depend on."""
    return _hash_contents(read_kernel_sources(package_directory).values())


def read_kernel_sources(package_directory: Path) -> dict[Path, bytes]:
    """Return the source of each module in `package_directory` that has kernels, sorted by path.

    The modules that those import are included, transitively, because Numba freezes the constants
    that a kernel reads, whichever module they come from.
    """
    sources = {path: path.read_bytes() for path in _list_modules(package_directory)}
    pending_paths = [path for path, source in sources.items() if _KERNEL_DECORATOR_IMPORT in source]
    reachable_paths = set(pending_paths)
    while pending_paths:
        for imported_path in _find_imported_paths(sources[pending_paths.pop()], package_directory):
            if imported_path in sources and imported_path not in reachable_paths:
                reachable_paths.add(imported_path)
                pending_paths.append(imported_path)
    return {path: sources[path] for path in sorted(reachable_paths)}


def _list_modules(package_directory: Path) -> list[Path]:
    tests_directory = package_directory / "tests"
    paths = package_directory.rglob("*.py")
    return sorted(path for path in paths if not path.is_relative_to(tests_directory))


def _find_imported_paths(source: bytes, package_directory: Path) -> Iterator[Path]:
    """Yield every path that a top-level smtmwe import in `source` may mean, existing or not."""
    for module_name, imported_names in _IMPORT_PATTERN.findall(source):
        module_path = package_directory.joinpath(*module_name.decode().split("."))
        yield module_path.with_suffix(".py")
        yield module_path / "__init__.py"
        if module_path.is_dir():
            for name in re.findall(r"\w+", imported_names.decode()):
                yield module_path / f"{name}.py"


def _hash_contents(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:SOURCE_HASH_LENGTH]
