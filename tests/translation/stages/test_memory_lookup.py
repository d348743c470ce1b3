"""The checks that a memory match must pass."""

import pytest

from smtmwe.formats.messages import MemoryEntry, Message
from smtmwe.translation.stages.memory_lookup import MemoryLookup
from smtmwe.translation.typography import TypographyConventions

from ..stubs import (
    ENGLISH_SPANISH,
    create_glossary,
    create_memory,
    create_message_state,
    create_pipeline,
)


def look_up_text(message, pairs, glossaries=(), **conventions):
    memory = create_memory([MemoryEntry(source, target) for source, target in pairs])
    state = create_message_state(message, glossaries=glossaries)
    lookup = MemoryLookup(memory, ENGLISH_SPANISH, TypographyConventions(**conventions))
    lookup.look_up_message(state)
    return state.memory_match and state.memory_match.text


def test_unknown_message_has_no_match():
    assert look_up_text("Close", [("Open", "Abrir")]) is None


@pytest.mark.parametrize("format_flag", ["", "c"])
def test_broken_exact_match_is_skipped_for_the_next_one(format_flag):
    pairs = [("Open %s", "Abrir"), ("Open %s", "Abrir %s")]
    assert look_up_text(Message("Open %s", format_flag), pairs) == "Abrir %s"


@pytest.mark.parametrize(
    "pair",
    [
        ("Print %d pages", "Imprimir páginas"),
        ("Hi {user}", "Hola {usuario}"),
        ("A <b>new</b> page", "Una página <b>nueva"),
    ],
)
def test_broken_exact_match_is_never_returned(pair):
    source, _ = pair
    assert look_up_text(source, [pair]) is None


def test_exact_match_with_a_warning_is_reused_and_carries_it():
    memory = create_memory([MemoryEntry("Do not open", "Mantener cerrado")])
    (result,) = create_pipeline(memory=memory).translate_messages(["Do not open"])
    assert (result.text, result.origin) == ("Mantener cerrado", "memory")
    assert [issue.kind for issue in result.issues] == ["negation"]


@pytest.mark.parametrize(("can_omit_count", "expected"), [(True, "un día"), (False, None)])
def test_only_a_plural_form_for_few_counts_may_omit_its_placeholder(can_omit_count, expected):
    source = "%d day\0%d days"
    message = Message("%d day", "c", plural_form=(source, 0), can_omit_count=can_omit_count)
    assert look_up_text(message, [(source, "un día\0%d días")]) == expected


def test_singular_form_may_have_the_placeholder_of_the_plural_source():
    source = "One day\0%d days"
    message = Message("One day", "c", plural_form=(source, 0), can_omit_count=True)
    assert look_up_text(message, [(source, "%d día\0%d días")]) == "%d día"


def test_adapted_match_must_pass_every_check():
    pairs = [("Do not open", "Mantener cerrado")]
    assert look_up_text("Do not open", pairs) == "Mantener cerrado"
    assert look_up_text("Do not open:", pairs) is None


@pytest.mark.parametrize(("mode", "expected"), [("prefer", "Archivo"), ("force", None)])
def test_match_must_satisfy_hard_term_constraints(mode, expected):
    glossaries = [create_glossary({"file": "fichero"}, mode)]
    assert look_up_text("File", [("File", "Archivo")], glossaries) == expected


def test_adapted_match_follows_the_accelerator_convention():
    actual = look_up_text("_Open", [("Open", "Abrir")], appends_accelerator_keys=True)
    assert actual == "Abrir(_O)"


def test_exact_match_without_its_accelerator_is_adapted():
    memory = create_memory([MemoryEntry("_Print now", "Imprima ya")])
    (result,) = create_pipeline(memory=memory).translate_messages(["_Print now"])
    assert (result.text, result.origin, result.issues) == ("Im_prima ya", "adapted", [])


def test_credits_are_never_looked_up():
    assert look_up_text("translator-credits", [("translator-credits", "Ana Ruiz")]) is None
