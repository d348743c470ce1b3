"""The loop over masking levels, and the translation of ICU branches."""

import pytest

from smtmwe import UserError
from smtmwe.formats.messages import Message
from smtmwe.translation import message_translator
from smtmwe.translation.message_translator import MessageTranslator
from smtmwe.translation.results import Origin

from .stubs import DictionaryEngineStub, create_message_state, create_sentence_translator


def translate_states(engine, *messages):
    states = [create_message_state(message) for message in messages]
    MessageTranslator(create_sentence_translator(engine)).translate_states(states)
    return states


def create_engine(scripted_nbest_lists):
    """Return an engine that gets no retries, so each of its calls is one masking level."""
    return DictionaryEngineStub(scripted_nbest_lists, provides_alignment=False)


def list_source_lines(engine):
    return [lines for lines, _ in engine.requests]


def test_valid_sentences_need_one_engine_call():
    engine = create_engine({})
    states = translate_states(engine, "open 12 files", "red\npage")
    assert [state.text for state in states] == ["abrir 12 archivos", "rojo\npágina"]
    assert list_source_lines(engine) == [["open 12 files", "red", "page"]]


def test_only_the_sentence_that_lost_a_number_is_retried_with_numbers_masked():
    engine = create_engine({"open 12 files": ["abrir archivos"]})
    states = translate_states(engine, "red\nopen 12 files\nnow", "page 3")
    assert [state.text for state in states] == ["rojo\nabrir 12 archivos\nahora", "página 3"]
    assert list_source_lines(engine)[1:] == [["open %s files"]]


def test_sentence_that_keeps_losing_a_placeholder_is_split_at_its_codes():
    engine = create_engine({"open %s now": ["abrir ahora"]})
    (state,) = translate_states(engine, "open {name} now")
    assert state.text == "abrir {name} ahora"
    assert list_source_lines(engine) == [["open %s now"], ["open %s now"], ["open", "now"]]


def test_sentence_that_fails_at_every_level_leaves_the_result_empty():
    (state,) = translate_states(create_engine({"open": ["abrir 7"]}), "open")
    result = state.build_result()
    assert (result.text, result.origin) == ("", Origin.FAILED)


def test_icu_branches_are_translated_in_one_batch_for_each_depth():
    engine = create_engine({})
    states = translate_states(
        engine,
        "open {n, plural, one {file} other {# files {g, select, other {now}}}}",
        "{g, select, other {red}}",
    )
    assert [state.text for state in states] == [
        "abrir {n, plural, one {archivo} other {# archivos {g, select, other {ahora}}}}",
        "{g, select, other {rojo}}",
    ]
    assert list_source_lines(engine) == [["open %s"], ["file", "%s files %s", "red"], ["now"]]


def test_icu_nesting_beyond_the_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(message_translator, "MAX_ICU_DEPTH", 2)
    opening = "{g, select, other {"
    (state,) = translate_states(create_engine({}), opening * 2 + "red" + "}}" * 2)
    assert "rojo" in state.text
    with pytest.raises(UserError, match="Line 1 nests ICU choices more than 2 levels"):
        translate_states(create_engine({}), opening * 3 + "red" + "}}" * 3)


def test_accelerator_and_argument_numbers_are_removed_and_restored():
    engine = create_engine({"open %s of %s": ["abrir %s de %2$s"]})
    (state,) = translate_states(engine, Message("&Open %s of %d", "c"))
    assert state.text == "&Abrir %2$d de %1$s"
