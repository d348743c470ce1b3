"""Detokenization, with spacing that is learned from the target corpus or copied from the source.

Fixed rules would turn `and/or` into `and / or`, and `len()` into `len ()`.

Spacing is predicted from the *shapes* of two adjacent tokens. Shapes are stored in models:

| Shape         | Token                                                              |
|---------------|--------------------------------------------------------------------|
| `w`           | A word                                                             |
| `W`           | A word of wide characters: Chinese, Japanese or Korean             |
| `T`           | A word of another unspaced script, such as Thai                    |
| `0`           | A number                                                           |
| `'w`, `w'`    | A word that starts or ends with an apostrophe, straight or curly   |
| `%w`, `{w`, … | A token with letters or digits that starts with that symbol        |
| `<t>`, `</t>` | An opening or closing tag                                          |
| The token     | Punctuation, escaped. A closing symmetric quote has the suffix `/` |
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Int32Array, assign_unique_ids, count_ids
from smtmwe.text.escaping import unescape_token
from smtmwe.text.preprocessing.tokenizer import TokenizationResult
from smtmwe.text.preprocessing.word_segmentation import is_unspaced_script
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

_SENTENCE_START_SHAPE = ""
"""The shape before the first token of a sentence."""
_SYMMETRIC_QUOTES = ("&quot;", "&apos;", "`", "*")
"""Marks that are the same character when they open and when they close."""
_CLOSING_SUFFIX = "/"
_APOSTROPHES = "'’"
_OPENING_SHAPES = frozenset(["(", "&#91;", "{", "¿", "¡", "«", "“", "„", "w'", *_SYMMETRIC_QUOTES])
"""By default, no space follows these."""
_CLOSING_SHAPES = frozenset(
    [")", "&#93;", "}", "»", "”", "%", "…", "...", "'w", *".,:;?!"]
    + [quote + _CLOSING_SUFFIX for quote in _SYMMETRIC_QUOTES]
)
"""By default, no space precedes these."""
_LANGUAGE_SPECIFIC_SHAPES = frozenset("?!:;«»")
"""The space before these differs between languages, so it is not copied from the source."""
_CLITIC_HOST_SHAPES = ("%w", "{w", "”", ")", "0", "T")
"""Whether a space follows these may depend on the next word."""
_CODE_SYMBOL_SHAPES = frozenset(["&amp;", "&lt;", "&gt;", *"=+*~#$"])
"""These could form inline code with an adjacent word, so their spacing follows the source."""
_MIN_CONFIDENT_PROBABILITY = 0.97
"""A learned spacing that is less probable than this yields to that of the source."""
_MIN_OCCURRENCE_COUNT = 3


class _ShapePairIndex(NamedTuple):
    """The distinct pairs of adjacent shapes in a corpus."""

    pair_ids: Int32Array
    """For each token, the index in `pairs` of the previous token's shape and its shape."""
    pairs: list[tuple[str, str]]


