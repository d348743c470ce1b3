"""The neural engines: one trains a network from scratch, and one uses a pretrained model."""

from dataclasses import dataclass, replace
from operator import itemgetter

from smtmwe.alignment.aligner import align_bitext
from smtmwe.corpus.sources import RawCorpus
from smtmwe.errors import UserError
from smtmwe.evaluation.metrics import ScoringConfig, compute_metric_score, compute_metric_statistics
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.neural.config import get_preset_configs
from smtmwe.neural.decoding.subword_translator import SubwordTranslator
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.neural.training.training_loop import train_from_scratch
from smtmwe.system_spec import CorpusTable, PlannedSystem, SystemSpec, SystemType, TrainingData
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.types import RawTextModel, Translator
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step


def load_neural_translator(model: NeuralModel, beam_size: int) -> Translator:
    """Return the translator of a stored `model`, which searches with `beam_size` hypotheses."""
    if model.model_config:
        return SubwordTranslator.from_model(model, beam_size)
    # Transformers is slow to import.
    from smtmwe.neural.huggingface.pretrained_translator import (
        PretrainedAdapter,
        PretrainedTranslator,
    )

    return PretrainedAdapter(PretrainedTranslator(model, beam_size))


def plan_neural_system(
    model: Step[NeuralModel],
    dev_bleu_curve: Step[list[float]],
    beam_size: int,
    tokenized_dev_bleu: Step[float] | None = None,
) -> PlannedSystem:
    """Return the system that stores `model` and translates with it at `beam_size`.

    `dev_bleu_curve` and `tokenized_dev_bleu` become the `PlannedSystem` fields of those names.
    """
    return PlannedSystem(
        translator=create_uncached_step(load_neural_translator, model, beam_size),
        system_type=SystemType.NEURAL,
        artifacts={"neural": [model]},
        dev_bleu_curve=dev_bleu_curve,
        tokenized_dev_bleu=tokenized_dev_bleu,
        neural_model=model,
        validation_history=model.get_attribute("validation_log"),
    )


@dataclass(frozen=True)
class NeuralEngine:
    """Trains a network from scratch on the sentence pairs of a system spec."""

    architecture: str
    preset_name: str
    update_count: int | None
    """Overrides the preset's number of updates."""
    beam_size: int
    name = "neural"
    is_phrase_based = False
    is_trainable = True

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the steps that train on the corpus of `system_spec`, seeded with `seed`.

        `training_data` provides the dev set. Raise `UserError` if the spec needs phrase tables, or
        merges MWEs under an idiomaticity classifier.
        """
        table = system_spec.tables[0]
        if not (system_spec.is_single_corpus_table and isinstance(table, CorpusTable)):
            raise UserError("Only the Transformer reads phrase tables, and only of unjoined text.")
        if system_spec.merger and training_data.has_idiomaticity_classifier:
            raise UserError("The neural engine cannot join only the idiomatic uses.")
        model = self._plan_training(table.corpus, training_data, system_spec.merger, seed)
        return plan_neural_system(
            model,
            dev_bleu_curve=create_uncached_step(get_dev_bleu_curve, model),
            beam_size=self.beam_size,
            tokenized_dev_bleu=create_uncached_step(_get_best_checkpoint_bleu, model),
        )

    def _plan_training(
        self,
        corpus: Step[Bitext],
        training_data: TrainingData,
        merger: Step[BilingualMerger] | None,
        seed: tuple[int, ...],
    ) -> Step[NeuralModel]:
        model_config, training_config = get_preset_configs(self.preset_name, self.architecture)
        if self.update_count:
            training_config = replace(training_config, update_count=self.update_count)
        embedding_model = None
        if self.architecture == "lstm-from-transformer":
            transformer_engine = replace(self, architecture="transformer")
            embedding_model = transformer_engine._plan_training(corpus, training_data, merger, seed)
        alignment = create_cached_step("align", align_bitext, corpus)
        return create_cached_step(
            "neural training",
            train_from_scratch,
            corpus,
            alignment,
            training_data.dev_corpus,
            merger,
            model_config,
            training_config,
            embedding_model,
            seed,
        )


@dataclass(frozen=True)
class PretrainedEngine:
    """Translates with a Hugging Face model, without training it."""

    model: Step[NeuralModel]
    beam_size: int
    name = "neural"
    is_phrase_based = False
    is_trainable = False

    @classmethod
    def from_model_name(
        cls,
        model_name: str,
        language_pair: LanguagePair,
        source_prefix: str | None,
        language_codes: tuple[str, ...],
        beam_size: int,
    ) -> PretrainedEngine:
        """Return an engine whose model is fetched when its step runs.

        Args:
            model_name: A name on the Hugging Face Hub, or a local directory.
            language_pair: The run's source and target languages.
            source_prefix: The text to prepend to each source sentence, or None to infer it.
            language_codes: The model's codes for the two languages, or empty to infer them.
            beam_size: The number of hypotheses in the beam search.
        """
        from smtmwe.neural.huggingface.hub import PretrainedModelReference
        from smtmwe.neural.huggingface.pretrained_translator import (
            fetch_pretrained_model,
            infer_prompt_config,
        )

        model_reference = PretrainedModelReference.from_name(model_name)
        prompt_config = infer_prompt_config(
            model_name, language_pair, source_prefix, language_codes
        )
        model = create_cached_step(
            "download", fetch_pretrained_model, model_reference, prompt_config
        )
        return cls(model, beam_size)

    def plan_system(
        self, system_spec: SystemSpec, training_data: TrainingData, seed: tuple[int, ...]
    ) -> PlannedSystem:
        """Return the steps that load the model and score it on the dev set of `training_data`.

        `seed` has no effect. Raise `UserError` unless `system_spec` is the baseline.
        """
        if not system_spec.is_baseline(training_data):
            raise UserError("A pretrained model learns only by --fine-tune.")
        greedy_translator = create_uncached_step(load_neural_translator, self.model, 1)
        dev_bleu_curve = create_cached_step(
            "translate",
            _compute_pretrained_bleu_curve,
            greedy_translator.get_attribute("model"),
            training_data.raw_dev_corpus,
        )
        return plan_neural_system(self.model, dev_bleu_curve, self.beam_size)


def get_dev_bleu_curve(model: NeuralModel) -> list[float]:
    """Return the dev BLEU of each validation during the training of `model`."""
    return [validation["dev_bleu"] for validation in model.validation_log]


def _get_best_checkpoint_bleu(model: NeuralModel) -> float:
    """Return the dev BLEU of the stored weights: the last validation with the lowest dev loss."""
    best_validation = min(reversed(model.validation_log), key=itemgetter("dev_loss"))
    return best_validation["dev_bleu"]


def _compute_pretrained_bleu_curve(model: RawTextModel, dev_corpus: RawCorpus) -> list[float]:
    """Return the BLEU of `model` on `dev_corpus`, as a curve with one point."""
    hypotheses = model.translate_lines(dev_corpus.source)
    statistics_by_system = compute_metric_statistics(
        "bleu", [hypotheses], [dev_corpus.target], ScoringConfig()
    )
    corpus_statistics = statistics_by_system[0].sum(axis=0)
    return [float(compute_metric_score("bleu", corpus_statistics))]
