"""Moses tokenization, applied once to each distinct whitespace-delimited *chunk*.

Moses' rules look beyond a chunk only to decide whether to split off its final period, and then
only at whether a lowercase letter or a digit follows. A chunk and that *lookahead class* therefore
determine its tokens.
"""

import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import batched
from typing import Any

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Array, BoolArray, assign_unique_ids, concatenate_ranges
from smtmwe.text.code_syntaxes import TAG_PATTERN
from smtmwe.text.escaping import escape_token
from smtmwe.text.inline_codes import (
    PLACEHOLDER_TOKEN_BY_CHARACTER,
    TOKEN_BOUNDARY,
    find_inline_codes,
)
from smtmwe.text.languages import get_base_language
from smtmwe.text.preprocessing.word_segmentation import (
    EUROPEAN_SCRIPTS_END,
    UNSPACED_SCRIPT_PATTERN,
    segment_words,
    select_segmenter,
)
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_PROTECTED_TOKEN_PATTERN = re.compile(r"(\(\)|DOTMULTI)")
"""Like inline code, these stay single tokens: an empty call, and Moses' internal ellipsis mark."""
_UNSPACED_RUN_PATTERN = re.compile(rf"({UNSPACED_SCRIPT_PATTERN}+)")
_CHUNK_PATTERN = re.compile(rf"(?:{TAG_PATTERN}|\S)+")
_CURLY_APOSTROPHE_PATTERN = re.compile(r"(?<=[^\W\d_])’(?=[^\W\d_])")
"""Between two letters. Moses' rules for `l'eau` and `don't` cover only the straight apostrophe."""
_JOINERS = "\u200c\u200d\u00ad"
"""The zero-width non-joiner, the zero-width joiner and the soft hyphen."""
_TAG_SPACE = "\x1f"
"""Replaces a space inside a tag. Python counts it as whitespace, so no chunk has it otherwise."""

_DEFAULT_LOOKAHEAD = 0
_LOWERCASE_LOOKAHEAD = 1
_DIGIT_LOOKAHEAD = 2
_DUMMY_WORD_BY_LOOKAHEAD = {
    _DEFAULT_LOOKAHEAD: "X",
    _LOWERCASE_LOOKAHEAD: "x",
    _DIGIT_LOOKAHEAD: "0",
}
"""Moses sees these in place of the next chunk."""
_PIECES_PER_BATCH = 500


@dataclass(frozen=True)
class TokenizationResult:
    """A tokenized corpus, and the spacing of the raw text."""

    text: TokenizedCorpus
    no_space_before: BoolArray
    """Shape (tokens,): whether each token followed the previous one without a space."""

    def select_sentences(self, sentences: Array) -> TokenizationResult:
        """Return the result for the sentence indices `sentences`."""
        token_indices = concatenate_ranges(
            self.text.offsets[sentences], self.text.lengths[sentences]
        )
        return TokenizationResult(
            self.text.select_sentences(sentences), self.no_space_before[token_indices]
        )


