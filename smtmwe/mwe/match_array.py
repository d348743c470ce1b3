"""`MatchArray`: occurrences of expressions in a corpus, which may have gaps, as flat arrays."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtmwe.kernels.arrays import (
    Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    find_run_offsets,
    pack_id_pairs,
)
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@dataclass(frozen=True)
class MatchArray:
    """Match `i` consists of the tokens `token_indices[offsets[i]:offsets[i + 1]]`."""

    token_indices: Int64Array
    """Indices into the corpus's `word_ids`, ascending within each match."""
    offsets: Int64Array
    """Shape `(match_count + 1,)`."""
    pattern_ids: Int32Array
    """The pattern that produced each match, shape `(match_count,)`."""

    @classmethod
    def from_spans(cls, starts: Array, lengths: Array, pattern_id: int) -> MatchArray:
        """Return matches of `pattern_id`, each of `lengths[i]` adjacent tokens from `starts[i]`."""
        return cls(
            token_indices=concatenate_ranges(starts, lengths),
            offsets=compute_offsets(lengths),
            pattern_ids=np.full(len(starts), pattern_id, np.int32),
        )

    @classmethod
    def concatenate_all(cls, match_arrays: Sequence[MatchArray]) -> MatchArray:
        """Return all matches of `match_arrays`, which must index the same corpus, in order."""
        return cls(
            token_indices=np.concatenate([matches.token_indices for matches in match_arrays]),
            offsets=compute_offsets(np.concatenate([matches.lengths for matches in match_arrays])),
            pattern_ids=np.concatenate([matches.pattern_ids for matches in match_arrays]),
        )

    def __len__(self) -> int:
        return len(self.pattern_ids)

    @property
    def lengths(self) -> Int64Array:
        """The number of tokens in each match, excluding those in its gaps."""
        return np.diff(self.offsets)

    def get_first_token_indices(self) -> Int64Array:
        """Return the corpus index of each match's first token."""
        return self.token_indices[self.offsets[:-1]]

    def get_last_token_indices(self) -> Int64Array:
        """Return the corpus index of each match's last token."""
        return self.token_indices[self.offsets[1:] - 1]

    def find_sentence_indices(self, corpus: TokenizedCorpus) -> Int64Array:
        """Return the index of the sentence of `corpus` that contains each match."""
        return np.searchsorted(corpus.offsets, self.get_first_token_indices(), "right") - 1

    def select_rows(self, rows: Array) -> MatchArray:
        """Return the matches that `rows`, an index array or a boolean mask, selects."""
        lengths = self.lengths[rows]
        token_indices = self.token_indices[concatenate_ranges(self.offsets[:-1][rows], lengths)]
        return MatchArray(token_indices, compute_offsets(lengths), self.pattern_ids[rows])

    def slice_token_range(self, start: int, end: int) -> tuple[int, MatchArray]:
        """Select the matches that lie in the tokens `start:end`.

        The matches must be in corpus order, and `start` and `end` must be sentence boundaries.
        Return the row of the first selected match, and the selection with token indices
        relative to `start`.
        """
        rows = range(len(self))
        start_row = bisect_left(rows, start, key=self._get_first_token_index)
        end_row = bisect_left(rows, end, key=self._get_first_token_index)
        offsets = self.offsets[start_row : end_row + 1]
        return start_row, MatchArray(
            token_indices=self.token_indices[offsets[0] : offsets[-1]] - start,
            offsets=offsets - offsets[0],
            pattern_ids=self.pattern_ids[start_row:end_row],
        )

    def remove_duplicates(self) -> MatchArray:
        """Return each distinct set of tokens once, with its lowest pattern ID, in corpus order."""
        match_hashes = self._hash_token_indices()
        span_keys = pack_id_pairs(self.get_first_token_indices(), self.get_last_token_indices())
        order = np.argsort(span_keys, kind="stable")
        run_lengths = np.diff(find_run_offsets(span_keys[order]))
        is_tied = np.repeat(run_lengths > 1, run_lengths)
        tied_rows = order[is_tied]
        sort_keys = (self.pattern_ids[tied_rows], match_hashes[tied_rows], span_keys[tied_rows])
        order[is_tied] = tied_rows[np.lexsort(sort_keys)]
        return self.select_rows(order[find_run_offsets(match_hashes[order])[:-1]])

    def extract_text(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return a corpus with one sentence for each match: its words in `corpus`."""
        return TokenizedCorpus(corpus.vocabulary, corpus.word_ids[self.token_indices], self.offsets)

    def _get_first_token_index(self, row: int) -> int:
        return int(self.token_indices[self.offsets[row]])

    def _hash_token_indices(self) -> Int64Array:
        """Hash each match as a phrase in which a token's index replaces its word's hash."""
        positions = np.arange(len(self.token_indices), dtype=np.int32)
        spans = TokenizedCorpus([], positions, self.offsets).to_spans()
        return spans.compute_hashes(self.token_indices)
