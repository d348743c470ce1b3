"""Reading and writing the options of `smtmwe run` as YAML."""

import os
from pathlib import Path
from typing import Any

import yaml

from smtmwe.corpus import opus
from smtmwe.errors import UserError
from smtmwe.experiment.neural_options import BUILTIN_MODEL_NAMES
from smtmwe.experiment.option_metadata import PathKind
from smtmwe.experiment.option_validation import reject_unused_options
from smtmwe.experiment.options import (
    DEFAULT_DICTIONARY_THRESHOLD,
    DEFAULT_LARGE_DICTIONARY_THRESHOLD,
    RunOptions,
)
from smtmwe.storage.files import AnyPath, InputFile

_OPTION_METADATA = RunOptions.get_option_metadata()
_CORPUS_OPTIONS = {"data", "train"}
"""Overriding either of these discards the file's values for both."""
_EXPERIMENT_SELECTION_OPTIONS = {"strategy", "engine", "dev", "test", *_CORPUS_OPTIONS}
"""One file may serve several experiments. Overriding one of these selects among them."""
_FORMAT_1_UNSET_VALUES = {
    "threshold": str(DEFAULT_DICTIONARY_THRESHOLD),
    "large_threshold": str(DEFAULT_LARGE_DICTIONARY_THRESHOLD),
}
"""In the `config.yaml` of a format 1 run, these values mean that the option is not set."""
_INDEX_HEADER_BYTES = 20
"""The format version is within this many bytes of the start of `index.json`."""


def read_config(path: AnyPath | None, overrides: dict[str, Any]) -> RunOptions:
    """Return the validated options from the YAML file at `path`, if any, and from `overrides`.

    `overrides` maps option names to values, and takes precedence. Relative paths in the file are
    resolved against the file's directory. Raises `UserError` for an invalid or unused option.
    """
    if not path:
        options = RunOptions.from_values(overrides)
        reject_unused_options(options, overrides)
        return options

    file_values, locations = _read_file_values(path)
    if _CORPUS_OPTIONS & overrides.keys():
        file_values = _remove_corpus_options(file_values, path)
    is_format_1 = _is_format_1_config(Path(path))
    if is_format_1:
        file_values = {
            name: value
            for name, value in file_values.items()
            if value != _FORMAT_1_UNSET_VALUES.get(name)
        }
    locations = {name: location for name, location in locations.items() if name not in overrides}
    options = RunOptions.from_values(file_values | overrides, locations)

    allows_unused_file_values = is_format_1 or _EXPERIMENT_SELECTION_OPTIONS & overrides.keys()
    checked_names = overrides if allows_unused_file_values else options.model_fields_set
    reject_unused_options(options, checked_names)
    return options


def format_config(options: RunOptions) -> str:
    """Return YAML that repeats the run: all `options` that affect results, with absolute paths."""
    names = {name for name, metadata in _OPTION_METADATA.items() if metadata.affects_results}
    values = resolve_option_paths(options).model_dump(mode="json", include=names)
    values_by_key = {name.replace("_", "-"): value for name, value in values.items()}
    return yaml.safe_dump(values_by_key, allow_unicode=True)


def resolve_option_paths(options: RunOptions) -> RunOptions:
    """Return a copy of `options` with every path resolved against the working directory."""
    values = options.model_dump(mode="json", exclude_unset=True)
    for name, value in values.items():
        if isinstance(value, list):
            values[name] = [_resolve_path(name, element, Path.cwd()) for element in value]
        else:
            values[name] = _resolve_path(name, value, Path.cwd())
    return RunOptions.from_values(values)


def _read_file_values(path: AnyPath) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the file's non-null values, and the location of each key, both by option name."""
    values: dict[str, Any] = {}
    locations: dict[str, str] = {}
    for key_node, value_node in _parse_yaml_mapping(path):
        name = str(key_node.value).replace("-", "_")
        location = f"{path}, line {key_node.start_mark.line + 1}: {key_node.value}"
        if name in locations:
            raise UserError(
                f"{location} is a duplicate key. Keep one, and write several values as a list."
            )
        locations[name] = location
        is_list = isinstance(value_node, yaml.SequenceNode)
        element_nodes = value_node.value if is_list else [value_node]
        if not all(isinstance(node, yaml.ScalarNode) for node in element_nodes):
            raise UserError(f"{location} must be one value or a list of values.")
        # Scalars stay strings until the option model converts them, so `no` can mean Norwegian.
        scalars = [node.value for node in element_nodes if not node.tag.endswith(":null")]
        scalars = [_resolve_path(name, scalar, Path(path).parent) for scalar in scalars]
        if scalars:
            values[name] = scalars if is_list else scalars[0]
    return values, locations


def _parse_yaml_mapping(path: AnyPath) -> list[tuple[yaml.Node, yaml.Node]]:
    """Return the key and value nodes of the file's top-level mapping."""
    try:
        root = yaml.compose(InputFile.from_path(path).read_text(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{path}, line {line_number}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError, RecursionError:
        raise UserError(f"{path} is not valid YAML. Write one `option: value` per line.") from None
    if root is None:
        return []
    if not isinstance(root, yaml.MappingNode):
        raise UserError(f"{path}, line 1: expected one `option: value` per line.")
    return list(root.value)


def _remove_corpus_options(file_values: dict[str, Any], path: AnyPath) -> dict[str, Any]:
    """Return `file_values` without the corpus, unless the file is in a run directory."""
    is_in_run_directory = Path(path).with_name("index.json").is_file()
    if is_in_run_directory and _CORPUS_OPTIONS & file_values.keys():
        raise UserError(
            f"{path} belongs to a run, and a new corpus would replace its memory. "
            "Use `smtmwe add`, or list all the corpus files in a copy of the configuration."
        )
    return {name: value for name, value in file_values.items() if name not in _CORPUS_OPTIONS}


def _is_format_1_config(path: Path) -> bool:
    """Return whether `path` is the `config.yaml` of a run directory in format 1."""
    index_path = path.with_name("index.json")
    return (
        path.name == "config.yaml"
        and index_path.is_file()
        and b'"format": 1,' in index_path.read_bytes()[:_INDEX_HEADER_BYTES]
    )


def _resolve_path(name: str, value: Any, base_directory: Path) -> Any:
    """Resolve `value` of option `name` against `base_directory`, if it is a path."""
    metadata = _OPTION_METADATA.get(name)  # An unknown name is rejected later, by the model.
    if metadata is None or metadata.path_kind is PathKind.NOT_A_PATH or not isinstance(value, str):
        return value
    if metadata.path_kind is PathKind.PATH_OR_OPUS_NAME and value.startswith(opus.OPUS_PREFIX):
        return value
    path = base_directory / os.path.expanduser(value)  # noqa: PTH111 (Path.expanduser can raise)
    if metadata.path_kind is PathKind.PATH_OR_NAME:
        is_name = value in BUILTIN_MODEL_NAMES or not path.exists()
        return value if is_name else str(path)
    return str(path)
