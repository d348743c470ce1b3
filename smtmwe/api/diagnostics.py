"""Detection of the optional programs and libraries that are installed."""

import os
import platform
import shutil
from importlib.util import find_spec

from smtmwe.experiment.engines import locate_moses_tools
from smtmwe.experiment.options import MosesOptions
from smtmwe.kernels.parallel import get_thread_count


def check_installation(options: MosesOptions) -> tuple[dict[str, str], list[str]]:
    """Return the status of each component, and the problems that prevent `--engine moses`.

    A status is a version, a count, a path or `installed`; it is empty for a missing component.
    `options` locate the Moses installation.
    """
    statuses = {"Python": platform.python_version(), "threads": str(get_thread_count())}
    for module_name in ("spacy", "torch", "transformers"):
        statuses[module_name] = "installed" if find_spec(module_name) else ""
    statuses["comet-score"] = shutil.which("comet-score") or ""
    if os.name != "posix":
        return statuses, ["Moses needs Linux or macOS"]
    moses_tools = locate_moses_tools(options)
    statuses.update(moses_tools.program_paths)
    return statuses, moses_tools.list_problems()
