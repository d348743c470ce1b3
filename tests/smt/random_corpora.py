"""Generates seeded corpora with many repeated n-grams."""

import random

from smtmwe.text.tokenized_corpus import TokenizedCorpus


def generate_corpus(seed, vocabulary="abcdef", line_count=40):
    """Return `line_count` sentences of 0 to 8 words, drawn uniformly from `vocabulary`."""
    rng = random.Random(seed)
    return TokenizedCorpus.from_lines(
        " ".join(rng.choices(vocabulary, k=rng.randrange(9))) for _ in range(line_count)
    )
