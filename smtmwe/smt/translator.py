"""A phrase-based model as a `Translator`, which merges MWEs in its input and splits its output."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from smtmwe.evaluation.bleu import compute_corpus_bleu
from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Float32Array,
    Float64Array,
    Int32Array,
    compute_offsets,
    concatenate_ranges,
    get_segment_ids,
)
from smtmwe.mwe.retokenization import (
    MERGE_SEPARATOR,
    BilingualMerger,
    get_segment_spans,
    merge_segments,
    split_merged_tokens,
)
from smtmwe.smt.decoder.batch_decoding import DecoderOutput, SearchConfig, decode_batch
from smtmwe.smt.decoder.model import DecoderModel
from smtmwe.smt.decoder.option_penalties import penalize_rejected_options
from smtmwe.smt.decoder.translation_options import (
    COPIED_WORD_ORIGIN,
    INPUT_OPTION_ORIGIN,
    TranslationOptionCollection,
    collect_translation_options,
    compute_language_model_scores,
)
from smtmwe.smt.lm.model import SPECIAL_WORDS, NgramModel
from smtmwe.smt.tuning.tuning_loop import TuningResult, tune_with_mert, tune_with_mira
from smtmwe.storage.files import check_equal_line_counts
from smtmwe.system_spec import TuningOptimizer
from smtmwe.terms.inflection.lemma_table import LemmaPhraseTable
from smtmwe.text.constraints import TermConstraint, TokenSpan, compute_coverage_mask
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.types import (
    COPIED_PHRASE_ORIGIN,
    MEMORY_PHRASE_ORIGIN,
    NbestBatch,
    SourceBatch,
)

_TUNING_SEARCH_OVERRIDES = {"pop_limit": 100, "nbest_size": 100, "nbest_factor": 10}
_GLOSSARY_PHRASE_ORIGIN = "glossary"


@dataclass(frozen=True)
class SystemConfig:
    """The settings that a run directory stores with a system's models."""

    search_config: SearchConfig = field(metadata={"stored_as": "search"})
    table_names: tuple[str, ...]
    """The origin that is reported for the phrases of each decoding path."""
    table_combination: str = field(metadata={"stored_as": "arrangement"})
    """How the tables combine, as the name of a template in `moses_configs`."""


@dataclass(frozen=True)
class PhraseBasedSystem:
    """A phrase-based system without its feature weights."""

    model: DecoderModel
    merger: BilingualMerger | None
    """Set if the models were trained on text with MWEs merged into single tokens."""
    config: SystemConfig
    lemma_table: LemmaPhraseTable | None = None
    """Generates the phrases of the last decoding path."""

    def collect_options(self, merged_batch: SourceBatch) -> TranslationOptionCollection:
        """Return the translation options of `merged_batch`, a result of `merge_source_mwes`."""
        source = merged_batch.text
        generated_phrases = self.lemma_table.generate_phrases(source) if self.lemma_table else None
        return collect_translation_options(
            self.model,
            source,
            merged_batch.memory_options,
            merged_batch.term_constraints,
            generated_phrases,
        )

    def merge_source_mwes(self, source: SourceBatch) -> SourceBatch:
        """Return `source` with the tokenization of the model's tables.

        If MWEs are merged, the result has only the text, term constraints and reordering zones.
        """
        return _merge_batch(self.model, self.merger, source) if self.merger else source

    def convert_to_word_spans(
        self, merged_source: TokenizedCorpus, sentence_indices: Array, merged_spans: Array
    ) -> Int32Array:
        """Return `merged_spans`, of shape (spans, 2), counted in words instead of merged tokens.

        Span `i` is relative to the start of sentence `sentence_indices[i]` of `merged_source`.
        """
        word_counts = np.array(
            [token.count(MERGE_SEPARATOR) + 1 for token in merged_source.vocabulary], np.int64
        )
        word_offsets = compute_offsets(word_counts[merged_source.word_ids])
        sentence_starts = merged_source.offsets[sentence_indices][:, None]
        word_spans = word_offsets[sentence_starts + merged_spans] - word_offsets[sentence_starts]
        return word_spans.astype(np.int32)

    def compute_dev_bleu(self, hypotheses: TokenizedCorpus, dev_corpus: Bitext) -> float:
        """Return the BLEU of the decoder's `hypotheses` for `dev_corpus`, computed on tokens."""
        check_equal_line_counts("The decoder's output", len(hypotheses), "dev", len(dev_corpus))
        return compute_corpus_bleu(self.split_merged_tokens(hypotheses), dev_corpus.target)

    def split_merged_tokens(self, corpus: TokenizedCorpus) -> TokenizedCorpus:
        """Return the decoder's output `corpus` with each merged MWE split into its words."""
        return split_merged_tokens(corpus) if self.merger else corpus

    def tune_weights(
        self, dev_corpus: Bitext, seed: tuple[int, ...], optimizer: TuningOptimizer
    ) -> TuningResult:
        """Return the weights that `optimizer` tunes on `dev_corpus`, with draws from `seed`."""
        options = self.collect_options(self.merge_source_mwes(SourceBatch(dev_corpus.source)))
        search_config = replace(self.config.search_config, **_TUNING_SEARCH_OVERRIDES)

        def decode_dev(weights: Float64Array) -> DecoderOutput:
            output = decode_batch(self.model, options, weights, search_config)
            return replace(output, text=self.split_merged_tokens(output.text))

        run_tuning = tune_with_mira if optimizer is TuningOptimizer.MIRA else tune_with_mert
        initial_weights = self.model.feature_layout.create_default_weights()
        return run_tuning(decode_dev, dev_corpus.target, initial_weights, seed)


