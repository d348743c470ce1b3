"""The MWEs of a test set and their reference translations, read from a file or derived."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.aligner import MAX_ALIGNMENT_TOKENS, align_bitext
from smtmwe.errors import UserError
from smtmwe.formats.cupt import CuptSentence
from smtmwe.formats.spreadsheets import (
    SpreadsheetRow,
    parse_integer_cell,
    read_rows,
    strip_title_rows,
)
from smtmwe.kernels.arrays import MISSING, Int64Array
from smtmwe.kernels.parallel import stream_in_parallel
from smtmwe.mwe.dictionary.candidate_alignment import find_aligned_matches
from smtmwe.mwe.dictionary.mwe_dictionary import MWE_CLASSES, MweDictionary
from smtmwe.mwe.dictionary.occurrences import CandidateOccurrences, find_candidate_occurrences
from smtmwe.mwe.extraction.association_measures import count_phrases
from smtmwe.mwe.identification.identifier import MweIdentifier
from smtmwe.mwe.matcher import tokenize_for_matching
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagger import tag_corpus
from smtmwe.text.escaping import unescape_token
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_TOKENS_PER_CHUNK = 1 << 19
_MAX_CONTEXT_PAIR_COUNT = 10_000
"""The number of training pairs that are aligned with a test set, to improve its alignment."""


@dataclass(frozen=True)
class ReferenceMwe:
    """An MWE in a test sentence, and its translation in the reference."""

    sentence_index: int = field(metadata={"stored_as": "sentence"})
    source: str
    target: str
    mwe_class: str = field(default="", metadata={"stored_as": "kind"})
    """A class, such as its compositionality, from the user, an identifier or the dictionary."""
    pattern: str = ""
    """The tag sequence of `source`."""
    training_frequency: int | None = field(default=None, metadata={"stored_as": "frequency"})
    """The count of `source` in the training corpus, if there is one."""
    breakdown_groups: dict[str, str] = field(default_factory=dict, metadata={"stored_as": "groups"})
    """Its group in each further dimension by which the report breaks down MWE scores."""


@dataclass(frozen=True)
class ReferenceMweSet:
    """The MWEs on which the MWE metrics of a test set are computed."""

    expressions: list[ReferenceMwe] = field(metadata={"stored_as": "items"})
    is_derived: bool = field(metadata={"stored_as": "derived"})
    """Whether they come from aligning the source with the reference, and not from the user."""

    def get_sentence_indices(self) -> Int64Array:
        """Return the sentence index of each expression."""
        return np.array([mwe.sentence_index for mwe in self.expressions], np.int64)

    def add_breakdown_groups(self, dimension: str, group_names: Sequence[str]) -> ReferenceMweSet:
        """Return a copy in which expression `i` is in the group `group_names[i]` of `dimension`."""
        expressions = [
            replace(mwe, breakdown_groups=mwe.breakdown_groups | {dimension: group_name})
            for mwe, group_name in zip(self.expressions, group_names, strict=True)
        ]
        return replace(self, expressions=expressions)


class _MweColumnIndices(NamedTuple):
    """The columns of a file of reference MWEs. The defaults apply to a file without a header."""

    line_number: int = 0
    source: int = 1
    target: int = 2
    mwe_class: int = 3


def read_reference_mwes(file: InputFile, sentence_count: int) -> ReferenceMweSet:
    """Return the MWEs that the spreadsheet `file` lists for a test set of `sentence_count` lines.

    A row has a line number (from 1), the source expression, its reference translation and,
    optionally, a class. A header row may put these columns in another order.
    """
    rows = strip_title_rows(read_rows(file))
    columns = _MweColumnIndices()
    if rows and not any(map(parse_integer_cell, rows[0].cells)):
        columns = _parse_header(rows[0])
        rows = rows[1:]
    if not rows:
        raise UserError(
            f"{file.name} lists no MWEs. Add rows with a line number, a source expression and "
            "its reference translation."
        )
    expressions = []
    for row in rows:
        line_number = parse_integer_cell(_get_cell(row, columns.line_number)) or 0
        source = _get_cell(row, columns.source)
        target = _get_cell(row, columns.target)
        if not (1 <= line_number <= sentence_count and source and target):
            raise UserError(
                f"{file.name}, line {row.line_number}: expected a line number from 1 to "
                f"{sentence_count:,}, the source expression and its reference translation."
            )
        mwe_class = _get_cell(row, columns.mwe_class)
        expressions.append(ReferenceMwe(line_number - 1, source, target, mwe_class))
    return ReferenceMweSet(expressions, is_derived=False)


def _parse_header(header: SpreadsheetRow) -> _MweColumnIndices:
    """Return the columns that `header` names, or the defaults if it lacks a required one."""

    def find_column(*prefixes: str) -> int:
        for column_index, cell in enumerate(header.cells):
            if cell.lower().startswith(prefixes):
                return column_index
        return MISSING

    columns = _MweColumnIndices(
        line_number=find_column("line"),
        source=find_column("source"),
        target=find_column("target", "reference"),
        mwe_class=find_column("class"),
    )
    if MISSING in (columns.line_number, columns.source, columns.target):
        return _MweColumnIndices()
    return columns


def _get_cell(row: SpreadsheetRow, column_index: int) -> str:
    return row.cells[column_index] if 0 <= column_index < len(row.cells) else ""


def derive_reference_mwes(
    test_corpus: Bitext, language_pair: LanguagePair, training_corpus: Bitext | None = None
) -> ReferenceMweSet:
    """Return the pattern matches in `test_corpus` that are aligned only to each other.

    `language_pair` holds the language codes, which select the patterns. A sample of
    `training_corpus` improves the word alignment.
    """
    test_indices, bitext = _build_alignment_corpus(test_corpus, training_corpus)
    tagged_source = tag_corpus(bitext.source, language_pair.source, None, include_lemmas=False)
    tagged_target = tag_corpus(bitext.target, language_pair.target, None, include_lemmas=False)
    source_candidates = find_candidate_occurrences(tagged_source, language_pair.source, None)
    target_candidates = find_candidate_occurrences(tagged_target, language_pair.target, None)
    source_rows, target_rows = _select_aligned_candidates(
        bitext, source_candidates, target_candidates, test_sentence_count=len(test_indices)
    )
    source_matches = source_candidates.matches.select_rows(source_rows)
    target_matches = target_candidates.matches.select_rows(target_rows)
    starts = source_candidates.matches.get_first_token_indices()[source_rows]
    sentence_indices = test_indices[np.searchsorted(bitext.source.offsets, starts, "right") - 1]
    sources = source_matches.extract_text(tagged_source.surface).lines()
    targets = target_matches.extract_text(tagged_target.surface).lines()
    expressions = list(map(ReferenceMwe, sentence_indices.tolist(), sources, targets, strict=True))
    return ReferenceMweSet(expressions, is_derived=True)


def _select_aligned_candidates(
    bitext: Bitext,
    source_candidates: CandidateOccurrences,
    target_candidates: CandidateOccurrences,
    test_sentence_count: int,
) -> tuple[Int64Array, Int64Array]:
    """Return the source rows and target rows of the candidate pairs that are reference MWEs.

    Both candidates are maximal and aligned only to each other. The source has several words, is
    in the first `test_sentence_count` sentences, and overlaps no earlier eligible source.
    """
    source_matches = source_candidates.matches
    source_rows, target_rows, shared_link_fractions = find_aligned_matches(
        bitext, align_bitext(bitext), source_matches, target_candidates.matches
    )
    starts = source_matches.get_first_token_indices()[source_rows]
    last_token_indices = source_matches.get_last_token_indices()[source_rows]
    lengths = source_matches.lengths[source_rows]
    is_eligible = (
        (shared_link_fractions == 1)
        & source_candidates.is_maximal[source_rows]
        & target_candidates.is_maximal[target_rows]
        & (lengths > 1)
        & (starts < bitext.source.offsets[test_sentence_count])
    )
    # Sort by start, and put the longest first among those with the same start.
    sort_order = np.lexsort((-lengths[is_eligible], starts[is_eligible]))
    pair_indices = np.flatnonzero(is_eligible)[sort_order]
    last_covered_indices = np.maximum.accumulate(np.append(-1, last_token_indices[pair_indices]))
    pair_indices = pair_indices[starts[pair_indices] > last_covered_indices[:-1]]
    return source_rows[pair_indices], target_rows[pair_indices]


def identify_reference_mwes(
    test_corpus: Bitext, identifier: MweIdentifier, training_corpus: Bitext | None = None
) -> ReferenceMweSet:
    """Return the MWEs that `identifier` finds in the source side of `test_corpus`.

    The translation of each is the reference words that are aligned to it; an MWE with none is
    omitted. A sample of `training_corpus` improves the word alignment.
    """
    test_indices, bitext = _build_alignment_corpus(test_corpus, training_corpus)
    test_pairs = bitext.slice_sentences(0, len(test_indices))
    source_sentences = test_pairs.source.map_words(unescape_token).to_token_lists()
    target_sentences = test_pairs.target.map_words(unescape_token).to_token_lists()
    cupt_sentences = [CuptSentence.from_forms(tokens, "") for tokens in source_sentences]
    mentions_by_sentence = identifier(cupt_sentences)
    alignment = align_bitext(bitext)
    expressions = []
    for row, mentions in enumerate(mentions_by_sentence):
        sentence_alignment = alignment.slice_sentences(row, row + 1)
        for mention in mentions:
            is_mention_link = np.isin(sentence_alignment.source_positions, mention.word_indices)
            target_indices = set(sentence_alignment.target_positions[is_mention_link].tolist())
            if not target_indices:
                continue
            mwe = ReferenceMwe(
                sentence_index=int(test_indices[row]),
                source=" ".join(source_sentences[row][index] for index in mention.word_indices),
                target=" ".join(target_sentences[row][index] for index in sorted(target_indices)),
                mwe_class=mention.category,
            )
            expressions.append(mwe)
    return ReferenceMweSet(expressions, is_derived=True)


def _build_alignment_corpus(
    test_corpus: Bitext, training_corpus: Bitext | None
) -> tuple[Int64Array, Bitext]:
    """Return the indices of the test pairs that are short enough to align, and a corpus to align.

    The corpus has those pairs, followed by an evenly spaced sample of `training_corpus`.
    """
    pair_lengths = np.maximum(test_corpus.source.lengths, test_corpus.target.lengths)
    test_indices = np.flatnonzero(pair_lengths <= MAX_ALIGNMENT_TOKENS)
    test_pairs = test_corpus.select_sentences(test_indices)
    if training_corpus is None:
        return test_indices, test_pairs
    stride = 1 + len(training_corpus) // _MAX_CONTEXT_PAIR_COUNT
    training_sample = training_corpus.select_sentences(slice(None, None, stride))
    return test_indices, test_pairs.concatenate_with(training_sample)


def filter_by_dictionary(mwe_set: ReferenceMweSet, dictionary: MweDictionary) -> ReferenceMweSet:
    """Return the MWEs of `mwe_set` whose source has an entry in `dictionary` with a count above 1.

    Each takes the class of the first such entry.
    """
    # The rows are reversed so that the first entry of a source overwrites its later ones.
    entries = dictionary.select_rows(np.flatnonzero(dictionary.counts > 1)[::-1])
    entry_sources = (
        tuple(tokenize_for_matching(unescape_token(line))) for line in entries.pairs.source.lines()
    )
    class_ids_by_source = dict(zip(entry_sources, entries.mwe_class_ids.tolist(), strict=True))
    expressions = []
    for mwe in mwe_set.expressions:
        class_id = class_ids_by_source.get(tuple(tokenize_for_matching(mwe.source)))
        if class_id is not None:
            expressions.append(replace(mwe, mwe_class=MWE_CLASSES[class_id]))
    return replace(mwe_set, expressions=expressions)


def add_patterns_and_frequencies(
    mwe_set: ReferenceMweSet, patterns: Sequence[str], training_source: TokenizedCorpus | None
) -> ReferenceMweSet:
    """Return a copy of `mwe_set` in which each MWE has its pattern and its training frequency.

    `patterns` has one pattern for each MWE. Frequencies are counted in `training_source`, and
    are None without it.
    """
    frequencies: Sequence[int | None] = [None] * len(mwe_set.expressions)
    if training_source is not None:
        frequencies = _count_occurrences(
            [mwe.source for mwe in mwe_set.expressions], training_source
        )
    expressions = [
        replace(mwe, pattern=pattern, training_frequency=frequency)
        for mwe, pattern, frequency in zip(mwe_set.expressions, patterns, frequencies, strict=True)
    ]
    return replace(mwe_set, expressions=expressions)


def _count_occurrences(expressions: list[str], corpus: TokenizedCorpus) -> list[int]:
    """Count each of `expressions` in `corpus`, with both normalised as the matcher does."""
    # The corpus's words and the expressions are normalised together, so they share word IDs.
    spellings = [*map(unescape_token, corpus.vocabulary), *expressions]
    normalized_spellings = TokenizedCorpus.from_lines(
        " ".join(tokenize_for_matching(spelling)) for spelling in spellings
    )
    query_spans = normalized_spellings.to_spans().select_spans(slice(len(corpus.vocabulary), None))

    def count_in_chunk(sentence_range: tuple[int, int]) -> Int64Array:
        chunk = corpus.slice_sentences(*sentence_range)
        return count_phrases(chunk.expand_words(normalized_spellings), query_spans)

    chunk_counts = stream_in_parallel(count_in_chunk, corpus.partition_sentences(_TOKENS_PER_CHUNK))
    return np.sum(list(chunk_counts), axis=0).tolist()
