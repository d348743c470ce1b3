"""Extracts each occurrence of a phrase pair, with its alignment, weights and orientations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.lexical_weights import LexicalWeightTable
from smtmwe.alignment.span_projection import compute_link_bounds, extract_span_pairs
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import Array, Float64Array, Int64Array, RecordArray, compute_offsets
from smtmwe.kernels.counting_sort import compute_counting_sort_order
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.smt.phrases.table import DISCONTINUOUS, MONOTONE, ORIENTATION_COUNT, SWAP
from smtmwe.smt.phrases.verbatim_filter import compute_verbatim_token_keys
from smtmwe.text.ngrams import compute_repeated_ngram_lengths
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

MAX_PHRASE_LENGTH = 7

SOURCE_SIDE, TARGET_SIDE = range(2)
"""Indices into the fields of PHRASE_OCCURRENCE_DTYPE that have two elements."""
PHRASE_OCCURRENCE_DTYPE = np.dtype(
    [
        ("phrase_keys", "i8", (2,)),
        # The alignment within the pair. The codes sort in the order by which Moses breaks ties.
        ("alignment_codes", "i8", (2,)),
        ("lexical_log_weights", "f4", (2,)),  # ln lex(source | target), ln lex(target | source).
        ("starts", "i4", (2,)),  # Token indices in the entire corpus.
        ("lengths", "i1", (2,)),
        ("orientation_code", "i1"),  # ORIENTATION_COUNT * backward + forward orientation.
        ("preserves_verbatim_tokens", "?"),
        ("sentence_index", "i4"),
    ]
)


def _compute_position_set_ranks() -> Int64Array:
    """Return the rank of each bit mask of positions, when sets are compared as sorted lists."""
    masks = range(1 << MAX_PHRASE_LENGTH)

    def list_positions(mask: int) -> list[int]:
        return [position for position in range(MAX_PHRASE_LENGTH) if mask >> position & 1]

    return np.argsort(sorted(masks, key=list_positions))


_POSITION_SET_RANKS = _compute_position_set_ranks()


class _AlignedTokenArrays(NamedTuple):
    """One side of a chunk of an aligned corpus. Token indices are relative to the chunk."""

    linked_tokens: Int64Array
    """Token `t` is linked to `linked_tokens[link_offsets[t]:link_offsets[t + 1]]`."""
    link_offsets: Int64Array
    word_keys: Int64Array
    verbatim_keys: Int64Array
    lexical_log_weights: Float64Array
    sentence_offsets: Int64Array
    corpus_offset: int
    """The index of the chunk's first token in the entire corpus."""


class _CorpusSideEncoder:
    """Converts chunks of one side of a bitext to the arrays that the kernel reads."""

    def __init__(self, corpus: TokenizedCorpus) -> None:
        self._sentence_offsets = corpus.offsets
        self._word_keys = hash_strings(corpus.vocabulary)
        self._verbatim_keys = compute_verbatim_token_keys(corpus.vocabulary)

    def encode_chunk(
        self,
        chunk: TokenizedCorpus,
        first_sentence: int,
        link_tokens: Int64Array,
        opposite_link_tokens: Int64Array,
        lexical_weights: Array,
    ) -> _AlignedTokenArrays:
        """Return the arrays for `chunk`, which starts at `first_sentence` of the corpus.

        `link_tokens` and `opposite_link_tokens` have each link's token on this side and on the
        other. `lexical_weights` has one weight for each token of `chunk`.
        """
        token_count = len(chunk.word_ids)
        link_order = compute_counting_sort_order(link_tokens.astype(np.int32), token_count)
        return _AlignedTokenArrays(
            linked_tokens=opposite_link_tokens[link_order],
            link_offsets=compute_offsets(np.bincount(link_tokens, minlength=token_count)),
            word_keys=self._word_keys[chunk.word_ids],
            verbatim_keys=self._verbatim_keys[chunk.word_ids],
            lexical_log_weights=np.log(lexical_weights),
            sentence_offsets=chunk.offsets,
            corpus_offset=int(self._sentence_offsets[first_sentence]),
        )


