"""The placeholder map that all engines share."""

import pytest

from smtmwe.translation.masking.placeholders import (
    PlaceholderMap,
    SourceUnit,
    decode_placeholder_order,
    split_into_units,
)

UNITS = [
    SourceUnit("%s", 0, 1, is_masked=True),
    SourceUnit("libro rojo", 1, 3, is_masked=True),
    SourceUnit("now", 4, 5),
]


def test_terms_replace_or_delete_their_tokens():
    term_units = [SourceUnit("libro rojo", 1, 3, is_masked=True), SourceUnit("", 3, 4)]
    assert split_into_units(["%s", "red", "file", "up", "now"], {"%s", "red"}, term_units) == UNITS


def test_masked_units_get_symbols_in_source_order():
    placeholders = PlaceholderMap.from_units(UNITS, ["X1", "X2", "X3"])
    assert list(map(placeholders.mask_unit, UNITS)) == ["X1", "X2", "now"]
    assert placeholders.index_by_symbol()["X2"].text == "libro rojo"


def test_missing_placeholders_are_found():
    placeholders = PlaceholderMap.from_units(UNITS, ["X1", "X2"])
    assert [missing.text for missing in placeholders.find_missing(["X2", "ahora"])] == ["%s"]


def test_placeholders_that_share_a_symbol_are_found_by_span():
    placeholders = PlaceholderMap.from_units(UNITS, ["%s", "%s"])
    assert placeholders.find_indices("%s", 0, 5) == [0, 1]
    assert placeholders.find_indices("%s", 1, 5) == [1]
    assert placeholders.find_indices("{code}", 0, 5) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [("%s %s", [0, 1]), ("%s %2$s %s", [1, 0, 2]), ("%s %2$s %2$s", [2, 1, 0]), ("%2$s", [0])],
)
def test_swapped_tokens_reverse_their_run(line, expected):
    assert decode_placeholder_order(line.split()) == expected
