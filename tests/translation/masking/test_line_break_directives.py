"""Directives that print a line break stay between the same lines."""

import pytest

from smtmwe.formats.messages import Message

from ..stubs import DictionaryEngineStub, create_pipeline


@pytest.mark.parametrize(
    ("text", "format_flag", "expected"),
    [
        ("~&open ~A\ndelete ~S~2%", "lisp", "~&abrir ~A\neliminar ~S~2%"),
        ("open ~a~%delete ~a\n", "scheme", "abrir ~a~%eliminar ~a\n"),
        ("open %s%ndelete %d%n", "java-printf", "abrir %s%neliminar %d%n"),
    ],
)
def test_each_line_is_translated_without_its_line_break(text, format_flag, expected):
    engine = DictionaryEngineStub()
    (result,) = create_pipeline(engine).translate_messages([Message(text, format_flag)])
    assert (result.text, result.issues) == (expected, [])
    assert engine.requests[0][0] == ["open %s", "delete %s"]
