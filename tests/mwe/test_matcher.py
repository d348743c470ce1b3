"""Tests of `ExpressionMatcher`, and of the modules that must compare words as it does."""

import pytest

from smtmwe.evaluation.mwe_scores import compute_mwe_scores
from smtmwe.evaluation.reference_mwes import ReferenceMwe, ReferenceMweSet
from smtmwe.mwe.extraction.collocations import CollocationFilters, detect_collocations
from smtmwe.mwe.matcher import ExpressionMatcher
from smtmwe.text.tokenized_corpus import TokenizedCorpus

HYPHENATED_ENTRIES = ["blood bath", "Blood-bath"]
HYPHENATED_PHRASES = ["blood bath", "blood-bath"]


def find_matched_texts(expressions, line, language="en"):
    matches = ExpressionMatcher(expressions, language).find_matches(line)
    return [line[match.start : match.end] for match in matches]


@pytest.mark.parametrize("entry", HYPHENATED_ENTRIES)
@pytest.mark.parametrize("phrase", HYPHENATED_PHRASES)
def test_matcher_ignores_hyphens_and_case(entry, phrase):
    assert find_matched_texts([entry], f"A {phrase}.") == [phrase]


@pytest.mark.parametrize("entry", HYPHENATED_ENTRIES)
@pytest.mark.parametrize("phrase", HYPHENATED_PHRASES)
def test_mwe_scores_ignore_hyphens_and_case(entry, phrase):
    reference_mwes = ReferenceMweSet([ReferenceMwe(0, "x", entry)], is_derived=False)
    scores = compute_mwe_scores(reference_mwes, [[f"A {phrase}."]], [entry])
    assert scores[0, 0, 0] == 1


@pytest.mark.parametrize("entry", HYPHENATED_ENTRIES)
def test_collocation_filters_ignore_hyphens_and_case(entry):
    corpus = TokenizedCorpus.from_lines(["blood bath"])
    filters = CollocationFilters(accepted_phrases=(entry,))
    collocations = detect_collocations(corpus, "en", filters=filters)
    assert collocations.phrases.lines() == ["blood bath"]


@pytest.mark.parametrize(
    ("language", "entries", "line", "expected"),
    [
        ("en", ["saw", "bearing"], "The saws and bearings", ["saws", "bearings"]),
        ("en", ["saw", "bearing", "ai", "new"], "They are to see the bear news", []),
        (
            "en",
            ["webhook", "user's guide"],
            "Webhooks in the user’s guides",
            ["Webhooks", "user’s guides"],
        ),
        ("es", ["cuenta bancaria"], "Dos cuentas bancarias", ["cuentas bancarias"]),
        ("tr", ["ışık", "iptal"], "IŞIK İPTAL", ["IŞIK", "İPTAL"]),
        ("ja", ["ファイル"], "このファイルを開く", ["ファイル"]),
        ("hi", ["फ़ाइल"], "फ़ाइल खोलें", ["फ़ाइल"]),
    ],
)
def test_entry_matches_its_inflections_but_not_its_lemma(language, entries, line, expected):
    assert find_matched_texts(entries, line, language) == expected
