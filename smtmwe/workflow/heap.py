"""Returning freed heap memory to the operating system."""

import ctypes
import platform


def release_freed_memory() -> None:
    """Trim glibc's heap, which otherwise retains gigabytes of freed memory after large steps."""
    library_name, _ = platform.libc_ver()
    if library_name == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
