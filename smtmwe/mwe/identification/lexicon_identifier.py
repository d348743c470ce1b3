"""Identifying a lexicon's expressions despite inflection, gaps, slots and the passive voice.

A *slot* is a word of an entry that stands for other words, as in `pull someone's leg`.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

from smtmwe.formats.cupt import FORM_COLUMN, LEMMA_COLUMN, UPOS_COLUMN, CuptSentence, MweMention
from smtmwe.mwe.matcher import VERB_PARTICLES, ExpressionMatcher, tokenize_for_matching
from smtmwe.tagging.lemmatization import is_known_word, lemmatize_word
from smtmwe.text.function_words import load_function_words
from smtmwe.text.languages import get_base_language

_OBJECT_SLOT_WORDS = {"someone", "somebody", "something", "sb", "sth", "oneself"}
_POSSESSOR_SLOT_WORDS = {"one", "someone", "somebody", "sb", "something"}
"""These are slots if `'s` follows them."""
_POSSESSIVES = {"my", "your", "his", "her", "its", "our", "their", "s"}
_PASSIVE_AUXILIARIES = {"is", "are", "was", "were", "be", "been", "being", "get", "gets", "got"}
_AUXILIARY_LEMMAS = {"be", "have", "do"}
"""Function words that can also start a verbal expression."""
_HEAD_TAGS_BY_CATEGORY = {"VERB": ("VERB", "AUX"), "NOUN": ("NOUN", "PROPN", "NUM", "X")}
_NO_TOKEN = -1


class _GapType(IntEnum):
    """What may come between a word of an expression and its previous word."""

    NONE = 0
    OBJECT = auto()
    POSSESSOR = auto()
    MODIFIER = auto()
    PASSIVE_AUXILIARY = auto()


_MAX_GAP_WORDS = {
    _GapType.NONE: 0,
    _GapType.OBJECT: 3,
    _GapType.POSSESSOR: 4,
    _GapType.MODIFIER: 2,
    _GapType.PASSIVE_AUXILIARY: 4,
}
_MAX_OBJECT_SLOT_WORDS = 8


class _EntryVariant(NamedTuple):
    """One sequence of words in which an entry can occur: active, with a gerund, or passive."""

    words: list[str]
    gap_types: list[_GapType]
    """The type of the gap before each word."""
    category: str
    head_index: int
    """The index of the verb if the entry is verbal, and otherwise -1 for the last word."""
    has_slot: bool

    def get_max_gap(self, word_index: int) -> int:
        """Return the maximum number of words in the gap before `words[word_index]`."""
        gap_type = self.gap_types[word_index]
        if self.has_slot and gap_type is _GapType.OBJECT:
            return _MAX_OBJECT_SLOT_WORDS
        return _MAX_GAP_WORDS[gap_type]


class LexiconIdentifier:
    """An MWE identifier that needs no training."""

    def __init__(self, entries: Iterable[tuple[str, str]], language: str) -> None:
        """Index `entries` in `language`: pairs of a dictionary form and a category, or ""."""
        base_language = get_base_language(language)
        self._language = language
        self._is_english = base_language == "en"
        self._function_word_classes = load_function_words(base_language)
        self._particles = set(VERB_PARTICLES.get(base_language, "").split())
        self._variants = [
            variant
            for expression, category in dict.fromkeys(entries)
            for variant in self._generate_variants(expression, category)
        ]
        expressions = (" ".join(variant.words) for variant in self._variants)
        self._matcher = ExpressionMatcher(expressions, language, allow_agreement=False)

        self._max_gaps_by_prefix = Counter[tuple[str, ...]]()
        for variant in self._variants:
            for index, gap_type in enumerate(variant.gap_types):
                if gap_type is not _GapType.NONE:
                    prefix = tuple(variant.words[:index])
                    max_gap = max(variant.get_max_gap(index), self._max_gaps_by_prefix[prefix])
                    self._max_gaps_by_prefix[prefix] = max_gap
        self._get_spellings = cache(self._split_token)

    def __call__(self, sentences: Sequence[CuptSentence]) -> list[list[MweMention]]:
        """Return the mentions in each of `sentences`, after `remove_overlapping_mentions`."""
        return [
            remove_overlapping_mentions(self.find_all_mentions(sentence)) for sentence in sentences
        ]

    def find_all_mentions(self, sentence: CuptSentence) -> list[MweMention]:
        """Return all matches in `sentence`, which may overlap, with their entries' categories."""
        # A token, which is a row of the sentence, may consist of several of the matcher's words.
        word_spellings = []
        token_by_word = []
        for token_index, row in enumerate(sentence.rows):
            for spellings in self._get_spellings(row[FORM_COLUMN], row[LEMMA_COLUMN]):
                word_spellings.append(spellings)
                token_by_word.append(token_index)
        token_by_word.append(_NO_TOKEN)  # Read before the first word and after the last.

        mentions = []
        get_max_gap = self._max_gaps_by_prefix.__getitem__
        for variant_index, indices in self._matcher.find_gapped_matches(
            word_spellings, get_max_gap
        ):
            if not _is_multi_token_match(indices, token_by_word):
                continue
            variant = self._variants[variant_index]
            token_indices = [token_by_word[index] for index in indices]
            tags = [sentence.rows[index][UPOS_COLUMN] for index in token_indices]
            words = [spellings[0] for spellings in word_spellings]
            if _has_valid_head_tag(variant, tags) and self._is_valid_match(variant, indices, words):
                mention_indices = _add_inner_hyphens(sentence, token_indices)
                mentions.append(MweMention(mention_indices, variant.category or "MWE"))
        return mentions

    def _split_token(self, form: str, lemma: str) -> list[tuple[str, ...]]:
        """Return the spellings of each of the matcher's words in a token.

        `lemma` is a spelling only if the token is a single word.
        """
        words = tokenize_for_matching(form, self._language)
        if len(words) == 1:
            return [(words[0], lemma)]
        return [(word,) for word in words]

    def _generate_variants(self, expression: str, category: str) -> Iterator[_EntryVariant]:
        """Yield the variants of an entry, or none if it has fewer than two words besides slots."""
        words, gap_types = _parse_slots(tokenize_for_matching(expression, self._language))
        if len(words) < 2:
            return
        has_slot = any(gap_types)
        classes = [self._function_word_classes.get(word) for word in words]
        starts_with_content = not classes[0]
        is_unspecified = category in ("", "IDIOM")
        has_verbal_syntax = has_slot or classes[1] in ("DET", "ADP") or words[1] in self._particles
        starts_with_auxiliary = self._is_english and words[0] in _AUXILIARY_LEMMAS
        starts_with_verb = starts_with_auxiliary or (starts_with_content and has_verbal_syntax)
        is_verbal = category == "VERB" or (is_unspecified and starts_with_verb)

        if is_verbal and gap_types[1] is _GapType.NONE:
            gap_types[1] = self._infer_gap_after_verb(words, classes)
        if is_verbal and len(words) > 2 and classes[-2] == "DET" and gap_types[-1] is _GapType.NONE:
            gap_types[-1] = _GapType.MODIFIER

        head_index = 0 if is_verbal else -1
        yield _EntryVariant(words, gap_types, category, head_index, has_slot)
        if self._is_english and (is_verbal or (is_unspecified and starts_with_content)):
            for gerund in _list_gerunds(words[0]):
                yield _EntryVariant([gerund, *words[1:]], gap_types, category, head_index, has_slot)
        if is_verbal and len(words) == 3 and classes[1] == "DET" and not has_slot:
            verb, determiner, noun = words
            yield _EntryVariant(
                words=[determiner, noun, verb],
                gap_types=[_GapType.NONE, _GapType.MODIFIER, _GapType.PASSIVE_AUXILIARY],
                category=category,
                head_index=2,
                has_slot=False,
            )

    def _infer_gap_after_verb(self, words: list[str], classes: list[str | None]) -> _GapType:
        if words[1] in self._particles or (len(words) > 2 and classes[1] == "ADP"):
            return _GapType.OBJECT
        if len(words) > 2 or not classes[1]:
            return _GapType.MODIFIER
        return _GapType.NONE

    def _is_valid_match(
        self, variant: _EntryVariant, word_indices: Sequence[int], sentence_words: list[str]
    ) -> bool:
        """Check the inflections and the gaps of a match at `word_indices` in `sentence_words`."""
        for position, (entry_word, index) in enumerate(
            zip(variant.words, word_indices, strict=True)
        ):
            is_inflected = sentence_words[index] != entry_word
            is_invariable = entry_word in self._function_word_classes or variant.category in (
                "ADJ",
                "ADV",
            )
            if is_inflected and is_invariable and position != variant.head_index:
                return False
            gap_words = sentence_words[word_indices[position - 1] + 1 : index] if position else []
            if len(gap_words) > variant.get_max_gap(position):
                return False
            if not self._can_fill_gap(variant, variant.gap_types[position], gap_words):
                return False
        return not self._is_particle_a_preposition(variant, word_indices, sentence_words)

    def _is_particle_a_preposition(
        self, variant: _EntryVariant, word_indices: Sequence[int], sentence_words: list[str]
    ) -> bool:
        """Return whether a separated particle precedes a determiner, as in `on the left`."""
        if len(word_indices) != 2 or variant.words[1] not in self._particles:
            return False
        verb_index, particle_index = word_indices
        if particle_index in (verb_index + 1, len(sentence_words) - 1):
            return False
        return self._function_word_classes.get(sentence_words[particle_index + 1]) == "DET"

    def _can_fill_gap(
        self, variant: _EntryVariant, gap_type: _GapType, gap_words: list[str]
    ) -> bool:
        if not gap_words:
            return gap_type not in (_GapType.POSSESSOR, _GapType.PASSIVE_AUXILIARY)
        if not all(map(str.isalnum, gap_words)):
            return False
        if gap_type is _GapType.POSSESSOR:
            return not _POSSESSIVES.isdisjoint(gap_words)
        if gap_type is _GapType.PASSIVE_AUXILIARY:
            return not _PASSIVE_AUXILIARIES.isdisjoint(gap_words[-2:])
        classes = [self._function_word_classes.get(word) for word in gap_words]
        if gap_type is _GapType.MODIFIER:
            return {None, "DET"}.issuperset(classes) or gap_words[0] in ("very", "not")
        is_noun_phrase = {"ADP", "OF", "PRT"}.isdisjoint(classes) and "FUNC" not in classes[1:]
        return is_noun_phrase or variant.has_slot


