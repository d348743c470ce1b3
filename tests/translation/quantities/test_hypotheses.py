"""A quantity survives the pipeline, whichever source of translations would change it."""

import pytest

from smtmwe.formats.messages import MemoryEntry
from smtmwe.translation.pipeline import CorpusModels
from smtmwe.translation.quantities.notation import NumberNotation

from ..stubs import DictionaryEngineStub, create_memory, create_pipeline


def translate_line(line, translator=None, **fields):
    (result,) = create_pipeline(translator, **fields).translate_messages([line])
    assert not result.issues
    return result.text


@pytest.mark.parametrize(
    ("source", "engine_line", "invalid_line", "valid_line"),
    [
        ("open 8 GB", "open 8 GB", "abrir 8 MB", "usar 8 GB"),
        ("open -8", "open -8", "abrir 8", "usar -8"),
        ("open 8 miles", "open 8 miles", "abrir 8 kilómetros", "usar 8 millas"),
        ("open 8 million", "open 8 million", "millones abrir 8", "usar 8 millones"),
        ("open 8 pm", "open 8 pm", "abrir 8", "usar 20"),
    ],
)
def test_next_hypothesis_replaces_one_that_changes_a_quantity(
    source, engine_line, invalid_line, valid_line
):
    engine = DictionaryEngineStub({engine_line: [invalid_line, valid_line]})
    assert translate_line(source, engine) == valid_line


@pytest.mark.parametrize(
    ("source", "scripted_lines", "expected"),
    [
        (
            "open 350 °F",
            {"open 350 ° F": ["abrir 350 ° C"], "open %s ° F": ["abrir %s ° C"]},
            "abrir 350 °F",
        ),
        ("open 350 °F", {"open 350 ° F": ["abrir 350"]}, "abrir 350 °F"),
        ("open {n} °F", {"open %s ° F": ["abrir %s ° C"]}, "abrir {n} °F"),
        ("open $49 now", {"open $ 49 now": ["abrir 49 € ahora"]}, "abrir $49 ahora"),
        ("open 12 feet", {"open 12 feet": ["abrir 12 metros"]}, "abrir 12 pies"),
    ],
)
def test_quantity_is_masked_for_an_engine_with_no_valid_hypothesis(
    source, scripted_lines, expected
):
    engine = DictionaryEngineStub(scripted_lines, provides_alignment=False)
    assert translate_line(source, engine) == expected


def test_memory_does_not_lend_its_unit_to_another_number():
    memory = create_memory(
        [MemoryEntry("open the red file 13 feet", "abrir el rojo archivo 4 metros")],
        [("open the red file 13 feet", "abrir el rojo archivo 4 metros")],
    )
    actual = translate_line("open the red file 30 feet", memory=memory)
    assert actual == "abrir el rojo archivo 30 pies"


def test_fuzzy_repair_does_not_keep_a_restated_quantity():
    memory = create_memory(fuzzy_pairs=[("open the file for 7 days", "abrir una semana de 7 días")])
    assert "semana" not in translate_line("open the file for 30 days", memory=memory)


def test_separators_are_localized_in_every_part_of_a_message():
    models = CorpusModels(number_notation=NumberNotation())
    source = "2,500\nopen {n, plural, other {2.5 kg of Qt 6.2}}"
    actual = translate_line(source, corpus_models=models)
    assert actual == "2.500\nabrir {n, plural, other {2,5 kg de Qt 6.2}}"


def test_glossary_term_keeps_its_separators():
    pipeline = create_pipeline(corpus_models=CorpusModels(number_notation=NumberNotation()))
    actual = pipeline(["open 3.5 mm jack"], [{"3.5 mm jack": "toma 3.5 mm"}])
    assert actual == ["abrir toma 3.5 mm"]


def test_stored_notation_is_used():
    models = CorpusModels(number_notation=NumberNotation(keeps_measure_separator=True))
    assert translate_line("open 2.5 kg", corpus_models=models) == "abrir 2.5 kg"


def test_run_with_no_stored_notation_infers_it_from_the_memory():
    memory = create_memory([MemoryEntry("Add 1.5 kg", "Añada 1,5 kg")] * 5)
    assert translate_line("open 2.5 kg", memory=memory) == "abrir 2,5 kg"


def test_run_with_no_evidence_changes_only_separators_that_could_be_misread():
    assert translate_line("2.5 kg of 2.375 kg of 3,400 kg") == "2.5 kg de 2,375 kg de 3.400 kg"
