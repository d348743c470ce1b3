"""Fitting a pretrained or chat model, which reads and writes raw text, to `Translator`."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from smtmwe.tagging.lemmatization import is_known_word
from smtmwe.text.constraints import TermConstraint, select_non_overlapping_terms
from smtmwe.text.escaping import escape_token, unescape_token
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS, TOKEN_BOUNDARY, is_inline_code
from smtmwe.text.preprocessing.spacing import iterate_no_space_flags
from smtmwe.translation.masking.placeholders import PlaceholderMap, SourceUnit, split_into_units
from smtmwe.translation.types import REPLACEMENT_CHARACTER, NbestBatch, RawTextModel, SourceBatch

_SYMBOL_PREFIXES = "XYZQW"
"""A sentence's symbols start with the first of these that it does not have before a digit."""
_FALLBACK_SYMBOL_PREFIX = "XQ"
_SYMBOL_PATTERN = re.compile(rf"[{_SYMBOL_PREFIXES}]+\d+")
_NEVER_MASKED_TOKENS = frozenset("“”()")
"""Markup projection restores these, whatever the model does with them."""
_STRAIGHT_QUOTES = str.maketrans("“”", '""')
_INCOMPLETE_WORD_PATTERN = re.compile(rf"\w*{REPLACEMENT_CHARACTER}\w*")
_ACCENTED_LATIN_LETTERS = [letter for letter in map(chr, range(0xC0, 0x180)) if letter.isalpha()]


class _ModelInput(NamedTuple):
    """One sentence as the model reads it."""

    line: str
    placeholders: PlaceholderMap
    source_token_count: int


class _OutputWord(NamedTuple):
    """A token of the model's output, which may be a placeholder symbol."""

    text: str
    no_space_before: bool


class _UnmaskedToken(NamedTuple):
    """A token of the final hypothesis, for the source tokens `start:end`."""

    text: str
    start: int
    end: int
    no_space_before: bool


@dataclass(frozen=True)
class RawTextAdapter[ModelT: RawTextModel]:
    """A `Translator` that uses a raw-text `model`.

    Placeholders, glossary terms and words that the model cannot encode are sent as symbols such
    as `X1`, which models copy reliably.
    """

    model: ModelT
    provides_alignment = False

    def translate_batch(self, source: SourceBatch) -> NbestBatch:
        """Return one hypothesis for each sentence of `source`, which needs `raw_text_context`.

        The hypothesis is empty if the model repeats a symbol, or drops that of an inline code.
        """
        context = source.raw_text_context
        if context is None:
            raise ValueError("A raw-text model needs a SourceBatch that has raw_text_context.")
        masked_words = self._find_masked_words(context.source_tokens)
        terms_by_sentence = select_non_overlapping_terms(source.term_constraints)
        inputs = [
            _mask_sentence(
                tokens, context.no_space_before[index], masked_words, terms_by_sentence[index]
            )
            for index, tokens in enumerate(context.source_tokens)
        ]
        outputs = self.model.translate_lines([model_input.line for model_input in inputs])
        target_language = context.target_tokenizer.language_code
        tokenization = context.target_tokenizer.tokenize_lines(
            [
                _split_off_symbols(self._complete_words(output, target_language), model_input)
                for model_input, output in zip(inputs, outputs, strict=True)
            ]
        )
        hypotheses = []
        for model_input, tokens, no_space_flags in zip(
            inputs,
            tokenization.text.to_token_lists(),
            iterate_no_space_flags(tokenization),
            strict=True,
        ):
            words = list(map(_OutputWord, tokens, [True, *no_space_flags], strict=False))
            hypotheses.append(_unmask_sentence(words, model_input))
        return _to_nbest_batch(hypotheses)

    def _find_masked_words(self, sentences: Sequence[list[str]]) -> set[str]:
        """Return the tokens of `sentences` that are inline codes or cannot be encoded."""
        vocabulary = dict.fromkeys(token for tokens in sentences for token in tokens)
        words = list(map(unescape_token, vocabulary))
        unencodable_tokens = set(map(escape_token, self.model.find_unencodable_words(words)))
        code_tokens = {token for token in vocabulary if is_inline_code(unescape_token(token))}
        return (unencodable_tokens - _NEVER_MASKED_TOKENS) | code_tokens

    def _complete_words(self, line: str, language_code: str) -> str:
        """Fill in each letter that the model could not generate, if that gives a known word."""
        if REPLACEMENT_CHARACTER not in line:
            return line
        missing_letters = self.model.find_unencodable_words(_ACCENTED_LATIN_LETTERS)
        return _INCOMPLETE_WORD_PATTERN.sub(
            lambda match: _complete_word(match[0], missing_letters, language_code), line
        )


