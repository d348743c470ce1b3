"""Loading the phrase-based model that a `moses.ini` describes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np

from smtmwe.kernels.arrays import Float32Array, Float64Array
from smtmwe.moses.formats.arpa import read_arpa
from smtmwe.moses.formats.ini_parser import (
    LANGUAGE_MODEL_TYPE,
    PENALTY_TYPES,
    PHRASE_TABLE_TYPE,
    REORDERING_TYPE,
    IniFeature,
    parse_decoding_graphs,
    parse_ini_features,
    read_ini_sections,
)
from smtmwe.moses.formats.phrase_tables import read_phrase_table, read_reordering_table
from smtmwe.smt.decoder.features import FIRST_LM_FEATURE, UNKNOWN_WORD_FEATURE, FeatureLayout
from smtmwe.smt.decoder.model import CompiledLanguageModels, DecoderModel, DecodingPath
from smtmwe.smt.decoder.option_pruning import prune_options
from smtmwe.smt.decoder.translation_options import collect_all_table_options
from smtmwe.smt.phrases.merging import copy_reordering_scores, intersect_tables
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT, PhraseTable, to_log_scores
from smtmwe.storage.files import AnyPath, InputFile

_DEFAULT_TABLE_LIMIT = 20
_NO_TABLE_LIMIT = 0


@dataclass(frozen=True)
class MosesModel:
    """The model that a `moses.ini` describes, with its weights."""

    model: DecoderModel
    weights: Float64Array
    feature_columns: dict[str, slice]
    """The columns of each feature in `weights`, by the feature's name in the file."""


