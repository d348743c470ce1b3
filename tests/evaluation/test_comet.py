"""COMET scores, from a stub of the `comet-score` program."""

import os
import sys

import pytest

import smtmwe

COMET_STUB_SOURCE = """
import json, sys
if "--help" in sys.argv:
    sys.exit()
output_names = [argument for argument in sys.argv if argument.startswith("output")]
scores = {name: [{"COMET": len(line.split()) / 10} for line in open(name)] for name in output_names}
with open(sys.argv[sys.argv.index("--to_json") + 1], "w") as scores_file:
    json.dump(scores, scores_file)
"""
"""Scores each sentence as a tenth of its word count."""


def test_comet_score_is_mean_of_sentence_scores_from_subprocess(
    evaluation_files, tmp_path, monkeypatch
):
    stub_path = tmp_path / "comet-score"
    stub_path.write_text(f"#!{sys.executable}{COMET_STUB_SOURCE}")
    stub_path.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    report = smtmwe.compare({"a": "a", "b": "b"}, "reference.es", "source.en", comet="any")

    assert report.frame().comet.tolist() == pytest.approx([37.5, 32.5])
