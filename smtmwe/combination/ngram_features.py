"""Features of each possible next subword, from SMT hypotheses and lexical translations.

The main features are expected counts of n-grams (Stahlberg et al. 2017), minus the counts in the
*prefix*, which is the translation so far. The *current source position* is the one that the SMT
hypotheses would translate next. A *local id* numbers the distinct subwords of one sentence's SMT
hypotheses and lexical translations.
"""

from typing import NamedTuple

import numpy as np

from smtmwe.combination.nbest import WeightedHypotheses
from smtmwe.kernels.arrays import (
    Float32Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    count_ids,
    get_segment_ids,
)
from smtmwe.kernels.counting_sort import assign_pair_ids
from smtmwe.kernels.decorators import compile_inline, kernel
from smtmwe.neural.preprocessing.subwords import BOS_ID, EOS_ID

_MAX_NGRAM_ORDER = 5
_MAX_LEXICAL_NGRAM_ORDER = 3

# Stored networks depend on the order of the columns. Each of the first three constants starts a
# run of columns, one for each order of the n-gram that ends in the subword.
REMAINING_NGRAM_COLUMN = 0
"""The n-gram's expected count in the SMT hypotheses, minus its count in the prefix."""
GENERATED_NGRAM_COLUMN = REMAINING_NGRAM_COLUMN + _MAX_NGRAM_ORDER
"""Its count in the prefix."""
LEXICAL_NGRAM_COLUMN = GENERATED_NGRAM_COLUMN + _MAX_NGRAM_ORDER
"""Its weight in the lexical translations."""
CONTEXT_PROXIMITY_COLUMN = LEXICAL_NGRAM_COLUMN + _MAX_LEXICAL_NGRAM_ORDER
"""How closely the subword follows the prefix's last subwords in the SMT hypotheses."""
POSITION_PROXIMITY_COLUMN = CONTEXT_PROXIMITY_COLUMN + 1
"""How near its positions in the SMT hypotheses are to the length of the prefix."""
SMT_ALIGNED_COLUMN = POSITION_PROXIMITY_COLUMN + 1
"""Its weight in the SMT hypotheses within one subword of the current source position."""
LEXICAL_ALIGNED_COLUMN = SMT_ALIGNED_COLUMN + 1
"""Its weight in the lexical translations of the word at the current source position."""
LEXICAL_PROXIMITY_COLUMN = LEXICAL_ALIGNED_COLUMN + 1
"""Its weight in those of all words, discounted by their distance from that position."""
LEXICAL_UNCOVERED_COLUMN = LEXICAL_PROXIMITY_COLUMN + 1
"""The same, without translations that would start on a word that the prefix already covers."""
STEP_FEATURE_COUNT = LEXICAL_UNCOVERED_COLUMN + 1

_BEFORE_BOS_ID = -1
_NO_LOCAL_ID = -1
_RECENCY_DECAY = 0.7
_MIN_COVERED_WEIGHT = 0.1
"""A source word is covered once the prefix has lexical translations of it with this weight."""
_MATCH_SCORE_MARGIN = 0.01
"""By how much a later occurrence of a subword must outscore an earlier one to replace it."""
_SubwordHistory = tuple[int, int, int, int]
"""The last subwords of a prefix, the most recent first."""


class _WeightedSubwordRows(NamedTuple):
    """`WeightedHypotheses` of subwords, as flat arrays for the kernel."""

    subword_ids: Int32Array
    local_ids: Int32Array
    source_positions: Int32Array
    row_offsets: Int64Array
    """Row `r` has the items `row_offsets[r]:row_offsets[r + 1]` of the three arrays above."""
    weights: Float32Array
    sentence_offsets: Int64Array
    """Sentence `s` has the rows `sentence_offsets[s]:sentence_offsets[s + 1]`."""

    @classmethod
    def from_groups(cls, groups: WeightedHypotheses, local_ids: Int32Array) -> _WeightedSubwordRows:
        """Return the arrays of `groups`, with the `local_ids` of its subwords."""
        return cls(
            subword_ids=groups.hypotheses.word_ids,
            local_ids=local_ids,
            source_positions=groups.source_positions,
            row_offsets=groups.hypotheses.offsets,
            weights=groups.weights,
            sentence_offsets=groups.offsets,
        )


class _StepFeatureBuffers(NamedTuple):
    """The kernel's scratch arrays, which it reuses for each prefix."""

    recencies: Float32Array
    """By subword id: how recently the prefix had it, or 0 if it is not in the history."""
    local_ids: Int32Array
    """By subword id: its local id, or `_NO_LOCAL_ID`."""
    best_match_scores: Float32Array
    """By local id: how well its best occurrence in the SMT hypotheses continues the prefix."""
    best_match_indices: Int32Array
    """By local id: the index of that occurrence."""
    coverage: Float32Array
    """By source position: the weight of its lexical translations that the prefix has."""


