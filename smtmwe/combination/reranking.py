"""The reranker's features, and the tuning of their weights (Marie and Fujita 2018)."""

from typing import NamedTuple

import numpy as np

from smtmwe.combination.nbest import LexicalTranslationTable, WeightedHypotheses
from smtmwe.evaluation.bleu import BLEU_ORDER, compute_bleu, compute_bleu_statistics
from smtmwe.kernels.arrays import (
    Float32Array,
    Float64Array,
    Int32Array,
    Int64Array,
    assign_unique_ids,
    find_sorted_indices,
    get_segment_ids,
    sum_segments,
)
from smtmwe.kernels.hashing import hash_strings, mix_hash
from smtmwe.smt.tuning.mert import optimize_with_mert
from smtmwe.smt.tuning.nbest_pool import NbestPool
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_MERT_ROUND_COUNT = 6
_POSTERIOR_SCALE = 0.7
"""Multiplies the network's log probabilities before they are normalized over the candidates."""
_COVERAGE_SMOOTHING = 0.05
_INITIAL_WEIGHTS = (0.0, 0.35, 0.25, 0.2, 0.2)
"""For the first columns of `compute_reranking_features`. The other weights start at 0."""


class RerankingCandidates(NamedTuple):
    """The candidate translations of a batch of sentences. Each sentence has at least one."""

    hypotheses: TokenizedCorpus
    offsets: Int64Array
    """Sentence `s` has the candidates `offsets[s]:offsets[s + 1]`."""
    log_probs: Float64Array
    """The network's log probability of each candidate, or NaN if it has not been scored."""


def compute_reranking_features(
    candidates: RerankingCandidates,
    source: TokenizedCorpus,
    smt_hypotheses: WeightedHypotheses,
    lexical_table: LexicalTranslationTable,
    language_model_scores: Float32Array,
) -> Float64Array:
    """Compute the reranker's features. Stored weights depend on their order and scale.

    Args:
        candidates: The translations to rank, all scored by the network.
        source: The sentences that they translate.
        smt_hypotheses: One group for each of those sentences.
        lexical_table: The translations of the source words.
        language_model_scores: Log probabilities of shape (candidates, language models).

    Returns:
        An array of shape (candidates, 7 + language models). The first column is zero, because
        MERT does not tune the first weight.
    """
    neural_posteriors = _compute_neural_posteriors(candidates)
    return np.column_stack(
        [
            np.zeros(len(candidates.hypotheses)),
            candidates.log_probs,
            candidates.hypotheses.lengths,
            _compute_mbr_scores(
                candidates,
                smt_hypotheses.hypotheses,
                smt_hypotheses.offsets,
                smt_hypotheses.weights,
            ),
            _compute_mbr_scores(
                candidates, candidates.hypotheses, candidates.offsets, neural_posteriors
            ),
            _compute_source_coverage(candidates, source, lexical_table) / 2,
            language_model_scores / 4,
            10 * _lookup_smt_weights(candidates, smt_hypotheses),
        ]
    )


def tune_reranker(
    candidates: RerankingCandidates,
    features: Float64Array,
    reference: TokenizedCorpus,
    seed: tuple[int, ...],
) -> TuningResult:
    """Return the mean weights of several rounds of smoothed MERT, whose draws depend on `seed`.

    `features` has a row for each of `candidates`, and `reference` a line for each sentence. The
    result's curve has two BLEU scores: that of the initial weights, and that of the tuned ones.
    """
    statistics = compute_bleu_statistics(candidates.hypotheses, candidates.offsets, [reference])
    feature_columns = np.ascontiguousarray(features.T, np.float32)
    pool = NbestPool(candidates.offsets, np.arange(len(features)), feature_columns, statistics)
    rng = np.random.default_rng(seed)
    initial_weights = np.zeros(features.shape[1])
    initial_weights[: len(_INITIAL_WEIGHTS)] = _INITIAL_WEIGHTS
    weights = initial_weights
    weights_by_round = []
    for _ in range(_MERT_ROUND_COUNT):
        weights = optimize_with_mert(pool, weights, rng)
        weights_by_round.append(weights)
    mean_weights = np.mean(weights_by_round, axis=0)

    def compute_reranked_bleu(feature_weights: Float64Array) -> float:
        order = rank_candidates(candidates, features @ feature_weights)
        best_indices = order[candidates.offsets[:-1]]
        return float(compute_bleu(statistics[best_indices].sum(axis=0)))

    bleu_curve = [compute_reranked_bleu(initial_weights), compute_reranked_bleu(mean_weights)]
    return TuningResult(mean_weights, bleu_curve)


def rank_candidates(candidates: RerankingCandidates, scores: Float64Array) -> Int64Array:
    """Return the indices of `candidates`, sorted by sentence and then by descending `scores`."""
    return np.lexsort((-scores, get_segment_ids(candidates.offsets)))


