"""Tests of the errors that the parser and the compiler raise for invalid patterns."""

import pytest

import smtmwe
from smtmwe.mwe.patterns.scanner import find_pattern_matches

from .matching import create_tagged_corpus, parse_patterns


@pytest.mark.parametrize(
    ("body", "expected_cause"),
    [
        ("<pat><w></pat>", "not valid XML"),
        ("<pat><word/></pat>", "<word> is not allowed here"),
        ('<pat><w tag="x"/></pat>', "no attribute tag"),
        ('<pat repeat="{3,1}"><w/></pat>', "repeat="),
        ('<pat ignore="maybe"><w/></pat>', "true"),
        ("<pat/>", "empty"),
        ("<pat>red</pat>", "stray text"),
        ('<pat><w lemma="back:a.lemma"/></pat>', "no earlier <w>"),
        ('<pat><w syndep="obj"/></pat>', "syndep must"),
        ('<pat><w syndep="obj:v"/></pat>', "no other <w>"),
        ('<pat><w id="a"/><w id="a"/></pat>', "already used"),
        ('<pat><backpat id="g"/></pat>', "no earlier <pat>"),
        ('<pat><w/><pat anchor_start="true"><w/></pat></pat>', "anchor_start"),
        ('<pat repeat="{99}">' * 3 + "<w/>" + "</pat>" * 3, "20,000"),
    ],
)
def test_error_names_the_line_and_the_cause(body, expected_cause):
    with pytest.raises(smtmwe.UserError, match=f"p.xml, line 2: .*{expected_cause}"):
        find_pattern_matches(create_tagged_corpus("a"), parse_patterns(body))
