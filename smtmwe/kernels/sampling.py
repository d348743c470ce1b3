"""Deterministic samples."""

import numpy as np

from smtmwe.kernels.arrays import Int64Array


def sample_rows(row_count: int, max_sample_size: int) -> Int64Array:
    """Return up to `max_sample_size` evenly spaced indices below `row_count`."""
    sample_size = min(row_count, max_sample_size)
    return np.arange(sample_size) * row_count // max(sample_size, 1)
