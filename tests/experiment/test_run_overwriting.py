"""Writing a run into a directory that already has one."""

import json
from concurrent.futures import ThreadPoolExecutor

from smtmwe.runs.directory import RunDirectory
from smtmwe.storage import archive


def test_overwriting_preserves_edited_and_unrelated_files(tmp_path):
    run_directory = RunDirectory(tmp_path)
    run_directory.write_run({"dictionary.tsv": "ours", "old.txt": "ours"}, [], None)
    (tmp_path / "dictionary.tsv").write_text("corrected")
    (tmp_path / "notes.txt").write_text("theirs")
    run_directory.write_run({"dictionary.tsv": "new"}, [], None)
    actual = {path.name: path.read_text() for path in tmp_path.glob("*.t??")}
    expected = {
        "dictionary.tsv": "new",
        "dictionary.edited-1.tsv": "corrected",
        "notes.txt": "theirs",
    }
    assert actual == expected


def test_concurrent_writers_leave_one_consistent_run(tmp_path):
    def write_repeatedly(writer_name):
        artifact_path = tmp_path / f"{writer_name}-0a"
        archive.save_value(list(range(1000)), artifact_path)
        for _ in range(50):
            RunDirectory(tmp_path / "run").write_run(
                {"who.txt": writer_name}, [artifact_path], None
            )

    with ThreadPoolExecutor(2) as executor:
        list(executor.map(write_repeatedly, ["a", "b"]))
    last_writer_name = (tmp_path / "run/who.txt").read_text()
    index = json.loads((tmp_path / "run/index.json").read_bytes())
    assert index["parts"] == [f"{last_writer_name}-0a"]
    assert [archive.is_intact(path) for path in (tmp_path / "run/parts").iterdir()] == [True]
