"""Segmenting a message state, at first and after a failure."""

from smtmwe.translation.masking.segmentation import MaskingLevel
from smtmwe.translation.stages.masking import mask_message, normalize_message
from smtmwe.translation.state import SentenceTranslation

from ..stubs import create_message_state


def list_untranslated_texts(state):
    return [sentence.masked_sentence.message.text for sentence in state.untranslated_sentences]


def test_sentences_come_from_the_normalized_message_and_share_its_request():
    state = create_message_state("_Open\nnow", line_number=7)
    normalize_message(state, "en")
    mask_message(state, "en", MaskingLevel.DEFAULT)
    assert list_untranslated_texts(state) == ["Open", "now"]
    assert [sentence.request.line_number for sentence in state.untranslated_sentences] == [7, 7]


def test_higher_level_replaces_only_untranslated_sentences():
    state = create_message_state("open %s now\ndelete %s files")
    mask_message(state, "en", MaskingLevel.DEFAULT)
    translated_sentence, _ = state.untranslated_sentences
    translated_sentence.translation = SentenceTranslation("abrir %s ahora")
    mask_message(state, "en", MaskingLevel.SPLIT_AT_CODES)
    assert state.segments[0] is translated_sentence
    assert list_untranslated_texts(state) == ["delete", "files"]
