"""Reading and writing n-gram language models in the ARPA format.

The file has base-10 logarithms, and `NgramModel` has natural ones.
"""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import (
    MISSING,
    BoolArray,
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
    find_indices,
)
from smtmwe.smt.lm.model import SPECIAL_WORDS, NgramLevel, NgramModel
from smtmwe.storage.files import AnyPath, iterate_file_blocks
from smtmwe.text.column_writer import (
    EncodedCells,
    EncodedVocabulary,
    OutputColumn,
    create_number_column,
    render_columns,
)
from smtmwe.text.number_format import parse_numbers
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

_LN_10 = math.log(10)
_MIN_LOG10_PROB = -100.0
"""KenLM's log10 probability for an <unk> that the file omits. Lower values are clipped to it."""
_MAX_LOG10_BACKOFF = 1000
_SECTION_MARKER_PATTERN = re.compile(r"(?m)^(\\\d{1,3}-grams:|\\end\\)[ \t\r]*$")


class _ArpaSection(NamedTuple):
    """N-grams of one order, in file order, with natural logarithms."""

    word_ids: Int32Array
    """Shape (n-grams, order)."""
    log_probs: Float64Array
    backoff_weights: Float64Array
    line_numbers: Int64Array


def render_arpa(model: NgramModel) -> Iterator[bytes]:
    """Yield the ARPA file of `model` in blocks."""
    count_lines = "".join(
        f"ngram {order}={len(level.word_ids)}\n" for order, level in enumerate(model.levels, 1)
    )
    yield f"\\data\\\n{count_lines}".encode()
    vocabulary = EncodedVocabulary(model.vocabulary)
    for order, level in enumerate(model.levels, 1):
        yield f"\n\\{order}-grams:\n".encode()
        encode_ngrams = partial(_encode_ngrams, vocabulary, model.levels[:order])
        columns = [
            _create_log10_column(level.log_probs),
            OutputColumn(len(level.word_ids), encode_ngrams),
        ]
        if order < len(model.levels):
            columns.append(_create_log10_column(level.backoff_weights))
        yield from render_columns(columns, "\t")
    yield b"\n\\end\\\n"


def _encode_ngrams(
    vocabulary: EncodedVocabulary, levels: list[NgramLevel], rows: slice
) -> EncodedCells:
    """Encode the words of the n-grams in `rows` of the last of `levels`."""
    order = len(levels)
    ngram_indices = np.arange(*rows.indices(len(levels[-1].word_ids)), dtype=np.int32)
    word_ids = np.empty((len(ngram_indices), order), np.int32)
    for position in reversed(range(order)):
        word_ids[:, position] = levels[position].word_ids.take(ngram_indices)
        ngram_indices = levels[position].context_indices.take(ngram_indices)
    starts = np.arange(0, word_ids.size, order, dtype=np.int32)
    return vocabulary.encode_cells(word_ids.ravel(), starts, np.full_like(starts, order))


def _create_log10_column(natural_logs: Float32Array) -> OutputColumn:
    return create_number_column(len(natural_logs), lambda rows: natural_logs[rows, None] / _LN_10)


def read_arpa(path: AnyPath) -> NgramModel:
    """Return the model in the ARPA file at `path`, which may be compressed.

    Raise `UserError` if the file is malformed.
    """
    word_to_id = {word: word_id for word_id, word in enumerate(SPECIAL_WORDS)}
    unigram_section, *higher_sections = _read_sections(path, word_to_id)
    vocabulary_size = len(word_to_id)
    has_unigram = np.zeros(vocabulary_size, np.bool_)
    has_unigram[: len(SPECIAL_WORDS)] = True
    has_unigram[unigram_section.word_ids[:, 0]] = True
    levels = [_build_unigram_level(unigram_section, vocabulary_size)]
    for section in higher_sections:
        has_known_words = has_unigram[section.word_ids].all(axis=1)
        _validate_rows(has_known_words, section.line_numbers, path, "a word has no unigram")
        context_indices = _find_context_indices(section, levels, vocabulary_size, path)
        level = NgramLevel(
            context_indices=context_indices.astype(np.int32),
            word_ids=section.word_ids[:, -1].copy(),
            log_probs=section.log_probs.astype(np.float32),
            backoff_weights=section.backoff_weights.astype(np.float32),
        )
        levels.append(level)
    return NgramModel(list(word_to_id), levels)


