"""Masking for models that read and write raw text."""

from dataclasses import dataclass, field

import pytest

from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.raw_text_adapter import RawTextAdapter
from smtmwe.translation.types import SourceBatch

from .stubs import create_glossary, create_sentence_state, create_sentence_translator


@dataclass
class FixedReplyModelStub:
    """A raw-text model that gives one reply to every line."""

    reply: str
    unencodable_characters: str = "μñ"
    received_lines: list[str] = field(default_factory=list)

    def translate_lines(self, lines):
        self.received_lines += lines
        return [self.reply] * len(lines)

    def find_unencodable_words(self, words):
        return [word for word in words if not set(word).isdisjoint(self.unencodable_characters)]


def translate_sentence(model, text, terms=None):
    sentence = create_sentence_state(text, glossaries=[create_glossary(terms)] if terms else [])
    create_sentence_translator(RawTextAdapter(model)).translate_sentences([sentence])
    return sentence.translation


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open the file, now!", "Open the file, now!"),
        ("Open %s of --all", "Open X1 of X2"),
        ("Open μg", "Open X1"),
        ("Open X5 of %s", "Open X5 of Y1"),
        ("Open «red» now", 'Open "red" now'),
        ("Open file{name}", "Open file X1"),
    ],
)
def test_model_reads_raw_text_with_symbols_for_masked_tokens(text, expected):
    model = FixedReplyModelStub("")
    translate_sentence(model, text)
    assert model.received_lines[-1] == expected


def test_symbols_are_replaced_in_the_order_of_the_reply():
    translation = translate_sentence(FixedReplyModelStub("X2: abrir X1"), "Open {name} of --all")
    assert translation.text == "--all: abrir {name}"


def test_term_is_sent_as_a_symbol_and_returned_as_its_translation():
    model = FixedReplyModelStub("Abrir el X1.")
    translation = translate_sentence(model, "Open the red file.", {"red file": "libro rojo"})
    assert model.received_lines == ["Open the X1."]
    assert (translation.text, translation.terms_used) == ("Abrir el libro rojo.", ["libro rojo"])


def test_reply_keeps_its_case_and_spacing_and_has_no_score_or_phrases():
    translation = translate_sentence(FixedReplyModelStub("abrir , ya!"), "Open now")
    assert (translation.text, translation.model_score) == ("abrir , ya!", None)
    assert translation.phrases == []


@pytest.mark.parametrize(
    ("text", "expected"), [("μg open now", "μg abrir ahora"), ("open now μg", "abrir μg ahora")]
)
def test_dropped_word_is_inserted_at_its_relative_source_position(text, expected):
    assert translate_sentence(FixedReplyModelStub("abrir ahora"), text).text == expected


@pytest.mark.parametrize("reply", ["abrir", "abrir X1 X1", ""])
def test_dropped_or_repeated_inline_code_gives_no_translation(reply):
    assert translate_sentence(FixedReplyModelStub(reply), "open {name}") is None


@pytest.mark.parametrize(
    ("reply", "expected"),
    [("espa\ufffdol", "español"), ("qq\ufffdqq", "qq\ufffdqq"), ("\ufffd abrir", "abrir")],
)
def test_missing_letter_is_filled_in_only_if_a_known_word_results(reply, expected):
    assert translate_sentence(FixedReplyModelStub(reply), "open").text == expected


def test_batch_without_raw_text_context_is_rejected():
    source = SourceBatch(TokenizedCorpus.from_lines(["open"]))
    with pytest.raises(ValueError, match="raw_text_context"):
        RawTextAdapter(FixedReplyModelStub("")).translate_batch(source)
