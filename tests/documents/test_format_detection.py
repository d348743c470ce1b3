"""Recognizing structured files by their content."""

import gzip

import pytest

from smtmwe import UserError
from smtmwe.documents.file_translation import translate_document
from smtmwe.documents.format_detection import require_plain_text
from smtmwe.storage.files import InputFile

from ..translation.stubs import create_pipeline

_XLIFF = (
    '<?xml version="1.0"?>\n<!-- Export -->\n<xliff version="1.2"><file source-language="en" '
    'target-language="es"><body><trans-unit id="1"><source>open</source></trans-unit></body></file>'
    "</xliff>"
)


@pytest.mark.parametrize(
    ("content", "format_name"),
    [
        ('{\n  "@@locale": "en",\n  "quit": "Quit"\n}\n', "JSON"),
        ('\ufeff// Labels\n{"quit": "Quit"}', "JSON"),
        ('["Quit", "Print"]', "JSON"),
        ('[{"id": 1, "text": "Quit"}]', "JSON"),
        ("{\n  quit: 'Quit',\n}", "JSON"),
        ('# Labels\n[menu.file]\nquit = "Quit"\nhelp = """\nRead the manual.\n"""\n', "TOML"),
        ("[Desktop Entry]\r\nName=Viewer\r\nName[es]=Visor\r\n", "INI"),
        ("-brand = Viewer\nquit = Quit { -brand }\n    .accesskey = Q\n", "Fluent"),
        ("menu.quit=Quit the \\\nprogram\n", "keys and values"),
        ('/* Menu */\n"Quit now" = "Quit now";\n', "string table"),
        ("en:\n  quit: Quit\n", "YAML"),
        ("quit: Quit\nprint_page: Print the page\n", "YAML"),
        ('<?xml version="1.0"?><labels/>', "XML"),
        ('<labels>\n  <label id="quit">Quit</label>\n</labels>\n', "XML"),
        ('<resources><string name="quit">Quit</string></resources>', "XML"),
        ("<!DOCTYPE html>\n<title>Help</title>", "HTML"),
        ("1\n00:00:05,000 --> 00:00:06,200\nRun!\n", "subtitle"),
        ("WEBVTT\n\n00:05.000 --> 00:06.200\nRun!\n", "subtitle"),
        ("<?php\nreturn ['quit' => 'Quit'];\n", "source code"),
        ("export default {\n  quit: 'Quit',\n};\n", "source code"),
        ("Install it:\n\n```sh\nmake\n```\n", "Markdown"),
        ("Usage\n=====\n\n.. code-block:: sh\n\n   make\n", "reStructuredText"),
        ("\\documentclass{article}\n", "LaTeX"),
        ("PK\x03\x04\x14\x00", "archive"),
    ],
)
def test_structured_content_is_rejected_under_any_suffix(content, format_name):
    with pytest.raises(UserError, match=f"Cannot read a.txt as plain text: it is .*{format_name}"):
        require_plain_text(InputFile("a.txt", content.encode()))


@pytest.mark.parametrize(
    "content",
    [
        "",
        "Quit the program.\nPrint the page.\n",
        "{count, plural, one {# page} other {# pages}}\n{user} has left.\n",
        "<b>Warning</b>: the disk is full.\n<p>Delete a file.</p>\n",
        "[Music]\nAnna: Who is there?\nBen: Only me.\n",
        "error: no such file\nwarning: the disk is full\n",
        '"Run", he said.\n[1] See page 3.\n',
        "   Terms of use\n   These apply to the\n   following: all copies, and\n   also: parts.\n",
        "E = mc2\n",
        "width=80 sets the width.\nThe default is 72.\nIt cannot be negative.\n",
        "# of pages\n- first item\n- second item\n",
    ],
)
def test_plain_text_with_codes_or_punctuation_is_accepted(content):
    require_plain_text(InputFile("a.txt", content.encode()))


def test_compressed_content_is_recognized():
    with pytest.raises(UserError, match="JSON"):
        require_plain_text(InputFile("a.arb.gz", gzip.compress(b'{"quit": "Quit"}')))


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("a.mqxliff", _XLIFF, ">abrir</target>"),
        ("a.txlf", _XLIFF, ">abrir</target>"),
        ("a.po.in", '# Menu\nmsgid "open"\nmsgstr ""\n', 'msgid "open"\nmsgstr "abrir"'),
    ],
)
def test_xliff_and_po_are_filled_under_any_suffix(tmp_path, file_name, content, expected):
    (tmp_path / file_name).write_text(content)
    translate_document(create_pipeline(), tmp_path / file_name, tmp_path / "output")
    assert expected in (tmp_path / "output").read_text()