def _build_unigram_level(section: _ArpaSection, vocabulary_size: int) -> NgramLevel:
    """Return a level that is indexed by word ID, with a row also for words that `section` lacks."""
    word_ids = section.word_ids[:, 0]
    log_probs = np.full(vocabulary_size, _MIN_LOG10_PROB * _LN_10, np.float32)
    log_probs[word_ids] = section.log_probs
    backoff_weights = np.zeros(vocabulary_size, np.float32)
    backoff_weights[word_ids] = section.backoff_weights
    return NgramLevel(
        context_indices=np.zeros(vocabulary_size, np.int32),
        word_ids=np.arange(vocabulary_size, dtype=np.int32),
        log_probs=log_probs,
        backoff_weights=backoff_weights,
    )


def _find_context_indices(
    section: _ArpaSection, lower_levels: list[NgramLevel], vocabulary_size: int, path: AnyPath
) -> Int64Array:
    """Return the index, in the last of `lower_levels`, of each n-gram without its last word."""
    context_indices = section.word_ids[:, 0].astype(np.int64)
    for position, level in enumerate(lower_levels[1:], 1):
        level_keys = level.context_indices * np.int64(vocabulary_size) + level.word_ids
        query_keys = context_indices * vocabulary_size + section.word_ids[:, position]
        context_indices = find_indices(level_keys, query_keys)
        _validate_rows(
            context_indices != MISSING,
            section.line_numbers,
            path,
            "the n-gram's context is not listed",
        )
    return context_indices


def _read_sections(path: AnyPath, word_to_id: dict[str, int]) -> list[_ArpaSection]:
    """Return the section of each order, and add the file's words to `word_to_id`."""
    chunks_by_order: list[list[_ArpaSection]] = []
    for line_number, block in iterate_file_blocks(path):
        # The pattern has a group, so the markers are among the segments.
        for segment in _SECTION_MARKER_PATTERN.split(block):
            order = len(chunks_by_order)  # It is 0 in the header.
            if segment == "\\end\\" and order:
                return list(map(_concatenate_chunks, chunks_by_order))
            if segment == f"\\{order + 1}-grams:":
                chunks_by_order.append([])
            elif order:
                chunk = _parse_ngrams(segment, order, word_to_id, path, line_number)
                chunks_by_order[-1].append(chunk)
            line_number += segment.count("\n")
    raise UserError(f"{path} is not a whole ARPA file: it must run from \\data\\ to \\end\\.")


def _concatenate_chunks(chunks: list[_ArpaSection]) -> _ArpaSection:
    return _ArpaSection(
        word_ids=np.concatenate([chunk.word_ids for chunk in chunks]),
        log_probs=np.concatenate([chunk.log_probs for chunk in chunks]),
        backoff_weights=np.concatenate([chunk.backoff_weights for chunk in chunks]),
        line_numbers=np.concatenate([chunk.line_numbers for chunk in chunks]),
    )


def _parse_ngrams(
    segment: str, order: int, word_to_id: dict[str, int], path: AnyPath, first_line_number: int
) -> _ArpaSection:
    """Parse the lines of `segment`, which are `LOG_PROB WORD... [BACKOFF]` or empty."""
    lines = TokenizedCorpus.from_string(segment)
    rows = np.flatnonzero(lines.lengths)
    starts = lines.offsets[rows]
    field_counts = lines.lengths[rows]
    line_numbers = rows + first_line_number
    message = f"expected a log probability, {order} word(s) and an optional back-off weight"
    has_backoff = field_counts == order + 2
    _validate_rows((field_counts == order + 1) | has_backoff, line_numbers, path, message)
    log10_probs = parse_numbers(lines, starts)
    log10_backoffs = np.zeros(len(rows))
    log10_backoffs[has_backoff] = parse_numbers(lines, starts[has_backoff] + order + 1)
    is_in_range = (log10_probs <= 0) & (log10_backoffs < _MAX_LOG10_BACKOFF)
    _validate_rows(is_in_range, line_numbers, path, message)
    ngram_spans = lines.create_spans(starts + 1, np.full(len(rows), order))
    ngrams = ngram_spans.to_corpus().compact_vocabulary()
    return _ArpaSection(
        word_ids=intern_words(ngrams.vocabulary, word_to_id)[ngrams.word_ids].reshape(-1, order),
        log_probs=log10_probs.clip(_MIN_LOG10_PROB) * _LN_10,
        backoff_weights=log10_backoffs.clip(_MIN_LOG10_PROB) * _LN_10,
        line_numbers=line_numbers,
    )


def _validate_rows(
    is_valid: BoolArray | np.bool_, line_numbers: Int64Array, path: AnyPath, message: str
) -> None:
    """Raise `UserError` with `message` and the line of the first row where `is_valid` is false."""
    if not is_valid.all():
        raise UserError(f"{path}, line {line_numbers[np.argmin(is_valid)]}: {message}.")
