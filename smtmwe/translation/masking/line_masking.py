"""Masking the lines of a training corpus, which are not split into sentences."""

from smtmwe.formats.messages import Message
from smtmwe.translation.masking.accelerators import (
    strip_pair_accelerators,
)
from smtmwe.translation.masking.character_references import decode_references
from smtmwe.translation.masking.markup import (
    parse_markup,
)
from smtmwe.translation.masking.sentence_masking import MaskedSentence, mask_sentence


def mask_whole_line(line: str) -> MaskedSentence:
    """Return `line` masked as one sentence."""
    return mask_sentence(Message(line), 0, len(line), parse_markup(line).tokens)


def mask_pair(
    source: str, target: str, source_language: str
) -> tuple[MaskedSentence, MaskedSentence]:
    """Return `source`, in `source_language`, and `target`, masked and without accelerators."""
    source, target = decode_references(source), decode_references(target)
    source, target = strip_pair_accelerators(source, target, source_language)
    return mask_whole_line(source), mask_whole_line(target)
