"""Building the classifier's input text: a context window with the expression tagged."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from smtmwe.mwe.matcher import find_expression_per_line
from smtmwe.neural.idiomaticity.examples import IdiomaticityExample

_TAG = "§"
"""Pretrained vocabularies already have this symbol, so the embeddings can stay frozen."""
_OPENING_TAG = f"{_TAG} "
_CLOSING_TAG = f" {_TAG}"


class CharSpan(NamedTuple):
    """The characters `start:end` of a text."""

    start: int
    end: int


@dataclass(frozen=True)
class ClassifierInputConfig:
    """How much context the encoder receives, and how the expression is marked."""

    context_sentence_count: int = field(metadata={"stored_as": "sentences"})
    """1, or 3 to include the previous and the next sentence."""
    tagged_occurrences: str = field(metadata={"stored_as": "tagged"})
    """Which occurrences of the expression are tagged: `first`, `all` or `none`."""
    has_mwe_segment: bool = field(metadata={"stored_as": "pair"})
    """Whether the expression follows the text as a second segment."""
    max_context_tokens: int = field(metadata={"stored_as": "window"})
    """The limit on the tokens before and after the expression, in total."""


class ClassifierInput(NamedTuple):
    """The text that is encoded for one example."""

    text: str
    char_span: CharSpan
    """The occurrence to classify, or the whole text if the expression was not found."""


def build_classifier_inputs(
    examples: Sequence[IdiomaticityExample], config: ClassifierInputConfig, tokenizer: Any
) -> list[ClassifierInput]:
    """Return the input of each of `examples` under `config`. `tokenizer` measures the context."""
    texts = []
    spans_by_text = []
    for example, spans in zip(examples, _find_occurrences(examples), strict=True):
        text = example.sentence
        offset = 0
        if config.context_sentence_count == 3:
            text = f"{example.previous_sentence} {text} {example.next_sentence}"
            offset = len(example.previous_sentence) + 1
        texts.append(text)
        spans_by_text.append([CharSpan(offset + span.start, offset + span.end) for span in spans])
    encoding = tokenizer(texts, add_special_tokens=False, return_offsets_mapping=True)
    return [
        _build_input(text, spans, token_offsets, config)
        for text, spans, token_offsets in zip(
            texts, spans_by_text, encoding.offset_mapping, strict=True
        )
    ]


def _find_occurrences(examples: Sequence[IdiomaticityExample]) -> list[list[CharSpan]]:
    """Return each example's non-overlapping occurrences, starting with the one to classify."""
    spans_by_example = [
        [CharSpan(*example.char_span)] if example.char_span else [] for example in examples
    ]
    indices_by_language = defaultdict(list)
    for index, example in enumerate(examples):
        indices_by_language[example.language].append(index)
    for language, indices in indices_by_language.items():
        sentences = [examples[index].sentence for index in indices]
        mwes = [examples[index].mwe for index in indices]
        matches_by_sentence = find_expression_per_line(sentences, mwes, language)
        for index, matches in zip(indices, matches_by_sentence, strict=True):
            spans = spans_by_example[index]
            for match in matches:
                if all(match.end <= span.start or span.end <= match.start for span in spans):
                    spans.append(CharSpan(match.start, match.end))
    return spans_by_example


def _build_input(
    text: str,
    occurrences: list[CharSpan],
    token_offsets: list[tuple[int, int]],
    config: ClassifierInputConfig,
) -> ClassifierInput:
    """Crop `text` around the first of `occurrences`, or to its start if there is none, and tag it.

    `token_offsets` has the start and end character of each token of `text`.
    """
    if not occurrences:
        if token_offsets:
            _, last_token_end = token_offsets[: config.max_context_tokens][-1]
            text = text[:last_token_end]
        return ClassifierInput(text, CharSpan(0, len(text)))
    window = _select_window(occurrences, token_offsets, config.max_context_tokens)
    spans_by_mode = {"none": [], "first": occurrences[:1], "all": occurrences}
    insertions = []
    for span in spans_by_mode[config.tagged_occurrences]:
        if window.start <= span.start and span.end <= window.end:
            insertions += [(span.start, _OPENING_TAG), (span.end, _CLOSING_TAG)]

    window_text = text[window.start : window.end]
    # Inserting from right to left keeps the remaining offsets valid.
    for char_offset, tag in sorted(insertions, reverse=True):
        index = char_offset - window.start
        window_text = window_text[:index] + tag + window_text[index:]
    target = occurrences[0]
    inserted_length = sum(len(tag) for offset, tag in insertions if offset <= target.start)
    shift = inserted_length - window.start
    return ClassifierInput(window_text, CharSpan(target.start + shift, target.end + shift))


def _select_window(
    occurrences: list[CharSpan], token_offsets: list[tuple[int, int]], max_context_tokens: int
) -> CharSpan:
    """Return the span of the first of `occurrences` with up to `max_context_tokens` around it.

    Each side gets half of the tokens, plus those that the other side is too short to use.
    """
    target, *other_occurrences = occurrences
    left_token_starts = [start for start, end in token_offsets if end <= target.start]
    right_token_ends = [end for start, end in token_offsets if start >= target.end]
    max_left_count = max(max_context_tokens // 2, max_context_tokens - len(right_token_ends))
    left_count = min(len(left_token_starts), max_left_count)
    right_count = min(len(right_token_ends), max_context_tokens - left_count)
    window_start = left_token_starts[-left_count] if left_count else target.start
    window_end = right_token_ends[right_count - 1] if right_count else target.end
    for span in other_occurrences:  # An occurrence that a boundary would split is excluded.
        if span.start < window_start < span.end:
            window_start = span.end
        if span.start < window_end < span.end:
            window_end = span.start
    return CharSpan(window_start, window_end)
