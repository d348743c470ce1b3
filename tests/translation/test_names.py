"""Names that the corpus lacks, under each kind of engine."""

from dataclasses import replace

import pytest

from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.truecaser import Truecaser
from smtmwe.translation.names import NameFinder

from .stubs import DictionaryEngineStub, create_pipeline, get_text_processors

SOURCE_FORMS = ["open", "the", "file", "now", "of", "delete", "page", "red", "lin"]
TARGET_FORMS = ["abrir", "el", "archivo", "lin"]
"""The most frequent first. Both sides have `lin` as a rare word."""


def create_text_processors():
    source, target = get_text_processors()
    return LanguagePair(
        replace(source, truecaser=Truecaser(SOURCE_FORMS, "en", should_normalize_title_case=True)),
        replace(target, truecaser=Truecaser(TARGET_FORMS, "es", should_normalize_title_case=True)),
    )


def translate_message(source, engine, terms=None):
    pipeline = replace(create_pipeline(engine), text_processors=create_text_processors())
    (result,) = pipeline.translate_messages([source], [terms or {}])
    return result


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("open the file of Anouk Oz", {"Anouk", "Oz"}),
        ("Zoltek opens the file", {"Zoltek"}),
        ("Zoltek Lin Page", {"Zoltek", "Lin"}),
        ("open the file of Zoltek Red", {"Zoltek", "Red"}),
        ("open the Zoltek File now please", {"Zoltek"}),
        ("Zoltek Sky Backups", {"Zoltek", "Sky"}),
        ("Renaming the file", set()),
        ("Open Sidebar", set()),
        ("OPEN THE SIDEBAR", set()),
    ],
)
def test_names_are_distinguished_from_capitalized_common_words(line, expected):
    assert NameFinder(create_text_processors()).find_names(line.split()) == expected


def test_homograph_in_a_name_is_copied():
    result = translate_message("Open the file of Zoltek Red", DictionaryEngineStub())
    assert result.text == "Abrir el archivo de Zoltek Red"
    assert (result.phrases[-1].origin, result.terms_used) == ("copied", [])


def test_glossary_term_takes_precedence_over_a_name():
    terms = {"Zoltek Red": "Zoltek Roja"}
    result = translate_message("Open the file of Zoltek Red", DictionaryEngineStub(), terms)
    assert result.text == "Abrir el archivo de Zoltek Roja"


def test_name_that_an_engine_lowercases_gets_its_source_case():
    engine = DictionaryEngineStub({"open the file of Anouk Oz": ["abrir el archivo de Anouk oz"]})
    actual = translate_message("Open the file of Anouk Oz", engine).text
    assert actual == "Abrir el archivo de Anouk Oz"
