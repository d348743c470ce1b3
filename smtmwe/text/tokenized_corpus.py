"""Tokenized corpora, spans and bitexts, as flat arrays of word ids."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched, pairwise

import numpy as np

from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Int32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    count_ids,
)
from smtmwe.kernels.decorators import kernel
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.kernels.parallel import partition_segments
from smtmwe.text.vocabulary import intern_text, intern_words

_LINES_PER_BLOCK = 1 << 17
"""The number of lines that are parsed at once."""


@dataclass(frozen=True)
class TokenizedCorpus:
    """Sentences of tokens. Sentence `i` is `word_ids[offsets[i]:offsets[i + 1]]`."""

    vocabulary: list[str]
    """The word of each id. No word contains a space or a tab."""
    word_ids: Int32Array = field(metadata={"stored_as": "words"})
    """Shape (tokens,)."""
    offsets: Int64Array
    """Shape (sentences + 1,)."""

    @classmethod
    def from_string(cls, text: str) -> TokenizedCorpus:
        """Parse `text`, which has one sentence per line and spaces or tabs between the tokens."""
        vocabulary, word_ids, offsets = intern_text(text)
        return cls(vocabulary, word_ids, offsets)

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> TokenizedCorpus:
        """Parse each of `lines` as one sentence. A line feed inside a line counts as a space."""
        terminated_lines = (line.replace("\n", " ") + "\n" for line in lines)
        blocks = batched(terminated_lines, _LINES_PER_BLOCK, strict=False)
        corpora = [cls.from_string("".join(block)) for block in blocks]
        if not corpora:
            return cls.from_string("")
        return corpora[0] if len(corpora) == 1 else cls.concatenate_parts(corpora)

    @classmethod
    def concatenate_parts(cls, corpora: Sequence[TokenizedCorpus]) -> TokenizedCorpus:
        """Return the sentences of all `corpora`, in order, with a merged vocabulary."""
        id_by_word: dict[str, int] = {}
        word_ids = [
            intern_words(corpus.vocabulary, id_by_word)[corpus.word_ids] for corpus in corpora
        ]
        lengths = np.concatenate([corpus.lengths for corpus in corpora])
        return cls(list(id_by_word), np.concatenate(word_ids), compute_offsets(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @cached_property
    def lengths(self) -> Int64Array:
        """The number of tokens in each sentence."""
        return np.diff(self.offsets)

    def to_token_lists(self) -> list[list[str]]:
        """Return each sentence as a list of tokens."""
        tokens = [self.vocabulary[word_id] for word_id in self.word_ids.tolist()]
        return [tokens[start:end] for start, end in pairwise(self.offsets.tolist())]

    def lines(self) -> list[str]:
        """Return each sentence as a string, with spaces between the tokens."""
        return [" ".join(sentence) for sentence in self.to_token_lists()]

    def count_words(self) -> Int64Array:
        """Return the number of occurrences of each word of the vocabulary."""
        return count_ids(self.word_ids, len(self.vocabulary))

    def count_remaining_tokens(self) -> Int64Array:
        """Return for each token the number of tokens from it, inclusive, to its sentence's end."""
        remaining_counts = np.repeat(self.offsets[1:], self.lengths)
        remaining_counts -= np.arange(len(self.word_ids))
        return remaining_counts

    def compute_sentence_end_mask(self) -> BoolArray:
        """Return whether each token is the last of its sentence."""
        is_boundary = np.zeros(len(self.word_ids) + 1, np.bool_)
        is_boundary[self.offsets] = True
        return is_boundary[1:]

    def partition_sentences(self, tokens_per_range: int) -> list[tuple[int, int]]:
        """Return one or more (start, end) sentence ranges of about `tokens_per_range` tokens."""
        range_count = 1 + len(self.word_ids) // tokens_per_range
        return partition_segments(self.offsets, range_count) or [(0, 0)]

    def compute_vocabulary_mask(self, predicate: Callable[[str], object]) -> BoolArray:
        """Return whether `predicate` is true for each word of the vocabulary."""
        return np.array([bool(predicate(word)) for word in self.vocabulary], np.bool_)

    def map_words(self, transform: Callable[[str], str]) -> TokenizedCorpus:
        """Return the corpus with `transform` applied to each word. Equal results share an id."""
        id_by_word: dict[str, int] = {}
        word_ids = intern_words(map(transform, self.vocabulary), id_by_word)[self.word_ids]
        return TokenizedCorpus(list(id_by_word), word_ids, self.offsets)

    def expand_words(self, expansions: TokenizedCorpus) -> TokenizedCorpus:
        """Return the corpus with each word of id `i` replaced by sentence `i` of `expansions`."""
        expanded = expansions.select_sentences(self.word_ids)
        sentence_offsets = expanded.offsets[self.offsets]
        return TokenizedCorpus(expanded.vocabulary, expanded.word_ids, sentence_offsets)

    def compact_vocabulary(self) -> TokenizedCorpus:
        """Return the corpus with a vocabulary of only the words that occur, in the same order."""
        is_used = self.count_words() > 0
        vocabulary = [self.vocabulary[word_id] for word_id in np.flatnonzero(is_used).tolist()]
        new_ids = np.cumsum(is_used, dtype=np.int32) - 1
        return TokenizedCorpus(vocabulary, new_ids[self.word_ids], self.offsets)

    def select_sentences(self, sentences: Array | slice) -> TokenizedCorpus:
        """Return a copy of the sentences that the indices, mask or slice `sentences` selects."""
        return self.to_spans().select_spans(sentences).to_corpus()

    def slice_sentences(self, start: int, end: int) -> TokenizedCorpus:
        """Return the sentences `start:end`, without copying their word ids."""
        offsets = self.offsets[start : end + 1]
        word_ids = self.word_ids[offsets[0] : offsets[-1]]
        return TokenizedCorpus(self.vocabulary, word_ids, offsets - offsets[0])

    def to_spans(self) -> SpanArray:
        """Return one span for each sentence."""
        return self.create_spans(self.offsets[:-1], self.lengths)

    def enumerate_spans(self, max_length: int) -> SpanArray:
        """Return every span of 1 to `max_length` tokens within a sentence, by start and length."""
        span_counts = np.minimum(self.count_remaining_tokens(), max_length)
        starts = np.repeat(np.arange(len(span_counts)), span_counts)
        lengths = concatenate_ranges(np.ones_like(span_counts), span_counts)
        return self.create_spans(starts, lengths)

    def create_spans(self, starts: Array, lengths: Array) -> SpanArray:
        """Return the spans of `lengths` tokens from `starts`, which are indices of `word_ids`."""
        return SpanArray(
            vocabulary=self.vocabulary,
            word_ids=self.word_ids,
            starts=np.ascontiguousarray(starts, np.int32),
            lengths=np.ascontiguousarray(lengths, np.int32),
        )


