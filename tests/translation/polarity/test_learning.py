"""Learning negators and antonyms from an alignment."""

import pytest

from smtmwe.storage import archive
from smtmwe.translation.polarity.lexicon import PolarityClass
from smtmwe.translation.polarity.model import PolarityModel

from .corpora import VERBS, get_particle_model, get_prefix_model, learn_model, list_rows


def test_negator_is_learned_but_not_a_word_that_only_occurs_with_it():
    assert get_particle_model().target.negators == ["mu"]


def test_word_that_is_sometimes_translated_with_a_negator_is_implicit():
    assert get_particle_model().source.implicit_negators == ["missing"]


def test_word_that_absorbs_a_negator_is_an_antonym():
    pairs = get_particle_model().antonym_pairs
    actual = [(pair.source_word, pair.target_word) for pair in pairs if pair.is_target_negative]
    assert actual == [("writable", "dekcol")]


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("Munepoar", PolarityClass.NEGATOR),
        ("munepoimos", PolarityClass.NEGATOR),
        ("nepoar", PolarityClass.AFFIRMATIVE),
        ("mubo", PolarityClass.AFFIRMATIVE),
        ("muunseen", PolarityClass.IMPLICIT_NEGATOR),
    ],
)
def test_negating_prefix_is_learned(word, expected):
    assert get_prefix_model().target.classify_token(word) is expected


def test_prefixed_word_that_occurs_only_with_another_negator_is_not_affirmative():
    rows = list_rows(lambda verb: f"mu{verb}", "0-0 2-1")
    rows.append(("open , print", "munepoar , mutnirpar", "0-0 1-1 2-2"))
    assert "mutnirpar" not in learn_model(rows).target.affirmative_words


def test_word_that_the_word_list_excludes_has_no_negating_prefix():
    rows = list_rows(lambda verb: f"mu {verb}", "0-0 1-1 2-2") * 2
    rows += [(f"{verb} its", f"{verb[::-1]} sti", "0-0 1-1") for verb in VERBS]
    rows += [(f"un{verb}", f"mu {verb[::-1]}", "0-0 0-1") for verb in VERBS]
    rows += [("units", "stinu", "0-0")]
    lexicon = learn_model(rows).source
    actual = [lexicon.classify_token(word) for word in ("unsort", "units")]
    assert actual == [PolarityClass.NEGATOR, PolarityClass.AFFIRMATIVE]


def test_corpus_without_negation_gives_an_empty_model():
    assert learn_model([("file", "elifar", "0-0")]).is_empty


def test_model_is_restored_from_its_stored_form(tmp_path):
    model = get_particle_model()
    archive.save_value(model, tmp_path / "model")
    assert archive.load_verified_value(PolarityModel, tmp_path / "model") == model
