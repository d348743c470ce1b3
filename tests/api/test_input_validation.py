"""Unusual and invalid input to the public interface gives the correct result or a `UserError`."""

import gzip
import io
import os
import re
import subprocess
import sys
import zipfile

import pytest
import sacrebleu

import smtmwe
from smtmwe import UserError
from smtmwe.experiment.options import RunOptions

from ..corpus_formats import encode_tmx

CHINESE_TEXT = "今天东京在下雨。\n我每天早上喝咖啡。\n"
JAPANESE_HYPOTHESIS = "私は毎朝コーヒーを飲む。"
JAPANESE_REFERENCE = "私は毎朝コーヒーを飲みます。"
CONLLU_TEXT = (
    "1\tbig\tbig\tADJ\tJJ\t_\t0\troot\t_\t_\n"
    "2\tred\tred\tADJ\tJJ\t_\t0\troot\t_\t_\n"
    "3\tcar\tcar\tNOUN\tNN\t_\t0\troot\t_\t_\n"
    "4\tand\tand\tCONJ\tCC\t_\t0\troot\t_\t_\n"
)
"""`CONJ` is a tag of Universal Dependencies version 1."""


@pytest.fixture
def write_file(tmp_path):
    """A function that writes text or bytes, compressed for a `.gz` name, and returns the path."""

    def write_content(name, content):
        data = content if isinstance(content, bytes) else content.encode()
        path = tmp_path / name
        path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return path

    return write_content


@pytest.fixture
def conllu_path(write_file):
    return write_file("a.conllu", CONLLU_TEXT)


@pytest.fixture
def tiny_run_options(write_file, tmp_path):
    """The options of a run on three sentence pairs."""
    for split_name in ("train", "dev", "test"):
        write_file(f"{split_name}.tsv", "red car\tcoche rojo\nred hat\tgorro rojo\ncar\tcoche\n")
    return {"data": tmp_path, "source": "en", "target": "es", "runs": 1, "out": tmp_path / "run"}


def compare_japanese_files(write_file):
    hypothesis_path = write_file("hyp", JAPANESE_HYPOTHESIS)
    return smtmwe.compare({"a": hypothesis_path}, write_file("ref.ja", JAPANESE_REFERENCE))


def get_translate_error(run_directory, *options, **subprocess_options):
    """Run `smtmwe translate` in a subprocess, assert that it exits with 2, and return stderr."""
    command = [sys.executable, "-m", "smtmwe", "translate", run_directory, *options]
    process = subprocess.run(command, capture_output=True, text=True, **subprocess_options)
    assert process.returncode == 2, process.stderr
    return process.stderr


@pytest.mark.parametrize(
    ("reference_name", "text"),
    [
        ("ref.zh.gz", CHINESE_TEXT),
        ("ref.txt", CHINESE_TEXT),
        ("ref.ja", "今日は東京で雨が降っています。\n"),
        ("ref.ko", "파일을 열었습니다\n"),
        ("ref.th", "ไม่สามารถเปิดแฟ้มได้\n"),
    ],
)
def test_hypothesis_equal_to_reference_scores_100_in_any_script(write_file, reference_name, text):
    report = smtmwe.compare({"same": write_file("hyp", text)}, write_file(reference_name, text))
    assert report.frame().bleu[0] == pytest.approx(100)


def test_japanese_bleu_equals_sacrebleu(write_file):
    metric = sacrebleu.BLEU(trg_lang="ja")
    expected = metric.corpus_score([JAPANESE_HYPOTHESIS], [[JAPANESE_REFERENCE]]).score
    actual = compare_japanese_files(write_file).frame().bleu[0]
    assert actual == pytest.approx(expected)


def test_report_names_the_extra_if_the_japanese_tokenizer_is_missing(write_file, monkeypatch):
    monkeypatch.setitem(sys.modules, "ipadic", None)
    notes = compare_japanese_files(write_file).list_notes()
    assert "sacrebleu[ja]" in " ".join(notes)


def test_translator_accepts_an_open_file_or_an_iterator(demo_run, write_file):
    translator = smtmwe.load_translator(demo_run.folder)
    expected = ["Título", "Carpeta"]
    with write_file("a.en", "Title\nFolder\n").open() as stream:
        assert translator(stream) == expected
    assert translator(iter(["Title", "Folder"])) == expected


def test_align_accepts_iterators():
    assert smtmwe.align(iter(["a"]), iter(["b"])) == ["0-0"]


def test_choice_arguments_are_case_insensitive(conllu_path, write_file):
    patterns_path = write_file(
        "p.xml", '<patterns><pat><pat repeat="+"><w pos="ADJ"/></pat></pat></patterns>'
    )
    candidates = smtmwe.extract(
        conllu_path, patterns_path, mode="Longest", overlap=False, tags="UPOS"
    )
    assert list(candidates.lemmas) == ["big red"]


def test_translator_rejects_an_invalid_term_mode(demo_run):
    translator = smtmwe.load_translator(demo_run.folder)
    with pytest.raises(UserError, match="cannot be"):
        translator(["a"], [{"a": "b"}], mode="preferred")


@pytest.mark.parametrize("options", [{"mode": "long"}, {"key": "word"}])
def test_extract_rejects_an_invalid_choice(conllu_path, options):
    with pytest.raises(UserError, match="cannot be"):
        smtmwe.extract(conllu_path, **options)


def test_table_rejects_an_unknown_name(demo_run):
    with pytest.raises(UserError, match="cannot be"):
        smtmwe.table(demo_run.report, "score")


@pytest.mark.parametrize("order", [0, 10])
def test_lm_rejects_an_order_out_of_range(order, tmp_path):
    with pytest.raises(UserError, match="cannot be"):
        smtmwe.lm(["a"], tmp_path / "a.arpa", order)


