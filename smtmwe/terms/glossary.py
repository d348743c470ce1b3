"""Glossary matching: finding a user's terms in raw text.

A lower-case term matches in any case. An acronym or a proper name must have the capitalization of
its entry. Where capitalization is uninformative, as at the start of a sentence, a common word does
not match a name with the same spelling.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from smtmwe.mwe.matcher import ExpressionMatch, ExpressionMatcher, tokenize_for_matching
from smtmwe.tagging.lemmatization import is_known_word
from smtmwe.terms.termbase import FORBID_MODE, KEEP_MODE, Term

_MIN_CAPITALIZED_ENTRY_FRACTION = 0.8
"""Above this fraction of capitalized entries, an initial capital does not indicate a name."""
_OPEN_CLASSES_BY_UPOS_TAG = {
    "NOUN": "NOUN",
    "PROPN": "NOUN",
    "VERB": "VERB",
    "AUX": "VERB",
    "ADJ": "ADJ",
    "ADV": "ADV",
}
_OPEN_CLASSES_BY_PENN_PREFIX = {"NN": "NOUN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV"}
_ALPHANUMERIC_RUN = re.compile(r"[^\W_]+")
_LONG_LOWERCASE_WORD = re.compile(r"\b[a-z]{5}")
"""A title-case heading leaves only short words in lower case, so it has no match for this."""

type _ParticleSpan = tuple[int, int] | None


class TermMention(NamedTuple):
    """An occurrence of glossary terms at `start:end`.

    `Glossary.find_mentions` returns character offsets, and `find_token_mentions` token indices.
    """

    start: int
    end: int
    terms: list[Term]
    """The entries that apply to this span."""
    particle_span: tuple[int, int] | None = None
    """The span of a phrasal verb's particle, if an object separates it from the verb."""


class Glossary:
    """An index of `terms` for matching in text whose language code is `language`."""

    def __init__(self, terms: Sequence[Term], language: str) -> None:
        self.terms = terms
        self._language = language
        expressions = (_strip_final_period(term.source) for term in terms)
        self._matcher = ExpressionMatcher(expressions, language)

    @cached_property
    def has_capitalized_entries(self) -> bool:
        """Whether nearly all entries start with a capital, which then does not indicate a name."""
        capitalized_flags = [
            term.source[0].isupper()
            for term in self.terms
            if not (_is_untranslated(term) or _has_acronym(term.source))
        ]
        return sum(capitalized_flags) > _MIN_CAPITALIZED_ENTRY_FRACTION * len(capitalized_flags)

    def find_mentions(
        self,
        line: str,
        is_common_word: Callable[[str], bool] | None = None,
        get_tag_at_offset: Callable[[int], str] | None = None,
    ) -> list[TermMention]:
        """Return the mentions in `line`, longest first, then from left to right. They may overlap.

        Args:
            line: Raw text.
            is_common_word: Returns whether a word is usually written in lower case. By default,
                that is any word that the lemmatizer knows.
            get_tag_at_offset: Returns the UPOS or Penn Treebank tag of the word at a character
                offset. Without it, the terms' parts of speech are ignored.
        """
        is_common_word = is_common_word or self._is_known_word
        matches: list[tuple[ExpressionMatch, _ParticleSpan]] = [
            (match, None) for match in self._matcher.find_matches(line)
        ]
        matches += self._matcher.find_separated_phrasal_verbs(line)
        terms_by_span: dict[tuple[int, int, _ParticleSpan], list[Term]] = defaultdict(list)
        for match, particle_span in matches:
            term = self.terms[match.expression_index]
            if not self._matches_case(term, line, match, is_common_word):
                continue
            if get_tag_at_offset and not _matches_tag(term, get_tag_at_offset, match.start):
                continue
            end = match.end
            if term.source.endswith(".") and line.startswith(".", end):
                end += 1
            terms_by_span[match.start, end, particle_span].append(term)
        mentions = [
            TermMention(start, end, _select_closest_terms(terms, line[start:end]), particle_span)
            for (start, end, particle_span), terms in terms_by_span.items()
        ]
        return sorted(mentions, key=lambda mention: (-_count_words(mention, line), mention.start))

    def _is_known_word(self, word: str) -> bool:
        return is_known_word(word.lower(), self._language)

    def _matches_case(
        self, term: Term, line: str, match: ExpressionMatch, is_common_word: Callable[[str], bool]
    ) -> bool:
        """Return whether the capitalization of `match` in `line` is compatible with `term`."""
        if term.source.islower():
            return True
        matched_text = line[match.start : match.end]
        term_words = _ALPHANUMERIC_RUN.findall(term.source)
        matched_words = _ALPHANUMERIC_RUN.findall(matched_text)
        is_multiword = len(term_words) > 1
        is_name = _is_untranslated(term) or not self.has_capitalized_entries
        case_sensitive_pairs = [
            (term_word, matched_word)
            for term_word, matched_word in zip(term_words, matched_words, strict=False)
            if _has_acronym(term_word) or (is_name and term_word[0].isupper())
        ]
        if not case_sensitive_pairs or (is_name and is_multiword and line.isupper()):
            return True
        for term_word, matched_word in case_sensitive_pairs:
            if not _has_same_capitals(term_word, matched_word, line):
                return False
        is_entire_line = matched_text == line.strip(" .:…")
        if is_multiword or is_entire_line or not is_common_word(matched_words[0]):
            return True
        # The term is also a common word, so it matches only where its capitals are informative.
        if _has_acronym(term_words[0]):
            return not line.isupper()
        is_line_initial = not any(map(str.isalpha, line[: match.start]))
        if matched_words != term_words or is_line_initial:
            return False
        return not _is_title_case_heading(line, match, is_common_word)


