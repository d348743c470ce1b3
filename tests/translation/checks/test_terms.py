"""The term check, which compares whole lemmas."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.terms.glossary import Glossary
from smtmwe.terms.termbase import Term
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.quality_checks import check_translation
from smtmwe.translation.checks.terms import TermCheck


def list_term_issues(language, term, source, translation):
    checks = [TermCheck(Glossary([term], "en"))]
    language_pair = LanguagePair("en", language)
    issues = check_translation(Message(source), translation, language_pair, checks=checks)
    return [issue.detail for issue in issues]


@pytest.mark.parametrize(
    ("language", "term", "source", "translation"),
    [
        ("es", Term("enable", "activar"), "Enable sound", "Desactivar el sonido"),
        ("es", Term("install", "instalar"), "Install it", "Desinstalarlo"),
        ("es", Term("port", "puerto"), "The port", "El aeropuerto"),
        ("de", Term("enable", "aktivieren"), "Now enable sound", "Ton jetzt deaktivieren"),
        ("de", Term("visible", "sichtbar"), "Make layers visible", "Ebenen unsichtbar machen"),
        ("de", Term("card", "Karte"), "Insert the card", "Die Speicherkarte einlegen"),
        ("de", Term("card", "Karte"), "Insert card", "Speicherkarte einlegen"),
        ("de", Term("select", "auswählen"), "Select a colour", "Wählen Sie eine Farbe ab"),
        ("de", Term("report", "melden"), "Report now", "Melden Sie sich jetzt an"),
        ("de", Term("sign in", "anmelden"), "Sign in", "Melden Sie es an den Server"),
    ],
)
def test_other_lemma_that_contains_the_term_is_reported(language, term, source, translation):
    assert len(list_term_issues(language, term, source, translation)) == 1


@pytest.mark.parametrize(
    ("language", "term", "source", "translation"),
    [
        ("es", Term("enable", "activar"), "Enable sound", "Active el sonido"),
        ("es", Term("enable", "activar"), "To enable it", "Para activarlo"),
        ("de", Term("select", "auswählen"), "Select a colour.", "Wählen Sie eine Farbe aus."),
        ("de", Term("select", "auswählen"), "Select it, too", "Wählen Sie das, was fehlt, aus"),
        ("de", Term("select", "auswählen"), "To select it", "Um es auszuwählen"),
        ("de", Term("sign out", "sich abmelden"), "Sign out first", "Melde dich ab und warte"),
        ("nl", Term("save", "opslaan"), "Save the file", "Sla het bestand op"),
        ("de", Term("card", "Karte"), "Insert the memory card", "Speicherkarte einlegen"),
        ("de", Term("card", "Karte"), "Memory cards", "Speicherkarten"),
        ("de", Term("card", "Karte"), "The card number", "Die Kartennummer"),
        ("de", Term("card", "Karte"), "The backup storage card", "Die Reservespeicherkarte"),
        ("ar", Term("folder", "مجلد"), "Open the folder", "افتح المجلد"),
    ],
)
def test_form_of_the_whole_lemma_is_accepted(language, term, source, translation):
    assert list_term_issues(language, term, source, translation) == []


def test_forbidden_verb_is_found_with_its_particle_separated():
    term = Term("sign in", "einloggen", mode="forbid")
    actual = list_term_issues("de", term, "Sign in again", "Loggen Sie sich erneut ein")
    assert actual == ["einloggen is forbidden for Sign in"]
