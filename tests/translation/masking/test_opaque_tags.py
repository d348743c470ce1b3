"""Pairing opaque tags, and keeping their order."""

import random
import re

import pytest

from smtmwe.formats.messages import MemoryEntry
from smtmwe.translation.masking.opaque_tags import OPAQUE_TAG_PATTERN, infer_opaque_tag_roles

from ..markup_properties import generate_random_line
from ..stubs import DICTIONARY, DictionaryEngineStub, create_memory, create_pipeline


class ReversingEngineStub(DictionaryEngineStub):
    """Its best hypothesis has the phrases in reverse order, and its second in source order."""

    def _build_nbest_list(self, source, sentence_index, tokens):
        (phrases,) = super()._build_nbest_list(source, sentence_index, tokens)
        return [phrases[::-1], phrases]


def mask_like_weblate(text):
    """Replace each tag and variable of `text` by a mask that has its offset."""
    return re.sub(r"<[^>]+>|%s|\{name\}", lambda match: f"[X{match.start()}X]", text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open <b>the file</b>.", "OPENING CLOSING"),
        ('<b><i>"Open"</i> it!</b>', "OPENING OPENING CLOSING CLOSING"),
        ('Open "%s" in %s\'s page', "VARIABLE VARIABLE"),
        ("Open <b>%s</b> now", "VARIABLE VARIABLE VARIABLE"),
        ("<b>Open %s</b> now", "OPENING VARIABLE CLOSING"),
        ("<b>%s files</b>", "OPENING VARIABLE CLOSING"),
        ("<b>Open</b><i>it</i>", "OPENING CLOSING OPENING CLOSING"),
        ("Open it.<br>Now<br>please", "BREAK BREAK"),
        ("Das Feld <b>»Name«</b> fehlt", "OPENING CLOSING"),
        ("点击<b>这里</b>打开", "OPENING CLOSING"),
    ],
)
def test_role_is_inferred_from_spacing(text, expected):
    roles = infer_opaque_tag_roles(mask_like_weblate(text)).values()
    assert " ".join(role.name for role in roles) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("open [X5X]red[X11X] file", "archivo [X5X]rojo[X11X] abrir"),
        ("[X0X]red file[X11X]", "[X0X]archivo rojo[X11X]"),
        ("[X0X]red[X6X] [X11X]file[X18X]", "[X0X]rojo[X6X] [X11X]archivo[X18X]"),
        ("[X0X] of [X6X]", "[X0X] de [X6X]"),
    ],
)
def test_pair_follows_its_words_unless_the_order_would_change(source, expected):
    assert create_pipeline(ReversingEngineStub())([source]) == [expected]


def test_random_lines_keep_the_order_of_their_masks():
    rng = random.Random(0)
    lines = [mask_like_weblate(generate_random_line(rng, list(DICTIONARY))) for _ in range(200)]
    results = create_pipeline(ReversingEngineStub()).translate_messages(lines)
    for line, result in zip(lines, results, strict=True):
        assert OPAQUE_TAG_PATTERN.findall(result.text) == OPAQUE_TAG_PATTERN.findall(line)
        assert [issue for issue in result.issues if issue.kind == "tag"] == []


def test_memory_entry_is_adapted_to_masks():
    memory = create_memory([MemoryEntry("Open <b>%s</b> now", "Abre ya <b>%s</b>")])
    actual = create_pipeline(memory=memory)(["Open [X5X][X8X][X10X] now"])
    assert actual == ["Abre ya [X5X][X8X][X10X]"]
