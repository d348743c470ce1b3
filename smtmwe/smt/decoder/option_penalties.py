"""Penalises the translation options that the pipeline rejects, whatever their origin."""

from collections.abc import Sequence

import numpy as np

from smtmwe.kernels.arrays import compute_offsets, concatenate_ranges
from smtmwe.mwe.retokenization import split_merged_tokens
from smtmwe.smt.decoder.features import UNKNOWN_WORD_FEATURE
from smtmwe.smt.decoder.translation_options import TranslationOptionCollection
from smtmwe.text.constraints import TermConstraint, compute_coverage_mask
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.types import PhraseRejector

_REJECTION_PENALTY = -20.0
"""Low enough to lose to any other translation, and high enough to beat copying the source word."""


def penalize_rejected_options(
    options: TranslationOptionCollection,
    rejectors: Sequence[PhraseRejector],
    terms: Sequence[TermConstraint],
) -> None:
    """Lower the score of each of `options` for each of `rejectors` that rejects it.

    The options within one of `terms` that has a translation are exempt.
    """
    source = options.source
    is_in_term = compute_coverage_mask(source, [term for term in terms if term.target_forms])
    term_token_counts = compute_offsets(is_in_term)
    # The spans that share an option list have the same words.
    list_indices, first_spans = np.unique(options.spans["option_list_index"], return_index=True)
    starts, lengths = options.spans["start"][first_spans], options.spans["length"][first_spans]
    is_exempt = term_token_counts[starts + lengths] - term_token_counts[starts] == lengths

    list_sizes = np.where(is_exempt, 0, np.diff(options.option_list_offsets)[list_indices])
    option_indices = concatenate_ranges(options.option_list_offsets[list_indices], list_sizes)
    source_phrases = source.create_spans(starts.repeat(list_sizes), lengths.repeat(list_sizes))
    phrase_pairs = Bitext(
        split_merged_tokens(source_phrases.to_corpus()),
        split_merged_tokens(options.targets.select_sentences(option_indices)),
    )
    for mark_rejected_pairs in rejectors:
        rejected_indices = option_indices[mark_rejected_pairs(phrase_pairs)]
        # This feature's weight is always 1.
        options.features[rejected_indices, UNKNOWN_WORD_FEATURE] += _REJECTION_PENALTY
