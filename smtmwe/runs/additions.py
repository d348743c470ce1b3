"""Pairs that are added to a finished run. Each addition is one immutable JSON file."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np
from filelock import FileLock

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.corpus.sources import RawCorpus
from smtmwe.errors import UserError
from smtmwe.formats.messages import PLURAL_SEPARATOR, MemoryEntry
from smtmwe.formats.spreadsheets import normalize_to_single_line
from smtmwe.runs.directory import LOCK_FILE_NAME, RunDirectory
from smtmwe.runs.index import RunManifest
from smtmwe.storage import archive
from smtmwe.storage.files import write_atomically
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.memory.exact_match import ExactMatchIndex
from smtmwe.translation.memory.fuzzy_match import FuzzyMatchIndex, build_fuzzy_match_index
from smtmwe.translation.memory.translation_memory import MemoryIndex, TranslationMemory
from smtmwe.translation.preprocessing import preprocess_corpus

ADDITION_FORMAT_VERSION = 1
_ADDITIONS_DIRECTORY_NAME = "added"
_MAX_ADDITION_PAIRS = 20_000
_MAX_ALIGNED_SENTENCE_TOKENS = 100
_MAX_SAMPLED_TRAINING_PAIRS = 4000
"""The size limit of the evenly spaced sample of training pairs that is aligned with an addition."""


@dataclass(frozen=True)
class MemoryAddition:
    """The pairs of one `smtmwe add`."""

    timestamp: str = field(metadata={"stored_as": "time"})
    file_names: list[str] = field(metadata={"stored_as": "files"})
    entry_rows: list[list[str]] = field(metadata={"stored_as": "entries"})
    """The fields of each `MemoryEntry`."""
    aligned_pairs: list[list[str]] = field(metadata={"stored_as": "aligned"})
    """Each pair's source tokens, target tokens and word alignment. Empty for a run in format 1."""


def add_memory_entries(
    run_directory: RunDirectory,
    entries: Sequence[MemoryEntry],
    file_names: Sequence[str],
    training_index: MemoryIndex | None = None,
) -> None:
    """Store `entries`, which came from `file_names`, as the newest addition of `run_directory`.

    `training_index` is the run's own memory index. Pass it if it is loaded already.
    """
    if len(entries) > _MAX_ADDITION_PAIRS:
        raise UserError(
            f"{len(entries):,} pairs are too many to add; the limit is {_MAX_ADDITION_PAIRS:,}. "
            "Train a new run that includes them."
        )
    manifest = run_directory.read_manifest()
    aligned_pairs = []
    if manifest.memory_artifact:
        training_index = training_index or load_training_index(run_directory, manifest)
        if training_index.fuzzy_index:
            text_processors = run_directory.load_text_processors()
            aligned_pairs = _align_entries(entries, text_processors, training_index.fuzzy_index)
    addition = MemoryAddition(
        timestamp=time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime()),
        file_names=list(file_names),
        entry_rows=[list(entry) for entry in entries],
        aligned_pairs=aligned_pairs,
    )
    _write_addition(run_directory, addition)


def list_addition_numbers(run_directory: RunDirectory) -> list[int]:
    """Return the numbers of the additions of `run_directory`, oldest first."""
    stems = (path.stem for path in _get_additions_directory(run_directory).glob("*.json"))
    return sorted(int(stem) for stem in stems if stem.isdecimal())


def get_additions_mtime(run_directory: RunDirectory) -> int:
    """Return a time in nanoseconds that changes when `run_directory` gains or loses an addition."""
    additions_directory = _get_additions_directory(run_directory)
    return additions_directory.stat().st_mtime_ns if additions_directory.exists() else 0


def read_addition(run_directory: RunDirectory, number: int) -> MemoryAddition:
    """Return the addition `number` of `run_directory`. A damaged file raises `UserError`."""
    path = _get_addition_path(run_directory, number)
    try:
        stored = json.loads(path.read_bytes())
        archive.check_format_version(stored.pop("format"), ADDITION_FORMAT_VERSION, path)
        return cast(MemoryAddition, archive.decode_json_value(MemoryAddition, stored, path.parent))
    except ValueError, LookupError, TypeError, AttributeError:
        raise UserError(
            f"{path} is damaged. Restore it, or remove it with `smtmwe add --undo {number}`."
        ) from None


def undo_addition(run_directory: RunDirectory, number: int) -> None:
    """Delete the addition `number` of `run_directory`, or raise `UserError` if there is none."""
    if number not in list_addition_numbers(run_directory):
        raise UserError(f"{run_directory.path} has no addition {number}. See `smtmwe add --list`.")
    _get_addition_path(run_directory, number).unlink()


