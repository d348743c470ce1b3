"""Reading and writing run options as YAML."""

from pathlib import Path

import pytest
import yaml

from smtmwe import UserError
from smtmwe.experiment.config_file import format_config, read_config
from smtmwe.experiment.options import RunOptions


@pytest.fixture
def write_config(tmp_path):
    def write_file(content):
        path = tmp_path / "a.yaml"
        path.write_text(content)
        return path

    return write_file


def test_paths_are_relative_to_the_config_file(write_config, tmp_path):
    options = read_config(write_config("data: corpus\ntest: [a, /b]\n"), {})
    assert options.data == tmp_path / "corpus"
    assert options.test == [tmp_path / "a", Path("/b")]


def test_opus_name_is_not_resolved_as_a_path(write_config):
    assert str(read_config(write_config("data: opus:DGT\n"), {}).data) == "opus:DGT"


def test_tagger_is_resolved_only_if_the_path_exists(write_config, tmp_path):
    (tmp_path / "my-tagger").mkdir()
    options = read_config(write_config("source-tagger: my-tagger\ntarget-tagger: nltk\n"), {})
    assert options.source_tagger == str(tmp_path / "my-tagger")
    assert options.target_tagger == "nltk"


@pytest.mark.parametrize(
    ("name", "value", "expected"), [("compare_neural", "lstm", ["lstm"]), ("source", "en", "en")]
)
def test_name_is_not_resolved_even_if_a_path_matches(write_config, tmp_path, name, value, expected):
    (tmp_path / value).mkdir()
    options = read_config(write_config(f"{name}: {value}\n"), {})
    assert getattr(options, name) == expected


def test_unused_option_in_the_file_is_rejected(write_config):
    with pytest.raises(UserError, match="--beam has no effect"):
        read_config(write_config("beam: 2\n"), {})


def test_unused_option_in_the_file_is_accepted_if_overrides_select_the_experiment(write_config):
    assert read_config(write_config("beam: 2\n"), {"strategy": "baseline"}).beam == 2


def test_formatted_config_omits_only_options_that_do_not_affect_results():
    keys = yaml.safe_load(format_config(RunOptions()))
    omitted_names = RunOptions.model_fields.keys() - {key.replace("-", "_") for key in keys}
    assert omitted_names == {"out", "store", "jobs", "scheduler"}


def test_formatted_config_has_absolute_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = yaml.safe_load(format_config(RunOptions.from_values({"train": "a.tmx"})))
    assert values["train"] == [str(Path.cwd() / "a.tmx")]


def test_overrides_take_precedence_over_file_values(write_config, tmp_path):
    path = write_config("target: no\nruns: 5\ndev-size: 7\ntrain: m.tmx\nlowercase: yes\n")
    options = read_config(path, {"runs": 1})
    assert (options.target, options.runs, options.dev_size, options.lowercase) == ("no", 1, 7, True)
    assert options.train == [tmp_path / "m.tmx"]
