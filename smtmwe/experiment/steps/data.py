"""Steps that turn a user's corpus files into preprocessed training, dev and test sets."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.alignment.word_association import compute_word_associations
from smtmwe.corpus import opus
from smtmwe.corpus.filters import FilteredCorpus, filter_pairs
from smtmwe.corpus.sources import (
    CorpusFiles,
    RawCorpus,
    find_corpus_files,
    find_demo_files,
    find_split_files,
    read_memory_entries,
)
from smtmwe.corpus.splits import DataSplits, SplitConfig, create_data_splits
from smtmwe.corpus.validation import read_validated_corpora
from smtmwe.errors import UserError
from smtmwe.experiment.options import CorpusOptions, RunOptions
from smtmwe.storage.files import InputFile
from smtmwe.system_spec import TrainingData
from smtmwe.terms.inflection.model import InflectionModel
from smtmwe.terms.inflection.training import train_inflection_model
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import LanguageTag
from smtmwe.text.preprocessing.text_processor import (
    ProcessedSide,
    TextProcessor,
    TextProcessorPair,
    get_language_pair,
    train_text_processor,
)
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.memory.exact_match import ExactMatchIndex
from smtmwe.translation.memory.fuzzy_match import build_fuzzy_match_index
from smtmwe.translation.memory.translation_memory import MemoryIndex
from smtmwe.translation.pipeline import CorpusModels
from smtmwe.translation.polarity.learning import learn_polarity_model
from smtmwe.translation.preprocessing import (
    mask_corpus,
    mask_line,
    preprocess_corpus,
)
from smtmwe.translation.quantities.notation import (
    MAX_NOTATION_SAMPLE_PAIRS,
    NumberNotation,
    infer_number_notation,
)
from smtmwe.translation.typography import TypographyConventions, infer_typography
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step

_DEMO_LANGUAGE_PAIR = LanguagePair("en", "es")
"""The demo's only source language, and its default target language."""


@dataclass(frozen=True)
class TrainingCorpusSteps:
    """The steps that preprocess the training corpus and learn the models that all systems share."""

    language_pair: LanguagePair
    text_processors: LanguagePair[Step[TextProcessor]]
    filtered_corpus: Step[FilteredCorpus]
    target_text: Step[TokenizedCorpus]
    """The whole target side, including the pairs that filtering drops."""
    raw_corpus: Step[RawCorpus]

    @cached_property
    def bitext(self) -> Step[Bitext]:
        """The tokenized training pairs that pass the filters."""
        return self.filtered_corpus.get_attribute("bitext")

    @cached_property
    def corpus_models(self) -> Step[CorpusModels]:
        """The conventions, word associations and inflection model that the pipeline uses."""
        typography = create_cached_step(
            "prepare", infer_typography, self.raw_corpus, self.text_processors
        )
        number_notation = create_cached_step(
            "prepare", _infer_corpus_notation, self.raw_corpus, self.text_processors
        )
        return create_cached_step(
            "prepare",
            _build_corpus_models,
            typography,
            self.bitext,
            self.word_alignment,
            self.inflection_model,
            number_notation,
            self.text_processors,
        )

    @cached_property
    def word_alignment(self) -> Step[WordAlignment]:
        """The word alignment of `bitext`."""
        return create_cached_step("align", align_bitext, self.bitext)

    @cached_property
    def inflection_model(self) -> Step[InflectionModel]:
        """The model that inflects target lemmas, trained on `bitext`."""
        return create_cached_step(
            "inflection",
            train_inflection_model,
            self.bitext,
            self.word_alignment,
            self.language_pair,
        )


@dataclass(frozen=True)
class DataSteps:
    """The steps that provide all the corpora of a run."""

    held_out_splits: Step[DataSplits]
    """The splits with an empty training set, so that steps do not load it needlessly."""
    all_splits: Step[DataSplits]
    training_steps: TrainingCorpusSteps
    training_data: TrainingData
    test_set_names: list[str]
    memory_index: Step[MemoryIndex]
    """The translation memory of the finished run. No score is computed with it."""


def is_demo(options: CorpusOptions) -> bool:
    """Return whether `options` name no corpus, so that the demo corpus is used."""
    return options.data is None and not options.train


