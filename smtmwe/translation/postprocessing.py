"""Turning projected hypotheses into raw text: letter case, spaces, inline codes and pairs."""

import re
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

from smtmwe.text.case import capitalize_first_letter, to_uppercase
from smtmwe.text.escaping import escape_token, unescape_token
from smtmwe.text.format_strings import escape_literal_text
from smtmwe.text.inline_codes import TAG_KIND
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.preprocessing.tokenizer import TokenizationResult
from smtmwe.text.preprocessing.truecaser import (
    apply_title_case,
    can_capitalize,
    compute_headline_mask,
    restore_sentence_case,
)
from smtmwe.text.preprocessing.word_segmentation import EUROPEAN_SCRIPTS_END
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.final_punctuation import copy_closing_marks
from smtmwe.translation.initial_capitals import find_initial_words
from smtmwe.translation.masking.markup import QUOTE_KIND
from smtmwe.translation.masking.sentence_masking import CLOSING_QUOTE, OPENING_QUOTE, MaskedSentence
from smtmwe.translation.masking.token_markup import (
    MarkupSpan,
    ProjectedMarkup,
    SourceMarkup,
    TargetToken,
)
from smtmwe.translation.names import NameFinder
from smtmwe.translation.typography import TypographyConventions

_NO_BREAK_SPACE_PATTERN = re.compile("(?<=\\S)[\xa0\u202f](?=\\S)")
_MIN_NAME_LETTERS = 4
"""The minimum length of a capitalized word, and of the word after it, for it to count as a name."""


class ProjectedHypothesis(NamedTuple):
    """A translated sentence whose markup has been projected, ready for detokenization."""

    sentence: MaskedSentence
    source_markup: SourceMarkup
    projected_markup: ProjectedMarkup
    spacing_overrides: Mapping[tuple[str, str], bool]
    """For two adjacent tokens of a glossary term: whether the term has no space between them."""

    @property
    def is_raw_text(self) -> bool:
        """Whether the engine has already decided the case, the spaces and the punctuation."""
        return self.projected_markup.tokens[0].space_before is not None


class _DelimitedTokens(NamedTuple):
    """A translation with its quotation marks and brackets as tokens, as in the training text."""

    tokens: list[str]
    word_indices: Sequence[int]
    """The indices of the tokens that are not such delimiters."""


