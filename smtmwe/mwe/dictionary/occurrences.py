"""Finding the candidates for dictionary entries in one side of a parallel corpus."""

from dataclasses import dataclass, replace

import numpy as np

from smtmwe.kernels.arrays import (
    BoolArray,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    count_ids,
    sum_segments,
)
from smtmwe.kernels.parallel import stream_in_parallel
from smtmwe.mwe.match_array import MatchArray
from smtmwe.mwe.patterns.builtin_patterns import load_default_pattern_file
from smtmwe.mwe.patterns.scanner import find_pattern_matches
from smtmwe.mwe.patterns.syntax import read_patterns
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.tagging.word_classes import (
    ADP,
    FUNC,
    OF,
    PUNCT,
    WORD_CLASS_NAMES,
    infer_word_classes,
    is_content_class,
)
from smtmwe.text.tokenized_corpus import TokenizedCorpus

# Values of `MatchArray.pattern_ids` for candidates that no pattern produced.
FIXED_NGRAM_PATTERN_ID = -1
SINGLE_WORD_PATTERN_ID = -2

_TOKENS_PER_CHUNK = 1 << 18
_MAX_FIXED_NGRAM_LENGTH = 4
_MIN_FIXED_NGRAM_COUNT = 4
_MIN_ANCHOR_FRACTION = 0.5
"""A fixed n-gram must account for more than this fraction of its anchor word's occurrences."""


@dataclass(frozen=True)
class CandidateOccurrences:
    """The candidates for dictionary entries in one side of a corpus."""

    matches: MatchArray
    """In corpus order: pattern matches, fixed n-grams, and single words, which may translate
    either."""
    word_classes: Int32Array
    """The class of each token of the corpus, as an index into `WORD_CLASS_NAMES`."""
    is_maximal: BoolArray
    """For each match, whether it is complete, as opposed to a fragment of a longer match."""
    has_pos_tags: bool
    """Whether the patterns matched a tagger's tags, as opposed to word classes."""
    language: str


def find_candidate_occurrences(
    corpus: TaggedCorpus, language: str, pattern_file: InputFile | None
) -> CandidateOccurrences:
    """Return the candidates in `corpus`, a text in `language`.

    If `pattern_file` is None, the built-in patterns for the corpus's tags are used.
    """
    has_pos_tags = corpus.pos.vocabulary != WORD_CLASS_NAMES
    if has_pos_tags:
        word_classes = infer_word_classes(corpus.surface, language).word_ids
    else:
        word_classes = corpus.pos.word_ids
    patterns = read_patterns(
        pattern_file or load_default_pattern_file(corpus.pos.vocabulary, language)
    )
    fixed_ngrams = _find_fixed_ngrams(corpus.surface.map_words(str.lower), word_classes)

    def find_chunk_candidates(sentence_range: tuple[int, int]) -> tuple[MatchArray, BoolArray]:
        start, end = corpus.surface.offsets[list(sentence_range)]
        chunk_classes = word_classes[start:end]
        pattern_matches = find_pattern_matches(corpus.slice_sentences(*sentence_range), patterns)
        is_retained = pattern_matches.lengths > 1
        if pattern_file is None:  # Taggers label inline code and numbers as nouns.
            is_nonword = chunk_classes[pattern_matches.token_indices] >= PUNCT
            is_retained &= sum_segments(is_nonword, pattern_matches.offsets) == 0
        pattern_matches = pattern_matches.select_rows(is_retained)
        _, chunk_ngrams = fixed_ngrams.slice_token_range(start, end)
        matches = MatchArray.concatenate_all(
            [pattern_matches, chunk_ngrams, _find_single_words(chunk_classes)]
        ).remove_duplicates()
        is_maximal = _mark_maximal_matches(matches, pattern_matches, chunk_classes)
        return replace(matches, token_indices=matches.token_indices + start), is_maximal

    sentence_ranges = corpus.surface.partition_sentences(_TOKENS_PER_CHUNK)
    chunk_results = stream_in_parallel(find_chunk_candidates, sentence_ranges)
    match_arrays, maximal_masks = zip(*chunk_results, strict=True)
    return CandidateOccurrences(
        matches=MatchArray.concatenate_all(match_arrays),
        word_classes=word_classes,
        is_maximal=np.concatenate(maximal_masks),
        has_pos_tags=has_pos_tags,
        language=language,
    )


