"""Truecasing as in Moses, and restoring sentence case or Title Case afterwards.

A *headline* is a line in Title Case or in uppercase. It is no evidence of its words' usual case.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Int32Array, Int64Array, count_ids, sum_segments
from smtmwe.kernels.decorators import kernel
from smtmwe.text.case import capitalize_first_letter, to_lowercase
from smtmwe.text.function_words import load_function_words
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS, UNIT_SYMBOL_PATTERN
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

_SENTENCE_TERMINATORS = frozenset(".:?!")
_LEADING_PUNCTUATION = frozenset(
    ["(", "&#91;", "&#93;", "&quot;", "&apos;", "¿", "¡", "«", "“", "„", "‘"]
)
"""Tokens that may precede the first word of a sentence."""
_NOUN_CAPITALIZING_LANGUAGES = ("de", "lb")
_MAX_SHORT_WORD_LETTERS = 3
"""Title Case may leave words up to this length in lowercase."""
_TITLE_CASE_LOWERCASE_WORDS = frozenset(["with", "from", "into", "onto", "over", "than"])
"""Longer words that Title Case may leave in lowercase."""
_FREQUENT_FORM_FRACTION = 1 / 3
"""A form is rare if it is not within this fraction of the forms, ranked by frequency."""


@dataclass(frozen=True)
class Truecaser:
    """Converts words to the case that they most often have inside a sentence."""

    cased_forms: list[str] = field(metadata={"stored_as": "forms"})
    """The cased forms that were learned in training, the most frequent first."""
    language_code: str = field(default="", metadata={"stored_as": "language"})
    should_normalize_title_case: bool = field(
        default=False, metadata={"stored_as": "lowers_titles"}
    )
    """Whether lines in Title Case are treated as headlines."""

    @classmethod
    def train(cls, corpus: TokenizedCorpus, language: str) -> Truecaser:
        """Learn the cased forms of `corpus`, which is in the language with the code `language`.

        Sentence-initial words and headlines are not counted.
        """
        normalizes_title_case = not is_noun_capitalizing(language)
        is_headline = compute_headline_mask(corpus, include_title_case=normalizes_title_case)
        is_ignored = _compute_sentence_start_mask(corpus) | np.repeat(is_headline, corpus.lengths)
        counts = count_ids(corpus.word_ids[~is_ignored], len(corpus.vocabulary))
        sorted_ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        forms = [corpus.vocabulary[word_id] for word_id in sorted_ids.tolist()]
        if normalizes_title_case:
            # A word that is capitalized only at sentence starts and in headlines is seldom a name.
            counted_words = {to_lowercase(form, language) for form in forms}
            lowercased_words = dict.fromkeys(
                to_lowercase(word, language) for word in corpus.vocabulary if word.istitle()
            )
            forms += [
                word for word in lowercased_words if word not in counted_words and _is_word(word)
            ]
        return cls(forms, language, should_normalize_title_case=normalizes_title_case)

    @cached_property
    def _form_by_lowercase(self) -> dict[str, str]:
        """The most frequent form of each lowercased word."""
        return {
            to_lowercase(form, self.language_code): form
            for form in reversed(self.cased_forms)
            if _is_word(form)
        }

    @cached_property
    def _known_forms(self) -> frozenset[str]:
        return frozenset(self.cased_forms)

    @cached_property
    def _frequent_forms(self) -> frozenset[str]:
        return frozenset(self.cased_forms[: int(_FREQUENT_FORM_FRACTION * len(self.cased_forms))])

    def has_word(self, word: str) -> bool:
        """Return whether it has learned `word`, in any case."""
        return to_lowercase(word, self.language_code) in self._form_by_lowercase

    def is_rare_homograph(self, word: str) -> bool:
        """Return whether it has learned `word` only in another case, and as a rare word."""
        form = self.get_most_frequent_form(word)
        return form != word and word not in self._known_forms and form not in self._frequent_forms

    def get_most_frequent_form(self, word: str) -> str:
        """Return the most frequent cased form of `word`, or `word` itself if it is unknown."""
        return self._form_by_lowercase.get(to_lowercase(word, self.language_code), word)

    def truecase_corpus(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return `corpus` with sentence-initial words, headlines and unknown forms truecased.

        Unit symbols after a number are never changed.
        """
        id_by_word: dict[str, int] = {}
        original_ids = intern_words(corpus.vocabulary, id_by_word)
        truecased_ids = intern_words(
            map(self.get_most_frequent_form, corpus.vocabulary), id_by_word
        )
        is_unchanged = _compute_token_mask(corpus, self._known_forms.__contains__)
        is_unchanged &= ~self._compute_positional_case_mask(corpus)
        is_unchanged |= compute_unit_symbol_mask(corpus)
        word_ids = np.where(
            is_unchanged, original_ids[corpus.word_ids], truecased_ids[corpus.word_ids]
        )
        return TokenizedCorpus(list(id_by_word), word_ids, corpus.offsets).compact_vocabulary()

    def _compute_positional_case_mask(self, corpus: TokenizedCorpus) -> BoolArray:
        """Return whether the case of each token may be due to a sentence start or a headline."""
        is_uppercase_line = compute_headline_mask(corpus, include_title_case=False)
        is_headline = compute_headline_mask(
            corpus, include_title_case=self.should_normalize_title_case
        )
        is_capitalized = _compute_token_mask(corpus, lambda word: word.istitle() and len(word) > 1)
        return (
            _compute_sentence_start_mask(corpus)
            | np.repeat(is_uppercase_line, corpus.lengths)
            | (np.repeat(is_headline, corpus.lengths) & is_capitalized)
        )


