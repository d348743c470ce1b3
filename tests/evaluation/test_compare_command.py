"""The `compare` command."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("evaluation_files")

COMPARE_ARGUMENTS = ("compare", "--reference", "reference.es")


def test_comma_separated_files_are_runs_of_one_system(invoke_cli):
    results = json.loads(invoke_cli(*COMPARE_ARGUMENTS, "x=a,b", "y=a,b", "--json"))
    second_system = results["systems"][1]
    assert [run["translation"] for run in second_system["runs"]] == ["a", "b"]
    assert second_system["p_value"] == 1


@pytest.mark.parametrize(
    ("table_format", "system_name", "expected"),
    [("latex", "a_1", r"a\_1"), ("markdown", "a|1", r"a\|1")],
)
def test_system_names_are_escaped_for_table_format(invoke_cli, table_format, system_name, expected):
    actual = invoke_cli(*COMPARE_ARGUMENTS, f"{system_name}=a", "--format", table_format)
    assert expected in actual


def test_output_with_wrong_line_count_is_rejected(invoke_cli):
    error_message = invoke_cli(*COMPARE_ARGUMENTS, "a", "mwes.tsv", status=2)
    assert "mwes.tsv has 5 lines but reference.es has 4" in error_message
