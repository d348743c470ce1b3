"""Splitting of sentences that are longer than those that a network was trained on."""

from collections.abc import Iterator, Sequence

MAX_CHUNK_TOKENS = 100
"""Counts tokens before they are split into subwords."""


def split_long_sentence(tokens: Sequence[str]) -> Iterator[slice]:
    """Yield consecutive slices that cover `tokens`, each of at most `MAX_CHUNK_TOKENS`.

    A slice ends after the last sentence-final punctuation within the limit, or else after the last
    comma or colon, or else at the limit. Empty input yields nothing.
    """
    start = 0
    while start < len(tokens):
        end = min(start + MAX_CHUNK_TOKENS, len(tokens))
        if end < len(tokens):
            last_index = max(
                range(start, end), key=lambda index: (_score_boundary(tokens[index]), index)
            )
            end = last_index + 1
        yield slice(start, end)
        start = end


def _score_boundary(token: str) -> int:
    """Return 2 if `token` ends a sentence, 1 if it ends a clause, and otherwise 0."""
    if token[-1] in ".?!。":
        return 2
    if token[-1] in ",:":
        return 1
    return 0
