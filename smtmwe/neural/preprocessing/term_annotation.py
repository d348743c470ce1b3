"""Inline term annotations (Dinu et al. 2019) and placeholders, and training data that has them.

An annotation is `<term> source tokens <as> target tokens <end>`. A placeholder such as `<3>`
replaces text that must be copied to the output. Input tokens are escaped, so none of them can
equal one of these special tokens.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import sum_segments
from smtmwe.terms.inflection.paradigms import are_same_except_suffix
from smtmwe.text.escaping import unescape_token
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS, is_inline_code
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.masking.placeholders import decode_placeholder_order

PLACEHOLDER_TOKENS = tuple(f"<{number}>" for number in range(8))
SPECIAL_TOKENS = ("<term>", "<as>", "<end>", *PLACEHOLDER_TOKENS)

_ESCAPED_BRACKETS = ("&#91;", "&#93;")
_ANNOTATION_PROBABILITY = 0.1
"""The probability, in each epoch, that a training pair is selected for a term annotation."""
_MASKING_PROBABILITY = 0.04
"""The probability, in each epoch, that a pair is selected to have a span masked instead."""
_RARE_WORD_PROBABILITY = 0.4
"""The probability that an annotated target span's last word is replaced by a rare word."""
_BASE_FORM_PROBABILITY = 0.5
"""The probability that an annotation has the base form of its last word."""
_MAX_SOURCE_SPAN_TOKENS = 3
_MAX_TARGET_SPAN_TOKENS = 4
_MAX_RARE_WORD_COUNT = 3
_STEM_PREFIX_LENGTH = 5
"""Only words that share this many initial characters can have the same base form."""


def is_verbatim_token(token: str) -> bool:
    """Return whether the escaped `token` must be copied to the output unchanged.

    That holds for inline codes, and for square brackets, which are rare in training text.
    """
    return (
        token in CANONICAL_PLACEHOLDER_TOKENS
        or is_inline_code(unescape_token(token))
        or token in _ESCAPED_BRACKETS
    )


def annotate_term(source_tokens: Sequence[str], target_text: str) -> str:
    """Return the annotation that tells a network to translate `source_tokens` as `target_text`."""
    return f"<term> {' '.join(source_tokens)} <as> {target_text} <end>"


def annotate_training_pairs(
    pairs: Bitext, alignment: WordAlignment | None, rng: np.random.Generator
) -> Bitext:
    """Return `pairs` with placeholders for the verbatim tokens that both sides have.

    Given their `alignment`, a random sample of the pairs also gets one aligned span annotated as a
    term or replaced by a placeholder. `rng` makes all random choices. The order changes: pairs
    that are neither sampled nor have a verbatim source token come first.
    """
    source = pairs.source
    is_verbatim = source.compute_vocabulary_mask(is_verbatim_token)[source.word_ids]
    has_verbatim_token = sum_segments(is_verbatim, source.offsets) > 0
    random_values = rng.random(len(pairs)) if alignment else np.ones(len(pairs))
    is_sampled = random_values < _ANNOTATION_PROBABILITY + _MASKING_PROBABILITY
    selected_indices = np.flatnonzero(has_verbatim_token | is_sampled)
    selected_pairs = pairs.select_sentences(selected_indices)

    verbatim_tokens = set(filter(is_verbatim_token, source.vocabulary))
    source_counts = dict(zip(source.vocabulary, source.count_words().tolist(), strict=True))
    rare_words = _list_rare_words(pairs.target)
    base_forms = _infer_base_forms(pairs.target) if alignment else {}

    source_lines = []
    target_lines = []
    for pair_index, source_tokens, target_tokens in zip(
        selected_indices.tolist(),
        selected_pairs.source.to_token_lists(),
        selected_pairs.target.to_token_lists(),
        strict=True,
    ):
        # Terms tend to be rare words, so spans more often start at those.
        start_weights = np.array([source_counts[token] ** -0.5 for token in source_tokens])
        span_placeholder, *verbatim_placeholders = _shuffle_placeholders(rng)
        _mask_verbatim_tokens(source_tokens, target_tokens, verbatim_tokens, verbatim_placeholders)
        if alignment and is_sampled[pair_index]:
            source_span = _sample_span(start_weights, rng)
            target_span = _project_span(source_span, alignment, pair_index)
            if target_span and random_values[pair_index] < _ANNOTATION_PROBABILITY:
                term = _sample_target_term(target_tokens, target_span, rare_words, base_forms, rng)
                source_tokens[source_span] = [annotate_term(source_tokens[source_span], term)]
            elif target_span:
                source_tokens[source_span] = [span_placeholder]
                target_tokens[target_span] = [span_placeholder]
        source_lines.append(" ".join(source_tokens))
        target_lines.append(" ".join(target_tokens))

    unchanged_pairs = pairs.select_sentences(np.setdiff1d(np.arange(len(pairs)), selected_indices))
    return unchanged_pairs.concatenate_with(
        Bitext(TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines))
    )