def remove_overlapping_mentions(mentions: Iterable[MweMention]) -> list[MweMention]:
    """Return a subset of `mentions` that share no word, from left to right.

    A mention with more words is preferred, and then one with a narrower span.
    """
    used_indices: set[int] = set()
    retained_mentions = []
    for mention in sorted(mentions, key=_get_overlap_sort_key):
        if used_indices.isdisjoint(mention.word_indices):
            used_indices.update(mention.word_indices)
            retained_mentions.append(mention)
    return sorted(retained_mentions)


def _get_overlap_sort_key(mention: MweMention) -> tuple[int, int, MweMention]:
    span_width = mention.word_indices[-1] - mention.word_indices[0]
    return -len(mention.word_indices), span_width, mention


def _parse_slots(entry_words: list[str]) -> tuple[list[str], list[_GapType]]:
    """Return `entry_words` without slots, and the type of the slot before each remaining word."""
    words: list[str] = []
    gap_types = []
    pending_gap = _GapType.NONE
    previous_words = ["", *entry_words]
    next_words = [*entry_words[1:], ""]
    for word, previous_word, next_word in zip(
        entry_words, previous_words, next_words, strict=False
    ):
        if (word in _POSSESSOR_SLOT_WORDS and next_word == "s") or (word == "your" and words):
            pending_gap = _GapType.POSSESSOR
        elif word in _OBJECT_SLOT_WORDS and len(entry_words) > 2:
            pending_gap = _GapType.OBJECT
        elif not (word == "s" and previous_word in _POSSESSOR_SLOT_WORDS):
            gap_types.append(pending_gap if words else _GapType.NONE)
            words.append(word)
            pending_gap = _GapType.NONE
    return words, gap_types


