"""The decoder's entry point: decodes a batch of sentences on several threads."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import Float64Array, Int64Array, RecordArray, compute_offsets
from smtmwe.kernels.decorators import kernel
from smtmwe.kernels.parallel import get_thread_count, map_in_parallel, partition_segments
from smtmwe.smt.decoder.features import UNKNOWN_WORD_FEATURE
from smtmwe.smt.decoder.heap import MAX_HEAP_ITEMS
from smtmwe.smt.decoder.hypotheses import MAX_DISTORTION_LIMIT, SearchInput
from smtmwe.smt.decoder.model import DecoderModel
from smtmwe.smt.decoder.nbest import (
    DERIVATION_STEP_DTYPE,
    NbestBuffer,
    NbestWorkspace,
    extract_nbest_paths,
)
from smtmwe.smt.decoder.option_pruning import prune_options
from smtmwe.smt.decoder.reordering_zones import ReorderingZones
from smtmwe.smt.decoder.search import search_best_hypothesis
from smtmwe.smt.decoder.search_workspace import SearchWorkspace
from smtmwe.smt.decoder.translation_options import TranslationOptionCollection
from smtmwe.text.constraints import TokenSpan
from smtmwe.text.tokenized_corpus import TokenizedCorpus

_SHARDS_PER_THREAD = 8
_UNLIMITED_BEAM_WIDTH = 1e7


@dataclass(frozen=True)
class SearchConfig:
    """The decoder's pruning limits, and the size of its n-best lists."""

    pop_limit: int = field(default=1000, metadata={"stored_as": "pops"})
    """The maximum number of hypotheses that are created for each stack."""
    distortion_limit: int = 6
    """In source words. A negative value means MAX_DISTORTION_LIMIT."""
    beam_threshold: float = 1e-5
    """Prunes a candidate whose probability is at most this fraction of the best. 0 disables it."""
    nbest_size: int = field(default=1, metadata={"stored_as": "nbest"})
    nbest_factor: int = 20
    """The paths to examine for each distinct translation. With 1, strings may repeat."""
    relative_beam_width: float = field(default=0.0, metadata={"stored_as": "margin"})
    """A narrower beam for 1-best search, as a multiple of the weights' L1 norm. 0 disables it."""

    def __post_init__(self) -> None:
        if self.distortion_limit > MAX_DISTORTION_LIMIT:
            raise UserError(
                f"The distortion limit is {self.distortion_limit}; "
                f"it can be at most {MAX_DISTORTION_LIMIT}."
            )
        sizes = {
            "pop limit": self.pop_limit,
            "n-best size": self.nbest_size,
            "n-best factor": self.nbest_factor,
        }
        for name, size in sizes.items():
            if size < 1:
                raise UserError(f"The {name} is {size}; it must be at least 1.")
        if not 0 <= self.beam_threshold < 1:
            raise UserError(
                f"The beam threshold is {self.beam_threshold}; it must be at least 0 and below 1."
            )

    @classmethod
    def create_with_adaptive_beam(cls, pop_limit: int, distortion_limit: int) -> SearchConfig:
        """Return a config with `pop_limit`, `distortion_limit` and a relative beam.

        The beam ends a stack early when few candidates are close to the best. It widens with
        `pop_limit`.
        """
        relative_beam_width = 1.2 * (pop_limit / 400) ** 0.25
        return cls(pop_limit, distortion_limit, relative_beam_width=relative_beam_width)

    def compute_beam_width(self, weights: Float64Array) -> float:
        """Return how far below the best of its stack a candidate may score under `weights`."""
        beam_width = _UNLIMITED_BEAM_WIDTH
        if self.beam_threshold:
            beam_width = -math.log(self.beam_threshold)
        weight_norm = float(np.delete(abs(weights), UNKNOWN_WORD_FEATURE).sum())
        adaptive_width = self.relative_beam_width * weight_norm
        if adaptive_width and self.nbest_size == 1:
            return min(beam_width, adaptive_width)
        return beam_width


@dataclass(frozen=True)
class DecoderOutput:
    """N-best lists, best first. Sentence `s` has the translations `offsets[s]:offsets[s + 1]`."""

    offsets: Int64Array
    text: TokenizedCorpus
    """The tokens of each translation."""
    features: Float64Array
    """Unweighted, of shape (translation, feature)."""
    scores: Float64Array
    derivation_steps: RecordArray
    """A DERIVATION_STEP_DTYPE record for each phrase, in target order."""
    derivation_offsets: Int64Array
    """Translation `t` has the steps `derivation_offsets[t]:derivation_offsets[t + 1]`."""

    def best(self) -> TokenizedCorpus:
        """Return the best translation of each sentence."""
        return self.text.select_sentences(self.offsets[:-1])


def decode_batch(
    model: DecoderModel,
    options: TranslationOptionCollection,
    weights: Float64Array,
    search_config: SearchConfig,
    reordering_zones: Sequence[TokenSpan] = (),
) -> DecoderOutput:
    """Return an n-best list for each sentence of `options.source`.

    Args:
        model: The model that `options` were collected from.
        options: The result of `collect_translation_options`.
        weights: In the order of `model.feature_layout`.
        search_config: The pruning limits and the n-best size.
        reordering_zones: The source spans whose translations must be contiguous.
    """
    search_input = _build_search_input(model, options, weights, search_config, reordering_zones)
    shard_count = _SHARDS_PER_THREAD * get_thread_count()
    sentence_ranges = partition_segments(options.source.offsets, shard_count) or [(0, 0)]
    shards = map_in_parallel(
        partial(_decode_shard, search_input, options, search_config), sentence_ranges
    )
    translation_counts = np.concatenate([shard.translation_counts for shard in shards])
    features = np.concatenate([shard.features for shard in shards])
    steps = np.concatenate([shard.derivation_steps for shard in shards])
    step_counts = np.concatenate([np.diff(shard.derivation_offsets) for shard in shards])
    derivation_offsets = compute_offsets(step_counts)
    option_sequences = TokenizedCorpus([], steps["option"], derivation_offsets)
    return DecoderOutput(
        offsets=compute_offsets(translation_counts),
        text=option_sequences.expand_words(options.targets),
        features=features,
        scores=(features * weights).sum(axis=1),
        derivation_steps=steps,
        derivation_offsets=derivation_offsets,
    )


