"""Merging expressions into single tokens, and splitting those tokens again.

A *segment* is a run of tokens that becomes one token: an expression, or any other single token.
A segmentation is a boolean array, `is_segment_start`, with one element for each token.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from smtmwe.alignment.aligner import align_bitext
from smtmwe.alignment.expectation_maximization import AlignerConfig
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    MISSING,
    Array,
    BoolArray,
    Float32Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    concatenate_ranges,
    find_sorted_indices,
    get_segment_ids,
)
from smtmwe.kernels.decorators import kernel
from smtmwe.kernels.hash_index import HashIndex
from smtmwe.kernels.hashing import hash_strings
from smtmwe.mwe.identification.stored_identifier import StoredIdentifier
from smtmwe.text.constraints import TokenSpan, compute_coverage_mask
from smtmwe.text.tokenized_corpus import Bitext, SpanArray, TokenizedCorpus

MERGE_SEPARATOR = "&_"
"""No escaped token contains this or ends in `&`, so splitting is exact even with underscores."""

_TOKENS_PER_CHUNK = 1 << 20
_MAX_SAMPLE_TOKENS = 8 * _TOKENS_PER_CHUNK
"""`select_aligned_target_expressions` reads about this many source tokens at most."""


@dataclass(frozen=True)
class MweMerger:
    """Merges the expressions of one language into single tokens."""

    expression_hashes: Int64Array = field(metadata={"stored_as": "keys"})
    """The sorted hashes of the expressions."""
    max_expression_length: int = field(metadata={"stored_as": "longest"})
    """In tokens."""
    excluded_position_hashes: Int64Array = field(
        default_factory=lambda: np.zeros(0, np.int64), metadata={"stored_as": "apart"}
    )
    """The sorted hashes of token positions, in known sentences, that are never merged."""
    priorities: Float32Array = field(
        default_factory=lambda: np.zeros(0, np.float32), metadata={"stored_as": "strengths"}
    )
    """One for each of `expression_hashes`. Of overlapping expressions, that with the highest
    priority is merged. If this is empty, the leftmost longest is merged."""
    identifier: StoredIdentifier | None = field(default=None, metadata={"stored_as": "finder"})
    """If set, finds the spans to merge, and `expression_hashes` is not used."""

    @classmethod
    def from_expression_lists(
        cls, expression_lists: Sequence[TokenizedCorpus], prioritize_by_order: bool = False
    ) -> MweMerger:
        """Return a merger for `expression_lists`, in which each sentence is one expression.

        With `prioritize_by_order`, an expression has priority over all that follow it.
        """
        expressions = TokenizedCorpus.concatenate_parts(expression_lists).to_spans()
        hashes, first_indices = np.unique(expressions.compute_hashes(), return_index=True)
        merger = cls(hashes, max_expression_length=int(expressions.lengths.max(initial=1)))
        if not prioritize_by_order:
            return merger
        return replace(merger, priorities=(len(expressions) - first_indices).astype(np.float32))

    def merge_corpus(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return `corpus` with each occurrence of an expression as one token."""
        return merge_segments(corpus, self.mark_segment_starts(corpus))

    def exclude_spans(self, corpus: TokenizedCorpus, spans: Sequence[TokenSpan]) -> MweMerger:
        """Return a copy that never merges the tokens of `spans` in these sentences of `corpus`."""
        position_hashes = _hash_token_positions(corpus)[compute_coverage_mask(corpus, spans)]
        return replace(self, excluded_position_hashes=np.unique(position_hashes))

    def mark_segment_starts(
        self, corpus: TokenizedCorpus, is_excluded: BoolArray | None = None
    ) -> BoolArray:
        """Return whether each token of `corpus` starts a segment.

        A token for which `is_excluded` is true is not merged. Both have shape `(token_count,)`.
        """
        token_count = len(corpus.word_ids)
        is_blocked = np.zeros(token_count, np.bool_) if is_excluded is None else is_excluded.copy()
        if len(self.excluded_position_hashes):
            position_hashes = _hash_token_positions(corpus)
            is_blocked |= (
                find_sorted_indices(self.excluded_position_hashes, position_hashes) != MISSING
            )
        word_hashes = hash_strings(corpus.vocabulary)
        is_segment_start = np.ones(token_count, np.bool_)
        for start, end in corpus.partition_sentences(_TOKENS_PER_CHUNK):
            chunk = corpus.slice_sentences(start, end)
            if self.identifier:
                spans = self.identifier.find_contiguous_spans(chunk)
            else:
                spans = self._find_expression_spans(chunk, word_hashes)
            tokens = slice(corpus.offsets[start], corpus.offsets[end])
            _merge_spans(spans.starts, spans.lengths, is_blocked[tokens], is_segment_start[tokens])
        return is_segment_start

    def _find_expression_spans(self, corpus: TokenizedCorpus, word_hashes: Int64Array) -> SpanArray:
        """Return all occurrences of the expressions in `corpus`, highest priority first."""
        spans = corpus.enumerate_spans(self.max_expression_length)
        spans = spans.select_spans(spans.lengths > 1)
        expression_indices = self._hash_index.lookup_keys(spans.compute_hashes(word_hashes))
        is_expression = expression_indices != MISSING
        spans = spans.select_spans(is_expression)
        if len(self.priorities):
            order = np.argsort(-self.priorities[expression_indices[is_expression]], kind="stable")
        else:
            order = np.lexsort((-spans.lengths, spans.starts))
        return spans.select_spans(order)

    @cached_property
    def _hash_index(self) -> HashIndex:
        return HashIndex.from_keys(self.expression_hashes)