def test_default_patterns_match_a_corpus_with_version_1_tags(conllu_path):
    assert "red car" in list(smtmwe.extract(conllu_path).lemmas)


def test_pattern_accepts_an_abbreviated_boolean_attribute(conllu_path, write_file):
    gapped_pattern = '<pat><w lemma="big"/><pat ignore="t"><w/></pat><w pos="NOUN"/></pat>'
    patterns_path = write_file("p.xml", f"<patterns>{gapped_pattern}</patterns>")
    actual = list(smtmwe.extract(conllu_path, patterns_path).lemmas)
    assert actual == ["big car"]


@pytest.mark.parametrize(
    ("options", "rejected_flag"),
    [
        ({"idioms": "idioms.tsv"}, "--idioms"),
        ({"neural_codes": "a,b"}, "--neural-codes"),
        ({"glossary_mode": "force"}, "--glossary-mode"),
        ({"concat_frequent": "5,5"}, "--concat-frequent"),
        ({"strategy": "baseline", "threshold": 0.5}, "--threshold"),
        ({"engine": "neural", "runs": 5}, "--runs"),
    ],
)
def test_run_rejects_an_option_without_effect(options, rejected_flag, tmp_path):
    with pytest.raises(UserError, match=f"{rejected_flag} has no effect"):
        smtmwe.run(**options, out=tmp_path / "run")


def test_only_an_explicit_threshold_filters_a_user_dictionary(tiny_run_options, write_file):
    dictionary_path = write_file("terms.tsv", "red car\tcoche rojo\t0.9\nred hat\tgorro\t0.5\n")

    unfiltered_run = smtmwe.run(**tiny_run_options, dictionary=dictionary_path)
    filtered_run = smtmwe.run(**tiny_run_options, dictionary=dictionary_path, threshold=0.7)

    assert len(unfiltered_run.report.details.dictionary_rows) == 2
    assert len(filtered_run.report.details.dictionary_rows) == 1


def test_glossary_mode_applies_to_the_stored_glossary(tiny_run_options, write_file, invoke_cli):
    glossary_path = write_file("terms.tsv", "car\tauto\n")
    run = smtmwe.run(**tiny_run_options, strategy="baseline", glossary=glossary_path)
    actual = invoke_cli("translate", run.folder, "--glossary-mode", "keep", stdin="car")
    assert actual == "car\n"


def test_glossary_mode_without_terms_is_rejected(demo_run, invoke_cli):
    error_text = invoke_cli("translate", demo_run.folder, "--glossary-mode", "force", status=2)
    assert "needs terms" in error_text


def test_write_page_overwrites_only_an_earlier_report(demo_run, write_file, tmp_path):
    smtmwe.write_page(demo_run.report, tmp_path / "page.html")
    smtmwe.write_page(demo_run.report, tmp_path / "page.html")
    notes_path = write_file("notes.html", "mine")
    with pytest.raises(UserError, match="not a report"):
        smtmwe.write_page(demo_run.report, notes_path)
    assert notes_path.read_text() == "mine"


def test_zipped_tmx_gives_the_same_dictionary_as_plain_tmx(demo_pairs, write_file):
    tmx_content = encode_tmx(demo_pairs[:500])
    zip_buffer = io.BytesIO()
    with zipfile.ZipFile(zip_buffer, "w") as archive:
        archive.writestr("README", "")
        archive.writestr("folder/memory.tmx", tmx_content)
    zip_path = write_file("a.tmx.zip", zip_buffer.getvalue())

    actual = smtmwe.dictionary(train=zip_path, source="en", target="es")

    expected = smtmwe.dictionary(train=write_file("a.tmx", tmx_content), source="en", target="es")
    assert len(expected) > 0
    assert actual.equals(expected)


def test_overlong_stdin_line_is_reported_with_its_line_number(demo_run):
    padded_line = f"Title{' ' * 999}\n"
    stdin_text = padded_line * 1200 + "a " * 20_001
    assert "Line 1201 " in get_translate_error(demo_run.folder, input=stdin_text)


def test_jsonl_record_with_a_lone_surrogate_is_rejected(demo_run):
    record = '{"text": "a", "id": "\\ud800"}'
    assert "Line 1: expected" in get_translate_error(demo_run.folder, "--jsonl", input=record)


def test_closed_stdin_is_reported(demo_run):
    assert "closed" in get_translate_error(demo_run.folder, preexec_fn=lambda: os.close(0))


def test_broken_comet_is_rejected_before_any_step_runs(
    tiny_run_options, write_file, tmp_path, monkeypatch
):
    script = "#!/bin/sh\necho No module named pkg_resources >&2; exit 1\n"
    write_file("comet-score", script).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(UserError, match="cannot start .*pkg_resources.*setuptools<82"):
        smtmwe.run(**tiny_run_options, comet="any")
    assert not (tmp_path / ".smtmwe").exists()


def test_missing_crfsuite_is_reported_before_any_file_is_read(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pycrfsuite", None)
    with pytest.raises(UserError, match=r"\[identify\]"):
        smtmwe.train_identifier(tmp_path / "missing.cupt", tmp_path / "model")


def test_run_help_lists_every_option_once(invoke_cli):
    help_text = invoke_cli("run", "--help")
    actual = re.findall(r"^  (?:-\w, )?--([\w-]+)", help_text, re.MULTILINE)
    expected = [name.replace("_", "-") for name in [*RunOptions.model_fields, "config", "help"]]
    assert sorted(actual) == sorted(expected)


def test_run_help_lists_basic_options_first(invoke_cli):
    help_text = invoke_cli("run", "--help")
    assert help_text.index("Basic options") < help_text.index("--train")
    assert help_text.index("--train") < help_text.index("Corpus:")
