"""Rendering columns of phrases as UTF-8 lines."""

import random

import pytest

from smtmwe.storage.files import InputFile
from smtmwe.text.column_writer import create_phrase_column, render_columns
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from .random_text import generate_random_lines


def create_line_column(lines):
    return create_phrase_column(TokenizedCorpus.from_lines(lines).to_spans())


@pytest.mark.parametrize("seed", range(20))
def test_rendered_columns_reproduce_parsed_lines_across_blocks(seed, monkeypatch):
    monkeypatch.setattr("smtmwe.text.tokenized_corpus._LINES_PER_BLOCK", 7)
    monkeypatch.setattr("smtmwe.text.column_writer._ROWS_PER_BLOCK", 5)
    lines = generate_random_lines(seed)
    column = create_line_column(lines)
    actual = b"".join(render_columns([column, column], "|")).decode()
    expected = "".join(f"{line}|{line}\n" for line in lines)
    assert actual == expected


def test_long_rows_round_trip_across_write_and_read_buffers():
    rng = random.Random(0)
    words = ["é" * int(3 ** rng.uniform(0, 9)) for _ in range(2000)]
    expected = [" ".join(words[start : start + 5]) for start in range(0, len(words), 5)]
    content = b"".join(render_columns([create_line_column(expected)], ""))
    assert len(content) > 3 << 20
    decomposed_content = content.replace("é".encode(), "e\u0301".encode())
    actual = InputFile("a", decomposed_content).read_lines()
    assert actual == expected