@dataclass(frozen=True)
class BilingualMerger:
    """A merger for each side of a parallel corpus."""

    source: MweMerger
    target: MweMerger

    def merge_bitext(self, bitext: Bitext) -> Bitext:
        """Return `bitext` with the expressions of both sides merged."""
        return Bitext(
            self.source.merge_corpus(bitext.source), self.target.merge_corpus(bitext.target)
        )


def get_segment_spans(corpus: TokenizedCorpus, is_segment_start: BoolArray) -> SpanArray:
    """Return one span of `corpus` for each segment that `is_segment_start` marks."""
    starts = np.flatnonzero(is_segment_start)
    return corpus.create_spans(starts, np.diff(starts, append=len(is_segment_start)))


def merge_segments(corpus: TokenizedCorpus, is_segment_start: BoolArray) -> TokenizedCorpus:
    """Return `corpus` with each segment that `is_segment_start` marks as one token."""
    segments = get_segment_spans(corpus, is_segment_start)
    word_ids, first_indices = assign_unique_ids(segments.compute_hashes())
    distinct_segments = segments.select_spans(first_indices).to_corpus()
    vocabulary = [MERGE_SEPARATOR.join(tokens) for tokens in distinct_segments.to_token_lists()]
    return TokenizedCorpus(vocabulary, word_ids, compute_offsets(is_segment_start)[corpus.offsets])


def split_merged_tokens(corpus: TokenizedCorpus) -> TokenizedCorpus:
    """Return `corpus` with each merged token split into its words."""
    split_vocabulary = TokenizedCorpus.from_lines(
        token.replace(MERGE_SEPARATOR, " ") for token in corpus.vocabulary
    )
    return corpus.expand_words(split_vocabulary)


def split_merged_phrases(phrases: SpanArray) -> SpanArray:
    """Return `phrases` with each merged token split into its words."""
    # With one sentence for each token, the offsets map old token indices to new ones.
    token_offsets = np.arange(len(phrases.word_ids) + 1)
    words = split_merged_tokens(
        TokenizedCorpus(phrases.vocabulary, phrases.word_ids, token_offsets)
    )
    starts = words.offsets[phrases.starts]
    return words.create_spans(starts, words.offsets[phrases.starts + phrases.lengths] - starts)


