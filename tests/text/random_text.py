"""Random lines of tokens for property tests."""

import random

WORDS = ("a", "b", "ā", "ab", "\x0c", "x\u2028y", "ā" * 8, "long" * 9)
"""These include Unicode line separators, and words that fill or exceed one 16-byte copy."""


def generate_random_lines(seed):
    """Return up to 19 lines of up to 8 of WORDS."""
    rng = random.Random(seed)
    return [" ".join(rng.choices(WORDS, k=rng.randrange(9))) for _ in range(rng.randrange(20))]
