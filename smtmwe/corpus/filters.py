"""Dropping the training pairs that cannot be aligned well."""

from dataclasses import dataclass

import numpy as np

from smtmwe.errors import UserError
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

MAX_LENGTH_RATIO = 9


@dataclass(frozen=True)
class FilteredCorpus:
    """The training pairs that pass the filters."""

    bitext: Bitext
    dropped_counts: dict[str, int]
    """The number of dropped pairs, by the first reason that applies to them."""


def filter_pairs(
    source: TokenizedCorpus, target: TokenizedCorpus, max_length: int
) -> FilteredCorpus:
    """Return the pairs of `source` and `target` that Moses' `clean-corpus-n.perl` would keep.

    Each side must have 1 to `max_length` tokens, and at most MAX_LENGTH_RATIO times as many as the
    other. Raise a UserError if no pair is left.
    """
    shorter_lengths = np.minimum(source.lengths, target.lengths)
    longer_lengths = np.maximum(source.lengths, target.lengths)
    is_unbalanced = longer_lengths > MAX_LENGTH_RATIO * shorter_lengths
    rejection_masks_by_reason = {
        "an empty side": shorter_lengths == 0,
        f"more than {max_length} tokens": longer_lengths > max_length,
        f"a length ratio above {MAX_LENGTH_RATIO}": is_unbalanced,
    }
    is_retained = np.ones(len(source), np.bool_)
    dropped_counts = {}
    for reason, is_rejected in rejection_masks_by_reason.items():
        if dropped_count := np.count_nonzero(is_retained & is_rejected):
            dropped_counts[reason] = int(dropped_count)
        is_retained &= ~is_rejected
    if not is_retained.any():
        summary = ", ".join(f"{count:,} with {reason}" for reason, count in dropped_counts.items())
        raise UserError(f"No training pair is left ({summary or 'none read'}). Check the corpus.")
    bitext = Bitext(
        source.select_sentences(is_retained).compact_vocabulary(),
        target.select_sentences(is_retained).compact_vocabulary(),
    )
    return FilteredCorpus(bitext, dropped_counts)
