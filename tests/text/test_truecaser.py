"""Truecasing, through a trained text processor."""

from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer

RIGA_LINES = ["We like Riga and the sea.", "The sea. Riga"]


def train_english_processor(lines):
    return train_text_processor(lines, Tokenizer("en"), lowercase=False)


def test_sentence_initial_words_of_training_corpus_get_mid_sentence_case():
    actual = train_english_processor(RIGA_LINES).text.lines()[1]
    assert actual == "the sea . Riga"


def test_unknown_cased_forms_get_most_frequent_case():
    text_processor = train_english_processor(RIGA_LINES).text_processor
    actual = text_processor.preprocess_lines(['"THE RIGA Sea']).lines()
    assert actual == ["&quot; the Riga sea"]


def test_headlines_are_truecased_and_unit_symbols_are_preserved():
    training_lines = ["We open the new file, 5 mm.", "Open New File"]
    text_processor = train_english_processor(training_lines).text_processor
    lines = ["Open New File", "OPEN THE FILE", "We open 5 mM"]
    actual = text_processor.preprocess_lines(lines).lines()
    expected = ["open new file", "open the file", "we open 5 mM"]
    assert actual == expected
