"""Matching glossary terms in raw text."""

import pytest

from smtmwe.storage.files import InputFile
from smtmwe.terms.glossary import Glossary
from smtmwe.terms.loaders import read_terms
from smtmwe.terms.termbase import Term


def test_terms_do_not_match_similarly_spelled_words(glossary_case_directory):
    terms = read_terms(InputFile.from_path(glossary_case_directory / "matching.tsv"), "en", "es")
    glossary = Glossary(terms, "en")
    lines = InputFile.from_path(glossary_case_directory / "matching.en").read_lines()
    actual = [
        sorted(mention.terms[0].source for mention in glossary.find_mentions(line))
        for line in lines
    ]
    expected = [[], [], [], ["IT", "US", "WHO"], ["bearing", "saw"], ["Inc."], ["user's guide"]]
    assert actual == expected


def test_acronyms_match_only_their_exact_spelling_in_flores(shared_directory):
    acronyms = ("US", "IT", "WHO", "AI", "CA", "ON")
    glossary = Glossary([Term(acronym, "x") for acronym in acronyms], "en")
    lines = InputFile.from_path(shared_directory / "data/flores/devtest.en").read_lines()
    mentions = [(line, mention) for line in lines for mention in glossary.find_mentions(line)]
    actual = [line[mention.start : mention.end] for line, mention in mentions]
    expected = [mention.terms[0].source for _, mention in mentions]
    assert mentions
    assert actual == expected


@pytest.mark.parametrize(("tag", "expected"), [("VB", False), ("NOUN", True)])
def test_term_with_part_of_speech_matches_only_that_tag(tag, expected):
    glossary = Glossary([Term("file", "archivo", part_of_speech="NOUN")], "en")
    actual = bool(glossary.find_mentions("file it", get_tag_at_offset=lambda _: tag))
    assert actual == expected
