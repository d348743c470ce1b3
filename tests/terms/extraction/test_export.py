"""Exporting extracted terms, and reading the exported files as glossaries."""

import io
from functools import cache

import openpyxl
import pytest
from click.testing import CliRunner
from lxml import etree

from smtmwe.cli.main import main
from smtmwe.terms.loaders import read_terms


@pytest.fixture(scope="module")
def export_terms(demo_memory_path):
    """Return a function that gives the bytes of the top 40 terms, and runs once per format."""

    @cache
    def run_terms_command(file_format):
        arguments = ["terms", "--train", str(demo_memory_path), "-s", "en", "-t", "es"]
        arguments += ["--top", "40", "--format", file_format]
        return CliRunner().invoke(main, arguments, catch_exceptions=False).stdout_bytes

    return run_terms_command


@pytest.mark.parametrize("file_format", ["tsv", "xlsx", "tbx"])
def test_exported_file_is_readable_as_glossary(export_terms, create_input_file, file_format):
    file = create_input_file(f"a.{file_format}", export_terms(file_format))
    actual = [(term.source, term.target, term.score) for term in read_terms(file, "en", "es")]
    assert len(actual) == 40
    assert ("folder", "carpeta", 1.0) in actual


def test_tbx_export_declares_tbx_basic_dialect(export_terms):
    actual = etree.fromstring(export_terms("tbx")).get("type")
    assert actual == "TBX-Basic"


def test_status_column_of_workbook_rejects_and_forbids_terms(export_terms, create_input_file):
    exported_bytes = export_terms("xlsx")
    exported_terms = read_terms(create_input_file("a.xlsx", exported_bytes), "en", "es")
    workbook = openpyxl.load_workbook(io.BytesIO(exported_bytes))
    workbook.active["C2"] = "rejected"
    workbook.active["C3"] = "forbidden"
    edited_file = io.BytesIO()
    workbook.save(edited_file)

    actual = read_terms(create_input_file("a.xlsx", edited_file.getvalue()), "en", "es")
    expected = [exported_terms[1]._replace(mode="forbid"), *exported_terms[2:]]
    assert actual == expected