def is_noun_capitalizing(language: str) -> bool:
    """Return whether the language with the code `language` capitalizes common nouns."""
    return get_base_language(language) in _NOUN_CAPITALIZING_LANGUAGES


def is_title_case(tokens: list[str]) -> bool:
    """Return whether no word of the line `tokens` is lowercase where Title Case would not be."""
    return not any(token[0].isalpha() and _is_title_case_violation(token) for token in tokens)


def find_positional_capitals(tokens: list[str]) -> set[int]:
    """Return the indices of `tokens` at which a common word may have a capital too.

    Those are the first word of each sentence, and every word of a line in Title Case.
    """
    if is_title_case(tokens):
        return set(range(len(tokens)))
    first_word_index = next(index for index, token in enumerate(tokens) if token[0].isalpha())
    return {first_word_index, *(index for _, index in _find_sentence_starts(tokens))}


def compute_headline_mask(corpus: TokenizedCorpus, include_title_case: bool) -> BoolArray:
    """Return whether each line of `corpus` is uppercase or, if `include_title_case`, Title Case."""

    def count_words(predicate: Callable[[str], bool], where: BoolArray | bool = True) -> Int64Array:
        """Count in each line the words that satisfy `predicate` and the token mask `where`."""
        is_match = _compute_token_mask(corpus, lambda word: word[0].isalpha() and predicate(word))
        return sum_segments(is_match & where, corpus.offsets)

    uppercase_counts = count_words(str.isupper)
    if not include_title_case:
        return (uppercase_counts > 0) & (count_words(lambda word: not word.isupper()) == 0)
    capitalized_counts = count_words(str.istitle, where=~_compute_sentence_start_mask(corpus))
    violation_counts = count_words(_is_title_case_violation)
    return (uppercase_counts + capitalized_counts > 0) & (violation_counts == 0)


def compute_unit_symbol_mask(corpus: TokenizedCorpus) -> BoolArray:
    """Return whether each token of `corpus` is a unit symbol after a number or a placeholder."""
    is_number = _compute_token_mask(
        corpus, lambda word: word[-1].isdigit() or word in CANONICAL_PLACEHOLDER_TOKENS
    )
    is_after_number = np.roll(is_number & ~corpus.compute_sentence_end_mask(), 1)
    return _compute_token_mask(corpus, UNIT_SYMBOL_PATTERN.fullmatch) & is_after_number


