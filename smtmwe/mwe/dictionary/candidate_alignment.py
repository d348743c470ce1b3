"""Pairing source and target candidates by their word links, and scoring each pair from 0 to 1.

A score is the product of five factors, which docs/mwe.md explains: meaning, wholeness, fit, support
and shape. Phrases with the same stems form a *family*, whose members share their evidence.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from smtmwe.alignment.word_alignment import WordAlignment, iterate_aligned_chunks
from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Float64Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    find_sorted_indices,
    pack_id_pairs,
    sum_segments,
)
from smtmwe.kernels.parallel import map_in_parallel, stream_in_parallel
from smtmwe.mwe.dictionary.lexical_scores import (
    compute_lexical_coverage,
    extract_content_words,
    truncate_to_stems,
)
from smtmwe.mwe.dictionary.occurrences import (
    FIXED_NGRAM_PATTERN_ID,
    SINGLE_WORD_PATTERN_ID,
    CandidateOccurrences,
)
from smtmwe.mwe.match_array import MatchArray
from smtmwe.tagging.word_classes import ADP, OF, PUNCT, is_content_class
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

MIN_ENTRY_SCORE = 0.2
"""Pairs with a lower score are discarded, whatever threshold the user sets."""

_TOKENS_PER_CHUNK = 1 << 18
_MIN_LINK_AGREEMENT = 0.6
_MAX_REQUIRED_MAXIMAL_COUNT = 5
"""The wholeness factor is 1 if half of a pair's occurrences, or this many, are maximal."""

# The support factor of a pair that occurs once, with and without other evidence for it.
_CORROBORATED_SINGLETON_FACTOR = 0.75
_SINGLETON_FACTOR = 0.7

# The components of the shape factor.
_UNTRANSLATED_FACTOR = 0.6
_STRUCTURE_MISMATCH_FACTOR = 0.7

_MIN_TARGET_FREQUENCY_RATIO = 0.2
"""A source word is usually translated if its target count over its source count is below this."""


class CandidatePairs(NamedTuple):
    """Pairs for a dictionary. Each has one row in every field."""

    source: MatchArray
    """The source side of one occurrence of the pair."""
    target: MatchArray
    """The target side of the same occurrence."""
    scores: Float64Array
    counts: Int64Array
    literalness_scores: Float64Array


class AlignedMatches(NamedTuple):
    """Source and target matches that translate each other. All arrays have the same length."""

    source_rows: Int64Array
    target_rows: Int64Array
    link_agreements: Float64Array
    """Of the word links that have an end in either match, the fraction that connect the two."""


class _AlignedCandidateSide:
    """One side of `AlignedMatches`. Each array but `word_classes` has an element for each match."""

    def __init__(
        self, corpus: TokenizedCorpus, occurrences: CandidateOccurrences, rows: Int64Array
    ) -> None:
        self.corpus = corpus
        self.word_classes = occurrences.word_classes
        self.matches = occurrences.matches.select_rows(rows)
        self.pattern_ids = self.matches.pattern_ids
        self.is_maximal = occurrences.is_maximal[rows]
        self.phrase_ids, _ = assign_unique_ids(
            self.matches.extract_text(corpus).to_spans().compute_hashes()
        )
        self.family_ids, self.family_counts = _group_into_families(
            truncate_to_stems(corpus), occurrences.matches, self.matches
        )

        punctuation_indices = np.flatnonzero(self.word_classes == PUNCT)
        punctuation_counts = np.diff(np.searchsorted(punctuation_indices, corpus.offsets))
        sentence_word_counts = corpus.lengths - punctuation_counts
        sentence_indices = self.matches.find_sentence_indices(corpus)
        self.covers_sentence = self.matches.lengths == sentence_word_counts[sentence_indices]

        self.first_classes = self.word_classes[self.matches.get_first_token_indices()]
        last_classes = self.word_classes[self.matches.get_last_token_indices()]
        ends_in_preposition = np.isin(last_classes, (ADP, OF))
        self.has_trailing_preposition = ends_in_preposition & is_content_class(self.first_classes)

    def hash_lowercase_phrases(self, rows: Int64Array) -> Int64Array:
        """Return a case-insensitive hash of the words of each match in `rows`."""
        phrases = self.matches.select_rows(rows).extract_text(self.corpus).compact_vocabulary()
        return phrases.map_words(str.lower).to_spans().compute_hashes()

    def extract_content_words(self, rows: Int64Array) -> TokenizedCorpus:
        """Return the content words of each match in `rows` as a sentence."""
        return extract_content_words(self.corpus, self.word_classes, self.matches.select_rows(rows))