@dataclass(frozen=True)
class Tokenizer:
    """Splits the text of one language into tokens. Each inline code is one token."""

    language_code: str = field(metadata={"stored_as": "language"})
    backend: str = field(default="sacremoses", metadata={"stored_as": "tool"})
    """`sacremoses`, `mosestokenizer` (the Perl original) or `none` (split at spaces only)."""
    segmenter: str = ""
    """`icu` or `characters`, for scripts without spaces. If it is empty, as in runs of format 1,
    only Moses' rules apply, and they separate combining marks from their letters."""

    @classmethod
    def from_language(cls, language: str, backend: str = "sacremoses") -> Tokenizer:
        """Return a tokenizer for the code `language` with `backend` and the best segmenter."""
        return cls(language, backend, select_segmenter())

    def tokenize_lines(self, lines: Sequence[str]) -> TokenizationResult:
        """Split the raw `lines` into escaped tokens."""
        chunk_corpus = TokenizedCorpus.from_lines(map(_normalize_whitespace, lines))
        chunks = [chunk.replace(_TAG_SPACE, " ") for chunk in chunk_corpus.vocabulary]
        lookaheads = _compute_lookaheads(chunk_corpus)

        # A context is a distinct pair of a chunk and its lookahead class.
        context_ids, first_indices = assign_unique_ids(
            chunk_corpus.word_ids * np.int32(len(_DUMMY_WORD_BY_LOOKAHEAD)) + lookaheads
        )
        context_chunks = [
            chunks[chunk_id] for chunk_id in chunk_corpus.word_ids[first_indices].tolist()
        ]
        context_corpus = TokenizedCorpus(context_chunks, context_ids, chunk_corpus.offsets)
        tokens_by_context = TokenizedCorpus.from_lines(
            self._tokenize_chunks(context_chunks, lookaheads[first_indices].tolist())
        )

        # Only the first token of a chunk follows a space. The flags are expanded like word ids.
        no_space_flags = np.ones(len(tokens_by_context.word_ids), np.int32)
        no_space_flags[tokens_by_context.offsets[:-1][tokens_by_context.lengths > 0]] = 0
        flags_by_context = replace(tokens_by_context, word_ids=no_space_flags)
        return TokenizationResult(
            text=context_corpus.expand_words(tokens_by_context),
            no_space_before=context_corpus.expand_words(flags_by_context).word_ids > 0,
        )

    def _tokenize_chunks(self, chunks: list[str], lookaheads: list[int]) -> Iterator[str]:
        """Yield each of `chunks`, given its lookahead class, as space-separated tokens."""
        piece_lists = [
            None if _is_single_word(chunk) else self._split_at_codes(chunk) for chunk in chunks
        ]
        raw_pieces = dict.fromkeys(
            (piece, lookahead)
            for pieces, lookahead in zip(piece_lists, lookaheads, strict=True)
            if pieces
            for piece in pieces[::2]
            if piece
        )
        tokens_by_piece = self._tokenize_pieces(list(raw_pieces))
        for chunk, pieces, lookahead in zip(chunks, piece_lists, lookaheads, strict=True):
            if pieces is None:
                yield chunk
            else:
                yield " ".join(
                    piece if index % 2 else tokens_by_piece[piece, lookahead]
                    for index, piece in enumerate(pieces)
                    if piece
                )

    def _tokenize_pieces(self, pieces: list[tuple[str, int]]) -> dict[tuple[str, int], str]:
        """Map each (raw text, lookahead class) of `pieces` to escaped, space-separated tokens."""
        if self.backend == "none":
            return {(piece, lookahead): escape_token(piece) for piece, lookahead in pieces}
        tokens_by_piece: dict[tuple[str, int], str] = {}
        with self._open_backend() as tokenize:
            for batch in batched(pieces, _PIECES_PER_BATCH, strict=False):
                tokens_by_piece |= _tokenize_batch(
                    tokenize, batch, should_mask_marks=bool(self.segmenter)
                )
        return tokens_by_piece

    def _split_at_codes(self, chunk: str) -> list[str]:
        """Split `chunk` into raw text for Moses, at even indices, and final tokens, at odd ones."""
        pieces = []
        offset = 0
        for code in find_inline_codes(chunk):
            code_text = chunk[code.start : code.end]
            if code_text == TOKEN_BOUNDARY:
                token = ""
            elif code_text in PLACEHOLDER_TOKEN_BY_CHARACTER:
                token = PLACEHOLDER_TOKEN_BY_CHARACTER[code_text]
            elif self.backend == "none":
                continue
            else:
                token = escape_token(code_text)
            pieces += self._split_at_protected_tokens(chunk[offset : code.start])
            pieces.append(token)
            offset = code.end
        return pieces + self._split_at_protected_tokens(chunk[offset:])

    def _split_at_protected_tokens(self, text: str) -> list[str]:
        """Split `text`, which has no inline code, into pieces as `_split_at_codes` returns them.

        A run of an unspaced script is segmented here, so Moses does not see it.
        """
        if self.backend == "none":
            return [text]
        if not self.segmenter or text.isascii():
            return _PROTECTED_TOKEN_PATTERN.split(text)
        pieces = []
        for index, script_run in enumerate(_UNSPACED_RUN_PATTERN.split(text)):
            if index % 2:
                pieces.append(" ".join(segment_words(script_run, self.segmenter)))
            else:
                pieces += _PROTECTED_TOKEN_PATTERN.split(script_run)
        return pieces

    @contextmanager
    def _open_backend(self) -> Iterator[Callable[[str], list[str]]]:
        """Yield a function that splits a line into unescaped tokens by Moses' rules."""
        language = get_base_language(self.language_code)
        if self.backend == "sacremoses":
            sacremoses_tokenizer = _load_sacremoses_tokenizer(language)
            yield lambda line: sacremoses_tokenizer.tokenize(line, escape=False)
            return
        if not shutil.which("perl"):
            raise UserError(
                "The tokenizer `mosestokenizer` needs Perl, but `perl` is not on PATH. "
                "Install Perl, or train with the default tokenizer, `sacremoses`."
            )
        from mosestokenizer import MosesTokenizer

        with MosesTokenizer(language, no_escape=True) as perl_tokenizer:
            yield lambda line: ["-" if token == "@-@" else token for token in perl_tokenizer(line)]


