"""The encoder MWE identifier, which labels words from their context and their lexicon features."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from smtmwe.formats.cupt import CuptSentence
from smtmwe.kernels.arrays import (
    BoolArray,
    Float32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    sum_segments,
)
from smtmwe.mwe.identification.features import LEXICON_FEATURE_COUNT
from smtmwe.mwe.identification.labels import MWE_LABELS, OUTSIDE_LABEL, encode_mentions_as_labels
from smtmwe.mwe.identification.trained_identifier import TrainedIdentifier, predict_lemmas_and_tags
from smtmwe.mwe.identification.training import compute_out_of_fold_features
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.huggingface import hub
from smtmwe.neural.huggingface.encoder import (
    EncoderWithHead,
    iterate_shuffled_batches,
    train_epochs,
)
from smtmwe.neural.preprocessing.batches import batch_by_length
from smtmwe.storage.archive import FileAttachment
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.workflow.progress import log_progress

# A label's final score is the weighted sum of the CRF's score and the encoder's logit.
CRF_WEIGHT = 0.5
ENCODER_WEIGHT = 2.0

_FEATURE_BUCKET_COUNT = 4096
"""Lexicon features are hashed into this many embeddings."""
_FEATURE_EMBEDDING_SIZE = 32
_MAX_CHUNK_WORDS = 100
"""A longer sentence is encoded in several chunks."""
_MAX_WORD_CHARACTERS = 20
_MAX_PREDICTION_BATCH_TOKENS = 2000

_TRAINING_BATCH_SIZE = 16
_BATCHES_PER_POOL = 16
_LEARNING_RATE = 1e-4
_FROZEN_LAYER_FRACTION = 0.34
_MAX_NEGATIVE_CHUNK_RATIO = 2
"""An epoch has at most this many chunks without an MWE for each chunk that has one."""

EncodedChunk = dict[str, list[int]]
"""The encoder's inputs, and `word_positions`: the position of each word's first subword token.

