"""Masking one sentence."""

import pytest

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.sentence_masking import MarkupPair, MaskedCode

from ..stubs import create_tokenized_sentence, mask_whole_message


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("open {name} in /tmp/a", "open %s in {code}"),
        ("open<b>the</b>file", "open the file"),
        ("<u>F</u>ile", "File"),
        ("open «the» (file)", "open “ the ” ( file )"),
        (Message("open %d files", "c", count_placeholder=(5, 21)), "open 21 files"),
    ],
)
def test_engine_reads_placeholders_and_no_tags(message, expected):
    assert create_tokenized_sentence(message).source_markup.tokens == expected.split()


def test_unnumbered_variables_and_unpaired_tags_have_fixed_order():
    assert mask_whole_message("%s a {name} b <x/>").masked_codes == [
        MaskedCode(0, "%s", has_fixed_order=True),
        MaskedCode(4, "{name}", has_fixed_order=False),
        MaskedCode(8, "<x/>", has_fixed_order=True),
    ]


def test_pair_keeps_its_original_delimiters_with_inner_whitespace():
    sentence = mask_whole_message("a « b » c")
    assert sentence.masked_text == "a “b” c"
    assert sentence.markup_pairs == [MarkupPair(2, 5, "quote", opening="« ", closing=" »")]
