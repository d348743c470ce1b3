"""Tests of the counts that `smtmwe.extract` reports for candidates."""

import smtmwe


def test_ngram_count_includes_gapped_occurrences(tmp_path):
    corpus_path = tmp_path / "a.en"
    corpus_path.write_text("Turn it off.\nTurn off.\n")
    gap = '<pat ignore="true" repeat="?"><w/></pat>'
    pattern_path = tmp_path / "p.xml"
    pattern_path.write_text(
        f'<patterns><pat><w surface="Turn"/>{gap}<w lemma="off"/></pat></patterns>'
    )
    assert smtmwe.extract(corpus_path, pattern_path).ngram_count.tolist() == [2]
