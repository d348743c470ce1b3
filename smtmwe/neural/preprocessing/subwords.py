"""A SentencePiece BPE vocabulary for both languages. With byte fallback, it encodes any text."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
import sentencepiece

from smtmwe.kernels.arrays import compute_offsets
from smtmwe.neural.preprocessing.term_annotation import SPECIAL_TOKENS
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

PAD_ID, UNKNOWN_ID, BOS_ID, EOS_ID = range(4)
_SPACE_MARKER = "▁"
"""SentencePiece's symbol for a space."""
_ESCAPED_SPACE_MARKER = "&#9601;"
"""Replaces `_SPACE_MARKER` where the input text contains that character."""
_MIN_NON_CHARACTER_PIECES = 400
"""Vocabulary entries beyond the corpus's characters, for bytes, special tokens and some merges."""


def build_id_corpus(id_sequences: Sequence[Sequence[int]]) -> TokenizedCorpus:
    """Return a corpus with one sentence for each of `id_sequences`.

    Its vocabulary is empty, since only the tokenizer maps subword ids to strings.
    """
    ids = np.fromiter(chain.from_iterable(id_sequences), np.int32)
    lengths = np.array(list(map(len, id_sequences)))
    return TokenizedCorpus([], ids, compute_offsets(lengths))


class SubwordTokenizer:
    """Converts between tokenized text and subword ids."""

    def __init__(self, serialized_model: bytes) -> None:
        self.serialized_model = serialized_model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=serialized_model)

    @classmethod
    def train(cls, pairs: Bitext, vocabulary_size: int) -> SubwordTokenizer:
        """Return a tokenizer that is trained on the word counts of both sides of `pairs`.

        It has fewer than `vocabulary_size` subwords if the corpus allows too few merges, and may
        have more if the corpus has many distinct characters.
        """
        corpus = TokenizedCorpus.concatenate_parts([pairs.source, pairs.target])
        corpus = corpus.compact_vocabulary()
        words = _escape_space_markers(corpus.vocabulary)
        word_counts = zip(words, corpus.count_words().tolist(), strict=True)
        character_count = len(set("".join(corpus.vocabulary)))
        model_buffer = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(f"{word}\t{count}" for word, count in word_counts),
            input_format="tsv",
            model_writer=model_buffer,
            model_type="bpe",
            vocab_size=max(vocabulary_size, character_count + _MIN_NON_CHARACTER_PIECES),
            hard_vocab_limit=False,
            character_coverage=0.9999,
            byte_fallback=True,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            max_sentencepiece_length=32,
            user_defined_symbols=[_SPACE_MARKER + token for token in SPECIAL_TOKENS],
            pad_id=PAD_ID,
            unk_id=UNKNOWN_ID,
            bos_id=BOS_ID,
            eos_id=EOS_ID,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model_buffer.getvalue())

    def __len__(self) -> int:
        return int(self._processor.get_piece_size())

    def list_pieces(self) -> list[str]:
        """Return the string of each subword, indexed by its id."""
        return list(self._processor.id_to_piece(list(range(len(self)))))

    def is_unknown_word(self, word: str) -> bool:
        """Return whether none of the characters of `word` is in the vocabulary."""
        return all(self._processor.piece_to_id(character) == UNKNOWN_ID for character in word)

    def encode(
        self, corpus: TokenizedCorpus, dropout: float = 0.0, seed: int = 0
    ) -> TokenizedCorpus:
        """Return the subword ids of each sentence of `corpus`, followed by `EOS_ID`.

        Each merge is skipped with probability `dropout` (BPE-dropout, Provilkov et al. 2020),
        as determined by `seed`.
        """
        if dropout:
            sentencepiece.set_random_generator_seed(seed)
            # SentencePiece reads the seed once per thread, so sampling needs a new thread.
            with ThreadPoolExecutor(1) as executor:
                id_sequences = executor.submit(self._sample_segmentations, corpus, dropout).result()
            encoded = build_id_corpus(id_sequences)
        else:
            encoded = self.encode_without_eos(corpus)
        ids = np.insert(encoded.word_ids, encoded.offsets[1:], EOS_ID)
        return TokenizedCorpus([], ids, compute_offsets(encoded.lengths + 1))

    def encode_without_eos(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return the subword ids of each sentence of `corpus`, with no `EOS_ID`."""
        words = _escape_space_markers(corpus.vocabulary)
        ids_by_word = self._processor.encode(words, num_threads=1)
        return corpus.expand_words(build_id_corpus(ids_by_word))

    def decode(self, id_sequences: list[list[int]]) -> TokenizedCorpus:
        """Return the tokenized sentence that each of `id_sequences` encodes."""
        return TokenizedCorpus.from_lines(
            self._processor.decode(ids).replace(_ESCAPED_SPACE_MARKER, _SPACE_MARKER)
            for ids in id_sequences
        )

    def _sample_segmentations(self, corpus: TokenizedCorpus, dropout: float) -> list[list[int]]:
        lines = _escape_space_markers(corpus.lines())
        return [self._processor.encode(line, enable_sampling=True, alpha=dropout) for line in lines]


def _escape_space_markers(texts: list[str]) -> list[str]:
    return [text.replace(_SPACE_MARKER, _ESCAPED_SPACE_MARKER) for text in texts]
