"""The embedded engine, which plans the steps from a `SystemSpec` to a tuned translator."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Float64Array
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.smt.decoder.batch_decoding import SearchConfig
from smtmwe.smt.decoder.features import MAX_LANGUAGE_MODELS
from smtmwe.smt.decoder.model import CompiledLanguageModels, DecoderModel, DecodingPath
from smtmwe.smt.domain_weighting import select_in_domain_sentences
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.lm.word_classes import ClassLanguageModel, train_class_language_model
from smtmwe.smt.phrases.extraction import train_phrase_table
from smtmwe.smt.phrases.merging import compute_average_reordering_scores
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.smt.table_steps import plan_domain_weights, plan_phrase_tables
from smtmwe.smt.translator import PhraseBasedSystem, PhraseBasedTranslator, SystemConfig
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.storage import archive
from smtmwe.system_spec import PlannedSystem, SystemSpec, SystemType, TrainingData, TuningOptimizer
from smtmwe.terms.inflection.lemma_table import LEMMA_FEATURE_COUNT, LemmaPhraseTable
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import Translator
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step

_MAX_DOMAIN_LM_ORDER = 4
_LEMMA_TABLE_LIMIT = 10
"""The maximum number of inflected translations that the decoder tries for one source span."""
_ARTIFACT_TYPES_BY_ROLE = {
    "tables": PhraseTable,
    "lms": NgramModel,
    "class_lms": ClassLanguageModel,
    "joining": BilingualMerger,
    "lemmas": LemmaPhraseTable,
    "setup": SystemConfig,
    "tuning": TuningResult,
}
"""The roles are stored in a run's index."""


@dataclass(frozen=True)
class EmbeddedEngine:
    """The built-in phrase-based engine.

    `MosesEngine` overrides the methods from `plan_phrase_table` to `plan_translator`.
    """

    lm_order: int = 5
    search_config: SearchConfig = field(default_factory=SearchConfig)
    is_pruning_enabled: bool = True
    """Whether to prune phrase tables and language models, and to quantize their scores."""
    name = "embedded"
    is_phrase_based = True
    is_trainable = True

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the steps that train `system_spec` on `training_data` and tune it with `seed`."""
        tables, table_names = plan_phrase_tables(
            system_spec, training_data.dev_corpus, self.plan_phrase_table, self.is_pruning_enabled
        )
        word_lms, class_lms = self._plan_language_models(system_spec, training_data)
        compiled_lms = create_uncached_step(
            CompiledLanguageModels.from_models, *word_lms, *class_lms
        )
        config = self._plan_system_config(system_spec, table_names)
        system = create_uncached_step(
            _assemble_system,
            tables,
            compiled_lms,
            system_spec.merger,
            config,
            system_spec.lemma_table,
        )
        tuning = self.plan_tuning(system, training_data.dev_corpus, seed, system_spec.optimizer)

        artifacts: dict[str, Sequence[Step[Any]]] = {
            "tables": tables,
            "lms": word_lms,
            "class_lms": class_lms,
            "joining": [system_spec.merger] if system_spec.merger else [],
        }
        if system_spec.lemma_table:
            artifacts["lemmas"] = [system_spec.lemma_table]
        artifacts |= {"setup": [config], "tuning": [tuning]}

        dev_bleu_curve = tuning.get_attribute("dev_bleu_curve")
        return PlannedSystem(
            translator=self.plan_translator(system, tuning.get_attribute("weights")),
            system_type=SystemType.PHRASE_BASED,
            artifacts=artifacts,
            tuning_step=tuning,
            dev_bleu_curve=dev_bleu_curve,
            tokenized_dev_bleu=create_uncached_step(self.get_final_dev_bleu, dev_bleu_curve),
        )

    def _plan_language_models(
        self, system_spec: SystemSpec, training_data: TrainingData
    ) -> tuple[list[Step[NgramModel]], list[Step[ClassLanguageModel]]]:
        """Return the steps of the word language models, and those of the class language models."""
        target_corpus = training_data.target_text
        if system_spec.merger:
            target_corpus = create_uncached_step(
                _merge_target_mwes, system_spec.merger, target_corpus
            )
        word_lms = [self.plan_language_model(target_corpus, self.lm_order)]
        if domain_bitext := system_spec.domain_lm_corpus:
            in_domain_corpus = create_uncached_step(
                select_in_domain_sentences,
                domain_bitext.get_attribute("target"),
                plan_domain_weights(domain_bitext, training_data.dev_corpus),
            )
            domain_lm_order = min(self.lm_order, _MAX_DOMAIN_LM_ORDER)
            word_lms.append(self.plan_language_model(in_domain_corpus, domain_lm_order))
        class_lms = [
            create_cached_step(
                "lm",
                train_class_language_model,
                target_corpus,
                class_count,
                self.is_pruning_enabled,
            )
            for class_count in system_spec.word_class_counts
        ]
        lm_count = len(word_lms) + len(class_lms)
        if lm_count > MAX_LANGUAGE_MODELS:
            raise UserError(
                f"The SystemSpec has {lm_count} language models; the decoder takes at most "
                f"{MAX_LANGUAGE_MODELS}. Remove entries from `word_class_counts`."
            )
        return word_lms, class_lms

    def _plan_system_config(
        self, system_spec: SystemSpec, table_names: tuple[str, ...]
    ) -> Step[SystemConfig]:
        if system_spec.lemma_table:
            table_names += ("inflected",)
        has_several_tables = len(system_spec.tables) > 1
        table_combination = system_spec.table_combination.value if has_several_tables else "single"
        return create_cached_step(
            "tables", _create_system_config, self.search_config, table_names, table_combination
        )

    def load_translator(
        self, artifact_directories: Mapping[str, Sequence[Path]]
    ) -> PhraseBasedTranslator:
        """Load a stored system. `artifact_directories` has its artifacts' directories by role."""

        def load_artifacts(role: str) -> list[Any]:
            return [
                archive.load_verified_value(_ARTIFACT_TYPES_BY_ROLE[role], directory)
                for directory in artifact_directories.get(role, ())
            ]

        def load_optional_artifact(role: str) -> Any:
            return next(iter(load_artifacts(role)), None)

        with ThreadPoolExecutor(1) as executor:
            tables_future = executor.submit(load_artifacts, "tables")
            language_models = CompiledLanguageModels.from_models(
                *load_artifacts("lms"), *load_artifacts("class_lms")
            )
        merger = load_optional_artifact("joining")
        lemma_table = load_optional_artifact("lemmas")
        tables = tables_future.result()
        config = load_artifacts("setup")[0]
        system = _assemble_system(tables, language_models, merger, config, lemma_table)
        return PhraseBasedTranslator(system, load_artifacts("tuning")[0].weights)

    def build_baseline_translator(
        self, bitext: Bitext, alignment: WordAlignment, weights: Float64Array
    ) -> PhraseBasedTranslator:
        """Train a baseline on `bitext` and its `alignment` directly, without steps or tuning.

        `weights` must have been tuned for another baseline, which has the same features.
        """
        language_models = CompiledLanguageModels.from_models(
            estimate_ngram_model(bitext.target, self.lm_order, self.is_pruning_enabled)
        )
        table = _train_filtered_table(bitext, alignment, self.is_pruning_enabled)
        config = SystemConfig(self.search_config, ("table",), "single")
        system = _assemble_system([table], language_models, merger=None, config=config)
        return PhraseBasedTranslator(system, weights)

    def plan_phrase_table(self, bitext: Step[Bitext]) -> Step[PhraseTable]:
        """Return the step that aligns `bitext` and extracts a phrase table from it."""
        alignment = create_cached_step("align", align_bitext, bitext)
        return create_cached_step(
            "tables", _train_filtered_table, bitext, alignment, self.is_pruning_enabled
        )

    def plan_language_model(self, corpus: Step[TokenizedCorpus], order: int) -> Step[NgramModel]:
        """Return the step that estimates a language model of `corpus` with n-grams to `order`."""
        return create_cached_step(
            "lm", estimate_ngram_model, corpus, order, self.is_pruning_enabled
        )

    def plan_tuning(
        self,
        system: Step[PhraseBasedSystem],
        dev_corpus: Step[Bitext],
        seed: tuple[int, ...],
        optimizer: TuningOptimizer,
    ) -> Step[TuningResult]:
        """Return the step that tunes `system` on `dev_corpus`, with `optimizer` and `seed`."""
        return create_cached_step(
            "tune", PhraseBasedSystem.tune_weights, system, dev_corpus, seed, optimizer
        )

    @staticmethod
    def get_final_dev_bleu(curve: list[float]) -> float:
        """Return the entry of the dev BLEU `curve` that belongs to the tuned weights."""
        return curve[-1]

    def plan_translator(
        self, system: Step[PhraseBasedSystem], weights: Step[Float64Array]
    ) -> Step[Translator]:
        """Return the step that creates a translator for `system` with the feature `weights`."""
        return create_uncached_step(PhraseBasedTranslator, system, weights)