@dataclass(frozen=True)
class PhraseBasedTranslator:
    """A phrase-based system with tuned weights, which the embedded decoder runs."""

    system: PhraseBasedSystem
    weights: Float64Array
    provides_alignment = True

    @cached_property
    def target_vocabulary(self) -> frozenset[str]:
        """The words of its main language model, without the special ones."""
        language_model = self.system.model.language_models.models[0]
        if not isinstance(language_model, NgramModel):
            return frozenset()
        return frozenset(language_model.vocabulary[len(SPECIAL_WORDS) :])

    def compute_language_model_scores(self, sentences: TokenizedCorpus) -> Float32Array:
        """Return the log probabilities of the target `sentences`: (sentences, language models)."""
        return compute_language_model_scores(self.system.model.language_models, sentences)

    def translate_batch(self, source: SourceBatch) -> NbestBatch:
        """Return up to `source.nbest_size` hypotheses for each sentence of `source`."""
        system = self.system
        merged_batch = system.merge_source_mwes(source)
        options = system.collect_options(merged_batch)
        if source.phrase_rejectors:
            penalize_rejected_options(
                options, source.phrase_rejectors, merged_batch.term_constraints
            )
        search_config = replace(system.config.search_config, nbest_size=source.nbest_size)
        output = decode_batch(
            system.model, options, self.weights, search_config, merged_batch.reordering_zones
        )
        # These arrays have one row for each phrase of each hypothesis.
        steps = output.derivation_steps
        option_indices = steps["option"]
        merged_spans = np.column_stack([steps["start"], steps["end"]])
        sentence_indices = get_segment_ids(output.derivation_offsets[output.offsets])

        origins = self._get_origin_names(options.origins[option_indices])
        if merged_batch.memory_options:
            origins = _mark_memory_phrases(origins, sentence_indices, merged_spans, merged_batch)
        merged_phrases = options.targets.select_sentences(option_indices).compact_vocabulary()
        return NbestBatch(
            hypothesis_offsets=output.offsets,
            scores=output.scores,
            phrase_offsets=output.derivation_offsets,
            phrases=system.split_merged_tokens(merged_phrases),
            source_spans=system.convert_to_word_spans(
                merged_batch.text, sentence_indices, merged_spans
            ),
            phrase_origins=origins,
        )

    def _get_origin_names(self, origin_ids: Array) -> list[str]:
        names_by_id = {
            INPUT_OPTION_ORIGIN: _GLOSSARY_PHRASE_ORIGIN,
            COPIED_WORD_ORIGIN: COPIED_PHRASE_ORIGIN,
            **dict(enumerate(self.system.config.table_names)),
        }
        return [names_by_id[origin_id] for origin_id in origin_ids.tolist()]


