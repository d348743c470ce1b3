"""The verdicts in result rows."""

import smtmwe
from smtmwe.evaluation.results import build_mwe_class_rows


def test_mwe_accuracy_has_no_verdict_with_too_few_expressions(tmp_path):
    (tmp_path / "reference").write_text("a red car")
    (tmp_path / "a").write_text("a blue bus")
    (tmp_path / "b").write_text("a red car")
    (tmp_path / "mwes.tsv").write_text("1\tcoche rojo\tred car\n")
    outputs = {"a": tmp_path / "a", "b": tmp_path / "b"}

    report = smtmwe.compare(outputs, tmp_path / "reference", mwe_test=tmp_path / "mwes.tsv")

    class_rows = build_mwe_class_rows(report.comparisons[0], seed=1)
    assert class_rows[1]["mwe_accuracy_verdict"] == "too few to say"
    assert "More MWEs are right" not in report.conclusion


def test_mwe_class_named_all_has_its_own_rows(tmp_path):
    (tmp_path / "reference").write_text("a red car\na hot dog")
    (tmp_path / "a").write_text("a red car\na sausage")
    (tmp_path / "mwes.tsv").write_text(
        "line\tsource\ttarget\tclass\n1\tcoche rojo\tred car\tall\n2\tperrito\thot dog\tfood\n"
    )
    outputs = {"a": tmp_path / "a"}

    report = smtmwe.compare(outputs, tmp_path / "reference", mwe_test=tmp_path / "mwes.tsv")

    rows = build_mwe_class_rows(report.comparisons[0], seed=1)
    actual = [(row["class"], row["count"], row["mwe_accuracy"]) for row in rows]
    assert actual == [("all", 2, 50), ('"all"', 1, 100), ("food", 1, 0)]
