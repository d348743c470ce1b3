"""The order of the features in a weight vector, and their default weights."""

from dataclasses import dataclass

import numpy as np

from smtmwe.kernels.arrays import Float64Array
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT, STANDARD_SCORE_COUNT

(
    UNKNOWN_WORD_FEATURE,
    WORD_PENALTY_FEATURE,
    PHRASE_PENALTY_FEATURE,
    DISTORTION_FEATURE,
    FIRST_REORDERING_FEATURE,
) = range(5)
FIRST_LM_FEATURE = FIRST_REORDERING_FEATURE + REORDERING_SCORE_COUNT
MAX_LANGUAGE_MODELS = 4


@dataclass(frozen=True)
class FeatureLayout:
    """The fixed features above, then one for each language model, then each table's scores."""

    language_model_count: int
    table_score_counts: tuple[int, ...]
    """The number of score columns of each decoding path's table."""

    @property
    def feature_count(self) -> int:
        return FIRST_LM_FEATURE + self.language_model_count + sum(self.table_score_counts)

    def get_table_columns(self, table_index: int) -> slice:
        """Return the features that hold the scores of the table `table_index`."""
        preceding_score_count = sum(self.table_score_counts[:table_index])
        start = FIRST_LM_FEATURE + self.language_model_count + preceding_score_count
        return slice(start, start + self.table_score_counts[table_index])

    def get_feature_columns(self) -> dict[str, slice]:
        """Return each feature function's columns, under its default name in Moses."""
        scalar_features = {
            "UnknownWordPenalty0": UNKNOWN_WORD_FEATURE,
            "WordPenalty0": WORD_PENALTY_FEATURE,
            "PhrasePenalty0": PHRASE_PENALTY_FEATURE,
            "Distortion0": DISTORTION_FEATURE,
        }
        for lm_index in range(self.language_model_count):
            scalar_features[f"LM{lm_index}"] = FIRST_LM_FEATURE + lm_index
        columns = {"LexicalReordering0": slice(FIRST_REORDERING_FEATURE, FIRST_LM_FEATURE)}
        for name, column in scalar_features.items():
            columns[name] = slice(column, column + 1)
        for table_index in range(len(self.table_score_counts)):
            columns[f"TranslationModel{table_index}"] = self.get_table_columns(table_index)
        return columns

    def create_default_weights(self) -> Float64Array:
        """Return the initial weights that Moses' `train-model.perl` writes.

        A table's scores after the fourth start at 0. Each additional language model takes some
        weight from the first.
        """
        weights = np.zeros(self.feature_count)
        weights[UNKNOWN_WORD_FEATURE] = 1
        weights[WORD_PENALTY_FEATURE] = -1
        weights[PHRASE_PENALTY_FEATURE] = 0.2
        weights[DISTORTION_FEATURE] = 0.3
        weights[FIRST_REORDERING_FEATURE:FIRST_LM_FEATURE] = 0.3
        lm_weights = weights[FIRST_LM_FEATURE : FIRST_LM_FEATURE + self.language_model_count]
        lm_weights[:1] = 0.5 - 0.08 * (self.language_model_count - 1)
        lm_weights[1:] = 0.1
        for table_index in range(len(self.table_score_counts)):
            weights[self.get_table_columns(table_index)][:STANDARD_SCORE_COUNT] = 0.2
        return weights
