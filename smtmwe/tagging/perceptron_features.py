"""The features of NLTK's perceptron tagger. They keep NLTK's names, which taggers store."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import (
    MISSING,
    Int32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
)
from smtmwe.text.tokenized_corpus import TokenizedCorpus

START_MARKERS = ["-START-", "-START2-"]
"""The padding before a sentence, for both words and tags."""
_END_MARKERS = ["-END-", "-END2-"]

# The name prefixes of the history features, which depend on the tags already predicted.
PREVIOUS_TAG_FEATURE = "i-1 tag"
SECOND_PREVIOUS_TAG_FEATURE = "i-2 tag"
TAG_BIGRAM_FEATURE = "i tag+i-2 tag"
TAG_AND_WORD_FEATURE = "i-1 tag+i word"

WORD_FEATURE_COLUMN = 3
"""The column of `TaggerFeatures.feature_ids` with the current word. The bias, the word's suffix and
its first letter come before it, and the features of neighbouring words after it."""
_SUFFIX_LENGTH = 3


class _NeighbourFeature(NamedTuple):
    """A feature of the word at `offset` tokens from the current one."""

    name: str
    offset: int
    uses_suffix: bool = False


_NEIGHBOUR_FEATURES = (
    _NeighbourFeature("i-1 word", offset=-1),
    _NeighbourFeature("i-1 suffix", offset=-1, uses_suffix=True),
    _NeighbourFeature("i-2 word", offset=-2),
    _NeighbourFeature("i+1 word", offset=1),
    _NeighbourFeature("i+1 suffix", offset=1, uses_suffix=True),
    _NeighbourFeature("i+2 word", offset=2),
)


class TaggerFeatures(NamedTuple):
    """The static features of each token: those that do not depend on predicted tags."""

    normalized_text: TokenizedCorpus
    """The corpus after NLTK's word normalization."""
    feature_ids: Int32Array
    """Shape (tokens, static features), in NLTK's feature order."""

    @classmethod
    def from_corpus(
        cls, corpus: TokenizedCorpus, get_feature_ids: Callable[[Iterable[str]], Int32Array]
    ) -> TaggerFeatures:
        """Return the features of `corpus`. `get_feature_ids` maps feature names to their ids."""
        normalized = corpus.map_words(_normalize_word)
        padded, token_positions = _pad_sentences(normalized)
        padded_suffixes = [word[-_SUFFIX_LENGTH:] for word in padded.vocabulary]
        suffix_names = (f"i suffix {word[-_SUFFIX_LENGTH:]}" for word in corpus.vocabulary)
        prefix_names = (f"i pref1 {word[:1]}" for word in corpus.vocabulary)
        word_names = (f"i word {word}" for word in padded.vocabulary)
        columns = [
            get_feature_ids(["bias"]).repeat(len(token_positions)),
            get_feature_ids(suffix_names)[corpus.word_ids],
            get_feature_ids(prefix_names)[corpus.word_ids],
            get_feature_ids(word_names)[normalized.word_ids],
        ]
        for feature in _NEIGHBOUR_FEATURES:
            values = padded_suffixes if feature.uses_suffix else padded.vocabulary
            feature_ids = get_feature_ids(f"{feature.name} {value}" for value in values)
            columns.append(feature_ids[padded.word_ids[token_positions + feature.offset]])
        return cls(normalized, np.column_stack(columns))


def lookup_unambiguous_tags(
    corpus: TokenizedCorpus, unambiguous_tags: dict[str, str], tags: list[str]
) -> Int32Array:
    """Return the index in `tags` of the entry in `unambiguous_tags` for each token of `corpus`.

    The result has the shape (tokens,), and is MISSING for words without an entry.
    """
    tag_ids = {tag: tag_id for tag_id, tag in enumerate(tags) if tag}
    word_tags = (unambiguous_tags.get(word, "") for word in corpus.vocabulary)
    word_tag_ids = np.array([tag_ids.get(tag, MISSING) for tag in word_tags], np.int32)
    return word_tag_ids[corpus.word_ids]


def _pad_sentences(corpus: TokenizedCorpus) -> tuple[TokenizedCorpus, Int64Array]:
    """Return `corpus` with two markers around each sentence, and the new token positions."""
    markers = [*START_MARKERS, *_END_MARKERS]
    offsets = compute_offsets(corpus.lengths + len(markers))
    starts = offsets[:-1]
    ends = offsets[1:]
    token_positions = concatenate_ranges(starts + len(START_MARKERS), corpus.lengths)
    word_ids = np.empty(offsets[-1], np.int32)
    word_ids[token_positions] = corpus.word_ids
    marker_positions = starts, starts + 1, ends - 2, ends - 1
    for marker_id, positions in enumerate(marker_positions, len(corpus.vocabulary)):
        word_ids[positions] = marker_id
    return TokenizedCorpus([*corpus.vocabulary, *markers], word_ids, offsets), token_positions


def _normalize_word(word: str) -> str:
    """Return the same as `PerceptronTagger.normalize`, without the cost of importing NLTK."""
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[:1].isdigit():
        return "!YEAR" if word.isdigit() and len(word) == 4 else "!DIGITS"
    return word.lower()
