"""Selecting the first valid hypothesis of a sentence."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.text.constraints import TermConstraint, TermForm
from smtmwe.translation.stages.projection import MarkupProjector
from smtmwe.translation.state import SentenceHypothesis

from ..stubs import ENGLISH_SPANISH, create_target_tokens, create_tokenized_sentence


def select_line(message, lines, terms=()):
    """Return the one of `lines`, each a hypothesis of one phrase, that is selected."""
    sentence = create_tokenized_sentence(message)
    token_count = len(sentence.engine_tokens)
    sentence.term_constraints = list(terms)
    sentence.hypotheses = [
        SentenceHypothesis(create_target_tokens((line, 0, token_count)), [], None) for line in lines
    ]
    MarkupProjector(ENGLISH_SPANISH).select_hypothesis(sentence)
    if sentence.selection is None:
        return None
    return " ".join(token.text for token in sentence.selection.hypothesis.tokens)


@pytest.mark.parametrize(
    ("message", "invalid_line", "valid_line"),
    [
        ("open", "", "abrir"),
        ("open", "( )", "abrir"),
        ("open {name}", "abrir", "abrir %s"),
        ("open 1,000 files", "abrir 100 archivos", "abrir 1.000 archivos"),
        ("open files", "abrir 2 archivos", "abrir archivos"),
        ("open 5 kg", "kg abrir 5", "abrir 5 kg"),
        (Message("{a} of {b}", has_fixed_code_order=True), "%s de %2$s", "%s de %s"),
    ],
)
def test_invalid_hypothesis_is_skipped(message, invalid_line, valid_line):
    assert select_line(message, [invalid_line]) is None
    assert select_line(message, [invalid_line, valid_line]) == valid_line


def test_term_may_add_a_number():
    term = TermConstraint(0, 0, 1, [TermForm("2FA")], is_hard_constraint=True)
    assert select_line("login", ["2FA"], [term]) == "2FA"
