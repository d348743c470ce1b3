"""The final checks of a translated message."""

import pytest

from smtmwe.translation.stages.checking import check_message
from smtmwe.translation.state import SentenceTranslation

from ..stubs import ENGLISH_SPANISH, create_message_state


@pytest.mark.parametrize(
    ("terms_used", "expected"), [([], ["placeholder", "number"]), (["doble"], ["placeholder"])]
)
def test_lost_number_is_allowed_only_if_a_term_was_used(terms_used, expected):
    state = create_message_state("2FA for %s")
    state.text = "doble"
    state.sentence_translations = [SentenceTranslation(state.text, terms_used=terms_used)]
    check_message(state, ENGLISH_SPANISH)
    assert [issue.kind for issue in state.issues] == expected
