"""Errors for malformed ARPA files."""

import pytest

import smtmwe
from smtmwe.moses.formats.arpa import read_arpa, render_arpa
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@pytest.mark.parametrize(
    ("original", "replacement", "expected_message"),
    [
        ("\\end\\", "", "not a whole ARPA"),
        ("\t<s> a\t", "\t<s>\t\t\t", "line 1."),
        ("\ta b\t", "\tb b\t", "context"),
    ],
)
def test_malformed_arpa_file_is_rejected(tmp_path, original, replacement, expected_message):
    model = estimate_ngram_model(TokenizedCorpus.from_lines(["a b"]), 3)
    arpa_text = b"".join(render_arpa(model)).decode()
    (tmp_path / "lm").write_text(arpa_text.replace(original, replacement))
    with pytest.raises(smtmwe.UserError, match=expected_message):
        read_arpa(tmp_path / "lm")
