"""Glossary matching in tokenized sentences: converts character offsets to token indices."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

from smtmwe.terms.glossary import Glossary, TermMention


class GlossaryMention(NamedTuple):
    """A mention whose spans are token indices, with the glossary that matched."""

    glossary: Glossary
    mention: TermMention


def find_token_mentions(
    tokens: Sequence[str],
    no_space_before: Sequence[bool],
    glossaries: Sequence[Glossary],
    tags: Sequence[str],
    is_common_word: Callable[[str], bool],
) -> list[GlossaryMention]:
    """Return the mentions that start and end at token boundaries, longest first.

    Args:
        tokens: One sentence, unescaped and in its original case.
        no_space_before: For each token, whether it is attached to the previous one.
        glossaries: If several match the same span, the first takes precedence.
        tags: The part-of-speech tag of each token, or an empty sequence without a tagger.
        is_common_word: Returns whether a word is usually written in lower case.
    """
    spaced_tokens = [
        token if is_attached else f" {token}"
        for token, is_attached in zip(tokens, no_space_before, strict=True)
    ]
    line = "".join(spaced_tokens)
    end_offsets = list(accumulate(map(len, spaced_tokens)))
    start_indices_by_offset = {
        end_offsets[index] - len(token): index for index, token in enumerate(tokens)
    }
    end_indices_by_offset = {offset: index + 1 for index, offset in enumerate(end_offsets)}
    # A mention may also end just before a period that the tokenizer left attached to the token.
    end_indices_by_offset |= {
        offset - 1: index + 1
        for index, offset in enumerate(end_offsets)
        if line[offset - 1] == "." and offset - 1 not in end_indices_by_offset
    }

    def get_tag_at_offset(char_offset: int) -> str:
        return tags[bisect_right(end_offsets, char_offset)]

    mentions_by_span: dict[tuple[int, int], GlossaryMention] = {}
    for glossary in glossaries:
        char_mentions = glossary.find_mentions(
            line, is_common_word, get_tag_at_offset if tags else None
        )
        for char_mention in char_mentions:
            mention = _convert_to_token_indices(
                char_mention, start_indices_by_offset, end_indices_by_offset
            )
            if mention:
                span = mention.start, mention.end
                mentions_by_span.setdefault(span, GlossaryMention(glossary, mention))
    return sorted(mentions_by_span.values(), key=lambda match: -_count_tokens(match.mention))


def _convert_to_token_indices(
    mention: TermMention,
    start_indices_by_offset: dict[int, int],
    end_indices_by_offset: dict[int, int],
) -> TermMention | None:
    """Return `mention` in token indices, or None if it starts or ends inside a token."""
    start = start_indices_by_offset.get(mention.start)
    end = end_indices_by_offset.get(mention.end)
    if start is None or end is None:
        return None
    if not mention.particle_span:
        return TermMention(start, end, mention.terms)
    particle_offset, _ = mention.particle_span
    particle_index = start_indices_by_offset.get(particle_offset)
    if particle_index is None:
        return None
    return TermMention(start, end, mention.terms, (particle_index, particle_index + 1))


def _count_tokens(mention: TermMention) -> int:
    token_count = mention.end - mention.start
    return token_count + 1 if mention.particle_span else token_count
