"""Running the steps whose results are not in the step cache, with Dask's threaded scheduler."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple, cast

import dask.threaded

from smtmwe.kernels.parallel import get_thread_count, jobs
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.workflow.checkpoint import use_checkpoint
from smtmwe.workflow.heap import release_freed_memory
from smtmwe.workflow.progress import ProgressReporter
from smtmwe.workflow.resource_limits import raise_open_file_limit
from smtmwe.workflow.step_cache import StepCache
from smtmwe.workflow.steps import Step
from smtmwe.workflow.subprocesses import terminate_subprocesses


class _ExecutionPlan(NamedTuple):
    """The steps that a request needs, by key."""

    missing_steps: dict[str, Step[Any]]
    """The steps to run."""
    result_loaders: dict[str, Callable[[], Any]]
    """For each step that has finished already: a function that returns its result."""


class StepScheduler:
    """Computes steps, and records the wall time during which each stage had a step running."""

    def __init__(self, step_cache: StepCache | None, show_progress: bool = False) -> None:
        """Save results in `step_cache` unless it is None, and report steps if `show_progress`."""
        raise_open_file_limit()
        self.step_cache = step_cache
        self.stage_seconds: dict[str, float] = {}
        self.max_concurrent_steps: int | None = None
        """For steps so large that more would not fit in memory. They still use every thread."""
        self._show_progress = show_progress
        self._results_by_key: dict[str, Any] = {}

    def compute_result[T](self, step: Step[T]) -> T:
        """Return the result of `step`, and compute it first if necessary."""
        self.compute_steps([step])
        return cast(T, self._results_by_key[step.key])

    def compute_steps(self, steps: Iterable[Step[Any]], hide_progress: bool = False) -> None:
        """Compute `steps` together, and each shared dependency once.

        `compute_result` then returns their results at once. With `hide_progress`, this call
        reports no progress.
        """
        requested_steps = {step.key: step for step in steps if step.key not in self._results_by_key}
        if not requested_steps:
            return
        plan = self._plan_execution(requested_steps.values())
        progress = ProgressReporter(
            step_count=sum(step.stage is not None for step in plan.missing_steps.values()),
            stage_seconds=self.stage_seconds,
            show_progress=self._show_progress and not hide_progress,
        )
        with progress.progress_bar:
            if self._compute_remotely(plan.missing_steps, progress):
                plan = self._plan_execution(requested_steps.values())
            graph = self._build_graph(plan, progress)
            try:
                results = self._execute_graph(graph, list(requested_steps))
            except BaseException:
                terminate_subprocesses()
                raise
        self._results_by_key.update(zip(requested_steps, results, strict=True))

    def _plan_execution(self, requested_steps: Iterable[Step[Any]]) -> _ExecutionPlan:
        """Traverse the dependencies of `requested_steps`, and stop at steps that have a result."""
        plan = _ExecutionPlan(missing_steps={}, result_loaders={})
        pending_steps = list(requested_steps)
        while pending_steps:
            step = pending_steps.pop()
            if step.key in plan.missing_steps or step.key in plan.result_loaders:
                continue
            if step.key in self._results_by_key:
                plan.result_loaders[step.key] = partial(self._results_by_key.get, step.key)
            elif step.stage and self.step_cache and self.step_cache.has_result(step):
                self.stage_seconds.setdefault(step.stage, 0.0)
                plan.result_loaders[step.key] = partial(self.step_cache.load_result, step)
            else:
                plan.missing_steps[step.key] = step
                pending_steps += step.list_dependencies()
        return plan

    def _compute_remotely(
        self, missing_steps: Mapping[str, Step[Any]], progress: ProgressReporter
    ) -> bool:
        """Let a subclass put `missing_steps` into the step cache. Return whether it did."""
        return False

    def _build_graph(self, plan: _ExecutionPlan, progress: ProgressReporter) -> dict[str, Any]:
        """Return a Dask graph: for each key, a function followed by the keys of its arguments."""
        graph: dict[str, Any] = {key: (loader,) for key, loader in plan.result_loaders.items()}
        for key, step in plan.missing_steps.items():
            task = partial(self._run_step, step, get_thread_count(), progress)
            graph[key] = (task, *(dependency.key for dependency in step.list_dependencies()))
        return graph

    def _execute_graph(self, graph: dict[str, Any], keys: list[str]) -> Any:
        """Run the Dask `graph`, and return the results for `keys` in the same order."""
        thread_count = get_thread_count()
        worker_count = min(thread_count, self.max_concurrent_steps or thread_count)
        return dask.threaded.get(graph, keys, num_workers=worker_count)

    def _run_step(
        self,
        step: Step[Any],
        thread_count: int,
        progress: ProgressReporter,
        *dependency_results: Any,
    ) -> Any:
        """Return the result of `step`. Dask passes one result for each of its dependencies."""
        dependency_keys = [dependency.key for dependency in step.list_dependencies()]
        results_by_key = dict(zip(dependency_keys, dependency_results, strict=True))
        with jobs(thread_count):
            if step.stage is None:
                return step.call_function(results_by_key)
            with progress.track_step(step.stage):
                if self.step_cache is None:
                    return step.call_function(results_by_key)
                return self._run_cached_step(step, results_by_key, self.step_cache)

    def _run_cached_step(
        self, step: Step[Any], results_by_key: dict[str, Any], step_cache: StepCache
    ) -> Any:
        """Run `step`, save its result, and return that mapped from disk, which frees its memory."""
        with ExitStack() as stack:
            stack.enter_context(use_checkpoint(step_cache.get_checkpoint_path(step)))
            if not step.is_persistent:  # Its files stay mapped after they are removed.
                directory = stack.enter_context(create_temporary_directory(step_cache.directory))
                step_cache = StepCache(directory)
            step_cache.save_result(step, step.call_function(results_by_key))
            if self.max_concurrent_steps:
                release_freed_memory()
            return step_cache.load_result(step)