def _mark_memory_phrases(
    origins: list[str], sentence_indices: Array, spans: Array, batch: SourceBatch
) -> list[str]:
    """Return `origins`, corrected for the phrases that came from `batch.memory_options`.

    The decoder reports one origin for all options that come with the input. Memory options never
    overlap terms, so a phrase's item of `sentence_indices` and of `spans` distinguishes them.
    """
    memory_spans = {
        (option.sentence_index, option.start, option.end) for option in batch.memory_options
    }
    marked_origins = []
    for origin, sentence_index, (start, end) in zip(
        origins, sentence_indices.tolist(), spans.tolist(), strict=True
    ):
        is_input_option = origin == _GLOSSARY_PHRASE_ORIGIN
        is_from_memory = is_input_option and (sentence_index, start, end) in memory_spans
        marked_origins.append(MEMORY_PHRASE_ORIGIN if is_from_memory else origin)
    return marked_origins


def _merge_batch(model: DecoderModel, merger: BilingualMerger, batch: SourceBatch) -> SourceBatch:
    """Return `batch` with its MWEs merged, and with spans that count the merged tokens."""
    source = batch.text
    is_segment_start = _mark_segment_starts(model, merger, batch)
    merged_offsets = compute_offsets(is_segment_start)

    def convert_span[S: (TokenSpan, TermConstraint)](span: S) -> S:
        offsets = merged_offsets[source.offsets[span.sentence_index] :]
        return span._replace(
            start=int(offsets[span.start] - offsets[0]), end=int(offsets[span.end] - offsets[0])
        )

    form_lines = [form.tokens for term in batch.term_constraints for form in term.target_forms]
    merged_form_lines = merger.target.merge_corpus(TokenizedCorpus.from_lines(form_lines)).lines()
    merged_by_line = dict(zip(form_lines, merged_form_lines, strict=True))
    merged_terms = []
    for term in batch.term_constraints:
        forms = [form._replace(tokens=merged_by_line[form.tokens]) for form in term.target_forms]
        merged_terms.append(convert_span(term)._replace(target_forms=forms))
    return SourceBatch(
        merge_segments(source, is_segment_start),
        term_constraints=merged_terms,
        reordering_zones=[convert_span(zone) for zone in batch.reordering_zones],
    )


def _mark_segment_starts(
    model: DecoderModel, merger: BilingualMerger, batch: SourceBatch
) -> BoolArray:
    """Return whether each source token of `batch` starts a merged token, with shape (tokens,).

    Nothing is merged in a term or a no-join span, or across the boundary of a reordering zone.
    An MWE that no table of `model` can translate also remains separate words.
    """
    source = batch.text
    is_protected = compute_coverage_mask(source, [*batch.term_constraints, *batch.no_join_spans])
    is_segment_start = merger.source.mark_segment_starts(source, is_protected)
    for zone in batch.reordering_zones:
        boundaries = source.offsets[zone.sentence_index] + np.array([zone.start, zone.end])
        is_segment_start[boundaries[boundaries < len(is_segment_start)]] = True

    merged_source = merge_segments(source, is_segment_start)
    word_keys = TokenizedCorpus.from_lines(merged_source.vocabulary).to_spans().compute_hashes()
    is_in_any_table = np.zeros(len(word_keys), np.bool_)
    for decoding_path in model.decoding_paths:
        _, row_counts = decoding_path.table.find_row_ranges(word_keys)
        is_in_any_table |= row_counts > 0
    segments = get_segment_spans(source, is_segment_start)
    unknown_segments = segments.select_spans(~is_in_any_table[merged_source.word_ids])
    is_segment_start[concatenate_ranges(unknown_segments.starts, unknown_segments.lengths)] = True
    return is_segment_start
