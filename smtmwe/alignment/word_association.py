"""Association scores of source and target words, for aligning the words of a new translation."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import MISSING, Float32Array, Int64Array, find_sorted_indices
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.text.case import stem_word
from smtmwe.text.tokenized_corpus import Bitext

_STEM_LENGTH = 5
_MIN_STORED_SCORE = 0.01


@dataclass(frozen=True)
class WordAssociationTable:
    """For pairs of stems: their link count, divided by the geometric mean of their frequencies."""

    pair_hashes: Int64Array = field(metadata={"stored_as": "keys"})
    """The sorted hashes of the pairs."""
    scores: Float32Array

    def get_score_matrix(
        self, source_words: Sequence[str], target_words: Sequence[str]
    ) -> Float32Array:
        """Return scores from 0 to 1, with shape (len(`source_words`), len(`target_words`))."""
        shape = (len(source_words), len(target_words))
        if not len(self.pair_hashes):
            return np.zeros(shape, np.float32)
        source_hashes = hash_strings(map(_compute_stem, source_words))
        target_hashes = hash_strings(map(_compute_stem, target_words))
        query_hashes = _hash_stem_pairs(source_hashes[:, None], target_hashes[None, :])
        indices = find_sorted_indices(self.pair_hashes, query_hashes.ravel())
        scores = np.where(indices == MISSING, 0, self.scores[indices])
        return scores.reshape(shape).astype(np.float32)


def compute_word_associations(bitext: Bitext, alignment: WordAlignment) -> WordAssociationTable:
    """Return the scores of the pairs of stems that `alignment` links in `bitext`."""
    # Imported here, because SciPy would slow the start of `translate`.
    from smtmwe.alignment.lexical_weights import LexicalWeightTable

    source = bitext.source.map_words(_compute_stem)
    target = bitext.target.map_words(_compute_stem)
    joint_counts = LexicalWeightTable(Bitext(source, target), alignment).joint_counts.tocoo()
    source_frequencies = source.count_words()[joint_counts.row]
    target_frequencies = target.count_words()[joint_counts.col]
    scores = joint_counts.data / np.sqrt(source_frequencies * target_frequencies)
    is_stored = scores >= _MIN_STORED_SCORE
    pair_hashes = _hash_stem_pairs(
        hash_strings(source.vocabulary)[joint_counts.row[is_stored]],
        hash_strings(target.vocabulary)[joint_counts.col[is_stored]],
    )
    order = np.argsort(pair_hashes)
    sorted_scores = scores[is_stored][order].clip(max=1).astype(np.float32)
    return WordAssociationTable(pair_hashes[order], sorted_scores)


def _compute_stem(word: str) -> str:
    return stem_word(word, _STEM_LENGTH)


def _hash_stem_pairs(source_hashes: Int64Array, target_hashes: Int64Array) -> Int64Array:
    pair_hashes: Int64Array = mix_hash(mix_hash(HASH_SEED, source_hashes), target_hashes)
    return pair_hashes
