"""The terminology check: whether a translation complies with a glossary."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from smtmwe.mwe.matcher import ExpressionMatcher, tokenize_for_matching
from smtmwe.terms.glossary import Glossary, TermMention
from smtmwe.terms.termbase import EXACT_MODE, FORBID_MODE, KEEP_MODE, PREFER_MODE, Term
from smtmwe.terms.word_formation import (
    has_compound_part,
    has_inflected_form,
    is_compound_head,
    join_separable_verbs,
    strip_reflexive_pronoun,
)
from smtmwe.text.language_pair import LanguagePair

_MAX_CACHED_MATCHERS = 1000

_get_matcher = lru_cache(_MAX_CACHED_MATCHERS)(ExpressionMatcher)


class _TargetTermMatch(NamedTuple):
    """An occurrence of a term's `target` at the characters `start:end` of the translation."""

    target: str
    start: int
    end: int


class _TargetTermFinder:
    """Finds the targets of `terms`, which are mentioned in `source`, in its `translation`."""

    def __init__(
        self, source: str, translation: str, language_pair: LanguagePair, terms: list[Term]
    ) -> None:
        self._source = source
        self._translation = translation
        self._language_pair = language_pair
        self._joined_translation = join_separable_verbs(translation, language_pair.target)
        expressions = tuple(strip_reflexive_pronoun(term.target) for term in terms)
        matcher = _get_matcher(expressions, language_pair.target)
        self.matches = [
            _TargetTermMatch(terms[match.expression_index].target, match.start, match.end)
            for match in matcher.find_matches(self._joined_translation)
        ]

    def has_term(self, term: Term, mention: TermMention) -> bool:
        """Return whether the translation has `term`, for `mention`, in a form that it accepts."""
        if term.mode == KEEP_MODE:
            mention_text = self._source[mention.start : mention.end]
            return _contains_word_sequence(self._translation, mention_text)
        if term.mode == EXACT_MODE:
            return _contains_word_sequence(self._translation, term.target)
        if any(match.target == term.target for match in self.matches):
            return True
        text = self._joined_translation
        language = self._language_pair.target
        if has_inflected_form(text, term.target, language):
            return True
        can_be_head = is_compound_head(
            self._source, mention.start, mention.end, text, self._language_pair
        )
        return has_compound_part(text, term.target, language, can_be_head)


def check_terms(
    glossary: Glossary,
    source: str,
    translation: str,
    language_pair: LanguagePair,
    hard_constraints_only: bool = False,
) -> Iterator[str]:
    """Yield a message for each term that is missing from `translation` or forbidden in it.

    Of the `glossary` terms that overlap in `source`, only the longest is checked. Any form of the
    whole lemma in the target language of `language_pair` counts, unless the mode is `exact` or
    `keep`. With `hard_constraints_only`, a term in `prefer` mode may be missing.
    """
    mentions = glossary.find_mentions(source)
    if not mentions:
        return
    mentioned_terms = [term for mention in mentions for term in mention.terms]
    finder = _TargetTermFinder(source, translation, language_pair, mentioned_terms)
    matches = finder.matches
    allowed_targets = {term.target for term in mentioned_terms if term.mode != FORBID_MODE}
    allowed_matches = [match for match in matches if match.target in allowed_targets]
    optional_modes = (FORBID_MODE, PREFER_MODE) if hard_constraints_only else (FORBID_MODE,)
    checked_offsets: set[int] = set()
    for mention in mentions:
        mention_offsets = range(mention.start, mention.end)
        if not checked_offsets.isdisjoint(mention_offsets):
            continue
        checked_offsets.update(mention_offsets)
        mention_text = source[mention.start : mention.end]

        expected_terms = [term for term in mention.terms if term.mode not in optional_modes]
        if expected_terms and not any(finder.has_term(term, mention) for term in expected_terms):
            expected_targets = (term.target or term.source for term in expected_terms)
            yield f"{mention_text} should be {' or '.join(expected_targets)}"

        forbidden_targets = {term.target for term in mention.terms} - allowed_targets
        for match in matches:
            if match.target in forbidden_targets and not _is_inside_any(match, allowed_matches):
                yield f"{match.target} is forbidden for {mention_text}"


def _is_inside_any(match: _TargetTermMatch, other_matches: list[_TargetTermMatch]) -> bool:
    return any(other.start <= match.start and match.end <= other.end for other in other_matches)


def _contains_word_sequence(text: str, phrase: str) -> bool:
    """Return whether the words of `phrase` are consecutive in `text`, ignoring case."""
    text_words = " ".join(tokenize_for_matching(text))
    phrase_words = " ".join(tokenize_for_matching(phrase))
    return f" {phrase_words} " in f" {text_words} "