def select_aligned_target_expressions(
    source_merger: MweMerger,
    target_expressions: TokenizedCorpus,
    bitext: Bitext,
    alignment: WordAlignment,
) -> TokenizedCorpus:
    """Return the `target_expressions` that mostly translate merged source words.

    An expression is retained if, in over half of its occurrences in `bitext`, `alignment` links
    each of its words to a token that `source_merger` merges (Lambert and Banchs 2006).
    """
    _, sentence_count = bitext.source.partition_sentences(_MAX_SAMPLE_TOKENS)[0]
    sample = bitext.slice_sentences(0, sentence_count)
    sample_alignment = alignment.slice_sentences(0, sentence_count)
    source_tokens, target_tokens = sample_alignment.to_corpus_positions(sample)

    is_segment_start = source_merger.mark_segment_starts(sample.source)
    is_merged = ~(is_segment_start & np.roll(is_segment_start, -1))
    is_aligned_to_merged = np.zeros(len(sample.target.word_ids), np.bool_)
    is_aligned_to_merged[target_tokens[is_merged[source_tokens]]] = True

    spans = sample.target.enumerate_spans(int(target_expressions.lengths.max(initial=1)))
    prefix_sums = compute_offsets(is_aligned_to_merged)
    is_fully_aligned = (
        prefix_sums[spans.starts + spans.lengths] - prefix_sums[spans.starts] == spans.lengths
    )
    hash_index = HashIndex.from_keys(target_expressions.to_spans().compute_hashes())
    bins = hash_index.lookup_keys(spans.compute_hashes()) + 1  # Bin 0 collects MISSING.
    votes = np.bincount(bins, is_fully_aligned - 0.5, len(target_expressions) + 1)
    return target_expressions.select_sentences(votes[1:] > 0)


def align_merged_bitext(bitext: Bitext, merger: BilingualMerger) -> WordAlignment:
    """Align `bitext` with `merger`'s expressions as single tokens, and return word-level links.

    A link between two segments becomes a link from each word of one to each word of the other.
    """
    is_source_start = merger.source.mark_segment_starts(bitext.source)
    is_target_start = merger.target.mark_segment_starts(bitext.target)
    merged_bitext = Bitext(
        merge_segments(bitext.source, is_source_start),
        merge_segments(bitext.target, is_target_start),
    )
    segment_alignment = align_bitext(merged_bitext, AlignerConfig(stem_length=0))
    source_indices, target_indices = segment_alignment.to_corpus_positions(merged_bitext)
    source_segments = get_segment_spans(bitext.source, is_source_start).select_spans(source_indices)
    target_segments = get_segment_spans(bitext.target, is_target_start).select_spans(target_indices)

    word_link_counts = source_segments.lengths * target_segments.lengths
    segment_links = np.repeat(np.arange(len(word_link_counts)), word_link_counts)
    source_offsets, target_offsets = np.divmod(
        concatenate_ranges(np.zeros_like(word_link_counts), word_link_counts),
        target_segments.lengths[segment_links],
    )
    sentence_indices = get_segment_ids(segment_alignment.offsets)[segment_links]

    def to_sentence_positions(corpus: TokenizedCorpus, token_indices: Array) -> Int32Array:
        return (token_indices - corpus.offsets[sentence_indices]).astype(np.int32)

    return WordAlignment(
        to_sentence_positions(
            bitext.source, source_segments.starts[segment_links] + source_offsets
        ),
        to_sentence_positions(
            bitext.target, target_segments.starts[segment_links] + target_offsets
        ),
        compute_offsets(word_link_counts)[segment_alignment.offsets],
    )


def _hash_token_positions(corpus: TokenizedCorpus) -> Int64Array:
    """Return, for each token, a hash of its sentence's text and its position in that sentence."""
    sentence_hashes = corpus.to_spans().compute_hashes()
    return np.repeat(sentence_hashes, corpus.lengths) + corpus.count_remaining_tokens()


@kernel
def _merge_spans(
    starts: Int32Array, lengths: Int32Array, is_blocked: BoolArray, is_segment_start: BoolArray
) -> None:
    """In order, make each span that has no blocked token a segment, and block its tokens."""
    for span_index, start in enumerate(starts):
        end = start + lengths[span_index]
        if not is_blocked[start:end].any():
            is_blocked[start:end] = True
            is_segment_start[start + 1 : end] = False
