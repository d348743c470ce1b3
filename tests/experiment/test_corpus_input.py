"""How a run reads its corpus: file formats, OPUS downloads and validation."""

import json
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import pytest

import smtmwe
from smtmwe import UserError
from smtmwe.corpus import opus

from ..corpus_formats import ENCODERS_BY_FILE_NAME

FAST_RUN_OPTIONS = {"source": "en", "target": "es", "strategy": "baseline", "runs": 1, "pops": 20}
GZIP_HEADER_BYTES = 10


class OpusServerStub(NamedTuple):
    api_url: str
    root_directory: Path
    requested_paths: list[str]


@pytest.fixture(scope="module")
def pairs(demo_pairs):
    """Sentence pairs with unique sources, sorted by source as in an MO file."""
    targets_by_source = {
        source: target for source, target in demo_pairs[::5] if "\t" not in source + target
    }
    sources = sorted(targets_by_source, key=str.encode)
    return [(source, targets_by_source[source]) for source in sources]


def format_sides(pairs):
    """Return the text of each side of `pairs`, by language code."""
    source_lines, target_lines = zip(*pairs, strict=True)
    return {"en": "\n".join(source_lines) + "\n", "es": "\n".join(target_lines) + "\n"}


def write_parallel_files(stem, pairs):
    for language_code, text in format_sides(pairs).items():
        stem.with_suffix(f".{language_code}").write_text(text, "utf-8")
    return stem


def train_model_files(directory, **options):
    """Train and export a baseline. Return its files, without gzip headers, which hold a time."""
    run = smtmwe.run(
        **FAST_RUN_OPTIONS, **options, out=directory / "run", dev_size=20, test_size=20
    )
    smtmwe.export(run.folder, directory / "model")
    contents_by_name = {}
    for path in (directory / "model").iterdir():
        header_size = GZIP_HEADER_BYTES if path.suffix == ".gz" else 0
        contents_by_name[path.name] = path.read_bytes()[header_size:]
    return contents_by_name


@pytest.fixture(scope="module")
def expected_model_files(pairs, tmp_path_factory):
    directory = tmp_path_factory.mktemp("parallel-files")
    return train_model_files(directory, train=write_parallel_files(directory / "corpus", pairs))


