"""Comparing the polarity of phrases and sentences."""

import pytest

from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.polarity.model import PolarityMismatch, classify_phrase

from .corpora import get_particle_model


def find_mismatch(phrase_pairs):
    model = get_particle_model()
    return model.find_mismatch(
        [
            (
                classify_phrase(model.source, source.split()),
                classify_phrase(model.target, target.split()),
            )
            for source, target in phrase_pairs
        ]
    )


@pytest.mark.parametrize(
    ("phrase_pairs", "expected"),
    [
        ([("file", "elifar mu"), ("open", "nepoar")], PolarityMismatch.ADDED),
        ([("file not", "elifar"), ("open", "nepoar")], PolarityMismatch.LOST),
        ([("file not", "elifar"), ("open", "mu nepoar")], None),
        ([("not", "mu"), ("open", "mu nepoar")], PolarityMismatch.ADDED),
        ([("missing", "mu tsixe")], None),
        ([("missing", "tnesba"), ("file", "mu elifar")], None),
        ([("writable", "dekcol")], PolarityMismatch.ADDED),
        ([("not", "mu"), ("writable", "dekcol")], PolarityMismatch.ADDED),
        ([("not writable", "dekcol")], None),
        ([("open or not", "nepoar")], None),
    ],
)
def test_sentence_polarity_is_summed_over_its_phrases(phrase_pairs, expected):
    assert find_mismatch(phrase_pairs) is expected


def test_mismatch_mask_marks_the_phrase_pairs_that_change_polarity():
    sources = ["open", "open", "not open", "not open", "writable", "missing"]
    targets = ["nepoar", "mu nepoar", "nepoar", "mu nepoar", "dekcol", "mu tsixe"]
    pairs = Bitext(TokenizedCorpus.from_lines(sources), TokenizedCorpus.from_lines(targets))
    actual = get_particle_model().compute_mismatch_mask(pairs).tolist()
    assert actual == [False, True, True, False, True, False]
