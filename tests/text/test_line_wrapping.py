"""Joining wrapped lines."""

import pytest

from smtmwe.text.line_wrapping import unwrap_lines


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n  open the\r\n\t<b>red</b>   file\n", "\n  open the <b>red</b> file\n"),
        ("<p>\n  open\n  it\n</p>\n<p>now</p>", "<p>\n  open it\n</p>\n<p>now</p>"),
        ("a file, e.g.\n this one", "a file, e.g. this one"),
        ("打开\n  文件", "打开文件"),
    ],
)
def test_whitespace_inside_a_sentence_is_collapsed(text, expected):
    assert unwrap_lines(text) == expected


@pytest.mark.parametrize(
    "text",
    ["Open it.\n  Close it.", "Title\n\ntext", "a <pre>b\n  c</pre>", '<a title="b  c">d</a>'],
)
def test_whitespace_that_may_be_layout_is_kept(text):
    assert unwrap_lines(text) == text
