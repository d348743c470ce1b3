"""Extracting and inserting accelerators."""

import pytest

from smtmwe.translation.masking.accelerators import (
    Accelerator,
    extract_accelerator,
    insert_accelerator,
    strip_pair_accelerators,
)


@pytest.mark.parametrize(
    ("text", "expected_text", "marker", "key"),
    [
        ("_Open", "Open", "_", "O"),
        ("E&xit", "Exit", "&", "x"),
        ("~Save as", "Save as", "~", "S"),
        ("Delete fol_der", "Delete folder", "_", "d"),
        ("_Open my_file", "Open my_file", "_", "O"),
        ("開く(_O)…", "開く…", "_", "O"),
    ],
)
def test_accelerator_is_extracted(text, expected_text, marker, key):
    assert extract_accelerator(text, "en") == (expected_text, Accelerator(marker, key))


@pytest.mark.parametrize(
    "text",
    [
        "Open my_file",
        "R&D",
        "Wait ~10 days",
        "Use the _thread module for this.",
        "a &amp; b",
        "MAX_SIZE",
        "_Open or _Save",
    ],
)
def test_other_uses_of_marker_characters_are_not_accelerators(text):
    assert extract_accelerator(text, "en") == (text, None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Buscar siguiente", "Buscar _siguiente"),
        ("Buscar", "Bu_scar"),
        ("%s abrir", "%s _abrir"),
        ("12", "_12"),
        ("保存…", "保存(_S)…"),
    ],
)
def test_marker_is_inserted_before_the_best_available_key(text, expected):
    assert insert_accelerator(text, Accelerator("_", "s"), should_append_key=False) == expected


def test_key_is_appended_before_final_punctuation_on_request():
    actual = insert_accelerator("Save as...", Accelerator("&", "s"), should_append_key=True)
    assert actual == "Save as(&S)..."


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("_Open a_b", "a_b a_brir"), ("Open a_b", "a_b abrir")),
        (("_Open", "開く(_O)"), ("Open", "開く")),
        (("Open", "_Abrir"), ("Open", "_Abrir")),
    ],
)
def test_target_accelerator_is_stripped_only_if_the_source_has_one(pair, expected):
    assert strip_pair_accelerators(*pair, "en") == expected
