"""The modules that the key of the kernel cache covers."""

import re
import shutil

import pytest

from smtmwe.kernels.source_hash import PACKAGE_DIRECTORY, compute_kernel_hash, read_kernel_sources

KERNEL_DECORATOR_PATTERN = re.compile(rb"^@(kernel|compile_inline|compile_vectorized)\b", re.M)


@pytest.mark.parametrize(
    ("edited_module", "should_change_hash"),
    [
        ("smt/decoder/features.py", True),
        ("smt/phrases/table.py", True),
        ("kernels/arrays.py", True),
        ("cli/run.py", False),
    ],
)
def test_kernel_hash_covers_constants_that_kernels_freeze(
    tmp_path, edited_module, should_change_hash
):
    package_copy = shutil.copytree(
        PACKAGE_DIRECTORY, tmp_path / "smtmwe", ignore=shutil.ignore_patterns("*.pyc")
    )
    with (package_copy / edited_module).open("a") as stream:
        stream.write("EDITED = 1\n")
    has_changed = compute_kernel_hash(package_copy) != compute_kernel_hash()
    assert has_changed == should_change_hash


def test_kernel_hash_differs_from_hash_of_empty_package(tmp_path):
    assert compute_kernel_hash() != compute_kernel_hash(tmp_path)


def test_kernel_hash_covers_every_module_that_defines_a_kernel():
    kernel_modules = {
        path
        for path in PACKAGE_DIRECTORY.rglob("*.py")
        if KERNEL_DECORATOR_PATTERN.search(path.read_bytes())
    }
    assert PACKAGE_DIRECTORY / "kernels/hashing.py" in kernel_modules
    assert kernel_modules - read_kernel_sources(PACKAGE_DIRECTORY).keys() == set()
