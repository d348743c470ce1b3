"""Translating and checking messages in each syntax of inline code."""

import pytest

from smtmwe.formats.messages import FileConventions, Message
from smtmwe.translation.checks.quality_checks import check_translation
from smtmwe.translation.masking.accelerators import extract_accelerator
from smtmwe.translation.masking.restructured_text import delimit_markup

from .stubs import ENGLISH_SPANISH, DictionaryEngineStub, create_pipeline, to_message

ANDROID_CONVENTIONS = FileConventions(escapes_quotes=True)


def translate_message(message, engine=None):
    (result,) = create_pipeline(engine).translate_messages([message])
    assert not result.issues
    return result.text


@pytest.mark.parametrize(
    "code",
    [
        "@file",
        "%files",
        "!page",
        "%%page%%",
        "%#@files@",
        "$t(page)",
        "{ $file }",
        "@string/page",
        ":file:`red page`",
        "|page|",
        "[[red page]]",
    ],
)
def test_code_whose_words_the_engine_knows_stays_as_typed(code):
    assert translate_message(f"open {code} now") == f"abrir {code} ahora"


@pytest.mark.parametrize(
    "template",
    [
        ":ref:`{} <page>`",
        "`{} <https://example.org/page>`_",
        "![{}]{{1}}",
        "![{}](page.png)",
        "[[page|{}]]",
        "[b]{}[/b]",
        "{{{{PLURAL:$1|{0}|$1 {0}}}}}",
        "{{ $page -> [one] {0} *[other] {0} }}",
    ],
)
def test_only_the_text_within_a_code_is_translated(template):
    actual = translate_message(f"open {template.format('file')} now")
    assert actual == f"abrir {template.format('archivo')} ahora"


@pytest.mark.parametrize(("source", "expected"), [("open::", "abrir::"), ("open. ::", "abrir. ::")])
def test_literal_block_marker_is_kept(source, expected):
    assert translate_message(source) == expected


def test_line_break_directive_stays_at_the_end():
    engine = DictionaryEngineStub({"open %s": ["%s abrir"]})
    assert translate_message(Message("open ~a~%", "lisp"), engine) == "~a abrir~%"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("用:func:`open`读取``a``。", "用 :func:`open` 读取 ``a``。"),
        ("``a``|b|", "``a`` |b|"),
        ("(:func:`a`), «``b``»", "(:func:`a`), «``b``»"),
    ],
)
def test_rst_markup_is_separated_from_words(text, expected):
    assert delimit_markup(text) == expected


def test_engine_reads_android_quotes_without_escapes():
    engine = DictionaryEngineStub()
    actual = translate_message('Ana\\\'s \\"red\\"', engine)
    assert "\\" not in engine.requests[0][0][0]
    assert actual.count("\\") == actual.count("'") + actual.count('"') > 0


def test_new_apostrophe_is_escaped_in_an_android_file():
    engine = DictionaryEngineStub({"the page": ["o&apos;page"]})
    message = Message("the page", conventions=ANDROID_CONVENTIONS)
    assert translate_message(message, engine) == "o\\'page"


@pytest.mark.parametrize(
    ("text", "markers", "expected"),
    [
        ("Missing column _owner", None, False),
        ("Missing column _owner", "_", False),
        ("Illegal set_up value", None, False),
        ("Set the attribute _owner", None, False),
        ("Set '_owner' first", "_", False),
        ("Print _this page_ now", "_", False),
        ("Print _all", None, True),
        ("Key _size:", None, True),
        ("Print _all", "", False),
        ("Print _all", "&", False),
        ("wee_ks", "_", True),
    ],
)
def test_identifier_is_distinguished_from_an_accelerator(text, markers, expected):
    _, accelerator = extract_accelerator(text, "en", markers)
    assert bool(accelerator) == expected


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("By @author", "Por @autor", ["placeholder"]),
        (Message("In %dir", "drupal"), "En %directorio", ["placeholder"]),
        (Message("%size of %dir", "drupal"), "%dir: %size", []),
        ("See :mod:`io`", "Vea :módulo:`io`", ["placeholder"]),
        ("See :ref:`this <a>`", "Vea :ref:`esto <b>`", ["placeholder"]),
        ("See :ref:`this <a>`", "Vea :ref:`esto <a>`", []),
        ("A :term:`list`", "Una :term:`lista <list>`", []),
        ("Use ``a`` now", "Use ``a``ahora", ["rst"]),
        ("Use ``a`` now", "Use ``a`` ` ahora", ["rst"]),
        ("{{PLURAL:$1|A page|Pages}} by $2", "{{PLURAL:$1|Una de $2|$1 de $2}}", []),
        ("[[Help|By $1]]", "[[Help|Por]]", ["placeholder"]),
        ("Ana\\'s file", "Archivo d'Ana", ["escape"]),
        ("Ana\\'s file", "Archivo de Ana", []),
    ],
)
def test_check_compares_codes_but_not_their_translatable_text(source, target, expected):
    issues = check_translation(to_message(source), target, ENGLISH_SPANISH)
    assert [issue.kind for issue in issues] == expected
