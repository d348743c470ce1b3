"""The conventions that are inferred from all entries of a file, and entries for credits."""

import polib
import pytest

import smtmwe
from smtmwe.formats.conventions import build_line_messages, infer_conventions
from smtmwe.formats.gettext import fill_catalog, read_catalog_memory_entries, read_catalog_pairs
from smtmwe.storage.files import InputFile

from ..translation.stubs import create_pipeline
from .samples import translate_to_uppercase

CREDIT_KEYS = [
    {"msgid": "translator-credits"},
    {"msgid": "Your emails", "msgctxt": "EMAIL OF TRANSLATORS"},
    {"msgid": "_: NAME OF TRANSLATORS\nYour names"},
]


def write_catalog(path, entries):
    catalog = polib.POFile()
    catalog.metadata = {"Language": "es", "Content-Type": "text/plain; charset=UTF-8"}
    catalog.extend(polib.POEntry(**fields) for fields in entries)
    catalog.save(str(path))
    return path


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["%dfiles", "Delete @title", "%s"], "drupal"),
        (["%dfiles", "%d files", "%s of %s"], "printf"),
        (["%folder", "%d files", "%s of %s"], ""),
        (["%dfiles", "%d files"], ""),
        (["%1s", "%1 of %2"], "numbered"),
        (["''$1''", "{{PLURAL:$1|page|pages}}"], "mediawiki"),
    ],
)
def test_format_flag_of_a_line_follows_the_other_lines(lines, expected):
    assert build_line_messages(lines)[0].format_flag == expected


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["_Print", "Print _all"], "_"),
        (["E&xit", "Set the _id"], "&"),
        (["E&amp;xit", "Close"], "&"),
        (["Set the _id", "Close"], ""),
        (["The _Bool type", "a _b", "a _c", "a _d", "a _e"], ""),
        (["Print _all"], None),
    ],
)
def test_accelerator_markers_are_those_of_capitalized_words(sources, expected):
    assert infer_conventions(sources).accelerator_markers == expected


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        (["Don\\'t", "Can\\'t", "Open"], True),
        (["Don\\'t", "Open"], False),
        (["Don\\'t", "Can\\'t", "Won't"], False),
    ],
)
def test_quotes_are_escaped_if_the_file_consistently_does(sources, expected):
    assert infer_conventions(sources).escapes_quotes == expected


@pytest.mark.parametrize(
    ("other_source", "expected"), [("_Print", "_Abrir ahora"), ("Print", "Abrir _now")]
)
def test_translated_entries_decide_whether_an_empty_one_has_an_accelerator(
    tmp_path, other_source, expected
):
    entries = [{"msgid": other_source, "msgstr": "Imprimir"}, {"msgid": "Open _now"}]
    input_path = write_catalog(tmp_path / "in.po", entries)
    smtmwe.translate_file(create_pipeline(), input_path, tmp_path / "out.po")
    actual = polib.pofile(str(tmp_path / "out.po"))[1].msgstr
    assert actual == expected


def test_credit_entries_stay_empty(tmp_path):
    path = write_catalog(tmp_path / "in.po", [*CREDIT_KEYS, {"msgid": "Your names"}])
    content, results = fill_catalog(InputFile.from_path(path), "es", translate_to_uppercase)
    actual = [bool(entry.msgstr) for entry in polib.pofile(content.decode())]
    assert actual == [False, False, False, True]
    assert len(results) == 1


def test_credit_entries_are_not_learned(tmp_path):
    path = write_catalog(tmp_path / "in.po", [key | {"msgstr": "Ana Ruiz"} for key in CREDIT_KEYS])
    file = InputFile.from_path(path)
    assert list(read_catalog_memory_entries(file, "en", "es")) == []
    assert set(read_catalog_pairs(file, "en", "es")) == {"translators' credits"}