@dataclass(frozen=True)
class SpanArray:
    """Spans that may overlap. Span `i` is `word_ids[starts[i]:starts[i] + lengths[i]]`."""

    vocabulary: list[str]
    word_ids: Int32Array = field(metadata={"stored_as": "words"})
    starts: Int32Array
    lengths: Int32Array

    @classmethod
    def concatenate_parts(cls, span_arrays: Sequence[SpanArray]) -> SpanArray:
        """Return the spans of all `span_arrays`, in order, with a merged vocabulary."""
        id_by_word: dict[str, int] = {}
        word_ids = []
        starts = []
        token_offset = 0
        for spans in span_arrays:
            word_ids.append(intern_words(spans.vocabulary, id_by_word)[spans.word_ids])
            starts.append(spans.starts + token_offset)
            token_offset += len(spans.word_ids)
        return cls(
            vocabulary=list(id_by_word),
            word_ids=np.concatenate(word_ids),
            starts=np.concatenate(starts),
            lengths=np.concatenate([spans.lengths for spans in span_arrays]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def select_spans(self, rows: Array | slice) -> SpanArray:
        """Return the spans that the indices, mask or slice `rows` selects, sharing `word_ids`."""
        return SpanArray(self.vocabulary, self.word_ids, self.starts[rows], self.lengths[rows])

    def to_corpus(self) -> TokenizedCorpus:
        """Return a corpus with a copy of each span as one sentence."""
        offsets = compute_offsets(self.lengths)
        word_ids = np.empty(offsets[-1], np.int32)
        _gather_spans(np.ascontiguousarray(self.word_ids, np.int32), self.starts, offsets, word_ids)
        return TokenizedCorpus(self.vocabulary, word_ids, offsets)

    def to_lines(self) -> list[str]:
        """Return each span as a string, with spaces between the tokens."""
        return self.to_corpus().lines()

    def compute_hashes(self, word_keys: Int64Array | None = None) -> Int64Array:
        """Return a 64-bit hash of each span's words, which is the same under any vocabulary.

        `word_keys` has a key for each word of the vocabulary, by default its hash. Pass it to avoid
        hashing the vocabulary again, or to identify words by something other than their spelling.
        """
        if word_keys is None:
            word_keys = hash_strings(self.vocabulary)
        hashes = np.empty(len(self), np.int64)
        _hash_spans(word_keys, self.word_ids, self.starts, self.lengths, hashes)
        return hashes


@dataclass(frozen=True)
class Bitext:
    """A parallel corpus: sentence `i` of `target` translates sentence `i` of `source`."""

    source: TokenizedCorpus
    target: TokenizedCorpus

    def __len__(self) -> int:
        return len(self.source)

    def select_sentences(self, sentences: Array | slice) -> Bitext:
        """Return a copy of the pairs that the indices, mask or slice `sentences` selects."""
        return Bitext(
            self.source.select_sentences(sentences), self.target.select_sentences(sentences)
        )

    def slice_sentences(self, start: int, end: int) -> Bitext:
        """Return the pairs `start:end`, without copying their word ids."""
        return Bitext(
            self.source.slice_sentences(start, end), self.target.slice_sentences(start, end)
        )

    def concatenate_with(self, other: Bitext) -> Bitext:
        """Return the pairs of this bitext, followed by those of `other`."""
        return Bitext(
            TokenizedCorpus.concatenate_parts([self.source, other.source]),
            TokenizedCorpus.concatenate_parts([self.target, other.target]),
        )


@kernel
def _gather_spans(
    word_ids: Int32Array, starts: Int32Array, offsets: Int64Array, output: Int32Array
) -> None:
    """Copy the span at `word_ids[starts[i]]` to `output[offsets[i]:offsets[i + 1]]`."""
    for span_index, start in enumerate(starts):
        for output_index in range(offsets[span_index], offsets[span_index + 1]):
            output[output_index] = word_ids[start + output_index - offsets[span_index]]


@kernel
def _hash_spans(
    word_keys: Int64Array,
    word_ids: Int32Array,
    starts: Int32Array,
    lengths: Int32Array,
    hashes: Int64Array,
) -> None:
    for span_index in range(len(hashes)):
        span_hash = HASH_SEED
        for token_index in range(starts[span_index], starts[span_index] + lengths[span_index]):
            span_hash = mix_hash(span_hash, word_keys[word_ids[token_index]])
        hashes[span_index] = span_hash
