"""Find multiword expressions (MWEs), integrate them into translation systems, and evaluate them.

The names in `__all__` are the public API. Options have the names of the command-line options, with
`_` for `-`. Tables are pandas frames. Invalid input raises `UserError`.

The functions are imported from `smtmwe.api.functions` on first use, to keep `import smtmwe` fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from smtmwe.errors import UserError

if TYPE_CHECKING:
    from smtmwe.api.functions import (
        MosesDecoder,
        add,
        additions,
        align,
        check,
        clean,
        collocations,
        compare,
        dictionary,
        doctor,
        evaluate_identifier,
        evaluate_idiomaticity,
        export,
        extract,
        extract_terms,
        find_candidates,
        identify,
        jobs,
        lm,
        load_report,
        load_translator,
        predict_idiomaticity,
        read_labels,
        run,
        table,
        tagger_accuracy,
        train_identifier,
        train_idiomaticity,
        train_tagger,
        translate_file,
        undo,
        write_page,
    )

__all__ = [
    "MosesDecoder",
    "UserError",
    "add",
    "additions",
    "align",
    "check",
    "clean",
    "collocations",
    "compare",
    "dictionary",
    "doctor",
    "evaluate_identifier",
    "evaluate_idiomaticity",
    "export",
    "extract",
    "extract_terms",
    "find_candidates",
    "identify",
    "jobs",
    "lm",
    "load_report",
    "load_translator",
    "predict_idiomaticity",
    "read_labels",
    "run",
    "table",
    "tagger_accuracy",
    "train_identifier",
    "train_idiomaticity",
    "train_tagger",
    "translate_file",
    "undo",
    "write_page",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'smtmwe' has no attribute {name!r}")
    return getattr(import_module("smtmwe.api.functions"), name)


def __dir__() -> list[str]:
    """Include the lazily imported names, so that `help(smtmwe)` lists them."""
    return sorted({*globals(), *__all__})
