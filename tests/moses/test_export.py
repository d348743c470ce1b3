"""Exporting systems as Moses models, and importing Moses models as baselines."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

import smtmwe
from smtmwe.corpus.sources import RawCorpus
from smtmwe.mwe.retokenization import MERGE_SEPARATOR
from smtmwe.translation.preprocessing import preprocess_corpus
from smtmwe.translation.types import SourceBatch

STRATEGIES = ["dual-table", "dual-table-both", "feature", "concat"]


class ExportedSystem(NamedTuple):
    model_directory: Path
    expected_lines: list[str]
    """The original system's tokenised translations of the directory's `input.txt`."""


@pytest.fixture(scope="module")
def strategy_run(demo_run):
    """A run of STRATEGIES that shares the step cache of `demo_run`."""
    return smtmwe.run(strategy=STRATEGIES, runs=1, out=demo_run.folder.parent / "to export")


@pytest.fixture(scope="module", params=["baseline", *STRATEGIES])
def exported_system(request, strategy_run, tmp_path_factory):
    """Each system of `strategy_run`, exported with 100 test sentences as its input."""
    system_name = request.param
    export_directory = tmp_path_factory.mktemp("export")
    model_directory = export_directory / "model"
    source_path = export_directory / "raw"
    source_lines = strategy_run.report.comparisons[0].source_lines[:100]
    source_path.write_text("\n".join(source_lines), "utf-8")
    smtmwe.export(strategy_run.folder, model_directory, system_name, source_path)

    pipeline = smtmwe.load_translator(strategy_run.folder, system_name)
    corpus = RawCorpus(source_lines, source_lines, [])
    batch = SourceBatch(preprocess_corpus(pipeline.text_processors, corpus).source)
    expected_lines = pipeline.translator.translate_batch(batch).best_hypotheses.lines()
    return ExportedSystem(model_directory, expected_lines)


def count_matching_lines(actual_lines, expected_lines):
    """Count the lines that are equal once the merged tokens of `actual_lines` are split."""
    return sum(
        actual.replace(MERGE_SEPARATOR, " ").strip() == expected
        for actual, expected in zip(actual_lines, expected_lines, strict=True)
    )


def test_embedded_decoder_reproduces_translations_from_exported_model(exported_system):
    model_directory = exported_system.model_directory
    input_lines = (model_directory / "input.txt").read_text("utf-8").splitlines()
    decoder = smtmwe.MosesDecoder(model_directory / "moses.ini")
    actual_lines = decoder(input_lines).best().lines()
    assert count_matching_lines(actual_lines, exported_system.expected_lines) >= 98


@pytest.mark.skipif("MOSES_HOME" not in os.environ, reason="needs MOSES_HOME")
def test_real_moses_reproduces_translations_from_exported_model(exported_system):
    moses_path = Path(os.environ["MOSES_HOME"], "bin/moses")
    command = [moses_path, "-f", "moses.ini", "-i", "input.txt", "-v", "0"]
    output = subprocess.check_output(command, cwd=exported_system.model_directory)
    actual_lines = output.decode().splitlines()
    assert count_matching_lines(actual_lines, exported_system.expected_lines) >= 95


def test_imported_baseline_scores_like_the_exported_system(strategy_run, tmp_path):
    smtmwe.export(strategy_run.folder, tmp_path / "model", "dual-table")

    run = smtmwe.run(
        baseline_model=tmp_path / "model/moses.ini",
        runs=1,
        out=tmp_path / "run",
        store=strategy_run.folder.parent / ".smtmwe",
    )

    assert run.report.frame().delta[1] == pytest.approx(0, abs=0.1)
    translator = smtmwe.load_translator(run.folder, "baseline")
    assert translator(["Content type"]) == ["Tipo de contenido"]


def test_backoff_model_keeps_its_scores_after_import_and_export(
    moses_reference_directory, tmp_path
):
    original_ini_path = moses_reference_directory / "backoff.ini"
    run = smtmwe.run(
        train=moses_reference_directory / "train",
        dev=moses_reference_directory / "test",
        test=moses_reference_directory / "test",
        source="en",
        target="de",
        strategy="baseline",
        out=tmp_path / "run",
        baseline_model=original_ini_path,
    )
    smtmwe.export(run.folder, tmp_path / "model")

    source_lines = (moses_reference_directory / "test.en").read_text().splitlines()
    expected = smtmwe.MosesDecoder(original_ini_path, pops=5000)(source_lines).scores
    actual = smtmwe.MosesDecoder(tmp_path / "model/moses.ini", pops=5000)(source_lines).scores
    assert actual == pytest.approx(expected, abs=1e-3)
