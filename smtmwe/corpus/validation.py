"""Reading corpora, and rejecting one whose sides are swapped, identical, shifted or mislabeled."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from smtmwe.corpus.line_offset import detect_line_offset
from smtmwe.corpus.sources import CorpusFiles, RawCorpus, read_corpora
from smtmwe.errors import UserError
from smtmwe.text.function_words import load_function_words
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_base_language, is_same_language

_MAX_SAMPLED_PAIRS = 2000
_MAX_SAMPLED_LINE_CHARACTERS = 1000
_MIN_SAMPLED_WORDS = 200
"""With fewer words on a side, their counts are unreliable."""
_MIN_IDENTICAL_PAIR_FRACTION = 0.95

# Sides count as swapped if the swapped score exceeds the factor times the other, plus the margin.
_SWAP_SCORE_FACTOR = 3
_SWAP_SCORE_MARGIN = 0.05
_MIN_DISTINCTIVE_WORD_TYPES = 8

# A side counts as English if it has this many English function words, in types and in tokens.
_MIN_ENGLISH_WORD_TYPES = 40
_MIN_ENGLISH_TOKEN_FRACTION = 0.15

WordCounts = Counter[str]


class _NamedCorpus(NamedTuple):
    """A corpus, the names of its files for messages, and word counts from a sample of it."""

    name: str
    corpus: RawCorpus
    word_counts: LanguagePair[WordCounts]

    @property
    def has_reliable_counts(self) -> bool:
        return all(counts.total() >= _MIN_SAMPLED_WORDS for counts in self.word_counts)


def read_validated_corpora(
    datasets: Sequence[Sequence[CorpusFiles]], language_pair: LanguagePair
) -> list[RawCorpus]:
    """Return one concatenated corpus in `language_pair` for each of `datasets`.

    Raise a UserError if the sides of any file look wrong. The largest file is compared with the
    languages' function words, and all other files with the vocabulary of the largest.
    """
    corpora_by_dataset = []
    named_corpora = []
    for file_groups in datasets:
        corpora = read_corpora(file_groups, language_pair.source, language_pair.target)
        corpora_by_dataset.append(corpora)
        for files, corpus in zip(file_groups, corpora, strict=True):
            name = " and ".join(file.name for file in files[:2])
            named_corpora.append(_NamedCorpus(name, corpus, _count_sampled_words(corpus)))
    named_corpora.sort(key=_count_translated_pairs, reverse=True)
    for named_corpus in named_corpora:
        largest_corpus = named_corpora[0]
        if named_corpus.has_reliable_counts or named_corpus is largest_corpus:
            _reject_identical_sides(named_corpus, language_pair)
        if named_corpus.has_reliable_counts:
            _reject_swapped_sides(named_corpus, largest_corpus, language_pair)
        _reject_line_offset(named_corpus)
        _reject_unexpected_english(named_corpus, language_pair)
    return [RawCorpus.concatenate_corpora(corpora) for corpora in corpora_by_dataset]


def _count_translated_pairs(named_corpus: _NamedCorpus) -> int:
    corpus = named_corpus.corpus
    return sum(map(all, zip(corpus.source, corpus.target, strict=True)))


def _count_sampled_words(corpus: RawCorpus) -> LanguagePair[WordCounts]:
    """Return the lower-case word counts of both sides, in evenly spaced translated pairs."""
    stride = 1 + len(corpus) // _MAX_SAMPLED_PAIRS
    sampled_pairs = zip(corpus.source[::stride], corpus.target[::stride], strict=True)
    translated_pairs = [pair for pair in sampled_pairs if all(pair)]
    return LanguagePair(
        source=_count_words(source for source, _ in translated_pairs),
        target=_count_words(target for _, target in translated_pairs),
    )


def _count_words(lines: Iterable[str]) -> WordCounts:
    text = " ".join(line[:_MAX_SAMPLED_LINE_CHARACTERS] for line in lines)
    return Counter(re.findall(r"\w+", text.lower()))


def _reject_identical_sides(named_corpus: _NamedCorpus, language_pair: LanguagePair) -> None:
    corpus = named_corpus.corpus
    pairs = zip(corpus.source, corpus.target, strict=True)
    is_identical = [source == target for source, target in pairs if source and target]
    # Two varieties of one language may differ in very few pairs.
    is_monolingual = is_same_language(language_pair.source, language_pair.target)
    min_fraction = 1 if is_monolingual else _MIN_IDENTICAL_PAIR_FRACTION
    if is_identical and sum(is_identical) >= min_fraction * len(is_identical):
        raise UserError(f"Both sides of {named_corpus.name} are the same text. Check the files.")


def _reject_swapped_sides(
    named_corpus: _NamedCorpus, largest_corpus: _NamedCorpus, language_pair: LanguagePair
) -> None:
    if named_corpus is largest_corpus:
        source_words = set(load_function_words(get_base_language(language_pair.source)))
        target_words = set(load_function_words(get_base_language(language_pair.target)))
        apparent_direction = f"{language_pair.target}-{language_pair.source}"
    else:
        source_words = set(largest_corpus.word_counts.source)
        target_words = set(largest_corpus.word_counts.target)
        apparent_direction = f"the reverse of {largest_corpus.name}"
    if _are_sides_swapped(named_corpus.word_counts, source_words, target_words):
        raise UserError(
            f"The sides of {named_corpus.name} look swapped: {apparent_direction}. "
            "Check the files, and the source and target languages."
        )


def _are_sides_swapped(
    word_counts: LanguagePair[WordCounts], source_words: set[str], target_words: set[str]
) -> bool:
    """Return whether the words that are known in only one language are mostly on the other side."""
    source_only_words = source_words - target_words
    target_only_words = target_words - source_words

    def score_direction(source_counts: WordCounts, target_counts: WordCounts) -> float:
        source_coverage = _compute_coverage(source_counts, source_only_words)
        return source_coverage + _compute_coverage(target_counts, target_only_words)

    declared_score = score_direction(word_counts.source, word_counts.target)
    swapped_score = score_direction(word_counts.target, word_counts.source)
    return swapped_score > _SWAP_SCORE_FACTOR * declared_score + _SWAP_SCORE_MARGIN


def _compute_coverage(word_counts: WordCounts, distinctive_words: set[str]) -> float:
    """Return the fraction of tokens that are `distinctive_words`, or 0 if too few types occur."""
    matched_words = distinctive_words & word_counts.keys()
    if len(matched_words) < _MIN_DISTINCTIVE_WORD_TYPES:
        return 0.0
    return sum(word_counts[word] for word in matched_words) / word_counts.total()


def _reject_line_offset(named_corpus: _NamedCorpus) -> None:
    line_offset = detect_line_offset(named_corpus.corpus)
    if line_offset is None:
        return
    distance = abs(line_offset.line_count)
    unit = "line" if distance == 1 else "lines"
    direction = "below" if line_offset.line_count > 0 else "above"
    raise UserError(
        f"The sides of {named_corpus.name} are misaligned from about line "
        f"{line_offset.start_line_number:,}: each translation is {distance} {unit} {direction} "
        "its source. Look for a missing or an extra line there."
    )


def _reject_unexpected_english(named_corpus: _NamedCorpus, language_pair: LanguagePair) -> None:
    """Reject an English side if neither language is English.

    A catalog does not name its source language, which is nearly always English.
    """
    if any(is_same_language(language_code, "en") for language_code in language_pair):
        return
    for language_code, word_counts in zip(language_pair, named_corpus.word_counts, strict=True):
        if _is_english(word_counts):
            raise UserError(
                f"The {language_code} side of {named_corpus.name} looks English. "
                "Check the files, and the source and target languages."
            )


def _is_english(word_counts: WordCounts) -> bool:
    function_words = load_function_words("en").keys() & word_counts.keys()
    function_token_count = sum(word_counts[word] for word in function_words)
    return (
        len(function_words) >= _MIN_ENGLISH_WORD_TYPES
        and function_token_count > _MIN_ENGLISH_TOKEN_FRACTION * word_counts.total()
    )
