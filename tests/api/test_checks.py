"""The options and output formats of `smtmwe check` and `smtmwe.check`."""

import io

import openpyxl
import pytest
from click.testing import CliRunner

import smtmwe
from smtmwe.api.checks import check_translation_files
from smtmwe.cli.main import main

_HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
_ENTRIES = r"""
msgid "Copy %s\tto\nthe disk"
msgstr "Copiar\ta\nel disco"

msgid "=SUM of %d"
msgstr "=SUMA(A1)"

msgid "A <b>new</b> page"
msgstr "#N/A"

msgid "Quit"
msgstr "Salir"

msgctxt "menu"
msgid "Quit"
msgstr "Cerrar"
"""


@pytest.fixture
def catalog_path(tmp_path):
    path = tmp_path / "a.po"
    path.write_text(_HEADER + _ENTRIES)
    return path


def run_check(path, *options):
    return CliRunner().invoke(main, ["check", str(path), "-s", "en", "-t", "es", *options])


def test_each_row_is_one_line(catalog_path):
    rows = [line.split("\t") for line in run_check(catalog_path).stdout.splitlines()]
    assert [len(row) for row in rows] == [6] * 5
    assert rows[1][4:] == [r"Copy %s\tto\nthe disk", r"Copiar\ta\nel disco"]


def test_summary_counts_rows_by_kind(catalog_path):
    assert run_check(catalog_path).stderr.splitlines() == [
        "Translations checked: 5. Issues: 4.",
        "      2  placeholder",
        "      1  tag",
        "      1  inconsistent source",
    ]
    expected = {"placeholder": 2, "tag": 1, "inconsistent source": 1}
    assert smtmwe.check(catalog_path, "en", "es").attrs["summary"] == expected


@pytest.mark.parametrize(
    ("values", "expected_kinds", "expected_status"),
    [
        (["tag"], ["tag"], 1),
        (["number,tag", "inconsistent source"], ["tag", "inconsistent source"], 1),
        (["inconsistent-source"], ["inconsistent source"], 0),
        (["number"], [], 0),
    ],
)
def test_only_selects_rows_and_exit_status(catalog_path, values, expected_kinds, expected_status):
    result = run_check(catalog_path, *(f"--only={value}" for value in values))
    assert [line.split("\t")[2] for line in result.stdout.splitlines()[1:]] == expected_kinds
    assert result.exit_code == expected_status
    assert list(smtmwe.check(catalog_path, "en", "es", only=values).fault) == expected_kinds


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"only": "tags"}, "cannot be 'tags'. Choose from: .*placeholder"),
        ({"only": "term"}, "needs a glossary"),
        ({"only": "tag", "glossary": "terms.tsv"}, "has no effect"),
        ({"only": "inconsistent term", "consistency": False}, "--no-consistency"),
        ({"out": "issues.pdf"}, "Name a new .tsv or .xlsx file"),
    ],
)
def test_option_that_cannot_take_effect_is_rejected(catalog_path, options, expected_message):
    with pytest.raises(smtmwe.UserError, match=expected_message):
        smtmwe.check(catalog_path, "en", "es", **options)


def test_workbook_stores_texts_verbatim_and_never_as_formulas(catalog_path, tmp_path):
    smtmwe.check(catalog_path, "en", "es", out=tmp_path / "issues.xlsx")
    command_output = io.BytesIO(run_check(catalog_path, "--format", "xlsx").stdout_bytes)
    for workbook_file in (tmp_path / "issues.xlsx", command_output):
        cells = openpyxl.load_workbook(workbook_file).active["F"]
        actual = [cell.value for cell in cells[:4]]
        assert actual == ["target", "Copiar\ta\nel disco", "=SUMA(A1)", "#N/A"]
        assert {cell.data_type for cell in cells} == {"s"}


def test_catalog_with_only_fuzzy_entries_is_found_in_a_directory(tmp_path):
    (tmp_path / "a.po").write_text(
        _HEADER + '#, fuzzy\nmsgid "Print %d pages"\nmsgstr "Imprimir"\n'
    )
    assert list(smtmwe.check(tmp_path, "en", "es").detail) == ["lost %d"]


def test_error_of_the_whole_catalog_is_reported(tmp_path):
    path = tmp_path / "a.po"
    path.write_text(_HEADER + 'msgid "Quit"\nmsgstr "Salir"\n\n' * 2)
    assert list(smtmwe.check(path, "en", "es").fault) == ["catalogue"]
    assert smtmwe.check(path, "en", "es", only="tag").empty


def test_catalog_is_checked_under_any_suffix(tmp_path):
    (tmp_path / "a.txt").write_text(_HEADER + _ENTRIES)
    assert list(smtmwe.check(tmp_path / "a.txt", "en", "es", only="tag").fault) == ["tag"]


@pytest.mark.parametrize(
    ("file_name", "language", "expected_count"),
    [
        ("check-misses.po", "de", 9),
        ("java-check.po", "fr", 3),
        ("unpaired.po", "es", 1),
        ("check-alarms.po", "de", 0),
    ],
)
def test_every_faulty_sample_entry_is_flagged_and_no_correct_one(
    shared_directory, file_name, language, expected_count
):
    issues = smtmwe.check(shared_directory / "cases/checks" / file_name, "en", language)
    assert issues.line.nunique() == expected_count


@pytest.mark.parametrize("language", ["de", "cs", "lv"])
def test_under_one_percent_of_human_translations_are_flagged(shared_directory, language):
    directory = shared_directory / "data/catalogues" / language / "new"
    report = check_translation_files(directory, "en", language, consistency=False)
    assert len(report.rows) < 0.01 * report.checked_count
