"""Mapping a function over the shards of a step, on local threads or on a cluster's workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import batched, chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from smtmwe.kernels.parallel import jobs
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.workflow.shared_payload import SharedPayload

type MapFunction[T, R] = Callable[[Callable[[T], R], Iterable[T]], Iterator[R]]

_MAX_PENDING_TASKS_PER_THREAD = 2


class _WorkerContext(NamedTuple):
    shared_directory: Path
    thread_count: int | None


_worker_context: ContextVar[_WorkerContext | None] = ContextVar("worker_context", default=None)


@contextmanager
def use_worker_context(shared_directory: Path, thread_count: int | None) -> Iterator[None]:
    """Let `map_shards` use the other workers inside the block, in a Dask task's own thread.

    All workers must see `shared_directory`. The block and each shard task use `thread_count`
    threads, or all cores if it is None.
    """
    token = _worker_context.set(_WorkerContext(shared_directory, thread_count))
    try:
        with jobs(thread_count):
            yield
    finally:
        _worker_context.reset(token)


def map_shards[T, R](
    mapper: MapFunction[T, R], function: Callable[[T], R], items: Iterable[T], batch_size: int
) -> Iterator[R]:
    """Return `mapper(function, items)`. On a cluster, every `batch_size` items are one task.

    `function` must be picklable: a module-level function, a method, or a `partial` of one.
    """
    context = _worker_context.get()
    if context is None:
        return mapper(function, items)
    batches = batched(items, batch_size, strict=False)
    first_batches = list(islice(batches, 2))
    if len(first_batches) < 2:
        return mapper(function, chain.from_iterable(first_batches))
    return _map_on_workers(mapper, function, chain(first_batches, batches), context)


def _map_on_workers[T, R](
    mapper: MapFunction[T, R],
    function: Callable[[T], R],
    batches: Iterator[tuple[T, ...]],
    context: _WorkerContext,
) -> Iterator[R]:
    """Yield the results in order. Few tasks are pending at a time, which limits their files."""
    from distributed import get_client, secede

    client = get_client()
    with suppress(KeyError):  # The step may have seceded from the worker's pool already.
        secede()
    with create_temporary_directory(context.shared_directory) as directory:
        functions_payload = SharedPayload.write_value((mapper, function), directory)
        pending_tasks: deque[tuple[SharedPayload, Any]] = deque()
        while True:
            max_pending_count = _MAX_PENDING_TASKS_PER_THREAD * sum(client.nthreads().values())
            # One task is submitted even if the cluster has no worker at the moment.
            submit_count = max(max_pending_count, 1) - len(pending_tasks)
            for batch in islice(batches, max(submit_count, 0)):
                batch_payload = SharedPayload.write_value(batch, directory)
                future = client.submit(
                    run_shard,
                    functions_payload,
                    batch_payload,
                    context.thread_count,
                    priority=1,
                    pure=False,
                )
                pending_tasks.append((batch_payload, future))
            if not pending_tasks:
                return
            batch_payload, future = pending_tasks.popleft()
            results_payload = future.result()
            future.release()
            yield from results_payload.read_value()
            batch_payload.path.unlink()
            results_payload.path.unlink()


def run_shard(
    functions_payload: SharedPayload, batch_payload: SharedPayload, thread_count: int | None
) -> SharedPayload:
    """Map one batch on a worker with `thread_count` threads, and return a payload of the results.

    `functions_payload` holds the mapper and the function, and `batch_payload` the items. Dask
    shows the tasks under this function's name.
    """
    mapper, function = functions_payload.read_value()
    with jobs(thread_count):
        results = list(mapper(function, batch_payload.read_value()))
        return SharedPayload.write_value(results, batch_payload.path.parent)
