"""Finding the inline codes of each syntax."""

import pytest

from smtmwe.text.choices import split_icu_branches
from smtmwe.text.inline_codes import (
    ICU_KIND,
    SYMBOL_KIND,
    TAG_KIND,
    find_inline_codes,
    is_unnumbered_placeholder,
)


def list_code_texts(text, format_flag=""):
    return [text[code.start : code.end] for code in find_inline_codes(text, format_flag)]


@pytest.mark.parametrize(
    "code",
    [
        "@total",
        "@site-name",
        "!link",
        "%directory",
        "%node_type",
        "%%owner%%",
        "@prefix@",
        "%#@photos@",
        "%2$#@photos@",
        "$t(menu.title)",
        '$t(item, {"count": 2})',
        "{ $owner }",
        "{ -product-name }",
        "{ NUMBER($size, style: 1) }",
        "@string/cancel",
        "@android:string/ok",
        "?attr/colorPrimary",
        "\\u00a0",
        ":class:`red page`",
        ":py:meth:`~io.IOBase.close`",
        ":class:`Page`\\ s",
        "``a`b``",
        "`red page`_",
        "[#note]_",
        "|release date|",
        "[[Special:Version]]",
        "{{int:{{PAGENAME}}}}",
        "[code]open file[/code]",
    ],
)
def test_code_is_found_whole_without_a_format_flag(code):
    assert list_code_texts(f"Open {code} now.") == [code]


@pytest.mark.parametrize(
    "text",
    ["Stop!now", "Really?!ok", "5 @ 3", "items[i] and [b]", "a 100%-match", "Note: it's 'new'"],
)
def test_prose_has_no_code(text):
    assert list_code_texts(text) == []


@pytest.mark.parametrize(
    ("text", "format_flag", "expected"),
    [
        ("%folder", "", ["%folder"]),
        ("%folder", "c", ["%f"]),
        ("%folder", "printf", ["%f"]),
        ("%dir or !widthx", "drupal", ["%dir", "!widthx"]),
        ("@widthx@height", "drupal", ["@widthx", "@height"]),
        ("%sread this%s", "", ["%s", "%s"]),
        ("%1s", "qt", ["%1"]),
        ("%1x%2", "numbered", ["%1", "%2"]),
        ("%<owner>s", "ruby", ["%<owner>s"]),
        ("~a of ~s", "scheme", ["~a", "~s"]),
        ("{{page}} {0}", "python-brace", ["{{page}}", "{0}"]),
        ("%<return%> in %qE", "gcc-internal", ["%<return%>", "%qE"]),
        ('<a href="%s">%d', "c", ['<a href="%s">', "%d"]),
        ("it''s {0}", "java", ["{0}"]),
    ],
)
def test_format_flag_decides_what_a_directive_is(text, format_flag, expected):
    assert list_code_texts(text, format_flag) == expected


def test_line_break_directive_is_a_symbol():
    assert [code.kind for code in find_inline_codes("done~%", "lisp")] == [SYMBOL_KIND]


def test_bbcode_and_weblate_masks_are_tags():
    codes = find_inline_codes("[url=/a]red[/url] [X4X]page[X9X]")
    assert [code.kind for code in codes] == [TAG_KIND] * 4


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("{n, plural, one {a {x}} other {b}}", ["a {x}", "b"]),
        ("{0,choice,0#a|1<b}", ["a", "b"]),
        ("{{PLURAL:$1|0=a|[[P|b]]|{{GENDER:$2|c|d}}}}", ["a", "[[P|b]]", "{{GENDER:$2|c|d}}"]),
        ("{ $n -> [one] a *[other] { $n } b }", [" a ", " { $n } b "]),
        (":ref:`red page <red>`", ["red page"]),
        ("`red page <https://example.org>`_", ["red page"]),
        ("![red page]{2}", ["red page"]),
        ("[[Help:Red|red page]]", ["red page"]),
        ("[https://example.org red page]", ["red page"]),
        ("'''red page'''", ["red page"]),
    ],
)
def test_branches_are_the_translatable_text_of_a_code(code, expected):
    assert find_inline_codes(code) == [(0, len(code), ICU_KIND)]
    pieces = split_icu_branches(code)
    assert pieces[1::2] == expected
    assert "".join(pieces) == code


@pytest.mark.parametrize(
    ("placeholder", "format_flag", "expected"),
    [
        ("%size", "", True),
        ("%size", "drupal", False),
        ("%s", "drupal", True),
        ("~a", "lisp", True),
        ("%1:s", "object-pascal", False),
        ("0x%x", "c", True),
    ],
)
def test_placeholder_keeps_its_order_unless_it_is_known_to_be_named(
    placeholder, format_flag, expected
):
    assert is_unnumbered_placeholder(placeholder, format_flag) == expected
