"""Runs that include neural systems."""

import json
import shutil

import pytest
import safetensors.torch

import smtmwe
from smtmwe import UserError
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.plan import ExperimentPlan
from smtmwe.experiment.steps.evaluation import compute_dev_bleu
from smtmwe.runs.directory import RunDirectory

FAST_TRAINING_OPTIONS = {"neural_updates": 2, "beam": 1}


def test_neural_comparison_system_is_reported_and_stored_in_run_directory(corpus, tmp_path):
    options = {"strategy": "baseline", "compare_neural": "lstm", "train_size": 100}
    run = smtmwe.run(**corpus, **FAST_TRAINING_OPTIONS, **options, out=tmp_path / "run")
    results = json.loads((run.folder / "results.json").read_text())
    assert {row["name"]: row["engine"] for row in results["systems"]} == {
        "baseline": "embedded",
        "baseline@100": "embedded",
        "lstm": "neural",
        "lstm@100": "neural",
    }
    size_table = smtmwe.table(smtmwe.load_report(run.folder), "sizes")
    assert size_table[["system", "pairs"]].values.tolist() == [
        [name, pair_count] for name in ("baseline", "lstm") for pair_count in (100, 400)
    ]
    assert [row["update"] for row in results["training"]] == [1, 2, 1, 2]
    assert "Loss and dev BLEU during training" in (run.folder / "report.html").read_text()
    weights_path = next(run.folder.glob("parts/*/*.safetensors"))
    assert "embedding.weight" in safetensors.torch.load_file(weights_path)

    # The run directory works without the step cache, and in another location.
    shutil.rmtree(tmp_path / ".smtmwe")
    moved_directory = run.folder.rename(tmp_path / "moved")
    source_lines = (corpus["data"] / "test.en").read_text().splitlines()
    expected = (moved_directory / "translations/lstm.test.1.txt").read_text().splitlines()
    with smtmwe.jobs(1):
        actual = smtmwe.load_translator(moved_directory, "lstm", memory=False)(source_lines)
    assert actual == expected
    with pytest.raises(UserError, match="Export a phrase-based"):
        smtmwe.export(moved_directory, tmp_path / "out", "lstm")


@pytest.fixture
def lstm_options(corpus, tmp_path):
    terms_path = tmp_path / "terms.tsv"
    terms_path.write_text("big dog\tperrazo\n")
    return {
        **corpus,
        **FAST_TRAINING_OPTIONS,
        "engine": "neural",
        "neural_model": "lstm",
        "dictionary": terms_path,
        "glossary": terms_path,
        "out": tmp_path / "run",
    }


def test_lstm_rejects_phrase_table_strategy_before_any_step(lstm_options, tmp_path):
    with pytest.raises(UserError, match="Cannot build dual-table.*only the Transformer"):
        smtmwe.run(**lstm_options, strategy="dual-table")
    assert not (tmp_path / ".smtmwe").exists()


def test_lstm_runs_corpus_strategies_with_forced_glossary(lstm_options):
    run = smtmwe.run(**lstm_options, strategy=["retrain", "C1"], glossary_mode="force")
    assert list(run.report.frame()["name"]) == ["baseline", "retrain", "concat-dictionary"]
    assert "perrazo" in smtmwe.load_translator(run.folder, "C1")(["red big dog"])[0]


def test_unusable_neural_options_are_rejected(
    corpus, tiny_t5_directory, tiny_gpt_directory, tmp_path
):
    pickled_directory = shutil.copytree(tiny_t5_directory, tmp_path / "pickled")
    (pickled_directory / "model.safetensors").rename(pickled_directory / "pytorch_model.bin")
    for options, expected_message in [
        ({"compare_neural": tiny_gpt_directory}, "not a sequence-to-sequence"),
        ({"compare_neural": tiny_t5_directory, "source": "es", "target": "en"}, "--neural-prefix"),
        ({"compare_neural": str(pickled_directory)}, "safetensors"),
        ({"compare_neural": "chat"}, "--chat-model"),
        ({"fine_tune": True}, "--engine neural"),
    ]:
        with pytest.raises(UserError, match=expected_message):
            smtmwe.run(**corpus | options, strategy="baseline", out=tmp_path / "run")


def test_systems_of_different_engines_are_ranked_by_same_dev_bleu(
    corpus, tiny_t5_directory, tmp_path
):
    options = corpus | {"strategy": "baseline", "compare_neural": tiny_t5_directory, "beam": 1}
    steps_by_system = ExperimentPlan(RunOptions.from_values(options)).plan_dev_bleu_scores()
    assert {steps[0].function for steps in steps_by_system.values()} == {compute_dev_bleu}
    run = smtmwe.run(**options, out=tmp_path / "run")
    assert RunDirectory(run.folder).read_manifest().default_system_name == "baseline"
