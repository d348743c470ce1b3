"""Freeing the disk space of step caches, stale kernel caches and downloads."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from smtmwe.corpus import opus
from smtmwe.kernels.decorators import list_stale_kernel_caches
from smtmwe.storage.files import AnyPath
from smtmwe.workflow.step_cache import DEFAULT_CACHE_DIRECTORY_NAME, StepCache


def clean(*stores: AnyPath, downloads: bool = False) -> int:
    """Empty step caches, and delete stale compiled kernels. Run directories are not affected.

    Args:
        stores: The step cache directories; by default, `.smtmwe` and `runs/.smtmwe`.
        downloads: Whether to delete the downloaded OPUS corpora too.

    Returns:
        The number of bytes freed.
    """
    cache_directories = [Path(store) for store in stores] or _find_default_step_caches()
    other_paths = list(list_stale_kernel_caches())
    if downloads:
        other_paths += opus.get_download_directory().glob("*")
    freed_bytes = 0
    for cache_directory in cache_directories:
        with StepCache(cache_directory).lock_for_cleanup() as entry_paths:
            freed_bytes += _delete_paths(entry_paths)
    return freed_bytes + _delete_paths(other_paths)


def _find_default_step_caches() -> list[Path]:
    candidates = (Path(DEFAULT_CACHE_DIRECTORY_NAME), Path("runs", DEFAULT_CACHE_DIRECTORY_NAME))
    return [path for path in candidates if path.is_dir()]


def _delete_paths(paths: Sequence[Path]) -> int:
    """Delete `paths`, and return the bytes freed. A file that a run hard-links frees none."""
    freed_bytes = 0
    for path in paths:
        file_stats = [file.stat() for file in (path, *path.rglob("*")) if file.is_file()]
        freed_bytes += sum(stat.st_size for stat in file_stats if stat.st_nlink == 1)
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    return freed_bytes
