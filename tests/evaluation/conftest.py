"""A four-sentence test set with two system outputs, shared by the evaluation tests."""

import pytest

import smtmwe

LINES_BY_FILE = {
    "source.en": ["he kicked the bucket today", "a hot dog for me", "turn the light off", "=1+1"],
    "reference.es": [
        "hoy estiró la pata el pobre",
        "un perrito caliente para mí",
        "se apaga ya",
        "=1+1",
    ],
    "a": ["hoy pateó la lata el pobre", "un perrito caliente para mí", "se apaga ya", "=1+1"],
    "b": ["hoy Estiró la pata el pobre", "un un un", "se apaga ya", "=1+1"],
    "mwes.tsv": [
        "line\tsource\ttarget\tclass",
        "1\tkicked the bucket\testiró la pata\tidiom",
        "2\thot dog\tperrito caliente\tterm",
        "3\tturn off\tse ya",
        "4\t=1+1\t=1+1",
    ],
}


@pytest.fixture
def evaluation_files(tmp_path, monkeypatch):
    """Change to a temporary directory, write the files there, and return LINES_BY_FILE."""
    monkeypatch.chdir(tmp_path)
    for file_name, lines in LINES_BY_FILE.items():
        (tmp_path / file_name).write_text("\n".join(lines), "utf-8")
    return LINES_BY_FILE


@pytest.fixture
def comparison_report(evaluation_files):
    """The report on the systems a, b and c, where c has the same output as a."""
    outputs = {"a": "a", "b": "b", "c": "a"}
    return smtmwe.compare(outputs, "reference.es", "source.en", mwe_test="mwes.tsv")
