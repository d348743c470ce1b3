"""Parsing the sections of a `moses.ini`, and rejecting what the embedded decoder cannot do."""

import math
from collections import Counter
from typing import NamedTuple

from smtmwe.errors import UserError
from smtmwe.smt.decoder.features import MAX_LANGUAGE_MODELS
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT
from smtmwe.storage.files import AnyPath, InputFile

DEFAULT_MAX_PHRASE_TOKENS = 20
"""Moses' default for `[max-phrase-length]`."""

PHRASE_TABLE_TYPE = "PhraseDictionaryMemory"
LANGUAGE_MODEL_TYPE = "KENLM"
REORDERING_TYPE = "LexicalReordering"
PENALTY_TYPES = ("UnknownWordPenalty", "WordPenalty", "PhrasePenalty", "Distortion")
"""The feature types that have no model file."""
_FEATURE_TYPES = (*PENALTY_TYPES, PHRASE_TABLE_TYPE, LANGUAGE_MODEL_TYPE, REORDERING_TYPE)
_MAX_FEATURE_COUNTS = {PHRASE_TABLE_TYPE: math.inf, LANGUAGE_MODEL_TYPE: MAX_LANGUAGE_MODELS}
"""Any other feature type may occur once."""

_UNRESTRICTED_ARGUMENTS = {
    *("name", "path", "num-features", "table-limit", "order"),
    *("lazyken", "load", "tuneable", "default-scores"),
}
_RESTRICTED_ARGUMENT_VALUES = {
    "factor": {"0"},
    "input-factor": {"0"},
    "output-factor": {"0"},
    "type": {
        f"{prefix}msd-bidirectional-fe{suffix}"
        for prefix in ("", "wbe-", "phrase-")
        for suffix in ("", "-allff")
    },
}

SEARCH_SECTIONS = (
    "distortion-limit",
    "cube-pruning-pop-limit",
    "beam-threshold",
    "xml-input",
    "stack",
)
_MODEL_SECTIONS = ("input-factors", "mapping", "decoding-graph-backoff", "feature", "weight")
_IGNORED_SECTIONS = ("threads", "verbose", "v", "search-algorithm", "max-phrase-length")
_SUPPORTED_SECTIONS = (*SEARCH_SECTIONS, *_MODEL_SECTIONS, *_IGNORED_SECTIONS)

_MAX_INTEGER_DIGITS = 6
_MAX_WEIGHT_MAGNITUDE = 1000


class IniLine(NamedTuple):
    """A line of a `moses.ini`, without its comment."""

    location: str
    """The file and the line number, for error messages."""
    fields: list[str]
    """The line, split at white space."""

    def create_error(self, message: str) -> UserError:
        """Return an error with `message` and the location of this line."""
        return UserError(f"{self.location}: {message}")

    def parse_integer(self, field: str) -> int:
        """Return `field`, a string from this line, as a non-negative integer."""
        if not (field.isascii() and field.isdigit() and len(field) <= _MAX_INTEGER_DIGITS):
            raise self.create_error(
                f"expected a non-negative integer of at most {_MAX_INTEGER_DIGITS} digits, "
                f"not {field!r}."
            )
        return int(field)

    def parse_weights(self, fields: list[str], expected_count: int) -> list[float]:
        """Return `fields`, strings from this line, as exactly `expected_count` numbers."""
        try:
            weights = [float(field) for field in fields]
        except ValueError:
            weights = []
        is_in_range = all(abs(weight) <= _MAX_WEIGHT_MAGNITUDE for weight in weights)
        if not weights or len(weights) != expected_count or not is_in_range:
            raise self.create_error(
                f"expected {expected_count} weight(s) between -{_MAX_WEIGHT_MAGNITUDE} and "
                f"{_MAX_WEIGHT_MAGNITUDE}."
            )
        return weights


class IniFeature(NamedTuple):
    """A line of `[feature]`, with its weights from `[weight]`."""

    line: IniLine
    feature_type: str
    """The class of the feature function in Moses, such as `KENLM`."""
    name: str
    arguments: dict[str, str]
    weights: list[float]


IniSections = dict[str, list[IniLine]]
"""The non-empty lines of each section, by the section's name."""


def read_ini_sections(path: AnyPath) -> IniSections:
    """Return the sections of the `moses.ini` at `path`. Raise `UserError` for unsupported ones."""
    sections: IniSections = {}
    section_lines: list[IniLine] | None = None
    for line_number, raw_line in enumerate(InputFile.from_path(path).read_lines(), 1):
        content, _, _comment = raw_line.partition("#")
        line = IniLine(f"{path}, line {line_number}", content.split())
        if not line.fields:
            continue
        if line.fields[0].startswith("["):
            section_name = "".join(line.fields).strip("[]")
            if section_name not in _SUPPORTED_SECTIONS:
                raise line.create_error(f"the section [{section_name}] is not supported.")
            section_lines = sections.setdefault(section_name, [])
        elif section_lines is None:
            raise line.create_error("expected a section, such as [feature].")
        else:
            section_lines.append(line)
    _validate_settings(sections)
    return sections