def align_and_score_candidates(
    bitext: Bitext,
    alignment: WordAlignment,
    source_occurrences: CandidateOccurrences,
    target_occurrences: CandidateOccurrences,
    lexicon: Bitext | None = None,
) -> CandidatePairs:
    """Return the distinct pairs of aligned candidates that score at least `MIN_ENTRY_SCORE`.

    `source_occurrences` and `target_occurrences` are the candidates in the two sides of `bitext`,
    and `alignment` is its word alignment. `lexicon` holds the user's word translations.
    """
    aligned = find_aligned_matches(
        bitext, alignment, source_occurrences.matches, target_occurrences.matches
    )
    side_arguments = [
        (bitext.source, source_occurrences, aligned.source_rows),
        (bitext.target, target_occurrences, aligned.target_rows),
    ]
    source, target = map_in_parallel(lambda args: _AlignedCandidateSide(*args), side_arguments)
    pair_ids, first_rows = assign_unique_ids(pack_id_pairs(source.phrase_ids, target.phrase_ids))
    family_pair_ids, _ = assign_unique_ids(pack_id_pairs(source.family_ids, target.family_ids))

    # From here on, arrays have one element for each distinct pair.
    counts = np.bincount(pair_ids)
    pair_families = family_pair_ids[first_rows]
    source_words = source.extract_content_words(first_rows)
    target_words = target.extract_content_words(first_rows)
    coverage = compute_lexical_coverage(bitext, alignment, lexicon, source_words, target_words)
    joint_counts = np.bincount(family_pair_ids, aligned.link_agreements**2)[pair_families]
    meaning = _compute_meaning_factor(source, target, first_rows, joint_counts, coverage)

    maximal_counts = np.bincount(pair_ids, source.is_maximal & target.is_maximal)
    required_counts = (counts / 2).clip(max=_MAX_REQUIRED_MAXIMAL_COUNT)
    wholeness = 0.6 + 0.4 * (maximal_counts / required_counts).clip(max=1)

    fit = 0.5 + 0.5 * np.bincount(pair_ids, aligned.link_agreements) / counts

    covers_sentence = np.bincount(pair_ids, source.covers_sentence & target.covers_sentence) > 0
    has_pos_tags = source_occurrences.has_pos_tags and target_occurrences.has_pos_tags
    is_corroborated = (np.bincount(family_pair_ids)[pair_families] > 1) | has_pos_tags
    support = np.where(is_corroborated, _CORROBORATED_SINGLETON_FACTOR, _SINGLETON_FACTOR)
    support[covers_sentence | (counts > 1)] = 1

    shape = _compute_shape_factor(source, target, first_rows, counts)
    scores = meaning * wholeness * fit * support * shape

    retained_pairs = np.flatnonzero(scores >= MIN_ENTRY_SCORE)
    return CandidatePairs(
        source=source.matches.select_rows(first_rows[retained_pairs]),
        target=target.matches.select_rows(first_rows[retained_pairs]),
        scores=scores[retained_pairs],
        counts=counts[retained_pairs],
        literalness_scores=coverage[retained_pairs],
    )


