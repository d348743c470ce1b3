"""Tests of the Viterbi search over MWE labels."""

from itertools import product

import numpy as np
import pytest

from smtmwe.formats.cupt import MweMention
from smtmwe.mwe.identification.labels import (
    BEGIN_LABEL,
    MWE_LABELS,
    OUTSIDE_LABEL,
    decode_mention_indices,
    encode_mentions_as_labels,
    find_best_labels,
)

WORD_COUNT = 5
LABEL_COUNT = len(MWE_LABELS)


def is_well_formed(labels):
    """Return whether `labels` start with a mention's first word, and survive a round trip."""
    mention_labels = [label for label in labels if label != OUTSIDE_LABEL]
    if mention_labels and mention_labels[0] != BEGIN_LABEL:
        return False
    mentions = [MweMention(word_indices, "") for word_indices in decode_mention_indices(labels)]
    return list(labels) == encode_mentions_as_labels(mentions, WORD_COUNT)


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_labels_equal_exhaustive_search(seed):
    rng = np.random.default_rng(seed)
    label_scores = rng.normal(size=(WORD_COUNT, LABEL_COUNT)).astype(np.float32)
    transition_weights = rng.normal(size=(LABEL_COUNT, LABEL_COUNT)).astype(np.float32)

    def score_labels(labels):
        transition_score = transition_weights[labels[:-1], labels[1:]].sum()
        return label_scores[range(WORD_COUNT), labels].sum() + transition_score

    all_sequences = product(range(LABEL_COUNT), repeat=WORD_COUNT)
    expected = max(filter(is_well_formed, all_sequences), key=score_labels)

    actual = find_best_labels(label_scores, np.array([0, WORD_COUNT]), transition_weights)

    assert tuple(actual) == expected