@cache
def _list_gerunds(verb: str) -> list[str]:
    """Return the English -ing forms of `verb` that the lemmatizer treats as nouns: `cutting`."""
    forms = (verb.removesuffix("e") + "ing", verb + verb[-1] + "ing")
    return [
        form for form in forms if is_known_word(form, "en") and lemmatize_word(form, "en") == form
    ]


def _is_multi_token_match(word_indices: Sequence[int], token_by_word: list[int]) -> bool:
    """Return whether a match starts and ends at token boundaries, and in different tokens."""
    first_token = token_by_word[word_indices[0]]
    last_token = token_by_word[word_indices[-1]]
    return (
        first_token != last_token
        and first_token != token_by_word[word_indices[0] - 1]
        and last_token != token_by_word[word_indices[-1] + 1]
    )


def _has_valid_head_tag(variant: _EntryVariant, tags: list[str]) -> bool:
    """Return whether a match's UPOS `tags` fit the entry's category. Missing tags always fit."""
    if tags[0] == "_" or variant.category not in _HEAD_TAGS_BY_CATEGORY:
        return True
    return tags[variant.head_index] in _HEAD_TAGS_BY_CATEGORY[variant.category]


def _add_inner_hyphens(sentence: CuptSentence, token_indices: list[int]) -> tuple[int, ...]:
    """Return the distinct `token_indices`, and those of inner hyphens that directly follow one."""
    matched_indices = set(token_indices)
    hyphen_indices = {
        index
        for index in range(token_indices[0], token_indices[-1])
        if index - 1 in matched_indices and sentence.rows[index][FORM_COLUMN] == "-"
    }
    return tuple(sorted(matched_indices | hyphen_indices))
