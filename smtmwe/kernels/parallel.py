"""Running kernels on several threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import pairwise

import numpy as np

from smtmwe.errors import validate_minimum
from smtmwe.kernels.arrays import Array

_MAX_PENDING_CALLS_PER_THREAD = 2
_MAX_OVERLAPPING_CALLS = 2

_thread_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def get_thread_count() -> int:
    """Return the number of threads that `jobs` has set, or else the number of usable cores."""
    if thread_limit := _thread_limit.get():
        return thread_limit
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def jobs(count: int | None) -> Iterator[None]:
    """Use `count` threads inside the block. None changes nothing. Results never depend on it."""
    thread_limit = _thread_limit.get() if count is None else validate_minimum("jobs", count)
    token = _thread_limit.set(thread_limit)
    try:
        yield
    finally:
        _thread_limit.reset(token)


@cache
def _get_thread_pool(thread_count: int, process_id: int) -> ThreadPoolExecutor:
    """Return the pool that all running steps share.

    `process_id` is only a cache key: a forked process inherits no threads, so it needs a new pool.
    """
    return ThreadPoolExecutor(thread_count, initializer=_thread_limit.set, initargs=(1,))


def map_in_parallel[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Return the results of `function` for `items`, in order, computed on several threads.

    A call from inside another parallel map runs serially.
    """
    thread_count = get_thread_count()
    if thread_count == 1:
        return [function(item) for item in items]
    return list(_get_thread_pool(thread_count, os.getpid()).map(function, items))


def stream_in_parallel[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield the results of `function` for `items`, in order, computed on several threads.

    Only a few calls run ahead of the consumer, which limits the results in memory.
    """
    if get_thread_count() == 1:
        yield from map(function, items)
        return
    pool = _get_thread_pool(get_thread_count(), os.getpid())
    pending_futures: deque[Future[R]] = deque()
    for item in items:
        pending_futures.append(pool.submit(function, item))
        if len(pending_futures) >= _MAX_PENDING_CALLS_PER_THREAD * get_thread_count():
            yield pending_futures.popleft().result()
    while pending_futures:
        yield pending_futures.popleft().result()


def map_with_overlap[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Yield the results of `function` for `items`, in order, with two calls running at a time.

    This is for large calls that use all threads themselves: the serial work of one overlaps the
    parallel work of the other.
    """
    thread_count = get_thread_count()
    with ThreadPoolExecutor(
        max_workers=min(thread_count, _MAX_OVERLAPPING_CALLS),
        initializer=_thread_limit.set,
        initargs=(thread_count,),
    ) as pool:
        yield from pool.map(function, items)


def prefetch_items[T](items: Iterator[T]) -> Iterator[T]:
    """Yield `items`, while a background thread produces the next one. No item may be None."""
    if get_thread_count() == 1:
        yield from items
        return
    with ThreadPoolExecutor(max_workers=1) as pool:
        next_future = pool.submit(next, items, None)
        while (item := next_future.result()) is not None:
            next_future = pool.submit(next, items, None)
            yield item


def partition_segments(offsets: Array, max_range_count: int) -> list[tuple[int, int]]:
    """Group the segments that `offsets` delimits into ranges with about equally many elements.

    Return the first and the end segment index of each range, for at most `max_range_count` ranges.
    """
    ideal_offsets = np.linspace(0, offsets[-1], max_range_count + 1)[1:-1]
    inner_boundaries = np.searchsorted(offsets, ideal_offsets).tolist()
    segment_count = len(offsets) - 1
    return list(pairwise(sorted({0, *inner_boundaries, segment_count})))
