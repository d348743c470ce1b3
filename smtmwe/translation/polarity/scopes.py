"""Negation scopes: the tokens near a negator, one of which it probably negates."""

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Int64Array, compute_offsets, sum_segments
from smtmwe.text.tokenized_corpus import Bitext, SpanArray, TokenizedCorpus
from smtmwe.translation.polarity.lexicon import PolarityClass
from smtmwe.translation.polarity.model import PolarityModel

SCOPE_OFFSETS = (1, 2, 3, -1)
"""The positions of a scope's tokens relative to its negator, the most probable first."""


def shift_positions(corpus: TokenizedCorpus, positions: Int64Array, offset: int) -> Int64Array:
    """Return the token `positions` of `corpus` plus `offset`, if it is in the same sentence."""
    shifted_positions = positions + offset
    sentence_numbers = np.searchsorted(corpus.offsets, positions, "right")
    shifted_numbers = np.searchsorted(corpus.offsets, shifted_positions, "right")
    return shifted_positions[sentence_numbers == shifted_numbers]


def has_edited_paraphrase(
    model: PolarityModel, match_source: list[str], match_target: list[str], query: list[str]
) -> bool:
    """Return whether `query` changes a negation of `match_source` that `match_target` paraphrases.

    Any word of `match_target` may then have the old polarity.
    """
    negator_count = model.source.count_negators(match_source)
    if model.is_empty or negator_count <= model.source.count_negators(query):
        return False
    return model.target.count_negators(match_target) < negator_count


def compute_intact_negation_mask(
    model: PolarityModel, bitext: Bitext, source_spans: SpanArray, target_spans: SpanArray
) -> BoolArray:
    """Return whether each span pair of `bitext` has all or nothing of a paraphrased negation.

    Where only one side of a sentence pair has a negator, as in `will not be deleted` and `bleibt
    erhalten`, the words are not translations of each other, whatever the alignment says.
    """
    source_classes = model.source.classify_corpus(bitext.source)
    target_classes = model.target.classify_corpus(bitext.target)
    is_source_negated, is_target_negated = (
        sum_segments(classes == PolarityClass.NEGATOR, corpus.offsets) > 0
        for corpus, classes in ((bitext.source, source_classes), (bitext.target, target_classes))
    )
    is_paraphrased = is_source_negated != is_target_negated
    if model.is_empty or not is_paraphrased.any():
        return np.ones(len(source_spans), np.bool_)

    sentence_indices = np.searchsorted(bitext.source.offsets, source_spans.starts, "right") - 1
    covered_counts = np.zeros(len(source_spans), np.int64)
    total_counts = np.zeros(len(source_spans), np.int64)
    for corpus, classes, spans in (
        (bitext.source, source_classes, source_spans),
        (bitext.target, target_classes, target_spans),
    ):
        is_involved = classes != PolarityClass.AFFIRMATIVE
        negator_positions = np.flatnonzero(classes == PolarityClass.NEGATOR)
        for offset in SCOPE_OFFSETS:
            is_involved[shift_positions(corpus, negator_positions, offset)] = True
        prefix_sums = compute_offsets(is_involved)
        covered_counts += prefix_sums[spans.starts + spans.lengths] - prefix_sums[spans.starts]
        total_counts += sum_segments(is_involved, corpus.offsets)[sentence_indices]
    is_split = (covered_counts > 0) & (covered_counts < total_counts)
    return ~(is_split & is_paraphrased[sentence_indices])
