"""Decoding sentences, and decoding them again with an n-best list."""

from smtmwe.translation import sentence_translator
from smtmwe.translation.stages.decoding import MAX_NBEST_SIZE

from .stubs import (
    DictionaryEngineStub,
    create_glossary,
    create_memory,
    create_sentence_state,
    create_sentence_translator,
)


def translate_texts(engine, *texts, glossaries=(), memory=None):
    sentences = [create_sentence_state(text, glossaries=glossaries) for text in texts]
    create_sentence_translator(engine, memory=memory).translate_sentences(sentences)
    return [sentence.translation and sentence.translation.text for sentence in sentences]


def test_empty_batch_does_not_call_the_engine():
    engine = DictionaryEngineStub()
    assert (translate_texts(engine), engine.requests) == ([], [])


def test_only_a_failed_sentence_is_retried_and_gets_its_first_valid_hypothesis():
    engine = DictionaryEngineStub({"open %s": ["abrir", "%s %s", "abra %s", "abre %s"]})
    assert translate_texts(engine, "red", "open {name}") == ["rojo", "abra {name}"]
    assert engine.requests == [(["red", "open %s"], 1), (["open %s"], MAX_NBEST_SIZE)]


def test_sentence_without_a_valid_hypothesis_has_no_translation():
    engine = DictionaryEngineStub({"open %s": ["abrir", "abra"]})
    assert translate_texts(engine, "open {name}") == [None]


def test_lost_negation_is_retried():
    engine = DictionaryEngineStub({"not red": ["muy rojo", "rojo", "no rojo"]})
    assert translate_texts(engine, "not red") == ["no rojo"]


def test_first_translation_is_kept_if_no_hypothesis_has_the_negation():
    engine = DictionaryEngineStub({"not red": ["muy rojo", "rojo"]})
    assert translate_texts(engine, "not red") == ["muy rojo"]


def test_engine_without_alignment_is_not_retried():
    engine = DictionaryEngineStub({"open %s": ["abrir", "abra %s"]}, provides_alignment=False)
    assert translate_texts(engine, "open {name}") == [None]


def test_long_sentence_is_not_retried(monkeypatch):
    monkeypatch.setattr(sentence_translator, "MAX_RETRY_WORDS", 1)
    engine = DictionaryEngineStub({"open %s": ["abrir", "abra %s"]})
    assert translate_texts(engine, "open {name}") == [None]


def test_retried_sentence_keeps_its_terms():
    engine = DictionaryEngineStub({"%s file": ["fichero", "%s fichero"]})
    translate_texts(engine, "red", "{name} file", glossaries=[create_glossary({"file": "fichero"})])
    actual = [
        [(term.sentence_index, term.start) for term in batch.term_constraints]
        for batch in engine.batches
    ]
    assert actual == [[(1, 1)], [(0, 1)]]


def test_fuzzy_matches_are_offered_only_to_an_engine_with_alignment():
    memory = create_memory(fuzzy_pairs=[("delete the red file", "borre un colorado fichero")])
    actual = [
        translate_texts(
            DictionaryEngineStub(provides_alignment=provides_alignment),
            "delete the red page",
            memory=memory,
        )
        for provides_alignment in (True, False)
    ]
    assert actual == [["borre un colorado página"], ["eliminar el rojo página"]]
