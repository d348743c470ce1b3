"""`MweDictionary`: a bilingual dictionary of expressions, stored as columns."""

from dataclasses import dataclass

import numpy as np

from smtmwe.kernels.arrays import Array, Float64Array, Int32Array
from smtmwe.text.tokenized_corpus import Bitext

MWE_CLASSES = ("term", "name", "verbal", "fixed", "other")


@dataclass(frozen=True)
class MweDictionary:
    """Pairs of expressions. Every array has shape `(entry_count,)`."""

    pairs: Bitext
    """One sentence pair for each entry, preprocessed like the training corpus."""
    scores: Float64Array
    """From 0 to 1."""
    counts: Int32Array
    """The number of occurrences in the training corpus."""
    example_sentence_indices: Int32Array
    """The index of a training sentence that contains the pair, or -1."""
    mwe_class_ids: Int32Array
    """Indices into `MWE_CLASSES`."""
    literalness_scores: Float64Array
    """From 0 to 1: how well the two sides translate each other word for word."""

    def __len__(self) -> int:
        return len(self.pairs)

    def select_rows(self, rows: Array) -> MweDictionary:
        """Return the entries with the indices `rows`, with unused words out of the vocabularies."""
        pairs = self.pairs.select_sentences(rows)
        compact_pairs = Bitext(pairs.source.compact_vocabulary(), pairs.target.compact_vocabulary())
        columns = {name: column[rows] for name, column in self._get_columns().items()}
        return MweDictionary(compact_pairs, **columns)

    def concatenate_entries(self, other: MweDictionary) -> MweDictionary:
        """Return these entries, followed by those of `other`."""
        other_columns = other._get_columns()
        columns = {
            name: np.concatenate([column, other_columns[name]])
            for name, column in self._get_columns().items()
        }
        return MweDictionary(self.pairs.concatenate_with(other.pairs), **columns)

    def filter_by_class_and_literalness(
        self, class_names: tuple[str, ...], max_literalness: float | None
    ) -> MweDictionary:
        """Return the entries in `class_names` whose literalness is at most `max_literalness`.

        Empty `class_names` select all classes, and a `max_literalness` of None means 1.
        """
        class_ids = [MWE_CLASSES.index(name) for name in class_names or MWE_CLASSES]
        is_retained = np.isin(self.mwe_class_ids, class_ids)
        is_retained &= self.literalness_scores <= (
            1 if max_literalness is None else max_literalness
        )
        return self.select_rows(np.flatnonzero(is_retained))

    def filter_by_score(self, threshold: float) -> MweDictionary:
        """Return the entries whose score is at least `threshold`."""
        return self.select_rows(np.flatnonzero(self.scores >= threshold))

    def _get_columns(self) -> dict[str, Array]:
        return {
            "scores": self.scores,
            "counts": self.counts,
            "example_sentence_indices": self.example_sentence_indices,
            "mwe_class_ids": self.mwe_class_ids,
            "literalness_scores": self.literalness_scores,
        }
