"""Selecting idioms, and generating and filtering synthetic pairs for them."""

import re

import pytest

import smtmwe
from smtmwe import UserError
from smtmwe.corpus.sources import RawCorpus
from smtmwe.corpus.splits import DataSplits
from smtmwe.neural.augmentation import SyntheticIdiomPairs, filter_synthetic_pairs, select_idioms
from smtmwe.text.language_pair import LanguagePair
from tests.neural.mock_chat_server import run_mock_chat_server


@pytest.fixture
def server(monkeypatch):
    with run_mock_chat_server(monkeypatch) as server:
        yield server


def build_corpus(*pairs):
    return RawCorpus([source for source, _ in pairs], [target for _, target in pairs], [])


def test_augmentation_run_resumes_after_failure_and_scores_seen_and_unseen_idioms(
    server, corpus, tmp_path
):
    (tmp_path / "idioms.tsv").write_text("blood bath\tmasacre\nsoap war xx\tpelea\n")
    (tmp_path / "test.tsv").write_text("red blood bath\trojo masacre 1\nsoap war xx\tpelea\n")
    options = corpus | {
        "strategy": "augment",
        "idioms": tmp_path / "idioms.tsv",
        "idiom_count": 1,
        "idiom_sentences": 5,
        "chat_address": server.base_url,
        "chat_model": "m",
        "test": tmp_path / "test.tsv",
        "compare_neural": "chat",
        "out": tmp_path / "run",
    }
    server.failures = [None, None, None, 401]
    with pytest.raises(UserError, match="Replies so far are kept"):
        smtmwe.run(**options)

    run = smtmwe.run(**options)
    # Generated sentences, their translations, test sentences, and the failed request.
    assert len(server.requests) == 5 + 5 + 2 + 1
    assert "Kept 5 written pairs, for 1 of 1 idioms." in run.report.list_notes()
    assert (run.folder / "written-pairs.tsv").read_text().count("rojo masacre") == 5
    assert (run.folder / "translations/chat.test.1.txt").read_text() == "rojo\nrojo\n"
    table = smtmwe.table(run.report, "mwe-accuracy")
    assert set(table[table["by"] == "in written pairs"]["group"]) == {"seen", "unseen"}
    with pytest.raises(UserError, match="no system chat"):
        smtmwe.load_translator(run.folder, "chat")


def test_substitution_teaches_idiom_without_chat_model(tmp_path):
    (tmp_path / "idioms.csv").write_text("en,es\nred herring,pista falsa\n")
    options = {"strategy": "augment-slots", "runs": 1, "dev_size": 50, "test_size": 20}
    run = smtmwe.run(**options, idioms=tmp_path / "idioms.csv", out=tmp_path / "run")
    _, *rows = (run.folder / "slotted-pairs.tsv").read_text().lower().splitlines()
    assert len(rows) > 10
    assert all(re.match("[^\t]*red herring[^\t]*\t.*pista falsa", row) for row in rows)
    translate = smtmwe.load_translator(run.folder, "augment-slots")
    assert "pista falsa" in translate(["Delete the red herring."])[0].lower()


def test_idiom_selection_counts_inflected_forms():
    idioms = build_corpus(("red herring", "x"), ("kick the bucket", "y"), ("hot dog", "z"))
    corpus = build_corpus(("He kicked the bucket.", ""), ("Kick-the-buckets! Red, herring", ""))
    selection = select_idioms(idioms, corpus, "en", max_idiom_count=2)
    assert selection.idioms.source == ["kick the bucket", "red herring"]
    assert selection.corpus_counts == [2, 0]


def test_filter_counts_dropped_pairs_by_reason():
    pairs = build_corpus(
        ("Two hot dogs", "Dos perritos"),
        ("two hot dogs!", "perrito"),
        ("A dog", "Un perrito"),
        ("A hot dog", "Un perro"),
        ("My hot dog.", "Mi perrito"),
        ("His hot dog", 'Usa "perrito": su perro'),
    )
    candidates = SyntheticIdiomPairs(pairs, idioms=build_corpus(*[("hot dog", "perrito")] * 6))
    splits = DataSplits(
        train=build_corpus(("a", "b")),
        dev=build_corpus(("c", "d")),
        test_sets=[build_corpus(("my hot dog", "e"))],
        dropped_counts={},
        train_overlap_fractions=[],
    )
    actual = filter_synthetic_pairs(candidates, splits, LanguagePair("en", "es"), max_word_count=80)
    assert actual.retained.pairs.source == ["Two hot dogs"]
    assert list(actual.dropped_counts) == [
        "a duplicate",
        "no idiom in the source",
        "no equivalent in the target",
        "a side that is in dev or test",
        "an echo of the prompt",
    ]
