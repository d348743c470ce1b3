"""Looking up and running trained, NLTK and spaCy taggers."""

import json

import nltk
import pytest
import spacy

import smtmwe
from smtmwe.tagging.tagger import TaggerReference, tag_corpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@pytest.fixture(scope="module")
def treebank_path(tmp_path_factory, format_conllu):
    rows = ["1 The the DET", "2 red red ADJ", "3 cars car NOUN", "4 stop stop VERB", ""] * 30
    path = tmp_path_factory.mktemp("treebank") / "a.conllu"
    path.write_text(format_conllu(rows))
    return path


@pytest.fixture(scope="module")
def tagger_directory(invoke_cli, treebank_path):
    directory = treebank_path.parent / "tagger"
    invoke_cli("tagger", "train", treebank_path, "--out", directory)
    return directory


@pytest.fixture
def text_path(tmp_path):
    path = tmp_path / "a.en"
    path.write_text("The red cars stop\n")
    return path


@pytest.fixture
def nltk_data_directory(tmp_path, monkeypatch):
    """An empty directory that is NLTK's only data path."""
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    return tmp_path


def test_trained_tagger_reproduces_training_tags(invoke_cli, tagger_directory, treebank_path):
    actual = invoke_cli("tagger", "evaluate", tagger_directory, treebank_path)
    assert actual == "100.00%\n"


def test_extraction_uses_tags_of_trained_tagger(invoke_cli, tagger_directory, text_path):
    actual = invoke_cli("extract", text_path, "--tagger", tagger_directory)
    assert "\nred car\tADJ NOUN\t1\t" in actual


def test_tag_patterns_without_tagger_are_rejected(invoke_cli, text_path):
    error = invoke_cli("extract", text_path, "--patterns", "en", status=2)
    assert "Give a --tagger" in error


def test_training_into_non_empty_directory_is_rejected(invoke_cli, treebank_path):
    error = invoke_cli("tagger", "train", treebank_path, "--out", treebank_path.parent, status=2)
    assert "exists" in error


def test_spacy_tags_unescaped_tokens_without_retokenizing(tmp_path):
    pipeline = spacy.blank("en")
    pipeline.add_pipe("attribute_ruler").add([[{"ORTH": "can't"}]], {"POS": "AUX"})
    pipeline.to_disk(tmp_path)
    corpus = TokenizedCorpus.from_lines(["", "we can&apos;t"])
    tagger = TaggerReference.from_name(f"spacy:{tmp_path}")
    actual = tag_corpus(corpus, "en", tagger).pos.lines()
    assert actual == ["", "X AUX"]


def test_missing_nltk_model_is_rejected_with_download_command(nltk_data_directory):
    with pytest.raises(smtmwe.UserError, match="nltk.downloader"):
        TaggerReference.from_name("nltk")


def test_directory_without_tagger_is_rejected(tmp_path):
    with pytest.raises(smtmwe.UserError, match="missing or damaged"):
        TaggerReference.from_name(str(tmp_path))


def test_installed_nltk_model_is_loaded(nltk_data_directory):
    model_directory = nltk_data_directory / "taggers/averaged_perceptron_tagger_eng"
    model_directory.mkdir(parents=True)
    model = {"weights": {"bias": {"JJ": 1.0}}, "tagdict": {"car": "NN"}, "classes": ["NN", "JJ"]}
    for component, content in model.items():
        path = model_directory / f"averaged_perceptron_tagger_eng.{component}.json"
        path.write_text(json.dumps(content))
    tagger = TaggerReference.from_name("nltk")
    actual = tagger.predict_tags(TokenizedCorpus.from_lines(["red car"])).lines()
    assert actual == ["JJ NN"]