def _train_filtered_table(
    bitext: Bitext, alignment: WordAlignment, enable_pruning: bool
) -> PhraseTable:
    return train_phrase_table(
        bitext, alignment, enable_verbatim_filter=True, enable_pruning=enable_pruning
    )


def _merge_target_mwes(merger: BilingualMerger, corpus: TokenizedCorpus) -> TokenizedCorpus:
    return merger.target.merge_corpus(corpus)


def _create_system_config(
    search_config: SearchConfig, table_names: tuple[str, ...], table_combination: str
) -> SystemConfig:
    """Wrap the constructor, because a cached step needs a function with a return annotation."""
    return SystemConfig(search_config, table_names, table_combination)


def _assemble_system(
    tables: Sequence[PhraseTable],
    language_models: CompiledLanguageModels,
    merger: BilingualMerger | None,
    config: SystemConfig,
    lemma_table: LemmaPhraseTable | None = None,
) -> PhraseBasedSystem:
    decoding_paths = [DecodingPath(table) for table in tables]
    if lemma_table:
        # Its phrases are generated for each sentence. The empty table reserves feature columns.
        no_phrases = TokenizedCorpus.from_lines([]).to_spans()
        no_scores = np.zeros((0, LEMMA_FEATURE_COUNT))
        empty_table = PhraseTable.from_phrases(no_phrases, no_phrases, no_scores)
        decoding_paths.append(DecodingPath(empty_table, _LEMMA_TABLE_LIMIT))
    largest_table = max(tables, key=len)
    model = DecoderModel(
        decoding_paths=tuple(decoding_paths),
        language_models=language_models,
        reordering_table=largest_table,
        default_reordering_scores=compute_average_reordering_scores(largest_table),
    )
    return PhraseBasedSystem(model, merger, config, lemma_table)