class StepFeatures(NamedTuple):
    """The features of a batch of prefixes. A prefix has one entry for each local id."""

    offsets: Int64Array
    """Prefix `p` has the entries `offsets[p]:offsets[p + 1]`."""
    subword_ids: Int32Array
    """The subword of each entry: (entries,)."""
    features: Float32Array
    """The features of each entry: (entries, STEP_FEATURE_COUNT)."""
    next_entries: Int64Array
    """The entry with which the SMT hypotheses most probably continue: (prefixes,)."""
    following_subword_ids: Int64Array
    """The subword that follows that entry in the SMT hypotheses: (prefixes,)."""
    source_positions: Int64Array
    """The current source position, which is the one that this entry translates: (prefixes,)."""


class NgramPosteriors(NamedTuple):
    """The SMT hypotheses and lexical translations of a batch of sentences, as subword ids."""

    smt_hypotheses: _WeightedSubwordRows
    lexical_translations: _WeightedSubwordRows
    subword_ids: Int32Array
    """The distinct subwords of each sentence, in the order of their local ids."""
    offsets: Int64Array
    """Sentence `s` has `subword_ids[offsets[s]:offsets[s + 1]]`."""

    @classmethod
    def from_hypotheses(
        cls, smt_hypotheses: WeightedHypotheses, lexical_translations: WeightedHypotheses
    ) -> NgramPosteriors:
        """Return the posteriors of `smt_hypotheses` and `lexical_translations`.

        Both have subword ids, and one group for each sentence. Each SMT hypothesis ends in EOS.
        """
        all_groups = smt_hypotheses, lexical_translations
        sentence_indices = np.concatenate(
            [get_segment_ids(groups.hypotheses.offsets[groups.offsets]) for groups in all_groups]
        )
        subword_ids = np.concatenate([groups.hypotheses.word_ids for groups in all_groups])
        pair_ids, first_indices = assign_pair_ids(sentence_indices, subword_ids)
        sentence_count = len(smt_hypotheses.offsets) - 1
        offsets = compute_offsets(count_ids(sentence_indices[first_indices], sentence_count))
        local_ids = (pair_ids - offsets[sentence_indices]).astype(np.int32)
        smt_subword_count = len(smt_hypotheses.hypotheses.word_ids)
        smt_local_ids, lexical_local_ids = np.split(local_ids, [smt_subword_count])
        return cls(
            _WeightedSubwordRows.from_groups(smt_hypotheses, smt_local_ids),
            _WeightedSubwordRows.from_groups(lexical_translations, lexical_local_ids),
            subword_ids[first_indices],
            offsets,
        )

    def compute_step_features(
        self,
        sentence_indices: Int64Array,
        generated_ids: Int32Array,
        prefix_starts: Int64Array,
        prefix_lengths: Int64Array,
    ) -> StepFeatures:
        """Return the features of a batch of prefixes.

        Prefix `p` consists of `prefix_lengths[p]` subwords of `generated_ids`, from
        `prefix_starts[p]` and without BOS. It translates the sentence `sentence_indices[p]`.
        """
        prefix_count = len(sentence_indices)
        entry_counts = np.diff(self.offsets)[sentence_indices]
        subword_indices = concatenate_ranges(self.offsets[sentence_indices], entry_counts)
        step_features = StepFeatures(
            offsets=compute_offsets(entry_counts),
            subword_ids=self.subword_ids[subword_indices],
            features=np.zeros((len(subword_indices), STEP_FEATURE_COUNT), np.float32),
            next_entries=np.zeros(prefix_count, np.int64),
            following_subword_ids=np.zeros(prefix_count, np.int64),
            source_positions=np.zeros(prefix_count, np.int64),
        )
        subword_id_count = int(max(self.subword_ids.max(), generated_ids.max(initial=0))) + 1
        buffers = _StepFeatureBuffers(
            recencies=np.zeros(subword_id_count, np.float32),
            local_ids=np.full(subword_id_count, _NO_LOCAL_ID, np.int32),
            best_match_scores=np.zeros(entry_counts.max(), np.float32),
            best_match_indices=np.zeros(entry_counts.max(), np.int32),
            coverage=np.zeros(self.smt_hypotheses.source_positions.max() + 1, np.float32),
        )
        _fill_step_features(
            self,
            sentence_indices,
            generated_ids,
            prefix_starts,
            prefix_lengths,
            step_features,
            buffers,
        )
        return step_features


