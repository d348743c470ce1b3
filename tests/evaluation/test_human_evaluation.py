"""Writing the labelling sheet, and summarising a completed one."""

import csv
import io

import pytest

import smtmwe

COMPARE_ARGUMENTS = ("compare", "--reference", "reference.es", "--mwe-test", "mwes.tsv", "a", "b")


@pytest.fixture
def sheet_rows(evaluation_files, invoke_cli):
    """The rows of an unlabelled sheet, header first. The last two columns are label and error."""
    sheet = invoke_cli(*COMPARE_ARGUMENTS, "--table", "sheet")
    return list(csv.reader(io.StringIO(sheet)))


def test_sheet_escapes_spreadsheet_formulas(sheet_rows):
    assert "'=1+1" in sheet_rows[-1]
    assert not any(cell.startswith("=") for row in sheet_rows for cell in row)


def test_labels_are_summarized_from_semicolon_separated_sheet(sheet_rows, invoke_cli, tmp_path):
    sheet_rows[1][-2:] = ["Incorrect", "literal"]
    sheet_rows[2][-2:] = ["correct", ""]
    sheet_rows[3][-2:] = ["Variant", ""]
    with (tmp_path / "sheet.csv").open("w", newline="", encoding="utf-8-sig") as sheet_file:
        csv.writer(sheet_file, delimiter=";").writerows(sheet_rows)

    summary = smtmwe.read_labels("sheet.csv").set_index(["system", "class"])

    expected = {"labelled": 2, "acceptable %": 50, "literal % of errors": 100}
    actual = summary.loc["a", "all"][list(expected)].to_dict()
    assert actual == expected
    assert "100.00" in invoke_cli(*COMPARE_ARGUMENTS, "--labels", "sheet.csv")
