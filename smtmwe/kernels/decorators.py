"""Decorators that compile hot loops with Numba.

Compiled code here never allocates: the Python caller passes every output and scratch array.
That lets us switch off Numba's reference counting, whose atomic operations would otherwise
dominate inner loops that pass arrays around.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, cast, override

import numba
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from smtmwe.kernels.source_hash import SOURCE_HASH_LENGTH, compute_kernel_hash

_COMPILER_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_NUMBA_CONFIG: Any = numba.config


class _FastLoadingFunctionCache(FunctionCache):
    """Loads machine code without first importing the whole compiler, which takes 0.3 s."""

    @override
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def _get_cache_directory() -> Path:
    cache_root = Path(_NUMBA_CONFIG.CACHE_DIR or platformdirs.user_cache_dir("smtmwe"))
    return cache_root / f"kernels-{compute_kernel_hash()}"


def list_stale_kernel_caches() -> list[Path]:
    """Return the kernel cache directories of other versions of smtmwe's source."""
    current_directory = _get_cache_directory()
    name_pattern = "kernels-" + "[0-9a-f]" * SOURCE_HASH_LENGTH
    directories = current_directory.parent.glob(name_pattern)
    return [directory for directory in directories if directory != current_directory]


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Return `function` compiled for Python callers. It releases the GIL and is cached on disk."""
    # Numba notices edits only in a kernel's own file, so the directory name hashes all of them.
    original_cache_directory = _NUMBA_CONFIG.CACHE_DIR
    _NUMBA_CONFIG.CACHE_DIR = str(_get_cache_directory())
    try:
        dispatcher: Any = numba.njit(nogil=True, **_COMPILER_OPTIONS)(function)
        dispatcher._cache = _FastLoadingFunctionCache(function)
        return cast(F, dispatcher)
    finally:
        _NUMBA_CONFIG.CACHE_DIR = original_cache_directory


def compile_inline[F: Callable[..., Any]](function: F) -> F:
    """Return `function`, which kernels can now inline. Called from Python, it is not compiled."""
    return register_jitable(forceinline=True, **_COMPILER_OPTIONS)(function)


def compile_vectorized[F: Callable[..., Any]](function: F) -> F:
    """Like `compile_inline`, but let the compiler reorder the sums in `function` to use SIMD."""
    options = {"forceinline": True, "fastmath": {"reassoc", "contract"}, **_COMPILER_OPTIONS}
    return register_jitable(**options)(function)
