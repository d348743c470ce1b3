"""Planning and loading systems that combine a phrase-based system with a network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from smtmwe.alignment.aligner import align_bitext
from smtmwe.combination.guided_decoder import GuidedDecoder
from smtmwe.combination.guided_training import train_guided_model
from smtmwe.combination.nbest import FOLD_COUNT, LexicalTranslationTable, decode_held_out_fold
from smtmwe.combination.translator import CombinedTranslator, NeuralDecoder
from smtmwe.errors import UserError
from smtmwe.neural.engine import NeuralEngine, PretrainedEngine, get_dev_bleu_curve
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.smt.table_steps import plan_domain_weights
from smtmwe.smt.translator import PhraseBasedTranslator
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.storage import archive
from smtmwe.system_spec import CorpusTable, PlannedSystem, SystemSpec, SystemType, TrainingData
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessor, TextProcessorPair
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step

_NEURAL_MODEL_ROLE = "neural"
_LEXICAL_TABLE_ROLE = "glosses"
_RERANKER_ROLE = "choice"


@dataclass(frozen=True)
class CombinationEngine:
    """Builds a phrase-based system, and a network that translates together with it.

    A guided network is trained on the baseline's hypotheses, so all system specs share it.
    """

    smt_engine: EmbeddedEngine
    neural_engine: NeuralEngine | PretrainedEngine
    text_processors: LanguagePair[Step[TextProcessor]]
    name = "neural"
    is_phrase_based = False
    is_trainable = True

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the steps that build `system_spec` and a network from `training_data`.

        The system has a reranker only if `system_spec.is_engine_combination`. `seed` determines
        all random draws of training and tuning.
        """
        smt_system = self.smt_engine.plan_system(system_spec, training_data, seed)
        bitext = training_data.train_corpus
        alignment = create_cached_step("align", align_bitext, bitext)
        lexical_table = create_cached_step(
            "tables", LexicalTranslationTable.from_alignment, bitext, alignment
        )
        neural_model = self._plan_neural_model(training_data, lexical_table, seed)
        translator = create_uncached_step(
            _build_translator,
            smt_system.translator,
            neural_model,
            lexical_table,
            self.text_processors,
            self.neural_engine.beam_size,
        )
        artifacts = {
            **smt_system.artifacts,
            _NEURAL_MODEL_ROLE: [neural_model],
            _LEXICAL_TABLE_ROLE: [lexical_table],
        }
        validation_history = None
        if isinstance(self.neural_engine, NeuralEngine):
            validation_history = neural_model.get_attribute("validation_log")
        if not system_spec.is_engine_combination:
            return PlannedSystem(
                translator=translator,
                system_type=SystemType.GUIDED,
                artifacts=artifacts,
                dev_bleu_curve=create_uncached_step(get_dev_bleu_curve, neural_model),
                validation_history=validation_history,
            )

        reranker_tuning = create_cached_step(
            "tune", CombinedTranslator.tune_weights, translator, training_data.dev_corpus, seed
        )
        artifacts[_RERANKER_ROLE] = [reranker_tuning]
        bleu_curve = reranker_tuning.get_attribute("dev_bleu_curve")
        return PlannedSystem(
            translator=create_uncached_step(_add_reranker, translator, reranker_tuning),
            system_type=SystemType.GUIDED,
            artifacts=artifacts,
            tuning_step=reranker_tuning,
            dev_bleu_curve=bleu_curve,
            tokenized_dev_bleu=create_uncached_step(EmbeddedEngine.get_final_dev_bleu, bleu_curve),
            validation_history=validation_history,
        )

    def _plan_neural_model(
        self,
        training_data: TrainingData,
        lexical_table: Step[LexicalTranslationTable],
        seed: tuple[int, ...],
    ) -> Step[NeuralModel]:
        """Return the step that fetches the pretrained model, or that trains a guided network."""
        neural_engine = self.neural_engine
        if isinstance(neural_engine, PretrainedEngine):
            return neural_engine.model
        if neural_engine.architecture != "transformer":
            raise UserError(
                f"--neural-model is {neural_engine.architecture}, but only the Transformer can be "
                "guided by a phrase-based system. Use --neural-model transformer."
            )
        bitext = training_data.train_corpus
        dev_corpus = training_data.dev_corpus
        # Every run uses the baseline of run 0, so the folds are decoded only once.
        base_seed, *_ = seed
        baseline_spec = SystemSpec((CorpusTable(bitext),))
        baseline = self.smt_engine.plan_system(baseline_spec, training_data, (base_seed, 0))
        alignment = create_cached_step("align", align_bitext, bitext)
        folds = tuple(
            create_cached_step(
                "drafts",
                decode_held_out_fold,
                self.smt_engine,
                bitext,
                alignment,
                baseline.tuning_step,
                fold_index,
            )
            for fold_index in range(FOLD_COUNT)
        )
        return create_cached_step(
            "neural training",
            train_guided_model,
            bitext,
            lexical_table,
            folds,
            plan_domain_weights(bitext, dev_corpus),
            dev_corpus,
            baseline.translator,
            neural_engine.preset_name,
            neural_engine.update_count,
            seed,
        )


def load_combined_translator(
    artifact_paths: Mapping[str, Sequence[Path]], text_processors: TextProcessorPair, beam_size: int
) -> CombinedTranslator:
    """Return the translator of a stored system, whose network searches with `beam_size`.

    `artifact_paths` has the directories of the system's artifacts, by role. `text_processors`
    convert between tokens and the raw text of a pretrained model.
    """
    neural_model = archive.load_verified_value(NeuralModel, artifact_paths[_NEURAL_MODEL_ROLE][0])
    lexical_table = archive.load_verified_value(
        LexicalTranslationTable, artifact_paths[_LEXICAL_TABLE_ROLE][0]
    )
    smt_translator = EmbeddedEngine().load_translator(artifact_paths)
    translator = _build_translator(
        smt_translator, neural_model, lexical_table, text_processors, beam_size
    )
    if _RERANKER_ROLE not in artifact_paths:
        return translator
    reranker_tuning = archive.load_verified_value(TuningResult, artifact_paths[_RERANKER_ROLE][0])
    return _add_reranker(translator, reranker_tuning)


def _build_translator(
    smt_translator: PhraseBasedTranslator,
    neural_model: NeuralModel,
    lexical_table: LexicalTranslationTable,
    text_processors: TextProcessorPair,
    beam_size: int,
) -> CombinedTranslator:
    neural_decoder: NeuralDecoder
    if neural_model.model_config:
        neural_decoder = GuidedDecoder.from_model(neural_model, lexical_table, beam_size)
    else:
        # Transformers is slow to import.
        from smtmwe.combination.pretrained_decoder import PretrainedDecoder
        from smtmwe.neural.huggingface.pretrained_translator import PretrainedTranslator

        pretrained_translator = PretrainedTranslator(neural_model, beam_size)
        neural_decoder = PretrainedDecoder(pretrained_translator, text_processors)
    return CombinedTranslator(smt_translator, neural_decoder, lexical_table)


def _add_reranker(translator: CombinedTranslator, tuning: TuningResult) -> CombinedTranslator:
    return replace(translator, reranker_weights=tuning.weights)
