"""Adding pairs to a finished run's translation memory, and listing and undoing additions."""

import logging
from pathlib import Path
from typing import Any

from smtmwe.corpus.sources import find_corpus_files, read_memory_entries
from smtmwe.corpus.validation import read_validated_corpora
from smtmwe.errors import UserError
from smtmwe.runs.additions import (
    add_memory_entries,
    list_addition_numbers,
    read_addition,
    undo_addition,
)
from smtmwe.runs.directory import RunDirectory
from smtmwe.storage.files import AnyPath, PathOrPaths, normalize_paths
from smtmwe.text.preprocessing.text_processor import get_language_pair


def add(run: AnyPath, files: PathOrPaths) -> int:
    """Add new or corrected pairs to the translation memory of a finished run, without retraining.

    Args:
        run: The run directory.
        files: One or more corpora, specified as for the `train` option of `smtmwe.run`.

    Returns:
        The number of pairs added.
    """
    run_directory = RunDirectory(Path(run))
    language_pair = get_language_pair(run_directory.load_text_processors())
    paths = [Path(path) for path in normalize_paths(files)]
    corpora = find_corpus_files(paths, language_pair.source, language_pair.target)
    read_validated_corpora([corpora], language_pair)  # Only to reject invalid files.
    entries = list(read_memory_entries(corpora, language_pair.source, language_pair.target))
    if not entries:
        raise UserError(
            f"The files have no translated {language_pair.source}-{language_pair.target} pair. "
            "Nothing is added."
        )
    file_names = [Path(corpus_files[0].name).name for corpus_files in corpora]
    add_memory_entries(run_directory, entries, file_names)
    if not run_directory.read_manifest().memory_artifact:
        logging.getLogger("smtmwe").warning(
            "This run has no memory of its training pairs, so only exact matches with the added "
            "pairs are used. Train again for fuzzy matches, and for the training pairs."
        )
    return len(entries)


def build_addition_table(run: AnyPath) -> list[list[Any]]:
    """Return a header, and a row for each addition in the run directory `run`, oldest first."""
    run_directory = RunDirectory(Path(run))
    run_directory.read_manifest()  # Rejects a directory that is not a finished run.
    rows: list[list[Any]] = [["number", "time", "pairs", "files"]]
    for number in list_addition_numbers(run_directory):
        addition = read_addition(run_directory, number)
        file_list = " | ".join(addition.file_names)
        rows.append([number, addition.timestamp, len(addition.entry_rows), file_list])
    return rows


def undo(run: AnyPath, number: int) -> None:
    """Remove one addition from the run directory `run`, by the `number` that `additions` lists."""
    undo_addition(RunDirectory(Path(run)), number)
