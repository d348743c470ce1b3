"""Reading CoNLL-U treebanks."""

import pytest

import smtmwe
from smtmwe.tagging.conllu import read_conllu


@pytest.fixture
def treebank_file(create_input_file, format_conllu):
    """Two sentences, with a comment, a multiword token and an empty node."""
    rows = [
        "1 Vino venir VERB",
        "2-3 del _ _",
        "2 de de ADP",
        "3 el el DET",
        "3.1 x x X",
        "",
        "1 Sí sí INTJ",
    ]
    return create_input_file("a.conllu", "# text = Vino del\n" + format_conllu(rows))


def test_contraction_is_split_into_words_by_default(treebank_file):
    actual = read_conllu(treebank_file).surface.lines()
    assert actual == ["Vino de el", "Sí"]


def test_keep_contractions_gives_tokens_of_raw_text(treebank_file):
    actual = read_conllu(treebank_file, keep_contractions=True).surface.lines()
    assert actual == ["Vino del", "Sí"]


def test_space_separated_fields_are_rejected_with_line_number(create_input_file):
    with pytest.raises(smtmwe.UserError, match="a.conllu, line 2"):
        read_conllu(create_input_file("a.conllu", "# one\n1 spaces not tabs\n"))
