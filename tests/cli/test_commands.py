"""The command line: error messages, the standalone tools and startup imports."""

import gzip
import subprocess
import sys
from compression import zstd

import pytest

RUN_ARGUMENTS = ("run", "-s", "en", "-t", "es")
DECODE_ARGUMENTS = ("decode", "-f", "model/moses.ini")
MOSES_INI = """[mapping]
0 T 0
[feature]
WordPenalty
PhraseDictionaryMemory name=TM num-features=1 path=table
KENLM path=lm.arpa
[weight]
WordPenalty0= 0
TM= 1
KENLM0= 0.1
"""
PHRASE_TABLE = "a ||| x ||| 0.5\na ||| z ||| 0.4\nb ||| y ||| 1 ||| 0-0\n"


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """The current directory, with small valid and invalid input files."""
    monkeypatch.chdir(tmp_path)
    contents_by_name = {
        "short.en": b"a\nb\n",
        "short.es": b"x\n",
        "bad.en": b"a\n\xff\n",
        "bad.es": b"x\ny\n",
        "tiny.en": b"a\nb\n",
        "tiny.es": b"x\ny\n",
        "a.yaml": b"runs: 1\nrnus: 2\n",
        "fake.tmx.gz": gzip.compress(b"<tmx/>")[:-9],
        "fake.tmx.zst": zstd.compress(b"")[:4] + b"\xff" * 20,
    }
    for name, content in contents_by_name.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.fixture
def model_directory(working_directory, invoke_cli):
    """A Moses model whose language model, from `smtmwe lm`, prefers the word order `x y`."""
    directory = working_directory / "model"
    directory.mkdir()
    (directory / "lm.arpa").write_text(invoke_cli("lm", "--order", "2", stdin="x y\n"))
    (directory / "table").write_text(PHRASE_TABLE)
    (directory / "moses.ini").write_text(MOSES_INI)
    return directory


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ((*RUN_ARGUMENTS, "--train", "nowhere.tmx"), "nowhere.tmx does not exist"),
        ((*RUN_ARGUMENTS, "--data", "."), "train.en does not exist"),
        ((*RUN_ARGUMENTS, "--train", "short"), "short.es has 1 lines but short.en has 2"),
        ((*RUN_ARGUMENTS, "--train", "bad"), "bad.en, line 2: not valid UTF-8"),
        ((*RUN_ARGUMENTS, "--train", "fake.tmx.gz"), "Cannot read fake.tmx.gz"),
        ((*RUN_ARGUMENTS, "--train", "fake.tmx.zst"), "Cannot read fake.tmx.zst"),
        ((*RUN_ARGUMENTS, "--train", "tiny"), "too few"),
        (("run", "--train", "tiny"), "-s en -t es"),
        (("run", "--strategy", "magic"), "no strategy magic"),
        (("run", "--runs", "0"), "--runs cannot be '0'"),
        (("run", "--config", "a.yaml"), "a.yaml, line 2: rnus is not an option"),
        (("run", "--out", "."), "not a run"),
        (("run", "--source-tagger", "none"), "no tagger none"),
        (("translate", "."), "not a finished run"),
        (("align", "short.en", "short.es"), "must match line by line"),
        (("decode", "-f", "tiny.en"), "tiny.en, line 1"),
    ],
)
def test_invalid_input_exits_with_one_error_message(
    working_directory, invoke_cli, arguments, expected_message
):
    last_line = invoke_cli(*arguments, status=2).split("\n")[-2]
    assert last_line.startswith("Error: ")
    assert expected_message in last_line


def test_decode_writes_translations_scores_and_nbest_list(
    working_directory, model_directory, invoke_cli
):
    flags = ("--scores", "scores", "-n-best-list", "nbest", "2", "distinct", "-threads", "all")
    assert invoke_cli(*DECODE_ARGUMENTS, *flags, stdin="b a\n\nc\n") == "x y\n\nc\n"

    scores = (working_directory / "scores").read_text().splitlines()
    assert len(scores) == 3
    assert float(scores[2]) < -100  # The penalty for the unknown word `c`.
    best_entry = (working_directory / "nbest").read_text().splitlines()[0]
    assert best_entry.startswith("0 ||| x y  ||| ")
    assert "TM= -0.693147" in best_entry


def test_decode_is_monotone_with_distortion_limit_zero(model_directory, invoke_cli):
    actual = invoke_cli(*DECODE_ARGUMENTS, "-dl", "0", "-search-algorithm", "1", stdin="b a")
    assert actual == "y x\n"


def test_decode_uses_exclusive_xml_translation(model_directory, invoke_cli):
    source = '<t translation="q">a</t>'
    assert invoke_cli(*DECODE_ARGUMENTS, "-xml-input", "exclusive", stdin=source) == "q\n"


def test_decode_reports_line_of_invalid_xml_input(model_directory, invoke_cli):
    assert "line 2" in invoke_cli(*DECODE_ARGUMENTS, "-xi", "inclusive", stdin="a\n<t>a", status=2)


def test_decode_reports_line_of_invalid_phrase_table_row(model_directory, invoke_cli):
    (model_directory / "table").write_text("a ||| x ||| 0.5\na ||| z\n")
    assert "table, line 2" in invoke_cli(*DECODE_ARGUMENTS, status=2)


def test_decode_reports_unsupported_feature(model_directory, invoke_cli):
    unsupported_ini = MOSES_INI.replace("WordPenalty\n", "OpSequenceModel\n")
    (model_directory / "moses.ini").write_text(unsupported_ini)
    assert "line 4: the feature OpSequenceModel" in invoke_cli(*DECODE_ARGUMENTS, status=2)


def test_align_prints_zero_based_links(working_directory, invoke_cli):
    assert invoke_cli("align", "tiny.en", "tiny.es") == "0-0\n0-0\n"


def test_dictionary_prints_demo_entries_in_moses_format(working_directory, invoke_cli):
    output = invoke_cli("dictionary", "--format", "moses")
    assert "\ncontent type ||| tipo de contenido ||| 0.9" in output


def test_help_does_not_import_numerical_libraries():
    script = (
        "import sys; from smtmwe.cli.main import main; "
        "main(['-h'], standalone_mode=False); print(*sys.modules)"
    )
    output_words = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "translate" in output_words
    assert not {"numpy", "numba", "pandas"} & set(output_words)
