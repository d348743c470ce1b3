"""Run directories, models and configuration files as earlier releases wrote them.

These tests use only the public API, so that they detect a rename that changes a stored format.
Never regenerate an archive with later code. Each `NAME-0.4.0.zip` comes from a generated
English-Spanish corpus, and its `expected.json` has the inputs and the outputs of release 0.4.0.
To keep the archives small, they have tiny networks and no `report.html`, and
`run-0.4.0.zip` packs every array of 8 KiB or more.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import smtmwe

PHRASE_BASED_FIXTURES = ["run", "imported", "idiomaticity"]
NEURAL_FIXTURES = ["neural", "combined", "pretrained"]
MIN_MATCHING_FRACTION = 0.85
"""Of a network's output lines. Floating-point and 8-bit arithmetic differ between CPUs."""


def read_json(path):
    return json.loads(path.read_bytes())


def convert_to_records(frame, decimals=10):
    return json.loads(frame.to_json(orient="records", double_precision=decimals))


@pytest.fixture
def unpack_fixture(tmp_path):
    """Return a function that unpacks `NAME-RELEASE.zip` and returns the new directory."""

    def unpack_archive(name, release="0.4.0"):
        shutil.unpack_archive(Path(__file__).with_name(f"{name}-{release}.zip"), tmp_path / name)
        return tmp_path / name

    return unpack_archive


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0", "0.3.0"])
def test_format_1_run_reproduces_its_results_and_translations(release, unpack_fixture, tmp_path):
    run_directory = unpack_fixture("run", release)
    expected_results = read_json(run_directory / "results.json")

    report = smtmwe.load_report(run_directory)

    assert report.results() == expected_results
    for system in expected_results["systems"]:
        translation_path = run_directory / system["runs"][0]["translation"]
        expected = translation_path.read_text("utf-8").splitlines()
        translator = smtmwe.load_translator(run_directory, system["name"])
        actual = translator(report.comparisons[0].source_lines)
        assert actual == expected
    smtmwe.write_page(report, tmp_path / "page.html")
    smtmwe.export(run_directory, tmp_path / "model", "dual-table")
    assert (tmp_path / "model/moses.ini").exists()


@pytest.mark.parametrize("name", PHRASE_BASED_FIXTURES + NEURAL_FIXTURES)
def test_format_2_run_reproduces_its_results_and_tables(name, unpack_fixture, tmp_path):
    directory = unpack_fixture(name)
    expected_tables = read_json(directory / "expected.json")["tables"]

    report = smtmwe.load_report(directory / "run")

    assert report.results()["systems"] == read_json(directory / "run/results.json")["systems"]
    for table_name, expected in expected_tables.items():
        actual = convert_to_records(smtmwe.table(report, table_name), decimals=3)
        assert actual == expected, table_name
    smtmwe.write_page(report, tmp_path / "page.html")
    assert (tmp_path / "page.html").exists()


@pytest.mark.parametrize("name", PHRASE_BASED_FIXTURES)
def test_stored_phrase_based_systems_reproduce_their_translations(name, unpack_fixture):
    directory = unpack_fixture(name)
    recording = read_json(directory / "expected.json")

    for system, expected in recording["translations"].items():
        translator = smtmwe.load_translator(directory / "run", system, memory=False)
        actual = translator(recording["source"])
        assert actual == expected, system


@pytest.mark.parametrize("name", NEURAL_FIXTURES)
def test_stored_networks_reproduce_most_of_their_translations(name, unpack_fixture):
    directory = unpack_fixture(name)
    recording = read_json(directory / "expected.json")

    for system, expected in recording["translations"].items():
        with smtmwe.jobs(1):
            translator = smtmwe.load_translator(directory / "run", system, memory=False)
            actual = translator(recording["source"])
        match_count = sum(
            actual_line == expected_line
            for actual_line, expected_line in zip(actual, expected, strict=True)
        )
        assert match_count >= MIN_MATCHING_FRACTION * len(expected), system


