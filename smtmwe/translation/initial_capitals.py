"""The initial capitals that truecasing does not restore.

A sentence may start after a placeholder, a bullet or a list label, and a translation from the
memory may have been written for the middle of a sentence.
"""

import re
from collections.abc import Iterator

from smtmwe.text.case import capitalize_first_letter
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.text.preprocessing.truecaser import is_title_case
from smtmwe.translation.masking.token_markup import SourceMarkup, TargetToken

_FIRST_WORD_PATTERN = re.compile(r"[_&~¿¡]{0,3}(?P<word>[^\W\d_]++)(?=[\s'’]|\W*\Z|[,:] )")
"""A whole word at the start of raw text, after any accelerator marker or inverted mark."""
_MIN_WORD_LETTERS = 3
"""A shorter word with a capital may be a symbol, as `Hz` is."""


def find_initial_words(
    source: SourceMarkup, target_tokens: list[TargetToken], text_processor: TextProcessor
) -> Iterator[int]:
    """Yield the indices of `target_tokens` whose counterpart in `source` has an initial capital.

    A word is the counterpart if it follows the same placeholder, or if both are the first words
    and follow equally many placeholders and numbers. `text_processor` is that of the source.
    """
    target_words = [token.text for token in target_tokens]
    source_index = _find_next_word(source.tokens, 0)
    target_index = _find_next_word(target_words, 0)
    if source_index is None or target_index is None:
        return
    value_count = _count_values(source.tokens[:source_index])
    first_word = source.tokens[source_index]
    has_initial_capital = first_word.istitle()
    if value_count:
        has_initial_capital = _starts_sentence(source.tokens, source_index, text_processor)
    if has_initial_capital and value_count == _count_values(target_words[:target_index]):
        yield target_index
    if source.placeholders and not is_title_case(source.tokens):
        yield from _find_words_after_placeholders(source, target_tokens, text_processor)


def _find_words_after_placeholders(
    source: SourceMarkup, target_tokens: list[TargetToken], text_processor: TextProcessor
) -> Iterator[int]:
    target_words = [token.text for token in target_tokens]
    for index, token in enumerate(target_tokens):
        if token.placeholder_source_index is None:
            continue
        source_index = _find_next_word(source.tokens, token.placeholder_source_index)
        target_index = _find_next_word(target_words, index)
        if source_index is None or target_index is None:
            continue
        source_gap = source.tokens[token.placeholder_source_index : source_index]
        is_counterpart = (
            _count_values(source_gap) == _count_values(target_words[index:target_index]) == 1
            and target_tokens[target_index].source_end > source_index
        )
        if is_counterpart and _starts_sentence(source.tokens, source_index, text_processor):
            yield target_index


def _find_next_word(tokens: list[str], start: int) -> int | None:
    return next((index for index in range(start, len(tokens)) if tokens[index][0].isalpha()), None)


def _count_values(tokens: list[str]) -> int:
    """Count the placeholders and numbers among `tokens`, none of which is a word."""
    return sum(token in CANONICAL_PLACEHOLDER_TOKENS or token[0].isdigit() for token in tokens)


def _starts_sentence(tokens: list[str], index: int, text_processor: TextProcessor) -> bool:
    """Whether `tokens[index]`, the first word after a value, has the capital of a sentence start.

    A label has capitals too: `%d Photos`, `Edit %s Preferences` or `%s (Ratio: %s)`.
    """
    previous_token = tokens[index - 1]
    if previous_token == "(" or not _is_capitalized_word(tokens[index], text_processor):
        return False
    if not _count_values([previous_token]):
        return True  # A separator follows the value.
    is_after_capitalized_word = index >= 2 and tokens[index - 2].istitle()
    has_lowercase_word = any(token.isalpha() and token.islower() for token in tokens[index:])
    return has_lowercase_word and not is_after_capitalized_word


def _is_capitalized_word(word: str, text_processor: TextProcessor) -> bool:
    """Whether `word` has a capital although it is usually lowercase, unlike a name or a unit."""
    truecaser = text_processor.truecaser
    if not (truecaser and word.istitle() and len(word) >= _MIN_WORD_LETTERS):
        return False
    return truecaser.get_most_frequent_form(word).islower()


def copy_initial_capital(source: str, translation: str, target_language: str) -> str:
    """Return the raw `translation` with a capital, if the raw `source` starts with one.

    Both must start with an ordinary word, so units, identifiers and names such as `iPhone` are
    unchanged. The code `target_language` selects the rules of letter case.
    """
    source_match = _FIRST_WORD_PATTERN.match(source)
    if not (source_match and source_match["word"].istitle()):
        return translation
    match = _FIRST_WORD_PATTERN.match(translation)
    if len(source_match["word"]) < _MIN_WORD_LETTERS or not (match and match["word"].islower()):
        return translation
    start = match.start("word")
    return translation[:start] + capitalize_first_letter(translation[start:], target_language)
