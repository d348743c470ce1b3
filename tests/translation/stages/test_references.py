"""Decoding character references and wrapped HTML for the engine, and encoding its output."""

import pytest

from smtmwe.formats.messages import MemoryEntry, Message
from smtmwe.translation.masking.character_references import decode_message, decode_references

from ..stubs import DictionaryEngineStub, create_memory, create_pipeline, to_message


def translate_message(message, engine=None, **pipeline_fields):
    (result,) = create_pipeline(engine, **pipeline_fields).translate_messages([to_message(message)])
    assert not result.has_errors, result
    return result.text


def test_references_to_text_are_decoded():
    actual = decode_references("Don&#39;t &quot;%s&quot; &amp; caf&eacute; &lt; 3&#x2026;")
    assert actual == 'Don\'t "%s" & café < 3…'


@pytest.mark.parametrize(
    "text",
    [
        "&appName; and &Del;",
        "&#37;s and &#10; and &#xD800;",
        "&amp;lt; and &amp;&amp;",
        "&lt;a href=&quot;x&quot;&gt;open&lt;/a&gt;",
        '<a title="&quot;x&quot;">open</a> <code>a &lt; b</code>',
        "https://example.org/?a=1&amp;b=2",
    ],
)
def test_references_that_are_code_are_neither_decoded_nor_translated(text):
    assert decode_references(text) == text
    assert translate_message(text) == text.replace("open", "abrir")


def test_count_placeholder_moves_with_the_decoded_text():
    message, _ = decode_message(Message("a &amp; %d b", "c", count_placeholder=(8, 5)))
    assert (message.text, message.count_placeholder) == ("a & %d b", (4, 5))


def test_engine_reads_characters_and_its_output_gets_the_spelling_of_the_source():
    engine = DictionaryEngineStub({"the file &apos;s page": ["d&apos;archivo &amp; página"]})
    assert translate_message("the file&#39;s page", engine) == "d&#39;archivo &amp; página"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Op&amp;en the file", "Abrir &amp;el archivo"),
        ("&Open the caf&eacute;", "&Abrir el caf&eacute;"),
        ("open &quot;red&quot; now", "abrir &quot;rojo&quot; ahora"),
        ("open &lt;b&gt;red&lt;/b&gt; <b>file</b>", "abrir &lt;b&gt;rojo&lt;/b&gt; <b>archivo</b>"),
        ("{n, select, a {red &amp; file}}", "{n, select, a {rojo &amp; archivo}}"),
    ],
)
def test_accelerators_quotes_tags_and_branches_are_encoded_again(source, expected):
    assert translate_message(source) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (Message("Cut &amp; paste"), "Cortar &amp; pegar"),
        (Message("Cut and paste"), "Cortar & pegar"),
        (Message("Cut and\n  paste", is_html=True), "Cortar &amp; pegar"),
        (Message("Cut and paste", is_html=True), "Cortar &amp; pegar"),
        (Message("Copy &amp; paste"), "Copiar&nbsp;&amp; pegar"),
    ],
)
def test_memory_is_searched_as_typed_and_then_decoded(message, expected):
    entries = [
        MemoryEntry("Cut & paste", "Cortar & pegar"),
        MemoryEntry("Cut and paste", "Cortar & pegar"),
        MemoryEntry("Copy & paste", "Copiar y pegar"),
        MemoryEntry("Copy &amp; paste", "Copiar&nbsp;&amp; pegar"),
    ]
    assert translate_message(message, memory=create_memory(entries)) == expected


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (Message("open the\n  file", is_html=True), ["open the file"]),
        (Message("<p>open the\n  file</p>"), ["open the file"]),
        (Message("open the\n  file"), ["open the", "file"]),
    ],
)
def test_wrapped_html_is_one_sentence(message, expected):
    engine = DictionaryEngineStub()
    translate_message(message, engine)
    assert engine.requests == [(expected, 1)]