def _shuffle_placeholders(rng: np.random.Generator) -> list[str]:
    return [PLACEHOLDER_TOKENS[index] for index in rng.permutation(len(PLACEHOLDER_TOKENS))]


def _sample_span(start_weights: np.ndarray, rng: np.random.Generator) -> slice:
    """Return a random span, which may extend past the end of the sentence."""
    start = int(rng.choice(len(start_weights), p=start_weights / start_weights.sum()))
    length = int(rng.integers(_MAX_SOURCE_SPAN_TOKENS)) + 1
    return slice(start, start + length)


def _project_span(source_span: slice, alignment: WordAlignment, pair_index: int) -> slice | None:
    """Return the target span that is aligned to `source_span` in the pair at `pair_index`.

    Return None if there is none, if it is too long, or if it has a link to another source token.
    """
    links = slice(alignment.offsets[pair_index], alignment.offsets[pair_index + 1])
    source_positions = alignment.source_positions[links]
    target_positions = alignment.target_positions[links]
    is_in_source_span = (source_span.start <= source_positions) & (
        source_positions < source_span.stop
    )
    if not is_in_source_span.any():
        return None
    start = int(target_positions[is_in_source_span].min())
    end = int(target_positions[is_in_source_span].max()) + 1
    is_in_target_span = (start <= target_positions) & (target_positions < end)
    if (is_in_target_span & ~is_in_source_span).any() or end - start > _MAX_TARGET_SPAN_TOKENS:
        return None
    return slice(start, end)


def _sample_target_term(
    target_tokens: list[str],
    span: slice,
    rare_words: list[str],
    base_forms: dict[str, str],
    rng: np.random.Generator,
) -> str:
    """Return the text of `span`, at random in its base form, as a glossary would list it.

    Base forms follow Bergmanis and Pinnis (2021). The span's last word may first be replaced in
    `target_tokens` by one of `rare_words`, which the network can predict only from the annotation.
    """
    if rare_words and rng.random() < _RARE_WORD_PROBABILITY:
        target_tokens[span.stop - 1] = rare_words[rng.integers(len(rare_words))]
    *leading_words, last_word = target_tokens[span]
    if rng.random() < _BASE_FORM_PROBABILITY:
        last_word = base_forms.get(last_word, last_word)
    return " ".join([*leading_words, last_word])


def _list_rare_words(corpus: TokenizedCorpus) -> list[str]:
    return [
        word
        for word, count in zip(corpus.vocabulary, corpus.count_words().tolist(), strict=True)
        if 0 < count <= _MAX_RARE_WORD_COUNT and word.isalpha()
    ]


def _infer_base_forms(corpus: TokenizedCorpus) -> dict[str, str]:
    """Map each word of `corpus` to the most frequent base form that differs only in its suffix.

    A word with no such form is its own base form.
    """
    base_forms_by_prefix: dict[str, list[str]] = defaultdict(list)
    base_forms = {}
    for word_id in np.argsort(-corpus.count_words(), kind="stable").tolist():
        word = corpus.vocabulary[word_id]
        candidates = base_forms_by_prefix[word[:_STEM_PREFIX_LENGTH]]
        base_form = next((form for form in candidates if are_same_except_suffix(form, word)), word)
        base_forms[word] = base_form
        if base_form == word:
            candidates.append(word)
    return base_forms


def _mask_verbatim_tokens(
    source_tokens: list[str],
    target_tokens: list[str],
    verbatim_tokens: set[str],
    placeholders: list[str],
) -> None:
    """Replace matching verbatim tokens on both sides, in place, until `placeholders` run out."""
    index_pairs = _match_verbatim_tokens(source_tokens, target_tokens, verbatim_tokens)
    for placeholder, (source_index, target_index) in zip(placeholders, index_pairs, strict=False):
        source_tokens[source_index] = placeholder
        target_tokens[target_index] = placeholder


def _match_verbatim_tokens(
    source_tokens: list[str], target_tokens: list[str], verbatim_tokens: set[str]
) -> list[tuple[int, int]]:
    """Return (source index, target index) for the `verbatim_tokens` with equal counts per side."""
    index_pairs: list[tuple[int, int]] = []
    for verbatim in dict.fromkeys(token for token in source_tokens if token in verbatim_tokens):
        source_indices = [index for index, token in enumerate(source_tokens) if token == verbatim]
        target_indices = [
            index
            for index, token in enumerate(target_tokens)
            if CANONICAL_PLACEHOLDER_TOKENS.get(token, token) == verbatim
        ]
        if len(source_indices) == len(target_indices):
            source_order = decode_placeholder_order(
                [target_tokens[index] for index in target_indices]
            )
            ordered_source_indices = [source_indices[rank] for rank in source_order]
            index_pairs += zip(ordered_source_indices, target_indices, strict=True)
    return index_pairs