def _mask_sentence(
    tokens: list[str],
    no_space_before: list[bool],
    masked_words: Container[str],
    terms: Sequence[TermConstraint],
) -> _ModelInput:
    """Detokenize `tokens`, with a symbol for each of `terms` and of `masked_words`."""
    term_units = [
        SourceUnit(term.target_forms[0].tokens, term.start, term.end, is_masked=True)
        for term in terms
    ]
    units = split_into_units(tokens, masked_words, term_units)
    prefix = _select_symbol_prefix(tokens)
    placeholders = PlaceholderMap.from_units(units, (f"{prefix}{number}" for number in count(1)))
    line = ""
    is_after_symbol = False
    for unit in units:
        text = unescape_token(placeholders.mask_unit(unit)).translate(_STRAIGHT_QUOTES)
        would_merge_with_symbol = (is_after_symbol or unit.is_masked) and (
            line[-1:] + text[0]
        ).isalnum()
        if would_merge_with_symbol or not no_space_before[unit.start]:
            line += " "
        line += text
        is_after_symbol = unit.is_masked
    return _ModelInput(line.strip(), placeholders, source_token_count=len(tokens))


def _select_symbol_prefix(tokens: list[str]) -> str:
    line = " ".join(tokens)
    unused_prefixes = (prefix for prefix in _SYMBOL_PREFIXES if not re.search(rf"{prefix}\d", line))
    return next(unused_prefixes, _FALLBACK_SYMBOL_PREFIX)


def _complete_word(word: str, missing_letters: list[str], language_code: str) -> str:
    """Return the first known word that one of `missing_letters` makes of `word`, or `word`."""
    if word == REPLACEMENT_CHARACTER:
        return ""  # It is nearly always a quotation mark, which markup projection restores.
    is_initial = word.startswith(REPLACEMENT_CHARACTER)
    # Uppercase letters are tried first at the start of a word, and last elsewhere.
    for letter in sorted(missing_letters, key=lambda letter: letter.isupper() != is_initial):
        candidate = word.replace(REPLACEMENT_CHARACTER, letter, 1)
        if is_known_word(candidate, language_code):
            return candidate
    return word


def _split_off_symbols(line: str, model_input: _ModelInput) -> str:
    """Make each placeholder symbol in `line` a separate token, even where a word touches it."""
    symbols = model_input.placeholders.index_by_symbol()

    def add_boundaries(match: re.Match[str]) -> str:
        return f"{TOKEN_BOUNDARY}{match[0]}{TOKEN_BOUNDARY}" if match[0] in symbols else match[0]

    return _SYMBOL_PATTERN.sub(add_boundaries, line)


def _unmask_sentence(words: list[_OutputWord], model_input: _ModelInput) -> list[_UnmaskedToken]:
    """Replace each symbol in `words` by its text, or return no tokens if that is not safe.

    A missing term or word is inserted at the relative position that it has in the source. A
    missing inline code, a repeated symbol or an empty output cannot be repaired.
    """
    placeholders_by_symbol = model_input.placeholders.index_by_symbol()
    output_symbols = [word.text for word in words if word.text in placeholders_by_symbol]
    if not words or len(set(output_symbols)) < len(output_symbols):
        return []
    words = list(words)
    for missing in model_input.placeholders.find_missing(output_symbols):
        if missing.text in CANONICAL_PLACEHOLDER_TOKENS:
            return []
        index = missing.start * len(words) // model_input.source_token_count
        if index == 0:
            words[0] = words[0]._replace(no_space_before=False)
        words.insert(index, _OutputWord(missing.symbol, no_space_before=index == 0))

    tokens = []
    for word in words:
        if placeholder := placeholders_by_symbol.get(word.text):
            text, start, end = placeholder.text, placeholder.start, placeholder.end
        else:
            text, start, end = word.text, 0, model_input.source_token_count
        tokens += [
            _UnmaskedToken(token, start, end, no_space_before=index == 0 and word.no_space_before)
            for index, token in enumerate(text.split(" "))
        ]
    return tokens


def _to_nbest_batch(hypotheses: list[list[_UnmaskedToken]]) -> NbestBatch:
    """Return `hypotheses` with each token as a phrase that has no origin."""
    phrases = [[(token.text, token.start, token.end) for token in row] for row in hypotheses]
    no_space_before = [token.no_space_before for row in hypotheses for token in row]
    nbest = NbestBatch.from_phrases(phrases, origin=None)
    return replace(nbest, no_space_before=np.array(no_space_before, np.bool_))