def resolve_language_pair(options: CorpusOptions) -> LanguagePair:
    """Return the two distinct language codes of `options`. Only the demo has defaults."""
    if is_demo(options):
        if options.source not in (None, _DEMO_LANGUAGE_PAIR.source):
            raise UserError(
                f"The demo translates from {_DEMO_LANGUAGE_PAIR.source} only, not from "
                f"{options.source}. Give a corpus with --data or --train."
            )
        return _DEMO_LANGUAGE_PAIR._replace(target=options.target or _DEMO_LANGUAGE_PAIR.target)
    if not (options.source and options.target):
        raise UserError("Give the source and target languages, as in: -s en -t es")
    if LanguageTag.from_code(options.source) == LanguageTag.from_code(options.target):
        raise UserError(
            f"The source language {options.source} and the target language {options.target} are "
            "the same. Give two different languages, as in: -s en -t es"
        )
    return LanguagePair(options.source, options.target)


def find_training_sources(options: CorpusOptions) -> tuple[CorpusFiles, ...]:
    """Return the training files that `options` select, downloading an OPUS corpus if necessary."""
    language_pair = resolve_language_pair(options)
    if is_demo(options):
        return tuple(find_demo_files(language_pair.target))
    train_sources = _find_split_sources(options, "train", options.train)
    if not train_sources:
        raise UserError(
            f"{options.data}/train.{language_pair.source} does not exist. Check --data, -s and -t."
        )
    return train_sources


def read_raw_corpus(sources: tuple[CorpusFiles, ...], language_pair: LanguagePair) -> RawCorpus:
    """Read and validate `sources`, and return their pairs for `language_pair` as one corpus."""
    (corpus,) = read_validated_corpora([sources], language_pair)
    return corpus


def plan_training_corpus(
    options: CorpusOptions, raw_corpus: Step[RawCorpus] | None = None
) -> TrainingCorpusSteps:
    """Return the steps that mask, tokenize and filter `raw_corpus` as `options` specify.

    By default, `raw_corpus` is the whole training corpus, with no dev or test set split off.
    """
    language_pair = resolve_language_pair(options)
    if raw_corpus is None:
        train_sources = find_training_sources(options)
        raw_corpus = create_uncached_step(read_raw_corpus, train_sources, language_pair)
    masked_corpus = create_uncached_step(mask_corpus, raw_corpus, language_pair.source)

    def plan_side(side: str, language_code: str) -> Step[ProcessedSide]:
        lines = masked_corpus.get_attribute(side)
        tokenizer = Tokenizer.from_language(language_code, options.tokenizer)
        return create_cached_step(
            "prepare", train_text_processor, lines, tokenizer, options.lowercase
        )

    source_side = plan_side("source", language_pair.source)
    target_side = plan_side("target", language_pair.target)
    source_text = source_side.get_attribute("text")
    target_text = target_side.get_attribute("text")
    return TrainingCorpusSteps(
        language_pair=language_pair,
        text_processors=LanguagePair(
            create_cached_step("prepare", _get_text_processor, source_side),
            create_cached_step("prepare", _get_text_processor, target_side),
        ),
        filtered_corpus=create_cached_step(
            "prepare", filter_pairs, source_text, target_text, options.max_length
        ),
        target_text=target_text,
        raw_corpus=raw_corpus,
    )


def plan_data_steps(options: RunOptions) -> DataSteps:
    """Return the steps that read, split and preprocess the corpora that `options` select."""
    language_pair = resolve_language_pair(options)
    train_sources = find_training_sources(options)
    dev_sources = _find_split_sources(options, "dev", options.dev)
    test_sources = _find_split_sources(options, "test", options.test)
    split_config = SplitConfig(
        seed=options.seed,
        dev_size=options.dev_size,
        test_size=options.test_size,
        should_deduplicate=options.deduplicate,
        should_split_by_file=options.split == "files" and not is_demo(options),
    )
    all_splits = create_cached_step(
        "read", _read_splits, train_sources, dev_sources, test_sources, language_pair, split_config
    )
    held_out_splits = create_cached_step("read", _remove_training_pairs, all_splits)
    training_steps = plan_training_corpus(options, all_splits.get_attribute("train"))
    memory_index = create_cached_step(
        "memory",
        _build_memory_index,
        train_sources,
        language_pair,
        training_steps.bitext,
        training_steps.word_alignment,
    )
    return DataSteps(
        held_out_splits=held_out_splits,
        all_splits=all_splits,
        training_steps=training_steps,
        training_data=_plan_training_data(training_steps, held_out_splits, options.lm_text),
        test_set_names=_derive_test_set_names(test_sources),
        memory_index=memory_index,
    )


