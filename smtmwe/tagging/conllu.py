"""A vectorized reader for CoNLL-U treebanks."""

import re

import numpy as np

from smtmwe.errors import UserError, validate_choice
from smtmwe.kernels.arrays import (
    BoolArray,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    pack_id_pairs,
)
from smtmwe.storage.files import InputFile
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_ID, _FORM, _LEMMA, _UPOS, _XPOS, _FEATS, _HEAD, _DEPREL = range(8)
_COLUMN_COUNT = 10
_ID_PATTERN = re.compile(r"\d+([-.]\d+)?")
"""The ID of a word (`2`), of a multiword token (`2-3`) or of an empty node (`2.1`)."""
_ESCAPED_SPACE = "\x1f"
"""Replaces spaces during parsing, because only tabs separate fields."""


def read_conllu(
    file: InputFile, tags: str = "upos", keep_contractions: bool = False
) -> TaggedCorpus:
    """Return the sentences of the CoNLL-U `file`, without ID ranges and empty nodes.

    Args:
        file: The treebank. A malformed line, or a file without words, raises `UserError`.
        tags: The column that `pos` is read from: `upos` or `xpos`.
        keep_contractions: Keep a multiword token such as Spanish `del` as one token, as in raw
            text, with the tag of its first word. Head numbers are not adjusted, so they no longer
            match the remaining tokens.
    """
    tags = validate_choice("tags", tags, ("upos", "xpos"))
    # In this corpus, a sentence is a line of the file and a token is a field.
    lines = TokenizedCorpus.from_string(file.read_text().replace(" ", _ESCAPED_SPACE))
    vocabulary = lines.vocabulary
    line_indices = _find_token_lines(file, lines)
    fields = lines.word_ids[lines.offsets[line_indices, None] + np.arange(_COLUMN_COUNT)]
    token_ids = _get_first_fields(lines, line_indices)
    is_word = token_ids.compute_vocabulary_mask(str.isdecimal)[token_ids.word_ids]
    starts_sentence = token_ids.compute_vocabulary_mask("1".__eq__)[token_ids.word_ids]
    if keep_contractions:
        _restore_contractions(vocabulary, fields, is_word)
    fields = fields[is_word]
    if not len(fields):
        raise UserError(
            f"{file.name} has no words. Check that it is CoNLL-U, with LF or CRLF line endings."
        )
    starts_sentence = starts_sentence[is_word]
    starts_sentence[0] = True
    offsets = np.append(np.flatnonzero(starts_sentence), len(fields))

    def extract_column(column_index: int) -> TokenizedCorpus:
        values = TokenizedCorpus(vocabulary, fields[:, column_index], offsets).compact_vocabulary()
        return values.map_words(lambda value: value.replace(_ESCAPED_SPACE, " "))

    return TaggedCorpus(
        surface=extract_column(_FORM),
        lemma=extract_column(_LEMMA),
        pos=extract_column(_UPOS if tags == "upos" else _XPOS),
        dependency=_extract_dependencies(vocabulary, fields, offsets),
    )


def _get_first_fields(lines: TokenizedCorpus, line_indices: Int64Array) -> TokenizedCorpus:
    """Return a corpus with the first field of each non-empty line in `line_indices`."""
    spans = lines.create_spans(lines.offsets[line_indices], np.ones(len(line_indices)))
    return spans.to_corpus().compact_vocabulary()


def _find_token_lines(file: InputFile, lines: TokenizedCorpus) -> Int64Array:
    """Return the indices of the `lines` that are neither blank nor comments, and validate them."""
    line_indices = np.flatnonzero(lines.lengths)
    first_fields = _get_first_fields(lines, line_indices)
    is_comment_or_blank = first_fields.compute_vocabulary_mask(
        lambda field: field.startswith("#") or not field.strip(_ESCAPED_SPACE)
    )
    is_token_line = ~is_comment_or_blank[first_fields.word_ids]
    has_id = first_fields.compute_vocabulary_mask(_ID_PATTERN.fullmatch)[first_fields.word_ids]
    has_all_fields = lines.lengths[line_indices] >= _COLUMN_COUNT
    is_malformed = is_token_line & ~(has_id & has_all_fields)
    if is_malformed.any():
        line_number = line_indices[np.argmax(is_malformed)] + 1
        raise UserError(
            f"{file.name}, line {line_number}: expected a word ID and nine more fields, "
            "separated by tabs. Write _ for an empty field."
        )
    return line_indices[is_token_line]


def _extract_dependencies(
    vocabulary: list[str], fields: Int32Array, offsets: Int64Array
) -> TokenizedCorpus:
    """Return `relation:head` for each row of `fields` (words, 10), or "" if both are `_`."""
    dependency_keys = pack_id_pairs(fields[:, _DEPREL], fields[:, _HEAD])
    dependency_ids, first_rows = assign_unique_ids(dependency_keys)
    labels = [
        f"{vocabulary[relation_id]}:{vocabulary[head_id]}"
        for relation_id, head_id in fields[first_rows][:, [_DEPREL, _HEAD]]
    ]
    dependencies = TokenizedCorpus(labels, dependency_ids, offsets)
    return dependencies.map_words(lambda label: "" if label == "_:_" else label)


def _restore_contractions(vocabulary: list[str], fields: Int32Array, is_word: BoolArray) -> None:
    """Give the first word of each multiword token the token's form, and unmark its other words.

    `fields` (lines, 10) and `is_word` (lines,) are changed in place. A token that the Moses
    tokenizer also splits at an apostrophe stays split.
    """
    for row in np.flatnonzero(~is_word).tolist():
        first_id, hyphen, last_id = vocabulary[fields[row, _ID]].partition("-")
        if not hyphen:  # An empty node.
            continue
        word_count = int(last_id) - int(first_id) + 1
        word_rows = slice(row + 1, row + 1 + word_count)
        words = [vocabulary[form_id] for form_id in fields[word_rows, _FORM]]
        token = vocabulary[fields[row, _FORM]]
        is_split_at_apostrophe = "".join(words) == token and re.search("['’]", token)
        if words and not is_split_at_apostrophe:
            is_word[word_rows][1:] = False
            fields[row + 1, _FORM] = fields[row, _FORM]
