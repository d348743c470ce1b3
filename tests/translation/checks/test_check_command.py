"""`smtmwe check` on each bilingual file format."""

import pytest
from click.testing import CliRunner

import smtmwe
from smtmwe.cli.main import main

from ...corpus_formats import ENCODERS_BY_FILE_NAME


@pytest.mark.parametrize("file_name", ["a.po", "a.mo", "a.tmx", "old.xlf", "new.xliff"])
def test_command_lists_issues_and_sets_exit_status(tmp_path, file_name):
    path = tmp_path / file_name

    def check_pairs(*pairs):
        data = ENCODERS_BY_FILE_NAME[file_name](pairs)
        for inline_element in (b'<bpt i="1">{b}</bpt>', b"<hi>", b"</hi>"):
            data = data.replace(inline_element, b"")
        path.write_bytes(data)
        return CliRunner().invoke(main, ["check", str(path), "-s", "en", "-t", "es"])

    assert check_pairs(("Open %s", "Abrir %s")).exit_code == 0
    result = check_pairs(("Open %s", "Abrir %s"), ("Save %s", "=Guardar"))
    assert result.exit_code == 1
    first_row = result.stdout.splitlines()[1].split("\t")
    assert first_row[2:] == ["placeholder", "lost %s", "Save %s", "'=Guardar"]
    assert list(smtmwe.check(path, "en", "es").fault) == ["placeholder"]
