"""The interface between strategies and engines.

A strategy returns a `SystemSpec`. An `Engine` turns that and the run's `TrainingData` into a
`PlannedSystem`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Protocol

from smtmwe.corpus.sources import RawCorpus
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.terms.inflection.lemma_table import LemmaPhraseTable
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import Translator
from smtmwe.workflow.steps import Step


@dataclass(frozen=True)
class CorpusTable:
    """A phrase table that is trained on sentence pairs."""

    corpus: Step[Bitext]
    merger: Step[BilingualMerger] | None = None
    """If set, the table is trained with MWEs merged, and its phrases are then split into words."""


@dataclass(frozen=True)
class DictionaryTable:
    """A phrase table whose pairs are the entries of a dictionary."""

    dictionary: Step[MweDictionary]


@dataclass(frozen=True)
class MweEvidence:
    """The MWE resources of a `MultiAlignmentTable`."""

    dictionary: Step[MweDictionary]
    collocations: tuple[Step[TokenizedCorpus], Step[TokenizedCorpus]]
    """Those of the source language, and those of the target language."""
    merger: Step[BilingualMerger]


@dataclass(frozen=True)
class MultiAlignmentTable:
    """A phrase table from several alignments, with smoothed scores and in-domain scores."""

    corpus: Step[Bitext]
    mwe_evidence: MweEvidence | None
    """Adds an alignment of the text with MWEs merged, and scores that mark MWEs."""


class TuningOptimizer(Enum):
    """The algorithm that tunes the feature weights on dev."""

    MERT = "mert"
    MIRA = "mira"


class TableCombination(Enum):
    """How the decoder combines two phrase tables."""

    EITHER = "either"
    """Any table may translate a phrase, and only that one scores it."""
    BOTH = "both"
    """Every table scores every pair; one that lacks it gives a floor score."""
    FILL_UP = "fill-up"
    """The second table's new pairs are added to the first. A feature marks all of its pairs."""


@dataclass(frozen=True)
class SystemSpec:
    """How to build a system, as plain data: which tables to train, and how they combine."""

    tables: tuple[CorpusTable | MultiAlignmentTable | DictionaryTable, ...]
    table_combination: TableCombination = TableCombination.EITHER
    merger: Step[BilingualMerger] | None = None
    """If set, the whole system, language model included, works on text with MWEs merged."""
    word_class_counts: tuple[int, ...] = ()
    """Each count adds a language model over that many word classes."""
    domain_lm_corpus: Step[Bitext] | None = None
    """Adds a language model, trained on those of these pairs whose source resembles dev."""
    optimizer: TuningOptimizer = TuningOptimizer.MERT
    lemma_table: Step[LemmaPhraseTable] | None = None
    """Adds a table that is generated for each input by inflecting these lemma phrases."""
    is_engine_combination: bool = False
    """Whether a network also translates, and a reranker selects among both engines' hypotheses."""

    @property
    def is_single_corpus_table(self) -> bool:
        """Whether it has one plain `CorpusTable`, and no other setting except `merger`."""
        table = self.tables[0]
        is_plain_table = isinstance(table, CorpusTable) and not table.merger
        return is_plain_table and self == SystemSpec((table,), merger=self.merger)

    def is_baseline(self, training_data: TrainingData) -> bool:
        """Return whether this is the spec of the baseline for `training_data`."""
        return self == SystemSpec((CorpusTable(training_data.train_corpus),))


@dataclass(frozen=True)
class TrainingData:
    """The data that all systems of a run share, whatever their specs."""

    target_text: Step[TokenizedCorpus]
    """The training text of the main language model. No system spec can add to it."""
    dev_corpus: Step[Bitext]
    raw_dev_corpus: Step[RawCorpus]
    train_corpus: Step[Bitext]
    term_modes: frozenset[str] = frozenset()
    """The modes of the glossary's entries."""
    has_idiomaticity_classifier: bool = False
    """Whether a classifier keeps the literal uses of idioms from being merged."""


class SystemType(Enum):
    """Which artifacts a system has, and so how it is loaded. The values are stored."""

    PHRASE_BASED = "phrases"
    IMPORTED = "imported"
    """A Moses model that the user supplied."""
    NEURAL = "network"
    GUIDED = "guided"
    """A phrase-based system and a network."""


@dataclass(frozen=True)
class PlannedSystem:
    """One tuning run of one system spec, as steps that have not run yet."""

    translator: Step[Translator]
    system_type: SystemType | None = None
    """None for a system that a run directory cannot store, such as a model on a server."""
    artifacts: Mapping[str, Sequence[Step[Any]]] = field(default_factory=dict)
    """The cached steps whose results a run directory must store, by role."""
    tuning_step: Step[Any] | None = None
    """The step that must decode dev, which takes much memory."""
    dev_bleu_curve: Step[list[float]] | None = None
    """Dev BLEU at successive stages of tuning or training."""
    tokenized_dev_bleu: Step[float] | None = None
    """Dev BLEU on preprocessed tokens with the final weights, if tuning has measured it."""
    neural_model: Step[Any] | None = None
    """The model to fine-tune, if there is one."""
    validation_history: Step[list[dict[str, float]]] | None = None
    """The losses and dev BLEU at each validation during a network's training."""


class Engine(Protocol):
    """Builds translators: with the embedded decoder, with Moses, or with a network."""

    @property
    def name(self) -> str:
        """Its name in `--engine` and in the report."""

    @property
    def is_phrase_based(self) -> bool:
        """Whether its systems are phrase tables with tuned weights."""

    @property
    def is_trainable(self) -> bool:
        """Whether its systems depend on the training text and the seed."""

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the steps that build `system_spec` from `training_data`.

        `seed` is the experiment's seed and the index of the tuning run. Raise `UserError` if the
        engine does not support `system_spec`.
        """
