"""The translator for networks that are trained from scratch.

It annotates terms, masks verbatim tokens, encodes subwords, searches, and unmasks the output.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch

from smtmwe.corpus.sources import RawCorpus
from smtmwe.mwe.retokenization import BilingualMerger, split_merged_tokens
from smtmwe.neural.config import ModelConfig
from smtmwe.neural.decoding.beam_search import compute_max_output_length, search_best_ids
from smtmwe.neural.decoding.ctranslate2_backend import (
    MAX_SEQUENCE_SUBWORDS,
    CTranslate2Model,
    write_ctranslate2_model,
)
from smtmwe.neural.device import get_device, lock_torch
from smtmwe.neural.networks.base import Seq2SeqNetwork
from smtmwe.neural.networks.lstm import AttentionalLstm, EncoderDecoderLstm
from smtmwe.neural.networks.transformer import Transformer
from smtmwe.neural.preprocessing.batches import PaddedBatch, batch_by_length
from smtmwe.neural.preprocessing.chunking import split_long_sentence
from smtmwe.neural.preprocessing.subwords import SubwordTokenizer
from smtmwe.neural.preprocessing.term_annotation import (
    PLACEHOLDER_TOKENS,
    SPECIAL_TOKENS,
    annotate_term,
    annotate_training_pairs,
    is_verbatim_token,
)
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.storage.archive import FileAttachment
from smtmwe.text.constraints import TermConstraint, contains_any_form, select_non_overlapping_terms
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.masking.placeholders import PlaceholderMap, SourceUnit, split_into_units
from smtmwe.translation.preprocessing import preprocess_corpus
from smtmwe.translation.types import NbestBatch, SourceBatch

_MAX_BATCH_TOKENS = 6000
"""The limit on a batch's source subwords times the beam size, when PyTorch searches."""
_SPECIAL_TOKEN_PATTERN = re.compile(f"({'|'.join(SPECIAL_TOKENS)})")


class _OutputPhrase(NamedTuple):
    """Space-separated output tokens, and the span of source tokens that they translate."""

    text: str
    source_start: int
    source_end: int


class _MaskedChunk(NamedTuple):
    """A part of a sentence that the network translates as one input."""

    sentence_index: int
    units: list[SourceUnit]
    placeholders: PlaceholderMap


def build_network(model_config: ModelConfig, dropout: float = 0.0) -> Seq2SeqNetwork:
    """Return a randomly initialized network for `model_config` with `dropout`, on the device."""
    network_classes = {"transformer": Transformer, "bilstm": AttentionalLstm}
    network_class = network_classes.get(model_config.architecture, EncoderDecoderLstm)
    return network_class(model_config, dropout).to(get_device())


def serialize_network(
    network: Seq2SeqNetwork, subword_tokenizer: SubwordTokenizer
) -> list[FileAttachment]:
    """Return the files of a `NeuralModel`: the weights of `network`, then `subword_tokenizer`."""
    weights = safetensors.torch.save(network.state_dict())
    return [
        FileAttachment.from_bytes("model.safetensors", weights),
        FileAttachment.from_bytes("subwords.model", subword_tokenizer.serialized_model),
    ]