@dataclass(frozen=True)
class SpacingModel:
    """Predicts from the shapes of two adjacent tokens whether a space separates them."""

    no_space_probabilities: dict[str, float] = field(metadata={"stored_as": "glued"})
    """By `"LEFT_SHAPE RIGHT_SHAPE"`: the fraction of occurrences without a space."""
    lexical_exceptions: dict[str, bool] = field(
        default_factory=dict, metadata={"stored_as": "exceptions"}
    )
    """By `"LEFT_SHAPE RIGHT_WORD"`: whether there is no space. It has only the words that mostly
    contradict their shape's probability, as Korean particles do."""

    @classmethod
    def train(cls, tokenization: TokenizationResult) -> SpacingModel:
        """Estimate a model from the original spacing that `tokenization` records."""
        index = _index_shape_pairs(tokenization.text)
        counts = count_ids(index.pair_ids, len(index.pairs))
        no_space_counts = count_ids(index.pair_ids[tokenization.no_space_before], len(index.pairs))
        probabilities = no_space_counts / counts
        no_space_probabilities = {
            f"{left_shape} {right_shape}": probability
            for (left_shape, right_shape), count, probability in zip(
                index.pairs, counts.tolist(), probabilities.round(3).tolist(), strict=True
            )
            if left_shape != _SENTENCE_START_SHAPE and count >= _MIN_OCCURRENCE_COUNT
        }
        lexical_exceptions = _find_lexical_exceptions(tokenization, index, probabilities > 0.5)
        return cls(no_space_probabilities, lexical_exceptions)

    def has_seen_before_word(self, mark: str) -> bool:
        """Return whether the training corpus had the punctuation `mark` before a word."""
        return f"{mark} w" in self.no_space_probabilities

    def detokenize_corpus(self, corpus: TokenizedCorpus) -> list[str]:
        """Return each sentence of `corpus` as raw text, without the help of a source sentence."""
        index = _index_shape_pairs(corpus)
        has_space_by_pair = np.array(
            [
                left_shape != _SENTENCE_START_SHAPE
                and not self._predict_no_space(left_shape, right_shape)
                for left_shape, right_shape in index.pairs
            ]
        )
        words = list(map(unescape_token, corpus.vocabulary))
        # The second half of `forms` has each word with a leading space.
        forms = np.array(words + [" " + word for word in words], object)
        form_ids = np.where(
            has_space_by_pair[index.pair_ids], corpus.word_ids + len(words), corpus.word_ids
        )
        pieces = forms[form_ids].tolist()
        return ["".join(pieces[start:end]) for start, end in pairwise(corpus.offsets.tolist())]

    def predict_no_space_flags(
        self, translations: TokenizedCorpus, source: TokenizationResult
    ) -> Iterator[list[bool]]:
        """Yield for each sentence of `translations` whether no space precedes each token.

        `source` has the source of each sentence, whose spacing is copied where it applies.
        """
        for tokens, shapes, source_tokens, source_shapes, source_flags in zip(
            translations.to_token_lists(),
            _compute_shapes(translations).to_token_lists(),
            source.text.to_token_lists(),
            _compute_shapes(source.text).to_token_lists(),
            iterate_no_space_flags(source),
            strict=True,
        ):
            source_flag_by_tokens = _collect_pair_flags(source_tokens, source_flags)
            source_flag_by_shapes = _collect_pair_flags(source_shapes, source_flags)
            flags = [True] if tokens else []
            for token_pair, shape_pair in zip(pairwise(tokens), pairwise(shapes), strict=True):
                _, right_token = token_pair
                left_shape, right_shape = shape_pair
                flag = self.lexical_exceptions.get(f"{left_shape} {right_token}")
                if flag is None or token_pair in source_flag_by_tokens:
                    flag = self._predict_no_space(
                        left_shape,
                        right_shape,
                        source_token_flag=source_flag_by_tokens.get(token_pair),
                        source_shape_flag=source_flag_by_shapes.get(shape_pair),
                    )
                flags.append(flag)
            yield flags

    def _predict_no_space(
        self,
        left_shape: str,
        right_shape: str,
        source_token_flag: bool | None = None,
        source_shape_flag: bool | None = None,
    ) -> bool:
        """Return whether no space separates two adjacent tokens with these shapes.

        `source_token_flag` says whether the source has no space between the same two tokens, and
        `source_shape_flag` between the same two shapes. None means that it gives no evidence.
        """
        probability = self.no_space_probabilities.get(f"{left_shape} {right_shape}")
        is_language_specific = right_shape in _LANGUAGE_SPECIFIC_SHAPES or left_shape == "«"
        if probability is not None and is_language_specific:
            return probability > 0.5
        if source_token_flag is not None:
            return source_token_flag
        if source_shape_flag is not None and (
            probability is None
            or 1 - _MIN_CONFIDENT_PROBABILITY < probability < _MIN_CONFIDENT_PROBABILITY
            or left_shape in _CODE_SYMBOL_SHAPES
            or right_shape in _CODE_SYMBOL_SHAPES
        ):
            return source_shape_flag
        if probability is not None:
            return probability > 0.5
        return left_shape in _OPENING_SHAPES or right_shape in _CLOSING_SHAPES


def iterate_no_space_flags(tokenization: TokenizationResult) -> Iterator[list[bool]]:
    """Yield for each sentence of `tokenization` whether each adjacent token pair has no space."""
    for start, end in pairwise(tokenization.text.offsets):
        yield tokenization.no_space_before[start + 1 : end].tolist()


