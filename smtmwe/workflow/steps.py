"""Steps: deferred calls of pure functions, each identified by a hash of the call."""

import dataclasses
import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from types import MethodType
from typing import Any, get_type_hints

from smtmwe.kernels.source_hash import compute_source_hash
from smtmwe.storage.files import InputFile

_KEY_DIGEST_LENGTH = 24


@dataclass(frozen=True, eq=False)
class Step[T]:
    """A function and its arguments: plain values, input files and steps, alone or in tuples."""

    stage: str | None
    """The stage that its time counts towards. None marks a step that is too cheap to cache."""
    function: Callable[..., T]
    arguments: tuple[Any, ...]
    is_persistent: bool = True
    """If False, a run on one machine removes the result from the cache once it has loaded it."""

    @cached_property
    def key(self) -> str:
        """The function's name and a hash of smtmwe's source and the call.

        Steps with equal keys have equal results.
        """
        function = self.function
        if "<" in function.__qualname__:  # A lambda or a nested function.
            raise TypeError(f"A step cannot call {function.__qualname__}: it has no stable name.")
        bound_instance = function.__self__ if isinstance(function, MethodType) else None
        call = (
            compute_source_hash(),
            function.__module__,
            function.__qualname__,
            bound_instance,
            self.arguments,
        )
        digest = hashlib.sha256(_serialize_for_key(call).encode()).hexdigest()
        return f"{function.__name__.strip('_')}-{digest[:_KEY_DIGEST_LENGTH]}"

    @property
    def result_type(self) -> Any:
        """The function's annotated return type."""
        return get_type_hints(self.function)["return"]

    def list_dependencies(self) -> list[Step[Any]]:
        """Return the steps among the arguments, in order and with any repetitions."""
        return list(_find_steps(self.arguments))

    def call_function(self, results_by_key: dict[str, Any]) -> T:
        """Return the function's result. `results_by_key` holds the result of each dependency."""
        return self.function(*substitute_steps(self.arguments, results_by_key))

    def get_attribute(self, name: str) -> Step[Any]:
        """Return an uncached step for the attribute `name` of this step's result."""
        return create_uncached_step(getattr, self, name)


def create_cached_step[T](stage: str, function: Callable[..., T], *arguments: Any) -> Step[T]:
    """Return a step of `stage` for `function(*arguments)`, whose result is cached.

    `function` must annotate its return type.
    """
    return Step(stage, function, arguments)


def create_temporary_step[T](stage: str, function: Callable[..., T], *arguments: Any) -> Step[T]:
    """Return a step of `stage` for `function(*arguments)`, whose result does not stay cached.

    Use it for an intermediate result that is large, but quick to compute.
    """
    return Step(stage, function, arguments, is_persistent=False)


def create_uncached_step[T](function: Callable[..., T], *arguments: Any) -> Step[T]:
    """Return a step for the cheap call `function(*arguments)`, which every run repeats."""
    return Step(None, function, arguments)


def substitute_steps(value: Any, replacements_by_key: dict[str, Any]) -> Any:
    """Return `value` with each step replaced by its entry in `replacements_by_key`.

    Steps are found at any depth of nested tuples. A named tuple keeps its type.
    """
    if isinstance(value, Step):
        return replacements_by_key[value.key]
    if isinstance(value, tuple):
        create_tuple = getattr(type(value), "_make", tuple)
        return create_tuple(substitute_steps(item, replacements_by_key) for item in value)
    return value


def _find_steps(value: Any) -> Iterator[Step[Any]]:
    if isinstance(value, Step):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _find_steps(item)


def _serialize_for_key(value: Any) -> str:
    """Return a string that identifies `value`, and is the same in every process."""
    if isinstance(value, Step):
        return value.key
    if isinstance(value, InputFile):
        return f"file({value.suffix!r}, {value.digest})"
    if isinstance(value, tuple):
        return f"({', '.join(map(_serialize_for_key, value))})"
    if isinstance(value, type):
        return f"{value.__module__}.{value.__qualname__}"
    if dataclasses.is_dataclass(value):
        field_values = tuple(getattr(value, field.name) for field in dataclasses.fields(value))
        return type(value).__name__ + _serialize_for_key(field_values)
    if value is None or isinstance(value, str | int | float | Enum):
        return repr(value)
    raise TypeError(f"A step cannot take a {type(value).__name__}: it has no stable hash.")
