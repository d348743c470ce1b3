"""Step functions that find collocations, and build the mergers that make MWEs single tokens."""

from dataclasses import replace
from pathlib import Path

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.experiment.identifiers import load_storable_identifier
from smtmwe.mwe.extraction.collocations import CollocationFilters, Collocations, detect_collocations
from smtmwe.mwe.retokenization import BilingualMerger, MweMerger, select_aligned_target_expressions
from smtmwe.storage.files import InputFile
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus


def find_filtered_collocations(
    corpus: TokenizedCorpus,
    text_processor: TextProcessor,
    min_count: int,
    min_g2: float,
    reject_regexes: tuple[str, ...],
    accept_file: InputFile | None,
    reject_file: InputFile | None,
    max_length: int,
) -> Collocations:
    """Return the collocations of one side of the training corpus, strongest first.

    Args:
        corpus: The tokenized text.
        text_processor: The processor of `corpus`, which provides its language.
        min_count: The minimum frequency.
        min_g2: The minimum G² association score.
        reject_regexes: A collocation that contains a match of one of these is dropped.
        accept_file: Collocations to keep regardless of their scores.
        reject_file: Collocations to drop.
        max_length: The maximum number of words in a collocation.
    """
    filters = CollocationFilters.from_files(reject_regexes, accept_file, reject_file)
    language_code = text_processor.language_code
    return detect_collocations(corpus, language_code, min_count, min_g2, filters, max_length)


def build_longest_match_merger(
    source_lists: tuple[TokenizedCorpus, ...], target_lists: tuple[TokenizedCorpus, ...]
) -> BilingualMerger:
    """Return a leftmost-longest merger of the expressions in `source_lists` and `target_lists`."""
    return BilingualMerger(
        MweMerger.from_expression_lists(source_lists), MweMerger.from_expression_lists(target_lists)
    )


def build_priority_merger(
    source_lists: tuple[TokenizedCorpus, ...],
    target_lists: tuple[TokenizedCorpus, ...],
    bitext: Bitext,
    alignment: WordAlignment,
) -> BilingualMerger:
    """Return a merger that prefers the expressions listed first in `source_lists`, `target_lists`.

    The last target list holds collocations. Only those are kept that mostly translate merged
    source words, according to the `alignment` of `bitext`.
    """
    source_merger = MweMerger.from_expression_lists(source_lists, prioritize_by_order=True)
    *preceding_lists, collocations = target_lists
    aligned_collocations = select_aligned_target_expressions(
        source_merger, collocations, bitext, alignment
    )
    target_merger = MweMerger.from_expression_lists(
        [*preceding_lists, aligned_collocations], prioritize_by_order=True
    )
    return BilingualMerger(source_merger, target_merger)


def build_identifier_merger(path: str, digest: str, source_language: str) -> BilingualMerger:
    """Return a merger of the `source_language` MWEs that the identifier at `path` marks.

    The target side is not merged. `digest` only makes the step's key depend on the file's content.
    """
    empty_merger = MweMerger.from_expression_lists([TokenizedCorpus.from_lines([])])
    identifier = load_storable_identifier(Path(path), source_language)
    return BilingualMerger(source=replace(empty_merger, identifier=identifier), target=empty_merger)
