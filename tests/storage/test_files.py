"""Input files that are too large to be held in memory."""

import gzip

import pytest

from smtmwe import UserError
from smtmwe.storage import files

LINE_COUNT = 500_000


@pytest.fixture
def large_file_path(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_MAX_PRELOADED_FILE_BYTES", 0)
    path = tmp_path / "a.en.gz"
    path.write_bytes(gzip.compress(b"one\n" * LINE_COUNT))
    return path


def test_large_file_is_streamed_from_disk(large_file_path):
    assert files.InputFile.from_path(large_file_path).read_lines() == ["one"] * LINE_COUNT


def test_large_file_that_changes_between_reads_is_rejected(large_file_path):
    input_file = files.InputFile.from_path(large_file_path)
    input_file.read_lines()
    large_file_path.write_bytes(gzip.compress(b"two\n" * LINE_COUNT))
    with pytest.raises(UserError, match="changed"):
        input_file.read_lines()
