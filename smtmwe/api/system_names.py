"""Resolution of paper codes, such as `D2-2`, to the names of a run's systems.

The codes belong to the strategy registry in `experiment/`, which `runs/` cannot import. This module
must not import pandas, because `smtmwe translate` starts without it.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path

from smtmwe.runs.directory import RunDirectory
from smtmwe.storage.files import AnyPath


def resolve_system_name(run: AnyPath, system: str | None) -> str | None:
    """Return the name that `system` has in the run directory `run`.

    `system` is a system's name, or a strategy's name or paper code in any letter case, optionally
    followed by `@ENGINE`. None, which selects the default system, is returned unchanged.
    """
    if system is None or system in RunDirectory(Path(run)).read_manifest().details.engine_names:
        return system
    # The registry imports the training code, which would slow the start of `translate`.
    from smtmwe.experiment.strategies import resolve_strategy_name

    strategy, separator, engine_name = system.partition("@")
    return resolve_strategy_name(strategy) + separator + engine_name


def accept_paper_codes[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Return the public version of `function`, which applies `resolve_system_name` to `system`.

    `function` must have the parameters `run` and `system`. The result has its name, signature and
    docstring.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call_with_system_name(*args: P.args, **kwargs: P.kwargs) -> R:
        bound = signature.bind(*args, **kwargs)
        arguments = bound.arguments
        arguments["system"] = resolve_system_name(arguments["run"], arguments.get("system"))
        return function(*bound.args, **bound.kwargs)

    # Pickle finds a function by its module and name, which must not lead to `function` itself.
    call_with_system_name.__module__ = "smtmwe"
    return call_with_system_name
