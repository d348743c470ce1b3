"""Translating with a phrase-based system and a network together.

The result retains the guarantees of the SMT hypotheses about terms, placeholders, numbers
and names.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from smtmwe.combination.candidate_filter import NeuralHypothesisFilter
from smtmwe.combination.nbest import (
    SMT_NBEST_SIZE,
    LexicalTranslationTable,
    NeuralHypothesis,
    WeightedHypotheses,
)
from smtmwe.combination.phrase_projection import (
    AlignedPhrase,
    get_hypothesis_phrases,
    project_phrases,
)
from smtmwe.combination.reranking import (
    RerankingCandidates,
    compute_reranking_features,
    rank_candidates,
    tune_reranker,
)
from smtmwe.kernels.arrays import Float64Array, Int64Array, compute_offsets, get_segment_ids
from smtmwe.neural.preprocessing.chunking import MAX_CHUNK_TOKENS
from smtmwe.smt.translator import PhraseBasedTranslator
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import NbestBatch, SourceBatch

_MAX_SMT_CANDIDATES = 6
"""The number of SMT hypotheses of a sentence that compete with the neural ones."""

type _PhraseSequence = list[AlignedPhrase]


class NeuralDecoder(Protocol):
    """The network of a combined system. `smt_hypotheses` has a group for each source sentence."""

    @property
    def is_pretrained(self) -> bool:
        """Whether it has learned from other text than the corpus, and so can translate names."""

    def generate_hypotheses(
        self, source: TokenizedCorpus, smt_hypotheses: WeightedHypotheses
    ) -> list[list[NeuralHypothesis]]:
        """Return the hypotheses of each sentence of `source`, best first."""

    def score_hypotheses(
        self,
        source: TokenizedCorpus,
        smt_hypotheses: WeightedHypotheses,
        sentence_indices: Int64Array,
        targets: TokenizedCorpus,
    ) -> Float64Array:
        """Return the log probability of each of `targets`, with shape (targets,).

        Target `i` translates sentence `sentence_indices[i]` of `source`.
        """


class _NeuralInput(NamedTuple):
    """The sentences of a batch that the network translates: those neither empty nor too long."""

    sentence_indices: Int64Array
    """Their indices in the batch."""
    source: TokenizedCorpus
    smt_hypotheses: WeightedHypotheses


@dataclass(frozen=True)
class CombinedTranslator:
    """A `Translator` that selects among the hypotheses of a phrase-based system and a network."""

    smt_translator: PhraseBasedTranslator
    neural_decoder: NeuralDecoder
    lexical_translations: LexicalTranslationTable
    reranker_weights: Float64Array | None = None
    """They rank the candidates of both engines. If None, the acceptable neural hypotheses retain
    their order, and SMT hypotheses are candidates only for a sentence that has none of those."""
    provides_alignment = True

    def translate_batch(self, source: SourceBatch) -> NbestBatch:
        """Return up to `source.nbest_size` unscored hypotheses for each sentence of `source`.

        The ranked candidates come first, and then the other SMT hypotheses. A sentence with more
        than `MAX_CHUNK_TOKENS` tokens has only SMT hypotheses.
        """
        smt_nbest = self._decode_with_smt(source)
        neural_input = _select_neural_input(source, smt_nbest)
        candidates = self._collect_candidates(
            source, neural_input, for_reranking=self.reranker_weights is not None
        )
        lines_by_sentence = self._rank_candidate_lines(candidates, neural_input)
        smt_hypotheses = smt_nbest.hypotheses
        smt_ranges = pairwise(smt_nbest.hypothesis_offsets.tolist())
        nbest_lists = []
        for sentence_index, (smt_start, smt_end) in enumerate(smt_ranges):
            lines = lines_by_sentence.get(sentence_index, [])[: source.nbest_size]
            best_smt_phrases = get_hypothesis_phrases(smt_nbest, smt_start)
            nbest_list = [project_phrases(line.split(), best_smt_phrases) for line in lines]
            if missing_count := source.nbest_size - len(lines):
                smt_lines = smt_hypotheses.slice_sentences(smt_start, smt_end).lines()
                unused_indices = [
                    index for index, line in enumerate(smt_lines, smt_start) if line not in lines
                ]
                for hypothesis_index in unused_indices[:missing_count]:
                    nbest_list.append(get_hypothesis_phrases(smt_nbest, hypothesis_index))
            nbest_lists.append(nbest_list)
        return _build_nbest_batch(nbest_lists)

    def tune_weights(self, dev_corpus: Bitext, seed: tuple[int, ...]) -> TuningResult:
        """Return reranker weights that are tuned on `dev_corpus`, with random draws from `seed`."""
        source = SourceBatch(dev_corpus.source)
        neural_input = _select_neural_input(source, self._decode_with_smt(source))
        candidates = self._collect_candidates(source, neural_input, for_reranking=True)
        features = self._compute_features(candidates, neural_input)
        reference = dev_corpus.target.select_sentences(neural_input.sentence_indices)
        return tune_reranker(candidates, features, reference, seed)

    def _decode_with_smt(self, source: SourceBatch) -> NbestBatch:
        nbest_size = max(source.nbest_size, SMT_NBEST_SIZE)
        return self.smt_translator.translate_batch(replace(source, nbest_size=nbest_size))

    def _collect_candidates(
        self, source: SourceBatch, neural_input: _NeuralInput, *, for_reranking: bool
    ) -> RerankingCandidates:
        """Return the acceptable neural hypotheses of each sentence, and then its best SMT ones.

        With `for_reranking`, the network scores those SMT hypotheses. Without, they are added
        only where no neural hypothesis is acceptable, and remain unscored.
        """
        terms_by_sentence = defaultdict(list)
        for term in source.term_constraints:
            terms_by_sentence[term.sentence_index].append(term)
        smt_hypotheses = neural_input.smt_hypotheses
        neural_nbest_lists = []
        if len(neural_input.source):
            neural_nbest_lists = self.neural_decoder.generate_hypotheses(
                neural_input.source, smt_hypotheses
            )

        sentence_candidates = []
        for sentence_index, source_tokens, neural_hypotheses, (smt_start, smt_end) in zip(
            neural_input.sentence_indices.tolist(),
            neural_input.source.to_token_lists(),
            neural_nbest_lists,
            pairwise(smt_hypotheses.offsets.tolist()),
            strict=True,
        ):
            smt_end = min(smt_start + _MAX_SMT_CANDIDATES, smt_end)
            smt_lines = smt_hypotheses.hypotheses.slice_sentences(smt_start, smt_end).lines()
            names = () if self.neural_decoder.is_pretrained else source.find_names(sentence_index)
            hypothesis_filter = NeuralHypothesisFilter(
                source_tokens=source_tokens,
                smt_line=smt_lines[0],
                term_constraints=terms_by_sentence[sentence_index],
                target_vocabulary=self.smt_translator.target_vocabulary,
                names=names,
            )
            log_probs_by_line = _filter_hypotheses(neural_hypotheses, hypothesis_filter)
            if for_reranking or not log_probs_by_line:
                for line in smt_lines:
                    log_probs_by_line.setdefault(line, np.nan)
            sentence_candidates.append(log_probs_by_line)

        candidates = _concatenate_candidates(sentence_candidates)
        if for_reranking:
            self._fill_missing_log_probs(candidates, neural_input)
        return candidates

    def _fill_missing_log_probs(
        self, candidates: RerankingCandidates, neural_input: _NeuralInput
    ) -> None:
        """Replace each NaN in `candidates.log_probs` by the network's score."""
        unscored_indices = np.flatnonzero(np.isnan(candidates.log_probs))
        if not len(unscored_indices):
            return
        sentence_indices = get_segment_ids(candidates.offsets)[unscored_indices].astype(np.int64)
        targets = candidates.hypotheses.select_sentences(unscored_indices)
        candidates.log_probs[unscored_indices] = self.neural_decoder.score_hypotheses(
            neural_input.source, neural_input.smt_hypotheses, sentence_indices, targets
        )

    def _rank_candidate_lines(
        self, candidates: RerankingCandidates, neural_input: _NeuralInput
    ) -> dict[int, list[str]]:
        """Return the lines of `candidates`, best first, by their sentence's index in the batch."""
        order = np.arange(len(candidates.hypotheses))
        if self.reranker_weights is not None and len(neural_input.source):
            scores = self._compute_features(candidates, neural_input) @ self.reranker_weights
            order = rank_candidates(candidates, scores)
        lines = candidates.hypotheses.select_sentences(order).lines()
        sentence_indices = neural_input.sentence_indices.tolist()
        line_ranges = pairwise(candidates.offsets.tolist())
        return {
            sentence_index: lines[start:end]
            for sentence_index, (start, end) in zip(sentence_indices, line_ranges, strict=True)
        }

    def _compute_features(
        self, candidates: RerankingCandidates, neural_input: _NeuralInput
    ) -> Float64Array:
        return compute_reranking_features(
            candidates,
            neural_input.source,
            neural_input.smt_hypotheses,
            self.lexical_translations,
            self.smt_translator.compute_language_model_scores(candidates.hypotheses),
        )


