"""Filtering phrase pairs by their verbatim tokens."""

import numpy as np

from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.smt.phrases.verbatim_filter import filter_verbatim_mismatches
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def test_pairs_that_drop_or_add_a_placeholder_are_removed():
    sources = TokenizedCorpus.from_lines(["%s of %d", "%s of", "of", "a&_%s"]).to_spans()
    targets = TokenizedCorpus.from_lines(["%d de %s", "%d de", "de {x}", "%s"]).to_spans()
    table = PhraseTable.from_phrases(sources, targets, np.zeros((4, 1)))
    actual = set(filter_verbatim_mismatches(table).sources.to_lines())
    assert actual == {"%s of %d", "a&_%s"}
