"""Finding the glossary terms of sentences, and the memory options that avoid them."""

from smtmwe.terms.constraints import TermConstraintBuilder
from smtmwe.text.constraints import TokenSpan
from smtmwe.translation.stages.fuzzy_matching import add_memory_options
from smtmwe.translation.stages.term_constraints import add_term_constraints

from ..stubs import create_glossary, create_memory, create_tokenized_sentence, get_text_processors


def create_constrained_sentences(texts, terms, literal_use_finder=None):
    glossaries = [create_glossary(terms)]
    sentences = [create_tokenized_sentence(text, glossaries=glossaries) for text in texts]
    builder = TermConstraintBuilder(get_text_processors())
    add_term_constraints(sentences, builder, literal_use_finder)
    return sentences


def list_terms(sentence):
    return [
        (term.start, term.end, term.target_forms[0].tokens) for term in sentence.term_constraints
    ]


def test_each_sentence_gets_its_terms():
    sentences = create_constrained_sentences(["open", "the red file"], {"red file": "libro"})
    assert list(map(list_terms, sentences)) == [[], [(1, 3, "libro")]]


def test_term_with_an_inline_code_is_matched_and_masked():
    (sentence,) = create_constrained_sentences(
        ["the my_file page"], {"my_file page": "hoja my_file"}
    )
    assert list_terms(sentence) == [(1, 3, "hoja {code}")]


def test_literal_use_gets_no_term():
    literal_span = TokenSpan(1, 0, 2)
    sentences = create_constrained_sentences(
        ["red file", "red file"], {"red file": "libro"}, lambda text: [literal_span]
    )
    assert list(map(list_terms, sentences)) == [[(0, 2, "libro")], []]
    assert [sentence.literal_spans for sentence in sentences] == [[], [literal_span]]


def test_memory_options_that_overlap_a_term_are_dropped():
    (sentence,) = create_constrained_sentences(["delete the red page"], {"the": "la"})
    memory = create_memory(fuzzy_pairs=[("delete the red file", "borre un colorado fichero")])
    add_memory_options([sentence], memory)
    assert {option.translation for option in sentence.memory_options} == {"borre", "colorado"}
    assert sentence.fuzzy_similarity == 0.75