@pytest.mark.parametrize("name", ["neural", "pretrained"])
def test_stored_network_returns_other_hypotheses_of_its_beam(name, unpack_fixture):
    directory = unpack_fixture(name)
    lines = read_json(directory / "expected.json")["source"][:4]
    with smtmwe.jobs(1):
        pipeline = smtmwe.load_translator(directory / "run", memory=False)
        expected = pipeline(lines)
        ranked_pipeline = replace(pipeline, translator=pipeline.translator.select_beam_rank(1))
        assert ranked_pipeline(lines) != expected
        assert pipeline(lines) == expected


def test_stored_glossary_applies_with_the_mode_of_each_term(unpack_fixture):
    translator = smtmwe.load_translator(unpack_fixture("run") / "run", "best", memory=False)

    forced, exact, copied, forbidden = translator(
        ["Open the folder.", "Print the report.", "Copy the hard disk.", "Save the file."]
    )

    assert "cajón" in forced
    assert "Informe X" in exact
    assert "hard disk" in copied
    assert "archivo" not in forbidden


def test_stored_memory_returns_training_pairs_and_added_pairs(unpack_fixture):
    directory = unpack_fixture("run")
    expected = read_json(directory / "expected.json")["memory"]

    translations = smtmwe.load_translator(directory / "run", "best")(list(expected))

    actual = dict(zip(expected, translations, strict=True))
    assert actual == expected


def test_stored_addition_is_listed_and_can_be_undone(unpack_fixture):
    directory = unpack_fixture("run")
    run_directory = directory / "run"
    expected = read_json(directory / "expected.json")["additions"]
    source = ["Restart the computer now."]
    added_translation = ["Reinicie el ordenador ya."]

    actual = convert_to_records(smtmwe.additions(run_directory))

    assert actual == expected
    assert smtmwe.load_translator(run_directory)(source) == added_translation
    smtmwe.undo(run_directory, 1)
    assert smtmwe.load_translator(run_directory)(source) != added_translation


def test_stored_run_accepts_a_new_addition(unpack_fixture, tmp_path):
    run_directory = unpack_fixture("run") / "run"
    (tmp_path / "pairs.tsv").write_text("Lock the screen.\tBloquee la pantalla.\n", "utf-8")

    smtmwe.add(run_directory, tmp_path / "pairs.tsv")

    actual = smtmwe.load_translator(run_directory)(["Lock the screen."])
    assert actual == ["Bloquee la pantalla."]
    assert len(smtmwe.additions(run_directory)) == 2


@pytest.mark.parametrize("model", ["crf", "encoder"])
def test_stored_identifier_marks_the_same_mwes(model, unpack_fixture):
    directory = unpack_fixture("identifier")

    for file_name, expected in read_json(directory / "expected.json")[model].items():
        actual = convert_to_records(smtmwe.identify(directory / file_name, directory / model))
        assert actual == expected, file_name


def test_stored_tagger_assigns_the_same_tags(unpack_fixture):
    directory = unpack_fixture("tagger")
    tagger = str(directory / "tagger")
    expected = read_json(directory / "expected.json")

    accuracy = smtmwe.tagger_accuracy(tagger, directory / "test.conllu")
    candidates = smtmwe.extract(directory / "test.en", "en", tagger=tagger)

    actual = {"accuracy": accuracy, "candidates": convert_to_records(candidates)}
    assert actual == expected


def test_stored_idiomaticity_classifier_predicts_the_same_probabilities(unpack_fixture):
    directory = unpack_fixture("idiomaticity")
    expected = read_json(directory / "expected.json")["predictions"]

    actual = smtmwe.predict_idiomaticity(directory / "classifier", directory / "test.csv")

    assert list(actual["Label"]) == [row["Label"] for row in expected]
    expected_probabilities = [row["Idiomatic"] for row in expected]
    assert list(actual["Idiomatic"]) == pytest.approx(expected_probabilities, abs=0.02)


def test_stored_config_runs_with_the_same_option_values(unpack_fixture, tmp_path):
    directory = unpack_fixture("config")
    expected = yaml.safe_load((directory / "config.yaml").read_text("utf-8"))

    smtmwe.run(directory / "config.yaml", out=tmp_path / "run", jobs=1)

    written_text = (tmp_path / "run/config.yaml").read_text("utf-8")
    written_options = yaml.safe_load(written_text.replace(f"{directory}/", ""))
    actual = {name: written_options[name] for name in expected}  # Later releases may add options.
    assert actual == expected
