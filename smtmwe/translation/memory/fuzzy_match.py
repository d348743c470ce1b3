"""Fuzzy match repair: the unchanged fragments of a similar sentence become translation options.

The method follows Koehn and Senellart (2010).
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extract

from smtmwe.alignment.span_projection import compute_link_bounds
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    BoolArray,
    Float64Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    get_segment_ids,
)
from smtmwe.kernels.counting_sort import compute_counting_sort_order
from smtmwe.storage.compression import CompressedRaggedArray
from smtmwe.text.constraints import InputTranslationOption
from smtmwe.text.tokenized_corpus import Bitext, SpanArray, TokenizedCorpus

MIN_FUZZY_SIMILARITY = 0.6
"""Only a match above this similarity is repaired."""

_LINK_RADIX = 1 << 16
_COMPRESSION_BLOCK_BYTES = 1 << 14
_UNKNOWN_WORD_ID = -1

_MAX_POSTING_COUNT = 6000
"""How many postings one query reads. A word that is more frequent than this is not indexed."""
_MAX_CANDIDATE_COUNT = 60
"""How many sentences one query compares by edit distance."""
_MAX_TRIMMED_TOKENS = 2
"""A fragment is also offered with up to this many tokens removed from each end."""

_PERFECT_MATCH_WORD_BONUS = 0.2
"""The bonus for each source word of a fragment at similarity 1. It falls to 0 at similarity 0.5."""
_HALF_MATCH_WORD_LOG_PROB = -2.0
"""The log probability of each such word at similarity 0.5. It rises to 0 at similarity 1."""

type FragmentFilter = Callable[[Bitext, list[str], SpanArray, SpanArray], BoolArray]
"""From a match's sentence pair, the query, and each fragment's source and target span: whether the
fragment is offered."""


class FuzzyMatch(NamedTuple):
    """A sentence pair of the index whose source resembles a query."""

    similarity: float
    """One minus the normalized edit distance between the two token sequences."""
    row: int


class _MatchingFragment(NamedTuple):
    """A run of tokens that the query shares with the source of a match."""

    match_start: int
    query_start: int
    length: int


@dataclass(frozen=True)
class FuzzyMatchIndex:
    """Word-aligned pairs of preprocessed sentences, with an inverted index of the source words."""

    vocabularies: list[list[str]]
    """The source vocabulary and the target vocabulary."""
    packed_word_ids: list[CompressedRaggedArray] = field(metadata={"stored_as": "sides"})
    """The word IDs of each source sentence, and those of each target sentence."""
    packed_links: CompressedRaggedArray = field(metadata={"stored_as": "links"})
    """Each pair's alignment links, as `source_position * _LINK_RADIX + target_position`."""
    postings: Int32Array = field(metadata={"stored_as": "sentences"})
    """Word `w` occurs in the rows `postings[posting_offsets[w]:posting_offsets[w + 1]]`."""
    posting_offsets: Int64Array = field(metadata={"stored_as": "offsets"})

    def __len__(self) -> int:
        return len(self.packed_links)

    def select_pairs(self, rows: Sequence[int]) -> tuple[Bitext, WordAlignment]:
        """Return the sentence pairs at `rows`, and their word alignment."""
        source, target = (
            TokenizedCorpus(vocabulary, *_unpack_rows(packed_ids, rows))
            for vocabulary, packed_ids in zip(self.vocabularies, self.packed_word_ids, strict=True)
        )
        links, link_offsets = _unpack_rows(self.packed_links, rows)
        source_positions, target_positions = np.divmod(links, _LINK_RADIX)
        alignment = WordAlignment(source_positions, target_positions, link_offsets)
        return Bitext(source, target), alignment

    def get_word_rows(self, source_word: str) -> Int32Array:
        """Return the row of each occurrence of `source_word`, or none if it is not indexed."""
        word_id = self._source_word_ids.get(source_word)
        if word_id is None:
            return self.postings[:0]
        return self.postings[self.posting_offsets[word_id] : self.posting_offsets[word_id + 1]]

    def find_best_match(self, tokens: list[str]) -> FuzzyMatch:
        """Return the match that is most similar to `tokens`, or row 0 with similarity 0."""
        matches = self.find_nearest(tokens, 1)
        return matches[0] if matches else FuzzyMatch(similarity=0.0, row=0)

    def find_nearest(self, tokens: list[str], max_match_count: int) -> list[FuzzyMatch]:
        """Return up to `max_match_count` matches for `tokens`, most similar first.

        Only sentences that share the query's rarest words are compared. Of equally similar
        matches, the later row comes first.
        """
        word_ids = [self._source_word_ids.get(token, _UNKNOWN_WORD_ID) for token in tokens]
        rare_word_ids = self._select_rare_words(word_ids)
        if not rare_word_ids:
            return []
        offsets = self.posting_offsets
        postings = np.concatenate(
            [self.postings[offsets[word_id] : offsets[word_id + 1]] for word_id in rare_word_ids]
        )
        rows, shared_word_counts = np.unique(postings, return_counts=True)
        sources, _ = self.packed_word_ids
        lengths = sources.offsets[rows + 1] - sources.offsets[rows]
        length_penalties = abs(lengths - len(word_ids)) * len(rare_word_ids) / len(word_ids)
        best_indices = _select_highest_scores(shared_word_counts - length_penalties)
        candidate_rows = np.sort(rows[best_indices])[::-1].tolist()
        best_candidates = extract(
            word_ids,
            [sources[row].tolist() for row in candidate_rows],
            scorer=Levenshtein.normalized_similarity,
            limit=max_match_count,
        )
        return [
            FuzzyMatch(similarity, candidate_rows[index])
            for _, similarity, index in best_candidates
        ]

    def extract_matching_phrases(
        self,
        sentence_index: int,
        tokens: list[str],
        match: FuzzyMatch,
        fragment_filter: FragmentFilter | None = None,
    ) -> Iterator[InputTranslationOption]:
        """Yield the translation of each fragment that `tokens` shares with the source of `match`.

        The options are labelled with `sentence_index`. Those that `fragment_filter` rejects are
        omitted.
        """
        pair, alignment = self.select_pairs([match.row])
        (match_source,) = pair.source.to_token_lists()
        (match_target,) = pair.target.to_token_lists()
        fragments = _find_matching_fragments(match_source, tokens)
        source_spans = pair.source.create_spans(
            np.array([fragment.match_start for fragment in fragments], np.int64),
            np.array([fragment.length for fragment in fragments], np.int64),
        )
        bounds = compute_link_bounds(pair, alignment)
        fragment_indices, target_spans = bounds.project_spans(
            source_spans, pair.target, len(match_target) + 1
        )
        if fragment_filter:
            is_safe = fragment_filter(
                pair, tokens, source_spans.select_spans(fragment_indices), target_spans
            )
            fragment_indices = fragment_indices[is_safe]
            target_spans = target_spans.select_spans(is_safe)
        confidence = 2 * match.similarity - 1
        word_log_prob = _HALF_MATCH_WORD_LOG_PROB * (1 - confidence)
        word_bonus = _PERFECT_MATCH_WORD_BONUS * confidence
        for fragment_index, target_start, target_length in zip(
            fragment_indices.tolist(),
            target_spans.starts.tolist(),
            target_spans.lengths.tolist(),
            strict=True,
        ):
            fragment = fragments[fragment_index]
            if fragment.length == len(match_source):
                target_tokens = match_target
            else:
                target_tokens = match_target[target_start : target_start + target_length]
            yield InputTranslationOption(
                sentence_index=sentence_index,
                start=fragment.query_start,
                end=fragment.query_start + fragment.length,
                translation=" ".join(target_tokens),
                log_prob=word_log_prob * fragment.length,
                is_exclusive=False,
                bonus=word_bonus * fragment.length,
            )

    def _select_rare_words(self, word_ids: list[int]) -> list[int]:
        """Return the rarest indexed words whose postings together are within the query limit."""
        known_ids = np.array(sorted(set(word_ids) - {_UNKNOWN_WORD_ID}), np.int64)
        posting_counts = self.posting_offsets[known_ids + 1] - self.posting_offsets[known_ids]
        is_indexed = posting_counts > 0
        indexed_ids = known_ids[is_indexed]
        posting_counts = posting_counts[is_indexed]
        order = np.argsort(posting_counts, kind="stable")
        is_within_limit = np.cumsum(posting_counts[order]) <= _MAX_POSTING_COUNT
        return indexed_ids[order[is_within_limit]].tolist()

    @cached_property
    def _source_word_ids(self) -> dict[str, int]:
        source_vocabulary, _ = self.vocabularies
        return {word: word_id for word_id, word in enumerate(source_vocabulary)}