def _compute_neural_posteriors(candidates: RerankingCandidates) -> Float32Array:
    """Return the softmax of the scaled log probabilities over each sentence's candidates."""
    sentence_indices = get_segment_ids(candidates.offsets)
    max_log_probs = np.maximum.reduceat(candidates.log_probs, candidates.offsets[:-1])
    odds = np.exp(_POSTERIOR_SCALE * (candidates.log_probs - max_log_probs[sentence_indices]))
    return (odds / np.bincount(sentence_indices, odds)[sentence_indices]).astype(np.float32)


def _hash_ngrams(hypotheses: TokenizedCorpus, offsets: Int64Array) -> tuple[Int64Array, Int64Array]:
    """Return for each n-gram its row in `hypotheses`, and a hash of its words and its sentence.

    Sentence `s` has the rows `offsets[s]:offsets[s + 1]`.
    """
    ngrams = hypotheses.enumerate_spans(BLEU_ORDER)
    rows = np.searchsorted(hypotheses.offsets, ngrams.starts, "right") - 1
    return rows, mix_hash(ngrams.compute_hashes(), get_segment_ids(offsets)[rows])


def _hash_hypotheses(hypotheses: TokenizedCorpus, offsets: Int64Array) -> Int64Array:
    """Return for each of `hypotheses` a hash of its words and its sentence, as `_hash_ngrams`."""
    return mix_hash(hypotheses.to_spans().compute_hashes(), get_segment_ids(offsets))


def _hash_tokens(corpus: TokenizedCorpus, candidate_indices: Int32Array) -> Int64Array:
    """Return for each token of `corpus` a hash of its word and its item of `candidate_indices`."""
    return mix_hash(hash_strings(corpus.vocabulary)[corpus.word_ids], candidate_indices)


def _compute_mbr_scores(
    candidates: RerankingCandidates,
    evidence: TokenizedCorpus,
    evidence_offsets: Int64Array,
    evidence_weights: Float32Array,
) -> Float64Array:
    """Return each candidate's n-gram count, clipped by the expected counts in `evidence`.

    Sentence `s` has the hypotheses `evidence_offsets[s]:evidence_offsets[s + 1]` of `evidence`,
    with the probabilities `evidence_weights`. Ranking by this score is minimum Bayes risk (MBR).
    """
    evidence_rows, evidence_keys = _hash_ngrams(evidence, evidence_offsets)
    evidence_ids, first_evidence_indices = assign_unique_ids(evidence_keys)
    # An n-gram that the evidence lacks gets the index -1, which selects the appended 0.
    expected_counts = np.append(np.bincount(evidence_ids, evidence_weights[evidence_rows]), 0)

    rows, keys = _hash_ngrams(candidates.hypotheses, candidates.offsets)
    ngram_ids, first_indices = assign_unique_ids(mix_hash(keys, rows))
    matching_ids = find_sorted_indices(evidence_keys[first_evidence_indices], keys[first_indices])
    clipped_counts = np.minimum(np.bincount(ngram_ids), expected_counts[matching_ids])
    return np.bincount(rows[first_indices], clipped_counts, len(candidates.hypotheses)) / BLEU_ORDER


def _lookup_smt_weights(
    candidates: RerankingCandidates, smt_hypotheses: WeightedHypotheses
) -> Float64Array:
    """Return each candidate's weight in `smt_hypotheses`, or 0 if it is not among them.

    Ranking by this feature alone selects the best SMT hypothesis.
    """
    smt_keys = _hash_hypotheses(smt_hypotheses.hypotheses, smt_hypotheses.offsets)
    _, first_indices = assign_unique_ids(smt_keys)
    candidate_keys = _hash_hypotheses(candidates.hypotheses, candidates.offsets)
    matching_ids = find_sorted_indices(smt_keys[first_indices], candidate_keys)
    return np.append(smt_hypotheses.weights[first_indices], 0)[matching_ids]


def _compute_source_coverage(
    candidates: RerankingCandidates, source: TokenizedCorpus, lexical_table: LexicalTranslationTable
) -> Float64Array:
    """Return how well each candidate covers the source words: a model of the reverse direction.

    It is the sum, over those words, of the log weight of their translations in the candidate.
    """
    repeated_source = source.select_sentences(get_segment_ids(candidates.offsets))
    translations = lexical_table.lookup_tokens(repeated_source)
    candidate_by_token = get_segment_ids(repeated_source.offsets)
    token_by_translation = get_segment_ids(translations.offsets)
    hypotheses = candidates.hypotheses
    candidate_keys = _hash_tokens(hypotheses, get_segment_ids(hypotheses.offsets))
    query_keys = _hash_tokens(translations.hypotheses, candidate_by_token[token_by_translation])
    matched_weights = translations.weights * np.isin(query_keys, candidate_keys)
    token_coverage = np.bincount(token_by_translation, matched_weights, len(candidate_by_token))
    return sum_segments(np.log(token_coverage + _COVERAGE_SMOOTHING), repeated_source.offsets)
