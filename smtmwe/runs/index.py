"""`index.json`, which lists the contents of a run directory.

An artifact is a stored value, such as a phrase table. Its name is that of its directory in `parts`.
"""

import json
import re
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any, cast

from smtmwe.errors import UserError
from smtmwe.storage import archive
from smtmwe.system_spec import SystemType

RUN_FORMAT_VERSION = 3
"""Format 3 adds optional keys to the corpus models, so format 2 needs no migration."""
_EARLIER_FORMAT_VERSIONS = (1, 2)
_FORMAT_1_TERM_MODE_INDEX = 3
_FORMAT_1_SYSTEM_TYPES_BY_ROLE = {
    "tables": SystemType.PHRASE_BASED,
    "imported": SystemType.IMPORTED,
    "neural": SystemType.NEURAL,
}


@dataclass(frozen=True)
class StoredSystem:
    """A translation system of the run: its type, and the artifacts that it is loaded from."""

    system_type: SystemType = field(metadata={"stored_as": "kind"})
    artifact_names_by_role: dict[str, list[str]] = field(metadata={"stored_as": "parts"})
    """A role, such as `tables` or `lms`, says what the system uses the artifacts for."""


@dataclass(frozen=True)
class StoredRunDetails:
    """The stored fields of `RunDetails`, which the report shows with the scores."""

    engine_names: dict[str, str] = field(metadata={"stored_as": "engines"})
    notes: list[str]
    config_yaml: str = field(metadata={"stored_as": "config"})
    stage_seconds: dict[str, float] = field(metadata={"stored_as": "seconds"})


@dataclass(frozen=True)
class RunManifest:
    """The systems, settings and artifacts of a finished run."""

    text_processor_artifacts: list[str] = field(metadata={"stored_as": "languages"})
    systems: dict[str, StoredSystem]
    default_system_name: str = field(metadata={"stored_as": "default"})
    """The system with the best score on the dev set."""
    glossary_rows: list[list[Any]] = field(metadata={"stored_as": "glossary"})
    """The fields of each `Term`. The mode is None unless the glossary entry specifies one."""
    glossary_mode: str
    beam_size: int = field(metadata={"stored_as": "beam"})
    classifier_artifact: str | None = field(metadata={"stored_as": "classifier"})
    classifier_idioms: list[str] = field(metadata={"stored_as": "idioms"})
    """The expressions whose uses the idiomaticity classifier classifies."""
    comparison_artifacts: list[str] = field(metadata={"stored_as": "comparisons"})
    results_artifact: str = field(metadata={"stored_as": "findings"})
    dictionary_artifact: str | None = field(metadata={"stored_as": "dictionary"})
    details: StoredRunDetails
    corpus_models_artifact: str | None = field(default=None, metadata={"stored_as": "knowledge"})
    """The `CorpusModels` that all systems share. None in format 1."""
    memory_artifact: str | None = field(default=None, metadata={"stored_as": "memory"})
    """The `MemoryIndex` of the training pairs, including any held-out split. None in format 1."""


@dataclass(frozen=True)
class RunIndex:
    """The content of `index.json`."""

    file_checksums: dict[str, int] = field(default_factory=dict, metadata={"stored_as": "texts"})
    """The CRC-32 of each generated text file, by which a user's edits are detected."""
    artifact_names: list[str] = field(default_factory=list, metadata={"stored_as": "parts"})
    manifest: RunManifest | None = field(default=None, metadata={"stored_as": "contents"})
    """None until the first run into the directory has finished."""
    pending_file_checksums: list[list[Any]] = field(
        default_factory=list, metadata={"stored_as": "claimed"}
    )
    """The name and checksum of each text file that an unfinished write may have left."""

    @classmethod
    def from_file(cls, path: Path) -> RunIndex | None:
        """Return the index at `path`, in any released format.

        Return None if the file is missing or is not an smtmwe index. A damaged index, or one in an
        unsupported format, raises `UserError`.
        """
        try:
            stored = json.loads(path.read_bytes())
        except OSError, ValueError:
            return None
        if not (isinstance(stored, dict) and stored.pop("smtmwe", None)):
            return None
        version = stored.pop("format", None)
        if version not in _EARLIER_FORMAT_VERSIONS:
            archive.check_format_version(version, RUN_FORMAT_VERSION, path.parent)
        try:
            if version == 1 and "contents" in stored:
                stored["contents"] = _migrate_format_1_manifest(stored["contents"])
            return cast(RunIndex, archive.decode_json_value(cls, stored, path.parent))
        except LookupError, TypeError, ValueError, AttributeError:
            raise create_damaged_index_error(path) from None

    def to_json_bytes(self) -> bytes:
        """Return the content of `index.json`, in the current format."""
        stored = {"format": RUN_FORMAT_VERSION, "smtmwe": True, **archive.to_stored_dict(self)}
        return json.dumps(stored, indent=1, ensure_ascii=False, default=_to_json_value).encode()


def create_damaged_index_error(index_path: Path) -> UserError:
    """Return the error for an index at `index_path` whose content is invalid."""
    return UserError(f"{index_path} is damaged. Restore it, or run again into another directory.")


def _to_json_value(value: Any) -> Any:
    """Convert an enum member or a dataclass, which `json` cannot serialize."""
    return value.value if isinstance(value, Enum) else archive.to_stored_dict(value)


def _migrate_format_1_manifest(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the `stored` JSON of a format 1 manifest, converted to format 2.

    In format 1, a system's artifact roles imply its type, every term has the run's mode filled in,
    and a classifier with no list of idioms classifies the glossary's multiword terms.
    """
    config_yaml = stored["details"]["config"]
    mode_match = re.search(r"^glossary-mode: (\w+)", config_yaml, re.MULTILINE)
    default_mode = mode_match[1] if mode_match else "prefer"
    defaults: dict[str, Any] = {
        "beam": 5,
        "classifier": None,
        "idioms": [],
        "glossary_mode": default_mode,
    }
    migrated = defaults | stored
    if stored.get("classifier") and not stored.get("idioms"):
        migrated["idioms"] = [source for source, *_ in stored["glossary"] if " " in source]
    migrated["systems"] = {
        name: _migrate_format_1_system(artifacts_by_role)
        for name, artifacts_by_role in stored["systems"].items()
    }
    migrated["glossary"] = [_migrate_format_1_term(row, default_mode) for row in stored["glossary"]]
    return migrated


def _migrate_format_1_system(artifacts_by_role: dict[str, list[str]]) -> dict[str, Any]:
    identifying_role = (_FORMAT_1_SYSTEM_TYPES_BY_ROLE.keys() & artifacts_by_role).pop()
    system_type = _FORMAT_1_SYSTEM_TYPES_BY_ROLE[identifying_role]
    return {"kind": system_type.value, "parts": artifacts_by_role}


def _migrate_format_1_term(row: list[Any], default_mode: str) -> list[Any]:
    """Return the glossary `row` with its mode cleared if that is the run's `default_mode`."""
    mode = row[_FORMAT_1_TERM_MODE_INDEX]
    return [*row[:_FORMAT_1_TERM_MODE_INDEX], None if mode == default_mode else mode]