@compile_inline
def _count_matching_history(
    subword_ids: Int32Array, row_start: int, index: int, history: _SubwordHistory
) -> int:
    """Return how many of the subwords before `index` equal the most recent ones of `history`.

    A match that reaches both `row_start` and the start of the prefix counts as complete.
    """
    for distance in range(len(history)):
        if index - distance == row_start:
            return len(history) if history[distance] == BOS_ID else distance
        if subword_ids[index - distance - 1] != history[distance]:
            return distance
    return len(history)


@compile_inline
def _get_recent_subword(prefix: Int32Array, distance: int) -> int:
    """Return the subword that is `distance` before the last one of `prefix`."""
    if distance < len(prefix):
        return int(prefix[-1 - distance])
    return BOS_ID if distance == len(prefix) else _BEFORE_BOS_ID


@compile_inline
def _add_smt_features(
    rows: _WeightedSubwordRows,
    sentence_index: int,
    history: _SubwordHistory,
    prefix_length: int,
    buffers: _StepFeatureBuffers,
    features: Float32Array,
) -> None:
    """Count each subword of the SMT hypotheses under its longest n-gram that matches `history`.

    Also add the two proximity features, and record each subword's best match in `buffers`.
    """
    offsets = rows.sentence_offsets
    for row in range(offsets[sentence_index], offsets[sentence_index + 1]):
        row_start = rows.row_offsets[row]
        weight = rows.weights[row]
        context_proximity = np.float32(prefix_length == 0)
        for index in range(row_start, rows.row_offsets[row + 1]):
            local_id = rows.local_ids[index]
            match_length = _count_matching_history(rows.subword_ids, row_start, index, history)
            distance = index - row_start - prefix_length
            position_proximity = np.float32(9) / np.float32(9 + distance**2)
            features[local_id, REMAINING_NGRAM_COLUMN + match_length] += weight
            features[local_id, CONTEXT_PROXIMITY_COLUMN] += (
                weight * context_proximity * context_proximity
            )
            features[local_id, POSITION_PROXIMITY_COLUMN] += weight * position_proximity
            match_score = match_length + context_proximity + position_proximity
            if match_score > buffers.best_match_scores[local_id]:
                buffers.best_match_scores[local_id] = match_score + _MATCH_SCORE_MARGIN
                buffers.best_match_indices[local_id] = index
            recency = buffers.recencies[rows.subword_ids[index]]
            context_proximity = np.float32(0.5) * context_proximity + recency


@compile_inline
def _subtract_generated_counts(features: Float32Array, best_match_scores: Float32Array) -> int:
    """Count each n-gram under its shorter orders too, and subtract the counts in the prefix.

    Return the local id with which the SMT hypotheses most probably continue.
    """
    best_local_id = 0
    best_score = -1.0
    for local_id in range(len(features)):
        entry = features[local_id]
        score = 0.0
        for match_length in range(_MAX_NGRAM_ORDER - 2, -1, -1):
            remaining_column = REMAINING_NGRAM_COLUMN + match_length
            generated_column = GENERATED_NGRAM_COLUMN + match_length
            entry[remaining_column] += entry[remaining_column + 1]
            entry[generated_column] += entry[generated_column + 1]
        for match_length in range(_MAX_NGRAM_ORDER):
            remaining_column = REMAINING_NGRAM_COLUMN + match_length
            generated_column = GENERATED_NGRAM_COLUMN + match_length
            entry[remaining_column] = max(entry[remaining_column] - entry[generated_column], 0)
            score += min(entry[remaining_column], 1) * match_length
        proximity = entry[CONTEXT_PROXIMITY_COLUMN] + 0.3 * entry[POSITION_PROXIMITY_COLUMN]
        score += min(entry[REMAINING_NGRAM_COLUMN], 1) * proximity
        # The match score is 0 for a subword that is in no SMT hypothesis.
        if score > best_score and best_match_scores[local_id]:
            best_local_id = local_id
            best_score = score
    return best_local_id


@compile_inline
def _add_smt_aligned_feature(
    rows: _WeightedSubwordRows, sentence_index: int, source_position: int, features: Float32Array
) -> None:
    offsets = rows.sentence_offsets
    for row in range(offsets[sentence_index], offsets[sentence_index + 1]):
        for index in range(rows.row_offsets[row], rows.row_offsets[row + 1]):
            if abs(rows.source_positions[index] - source_position) <= 1:
                features[rows.local_ids[index], SMT_ALIGNED_COLUMN] += rows.weights[row]


