"""The matcher for all lists of expressions: terms, idioms and reference MWEs.

It compares *words*: runs of letters or digits, and single symbols. Hyphens and apostrophes only
separate words, and case is ignored, so `Blood-bath` equals `blood bath`. An *entry*, an expression
of the list, is assumed to be in its base form. A word of the text may be an inflection of an
entry's word, but not the reverse.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import takewhile
from typing import Any, NamedTuple

import regex

from smtmwe.tagging.lemmatization import is_known_word, lemmatize_word
from smtmwe.text.case import to_lowercase
from smtmwe.text.escaping import unescape_token
from smtmwe.text.function_words import load_function_words
from smtmwe.text.languages import get_base_language
from smtmwe.text.preprocessing.word_segmentation import UNSPACED_SCRIPT_PATTERN
from smtmwe.text.tokenized_corpus import TokenizedCorpus

VERB_PARTICLES = {"en": "up down on off in out away back over around through apart aside together"}
"""The particles of phrasal verbs, separated by spaces, by base language code."""

_LETTERS_PATTERN = rf"(?:(?!{UNSPACED_SCRIPT_PATTERN})[^\W_]|\p{{M}})+"
_WORD_REGEX = regex.compile(rf"{_LETTERS_PATTERN}|{UNSPACED_SCRIPT_PATTERN}\p{{M}}*|[^\s'’‐‑–\-]")
_LATIN_WORD_REGEX = re.compile(r"[^\W_]+|[^\s'’‐‑–-]")
"""A faster equivalent of `_WORD_REGEX` for text below `_FIRST_COMBINING_MARK`."""
_FIRST_COMBINING_MARK = "\u0300"

_MIN_STEM_LENGTH = 3
_MAX_SUFFIX_LENGTH = 3
_MAX_WORDS_PER_STEM = 100
"""The number of entry words with the same stem whose lemmas are compared with a word's lemma."""
_MAX_OBJECT_WORDS = 3
"""The maximum number of words between a phrasal verb and its particle."""
_BASE_FORM_SUFFIXES = ("", *"aeiosаеояьй", "is", "as", "us")
"""Common endings of base forms in languages other than English, in Latin and Cyrillic script."""

type _Words = tuple[str, ...]


class ExpressionMatch(NamedTuple):
    """One occurrence of an expression, which covers the characters `start:end` of a line."""

    expression_index: int
    start: int
    end: int


def tokenize_for_matching(text: str, language: str = "") -> list[str]:
    """Return the words of `text` that the matcher compares, lowercased by `language`'s rules."""
    text = to_lowercase(text, language)
    return list(_select_word_regex(text).findall(text))


def retokenize_for_matching(corpus: TokenizedCorpus) -> TokenizedCorpus:
    """Return `corpus` with each escaped token split into the words that the matcher compares."""
    split_vocabulary = TokenizedCorpus.from_lines(
        " ".join(tokenize_for_matching(unescape_token(token))) for token in corpus.vocabulary
    )
    return corpus.expand_words(split_vocabulary)


