"""The registry of strategies: the ways of integrating MWEs into a translation system.

Each `build_*_spec` function takes the step of the training `corpus` and the run's MWE
`resources`, and returns a `SystemSpec`. Codes such as D1-1 are from Skadiņa (2016), section 5.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Flag, auto

from smtmwe.errors import UserError
from smtmwe.experiment.steps.mwe_resources import MweResources, append_dictionary_entries
from smtmwe.system_spec import (
    CorpusTable,
    DictionaryTable,
    MultiAlignmentTable,
    MweEvidence,
    SystemSpec,
    TableCombination,
    TuningOptimizer,
)
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.workflow.steps import Step, create_uncached_step

CorpusStep = Step[Bitext]


class StrategyResource(Flag):
    """What a strategy needs besides the corpus, which decides the options that can affect it."""

    NONE = 0
    DICTIONARY = auto()
    LARGE_DICTIONARY = auto()
    DEFAULT_COLLOCATIONS = auto()
    """Collocations that pass the thresholds of `--concat`."""
    STRONG_COLLOCATIONS = auto()
    """Collocations that pass the thresholds of `--concat-strong`."""
    FREQUENT_COLLOCATIONS = auto()
    """Collocations that pass the thresholds of `--concat-frequent`."""
    COLLOCATION_MERGER = auto()
    """The collocations are merged into single tokens, as `--concat-reading` specifies."""
    IDENTIFIER = auto()
    PHRASE_TABLES = auto()
    """Phrase tables under every engine, so that the neural engine needs the embedded one too."""
    NEURAL_MODEL = auto()
    """A neural model under every engine."""
    AUGMENTED_PAIRS = auto()
    CHAT_MODEL = auto()

    ANY_COLLOCATIONS = DEFAULT_COLLOCATIONS | STRONG_COLLOCATIONS | FREQUENT_COLLOCATIONS


@dataclass(frozen=True)
class StrategySpec:
    """A registered strategy."""

    name: str
    """The value of `--strategy`. Run directories and `results.json` store it."""
    build_spec: Callable[[CorpusStep, MweResources], SystemSpec]
    resources: StrategyResource
    """What `build_spec` needs. Options for any other resource are rejected."""
    paper_code: str | None = None
    """The code in Skadiņa (2016), which `--strategy` also accepts."""
    is_in_all: bool = True
    """Whether `--strategy all` includes it."""


def build_baseline_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """One phrase table, trained on the unmodified corpus."""
    return SystemSpec((CorpusTable(corpus),))


def build_retrain_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """D1-1: the dictionary entries are appended to the training pairs."""
    extended_corpus = append_dictionary_entries(corpus, resources.dictionary)
    return SystemSpec((CorpusTable(extended_corpus),))


def build_retrain_large_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """D1-2: the entries of the large dictionary are appended to the training pairs."""
    extended_corpus = append_dictionary_entries(corpus, resources.large_dictionary)
    return SystemSpec((CorpusTable(extended_corpus),))


def build_dual_table_both_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """D2-1: the dictionary is a second table, and both tables score every phrase."""
    system_spec = build_dual_table_spec(corpus, resources)
    return replace(system_spec, table_combination=TableCombination.BOTH)


def build_dual_table_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """D2-2: the dictionary is a second table, and either table may translate a phrase."""
    tables = (CorpusTable(corpus), DictionaryTable(resources.dictionary))
    return SystemSpec(tables, table_combination=TableCombination.EITHER)


def build_feature_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """D3: the dictionary is merged into the table by fill-up, and a feature marks its pairs."""
    system_spec = build_dual_table_spec(corpus, resources)
    return replace(system_spec, table_combination=TableCombination.FILL_UP)


def build_concat_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """S1: collocations are merged into single tokens."""
    merger = resources.plan_collocation_merger(resources.options.concat)
    return SystemSpec((CorpusTable(corpus),), merger=merger)


def build_concat_strong_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """S2: only strongly associated collocations are merged."""
    merger = resources.plan_collocation_merger(resources.options.concat_strong)
    return SystemSpec((CorpusTable(corpus),), merger=merger)


def build_concat_frequent_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """S3: only frequent collocations are merged."""
    merger = resources.plan_collocation_merger(resources.options.concat_frequent)
    return SystemSpec((CorpusTable(corpus),), merger=merger)


def build_concat_dictionary_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """C1: the dictionary entries are merged."""
    merger = resources.plan_expression_merger(resources.dictionary_expressions)
    return SystemSpec((CorpusTable(corpus),), merger=merger)


def build_concat_all_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """C2: the dictionary entries and the collocations of S1 are merged."""
    merger = resources.plan_collocation_merger(
        resources.options.concat, resources.dictionary_expressions
    )
    return SystemSpec((CorpusTable(corpus),), merger=merger)


def build_concat_identified_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """Carpuat and Diab's static integration, limited to occurrences that an identifier marks."""
    return SystemSpec((CorpusTable(corpus),), merger=resources.plan_identifier_merger())


