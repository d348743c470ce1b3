"""Tokenizing masked sentences."""

import pytest

from smtmwe import UserError
from smtmwe.translation.stages import tokenization

from ..stubs import create_sentence_state, create_tokenized_sentence, get_text_processors


def test_sentence_gets_tokens_in_both_cases_with_spacing_and_markup():
    sentence = create_tokenized_sentence("Open <b>{name}</b>, now")
    assert sentence.source_markup.tokens == ["Open", "%s", ",", "now"]
    assert sentence.source_markup.unmask_tokens() == ["Open", "{name}", ",", "now"]
    assert [(span.start, span.end) for span in sentence.source_markup.markup_spans] == [(1, 2)]
    assert sentence.engine_tokens == ["open", "%s", ",", "now"]
    assert sentence.no_space_before == [False, False, True, False]


def test_sentence_over_the_token_limit_is_rejected_with_its_line_number(monkeypatch):
    monkeypatch.setattr(tokenization, "MAX_SENTENCE_TOKENS", 2)
    sentences = [create_sentence_state("a b"), create_sentence_state("a b c", line_number=9)]
    with pytest.raises(UserError, match="Line 9 has a sentence of 3 tokens; the limit is 2"):
        tokenization.tokenize_sentences(sentences, get_text_processors().source)
