"""Generating and scoring translations with a guided Transformer."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import safetensors.torch

from smtmwe.combination.guided_transformer import GuidedSearchModel, GuidedTransformer
from smtmwe.combination.nbest import LexicalTranslationTable, NeuralHypothesis, WeightedHypotheses
from smtmwe.combination.ngram_features import NgramPosteriors
from smtmwe.kernels.arrays import (
    Array,
    Float64Array,
    Int32Array,
    Int64Array,
    compute_offsets,
    get_segment_ids,
)
from smtmwe.neural.decoding.beam_search import search_nbest
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.preprocessing.batches import PaddedBatch, batch_by_length
from smtmwe.neural.preprocessing.subwords import SubwordTokenizer
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.neural.training.trainer import compute_log_probs
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_MAX_SEARCH_BATCH_TOKENS = 4000
"""The limit on a batch's source subwords, multiplied by the beam size."""


@dataclass(frozen=True)
class _GuidedBitext(Bitext):
    """Sentence pairs as subword ids, with their SMT hypotheses and lexical translations."""

    smt_hypotheses: WeightedHypotheses
    lexical_translations: WeightedHypotheses
    sentence_indices: Int64Array
    """For each pair: its group in the two fields above, which a selection does not copy."""

    def select_sentences(self, sentence_indices: Array | slice) -> _GuidedBitext:
        """Return the pairs at `sentence_indices`."""
        bitext = super().select_sentences(sentence_indices)
        return replace(
            self,
            source=bitext.source,
            target=bitext.target,
            sentence_indices=self.sentence_indices[sentence_indices],
        )

    @property
    def extra_inputs(self) -> tuple[NgramPosteriors]:
        """The arguments of `GuidedTransformer.forward` that follow the source and the target."""
        ngram_posteriors = NgramPosteriors.from_hypotheses(
            self.smt_hypotheses.select_groups(self.sentence_indices),
            self.lexical_translations.select_groups(self.sentence_indices),
        )
        return (ngram_posteriors,)


