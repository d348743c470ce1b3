"""MWE accuracy, and the MWE score that gives partial credit."""

import pytest

import smtmwe


def test_mwe_score_gives_partial_credit_by_edit_distance(comparison_report):
    # The edit distance is 4 from estiró to pateó, 0 for la, and 1 from pata to lata.
    expected = 100 * (1 - (4 / 6 + 0 + 1 / 4) / 3)
    actual = smtmwe.table(comparison_report, "score-mwe").set_index("group").loc["idiom", "a"]
    assert actual == pytest.approx(expected)


def test_mwe_accuracy_requires_the_reference_words_and_ignores_case(comparison_report):
    accuracy_table = smtmwe.table(comparison_report, "mwe-accuracy").set_index("group")
    assert accuracy_table.loc["idiom", ["a", "b"]].tolist() == [0, 100]
    assert comparison_report.frame().mwe_accuracy.tolist() == [75, 75, 75]
