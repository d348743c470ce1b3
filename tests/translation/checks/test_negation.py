"""The negation check, which needs no run."""

import pytest

from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.negation import find_listed_mismatch
from smtmwe.translation.polarity.model import PolarityMismatch


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("The key isn't stored", "Der Schlüssel ist gespeichert", PolarityMismatch.LOST),
        ("The font is installed", "Die Schrift ist nicht installiert", PolarityMismatch.ADDED),
        ("Unable to print", "Drucken nicht möglich", None),
        ("Hide the clock", "Die Uhr nicht anzeigen", None),
        ("The key is not valid", "Der Schlüssel ist ungültig", None),
        ("Whether or not to wrap", "Ob umbrochen wird", None),
    ],
)
def test_negation_is_compared_in_both_directions(source, target, expected):
    assert find_listed_mismatch(source, target, LanguagePair("en", "de")) is expected


def test_language_without_a_list_is_not_checked():
    assert find_listed_mismatch("It is not red", "x y z", LanguagePair("en", "xx")) is None