@dataclass(frozen=True)
class GuidedDecoder:
    """A `NeuralDecoder` whose network reads the SMT hypotheses of preprocessed sentences."""

    network: GuidedTransformer
    subword_tokenizer: SubwordTokenizer
    lexical_translations: LexicalTranslationTable
    beam_size: int
    is_pretrained = False

    @classmethod
    def from_model(
        cls, model: NeuralModel, lexical_table: LexicalTranslationTable, beam_size: int
    ) -> GuidedDecoder:
        """Return a decoder for the stored `model` and `lexical_table`, with `beam_size`."""
        assert model.model_config
        serialized_weights, subword_model = (file.data.tobytes() for file in model.files)
        with lock_torch():
            network = GuidedTransformer(model.model_config, dropout=0).to(get_device()).eval()
        network.load_state_dict(safetensors.torch.load(serialized_weights))
        return cls(network, SubwordTokenizer(subword_model), lexical_table, beam_size)

    def generate_hypotheses(
        self, source: TokenizedCorpus, smt_hypotheses: WeightedHypotheses
    ) -> list[list[NeuralHypothesis]]:
        """Return up to `beam_size` hypotheses for each sentence of `source`, best first.

        `smt_hypotheses` has one group for each sentence.
        """
        encoded_pairs = self._encode_source(source, smt_hypotheses)
        nbest_lists: list[list[NeuralHypothesis]] = [[] for _ in range(len(encoded_pairs))]
        max_batch_tokens = _MAX_SEARCH_BATCH_TOKENS // self.beam_size
        with lock_torch():
            for sentence_indices in batch_by_length(encoded_pairs.source.lengths, max_batch_tokens):
                batch_lists = self._search_batch(encoded_pairs.select_sentences(sentence_indices))
                for sentence_index, nbest_list in zip(sentence_indices, batch_lists, strict=True):
                    nbest_lists[sentence_index] = nbest_list
        return nbest_lists

    def score_hypotheses(
        self,
        source: TokenizedCorpus,
        smt_hypotheses: WeightedHypotheses,
        sentence_indices: Int64Array,
        targets: TokenizedCorpus,
    ) -> Float64Array:
        """Return the log probability of each of `targets`, with shape (targets,).

        Target `i` translates sentence `sentence_indices[i]` of `source` and `smt_hypotheses`.
        """
        encoded_source = self._encode_source(source, smt_hypotheses)
        encoded_pairs = encoded_source.select_sentences(sentence_indices)
        with lock_torch():
            encoded_pairs = replace(encoded_pairs, target=self.subword_tokenizer.encode(targets))
            return compute_log_probs(self.network, encoded_pairs)

    def encode_pairs(
        self,
        bitext: Bitext,
        smt_hypotheses: WeightedHypotheses,
        lexical_translations: WeightedHypotheses | None = None,
    ) -> _GuidedBitext:
        """Return `bitext`, `smt_hypotheses` and `lexical_translations` as subword ids.

        The last two have one group for each pair. `lexical_translations` defaults to the entries
        of this decoder's table. A source position becomes that of its word's first subword.
        """
        source = bitext.source
        if lexical_translations is None:
            lexical_translations = self.lexical_translations.lookup_sentences(source)
        subword_offsets = compute_offsets(self._count_subwords(source))
        return _GuidedBitext(
            source=self.subword_tokenizer.encode(source),
            target=self.subword_tokenizer.encode(bitext.target),
            smt_hypotheses=self._encode_groups(
                smt_hypotheses, source, subword_offsets, append_eos=True
            ),
            lexical_translations=self._encode_groups(
                lexical_translations, source, subword_offsets, append_eos=False
            ),
            sentence_indices=np.arange(len(bitext)),
        )

    def _encode_source(
        self, source: TokenizedCorpus, smt_hypotheses: WeightedHypotheses
    ) -> _GuidedBitext:
        """Encode `source` as pairs whose target side is an unused copy of it."""
        return self.encode_pairs(Bitext(source, source), smt_hypotheses)

    def _search_batch(self, batch: _GuidedBitext) -> list[list[NeuralHypothesis]]:
        """Return the n-best list of each source sentence of `batch`."""
        search_model = GuidedSearchModel(self.network, *batch.extra_inputs)
        padded_source = PaddedBatch.from_corpus(batch.source)
        nbest_lists = [
            nbest_list[: self.beam_size]
            for nbest_list in search_nbest(search_model, padded_source, self.beam_size)
        ]
        finished = [hypothesis for nbest_list in nbest_lists for hypothesis in nbest_list]
        lines = self.subword_tokenizer.decode([hypothesis.ids for hypothesis in finished]).lines()
        hypotheses = [
            NeuralHypothesis(line, hypothesis.log_prob)
            for line, hypothesis in zip(lines, finished, strict=True)
        ]
        offsets = compute_offsets(np.array(list(map(len, nbest_lists))))
        return [hypotheses[start:end] for start, end in pairwise(offsets.tolist())]

    def _encode_groups(
        self,
        groups: WeightedHypotheses,
        source: TokenizedCorpus,
        subword_offsets: Int64Array,
        *,
        append_eos: bool,
    ) -> WeightedHypotheses:
        """Return `groups`, one for each sentence of `source`, with subwords in place of tokens.

        `subword_offsets` has the number of subwords before each token of `source`, with shape
        (tokens + 1,). An appended EOS gets the position of the source's EOS.
        """
        sentence_indices = get_segment_ids(groups.hypotheses.offsets[groups.offsets])
        sentence_starts = source.offsets[sentence_indices]
        token_positions = (
            subword_offsets[sentence_starts + groups.source_positions]
            - subword_offsets[sentence_starts]
        ).astype(np.int32)
        source_positions = np.repeat(token_positions, self._count_subwords(groups.hypotheses))
        if append_eos:
            hypotheses = self.subword_tokenizer.encode(groups.hypotheses)
            source_lengths = np.diff(subword_offsets[source.offsets])
            eos_positions = source_lengths[get_segment_ids(groups.offsets)]
            ends_without_eos = hypotheses.offsets[1:] - np.arange(len(hypotheses)) - 1
            source_positions = np.insert(source_positions, ends_without_eos, eos_positions)
        else:
            hypotheses = self.subword_tokenizer.encode_without_eos(groups.hypotheses)
        return replace(groups, hypotheses=hypotheses, source_positions=source_positions)

    def _count_subwords(self, corpus: TokenizedCorpus) -> Int32Array:
        """Return the number of subwords of each token of `corpus`, with shape (tokens,)."""
        vocabulary_size = len(corpus.vocabulary)
        single_words = TokenizedCorpus(
            corpus.vocabulary,
            np.arange(vocabulary_size, dtype=np.int32),
            np.arange(vocabulary_size + 1),
        )
        counts_by_word_id = self.subword_tokenizer.encode_without_eos(single_words).lengths
        return counts_by_word_id.astype(np.int32)[corpus.word_ids]
