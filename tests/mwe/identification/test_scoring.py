"""Tests of the identification scores against PARSEME's evaluation script."""

import random

import smtmwe
from smtmwe.formats.cupt import MweMention, read_cupt
from smtmwe.storage.files import InputFile

# The correct, predicted and gold counts that PARSEME's evaluate.py 1.1 prints for the test set
# after `mutate_mentions`, by group and unit.
PARSEME_COUNTS = {
    ("all", "mwe"): (254, 614, 501),
    ("all", "token"): (711, 1279, 1087),
    ("category LVC.full", "mwe"): (67, 102, 166),
    ("category VID", "mwe"): (32, 345, 79),
    ("category VID", "token"): (142, 740, 225),
    ("continuous", "mwe"): (147, 177, 295),
    ("gapped", "mwe"): (107, 437, 206),
    ("seen", "mwe"): (65, 65, 143),
    ("unseen", "mwe"): (189, 549, 358),
}


def mutate_mentions(sentence, rng):
    """Return the mentions of `sentence` with some dropped, moved, recategorized or added."""
    word_count = len(sentence.rows)
    mentions = []
    for mention in sentence.mentions:
        draw = rng.random()
        if draw >= 0.8:
            continue
        word_indices = mention.word_indices
        if draw >= 0.5:
            word_indices = tuple(sorted({*word_indices[1:], int(rng.random() * word_count)}))
        category = mention.category if rng.random() < 0.8 else "VID"
        mentions.append(MweMention(word_indices, category))
    if word_count > 1 and rng.random() < 0.05:
        mentions.append(MweMention((0, word_count - 1), "VID"))
    return mentions


def test_counts_equal_those_of_the_parseme_script(shared_directory, tmp_path):
    gold_path = shared_directory / "data/parseme-1.1/en-test.cupt.gz"
    train_path = gold_path.with_name("en-train.cupt.gz")
    rng = random.Random(1)
    predicted_cupt = "".join(
        sentence.to_cupt(mutate_mentions(sentence, rng))
        for sentence in read_cupt(InputFile.from_path(gold_path))
    )
    predicted_path = tmp_path / "a.cupt"
    predicted_path.write_text(predicted_cupt, "utf-8")

    frame = smtmwe.evaluate_identifier(gold_path, predicted_path, train_path)

    counts = {
        (row.group, row.unit): (row.right, row.predicted, row.gold) for row in frame.itertuples()
    }
    assert {key: counts[key] for key in PARSEME_COUNTS} == PARSEME_COUNTS
