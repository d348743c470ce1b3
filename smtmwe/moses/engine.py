"""The Moses engine: the embedded engine's plan, with each stage run by a Moses program."""

from dataclasses import dataclass, field

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Float64Array
from smtmwe.moses.decoding import MosesTranslator, tune_with_moses
from smtmwe.moses.tools import MosesTools
from smtmwe.moses.training import (
    align_with_fast_align,
    align_with_mgiza,
    train_kenlm_model,
    train_moses_phrase_table,
)
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.smt.translator import PhraseBasedSystem
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.system_spec import (
    MultiAlignmentTable,
    PlannedSystem,
    SystemSpec,
    TrainingData,
    TuningOptimizer,
)
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import Translator
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step

MAX_MERT_ITERATIONS = 15


@dataclass(frozen=True)
class MosesEngine(EmbeddedEngine):
    """Aligns, builds tables and language models, tunes and decodes with the Moses programs."""

    tools: MosesTools = field(kw_only=True)
    aligner_name: str = "mgiza"
    """Either `mgiza` or `fast_align`."""
    max_mert_iterations: int = MAX_MERT_ITERATIONS
    name = "moses"

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the steps that build `system_spec` from `training_data` and tune it with `seed`.

        Raise `UserError` if the system needs a feature that only the embedded engine has.
        """
        if (
            any(isinstance(table, MultiAlignmentTable) for table in system_spec.tables)
            or system_spec.word_class_counts
            or system_spec.optimizer is not TuningOptimizer.MERT
        ):
            raise UserError(
                "The Moses engine does not support phrase tables from several alignments, "
                "word-class language models or MIRA. Use --engine embedded."
            )
        if system_spec.lemma_table:
            raise UserError(
                "The Moses engine cannot generate inflected phrases for each sentence. "
                "Use --engine embedded."
            )
        if "prefer" in training_data.term_modes:
            raise UserError(
                "The Moses engine does not support preferred glossary terms. "
                "Use --glossary-mode force."
            )
        return super().plan_system(system_spec, training_data, seed)

    def plan_phrase_table(self, bitext: Step[Bitext]) -> Step[PhraseTable]:
        """Return the step that aligns `bitext` and extracts its table with `train-model.perl`."""
        aligner = align_with_mgiza if self.aligner_name == "mgiza" else align_with_fast_align
        alignment = create_cached_step("moses align", aligner, self.tools, bitext)
        return create_cached_step(
            "moses tables", train_moses_phrase_table, self.tools, bitext, alignment
        )

    def plan_language_model(self, corpus: Step[TokenizedCorpus], order: int) -> Step[NgramModel]:
        """Return the step that trains an n-gram model of `order` on `corpus` with `lmplz`."""
        return create_cached_step("moses lm", train_kenlm_model, self.tools, corpus, order)

    def plan_tuning(
        self,
        system: Step[PhraseBasedSystem],
        dev_corpus: Step[Bitext],
        seed: tuple[int, ...],
        optimizer: TuningOptimizer,
    ) -> Step[TuningResult]:
        """Return the step that tunes `system` on `dev_corpus` with `mert-moses.pl` and `seed`.

        `optimizer` is always MERT, because `plan_system` rejects any other.
        """
        return create_cached_step(
            "moses tune",
            tune_with_moses,
            self.tools,
            system,
            dev_corpus,
            seed,
            self.max_mert_iterations,
        )

    @staticmethod
    def get_final_dev_bleu(curve: list[float]) -> float:
        """Return the maximum of the dev BLEU `curve`: `--return-best-dev` keeps those weights."""
        return max(curve)

    def plan_translator(
        self, system: Step[PhraseBasedSystem], weights: Step[Float64Array]
    ) -> Step[Translator]:
        """Return the step whose translator runs `moses` on `system` with `weights`."""
        return create_uncached_step(MosesTranslator, self.tools, system, weights)