def _build_search_input(
    model: DecoderModel,
    options: TranslationOptionCollection,
    weights: Float64Array,
    search_config: SearchConfig,
    reordering_zones: Sequence[TokenSpan],
) -> SearchInput:
    source = options.source
    span_counts = np.bincount(options.spans["start"], minlength=len(source.word_ids))
    distortion_limit = search_config.distortion_limit
    return SearchInput(
        lm_automaton=model.language_models.automaton,
        scored_options=prune_options(options, weights),
        lm_tokens=options.lm_tokens,
        option_features=options.features,
        reordering_scores=options.reordering_scores,
        weights=weights,
        spans=options.spans,
        span_offsets=compute_offsets(span_counts),
        sentence_offsets=source.offsets,
        reordering_zones=ReorderingZones.from_spans(
            source, reordering_zones, options.forced_term_continuation_mask
        ),
        pop_limit=search_config.pop_limit,
        distortion_limit=MAX_DISTORTION_LIMIT if distortion_limit < 0 else distortion_limit,
        beam_width=search_config.compute_beam_width(weights),
    )


def _decode_shard(
    search_input: SearchInput,
    options: TranslationOptionCollection,
    search_config: SearchConfig,
    sentence_range: tuple[int, int],
) -> NbestBuffer:
    """Decode a range of sentences, and return a buffer that is trimmed to their translations."""
    first_sentence, end_sentence = sentence_range
    search_workspace, nbest_workspace = _allocate_workspaces(
        search_input, options, search_config, first_sentence, end_sentence
    )
    sentence_lengths = options.source.lengths[first_sentence:end_sentence]
    max_translation_count = len(sentence_lengths) * search_config.nbest_size
    max_step_count = sentence_lengths.sum() * search_config.nbest_size
    output = NbestBuffer(
        translation_counts=np.empty(len(sentence_lengths), np.int32),
        features=np.zeros((max_translation_count, len(search_input.weights))),
        derivation_steps=np.empty(max_step_count, DERIVATION_STEP_DTYPE),
        derivation_offsets=np.zeros(max_translation_count + 1, np.int64),
    )
    translation_count = _decode_sentences(
        search_input, search_workspace, nbest_workspace, first_sentence, output
    )
    return output._replace(
        features=output.features[:translation_count],
        derivation_steps=output.derivation_steps[: output.derivation_offsets[translation_count]],
        derivation_offsets=output.derivation_offsets[: translation_count + 1],
    )


def _allocate_workspaces(
    search_input: SearchInput,
    options: TranslationOptionCollection,
    search_config: SearchConfig,
    first_sentence: int,
    end_sentence: int,
) -> tuple[SearchWorkspace, NbestWorkspace]:
    """Return buffers that suffice for any of the sentences `first_sentence:end_sentence`."""
    pop_limit = search_config.pop_limit
    nbest_size = search_config.nbest_size
    max_sentence_length = int(options.source.lengths[first_sentence:end_sentence].max(initial=0))
    first_token = search_input.sentence_offsets[first_sentence]
    end_token = search_input.sentence_offsets[end_sentence]
    spans_per_start = np.diff(search_input.span_offsets[first_token : end_token + 1])
    max_start_count = min(search_input.distortion_limit + 1, max_sentence_length)
    max_cubes_per_group = int(spans_per_start.max(initial=0)) * max_start_count
    max_candidate_count = pop_limit * (max_cubes_per_group + 1)
    max_path_count = nbest_size * search_config.nbest_factor if nbest_size > 1 else 1
    max_heap_size = max(max_candidate_count, max_path_count * (max_sentence_length + 1))
    if max_heap_size >= MAX_HEAP_ITEMS:
        raise UserError(
            f"The search needs a queue of {max_heap_size:,} entries; the limit is "
            f"{MAX_HEAP_ITEMS - 1:,}. Lower the pop limit ({pop_limit:,}) or the n-best size "
            f"({nbest_size:,})."
        )
    search_workspace = SearchWorkspace.allocate_buffers(
        max_sentence_length, pop_limit, search_input.distortion_limit, max_candidate_count
    )
    nbest_workspace = NbestWorkspace.allocate_buffers(
        max_sentence_length, nbest_size, max_path_count, options.targets.word_ids
    )
    return search_workspace, nbest_workspace


@kernel
def _decode_sentences(
    search_input: SearchInput,
    search_workspace: SearchWorkspace,
    nbest_workspace: NbestWorkspace,
    first_sentence: int,
    output: NbestBuffer,
) -> int:
    """Fill `output` for the sentences from `first_sentence`. Return the number of translations."""
    translation_count = 0
    for offset in range(len(output.translation_counts)):
        best_index = search_best_hypothesis(search_input, search_workspace, first_sentence + offset)
        new_translation_count = extract_nbest_paths(
            search_input,
            search_workspace.hypotheses,
            best_index,
            nbest_workspace,
            output,
            translation_count,
        )
        output.translation_counts[offset] = new_translation_count - translation_count
        translation_count = new_translation_count
    return translation_count
