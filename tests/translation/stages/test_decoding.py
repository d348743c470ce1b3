"""Building an engine's input, and reading its n-best lists."""

import pytest

from smtmwe.text.constraints import TokenSpan
from smtmwe.translation.results import TranslatedPhrase
from smtmwe.translation.stages.decoding import SentenceDecoder
from smtmwe.translation.state import SentenceHypothesis

from ..stubs import (
    DictionaryEngineStub,
    create_target_tokens,
    create_tokenized_sentence,
    get_text_processors,
)


def test_hypothesis_has_aligned_tokens_unescaped_phrases_and_score():
    sentence = create_tokenized_sentence("Open &")
    SentenceDecoder(DictionaryEngineStub(), get_text_processors()).decode_sentences([sentence], 1)
    expected = SentenceHypothesis(
        tokens=create_target_tokens(("abrir", 0, 1), ("&amp;", 1, 2)),
        phrases=[TranslatedPhrase("table", "abrir"), TranslatedPhrase("table", "&")],
        model_score=-1.0,
    )
    assert list(sentence.hypotheses) == [expected]


@pytest.mark.parametrize(
    ("nbest_rank", "hypothesis_count", "expected"),
    [(0, 1, ["a"]), (0, 5, ["a", "b", "c"]), (1, 1, ["b"]), (1, 5, ["b", "c"]), (7, 1, ["c"])],
)
def test_hypotheses_start_at_the_requested_rank(nbest_rank, hypothesis_count, expected):
    sentence = create_tokenized_sentence("open", nbest_rank=nbest_rank)
    decoder = SentenceDecoder(
        DictionaryEngineStub({"open": ["a", "b", "c"]}), get_text_processors()
    )
    decoder.decode_sentences([sentence], hypothesis_count)
    assert [hypothesis.tokens[0].text for hypothesis in sentence.hypotheses] == expected


def test_pairs_measures_and_attached_placeholders_are_reordering_zones():
    texts = ["open the file", "open <b>the file</b>", "open 5 kg", "open {name}/file"]
    engine = DictionaryEngineStub()
    decoder = SentenceDecoder(engine, get_text_processors())
    decoder.decode_sentences(list(map(create_tokenized_sentence, texts)), hypothesis_count=1)
    (batch,) = engine.batches
    assert batch.reordering_zones == [TokenSpan(1, 1, 3), TokenSpan(2, 1, 3), TokenSpan(3, 1, 4)]


def test_text_of_each_pair_is_translated_alone():
    texts = ["<b>delete</b> the <i>red files</i>", "open", "the <b>page</b>"]
    sentences = list(map(create_tokenized_sentence, texts))
    engine = DictionaryEngineStub()
    SentenceDecoder(engine, get_text_processors()).decode_isolated_spans(sentences)
    assert engine.requests == [(["delete", "red files", "page"], 1)]
    actual = [sentence.isolated_span_stems for sentence in sentences]
    assert actual == [[{"elimi"}, {"rojo", "archi"}], [], [{"pagin"}]]
