"""Writing numbers in the target's notation."""

import pytest

from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.quantities.notation import (
    NumberNotation,
    infer_number_notation,
    localize_quantities,
)

ENGLISH_GERMAN = LanguagePair("en", "de")


def localize_copy(text, target_language="de", notation=None):
    language_pair = LanguagePair("en", target_language)
    return localize_quantities(text, text, "", language_pair, notation or NumberNotation())


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        ("de", "Load 3,400 kg at 2.375 Nm", "Load 3.400 kg at 2,375 Nm"),
        ("de", "Pay $12,345.60", "Pay 12.345,60\xa0$"),
        ("cs", "Pay $1,299 or $49", "Pay 1\xa0299\xa0$ or $49"),
        ("de", "Pay $2.5 million now", "Pay 2,5 Millionen\xa0$ now"),
        ("de", "Turn it 12.5°", "Turn it 12,5°"),
        ("de", "Use 0.15 - 0.3 mg", "Use 0,15 - 0,3 mg"),
        ("de", "Set it to -0.75.", "Set it to -0,75."),
        ("de", "Found 25,000 rows", "Found 25.000 rows"),
        ("fr", "Found 25,000 rows", "Found 25\u202f000 rows"),
        ("es-MX", "Load 3,400.5 kg", "Load 3,400.5 kg"),
        ("de", "Dig 12 feet", "Dig 12 Fuß"),
        ("cs", "Dig 3 feet", "Dig 3 stopy"),
        ("de", "About 2.5 billion", "About 2,5 Milliarden"),
        ("de", "Play 7 Days to Die", "Play 7 Days to Die"),
        ("de", "Pay $1,299 / 2 kg", "Pay 1.299\xa0$ / 2 kg"),
        ("tlh", "Dig 2.5 feet", "Dig 2.5 feet"),
    ],
)
def test_copied_quantity_is_localized(language, source, expected):
    assert localize_copy(source, language) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Needs Python 3.10",
        "Needs kernel 5.4 or 6.1",
        "Upgrade to 4.2",
        "Works on 4.2 or later",
        "See sections 4.2, 4.4 and 5.1",
        "6.2 Incompatibilities",
        "Get v1.5, lib-2.7 and 1.2.3",
        "Ping 192.168.100.200",
        "Due 31.12.2026 at 11.30 am",
        "Call round(2.675) with `0.5` or '1.5'",
        "Open https://example.org/2.5/",
        "Move to (100,200)",
    ],
)
def test_label_keeps_its_separators(text):
    assert localize_copy(text) == text


def test_version_that_the_engine_localized_is_restored():
    actual = localize_quantities(
        "Needs Python 3.9", "Benötigt Python 3,9", "", ENGLISH_GERMAN, NumberNotation()
    )
    assert actual == "Benötigt Python 3.9"


def test_currency_stays_next_to_its_number():
    actual = localize_quantities(
        "$1,299 a year", "$1,299 Jahr", "", ENGLISH_GERMAN, NumberNotation()
    )
    assert actual == "1.299\xa0$ Jahr"


def test_unit_symbol_gets_the_case_of_the_source():
    actual = localize_quantities("At 350 °F", "Bei 350 °f", "", ENGLISH_GERMAN, NumberNotation())
    assert actual == "Bei 350 °F"


def test_notation_follows_the_corpus():
    pairs = [("Set to 0.5", "Auf 0.5"), ("1.5 kg", "1,5 kg"), ("20,000 rows", "20 000 Zeilen")] * 5
    notation = infer_number_notation(pairs, ENGLISH_GERMAN)
    actual = localize_copy("Set to 0.25 for 2.5 kg in 30,000 rows", notation=notation)
    assert actual == "Set to 0.25 for 2,5 kg in 30 000 rows"


def test_too_few_pairs_do_not_change_the_notation():
    assert infer_number_notation([("1.5 kg", "1.5 kg")], ENGLISH_GERMAN) == NumberNotation()


def test_measure_is_never_written_so_that_it_reads_as_another_value():
    notation = NumberNotation(keeps_measure_separator=True, group_separator=",")
    actual = localize_copy("3,400 kg, 2.375 Nm, 2.5 Nm", notation=notation)
    assert actual == "3400 kg, 2,375 Nm, 2.5 Nm"
