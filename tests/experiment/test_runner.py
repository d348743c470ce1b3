"""Whole runs: their results, reproducibility and the directory that they write."""

import json
import shutil
import subprocess
import sys

import pytest
import sacrebleu

import smtmwe
from smtmwe.runs.directory import RunDirectory
from smtmwe.smt.tuning.tuning_loop import TuningResult

FILES_WITH_TIMINGS = {"results.json", "report.html", "index.json"}


def read_results(run_directory):
    return json.loads((run_directory / "results.json").read_bytes())


def split_lines(text):
    """Split at line feeds only: `str.splitlines` also splits at other separators."""
    return text.split("\n")[:-1]


def read_translation(run_directory, tuning_run):
    """Return the output lines of `tuning_run`, an element of `runs` in `results.json`."""
    return split_lines((run_directory / tuning_run["translation"]).read_text("utf-8"))


def read_deterministic_files(run_directory):
    return {
        path.relative_to(run_directory): path.read_bytes()
        for path in run_directory.rglob("*")
        if path.is_file() and path.name not in FILES_WITH_TIMINGS
    }


@pytest.fixture
def copied_run_directory(demo_run, tmp_path):
    """A copy of the demo run, with no step cache next to it."""
    return shutil.copytree(demo_run.folder, tmp_path / "moved")


def test_demo_results_list_default_systems_and_demo_note(demo_run):
    results = read_results(demo_run.folder)
    assert [system["name"] for system in results["systems"]] == ["baseline", "dual-table"]
    assert any("demo" in note for note in results["notes"])


def test_reported_scores_match_written_translations(demo_run):
    references = demo_run.report.comparisons[0].references
    for system in read_results(demo_run.folder)["systems"]:
        assert system["bleu"] > 38
        lower_bound, upper_bound = system["delta_interval"]
        assert lower_bound <= system["delta"] <= upper_bound
        for tuning_run in system["runs"]:
            hypotheses = read_translation(demo_run.folder, tuning_run)
            expected = sacrebleu.corpus_bleu(hypotheses, references).score
            assert tuning_run["bleu"] == pytest.approx(expected)


