"""Perceptron training in a compiled kernel, which gives exactly the weights of NLTK's training."""

import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import MISSING, Float64Array, Int32Array, Int64Array, RecordArray
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.tagging.perceptron import AveragedPerceptronTagger, select_best_tag
from smtmwe.tagging.perceptron_features import (
    PREVIOUS_TAG_FEATURE,
    SECOND_PREVIOUS_TAG_FEATURE,
    START_MARKERS,
    TAG_AND_WORD_FEATURE,
    TAG_BIGRAM_FEATURE,
    TaggerFeatures,
    lookup_unambiguous_tags,
)
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

# NLTK's settings.
_MIN_UNAMBIGUOUS_WORD_COUNT = 20
_MIN_UNAMBIGUOUS_TAG_FRACTION = 0.97
_WEIGHT_DECIMAL_DIGITS = 3

_HISTORY_FEATURE_COUNT = 4
"""The previous tag, the tag before it, the bigram of both, and the previous tag with the word."""
_INITIAL_WEIGHT_CAPACITY = 1 << 12
_WEIGHT_DTYPE = np.dtype(
    [
        ("feature_id", "i8"),
        ("condition", "i4"),  # The previous tag for a tag-and-word feature, else 0.
        ("tag", "i4"),
        ("value", "i4"),
        ("next_index", "i4"),  # The feature's next weight, or 0 at the end of its list.
        ("step_weighted_sum", "i8"),  # The sum of each update times the step count at that time.
    ]
)
"""A node in a feature's linked list of weights. Index 0 of the node array is unused."""
_COUNTERS_DTYPE = np.dtype([("step_count", "i8"), ("weight_count", "i8")])
"""A step is one prediction. Words with an unambiguous tag take none."""


class _HistoryFeatureOffsets(NamedTuple):
    """The first id of each type of history feature. The static features have the lower ids."""

    previous_tag: int
    second_previous_tag: int
    tag_bigram: int
    tag_and_word: int
    """There is one id for each word. A weight's `condition` supplies the previous tag."""
    end: int


@dataclass(frozen=True)
class _TaggerFeatureSpace:
    """The mapping from the feature ids of training to NLTK's feature names."""

    static_feature_names: list[str]
    history_tags: list[str]
    """The real tags, then the start markers."""
    words: list[str]
    """The normalized vocabulary."""

    @cached_property
    def history_offsets(self) -> _HistoryFeatureOffsets:
        static_count = len(self.static_feature_names)
        tag_count = len(self.history_tags)
        block_sizes = [static_count, tag_count, tag_count, tag_count**2, len(self.words)]
        return _HistoryFeatureOffsets(*accumulate(block_sizes))

    def get_feature_name(self, feature_id: int, condition: int) -> str:
        """Return NLTK's name for the feature of a weight with `feature_id` and `condition`."""
        offsets = self.history_offsets
        tags = self.history_tags
        if feature_id < offsets.previous_tag:
            return self.static_feature_names[feature_id]
        if feature_id < offsets.second_previous_tag:
            return f"{PREVIOUS_TAG_FEATURE} {tags[feature_id - offsets.previous_tag]}"
        if feature_id < offsets.tag_bigram:
            return f"{SECOND_PREVIOUS_TAG_FEATURE} {tags[feature_id - offsets.second_previous_tag]}"
        if feature_id < offsets.tag_and_word:
            previous_id, second_previous_id = divmod(feature_id - offsets.tag_bigram, len(tags))
            return f"{TAG_BIGRAM_FEATURE} {tags[previous_id]} {tags[second_previous_id]}"
        word = self.words[feature_id - offsets.tag_and_word]
        return f"{TAG_AND_WORD_FEATURE} {tags[condition]} {word}"


class _TaggerTrainingData(NamedTuple):
    """The treebank as arrays. The first four have a row for each token."""

    static_features: Int32Array
    word_ids: Int32Array
    unambiguous_tags: Int32Array
    """MISSING for the tokens whose tag is predicted."""
    gold_tags: Int32Array
    sentence_offsets: Int64Array
    history_offsets: _HistoryFeatureOffsets


class _ActiveTaggerFeatures(NamedTuple):
    """The features of the current token. Both arrays have the shape (features per token,)."""

    feature_ids: Int64Array
    conditions: Int64Array


