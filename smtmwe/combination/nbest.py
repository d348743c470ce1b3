"""Weighted SMT hypotheses and lexical translations, for new sentences and for training pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.lexical_weights import LexicalWeightTable
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    Array,
    Float32Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    concatenate_ranges,
    count_ids,
    get_segment_ids,
)
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import NbestBatch, SourceBatch

SMT_NBEST_SIZE = 30
FOLD_COUNT = 4
_RANK_WEIGHT_EXPONENT = -0.7
_MAX_TRANSLATIONS_PER_WORD = 6
_MIN_TRANSLATION_PROBABILITY = 0.02
_BLOCKS_PER_FOLD = 15
"""Neighbouring sentences are similar, so they are held out together, in contiguous blocks."""
_MAX_HELD_OUT_SOURCE_TOKENS = 1_600_000
"""The limit for all folds together, because training would not read more."""
_HELD_OUT_POP_LIMIT = 50
_HELD_OUT_NBEST_FACTOR = 5
_MAX_BATCH_SENTENCES = 4000


class NeuralHypothesis(NamedTuple):
    """A translation that a network generated."""

    line: str
    """Preprocessed tokens, separated by spaces."""
    log_prob: float


@dataclass(frozen=True)
class WeightedHypotheses:
    """Weighted token sequences, in groups: one group for each source sentence or source word."""

    hypotheses: TokenizedCorpus = field(metadata={"stored_as": "rows"})
    weights: Float32Array
    """The weight of each hypothesis."""
    offsets: Int64Array
    """Group `g` has the hypotheses `offsets[g]:offsets[g + 1]`."""
    source_positions: Int32Array = field(metadata={"stored_as": "places"})
    """For each token of `hypotheses`: the position in the source sentence that it translates."""

    @classmethod
    def from_nbest(cls, nbest: NbestBatch) -> WeightedHypotheses:
        """Return the first `SMT_NBEST_SIZE` hypotheses of each sentence of `nbest` as a group.

        A group's weights sum to 1. They depend only on rank, because the scale of model scores
        differs between systems.
        """
        offsets = nbest.hypothesis_offsets
        sentence_indices = get_segment_ids(offsets)
        ranks = np.arange(len(sentence_indices)) - offsets[sentence_indices]
        rank_weights = (1.0 + ranks) ** _RANK_WEIGHT_EXPONENT * (ranks < SMT_NBEST_SIZE)
        weight_totals = np.bincount(sentence_indices, rank_weights)
        weights = (rank_weights / weight_totals[sentence_indices]).astype(np.float32)
        all_hypotheses = cls(nbest.hypotheses, weights, offsets, _estimate_source_positions(nbest))
        group_sizes = np.diff(offsets).clip(max=SMT_NBEST_SIZE)
        return all_hypotheses._select_ranges(offsets[:-1], group_sizes)

    @classmethod
    def concatenate_batches(cls, batches: Sequence[WeightedHypotheses]) -> WeightedHypotheses:
        """Return the groups of all `batches`, in order."""
        group_sizes = np.concatenate([np.diff(batch.offsets) for batch in batches])
        return cls(
            hypotheses=TokenizedCorpus.concatenate_parts([batch.hypotheses for batch in batches]),
            weights=np.concatenate([batch.weights for batch in batches]),
            offsets=compute_offsets(group_sizes),
            source_positions=np.concatenate([batch.source_positions for batch in batches]),
        )

    def select_groups(self, group_indices: Array) -> WeightedHypotheses:
        """Return the groups at `group_indices`, which may repeat."""
        starts = self.offsets[group_indices]
        return self._select_ranges(starts, self.offsets[group_indices + 1] - starts)

    def _select_ranges(self, starts: Int64Array, sizes: Int64Array) -> WeightedHypotheses:
        """Return one group for each range of hypotheses `starts[i]:starts[i] + sizes[i]`."""
        rows = concatenate_ranges(starts, sizes)
        token_spans = self.hypotheses.create_spans(
            self.hypotheses.offsets[rows], self.hypotheses.lengths[rows]
        )
        # The positions are parallel to the word ids, so the same spans select them.
        position_spans = replace(token_spans, word_ids=self.source_positions)
        return WeightedHypotheses(
            hypotheses=token_spans.to_corpus(),
            weights=self.weights[rows],
            offsets=compute_offsets(sizes),
            source_positions=position_spans.to_corpus().word_ids,
        )


def _estimate_source_positions(nbest: NbestBatch) -> Int32Array:
    """Return a position for each token of `nbest`, interpolated in its phrase's source span."""
    phrases = nbest.phrases
    phrase_indices = get_segment_ids(phrases.offsets)
    positions_in_phrase = np.arange(len(phrase_indices)) - phrases.offsets[phrase_indices]
    relative_positions = (positions_in_phrase + 0.5) / phrases.lengths[phrase_indices]
    span_starts, span_ends = nbest.source_spans.T
    span_lengths = (span_ends - span_starts)[phrase_indices]
    return (span_starts[phrase_indices] + relative_positions * span_lengths).astype(np.int32)


