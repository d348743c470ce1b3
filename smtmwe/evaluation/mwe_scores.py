"""Metrics of how well outputs translate the reference MWEs (Solla et al.)."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from smtmwe.evaluation.reference_mwes import ReferenceMweSet
from smtmwe.kernels.arrays import BoolArray, Float64Array, Int64Array
from smtmwe.mwe.matcher import tokenize_for_matching
from smtmwe.terms.inflection.paradigms import are_same_except_suffix

MWE_METRICS = ("mwe_accuracy", "score_mwe")
"""The first is 1 if the output contains the MWE's reference translation, and otherwise 0. The
second gives partial credit, by the edit distance from each word to the nearest output word."""
MWE_ACCURACY_INDEX = MWE_METRICS.index("mwe_accuracy")


def compute_mwe_scores(
    mwe_set: ReferenceMweSet, outputs: Sequence[Sequence[str]], reference_lines: Sequence[str]
) -> Float64Array:
    """Score the translation of each MWE of `mwe_set` in each of `outputs`, from 0 to 1.

    An MWE may have gaps in an output only if its words are not contiguous in `reference_lines`
    either. The result has shape (outputs, MWEs, MWE_METRICS).
    """
    tokenize_line = cache(tokenize_for_matching)
    scores = np.zeros((len(outputs), len(mwe_set.expressions), len(MWE_METRICS)))
    for mwe_index, mwe in enumerate(mwe_set.expressions):
        mwe_words = tokenize_for_matching(mwe.target) or [mwe.target]
        reference_words = tokenize_line(reference_lines[mwe.sentence_index])
        allows_gaps = not _contains_contiguous_words(reference_words, mwe_words)
        output_lines = [output[mwe.sentence_index] for output in outputs]
        scores_by_line = {
            line: _score_mwe(mwe_words, tokenize_line(line), allows_gaps)
            for line in set(output_lines)
        }
        scores[:, mwe_index] = [scores_by_line[line] for line in output_lines]
    return scores


def _contains_contiguous_words(line_words: list[str], mwe_words: list[str]) -> bool:
    return f" {' '.join(mwe_words)} " in f" {' '.join(line_words)} "


def _contains_subsequence(line_words: list[str], mwe_words: list[str]) -> bool:
    remaining_words = iter(line_words)  # Each `in` consumes it up to the matching word.
    return all(word in remaining_words for word in mwe_words)


def _score_mwe(
    mwe_words: list[str], output_words: list[str], allows_gaps: bool
) -> tuple[float, float]:
    """Return the value of each of MWE_METRICS for one MWE in one output line."""
    contains_mwe = _contains_subsequence if allows_gaps else _contains_contiguous_words
    if contains_mwe(output_words, mwe_words):
        return 1, 1
    distances = [_compute_nearest_word_distance(word, output_words) for word in mwe_words]
    return 0, 1 - sum(distances) / len(distances)


def _compute_nearest_word_distance(word: str, output_words: list[str]) -> float:
    """Return the edits per character from `word` to the nearest of `output_words`, at most 1."""
    nearest_match = extractOne(word, output_words, scorer=Levenshtein.distance)
    if not nearest_match:
        return 1
    _, edit_distance, _ = nearest_match
    return min(1, edit_distance / len(word))


def sum_scores_by_sentence(
    scores: Float64Array, sentence_indices: Int64Array, sentence_count: int
) -> Float64Array:
    """Convert the scores of one MWE metric into statistics for each sentence.

    `scores` has shape (runs, MWEs), and `sentence_indices` gives the sentence of each MWE. The
    result has shape (runs, `sentence_count`, 2): each sentence's score sum and its MWE count.
    """
    statistics = np.zeros((len(scores), sentence_count, 2))
    np.add.at(statistics[..., 0].T, sentence_indices, scores.T)
    statistics[..., 1] = np.bincount(sentence_indices, minlength=sentence_count)
    return statistics


def detect_inflected_variants(
    mwe_set: ReferenceMweSet, output_lines: Sequence[str], scores: Float64Array
) -> BoolArray:
    """Return, for each MWE of `mwe_set`, whether `output_lines` has it only in another inflection.

    Its words must be contiguous, and each may differ from the reference's only in a short suffix.
    `scores` is this output's row of `compute_mwe_scores`, with shape (MWEs, MWE_METRICS).
    """
    is_variant = []
    for mwe, mwe_scores in zip(mwe_set.expressions, scores, strict=True):
        is_incorrect = mwe_scores[MWE_ACCURACY_INDEX] < 1
        output_line = output_lines[mwe.sentence_index]
        is_variant.append(is_incorrect and _contains_inflected_form(output_line, mwe.target))
    return np.array(is_variant, np.bool_)


def _contains_inflected_form(line: str, expression: str) -> bool:
    mwe_words = tokenize_for_matching(expression)
    line_words = tokenize_for_matching(line)
    return any(
        all(map(are_same_except_suffix, mwe_words, line_words[start:], strict=False))
        for start in range(len(line_words) - len(mwe_words) + 1)
    )
