"""Tests of writing a dictionary, and of reading it or a user's list as terms."""

import pytest

import smtmwe
from smtmwe.experiment.steps.dictionary_export import DictionaryRow, format_dictionary_rows
from smtmwe.terms.loaders import read_terms
from smtmwe.terms.termbase import Term

TERMS_WITH_SPECIAL_CHARACTERS = [
    Term("a ||| b", 'x "y" <&>', 0.75),
    Term("=1+1", "'-x", 1.0),
    Term("ā, b", "c; d", 0.5),
]


@pytest.mark.parametrize(
    ("output_format", "file_name"), [("tsv", "a.tsv"), ("moses", "a.txt"), ("tbx", "a.tbx")]
)
def test_special_characters_survive_a_round_trip(create_input_file, output_format, file_name):
    expected = TERMS_WITH_SPECIAL_CHARACTERS
    rows = [DictionaryRow(term.source, term.target, term.score, 1) for term in expected]
    file = create_input_file(file_name, format_dictionary_rows(rows, output_format, "en", "es"))
    assert read_terms(file, "en", "es") == expected


def test_csv_may_have_a_bom_a_title_empty_rows_and_decimal_commas(create_input_file):
    content = "\ufeffMy terms;;\r\n\r\nhot dog;perrito;0,8\r\n;;\r\nPlone;;Do not translate\r\n"
    expected = [Term("hot dog", "perrito", 0.8), Term("Plone", "", mode="keep")]
    assert read_terms(create_input_file("a.csv", content), "en", "es") == expected


def test_score_out_of_range_is_reported_with_its_line(create_input_file):
    with pytest.raises(smtmwe.UserError, match="line 2.*neither a score"):
        read_terms(create_input_file("a.tsv", "a\tb\nc\td\t7\n"), "en", "es")