@dataclass(frozen=True)
class LexicalTranslationTable:
    """The most probable translations of each source word (Arthur et al. 2016)."""

    source_vocabulary: list[str] = field(metadata={"stored_as": "words"})
    translations: WeightedHypotheses = field(metadata={"stored_as": "targets"})
    """A group for each word of `source_vocabulary`, and then an empty one for unknown words."""

    @classmethod
    def from_alignment(cls, bitext: Bitext, alignment: WordAlignment) -> LexicalTranslationTable:
        """Return a table that is estimated from the links that `alignment` has in `bitext`."""
        joint_counts = LexicalWeightTable(bitext, alignment).joint_counts.tocoo()
        source_ids = joint_counts.row
        target_ids = joint_counts.col
        source_counts = np.bincount(source_ids, joint_counts.data)
        probabilities = joint_counts.data / (source_counts[source_ids] + 1)

        order = np.lexsort((target_ids, -probabilities, source_ids))
        sorted_source_ids = source_ids[order]
        ranks = np.arange(len(order)) - np.searchsorted(sorted_source_ids, sorted_source_ids)
        is_probable = probabilities[order] >= _MIN_TRANSLATION_PROBABILITY
        retained = order[(ranks < _MAX_TRANSLATIONS_PER_WORD) & is_probable]

        target_words = TokenizedCorpus(
            bitext.target.vocabulary,
            target_ids[retained].astype(np.int32),
            np.arange(len(retained) + 1),
        )
        group_sizes = count_ids(source_ids[retained], len(bitext.source.vocabulary) + 1)
        translations = WeightedHypotheses(
            hypotheses=target_words.compact_vocabulary(),
            weights=probabilities[retained].astype(np.float32),
            offsets=compute_offsets(group_sizes),
            source_positions=np.zeros(len(retained), np.int32),
        )
        return cls(bitext.source.vocabulary, translations)

    def lookup_tokens(self, source: TokenizedCorpus) -> WeightedHypotheses:
        """Return a group of translations for each token of `source`."""
        unknown_word_id = len(self.source_vocabulary)
        table_ids = [self._ids_by_word.get(word, unknown_word_id) for word in source.vocabulary]
        return self.translations.select_groups(np.array(table_ids, np.int64)[source.word_ids])

    def lookup_sentences(self, source: TokenizedCorpus) -> WeightedHypotheses:
        """Return a group for each sentence of `source`, with the translations of all its tokens."""
        token_translations = self.lookup_tokens(source)
        sentence_lengths = np.repeat(source.lengths, source.lengths)
        token_positions = (sentence_lengths - source.count_remaining_tokens()).astype(np.int32)
        return replace(
            token_translations,
            offsets=token_translations.offsets[source.offsets],
            source_positions=token_positions[get_segment_ids(token_translations.offsets)],
        )

    @cached_property
    def _ids_by_word(self) -> dict[str, int]:
        return {word: word_id for word_id, word in enumerate(self.source_vocabulary)}


@dataclass(frozen=True)
class HeldOutNbest:
    """The translations of some training pairs by a system that was trained without them."""

    sentence_indices: Int64Array
    """The pairs' indices in the training corpus. The other fields have a group for each."""
    smt_hypotheses: WeightedHypotheses
    lexical_translations: WeightedHypotheses


def decode_held_out_fold(
    smt_engine: EmbeddedEngine,
    bitext: Bitext,
    alignment: WordAlignment,
    baseline_tuning: TuningResult,
    fold_index: int,
) -> HeldOutNbest | None:
    """Build a baseline without one fold of a corpus, and translate that fold.

    Args:
        smt_engine: Builds the baseline.
        bitext: The training corpus.
        alignment: Its word alignment.
        baseline_tuning: Supplies the feature weights.
        fold_index: From 0 to `FOLD_COUNT - 1`.

    Returns:
        The fold's translations, or None if no pair of it is needed. A large corpus reaches
        `_MAX_HELD_OUT_SOURCE_TOKENS` with its first folds, and the last of those is sampled.
    """
    block_indices = np.arange(len(bitext)) * FOLD_COUNT * _BLOCKS_PER_FOLD // len(bitext)
    is_held_out = block_indices % FOLD_COUNT == fold_index
    needed_fold_count = FOLD_COUNT * _MAX_HELD_OUT_SOURCE_TOKENS / len(bitext.source.word_ids)
    sampled_fraction = min(needed_fold_count - fold_index, 1)
    is_sampled = np.random.default_rng(0).random(len(bitext)) < sampled_fraction
    sentence_indices = np.flatnonzero(is_held_out & is_sampled)
    if not len(sentence_indices):
        return None

    remaining_bitext = bitext.select_sentences(~is_held_out)
    remaining_alignment = alignment.select_sentences(np.flatnonzero(~is_held_out))
    search_config = replace(
        smt_engine.search_config, pop_limit=_HELD_OUT_POP_LIMIT, nbest_factor=_HELD_OUT_NBEST_FACTOR
    )
    translator = replace(smt_engine, search_config=search_config).build_baseline_translator(
        remaining_bitext, remaining_alignment, baseline_tuning.weights
    )
    hypothesis_batches = []
    batch_count = 1 + len(sentence_indices) // _MAX_BATCH_SENTENCES
    for batch_indices in np.array_split(sentence_indices, batch_count):
        source = bitext.source.select_sentences(batch_indices).compact_vocabulary()
        nbest = translator.translate_batch(SourceBatch(source, nbest_size=SMT_NBEST_SIZE))
        hypothesis_batches.append(WeightedHypotheses.from_nbest(nbest))

    lexical_table = LexicalTranslationTable.from_alignment(remaining_bitext, remaining_alignment)
    held_out_source = bitext.source.select_sentences(sentence_indices)
    return HeldOutNbest(
        sentence_indices=sentence_indices,
        smt_hypotheses=WeightedHypotheses.concatenate_batches(hypothesis_batches),
        lexical_translations=lexical_table.lookup_sentences(held_out_source),
    )