def _normalize_whitespace(line: str) -> str:
    """Return `line` with only spaces between its chunks, and _TAG_SPACE inside its tags."""
    if "<" in line:
        chunks = _CHUNK_PATTERN.findall(" ".join(line.split()))
        return " ".join(chunk.replace(" ", _TAG_SPACE) for chunk in chunks)
    return line if line.isprintable() else " ".join(line.split())


def _compute_lookaheads(chunk_corpus: TokenizedCorpus) -> Array:
    """Return the lookahead class of each chunk occurrence, or the default where it is unused."""
    class_by_chunk = np.array(list(map(_classify_lookahead, chunk_corpus.vocabulary)), np.int8)
    lookaheads = np.roll(class_by_chunk[chunk_corpus.word_ids], -1)
    ends_with_period = chunk_corpus.compute_vocabulary_mask(lambda chunk: chunk[-1] == ".")
    is_used = ends_with_period[chunk_corpus.word_ids] & ~chunk_corpus.compute_sentence_end_mask()
    return np.where(is_used, lookaheads, _DEFAULT_LOOKAHEAD)


def _classify_lookahead(next_chunk: str) -> int:
    first_character = next_chunk[0]
    if first_character.islower():
        return _LOWERCASE_LOOKAHEAD
    return _DIGIT_LOOKAHEAD if "0" <= first_character <= "9" else _DEFAULT_LOOKAHEAD


def _is_single_word(chunk: str) -> bool:
    """Return whether `chunk` is certain to be one token that needs no escaping."""
    if chunk.isascii():
        return chunk.isalnum()
    return chunk.isalpha() and max(chunk) < EUROPEAN_SCRIPTS_END


def _tokenize_batch(
    tokenize: Callable[[str], list[str]], pieces: Sequence[tuple[str, int]], should_mask_marks: bool
) -> dict[tuple[str, int], str]:
    """Map each (raw text, lookahead class) of `pieces` to its tokens, with one call of `tokenize`.

    Only the lengths of Moses' tokens are used. So with `should_mask_marks`, the characters that it
    would split wrongly can be replaced by ones that it knows.
    """
    line = " ".join(f"{piece} {_DUMMY_WORD_BY_LOOKAHEAD[lookahead]}" for piece, lookahead in pieces)
    if should_mask_marks:
        line = line.translate(
            {ord(character): "a" for character in set(line) if _is_word_internal(character)}
        )
        line = _CURLY_APOSTROPHE_PATTERN.sub("'", line)
    token_lengths = map(len, tokenize(line))
    tokens_by_piece = {}
    for piece, lookahead in pieces:
        tokens = []
        start = 0
        while start < len(piece):
            end = start + next(token_lengths)
            tokens.append(escape_token(piece[start:end]))
            start = end
        next(token_lengths)  # Skip the dummy word.
        tokens_by_piece[piece, lookahead] = " ".join(tokens)
    return tokens_by_piece


def _is_word_internal(character: str) -> bool:
    """Return whether `character` is a combining mark, a joiner or an uncased letter.

    Moses treats many of these as punctuation.
    """
    category = unicodedata.category(character)
    return category.startswith("M") or category in ("Lo", "Lm") or character in _JOINERS


@cache
def _load_sacremoses_tokenizer(language: str) -> Any:
    from sacremoses import MosesTokenizer

    tokenizer = MosesTokenizer(language)
    # These two methods of sacremoses rebuild a set of all Unicode letters on every call.
    tokenizer.islower = frozenset(tokenizer.IsLower).issuperset
    letters = frozenset(tokenizer.IsAlpha)
    tokenizer.isanyalpha = lambda text: not letters.isdisjoint(text)
    return tokenizer
