"""Mentions as one label for each word (Schneider et al. 2014), and Viterbi decoding of labels."""

from collections.abc import Iterable, Sequence

import numpy as np

from smtmwe.formats.cupt import MweMention
from smtmwe.kernels.arrays import Float32Array, Float64Array, Int32Array, Int64Array
from smtmwe.kernels.decorators import kernel
from smtmwe.mwe.identification.lexicon_identifier import remove_overlapping_mentions

MWE_LABELS = "OBIEo"
"""Outside any MWE; the first, an inner and the last word of an MWE; and a word in its gap."""
OUTSIDE_LABEL, BEGIN_LABEL, INSIDE_LABEL, END_LABEL, GAP_LABEL = range(len(MWE_LABELS))
_INVALID_TRANSITION_SCORE = -1e6


def get_span_label(word_index: int, mention_indices: Sequence[int]) -> int:
    """Return the label of `word_index`, which lies in the span of a mention's `mention_indices`."""
    if word_index == mention_indices[-1]:
        return END_LABEL
    if word_index == mention_indices[0]:
        return BEGIN_LABEL
    return INSIDE_LABEL if word_index in mention_indices else GAP_LABEL


def encode_mentions_as_labels(mentions: Iterable[MweMention], word_count: int) -> list[int]:
    """Return the labels of a sentence that has `word_count` words and these `mentions`.

    Labels cannot represent a one-word mention, or one that overlaps another or lies in its gap.
    Such mentions are omitted.
    """
    labels = [OUTSIDE_LABEL] * word_count
    for mention in remove_overlapping_mentions(mentions):
        span = range(mention.word_indices[0], mention.word_indices[-1] + 1)
        if len(span) > 1 and all(labels[index] == OUTSIDE_LABEL for index in span):
            for index in span:
                labels[index] = get_span_label(index, mention.word_indices)
    return labels


def decode_mention_indices(labels: Sequence[int]) -> list[tuple[int, ...]]:
    """Return the word indices of each mention in a sentence's well-formed `labels`."""
    mentions: list[list[int]] = []
    for word_index, label in enumerate(labels):
        if label == BEGIN_LABEL:
            mentions.append([word_index])
        elif label in (INSIDE_LABEL, END_LABEL):
            mentions[-1].append(word_index)
    return list(map(tuple, mentions))


def find_best_labels(
    label_scores: Float32Array, sentence_offsets: Int64Array, transition_weights: Float32Array
) -> Int32Array:
    """Find the well-formed label sequence with the highest score in each sentence.

    Args:
        label_scores: Shape `(word_count, label_count)`, for all sentences in order.
        sentence_offsets: The row at which each sentence starts, followed by `word_count`.
        transition_weights: Shape `(label_count, label_count)`, by previous and next label.

    Returns:
        The labels, shape `(word_count,)`.
    """
    all_labels = np.arange(len(MWE_LABELS))
    leaves_mention_open = np.isin(all_labels, (BEGIN_LABEL, INSIDE_LABEL, GAP_LABEL))
    continues_mention = np.isin(all_labels, (INSIDE_LABEL, END_LABEL, GAP_LABEL))
    is_valid = leaves_mention_open[:, None] == continues_mention
    transition_scores = np.where(is_valid, transition_weights, _INVALID_TRANSITION_SCORE)
    backpointers = np.zeros(label_scores.shape, np.int32)
    labels = np.zeros(len(label_scores), np.int32)
    _run_viterbi(
        label_scores.astype(np.float64),
        sentence_offsets,
        transition_scores.astype(np.float64),
        backpointers,
        labels,
    )
    return labels


@kernel
def _run_viterbi(
    path_scores: Float64Array,
    sentence_offsets: Int64Array,
    transition_scores: Float64Array,
    backpointers: Int32Array,
    labels: Int32Array,
) -> None:
    """Fill `labels`. `path_scores` holds the label scores on entry, and is overwritten."""
    label_count = len(transition_scores)
    for sentence_index in range(len(sentence_offsets) - 1):
        start = sentence_offsets[sentence_index]
        end = sentence_offsets[sentence_index + 1]
        for index in range(start, end):
            for label in range(label_count):
                is_valid_start = index == start and label <= BEGIN_LABEL
                best_score = 0.0 if is_valid_start else 2 * _INVALID_TRANSITION_SCORE
                for previous in range(label_count if index > start else 0):
                    score = path_scores[index - 1, previous] + transition_scores[previous, label]
                    if score > best_score:
                        best_score = score
                        backpointers[index, label] = previous
                path_scores[index, label] += best_score
        for index in range(end - 1, start - 1, -1):
            if index < end - 1:
                labels[index] = backpointers[index + 1, labels[index + 1]]
            elif path_scores[index, END_LABEL] > path_scores[index, OUTSIDE_LABEL]:
                labels[index] = END_LABEL
            else:
                labels[index] = OUTSIDE_LABEL
