"""The systems of a run: one for each engine and strategy, plus neural and subsampled baselines."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.experiment.engines import load_neural_engine, select_engine
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.steps.mwe_resources import MweResources
from smtmwe.experiment.strategies import STRATEGIES, resolve_strategy_names
from smtmwe.moses.imported_system import plan_imported_system
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.system_spec import Engine, PlannedSystem, TrainingData
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.workflow.steps import create_cached_step


class SubsampledBaseline(NamedTuple):
    """A baseline that is trained on a sample of the corpus, for `--train-size`."""

    name: str
    full_system_name: str
    """The baseline of the same engine that is trained on the whole corpus."""
    pair_count: int


class ExperimentSystems:
    """Plans and names the systems that `options` request, for each of `engines`.

    A system of the first engine is named after its strategy, and any other `strategy@engine`.
    The strategies build their specs from `training_data` and `mwe_resources`.
    """

    def __init__(
        self,
        options: RunOptions,
        engines: Sequence[Engine],
        training_data: TrainingData,
        mwe_resources: MweResources,
    ) -> None:
        self._options = options
        self._training_data = training_data
        self._mwe_resources = mwe_resources
        self.runs_by_system: dict[str, list[PlannedSystem]] = {}
        """The tuning or training runs of each system, by system name."""
        self.engine_names: dict[str, str] = {}
        """The engine of each system, by system name."""
        self.skip_messages: list[str] = []
        """A note for each strategy of `--strategy all` that an engine cannot build."""
        self.subsampled_systems: dict[str, SubsampledBaseline] = {}
        """The systems that `--train-size` adds, by system name."""
        self.baseline_names: list[str] = []
        """The name of each engine's baseline."""

        for engine_index, engine in enumerate(engines):
            name_suffix = f"@{engine.name}" if engine_index else ""
            self._add_baseline(f"baseline{name_suffix}", engine)
            self.baseline_names.append(f"baseline{name_suffix}")
            self._add_strategies(engine, name_suffix)
        for model_name in dict.fromkeys(options.compare_neural):
            self._add_neural_baseline(model_name)

    def add_system(self, name: str, engine_name: str, runs: list[PlannedSystem]) -> None:
        """Register `runs` as the system `name`, built by the engine `engine_name`."""
        self.runs_by_system[name] = runs
        self.engine_names[name] = engine_name

    def _add_strategies(self, engine: Engine, name_suffix: str) -> None:
        """Add every strategy but the baseline. One that only `all` requests may be skipped."""
        requested_names = self._options.strategy
        required_strategies = resolve_strategy_names(
            name for name in requested_names if name.lower() != "all"
        )
        for strategy_name in resolve_strategy_names(requested_names):
            if strategy_name == "baseline":
                continue
            system_name = strategy_name + name_suffix
            try:
                self._plan_system(system_name, engine, strategy_name, self._training_data)
            except UserError as error:
                if strategy_name in required_strategies:
                    raise UserError(f"Cannot build {system_name}. {error}") from None
                self.skip_messages.append(f"{system_name} is left out. {error}")

    def _add_neural_baseline(self, model_name: str) -> None:
        """Add a model of `--compare-neural`, named after the last component of its path."""
        system_name = re.sub(r"[^\w.-]+", "-", Path(model_name).resolve().name).lower()
        if system_name in self.runs_by_system or system_name in STRATEGIES:
            raise UserError(
                f"--compare-neural {model_name} would be a second system named {system_name}. "
                "Rename the model's directory."
            )
        self._add_baseline(system_name, load_neural_engine(self._options, model_name))

    def _add_baseline(self, name: str, engine: Engine) -> None:
        ini_path = self._options.baseline_model
        if ini_path and isinstance(engine, EmbeddedEngine):
            imported_system = plan_imported_system(engine, ini_path, self._training_data)
            self.add_system(name, engine.name, [imported_system])
            return
        self._plan_system(name, engine, "baseline", self._training_data)
        if engine.is_trainable:
            for pair_count in sorted(set(self._options.train_size)):
                self._add_subsampled_baseline(name, engine, pair_count)

    def _add_subsampled_baseline(
        self, full_system_name: str, engine: Engine, pair_count: int
    ) -> None:
        full_corpus = self._training_data.train_corpus
        sample = create_cached_step(
            "prepare", _sample_pairs, full_corpus, pair_count, self._options.seed
        )
        training_data = replace(
            self._training_data, train_corpus=sample, target_text=sample.get_attribute("target")
        )
        name = f"{full_system_name}@{pair_count}"
        self._plan_system(name, engine, "baseline", training_data)
        self.subsampled_systems[name] = SubsampledBaseline(name, full_system_name, pair_count)

    def _plan_system(
        self, name: str, engine: Engine, strategy_name: str, training_data: TrainingData
    ) -> None:
        strategy = STRATEGIES[strategy_name]
        system_spec = strategy.build_spec(training_data.train_corpus, self._mwe_resources)
        text_processors = self._mwe_resources.training_steps.text_processors
        engine = select_engine(system_spec, engine, self._options, text_processors)
        runs = [
            engine.plan_system(system_spec, training_data, (self._options.seed, run_index))
            for run_index in range(self._get_run_count(engine))
        ]
        self.add_system(name, engine.name, runs)

    def _get_run_count(self, engine: Engine) -> int:
        if engine.is_phrase_based:
            return self._options.runs
        return self._options.neural_runs if engine.is_trainable else 1


def _sample_pairs(corpus: Bitext, pair_count: int, seed: int) -> Bitext:
    """Return `pair_count` random pairs. With one `seed`, a larger sample contains the smaller."""
    if pair_count >= len(corpus):
        raise UserError(
            f"--train-size {pair_count} is not below the {len(corpus):,} training pairs. "
            "Give a smaller size."
        )
    shuffled_indices = np.random.default_rng(seed).permutation(len(corpus))
    sample = corpus.select_sentences(np.sort(shuffled_indices[:pair_count]))
    return Bitext(sample.source.compact_vocabulary(), sample.target.compact_vocabulary())
