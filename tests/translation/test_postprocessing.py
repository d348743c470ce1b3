"""Recasing and detokenizing a hypothesis whose markup has been projected."""

from functools import partial

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.markup_projection import project_markup, score_word_pairs
from smtmwe.translation.postprocessing import Postprocessor, ProjectedHypothesis
from smtmwe.translation.stages.tokenization import collect_source_tokens
from smtmwe.translation.typography import TypographyConventions

from .stubs import create_target_tokens, create_tokenized_sentence, get_text_processors


def postprocess_line(source, target_line, spacing_overrides=None, **conventions):
    """Postprocess `target_line`, whose n-th token translates the n-th token of `source`."""
    sentence = create_tokenized_sentence(source)
    phrases = [(word, index, index + 1) for index, word in enumerate(target_line.split())]
    markup = project_markup(
        sentence.source_markup, create_target_tokens(*phrases), partial(score_word_pairs, None)
    )
    hypothesis = ProjectedHypothesis(
        sentence.masked_sentence, sentence.source_markup, markup, spacing_overrides or {}
    )
    postprocessor = Postprocessor(get_text_processors(), TypographyConventions(**conventions))
    (text,) = postprocessor.detokenize_hypotheses([hypothesis], collect_source_tokens([sentence]))
    return text


@pytest.mark.parametrize(
    ("source", "target_line", "expected"),
    [
        ("Open the file", "abrir el archivo", "Abrir el archivo"),
        ("open the file", "abrir el archivo", "abrir el archivo"),
        ("OPEN THE FILE", "abrir el archivo", "ABRIR EL ARCHIVO"),
        ("open the PDF", "abrir el pdf", "abrir el PDF"),
        ("open Plone files", "abrir plone archivos", "abrir Plone archivos"),
        ("open 5 mM", "abrir 5 mm", "abrir 5 mM"),
    ],
)
def test_letter_case_follows_the_source(source, target_line, expected):
    assert postprocess_line(source, target_line) == expected


@pytest.mark.parametrize(
    ("uses_title_case", "expected"), [(True, "Abrir Archivo"), (False, "Abrir archivo")]
)
def test_title_case_follows_the_target_convention(uses_title_case, expected):
    actual = postprocess_line("Open File", "abrir archivo", uses_title_case=uses_title_case)
    assert actual == expected


@pytest.mark.parametrize(
    ("source", "target_line", "expected"),
    [
        ("open, now!", "abrir , ahora !", "abrir, ahora!"),
        ("open file{name}", "abrir archivo %s", "abrir archivo{name}"),
        ("open 5\xa0kg", "abrir 5 kg", "abrir 5\xa0kg"),
        ("open <b>red</b> file", "abrir rojo archivo", "abrir <b>rojo</b> archivo"),
        ("open<b> red </b>file", "abrir rojo archivo", "abrir<b> rojo </b>archivo"),
    ],
)
def test_spacing_follows_the_source(source, target_line, expected):
    assert postprocess_line(source, target_line) == expected


def test_term_spacing_overrides_the_spacing_model():
    overrides = {("e", "-"): True, ("-", "mail"): True}
    assert postprocess_line("open the file", "e - mail", overrides) == "e-mail"


def test_space_before_punctuation_becomes_the_target_no_break_space():
    actual = postprocess_line("open ?", "abrir ?", no_break_spaces={"?": "\u202f"})
    assert actual == "abrir\u202f?"


def test_only_outer_quotations_get_the_target_marks():
    actual = postprocess_line(
        "open \"the 'red' file\"", "abrir “ el “ rojo ” archivo ”", quotation_marks={"": ["«", "»"]}
    )
    assert actual == "abrir «el 'rojo' archivo»"


@pytest.mark.parametrize(
    ("format_flag", "target_line", "expected"),
    [
        ("c", "abrir %", "abrir%%"),
        ("python-brace", "abrir {", "abrir {{"),
        ("", "abrir %", "abrir%"),
    ],
)
def test_engine_output_is_escaped_for_the_format(format_flag, target_line, expected):
    assert postprocess_line(Message("open file", format_flag), target_line) == expected
