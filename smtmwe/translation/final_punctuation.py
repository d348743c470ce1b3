"""Giving a translated sentence the question and exclamation marks that its source has."""

from collections import Counter
from itertools import accumulate, chain

from smtmwe.translation.inverted_marks import INVERTED_MARK_BY_CLOSING_MARK
from smtmwe.translation.masking.token_markup import ProjectedMarkup, SourceMarkup, TargetToken

_CLOSING_MARKS = frozenset(INVERTED_MARK_BY_CLOSING_MARK)
_OTHER_SCRIPT_MARKS = frozenset("？！؟")
_FINAL_PUNCTUATION = _CLOSING_MARKS | {".", "...", "…"}
_CLAUSE_PUNCTUATION = frozenset([",", ";", ":", *INVERTED_MARK_BY_CLOSING_MARK.values()])
"""At the end of a translation, these are replaced along with its final punctuation."""


def copy_closing_marks(source: SourceMarkup, target: ProjectedMarkup) -> ProjectedMarkup:
    """Return `target` with the final `?` or `!` of `source`, and with no more than `source` has.

    If `source` has the marks of another script, such as `？`, `target` is unchanged.
    """
    words = [token.text for token in target.tokens]
    if _CLOSING_MARKS.isdisjoint(source.tokens) and _CLOSING_MARKS.isdisjoint(words):
        return target
    if not _OTHER_SCRIPT_MARKS.isdisjoint(source.tokens):
        return target
    source_ending_start = _find_ending_start(source.tokens, _FINAL_PUNCTUATION)
    source_ending = source.tokens[source_ending_start:]
    allowed_counts = Counter(source.tokens[:source_ending_start])
    ending_start = _find_ending_start(words, _FINAL_PUNCTUATION | _CLAUSE_PUNCTUATION)
    inner_span_ends = [span.end for span in target.markup_spans if span.end < len(words)]
    ending_start = max([ending_start, *inner_span_ends])

    replacements = [[token] for token in target.tokens]
    surplus_indices = []
    for index, word in enumerate(words):
        allowed_counts[word] -= 1
        if word in _CLOSING_MARKS and allowed_counts[word] < 0:
            surplus_indices.append(index)
            replacements[index] = []
    has_surplus_ending = any(index >= ending_start for index in surplus_indices)
    appended_tokens = []
    if has_surplus_ending or not _CLOSING_MARKS.isdisjoint(source_ending):
        ending_tokens = [
            TargetToken(mark, source_ending_start, len(source.tokens)) for mark in source_ending
        ]
        if ending_start < len(words):
            replacements[ending_start:] = [[] for _ in words[ending_start:]]
            replacements[-1] = ending_tokens
        else:
            appended_tokens = ending_tokens
    return _replace_tokens(target, replacements, appended_tokens)


def _find_ending_start(tokens: list[str], punctuation: frozenset[str]) -> int:
    """Return the index from which all `tokens` are in `punctuation`."""
    index = len(tokens)
    while index and tokens[index - 1] in punctuation:
        index -= 1
    return index


def _replace_tokens(
    target: ProjectedMarkup,
    replacements: list[list[TargetToken]],
    appended_tokens: list[TargetToken],
) -> ProjectedMarkup:
    """Replace each token of `target` by its item of `replacements`, and add `appended_tokens`.

    Return `target` itself if that would leave it, or one of its spans, without a token.
    """
    new_indices = list(accumulate(map(len, replacements), initial=0))
    spans = [
        span._replace(start=new_indices[span.start], end=new_indices[span.end])
        for span in target.markup_spans
    ]
    if not new_indices[-1] or any(span.start == span.end for span in spans):
        return target
    return ProjectedMarkup([*chain.from_iterable(replacements), *appended_tokens], spans)