def test_single_threaded_run_in_subprocess_writes_identical_files(demo_run, tmp_path):
    command = [sys.executable, "-m", "smtmwe", "run", "--runs", "2", "--jobs", "1", "--out", "run"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert read_deterministic_files(tmp_path / "run") == read_deterministic_files(demo_run.folder)
    assert read_results(tmp_path / "run")["systems"] == read_results(demo_run.folder)["systems"]


def test_saved_config_reruns_entirely_from_step_cache(demo_run, tmp_path):
    cache_directory = demo_run.folder.parent / ".smtmwe"
    rerun = smtmwe.run(demo_run.folder / "config.yaml", out=tmp_path, store=cache_directory)
    assert rerun.report.evaluation_results == demo_run.report.evaluation_results
    stage_seconds = rerun.report.details.stage_seconds
    assert not any(seconds for stage, seconds in stage_seconds.items() if stage != "total")


def test_copied_run_translates_without_step_cache(demo_run, copied_run_directory, invoke_cli):
    source_text = "\n".join(demo_run.report.comparisons[0].source_lines)
    output = invoke_cli(
        "translate", copied_run_directory, "--system", "D2-2", "--no-memory", stdin=source_text
    )
    tuning_runs = read_results(copied_run_directory)["systems"][1]["runs"]
    stored_translations = [read_translation(copied_run_directory, run) for run in tuning_runs]
    assert split_lines(output) in stored_translations


def test_copied_run_reports_without_step_cache(copied_run_directory, invoke_cli):
    actual = json.loads(invoke_cli("report", copied_run_directory, "--json"))
    assert actual == read_results(copied_run_directory)


def test_translate_detects_corrupt_phrase_table(copied_run_directory, invoke_cli):
    run_directory = RunDirectory(copied_run_directory)
    (table_name,) = (
        run_directory.read_manifest().systems["baseline"].artifact_names_by_role["tables"]
    )
    array_path = next(run_directory.get_artifact_path(table_name).glob("**/0.npy"))
    array_path.write_bytes(b"damaged")
    assert "damaged" in invoke_cli("translate", copied_run_directory, stdin="x", status=2)


def test_translate_preserves_line_count_and_special_tokens(demo_run, invoke_cli):
    special_tokens = ["|", "|||", "[x]", "<s>", "</s>", "<unk>", "&amp;", "a_b", "%s", "{name}"]
    special_tokens += ["https://a.b/c?d=e"]
    source_lines = [
        "",
        *(f"Delete the {token} folder" for token in special_tokens),
        "  ",
        "a\rb\u2028c",
        "the page " * 2500,
    ]
    output = invoke_cli("translate", demo_run.folder, stdin="\n".join(source_lines).encode())
    output_lines = split_lines(output)
    assert len(output_lines) == len(source_lines)
    missing_tokens = [
        token
        for line_index, token in enumerate(special_tokens, start=1)
        if token not in output_lines[line_index]
    ]
    assert missing_tokens == []


def test_translate_prints_nothing_for_empty_input(demo_run, invoke_cli):
    assert invoke_cli("translate", demo_run.folder, stdin="") == ""


def test_multiple_test_sets_are_scored_separately_and_together(demo_pairs, tmp_path):
    pairs_by_name = {"train": demo_pairs[:900], "a": demo_pairs[900:960], "b": demo_pairs[960:1000]}
    for name, pairs in pairs_by_name.items():
        source_lines, target_lines = zip(*pairs, strict=True)
        (tmp_path / f"{name}.en").write_text("\n".join(source_lines), "utf-8")
        (tmp_path / f"{name}.es").write_text("\n".join(target_lines), "utf-8")
    shutil.copy(tmp_path / "b.es", tmp_path / "b.es.1")  # A second reference.
    run = smtmwe.run(
        data=tmp_path,
        test=[tmp_path / "a", tmp_path / "b"],
        source="en",
        target="es",
        strategy="baseline",
        runs=1,
        out=tmp_path / "run",
    )
    results = read_results(run.folder)
    assert [row["test_set"] for row in results["systems"]] == ["a", "b", "all"]
    assert "nrefs:2" in results["signatures"]["b"]["bleu"]
    combined_row = results["systems"][-1]
    hypotheses = read_translation(run.folder, combined_row["runs"][0])
    references = [target for _, target in demo_pairs[900:1000]]
    expected = sacrebleu.corpus_bleu(hypotheses, [references]).score
    assert combined_row["bleu"] == pytest.approx(expected)


def test_every_strategy_runs_on_corpus_without_mwes(tmp_path):
    for split_name in ("train", "dev", "test"):
        (tmp_path / f"{split_name}.tsv").write_text("red\trojo\ncar\tcoche\n\tnada\n")
    run = smtmwe.run(
        data=tmp_path, source="en", target="es", strategy="all", runs=1, out=tmp_path / "run"
    )
    actual = {tuple(system.outputs[0].lines) for system in run.report.comparisons[0].systems}
    assert actual == {("rojo", "coche", "")}


def test_paper_config_deduplicates_and_scores_lowercased_tokens(pytestconfig, tmp_path):
    config_path = pytestconfig.invocation_params.dir / "examples/paper.yaml"
    if not config_path.exists():
        pytest.skip("needs examples/paper.yaml from a checkout")
    run = smtmwe.run(config_path, target="es", strategy="baseline", runs=1, out=tmp_path / "run")
    assert "case:lc|eff:no|tok:moses" in read_results(run.folder)["signature"]
    (baseline,) = run.report.comparisons[0].systems
    assert all(line == line.lower() for line in baseline.outputs[0].lines)
    assert any("with a duplicate" in note for note in run.report.list_notes())


def test_default_system_is_selected_by_dev_bleu_of_final_weights(tmp_path, monkeypatch):
    def tune_with_early_peak(decode, references, initial_weights, seed):
        return TuningResult(initial_weights, dev_bleu_curve=[99.0, 0.0])

    monkeypatch.setattr("smtmwe.smt.translator.tune_with_mira", tune_with_early_peak)
    run = smtmwe.run(
        strategy="best-without-mwes", runs=1, dev_size=30, test_size=20, out=tmp_path / "run"
    )
    index = json.loads((run.folder / "index.json").read_bytes())
    assert index["contents"]["default"] == "baseline"