def _select_neural_input(source: SourceBatch, smt_nbest: NbestBatch) -> _NeuralInput:
    lengths = source.text.lengths
    sentence_indices = np.flatnonzero((lengths > 0) & (lengths <= MAX_CHUNK_TOKENS))
    return _NeuralInput(
        sentence_indices=sentence_indices,
        source=source.text.select_sentences(sentence_indices),
        smt_hypotheses=WeightedHypotheses.from_nbest(smt_nbest).select_groups(sentence_indices),
    )


def _filter_hypotheses(
    hypotheses: Sequence[NeuralHypothesis], hypothesis_filter: NeuralHypothesisFilter
) -> dict[str, float]:
    """Return the log probability of each acceptable line of `hypotheses`.

    Different subword sequences can give the same line. It then has the log probability of the
    first of them, and the rank of the last.
    """
    reversed_log_probs = {
        hypothesis.line: hypothesis.log_prob
        for hypothesis in reversed(hypotheses)
        if hypothesis_filter.is_acceptable(hypothesis.line)
    }
    return dict(reversed(reversed_log_probs.items()))


def _concatenate_candidates(sentence_candidates: list[dict[str, float]]) -> RerankingCandidates:
    """Return the candidates of all sentences, given each one's log probabilities by line."""
    lines: list[str] = []
    log_probs: list[float] = []
    for log_probs_by_line in sentence_candidates:
        lines += log_probs_by_line.keys()
        log_probs += log_probs_by_line.values()
    return RerankingCandidates(
        hypotheses=TokenizedCorpus.from_lines(lines),
        offsets=compute_offsets(np.array(list(map(len, sentence_candidates)))),
        log_probs=np.array(log_probs, np.float64),
    )


def _build_nbest_batch(nbest_lists: list[list[_PhraseSequence]]) -> NbestBatch:
    hypotheses = [hypothesis for nbest_list in nbest_lists for hypothesis in nbest_list]
    phrases_with_spans = [
        [(phrase.tokens, phrase.start, phrase.end) for phrase in hypothesis]
        for hypothesis in hypotheses
    ]
    return replace(
        NbestBatch.from_phrases(phrases_with_spans, origin=None),
        hypothesis_offsets=compute_offsets(np.array(list(map(len, nbest_lists)))),
        phrase_origins=[phrase.origin for hypothesis in hypotheses for phrase in hypothesis],
    )
