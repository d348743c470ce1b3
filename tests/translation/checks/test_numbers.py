"""Comparing the quantities of a translation with those of its source."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.numbers import NumberCheck
from smtmwe.translation.checks.quality_checks import check_translation


def list_details(source, target, target_language, source_language="en"):
    language_pair = LanguagePair(source_language, target_language)
    issues = check_translation(Message(source), target, language_pair, checks=[NumberCheck()])
    return [issue.detail for issue in issues]


@pytest.mark.parametrize(
    ("language", "source", "target", "expected"),
    [
        ("de", "Cool to -18 °C", "Auf 18 °C kühlen", "lost -18 °C; added 18 °C"),
        ("de", "Offset 4", "Versatz -4", "lost 4; added -4"),
        ("de", "Balance: -$40", "Saldo: 40 $", "lost -$40; added 40 $"),
        ("fr", "It costs $49", "Il coûte 49 €", "lost $49; added 49 €"),
        ("de", "It costs £49", "Es kostet 49 Dollar", "lost £49; added 49 Dollar"),
        ("de", "It costs $49", "Es kostet 49.", "lost $49"),
        ("fr", "Up to 8 GB", "Jusqu'à 8 Mo", "lost 8 GB; added 8 Mo"),
        ("es", "Bake at 350 °F", "Hornee a 350 °C", "lost 350 °F; added 350 °C"),
        ("es", "Bake at 350°F", "Hornee a 350 ºC", "lost 350°F; added 350 ºC"),
        ("es", "Show in °F", "Mostrar en °C", "lost °F; added °C"),
        ("de", "Take 50 mg", "Nehmen Sie 50 g", "lost 50 mg; added 50 g"),
        ("de", "Up to 9 kV", "Bis 9 mV", "lost 9 kV; added 9 mV"),
        ("cs", "After 6 minutes", "Po 6 hodinách", "lost 6 minutes; added 6 hodinách"),
        ("ja", "Wait 6 minutes", "6時間待つ", "lost 6 minutes; added 6時間"),
        ("de", "%d minutes left", "Noch %d Stunden", "lost minutes; added Stunden"),
        ("de", "4 kg and 7 m", "7 kg und 4 m", "lost 4 kg 7 m; added 4 m 7 kg"),
        ("de", "3 billion users", "3 Billionen Nutzer", "lost 3 billion; added 3 Billionen"),
        ("de", "Wait 2.7 hours", "Warten Sie 7,2 Stunden", "lost 2.7"),
        ("de", "Take 5 drops", "Nehmen Sie 0,5 Tropfen", "lost 5"),
        ("de", "Up to 1,000 rows", "Bis zu 1 Zeile", "lost 1,000"),
        ("de", "Factor 0.5", "Faktor 5", "lost 0.5"),
        ("de", "Version 1.2.3", "Version 3.2.1", "lost 1.2.3"),
        ("de", "Closes at 6 pm", "Schließt um 6 Uhr", "lost 6 pm"),
        ("de", "Closes at 6 am", "Schließt um 18 Uhr", "lost 6 am"),
        ("de", "Pick 3 cards", "Wählen Sie vier Karten", "lost 3"),
        ("de", "Profile 1", "Einstellungen", "lost 1"),
    ],
)
def test_changed_quantity_is_reported(language, source, target, expected):
    assert list_details(source, target, language) == [expected]


@pytest.mark.parametrize(
    ("language", "source", "target"),
    [
        ("de", "Closes at 6 pm", "Schließt um 18 Uhr"),
        ("de", "Closes at 6 p.m. today", "Schließt heute um 18.00 Uhr"),
        ("de", "Closes at 6:00 PM", "Schließt um 6 Uhr abends"),
        ("de", "Closes at 6 pm", "Schließt um 6 pm"),
        ("de", "Closes at 12 am", "Schließt um 0 Uhr"),
        ("fr", "Closes at 6:45 pm", "Ferme à 18 h 45"),
        ("es", "Closes at 6 pm", "Cierra a las seis de la tarde"),
        ("ja", "Closes at 6 pm", "午後6時に閉店"),
        ("de", "At 10:30", "Um 10.30 Uhr"),
        ("de", "Pick 3 cards", "Wählen Sie drei Karten"),
        ("de", "The 2nd row", "In der zweiten Zeile"),
        ("cs", "The 2nd row", "Druhý řádek"),
        ("cs", "In 2 columns", "Ve dvou sloupcích"),
        ("ru", "With 2 keys", "С двумя ключами"),
        ("fi", "Pick 12 cards", "Valitse kaksitoista korttia"),
        ("zh", "Pick 3 cards", "选择三张卡"),
        ("ar", "Pick 35 cards", "اختر ٣٥ بطاقة"),
        ("de", "It weighs 3,400.25 kg", "Es wiegt 3.400,25 kg"),
        ("de", "Scale by .5", "Um 0,50 skalieren"),
        ("es-MX", "It weighs 3,400 kg", "Pesa 3,400 kg"),
        ("fr", "Up to 8 GiB", "Jusqu'à 8 Gio"),
        ("ru", "Up to 8 GB", "До 8 ГБ"),
        ("de", "Over 512K", "Über 512 KB"),
        ("de", "Move 2 m in one step", "In einem Schritt 2 m bewegen"),
        ("de", "Up to 99. A low value is fast.", "Bis 99. Tage dauert es nie."),
        ("cs", "Every 5 sec", "Každých 5 sek"),
        ("de", "100 Mbps", "100 Mbit/s"),
        ("de", "It costs $49", "Es kostet 49 US-Dollar"),
        ("tr", "Zoom to 50%", "%50 yakınlaştır"),
        ("es", "3 billion users", "3.000 millones de usuarios"),
        ("ja", "20,000 users", "2万人"),
        ("de", "Cool to -18 °C", "Auf minus 18 Grad kühlen"),
        ("de", "Pages 3-9", "Seiten 3 bis 9"),
        ("de", "Bake at 350 °F", "Bei 175 °C backen"),
        ("de", "Within 48 hours", "Innerhalb von 2 Tagen"),
        ("de", "Due 12/31/2026", "Fällig am 31.12.2026"),
        ("de", "Needs Python 3.100", "Benötigt Python 3.100"),
        ("de", "In the 1980s", "In den 1980er Jahren"),
        ("de", "Area in m2", "Fläche in m²"),
        ("de", "Exact match", "100%-Treffer"),
        ("tlh", "3,400.5 kg", "3.400,5 kg"),
    ],
)
def test_same_value_is_accepted(language, source, target):
    assert list_details(source, target, language) == []


def test_source_is_read_in_its_own_notation():
    assert list_details("1.250 kg um 18 Uhr", "1,250 kg at 6 pm", "en", "de") == []


@pytest.mark.parametrize(("source_language", "target_language"), [("en", "de"), ("de", "en")])
def test_copied_measure_that_reads_as_another_value_is_reported(source_language, target_language):
    actual = list_details("3,400 kg", "3,400 kg", target_language, source_language)
    assert actual == ["3,400 has another value in the notation of the target language"]


def test_very_long_number_is_compared():
    assert list_details("9" * 9000, "9" * 9000, "de") == []
