"""Predicting the form of a term from its source context."""

import numpy as np
import pytest

import smtmwe
from smtmwe.text.tokenized_corpus import TokenizedCorpus


@pytest.mark.parametrize(
    ("governor", "expected"),
    [("so", "jauna zvaigzna"), ("see", "jauno zvaigznu"), ("in", "jaunē zvaigznē")],
)
def test_unseen_term_is_inflected_with_agreement_without_lemmatizer(
    inflection_model, governor, expected
):
    source = TokenizedCorpus.from_lines([f"{governor} the new star"])
    (forms,) = inflection_model.predict_forms([["jauna", "zvaigzna"]], source, np.array([3]))
    best_tokens, _ = forms[0]
    assert " ".join(best_tokens) == expected
    assert sum(np.exp(log_prob) for _, log_prob in forms) == pytest.approx(1, abs=1e-5)


def test_acronym_is_not_inflected(inflection_model):
    source = TokenizedCorpus.from_lines(["see the agency"])
    actual = inflection_model.predict_forms([["NASA"]], source, np.array([2]))
    expected = [[(["NASA"], 0.0)]]
    assert actual == expected


def test_latvian_terms_are_inflected_for_case(shared_directory, glossary_case_directory, tmp_path):
    memory_paths = sorted((shared_directory / "data/catalogues/lv/memory").iterdir())
    run = smtmwe.run(
        train=memory_paths,
        source="en",
        target="lv",
        strategy="baseline",
        runs=1,
        out=tmp_path / "run",
    )
    translator = smtmwe.load_translator(
        run.folder, glossary=glossary_case_directory / "latvian.csv"
    )
    source_lines = (glossary_case_directory / "latvian.en").read_text("utf-8").splitlines()
    open_file, _, empty_trash, move_files, add_tags = translator(source_lines)
    assert open_file == "Atvērt datni"
    assert empty_trash == "Iztukšot miskasti"
    assert move_files.endswith("datnes uz mapi.")
    assert add_tags.replace("_", "") == "Pievienot birkas…"
    assert add_tags.count("_") == 1
