"""Projecting the source spans of an SMT hypothesis's phrases onto another translation."""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from smtmwe.translation.types import NbestBatch

_NETWORK_PHRASE_ORIGIN = "network"


class AlignedPhrase(NamedTuple):
    """A target phrase that translates the source tokens `start:end`."""

    tokens: str
    """Separated by spaces."""
    start: int
    end: int
    origin: str
    """What supplied the phrase, as in `NbestBatch.phrase_origins`."""


def get_hypothesis_phrases(nbest: NbestBatch, hypothesis_index: int) -> list[AlignedPhrase]:
    """Return the phrases of the hypothesis of `nbest` at `hypothesis_index`, in target order."""
    first_phrase, end_phrase = nbest.phrase_offsets[hypothesis_index : hypothesis_index + 2]
    lines = nbest.phrases.slice_sentences(first_phrase, end_phrase).lines()
    source_spans = nbest.source_spans[first_phrase:end_phrase].tolist()
    origins = nbest.phrase_origins[first_phrase:end_phrase]
    return [
        AlignedPhrase(line, start, end, origin)
        for line, (start, end), origin in zip(lines, source_spans, origins, strict=True)
    ]


def project_phrases(tokens: list[str], smt_phrases: list[AlignedPhrase]) -> list[AlignedPhrase]:
    """Return `tokens` as phrases, with source spans that are taken from `smt_phrases`.

    The two translations are aligned by edit distance. A token that matches an SMT token, even a
    moved one, gets its span and origin. Any other token gets the span of the SMT tokens that it
    replaces or, if it is inserted, of its neighbours.
    """
    smt_words = [
        phrase._replace(tokens=token) for phrase in smt_phrases for token in phrase.tokens.split()
    ]
    opcodes = Levenshtein.opcodes([word.tokens for word in smt_words], tokens)
    unmatched_words_by_token = {
        word.tokens: word
        for opcode in opcodes
        if opcode.tag != "equal"
        for word in smt_words[opcode.src_start : opcode.src_end]
    }
    projected_words: list[AlignedPhrase] = []
    for opcode in opcodes:
        aligned_words = smt_words[opcode.src_start : opcode.src_end]
        if opcode.tag == "equal":
            projected_words += aligned_words
            continue
        neighbours = smt_words[max(opcode.src_start - 1, 0) : opcode.src_start + 1]
        anchors = aligned_words or neighbours or smt_phrases
        start = min(anchor.start for anchor in anchors)
        end = max(anchor.end for anchor in anchors)
        for token in tokens[opcode.dest_start : opcode.dest_end]:
            new_word = AlignedPhrase(token, start, end, _NETWORK_PHRASE_ORIGIN)
            projected_words.append(unmatched_words_by_token.get(token, new_word))
    return _merge_adjacent_words(projected_words)


def _merge_adjacent_words(words: list[AlignedPhrase]) -> list[AlignedPhrase]:
    """Return one phrase for each run of `words` that have the same source span and origin."""
    return [
        AlignedPhrase(" ".join(word.tokens for word in run), start, end, origin)
        for (start, end, origin), run in groupby(words, attrgetter("start", "end", "origin"))
    ]
