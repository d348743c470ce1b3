"""Tests of reading and writing `.cupt`, the format of the identifiers' input and output."""

import pytest

import smtmwe
from smtmwe.formats.cupt import MweMention, read_cupt
from smtmwe.storage.files import InputFile

LINE_ENDINGS = ["\n", "\r\n"]


def format_row(word_id, form, mwe_code):
    return "\t".join([word_id, form, *["_"] * 8, mwe_code]) + "\n"


# A BOM, a range, an empty node, overlapping mentions, a decomposed accent, two blank lines, a word
# that looks like a comment, and no final newline.
EDGE_CASE_CUPT = "".join(
    [
        "\ufeff# text = odd\n",
        format_row("1-2", "del", "_"),
        format_row("1", "de", "2:AdpID;7:VID"),
        format_row("2", "el", "2"),
        format_row("2.1", "e", "*"),
        format_row("3", "cafe\u0301 x", "7"),
        "\n\n# last\n",
        format_row("1", "#", "*").rstrip(),
    ]
)


@pytest.mark.parametrize("line_ending", LINE_ENDINGS)
def test_edge_cases_survive_a_round_trip(create_input_file, line_ending):
    expected = EDGE_CASE_CUPT.replace("\n", line_ending)
    sentences = read_cupt(create_input_file("a.cupt", expected))
    assert "".join(sentence.to_cupt() for sentence in sentences) == expected


@pytest.mark.parametrize("line_ending", LINE_ENDINGS)
def test_overlapping_mentions_survive_being_rewritten(create_input_file, line_ending):
    expected = [MweMention((0, 1), "AdpID"), MweMention((0, 2), "VID")]
    sentence, _ = read_cupt(create_input_file("a.cupt", EDGE_CASE_CUPT.replace("\n", line_ending)))
    assert sentence.mentions == expected

    (rewritten,) = read_cupt(create_input_file("a.cupt", sentence.to_cupt(sentence.mentions)))
    assert rewritten.mentions == expected


def test_real_corpora_survive_a_round_trip(shared_directory):
    for file in map(InputFile.from_path, (shared_directory / "data").glob("*/*.cupt.gz")):
        actual = "".join(sentence.to_cupt() for sentence in read_cupt(file)).encode()
        assert actual == file.read_bytes()


@pytest.mark.parametrize(
    "invalid_line",
    [format_row("3", "b", "*"), format_row("2", "b", "x"), "2 b _ _\n", "# a\r2\r"],
)
def test_invalid_line_is_reported_with_its_number(create_input_file, invalid_line):
    file = create_input_file("a.cupt", format_row("1", "a", "*") + invalid_line)
    with pytest.raises(smtmwe.UserError, match="a.cupt, line 2"):
        list(read_cupt(file))
