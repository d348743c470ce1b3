"""Importing a user's Moses model as a system of a run, decoded by the embedded decoder."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from smtmwe.kernels.arrays import Float32Array, Float64Array
from smtmwe.moses.formats.ini import MosesIni
from smtmwe.smt.decoder.batch_decoding import SearchConfig
from smtmwe.smt.decoder.model import CompiledLanguageModels, DecoderModel, DecodingPath
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.translator import PhraseBasedSystem, PhraseBasedTranslator, SystemConfig
from smtmwe.system_spec import PlannedSystem, SystemType, TrainingData
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.types import SourceBatch
from smtmwe.workflow.steps import create_cached_step, create_uncached_step

_UNLIMITED_DISTORTION = -1
"""Moses' distortion limit where `moses.ini` sets none."""


@dataclass(frozen=True)
class ImportedMosesModel:
    """A user's Moses model, in the form that a run directory stores."""

    decoding_paths: tuple[DecodingPath, ...] = field(metadata={"stored_as": "paths"})
    language_models: list[NgramModel]
    default_reordering_scores: Float32Array = field(metadata={"stored_as": "missing_reordering"})
    """The log probabilities for phrase pairs that the reordering table lacks."""
    weights: Float64Array
    config: SystemConfig = field(metadata={"stored_as": "setup"})

    def build_system(self) -> PhraseBasedSystem:
        """Compile the language models, and return a system that is ready to decode."""
        model = DecoderModel(
            decoding_paths=self.decoding_paths,
            language_models=CompiledLanguageModels.from_models(*self.language_models),
            reordering_table=self.decoding_paths[0].table,
            default_reordering_scores=self.default_reordering_scores,
        )
        return PhraseBasedSystem(model, merger=None, config=self.config)


def plan_imported_system(
    engine: EmbeddedEngine, ini_path: Path, training_data: TrainingData
) -> PlannedSystem:
    """Return the steps that import the Moses model at `ini_path` and decode it with `engine`.

    The model keeps its weights: it is only scored on the dev corpus of `training_data`.
    """
    imported_model = create_cached_step(
        "tables",
        import_moses_model,
        str(ini_path),
        MosesIni(ini_path).compute_checksums(),
        engine.search_config.pop_limit,
    )
    system = create_uncached_step(ImportedMosesModel.build_system, imported_model)
    weights = imported_model.get_attribute("weights")
    dev_bleu_curve = create_cached_step(
        "tune", compute_dev_bleu_curve, system, weights, training_data.dev_corpus
    )
    return PlannedSystem(
        translator=engine.plan_translator(system, weights),
        system_type=SystemType.IMPORTED,
        artifacts={"imported": [imported_model]},
        dev_bleu_curve=dev_bleu_curve,
        tokenized_dev_bleu=create_uncached_step(max, dev_bleu_curve),
    )


def import_moses_model(ini_path: str, checksums: str, pop_limit: int) -> ImportedMosesModel:
    """Return the model that `ini_path` describes, to be searched with `pop_limit`.

    `checksums` is not read. It makes the step's cache key depend on the content of the files.
    """
    moses_ini = MosesIni(ini_path)
    moses_model = moses_ini.load_model()
    distortion_limit = moses_ini.get_setting("distortion-limit", int)
    if distortion_limit is None:
        distortion_limit = _UNLIMITED_DISTORTION
    decoding_paths = moses_model.model.decoding_paths
    config = SystemConfig(
        search_config=SearchConfig(pop_limit=pop_limit, distortion_limit=distortion_limit),
        table_names=tuple(f"table {index}" for index in range(len(decoding_paths))),
        table_combination=_infer_table_combination(decoding_paths),
    )
    language_models = [
        language_model
        for language_model in moses_model.model.language_models.models
        if isinstance(language_model, NgramModel)
    ]
    return ImportedMosesModel(
        decoding_paths=decoding_paths,
        language_models=language_models,
        default_reordering_scores=moses_ini.get_default_reordering_scores(),
        weights=moses_model.weights,
        config=config,
    )


def _infer_table_combination(decoding_paths: Sequence[DecodingPath]) -> str:
    if any(decoding_path.is_backoff for decoding_path in decoding_paths):
        return "backoff"
    return "either" if len(decoding_paths) > 1 else "single"


def compute_dev_bleu_curve(
    system: PhraseBasedSystem, weights: Float64Array, dev_corpus: Bitext
) -> list[float]:
    """Return a tuning curve of one point: the BLEU of `system` with `weights` on `dev_corpus`."""
    translator = PhraseBasedTranslator(system, weights)
    hypotheses = translator.translate_batch(SourceBatch(dev_corpus.source)).best_hypotheses
    return [system.compute_dev_bleu(hypotheses, dev_corpus)]
