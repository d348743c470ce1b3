"""Splitting a message into sentences and skeleton."""

import random

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.segmentation import MaskingLevel, SkeletonQuote, segment_message
from smtmwe.translation.masking.sentence_masking import MaskedSentence

from ..markup_properties import generate_random_line


def format_segments(text, masking_level=MaskingLevel.DEFAULT):
    """Return the segments of `text` joined again, with each sentence between ⟦ and ⟧."""
    pieces = []
    for segment in segment_message(Message(text), "en", masking_level):
        if isinstance(segment, MaskedSentence):
            pieces.append(f"⟦{segment.message.text}⟧")
        elif isinstance(segment, SkeletonQuote):
            pieces.append(segment.opening if segment.is_opening else segment.closing)
        else:
            pieces.append(segment)
    return "".join(pieces)


def remove_sentence_brackets(text):
    return text.replace("⟦", "").replace("⟧", "")


@pytest.mark.parametrize(
    "expected",
    [
        "  ⟦Open the file.⟧ ⟦Delete it.⟧\n",
        "⟦Name⟧\t⟦Size⟧   ⟦Date⟧",
        "<p>⟦Open <b>it</b>⟧</p><p>⟦Now⟧</p>",
        '<b>"⟦Open it⟧"</b>',
        "<b>⟦Open it.⟧ ⟦Delete it.⟧</b>",
        "<img src='a'/> ⟦Open⟧ 👍",
        "⟦Title⟧%s⟦Folder⟧",
        "⟦Open⟧\\n⟦Delete⟧",
        "%s: 12",
    ],
)
def test_layout_and_edge_markup_are_skeleton(expected):
    assert format_segments(remove_sentence_brackets(expected)) == expected


def test_skeleton_quotes_record_both_marks_of_their_pair():
    segments = segment_message(Message("«Open»"), "en")
    actual = [segment for segment in segments if isinstance(segment, SkeletonQuote)]
    assert actual == [SkeletonQuote("«", "»", True), SkeletonQuote("«", "»", False)]


@pytest.mark.parametrize(
    ("masking_level", "expected"),
    [
        (MaskingLevel.DEFAULT, [["%s"]]),
        (MaskingLevel.MASK_NUMBERS, [["1,5", "%s"]]),
        (MaskingLevel.SPLIT_AT_CODES, [[], [], [], [], []]),
    ],
)
def test_each_masking_level_hides_more(masking_level, expected):
    segments = segment_message(Message("Open 1,5 of %s in <b>it</b> now"), "en", masking_level)
    actual = [
        [code.text for code in segment.masked_codes]
        for segment in segments
        if isinstance(segment, MaskedSentence)
    ]
    assert actual == expected


@pytest.mark.parametrize("masking_level", MaskingLevel)
def test_segments_concatenate_to_the_message(masking_level):
    rng = random.Random(0)
    for _ in range(100):
        line = generate_random_line(rng, ["Open", "the", '"file"', "now\n"])
        assert remove_sentence_brackets(format_segments(line, masking_level)) == line
