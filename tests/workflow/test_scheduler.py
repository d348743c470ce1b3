"""Computing steps with a step cache."""

from dataclasses import dataclass

import numpy as np
import pytest

from smtmwe import UserError
from smtmwe.kernels.arrays import Int32Array
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.step_cache import StepCache
from smtmwe.workflow.steps import create_cached_step, create_uncached_step

recorded_calls = []


@dataclass(frozen=True)
class IntegerRange:
    values: Int32Array
    scores_by_name: dict[str, list[float]]


@dataclass(frozen=True)
class ConstantAdder:
    constant: int

    def add_constant(self, number) -> int:
        return number + self.constant


def create_range(length) -> IntegerRange:
    recorded_calls.append(length)
    return IntegerRange(np.arange(length, dtype=np.int32), {"ā\n": [0.5]})


def sum_ranges(*ranges) -> int:
    recorded_calls.append("sum")
    return int(sum(integer_range.values.sum() for integer_range in ranges))


def raise_user_error(_integer_range) -> int:
    raise UserError("This step always fails.")


def compute_with_new_scheduler(step, step_cache):
    """Return the result of `step` as a new run would, with no results in memory."""
    return StepScheduler(step_cache).compute_result(step)


@pytest.fixture
def step_cache(tmp_path):
    recorded_calls.clear()
    return StepCache(tmp_path)


def test_equal_steps_run_once_within_and_across_runs(step_cache):
    range_steps = [create_cached_step("range", create_range, 4) for _ in range(2)]
    sum_step = create_cached_step("sum", sum_ranges, *range_steps)
    assert [compute_with_new_scheduler(sum_step, step_cache) for _ in range(2)] == [12, 12]
    assert recorded_calls == [4, "sum"]


def test_run_reuses_finished_steps_of_failed_run(step_cache):
    range_step = create_cached_step("range", create_range, 3)
    failing_step = create_cached_step("sum", raise_user_error, range_step)
    with pytest.raises(UserError):
        compute_with_new_scheduler(failing_step, step_cache)
    assert compute_with_new_scheduler(create_uncached_step(sum_ranges, range_step), step_cache) == 3
    assert recorded_calls == [3, "sum"]
    assert [path.name for path in step_cache.directory.iterdir()] == [range_step.key]


def test_damaged_result_is_recomputed(step_cache):
    range_step = create_cached_step("range", create_range, 100)
    compute_with_new_scheduler(range_step, step_cache)
    array_path = step_cache.get_result_path(range_step) / "0.npy"
    array_path.write_bytes(array_path.read_bytes()[:-1] + b"\x01")
    assert compute_with_new_scheduler(range_step, step_cache).values[-1] == 99
    assert recorded_calls == [100, 100]


def test_methods_of_different_instances_are_cached_separately(step_cache):
    steps = [
        create_cached_step("sum", ConstantAdder(constant).add_constant, 1) for constant in (1, 2)
    ]
    assert [compute_with_new_scheduler(step, step_cache) for step in steps] == [2, 3]
