"""Tests of the pattern sets that are distributed with the package."""

import pytest

import smtmwe
from smtmwe.mwe.patterns.builtin_patterns import load_pattern_file
from smtmwe.mwe.patterns.syntax import read_patterns

from .matching import create_tagged_corpus, find_matched_indices


@pytest.mark.parametrize(
    ("set_name", "treebank_name", "expected_lemmas"),
    [
        ("en", "en_ewt-test", {"customer service", "take care", "pick up", "United State"}),
        ("en-penn", "en_ewt-test", {"customer service", "take care", "pick up"}),
        ("upos", "en_ewt-test", {"customer service", "pick up"}),
        ("es", "es_gsd-dev", {"llevar a cabo", "tener lugar", "punto de vista"}),
        ("gl", "gl_treegal-train", {"ter en conta", "medio de comunicación"}),
        ("lv", "lv_lvtb-test", {"ņemt vērā", "Eiropa savienība", "pieņemt lēmums"}),
    ],
)
def test_builtin_set_matches_known_expressions(
    shared_directory, set_name, treebank_name, expected_lemmas
):
    frame = smtmwe.extract(shared_directory / f"data/treebanks/{treebank_name}.conllu.gz", set_name)
    assert expected_lemmas <= set(frame.lemmas)


def test_latvian_adjective_must_agree_in_gender_number_and_case():
    corpus = create_tagged_corpus(
        "affsnyp ncfsn4", "afmsnyp ncfsn4", "affpnyp ncfsn4", "affsayp ncfsn4"
    )
    assert find_matched_indices(corpus, read_patterns(load_pattern_file("lv"))) == {(0, 1)}