def open_memory(
    run_directory: RunDirectory, training_index: MemoryIndex | None = None
) -> TranslationMemory:
    """Return the translation memory of `run_directory`: its training pairs and its additions.

    `training_index` is the run's own memory index. Pass it if it is loaded already.
    """
    manifest = run_directory.read_manifest()
    additions = [
        read_addition(run_directory, number) for number in list_addition_numbers(run_directory)
    ]
    training_index = training_index or load_training_index(run_directory, manifest)
    entries = [MemoryEntry(*row) for addition in additions for row in addition.entry_rows]
    entries.reverse()  # The newest entry takes precedence.
    exact_index = ExactMatchIndex.from_entries(entries)
    aligned_pairs = [pair for addition in additions for pair in addition.aligned_pairs]
    if not aligned_pairs:
        return TranslationMemory(training_index, MemoryIndex(exact_index))

    source_lines, target_lines, alignment_lines = zip(*aligned_pairs, strict=True)
    bitext = Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )
    alignment = WordAlignment.from_lines(alignment_lines)
    additions_index = MemoryIndex(exact_index, build_fuzzy_match_index(bitext, alignment))
    return TranslationMemory(training_index, additions_index)


def load_training_index(run_directory: RunDirectory, manifest: RunManifest) -> MemoryIndex:
    """Return the index of the training pairs, which is empty for a run in format 1."""
    if not manifest.memory_artifact:
        return MemoryIndex()
    return run_directory.load_artifact(MemoryIndex, manifest.memory_artifact)


def _align_entries(
    entries: Sequence[MemoryEntry],
    text_processors: TextProcessorPair,
    training_pairs: FuzzyMatchIndex,
) -> list[list[str]]:
    """Word-align `entries` together with some `training_pairs`. Return `aligned_pairs` rows."""
    from smtmwe.alignment.aligner import align_bitext  # It would slow the start of `translate`.

    bitext = _preprocess_entries(entries, text_processors)
    extended_bitext = bitext.concatenate_with(_select_context_pairs(bitext, training_pairs))
    alignment = align_bitext(extended_bitext).slice_sentences(0, len(bitext))
    rows = zip(bitext.source.lines(), bitext.target.lines(), alignment.to_lines(), strict=True)
    return [list(row) for row in rows]


def _preprocess_entries(
    entries: Sequence[MemoryEntry], text_processors: TextProcessorPair
) -> Bitext:
    """Return the tokens of `entries`, except for plural entries and empty or overlong pairs."""
    singular_entries = [entry for entry in entries if PLURAL_SEPARATOR not in entry.source]
    raw_corpus = RawCorpus(
        source=[normalize_to_single_line(entry.source) for entry in singular_entries],
        target=[normalize_to_single_line(entry.target) for entry in singular_entries],
        additional_references=[],
    )
    bitext = preprocess_corpus(text_processors, raw_corpus)
    lengths = np.stack([bitext.source.lengths, bitext.target.lengths])  # (side, pair)
    is_alignable = (lengths.min(axis=0) > 0) & (lengths.max(axis=0) <= _MAX_ALIGNED_SENTENCE_TOKENS)
    return bitext.select_sentences(np.flatnonzero(is_alignable))


def _select_context_pairs(bitext: Bitext, training_pairs: FuzzyMatchIndex) -> Bitext:
    """Return the nearest training pair of each pair in `bitext`, and an evenly spaced sample."""
    nearest_rows = [
        training_pairs.find_best_match(tokens).row for tokens in bitext.source.to_token_lists()
    ]
    stride = 1 + len(training_pairs) // _MAX_SAMPLED_TRAINING_PAIRS
    rows = np.union1d(nearest_rows, np.arange(0, len(training_pairs), stride))
    context, _ = training_pairs.select_pairs(rows.astype(np.int64).tolist())
    return Bitext(context.source.compact_vocabulary(), context.target.compact_vocabulary())


def _write_addition(run_directory: RunDirectory, addition: MemoryAddition) -> None:
    stored = {"format": ADDITION_FORMAT_VERSION, **archive.to_stored_dict(addition)}
    json_bytes = json.dumps(stored, ensure_ascii=False).encode()
    _get_additions_directory(run_directory).mkdir(exist_ok=True)
    with FileLock(run_directory.path / LOCK_FILE_NAME):
        number = max(list_addition_numbers(run_directory), default=0) + 1
        write_atomically(_get_addition_path(run_directory, number), json_bytes)


def _get_additions_directory(run_directory: RunDirectory) -> Path:
    return run_directory.path / _ADDITIONS_DIRECTORY_NAME


def _get_addition_path(run_directory: RunDirectory, number: int) -> Path:
    return _get_additions_directory(run_directory) / f"{number:06}.json"
