"""Moses' escapes."""

import random

import pytest

from smtmwe.text.escaping import escape_token, unescape_token


@pytest.fixture
def random_tokens():
    """Tokens made of special characters and fragments of escapes."""
    rng = random.Random(1)
    fragments = [*"&|<>'\"[] ;#_", "amp", "lt", "124", "&amp;"]
    return ["".join(rng.choices(fragments, k=6)) for _ in range(500)]


def test_unescaping_reverses_escaping(random_tokens):
    actual = [unescape_token(escape_token(token)) for token in random_tokens]
    assert actual == random_tokens


def test_escaped_tokens_have_no_model_file_delimiters(random_tokens):
    for token in random_tokens:
        assert set(escape_token(token)).isdisjoint("|<>[] ")