class MosesIni:
    """A parsed and validated `moses.ini`.

    Only `load_model` and `compute_checksums` read the large files that it names.
    """

    def __init__(self, path: AnyPath) -> None:
        """Parse the file at `path`. Raise `UserError` if it is malformed or unsupported."""
        self.path = Path(path)
        self.sections = read_ini_sections(path)
        self.features = parse_ini_features(self.sections, self.path)
        self.decoding_graphs = parse_decoding_graphs(
            self.sections, self._get_features(PHRASE_TABLE_TYPE), self.path
        )

    def get_setting[T](self, section_name: str, value_type: Callable[[str], T]) -> T | None:
        """Return the value of `section_name` as `value_type`, or None if the file sets none.

        `section_name` is one of `ini_parser.SEARCH_SECTIONS`.
        """
        lines = self.sections.get(section_name)
        if not lines:
            return None
        value = lines[0].fields[0]
        try:
            return value_type(value)
        except ValueError:
            message = f"[{section_name}] must be a number, not {value!r}."
            raise lines[0].create_error(message) from None

    def load_model(self) -> MosesModel:
        """Read the tables and language models, and return them with the weights."""
        ngram_models = [
            read_arpa(self._resolve_file_path(feature))
            for feature in self._get_features(LANGUAGE_MODEL_TYPE)
        ]
        language_models = CompiledLanguageModels.from_models(*ngram_models)
        reordering_table = self._load_reordering_table()
        default_reordering_scores = self.get_default_reordering_scores()
        backoff_graph_indices = self._parse_backoff_graph_indices()
        decoding_paths = []
        for graph_index, graph in enumerate(self.decoding_graphs):
            decoding_path = self._load_decoding_path(graph, language_models)
            table = decoding_path.table
            if reordering_table is not None:
                table = copy_reordering_scores(table, reordering_table, default_reordering_scores)
            is_backoff = graph_index in backoff_graph_indices
            decoding_paths.append(replace(decoding_path, table=table, is_backoff=is_backoff))
        model = DecoderModel(
            tuple(decoding_paths), language_models, reordering_table, default_reordering_scores
        )
        weights, feature_columns = self.get_weights_and_columns()
        return MosesModel(model, weights, feature_columns)

    def get_weights_and_columns(self) -> tuple[Float64Array, dict[str, slice]]:
        """Return the weights in the order of `FeatureLayout`, and each feature's columns."""
        table_features = [feature for graph in self.decoding_graphs for feature in graph]
        return self._build_weight_vector(table_features)

    def get_default_reordering_scores(self) -> Float32Array:
        """Return the log scores of a pair that the reordering table lacks; zeros by default."""
        for feature in self._get_features(REORDERING_TYPE):
            if default_scores := feature.arguments.get("default-scores"):
                fields = default_scores.split(",")
                probabilities = feature.line.parse_weights(fields, REORDERING_SCORE_COUNT)
                return to_log_scores(np.abs(probabilities))
        return np.zeros(REORDERING_SCORE_COUNT, np.float32)

    def compute_checksums(self) -> str:
        """Return a string that changes whenever this file, or a file that it names, changes."""
        model_paths = [
            self._resolve_file_path(feature)
            for feature in self.features
            if feature.feature_type not in PENALTY_TYPES
        ]
        return " ".join(InputFile.from_path(path).digest for path in [self.path, *model_paths])

    def _get_features(self, *feature_types: str) -> list[IniFeature]:
        return [feature for feature in self.features if feature.feature_type in feature_types]

    def _resolve_file_path(self, feature: IniFeature) -> Path:
        """Return the model file of `feature`. A relative path starts from the `moses.ini`."""
        if "path" not in feature.arguments:
            raise feature.line.create_error(f"{feature.name} needs a path= argument.")
        path = self.path.parent / feature.arguments["path"]
        compressed_path = Path(f"{path}.gz")  # Moses also tries this suffix.
        if not path.exists() and compressed_path.exists():
            return compressed_path
        return path

    def _parse_backoff_graph_indices(self) -> set[int]:
        """Return the decoding paths whose value in `[decoding-graph-backoff]` is above 0."""
        backoff_values = [
            line.parse_integer(field)
            for line in self.sections.get("decoding-graph-backoff", [])
            for field in line.fields
        ]
        return {graph_index for graph_index, value in enumerate(backoff_values) if value > 0}

    def _load_reordering_table(self) -> PhraseTable | None:
        features = self._get_features(REORDERING_TYPE)
        return read_reordering_table(self._resolve_file_path(features[0])) if features else None

    def _load_decoding_path(
        self, graph: list[IniFeature], language_models: CompiledLanguageModels
    ) -> DecodingPath:
        """Load the tables of `graph`. Several become one, with the pairs that all of them have."""
        single_table_paths = [self._load_phrase_table(feature) for feature in graph]
        if len(single_table_paths) == 1:
            return single_table_paths[0]
        # Moses prunes each table to its limit before it intersects them.
        pruned_tables = []
        for feature, decoding_path in zip(graph, single_table_paths, strict=True):
            options = collect_all_table_options(DecoderModel((decoding_path,), language_models), 0)
            weights, _ = self._build_weight_vector([feature])
            # The last record is a sentinel.
            retained_rows = prune_options(options, weights).records["option"][:-1]
            pruned_tables.append(decoding_path.table.select_rows(np.sort(retained_rows)))
        return DecodingPath(reduce(intersect_tables, pruned_tables), table_limit=_NO_TABLE_LIMIT)

    def _load_phrase_table(self, feature: IniFeature) -> DecodingPath:
        table_limit = _DEFAULT_TABLE_LIMIT
        if "table-limit" in feature.arguments:
            table_limit = feature.line.parse_integer(feature.arguments["table-limit"])
        table = read_phrase_table(self._resolve_file_path(feature), len(feature.weights))
        return DecodingPath(table, table_limit)

    def _build_weight_vector(
        self, table_features: list[IniFeature]
    ) -> tuple[Float64Array, dict[str, slice]]:
        """Return the weights and feature columns of a model whose tables are `table_features`."""
        language_model_features = self._get_features(LANGUAGE_MODEL_TYPE)
        table_score_counts = tuple(len(feature.weights) for feature in table_features)
        layout = FeatureLayout(len(language_model_features), table_score_counts)
        columns_by_default_name = layout.get_feature_columns()
        features_with_columns = [
            (feature, columns_by_default_name[f"{feature.feature_type}0"])
            for feature in self._get_features(*PENALTY_TYPES, REORDERING_TYPE)
        ]
        for column, feature in enumerate(language_model_features, FIRST_LM_FEATURE):
            features_with_columns.append((feature, slice(column, column + 1)))
        for table_index, feature in enumerate(table_features):
            features_with_columns.append((feature, layout.get_table_columns(table_index)))
        weights = np.zeros(layout.feature_count)
        weights[UNKNOWN_WORD_FEATURE] = 1  # The default, if the file has no such feature.
        for feature, columns in features_with_columns:
            weights[columns] = feature.weights
        return weights, {feature.name: columns for feature, columns in features_with_columns}
