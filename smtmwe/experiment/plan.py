"""The step graph of an experiment. Planning validates the inputs, but runs no step.

Modules that need PyTorch are imported only where an option requires them.
"""

from dataclasses import replace
from typing import Any

from smtmwe.errors import UserError
from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.evaluation.reference_mwes import (
    ReferenceMweSet,
    filter_by_dictionary,
    read_reference_mwes,
)
from smtmwe.experiment.engines import create_engines
from smtmwe.experiment.identifiers import compute_identifier_digest, open_model_or_lexicon
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.steps.data import plan_data_steps
from smtmwe.experiment.steps.dictionary_export import build_dictionary_artifact
from smtmwe.experiment.steps.evaluation import (
    annotate_mwes_from_training_corpus,
    build_scoring_config,
    compute_dev_bleu,
    derive_mwes_from_raw_pairs,
    get_test_set,
    identify_mwes_in_raw_pairs,
    score_test_set,
    translate_test_set,
)
from smtmwe.experiment.steps.mwe_resources import MweResources
from smtmwe.experiment.strategies import resolve_strategy_names
from smtmwe.experiment.systems import ExperimentSystems
from smtmwe.report.learning_curves import add_learning_curve_tables
from smtmwe.report.plots import draw_plots
from smtmwe.report.results import compute_results
from smtmwe.storage.files import InputFile
from smtmwe.system_spec import PlannedSystem
from smtmwe.tagging.tagger import TaggerReference
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step


