"""Tokenization: sets `source_markup`, `no_space_before` and `engine_tokens` of sentences."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np

from smtmwe.errors import UserError
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.text.preprocessing.tokenizer import TokenizationResult
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.masking.token_markup import SourceMarkup
from smtmwe.translation.state import SentenceState

MAX_SENTENCE_TOKENS = 20_000
"""The memory use of the search grows with the length of a sentence."""


def tokenize_sentences(sentences: Sequence[SentenceState], text_processor: TextProcessor) -> None:
    """Tokenize and case the masked text of `sentences` with the source's `text_processor`.

    Raises:
        UserError: If a sentence has more than `MAX_SENTENCE_TOKENS` tokens.
    """
    tokenization = text_processor.tokenizer.tokenize_lines(
        [sentence.masked_sentence.masked_text for sentence in sentences]
    )
    corpus = tokenization.text
    max_token_count = int(corpus.lengths.max(initial=0))
    if max_token_count > MAX_SENTENCE_TOKENS:
        line_number = sentences[int(corpus.lengths.argmax())].request.line_number
        raise UserError(
            f"Line {line_number} has a sentence of {max_token_count:,} tokens; the limit is "
            f"{MAX_SENTENCE_TOKENS:,}. Split it into shorter sentences."
        )
    no_space_before = tokenization.no_space_before.tolist()
    for sentence, tokens, engine_tokens, (start, end) in zip(
        sentences,
        corpus.to_token_lists(),
        text_processor.normalize_case(corpus).to_token_lists(),
        pairwise(corpus.offsets.tolist()),
        strict=True,
    ):
        sentence.source_markup = SourceMarkup.from_sentence(sentence.masked_sentence, tokens)
        sentence.no_space_before = no_space_before[start:end]
        sentence.engine_tokens = engine_tokens


def collect_source_tokens(sentences: Sequence[SentenceState]) -> TokenizationResult:
    """Return the tokens of the tokenized `sentences`, in their original case, as one batch."""
    lines = (" ".join(sentence.source_markup.tokens) for sentence in sentences)
    flags = chain.from_iterable(sentence.no_space_before for sentence in sentences)
    return TokenizationResult(TokenizedCorpus.from_lines(lines), np.fromiter(flags, np.bool_))
