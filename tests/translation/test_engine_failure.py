"""A message for which the engine returns nothing is left empty, and reported."""

import json

import polib
import pytest
import requests
from click.testing import CliRunner

from smtmwe.cli.main import main
from smtmwe.documents.file_translation import translate_document
from smtmwe.translation.results import Origin

from ..server.test_app import TIMEOUT_SECONDS, start_server
from .stubs import DictionaryEngineStub, create_pipeline


@pytest.fixture
def pipeline():
    """A pipeline whose engine returns no token for the sentence `red`."""
    return create_pipeline(DictionaryEngineStub({"red": [""]}))


@pytest.fixture
def run_translate(pipeline, monkeypatch):
    """Return a function that runs `smtmwe translate` with `pipeline` as the run's translator."""
    monkeypatch.setattr("smtmwe.api.system_names.resolve_system_name", lambda *_: "stub")
    monkeypatch.setattr("smtmwe.runs.loading.load_translator", lambda *_, **__: pipeline)

    def invoke_command(*options, stdin=None):
        return CliRunner().invoke(main, ["translate", "run", *map(str, options)], input=stdin)

    return invoke_command


@pytest.mark.parametrize("source", ["red", "open\nred", "{n, select, a {open} other {red}}"])
def test_result_is_empty_and_has_an_error(pipeline, source):
    (result,) = pipeline.translate_messages([source])
    assert (result.text, result.origin, result.has_errors) == ("", Origin.FAILED, True)
    assert [issue.kind for issue in result.issues] == ["untranslated"]


def test_source_is_no_alternative(pipeline):
    assert pipeline.alternatives("red", 2) == []


def test_catalog_entry_stays_empty_and_is_counted(run_translate, tmp_path):
    (tmp_path / "a.po").write_text('msgid "red"\nmsgstr ""\n\nmsgid "open"\nmsgstr ""\n')
    result = run_translate("--input", tmp_path / "a.po", "--output", tmp_path / "b.po")
    assert [entry.msgstr for entry in polib.pofile(tmp_path / "b.po")] == ["", "abrir"]
    assert "Left 1 unfilled" in result.stderr
    assert "Errors: untranslated 1." in result.stderr


def test_line_of_a_text_file_stays_empty_and_is_counted(pipeline, tmp_path):
    (tmp_path / "a.txt").write_text("red\nopen\n")
    statistics = translate_document(pipeline, tmp_path / "a.txt", tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_text() == "\nabrir\n"
    assert (statistics.translated_count, statistics.unfilled_count) == (1, 1)


def test_line_of_standard_input_stays_empty_and_is_reported(run_translate):
    result = run_translate(stdin="open\nred\n")
    assert result.stdout == "abrir\n\n"
    assert result.stderr.splitlines() == [
        "Line 2: untranslated: the engine returned no valid translation.",
        "Left 1 empty, for which the engine had no translation.",
    ]


def test_jsonl_record_has_the_origin_and_the_fault(run_translate):
    record = json.loads(run_translate("--jsonl", stdin='{"text": "red"}\n').stdout)
    assert (record["translation"], record["origin"], len(record["faults"])) == ("", "failed", 1)


def test_server_returns_the_fault_and_logs_the_count(pipeline, monkeypatch, caplog, tmp_path):
    monkeypatch.setattr("smtmwe.server.worker.load_translator", lambda *_, **__: pipeline)
    monkeypatch.setattr("smtmwe.server.worker.TextLookup", lambda *_: None)
    parameters = {"q": ["red", "open"], "source": "en", "target": "es"}
    with start_server(tmp_path) as url:
        fields = requests.post(f"{url}translate", json=parameters, timeout=TIMEOUT_SECONDS).json()
    assert (fields["translatedText"], fields["origin"]) == (["", "abrir"], ["failed", "machine"])
    assert [len(faults) for faults in fields["faults"]] == [1, 0]
    assert "no translation for 1 of 2 texts" in caplog.text
