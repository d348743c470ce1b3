"""The checks of tags."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.checks.quality_checks import check_translation

from ..stubs import ENGLISH_SPANISH


def list_issues(source, target):
    return list(map(str, check_translation(Message(source), target, ENGLISH_SPANISH)))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("a b c", "<u>a</u> <b>b</b> <i>c</i>", "added <u>… <b>… <i>…"),
        ("Open [b]it[/b]", "Abrir [b][/b] eso", "lost [b]…"),
        ("Open ![it](a)", "Abrir [eso](a)", "lost ![…](a); added […](a)"),
        ("Open [it](page)", "Abrir [eso](página)", "lost […](page); added […](página)"),
        ("Open<br/>it", "Abrir eso", "lost <br/>"),
        ("Open [X5X] now", "Abrir ahora", "lost [X5X]"),
        ("Open [X5X]it[X9X]", "Abrir [X5X][X9X] eso", "[X5X][X9X] encloses no text"),
        ("[X0X]Open[X7X]", "[X7X]Abrir[X0X]", "the order [X0X] [X7X] has changed to [X7X] [X0X]"),
    ],
)
def test_damaged_tag_is_reported(source, target, expected):
    assert f"tag: {expected}" in list_issues(source, target)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("Open __the file__ now", "Abrir __el archivo__ ahora"),
        ('Open [it](a "Page")', 'Abrir [eso](a "Página")'),
        ('<a HREF="a">Open</a><br>it', '<a href="a">Abrir</a><br />eso'),
        ("Open<br/>it", "Abrir<br>eso"),
        ("Wide (5″)", 'Ancho (5")'),
        ("St&amp;art", "&amp;Iniciar"),
        ("Open &quot;it&quot; &amp; more", "Abrir «eso» y más"),
    ],
)
def test_correct_translation_has_no_issue(source, target):
    assert list_issues(source, target) == []


def test_identifier_inside_emphasis_is_still_a_code():
    assert list_issues("Open **my_file now**", "Abrir **archivo ya**") == ["code: lost my_file"]
