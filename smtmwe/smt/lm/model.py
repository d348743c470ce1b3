"""The data types of a back-off n-gram language model."""

from dataclasses import dataclass, field
from functools import cached_property

from smtmwe.kernels.arrays import Float32Array, Int32Array

SPECIAL_WORDS = ("<unk>", "<s>", "</s>")
UNKNOWN_WORD_ID, SENTENCE_START_ID, SENTENCE_END_ID = range(3)


@dataclass(frozen=True)
class NgramLevel:
    """The n-grams of one length. Logarithms are natural, and unigram `i` is word `i`."""

    context_indices: Int32Array = field(metadata={"stored_as": "context"})
    """The index, in the previous level, of each n-gram without its last word."""
    word_ids: Int32Array = field(metadata={"stored_as": "word"})
    """The last word of each n-gram."""
    log_probs: Float32Array = field(metadata={"stored_as": "log_prob"})
    backoff_weights: Float32Array = field(metadata={"stored_as": "backoff"})
    """The log back-off weight of each n-gram as a context."""


@dataclass(frozen=True)
class NgramModel:
    """A back-off language model, with the same content as an ARPA file."""

    vocabulary: list[str]
    """Starts with SPECIAL_WORDS."""
    levels: list[NgramLevel]
    """The unigrams, the bigrams, and so on."""

    @cached_property
    def word_to_id(self) -> dict[str, int]:
        return {word: word_id for word_id, word in enumerate(self.vocabulary)}

    def get_word_id(self, word: str) -> int:
        """Return the index of `word` in the vocabulary, or UNKNOWN_WORD_ID."""
        return self.word_to_id.get(word, UNKNOWN_WORD_ID)