class ExperimentPlan:
    """The steps of the run that `options` describe, from its input files to its results."""

    def __init__(self, options: RunOptions) -> None:
        engines = create_engines(options)
        has_neural_engine = not all(engine.is_phrase_based for engine in engines)
        if has_neural_engine and "strategy" not in options.model_fields_set:
            options = options.model_copy(update={"strategy": ["baseline"]})
        self._uses_dictionary = resolve_strategy_names(options.strategy) != ["baseline"]

        self.data_steps = plan_data_steps(options)
        self._training_steps = self.data_steps.training_steps
        language_pair = self._training_steps.language_pair
        self.options = options.model_copy(
            update={"source": language_pair.source, "target": language_pair.target}
        )
        """The options, with the default languages and strategy filled in."""
        self.mwe_resources = MweResources(self.options, self.data_steps)
        training_data = replace(
            self.data_steps.training_data,
            term_modes=frozenset(term.mode or "" for term in self.mwe_resources.glossary_terms),
            has_idiomaticity_classifier=bool(options.idiomaticity),
        )
        self.systems = ExperimentSystems(self.options, engines, training_data, self.mwe_resources)

        self.validation_steps: list[Step[Any]] = [self.data_steps.held_out_splits]
        """Fast steps that may reject an input, to be run before the slow ones."""
        self.reference_mwes = self._plan_reference_mwes()
        """The MWEs to score, for each test set."""
        checkpoint_scores = self._plan_fine_tuning() if options.fine_tune else None
        self.comparisons = tuple(map(self._plan_comparison, range(len(self.reference_mwes))))
        """The scored outputs of all systems, for each test set."""
        self.evaluation_results = self._plan_evaluation_results(checkpoint_scores)
        self.plots = create_cached_step("report", draw_plots, self.evaluation_results)
        self.dictionary_artifact = None
        if self._uses_dictionary:
            self.dictionary_artifact = create_cached_step(
                "report",
                build_dictionary_artifact,
                self.mwe_resources.dictionary,
                self._training_steps.text_processors,
                self._training_steps.bitext,
            )

    def plan_dev_bleu_scores(self) -> dict[str, tuple[Step[float], ...]]:
        """Return the dev BLEU of each run, for each system that a run directory can store.

        All scores are comparable. They are the tuner's BLEU on tokens if every system has one, and
        otherwise BLEU on detokenized text. A single system is never translated for its score.
        """
        storable_runs = {
            name: runs for name, runs in self.systems.runs_by_system.items() if runs[0].system_type
        }
        uses_tokenized_bleu = len(storable_runs) < 2 or all(
            runs[0].tokenized_dev_bleu for runs in storable_runs.values()
        )
        target_language = self._training_steps.language_pair.target
        scoring_config = build_scoring_config(self.options, target_language)

        def plan_dev_bleu(run: PlannedSystem) -> Step[float]:
            if uses_tokenized_bleu:
                zero_score = create_uncached_step(float)
                return run.tokenized_dev_bleu or zero_score
            return create_cached_step(
                "translate",
                compute_dev_bleu,
                self._plan_pipeline(run),
                self.data_steps.training_data.raw_dev_corpus,
                scoring_config,
            )

        return {name: tuple(map(plan_dev_bleu, runs)) for name, runs in storable_runs.items()}

    def _plan_reference_mwes(self) -> list[Step[ReferenceMweSet]]:
        """Plan the MWEs of each test set, with their patterns, frequencies and groups."""
        tagger_name = self.options.source_tagger
        tagger = TaggerReference.from_name(tagger_name) if tagger_name else None
        mwes_by_test_set = []
        for test_index in range(len(self.data_steps.test_set_names)):
            annotated_mwes = create_cached_step(
                "evaluate",
                annotate_mwes_from_training_corpus,
                self._plan_mwe_detection(test_index),
                self._training_steps.text_processors,
                tagger,
                self._training_steps.bitext,
            )
            mwes_by_test_set.append(self._plan_breakdown_groups(annotated_mwes, test_index))
        return mwes_by_test_set

    def _plan_mwe_detection(self, test_index: int) -> Step[ReferenceMweSet]:
        """Plan finding one test set's MWEs, by the first method that the options provide.

        The methods are `--mwe-test` (for the first test set only), `--identifier`, `--idioms`,
        and derivation from the test pairs.
        """
        options = self.options
        training_steps = self._training_steps
        splits = self.data_steps.held_out_splits
        test_set = create_uncached_step(get_test_set, splits, test_index)

        if options.mwe_test and test_index == 0:
            mwe_file = InputFile.from_path(options.mwe_test)
            line_count = create_uncached_step(len, test_set)
            mwes = create_cached_step("evaluate", read_reference_mwes, mwe_file, line_count)
            self.validation_steps.append(mwes)
            return mwes

        if options.identifier:
            # Opening it now rejects an invalid identifier before any step runs.
            open_model_or_lexicon(options.identifier, training_steps.language_pair.source)
            return create_cached_step(
                "evaluate",
                identify_mwes_in_raw_pairs,
                test_set,
                training_steps.text_processors,
                training_steps.bitext,
                str(options.identifier.resolve()),
                compute_identifier_digest(options.identifier),
            )

        if options.idioms and (self.mwe_resources.augmentations_by_method or options.fine_tune):
            from smtmwe.experiment.steps.augmentation import find_reference_idioms

            return create_cached_step(
                "evaluate",
                find_reference_idioms,
                self.mwe_resources.idioms,
                splits,
                test_index,
                training_steps.language_pair,
            )

        mwes = create_cached_step(
            "evaluate",
            derive_mwes_from_raw_pairs,
            test_set,
            training_steps.text_processors,
            training_steps.bitext,
        )
        if self._uses_dictionary and not options.dictionary:
            dictionary = self.mwe_resources.dictionary
            mwes = create_cached_step("evaluate", filter_by_dictionary, mwes, dictionary)
        return mwes

    def _plan_breakdown_groups(
        self, mwes: Step[ReferenceMweSet], test_index: int
    ) -> Step[ReferenceMweSet]:
        """Plan grouping `mwes` by augmentation coverage and by predicted idiomaticity."""
        for method, augmentation in self.mwe_resources.augmentations_by_method.items():
            from smtmwe.experiment.steps.augmentation import group_by_augmentation_coverage

            mwes = create_cached_step(
                "evaluate",
                group_by_augmentation_coverage,
                mwes,
                method,
                augmentation.filtered_pairs,
                self._training_steps.language_pair.source,
            )
        if self.mwe_resources.literal_use_detector:
            from smtmwe.experiment.steps.idiomaticity import group_by_predicted_idiomaticity

            mwes = create_cached_step(
                "idiomaticity",
                group_by_predicted_idiomaticity,
                mwes,
                self.mwe_resources.literal_use_detector,
                self.data_steps.held_out_splits,
                test_index,
            )
        return mwes

    def _plan_fine_tuning(self) -> Step[Any]:
        """Add the system `fine-tuned`, and return the scores of all checkpoints of its sweep."""
        from smtmwe.experiment.steps.fine_tuning_sweep import plan_fine_tuning_sweep

        for baseline_name in self.systems.baseline_names:
            base_model = self.systems.runs_by_system[baseline_name][0].neural_model
            if not base_model:
                continue
            sweep = plan_fine_tuning_sweep(
                self.options,
                self.data_steps,
                base_model,
                self.mwe_resources.idioms,
                self.reference_mwes[0],
            )
            engine_name = self.systems.engine_names[baseline_name]
            self.systems.add_system("fine-tuned", engine_name, [sweep.selected_system])
            return sweep.checkpoint_scores
        raise UserError("--fine-tune needs --engine neural, with a model other than chat.")

    def _plan_pipeline(self, run: PlannedSystem) -> Step[TranslationPipeline]:
        return create_uncached_step(
            TranslationPipeline,
            self._training_steps.text_processors,
            run.translator,
            self._training_steps.corpus_models,
            self.mwe_resources.glossary_terms,
            self.mwe_resources.literal_use_detector,
        )

    def _plan_comparison(self, test_index: int) -> Step[SystemComparison]:
        """Plan translating one test set with every run of every system, and scoring the outputs."""
        splits = self.data_steps.held_out_splits

        def plan_translation(run: PlannedSystem) -> Step[Any]:
            pipeline = self._plan_pipeline(run)
            return create_cached_step("translate", translate_test_set, pipeline, splits, test_index)

        system_outputs = tuple(
            (name, tuple(map(plan_translation, runs)))
            for name, runs in self.systems.runs_by_system.items()
        )
        return create_cached_step(
            "evaluate",
            score_test_set,
            self.data_steps.test_set_names[test_index],
            splits,
            test_index,
            self.reference_mwes[test_index],
            system_outputs,
            build_scoring_config(self.options, self._training_steps.language_pair.target),
        )

    def _plan_evaluation_results(self, checkpoint_scores: Step[Any] | None) -> Step[Any]:
        """Plan the significance tests and tables of the report, including learning curves."""
        runs_by_system = self.systems.runs_by_system
        tuning_curves = tuple(
            (name, tuple(run.dev_bleu_curve for run in runs))
            for name, runs in runs_by_system.items()
            if runs[0].dev_bleu_curve
        )
        results = create_cached_step(
            "report", compute_results, self.comparisons, self.options.seed, tuning_curves
        )
        validation_histories = tuple(
            (name, runs[0].validation_history)
            for name, runs in runs_by_system.items()
            if runs[0].validation_history
        )
        subsampled_systems = tuple(self.systems.subsampled_systems.values())
        full_pair_count: Step[int] | int = 0
        if subsampled_systems:
            full_pair_count = create_uncached_step(len, self._training_steps.bitext)
        return create_cached_step(
            "report",
            add_learning_curve_tables,
            results,
            validation_histories,
            subsampled_systems,
            full_pair_count,
            checkpoint_scores,
        )
