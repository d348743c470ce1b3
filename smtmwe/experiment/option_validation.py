"""Rejection of run options that cannot take effect, given the other options."""

from collections.abc import Collection

from smtmwe.corpus import opus
from smtmwe.errors import UserError
from smtmwe.experiment.neural_options import BUILTIN_MODEL_NAMES, NEURAL_ARCHITECTURES
from smtmwe.experiment.option_metadata import Requirement, format_flag
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.strategies import STRATEGIES, StrategyResource, resolve_strategy_names


def reject_unused_options(options: RunOptions, option_names: Collection[str]) -> None:
    """Raise `UserError` if one of `option_names` is set in `options` but can have no effect.

    An option at its default value is always accepted.
    """
    is_satisfied = evaluate_requirements(options)
    metadata_by_name = RunOptions.get_option_metadata()
    changed_names = [
        name
        for name, field in RunOptions.model_fields.items()
        if name in option_names and getattr(options, name) != field.default
    ]
    for requirement in Requirement:
        for name in changed_names:
            if metadata_by_name[name].requires is requirement and not is_satisfied[requirement]:
                raise UserError(
                    f"{format_flag(name)} has no effect: it needs {requirement.value}. "
                    "Remove the option, or meet that requirement."
                )


def evaluate_requirements(options: RunOptions) -> dict[Requirement, bool]:
    """Return, for every `Requirement`, whether the run that `options` describe satisfies it."""
    resources = _collect_strategy_resources(options)
    return (
        _evaluate_data_requirements(options)
        | _evaluate_phrase_based_requirements(options, resources)
        | _evaluate_mwe_requirements(options, resources)
        | _evaluate_neural_requirements(options, resources)
    )


def _collect_strategy_resources(options: RunOptions) -> StrategyResource:
    """Return the union of the resources that the run's strategies need."""
    # With the neural engine, the default of `--strategy` does not apply: only the baseline runs.
    is_baseline_only = "neural" in options.engine and "strategy" not in options.model_fields_set
    resources = StrategyResource.NONE
    for name in resolve_strategy_names([] if is_baseline_only else options.strategy):
        resources |= STRATEGIES[name].resources
    return resources


def _has_trained_baseline(options: RunOptions) -> bool:
    """Whether the run trains a baseline on its corpus, and does not only load existing models."""
    neural_baselines = set(options.compare_neural)
    if "neural" in options.engine:
        neural_baselines.add(options.neural_model)
    has_phrase_based_engine = any(engine != "neural" for engine in options.engine)
    trains_phrase_based_baseline = has_phrase_based_engine and not options.baseline_model
    return trains_phrase_based_baseline or not neural_baselines.isdisjoint(NEURAL_ARCHITECTURES)


def _evaluate_data_requirements(options: RunOptions) -> dict[Requirement, bool]:
    return {
        Requirement.OPUS_CORPUS: str(options.data).startswith(opus.OPUS_PREFIX),
        Requirement.AUTOMATIC_SPLIT: not (options.dev and options.test),
        Requirement.AUTOMATIC_DEV_SPLIT: not options.dev,
        Requirement.AUTOMATIC_TEST_SPLIT: not options.test,
        Requirement.GLOSSARY: bool(options.glossary),
        Requirement.TRAINED_BASELINE: _has_trained_baseline(options),
    }


def _evaluate_phrase_based_requirements(
    options: RunOptions, resources: StrategyResource
) -> dict[Requirement, bool]:
    has_phrase_based_engine = any(engine != "neural" for engine in options.engine)
    # The neural engine gets a strategy's phrase tables from the embedded engine.
    combines_engines = "neural" in options.engine and StrategyResource.PHRASE_TABLES in resources
    return {
        Requirement.PHRASE_BASED_MODEL: has_phrase_based_engine or combines_engines,
        Requirement.PHRASE_BASED_ENGINE: has_phrase_based_engine,
        Requirement.EMBEDDED_ENGINE: "embedded" in options.engine or combines_engines,
        Requirement.TUNING_RUNS: has_phrase_based_engine or options.runs == options.neural_runs,
        Requirement.MOSES_ENGINE: "moses" in options.engine,
    }


def _evaluate_mwe_requirements(
    options: RunOptions, resources: StrategyResource
) -> dict[Requirement, bool]:
    # Every strategy but the baseline needs a resource, and its run writes `dictionary.tsv`.
    uses_dictionary = resources != StrategyResource.NONE or options.fine_tune
    return {
        Requirement.DICTIONARY: uses_dictionary,
        Requirement.LEARNED_DICTIONARY: uses_dictionary and not options.dictionary,
        Requirement.LARGE_DICTIONARY: StrategyResource.LARGE_DICTIONARY in resources,
        Requirement.DEFAULT_COLLOCATIONS: StrategyResource.DEFAULT_COLLOCATIONS in resources,
        Requirement.STRONG_COLLOCATIONS: StrategyResource.STRONG_COLLOCATIONS in resources,
        Requirement.FREQUENT_COLLOCATIONS: StrategyResource.FREQUENT_COLLOCATIONS in resources,
        Requirement.COLLOCATION_MERGER: StrategyResource.COLLOCATION_MERGER in resources,
        Requirement.COLLOCATIONS: bool(resources & StrategyResource.ANY_COLLOCATIONS),
    }


def _evaluate_neural_requirements(
    options: RunOptions, resources: StrategyResource
) -> dict[Requirement, bool]:
    uses_neural_engine = "neural" in options.engine or StrategyResource.NEURAL_MODEL in resources
    model_names = set(options.compare_neural)
    if uses_neural_engine:
        model_names.add(options.neural_model)
    trains_model = not model_names.isdisjoint(NEURAL_ARCHITECTURES)
    uses_pretrained_model = not model_names.issubset(BUILTIN_MODEL_NAMES)
    augments_corpus = StrategyResource.AUGMENTED_PAIRS in resources
    return {
        Requirement.NEURAL_ENGINE: uses_neural_engine,
        Requirement.NEURAL_SEARCH: trains_model or uses_pretrained_model,
        Requirement.NEURAL_TRAINING: trains_model,
        Requirement.PRETRAINED_MODEL: uses_pretrained_model,
        Requirement.FINE_TUNING: options.fine_tune,
        Requirement.IDIOM_LIST: augments_corpus or options.fine_tune or bool(options.idiomaticity),
        Requirement.AUGMENTATION: augments_corpus,
        Requirement.CHAT_MODEL: "chat" in model_names or StrategyResource.CHAT_MODEL in resources,
        Requirement.CHAT_SERVER: bool(options.chat_address),
    }
