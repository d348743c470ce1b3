"""Trains one phrase table from several alignments, with smoothing and additional features."""

from collections.abc import Sequence

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    MISSING,
    Array,
    Float32Array,
    Float64Array,
    Int64Array,
    assign_unique_ids,
    find_run_offsets,
    find_sorted_indices,
    get_segment_ids,
    quantize_values,
)
from smtmwe.kernels.parallel import stream_in_parallel
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.smt.phrases.chunks import (
    TableColumns,
    get_table_columns,
    iterate_row_chunks,
    rebuild_table,
    should_spill_to_disk,
)
from smtmwe.smt.phrases.extraction import train_table_with_counts
from smtmwe.smt.phrases.pruning import (
    compact_phrase_storage,
    needs_significance_pruning,
    select_retained_rows,
)
from smtmwe.smt.phrases.table import (
    DIRECT_PHRASE_COLUMN,
    INVERSE_PHRASE_COLUMN,
    STANDARD_SCORE_COUNT,
    PhraseTable,
    hash_phrase_pairs,
)
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.workflow.spill_buffer import SpillBuffer, concatenate_columns, partition_by_key

_KNESER_NEY_DISCOUNT = 0.7
_LOG_COUNT_DIVISOR = 3
_TARGET_SHARD_BITS = 6
_TARGET_COUNT_DTYPE = np.dtype([("target_key", "i8"), ("joint_count", "f8")])


class MweFeatureScorer:
    """Computes the features that mark multiword expressions in a phrase table."""

    def __init__(
        self, dictionary: MweDictionary, collocations: tuple[TokenizedCorpus, TokenizedCorpus]
    ) -> None:
        """Index the entries of `dictionary`, and the source and target `collocations`."""
        entries = dictionary.pairs
        entry_keys = hash_phrase_pairs(
            entries.source.to_spans().compute_hashes(), entries.target.to_spans().compute_hashes()
        )
        self._entry_keys, first_indices = np.unique(entry_keys, return_index=True)
        # The index MISSING selects the appended 0.
        self._entry_scores = np.append(dictionary.scores[first_indices], 0)
        source_collocations, target_collocations = collocations
        self._source_collocation_keys = np.unique(source_collocations.to_spans().compute_hashes())
        self._target_collocation_keys = np.unique(target_collocations.to_spans().compute_hashes())

    def compute_features(self, source_keys: Int64Array, target_keys: Int64Array) -> list[Array]:
        """Return three columns for the pairs with the hashes `source_keys` and `target_keys`.

        They are the dictionary score or 0, whether the source is a collocation, and whether the
        target is one.
        """
        pair_keys = hash_phrase_pairs(source_keys, target_keys)
        return [
            self._entry_scores[find_sorted_indices(self._entry_keys, pair_keys)],
            find_sorted_indices(self._source_collocation_keys, source_keys) != MISSING,
            find_sorted_indices(self._target_collocation_keys, target_keys) != MISSING,
        ]


def train_multi_alignment_table(
    bitext: Bitext,
    alignments: Sequence[WordAlignment],
    domain_weights: Float64Array,
    mwe_scorer: MweFeatureScorer | None,
    enable_pruning: bool = False,
) -> PhraseTable:
    """Extract and score the phrase pairs of several word alignments together.

    Pairs that would drop or add a verbatim token are counted, but omitted from the result.

    Args:
        bitext: The training corpus.
        alignments: Its word alignments. Counts are averaged over them.
        domain_weights: The probability that each sentence pair is in-domain.
        mwe_scorer: Adds its features, if given.
        enable_pruning: As in `train_phrase_table`.

    Returns:
        A table with Moses' four scores under Kneser-Ney smoothing, five count features, two
        domain features, and the features of `mwe_scorer`.
    """
    alignment_count = len(alignments)
    table, counts = train_table_with_counts(
        bitext,
        alignments,
        enable_verbatim_filter=False,
        enable_pruning=enable_pruning,
        sentence_weights=domain_weights,
    )
    distinct_target_keys, target_discounts = _sum_discounts_by_target(
        table, counts, alignment_count
    )
    total_discount = target_discounts.sum()

    def score_chunk(chunk: tuple[Int64Array, ...]) -> TableColumns:
        (rows,) = chunk
        source_keys = table.source_keys[rows]
        target_keys = counts["target_keys"][rows]
        target_ids, first_indices = assign_unique_ids(target_keys)
        target_indices = np.searchsorted(distinct_target_keys, target_keys[first_indices])
        continuation_probabilities = target_discounts[target_indices[target_ids]] / total_discount
        scores = _compute_smoothed_scores(
            standard_scores=table.scores[rows],
            source_keys=source_keys,
            joint_counts=counts["joint_counts"][rows] / alignment_count,
            in_domain_counts=counts["weighted_counts"][rows] / alignment_count,
            source_counts=counts["source_counts"][rows] / alignment_count,
            target_counts=counts["target_counts"][rows] / alignment_count,
            continuation_probabilities=continuation_probabilities,
        )
        if mwe_scorer:
            mwe_features = mwe_scorer.compute_features(source_keys, target_keys)
            scores = np.column_stack([scores, *mwe_features]).astype(np.float32)
        retained = np.flatnonzero(counts["preserves_verbatim_tokens"][rows])
        if enable_pruning:
            retained = retained[_select_best_targets(source_keys[retained], scores[retained])]
        columns = get_table_columns(table, rows[retained])
        scores = scores[retained]
        columns["scores"] = quantize_values(scores) if enable_pruning else scores
        return columns

    chunks = stream_in_parallel(score_chunk, iterate_row_chunks(table))
    table = rebuild_table(table, chunks, len(table))
    if enable_pruning and needs_significance_pruning(bitext):
        return compact_phrase_storage(table)
    return table


