"""Detokenization with a learned spacing model."""

import pytest

from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("fr", "jusqu’à l’heure d’un appel"),
        ("fr", "jusqu'à l'heure d'un appel"),
        ("it", "un po’ dell’acqua e un’ora"),
        ("en", "the owner’s file isn’t here"),
    ],
)
def test_elision_gets_no_space_with_either_apostrophe(language, line):
    lines = [line, "a b c d e f g h"] * 3
    side = train_text_processor(lines, Tokenizer.from_language(language), lowercase=False)
    assert side.text_processor.detokenize_phrases(side.text)[0] == line
