"""The training loop, with validation, early stopping and resumable checkpoints."""

import json
import math
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import safetensors.torch
import torch

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.evaluation.bleu import compute_corpus_bleu
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.neural.config import ModelConfig, TrainingConfig
from smtmwe.neural.decoding.subword_translator import SubwordTranslator, build_network
from smtmwe.neural.device import lock_torch, seed_torch, use_mixed_precision
from smtmwe.neural.preprocessing.batches import cycle_batches
from smtmwe.neural.preprocessing.chunking import MAX_CHUNK_TOKENS
from smtmwe.neural.preprocessing.subwords import SubwordTokenizer
from smtmwe.neural.preprocessing.term_annotation import annotate_training_pairs
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.neural.training.trainer import NetworkTrainer, add_key_prefix, extract_prefixed_tensors
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.types import SourceBatch
from smtmwe.workflow import checkpoint
from smtmwe.workflow.progress import log_progress

ValidationLog = list[dict[str, float]]
"""For each validation: `update`, `train_loss`, `dev_loss` and `dev_bleu`."""

_MAX_DEV_SENTENCE_TOKENS = 10 * MAX_CHUNK_TOKENS
"""Longer dev pairs are left out of the dev loss, which is computed without chunking."""


def train_from_scratch(
    pairs: Bitext,
    alignment: WordAlignment,
    dev_pairs: Bitext,
    merger: BilingualMerger | None,
    model_config: ModelConfig,
    training_config: TrainingConfig,
    embedding_model: NeuralModel | None,
    seed: tuple[int, ...],
) -> NeuralModel:
    """Train a subword tokenizer and a network.

    Args:
        pairs: The tokenized training corpus.
        alignment: The word alignment of `pairs`, from which term annotations are sampled.
        dev_pairs: The tokenized dev set.
        merger: Merges MWEs into single tokens before they are split into subwords.
        model_config: The network's size. The tokenizer determines the exact vocabulary size.
        training_config: The schedule and regularization.
        embedding_model: A model with the same vocabulary, whose embeddings initialize the network.
        seed: Determines the initial weights, the batches and the dropout masks.

    Returns:
        The model with the averaged weights that had the lowest dev loss.
    """
    merged_pairs = merger.merge_bitext(pairs) if merger else pairs
    subword_tokenizer = SubwordTokenizer.train(merged_pairs, model_config.vocabulary_size)
    del merged_pairs  # Each epoch merges its own annotated copy.
    model_config = replace(model_config, vocabulary_size=len(subword_tokenizer))
    with lock_torch(*seed):
        network = build_network(model_config, training_config.dropout)
        if embedding_model:
            embedding = SubwordTranslator.from_model(embedding_model, beam_size=1).network.embedding
            network.embedding.load_state_dict(embedding.state_dict())
        translator = SubwordTranslator(
            model_config, network, subword_tokenizer, merger, beam_size=1
        )

        def sample_epoch(rng: np.random.Generator) -> Bitext:
            subword_seed = int(rng.integers(2**30))
            annotated_pairs = annotate_training_pairs(pairs, alignment, rng)
            return translator.encode_pairs(
                annotated_pairs, training_config.subword_dropout, subword_seed
            )

        def compute_dev_bleu(averaged_network: Any) -> float:
            averaged_translator = replace(translator, network=averaged_network)
            nbest = averaged_translator.translate_batch(SourceBatch(dev_pairs.source))
            return compute_corpus_bleu(nbest.best_hypotheses, dev_pairs.target)

        dev_ids = _encode_dev_pairs(translator, dev_pairs)
        trainer = NetworkTrainer(network, training_config)
        validation_log = fit_network(
            trainer, sample_epoch, dev_ids, compute_dev_bleu, model_config.architecture, seed
        )
    return replace(translator.to_stored_model(network), validation_log=validation_log)


def _encode_dev_pairs(translator: SubwordTranslator, dev_pairs: Bitext) -> Bitext:
    """Return the subword ids on which the dev loss is computed, with verbatim tokens masked."""
    lengths = np.maximum(dev_pairs.source.lengths, dev_pairs.target.lengths)
    short_pairs = dev_pairs.select_sentences(lengths <= _MAX_DEV_SENTENCE_TOKENS)
    rng = np.random.default_rng(0)
    return translator.encode_pairs(annotate_training_pairs(short_pairs, alignment=None, rng=rng))


