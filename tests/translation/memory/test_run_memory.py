"""The memory of a trained run, and adding pairs to it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import polib
import pytest

import smtmwe
from smtmwe.api.memory import build_addition_table
from smtmwe.translation.results import Origin

FORMAT_1_RUN_ARCHIVE = Path(__file__).parents[2] / "runs/run-0.3.0.zip"

# Each SIGKILL is sent as soon as a new file appears, or up to a millisecond later.
KILL_DURING_ADD_SCRIPT = """
import os, signal, sys, time, smtmwe
run_directory, pairs_path = sys.argv[1:]
smtmwe.add(run_directory, pairs_path)
for attempt in range(20):
    existing_files = set(os.listdir(run_directory + "/added"))
    if not (child_pid := os.fork()):
        smtmwe.add(run_directory, pairs_path)
        time.sleep(60)
    while set(os.listdir(run_directory + "/added")) <= existing_files:
        pass
    time.sleep(attempt / 20_000)
    os.kill(child_pid, signal.SIGKILL)
    assert os.waitpid(child_pid, 0)[1] == signal.SIGKILL
"""


@pytest.fixture
def run_directory(demo_run, tmp_path):
    """A copy of the demo run, which a test may modify."""
    return shutil.copytree(demo_run.folder, tmp_path / "run")


def write_pairs(path, pairs):
    path.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    return path


def test_evaluation_does_not_use_the_memory(demo_run):
    (comparison,) = demo_run.report.comparisons
    baseline_outputs = comparison.systems[0].outputs
    assert set(baseline_outputs[0].origins) <= {"machine", "source"}
    pipeline = smtmwe.load_translator(demo_run.folder, "baseline", memory=False)
    assert pipeline(comparison.source_lines) in [output.lines for output in baseline_outputs]


def test_memory_has_the_pairs_that_were_split_off_for_testing(demo_run):
    (comparison,) = demo_run.report.comparisons
    translations = smtmwe.load_translator(demo_run.folder)(comparison.source_lines)
    match_count = sum(map(str.__eq__, translations, comparison.references[0], strict=True))
    assert match_count > 0.9 * len(comparison.source_lines)


def test_explicit_dev_and_test_sets_are_not_in_the_memory(demo_pairs, tmp_path):
    pairs_by_split = {
        "train": demo_pairs[:400],
        "dev": [("Zebra one", "Cebra uno")],
        "test": [("Zebra two", "Cebra dos")],
    }
    for split_name, pairs in pairs_by_split.items():
        lines = (json.dumps({"en": source, "es": target}) + "\n" for source, target in pairs)
        (tmp_path / f"{split_name}.jsonl").write_text("".join(lines))
    run = smtmwe.run(
        data=tmp_path, source="en", target="es", strategy="baseline", runs=1, out=tmp_path / "run"
    )
    assert "Cebra" not in " ".join(smtmwe.load_translator(run.folder)(["Zebra one", "Zebra two"]))


def test_only_a_hard_term_constraint_overrides_the_memory(demo_run):
    pipeline = smtmwe.load_translator(demo_run.folder)
    terms = [{"folder": "cajón"}]
    assert pipeline(["Folder"], terms, mode="prefer") == ["Carpeta"]
    assert pipeline(["Folder"], terms, mode="force") == ["Cajón"]


def test_added_pair_is_matched_repaired_listed_and_undone(run_directory, invoke_cli, tmp_path):
    source = "Do you really want to delete this folder and all of its content?"
    target = "¿De veras quiere eliminar esta carpeta y todo su contenido?"
    lines = [source, source.replace("folder", "page")]
    original_translations = smtmwe.load_translator(run_directory)(lines)
    original_scores = (run_directory / "results.json").read_bytes()

    invoke_cli("add", run_directory, write_pairs(tmp_path / "new.tsv", [(source, target)]))
    exact, repaired = smtmwe.load_translator(run_directory).translate_messages(lines)
    assert (exact.origin, exact.match_percentage) == (Origin.MEMORY, 100)
    assert (repaired.origin, repaired.match_percentage) == (Origin.REPAIRED, 92)
    assert repaired.text == "¿De veras quiere eliminar esta página y todo su contenido?"
    assert invoke_cli("add", run_directory, "--list").splitlines()[1].endswith("\t1\tnew.tsv")

    invoke_cli("add", run_directory, "--undo", 1)
    assert smtmwe.load_translator(run_directory)(lines) == original_translations
    assert (run_directory / "results.json").read_bytes() == original_scores
    assert "no addition 1" in invoke_cli("add", run_directory, "--undo", 1, status=2)


def test_catalog_gets_all_plural_forms_and_a_match_comment(run_directory, tmp_path):
    entry = 'msgid "One zebra\\n"\nmsgid_plural "%d zebras\\n"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    (tmp_path / "reviewed.po").write_text(entry.format("Una cebra\\n", "%d cebras\\n"))
    (tmp_path / "empty.po").write_text(entry.format("", ""))
    smtmwe.add(run_directory, tmp_path / "reviewed.po")
    output_path = tmp_path / "out.po"
    smtmwe.translate_file(smtmwe.load_translator(run_directory), tmp_path / "empty.po", output_path)
    (filled_entry,) = polib.pofile(str(output_path))
    assert list(filled_entry.msgstr_plural.values()) == ["Una cebra\n", "%d cebras\n"]
    assert output_path.read_text().startswith("# From the memory: 100% match\n#, fuzzy")


def test_format_1_run_uses_added_pairs_as_exact_matches(tmp_path, caplog):
    run_directory = tmp_path / "run"
    shutil.unpack_archive(FORMAT_1_RUN_ARCHIVE, run_directory)
    pipeline_before_addition = smtmwe.load_translator(run_directory)
    pairs_path = write_pairs(tmp_path / "new.tsv", [("A zebra", "Una cebra")])
    assert smtmwe.add(run_directory, pairs_path) == 1
    assert "Train again" in caplog.text
    assert pipeline_before_addition(["A zebra"]) != ["Una cebra"]
    assert smtmwe.load_translator(run_directory)(["A zebra"]) == ["Una cebra"]


def test_run_configuration_rejects_another_training_corpus(run_directory, invoke_cli):
    config_path = run_directory / "config.yaml"
    config_path.write_text("train: old.po\nsource: en\ntarget: es\n")
    error = invoke_cli("run", "--config", config_path, "--train", "new.po", status=2)
    assert "would replace its memory" in error


def test_killed_add_leaves_only_complete_additions(run_directory, tmp_path):
    pairs = [(f"Zebra {number}x", f"Cebra {number}x") for number in range(200)]
    pairs_path = write_pairs(tmp_path / "new.tsv", pairs)
    command = [sys.executable, "-c", KILL_DURING_ADD_SCRIPT, run_directory, pairs_path]
    subprocess.run(command, check=True, timeout=200)
    _, *rows = build_addition_table(run_directory)
    assert {pair_count for _, _, pair_count, _ in rows} == {200}
    assert smtmwe.load_translator(run_directory)(["Zebra 7x"]) == ["Cebra 7x"]


def test_newest_added_phrase_is_used_in_other_sentences(run_directory, tmp_path):
    verb_pairs = (("Add", "Añadir"), ("Delete", "Eliminar"), ("Edit", "Editar"))
    for noun in ("cebra", "okapi"):
        pairs = [(f"{source} zebra", f"{target} {noun}") for source, target in verb_pairs]
        smtmwe.add(run_directory, write_pairs(tmp_path / "new.tsv", pairs))
        pipeline = smtmwe.load_translator(run_directory)
        (actual,) = pipeline(["You cannot view this zebra in the folder now"])
        assert noun in actual
