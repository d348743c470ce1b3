"""Trains phrase and reordering tables from an aligned corpus, as Moses' `train-model.perl` does.

Occurrences are partitioned into shards by the hash of their source phrase, so each shard becomes
a contiguous range of the sorted table. Only the counts of target phrases are needed across shards.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import Array, Float64Array, Int64Array, find_run_offsets
from smtmwe.kernels.parallel import get_thread_count, stream_in_parallel
from smtmwe.smt.phrases.chunks import TableColumns, build_table_from_columns
from smtmwe.smt.phrases.occurrences import SOURCE_SIDE, TARGET_SIDE, PhrasePairExtractor
from smtmwe.smt.phrases.pruning import compact_phrase_storage, needs_significance_pruning
from smtmwe.smt.phrases.scoring import PhraseScoringConfig, RepeatedTargetCounts, score_shard
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.workflow.distributed_map import map_shards
from smtmwe.workflow.spill_buffer import SpillBuffer, concatenate_columns, partition_by_key

_CHUNK_TOKEN_COUNT = 1 << 16
_SHARD_TOKEN_COUNT = 1 << 16
_MAX_SHARD_BITS = 7
"""Limits the number of shards, because each shard on disk is an open file."""
_MAX_TARGET_SHARD_BITS = 4
_MAX_IN_MEMORY_TOKENS = 1 << 21
"""In source tokens, counted once for each alignment."""
_TASK_CHUNKS_PER_THREAD = 8
"""The size of an extraction task on a cluster. A smaller task is not worth its transfer."""
_MIN_TASK_SHARDS = 4
"""The same for a scoring task."""


class _ExtractionChunk(NamedTuple):
    """The sentences `first_sentence:end_sentence`, under one alignment."""

    alignment_index: int
    first_sentence: int
    end_sentence: int


def train_phrase_table(
    bitext: Bitext,
    alignment: WordAlignment,
    enable_verbatim_filter: bool = False,
    enable_pruning: bool = False,
) -> PhraseTable:
    """Extract and score the phrase pairs of a corpus.

    Args:
        bitext: The training corpus.
        alignment: Its word alignment.
        enable_verbatim_filter: Omit the pairs that would drop or add a verbatim token. They
            still count towards the other pairs' probabilities.
        enable_pruning: Limit the targets of each source phrase, and quantize the scores. For a
            large corpus, also prune by significance.

    Returns:
        A table with reordering scores. Its scores are the logarithms of p(source | target),
        lex(source | target), p(target | source) and lex(target | source).
    """
    table, _columns = train_table_with_counts(
        bitext,
        [alignment],
        enable_verbatim_filter=enable_verbatim_filter,
        enable_pruning=enable_pruning,
    )
    if enable_pruning and needs_significance_pruning(bitext):
        return compact_phrase_storage(table)
    return table


def train_table_with_counts(
    bitext: Bitext,
    alignments: Sequence[WordAlignment],
    *,
    enable_verbatim_filter: bool,
    enable_pruning: bool,
    sentence_weights: Float64Array | None = None,
) -> tuple[PhraseTable, TableColumns]:
    """Count the pairs of `bitext` over all `alignments`, and return the table and its columns.

    `enable_verbatim_filter` and `enable_pruning` are as in `train_phrase_table`. With
    `sentence_weights`, the columns include the counts that `score_shard` lists.
    """
    token_count = len(alignments) * len(bitext.source.word_ids)
    on_disk = token_count > _MAX_IN_MEMORY_TOKENS
    config = PhraseScoringConfig(
        is_verbatim_filter_enabled=enable_verbatim_filter,
        is_pruning_enabled=enable_pruning,
        is_significance_test_enabled=enable_pruning and needs_significance_pruning(bitext),
        sentence_count=len(bitext),
        alignment_count=len(alignments),
        sentence_weights=sentence_weights,
    )
    shards, repeated_targets = _extract_into_shards(
        bitext, alignments, on_disk, skip_singleton_sources=config.is_significance_test_enabled
    )
    scored_shards = map_shards(
        stream_in_parallel,
        partial(score_shard, repeated_targets, config),
        map(SpillBuffer.to_array, shards),
        max(get_thread_count(), _MIN_TASK_SHARDS),
    )
    columns = concatenate_columns(_shift_reordering_indices(scored_shards), on_disk)
    table = build_table_from_columns(
        bitext.source, bitext.target, columns["reordering_log_probs"], columns
    )
    return table, columns


def _shift_reordering_indices(scored_shards: Iterable[TableColumns]) -> Iterator[TableColumns]:
    """Yield each shard with reordering indices that refer to the concatenation of all shards."""
    reordering_offset = 0
    for columns in scored_shards:
        columns["reordering_indices"] += reordering_offset
        reordering_offset += len(columns["reordering_log_probs"])
        yield columns


def _extract_into_shards(
    bitext: Bitext, alignments: Sequence[WordAlignment], on_disk: bool, skip_singleton_sources: bool
) -> tuple[list[SpillBuffer], RepeatedTargetCounts]:
    """Return all occurrences partitioned by source key, and the counts of the target phrases."""
    token_count = len(alignments) * len(bitext.source.word_ids)
    required_bits = (token_count // _SHARD_TOKEN_COUNT).bit_length()
    shard_bits = min(max(required_bits, 1), _MAX_SHARD_BITS)
    target_shard_bits = min(shard_bits, _MAX_TARGET_SHARD_BITS)
    occurrence_shards = [SpillBuffer(on_disk) for _ in range(1 << shard_bits)]
    target_key_shards = [SpillBuffer(on_disk) for _ in range(1 << target_shard_bits)]

    extractor = PhrasePairExtractor(bitext, alignments, skip_singleton_sources)
    chunks = [
        _ExtractionChunk(alignment_index, first_sentence, end_sentence)
        for alignment_index in range(len(alignments))
        for first_sentence, end_sentence in bitext.source.partition_sentences(_CHUNK_TOKEN_COUNT)
    ]
    chunk_results = map_shards(
        stream_in_parallel,
        partial(_extract_chunk, extractor, shard_bits, target_shard_bits),
        chunks,
        get_thread_count() * _TASK_CHUNKS_PER_THREAD,
    )
    for occurrence_partitions, target_key_partitions in chunk_results:
        for shard, occurrences in zip(occurrence_shards, occurrence_partitions, strict=True):
            shard.append(occurrences)
        for shard, target_keys in zip(target_key_shards, target_key_partitions, strict=True):
            shard.append(target_keys)
    return occurrence_shards, _count_repeated_targets(target_key_shards)


def _extract_chunk(
    extractor: PhrasePairExtractor, shard_bits: int, target_shard_bits: int, chunk: _ExtractionChunk
) -> tuple[list[Array], list[Array]]:
    """Return the occurrences in `chunk` partitioned by source key, and their target keys."""
    occurrences = extractor.extract_occurrences(
        chunk.alignment_index, chunk.first_sentence, chunk.end_sentence
    )
    source_keys = occurrences["phrase_keys"][:, SOURCE_SIDE]
    target_keys = occurrences["phrase_keys"][:, TARGET_SIDE].copy()
    return (
        partition_by_key(occurrences, source_keys, shard_bits),
        partition_by_key(target_keys, target_keys, target_shard_bits),
    )


def _count_repeated_targets(target_key_shards: list[SpillBuffer]) -> RepeatedTargetCounts:
    shard_results = stream_in_parallel(_count_repeated_keys, target_key_shards)
    keys, counts = zip(*shard_results, strict=True)
    return RepeatedTargetCounts(np.concatenate(keys), np.concatenate([*counts, [1]]))


def _count_repeated_keys(shard: SpillBuffer) -> tuple[Int64Array, Int64Array]:
    """Return the sorted keys that occur more than once in `shard`, and their counts."""
    keys = np.sort(shard.to_array())
    offsets = find_run_offsets(keys)
    counts = np.diff(offsets)
    is_repeated = counts > 1
    return keys[offsets[:-1][is_repeated]], counts[is_repeated]