class ExpressionMatcher:
    """Finds the occurrences of many expressions in one pass over a line."""

    def __init__(
        self, expressions: Iterable[str], language: str = "", allow_agreement: bool = True
    ) -> None:
        """Index `expressions`. A match refers to an expression by its index in them.

        Args:
            expressions: The entries, in their base forms.
            language: The language code for case and lemmas. If empty, inflections do not match.
            allow_agreement: Whether a word of a multiword entry may itself be inflected, and so
                matches other forms of its lemma: `cuenta bancaria` finds `cuentas bancarias`.
        """
        self._language = language
        self._indices_by_entry: dict[_Words, list[int]] = defaultdict(list)
        for index, expression in enumerate(expressions):
            self._indices_by_entry[tuple(tokenize_for_matching(expression, language))].append(index)
        entries = self._indices_by_entry.keys()

        self._next_words_by_prefix: dict[_Words, set[str]] = defaultdict(set)
        for entry in entries:
            for length in range(1, len(entry)):
                self._next_words_by_prefix[entry[:length]].add(entry[length])

        self._vocabulary = {word for entry in entries for word in entry}
        self._agreeing_words: list[str] = []
        """The sorted words of the multiword entries, if `allow_agreement`."""
        if allow_agreement:
            self._agreeing_words = sorted(
                {word for entry in entries if entry[1:] for word in entry}
            )

        self._get_base_forms = cache(self._find_base_forms)
        self._get_entry_words = cache(self._find_entry_words)

    def find_matches(self, line: str) -> list[ExpressionMatch]:
        """Return the contiguous matches in `line`, from left to right.

        Matches of different expressions may overlap.
        """
        tokens = list(_select_word_regex(line).finditer(line))
        base_forms = [self._get_base_forms(token[0]) for token in tokens]
        matches = [
            ExpressionMatch(expression_index, tokens[first_index].start(), tokens[last_index].end())
            for first_index, first_base_forms in enumerate(base_forms)
            if first_base_forms
            for last_index, expression_index in self._match_from(base_forms, first_index)
        ]
        return sorted(matches, key=lambda match: (match.start, match.expression_index))

    def find_separated_phrasal_verbs(
        self, line: str
    ) -> Iterator[tuple[ExpressionMatch, tuple[int, int]]]:
        """Find the phrasal verbs in `line` whose object precedes the particle: `turn it off`.

        Yield a match that covers the verb alone, and the character span of its particle.
        """
        if not self._particles:
            return
        function_word_classes = load_function_words(get_base_language(self._language))
        tokens = list(_select_word_regex(line).finditer(line))
        words = [token[0].lower() for token in tokens] + ["."]
        particle_indices = (index for index, word in enumerate(words) if word in self._particles)
        for particle_index in particle_indices:
            if function_word_classes.get(words[particle_index + 1]) == "DET":
                continue  # It is a preposition, as in `on the left`.
            particle = words[particle_index]
            particle_span = tokens[particle_index].span()
            for object_length in range(1, min(_MAX_OBJECT_WORDS + 1, particle_index)):
                object_word = words[particle_index - object_length]
                object_class = function_word_classes.get(object_word)
                if not object_word.isalnum() or object_class in ("ADP", "OF", "PRT"):
                    break
                verb_token = tokens[particle_index - object_length - 1]
                for verb in self._get_base_forms(verb_token[0]):
                    for expression_index in self._indices_by_entry.get((verb, particle), ()):
                        yield ExpressionMatch(expression_index, *verb_token.span()), particle_span

    def find_gapped_matches(
        self,
        word_spellings: Sequence[tuple[str, ...]],
        get_max_gap: Callable[[tuple[str, ...]], int],
    ) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Find the matches, with or without gaps, in a sentence that is already tokenized.

        Args:
            word_spellings: For each word, its form, followed by any other spellings such as its
                lemma. The form may be inflected; the others must equal an entry's word.
            get_max_gap: Given the first words of an entry, returns how many words of the
                sentence may be skipped before its next word.

        Yields:
            The index of an expression, and the indices of its words in the sentence.
        """
        entry_words = list(map(self._get_entry_words, word_spellings))
        partial_matches: list[tuple[_Words, tuple[int, ...]]] = [
            ((word,), (index,)) for index, words in enumerate(entry_words) for word in words
        ]
        while partial_matches:
            prefix, word_indices = partial_matches.pop()
            for expression_index in self._indices_by_entry.get(prefix, ()):
                yield expression_index, word_indices
            next_words = self._next_words_by_prefix.get(prefix)
            if not next_words:
                continue
            start = word_indices[-1] + 1
            end = start + 1 + get_max_gap(prefix)
            for index, words in enumerate(entry_words[start:end], start):
                if not next_words.isdisjoint(words):
                    for word in sorted(words & next_words):
                        partial_matches.append(((*prefix, word), (*word_indices, index)))

    @cached_property
    def _particles(self) -> set[str]:
        """The verb particles that end a two-word entry."""
        second_words = {entry[1] for entry in self._indices_by_entry if len(entry) == 2}
        return second_words & set(VERB_PARTICLES.get(get_base_language(self._language), "").split())

    def _match_from(
        self, base_forms: list[dict[str, bool]], first_index: int
    ) -> Iterator[tuple[int, int]]:
        """Yield the last word's index and the expression index of each match at `first_index`."""
        prefixes: list[_Words] = [()]
        for last_index in range(first_index, len(base_forms)):
            prefixes = [(*prefix, word) for prefix in prefixes for word in base_forms[last_index]]
            for prefix in prefixes:
                if last_index > first_index or base_forms[first_index][prefix[0]]:
                    for expression_index in self._indices_by_entry.get(prefix, ()):
                        yield last_index, expression_index
            prefixes = [prefix for prefix in prefixes if prefix in self._next_words_by_prefix]
            if not prefixes:
                break

    def _find_entry_words(self, spellings: _Words) -> set[str]:
        """Return the entry words that match a word with these `spellings`, its form first."""
        return {*self._get_base_forms(spellings[0]), *self._vocabulary.intersection(spellings[1:])}

    def _find_base_forms(self, form: str) -> dict[str, bool]:
        """Map each entry word that `form` matches to whether it may match as a one-word entry.

        False marks a word that only shares a lemma with `form`. Such a match is valid inside a
        multiword entry, where a word may be inflected to agree with its head.
        """
        word = to_lowercase(form, self._language)
        if not (self._language and word.isalpha()):
            return {word: True} if word in self._vocabulary else {}
        lemma = self._lemmatize_word(word)
        stem = word[: max(_MIN_STEM_LENGTH, len(word) - _MAX_SUFFIX_LENGTH)]

        start = bisect_left(self._agreeing_words, stem)
        same_stem_words = takewhile(
            lambda entry_word: entry_word.startswith(stem),
            self._agreeing_words[start : start + _MAX_WORDS_PER_STEM],
        )
        agreeing_forms = self._filter_by_lemma(same_stem_words, lemma)

        # A word may have a second base form: `bearings` has `bearing` as well as `bear`.
        prefixes = (word[:length] for length in range(len(stem), len(word)))
        shorter_forms = self._filter_by_lemma(self._vocabulary.intersection(prefixes), lemma)
        base_forms = {word, lemma, *shorter_forms}
        if not is_known_word(word, self._language):
            base_forms.update(_guess_base_forms(word, self._language))
        entry_base_forms = sorted(base_forms & self._vocabulary)
        return dict.fromkeys(agreeing_forms, False) | dict.fromkeys(entry_base_forms, True)

    def _filter_by_lemma(self, words: Iterable[str], lemma: str) -> list[str]:
        return [word for word in words if self._lemmatize_word(word) == lemma]

    def _lemmatize_word(self, word: str) -> str:
        return to_lowercase(lemmatize_word(word, self._language), self._language)


