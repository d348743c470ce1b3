"""Step functions that translate test sets, find their reference MWEs, and score the outputs."""

from collections.abc import Sequence
from pathlib import Path

from smtmwe.corpus.sources import RawCorpus
from smtmwe.corpus.splits import DataSplits
from smtmwe.evaluation.comet import find_comet_executable
from smtmwe.evaluation.comparison import SystemComparison, compare_outputs
from smtmwe.evaluation.metrics import (
    ScoringConfig,
    compute_metric_score,
    compute_metric_statistics,
    get_default_bleu_tokenizer,
)
from smtmwe.evaluation.reference_mwes import (
    ReferenceMweSet,
    add_patterns_and_frequencies,
    derive_reference_mwes,
    identify_reference_mwes,
)
from smtmwe.experiment.identifiers import open_model_or_lexicon
from smtmwe.experiment.options import ScoreOptions
from smtmwe.tagging.tagger import TaggerReference, tag_corpus
from smtmwe.text.preprocessing.text_processor import TextProcessorPair, get_language_pair
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.preprocessing import preprocess_corpus
from smtmwe.translation.results import to_stored_translations
from smtmwe.translation.types import StoredTranslations


def build_scoring_config(options: ScoreOptions, language_code: str) -> ScoringConfig:
    """Return the scoring settings of `options` for the target language `language_code`.

    If COMET is requested and cannot be found, this raises an error before any work is done.
    """
    if options.comet:
        find_comet_executable()
    tokenizer_name: str
    if options.score_tokenize:
        tokenizer_name = options.score_tokenize
        note = ""
    else:
        tokenizer_name, note = get_default_bleu_tokenizer(language_code)
    return ScoringConfig(
        metrics=tuple(dict.fromkeys(["bleu", *options.metric])),
        lowercase=options.score_lowercase,
        tokenizer_name=tokenizer_name,
        language_code=language_code,
        comet_model=options.comet,
        note=note,
    )


def translate_test_set(
    pipeline: TranslationPipeline, splits: DataSplits, test_set_index: int
) -> StoredTranslations:
    """Return the translations by `pipeline` of the test set of `splits` at `test_set_index`."""
    test_set = splits.test_sets[test_set_index]
    return to_stored_translations(pipeline.translate_messages(test_set.source))


def get_test_set(splits: DataSplits, test_set_index: int) -> RawCorpus:
    """Return the test set of `splits` at `test_set_index`."""
    return splits.test_sets[test_set_index]


def derive_mwes_from_raw_pairs(
    raw_corpus: RawCorpus, text_processors: TextProcessorPair, train_corpus: Bitext
) -> ReferenceMweSet:
    """Return the MWEs of `raw_corpus`, derived by aligning it together with `train_corpus`.

    `text_processors` must be those that preprocessed `train_corpus`.
    """
    bitext = preprocess_corpus(text_processors, raw_corpus)
    return derive_reference_mwes(bitext, get_language_pair(text_processors), train_corpus)


def identify_mwes_in_raw_pairs(
    raw_corpus: RawCorpus,
    text_processors: TextProcessorPair,
    train_corpus: Bitext,
    identifier_path: str,
    identifier_digest: str,
) -> ReferenceMweSet:
    """Return the MWEs that the identifier or lexicon at `identifier_path` finds in `raw_corpus`.

    `text_processors` and `train_corpus` are as in `derive_mwes_from_raw_pairs`.
    `identifier_digest` only makes the step's key depend on the identifier's content.
    """
    identifier = open_model_or_lexicon(Path(identifier_path), text_processors.source.language_code)
    bitext = preprocess_corpus(text_processors, raw_corpus)
    return identify_reference_mwes(bitext, identifier, train_corpus)


def annotate_mwes_from_training_corpus(
    mwe_set: ReferenceMweSet,
    text_processors: TextProcessorPair,
    tagger: TaggerReference | None,
    train_corpus: Bitext,
) -> ReferenceMweSet:
    """Return `mwe_set` annotated by `annotate_mwe_patterns`, with `tagger`.

    The source sides of `text_processors` and `train_corpus` supply its other arguments.
    """
    tokenizer = text_processors.source.tokenizer
    return annotate_mwe_patterns(mwe_set, tokenizer, tagger, train_corpus.source)


def annotate_mwe_patterns(
    mwe_set: ReferenceMweSet,
    tokenizer: Tokenizer,
    tagger: TaggerReference | None,
    train_source: TokenizedCorpus | None,
) -> ReferenceMweSet:
    """Return `mwe_set` with each MWE's part-of-speech pattern and frequency in `train_source`.

    `tokenizer` splits the MWEs, and `tagger` tags them. Without a tagger, every open-class word
    has the tag WORD. Without `train_source`, no frequencies are added.
    """
    mwe_tokens = tokenizer.tokenize_lines([mwe.source for mwe in mwe_set.expressions]).text
    pos_tags = tag_corpus(mwe_tokens, tokenizer.language_code, tagger, include_lemmas=False).pos
    patterns = pos_tags.map_words(lambda tag: "WORD" if tag == "OPEN" else tag).lines()
    return add_patterns_and_frequencies(mwe_set, patterns, train_source)


def score_test_set(
    name: str,
    splits: DataSplits,
    test_set_index: int,
    mwe_set: ReferenceMweSet,
    system_outputs: Sequence[tuple[str, Sequence[StoredTranslations]]],
    scoring_config: ScoringConfig,
) -> SystemComparison:
    """Return the comparison of all systems on the test set of `splits` at `test_set_index`.

    `name`, `mwe_set`, `system_outputs` and `scoring_config` are passed to `compare_outputs`.
    """
    test_set = splits.test_sets[test_set_index]
    return compare_outputs(
        name=name,
        source_lines=test_set.source,
        references=[test_set.target, *test_set.additional_references],
        mwe_set=mwe_set,
        system_outputs=system_outputs,
        scoring_config=scoring_config,
        training_overlap=splits.train_overlap_fractions[test_set_index],
    )


def compute_dev_bleu(
    pipeline: TranslationPipeline, raw_dev_corpus: RawCorpus, scoring_config: ScoringConfig
) -> float:
    """Return the BLEU, under `scoring_config`, of `pipeline`'s raw output for `raw_dev_corpus`."""
    lines = pipeline(raw_dev_corpus.source)
    (line_statistics,) = compute_metric_statistics(
        "bleu", [lines], [raw_dev_corpus.target], scoring_config
    )
    return float(compute_metric_score("bleu", line_statistics.sum(axis=0)))
