"""Joining the segments and ICU branches of a message."""

import pytest

from smtmwe.translation.masking.segmentation import MaskingLevel
from smtmwe.translation.stages.assembly import (
    extract_icu_choices,
    insert_icu_branches,
    join_segments,
)
from smtmwe.translation.stages.masking import mask_message
from smtmwe.translation.state import SentenceTranslation
from smtmwe.translation.typography import TypographyConventions

from ..stubs import create_message_state


def test_skeleton_quotes_are_localized_and_untranslated_sentences_are_copied():
    state = create_message_state(' "open"\tthe %s')
    mask_message(state, "en", MaskingLevel.DEFAULT)
    translation = SentenceTranslation("abrir")
    state.untranslated_sentences[0].translation = translation
    join_segments(state, TypographyConventions(quotation_marks={"": ["«", "»"]}))
    assert (state.text, state.sentence_translations) == (" «abrir»\tthe %s", [translation])


def create_state_with_choices(text):
    state = create_message_state("")
    state.text = text
    extract_icu_choices(state)
    return state, [branch for choice in state.icu_choices for branch in choice.branches]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a {name} b", "a {name} b"),
        (
            "a {n, plural, one {b} other {# c}} d {g, select, other {e}}",
            "a {n, plural, one {B} other {# C}} d {g, select, other {E}}",
        ),
        ("{0,choice,0#a|1#b}", "{0,choice,0#A|1#B}"),
    ],
)
def test_each_branch_is_replaced_by_its_translation(text, expected):
    state, branches = create_state_with_choices(text)
    for branch in branches:
        branch.text = branch.request.message.text.upper()
    insert_icu_branches(state)
    assert state.text == expected


def test_apostrophe_that_would_start_icu_quoting_is_replaced():
    state, (branch,) = create_state_with_choices("{g, select, other {a}}")
    branch.text = "l'{name} d'eau l'"
    insert_icu_branches(state)
    assert state.text == "{g, select, other {l’{name} d'eau l’}}"