@dataclass(frozen=True)
class Postprocessor:
    """Recases and detokenizes translations by the conventions of the training corpus."""

    text_processors: TextProcessorPair
    typography: TypographyConventions

    def detokenize_hypotheses(
        self, hypotheses: Sequence[ProjectedHypothesis], sources: TokenizationResult
    ) -> list[str]:
        """Return the raw text of each of `hypotheses`, none of which may be empty.

        `sources` has the tokens of each one's masked source, in their original case.
        """
        if self.typography.get_inverted_marks(self.text_processors.target):
            hypotheses = list(map(_apply_source_closing_marks, hypotheses))
        delimited_rows = [_insert_delimiters(entry.projected_markup) for entry in hypotheses]
        no_space_rows = self.text_processors.target.spacing_model.predict_no_space_flags(
            TokenizedCorpus.from_lines(" ".join(row.tokens) for row in delimited_rows), sources
        )
        title_flags = [False] * len(hypotheses)
        if self.typography.uses_title_case:
            title_flags = compute_headline_mask(sources.text, include_title_case=True).tolist()
        lines = []
        for hypothesis, delimited, no_space_before, is_title in zip(
            hypotheses, delimited_rows, no_space_rows, title_flags, strict=True
        ):
            tokens = self._restore_case(hypothesis, delimited.tokens, is_title)
            words = [unescape_token(tokens[index]) for index in delimited.word_indices]
            words = self._copy_source_case(hypothesis, words)
            self._restore_names(hypothesis, words)
            self._restore_initial_capitals(hypothesis, words)
            spaces = self._predict_spaces(hypothesis, delimited.word_indices, no_space_before)
            self._override_spaces(hypothesis, spaces)
            _restore_inline_codes(hypothesis, words)
            lines.append(self._join_words(hypothesis, words, spaces))
        return lines

    def _restore_case(
        self, hypothesis: ProjectedHypothesis, tokens: list[str], is_title: bool
    ) -> list[str]:
        """Return `tokens` in sentence case, or in Title Case if the source is in Title Case."""
        target = self.text_processors.target
        if not target.truecaser or hypothesis.is_raw_text:
            return tokens
        source_tokens = hypothesis.source_markup.tokens
        tokens = restore_sentence_case(tokens, source_tokens, target.language_code)
        if is_title and any(map(str.istitle, source_tokens[1:])):
            tokens = apply_title_case(tokens, target.language_code)
        return tokens

    def _copy_source_case(self, hypothesis: ProjectedHypothesis, words: list[str]) -> list[str]:
        """Follow the source's case where it is all uppercase, or has an acronym, name or unit."""
        source, target = self.text_processors
        if not (source.truecaser and target.truecaser):
            return words
        source_tokens = hypothesis.source_markup.tokens
        unit_symbols = {
            source_tokens[index].lower(): source_tokens[index]
            for index in hypothesis.source_markup.find_unit_symbol_indices()
        }
        if hypothesis.sentence.masked_text.isupper():
            has_uppercased_word = any(
                source.truecaser.get_most_frequent_form(token) != token
                for token in source_tokens
                if token.lower() not in unit_symbols
            )
            if has_uppercased_word:
                words = [to_uppercase(word, target.language_code) for word in words]
        elif names := _find_names_and_acronyms(source_tokens):
            words = [
                word if word in source_tokens else names.get(word.lower(), word) for word in words
            ]
        if unit_symbols:
            for index in range(1, len(words)):
                if words[index - 1][-1].isdigit():
                    words[index] = unit_symbols.get(words[index].lower(), words[index])
        return words

    def _restore_names(self, hypothesis: ProjectedHypothesis, words: list[str]) -> None:
        """Give the names in `words` that the corpus lacks the case that they have in the source."""
        source_tokens = hypothesis.source_markup.tokens
        capitalized_forms = {token.lower(): token for token in source_tokens if token[0].isupper()}
        recased_indices = [
            index
            for index, word in enumerate(words)
            if word.lower() in capitalized_forms and word not in source_tokens
        ]
        if not recased_indices:
            return
        names = NameFinder(self.text_processors).find_names(source_tokens)
        for index in recased_indices:
            source_form = capitalized_forms[words[index].lower()]
            if source_form in names:
                words[index] = source_form

    def _restore_initial_capitals(self, hypothesis: ProjectedHypothesis, words: list[str]) -> None:
        """Capitalize the `words` that start a sentence after a placeholder, a bullet or a label."""
        source, target = self.text_processors
        if hypothesis.is_raw_text or not (source.truecaser and target.truecaser):
            return
        source_markup = hypothesis.source_markup
        for index in find_initial_words(source_markup, hypothesis.projected_markup.tokens, source):
            if can_capitalize(words[index], source_markup.tokens):
                words[index] = capitalize_first_letter(words[index], target.language_code)

    def _predict_spaces(
        self,
        hypothesis: ProjectedHypothesis,
        word_indices: Sequence[int],
        no_space_before: list[bool],
    ) -> list[str]:
        """Return the whitespace before each word, from the engine or else the spacing model.

        `no_space_before` is the model's prediction for every token, delimiters included.
        """
        if hypothesis.is_raw_text:
            spaces = [token.space_before or "" for token in hypothesis.projected_markup.tokens[1:]]
        elif self.text_processors.target.tokenizer.backend == "none":
            spaces = [" "] * (len(word_indices) - 1)
        else:
            spaces = [
                "" if all(no_space_before[previous_index + 1 : index + 1]) else " "
                for previous_index, index in pairwise(word_indices)
            ]
        return ["", *spaces]

    def _override_spaces(self, hypothesis: ProjectedHypothesis, spaces: list[str]) -> None:
        """Update `spaces` for glossary terms, attached placeholders and no-break spaces."""
        source_spaces = _find_no_break_spaces(hypothesis)
        target_spaces = self.typography.no_break_spaces
        overrides = hypothesis.spacing_overrides
        if not (
            overrides or source_spaces or target_spaces or hypothesis.source_markup.placeholders
        ):
            return
        for index, (left, right) in enumerate(pairwise(hypothesis.projected_markup.tokens), 1):
            bigram = (left.text, right.text)
            has_no_space = overrides.get(bigram, not spaces[index])
            if has_no_space or _is_attached_placeholder(hypothesis, left, right):
                spaces[index] = ""
            else:
                spaces[index] = source_spaces.get(bigram) or target_spaces.get(right.text, " ")

    def _join_words(
        self, hypothesis: ProjectedHypothesis, words: list[str], spaces: list[str]
    ) -> str:
        """Concatenate `spaces` and `words`, with the two tokens of each pair around its span."""
        prefixes = [""] * len(words)
        suffixes = [""] * len(words)
        quotations: list[MarkupSpan] = []
        for span in hypothesis.projected_markup.markup_spans:
            opening, closing = span.pair.opening, span.pair.closing
            if span.pair.kind == QUOTE_KIND:
                is_nested = any(outer.start <= span.start < outer.end for outer in quotations)
                if not is_nested:
                    opening, closing = self.typography.get_quotation_marks(opening, closing)
                quotations.append(span)
            elif span.pair.kind == TAG_KIND:
                _adjust_tag_spaces(hypothesis.sentence.message.text, span, words, spaces)
            prefixes[span.start] += opening
            suffixes[span.end - 1] = closing + suffixes[span.end - 1]
        return "".join(chain.from_iterable(zip(spaces, prefixes, words, suffixes, strict=True)))


