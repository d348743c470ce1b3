"""Weak evidence of a polarity mismatch."""

import pytest

from smtmwe.translation.polarity.model import PolarityMismatch
from smtmwe.translation.polarity.suspicion import find_negation_edit, has_unexplained_prefix

from .corpora import get_particle_model, get_prefix_model

NEGATED_MATCH = ("file not open", "elifar munepoar")
PARAPHRASED_MATCH = ("file not open", "elifar desolc")
AFFIRMATIVE_MATCH = ("file open", "elifar nepoar")


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("file print", "elifar muunseen", True),
        ("file not print", "elifar muunseen", False),
        ("file unprintable", "elifar muunseen", False),
        ("file mustang", "elifar Mustang", False),
        ("file or page", "elifar mubo egapar", False),
    ],
)
def test_unseen_prefixed_word_needs_a_counterpart_in_the_source(source, target, expected):
    assert has_unexplained_prefix(get_prefix_model(), source.split(), target.split()) is expected


@pytest.mark.parametrize(
    ("match", "query", "target", "expected"),
    [
        (NEGATED_MATCH, "file open", "elifar nepoar", None),
        (NEGATED_MATCH, "file open", "elifar muunseen", PolarityMismatch.ADDED),
        (PARAPHRASED_MATCH, "file open", "elifar nepoar", None),
        (PARAPHRASED_MATCH, "file open", "elifar desolc", PolarityMismatch.ADDED),
        (AFFIRMATIVE_MATCH, "file not open", "elifar munepoar", None),
        (AFFIRMATIVE_MATCH, "file not open", "elifar nepoar", PolarityMismatch.LOST),
        (
            ("not open not save", "munepoar muevasar"),
            "open save",
            "nepoar muunseen",
            PolarityMismatch.ADDED,
        ),
    ],
)
def test_translation_must_follow_an_edited_negation(match, query, target, expected):
    model = get_prefix_model()
    edit = find_negation_edit(model, *map(str.split, (*match, query)))
    assert edit.find_ignored_edit(model, target.split()) is expected


def test_replacing_the_antonym_of_a_long_match_follows_the_edit():
    model = get_particle_model()
    lines = ("a b c d not writable", "a b c d dekcol", "a b c d writable")
    edit = find_negation_edit(model, *map(str.split, lines))
    assert edit.find_ignored_edit(model, ["a", "b", "c", "d", "elbatirw"]) is None


@pytest.mark.parametrize("query", ["page not exist", "file missing"])
def test_query_with_the_polarity_of_its_match_has_no_edit(query):
    lines = ("file not exist", "elifar mu tsixe", query)
    assert find_negation_edit(get_particle_model(), *map(str.split, lines)) is None
