"""Filters phrase pairs that would drop or add a verbatim token.

Verbatim tokens are placeholders, other inline codes, and the digit runs of numbers.
"""

import numpy as np

from smtmwe.kernels.arrays import Int64Array, compute_offsets
from smtmwe.kernels.hashing import hash_strings
from smtmwe.mwe.retokenization import MERGE_SEPARATOR
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.escaping import unescape_token
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS, find_digit_runs, is_inline_code
from smtmwe.text.tokenized_corpus import SpanArray


def filter_verbatim_mismatches(table: PhraseTable) -> PhraseTable:
    """Return the pairs of `table` that have the same verbatim tokens on both sides."""
    is_matching = _sum_verbatim_keys(table.sources) == _sum_verbatim_keys(table.targets)
    return table if is_matching.all() else table.select_rows(is_matching)


def compute_verbatim_token_keys(vocabulary: list[str]) -> Int64Array:
    """Return for each word of `vocabulary` the sum of its verbatim tokens' hashes, or 0.

    Summed over a phrase, these keys identify its verbatim tokens regardless of their order.
    """
    keys = np.zeros(len(vocabulary), np.int64)
    for word_id, token in enumerate(vocabulary):
        if token.isalpha():
            continue
        verbatim_tokens = []
        for word in map(unescape_token, token.split(MERGE_SEPARATOR)):
            if is_inline_code(word):
                verbatim_tokens.append(CANONICAL_PLACEHOLDER_TOKENS.get(word, word))
            else:
                verbatim_tokens += find_digit_runs(word)
        if verbatim_tokens:
            keys[word_id] = hash_strings(verbatim_tokens).sum()
    return keys


def _sum_verbatim_keys(phrases: SpanArray) -> Int64Array:
    word_keys = compute_verbatim_token_keys(phrases.vocabulary)
    prefix_sums = compute_offsets(word_keys[phrases.word_ids])
    return prefix_sums[phrases.starts + phrases.lengths] - prefix_sums[phrases.starts]
