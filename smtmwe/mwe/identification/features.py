"""The hashed features of each word. Stored models depend on the features and on their order."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from smtmwe.formats.cupt import (
    DEPREL_COLUMN,
    FORM_COLUMN,
    HEAD_COLUMN,
    LEMMA_COLUMN,
    UPOS_COLUMN,
    XPOS_COLUMN,
    CuptSentence,
)
from smtmwe.kernels.arrays import Array, BoolArray, Int64Array, compute_offsets, get_segment_ids
from smtmwe.kernels.hashing import HASH_SEED, hash_strings, mix_hash
from smtmwe.mwe.identification.labels import GAP_LABEL, OUTSIDE_LABEL, get_span_label
from smtmwe.mwe.identification.lexicon_identifier import LexiconIdentifier
from smtmwe.mwe.identification.training_lexicon import (
    GRADES_PER_LEVEL,
    GradedMatch,
    TrainingMweLexicon,
)
from smtmwe.text.vocabulary import intern_words

LEXICON_FEATURE_COUNT = 4
"""The number of leading features that depend only on the matches of the two lexicons."""

_CONTEXT_OFFSETS = (0, 1, 2, -2, -1)
"""The positions of the context words relative to a word, in the order of their features."""
_MAX_VERB_DISTANCE = 6
_MAX_HEAD_DISTANCE = 3
"""Greater distances from a word to its head are clipped to this."""
_MAX_HEAD_DIGITS = 8
_DEPENDENT_RELATIONS = (
    "compound:prt", "obj", "dobj", "obl", "expl", "expl:pv", "fixed", "compound", "case",
)  # fmt: skip

type _FeatureTemplate = tuple[Array, ...]
"""Arrays of shape `(word_count,)`, whose values are hashed together into one feature."""


class _MatchColumns(NamedTuple):
    """For each word, the best lexicon match that spans it. All are 0 if there is none."""

    labels: Int64Array
    grades: Int64Array
    has_gap: Int64Array


class _WordColumns:
    """The words of several sentences, as arrays of shape `(word_count,)`."""

    def __init__(self, sentences: Sequence[CuptSentence]) -> None:
        self.rows = [row for sentence in sentences for row in sentence.rows]
        self.indices = np.arange(len(self.rows))
        self.offsets = compute_offsets(np.array([len(sentence.rows) for sentence in sentences]))
        sentence_indices = get_segment_ids(self.offsets)
        self.sentence_starts = self.offsets[sentence_indices]
        self.sentence_ends = self.offsets[sentence_indices + 1]
        self.lemmas = self.shift_column(
            _hash_values(row[LEMMA_COLUMN].lower() for row in self.rows)
        )
        """Hashes, by the offset of a context word."""
        self.tags = self.shift_column(_hash_values(row[UPOS_COLUMN] for row in self.rows))

    def is_in_same_sentence(self, indices: Int64Array) -> BoolArray:
        """Return whether word `indices[i]` is in the sentence of word `i`."""
        return (self.sentence_starts <= indices) & (indices < self.sentence_ends)

    def gather_values(self, column: Int64Array, indices: Int64Array) -> Int64Array:
        """Return `column[indices[i]]` for each word `i`, or 0 if that is outside its sentence."""
        is_inside = self.is_in_same_sentence(indices)
        return np.where(is_inside, column[np.where(is_inside, indices, 0)], 0)

    def shift_column(self, column: Int64Array) -> dict[int, Int64Array]:
        """Map each of `_CONTEXT_OFFSETS` to the value of `column` at that offset from each word."""
        return {
            offset: self.gather_values(column, self.indices + offset) for offset in _CONTEXT_OFFSETS
        }


def compute_word_features(
    sentences: Sequence[CuptSentence],
    training_lexicon: TrainingMweLexicon,
    user_lexicon: LexiconIdentifier,
    use_syntax: bool,
) -> Int64Array:
    """Return the feature hashes of the words of `sentences`, shape `(word_count, feature_count)`.

    The matches of `training_lexicon` and `user_lexicon` are features. With `use_syntax`, so are
    the dependencies and the XPOS tags.
    """
    words = _WordColumns(sentences)
    training_matches = [training_lexicon.find_graded_matches(sentence) for sentence in sentences]
    user_matches = [_find_graded_matches(user_lexicon, sentence) for sentence in sentences]
    templates = _build_lexicon_templates(
        words,
        training=_compute_match_columns(training_matches, words.offsets),
        user=_compute_match_columns(user_matches, words.offsets),
    )
    templates += _build_context_templates(words)
    templates += _build_verb_templates(words)
    if use_syntax:
        templates += _build_syntax_templates(words)

    columns = []
    for template_index, template in enumerate(templates):
        initial_hashes = mix_hash(HASH_SEED, np.full(len(words.rows), template_index))
        columns.append(reduce(mix_hash, template, initial_hashes))
    return np.stack(columns, axis=1)


def _build_lexicon_templates(
    words: _WordColumns, training: _MatchColumns, user: _MatchColumns
) -> list[_FeatureTemplate]:
    tags = words.tags
    return [
        (training.labels, training.grades),
        (training.labels,),
        (user.labels, user.grades),
        (training.labels, user.labels),  # The last that LEXICON_FEATURE_COUNT includes.
        (training.labels, tags[0]),
        (user.labels, tags[0]),
        (user.labels, words.lemmas[0]),
        (training.has_gap, training.grades // GRADES_PER_LEVEL),
        (user.has_gap, user.labels, tags[0], tags[1]),
        (user.has_gap, user.labels, tags[0], tags[-1]),
    ]


def _build_context_templates(words: _WordColumns) -> list[_FeatureTemplate]:
    """Combine the lemma, tag, form and case of each word with those of its neighbours."""
    lemmas = words.lemmas
    tags = words.tags
    forms = [row[FORM_COLUMN] for row in words.rows]
    case_codes = [1 + form.istitle() + 2 * form.isupper() for form in forms]
    cases = words.shift_column(np.array(case_codes, np.int64))

    templates: list[_FeatureTemplate] = [(lemmas[offset],) for offset in _CONTEXT_OFFSETS]
    templates += [(tags[offset],) for offset in _CONTEXT_OFFSETS]
    templates.append((np.zeros_like(words.indices),))  # The bias.
    templates.append((_hash_values(map(str.lower, forms)),))
    for offset in (-1, 1):
        templates += [
            (lemmas[0], lemmas[offset]),
            (lemmas[0], tags[offset]),
            (tags[0], lemmas[offset]),
            (tags[0], tags[offset]),
        ]
    templates += [(tags[offset], tags[offset + 1], tags[offset + 2]) for offset in (-2, -1, 0)]
    templates += [(lemmas[0], tags[offset], tags[2 * offset]) for offset in (-1, 1)]
    templates += [(cases[0], cases[offset], tags[0], tags[offset]) for offset in (-1, 1)]
    templates.append((cases[-1], cases[0], cases[1]))
    templates.append((lemmas[0], tags[0]))
    return templates


def _build_verb_templates(words: _WordColumns) -> list[_FeatureTemplate]:
    """Combine each word with the lemma of the nearest verb before it."""
    verb_indices = np.flatnonzero([row[UPOS_COLUMN] == "VERB" for row in words.rows])
    previous_verbs = np.append(verb_indices, -1)[np.searchsorted(verb_indices, words.indices) - 1]
    previous_verbs[words.indices - previous_verbs > _MAX_VERB_DISTANCE] = -1
    verb_lemmas = words.gather_values(words.lemmas[0], previous_verbs)
    return [(verb_lemmas, words.lemmas[0]), (verb_lemmas, words.tags[0])]


def _build_syntax_templates(words: _WordColumns) -> list[_FeatureTemplate]:
    """Combine each word with its XPOS tag, its relation, its head and its dependents."""
    lemmas = words.lemmas[0]
    tags = words.tags[0]
    relations = _hash_values(row[DEPREL_COLUMN] for row in words.rows)
    xpos_tags = _hash_values(row[XPOS_COLUMN] for row in words.rows)
    head_numbers = np.array([_parse_head_number(row[HEAD_COLUMN]) for row in words.rows], np.int64)
    heads = words.sentence_starts - 1 + head_numbers
    head_distances = (heads - words.indices).clip(-_MAX_HEAD_DISTANCE, _MAX_HEAD_DISTANCE)
    head_lemmas = words.gather_values(lemmas, heads)
    templates: list[_FeatureTemplate] = [
        (relations, head_distances),
        (relations, head_distances, tags, words.gather_values(tags, heads)),
        (relations, head_lemmas),
        (relations, lemmas),
        (head_lemmas, lemmas),
        (xpos_tags,),
        (xpos_tags, lemmas),
    ]
    for offset in (-1, 1):
        neighbour_relations = words.gather_values(relations, words.indices + offset)
        neighbour_distances = words.gather_values(head_distances, words.indices + offset)
        templates.append((neighbour_relations, neighbour_distances, tags))
    has_head = words.is_in_same_sentence(heads)
    for relation in hash_strings(_DEPENDENT_RELATIONS):
        has_dependent = np.zeros(len(heads), np.bool_)
        has_dependent[heads[(relations == relation) & has_head]] = True
        templates += [(has_dependent, tags), (has_dependent, lemmas * has_dependent)]
    return templates


def _parse_head_number(cell: str) -> int:
    """Return the word number in a HEAD `cell`, from 1, or 0 for the root or an invalid cell."""
    return int(cell) if cell.isdecimal() and len(cell) <= _MAX_HEAD_DIGITS else 0


def _hash_values(values: Iterable[str]) -> Int64Array:
    ids_by_value: dict[str, int] = {}
    value_ids = intern_words(values, ids_by_value)
    return hash_strings(ids_by_value)[value_ids]


def _find_graded_matches(lexicon: LexiconIdentifier, sentence: CuptSentence) -> list[GradedMatch]:
    """Grade each match of a user's `lexicon` by its length, with 3 bits for its category."""
    matches = []
    for mention in lexicon.find_all_mentions(sentence):
        grade = 8 * len(mention.word_indices) + ord(mention.category[0]) % 8
        matches.append(GradedMatch(mention.word_indices, grade))
    return matches


def _compute_match_columns(
    matches_by_sentence: Sequence[Iterable[GradedMatch]], sentence_offsets: Int64Array
) -> _MatchColumns:
    """Describe each word's best match. A gap never replaces a label that another match has set."""
    columns = _MatchColumns(*np.zeros((3, sentence_offsets[-1]), np.int64))
    for start, matches in zip(sentence_offsets[:-1].tolist(), matches_by_sentence, strict=True):
        for match in sorted(matches, key=_get_match_priority):  # The best is written last.
            span = range(match.word_indices[0], match.word_indices[-1] + 1)
            for index in span:
                label = get_span_label(index, match.word_indices)
                if label != GAP_LABEL or columns.labels[start + index] == OUTSIDE_LABEL:
                    columns.labels[start + index] = label
                    columns.grades[start + index] = match.grade
                    columns.has_gap[start + index] = len(span) > len(match.word_indices)
    return columns


def _get_match_priority(match: GradedMatch) -> tuple[int, int, int]:
    """Prefer a higher level of grade, then more words, then a narrower span."""
    span_width = match.word_indices[-1] - match.word_indices[0]
    return match.grade // GRADES_PER_LEVEL, len(match.word_indices), -span_width
