"""The option models of the commands: one definition for the API, the command line and YAML."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from smtmwe.experiment.neural_options import NeuralOptions
from smtmwe.experiment.option_metadata import (
    CommandOptions,
    FractionValue,
    HelpGroup,
    LanguageCode,
    OneOrMany,
    PathKind,
    PositiveInteger,
    Requirement,
    declare_option,
)

DEFAULT_DICTIONARY_THRESHOLD = 0.7
DEFAULT_LARGE_DICTIONARY_THRESHOLD = 0.4

CollocationThresholds = Annotated[str, Field(pattern=r"^[0-9]+(/[0-9]+)?, ?[0-9]+(\.[0-9]+)?$")]
"""Minimum frequency and G² score: `FREQUENCY,G2`, or `SOURCE/TARGET,G2` for two frequencies."""


def _validate_regex(pattern: str) -> str:
    try:
        return re.compile(pattern).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None


class CorpusOptions(CommandOptions):
    """Options that select the parallel corpus and its preprocessing."""

    data: Path | None = declare_option(
        None,
        "A directory with train, dev and test files, such as train.en.gz; or opus:NAME.",
        group=HelpGroup.BASIC,
        rank=2,
        path_kind=PathKind.PATH_OR_OPUS_NAME,
    )
    opus_address: str = declare_option(
        "https://opus.nlpl.eu/opusapi/",
        "URL of the OPUS API, or of a mirror.",
        group=HelpGroup.CORPUS,
        requires=Requirement.OPUS_CORPUS,
    )
    train: OneOrMany[Path] = declare_option(
        [],
        "A translation memory, a directory of them, or NAME for NAME.en and NAME.es. Repeatable.",
        group=HelpGroup.BASIC,
        rank=1,
        path_kind=PathKind.PATH,
    )
    source: LanguageCode | None = declare_option(
        None, "The source language code.", group=HelpGroup.BASIC, rank=3, short_flag="-s"
    )
    target: LanguageCode | None = declare_option(
        None, "The target language code.", group=HelpGroup.BASIC, rank=4, short_flag="-t"
    )
    tokenizer: Literal["sacremoses", "mosestokenizer", "none"] = declare_option(
        "sacremoses",
        "The tokenizer. mosestokenizer needs Perl; none splits at spaces only.",
        group=HelpGroup.CORPUS,
    )
    lowercase: bool = declare_option(
        False, "Lowercase all text instead of truecasing it.", group=HelpGroup.CORPUS
    )
    max_length: PositiveInteger = declare_option(
        80,
        "Drop training pairs with more than this many tokens on either side.",
        group=HelpGroup.CORPUS,
        le=1000,
    )


class TermExtractionOptions(CorpusOptions):
    """The options of `smtmwe terms`."""

    top: PositiveInteger | None = declare_option(
        None, "Maximum number of terms. Without it, candidates with low termhood are omitted."
    )


class DictionaryOptions(CorpusOptions):
    """Options for building the bilingual dictionary."""

    source_tagger: str | None = declare_option(
        None,
        "The source POS tagger: a directory from `tagger train`, nltk, or spacy:MODEL.",
        group=HelpGroup.DICTIONARY,
        path_kind=PathKind.PATH_OR_NAME,
    )
    target_tagger: str | None = declare_option(
        None,
        "The target POS tagger, specified as for --source-tagger.",
        group=HelpGroup.DICTIONARY,
        path_kind=PathKind.PATH_OR_NAME,
        requires=Requirement.LEARNED_DICTIONARY,
    )
    source_patterns: Path | None = declare_option(
        None,
        "Source MWE patterns: a file, or the name of a built-in set.",
        group=HelpGroup.DICTIONARY,
        path_kind=PathKind.PATH_OR_NAME,
        requires=Requirement.LEARNED_DICTIONARY,
    )
    target_patterns: Path | None = declare_option(
        None,
        "Target MWE patterns, specified as for --source-patterns.",
        group=HelpGroup.DICTIONARY,
        path_kind=PathKind.PATH_OR_NAME,
        requires=Requirement.LEARNED_DICTIONARY,
    )
    lexicon: Path | None = declare_option(
        None,
        "Word translations, used as evidence when scoring candidate pairs.",
        group=HelpGroup.DICTIONARY,
        rank=6,
        path_kind=PathKind.PATH,
        requires=Requirement.LEARNED_DICTIONARY,
    )
    threshold: FractionValue | None = declare_option(
        None,
        f"Minimum entry score; by default {DEFAULT_DICTIONARY_THRESHOLD} for a learned dictionary.",
        group=HelpGroup.DICTIONARY,
        rank=2,
        requires=Requirement.DICTIONARY,
    )
    mwe_class: OneOrMany[Literal["term", "name", "verbal", "fixed", "other"]] = declare_option(
        [],
        "Keep only entries of this MWE class. Repeatable.",
        group=HelpGroup.DICTIONARY,
        rank=4,
        requires=Requirement.LEARNED_DICTIONARY,
    )
    max_literal: FractionValue | None = declare_option(
        None,
        "Maximum literalness score of an entry, from 0 to 1.",
        group=HelpGroup.DICTIONARY,
        rank=5,
        requires=Requirement.LEARNED_DICTIONARY,
    )


class CollocationFilterOptions(CommandOptions):
    """Options that accept or reject particular collocations."""

    accept: Path | None = declare_option(
        None,
        "Collocations to keep regardless of their scores, one per line.",
        group=HelpGroup.MERGING,
        path_kind=PathKind.PATH,
        requires=Requirement.COLLOCATIONS,
    )
    reject: Path | None = declare_option(
        None,
        "Collocations to drop, one per line.",
        group=HelpGroup.MERGING,
        path_kind=PathKind.PATH,
        requires=Requirement.COLLOCATIONS,
    )
    reject_regex: OneOrMany[Annotated[str, AfterValidator(_validate_regex)]] = declare_option(
        [],
        "Drop collocations that contain a match of this regular expression. Repeatable.",
        group=HelpGroup.MERGING,
        requires=Requirement.COLLOCATIONS,
    )


class ScoreOptions(CommandOptions):
    """Options for scoring translations."""

    metric: OneOrMany[Literal["bleu", "chrf", "ter"]] = declare_option(
        ["bleu", "chrf", "ter"],
        "A metric to compute. BLEU is always computed. Repeatable.",
        group=HelpGroup.SCORING,
    )
    score_lowercase: bool = declare_option(
        False, "Ignore case in BLEU and chrF.", group=HelpGroup.SCORING
    )
    score_tokenize: Literal["13a", "intl", "zh", "char", "none", "moses"] | None = declare_option(
        None,
        "The BLEU tokenizer; by default, the standard one for the target language.",
        group=HelpGroup.SCORING,
    )
    comet: str | None = declare_option(
        None, "Also score with this COMET model.", group=HelpGroup.SCORING
    )
    mwe_test: Path | None = declare_option(
        None,
        "A table of reference MWEs: line number, source, target and optional class.",
        group=HelpGroup.SCORING,
        path_kind=PathKind.PATH,
    )
    identifier: Path | None = declare_option(
        None,
        "An identifier model or a lexicon that finds the MWEs to score.",
        group=HelpGroup.SCORING,
        path_kind=PathKind.PATH,
    )
    seed: int = declare_option(1, "The random seed.", group=HelpGroup.EXECUTION, ge=0)


class MosesOptions(CommandOptions):
    """Options that locate and configure an external Moses installation."""

    moses_home: Path | None = declare_option(
        None,
        "The directory of a compiled Moses; by default, $MOSES_HOME.",
        group=HelpGroup.ENGINES,
        path_kind=PathKind.PATH,
        requires=Requirement.MOSES_ENGINE,
    )
    moses_image: str | None = declare_option(
        None,
        "Run Moses in this Docker or Podman image.",
        group=HelpGroup.ENGINES,
        requires=Requirement.MOSES_ENGINE,
    )
    moses_aligner: Literal["mgiza", "fast_align"] = declare_option(
        "mgiza",
        "The word aligner of the Moses engine.",
        group=HelpGroup.ENGINES,
        requires=Requirement.MOSES_ENGINE,
    )
    moses_iterations: PositiveInteger = declare_option(
        15,
        "Maximum number of MERT iterations for the Moses engine.",
        group=HelpGroup.ENGINES,
        requires=Requirement.MOSES_ENGINE,
    )


class IdiomaticityOptions(CommandOptions):
    """The options of `smtmwe idiomaticity train`."""

    encoder: str = declare_option(
        "FacebookAI/xlm-roberta-base", "The encoder: a Hugging Face name or directory."
    )
    setting: Literal["one-shot", "zero-shot"] = declare_option(
        "one-shot", "zero-shot omits the rows whose Setting column is one_shot."
    )
    context: Annotated[Literal["1", "3"], BeforeValidator(str)] = declare_option(
        "1", "Number of input sentences; 3 adds the previous and the next."
    )
    tagged: Literal["first", "all", "none"] = declare_option(
        "first", "Which occurrences of the expression to tag in the input."
    )
    pair: bool = declare_option(True, "Add the expression as a second input segment.")
    window: PositiveInteger = declare_option(
        28, "Maximum number of context tokens around the expression.", le=450
    )
    per_language: bool = declare_option(False, "Train one model for each language.")
    language: LanguageCode = declare_option("en", "The language of rows that specify none.")
    epochs: PositiveInteger = declare_option(
        3, "Number of epochs. Each samples equally many examples of every expression."
    )
    batch_size: PositiveInteger = declare_option(24, "Number of examples per update.")
    rate: float = declare_option(5e-5, "The peak learning rate.", gt=0, le=1)
    frozen: FractionValue = declare_option(
        0.33, "Fraction of the encoder's layers to freeze, starting from the lowest."
    )
    seed: int = declare_option(1, "The random seed for head initialization and dropout.", ge=0)
    shuffle: Annotated[int, Field(ge=0)] | None = declare_option(
        None, "The random seed for the order of examples; by default, --seed."
    )


class RunOptions(
    NeuralOptions, MosesOptions, ScoreOptions, CollocationFilterOptions, DictionaryOptions
):
    """All the options of `smtmwe run`."""

    strategy: OneOrMany[str] = declare_option(
        ["dual-table"],
        "A strategy's name, its code in the paper, or all. Repeatable.",
        group=HelpGroup.BASIC,
        rank=5,
    )
    out: Path | None = declare_option(
        None,
        "The run directory; by default, a new one under runs/.",
        group=HelpGroup.BASIC,
        rank=6,
        path_kind=PathKind.PATH,
        affects_results=False,
    )
    store: Path | None = declare_option(
        None,
        "The step cache directory; by default, .smtmwe next to the run directory.",
        group=HelpGroup.EXECUTION,
        path_kind=PathKind.PATH,
        affects_results=False,
    )
    scheduler: str | None = declare_option(
        None,
        "The address of a Dask cluster whose workers share the step cache.",
        group=HelpGroup.EXECUTION,
        affects_results=False,
    )
    runs: PositiveInteger = declare_option(
        3,
        "Number of tuning runs for each system.",
        group=HelpGroup.BASIC,
        rank=9,
        requires=Requirement.TUNING_RUNS,
    )
    engine: OneOrMany[Literal["embedded", "moses", "neural"]] = declare_option(
        ["embedded"],
        "The translation engine. Repeatable.",
        group=HelpGroup.ENGINES,
        rank=1,
        min_length=1,
    )
    baseline_model: Path | None = declare_option(
        None,
        "A moses.ini to use as the baseline, without tuning.",
        group=HelpGroup.ENGINES,
        rank=6,
        path_kind=PathKind.PATH,
        requires=Requirement.PHRASE_BASED_ENGINE,
    )
    dev: OneOrMany[Path] = declare_option(
        [],
        "The tuning set, specified as for --train; by default, split off from it.",
        group=HelpGroup.CORPUS,
        rank=1,
        path_kind=PathKind.PATH,
    )
    test: OneOrMany[Path] = declare_option(
        [],
        "A test set, specified as for --train; by default, split off from it. Repeatable.",
        group=HelpGroup.CORPUS,
        rank=2,
        path_kind=PathKind.PATH,
    )
    split: Literal["files", "random"] = declare_option(
        "files",
        "How dev and test are split off: by date or file where possible, or at random.",
        group=HelpGroup.CORPUS,
        rank=3,
        requires=Requirement.AUTOMATIC_SPLIT,
    )
    dev_size: PositiveInteger = declare_option(
        1000,
        "Number of pairs to split off for tuning; at most a tenth of the corpus.",
        group=HelpGroup.CORPUS,
        rank=4,
        requires=Requirement.AUTOMATIC_DEV_SPLIT,
    )
    test_size: PositiveInteger = declare_option(
        2000,
        "Number of pairs to split off for testing; at most a tenth of the corpus.",
        group=HelpGroup.CORPUS,
        rank=5,
        requires=Requirement.AUTOMATIC_TEST_SPLIT,
    )
    deduplicate: bool = declare_option(
        False, "Remove duplicate training pairs.", group=HelpGroup.CORPUS, rank=6
    )
    lm_text: OneOrMany[Path] = declare_option(
        [],
        "Additional target-language text for the language model. Repeatable.",
        group=HelpGroup.CORPUS,
        rank=7,
        path_kind=PathKind.PATH,
        requires=Requirement.PHRASE_BASED_MODEL,
    )
    lm_order: int = declare_option(
        5,
        "The n-gram order of the language model.",
        group=HelpGroup.ENGINES,
        rank=2,
        requires=Requirement.PHRASE_BASED_MODEL,
        ge=2,
        le=9,
    )
    prune: bool = declare_option(
        True,
        "Prune insignificant phrase pairs and rare n-grams of large models; round scores.",
        group=HelpGroup.ENGINES,
        rank=3,
        requires=Requirement.EMBEDDED_ENGINE,
    )
    pops: PositiveInteger = declare_option(
        400,
        "The cube-pruning pop limit: hypotheses per stack when translating.",
        group=HelpGroup.ENGINES,
        rank=4,
        requires=Requirement.PHRASE_BASED_MODEL,
        le=100_000,
    )
    distortion_limit: int = declare_option(
        6,
        "Maximum reordering distance, in source words.",
        group=HelpGroup.ENGINES,
        rank=5,
        requires=Requirement.PHRASE_BASED_MODEL,
        ge=0,
        le=62,
    )
    dictionary: Path | None = declare_option(
        None,
        "A dictionary file to use instead of learning one from the corpus.",
        group=HelpGroup.DICTIONARY,
        rank=1,
        path_kind=PathKind.PATH,
        requires=Requirement.DICTIONARY,
    )
    large_threshold: FractionValue | None = declare_option(
        None,
        "Minimum entry score for retrain-large; "
        f"by default {DEFAULT_LARGE_DICTIONARY_THRESHOLD} for a learned dictionary.",
        group=HelpGroup.DICTIONARY,
        rank=3,
        requires=Requirement.LARGE_DICTIONARY,
    )
    concat: CollocationThresholds = declare_option(
        "4,3",
        "FREQUENCY,G2: minimum frequency and G2 score of a collocation that concat merges.",
        group=HelpGroup.MERGING,
        rank=1,
        requires=Requirement.DEFAULT_COLLOCATIONS,
    )
    concat_strong: CollocationThresholds = declare_option(
        "3,10",
        "FREQUENCY,G2: the thresholds for concat-strong.",
        group=HelpGroup.MERGING,
        rank=2,
        requires=Requirement.STRONG_COLLOCATIONS,
    )
    concat_frequent: CollocationThresholds = declare_option(
        "10/5,10",
        "SOURCE/TARGET,G2: the thresholds for concat-frequent, with a frequency per side.",
        group=HelpGroup.MERGING,
        rank=3,
        requires=Requirement.FREQUENT_COLLOCATIONS,
    )
    concat_reading: Literal["strongest", "longest"] = declare_option(
        "strongest",
        "Merge the most strongly associated bigrams, or the longest n-grams up to 4 words.",
        group=HelpGroup.MERGING,
        rank=4,
        requires=Requirement.COLLOCATION_MERGER,
    )
    glossary: Path | None = declare_option(
        None,
        "A glossary that every system applies when translating.",
        group=HelpGroup.BASIC,
        rank=7,
        path_kind=PathKind.PATH,
    )
    glossary_mode: Literal["prefer", "force", "exact", "keep"] = declare_option(
        "prefer",
        "The mode of glossary entries that specify none; keep means do not translate.",
        group=HelpGroup.BASIC,
        rank=8,
        requires=Requirement.GLOSSARY,
    )
