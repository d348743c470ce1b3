"""Pairing `¿` and `¡` with the marks of the source, through the pipeline."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.punctuation import InvertedMarkCheck
from smtmwe.translation.checks.quality_checks import check_translation
from smtmwe.translation.pipeline import CorpusModels
from smtmwe.translation.typography import TypographyConventions

from .stubs import DictionaryEngineStub, create_pipeline


def translate_message(source, scripted_nbest_lists=None, inverted_marks="¿¡"):
    pipeline = create_pipeline(
        DictionaryEngineStub(scripted_nbest_lists or {}),
        corpus_models=CorpusModels(TypographyConventions(inverted_marks=inverted_marks)),
    )
    (result,) = pipeline.translate_messages([source])
    return result.text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Open the file?", "¿Abrir el archivo?"),
        ("Open the file. Delete the page!", "Abrir el archivo. ¡Eliminar el página!"),
        ("Open the file?!", "¡¿Abrir el archivo?!"),
        ("Open the\nred file?", "¿Abrir el\nrojo archivo?"),
        ("Red file\nOpen now?", "Rojo archivo\n¿Abrir ahora?"),
        ("File: delete now?", "Archivo: ¿eliminar ahora?"),
        ("Open the file (now!)", "Abrir el archivo (¡ahora!)"),
        ("<b>Open</b> the file?", "¿<b>Abrir</b> el archivo?"),
        ("<b>Open the file?</b>", "<b>¿Abrir el archivo?</b>"),
        ("%s now?", "¿%s ahora?"),
        ("Open the file. %s now?", "Abrir el archivo. ¿%s ahora?"),
        ("Delete %s?", "¿Eliminar %s?"),
        ("Delete 50%?", "¿Eliminar 50%?"),
        ("- Open now!", "- ¡Abrir ahora!"),
        ("_Open now?", "¿Abrir ah_ora?"),
        ("Open https://example.org/?page now", "Abrir https://example.org/?page ahora"),
        ("Open <b>?</b> now", "Abrir <b>?</b> ahora"),
    ],
)
def test_opening_mark_is_added_at_the_start_of_the_clause(source, expected):
    assert translate_message(source) == expected


@pytest.mark.parametrize(
    ("ending", "hypothesis", "expected"),
    [
        (".", "¡ abrir ahora .", "Abrir ahora."),
        (".", "¡ abrir ahora !", "Abrir ahora."),
        ("", "¿ abrir ahora ?", "Abrir ahora"),
        ("!", "¡ abrir ahora .", "¡Abrir ahora!"),
        ("!", "abrir ! ahora", "¡Abrir ahora!"),
        ("?", "¡ abrir ahora ?", "¿Abrir ahora?"),
        ("?", "abrir ¿ ahora ?", "¿Abrir ahora?"),
        ("?", "¿ abrir ¿ ahora ,", "¿Abrir ahora?"),
        ("?", "ahora , ¿ abrir ?", "Ahora, ¿abrir?"),
    ],
)
def test_marks_of_the_engine_follow_the_source(ending, hypothesis, expected):
    engine_line = f"open now {ending}".strip()
    assert translate_message(f"Open now{ending}", {engine_line: [hypothesis]}) == expected


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [("abrir ?", "Abrir?"), ("¡ abrir .", "Abrir."), ("¿ abrir ?", "¿Abrir?")],
)
def test_without_the_convention_only_unclosed_marks_change(hypothesis, expected):
    assert translate_message("Open?", {"open ?": [hypothesis]}, inverted_marks="") == expected


@pytest.mark.parametrize(
    ("language", "source", "translation", "expected"),
    [
        ("es", "It rained.", "¡Llovió.", ["¡ has no partner"]),
        ("es-MX", "Ready?", "Listo?", ["? has no partner"]),
        ("es", "Ready?", "¡Listo?", ["¡ ? has no partner"]),
        ("gl", "Ready.", "¿Listo.", ["¿ has no partner"]),
        ("gl", "Ready?", "Listo?", []),
        ("es", "Ready?! Go!", "¡Listo?! Pues ¡vamos!", []),
        ("es", "Did he say “go!”?", "¿Dijo «¡ve!»?", []),
        ("es", "Press ? or (?) if a!=b", "Pulse ? o (?) si a!=b", []),
        ("es", "Type ¿ here", "Escriba ¿ aquí", []),
        ("es", "Yahoo!", "Yahoo!", []),
    ],
)
def test_check_reports_unpaired_marks(language, source, translation, expected):
    issues = check_translation(Message(source), translation, LanguagePair("en", language))
    actual = [issue.detail for issue in issues if issue.kind == InvertedMarkCheck.id]
    assert actual == expected