class PhrasePairExtractor:
    """Finds the phrase pairs that are consistent with the word alignments of a corpus."""

    def __init__(
        self, bitext: Bitext, alignments: Sequence[WordAlignment], skip_singleton_sources: bool
    ) -> None:
        """Prepare to extract from `bitext`, with lexical weights counted over all `alignments`.

        `skip_singleton_sources` omits the source phrases of several words that occur only once.
        """
        self._bitext = bitext
        self._alignments = alignments
        self._lexical_table = LexicalWeightTable(bitext, *alignments)
        self._max_source_lengths = (
            compute_repeated_ngram_lengths(bitext.source, MAX_PHRASE_LENGTH)
            if skip_singleton_sources
            else None
        )
        self._source_encoder = _CorpusSideEncoder(bitext.source)
        self._target_encoder = _CorpusSideEncoder(bitext.target)

    def extract_occurrences(
        self, alignment_index: int, first_sentence: int, end_sentence: int
    ) -> RecordArray:
        """Return a PHRASE_OCCURRENCE_DTYPE record for each occurrence of a phrase pair.

        It reads the sentences `first_sentence:end_sentence`, in the alignment `alignment_index`.
        """
        chunk = self._bitext.slice_sentences(first_sentence, end_sentence)
        alignment = self._alignments[alignment_index].slice_sentences(first_sentence, end_sentence)
        source_tokens, target_tokens = alignment.to_corpus_positions(chunk)
        lexical_weights = self._lexical_table.compute_token_weights(chunk, alignment)
        source = self._source_encoder.encode_chunk(
            chunk.source, first_sentence, source_tokens, target_tokens, lexical_weights.source
        )
        target = self._target_encoder.encode_chunk(
            chunk.target, first_sentence, target_tokens, source_tokens, lexical_weights.target
        )

        span_pairs = extract_span_pairs(compute_link_bounds(chunk, alignment), MAX_PHRASE_LENGTH)
        if self._max_source_lengths is not None:
            max_lengths = self._max_source_lengths[source.corpus_offset :][span_pairs["source"]]
            span_pairs = span_pairs.compress(span_pairs["source_length"] <= max_lengths)
        occurrences = np.empty(len(span_pairs), PHRASE_OCCURRENCE_DTYPE)
        _fill_occurrences(span_pairs, source, target, first_sentence, occurrences)
        return occurrences


@compile_inline
def _fill_occurrence_side(
    tokens: _AlignedTokenArrays,
    start: int,
    length: int,
    opposite_start: int,
    occurrence: RecordArray,
    side: int,
) -> int:
    """Fill one `side` of `occurrence`, and return the sum of that phrase's verbatim keys.

    The phrase has `length` tokens from `start`. The other side's starts at `opposite_start`.
    """
    phrase_key = HASH_SEED
    alignment_code = 0
    verbatim_key_sum = 0
    log_weight = 0.0
    for token in range(start, start + length):
        linked_position_mask = 0
        for link in range(tokens.link_offsets[token], tokens.link_offsets[token + 1]):
            linked_position_mask |= 1 << (tokens.linked_tokens[link] - opposite_start)
        alignment_code = (
            alignment_code << MAX_PHRASE_LENGTH | _POSITION_SET_RANKS[linked_position_mask]
        )
        phrase_key = mix_hash(phrase_key, tokens.word_keys[token])
        verbatim_key_sum += tokens.verbatim_keys[token]
        log_weight += tokens.lexical_log_weights[token]
    occurrence.phrase_keys[side] = phrase_key
    occurrence.alignment_codes[side] = alignment_code
    occurrence.lexical_log_weights[side] = log_weight
    occurrence.starts[side] = tokens.corpus_offset + start
    occurrence.lengths[side] = length
    return verbatim_key_sum


@compile_inline
def _is_linked(
    source: _AlignedTokenArrays,
    target: _AlignedTokenArrays,
    sentence_index: int,
    source_token: int,
    target_token: int,
) -> bool:
    """Return whether two tokens are linked. So are the two corners just outside a sentence pair."""
    if target_token < target.sentence_offsets[sentence_index]:
        return bool(source_token < source.sentence_offsets[sentence_index])
    if target_token == target.sentence_offsets[sentence_index + 1]:
        return bool(source_token == source.sentence_offsets[sentence_index + 1])
    for link in range(target.link_offsets[target_token], target.link_offsets[target_token + 1]):
        if target.linked_tokens[link] == source_token:
            return True
    return False


@compile_inline
def _classify_orientation(
    source: _AlignedTokenArrays,
    target: _AlignedTokenArrays,
    sentence_index: int,
    target_token: int,
    monotone_source_token: int,
    swap_source_token: int,
) -> int:
    """Return the word-based orientation towards `target_token`, which is next to a phrase."""
    is_monotone = _is_linked(source, target, sentence_index, monotone_source_token, target_token)
    is_swap = _is_linked(source, target, sentence_index, swap_source_token, target_token)
    if is_monotone == is_swap:
        return DISCONTINUOUS
    return MONOTONE if is_monotone else SWAP


@kernel
def _fill_occurrences(
    span_pairs: RecordArray,
    source: _AlignedTokenArrays,
    target: _AlignedTokenArrays,
    first_sentence: int,
    occurrences: RecordArray,
) -> None:
    for index, pair in enumerate(span_pairs):
        occurrence = occurrences[index]
        source_verbatim_key = _fill_occurrence_side(
            source, pair.source, pair.source_length, pair.target, occurrence, SOURCE_SIDE
        )
        target_verbatim_key = _fill_occurrence_side(
            target, pair.target, pair.target_length, pair.source, occurrence, TARGET_SIDE
        )
        source_before = pair.source - 1
        source_after = pair.source + pair.source_length
        target_before = pair.target - 1
        target_after = pair.target + pair.target_length
        backward_orientation = _classify_orientation(
            source, target, pair.sentence, target_before, source_before, source_after
        )
        forward_orientation = _classify_orientation(
            source, target, pair.sentence, target_after, source_after, source_before
        )
        occurrence.orientation_code = ORIENTATION_COUNT * backward_orientation + forward_orientation
        occurrence.preserves_verbatim_tokens = source_verbatim_key == target_verbatim_key
        occurrence.sentence_index = first_sentence + pair.sentence
