"""Rejection of run options that cannot take effect."""

import pytest

from smtmwe import UserError
from smtmwe.experiment.option_metadata import Requirement, format_flag
from smtmwe.experiment.option_validation import evaluate_requirements, reject_unused_options
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.experiment.strategies import STRATEGIES, StrategyResource

NEURAL = {"engine": "neural"}
CHAT = {"compare_neural": "chat"}
IMPORTED = {"baseline_model": "moses.ini"}

# Each case has an option, its value, options that leave it unused, and options that use it.
CASES = [
    ("opus_address", "http://127.0.0.1", {"data": "corpus"}, {"data": "opus:DGT"}),
    ("split", "random", {"dev": "a", "test": "b"}, {"dev": "a"}),
    ("dev_size", 5, {"dev": "a"}, {"test": "b"}),
    ("test_size", 5, {"test": "b"}, {"dev": "a"}),
    ("train_size", 50, IMPORTED, IMPORTED | {"compare_neural": "lstm"}),
    ("train_size", 50, IMPORTED | {"strategy": "combined"}, {"compare_neural": "owner/model"}),
    ("train_size", 50, NEURAL | {"neural_model": "owner/model"}, NEURAL),
    ("lm_order", 3, NEURAL | {"strategy": "retrain"}, NEURAL | {"strategy": "D2-2"}),
    ("baseline_model", "moses.ini", NEURAL | {"strategy": "best"}, {"engine": "moses"}),
    ("prune", False, {"engine": "moses"}, NEURAL | {"strategy": "best"}),
    ("runs", 2, NEURAL, NEURAL | {"neural_runs": 2}),
    ("moses_iterations", 2, {}, {"engine": ["embedded", "moses"]}),
    ("threshold", 0.5, {"strategy": "baseline"}, {"strategy": "concat"}),
    ("threshold", 0.5, NEURAL, NEURAL | {"fine_tune": True}),
    ("lexicon", "words.tsv", {"dictionary": "terms.tsv"}, {}),
    ("large_threshold", 0.2, {"strategy": "retrain"}, {"strategy": "all"}),
    ("concat", "2,2", {"strategy": "concat-strong"}, {"strategy": "hybrid-both"}),
    ("concat_strong", "2,2", {"strategy": "concat"}, {"strategy": "best"}),
    ("concat_reading", "longest", {"strategy": "best"}, {"strategy": "concat-strong"}),
    ("concat_frequent", "2,2", {"strategy": "concat"}, {"strategy": "S3"}),
    ("reject_regex", "a", {"strategy": "concat-dictionary"}, {"strategy": "best"}),
    ("glossary_mode", "force", {}, {"glossary": "terms.tsv"}),
    ("neural_model", "lstm", {"compare_neural": "lstm"}, {"strategy": "combined"}),
    ("beam", 2, CHAT, {"compare_neural": "owner/model"}),
    ("neural_updates", 9, {"compare_neural": "owner/model"}, {"compare_neural": "lstm"}),
    ("neural_prefix", ">>es<<", NEURAL, NEURAL | {"neural_model": "owner/model"}),
    ("replay", 2, NEURAL, NEURAL | {"fine_tune": True}),
    ("idioms", "idioms.tsv", {}, {"idiomaticity": "classifier"}),
    ("idiom_count", 5, {"idiomaticity": "classifier"}, {"strategy": "augment-slots"}),
    ("chat_model", "model", {"strategy": "augment-slots"}, {"strategy": "augment"}),
    ("chat_timeout", 5, CHAT, CHAT | {"chat_address": "http://127.0.0.1"}),
]
parametrize_cases = pytest.mark.parametrize(
    ("name", "value", "unsatisfying_values", "satisfying_values"),
    CASES,
    ids=[name for name, *_ in CASES],
)


def validate_values(values):
    reject_unused_options(RunOptions.from_values(values), option_names=values)


@parametrize_cases
def test_option_is_rejected_without_its_requirement(
    name, value, unsatisfying_values, satisfying_values
):
    with pytest.raises(UserError, match=f"^{format_flag(name)} has no effect"):
        validate_values(unsatisfying_values | {name: value})


@parametrize_cases
def test_option_is_accepted_with_its_requirement(
    name, value, unsatisfying_values, satisfying_values
):
    validate_values(satisfying_values | {name: value})


def test_cases_cover_every_requirement():
    metadata_by_name = RunOptions.get_option_metadata()
    assert {metadata_by_name[name].requires for name, *_ in CASES} == set(Requirement)


def test_every_requirement_is_evaluated():
    assert set(evaluate_requirements(RunOptions())) == set(Requirement)


def test_default_value_is_accepted_without_its_requirement():
    validate_values({"beam": 5})


def test_only_the_named_options_are_checked():
    reject_unused_options(RunOptions(beam=2, runs=1), option_names=["runs"])


def test_only_the_baseline_needs_no_resources():
    actual = [name for name, strategy in STRATEGIES.items() if not strategy.resources]
    assert actual == ["baseline"]


@pytest.fixture(scope="module")
def demo_plan():
    return ExperimentPlan(RunOptions(strategy=["baseline"], runs=1))


@pytest.mark.parametrize("name", [name for name, spec in STRATEGIES.items() if spec.is_in_all])
def test_declared_phrase_tables_agree_with_the_system_spec(demo_plan, name):
    strategy = STRATEGIES[name]
    corpus = demo_plan.data_steps.training_data.train_corpus
    system_spec = strategy.build_spec(corpus, demo_plan.mwe_resources)
    expected = not system_spec.is_single_corpus_table
    assert (StrategyResource.PHRASE_TABLES in strategy.resources) == expected