@compile_inline
def _add_lexical_features(
    rows: _WeightedSubwordRows,
    sentence_index: int,
    history: _SubwordHistory,
    source_position: int,
    coverage: Float32Array,
    features: Float32Array,
) -> None:
    """Add the features of the subwords that start a lexical translation, or that continue one."""
    offsets = rows.sentence_offsets
    sentence_rows = range(offsets[sentence_index], offsets[sentence_index + 1])
    coverage[:] = 0
    for row in sentence_rows:
        row_start = rows.row_offsets[row]
        is_generated = features[rows.local_ids[row_start], GENERATED_NGRAM_COLUMN] > 0
        coverage[rows.source_positions[row_start]] += rows.weights[row] * is_generated
    for row in sentence_rows:
        row_start = rows.row_offsets[row]
        weight = rows.weights[row]
        word_position = rows.source_positions[row_start]
        proximity = weight * 6 / (6 + (word_position - source_position) ** 2)
        for index in range(row_start, rows.row_offsets[row + 1]):
            if index == row_start or rows.subword_ids[index - 1] == history[0]:
                local_id = rows.local_ids[index]
                match_length = min(
                    _count_matching_history(rows.subword_ids, row_start, index, history),
                    index - row_start,
                    _MAX_LEXICAL_NGRAM_ORDER - 1,
                )
                is_aligned = word_position == source_position
                is_uncovered = index > row_start or coverage[word_position] < _MIN_COVERED_WEIGHT
                features[local_id, LEXICAL_NGRAM_COLUMN + match_length] += weight
                features[local_id, LEXICAL_ALIGNED_COLUMN] += weight * is_aligned
                features[local_id, LEXICAL_PROXIMITY_COLUMN] += proximity
                features[local_id, LEXICAL_UNCOVERED_COLUMN] += proximity * is_uncovered


@kernel
def _fill_step_features(
    posteriors: NgramPosteriors,
    sentence_indices: Int64Array,
    generated_ids: Int32Array,
    prefix_starts: Int64Array,
    prefix_lengths: Int64Array,
    output: StepFeatures,
    buffers: _StepFeatureBuffers,
) -> None:
    """Fill the arrays of `output` after `subword_ids`. See `compute_step_features`."""
    smt_rows = posteriors.smt_hypotheses
    lexical_rows = posteriors.lexical_translations
    for prefix_index, sentence_index in enumerate(sentence_indices):
        prefix_start = prefix_starts[prefix_index]
        prefix = generated_ids[prefix_start : prefix_start + prefix_lengths[prefix_index]]
        history = (
            _get_recent_subword(prefix, 0),
            _get_recent_subword(prefix, 1),
            _get_recent_subword(prefix, 2),
            _get_recent_subword(prefix, 3),
        )
        first_entry = output.offsets[prefix_index]
        end_entry = output.offsets[prefix_index + 1]
        features = output.features[first_entry:end_entry]
        subword_ids = output.subword_ids[first_entry:end_entry]
        for local_id, subword_id in enumerate(subword_ids):
            buffers.local_ids[subword_id] = local_id
            buffers.best_match_scores[local_id] = 0
        for distance in range(min(len(prefix), len(history)) - 1, -1, -1):
            buffers.recencies[history[distance]] = _RECENCY_DECAY**distance

        _add_smt_features(smt_rows, sentence_index, history, len(prefix), buffers, features)
        for index, subword_id in enumerate(prefix):
            buffers.recencies[subword_id] = 0
            if buffers.local_ids[subword_id] != _NO_LOCAL_ID:
                column = GENERATED_NGRAM_COLUMN + _count_matching_history(prefix, 0, index, history)
                features[buffers.local_ids[subword_id], column] += 1
        next_local_id = _subtract_generated_counts(features, buffers.best_match_scores)

        match_index = buffers.best_match_indices[next_local_id]
        source_position = smt_rows.source_positions[match_index]
        output.next_entries[prefix_index] = first_entry + next_local_id
        output.source_positions[prefix_index] = source_position
        if subword_ids[next_local_id] == EOS_ID:
            output.following_subword_ids[prefix_index] = EOS_ID
        else:
            output.following_subword_ids[prefix_index] = smt_rows.subword_ids[match_index + 1]

        _add_smt_aligned_feature(smt_rows, sentence_index, source_position, features)
        _add_lexical_features(
            lexical_rows, sentence_index, history, source_position, buffers.coverage, features
        )
        for subword_id in subword_ids:
            buffers.local_ids[subword_id] = _NO_LOCAL_ID
