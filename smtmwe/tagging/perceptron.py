"""An averaged perceptron tagger that predicts the same tags as NLTK's, in a compiled kernel.

It replaces NLTK's `PerceptronTagger` because training and tagging are both more than five times as
fast in CPU time. `benchmarks/tagging.py` measures the ratios.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import MISSING, Float64Array, Int32Array, Int64Array, compute_offsets
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.kernels.parallel import get_thread_count, map_in_parallel, partition_segments
from smtmwe.tagging.perceptron_features import (
    PREVIOUS_TAG_FEATURE,
    SECOND_PREVIOUS_TAG_FEATURE,
    START_MARKERS,
    TAG_AND_WORD_FEATURE,
    TAG_BIGRAM_FEATURE,
    WORD_FEATURE_COLUMN,
    TaggerFeatures,
    lookup_unambiguous_tags,
)
from smtmwe.text.tokenized_corpus import TokenizedCorpus


class _SparseTagWeights(NamedTuple):
    """A CSR matrix: feature `f` adds `values[offsets[f]:offsets[f + 1]]` to those `tag_ids`."""

    offsets: Int64Array
    tag_ids: Int32Array
    values: Float64Array


class _HistoryFeatureIds(NamedTuple):
    """The ids of the features that depend on predicted tags, or MISSING if they have no weights.

    A history tag is a real tag or one of the two start markers, whose ids follow the real tags'.
    """

    previous_tag: Int32Array
    """Shape (history tags,)."""
    second_previous_tag: Int32Array
    """Shape (history tags,)."""
    tag_bigram: Int32Array
    """Shape (history tags, history tags), indexed by the previous tag and the one before it."""
    word_offsets: Int64Array
    """Word `w` has the entries `word_offsets[w]:word_offsets[w + 1]` of the next two arrays."""
    word_previous_tags: Int32Array
    tag_and_word: Int32Array
    """The feature of the word together with the same entry of `word_previous_tags`."""


@dataclass(frozen=True)
class AveragedPerceptronTagger:
    """A greedy left-to-right tagger with the features of NLTK's `PerceptronTagger`."""

    tags: list[str]
    """Sorted, because the last tag wins a tie."""
    unambiguous_tags: dict[str, str] = field(metadata={"stored_as": "sure"})
    """The tags of frequent words that nearly always have one tag. These words are not scored."""
    feature_names: list[str] = field(metadata={"stored_as": "features"})
    weight_offsets: Int64Array = field(metadata={"stored_as": "offsets"})
    """Feature `f` has the entries `weight_offsets[f]:weight_offsets[f + 1]` of the next arrays."""
    weight_tag_ids: Int32Array = field(metadata={"stored_as": "weighted_tags"})
    weights: Float64Array

    @classmethod
    def from_weights(
        cls,
        tags: Iterable[str],
        unambiguous_tags: dict[str, str],
        weights: dict[str, dict[str, float]],
    ) -> AveragedPerceptronTagger:
        """Return a tagger for `tags` from `weights[feature_name][tag]` and `unambiguous_tags`."""
        tag_ids = {tag: tag_id for tag_id, tag in enumerate(sorted(tags))}
        feature_names = [name for name, tag_weights in weights.items() if tag_weights]
        rows = [weights[name] for name in feature_names]
        return cls(
            tags=list(tag_ids),
            unambiguous_tags=unambiguous_tags,
            feature_names=feature_names,
            weight_offsets=compute_offsets(np.array([len(row) for row in rows])),
            weight_tag_ids=np.array([tag_ids[tag] for row in rows for tag in row], np.int32),
            weights=np.array([weight for row in rows for weight in row.values()], np.float64),
        )

    @classmethod
    def from_nltk(cls, tagger: Any) -> AveragedPerceptronTagger:
        """Return a tagger with the weights of `tagger`, a trained `nltk.tag.PerceptronTagger`."""
        return cls.from_weights(tagger.classes, dict(tagger.tagdict), tagger.model.weights)

    @classmethod
    def load_pretrained(cls) -> AveragedPerceptronTagger:
        """Return NLTK's English model, which has Penn Treebank tags, or raise `UserError`."""
        from nltk.tag import PerceptronTagger

        try:
            return cls.from_nltk(PerceptronTagger())
        except LookupError:
            raise UserError(
                "NLTK's English tagger is not installed. "
                "Run: python -m nltk.downloader averaged_perceptron_tagger_eng"
            ) from None

    def predict_tags(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return the tag of each token of the unescaped `corpus`, exactly as NLTK predicts it."""
        features = TaggerFeatures.from_corpus(corpus, self._lookup_feature_ids)
        history_features = self._index_history_features(features.normalized_text.vocabulary)
        weights = _SparseTagWeights(self.weight_offsets, self.weight_tag_ids, self.weights)
        tag_ids = lookup_unambiguous_tags(corpus, self.unambiguous_tags, self.tags)

        def tag_shard(shard: tuple[int, int]) -> None:
            start, end = shard
            _predict_tags(
                weights=weights,
                history=history_features,
                static_features=features.feature_ids,
                word_ids=features.normalized_text.word_ids,
                sentence_offsets=corpus.offsets[start : end + 1],
                scores=np.empty(len(self.tags)),
                tag_ids=tag_ids,
            )

        map_in_parallel(tag_shard, partition_segments(corpus.offsets, get_thread_count()))
        return TokenizedCorpus(self.tags, tag_ids, corpus.offsets)

    @cached_property
    def _feature_ids(self) -> dict[str, int]:
        return {name: feature_id for feature_id, name in enumerate(self.feature_names)}

    def _lookup_feature_ids(self, names: Iterable[str]) -> Int32Array:
        return np.array([self._feature_ids.get(name, MISSING) for name in names], np.int32)

    def _index_history_features(self, vocabulary: list[str]) -> _HistoryFeatureIds:
        """Return lookup tables of the history features, for a normalized `vocabulary`."""
        tag_ids = {tag: tag_id for tag_id, tag in enumerate([*self.tags, *START_MARKERS])}
        word_ids = {word: word_id for word_id, word in enumerate(vocabulary)}
        bigram_features = np.full((len(tag_ids), len(tag_ids)), MISSING, np.int32)
        word_entries = []
        for feature_id, name in enumerate(self.feature_names):
            if not name.startswith((TAG_BIGRAM_FEATURE, TAG_AND_WORD_FEATURE)):
                continue
            # Both prefixes contain two spaces. The previous tag follows, then a tag or a word.
            _, _, _, previous_tag, tag_or_word = name.split(" ", 4)
            if previous_tag not in tag_ids:
                continue
            if name.startswith(TAG_AND_WORD_FEATURE):
                if tag_or_word in word_ids:
                    word_entries.append((word_ids[tag_or_word], tag_ids[previous_tag], feature_id))
            elif tag_or_word in tag_ids:
                bigram_features[tag_ids[previous_tag], tag_ids[tag_or_word]] = feature_id
        entry_columns = np.array(sorted(word_entries), np.int32).reshape(-1, 3).T.copy()
        entry_word_ids, entry_previous_tags, entry_feature_ids = entry_columns

        def lookup_tag_features(prefix: str) -> Int32Array:
            return self._lookup_feature_ids(f"{prefix} {tag}" for tag in tag_ids)

        return _HistoryFeatureIds(
            previous_tag=lookup_tag_features(PREVIOUS_TAG_FEATURE),
            second_previous_tag=lookup_tag_features(SECOND_PREVIOUS_TAG_FEATURE),
            tag_bigram=bigram_features,
            word_offsets=compute_offsets(np.bincount(entry_word_ids, minlength=len(word_ids))),
            word_previous_tags=entry_previous_tags,
            tag_and_word=entry_feature_ids,
        )


@compile_inline
def select_best_tag(scores: Float64Array) -> int:
    """Return the index of the highest of `scores` (tags,). The last one wins a tie, as in NLTK."""
    best_tag = 0
    for tag in range(len(scores)):
        if scores[tag] >= scores[best_tag]:
            best_tag = tag
    return best_tag


@compile_inline
def _add_weights(weights: _SparseTagWeights, feature_id: int, scores: Float64Array) -> None:
    if feature_id != MISSING:
        for index in range(weights.offsets[feature_id], weights.offsets[feature_id + 1]):
            scores[weights.tag_ids[index]] += weights.values[index]


@kernel
def _predict_tags(
    weights: _SparseTagWeights,
    history: _HistoryFeatureIds,
    static_features: Int32Array,
    word_ids: Int32Array,
    sentence_offsets: Int64Array,
    scores: Float64Array,
    tag_ids: Int32Array,
) -> None:
    """Fill in the MISSING `tag_ids` (tokens,) of the sentences that `sentence_offsets` delimits.

    `scores` (tags,) is scratch space. Features are summed in NLTK's order, so that rounding and
    ties are the same.
    """
    for sentence in range(len(sentence_offsets) - 1):
        # The ids of the start markers follow those of the real tags.
        previous_tag = len(scores)
        second_previous_tag = len(scores) + 1
        for token in range(sentence_offsets[sentence], sentence_offsets[sentence + 1]):
            if tag_ids[token] == MISSING:
                scores[:] = 0
                for feature_id in static_features[token, :WORD_FEATURE_COLUMN]:
                    _add_weights(weights, feature_id, scores)
                _add_weights(weights, history.previous_tag[previous_tag], scores)
                _add_weights(weights, history.second_previous_tag[second_previous_tag], scores)
                _add_weights(weights, history.tag_bigram[previous_tag, second_previous_tag], scores)
                _add_weights(weights, static_features[token, WORD_FEATURE_COLUMN], scores)
                word_id = word_ids[token]
                for entry in range(
                    history.word_offsets[word_id], history.word_offsets[word_id + 1]
                ):
                    if history.word_previous_tags[entry] == previous_tag:
                        _add_weights(weights, history.tag_and_word[entry], scores)
                for feature_id in static_features[token, WORD_FEATURE_COLUMN + 1 :]:
                    _add_weights(weights, feature_id, scores)
                tag_ids[token] = select_best_tag(scores)
            second_previous_tag = previous_tag
            previous_tag = tag_ids[token]
