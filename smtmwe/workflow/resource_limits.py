"""Raising the process's limit on open files."""

import sys

_MAX_OPEN_FILES = 10_240
"""The highest limit that macOS grants."""


def raise_open_file_limit() -> None:
    """Raise the soft limit on open files: each mapped array holds one, and shells may allow 256."""
    if sys.platform != "win32":
        import resource

        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        new_limit = _MAX_OPEN_FILES
        if hard_limit != resource.RLIM_INFINITY:
            new_limit = min(hard_limit, _MAX_OPEN_FILES)
        if soft_limit != resource.RLIM_INFINITY and soft_limit < new_limit:
            resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard_limit))
