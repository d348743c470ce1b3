"""Inferring the typographic conventions of a corpus."""

import pytest

from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.translation.typography import TypographyConventions, infer_typography

from .stubs import get_text_processors
from .test_preprocessing import create_corpus


def train_target_processor(lines, language):
    tokenizer = Tokenizer.from_language(language)
    return train_text_processor(lines, tokenizer, lowercase=False).text_processor


def test_frequent_conventions_are_inferred():
    corpus = create_corpus([('_Open "file"?', "Abrir «archivo» ya\u202f?(_O)")] * 3)
    typography = infer_typography(corpus, get_text_processors())
    assert typography.get_quotation_marks("'", "'") == ("«", "»")
    assert typography.no_break_spaces == {"?": "\u202f"}
    assert typography.appends_accelerator_keys


def test_rare_quotation_style_is_not_a_convention():
    typography = infer_typography(create_corpus([('"a"', "«a»")] * 2), get_text_processors())
    assert typography.get_quotation_marks('"', '"') == ('"', '"')


@pytest.mark.parametrize(
    ("language", "target", "expected"),
    [("gl", "¿Abrir?", "¿¡"), ("gl", "Abrir?", ""), ("es", "Abrir?", "¿¡")],
)
def test_inverted_marks_follow_the_orthography_or_the_corpus(language, target, expected):
    target_processor = train_target_processor([target], language)
    text_processors = get_text_processors()._replace(target=target_processor)
    typography = infer_typography(create_corpus([("Open?", target)] * 5), text_processors)
    assert typography.get_inverted_marks(target_processor) == expected


def test_run_without_a_record_of_inverted_marks_uses_those_of_its_spacing_model():
    target_processor = train_target_processor(["¿Abrir?"] * 3, "es")
    assert TypographyConventions().get_inverted_marks(target_processor) == "¿"