@pytest.fixture
def opus_server(pairs, tmp_path, monkeypatch):
    """A loopback server that answers as the OPUS API does, and serves `pairs` as DGT."""
    monkeypatch.setattr(opus, "get_download_directory", lambda: tmp_path / "cache")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    root_directory = tmp_path / "site"
    root_directory.mkdir()
    with zipfile.ZipFile(root_directory / "en-es.txt.zip", "w") as archive:
        archive.writestr("README", "")
        for language_code, text in format_sides(pairs).items():
            archive.writestr(f"DGT.en-es.{language_code}", text)
    requested_paths = []

    class PathRecordingHandler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requested_paths.append(self.path)

    handler = partial(PathRecordingHandler, directory=root_directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        base_url = f"http://127.0.0.1:{server.server_port}"
        api_response = {"corpora": [{"url": f"{base_url}/en-es.txt.zip"}]}
        (root_directory / "api").write_text(json.dumps(api_response))
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield OpusServerStub(f"{base_url}/api", root_directory, requested_paths)
        server.shutdown()


@pytest.mark.parametrize("file_name", ENCODERS_BY_FILE_NAME)
def test_every_format_trains_the_same_model(pairs, expected_model_files, tmp_path, file_name):
    (tmp_path / file_name).write_bytes(ENCODERS_BY_FILE_NAME[file_name](pairs))
    assert train_model_files(tmp_path, train=tmp_path / file_name) == expected_model_files


def test_corpus_split_across_files_trains_the_same_model(pairs, expected_model_files, tmp_path):
    for file_name, file_pairs in {"a.tmx": pairs[:300], "a.po": pairs[300:]}.items():
        (tmp_path / file_name).write_bytes(ENCODERS_BY_FILE_NAME[file_name](file_pairs))
    actual = train_model_files(tmp_path, train=[tmp_path / "a.tmx", tmp_path / "a.po"])
    assert actual == expected_model_files


def test_opus_corpus_is_downloaded_once(opus_server, expected_model_files, tmp_path):
    actual = train_model_files(tmp_path, data="opus:DGT", opus_address=opus_server.api_url)
    assert actual == expected_model_files
    smtmwe.run(tmp_path / "run/config.yaml", out=tmp_path / "again")
    query = "corpus=DGT&source=en&target=es&version=latest&preprocessing=moses"
    assert opus_server.requested_paths == [f"/api?{query}", "/en-es.txt.zip"]


@pytest.mark.parametrize(
    ("file_name", "content", "expected_message"),
    [
        ("api", '{"corpora": []}', "OPUS has no DGT"),
        ("api", "<html>", "Cannot download"),
        ("en-es.txt.zip", "PK", "damaged"),
    ],
)
def test_failed_download_leaves_no_files(
    opus_server, tmp_path, file_name, content, expected_message
):
    (opus_server.root_directory / file_name).write_text(content)
    with pytest.raises(UserError, match=expected_message):
        smtmwe.dictionary(
            data="opus:DGT", opus_address=opus_server.api_url, source="en", target="es"
        )
    assert not any((tmp_path / "cache").iterdir())


def test_opus_request_uses_underscore_in_region_code(opus_server):
    with pytest.raises(UserError, match="lacks a language"):
        smtmwe.dictionary(
            data="opus:DGT", opus_address=opus_server.api_url, source="en", target="pt-BR"
        )
    assert "target=pt_BR" in opus_server.requested_paths[0]


@pytest.fixture
def corpus_files(pairs, tmp_path, monkeypatch):
    """Write one valid and three unusable corpora to the current directory."""
    monkeypatch.chdir(tmp_path)
    pairs_by_stem = {
        "good": pairs,
        "swapped": [(target, source) for source, target in pairs[::4]],
        "copied": [*((source, source) for source, _ in pairs[::4]), pairs[0]],
        "tiny": pairs[:90],
    }
    for stem, stem_pairs in pairs_by_stem.items():
        write_parallel_files(tmp_path / stem, stem_pairs)


@pytest.mark.usefixtures("corpus_files")
@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ({"train": "swapped"}, "swapped.es look swapped: es-en"),
        ({"train": ["good", "swapped"]}, "swapped.es look swapped: the reverse of"),
        ({"train": "good", "dev": "swapped"}, "swapped.es look swapped"),
        ({"train": "good", "test": "copied"}, "copied.es are the same text"),
        ({"train": "tiny"}, "too few to tune"),
    ],
)
def test_run_rejects_unusable_corpus(options, expected_message):
    with pytest.raises(UserError, match=expected_message):
        smtmwe.run(**FAST_RUN_OPTIONS, **options, out="run")


@pytest.mark.usefixtures("corpus_files")
def test_dictionary_rejects_swapped_corpus():
    with pytest.raises(UserError, match="look swapped"):
        smtmwe.dictionary(train="swapped", source="en", target="es")


def test_report_notes_split_overlap_and_small_dev_set(pairs, tmp_path):
    pairs_by_split = {"train": pairs[:400], "dev": pairs[390:410], "test": pairs[405:425]}
    paths_by_split = {
        name: write_parallel_files(tmp_path / name, split_pairs)
        for name, split_pairs in pairs_by_split.items()
    }
    run = smtmwe.run(**FAST_RUN_OPTIONS, **paths_by_split, out=tmp_path / "run")
    notes = run.report.list_notes()
    assert "50.0% of dev's sources are also in the training text." in notes
    assert "25.0% of dev's sources are also in a test set." in notes
    assert "Dev has only 20 pairs, too few to tune on reliably." in notes
