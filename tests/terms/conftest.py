"""Fixtures for the glossary cases in the shared directory."""

import pytest

import smtmwe
from smtmwe.storage.files import InputFile


@pytest.fixture(scope="session")
def glossary_case_directory(shared_directory):
    return shared_directory / "cases/glossary"


@pytest.fixture
def translate_glossary_case(demo_run, glossary_case_directory):
    """Return a function that translates a case's text file with its glossary in `force` mode."""

    def translate_case(glossary_name, text_name):
        translator = smtmwe.load_translator(
            demo_run.folder,
            system="baseline",
            glossary=glossary_case_directory / glossary_name,
            glossary_mode="force",
        )
        return translator(InputFile.from_path(glossary_case_directory / text_name).read_lines())

    return translate_case
