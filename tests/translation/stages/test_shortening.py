"""Meeting a length limit with the n-best list."""

import pytest

from smtmwe.formats.messages import LengthLimit, Message

from ..stubs import DictionaryEngineStub, create_pipeline

NBEST_LISTS = {
    "open the page": ["abrir ahora la página", "abrir la página", "abrir página"],
    "not now": ["no ahora mismo", "ahora", "no ahora"],
    "open digital page": ["abrir la página digital", "abrir página", "abrir pág digital"],
    "delete %s": ["eliminar el %s", "borrar", "borrar %s"],
}


def translate_with_limit(text, limit):
    pipeline = create_pipeline(DictionaryEngineStub(NBEST_LISTS))
    (result,) = pipeline.translate_messages([Message(text, length_limits=(limit,))])
    return result


@pytest.mark.parametrize(
    ("text", "limit", "expected"),
    [
        ("open the page", LengthLimit(15), "abrir la página"),
        ("open the page", LengthLimit(15, is_in_bytes=True), "abrir página"),
        ("open digital page", LengthLimit(18), "abrir pág digital"),
        ("not now", LengthLimit(8), "no ahora"),
        ("<b>delete %s</b>", LengthLimit(7), "<b>borrar %s</b>"),
        ("open the page\nnot now", LengthLimit(21), "abrir página\nno ahora"),
    ],
)
def test_best_valid_translation_that_fits_is_selected(text, limit, expected):
    result = translate_with_limit(text, limit)
    (warning,) = result.issues
    assert result.text == expected
    assert warning.detail.startswith("shortened from ")


def test_translation_within_the_limit_is_unchanged():
    result = translate_with_limit("open the page", LengthLimit(21))
    assert (result.text, list(result.issues)) == ("abrir ahora la página", [])


def test_best_translation_is_kept_with_a_warning_if_none_fits():
    result = translate_with_limit("open the page", LengthLimit(5))
    assert result.text == "abrir ahora la página"
    assert list(map(str, result.issues)) == ["length: 21 characters; the limit is 5"]
    assert not result.has_errors