def _plan_training_data(
    training_steps: TrainingCorpusSteps, splits: Step[DataSplits], lm_text_paths: list[Path]
) -> TrainingData:
    text_processors = training_steps.text_processors
    target_text = training_steps.target_text
    if lm_text_paths:
        lm_text_files = tuple(map(InputFile.from_path, lm_text_paths))
        target_text = create_cached_step(
            "prepare", _append_lm_text, target_text, text_processors.target, lm_text_files
        )
    raw_dev_corpus = splits.get_attribute("dev")
    dev_corpus = create_cached_step("prepare", preprocess_corpus, text_processors, raw_dev_corpus)
    return TrainingData(
        target_text=target_text,
        dev_corpus=dev_corpus,
        raw_dev_corpus=raw_dev_corpus,
        train_corpus=training_steps.bitext,
    )


def _find_split_sources(
    options: CorpusOptions, split_name: str, paths: list[Path]
) -> tuple[CorpusFiles, ...]:
    """Return the files at `paths`, or else those of `split_name` in the `--data` directory."""
    language_pair = resolve_language_pair(options)
    if paths or options.data is None:
        return tuple(find_corpus_files(paths, *language_pair))
    data_directory = options.data
    if str(options.data).startswith(opus.OPUS_PREFIX):
        data_directory = opus.fetch_opus_corpus(
            str(options.data), *language_pair, options.opus_address
        )
    return tuple(find_split_files(data_directory, split_name, *language_pair))


def _derive_test_set_names(test_sources: tuple[CorpusFiles, ...]) -> list[str]:
    """Name each test set after its file, with a number if the names would be ambiguous."""
    if not test_sources:
        return ["test"]
    file_names = [Path(files[0].name).name for files in test_sources]
    names = [file_name.split(".")[0] or "test" for file_name in file_names]
    distinct_names = {name.lower() for name in names}
    # The report reserves `all` for the concatenation of the test sets.
    if len(distinct_names) == len(names) and "all" not in distinct_names:
        return names
    return [f"{name}-{number}" for number, name in enumerate(names, start=1)]


def _read_splits(
    train_sources: tuple[CorpusFiles, ...],
    dev_sources: tuple[CorpusFiles, ...],
    test_sources: tuple[CorpusFiles, ...],
    language_pair: LanguagePair,
    split_config: SplitConfig,
) -> DataSplits:
    test_groups = [[files] for files in test_sources]  # Each is a test set of its own.
    train_corpus, dev_corpus, *test_sets = read_validated_corpora(
        [train_sources, dev_sources, *test_groups], language_pair
    )
    return create_data_splits(
        train_corpus, dev_corpus if dev_sources else None, test_sets, split_config
    )


def _remove_training_pairs(splits: DataSplits) -> DataSplits:
    return replace(splits, train=splits.train.select_pairs([]))


def _get_text_processor(side: ProcessedSide) -> TextProcessor:
    """A cached step of its own, so that a run stores the processor without the corpus."""
    return side.text_processor


def _append_lm_text(
    corpus: TokenizedCorpus, text_processor: TextProcessor, files: tuple[InputFile, ...]
) -> TokenizedCorpus:
    lines = [mask_line(line) for file in files for line in file.read_lines() if line.strip()]
    return TokenizedCorpus.concatenate_parts([corpus, text_processor.preprocess_lines(lines)])


def _build_memory_index(
    train_sources: tuple[CorpusFiles, ...],
    language_pair: LanguagePair,
    bitext: Bitext,
    alignment: WordAlignment,
) -> MemoryIndex:
    return MemoryIndex(
        ExactMatchIndex.from_entries(read_memory_entries(train_sources, *language_pair)),
        build_fuzzy_match_index(bitext, alignment),
    )


def _infer_corpus_notation(corpus: RawCorpus, text_processors: TextProcessorPair) -> NumberNotation:
    sample = corpus.select_pairs(
        range(0, len(corpus), 1 + len(corpus) // MAX_NOTATION_SAMPLE_PAIRS)
    )
    pairs = zip(sample.source, sample.target, strict=True)
    return infer_number_notation(pairs, get_language_pair(text_processors))


def _build_corpus_models(
    typography: TypographyConventions,
    bitext: Bitext,
    alignment: WordAlignment,
    inflection_model: InflectionModel,
    number_notation: NumberNotation,
    text_processors: TextProcessorPair,
) -> CorpusModels:
    word_associations = compute_word_associations(bitext, alignment)
    polarity_model = learn_polarity_model(bitext, alignment, get_language_pair(text_processors))
    return CorpusModels(
        typography, word_associations, inflection_model, number_notation, polarity_model
    )
