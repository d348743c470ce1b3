"""The decoder's phrase tables and language models, without their weights."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smtmwe.kernels.arrays import Float32Array, Int32Array
from smtmwe.smt.decoder.features import FeatureLayout
from smtmwe.smt.lm.automaton import NgramAutomaton, compile_ngram_automaton
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.lm.word_classes import ClassLanguageModel
from smtmwe.smt.phrases.table import PhraseTable


@dataclass(frozen=True)
class CompiledLanguageModels:
    """A system's language models, compiled into one automaton that systems may share."""

    models: tuple[NgramModel | ClassLanguageModel, ...]
    automaton: NgramAutomaton

    @classmethod
    def from_models(cls, *models: NgramModel | ClassLanguageModel) -> CompiledLanguageModels:
        """Compile `models`. Their order is that of their features."""
        ngram_models = [
            model.ngram_model if isinstance(model, ClassLanguageModel) else model
            for model in models
        ]
        return cls(models, compile_ngram_automaton(ngram_models))

    def get_word_ids(self, words: list[str]) -> Int32Array:
        """Return the automaton's ids for `words`, of shape (word, model)."""
        word_ids = np.empty((len(words), len(self.models)), np.int32)
        for lm_index, model in enumerate(self.models):
            word_ids[:, lm_index] = list(map(model.get_word_id, words))
        return word_ids + self.automaton.word_id_offsets.astype(np.int32)


@dataclass(frozen=True)
class DecodingPath:
    """One of Moses' decoding paths. Any path may translate a span."""

    table: PhraseTable
    table_limit: int = field(default=20, metadata={"stored_as": "limit"})
    """Only this many of the best translations of a phrase are tried. 0 means all."""
    is_backoff: bool = field(default=False, metadata={"stored_as": "backoff"})
    """Whether the path is used only for single words that earlier paths cannot translate.

    That is the effect of a back-off value N in Moses: its table lookup skips spans longer than N
    and its option builder skips the others, so only the lookup of unknown words remains.
    """


@dataclass(frozen=True)
class DecoderModel:
    """The tables and language models that the decoder reads."""

    decoding_paths: tuple[DecodingPath, ...]
    language_models: CompiledLanguageModels
    reordering_table: PhraseTable | None = None
    """Provides the reordering scores of input options, synthetic phrases and copied words."""
    default_reordering_scores: Float32Array | float = 0.0
    """Their reordering scores if `reordering_table` lacks the pair."""

    @cached_property
    def feature_layout(self) -> FeatureLayout:
        score_counts = tuple(path.table.scores.shape[1] for path in self.decoding_paths)
        return FeatureLayout(len(self.language_models.models), score_counts)

    @property
    def max_source_length(self) -> int:
        """The number of tokens in the longest source phrase of any path."""
        return max(path.table.max_source_length for path in self.decoding_paths)
