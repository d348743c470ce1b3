"""The protocol of MWE identifiers, and the tokenization of their raw input."""

from collections.abc import Sequence
from typing import Protocol

import regex

from smtmwe.formats.cupt import CuptSentence, MweMention
from smtmwe.text.preprocessing.word_segmentation import UNSPACED_SCRIPT_PATTERN

_TOKEN_PATTERNS = (
    r"\p{Latin}+(?=n['’]t\b)",  # The `do` of `don't`.
    r"n['’]t\b",
    r"(?<=\w)['’](?:s|re|ve|ll|d|m)\b",  # English clitics.
    r"\d+(?:[.,]\d+)+",  # Numbers with separators.
    rf"(?:(?!{UNSPACED_SCRIPT_PATTERN})\w)+",  # Words of scripts that use spaces.
    r"\X(?<!\s)",  # Any other grapheme.
)
_TOKEN_REGEX = regex.compile("|".join(_TOKEN_PATTERNS), regex.IGNORECASE)


class MweIdentifier(Protocol):
    """Finds the MWEs in sentences, with a lexicon or a trained model."""

    def __call__(self, sentences: Sequence[CuptSentence]) -> list[list[MweMention]]:
        """Return the mentions in each of `sentences`, from left to right."""


def tokenize_raw_sentence(line: str) -> tuple[CuptSentence, list[tuple[int, int]]]:
    """Tokenize `line` much as treebanks do. Return the sentence and each word's character span."""
    tokens = [token for token in _TOKEN_REGEX.finditer(line) if not token[0][0].isspace()]
    sentence = CuptSentence.from_forms([token[0] for token in tokens], line)
    return sentence, [token.span() for token in tokens]


def get_mention_char_spans(
    mention: MweMention, word_char_spans: Sequence[tuple[int, int]]
) -> list[tuple[int, int]]:
    """Return the character span of each run of adjacent words in `mention`.

    `word_char_spans` has the span of every word of the sentence.
    """
    char_spans: list[tuple[int, int]] = []
    for word_index in mention.word_indices:
        start, end = word_char_spans[word_index]
        if word_index - 1 in mention.word_indices:
            start, _ = char_spans.pop()
        char_spans.append((start, end))
    return char_spans
