"""Projecting placeholders and pairs onto a hypothesis."""

from functools import partial

import pytest

from smtmwe.translation.masking.markup_projection import (
    is_source_order_preserved,
    project_markup,
    score_word_pairs,
)

from ..stubs import create_target_tokens, create_tokenized_sentence


def project_phrases(source_text, phrases, isolated_span_stems=()):
    source = create_tokenized_sentence(source_text).source_markup
    tokens = create_target_tokens(*phrases)
    return source, project_markup(
        source, tokens, partial(score_word_pairs, None), isolated_span_stems
    )


def format_projection(source_text, phrases, isolated_span_stems=()):
    """Return the hypothesis with its codes and pairs inserted, or None if projection fails."""
    source, target = project_phrases(source_text, phrases, isolated_span_stems)
    if target is None:
        return None
    words = [token.text for token in target.tokens]
    for index, token in enumerate(target.tokens):
        if token.placeholder_source_index is not None:
            words[index] = source.placeholders[token.placeholder_source_index].text
    for span in reversed(target.markup_spans):
        words[span.start] = span.pair.opening + words[span.start]
        words[span.end - 1] += span.pair.closing
    return " ".join(words)


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [
        ([("%s", 2, 3), ("de", 1, 2), ("%s", 0, 1)], "{b} de {a}"),
        ([("%s de %s", 0, 3)], "{a} de {b}"),
        ([("%s de %2$s", 0, 3)], "{b} de {a}"),
        ([("%s de", 0, 3), ("%s", 0, 1)], "{b} de {a}"),
    ],
)
def test_placeholders_follow_their_phrases_and_swap_tokens(phrases, expected):
    assert format_projection("{a} of {b}", phrases) == expected


@pytest.mark.parametrize(
    ("source_text", "phrases"),
    [
        ("{a} of {b}", [("%s de", 0, 3)]),
        ("{a} of", [("%s %s de", 0, 2)]),
        ("{a} of", [("{code} de", 0, 2)]),
        ("of", [("de %s", 0, 1)]),
        ("%s of %d", [("%s de %2$s", 0, 3)]),
        ("{a} of {b}", [("%s de", 0, 2), ("%2$s", 2, 3)]),
    ],
)
def test_lost_added_or_misordered_placeholder_fails(source_text, phrases):
    assert format_projection(source_text, phrases) is None


@pytest.mark.parametrize(
    ("source_text", "expected"),
    [
        ("the <b>red</b> file", "el archivo <b>rojo</b>"),
        ("the <b><i>red</i> file</b>", "el <b>archivo <i>rojo</i></b>"),
        ("the <b>red</b> <i>file</i>", "el <i>archivo</i> <b>rojo</b>"),
    ],
)
def test_tags_follow_reordered_phrases(source_text, expected):
    phrases = [("el", 0, 1), ("archivo", 2, 3), ("rojo", 1, 2)]
    assert format_projection(source_text, phrases) == expected


def test_words_within_a_phrase_are_aligned_by_spelling():
    actual = format_projection("<b>digital</b> archive", [("archivo digital", 0, 2)])
    assert actual == "archivo <b>digital</b>"


def test_words_within_a_phrase_are_aligned_by_isolated_translation():
    actual = format_projection("<b>red</b> user file", [("archivo usuario rojo", 0, 3)], [{"rojo"}])
    assert actual == "archivo usuario <b>rojo</b>"


def test_tag_that_would_gain_or_lose_a_placeholder_fails():
    phrases = [("%s", 0, 1), ("%s", 3, 4), ("%s", 2, 3), ("de", 1, 2)]
    assert format_projection("<b>{a} of {b}</b> {c}", phrases) is None


@pytest.mark.parametrize(
    ("source_text", "phrases", "expected"),
    [
        ("open «red»", [("abrir", 0, 1), ("“ rojo ”", 1, 4)], "abrir «rojo»"),
        ("open (red)", [("abrir", 0, 1), ("rojo", 1, 4)], "abrir (rojo)"),
        ("open (red)", [("abrir", 0, 1), ("（ rojo ）", 1, 4)], "abrir （rojo）"),
        ("open red", [("abrir", 0, 1), ("( rojo )", 1, 2)], "abrir (rojo)"),
        ("open red", [("abrir", 0, 1), ("( rojo", 1, 2)], "abrir rojo"),
        ("a) red", [("a )", 0, 2), ("rojo", 2, 3)], "a ) rojo"),
    ],
)
def test_engine_delimiters_are_replaced_kept_or_dropped(source_text, phrases, expected):
    assert format_projection(source_text, phrases) == expected


@pytest.mark.parametrize(
    ("phrases", "expected"),
    [([("%s", 0, 1), ("rojo", 1, 2)], True), ([("rojo", 1, 2), ("%s", 0, 1)], False)],
)
def test_source_order_covers_placeholders_and_tags(phrases, expected):
    assert is_source_order_preserved(*project_phrases("{a} <b>red</b>", phrases)) == expected
