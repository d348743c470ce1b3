"""The BLEU-std tables and the table of gross failures."""

import numpy as np
import pytest
import sacrebleu

import smtmwe


def test_deviation_table_ranks_sentences_by_standard_deviation_of_sentence_bleu(
    comparison_report, evaluation_files
):
    reference = evaluation_files["reference.es"][1]
    second_line_scores = [
        sacrebleu.sentence_bleu(evaluation_files[file_name][1], [reference]).score
        for file_name in ("a", "b", "a")
    ]
    table = smtmwe.table(comparison_report, "deviations")
    assert table.line.tolist() == [2, 1]
    assert table.deviation[0] == pytest.approx(np.std(second_line_scores, ddof=1))
    assert table["highest BLEU"].tolist() == ["a, c", "b"]


def test_deviation_table_is_empty_for_identical_systems(comparison_report):
    assert smtmwe.table(comparison_report, "deviations", systems=["a", "c"]).empty


def test_identical_outputs_table_counts_matches_between_systems_and_reference(comparison_report):
    actual = smtmwe.table(comparison_report, "identical")["count"].tolist()
    assert actual == [4, 2, 2, 3, 3, 2, 3]


def test_failure_table_counts_repetitions_and_length_outliers(comparison_report):
    actual = smtmwe.table(comparison_report, "failures").loc[1].tolist()
    assert actual == ["b", 1, 1, 0]
