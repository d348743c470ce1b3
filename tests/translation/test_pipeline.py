"""The results that `TranslationPipeline` builds, with a stub engine."""

import pytest

from smtmwe.formats.messages import MemoryEntry
from smtmwe.terms.termbase import Term
from smtmwe.translation import pipeline as pipeline_module
from smtmwe.translation.results import Origin, TranslatedPhrase, TranslationResult

from .stubs import DictionaryEngineStub, create_memory, create_pipeline


@pytest.mark.parametrize("batch_size", [2, 2000])
def test_each_message_gets_its_result_whatever_its_origin(monkeypatch, batch_size):
    monkeypatch.setattr(pipeline_module, "MESSAGE_BATCH_SIZE", batch_size)
    memory = create_memory(
        entries=[MemoryEntry("Open", "Abra")],
        fuzzy_pairs=[("delete the red file", "borre un colorado fichero")],
    )
    messages = ["Open", "page", "%s", "Open:", "delete the red page"]
    results = create_pipeline(memory=memory).translate_messages(messages)
    assert [(result.text, result.origin, result.match_percentage) for result in results] == [
        ("Abra", Origin.MEMORY, 100),
        ("página", Origin.MACHINE, None),
        ("%s", Origin.SOURCE, None),
        ("Abra:", Origin.ADAPTED, 99),
        ("borre un colorado página", Origin.REPAIRED, 75),
    ]


def test_memory_match_does_not_reach_the_engine():
    engine = DictionaryEngineStub()
    create_pipeline(engine, memory=create_memory([MemoryEntry("Open", "Abra")]))(["Open"])
    assert engine.requests == []


def test_result_combines_the_scores_phrases_and_terms_of_all_sentences():
    (actual,) = create_pipeline().translate_messages(["open\nfile"], terms=[{"file": "fichero"}])
    assert actual == TranslationResult(
        text="abrir\nfichero",
        origin=Origin.MACHINE,
        model_score=-2.0,
        terms_used=["fichero"],
        phrases=[TranslatedPhrase("table", "abrir"), TranslatedPhrase("glossary", "fichero")],
        issues=[],
    )


def test_terms_used_in_icu_branches_are_reported():
    message = "page {n, plural, one {red} other {{g, select, other {the file}}}}"
    terms = {"page": "hoja", "red": "colorado", "file": "fichero"}
    (result,) = create_pipeline().translate_messages([message], [terms])
    assert result.text == "hoja {n, plural, one {colorado} other {{g, select, other {el fichero}}}}"
    assert result.terms_used == ["hoja", "colorado", "fichero"]


def test_message_with_words_only_in_icu_branches_has_machine_origin():
    (result,) = create_pipeline().translate_messages(["{n, plural, other {red}}"])
    assert (result.origin, result.model_score) == (Origin.MACHINE, -1.0)


def test_terms_of_a_message_override_the_glossary():
    pipeline = create_pipeline(glossary_terms=[Term("file", "fichero", mode="force")])
    assert pipeline(["file", "file"], terms=[{"file": "ficha"}]) == ["ficha", "fichero"]


def test_input_is_normalized_to_nfc():
    assert create_pipeline()(["cafe\u0301"]) == ["caf\xe9"]


def test_alternatives_are_distinct_and_in_rank_order():
    pipeline = create_pipeline(DictionaryEngineStub({"open": ["abrir", "abra", "abierto"]}))
    assert pipeline.alternatives("open", 2) == ["abrir", "abra"]
    assert pipeline.alternatives("open", 5) == ["abrir", "abra", "abierto"]
