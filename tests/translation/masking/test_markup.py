"""Parsing inline codes and pairs."""

import pytest

from smtmwe.translation.masking.markup import parse_markup


def list_pairs(text):
    return [
        (token.kind, text[token.start : token.partner.end])
        for token in parse_markup(text).tokens
        if token.is_opening
    ]


def list_unpaired_codes(text, format_flag=""):
    tokens = parse_markup(text, format_flag).tokens
    return [text[token.start : token.end] for token in tokens if not token.partner]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <b>b <i>c</i></b>", [("tag", "<b>b <i>c</i></b>"), ("tag", "<i>c</i>")]),
        ("**a _b c_** d", [("tag", "**a _b c_**"), ("tag", "_b c_")]),
        ("see [a b](https://c.d/e)", [("tag", "[a b](https://c.d/e)")]),
        (
            "[b]a [url=x]b[/url][/b]",
            [("tag", "[b]a [url=x]b[/url][/b]"), ("tag", "[url=x]b[/url]")],
        ),
        ("[![a](b.png)](c_(d))", [("tag", "[![a](b.png)](c_(d))"), ("tag", "![a](b.png)")]),
        ("see [a b][1]", [("tag", "[a b][1]")]),
        ("&lt;b>a <b>b</b>&lt;/b>", [("tag", "&lt;b>a <b>b</b>&lt;/b>"), ("tag", "<b>b</b>")]),
        ("a (b «c»)", [("bracket", "(b «c»)"), ("quote", "«c»")]),
        ("it's 'a user's page'", [("quote", "'a user's page'")]),
    ],
)
def test_nested_pairs_are_found(text, expected):
    assert list_pairs(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<b>a <i>b</b> c</i>", [("tag", "<b>a <i>b</b>")]),
        ("(a <b>b) c</b>", [("tag", "<b>b) c</b>")]),
        ("file(s) in Article 3(1)", []),
        ('a 5" disk and "" b', []),
    ],
)
def test_crossing_empty_and_word_internal_delimiters_are_not_paired(text, expected):
    assert list_pairs(text) == expected


@pytest.mark.parametrize(
    "code", ["%dx%d", "%dms", "0x%x", "<b></b>", "%s - %s", "v{number}", "$&#123;&#125;"]
)
def test_adjacent_codes_and_their_affixes_form_one_token(code):
    assert list_unpaired_codes(f"open {code} now") == [code]


def test_date_directives_are_codes_only_in_a_printf_format():
    assert list_unpaired_codes("%d of %B") == []
    assert list_unpaired_codes("%d of %B", "c") == ["%d", "%B"]


def test_blanked_text_keeps_character_offsets():
    assert parse_markup("a <b>{name}</b>.").blanked_text == "a \0\0\0XXXXXX\0\0\0\0."
