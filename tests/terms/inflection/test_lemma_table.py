"""Generating inflected phrases from a table of lemma pairs."""

from collections import defaultdict

import numpy as np
import pytest

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.terms.inflection.lemma_table_builder import build_lemma_phrase_table
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

FORM_LOG_PROB_COLUMN = 2
EXTRA_SOURCE_WORDS_COLUMN = 6


def create_bitext(source_lines, target_lines):
    return Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )


@pytest.fixture(scope="module")
def phrases(inflection_model):
    """Phrases from two single-word corpus pairs and one two-word entry of a user's dictionary."""
    zeros = np.zeros(1, np.int32)
    dictionary_pairs = create_bitext(["red comet"], ["sarkana kometa"])
    lemma_table = build_lemma_phrase_table(
        bitext=create_bitext(["so the star", "see the moon"] * 3, ["zvaigzna", "menesu"] * 3),
        alignment=WordAlignment.from_lines(["2-0"] * 6),
        dictionary=MweDictionary(dictionary_pairs, np.ones(1), zeros, zeros, zeros, np.ones(1)),
        is_user_dictionary=True,
        inflection_model=inflection_model,
        language_pair=LanguagePair("en", "xx"),
    )
    source = TokenizedCorpus.from_lines(["in the stars", "see the red comet", "no star"])
    return lemma_table.generate_phrases(source)


def test_lemma_pair_generates_forms_absent_from_corpus_and_dictionary(phrases):
    scored_targets_by_source = defaultdict(list)
    for source, target, scores in zip(
        phrases.spans.to_lines(), phrases.targets.lines(), phrases.scores, strict=True
    ):
        scored_targets_by_source[source].append((scores[FORM_LOG_PROB_COLUMN], target))
    actual = {}
    for source, scored_targets in scored_targets_by_source.items():
        if source != "star":
            _, actual[source] = max(scored_targets)
    expected = {
        "stars": "zvaigznē",
        "the stars": "zvaigznē",
        "red comet": "sarkano kometu",
        "the red comet": "sarkano kometu",
    }
    assert actual == expected


def test_user_dictionary_entry_gets_preferred_term_bonus(phrases):
    is_multiword = phrases.scores[:, EXTRA_SOURCE_WORDS_COLUMN] > 0
    assert set(phrases.bonuses[is_multiword]) == {1.5}
