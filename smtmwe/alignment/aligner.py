"""Word alignment by two HMMs that are trained to agree (Liang, Taskar and Klein 2006).

Both directions learn from one table of counts: the product of their link posteriors.
A large corpus is trained on a sample, and then for two iterations on all of it, shard by shard.
"""

from dataclasses import dataclass, replace
from functools import reduce
from operator import add

import numpy as np

from smtmwe.alignment.expectation_maximization import (
    AlignerConfig,
    AlignmentModel,
    assign_jump_classes,
)
from smtmwe.alignment.expectation_step import ExpectedCounts
from smtmwe.alignment.symmetrization import grow_diag_final_and
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Int32Array, compute_offsets
from smtmwe.kernels.parallel import map_with_overlap, partition_segments
from smtmwe.text.case import stem_word
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.workflow.distributed_map import map_shards

MAX_ALIGNMENT_TOKENS = 1000
"""The length of the longest sentence that can be aligned. Time and memory grow with its square."""

_MAX_UNSHARDED_TOKEN_PAIRS = 1 << 27
"""The limit on pairs of a source and a target token in a corpus that is trained without shards."""
_TOKEN_PAIRS_PER_SHARD = 1 << 26
"""The number of such pairs in a shard. The initial sample has about two thirds as many."""


def align_bitext(bitext: Bitext, config: AlignerConfig | None = None) -> WordAlignment:
    """Align `bitext` in both directions, and return the links that grow-diag-final-and selects.

    `config` defaults to `AlignerConfig()`.
    """
    config = config or AlignerConfig()
    max_sentence_length = _validate_sentence_lengths(bitext)
    stemmed_bitext = Bitext(
        _stem_corpus(bitext.source, config.stem_length),
        _stem_corpus(bitext.target, config.stem_length),
    )
    jump_classes = LanguagePair(
        assign_jump_classes(stemmed_bitext.source, config.jump_class_count),
        assign_jump_classes(stemmed_bitext.target, config.jump_class_count),
    )
    token_pair_offsets = compute_offsets(bitext.source.lengths * bitext.target.lengths)
    shard_count = _count_shards(int(token_pair_offsets[-1]))

    sample_stride = 3 * shard_count // 2  # With one shard, the sample is the whole corpus.
    sample = stemmed_bitext.select_sentences(slice(None, None, sample_stride))
    model = AlignmentModel(sample, config, jump_classes, max_sentence_length)
    counts = model.train()
    if shard_count == 1:
        return _symmetrize_best_links(model)

    iteration = _ShardedEmIteration(
        stemmed_bitext=stemmed_bitext,
        config=config,
        jump_classes=jump_classes,
        max_sentence_length=max_sentence_length,
        shared_counts=model.to_sparse_counts(counts),
    )
    del model, counts  # Frees their memory for the shards.
    shards = partition_segments(token_pair_offsets, shard_count)
    shard_counts = map_shards(map_with_overlap, iteration.count_shard, shards, batch_size=1)
    iteration = replace(iteration, shared_counts=reduce(_add_counts, shard_counts))
    shard_alignments = map_shards(map_with_overlap, iteration.align_shard, shards, batch_size=1)
    return WordAlignment.concatenate_parts(list(shard_alignments))


@dataclass(frozen=True)
class _ShardedEmIteration:
    """One EM iteration on each shard. A shard is given by its first and its end sentence index."""

    stemmed_bitext: Bitext
    config: AlignerConfig
    jump_classes: LanguagePair[Int32Array]
    max_sentence_length: int
    shared_counts: ExpectedCounts
    """The sparse counts of the previous iteration, from which all shards start."""

    def count_shard(self, shard: tuple[int, int]) -> ExpectedCounts:
        """Return the sparse expected counts of `shard`."""
        model, counts = self._run_iteration(shard)
        return model.to_sparse_counts(counts)

    def align_shard(self, shard: tuple[int, int]) -> WordAlignment:
        """Return the symmetrized alignment of `shard`."""
        model, _ = self._run_iteration(shard)
        return _symmetrize_best_links(model)

    def _run_iteration(self, shard: tuple[int, int]) -> tuple[AlignmentModel, ExpectedCounts]:
        shard_bitext = self.stemmed_bitext.slice_sentences(*shard)
        model = AlignmentModel(
            shard_bitext, self.config, self.jump_classes, self.max_sentence_length
        )
        parameters = model.estimate_from_shared_counts(self.shared_counts)
        return model, model.run_expectation_step(parameters)


def _validate_sentence_lengths(bitext: Bitext) -> int:
    """Return the maximum sentence length, at least 1. Raise a UserError if it is too large."""
    lengths = np.maximum(bitext.source.lengths, bitext.target.lengths)
    max_length = int(lengths.max(initial=1))
    if max_length > MAX_ALIGNMENT_TOKENS:
        raise UserError(
            f"Line {lengths.argmax() + 1} has {max_length:,} tokens, and at most "
            f"{MAX_ALIGNMENT_TOKENS:,} can be aligned. Split it into sentences."
        )
    return max_length


def _stem_corpus(corpus: TokenizedCorpus, stem_length: int) -> TokenizedCorpus:
    return corpus.compact_vocabulary().map_words(lambda word: stem_word(word, stem_length))


def _count_shards(token_pair_count: int) -> int:
    if token_pair_count <= _MAX_UNSHARDED_TOKEN_PAIRS:
        return 1
    return 1 + token_pair_count // _TOKEN_PAIRS_PER_SHARD


def _symmetrize_best_links(model: AlignmentModel) -> WordAlignment:
    return grow_diag_final_and(
        model.bitext, model.best_source_positions, model.best_target_positions
    )


def _add_counts(first: ExpectedCounts, second: ExpectedCounts) -> ExpectedCounts:
    return ExpectedCounts(*map(add, first, second, strict=True))