def _select_best_targets(source_keys: Int64Array, scores: Float32Array) -> Int64Array:
    """Return the rows that are within the limit of targets for their source phrase."""
    return select_retained_rows(
        source_ids=get_segment_ids(find_run_offsets(source_keys)),
        scores=scores,
        is_significant=True,
        is_single_word=np.zeros(len(source_keys), np.bool_),
    )


def _compute_discounts(joint_counts: Float64Array) -> Float64Array:
    return _KNESER_NEY_DISCOUNT * joint_counts.clip(max=1)


def _sum_discounts_by_target(
    table: PhraseTable, counts: TableColumns, alignment_count: int
) -> tuple[Int64Array, Float64Array]:
    """Return the sorted keys of the target phrases, and the sum of each one's pairs' discounts."""
    on_disk = should_spill_to_disk(len(table))
    shards = [SpillBuffer(on_disk) for _ in range(1 << _TARGET_SHARD_BITS)]
    for (rows,) in iterate_row_chunks(table):
        records = np.empty(len(rows), _TARGET_COUNT_DTYPE)
        records["target_key"] = counts["target_keys"][rows]
        records["joint_count"] = counts["joint_counts"][rows] / alignment_count
        partitions = partition_by_key(records, records["target_key"], _TARGET_SHARD_BITS)
        for shard, partition in zip(shards, partitions, strict=True):
            shard.append(partition)
    columns = concatenate_columns(stream_in_parallel(_sum_shard_discounts, shards), on_disk)
    return columns["target_keys"], columns["discounts"]


def _sum_shard_discounts(shard: SpillBuffer) -> dict[str, Array]:
    records = shard.to_array()
    target_ids, first_indices = assign_unique_ids(records["target_key"].copy())
    discounts = np.bincount(target_ids, _compute_discounts(records["joint_count"]))
    return {
        "discounts": discounts.astype(np.float64),
        "target_keys": records["target_key"][first_indices],
    }


def _compute_smoothed_scores(
    *,
    standard_scores: Float32Array,
    source_keys: Int64Array,
    joint_counts: Float64Array,
    in_domain_counts: Float64Array,
    source_counts: Float64Array,
    target_counts: Float64Array,
    continuation_probabilities: Float64Array,
) -> Float32Array:
    """Return scores of shape (pair, 11), smoothed as in Foster, Kuhn and Johnson (2006).

    Every argument has one row for each pair. `continuation_probabilities` is the fraction of all
    discounts that was taken from pairs with the same target phrase.
    """
    source_ids = get_segment_ids(find_run_offsets(source_keys))

    def sum_by_source(values: Float64Array) -> Array:
        return np.bincount(source_ids, values)[source_ids]

    discounts = _compute_discounts(joint_counts)
    smoothed_counts = (
        joint_counts - discounts + sum_by_source(discounts) * continuation_probabilities
    )
    direct_probabilities = smoothed_counts / source_counts
    additional_features = [
        joint_counts < 1,
        joint_counts <= 1,
        joint_counts <= 2,
        np.log(source_counts) / _LOG_COUNT_DIVISOR,
        np.log(target_counts) / _LOG_COUNT_DIVISOR,
        np.log((in_domain_counts + direct_probabilities) / (sum_by_source(in_domain_counts) + 1)),
        in_domain_counts.clip(max=1),
    ]
    column_count = STANDARD_SCORE_COUNT + len(additional_features)
    scores = np.empty((len(standard_scores), column_count), np.float32)
    scores[:, :STANDARD_SCORE_COUNT] = standard_scores
    scores[:, INVERSE_PHRASE_COLUMN] = np.log(smoothed_counts / target_counts)
    scores[:, DIRECT_PHRASE_COLUMN] = np.log(direct_probabilities)
    for column, values in enumerate(additional_features, STANDARD_SCORE_COUNT):
        scores[:, column] = values
    return scores
