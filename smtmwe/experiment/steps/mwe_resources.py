"""The MWE resources that strategies build from. None is learned from the dev or test sets."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from smtmwe.corpus.sources import RawCorpus
from smtmwe.errors import UserError
from smtmwe.experiment.identifiers import compute_identifier_digest, load_storable_identifier
from smtmwe.experiment.options import (
    DEFAULT_DICTIONARY_THRESHOLD,
    DEFAULT_LARGE_DICTIONARY_THRESHOLD,
    DictionaryOptions,
    RunOptions,
)
from smtmwe.experiment.steps.data import DataSteps, TrainingCorpusSteps
from smtmwe.experiment.steps.mergers import (
    build_identifier_merger,
    build_longest_match_merger,
    build_priority_merger,
    find_filtered_collocations,
)
from smtmwe.experiment.steps.user_dictionary import convert_terms_to_pairs, plan_user_dictionary
from smtmwe.mwe.dictionary.dictionary_builder import build_dictionary
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.mwe.dictionary.occurrences import CandidateOccurrences, find_candidate_occurrences
from smtmwe.mwe.extraction.collocations import MAX_COLLOCATION_LENGTH
from smtmwe.mwe.patterns.automaton import PatternAutomaton
from smtmwe.mwe.patterns.builtin_patterns import load_pattern_file
from smtmwe.mwe.patterns.syntax import read_patterns
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.storage.archive import compute_directory_digest
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagger import TaggerReference, tag_corpus
from smtmwe.terms.inflection.lemma_table import LemmaPhraseTable
from smtmwe.terms.inflection.lemma_table_builder import build_lemma_phrase_table
from smtmwe.terms.loaders import load_idioms_to_classify, read_dictionary_terms, read_terms
from smtmwe.terms.termbase import Term, apply_default_mode
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessor, TextProcessorPair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.preprocessing import preprocess_corpus
from smtmwe.workflow.steps import (
    Step,
    create_cached_step,
    create_temporary_step,
    create_uncached_step,
)

if TYPE_CHECKING:
    from smtmwe.experiment.steps.augmentation import AugmentationSteps

AUGMENTATION_METHODS_BY_STRATEGY = {"augment": "written", "augment-slots": "slotted"}
"""The strategies that add synthetic sentence pairs, and the method that each uses."""
ExpressionListSteps = LanguagePair[Step[TokenizedCorpus]]
"""A list of source expressions and a list of target expressions, one expression per line."""


def plan_dictionary(
    options: DictionaryOptions, training_steps: TrainingCorpusSteps
) -> Step[MweDictionary]:
    """Return the step that learns a dictionary from `training_steps`, as `options` specify.

    No score threshold is applied, so that all thresholds can share the result.
    """
    bitext = training_steps.bitext
    source_occurrences = _plan_candidate_occurrences(
        corpus=bitext.get_attribute("source"),
        language_code=training_steps.language_pair.source,
        tagger_name=options.source_tagger,
        patterns_path=options.source_patterns,
    )
    target_occurrences = _plan_candidate_occurrences(
        corpus=bitext.get_attribute("target"),
        language_code=training_steps.language_pair.target,
        tagger_name=options.target_tagger,
        patterns_path=options.target_patterns,
    )
    lexicon_pairs = None
    if options.lexicon:
        lexicon_pairs = plan_user_dictionary(options.lexicon, training_steps).get_attribute("pairs")
    includes_fixed_expressions = not (options.source_patterns or options.target_patterns)
    dictionary = create_cached_step(
        "dictionary",
        build_dictionary,
        bitext,
        training_steps.word_alignment,
        source_occurrences,
        target_occurrences,
        lexicon_pairs,
        includes_fixed_expressions,
    )
    if not options.mwe_class and options.max_literal is None:
        return dictionary
    return create_cached_step(
        "dictionary",
        MweDictionary.filter_by_class_and_literalness,
        dictionary,
        tuple(options.mwe_class),
        options.max_literal,
    )


def append_dictionary_entries(
    corpus: Step[Bitext], dictionary: Step[MweDictionary]
) -> Step[Bitext]:
    """Return the step that appends the entries of `dictionary` to `corpus`, as sentence pairs."""
    return create_uncached_step(Bitext.concatenate_with, corpus, dictionary.get_attribute("pairs"))


@dataclass(frozen=True)
class MweResources:
    """Plans dictionaries, collocations and mergers. A step only runs if a system depends on it."""

    options: RunOptions
    data_steps: DataSteps

    @property
    def training_steps(self) -> TrainingCorpusSteps:
        """The steps of the training corpus."""
        return self.data_steps.training_steps

    @cached_property
    def raw_glossary_terms(self) -> tuple[Term, ...]:
        """The terms of `--glossary`. A term has a mode only if the file specifies one."""
        if not self.options.glossary:
            return ()
        file = InputFile.from_path(self.options.glossary)
        language_pair = self.training_steps.language_pair
        return tuple(read_terms(file, *language_pair, self.options.glossary_mode))

    @cached_property
    def glossary_terms(self) -> tuple[Term, ...]:
        """The terms of `--glossary`, with `--glossary-mode` as the default mode."""
        return apply_default_mode(self.raw_glossary_terms, self.options.glossary_mode)

    @cached_property
    def unfiltered_dictionary(self) -> Step[MweDictionary]:
        """The entries of `--dictionary`, or else the learned ones, before any score threshold."""
        if self.options.dictionary:
            return plan_user_dictionary(self.options.dictionary, self.training_steps)
        return plan_dictionary(self.options, self.training_steps)

    @property
    def dictionary(self) -> Step[MweDictionary]:
        """The entries that reach `--threshold`."""
        return self._plan_score_filter(self.options.threshold, DEFAULT_DICTIONARY_THRESHOLD)

    @property
    def large_dictionary(self) -> Step[MweDictionary]:
        """The entries that reach `--large-threshold`."""
        return self._plan_score_filter(
            self.options.large_threshold, DEFAULT_LARGE_DICTIONARY_THRESHOLD
        )

    @property
    def dictionary_expressions(self) -> ExpressionListSteps:
        """The two sides of `dictionary`."""
        pairs = self.dictionary.get_attribute("pairs")
        return LanguagePair(pairs.get_attribute("source"), pairs.get_attribute("target"))

    @property
    def lemma_phrase_table(self) -> Step[LemmaPhraseTable]:
        """The table of lemmatized phrase pairs, from the training corpus and `dictionary`."""
        is_user_dictionary = bool(self.options.dictionary)
        return create_cached_step(
            "inflection",
            build_lemma_phrase_table,
            self.training_steps.bitext,
            self.training_steps.word_alignment,
            self.dictionary,
            is_user_dictionary,
            self.training_steps.inflection_model,
            self.training_steps.language_pair,
        )

    @cached_property
    def idioms(self) -> Step[RawCorpus]:
        """The pairs of `--idioms`, or else the detokenized entries of `dictionary`."""
        if not self.options.idioms:
            text_processors = self.training_steps.text_processors
            return create_cached_step(
                "dictionary", _detokenize_entries, self.dictionary, text_processors
            )
        file = InputFile.from_path(self.options.idioms)
        terms = read_dictionary_terms(file, *self.training_steps.language_pair)
        return create_uncached_step(convert_terms_to_pairs, tuple(terms))

    @cached_property
    def augmentations_by_method(self) -> dict[str, AugmentationSteps]:
        """The steps of each augmentation method that `--strategy` requests."""
        requested_names = {name.lower() for name in self.options.strategy}
        methods = [
            method
            for strategy_name, method in AUGMENTATION_METHODS_BY_STRATEGY.items()
            if strategy_name in requested_names
        ]
        if not methods:
            return {}
        from smtmwe.experiment.steps.augmentation import plan_augmentation

        return {
            method: plan_augmentation(method, self.options, self.data_steps, self.idioms)
            for method in methods
        }

    @cached_property
    def idiomaticity_classifier(self) -> Step[Any] | None:
        """The classifier of `--idiomaticity`, if there is one."""
        directory = self.options.idiomaticity
        if not directory:
            return None
        from smtmwe.neural.idiomaticity.classifier import load_classifier

        load_classifier(directory)  # Rejects an invalid directory before any step runs.
        return create_cached_step(
            "idiomaticity", load_classifier, str(directory), compute_directory_digest(directory)
        )

    @cached_property
    def classifier_idioms(self) -> tuple[str, ...]:
        """The expressions whose occurrences are classified as idiomatic or literal."""
        return load_idioms_to_classify(
            self.options.idioms, self.glossary_terms, self.training_steps.language_pair.source
        )

    @cached_property
    def literal_use_detector(self) -> Step[Any] | None:
        """The detector of literal uses of `classifier_idioms`, if there is a classifier."""
        if not self.idiomaticity_classifier:
            return None
        from smtmwe.neural.idiomaticity.literal_uses import create_literal_use_detector

        return create_uncached_step(
            create_literal_use_detector,
            self.idiomaticity_classifier,
            self.classifier_idioms,
            self.training_steps.language_pair.source,
        )

    def plan_augmented_pairs(self, method: str) -> Step[Bitext]:
        """Return the step for the tokenized synthetic pairs of `method`: `written` or `slotted`."""
        filtered_pairs = self.augmentations_by_method[method].filtered_pairs
        pairs = filtered_pairs.get_attribute("retained").get_attribute("pairs")
        return create_uncached_step(preprocess_corpus, self.training_steps.text_processors, pairs)

    def plan_collocations(
        self, thresholds: str, max_length: int = MAX_COLLOCATION_LENGTH
    ) -> ExpressionListSteps:
        """Return the steps for each side's collocations of up to `max_length` words.

        `thresholds` is `FREQUENCY,G2`, or `SOURCE/TARGET,G2` with a frequency for each side.
        """
        *min_counts, min_g2 = re.split("[/,]", thresholds)
        options = self.options
        accept_file = InputFile.from_path(options.accept) if options.accept else None
        reject_file = InputFile.from_path(options.reject) if options.reject else None

        def plan_side(
            side: str, text_processor: Step[TextProcessor], min_count: int
        ) -> Step[TokenizedCorpus]:
            collocations = create_cached_step(
                "collocations",
                find_filtered_collocations,
                self.training_steps.bitext.get_attribute(side),
                text_processor,
                min_count,
                float(min_g2),
                tuple(options.reject_regex),
                accept_file,
                reject_file,
                max_length,
            )
            return collocations.get_attribute("phrases")

        text_processors = self.training_steps.text_processors
        return LanguagePair(
            plan_side("source", text_processors.source, min_count=int(min_counts[0])),
            plan_side("target", text_processors.target, min_count=int(min_counts[-1])),
        )

    def plan_expression_merger(
        self, *expression_lists: ExpressionListSteps
    ) -> Step[BilingualMerger]:
        """Return the step for a merger of `expression_lists`, leftmost and longest first."""
        source_lists, target_lists = zip(*expression_lists, strict=True)
        merger = create_cached_step(
            "collocations", build_longest_match_merger, source_lists, target_lists
        )
        return self._exclude_literal_uses(merger)

    def plan_collocation_merger(
        self, thresholds: str, *preceding_lists: ExpressionListSteps
    ) -> Step[BilingualMerger]:
        """Return the step for a merger of the collocations that pass `thresholds`.

        By default it merges `preceding_lists` first, and then bigrams, strongest first. With
        `--concat-reading longest`, it merges the leftmost and longest expression of any list.
        """
        if self.options.concat_reading == "longest":
            return self.plan_expression_merger(*preceding_lists, self.plan_collocations(thresholds))
        bigrams = self.plan_collocations(thresholds, max_length=2)
        source_lists, target_lists = zip(*preceding_lists, bigrams, strict=True)
        merger = create_cached_step(
            "collocations",
            build_priority_merger,
            source_lists,
            target_lists,
            self.training_steps.bitext,
            self.training_steps.word_alignment,
        )
        return self._exclude_literal_uses(merger)

    def plan_identifier_merger(self) -> Step[BilingualMerger]:
        """Return the step for a merger of the source MWEs that `--identifier` marks."""
        path = self.options.identifier
        if not path:
            raise UserError("It merges the MWEs that an identifier marks. Give --identifier.")
        source_language = self.training_steps.language_pair.source
        load_storable_identifier(path, source_language)  # Rejects it before any step runs.
        merger = create_cached_step(
            "collocations",
            build_identifier_merger,
            str(path.resolve()),
            compute_identifier_digest(path),
            source_language,
        )
        return self._exclude_literal_uses(merger)

    def _exclude_literal_uses(self, merger: Step[BilingualMerger]) -> Step[BilingualMerger]:
        """With a classifier, make `merger` skip the literal uses in the training and dev sets."""
        if not self.literal_use_detector:
            return merger
        from smtmwe.experiment.steps.idiomaticity import exclude_literal_uses

        return create_cached_step(
            "idiomaticity",
            exclude_literal_uses,
            merger,
            self.literal_use_detector,
            self.training_steps.bitext.get_attribute("source"),
            self.data_steps.training_data.dev_corpus.get_attribute("source"),
        )

    def _plan_score_filter(
        self, threshold: float | None, default_threshold: float
    ) -> Step[MweDictionary]:
        """`default_threshold` only applies to a learned dictionary, not to `--dictionary`."""
        if threshold is None:
            threshold = 0.0 if self.options.dictionary else default_threshold
        return create_cached_step(
            "dictionary", _filter_by_score, self.unfiltered_dictionary, threshold
        )


def _plan_candidate_occurrences(
    corpus: Step[TokenizedCorpus],
    language_code: str,
    tagger_name: str | None,
    patterns_path: Path | None,
) -> Step[CandidateOccurrences]:
    pattern_file = load_pattern_file(patterns_path) if patterns_path else None
    if pattern_file:
        PatternAutomaton(read_patterns(pattern_file))  # Rejects it before any step runs.
    tagger = TaggerReference.from_name(tagger_name) if tagger_name else None
    include_lemmas = bool(tagger or pattern_file)
    tagged_corpus = create_temporary_step(
        "tag", tag_corpus, corpus, language_code, tagger, include_lemmas
    )
    return create_temporary_step(
        "dictionary", find_candidate_occurrences, tagged_corpus, language_code, pattern_file
    )


def _filter_by_score(dictionary: MweDictionary, threshold: float) -> MweDictionary:
    return dictionary.filter_by_score(threshold)


def _detokenize_entries(dictionary: MweDictionary, text_processors: TextProcessorPair) -> RawCorpus:
    return RawCorpus(
        source=text_processors.source.detokenize_phrases(dictionary.pairs.source),
        target=text_processors.target.detokenize_phrases(dictionary.pairs.target),
        additional_references=[],
    )