def build_hybrid_both_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """C3: the tables of D1-1 and S1 both score every phrase."""
    system_spec = build_hybrid_either_spec(corpus, resources)
    return replace(system_spec, table_combination=TableCombination.BOTH)


def build_hybrid_either_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """C4: the table of either D1-1 or S1 may translate a phrase."""
    retrain_tables = build_retrain_spec(corpus, resources).tables
    return SystemSpec((*retrain_tables, _build_concat_table(corpus, resources)))


def build_hybrid_lists_first_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """C5: the table of S1, then the dictionary. Either may translate, so this equals C6."""
    return build_hybrid_spec(corpus, resources)


def build_hybrid_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """C6: the dictionary, then the table of S1."""
    dictionary_table = DictionaryTable(resources.dictionary)
    return SystemSpec((dictionary_table, _build_concat_table(corpus, resources)))


def build_inflected_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """A second table of lemma pairs is inflected for each sentence (Chahuneau et al. 2013)."""
    return SystemSpec(
        (CorpusTable(corpus),),
        optimizer=TuningOptimizer.MIRA,
        lemma_table=resources.lemma_phrase_table,
    )


def build_best_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """Every component that improved held-out dev scores. MWEs add an alignment and features."""
    mwe_evidence = MweEvidence(
        dictionary=resources.unfiltered_dictionary,
        collocations=resources.plan_collocations(resources.options.concat_strong),
        merger=resources.plan_expression_merger(resources.dictionary_expressions),
    )
    user_tables = (DictionaryTable(resources.dictionary),) if resources.options.dictionary else ()
    return replace(
        build_best_without_mwes_spec(corpus, resources),
        tables=(MultiAlignmentTable(corpus, mwe_evidence), *user_tables),
        lemma_table=resources.lemma_phrase_table,
    )


def build_combined_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """`best` and a neural model both generate hypotheses, and a tuned reranker selects one."""
    return replace(build_best_spec(corpus, resources), is_engine_combination=True)


def build_best_without_mwes_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """The ablation of `best`: only the components that do not use MWEs."""
    return SystemSpec(
        (MultiAlignmentTable(corpus, mwe_evidence=None),),
        word_class_counts=(200, 50),
        domain_lm_corpus=corpus,
        optimizer=TuningOptimizer.MIRA,
    )


def build_augment_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """Pairs that a chat model generates for each idiom extend the corpus (Santamaría et al.)."""
    return _build_augmented_spec(corpus, resources.plan_augmented_pairs("written"))


def build_augment_slots_spec(corpus: CorpusStep, resources: MweResources) -> SystemSpec:
    """As `augment`, but idioms replace aligned spans of training pairs, with no chat model."""
    return _build_augmented_spec(corpus, resources.plan_augmented_pairs("slotted"))


def _build_augmented_spec(corpus: CorpusStep, synthetic_pairs: CorpusStep) -> SystemSpec:
    extended_corpus = create_uncached_step(Bitext.concatenate_with, corpus, synthetic_pairs)
    return SystemSpec((CorpusTable(extended_corpus),))


def _build_concat_table(corpus: CorpusStep, resources: MweResources) -> CorpusTable:
    """Return the table of S1, whose phrases are split back into words."""
    return CorpusTable(corpus, merger=build_concat_spec(corpus, resources).merger)