def _strip_final_period(source: str) -> str:
    return source.removesuffix(".") or source


def _count_words(mention: TermMention, line: str) -> int:
    word_count = len(tokenize_for_matching(line[mention.start : mention.end]))
    return word_count + 1 if mention.particle_span else word_count


def _is_untranslated(term: Term) -> bool:
    return term.mode == KEEP_MODE or term.source == term.target


def _has_acronym(text: str) -> bool:
    """Return whether a word of `text` has a capital after its first letter."""
    if text.islower() or text.istitle():
        return False
    return any(word[1:] != word[1:].lower() for word in re.findall(r"\w+", text))


def _has_same_capitals(term_word: str, matched_word: str, line: str) -> bool:
    """Return whether `matched_word` starts as `term_word` does, with the same capitalization.

    Inflection may change the last letter of a title-case word. In an upper-case `line`, any word
    passes that is not itself listed in upper case.
    """
    stem = term_word[:-1] if term_word.istitle() else term_word
    return matched_word.startswith(stem) or (line.isupper() and not term_word.isupper())


def _is_title_case_heading(
    line: str, match: ExpressionMatch, is_common_word: Callable[[str], bool]
) -> bool:
    """Return whether `line` capitalizes common words apart from its first word and `match`."""
    other_words = re.findall(r"\w+", line[: match.start] + line[match.end :])[1:]
    capitalized_words = (word for word in other_words if word[0].isupper())
    return any(map(is_common_word, capitalized_words)) and not _LONG_LOWERCASE_WORD.search(line)


def _matches_tag(term: Term, get_tag_at_offset: Callable[[int], str], char_offset: int) -> bool:
    """Return False only if a single-word `term` and the word at `char_offset` differ in class.

    A tag of a closed class, or an unknown one, never rules a term out.
    """
    expected_class = _OPEN_CLASSES_BY_UPOS_TAG.get(term.part_of_speech)
    if expected_class is None or " " in term.source:
        return True
    tag = get_tag_at_offset(char_offset)
    actual_class = _OPEN_CLASSES_BY_UPOS_TAG.get(tag) or _OPEN_CLASSES_BY_PENN_PREFIX.get(tag[:2])
    return actual_class in (None, expected_class)


def _select_closest_terms(terms: list[Term], matched_text: str) -> list[Term]:
    """Return the `terms` whose source is spelled most like `matched_text`, and forbidden ones."""

    def compute_similarity(term: Term) -> tuple[bool, bool]:
        return term.source.lower() == matched_text.lower(), term.source == matched_text

    best_similarity = max(
        (compute_similarity(term) for term in terms if term.mode != FORBID_MODE), default=None
    )
    return [
        term
        for term in terms
        if term.mode == FORBID_MODE or compute_similarity(term) == best_similarity
    ]