def find_aligned_matches(
    bitext: Bitext, alignment: WordAlignment, source_matches: MatchArray, target_matches: MatchArray
) -> AlignedMatches:
    """Return the pairs of rows of `source_matches` and `target_matches` that `alignment` links.

    Both must be in the order of `bitext`. A pair needs a link agreement of at least
    `_MIN_LINK_AGREEMENT`, and several words on at least one side.
    """

    def align_chunk(aligned_chunk: tuple[int, Bitext, WordAlignment]) -> AlignedMatches:
        first_sentence, chunk, chunk_alignment = aligned_chunk
        bounds = [first_sentence, first_sentence + len(chunk)]
        source_start, chunk_source = source_matches.slice_token_range(
            *bitext.source.offsets[bounds]
        )
        target_start, chunk_target = target_matches.slice_token_range(
            *bitext.target.offsets[bounds]
        )
        aligned = _align_matches(chunk, chunk_alignment, chunk_source, chunk_target)
        return aligned._replace(
            source_rows=source_start + aligned.source_rows,
            target_rows=target_start + aligned.target_rows,
        )

    chunks = iterate_aligned_chunks(bitext, alignment, _TOKENS_PER_CHUNK)
    results = list(stream_in_parallel(align_chunk, chunks))
    return AlignedMatches(
        source_rows=np.concatenate([result.source_rows for result in results]),
        target_rows=np.concatenate([result.target_rows for result in results]),
        link_agreements=np.concatenate([result.link_agreements for result in results]),
    )


def _align_matches(
    bitext: Bitext, alignment: WordAlignment, source_matches: MatchArray, target_matches: MatchArray
) -> AlignedMatches:
    """`find_aligned_matches` for one chunk, by products of sparse matrices."""
    source_tokens, target_tokens = alignment.to_corpus_positions(bitext)
    link_matrix = csr_array(
        (np.ones(len(source_tokens), np.float32), (source_tokens, target_tokens)),
        shape=(len(bitext.source.word_ids), len(bitext.target.word_ids)),
    )
    source_incidence = _build_incidence_matrix(source_matches, bitext.source)
    target_incidence = _build_incidence_matrix(target_matches, bitext.target)
    shared_links = (source_incidence @ link_matrix @ target_incidence.T).tocoo()
    source_rows = shared_links.row
    target_rows = shared_links.col
    source_link_counts = (source_incidence @ link_matrix.sum(axis=1))[source_rows]
    target_link_counts = (target_incidence @ link_matrix.sum(axis=0))[target_rows]
    union_link_counts = source_link_counts + target_link_counts - shared_links.data
    agreements = shared_links.data.astype(np.float64) / union_link_counts

    is_multiword = source_matches.lengths[source_rows] > 1
    is_multiword |= target_matches.lengths[target_rows] > 1
    retained = np.flatnonzero(is_multiword & (agreements >= _MIN_LINK_AGREEMENT))
    retained = retained[np.lexsort((target_rows[retained], source_rows[retained]))]
    return AlignedMatches(
        source_rows=source_rows[retained].astype(np.int64),
        target_rows=target_rows[retained].astype(np.int64),
        link_agreements=agreements[retained],
    )


def _build_incidence_matrix(matches: MatchArray, corpus: TokenizedCorpus) -> csr_array:
    """Return a `(match_count, token_count)` matrix that is 1 where a match contains a token."""
    ones = np.ones(len(matches.token_indices), np.float32)
    return csr_array(
        (ones, matches.token_indices, matches.offsets), shape=(len(matches), len(corpus.word_ids))
    )


def _group_into_families(
    stems: TokenizedCorpus, all_matches: MatchArray, aligned_matches: MatchArray
) -> tuple[Int32Array, Int64Array]:
    """Return each aligned match's family ID, and that family's count in `all_matches`."""
    stem_keys = np.arange(len(stems.vocabulary))
    match_hashes = aligned_matches.extract_text(stems).to_spans().compute_hashes(stem_keys)
    family_ids, first_rows = assign_unique_ids(match_hashes)
    family_hashes = match_hashes[first_rows]

    def lookup_chunk_families(sentence_range: tuple[int, int]) -> Int64Array:
        _, matches = all_matches.slice_token_range(*stems.offsets[list(sentence_range)])
        phrases = matches.extract_text(stems.slice_sentences(*sentence_range))
        query_hashes = np.sort(phrases.to_spans().compute_hashes(stem_keys))
        return find_sorted_indices(family_hashes, query_hashes)

    family_counts = np.zeros(len(first_rows) + 1, np.int64)  # The last element collects MISSING.
    sentence_ranges = stems.partition_sentences(_TOKENS_PER_CHUNK)
    for chunk_family_ids in stream_in_parallel(lookup_chunk_families, sentence_ranges):
        np.add.at(family_counts, chunk_family_ids, 1)
    return family_ids, family_counts[family_ids]


