"""The issues that `check` reports for PO files that msgfmt rejects."""

import pytest

from smtmwe.api.functions import check

PLURAL_FORMS = "nplurals=2; plural=n != 1;"
PLURAL_ENTRY = 'msgid "a row"\nmsgid_plural "%d rows"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'


@pytest.fixture
def list_issues(tmp_path):
    def check_catalog_body(body, plural_forms=PLURAL_FORMS):
        path = tmp_path / "es.po"
        header = f'msgid ""\nmsgstr "Language: es\\nPlural-Forms: {plural_forms}\\n"\n\n'
        path.write_text(header + body, encoding="utf-8")
        rows = check(path, "en", "es", consistency=False)
        return [f"{row.fault}: {row.detail}" for row in rows.itertuples()]

    return check_catalog_body


@pytest.mark.parametrize(
    ("flags", "source", "target", "expected"),
    [
        (
            "python-format",
            "%(rate)s percent",
            "%(rate)s %",
            ["format: python-format: invalid directive at '%'"],
        ),
        (
            "java-format",
            "The user {0}",
            "L'usuari {0}",
            ["format: java-format: an apostrophe quotes {0}; write it as ''"],
        ),
        ("csharp-format", "Sum {0,6}", "Suma {1,6}", ["placeholder: lost {0,6}; added {1,6}"]),
        ("ruby-format", "By %<user>s", "Por %<u>s", ["placeholder: lost %<user>s; added %<u>s"]),
        ("c-format", "Size %zu", "Tamaño %u", ["placeholder: lost %zu; added %u"]),
        (
            "qt-format, c-format",
            "Ready",
            "Listo %",
            ["format: c-format: invalid directive at '%'"],
        ),
        ("no-wrap", "Saved\\n", "Guardado", ["newline: lost the trailing newline"]),
        ("no-wrap", "Saved", "\\nGuardado", ["newline: added the leading newline"]),
        ("c-format, no-c-format", "Ready", "Listo %", []),
        ("csharp-format", "Sum {0,-6}", "Suma {0}", []),
        ("c-format", "%b %d, %Y", "%d %b %Y", []),
        ("sh-format", "Hi $user", "Hola ${user}", []),
        ("no-wrap", "Caps_Lock", "Bloq Mayús", []),
        ("no-wrap", "An .ics file", "Un archivo ICS", []),
    ],
)
def test_entry_has_the_issues_of_its_format(list_issues, flags, source, target, expected):
    assert list_issues(f'#, {flags}\nmsgid "{source}"\nmsgstr "{target}"\n') == expected


@pytest.mark.parametrize(
    ("flags", "targets", "expected"),
    [
        ("c-format", ("una fila", "%d filas"), []),
        ("c-format", ("una fila", "filas"), ["placeholder: lost %d"]),
        ("c-format, range: 1..2", ("una fila", "dos filas"), []),
        ("python-format", ("una fila%.0s", "%d filas"), []),
        (
            "python-format",
            ("una fila", "%d filas"),
            ["format: python-format: the argument of %d is unused"],
        ),
        ("c-format", ("una fila", ""), ["catalogue: msgstr[1] is empty"]),
    ],
)
def test_plural_form_may_omit_its_count_where_its_format_allows(
    list_issues, flags, targets, expected
):
    assert list_issues(f"#, {flags}\n{PLURAL_ENTRY.format(*targets)}") == expected


@pytest.mark.parametrize(
    ("plural_forms", "expected"),
    [
        ("nplurals=3; plural=n%3;", "it has 2 forms, but Plural-Forms has nplurals=3"),
        ("nplurals=2; plural=n;", "Plural-Forms selects form 2 for n=2, but has nplurals=2"),
        ("nplurals=2; plural=1/n;", "the expression in Plural-Forms is invalid"),
        ("", "the header needs Plural-Forms"),
    ],
)
def test_plural_forms_must_fit_the_entries(list_issues, plural_forms, expected):
    (actual,) = list_issues(PLURAL_ENTRY.format("una fila", "%d filas"), plural_forms)
    assert actual.startswith(f"catalogue: {expected}")


def test_duplicate_entry_is_reported(list_issues):
    entry = 'msgid "row"\nmsgstr "fila"\n\n'
    assert list_issues(entry * 2) == ["catalogue: line 4 has the same msgid and msgctxt"]