def find_expressions(
    lines: Sequence[str], expressions: Sequence[str], language: str = ""
) -> list[list[ExpressionMatch]]:
    """Return the matches of `expressions` in each of `lines`, with `language`'s inflections."""
    matcher = ExpressionMatcher(expressions, language)
    return [matcher.find_matches(line) for line in lines]


def find_expression_per_line(
    lines: Sequence[str], expressions: Sequence[str], language: str
) -> list[list[ExpressionMatch]]:
    """Return the matches of `expressions[i]` in `lines[i]`, with `language`'s inflections.

    A match's `expression_index` counts distinct expressions, so it need not equal `i`.
    """
    distinct_expressions = list(dict.fromkeys(expressions))
    indices = {expression: index for index, expression in enumerate(distinct_expressions)}
    matches_by_line = find_expressions(lines, distinct_expressions, language)
    return [
        [match for match in matches if match.expression_index == indices[expression]]
        for matches, expression in zip(matches_by_line, expressions, strict=True)
    ]


def _select_word_regex(text: str) -> Any:
    if text.isascii() or max(text) < _FIRST_COMBINING_MARK:
        return _LATIN_WORD_REGEX
    return _WORD_REGEX


def _guess_base_forms(word: str, language: str) -> Iterator[str]:
    """Yield possible base forms of a `word` that the lemmatizer lacks, by replacing its suffix."""
    if get_base_language(language) == "en":
        if len(word) > _MIN_STEM_LENGTH:
            yield word.removesuffix("s")
            yield word.removesuffix("es")
        return
    min_stem_length = max(_MIN_STEM_LENGTH + 1, len(word) - _MAX_SUFFIX_LENGTH)
    for stem_length in range(min_stem_length, len(word) + 1):
        for suffix in _BASE_FORM_SUFFIXES:
            yield word[:stem_length] + suffix