def _apply_source_closing_marks(hypothesis: ProjectedHypothesis) -> ProjectedHypothesis:
    if hypothesis.is_raw_text:
        return hypothesis
    markup = copy_closing_marks(hypothesis.source_markup, hypothesis.projected_markup)
    return hypothesis._replace(projected_markup=markup)


def _insert_delimiters(markup: ProjectedMarkup) -> _DelimitedTokens:
    words = [token.text for token in markup.tokens]
    if not markup.markup_spans:
        return _DelimitedTokens(words, range(len(words)))
    token_groups = [[word] for word in words]
    opening_counts = [0] * len(words)
    for span in reversed(markup.markup_spans):
        if span.pair.kind == TAG_KIND:
            continue
        if span.pair.kind == QUOTE_KIND:
            opening, closing = OPENING_QUOTE, CLOSING_QUOTE
        else:
            opening, closing = span.pair.opening.strip(), span.pair.closing.strip()
        token_groups[span.start].insert(0, escape_token(opening))
        token_groups[span.end - 1].append(escape_token(closing))
        opening_counts[span.start] += 1
    group_starts = accumulate(map(len, token_groups), initial=0)
    word_indices = [
        start + opening_count
        for start, opening_count in zip(group_starts, opening_counts, strict=False)
    ]
    return _DelimitedTokens(list(chain.from_iterable(token_groups)), word_indices)


def _find_names_and_acronyms(tokens: list[str]) -> dict[str, str]:
    """Return the acronyms, and the capitalized words between lowercase ones, by lowercase form."""
    forms = {token.lower(): token for token in tokens if token[1:] != token[1:].lower()}
    for previous_token, token, next_token in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (
            token.istitle()
            and previous_token.islower()
            and next_token.islower()
            and min(len(token), len(next_token)) >= _MIN_NAME_LETTERS
        ):
            forms[token.lower()] = token
    return forms


def _find_no_break_spaces(hypothesis: ProjectedHypothesis) -> dict[tuple[str, str], str]:
    """Return the no-break spaces of the source, by the two tokens around each."""
    masked_text = hypothesis.sentence.masked_text
    if masked_text.isascii():
        return {}
    source = hypothesis.source_markup
    spaces_by_bigram = {}
    for match in _NO_BREAK_SPACE_PATTERN.finditer(masked_text):
        index = bisect_left(source.token_char_offsets, match.start())
        spaces_by_bigram[source.tokens[index - 1], source.tokens[index]] = match[0]
    return spaces_by_bigram


def _is_attached_placeholder(
    hypothesis: ProjectedHypothesis, left: TargetToken, right: TargetToken
) -> bool:
    """Whether one token is a word, and the other a placeholder that has a letter on that side in
    the source.
    """
    source_offsets = hypothesis.source_markup.token_char_offsets
    if left.placeholder_source_index is None and right.placeholder_source_index is not None:
        word = left.text
        neighbor_offset = source_offsets[right.placeholder_source_index] - 1
    elif left.placeholder_source_index is not None and right.placeholder_source_index is None:
        word = right.text
        neighbor_offset = source_offsets[left.placeholder_source_index] + 1
    else:
        return False
    neighbor = hypothesis.sentence.masked_text[neighbor_offset : neighbor_offset + 1]
    return _is_spaced_script_word(neighbor) and word[0].isalpha()


def _is_spaced_script_word(text: str) -> bool:
    return text.isalpha() and text < EUROPEAN_SCRIPTS_END


def _restore_inline_codes(hypothesis: ProjectedHypothesis, words: list[str]) -> None:
    """Replace each placeholder in `words` by its code, and escape the other words."""
    placeholders = hypothesis.source_markup.placeholders
    format_flag = hypothesis.sentence.message.format_flag
    if not (placeholders or format_flag):
        return
    for index, token in enumerate(hypothesis.projected_markup.tokens):
        if token.placeholder_source_index is None:
            words[index] = escape_literal_text(words[index], format_flag)
        else:
            words[index] = placeholders[token.placeholder_source_index].text


def _adjust_tag_spaces(
    source_text: str, span: MarkupSpan, words: list[str], spaces: list[str]
) -> None:
    """Keep the source's space after a closing tag, and add none beside a tag that includes one."""
    pair = span.pair
    if pair.opening[-1].isspace() and f" {pair.opening}" not in source_text:
        spaces[span.start] = ""
    if span.end == len(spaces):
        return
    if f"{pair.closing} " in source_text:
        if not spaces[span.end] and _is_spaced_script_word(words[span.end]):
            spaces[span.end] = " "
    elif pair.closing[0].isspace():
        spaces[span.end] = ""
