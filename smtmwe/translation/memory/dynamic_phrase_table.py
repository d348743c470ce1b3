"""A small phrase table of the sentence pairs that were added to a run after training."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from smtmwe.alignment.span_projection import compute_link_bounds
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.text.constraints import InputTranslationOption
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.polarity.model import PolarityModel
from smtmwe.translation.polarity.scopes import compute_intact_negation_mask

_MAX_SOURCE_TOKENS = 6
_MAX_TARGET_TOKENS = 2 * _MAX_SOURCE_TOKENS
_MAX_TARGETS_PER_SOURCE = 3

_HALF_LIFE_PAIR_COUNT = 300
"""The weight of a sentence pair is halved once this many newer pairs have been added."""
_MIN_PAIR_WEIGHT = 0.1
_SMOOTHING_WEIGHT = 0.5

_TABLE_SCORE_COUNT = 4
_PHRASE_LOG_PROB = -3.0
_WORD_LOG_PROB = -2.0
"""A phrase's log probability counts once for each score of the trained table, and is offset once
for the phrase and once for each source word, to match that table's scale."""
_WORD_BONUS = 0.05
"""Added to the model score for each source word."""
_UNSEEN_WORD_BONUS = 0.5
"""Added for each target word that the language model would penalize as unknown."""


@dataclass(frozen=True)
class DynamicPhraseTable:
    """The phrase pairs of the added sentence pairs. Newer pairs have higher weights."""

    target_weights_by_source: dict[str, Counter[str]]
    unseen_target_words: frozenset[str]
    """The target words that do not occur in the training corpus."""

    @classmethod
    def from_aligned_pairs(
        cls,
        bitext: Bitext,
        alignment: WordAlignment,
        training_target_words: Iterable[str],
        polarity_model: PolarityModel | None = None,
    ) -> DynamicPhraseTable:
        """Extract the phrase pairs of `bitext`, oldest pair first, that agree with `alignment`.

        `training_target_words` is the target vocabulary of the training corpus. With
        `polarity_model`, the phrase pairs that split a paraphrased negation are omitted.
        """
        bounds = compute_link_bounds(bitext, alignment)
        candidate_spans = bitext.source.enumerate_spans(_MAX_SOURCE_TOKENS)
        rows, target_spans = bounds.project_spans(
            candidate_spans, bitext.target, _MAX_TARGET_TOKENS
        )
        source_spans = candidate_spans.select_spans(rows)

        is_aligned = bounds.source_to_target.max_positions >= 0
        last_positions = source_spans.starts + source_spans.lengths - 1
        is_retained = is_aligned[last_positions]
        if polarity_model:
            is_retained &= compute_intact_negation_mask(
                polarity_model, bitext, source_spans, target_spans
            )
        source_spans = source_spans.select_spans(is_retained)
        target_spans = target_spans.select_spans(is_retained)

        pair_numbers = np.searchsorted(bitext.source.offsets, source_spans.starts, "right")
        newer_pair_counts = len(bitext) - pair_numbers
        weights = (0.5 ** (newer_pair_counts / _HALF_LIFE_PAIR_COUNT)).clip(_MIN_PAIR_WEIGHT)
        target_weights_by_source: dict[str, Counter[str]] = defaultdict(Counter)
        for source, target, weight in zip(
            source_spans.to_lines(), target_spans.to_lines(), weights.tolist(), strict=True
        ):
            target_weights_by_source[source][target] += weight
        unseen_words = frozenset(bitext.target.vocabulary).difference(training_target_words)
        return cls(dict(target_weights_by_source), unseen_words)

    def find_translation_options(
        self, sentence_index: int, tokens: list[str]
    ) -> Iterator[InputTranslationOption]:
        """Yield the best translations of each span of `tokens`, labelled with `sentence_index`."""
        for start in range(len(tokens)):
            for length in range(1, min(_MAX_SOURCE_TOKENS, len(tokens) - start) + 1):
                source = " ".join(tokens[start : start + length])
                target_weights = self.target_weights_by_source.get(source)
                if not target_weights:
                    continue
                total_weight = target_weights.total() + _SMOOTHING_WEIGHT
                for target, weight in target_weights.most_common(_MAX_TARGETS_PER_SOURCE):
                    table_log_prob = _TABLE_SCORE_COUNT * math.log(weight / total_weight)
                    unseen_word_count = len(self.unseen_target_words.intersection(target.split()))
                    yield InputTranslationOption(
                        sentence_index=sentence_index,
                        start=start,
                        end=start + length,
                        translation=target,
                        log_prob=table_log_prob + _PHRASE_LOG_PROB + _WORD_LOG_PROB * length,
                        is_exclusive=False,
                        bonus=_WORD_BONUS * length + _UNSEEN_WORD_BONUS * unseen_word_count,
                    )
