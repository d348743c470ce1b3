"""Masking a training corpus."""

import random

import pytest

from smtmwe.corpus.sources import RawCorpus
from smtmwe.translation.masking.markup import is_markup_free_word
from smtmwe.translation.preprocessing import mask_line, preprocess_corpus

from .stubs import get_text_processors


def create_corpus(pairs):
    return RawCorpus([source for source, _ in pairs], [target for _, target in pairs], [])


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("_Open <b>file</b>", "_Abrir <b>archivo</b>"), ("open file", "abrir archivo")),
        (("{a} of {b}", "{a} de {b}"), ("%s of %s", "%s de %s")),
        (("{a} of {b}", "{b} de {a}"), ("%s of %s", "%s de %2$s")),
        (("%s of %d", "%2$d de %1$s"), ("%s of %s", "%s de %2$s")),
        (("--a of --b", "--b de --a"), ("{code} of {code}", "{code} de {code2}")),
    ],
)
def test_pairs_are_masked_with_swapped_placeholders(pair, expected):
    bitext = preprocess_corpus(get_text_processors(), create_corpus([pair]))
    assert (*bitext.source.lines(), *bitext.target.lines()) == expected


@pytest.mark.parametrize("seed", range(5))
def test_line_of_markup_free_words_is_unchanged_by_masking(seed):
    rng = random.Random(seed)
    pieces = [*"ab1 ()'’%/.,-:_<>\"“`&", " ", " ", "word", "i.e."]
    lines = ["".join(rng.choices(pieces, k=rng.randint(1, 7))) for _ in range(4000)]
    markup_free_lines = [line for line in lines if all(map(is_markup_free_word, line.split()))]
    assert len(markup_free_lines) > 300
    changed_lines = [
        line
        for line in markup_free_lines
        if mask_line(line).replace(" ", "") != line.replace(" ", "")
    ]
    assert changed_lines == []
