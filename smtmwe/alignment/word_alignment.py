"""Word alignments, and their `i-j` text format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    Int32Array,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    concatenate_ranges,
    get_segment_ids,
    pack_id_pairs,
)
from smtmwe.text.column_writer import create_phrase_column, render_columns
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus


@dataclass(frozen=True)
class WordAlignment:
    """The links of a bitext. Sentence pair `i` has the links `offsets[i]:offsets[i + 1]`."""

    source_positions: Int32Array
    """Shape (link_count,). The position of each link in its source sentence, from 0."""
    target_positions: Int32Array
    """Shape (link_count,). The position of each link in its target sentence, from 0."""
    offsets: Int64Array

    @classmethod
    def from_lines(cls, lines: Sequence[str]) -> WordAlignment:
        """Parse `lines` such as `0-0 2-1`, one for each sentence pair, with the source first."""
        link_corpus = TokenizedCorpus.from_lines(lines)
        split_links = [link.split("-") for link in link_corpus.vocabulary]
        distinct_links = np.array(split_links, np.int32).reshape(-1, 2)
        return cls(
            source_positions=distinct_links[link_corpus.word_ids, 0],
            target_positions=distinct_links[link_corpus.word_ids, 1],
            offsets=link_corpus.offsets,
        )

    @classmethod
    def concatenate_parts(cls, alignments: Sequence[WordAlignment]) -> WordAlignment:
        """Return the alignment of the concatenated bitexts of one or more `alignments`."""
        source_positions = np.concatenate([alignment.source_positions for alignment in alignments])
        target_positions = np.concatenate([alignment.target_positions for alignment in alignments])
        link_counts = np.concatenate([np.diff(alignment.offsets) for alignment in alignments])
        return cls(source_positions, target_positions, compute_offsets(link_counts))

    def slice_sentences(self, start: int, end: int) -> WordAlignment:
        """Return the alignment of the sentence pairs `start:end`, without copying their links."""
        link_range = slice(self.offsets[start], self.offsets[end])
        return WordAlignment(
            source_positions=self.source_positions[link_range],
            target_positions=self.target_positions[link_range],
            offsets=self.offsets[start : end + 1] - link_range.start,
        )

    def select_sentences(self, sentence_indices: Int64Array) -> WordAlignment:
        """Return the alignment of the sentence pairs at `sentence_indices`, in that order."""
        link_starts = self.offsets[sentence_indices]
        link_counts = self.offsets[sentence_indices + 1] - link_starts
        link_indices = concatenate_ranges(link_starts, link_counts)
        return WordAlignment(
            source_positions=self.source_positions[link_indices],
            target_positions=self.target_positions[link_indices],
            offsets=compute_offsets(link_counts),
        )

    def render_blocks(self) -> Iterator[bytes]:
        """Yield the `i-j` text format, in blocks of complete lines."""
        link_keys = pack_id_pairs(self.source_positions, self.target_positions)
        link_ids, first_indices = assign_unique_ids(link_keys)
        distinct_links = zip(
            self.source_positions[first_indices], self.target_positions[first_indices], strict=True
        )
        vocabulary = [f"{source}-{target}" for source, target in distinct_links]
        link_corpus = TokenizedCorpus(vocabulary, link_ids, self.offsets)
        return render_columns([create_phrase_column(link_corpus.to_spans())], "")

    def to_lines(self) -> list[str]:
        """Return one line in the `i-j` format for each sentence pair."""
        return b"".join(self.render_blocks()).decode().split("\n")[:-1]

    def to_corpus_positions(self, bitext: Bitext) -> tuple[Int64Array, Int64Array]:
        """Return each link's indices into the source and the target `word_ids` of `bitext`."""
        sentence_indices = get_segment_ids(self.offsets)
        return (
            bitext.source.offsets[sentence_indices] + self.source_positions,
            bitext.target.offsets[sentence_indices] + self.target_positions,
        )


class AlignedChunk(NamedTuple):
    """Consecutive sentence pairs of a corpus, and their links."""

    first_sentence_index: int
    bitext: Bitext
    alignment: WordAlignment


def iterate_aligned_chunks(
    bitext: Bitext, alignment: WordAlignment, tokens_per_chunk: int
) -> Iterator[AlignedChunk]:
    """Yield `bitext` and its `alignment` in chunks of about `tokens_per_chunk` source tokens."""
    for start, end in bitext.source.partition_sentences(tokens_per_chunk):
        yield AlignedChunk(
            first_sentence_index=start,
            bitext=bitext.slice_sentences(start, end),
            alignment=alignment.slice_sentences(start, end),
        )
