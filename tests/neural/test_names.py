"""Networks that are trained on the corpus must copy the names that it lacks."""

import pytest

from smtmwe.combination.candidate_filter import NeuralHypothesisFilter
from smtmwe.neural.decoding.subword_translator import SubwordTranslator
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from ..translation.stubs import DICTIONARY, create_pipeline


class SubwordTokenizerStub:
    def is_unknown_word(self, word):
        return False


class MisspellingTranslatorStub(SubwordTranslator):
    """Translates by `DICTIONARY`, and drops the last letter of every other word."""

    def _translate_corpus(self, source):
        return TokenizedCorpus.from_lines(
            " ".join(DICTIONARY.get(word, word[:-1] if word.isalpha() else word) for word in words)
            for words in source.to_token_lists()
        )


def test_sentence_with_a_misspelled_name_is_translated_again_with_the_name_masked():
    translator = MisspellingTranslatorStub(None, None, SubwordTokenizerStub(), None, beam_size=1)
    actual = create_pipeline(translator)(["Open the file of Anouk Oz", "Open the sidebar"])
    assert actual == ["Abrir el archivo de Anouk Oz", "Abrir el sideba"]


@pytest.mark.parametrize(
    ("line", "expected"), [("de Anouk Oz", True), ("de Anouk oz", True), ("de Anuk Oz", False)]
)
def test_combination_rejects_a_hypothesis_that_misspells_a_name(line, expected):
    hypothesis_filter = NeuralHypothesisFilter(
        source_tokens=["of", "Anouk", "Oz"],
        smt_line="de Anouk Oz",
        term_constraints=[],
        target_vocabulary=set(),
        names={"Anouk", "Oz"},
    )
    assert hypothesis_filter.is_acceptable(line) == expected
