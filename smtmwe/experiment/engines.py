"""Creation of translation engines from a run's options."""

import os
from collections.abc import Callable
from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.experiment.options import MosesOptions, RunOptions
from smtmwe.moses.engine import MosesEngine
from smtmwe.moses.tools import ALIGNER_PROGRAMS, REQUIRED_PROGRAMS, MosesTools
from smtmwe.smt.decoder.batch_decoding import SearchConfig
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.system_spec import Engine, SystemSpec
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.workflow.steps import Step


def create_engines(options: RunOptions) -> list[Engine]:
    """Return one engine for each distinct name in `options.engine`, in order."""
    factories: dict[str, Callable[[RunOptions], Engine]] = {
        "embedded": _create_embedded_engine,
        "moses": _create_moses_engine,
        "neural": load_neural_engine,
    }
    return [factories[name](options) for name in dict.fromkeys(options.engine)]


def load_neural_engine(options: RunOptions, model_name: str | None = None) -> Engine:
    """Import PyTorch and return the engine for `model_name`, or for `options.neural_model`."""
    from smtmwe.experiment.neural_engines import create_neural_engine

    return create_neural_engine(model_name or options.neural_model, options)


def select_engine(
    system_spec: SystemSpec,
    engine: Engine,
    options: RunOptions,
    text_processors: LanguagePair[Step[TextProcessor]],
) -> Engine:
    """Return `engine`, or a combination of two engines if `system_spec` needs one.

    The combination is made of the embedded and the neural engine that `options` configure, and
    shares `text_processors` between them. The Moses engine is never replaced.
    """
    # A neural engine can only use a spec's phrase tables through a phrase-based system's output.
    needs_smt_hypotheses = engine.is_trainable and not (
        engine.is_phrase_based or system_spec.merger or system_spec.is_single_corpus_table
    )
    needs_combination = needs_smt_hypotheses or system_spec.is_engine_combination
    if not needs_combination or engine.name == "moses":
        return engine
    from smtmwe.combination.engine import CombinationEngine
    from smtmwe.neural.engine import NeuralEngine, PretrainedEngine

    neural_engine = load_neural_engine(options)
    if not isinstance(neural_engine, NeuralEngine | PretrainedEngine):
        raise UserError(
            "A chat model cannot score phrase-based hypotheses. Choose another --neural-model."
        )
    return CombinationEngine(_create_embedded_engine(options), neural_engine, text_processors)


def locate_moses_tools(options: MosesOptions) -> MosesTools:
    """Return the Moses programs in the directory or image of `options`, or in $MOSES_HOME."""
    moses_home = options.moses_home
    if not (moses_home or options.moses_image) and os.environ.get("MOSES_HOME"):
        moses_home = Path(os.environ["MOSES_HOME"])
    program_names = [*REQUIRED_PROGRAMS, *ALIGNER_PROGRAMS[options.moses_aligner]]
    return MosesTools.locate_programs(program_names, moses_home, options.moses_image)


def _create_search_config(options: RunOptions) -> SearchConfig:
    return SearchConfig.create_with_adaptive_beam(options.pops, options.distortion_limit)


def _create_embedded_engine(options: RunOptions) -> EmbeddedEngine:
    return EmbeddedEngine(
        lm_order=options.lm_order,
        search_config=_create_search_config(options),
        is_pruning_enabled=options.prune,
    )


def _create_moses_engine(options: RunOptions) -> MosesEngine:
    return MosesEngine(
        lm_order=options.lm_order,
        search_config=_create_search_config(options),
        is_pruning_enabled=False,
        aligner_name=options.moses_aligner,
        max_mert_iterations=options.moses_iterations,
        tools=locate_moses_tools(options).validate_installation(),
    )
