"""Tests that the checks accept what a translator may intend, and still reject similar faults."""

import pytest

from smtmwe.formats.conventions import apply_conventions, infer_conventions
from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.quality_checks import check_translation
from smtmwe.translation.masking.accelerators import extract_accelerator

MENU_CONVENTIONS = infer_conventions(["_Open", "_Close"])


def list_issues(source, target, language_code="de"):
    message = apply_conventions(Message(source), MENU_CONVENTIONS)
    issues = check_translation(message, target, LanguagePair("en", language_code))
    return [f"{issue.kind} {issue.severity}" for issue in issues]


@pytest.mark.parametrize(
    ("source", "target", "language_code"),
    [
        ("Hide t_askpane", "_Aufgabenbereich ausblenden", "de"),
        ("Edit XM_LS source", "Que_lle in XMLS bearbeiten", "de"),
        ("Size (inner/_outer):", "_Größe (innen/außen):", "de"),
        ("Donate $3 US", "3 US$ spenden", "de"),
        ("speed|Up: %s", "Hoch: %s", "de"),
        ("%s“%s” is locked", "%s»%s« ist gesperrt", "de"),
        ("Start with <?xml version=...?>", "Mit <?xml version=…?> beginnen", "de"),
        ("2-color print", "Dvoubarevný tisk", "cs"),
        ("1-page report", "Jednostránková zpráva", "cs"),
        ("3rd party cookies", "Drittanbietercookies", "de"),
    ],
)
def test_correct_translation_has_no_issue(source, target, language_code):
    assert list_issues(source, target, language_code) == []


@pytest.mark.parametrize(
    ("source", "target", "kind"),
    [
        ("See https://a.org/en/help", "Siehe https://a.org/de/hilfe", "code"),
        ("Such as jane@example.com", "Etwa erika@beispiel.de", "code"),
        ("Saved in ~/Music", "Unter ~/Musik gespeichert", "code"),
        ("/Minimum/Largest Value/Total", "/Minimum/Größter Wert/Summe", "code"),
        ("Select Edit|Copy", "Bearbeiten → Kopieren wählen", "code"),
        ("Stopped, exit_code: %d", "Beendet, Rückgabewert: %d", "code"),
        ('<a href="https://a.org/en">Help</a>', '<a href="https://a.org/de">Hilfe</a>', "tag"),
        ("Last Tue", "Letzter %a", "placeholder"),
        ("Draw a 3D box", "Einen Quader zeichnen", "number"),
        ("The base-2 logarithm", "Der binäre Logarithmus", "number"),
    ],
)
def test_localized_code_is_a_warning(source, target, kind):
    assert list_issues(source, target) == [f"{kind} warning"]


@pytest.mark.parametrize(
    ("source", "target", "kind"),
    [
        ("Set page_size first", "Zuerst seiten_groesse setzen", "code"),
        ("Unknown key _name", "Unbekannter Schlüssel _Bezeichnung", "code"),
        ("See https://a.org/en/help", "Siehe die Hilfe", "code"),
        ("Saved in /usr/share/music", "Unter /usr/teilen/musik gespeichert", "code"),
        ("See https://a.org/%s/help", "Siehe https://a.org/de/hilfe", "code"),
        ("Run it with /Quiet", "Mit /Leise starten", "code"),
        ("Answer yes|no", "Antwort ja nein", "code"),
        ('<a href="https://a.org/%s">Help</a>', '<a href="https://a.org/">Hilfe</a>', "tag"),
        ("Donate $3 US", "4 US$ spenden", "placeholder"),
        ("Donate $3", "3 US$ spenden", "placeholder"),
        ("Last week", "Letzter %a", "placeholder"),
        ("Draw a 3D box", "Einen 2D-Kasten zeichnen", "number"),
        ("Draw 5 3D boxes", "Quader zeichnen", "number"),
        ("1 setting", "Einstellungen", "number"),
        ("2nd party cookies", "Drittanbietercookies", "number"),
    ],
)
def test_similar_fault_is_an_error(source, target, kind):
    assert f"{kind} error" in list_issues(source, target)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("A_utoSave now", "AutoSave now"),
        ("Linear (d_ecreasing)", "Linear (decreasing)"),
        ("Call Py_DecRef", "Call Py_DecRef"),
        ("Call open(file_name)", "Call open(file_name)"),
        ("Input (file_name)", "Input (file_name)"),
    ],
)
def test_accelerator_is_distinguished_from_identifier_in_file_with_markers(source, expected):
    assert extract_accelerator(source, "en", "_")[0] == expected
