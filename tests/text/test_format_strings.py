"""The directives and arguments of format strings. Other tests compare them with msgfmt's."""

import pytest

from smtmwe.text.format_strings import (
    SYNTAX_BY_FLAG,
    escape_literal_text,
    find_directive_spans,
    is_unnumbered_directive,
    list_format_flags,
)


@pytest.mark.parametrize(
    ("format_flag", "text", "expected"),
    [
        ("c", "%-5lu%% of %<PRIx32>: %m", ["%-5lu", "%<PRIx32>"]),
        ("objc", "%#@rows@ by %@", ["%#@rows@", "%@"]),
        ("ruby", "%<total>05.1f for %{user}s", ["%<total>05.1f", "%{user}"]),
        ("boost", "%1%s and %|2$+5|", ["%1%", "%|2$+5|"]),
        ("qt", "%1d %L2m", ["%1", "%L2"]),
        ("java", "''{1}'' and '{0}'", ["{1}"]),
        ("lisp", "~5,'0D row~:P~%", ["~5,'0D", "~:P"]),
        ("go", "%-8[2]v %[1]T%%", ["%-8[2]v", "%[1]T"]),
        ("rust", "{{{count:>4}}} {:?}", ["{count:>4}", "{:?}"]),
        ("c++", "{1:{0}} }}", ["{1:{0}}"]),
        ("d", "%(%s, %) %,3d", ["%(%s, %)", "%,3d"]),
        ("modula2", "%-4u%%", ["%-4u"]),
        ("unknown", "%s", []),
    ],
)
def test_spans_cover_the_directives_that_take_arguments(format_flag, text, expected):
    spans = find_directive_spans(text, format_flag)
    assert [text[span.start : span.end] for span in spans if span.takes_argument] == expected


@pytest.mark.parametrize(
    ("format_flag", "source", "target", "expected"),
    [
        ("go", "%s %d", "%[2]d %[1]s", None),
        ("go", "%s %d", "%d %s", "%d takes the argument of %s"),
        ("rust", "{} {name}", "{name} {0}", None),
        ("c++", "{} {}", "{1} {}", "{1} and {} cannot be mixed"),
        ("c", "%s %s", "%2$s", "%2$s follows an unused argument"),
        ("c", "%1$s", "%1$s %1$d", "%1$s and %1$d take one argument as two types"),
        ("c", "50%", "%s", None),
        ("qt", "%1", "%L1", "%L1 uses syntax that the source does not"),
        ("lisp", "~A ~D", "~1@*~D ~0@*~A", None),
        ("lisp", "~{~A~}", "~{~A", "~{ is not closed"),
        ("java", "{0,choice,0#none|1#{1}}", "{0,number}", "the argument of {1} is unused"),
    ],
)
def test_problem_names_the_directive(format_flag, source, target, expected):
    problem = SYNTAX_BY_FLAG[format_flag].find_problem(source, target, is_strict=True)
    assert (problem and problem.detail) == expected


def test_later_flag_switches_a_format_off():
    flags = ["fuzzy", "c-format", "possible-qt-format", "no-c-format", "sh-format"]
    assert list_format_flags(flags) == ["qt", "sh"]


@pytest.mark.parametrize(
    ("directive", "format_flag", "expected"),
    [("%d", "c", True), ("%2$d", "c", False), ("~a", "scheme", True), ("%1%", "boost", False)],
)
def test_directive_is_unnumbered_if_its_position_selects_its_argument(
    directive, format_flag, expected
):
    assert is_unnumbered_directive(directive, format_flag) == expected


@pytest.mark.parametrize("format_flag", ["c", "csharp", "lisp", "python-brace", "ycp"])
def test_escaped_text_takes_no_argument(format_flag):
    text = escape_literal_text("%s %1 {0} ~a", format_flag)
    assert SYNTAX_BY_FLAG[format_flag].parse_signature(text) == {}