def _validate_settings(sections: IniSections) -> None:
    for line in sections.get("input-factors", []):
        if line.fields != ["0"]:
            raise line.create_error("factored models are not supported.")
    for line in sections.get("max-phrase-length", []):
        if line.parse_integer(line.fields[0]) < DEFAULT_MAX_PHRASE_TOKENS:
            raise line.create_error(
                f"a [max-phrase-length] below {DEFAULT_MAX_PHRASE_TOKENS} is not supported."
            )


def parse_ini_features(sections: IniSections, path: AnyPath) -> list[IniFeature]:
    """Return the features of `sections` in file order. `path` names the file in errors."""
    weight_lines = {line.fields[0].removesuffix("="): line for line in sections.get("weight", [])}
    features = []
    type_counts: Counter[str] = Counter()
    for line in sections.get("feature", []):
        feature_type = line.fields[0]
        if feature_type not in _FEATURE_TYPES:
            raise line.create_error(
                f"the feature {feature_type} is not supported. Use text tables and ARPA models."
            )
        arguments = _parse_feature_arguments(line)
        name = arguments.get("name", f"{feature_type}{type_counts[feature_type]}")
        type_counts[feature_type] += 1
        max_count = _MAX_FEATURE_COUNTS.get(feature_type, 1)
        if type_counts[feature_type] > max_count:
            raise line.create_error(
                f"{type_counts[feature_type]} {feature_type} features are not supported; "
                f"the limit is {max_count}."
            )
        weight_count = _get_weight_count(line, feature_type, arguments)
        if weight_line := weight_lines.get(name):
            weights = weight_line.parse_weights(weight_line.fields[1:], weight_count)
        elif feature_type == "UnknownWordPenalty":
            weights = [1.0]
        else:
            raise line.create_error(f"{name} has no line in [weight].")
        features.append(IniFeature(line, feature_type, name, arguments, weights))
    if not type_counts[PHRASE_TABLE_TYPE]:
        raise UserError(f"{path} has no {PHRASE_TABLE_TYPE} in [feature]. Is it a moses.ini?")
    return features


def _parse_feature_arguments(line: IniLine) -> dict[str, str]:
    """Return the `key=value` arguments of a `line` of `[feature]`."""
    feature_type, *argument_fields = line.fields
    arguments = {}
    for field in argument_fields:
        key, _, value = field.partition("=")
        arguments[key] = value
    for key, value in arguments.items():
        if key in _UNRESTRICTED_ARGUMENTS:
            continue
        if value not in _RESTRICTED_ARGUMENT_VALUES.get(key, ()):
            raise line.create_error(f"{feature_type} with {key}={value} is not supported.")
    return arguments


def _get_weight_count(line: IniLine, feature_type: str, arguments: dict[str, str]) -> int:
    if feature_type != PHRASE_TABLE_TYPE:
        return REORDERING_SCORE_COUNT if feature_type == REORDERING_TYPE else 1
    if "num-features" not in arguments:
        raise line.create_error(f"{feature_type} needs a num-features= argument.")
    return line.parse_integer(arguments["num-features"])


def parse_decoding_graphs(
    sections: IniSections, table_features: list[IniFeature], path: AnyPath
) -> list[list[IniFeature]]:
    """Return the tables of each decoding path in the `[mapping]` of `sections`.

    The mapping refers to `table_features` by index. `path` names the file in errors.
    """
    syntax_message = f"expected `PATH T TABLE`, with a table below {len(table_features)}."
    graphs_by_index: dict[int, list[IniFeature]] = {}
    for line in sections.get("mapping", []):
        fields = ["0", *line.fields]  # The index of the decoding path is optional.
        if len(fields) < 3:
            raise line.create_error(syntax_message)
        graph_field, step_type, table_field = fields[-3:]
        if step_type != "T":
            raise line.create_error(syntax_message)
        table_index = line.parse_integer(table_field)
        if table_index >= len(table_features):
            raise line.create_error(syntax_message)
        graph_index = line.parse_integer(graph_field)
        graphs_by_index.setdefault(graph_index, []).append(table_features[table_index])
    if not graphs_by_index:
        raise UserError(f"{path} has no [mapping]. Add one, with the line `0 T 0`.")
    table_names = [table.name for graph in graphs_by_index.values() for table in graph]
    if len(set(table_names)) < len(table_names):
        raise UserError(f"{path}: a table may occur only once in [mapping].")
    return [graphs_by_index[graph_index] for graph_index in sorted(graphs_by_index)]
