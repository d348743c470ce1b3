"""Training a guided Transformer on held-out SMT hypotheses of the training corpus."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from smtmwe.combination.guided_decoder import GuidedDecoder
from smtmwe.combination.guided_transformer import GuidedTransformer
from smtmwe.combination.nbest import (
    SMT_NBEST_SIZE,
    HeldOutNbest,
    LexicalTranslationTable,
    WeightedHypotheses,
)
from smtmwe.evaluation.bleu import compute_corpus_bleu
from smtmwe.kernels.arrays import Float64Array
from smtmwe.neural.config import compute_guided_configs
from smtmwe.neural.decoding.subword_translator import serialize_network
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.preprocessing.chunking import MAX_CHUNK_TOKENS
from smtmwe.neural.preprocessing.subwords import SubwordTokenizer
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.neural.training.trainer import NetworkTrainer
from smtmwe.neural.training.training_loop import fit_network
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import SourceBatch, Translator

_MAX_VALIDATION_PAIRS = 600
_SMT_BIAS_SCALES = (0.5, 1.5, 3.0, 6.0)
"""The values of `GuidedTransformer.smt_bias_scale` that are compared on dev after training."""
_VALIDATION_SMT_BIAS_SCALE = 1.5
_MAX_IN_DOMAIN_REPETITIONS = 2
"""The additional occurrences in an epoch of a pair that is certainly from the domain of dev."""


def train_guided_model(
    bitext: Bitext,
    lexical_table: LexicalTranslationTable,
    folds: Sequence[HeldOutNbest | None],
    domain_weights: Float64Array,
    dev_corpus: Bitext,
    smt_translator: Translator,
    preset_name: str,
    update_count: int | None,
    seed: tuple[int, ...],
) -> NeuralModel:
    """Train a guided Transformer.

    Args:
        bitext: The training corpus. The network is trained on those pairs that are in `folds`.
        lexical_table: The lexical translations for `dev_corpus`.
        folds: The results of `decode_held_out_fold`.
        domain_weights: How much each pair of `bitext` resembles `dev_corpus`, from 0 to 1.
        dev_corpus: The pairs that select the weights and `smt_bias_scale`.
        smt_translator: Supplies the SMT hypotheses for `dev_corpus`.
        preset_name: Selects the size of the network and its training schedule.
        update_count: The number of updates, or None for that of the preset.
        seed: Determines all random draws.

    Returns:
        The model with its subword tokenizer and validation log.
    """
    decoded_folds = [fold for fold in folds if fold]
    sentence_indices = np.concatenate([fold.sentence_indices for fold in decoded_folds])
    training_pairs = bitext.select_sentences(sentence_indices)
    model_config, training_config = compute_guided_configs(
        preset_name, len(training_pairs.target.word_ids)
    )
    if update_count:
        training_config = replace(training_config, update_count=update_count)
    subword_tokenizer = SubwordTokenizer.train(bitext, model_config.vocabulary_size)
    model_config = replace(model_config, vocabulary_size=len(subword_tokenizer))

    validation_pairs = _select_validation_pairs(dev_corpus)
    validation_batch = SourceBatch(validation_pairs.source, nbest_size=SMT_NBEST_SIZE)
    validation_nbest = smt_translator.translate_batch(validation_batch)
    validation_hypotheses = WeightedHypotheses.from_nbest(validation_nbest)

    with lock_torch(*seed):
        network = GuidedTransformer(model_config, training_config.dropout).to(get_device())
        decoder = GuidedDecoder(network, subword_tokenizer, lexical_table, beam_size=1)
        smt_hypotheses = [fold.smt_hypotheses for fold in decoded_folds]
        lexical_translations = [fold.lexical_translations for fold in decoded_folds]
        encoded_pairs = decoder.encode_pairs(
            training_pairs,
            WeightedHypotheses.concatenate_batches(smt_hypotheses),
            WeightedHypotheses.concatenate_batches(lexical_translations),
        )
        # The more of the corpus is in the domain, the less those pairs need repeating.
        out_of_domain_fraction = 1 - domain_weights.mean()
        repetitions = _MAX_IN_DOMAIN_REPETITIONS * domain_weights[sentence_indices]
        expected_counts = 1 + repetitions * out_of_domain_fraction

        def sample_epoch(rng: np.random.Generator) -> Bitext:
            """Repeat each pair by its expected count, rounded up or down at random."""
            counts = (expected_counts + rng.random(len(encoded_pairs))).astype(int)
            return encoded_pairs.select_sentences(np.repeat(encoded_pairs.sentence_indices, counts))

        def compute_validation_bleu(
            trained_network: GuidedTransformer, smt_bias_scale: float = _VALIDATION_SMT_BIAS_SCALE
        ) -> float:
            trained_network.smt_bias_scale.fill_(smt_bias_scale)
            nbest_lists = replace(decoder, network=trained_network).generate_hypotheses(
                validation_pairs.source, validation_hypotheses
            )
            trained_network.smt_bias_scale.zero_()
            output = TokenizedCorpus.from_lines(nbest_list[0].line for nbest_list in nbest_lists)
            return compute_corpus_bleu(output, validation_pairs.target)

        validation_log = fit_network(
            NetworkTrainer(network, training_config),
            sample_epoch,
            decoder.encode_pairs(validation_pairs, validation_hypotheses),
            compute_validation_bleu,
            "guided",
            seed,
        )
        network.eval()
        best_scale = max(_SMT_BIAS_SCALES, key=partial(compute_validation_bleu, network))
        network.smt_bias_scale.fill_(best_scale)
    files = serialize_network(network, subword_tokenizer)
    return NeuralModel(files, model_config, validation_log=validation_log)


def _select_validation_pairs(dev_corpus: Bitext) -> Bitext:
    """Return an evenly spaced sample of the pairs whose source is short enough for the network."""
    short_indices = np.flatnonzero(dev_corpus.source.lengths <= MAX_CHUNK_TOKENS)
    stride = 1 + len(dev_corpus) // _MAX_VALIDATION_PAIRS
    return dev_corpus.select_sentences(short_indices[::stride])