def _select_highest_scores(scores: Float64Array) -> Int64Array:
    """Return the indices of the _MAX_CANDIDATE_COUNT highest `scores`. Later ones win ties."""
    cutoff_rank = max(len(scores) - _MAX_CANDIDATE_COUNT, 0)
    cutoff_score = np.partition(scores, cutoff_rank)[cutoff_rank]
    indices = np.flatnonzero(scores >= cutoff_score)
    order = np.argsort(scores[indices], kind="stable")
    return indices[order[-_MAX_CANDIDATE_COUNT:]]


def build_fuzzy_match_index(bitext: Bitext, alignment: WordAlignment) -> FuzzyMatchIndex:
    """Return the index of the preprocessed pairs in `bitext`, with their word `alignment`."""
    source = bitext.source
    word_counts = source.count_words()
    posting_counts = np.where(word_counts <= _MAX_POSTING_COUNT, word_counts, 0)
    indexed_positions = np.flatnonzero((posting_counts > 0)[source.word_ids])
    order = compute_counting_sort_order(source.word_ids[indexed_positions], len(posting_counts))
    links = alignment.source_positions * np.int32(_LINK_RADIX) + alignment.target_positions
    return FuzzyMatchIndex(
        vocabularies=[source.vocabulary, bitext.target.vocabulary],
        packed_word_ids=[
            CompressedRaggedArray.from_arrays(side.word_ids, side.offsets, _COMPRESSION_BLOCK_BYTES)
            for side in (source, bitext.target)
        ],
        packed_links=CompressedRaggedArray.from_arrays(
            links, alignment.offsets, _COMPRESSION_BLOCK_BYTES
        ),
        postings=get_segment_ids(source.offsets)[indexed_positions[order]],
        posting_offsets=compute_offsets(posting_counts),
    )


def _unpack_rows(
    packed_rows: CompressedRaggedArray, rows: Sequence[int]
) -> tuple[Int32Array, Int64Array]:
    """Return the concatenated values of `rows`, and their offsets."""
    arrays = [packed_rows[row] for row in rows]
    return np.concatenate(arrays), compute_offsets(np.array(list(map(len, arrays))))


def _find_matching_fragments(
    match_tokens: list[str], query_tokens: list[str]
) -> list[_MatchingFragment]:
    """Return each maximal run of shared tokens, and its trimmed variants."""
    fragments = []
    for block in Levenshtein.editops(match_tokens, query_tokens).as_matching_blocks():
        for trimmed_count in range(_MAX_TRIMMED_TOKENS + 1):
            max_length = block.size - trimmed_count
            min_length = max(max_length - _MAX_TRIMMED_TOKENS, 1)
            fragments += [
                _MatchingFragment(block.a + trimmed_count, block.b + trimmed_count, length)
                for length in range(min_length, max_length + 1)
            ]
    return fragments