def train_perceptron(
    treebank: TaggedCorpus, epoch_count: int = 5, seed: int = 1
) -> AveragedPerceptronTagger:
    """Return a tagger trained on the surface forms and tags of `treebank`.

    The weights equal NLTK's after `random.seed(seed)` and `train(nr_iter=epoch_count)`. A treebank
    without tags raises `UserError`.
    """
    surface = treebank.surface
    pos = treebank.pos.compact_vocabulary()
    if set(pos.vocabulary) <= {"_", ""}:
        raise UserError(
            "The treebank has no tags in the selected column. "
            "Select the other column with --tags upos or --tags xpos."
        )
    tags = sorted(set(pos.vocabulary))
    tag_ids = {tag: tag_id for tag_id, tag in enumerate(tags)}
    unambiguous_tags = _find_unambiguous_tags(surface, pos)
    static_feature_ids: dict[str, int] = {}
    features = TaggerFeatures.from_corpus(
        surface, lambda names: intern_words(names, static_feature_ids)
    )
    feature_space = _TaggerFeatureSpace(
        static_feature_names=list(static_feature_ids),
        history_tags=[*tags, *START_MARKERS],
        words=features.normalized_text.vocabulary,
    )
    training_data = _TaggerTrainingData(
        static_features=features.feature_ids,
        word_ids=features.normalized_text.word_ids,
        unambiguous_tags=lookup_unambiguous_tags(surface, unambiguous_tags, tags),
        gold_tags=intern_words(pos.vocabulary, tag_ids)[pos.word_ids],
        sentence_offsets=surface.offsets,
        history_offsets=feature_space.history_offsets,
    )
    weights, step_count = _fit_weights(training_data, len(tags), epoch_count, seed)
    averaged_weights = _average_weights(weights, step_count, feature_space, tags)
    return AveragedPerceptronTagger.from_weights(tags, unambiguous_tags, averaged_weights)


def _average_weights(
    weights: RecordArray, step_count: int, feature_space: _TaggerFeatureSpace, tags: list[str]
) -> dict[str, dict[str, float]]:
    """Return the nonzero means of `weights` over all steps, by feature name and tag."""
    averaged_weights: dict[str, dict[str, float]] = {}
    columns = weights[["feature_id", "condition", "tag", "value", "step_weighted_sum"]]
    for feature_id, condition, tag_id, value, step_weighted_sum in columns.tolist():
        average = (value * step_count - step_weighted_sum) / step_count
        if rounded_average := round(average, _WEIGHT_DECIMAL_DIGITS):
            feature_name = feature_space.get_feature_name(feature_id, condition)
            averaged_weights.setdefault(feature_name, {})[tags[tag_id]] = rounded_average
    return averaged_weights


def _find_unambiguous_tags(surface: TokenizedCorpus, pos: TokenizedCorpus) -> dict[str, str]:
    """Return the tag of each frequent word that nearly always has the same tag."""
    word_counts = surface.count_words()
    pair_counts = Counter(zip(surface.word_ids.tolist(), pos.word_ids.tolist(), strict=True))
    return {
        surface.vocabulary[word_id]: pos.vocabulary[tag_id]
        for (word_id, tag_id), pair_count in pair_counts.items()
        if word_counts[word_id] >= _MIN_UNAMBIGUOUS_WORD_COUNT
        and pair_count / word_counts[word_id] >= _MIN_UNAMBIGUOUS_TAG_FRACTION
    }


def _fit_weights(
    data: _TaggerTrainingData, tag_count: int, epoch_count: int, seed: int
) -> tuple[RecordArray, int]:
    """Return the weights (`_WEIGHT_DTYPE`) in order of creation, and the number of steps."""
    rng = random.Random(seed)
    sentence_order = np.flatnonzero(np.diff(data.sentence_offsets)).tolist()
    list_heads = np.zeros(data.history_offsets.end, np.int32)
    weights = np.zeros(_INITIAL_WEIGHT_CAPACITY, _WEIGHT_DTYPE)
    counters = np.zeros(1, _COUNTERS_DTYPE)
    scores = np.empty(tag_count)
    features_per_token = _HISTORY_FEATURE_COUNT + data.static_features.shape[1]
    active = _ActiveTaggerFeatures(
        feature_ids=np.zeros(features_per_token, np.int64),
        conditions=np.zeros(features_per_token, np.int64),
    )
    for _ in range(epoch_count):
        remaining_sentences = np.array(sentence_order)
        while True:
            trained_count = _train_on_sentences(
                data, remaining_sentences, list_heads, weights, counters, scores, active
            )
            if trained_count == len(remaining_sentences):
                break
            # Kernels cannot allocate, so the capacity is doubled here.
            weights = np.concatenate([weights, np.zeros_like(weights)])
            remaining_sentences = remaining_sentences[trained_count:]
        rng.shuffle(sentence_order)
    return weights[1 : counters["weight_count"][0] + 1], int(counters["step_count"][0])