Positions count from 1, so that 0 marks padding.
"""


class EncoderSequenceLabeler(EncoderWithHead):
    """Scores the MWE labels of each word from its encoder state and its lexicon features."""

    def __init__(self, name_or_path: str | Path) -> None:
        """Load the encoder `name_or_path`, and add a randomly initialized head."""
        super().__init__(name_or_path)
        input_size = self.encoder.config.hidden_size + _FEATURE_EMBEDDING_SIZE
        feature_embedding = nn.EmbeddingBag(_FEATURE_BUCKET_COUNT, _FEATURE_EMBEDDING_SIZE)
        output_projection = nn.Linear(input_size, len(MWE_LABELS))
        # The list indices are the stored safetensors keys.
        self.head = nn.ModuleList([feature_embedding, output_projection]).to(get_device())

    @classmethod
    def from_files(cls, files: list[FileAttachment]) -> EncoderSequenceLabeler:
        """Return the labeler that `to_files` stored as `files`, in evaluation mode."""
        with create_temporary_directory() as directory, lock_torch():
            labeler = cls(hub.unpack_model_files(files, directory)).eval()
            labeler.load_head(directory)
        return labeler

    def encode_sentences(self, sentences: Sequence[CuptSentence]) -> list[EncodedChunk]:
        """Return chunks that cover all the words of `sentences`, in order."""
        return [
            self._encode_chunk(sentence.forms[start : start + _MAX_CHUNK_WORDS])
            for sentence in sentences
            for start in range(0, len(sentence.rows), _MAX_CHUNK_WORDS)
        ]

    def _encode_chunk(self, forms: Sequence[str]) -> EncodedChunk:
        words = [form[:_MAX_WORD_CHARACTERS] for form in forms]
        encoding = self.tokenizer(" ".join(words), truncation=True)
        char_offsets = compute_offsets(np.array(list(map(len, words))) + 1)[:-1].tolist()
        # A word that has no token, as after truncation, uses the chunk's first token.
        word_positions = [1 + (encoding.char_to_token(offset) or 0) for offset in char_offsets]
        return {**encoding, "word_positions": word_positions}

    def forward(self, batch: Sequence[EncodedChunk], features: Int64Array) -> Tensor:
        """Return the label logits of all words of `batch`, `(word_count, label_count)`.

        `features` has the hashed features of those words, `(word_count, feature_count)`.
        """
        inputs = self.pad_batch(batch)
        word_positions = inputs.pop("word_positions")  # (batch_size, max_word_count)
        chunk_indices, word_indices = word_positions.nonzero(as_tuple=True)  # (word_count,) each
        token_indices = word_positions[chunk_indices, word_indices] - 1
        feature_embedding, output_projection = self.head.children()
        buckets = torch.from_numpy(features[:, :LEXICON_FEATURE_COUNT] % _FEATURE_BUCKET_COUNT)
        feature_vectors = feature_embedding(buckets.to(get_device()))  # (word_count, 32)
        token_states = self.compute_hidden_states(inputs)  # (batch_size, max_length, hidden_size)
        word_states = token_states[chunk_indices, token_indices]  # (word_count, hidden_size)
        return output_projection(torch.cat([word_states, feature_vectors], 1))

    @torch.no_grad()
    def rescore_labels(
        self, sentences: Sequence[CuptSentence], features: Int64Array, crf_scores: Float32Array
    ) -> Float32Array:
        """Return the weighted sum of `crf_scores` and the encoder's logits for `sentences`.

        `crf_scores` and the result have the shape `(word_count, label_count)`, and `features` has
        `(word_count, feature_count)`, for the words of all sentences in order.
        """
        chunks = self.encode_sentences(sentences)
        scores = CRF_WEIGHT * crf_scores
        word_counts = _count_words(chunks)
        word_offsets = compute_offsets(word_counts)
        with lock_torch():
            for indices in batch_by_length(_count_tokens(chunks), _MAX_PREDICTION_BATCH_TOKENS):
                word_indices = concatenate_ranges(word_offsets[indices], word_counts[indices])
                logits = self([chunks[index] for index in indices], features[word_indices])
                scores[word_indices] += ENCODER_WEIGHT * logits.cpu().numpy()
        return scores


def train_encoder_identifier(
    crf_identifier: TrainedIdentifier,
    sentences: Sequence[CuptSentence],
    encoder_name: str,
    epoch_count: int,
    seed: int,
) -> TrainedIdentifier:
    """Return `crf_identifier` together with a fine-tuned encoder.

    Args:
        crf_identifier: Provides the tagger and the lexicon for the lexicon features.
        sentences: The annotated sentences on which `crf_identifier` was trained.
        encoder_name: A Hugging Face model name or a directory.
        epoch_count: The number of training epochs.
        seed: Seeds the head's initialization, sampling and dropout.
    """
    tagged_sentences = predict_lemmas_and_tags(
        sentences, crf_identifier.tagger, crf_identifier.language
    )
    features = np.concatenate(  # (word_count, feature_count)
        compute_out_of_fold_features(tagged_sentences, crf_identifier.lexicon, use_syntax=False)
    )
    gold_labels = np.array(  # (word_count,)
        [
            label
            for sentence in sentences
            for label in encode_mentions_as_labels(sentence.mentions, len(sentence.rows))
        ]
    )
    with lock_torch(seed):
        model = EncoderSequenceLabeler(encoder_name)
        model.freeze_lower_layers(_FROZEN_LAYER_FRACTION)
        chunks = model.encode_sentences(sentences)
        word_counts = _count_words(chunks)
        word_offsets = compute_offsets(word_counts)
        has_mwe = sum_segments(gold_labels != OUTSIDE_LABEL, word_offsets) > 0  # (chunk_count,)
        mean_batch_word_count = _TRAINING_BATCH_SIZE * word_counts.mean()

        def compute_loss(indices: np.ndarray) -> Tensor:
            word_indices = concatenate_ranges(word_offsets[indices], word_counts[indices])
            logits = model([chunks[index] for index in indices], features[word_indices])
            labels = torch.from_numpy(gold_labels[word_indices]).to(get_device())
            total_loss = nn.functional.cross_entropy(logits, labels, reduction="sum")
            return total_loss / mean_batch_word_count

        rng = np.random.default_rng(seed)
        token_counts = _count_tokens(chunks)
        batches_by_epoch = [_sample_epoch(has_mwe, token_counts, rng) for _ in range(epoch_count)]
        for epoch_number in train_epochs(model, batches_by_epoch, compute_loss, _LEARNING_RATE):
            log_progress(f"epoch {epoch_number}/{epoch_count}")
    return replace(crf_identifier, encoder_files=model.to_files())


def _sample_epoch(
    has_mwe: BoolArray, token_counts: Int64Array, rng: np.random.Generator
) -> list[np.ndarray]:
    """Return batches of chunk indices: every chunk with an MWE, and a sample of the others."""
    positive_indices = np.flatnonzero(has_mwe)
    negative_indices = rng.permutation(np.flatnonzero(~has_mwe))
    if len(positive_indices):
        negative_indices = negative_indices[: _MAX_NEGATIVE_CHUNK_RATIO * len(positive_indices)]
    indices = np.concatenate([positive_indices, negative_indices])
    return list(
        iterate_shuffled_batches(
            indices, token_counts, _TRAINING_BATCH_SIZE, rng, _BATCHES_PER_POOL
        )
    )


def _count_words(chunks: Sequence[EncodedChunk]) -> Int64Array:
    return np.array([len(chunk["word_positions"]) for chunk in chunks])


def _count_tokens(chunks: Sequence[EncodedChunk]) -> Int64Array:
    return np.array([len(chunk["input_ids"]) for chunk in chunks])
