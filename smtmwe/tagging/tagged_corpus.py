"""A corpus whose tokens have lemmas, part-of-speech tags and, optionally, dependencies."""

from dataclasses import dataclass

import numpy as np

from smtmwe.kernels.arrays import MISSING, Int64Array, get_segment_ids
from smtmwe.text.tokenized_corpus import TokenizedCorpus

TOKEN_ATTRIBUTES = ("surface", "lemma", "pos", "syn")
"""The attribute names that patterns use, in the order of the fields of `TaggedCorpus`."""

_MAX_HEAD_DIGITS = 8
"""A longer head number might overflow int32, and is read as no head."""


@dataclass(frozen=True)
class TaggedCorpus:
    """Four corpora with the same offsets. Values are unescaped, and may be empty or have spaces."""

    surface: TokenizedCorpus
    lemma: TokenizedCorpus
    pos: TokenizedCorpus
    dependency: TokenizedCorpus
    """`relation:head`, where the head is counted from 1 in its sentence. Empty if unparsed."""

    @classmethod
    def from_unparsed(
        cls, surface: TokenizedCorpus, lemma: TokenizedCorpus, pos: TokenizedCorpus
    ) -> TaggedCorpus:
        """Return a corpus of `surface`, `lemma` and `pos`, with empty dependencies."""
        dependency = TokenizedCorpus([""], np.zeros_like(pos.word_ids), pos.offsets)
        return cls(surface, lemma, pos, dependency)

    def slice_sentences(self, start: int, end: int) -> TaggedCorpus:
        """Return the sentences `start:end`, without copying their tokens."""
        return TaggedCorpus(
            *(self.get_attribute(name).slice_sentences(start, end) for name in TOKEN_ATTRIBUTES)
        )

    def get_attribute(self, name: str) -> TokenizedCorpus:
        """Return the values of the attribute `name`: one of `TOKEN_ATTRIBUTES`, or `relation`."""
        if name == "relation":
            return self.dependency.map_words(lambda dependency: dependency.rpartition(":")[0])
        attributes = {
            "surface": self.surface,
            "lemma": self.lemma,
            "pos": self.pos,
            "syn": self.dependency,
        }
        return attributes[name]

    def compute_head_indices(self) -> Int64Array:
        """Return the corpus position of each token's head, or MISSING, shape (tokens,)."""
        dependency = self.dependency
        vocabulary_heads = np.array(list(map(_parse_head_number, dependency.vocabulary)), np.int32)
        head_numbers = vocabulary_heads[dependency.word_ids]
        sentence_starts = dependency.offsets[get_segment_ids(dependency.offsets)]
        return np.where(head_numbers > 0, sentence_starts + head_numbers - 1, MISSING)


def _parse_head_number(dependency: str) -> int:
    """Return the head in `relation:head`, or 0 for the root and for an invalid head."""
    _, _, head = dependency.rpartition(":")
    return int(head) if head.isdecimal() and len(head) <= _MAX_HEAD_DIGITS else 0