def _find_lexical_exceptions(
    tokenization: TokenizationResult, index: _ShapePairIndex, no_space_by_pair: BoolArray
) -> dict[str, bool]:
    """Return the majority spacing of the words that contradict their shape pair's majority.

    `no_space_by_pair` has that majority for each of `index.pairs`. A *context* is a shape pair
    together with the word on its right.
    """
    corpus = tokenization.text
    is_lexical_pair = np.array(
        [_is_spacing_lexical(left_shape, right_shape) for left_shape, right_shape in index.pairs],
        np.bool_,
    )
    token_indices = np.flatnonzero(is_lexical_pair[index.pair_ids])
    pair_ids = index.pair_ids[token_indices]
    word_ids = corpus.word_ids[token_indices]
    context_ids, first_indices = assign_unique_ids(
        pair_ids * np.int64(len(corpus.vocabulary)) + word_ids
    )
    context_count = len(first_indices)
    counts = count_ids(context_ids, context_count)
    no_space_counts = count_ids(
        context_ids[tokenization.no_space_before[token_indices]], context_count
    )
    no_space_by_context = 2 * no_space_counts > counts
    is_exception = no_space_by_context != no_space_by_pair[pair_ids[first_indices]]
    is_exception &= counts >= _MIN_OCCURRENCE_COUNT

    exceptions = {}
    for context_id in np.flatnonzero(is_exception).tolist():
        first_index = first_indices[context_id]
        left_shape, _ = index.pairs[pair_ids[first_index]]
        word = corpus.vocabulary[word_ids[first_index]]
        exceptions[f"{left_shape} {word}"] = bool(no_space_by_context[context_id])
    return exceptions


def _is_spacing_lexical(left_shape: str, right_shape: str) -> bool:
    """Return whether the space between these shapes may depend on the word on the right."""
    if left_shape in _CLITIC_HOST_SHAPES:
        return right_shape in ("w", "W", "T")
    return left_shape == "w" and right_shape == "W"


def _collect_pair_flags(
    tokens: Sequence[str], no_space_flags: list[bool]
) -> dict[tuple[str, str], bool | None]:
    """Map each adjacent pair of `tokens` to its flag, or to None if its occurrences disagree."""
    flag_by_pair: dict[tuple[str, str], bool | None] = {}
    for pair, flag in zip(pairwise(tokens), no_space_flags, strict=True):
        flag_by_pair[pair] = flag if flag_by_pair.get(pair, flag) == flag else None
    return flag_by_pair


def _get_shape(token: str) -> str:
    """Return the shape of the escaped `token`, as the module's docstring lists them."""
    text = unescape_token(token)
    if not any(character.isalnum() for character in text):
        return token
    first_character = text[0]
    if first_character == "<":
        return "</t>" if text[1] == "/" else "<t>"
    if first_character in _APOSTROPHES:
        return "'w"
    if text[-1] in _APOSTROPHES:
        return "w'"
    if unicodedata.east_asian_width(first_character) == "W":
        return "W"
    if is_unspaced_script(first_character):
        return "T"
    if first_character.isdigit():
        return "0"
    if first_character.isalpha() or first_character == "_":
        return "w"
    return f"{first_character}w"


def _compute_shapes(corpus: TokenizedCorpus) -> TokenizedCorpus:
    """Replace each token by its shape. Every second symmetric quote of a sentence is closing."""
    shapes = corpus.compact_vocabulary().map_words(_get_shape)
    id_by_shape = {shape: shape_id for shape_id, shape in enumerate(shapes.vocabulary)}
    shape_ids = shapes.word_ids.copy()
    for quote in _SYMMETRIC_QUOTES:
        if quote not in id_by_shape:
            continue
        positions = np.flatnonzero(shapes.word_ids == id_by_shape[quote])
        sentence_starts = corpus.offsets[np.searchsorted(corpus.offsets, positions, "right") - 1]
        rank_in_sentence = np.arange(len(positions)) - np.searchsorted(positions, sentence_starts)
        closing_id = intern_words([quote + _CLOSING_SUFFIX], id_by_shape)[0]
        shape_ids[positions[rank_in_sentence % 2 == 1]] = closing_id
    return TokenizedCorpus(list(id_by_shape), shape_ids, corpus.offsets)


def _index_shape_pairs(corpus: TokenizedCorpus) -> _ShapePairIndex:
    shapes = _compute_shapes(corpus)
    shape_names = [*shapes.vocabulary, _SENTENCE_START_SHAPE]
    sentence_start_id = len(shape_names) - 1
    right_ids = shapes.word_ids
    left_ids = np.roll(
        np.where(shapes.compute_sentence_end_mask(), sentence_start_id, right_ids), 1
    )
    pair_ids, first_indices = assign_unique_ids(left_ids * np.int64(len(shape_names)) + right_ids)
    id_pairs = zip(left_ids[first_indices].tolist(), right_ids[first_indices].tolist(), strict=True)
    pairs = [(shape_names[left_id], shape_names[right_id]) for left_id, right_id in id_pairs]
    return _ShapePairIndex(pair_ids, pairs)
