"""The keys of steps, and the substitution of results for steps."""

from typing import NamedTuple

from smtmwe.workflow import steps
from smtmwe.workflow.steps import create_cached_step, substitute_steps


class NamedArguments(NamedTuple):
    first: object
    second: object


def count_arguments(*arguments) -> int:
    return len(arguments)


def compute_step_key(*arguments):
    return create_cached_step("any", count_arguments, *arguments).key


def test_key_depends_on_file_content_but_not_on_file_name(create_input_file):
    key = compute_step_key(create_input_file("a.txt", "x"))
    assert compute_step_key(create_input_file("b.txt", "x")) == key
    assert compute_step_key(create_input_file("a.txt", "y")) != key


def test_key_depends_on_argument_types_and_nesting():
    argument_lists = [[1], ["1"], [(1,)], [1, None]]
    assert len({compute_step_key(*arguments) for arguments in argument_lists}) == 4


def test_key_depends_on_source_hash(monkeypatch):
    original_key = compute_step_key(1)
    monkeypatch.setattr(steps, "compute_source_hash", lambda: "edited")
    assert compute_step_key(1) != original_key


def test_substitution_preserves_type_of_named_tuple_of_steps():
    first_step = create_cached_step("any", count_arguments, 1)
    second_step = create_cached_step("any", count_arguments, 2)
    arguments = (NamedArguments(first_step, second_step), "constant")
    actual = substitute_steps(arguments, {first_step.key: "a", second_step.key: "b"})
    assert actual == (("a", "b"), "constant")
    assert type(actual) is tuple
    assert type(actual[0]) is NamedArguments
