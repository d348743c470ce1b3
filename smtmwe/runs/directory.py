"""The run directory: results, translations and complete models, independent of the step cache."""

import re
import shutil
import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock

from smtmwe.errors import UserError
from smtmwe.runs.index import RunIndex, RunManifest, create_damaged_index_error
from smtmwe.storage import archive
from smtmwe.storage.files import write_atomically
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessor, TextProcessorPair

LOCK_FILE_NAME = ".lock"
MAX_ROWS_WITH_EXAMPLES = 10_000
"""How many of the first dictionary rows have example sentences."""
_INDEX_FILE_NAME = "index.json"
_ARTIFACTS_DIRECTORY_NAME = "parts"
_TEMPORARY_FILE_GLOB = f"**/.draft-{'[0-9a-f]' * 32}"
"""Matches the files that an interrupted `write_atomically` leaves."""


@dataclass(frozen=True)
class RunDirectory:
    """The directory of one run: an index, text files, and the artifacts of its models."""

    path: Path

    def read_manifest(self) -> RunManifest:
        """Return the run's manifest, or raise `UserError` if this is not a finished run."""
        index = self._read_index()
        if index is None or index.manifest is None:
            raise UserError(f"{self.path} is not a finished run. Give the --out of `smtmwe run`.")
        return index.manifest

    def load_artifact[T](self, artifact_type: type[T], artifact_name: str) -> T:
        """Verify the artifact `artifact_name`, and return its value, of type `artifact_type`."""
        return archive.load_verified_value(artifact_type, self.get_artifact_path(artifact_name))

    def load_text_processors(self) -> TextProcessorPair:
        """Return the text processors of the source and the target language."""
        source_artifact, target_artifact = self.read_manifest().text_processor_artifacts
        return LanguagePair(
            self.load_artifact(TextProcessor, source_artifact),
            self.load_artifact(TextProcessor, target_artifact),
        )

    def get_artifact_path(self, artifact_name: str) -> Path:
        """Return the directory of `artifact_name`. A malformed name raises `UserError`."""
        if not re.fullmatch(r"\w*-[0-9a-f]+", artifact_name):
            raise create_damaged_index_error(self.path / _INDEX_FILE_NAME)
        return self.path / _ARTIFACTS_DIRECTORY_NAME / artifact_name

    def check_writable(self) -> None:
        """Raise `UserError` unless the path is unused, an empty directory or an earlier run."""
        if not self.path.exists() or _is_empty_directory(self.path):
            return
        if self._read_index() is None:
            raise UserError(f"{self.path} holds files that are not a run. Choose another --out.")

    def write_run(
        self,
        file_texts: Mapping[str, str],
        artifact_paths: Sequence[Path],
        manifest: RunManifest | None,
    ) -> list[Path]:
        """Write a run, replacing any earlier run in this directory.

        Args:
            file_texts: The content of each text file, by its path relative to the directory.
            artifact_paths: The archives to copy from the step cache.
            manifest: The manifest to store in the index.

        Returns:
            The new paths of user-edited files, which are renamed instead of overwritten.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / LOCK_FILE_NAME):
            self.check_writable()
            previous_index = self._read_index() or RunIndex()
            file_contents = {name: text.encode() for name, text in file_texts.items()}
            final_index = RunIndex(
                file_checksums={name: zlib.crc32(data) for name, data in file_contents.items()},
                artifact_names=sorted({path.name for path in artifact_paths}),
                manifest=manifest,
            )
            # Record the new files first, so that the next run recognizes whatever an interrupted
            # write leaves as generated files.
            pending_index = _add_pending_entries(previous_index, final_index)
            self._write_file(_INDEX_FILE_NAME, pending_index.to_json_bytes())

            self._remove_temporary_files()
            self._copy_artifacts(artifact_paths)
            moved_paths = self._remove_stale_files(pending_index, file_contents.keys())
            for name, data in file_contents.items():
                self._write_file(name, data)
            self._write_file(_INDEX_FILE_NAME, final_index.to_json_bytes())
            for name in set(previous_index.artifact_names) - set(final_index.artifact_names):
                shutil.rmtree(self.get_artifact_path(name), ignore_errors=True)
        return moved_paths

    def _read_index(self) -> RunIndex | None:
        return RunIndex.from_file(self.path / _INDEX_FILE_NAME)

    def _remove_temporary_files(self) -> None:
        for temporary_path in self.path.glob(_TEMPORARY_FILE_GLOB):
            temporary_path.unlink(missing_ok=True)

    def _copy_artifacts(self, artifact_paths: Sequence[Path]) -> None:
        """Store a compressed copy of each archive, unless an intact one exists."""
        for artifact_path in artifact_paths:
            destination = self.get_artifact_path(artifact_path.name)
            if not archive.is_intact(destination):
                shutil.rmtree(destination, ignore_errors=True)
                archive.compress_archive(artifact_path, destination)

    def _remove_stale_files(self, index: RunIndex, new_file_names: Collection[str]) -> list[Path]:
        """Clear the text files of `index` before `new_file_names` are written.

        An unedited file that the new run lacks is deleted. An edited file that the new run would
        overwrite is renamed. Return the new paths of the renamed files.
        """
        generated_files = set(index.file_checksums.items())
        generated_files.update((name, checksum) for name, checksum in index.pending_file_checksums)
        moved_paths = []
        for name in sorted({name for name, _ in generated_files}):
            path = self.path / name
            if not path.is_file() or ".." in Path(name).parts or Path(name).is_absolute():
                continue
            is_edited = (name, zlib.crc32(path.read_bytes())) not in generated_files
            if not is_edited and name not in new_file_names:
                path.unlink()
            elif is_edited and name in new_file_names:
                moved_paths.append(path.rename(_find_unused_backup_path(path)))
        return moved_paths

    def _write_file(self, name: str, data: bytes) -> None:
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)


@dataclass(frozen=True)
class DictionaryArtifact:
    """The run's dictionary: the text of `dictionary.tsv`, and the rows that the report shows."""

    tsv_text: str = field(metadata={"stored_as": "text"})
    rows: list[list[Any]] = field(metadata={"stored_as": "entries"})
    """Source, target, score and count. Format 2 adds the MWE class and, in the first
    MAX_ROWS_WITH_EXAMPLES rows, a source and a target example."""


def _add_pending_entries(previous_index: RunIndex, final_index: RunIndex) -> RunIndex:
    """Return `previous_index` extended with the artifacts and text files of `final_index`."""
    new_checksums = [[name, checksum] for name, checksum in final_index.file_checksums.items()]
    return replace(
        previous_index,
        artifact_names=sorted({*previous_index.artifact_names, *final_index.artifact_names}),
        pending_file_checksums=[*previous_index.pending_file_checksums, *new_checksums],
    )


def _find_unused_backup_path(path: Path) -> Path:
    """Return the first `STEM.edited-N.SUFFIX` for `path` that does not exist."""
    candidates = (path.with_suffix(f".edited-{number}{path.suffix}") for number in count(1))
    return next(candidate for candidate in candidates if not candidate.exists())


def _is_empty_directory(path: Path) -> bool:
    """Hidden entries are ignored: they may be a step cache, or a killed run's temporary files."""
    return path.is_dir() and all(entry.name.startswith(".") for entry in path.iterdir())
