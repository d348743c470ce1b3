"""The polarity of the pipeline's translations."""

from dataclasses import replace

import pytest

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.smt.decoder.features import FeatureLayout
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.pipeline import CorpusModels

from ..polarity.corpora import get_particle_model, get_prefix_model
from ..stubs import DictionaryEngineStub, create_memory, create_pipeline


def translate_text(text, engine, polarity_model=None, memory=None):
    corpus_models = CorpusModels(polarity_model=polarity_model)
    pipeline = create_pipeline(engine, corpus_models=corpus_models, memory=memory)
    (result,) = pipeline.translate_messages([text])
    return result.text, [str(issue) for issue in result.issues]


def train_translator(rows):
    sources, targets, links = zip(*rows, strict=True)
    bitext = Bitext(TokenizedCorpus.from_lines(sources), TokenizedCorpus.from_lines(targets))
    weights = FeatureLayout(1, (4,)).create_default_weights()
    engine = EmbeddedEngine(is_pruning_enabled=False)
    return engine.build_baseline_translator(bitext, WordAlignment.from_lines(links), weights)


def test_added_negation_is_retried():
    engine = DictionaryEngineStub({"red": ["no rojo", "nunca rojo", "rojo"]})
    assert translate_text("red", engine) == ("rojo", [])


def test_learned_prefix_is_retried():
    engine = DictionaryEngineStub({"file open": ["elifar munepoar", "elifar nepoar"]})
    assert translate_text("file open", engine, get_prefix_model()) == ("elifar nepoar", [])


@pytest.mark.parametrize("provides_alignment", [True, False])
def test_mismatch_that_only_the_learned_model_finds_is_flagged(provides_alignment):
    engine = DictionaryEngineStub({"file writable": ["elifar dekcol"]}, provides_alignment)
    actual = translate_text("file writable", engine, get_particle_model())
    assert actual == ("elifar dekcol", ["negation: a negation seems added"])


def test_suspected_prefix_is_flagged_and_not_retried():
    engine = DictionaryEngineStub({"file print": ["elifar muunseen", "elifar tnirpar"]})
    actual = translate_text("file print", engine, get_prefix_model())
    assert actual == ("elifar muunseen", ["negation: a negation seems added"])


def test_stored_paraphrase_of_a_deleted_negation_is_flagged():
    memory = create_memory(fuzzy_pairs=[("the file is not open", "eht elifar si yllufi desolc")])
    engine = DictionaryEngineStub({"the file is open": ["eht elifar si yllufi desolc"]})
    actual = translate_text("the file is open", engine, get_particle_model(), memory)
    assert actual == ("eht elifar si yllufi desolc", ["negation: a negation seems added"])


def test_copied_word_neither_adds_nor_loses_a_negation():
    translator = train_translator([("file", "elifar", "0-0")])
    assert translate_text("file munepolis", translator, get_prefix_model()) == (
        "elifar munepolis",
        [],
    )


def test_negator_that_only_an_implicit_negator_of_another_phrase_explains_is_flagged():
    translator = train_translator([("missing", "tnesba", "0-0"), ("open", "mu nepoar", "0-0 0-1")])
    _, issues = translate_text("missing open", translator, get_particle_model())
    assert issues == ["negation: a negation seems added"]


def test_negator_that_rides_along_in_a_phrase_pair_is_avoided(monkeypatch):
    monkeypatch.setattr("smtmwe.translation.sentence_translator.MAX_NBEST_SIZE", 1)
    rows = [("file not open", "elifar mu nepoar", "0-0 2-1 2-2")] * 20
    translator = train_translator([*rows, ("open", "nepoar", "0-0")])
    model = get_particle_model()
    empty_model = replace(model, target=replace(model.target, negators=[]))
    assert translate_text("file open", translator, empty_model) == ("elifar mu nepoar", [])
    assert translate_text("file open", translator, model) == ("elifar nepoar", [])


class BeamEngineStub(DictionaryEngineStub):
    def select_beam_rank(self, beam_rank):
        beams = {line: beam[beam_rank:] for line, beam in self.scripted_nbest_lists.items()}
        return replace(self, scripted_nbest_lists=beams)


def test_network_is_retried_with_the_next_hypotheses_of_its_beam():
    engine = BeamEngineStub({"not red": ["rojo", "muy rojo", "no rojo"]}, provides_alignment=False)
    assert translate_text("not red", engine) == ("no rojo", [])
    assert len(engine.requests) == 3
