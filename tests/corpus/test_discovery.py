"""Finding the catalogs for a language pair under a directory."""

from pathlib import Path

import pytest

from smtmwe import UserError
from smtmwe.corpus.sources import find_corpus_files

from .catalogs import format_catalog


@pytest.fixture
def catalog_directory(tmp_path):
    header_languages_by_path = {
        "a/es.po": "es",
        "a/de.po": "",
        "b/x.po": "fr",
        "b/fr/LC_MESSAGES/y.po": "",
        ".git/z.po": "es",
        "c.po": "",
    }
    for relative_path, header_language in header_languages_by_path.items():
        path = tmp_path / relative_path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(format_catalog(header_language, [("one", "uno")]))
    return tmp_path


def test_only_catalogs_for_language_pair_are_found(catalog_directory):
    actual = [file.name for (file,) in find_corpus_files([catalog_directory], "en", "es")]
    assert actual == [str(catalog_directory / "a/es.po"), str(catalog_directory / "c.po")]


def test_skipped_catalogs_are_logged(catalog_directory, caplog):
    find_corpus_files([catalog_directory], "en", "es")
    assert "using 2 files, and skipping 3" in caplog.text
    assert "catalogue for fr" in caplog.text


def test_directory_without_language_pair_is_rejected(catalog_directory):
    with pytest.raises(UserError, match="has no en-it"):
        find_corpus_files([catalog_directory / "b"], "en", "it")


def test_lc_messages_directory_may_be_given_as_relative_path(tmp_path, monkeypatch):
    (tmp_path / "es/LC_MESSAGES").mkdir(parents=True)
    (tmp_path / "es/LC_MESSAGES/a.po").write_text(format_catalog("", [("one", "uno")]))
    monkeypatch.chdir(tmp_path / "es")
    assert len(find_corpus_files([Path("LC_MESSAGES")], "en", "es")) == 1
