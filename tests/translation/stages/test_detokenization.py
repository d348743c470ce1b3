"""Building the translation of a sentence from its selected hypothesis."""

import pytest

from smtmwe.text.constraints import TermConstraint
from smtmwe.translation.masking.token_markup import ProjectedMarkup
from smtmwe.translation.postprocessing import Postprocessor
from smtmwe.translation.results import TranslatedPhrase
from smtmwe.translation.stages.detokenization import detokenize_sentences
from smtmwe.translation.state import SelectedHypothesis, SentenceHypothesis, SentenceTranslation
from smtmwe.translation.typography import TypographyConventions

from ..stubs import create_target_tokens, create_tokenized_sentence, get_text_processors


def create_selected_sentence(source, line, phrase_origin="table"):
    sentence = create_tokenized_sentence(source)
    tokens = create_target_tokens((line, 0, len(sentence.engine_tokens)))
    hypothesis = SentenceHypothesis(tokens, [TranslatedPhrase(phrase_origin, line)], -1.0)
    sentence.selection = SelectedHypothesis(hypothesis, ProjectedMarkup(tokens, []))
    return sentence


def detokenize_all(*sentences):
    detokenize_sentences(sentences, Postprocessor(get_text_processors(), TypographyConventions()))


def test_sentence_without_a_selection_keeps_its_earlier_translation():
    unselected = create_tokenized_sentence("red")
    unselected.translation = SentenceTranslation("rojo")
    selected = create_selected_sentence("Open!", "abrir !")
    detokenize_all(unselected, selected)
    assert (unselected.translation.text, selected.translation.text) == ("rojo", "Abrir!")


def test_only_term_forms_in_the_hypothesis_are_reported():
    sentence = create_selected_sentence("files", "ficheros")
    form_bonuses = frozenset([("fichero", 0.0), ("ficheros", 0.0)])
    sentence.term_constraints = [TermConstraint(0, 0, 1, [], False, form_bonuses)]
    detokenize_all(sentence)
    assert sentence.translation.terms_used == ["ficheros"]


@pytest.mark.parametrize(("phrase_origin", "expected"), [("memory", 0.75), ("table", 0)])
def test_fuzzy_match_counts_only_if_a_memory_phrase_is_used(phrase_origin, expected):
    sentence = create_selected_sentence("open", "abrir", phrase_origin)
    sentence.fuzzy_similarity = 0.75
    detokenize_all(sentence)
    assert sentence.translation.fuzzy_similarity == expected
