"""Fine-tuning a trained or pretrained translator on sentences with MWEs (Solla et al.)."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from smtmwe.corpus.sources import RawCorpus
from smtmwe.errors import UserError
from smtmwe.kernels.arrays import compute_offsets
from smtmwe.mwe.matcher import find_expressions
from smtmwe.neural.config import TrainingConfig
from smtmwe.neural.decoding.subword_translator import SubwordTranslator
from smtmwe.neural.device import lock_torch
from smtmwe.neural.preprocessing.batches import cycle_batches
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.neural.training.trainer import NetworkTrainer
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.workflow.progress import log_progress

_MAX_PAIRS_PER_EXPRESSION = 5
"""The number that the paper uses."""
_MAX_BATCH_TOKENS = 768
_DROPOUT = 0.1
_WARMUP_FRACTION = 0.05
_MAX_REPLAY_POOL_PAIRS = 100_000
_UNUSED_BEAM_SIZE = 1
"""A translator needs a beam size, but fine-tuning does not search."""


def select_mwe_sentence_pairs(
    corpus: RawCorpus, mwes: RawCorpus, language_pair: LanguagePair
) -> RawCorpus:
    """Return pairs of `corpus` that contain both sides of one of `mwes`, in `language_pair`.

    The first pair of every expression comes first, then the second, up to the fifth, so any
    prefix of the result covers as many expressions as it can.
    """
    source_matches = find_expressions(corpus.source, mwes.source, language_pair.source)
    target_matches = find_expressions(corpus.target, mwes.target, language_pair.target)
    pair_counts = np.zeros(len(mwes), np.int64)
    rank_by_pair_index = {}
    for pair_index in range(len(corpus)):
        source_mwe_indices = {match.expression_index for match in source_matches[pair_index]}
        target_mwe_indices = {match.expression_index for match in target_matches[pair_index]}
        if mwe_indices := list(source_mwe_indices & target_mwe_indices):
            # The rank is the number of earlier pairs for this pair's least frequent expression.
            rank_by_pair_index[pair_index] = int(pair_counts[mwe_indices].min())
            pair_counts[mwe_indices] += 1
    if not rank_by_pair_index:
        raise UserError("No training pair has a listed MWE and its translation. Give --mwe-train.")
    ranked_indices = sorted(rank_by_pair_index, key=rank_by_pair_index.__getitem__)
    return corpus.select_pairs(
        [index for index in ranked_indices if rank_by_pair_index[index] < _MAX_PAIRS_PER_EXPRESSION]
    )


def fine_tune_model(
    base_model: NeuralModel,
    text_processors: TextProcessorPair,
    mwe_corpus: RawCorpus,
    general_corpus: RawCorpus,
    replay_ratio: float,
    checkpoint_updates: Sequence[int],
    learning_rate: float,
    seed: int,
) -> list[NeuralModel]:
    """Fine-tune a model, and return its averaged weights at each of `checkpoint_updates`.

    Args:
        base_model: The model to start from.
        text_processors: Preprocess the pairs for a model that was trained from scratch.
        mwe_corpus: The pairs to learn.
        general_corpus: The pairs from which replay examples are sampled.
        replay_ratio: The number of general pairs for each MWE pair, resampled in every epoch.
        checkpoint_updates: Update counts, in ascending order.
        learning_rate: Constant after the warmup, so that the checkpoints are comparable.
        seed: Seeds sampling, shuffling and dropout.
    """
    translator = _load_trainable_translator(base_model)
    mwe_pairs = translator.encode_training_pairs(mwe_corpus, text_processors)
    replay_pool_size = _MAX_REPLAY_POOL_PAIRS if replay_ratio else 1
    replay_pool = translator.encode_training_pairs(
        general_corpus.sample_pairs(replay_pool_size, seed), text_processors
    )
    replay_count = round(replay_ratio * len(mwe_pairs))

    def sample_epoch(rng: np.random.Generator) -> Bitext:
        replay_indices = rng.integers(len(replay_pool), size=replay_count)
        replay_pairs = replay_pool.select_sentences(replay_indices)
        return Bitext(
            _concatenate_id_corpora(mwe_pairs.source, replay_pairs.source),
            _concatenate_id_corpora(mwe_pairs.target, replay_pairs.target),
        )

    training_config = TrainingConfig(
        update_count=max(checkpoint_updates),
        max_batch_tokens=_MAX_BATCH_TOKENS,
        learning_rate=learning_rate,
        warmup_fraction=_WARMUP_FRACTION,
        final_learning_rate_fraction=1,
    )
    checkpoints = []
    with lock_torch(seed):
        trainer = NetworkTrainer(translator.network, training_config)
        batches = cycle_batches(sample_epoch, training_config.max_batch_tokens, (seed,))
        for update_count in checkpoint_updates:
            remaining_count = update_count - trainer.completed_update_count
            losses = [trainer.train_on_batch(batch) for batch in islice(batches, remaining_count)]
            log_progress(
                f"fine-tuning on {len(mwe_pairs):,} pairs, update {update_count:,}: "
                f"loss {np.mean(losses):.3f}"
            )
            checkpoints.append(translator.to_stored_model(trainer.averaged_network))
    return checkpoints


def _load_trainable_translator(model: NeuralModel) -> Any:
    """Return the `SubwordTranslator` or the `PretrainedTranslator` of `model`."""
    if model.model_config:
        return SubwordTranslator.from_model(model, _UNUSED_BEAM_SIZE, _DROPOUT)
    # Transformers is slow to import.
    from smtmwe.neural.huggingface.pretrained_translator import PretrainedTranslator

    return PretrainedTranslator(model, _UNUSED_BEAM_SIZE)


def _concatenate_id_corpora(first: TokenizedCorpus, second: TokenizedCorpus) -> TokenizedCorpus:
    """Concatenate two corpora of subword ids, which have no vocabularies to merge."""
    lengths = np.append(first.lengths, second.lengths)
    return TokenizedCorpus([], np.append(first.word_ids, second.word_ids), compute_offsets(lengths))
