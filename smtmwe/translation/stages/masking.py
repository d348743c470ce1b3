"""Segmentation and masking: sets `MessageState.normalized` and `MessageState.segments`."""

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.normalization import NormalizedMessage
from smtmwe.translation.masking.segmentation import MaskingLevel, segment_message
from smtmwe.translation.masking.sentence_masking import MaskedSentence
from smtmwe.translation.state import MessageRequest, MessageState, SegmentState, SentenceState


def normalize_message(state: MessageState, source_language: str) -> None:
    """Set `state.normalized`: the message without its accelerator, with numbered arguments."""
    state.normalized = NormalizedMessage.from_message(state.request.message, source_language)


def mask_message(state: MessageState, source_language: str, masking_level: MaskingLevel) -> None:
    """Set `state.segments` to the skeleton and the sentences, masked at `masking_level`.

    The default level segments the whole message. A higher level replaces only the sentences that
    are still untranslated, each by its own segments.
    """
    if masking_level is MaskingLevel.DEFAULT:
        message = state.normalized.message if state.normalized else state.request.message
        state.segments = _create_segments(state.request, message, source_language, masking_level)
        return
    segments: list[SegmentState] = []
    for segment in state.segments:
        if isinstance(segment, SentenceState) and segment.translation is None:
            message = segment.masked_sentence.message
            segments += _create_segments(state.request, message, source_language, masking_level)
        else:
            segments.append(segment)
    state.segments = segments


def _create_segments(
    request: MessageRequest, message: Message, source_language: str, masking_level: MaskingLevel
) -> list[SegmentState]:
    return [
        SentenceState(request, segment) if isinstance(segment, MaskedSentence) else segment
        for segment in segment_message(message, source_language, masking_level)
        if segment != ""
    ]
