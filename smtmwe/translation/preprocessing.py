"""Preparing a training corpus: masking, tokenizing and truecasing its pairs."""

import re

import numpy as np

from smtmwe.corpus.sources import RawCorpus
from smtmwe.kernels.arrays import BoolArray
from smtmwe.text.inline_codes import (
    PLACEHOLDER_CHARACTERS,
    SWAPPED_PLACEHOLDER_CHARACTERS,
    VARIABLE_KIND,
    VERBATIM_KIND,
    is_unnumbered_placeholder,
)
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.masking.character_references import decode_references
from smtmwe.translation.masking.line_masking import mask_pair, mask_whole_line
from smtmwe.translation.masking.markup import (
    has_markup_characters,
    is_markup_free_word,
)
from smtmwe.translation.masking.sentence_masking import MaskedSentence

_ARGUMENT_NUMBER_PATTERN = re.compile(r"%(\d+)\$")


def mask_line(line: str) -> str:
    """Return the monolingual `line` as engines read it: with placeholders, and without tags."""
    if not has_markup_characters(line):
        return line
    return mask_whole_line(decode_references(line)).masked_text


def mask_corpus(corpus: RawCorpus, source_language: str) -> RawCorpus:
    """Return the pairs of `corpus` as engines read them, with accelerators removed.

    A target placeholder that has moved backward becomes a swapped placeholder.
    """
    sources = list(corpus.source)
    targets = list(corpus.target)
    has_markup = _compute_markup_mask(sources) | _compute_markup_mask(targets)
    for row in np.flatnonzero(has_markup).tolist():
        source, target = mask_pair(sources[row], targets[row], source_language)
        sources[row] = source.masked_text
        targets[row] = _mark_swapped_placeholders(source, target)
    return RawCorpus(sources, targets, [])


def preprocess_corpus(text_processors: TextProcessorPair, corpus: RawCorpus) -> Bitext:
    """Return `corpus` masked, tokenized and cased by `text_processors`, as training text is."""
    masked_corpus = mask_corpus(corpus, text_processors.source.language_code)
    return Bitext(
        text_processors.source.preprocess_lines(masked_corpus.source),
        text_processors.target.preprocess_lines(masked_corpus.target),
    )


def _compute_markup_mask(lines: list[str]) -> BoolArray:
    """Return for each line whether it may have markup. Each distinct word is tested once."""
    text = TokenizedCorpus.from_lines(lines)
    is_markup_free = text.compute_vocabulary_mask(is_markup_free_word)
    markup_positions = np.flatnonzero(~is_markup_free[text.word_ids])
    line_indices = np.searchsorted(text.offsets, markup_positions, "right") - 1
    return np.bincount(line_indices, minlength=len(text)) > 0


def _mark_swapped_placeholders(source: MaskedSentence, target: MaskedSentence) -> str:
    """Return the masked target, with a swapped placeholder for each code that moved backward."""
    if len(target.masked_codes) < 2:
        return target.masked_text
    characters = list(target.masked_text)
    unmatched_codes = [code.text for code in source.masked_codes]
    unnumbered_indices = [
        index for index, code in enumerate(unmatched_codes) if is_unnumbered_placeholder(code)
    ]
    last_index_by_kind: dict[str, int] = {}
    for code in target.masked_codes:
        number_match = _ARGUMENT_NUMBER_PATTERN.match(code.text)
        if code.text in unmatched_codes:
            source_index = unmatched_codes.index(code.text)
            unmatched_codes[source_index] = ""
        elif number_match and 0 < int(number_match[1]) <= len(unnumbered_indices):
            source_index = unnumbered_indices[int(number_match[1]) - 1]
        else:
            continue
        is_variable = characters[code.char_offset] == PLACEHOLDER_CHARACTERS[VARIABLE_KIND]
        kind = VARIABLE_KIND if is_variable else VERBATIM_KIND
        if source_index < last_index_by_kind.get(kind, 0):
            characters[code.char_offset] = SWAPPED_PLACEHOLDER_CHARACTERS[kind]
        last_index_by_kind[kind] = source_index
    return "".join(characters)
