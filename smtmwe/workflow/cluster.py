"""Running steps on Dask workers, which must all see the step cache under the same path."""

import copy
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, override

import dask.local

from smtmwe.errors import UserError
from smtmwe.kernels.source_hash import compute_source_hash
from smtmwe.workflow.distributed_map import use_worker_context
from smtmwe.workflow.heap import release_freed_memory
from smtmwe.workflow.progress import ProgressReporter
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.step_cache import StepCache
from smtmwe.workflow.steps import Step, substitute_steps

TimeInterval = tuple[float, float]
"""A start and an end, in seconds since the epoch."""


class ClusterScheduler(StepScheduler):
    """Has workers compute the cached steps. Results pass through the cache, never the network."""

    def __init__(
        self, step_cache: StepCache, show_progress: bool, address: str, thread_count: int | None
    ) -> None:
        """Use the Dask scheduler at `address`, with `thread_count` threads for each task.

        If `thread_count` is None, a task uses all cores of its worker. `step_cache` and
        `show_progress` are as for `StepScheduler`.
        """
        super().__init__(step_cache, show_progress)
        self._worker_step_cache = StepCache(step_cache.directory.resolve())
        self._address = address
        self._thread_count = thread_count

    @override
    def _compute_remotely(
        self, missing_steps: Mapping[str, Step[Any]], progress: ProgressReporter
    ) -> bool:
        cached_steps = {key: step for key, step in missing_steps.items() if step.stage}
        graph = {}
        for key, step in cached_steps.items():
            task = _ClusterTask(
                step_cache=self._worker_step_cache,
                step=_prune_dependencies(step),
                source_hash=compute_source_hash(),
                thread_count=self._thread_count,
            )
            dependency_keys = {dependency.key for dependency in _find_cached_dependencies(step)}
            graph[key] = (task, *sorted(dependency_keys & cached_steps.keys()))
        if graph:
            self._submit_graph(graph, cached_steps, progress)
        return True

    def _submit_graph(
        self, graph: Any, steps_by_key: Mapping[str, Step[Any]], progress: ProgressReporter
    ) -> None:
        """Run the Dask `graph` on the cluster, and add its tasks' times to `stage_seconds`."""
        client = _connect_client(self._address)
        import distributed  # `_connect_client` has checked that it is installed.

        intervals_by_stage: dict[str, list[TimeInterval]] = defaultdict(list)
        with client:
            futures = client.get(graph, list(graph), sync=False)
            for future in distributed.as_completed(futures, loop=client.loop):
                stage = str(steps_by_key[future.key].stage)
                try:
                    intervals_by_stage[stage].append(future.result())
                except distributed.KilledWorker:
                    raise UserError(
                        f"Every worker that took a step of `{stage}` died. Give them more memory."
                    ) from None
                progress.record_finished_step(stage)
        for stage, intervals in intervals_by_stage.items():
            elapsed_seconds = _compute_union_seconds(intervals)
            self.stage_seconds[stage] = self.stage_seconds.get(stage, 0.0) + elapsed_seconds


class _ClusterTask:
    """Computes one step on a worker, and saves its result in the step cache."""

    def __init__(
        self, step_cache: StepCache, step: Step[Any], source_hash: str, thread_count: int | None
    ) -> None:
        self.step_cache = step_cache
        self.step = step
        self.source_hash = source_hash
        self.thread_count = thread_count

    def __call__(self, *_dependency_intervals: TimeInterval) -> TimeInterval:
        """Compute the step, and return when that started and ended."""
        if compute_source_hash() != self.source_hash:
            raise UserError("A worker has another version of smtmwe. Install the same one there.")
        cache_directory = self.step_cache.directory
        if not cache_directory.is_dir():
            raise UserError(f"A worker cannot see {cache_directory}. Put --store on a shared disk.")
        start_time = time.time()
        with use_worker_context(cache_directory, self.thread_count):
            _SynchronousScheduler(self.step_cache).compute_steps([self.step])
        release_freed_memory()
        return start_time, time.time()


class _SynchronousScheduler(StepScheduler):
    """Runs steps in the calling thread.

    Only a Dask task's own thread can secede from the worker's pool while it waits for its shards.
    """

    @override
    def _execute_graph(self, graph: dict[str, Any], keys: list[str]) -> Any:
        return dask.local.get_sync(graph, keys)


class _CachedStepReference(Step[Any]):
    """Stands for a step whose result is already in the step cache."""

    @classmethod
    def from_step(cls, step: Step[Any]) -> _CachedStepReference:
        """Return a reference with the key and the result type of `step`, but no arguments."""
        reference = cls(step.stage, step.function, arguments=())
        vars(reference).update(key=step.key)
        return reference

    @override
    def call_function(self, results_by_key: dict[str, Any]) -> Any:
        raise UserError(f"A worker finds no {self.key} in the store. Run the command again.")


def _connect_client(address: str) -> Any:
    """Return a new Dask client for the scheduler at `address`."""
    try:
        import distributed
    except ImportError:
        raise UserError(
            "A cluster needs the cluster extra. In the smtmwe directory, run: "
            'pip install ".[cluster]"'
        ) from None
    try:
        return distributed.Client(
            address, set_as_default=False, security=_get_default_client_security(address)
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error}") from None


def _get_default_client_security(address: str) -> Any:
    """Return the TLS settings of the caller's Dask client, if that is connected to `address`."""
    import distributed

    try:
        client = distributed.default_client()
    except ValueError:
        return None
    return client.security if client.scheduler and client.scheduler.address == address else None


def _find_cached_dependencies(step: Step[Any]) -> Iterator[Step[Any]]:
    """Yield the cached steps that `step` depends on, directly or through uncached steps."""
    for dependency in step.list_dependencies():
        if dependency.stage:
            yield dependency
        else:
            yield from _find_cached_dependencies(dependency)


def _prune_dependencies(step: Step[Any]) -> Step[Any]:
    """Return a copy of `step` with the same key, and references in place of cached dependencies.

    The copy is always persistent, since another worker can get its result only from the cache.
    """
    replacements: dict[str, Step[Any]] = {}
    for dependency in step.list_dependencies():
        if dependency.stage:
            replacements[dependency.key] = _CachedStepReference.from_step(dependency)
        else:
            replacements[dependency.key] = _prune_dependencies(dependency)
    pruned_step = copy.copy(step)
    vars(pruned_step).update(
        key=step.key, arguments=substitute_steps(step.arguments, replacements), is_persistent=True
    )
    return pruned_step


def _compute_union_seconds(intervals: list[TimeInterval]) -> float:
    """Return the time that at least one of the `intervals` covers."""
    total_seconds = 0.0
    latest_end = 0.0
    for start, end in sorted(intervals):
        total_seconds += max(0, end - max(start, latest_end))
        latest_end = max(latest_end, end)
    return total_seconds