def restore_sentence_case(tokens: list[str], source_tokens: list[str], language: str) -> list[str]:
    """Return `tokens`, in the language `language`, with the first word of sentences capitalized.

    A sentence is not capitalized if its counterpart in `source_tokens`, which have their original
    case, starts in lowercase. Counterparts follow the same terminator, and are paired in order.
    Without a counterpart, a sentence is capitalized unless it follows a colon.
    """
    source_flags_by_terminator: dict[str, list[bool]] = defaultdict(list)
    for terminator, index in _find_sentence_starts(source_tokens):
        source_flags_by_terminator[terminator].append(not source_tokens[index][0].islower())
    restored_tokens = list(tokens)
    for terminator, index in _find_sentence_starts(tokens):
        word = tokens[index]
        source_flags = source_flags_by_terminator[terminator]
        should_capitalize = source_flags.pop(0) if source_flags else terminator != ":"
        if should_capitalize and can_capitalize(word, source_tokens):
            restored_tokens[index] = capitalize_first_letter(word, language)
    return restored_tokens


def can_capitalize(word: str, source_tokens: list[str]) -> bool:
    """Return False for a `word` such as `iPhone`, or an identifier of `source_tokens`, as `a1`."""
    is_copied_identifier = not word.replace("-", "").isalpha() and word in source_tokens
    return word.islower() and not is_copied_identifier


def apply_title_case(tokens: list[str], language: str) -> list[str]:
    """Return `tokens` capitalized, except for short words and the function words of `language`."""
    function_words = load_function_words(get_base_language(language))
    # With a list of function words, three-letter content words can be capitalized too.
    min_letters = _MAX_SHORT_WORD_LETTERS if function_words else _MAX_SHORT_WORD_LETTERS + 1
    return [
        capitalize_first_letter(word, language)
        if word.islower() and len(word) >= min_letters and word not in function_words
        else word
        for word in tokens
    ]


def _is_word(token: str) -> bool:
    """Return False for placeholders, tags and identifiers, whose case must not be changed."""
    return token[0].isalpha() and "_" not in token and "/" not in token


def _is_title_case_violation(word: str) -> bool:
    """Return whether `word` is lowercase although Title Case would capitalize it."""
    return (
        word.islower()
        and len(word) > _MAX_SHORT_WORD_LETTERS
        and word not in _TITLE_CASE_LOWERCASE_WORDS
    )


def _compute_token_mask(corpus: TokenizedCorpus, predicate: Callable[[str], object]) -> BoolArray:
    return corpus.compute_vocabulary_mask(predicate)[corpus.word_ids]


def _find_sentence_starts(tokens: list[str]) -> list[tuple[str, int]]:
    """Return for each sentence the preceding terminator, or "", and the index of its first word."""
    sentence_starts = []
    pending_terminator: str | None = ""
    for index, token in enumerate(tokens):
        if token in _SENTENCE_TERMINATORS:
            pending_terminator = token
        elif token not in _LEADING_PUNCTUATION:
            if pending_terminator is not None:
                sentence_starts.append((pending_terminator, index))
            pending_terminator = None
    return sentence_starts


def _compute_sentence_start_mask(corpus: TokenizedCorpus) -> BoolArray:
    """Return whether each token is the first word of a sentence, or punctuation before it."""
    is_leading = corpus.compute_vocabulary_mask(_LEADING_PUNCTUATION.__contains__)
    is_terminator = corpus.compute_vocabulary_mask(_SENTENCE_TERMINATORS.__contains__)
    start_mask = np.empty(len(corpus.word_ids), np.bool_)
    _mark_sentence_starts(corpus.word_ids, corpus.offsets, is_leading, is_terminator, start_mask)
    return start_mask


@kernel
def _mark_sentence_starts(
    word_ids: Int32Array,
    offsets: Int64Array,
    is_leading: BoolArray,
    is_terminator: BoolArray,
    start_mask: BoolArray,
) -> None:
    """Fill `start_mask`, by token. `is_leading` and `is_terminator` are indexed by word id."""
    for line_index in range(len(offsets) - 1):
        is_start = True
        for token_index in range(offsets[line_index], offsets[line_index + 1]):
            start_mask[token_index] = is_start
            word_id = word_ids[token_index]
            is_start = is_terminator[word_id] or (is_start and is_leading[word_id])
