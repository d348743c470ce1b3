"""Resolution of paper codes to the names of a run's systems."""

import subprocess
import sys

import pytest

from smtmwe import UserError
from smtmwe.api.system_names import accept_paper_codes, resolve_system_name


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        (None, None),
        ("baseline", "baseline"),
        ("Baseline", "baseline"),
        ("d2-2", "dual-table"),
        ("D1-1@neural", "retrain@neural"),
    ],
)
def test_name_or_paper_code_resolves_to_a_system_name(demo_run, system, expected):
    assert resolve_system_name(demo_run.folder, system) == expected


def test_unknown_strategy_is_rejected(demo_run):
    with pytest.raises(UserError, match="no strategy magic"):
        resolve_system_name(demo_run.folder, "magic")


def test_wrapper_resolves_a_positional_keyword_or_omitted_system(demo_run):
    @accept_paper_codes
    def get_arguments(run, out="model", system=None):
        return out, system

    assert get_arguments(demo_run.folder, "other", "S1") == ("other", "concat")
    assert get_arguments(system="S1", run=demo_run.folder) == ("model", "concat")
    assert get_arguments(demo_run.folder) == ("model", None)


def test_translate_command_does_not_import_pandas(demo_run):
    command = [sys.executable, "-X", "importtime", "-m", "smtmwe", "translate", demo_run.folder]
    process = subprocess.run(command, input="Title\n", capture_output=True, text=True, check=True)
    imported_modules = {line.rpartition("|")[-1].strip() for line in process.stderr.splitlines()}
    assert "smtmwe.runs.loading" in imported_modules
    assert "pandas" not in imported_modules
