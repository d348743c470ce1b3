"""Capitals after placeholders, bullets and list labels, through the pipeline."""

import pytest

from .stubs import DictionaryEngineStub, create_pipeline


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{0} Open the file", "{0} Abrir el archivo"),
        ("%s - Page", "%s - Página"),
        ("• Open the file", "• Abrir el archivo"),
        ("2) Open the file", "2) Abrir el archivo"),
        ("File: %s Delete the page.", "Archivo: %s Eliminar el página."),
        ("24 Of", "24 de"),
        ("%d files", "%d archivos"),
        ("Delete %d Files", "Eliminar %d archivos"),
        ("%d Files", "%d archivos"),
        ("%s (Page)", "%s (página)"),
        ("Delete %d Files of the page", "Eliminar %d archivos de el página"),
    ],
)
def test_capital_of_a_sentence_start_is_kept(source, expected):
    assert create_pipeline()([source]) == [expected]


@pytest.mark.parametrize(
    ("source", "engine_line", "hypothesis", "expected"),
    [
        ("Delete %s", "delete %s", "%s eliminar", "%s eliminar"),
        ("%d Plone files", "%s Plone files", "%s archivos de Plone", "%d archivos de Plone"),
    ],
)
def test_reordered_word_gets_no_capital(source, engine_line, hypothesis, expected):
    pipeline = create_pipeline(DictionaryEngineStub({engine_line: [hypothesis]}))
    assert pipeline([source]) == [expected]
