"""`MweCandidates`: pattern matches, grouped into distinct expressions."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from smtmwe.errors import validate_choice
from smtmwe.kernels.arrays import assign_unique_ids
from smtmwe.mwe.extraction.association_measures import (
    AssociationMeasures,
    compute_association_measures,
)
from smtmwe.mwe.match_array import MatchArray
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus

if TYPE_CHECKING:
    import pandas as pd

_COLUMN_NAMES_BY_ATTRIBUTE = {"lemma": "lemmas", "surface": "surfaces", "pos": "pos"}


class MweCandidates:
    """The distinct expressions among some matches, in the order of their first occurrence."""

    def __init__(self, corpus: TaggedCorpus, matches: MatchArray, key: str = "lemma+pos") -> None:
        """Group the `matches` in `corpus` whose tokens agree in the attributes that `key` names."""
        key = validate_choice("key", key, ("lemma+pos", "surface+pos", "lemma", "surface"))
        self.corpus = corpus
        self.matches = matches
        self.key_attributes = tuple(key.split("+"))
        self._key_corpus = _combine_attributes(corpus, self.key_attributes)

        word_keys = np.arange(len(self._key_corpus.vocabulary))
        match_hashes = matches.extract_text(self._key_corpus).to_spans().compute_hashes(word_keys)
        group_ids, first_rows = assign_unique_ids(match_hashes)
        first_occurrence_ranks = np.argsort(np.argsort(first_rows))
        self.match_candidate_ids = first_occurrence_ranks[group_ids]
        """The index of each match's candidate."""
        self._first_matches = matches.select_rows(np.sort(first_rows))
        self.phrases = self._first_matches.extract_text(self._key_corpus)
        """One sentence for each candidate. Its words are IDs of keys, and have no spelling."""

    def __len__(self) -> int:
        return len(self.phrases)

    def get_first_occurrence_indices(self) -> list[list[int]]:
        """Return the corpus indices of the tokens of each candidate's first occurrence."""
        return _list_token_indices(self._first_matches)

    def occurrences(self) -> Iterator[tuple[int, int, list[int]]]:
        """Yield each match's candidate index, sentence index, and token indices in the corpus."""
        return zip(
            self.match_candidate_ids.tolist(),
            self.matches.find_sentence_indices(self.corpus.surface).tolist(),
            _list_token_indices(self.matches),
            strict=True,
        )

    def compute_measures(self) -> AssociationMeasures:
        """Return the corpus counts and association measures of the candidates."""
        distances = self.matches.get_last_token_indices() - self.matches.get_first_token_indices()
        has_gap = distances >= self.matches.lengths
        gapped_counts = np.bincount(self.match_candidate_ids[has_gap], minlength=len(self))
        return compute_association_measures(self._key_corpus, self.phrases, gapped_counts)

    def to_columns(self) -> dict[str, Any]:
        """Return the columns of `frame()` by name, as lists and arrays."""
        columns: dict[str, Any] = {}
        for attribute in self.key_attributes:
            phrases = self._first_matches.extract_text(self.corpus.get_attribute(attribute))
            columns[_COLUMN_NAMES_BY_ATTRIBUTE[attribute]] = phrases.lines()
        measures = self.compute_measures()
        word_counts = list(map(str, measures.word_counts.tolist()))
        phrase_bounds = pairwise(self.phrases.offsets.tolist())
        return {
            **columns,
            "count": np.bincount(self.match_candidate_ids, minlength=len(self)),
            "word_counts": [",".join(word_counts[start:end]) for start, end in phrase_bounds],
            "ngram_count": measures.ngram_counts,
            "corpus_size": np.full(len(self), len(self._key_corpus.word_ids)),
            **measures.scores_by_measure,
        }

    def frame(self) -> pd.DataFrame:
        """Return a table with one row for each candidate: its key, counts and measures."""
        import pandas as pd

        return pd.DataFrame(self.to_columns())


def _combine_attributes(corpus: TaggedCorpus, attributes: tuple[str, ...]) -> TokenizedCorpus:
    """Return a corpus with one word ID for each combination of one or two `attributes`."""
    packed_ids = np.zeros(len(corpus.surface.word_ids), np.int64)
    for attribute in attributes:
        packed_ids = packed_ids << 32 | corpus.get_attribute(attribute).word_ids
    word_ids, first_indices = assign_unique_ids(packed_ids)
    return TokenizedCorpus([""] * len(first_indices), word_ids, corpus.surface.offsets)


def _list_token_indices(matches: MatchArray) -> list[list[int]]:
    token_indices = matches.token_indices.tolist()
    return [token_indices[start:end] for start, end in pairwise(matches.offsets.tolist())]
