"""Reporting which stages are running, and measuring their wall time."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tqdm import tqdm

_BAR_FORMAT = "{percentage:3.0f}%|{bar:24}| step {n}/{total} [{elapsed}] {desc}"
_MAX_LOG_LINES = 10

_is_progress_enabled: ContextVar[bool] = ContextVar("is_progress_enabled", default=False)


@contextmanager
def enable_progress(is_enabled: bool) -> Iterator[None]:
    """Inside the block, make `log_progress` write its messages only if `is_enabled`."""
    token = _is_progress_enabled.set(is_enabled)
    try:
        yield
    finally:
        _is_progress_enabled.reset(token)


def log_progress(message: str) -> None:
    """Write `message` from inside a long step to standard error, if progress is enabled."""
    if _is_progress_enabled.get():
        tqdm.write(message, sys.stderr)


class ProgressReporter:
    """Reports finished steps on standard error: as a bar on a terminal, else as a few lines."""

    def __init__(
        self, step_count: int, stage_seconds: dict[str, float], show_progress: bool
    ) -> None:
        """Expect `step_count` steps, and write nothing unless `show_progress`.

        The wall time during which a stage has a step running is added to `stage_seconds`.
        """
        self.progress_bar = tqdm(
            total=step_count,
            disable=None if show_progress and step_count else True,  # None: unless on a terminal.
            bar_format=_BAR_FORMAT,
            leave=False,
        )
        self._show_progress = show_progress
        self._should_log_lines = show_progress and self.progress_bar.disable
        self._step_count = step_count
        self._finished_count = 0
        self._stage_seconds = stage_seconds
        self._running_counts_by_stage: Counter[str] = Counter()
        self._start_times_by_stage: dict[str, float] = {}
        self._lock = threading.Lock()

    @contextmanager
    def track_step(self, stage: str) -> Iterator[None]:
        """Time the block as one step of `stage`, and count it as finished if it succeeds."""
        with self._lock:
            self._start_times_by_stage.setdefault(stage, time.perf_counter())
            self._running_counts_by_stage[stage] += 1
            self._show_running_stages()
        with enable_progress(self._show_progress):
            yield
        with self._lock:
            self._running_counts_by_stage[stage] -= 1
            if not self._running_counts_by_stage[stage]:
                elapsed_seconds = time.perf_counter() - self._start_times_by_stage.pop(stage)
                self._stage_seconds[stage] = self._stage_seconds.get(stage, 0.0) + elapsed_seconds
        self.record_finished_step(stage)

    def record_finished_step(self, stage: str) -> None:
        """Count one finished step of `stage`, and update the bar or the log."""
        with self._lock:
            self._finished_count += 1
            self.progress_bar.update()
            self._show_running_stages()
            if self._should_log_lines and self._is_log_line_due():
                line = f"step {self._finished_count}/{self._step_count}: {stage}"
                print(line, file=sys.stderr, flush=True)

    def _show_running_stages(self) -> None:
        self.progress_bar.set_description_str(", ".join(self._start_times_by_stage))

    def _is_log_line_due(self) -> bool:
        """Return whether the latest step completed another 1 / _MAX_LOG_LINES of all steps."""
        return self._finished_count * _MAX_LOG_LINES % self._step_count < _MAX_LOG_LINES