def fit_network(
    trainer: NetworkTrainer,
    sample_epoch: Callable[[np.random.Generator], Bitext],
    dev_ids: Bitext,
    compute_dev_bleu: Callable[[Any], float],
    progress_label: str,
    seed: tuple[int, ...],
) -> ValidationLog:
    """Train until the last update or early stopping, resuming from a checkpoint if there is one.

    Args:
        trainer: Its network ends with the averaged weights that had the lowest dev loss.
        sample_epoch: Returns the subword ids of one epoch's training pairs.
        dev_ids: The subword ids of the pairs on which the dev loss is computed.
        compute_dev_bleu: Returns the dev BLEU of a network, for the log.
        progress_label: The start of each progress message.
        seed: Determines the batches and the dropout masks.

    Returns:
        One record for each validation.
    """
    config = trainer.training_config
    best_weights, validation_log = _restore_training_checkpoint(trainer)
    all_batches = cycle_batches(sample_epoch, config.max_batch_tokens, seed)
    remaining_batches = islice(all_batches, trainer.completed_update_count, None)
    validation_interval = math.ceil(config.update_count / config.validation_count)
    while (
        trainer.completed_update_count < config.update_count
        and _count_stale_validations(validation_log) < config.max_stale_validations
    ):
        # Reseeding after each checkpoint makes a resumed run draw the same random numbers.
        seed_torch(*seed, trainer.completed_update_count)
        remaining_update_count = config.update_count - trainer.completed_update_count
        batches = islice(remaining_batches, min(validation_interval, remaining_update_count))
        train_losses = [trainer.train_on_batch(batch) for batch in batches]
        with use_mixed_precision():
            dev_loss = trainer.compute_loss(dev_ids)
            dev_bleu = compute_dev_bleu(trainer.averaged_network)
        log_progress(
            f"{progress_label}, "
            f"update {trainer.completed_update_count:,}/{config.update_count:,}: "
            f"dev loss {dev_loss:.3f}, dev BLEU {dev_bleu:.1f}"
        )
        validation_log.append(
            {
                "update": trainer.completed_update_count,
                "train_loss": float(np.mean(train_losses)),
                "dev_loss": dev_loss,
                "dev_bleu": dev_bleu,
            }
        )
        if _count_stale_validations(validation_log) == 0:
            averaged_weights = trainer.averaged_network.state_dict()
            best_weights = {key: tensor.clone() for key, tensor in averaged_weights.items()}
        _save_training_checkpoint(trainer, best_weights, validation_log)
    trainer.network.load_state_dict(best_weights)
    return validation_log


def _count_stale_validations(validation_log: ValidationLog) -> int:
    """Return the number of validations since the last one with the lowest dev loss."""
    if not validation_log:
        return 0
    return int(np.argmin([validation["dev_loss"] for validation in reversed(validation_log)]))


def _save_training_checkpoint(
    trainer: NetworkTrainer, best_weights: dict[str, torch.Tensor], validation_log: ValidationLog
) -> None:
    state = trainer.get_state() | add_key_prefix("best", best_weights)
    log_json = bytearray(json.dumps(validation_log), "ascii")
    state["checks"] = torch.frombuffer(log_json, dtype=torch.uint8)
    checkpoint.save_checkpoint(safetensors.torch.save(state))


def _restore_training_checkpoint(
    trainer: NetworkTrainer,
) -> tuple[dict[str, torch.Tensor], ValidationLog]:
    """Restore `trainer`, and return the best weights and the log: empty with no checkpoint."""
    checkpoint_bytes = checkpoint.load_checkpoint()
    if not checkpoint_bytes:
        return {}, []
    state = safetensors.torch.load(checkpoint_bytes)
    trainer.restore_state(state)
    validation_log = json.loads(state["checks"].numpy().tobytes())
    return extract_prefixed_tensors("best", state), validation_log
