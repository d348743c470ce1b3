"""The forward-backward algorithm, compared with an enumeration of all alignments."""

from itertools import product

import numpy as np
import pytest

from smtmwe.alignment.hmm import HmmParameters, HmmTrellis, run_forward_backward

UNALIGNED = -1


def enumerate_posteriors(word_ids, position_count, null_weights, jump_weights, emission):
    """Return the link posteriors, with shape (len(`word_ids`), `position_count`).

    Each word id is its own jump class.
    """
    link_weights = np.zeros((len(word_ids), position_count + 1))  # The last column is UNALIGNED.
    total_weight = 0
    for positions in product([*range(position_count), UNALIGNED], repeat=len(word_ids)):
        weight = 1
        previous_position = -1
        for token_index, position in enumerate(positions):
            word_id = word_ids[token_index]
            if position == UNALIGNED:
                weight *= null_weights[word_id]
                continue
            first_column = position_count - previous_position
            row = jump_weights[word_id, first_column : first_column + position_count]
            weight = weight * row[position] / row.sum() * emission[token_index, position]
            previous_position = position
        link_weights[range(len(word_ids)), positions] += weight
        total_weight += weight
    return link_weights[:, :position_count] / total_weight


@pytest.mark.parametrize(("seed", "position_count"), list(enumerate([3, 7, 8, 9, 17])))
def test_posteriors_equal_sum_over_all_alignments(seed, position_count):
    rng = np.random.default_rng(seed)
    word_ids = np.array([0, 1, 1, 0])
    jump_weights = rng.uniform(0.2, 1, (2, 2 * position_count + 1))
    null_weights = rng.uniform(0.1, 0.3, 2)
    hmm = HmmParameters.from_weights(null_weights, np.arange(2), jump_weights)
    trellis = HmmTrellis.allocate_buffers(position_count, class_count=2)
    trellis.emission[:] = rng.uniform(0.2, 1, trellis.emission.shape)

    run_forward_backward(hmm, word_ids, position_count, trellis)

    actual = trellis.posterior[: len(word_ids), :position_count]
    expected = enumerate_posteriors(
        word_ids, position_count, hmm.null_weights, jump_weights, trellis.emission
    )
    np.testing.assert_allclose(actual, expected, rtol=1e-4)
