"""The tuning loop: decode the dev set, merge the n-best lists, optimise, and repeat."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from smtmwe.kernels.arrays import Float64Array, get_segment_ids
from smtmwe.smt.decoder.batch_decoding import DecoderOutput
from smtmwe.smt.tuning.line_search import SIGNIFICANT_BLEU_DIFFERENCE
from smtmwe.smt.tuning.mert import normalize_weights, optimize_with_mert
from smtmwe.smt.tuning.mira import optimize_with_mira
from smtmwe.smt.tuning.nbest_pool import NbestPool
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_MIRA_ITERATION_COUNT = 6
_MERT_WARMUP_ITERATION_COUNT = 1
_MERT_ITERATION_COUNT = 4
_AVERAGED_ITERATION_COUNT = 2
_EXCLUDED_DEV_FRACTION = 0.02
"""Each run ignores a random sample of dev, so that runs show how sensitive the optimiser is."""

type _Optimizer = Callable[[NbestPool, Float64Array, np.random.Generator], Float64Array]


@dataclass(frozen=True)
class TuningResult:
    """The tuned feature weights, and dev BLEU during tuning."""

    weights: Float64Array
    dev_bleu_curve: list[float] = field(metadata={"stored_as": "curve"})
    """Tokenised BLEU at the start and after each iteration. The last is that of `weights`."""


def tune_with_mert(
    decode_dev: Callable[[Float64Array], DecoderOutput],
    references: TokenizedCorpus,
    initial_weights: Float64Array,
    seed: tuple[int, ...],
) -> TuningResult:
    """Tune with smoothed MERT, after a warm-up iteration of MIRA, which is more stable.

    Args:
        decode_dev: Returns the n-best lists of the dev set under the weights that it is given.
        references: The reference translation of each dev sentence.
        initial_weights: The weights of the first decoding.
        seed: Seeds the optimisers and the sample of dev.

    Returns:
        The normalised weights and the BLEU curve. Their dev BLEU is at least the initial one.
    """
    optimizers: list[_Optimizer] = [optimize_with_mira] * _MERT_WARMUP_ITERATION_COUNT
    optimizers += [optimize_with_mert] * _MERT_ITERATION_COUNT
    return _run_tuning_loop(decode_dev, references, initial_weights, seed, optimizers)


def tune_with_mira(
    decode_dev: Callable[[Float64Array], DecoderOutput],
    references: TokenizedCorpus,
    initial_weights: Float64Array,
    seed: tuple[int, ...],
) -> TuningResult:
    """Tune with batch MIRA only. The arguments and the result are as in `tune_with_mert`."""
    optimizers: list[_Optimizer] = [optimize_with_mira] * _MIRA_ITERATION_COUNT
    return _run_tuning_loop(decode_dev, references, initial_weights, seed, optimizers)


def _run_tuning_loop(
    decode_dev: Callable[[Float64Array], DecoderOutput],
    references: TokenizedCorpus,
    initial_weights: Float64Array,
    seed: tuple[int, ...],
    optimizers: list[_Optimizer],
) -> TuningResult:
    """Run one iteration with each of `optimizers`.

    The result is the mean of the last weights, which generalises better than the best of them.
    If its BLEU is below the initial one, or significantly below the best, the result is the best.
    """
    rng = np.random.default_rng(seed)
    excluded_count = int(_EXCLUDED_DEV_FRACTION * len(references))
    is_excluded = rng.permutation(len(references)) < excluded_count
    weight_history = [initial_weights]
    pool = NbestPool.from_decoder_output(decode_dev(initial_weights), references)
    bleu_curve = [pool.compute_one_best_bleu()]
    for iteration, optimize in enumerate(optimizers, 1):
        pool.bleu_statistics[is_excluded[get_segment_ids(pool.offsets)]] = 0
        weights = optimize(pool, weight_history[-1], rng)
        weight_history.append(weights)
        is_last_iteration = iteration == len(optimizers)
        if is_last_iteration:
            weights = np.mean(weight_history[-_AVERAGED_ITERATION_COUNT:], axis=0)
        iteration_pool = NbestPool.from_decoder_output(decode_dev(weights), references)
        bleu_curve.append(iteration_pool.compute_one_best_bleu())
        if not is_last_iteration:
            pool = pool.merge_with_pool(iteration_pool)

    best_iteration = int(np.argmax(bleu_curve))
    best_bleu = bleu_curve[best_iteration]
    if bleu_curve[-1] < max(bleu_curve[0], best_bleu - SIGNIFICANT_BLEU_DIFFERENCE):
        best_weights = weight_history[best_iteration]
        return TuningResult(normalize_weights(best_weights), [*bleu_curve, best_bleu])
    return TuningResult(normalize_weights(weights), bleu_curve)