@dataclass(frozen=True)
class SubwordTranslator:
    """Translates tokenized text with a network that was trained from scratch."""

    model_config: ModelConfig
    network: Seq2SeqNetwork
    subword_tokenizer: SubwordTokenizer
    merger: BilingualMerger | None
    """Merges MWEs into single tokens, if the network was trained on merged text."""
    beam_size: int
    has_final_weights: bool = False
    """Whether the weights no longer change, so that they can be converted to CTranslate2."""
    beam_rank: int = 0
    """How many of the best hypotheses of the beam to skip."""
    provides_alignment = False

    @classmethod
    def from_model(
        cls, model: NeuralModel, beam_size: int, dropout: float = 0.0
    ) -> SubwordTranslator:
        """Load the stored `model`, to search with `beam_size` hypotheses.

        A nonzero `dropout` loads it for further training, so its weights are not final.
        """
        assert model.model_config
        weights, subword_model = (file.data.tobytes() for file in model.files)
        with lock_torch():
            network = build_network(model.model_config, dropout).eval()
        network.load_state_dict(safetensors.torch.load(weights))
        return cls(
            model_config=model.model_config,
            network=network,
            subword_tokenizer=SubwordTokenizer(subword_model),
            merger=model.merger,
            beam_size=beam_size,
            has_final_weights=not dropout,
        )

    def to_stored_model(self, network: Seq2SeqNetwork) -> NeuralModel:
        """Return the stored form of this translator, with the weights of `network`."""
        files = serialize_network(network, self.subword_tokenizer)
        return NeuralModel(files, self.model_config, self.merger)

    def export_ctranslate2(self, output_directory: Path) -> bool:
        """Write a CTranslate2 model to `output_directory`, or return False for an LSTM."""
        if not isinstance(self.network, Transformer):
            return False
        write_ctranslate2_model(
            self.network, self.model_config, self.subword_tokenizer, output_directory
        )
        return True

    @cached_property
    def _ctranslate2_model(self) -> CTranslate2Model | None:
        if (
            self.has_final_weights
            and isinstance(self.network, Transformer)
            and get_device().type == "cpu"
        ):
            return CTranslate2Model(self.network, self.model_config, self.subword_tokenizer)
        return None

    def encode_pairs(self, pairs: Bitext, subword_dropout: float = 0.0, seed: int = 0) -> Bitext:
        """Return the tokenized `pairs` as subword ids, after merging MWEs if there is a merger.

        `subword_dropout` is the probability of skipping a BPE merge, as determined by `seed`.
        """
        if self.merger:
            pairs = self.merger.merge_bitext(pairs)
        source_ids = self.subword_tokenizer.encode(pairs.source, subword_dropout, seed)
        target_ids = self.subword_tokenizer.encode(pairs.target, subword_dropout, seed + 1)
        return Bitext(source_ids, target_ids)

    def encode_training_pairs(
        self, raw_corpus: RawCorpus, text_processors: TextProcessorPair
    ) -> Bitext:
        """Return `raw_corpus` as subword ids, preprocessed by `text_processors` and masked."""
        pairs = preprocess_corpus(text_processors, raw_corpus)
        masked_pairs = annotate_training_pairs(pairs, alignment=None, rng=np.random.default_rng(0))
        return self.encode_pairs(masked_pairs)

    def select_beam_rank(self, beam_rank: int) -> SubwordTranslator:
        """Return a copy that skips the `beam_rank` best hypotheses. It searches with PyTorch."""
        return replace(self, beam_rank=beam_rank, has_final_weights=False)

    def translate_batch(self, source: SourceBatch) -> NbestBatch:
        """Return one hypothesis for each sentence of `source`.

        Terms are annotated inline. A sentence whose output lacks terms is translated again with
        those terms masked, and if any is still missing, a third time with all its terms masked.
        A sentence whose output lacks a name is translated again with its names masked.
        """
        sentences = source.text.to_token_lists()
        terms = select_non_overlapping_terms(source.term_constraints)
        verbatim_tokens = {
            token
            for token in source.text.vocabulary
            if is_verbatim_token(token) or self.subword_tokenizer.is_unknown_word(token)
        }

        masked_names: dict[int, set[str]] = {}

        def translate_sentences(
            masked_terms_by_index: dict[int, list[TermConstraint]],
        ) -> dict[int, list[_OutputPhrase]]:
            units_by_index = {
                index: _build_source_units(
                    sentences[index],
                    terms[index],
                    verbatim_tokens,
                    masked_terms,
                    masked_names.get(index, set()),
                )
                for index, masked_terms in masked_terms_by_index.items()
            }
            return self._translate_units(units_by_index)

        outputs = translate_sentences({index: [] for index in range(len(sentences))})
        missing_terms = _find_missing_terms(terms, outputs)
        masked_names.update(_find_lost_names(source, outputs))
        retry_outputs = translate_sentences({index: [] for index in masked_names} | missing_terms)
        outputs.update(retry_outputs)
        missing_terms = _find_missing_terms(terms, retry_outputs)
        outputs.update(translate_sentences({index: terms[index] for index in missing_terms}))
        phrases = [outputs[index] for index in range(len(sentences))]
        return NbestBatch.from_phrases(phrases, origin="neural")

    def _translate_units(
        self, units_by_index: dict[int, list[SourceUnit]]
    ) -> dict[int, list[_OutputPhrase]]:
        """Return the unmasked translation of each sentence, by its index."""
        chunks = [
            _MaskedChunk(
                index, chunk_units, PlaceholderMap.from_units(chunk_units, PLACEHOLDER_TOKENS)
            )
            for index, units in units_by_index.items()
            for chunk_units in _split_into_chunks(units)
        ]
        source = TokenizedCorpus.from_lines(
            " ".join(map(chunk.placeholders.mask_unit, chunk.units)) for chunk in chunks
        )
        outputs: dict[int, list[_OutputPhrase]] = {index: [] for index in units_by_index}
        for chunk, line in zip(chunks, self._translate_corpus(source).lines(), strict=True):
            output_tokens = _SPECIAL_TOKEN_PATTERN.sub(r" \1 ", line).split()
            outputs[chunk.sentence_index] += _unmask_chunk(output_tokens, chunk)
        return outputs

    def _translate_corpus(self, source: TokenizedCorpus) -> TokenizedCorpus:
        if self.merger:
            source = self.merger.source.merge_corpus(source)
        output_ids = self._search_best_ids(self.subword_tokenizer.encode(source))
        return split_merged_tokens(self.subword_tokenizer.decode(output_ids))

    def _search_best_ids(self, source_ids: TokenizedCorpus) -> list[list[int]]:
        """Search with CTranslate2 where it can be used, and with PyTorch for the remainder."""
        output_ids: dict[int, list[int]] = {}
        pending_indices = np.arange(len(source_ids))
        if self._ctranslate2_model:
            is_within_limit = compute_max_output_length(source_ids.lengths) < MAX_SEQUENCE_SUBWORDS
            best_ids = self._ctranslate2_model.search_best_ids(
                source_ids.select_sentences(is_within_limit), self.beam_size
            )
            output_ids.update(zip(pending_indices[is_within_limit].tolist(), best_ids, strict=True))
            pending_indices = pending_indices[~is_within_limit]
        pending_lengths = source_ids.lengths[pending_indices]
        with lock_torch():
            for rows in batch_by_length(pending_lengths, _MAX_BATCH_TOKENS // self.beam_size):
                batch_indices = pending_indices[rows]
                batch = PaddedBatch.from_corpus(source_ids.select_sentences(batch_indices))
                best_ids = search_best_ids(self.network, batch, self.beam_size, self.beam_rank)
                output_ids.update(zip(batch_indices.tolist(), best_ids, strict=True))
        return [output_ids[index] for index in range(len(source_ids))]


def _find_missing_terms(
    terms: Mapping[int, list[TermConstraint]], outputs: dict[int, list[_OutputPhrase]]
) -> dict[int, list[TermConstraint]]:
    """Return the `terms` that `outputs` lack, by sentence index. Omit sentences that lack none."""
    missing_terms_by_index = {}
    for index, phrases in outputs.items():
        if not terms[index]:
            continue
        line = " ".join(phrase.text for phrase in phrases)
        missing_terms = [term for term in terms[index] if _is_term_missing(term, line)]
        if missing_terms:
            missing_terms_by_index[index] = missing_terms
    return missing_terms_by_index


def _find_lost_names(
    source: SourceBatch, outputs: dict[int, list[_OutputPhrase]]
) -> dict[int, set[str]]:
    """Return all names of each sentence of `source` whose item of `outputs` lacks one of them."""
    names_by_index = {}
    for index, phrases in outputs.items():
        names = source.find_names(index)
        line = " ".join(phrase.text for phrase in phrases)
        if not all(contains_any_form(line, [name.lower()]) for name in names):
            names_by_index[index] = names
    return names_by_index


def _is_term_missing(term: TermConstraint, output_line: str) -> bool:
    preferred_form = term.target_forms[0].tokens
    if not preferred_form:
        return False
    return not contains_any_form(output_line, term.accepted_forms or [preferred_form.lower()])


def _build_source_units(
    tokens: list[str],
    terms: list[TermConstraint],
    verbatim_tokens: set[str],
    masked_terms: Sequence[TermConstraint],
    masked_names: set[str],
) -> list[SourceUnit]:
    """Annotate each of `terms`, or mask it if it is in `masked_terms` or has a verbatim token.

    Outside terms, `verbatim_tokens` and `masked_names` are masked.
    """
    term_units = []
    for term in terms:
        term_tokens = tokens[term.start : term.end]
        form = term.target_forms[0].tokens
        is_masked = term in masked_terms or not verbatim_tokens.isdisjoint(term_tokens)
        text = annotate_term(term_tokens, form) if form and not is_masked else form
        term_units.append(SourceUnit(text, term.start, term.end, is_masked))
    masked_words = masked_names | verbatim_tokens.intersection(tokens)
    return split_into_units(tokens, masked_words, term_units)


def _split_into_chunks(units: list[SourceUnit]) -> Iterator[list[SourceUnit]]:
    """Yield runs of `units` within the limits on tokens and on the number of placeholders."""
    for span in split_long_sentence([unit.text for unit in units]):
        chunk: list[SourceUnit] = []
        masked_count = 0
        for unit in units[span]:
            if unit.is_masked and masked_count == len(PLACEHOLDER_TOKENS):
                yield chunk
                chunk = []
                masked_count = 0
            chunk.append(unit)
            masked_count += unit.is_masked
        yield chunk


def _unmask_chunk(output_tokens: list[str], chunk: _MaskedChunk) -> list[_OutputPhrase]:
    """Return `output_tokens` as phrases, with each placeholder once, as a separate phrase.

    A missing placeholder is inserted at the relative position that it has in the source.
    """
    units = chunk.units
    if all(unit.is_masked for unit in units):
        return [_OutputPhrase(unit.text, unit.start, unit.end) for unit in units]
    unused_placeholders = chunk.placeholders.index_by_symbol()
    phrases = []
    for token in output_tokens:
        if placeholder := unused_placeholders.pop(token, None):
            phrases.append(_OutputPhrase(placeholder.text, placeholder.start, placeholder.end))
        elif token not in SPECIAL_TOKENS and token not in CANONICAL_PLACEHOLDER_TOKENS:
            phrases.append(_OutputPhrase(token, units[0].start, units[-1].end))
    output_length = len(phrases)
    unit_starts = [unit.start for unit in units]
    for missing in reversed(chunk.placeholders.find_missing(output_tokens)):
        index = round(unit_starts.index(missing.start) * output_length / (len(units) - 1))
        phrases.insert(index, _OutputPhrase(missing.text, missing.start, missing.end))
    return _merge_adjacent_phrases(phrases)


def _merge_adjacent_phrases(phrases: list[_OutputPhrase]) -> list[_OutputPhrase]:
    """Concatenate consecutive `phrases` that have the same source span."""
    groups = groupby(phrases, key=attrgetter("source_start", "source_end"))
    return [
        _OutputPhrase(" ".join(phrase.text for phrase in group), start, end)
        for (start, end), group in groups
    ]
