"""Tests of training the CRF identifier, and of predicting with the stored model."""

import random
import subprocess
import sys

import pytest

from smtmwe.formats.cupt import CuptSentence, MweMention
from smtmwe.mwe.identification import training

# Imports every module of `smtmwe.mwe`, and then runs the command line, with CRFsuite unavailable.
CLI_WITHOUT_CRFSUITE = """
import importlib, pkgutil, sys
sys.modules["pycrfsuite"] = None
import smtmwe.mwe
for module in pkgutil.walk_packages(smtmwe.mwe.__path__, "smtmwe.mwe."):
    importlib.import_module(module.name)
from smtmwe.cli.main import main
main()
"""


def generate_cupt(sentence_count, seed):
    """Return annotated sentences in which `kick … off` is an MWE only before `today`."""
    rng = random.Random(seed)
    blocks = []
    for _ in range(sentence_count):
        gap_words = rng.choices(["it", "them", "all"], k=rng.randrange(2))
        last_word = rng.choice(["today", "grass"])
        sentence = CuptSentence.from_forms(["we", "kick", *gap_words, "off", last_word], "")
        mention = MweMention((1, 2 + len(gap_words)), "VPC")
        blocks.append(sentence.to_cupt([mention] if last_word == "today" else []))
    return "".join(blocks)


@pytest.fixture(scope="module")
def train_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("identifier") / "train.cupt"
    path.write_text(generate_cupt(sentence_count=150, seed=1))
    return path


@pytest.fixture(scope="module")
def model_directory(invoke_cli, train_path):
    directory = train_path.with_name("model")
    invoke_cli("identify", "train", train_path, "--out", directory)
    return directory


def test_crf_learns_the_context_of_an_mwe(invoke_cli, model_directory, tmp_path):
    expected = generate_cupt(sentence_count=150, seed=2)
    test_path = tmp_path / "test.cupt"
    test_path.write_text(expected)

    output = invoke_cli("identify", "predict", test_path, "--model", model_directory)

    _header, actual = output.split("\n", 1)
    assert actual == expected


def test_training_without_crfsuite_fails_first_and_names_the_extra(
    invoke_cli, train_path, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "pycrfsuite", None)
    monkeypatch.setattr(
        training, "extract_column_text", lambda *_: pytest.fail("Training started.")
    )

    message = invoke_cli("identify", "train", train_path, "--out", tmp_path / "model", status=2)

    assert 'pip install ".[identify]"' in message
    assert "C++ compiler on Python 3.15" in message


def test_prediction_does_not_import_crfsuite(model_directory, train_path):
    arguments = ["identify", "predict", train_path, "--model", model_directory]

    output = subprocess.check_output(
        [sys.executable, "-c", CLI_WITHOUT_CRFSUITE, *arguments], text=True
    )

    _header, actual = output.split("\n", 1)
    assert actual == train_path.read_text()
