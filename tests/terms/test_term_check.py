"""The terminology and consistency issues that `smtmwe check` reports."""

import re

import smtmwe

_HEADER = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'


def test_check_reports_missing_and_forbidden_terms(tmp_path):
    translations = {
        "_Folders": "_Directorios",
        "A folder": "Una carpeta",
        "Folder tree": "Árbol",
        "Page": "Hoja",
    }
    entries = (
        f'msgid "{source}"\nmsgstr "{target}"\n\n' for source, target in translations.items()
    )
    catalog_path = tmp_path / "a.po"
    catalog_path.write_text(_HEADER + "".join(entries), "utf-8")
    glossary_path = tmp_path / "a.csv"
    glossary_path.write_text(
        "folder,directorio\nfolder,carpeta,deprecated\nfolder tree,árbol\n", "utf-8"
    )
    actual = list(smtmwe.check(catalog_path, "en", "es", glossary=glossary_path).detail)
    expected = ["folder should be directorio", "carpeta is forbidden for folder"]
    assert actual == expected


def test_check_reports_inconsistent_term_with_counts_and_locations(shared_directory):
    issues = smtmwe.check(shared_directory / "data/catalogues/lv/memory", "en", "lv")
    (detail,) = issues.detail[(issues.fault == "inconsistent term") & (issues.source == "file")]
    assert detail.startswith("datne (")
    assert " | fails (" in detail
    assert re.search(r"fails \(\d\d: \S+\.mo\.gz:\d+", detail)


def test_inconsistent_source_is_reported_with_exit_status_zero(invoke_cli, tmp_path):
    entries = 'msgctxt "a"\nmsgid "_Open"\nmsgstr "_Abrir"\n\nmsgid "Open"\nmsgstr "Abierto"\n'
    catalog_path = tmp_path / "a.po"
    catalog_path.write_text(_HEADER + entries)
    _header, row = invoke_cli("check", catalog_path, "-s", "en", "-t", "es").splitlines()
    assert "\tinconsistent source\tAbrir (1: " in row