def _find_single_words(word_classes: Int32Array) -> MatchArray:
    """Return a match for each token that can translate an expression on its own."""
    is_candidate = is_content_class(word_classes) | (word_classes == ADP) | (word_classes == FUNC)
    token_indices = np.flatnonzero(is_candidate)
    return MatchArray.from_spans(token_indices, np.ones_like(token_indices), SINGLE_WORD_PATTERN_ID)


def _find_fixed_ngrams(corpus: TokenizedCorpus, word_classes: Int32Array) -> MatchArray:
    """Return the occurrences of n-grams such as `at least` and `in accordance with`, in order.

    Such an n-gram has one *anchor* word, which mostly occurs among the same function words.
    """
    word_counts = corpus.count_words()
    is_sentence_end = corpus.compute_sentence_end_mask()
    is_adposition = word_classes == ADP
    match_arrays = []
    for length in range(2, _MAX_FIXED_NGRAM_LENGTH + 1):
        can_start = is_adposition | (word_classes == OF)
        if length == 2:
            can_start |= np.roll(is_adposition, -1)
        starts = np.flatnonzero(can_start)
        for offset in range(length - 1):
            starts = starts[~is_sentence_end[starts + offset]]

        spans = corpus.create_spans(starts, np.full(len(starts), length))
        ngram_ids, first_rows = assign_unique_ids(spans.compute_hashes(np.arange(len(word_counts))))
        ngram_counts = count_ids(ngram_ids, len(first_rows))
        is_frequent = ngram_counts >= _MIN_FIXED_NGRAM_COUNT
        token_indices = starts[first_rows[is_frequent], None] + np.arange(length)
        is_fixed = np.zeros_like(is_frequent)
        is_fixed[is_frequent] = _is_fixed_ngram(
            word_classes=word_classes[token_indices],
            word_counts=word_counts[corpus.word_ids[token_indices]],
            ngram_counts=ngram_counts[is_frequent],
        )

        starts = starts[is_fixed[ngram_ids]]
        lengths = np.full(len(starts), length)
        match_arrays.append(MatchArray.from_spans(starts, lengths, FIXED_NGRAM_PATTERN_ID))
    matches = MatchArray.concatenate_all(match_arrays)
    return matches.select_rows(np.argsort(matches.get_first_token_indices(), kind="stable"))


def _is_fixed_ngram(
    word_classes: Int32Array, word_counts: Int64Array, ngram_counts: Int64Array
) -> BoolArray:
    """Test each n-gram. `word_classes` and `word_counts` have shape `(ngram_count, length)`."""
    is_anchor = is_content_class(word_classes)
    is_anchor[:, -1] |= ~is_anchor.any(axis=1) & (word_classes[:, -1] == FUNC)
    anchor_counts = (word_counts * is_anchor).max(axis=1, initial=0)
    is_fixed: BoolArray = (is_anchor.sum(axis=1) == 1) & (word_classes < PUNCT).all(axis=1)
    is_fixed &= is_anchor[:, -1] | np.isin(word_classes[:, -1], (ADP, OF))
    is_fixed &= ngram_counts >= _MIN_ANCHOR_FRACTION * anchor_counts + 1
    return is_fixed


def _mark_maximal_matches(
    matches: MatchArray, pattern_matches: MatchArray, word_classes: Int32Array
) -> BoolArray:
    """Return whether each of `matches` is complete.

    A match is a fragment if one of `pattern_matches` joins its first or last content word to an
    adjacent content word outside it. A fixed n-gram is also one if a preposition follows it.
    """
    is_content = is_content_class(word_classes)
    left_tokens = pattern_matches.token_indices[:-1]
    right_tokens = pattern_matches.token_indices[1:]
    is_content_bigram = (
        (right_tokens == left_tokens + 1) & is_content[left_tokens] & is_content[right_tokens]
    )
    is_content_bigram[pattern_matches.offsets[1:-1] - 1] = False  # These straddle two matches.
    is_joined_to_previous = np.zeros(len(word_classes) + 1, np.bool_)
    is_joined_to_previous[right_tokens[is_content_bigram]] = True

    next_tokens = matches.get_last_token_indices() + 1
    precedes_preposition = np.isin(np.append(word_classes, PUNCT)[next_tokens], (ADP, OF))
    is_fragment = is_joined_to_previous[matches.get_first_token_indices()]
    is_fragment |= is_joined_to_previous[next_tokens]
    is_fragment |= (matches.pattern_ids == FIXED_NGRAM_PATTERN_ID) & precedes_preposition
    return ~is_fragment
