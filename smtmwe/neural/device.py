"""PyTorch's global state: the device, the precision, the thread count and the random seed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch

from smtmwe.kernels.parallel import get_thread_count

_torch_lock = threading.RLock()


@cache
def get_device() -> torch.device:
    """Return the CUDA device if there is one, and otherwise the CPU."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def use_mixed_precision() -> torch.autocast:
    """Return a context that computes in bfloat16 if the hardware supports it natively.

    Emulated bfloat16 is slower than float32.
    """
    device_type = get_device().type
    if device_type == "cuda":
        has_native_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_native_bfloat16 = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device_type, torch.bfloat16, enabled=has_native_bfloat16)


@contextmanager
def lock_torch(*seed: int) -> Iterator[None]:
    """Give the calling thread exclusive use of PyTorch, seeded with `seed`.

    PyTorch has one global random state and uses every core, so threads cannot share it. The lock
    is reentrant, and the previous random state is restored on exit.
    """
    with _torch_lock, torch.random.fork_rng():
        torch.set_num_threads(get_thread_count())
        seed_torch(*seed)
        yield


def seed_torch(*seed: int) -> None:
    """Seed PyTorch's global random state from the integers in `seed`, which may be empty."""
    rng = np.random.default_rng([0, *seed])
    torch.manual_seed(int(rng.integers(2**62)))