@compile_inline
def _set_active_features(
    data: _TaggerTrainingData,
    token: int,
    previous_tag: int,
    second_previous_tag: int,
    active: _ActiveTaggerFeatures,
) -> None:
    """Write the history features of `token` to `active`, followed by its static features."""
    offsets = data.history_offsets
    history_tag_count = offsets.second_previous_tag - offsets.previous_tag
    bigram_index = previous_tag * history_tag_count + second_previous_tag
    active.feature_ids[0] = offsets.previous_tag + previous_tag
    active.feature_ids[1] = offsets.second_previous_tag + second_previous_tag
    active.feature_ids[2] = offsets.tag_bigram + bigram_index
    active.feature_ids[3] = offsets.tag_and_word + data.word_ids[token]
    active.conditions[3] = previous_tag
    for column, feature_id in enumerate(data.static_features[token]):
        active.feature_ids[_HISTORY_FEATURE_COUNT + column] = feature_id


@compile_inline
def _predict_tag(
    active: _ActiveTaggerFeatures,
    list_heads: Int32Array,
    weights: RecordArray,
    scores: Float64Array,
) -> int:
    """Return the best tag under the current, unaveraged weights."""
    scores[:] = 0
    for column in range(len(active.feature_ids)):
        index = list_heads[active.feature_ids[column]]
        while index:
            weight = weights[index]
            scores[weight.tag] += weight.value * (weight.condition == active.conditions[column])
            index = weight.next_index
    return select_best_tag(scores)


@compile_inline
def _update_weights(
    active: _ActiveTaggerFeatures,
    tag: int,
    delta: int,
    list_heads: Int32Array,
    weights: RecordArray,
    counters: RecordArray,
) -> None:
    """Add `delta` to the weight of each `active` feature for `tag`, creating missing weights."""
    for column in range(len(active.feature_ids)):
        feature_id = active.feature_ids[column]
        condition = active.conditions[column]
        index = list_heads[feature_id]
        while index and not (weights[index].tag == tag and weights[index].condition == condition):
            index = weights[index].next_index
        if not index:
            counters.weight_count += 1
            index = counters.weight_count
            weights[index].feature_id = feature_id
            weights[index].condition = condition
            weights[index].tag = tag
            weights[index].next_index = list_heads[feature_id]
            list_heads[feature_id] = index
        weights[index].value += delta
        weights[index].step_weighted_sum += delta * counters.step_count


@kernel
def _train_on_sentences(
    data: _TaggerTrainingData,
    sentence_indices: Int64Array,
    list_heads: Int32Array,
    weights: RecordArray,
    counters_array: RecordArray,
    scores: Float64Array,
    active: _ActiveTaggerFeatures,
) -> int:
    """Train on `sentence_indices` in order, and return how many of them were processed.

    Training stops early if `weights` might be too small for the next sentence. `list_heads`
    (features,) has the index of each feature's first weight, or 0. `counters_array` has one
    record. `scores` (tags,) and `active` are scratch space.
    """
    counters = counters_array[0]
    for trained_count, sentence in enumerate(sentence_indices):
        start = data.sentence_offsets[sentence]
        end = data.sentence_offsets[sentence + 1]
        max_new_weights = 2 * len(active.feature_ids) * (end - start)
        if counters.weight_count + max_new_weights >= len(weights):
            return trained_count
        # The ids of the start markers follow those of the real tags.
        previous_tag = len(scores)
        second_previous_tag = len(scores) + 1
        for token in range(start, end):
            predicted_tag = int(data.unambiguous_tags[token])
            if predicted_tag == MISSING:
                _set_active_features(data, token, previous_tag, second_previous_tag, active)
                predicted_tag = _predict_tag(active, list_heads, weights, scores)
                counters.step_count += 1
                gold_tag = data.gold_tags[token]
                if predicted_tag != gold_tag:
                    _update_weights(active, gold_tag, 1, list_heads, weights, counters)
                    _update_weights(active, predicted_tag, -1, list_heads, weights, counters)
            second_previous_tag = previous_tag
            previous_tag = predicted_tag
    return len(sentence_indices)