_HYBRID_RESOURCES = (
    StrategyResource.DICTIONARY
    | StrategyResource.DEFAULT_COLLOCATIONS
    | StrategyResource.COLLOCATION_MERGER
    | StrategyResource.PHRASE_TABLES
)
_BEST_RESOURCES = (
    StrategyResource.DICTIONARY
    | StrategyResource.STRONG_COLLOCATIONS
    | StrategyResource.PHRASE_TABLES
)
_STRATEGY_SPECS = (
    StrategySpec("baseline", build_baseline_spec, StrategyResource.NONE),
    StrategySpec("retrain", build_retrain_spec, StrategyResource.DICTIONARY, paper_code="D1-1"),
    StrategySpec(
        "retrain-large",
        build_retrain_large_spec,
        StrategyResource.LARGE_DICTIONARY,
        paper_code="D1-2",
    ),
    StrategySpec(
        "dual-table-both",
        build_dual_table_both_spec,
        StrategyResource.DICTIONARY | StrategyResource.PHRASE_TABLES,
        paper_code="D2-1",
    ),
    StrategySpec(
        "dual-table",
        build_dual_table_spec,
        StrategyResource.DICTIONARY | StrategyResource.PHRASE_TABLES,
        paper_code="D2-2",
    ),
    StrategySpec(
        "feature",
        build_feature_spec,
        StrategyResource.DICTIONARY | StrategyResource.PHRASE_TABLES,
        paper_code="D3",
    ),
    StrategySpec(
        "concat",
        build_concat_spec,
        StrategyResource.DEFAULT_COLLOCATIONS | StrategyResource.COLLOCATION_MERGER,
        paper_code="S1",
    ),
    StrategySpec(
        "concat-strong",
        build_concat_strong_spec,
        StrategyResource.STRONG_COLLOCATIONS | StrategyResource.COLLOCATION_MERGER,
        paper_code="S2",
    ),
    StrategySpec(
        "concat-frequent",
        build_concat_frequent_spec,
        StrategyResource.FREQUENT_COLLOCATIONS | StrategyResource.COLLOCATION_MERGER,
        paper_code="S3",
    ),
    StrategySpec(
        "concat-dictionary",
        build_concat_dictionary_spec,
        StrategyResource.DICTIONARY,
        paper_code="C1",
    ),
    StrategySpec(
        "concat-all",
        build_concat_all_spec,
        StrategyResource.DICTIONARY
        | StrategyResource.DEFAULT_COLLOCATIONS
        | StrategyResource.COLLOCATION_MERGER,
        paper_code="C2",
    ),
    StrategySpec("hybrid-both", build_hybrid_both_spec, _HYBRID_RESOURCES, paper_code="C3"),
    StrategySpec("hybrid-either", build_hybrid_either_spec, _HYBRID_RESOURCES, paper_code="C4"),
    StrategySpec(
        "hybrid-lists-first", build_hybrid_lists_first_spec, _HYBRID_RESOURCES, paper_code="C5"
    ),
    StrategySpec("hybrid", build_hybrid_spec, _HYBRID_RESOURCES, paper_code="C6"),
    StrategySpec(
        "inflected",
        build_inflected_spec,
        StrategyResource.DICTIONARY | StrategyResource.PHRASE_TABLES,
    ),
    StrategySpec("best", build_best_spec, _BEST_RESOURCES),
    StrategySpec(
        "best-without-mwes",
        build_best_without_mwes_spec,
        StrategyResource.PHRASE_TABLES,
        is_in_all=False,
    ),
    StrategySpec(
        "concat-identified",
        build_concat_identified_spec,
        StrategyResource.IDENTIFIER,
        is_in_all=False,
    ),
    StrategySpec(
        "combined",
        build_combined_spec,
        _BEST_RESOURCES | StrategyResource.NEURAL_MODEL,
        is_in_all=False,
    ),
    StrategySpec(
        "augment",
        build_augment_spec,
        StrategyResource.AUGMENTED_PAIRS | StrategyResource.CHAT_MODEL,
        is_in_all=False,
    ),
    StrategySpec(
        "augment-slots", build_augment_slots_spec, StrategyResource.AUGMENTED_PAIRS, is_in_all=False
    ),
)
STRATEGIES = {strategy.name: strategy for strategy in _STRATEGY_SPECS}
_NAMES_BY_PAPER_CODE = {
    strategy.paper_code: strategy.name for strategy in _STRATEGY_SPECS if strategy.paper_code
}


def resolve_strategy_name(name_or_code: str) -> str:
    """Return the registered name for `name_or_code`, a name or a paper code in any letter case."""
    name = _NAMES_BY_PAPER_CODE.get(name_or_code.upper(), name_or_code.lower())
    if name not in STRATEGIES:
        raise UserError(
            f"There is no strategy {name_or_code}. Choose from: {', '.join(STRATEGIES)}, all."
        )
    return name


def resolve_strategy_names(requested_names: Iterable[str]) -> list[str]:
    """Resolve `requested_names`, which may include `all`, to unique names with baseline first."""
    names = ["baseline"]
    for requested_name in requested_names:
        if requested_name.lower() == "all":
            names += [strategy.name for strategy in _STRATEGY_SPECS if strategy.is_in_all]
        else:
            names.append(resolve_strategy_name(requested_name))
    return list(dict.fromkeys(names))