def _compute_meaning_factor(
    source: _AlignedCandidateSide,
    target: _AlignedCandidateSide,
    rows: Int64Array,
    joint_counts: Array,
    coverage: Float64Array,
) -> Float64Array:
    """Score the pairs at `rows` by their links, an idiom's only evidence, or by their `coverage`.

    `joint_counts` says how often each pair's families are aligned, weighted by link agreement.
    """
    source_fractions = (joint_counts / source.family_counts[rows]).clip(max=1)
    target_fractions = (joint_counts / target.family_counts[rows]).clip(max=1)
    is_source_single = source.pattern_ids[rows] == SINGLE_WORD_PATTERN_ID
    is_target_single = target.pattern_ids[rows] == SINGLE_WORD_PATTERN_ID
    # A single word has many other translations, so there the multiword side's fraction suffices.
    consistency = np.max(
        [
            np.sqrt(source_fractions * target_fractions),
            target_fractions * is_source_single,
            source_fractions * is_target_single,
        ],
        axis=0,
    )
    link_scores = np.sqrt(consistency) * joint_counts / (joint_counts + 1)
    multiword_scores = np.maximum(link_scores, coverage * (0.8 + 0.2 * link_scores))
    single_word_scores = link_scores * (0.8 + 0.2 * coverage)
    return np.where(is_source_single | is_target_single, single_word_scores, multiword_scores)


def _compute_shape_factor(
    source: _AlignedCandidateSide,
    target: _AlignedCandidateSide,
    rows: Int64Array,
    counts: Int64Array,
) -> Float64Array:
    """Return a discount for those pairs at `rows` whose form is typical of false positives."""
    is_mismatched = source.has_trailing_preposition != target.has_trailing_preposition
    for side, other_side in ((source, target), (target, source)):
        is_mismatched |= (side.pattern_ids == FIXED_NGRAM_PATTERN_ID) & (
            other_side.pattern_ids >= 0
        )
        # `de escape` does not translate the noun `escape`.
        is_mismatched |= (
            (side.first_classes == OF)
            & (other_side.pattern_ids == SINGLE_WORD_PATTERN_ID)
            & is_content_class(other_side.first_classes)
        )
    # Identical sides are a name, unless they occur once or the corpus usually translates a word.
    is_identical = source.hash_lowercase_phrases(rows) == target.hash_lowercase_phrases(rows)
    is_untranslated = is_identical & ((counts == 1) | _has_translated_word(source, target, rows))
    untranslated_factors = np.where(is_untranslated, _UNTRANSLATED_FACTOR, 1)
    return untranslated_factors * np.where(is_mismatched[rows], _STRUCTURE_MISMATCH_FACTOR, 1)


def _has_translated_word(
    source: _AlignedCandidateSide, target: _AlignedCandidateSide, rows: Int64Array
) -> BoolArray:
    """Return whether each source match at `rows` has a word that is far rarer in the target."""
    shared_vocabulary: dict[str, int] = {}
    source_ids = intern_words(map(str.lower, source.corpus.vocabulary), shared_vocabulary)
    target_ids = intern_words(map(str.lower, target.corpus.vocabulary), shared_vocabulary)
    source_counts = np.bincount(source_ids, source.corpus.count_words(), len(shared_vocabulary))
    target_counts = np.bincount(target_ids, target.corpus.count_words(), len(shared_vocabulary))
    is_translated = (target_counts < _MIN_TARGET_FREQUENCY_RATIO * source_counts)[source_ids]
    phrases = source.matches.select_rows(rows).extract_text(source.corpus)
    return sum_segments(is_translated[phrases.word_ids], phrases.offsets) > 0
