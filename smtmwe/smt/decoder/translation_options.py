"""Collects the translation options of a batch of sentences, with their feature values.

Nothing here depends on the weights, so tuning does it only once.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smtmwe.kernels.arrays import (
    BoolArray,
    Float32Array,
    Int32Array,
    Int64Array,
    RecordArray,
    compute_offsets,
    concatenate_ranges,
)
from smtmwe.kernels.decorators import kernel
from smtmwe.smt.decoder.features import (
    FIRST_LM_FEATURE,
    PHRASE_PENALTY_FEATURE,
    UNKNOWN_WORD_FEATURE,
    WORD_PENALTY_FEATURE,
    FeatureLayout,
)
from smtmwe.smt.decoder.model import CompiledLanguageModels, DecoderModel
from smtmwe.smt.decoder.option_groups import (
    OptionGroup,
    create_single_option_lists,
    create_synthetic_options,
    look_up_constrained_options,
    look_up_table_options,
)
from smtmwe.smt.lm.automaton import ROOT_STATE, NgramAutomaton, score_word
from smtmwe.smt.phrases.table import MIN_LOG_SCORE
from smtmwe.terms.inflection.lemma_table import SyntheticPhrases
from smtmwe.text.constraints import InputTranslationOption, TermConstraint, compute_coverage_mask
from smtmwe.text.tokenized_corpus import TokenizedCorpus

INPUT_OPTION_ORIGIN = -1
"""The origin of an `InputTranslationOption`. A table's options have the index of their path."""
COPIED_WORD_ORIGIN = -2
"""The origin of an option that copies an unknown word."""

SOURCE_SPAN_DTYPE = np.dtype([("start", "i4"), ("length", "i4"), ("option_list_index", "i4")])
_LM_TOKEN_DTYPE = np.dtype(
    [
        ("word_id", "i4"),  # In the automaton.
        ("isolated_state", "i4"),  # The state after this token, if the phrase has no context.
        ("remaining_log_prob", "f4"),  # Of the rest of the phrase, from that state.
    ]
)


@dataclass(frozen=True)
class TranslationOptionCollection:
    """All translation options for the spans of `source`, grouped into option lists."""

    source: TokenizedCorpus
    spans: RecordArray
    """SOURCE_SPAN_DTYPE records, sorted by start (a token index in the batch), then by length."""
    option_list_offsets: Int64Array
    """List `i` has the options `option_list_offsets[i]:option_list_offsets[i + 1]`."""
    option_list_limits: Int32Array
    """The table limit of each list. 0 means none."""
    targets: TokenizedCorpus
    """One sentence for each option."""
    origins: Int32Array
    features: Float32Array
    """Of shape (option, feature). LM scores ignore context; distortion and reordering are 0."""
    reordering_scores: Float32Array
    """Of shape (option, REORDERING_SCORE_COUNT)."""
    lm_tokens: RecordArray
    """_LM_TOKEN_DTYPE records of shape (language model, token of `targets`)."""
    forced_term_continuation_mask: BoolArray
    """For each source token: whether it is in the same forced term as the token before it."""


def collect_translation_options(
    model: DecoderModel,
    source: TokenizedCorpus,
    input_options: Sequence[InputTranslationOption] = (),
    terms: Sequence[TermConstraint] = (),
    synthetic_phrases: SyntheticPhrases | None = None,
) -> TranslationOptionCollection:
    """Return the options from the tables and from the input, and copies of unknown words.

    Args:
        model: Provides the tables and the language models.
        source: The sentences to translate.
        input_options: Translations that come with the input, like Moses' XML markup.
        terms: Glossary terms. Each adds input options for its forms, and may exclude, reward or
            penalise the table phrases that overlap it.
        synthetic_phrases: Options of the last path. Those that overlap a term are skipped.
    """
    term_options = [option for term in terms for option in term.to_translation_options()]
    input_options = [*input_options, *term_options]
    input_group = _create_input_options(model, source, input_options)
    is_exclusive = np.array([option.is_exclusive for option in input_options], np.bool_)
    forced_starts = input_group.span_starts[is_exclusive]
    forced_lengths = input_group.span_lengths[is_exclusive]
    is_forced = np.zeros(len(source.word_ids), np.bool_)
    is_forced[concatenate_ranges(forced_starts, forced_lengths)] = True
    is_constrained = is_forced | compute_coverage_mask(source, terms)

    groups = [input_group, *look_up_table_options(model, source, is_constrained)]
    if synthetic_phrases:
        groups.append(create_synthetic_options(model, synthetic_phrases, is_constrained))
    if terms:
        groups += look_up_constrained_options(model, source, terms)
    # Without terms, as for Moses' XML input, a word inside an exclusive span may be copied too.
    is_copyable = ~is_forced if terms else np.ones(len(source.word_ids), np.bool_)
    groups.append(_create_unknown_word_options(model, source, groups, is_copyable))

    options = _merge_option_groups(model, source, groups)
    continuation_tokens = concatenate_ranges(forced_starts + 1, forced_lengths - 1)
    options.forced_term_continuation_mask[continuation_tokens] = True
    return options


def collect_all_table_options(model: DecoderModel, path_index: int) -> TranslationOptionCollection:
    """Return every row of the table of the path `path_index` of `model` as an option.

    There is one list for each source phrase, but no source sentence and no span.
    """
    path = model.decoding_paths[path_index]
    _first_rows, row_counts = path.table.find_row_ranges(np.unique(path.table.source_keys))
    no_spans = np.empty(0, np.int32)
    group = OptionGroup(
        origin=path_index,
        span_starts=no_spans,
        span_lengths=no_spans,
        span_list_indices=no_spans,
        list_sizes=row_counts,
        table_limit=path.table_limit,
        table=path.table,
        rows=np.arange(len(path.table)),
    )
    return _merge_option_groups(model, TokenizedCorpus.from_lines([]), [group])


def _create_input_options(
    model: DecoderModel, source: TokenizedCorpus, input_options: Sequence[InputTranslationOption]
) -> OptionGroup:
    """Each option's log probability is divided equally among score columns of the first table."""
    starts = [source.offsets[option.sentence_index] + option.start for option in input_options]
    lengths = [option.end - option.start for option in input_options]
    spans = source.create_spans(np.array(starts), np.array(lengths))
    targets = TokenizedCorpus.from_lines(option.translation for option in input_options).to_spans()
    scores = np.zeros((len(input_options), model.feature_layout.table_score_counts[0]))
    for row, option in zip(scores, input_options, strict=True):
        probability_columns = row[: option.score_column_count]
        probability_columns[:] = option.log_prob / len(probability_columns)
    group = create_single_option_lists(model, INPUT_OPTION_ORIGIN, spans, targets, scores)
    return group._replace(bonuses=np.array([option.bonus for option in input_options]))


def _create_unknown_word_options(
    model: DecoderModel, source: TokenizedCorpus, groups: list[OptionGroup], is_copyable: BoolArray
) -> OptionGroup:
    """Return an option that copies each copyable token without a one-word option in `groups`."""
    is_unknown = is_copyable.copy()
    for group in groups:
        is_unknown[group.span_starts[group.span_lengths == 1]] = False
    words = source.create_spans(np.flatnonzero(is_unknown), np.ones(is_unknown.sum()))
    no_scores = np.zeros((len(words), 0))
    return create_single_option_lists(model, COPIED_WORD_ORIGIN, words, words, no_scores)


def _merge_option_groups(
    model: DecoderModel, source: TokenizedCorpus, groups: list[OptionGroup]
) -> TranslationOptionCollection:
    group_targets = [
        group.table.targets.select_spans(group.rows).to_corpus().compact_vocabulary()
        for group in groups
    ]
    targets = TokenizedCorpus.concatenate_parts(group_targets)
    features = _compute_option_features(model.feature_layout, groups, targets)
    lm_tokens = _score_targets_in_isolation(model.language_models, targets, features)
    table_limits = np.array([group.table_limit for group in groups], np.int32)
    origins = np.array([group.origin for group in groups], np.int32)
    reordering_scores = [group.table.get_reordering_scores(group.rows) for group in groups]
    return TranslationOptionCollection(
        source=source,
        spans=_merge_spans(groups),
        option_list_offsets=compute_offsets(np.concatenate([group.list_sizes for group in groups])),
        option_list_limits=np.repeat(table_limits, [len(group.list_sizes) for group in groups]),
        targets=targets,
        origins=np.repeat(origins, [len(group.rows) for group in groups]),
        features=features,
        reordering_scores=np.concatenate(reordering_scores),
        lm_tokens=lm_tokens,
        forced_term_continuation_mask=np.zeros(len(source.word_ids), np.bool_),
    )


def _merge_spans(groups: list[OptionGroup]) -> RecordArray:
    """Return the sorted spans of `groups`, with list indices that count across all groups."""
    list_offsets = compute_offsets(np.array([len(group.list_sizes) for group in groups]))
    spans = np.empty(sum(len(group.span_starts) for group in groups), SOURCE_SPAN_DTYPE)
    spans["start"] = np.concatenate([group.span_starts for group in groups])
    spans["length"] = np.concatenate([group.span_lengths for group in groups])
    spans["option_list_index"] = np.concatenate(
        [group.span_list_indices + list_offsets[index] for index, group in enumerate(groups)]
    )
    return spans[np.lexsort((spans["length"], spans["start"]))]


def _compute_option_features(
    layout: FeatureLayout, groups: list[OptionGroup], targets: TokenizedCorpus
) -> Float32Array:
    """Return the penalties and table scores of each option, of shape (option, feature)."""
    features = np.zeros((len(targets), layout.feature_count), np.float32)
    features[:, WORD_PENALTY_FEATURE] = -targets.lengths
    features[:, PHRASE_PENALTY_FEATURE] = 1
    first_option = 0
    for group in groups:
        group_features = features[first_option : first_option + len(group.rows)]
        first_option += len(group.rows)
        if group.origin == COPIED_WORD_ORIGIN:
            group_features[:, UNKNOWN_WORD_FEATURE] = MIN_LOG_SCORE
            continue
        # This feature's weight is always 1, so tuning does not scale the bonuses.
        group_features[:, UNKNOWN_WORD_FEATURE] = group.bonuses
        table_index = 0 if group.origin == INPUT_OPTION_ORIGIN else group.origin
        group_features[:, layout.get_table_columns(table_index)] = group.table.scores[group.rows]
    return features


def compute_language_model_scores(
    language_models: CompiledLanguageModels, corpus: TokenizedCorpus
) -> Float32Array:
    """Return the log probability of each sentence of `corpus` under each of `language_models`.

    The shape is (sentence, model). Sentences are scored without <s> and </s>.
    """
    features = np.zeros((len(corpus), FIRST_LM_FEATURE + len(language_models.models)), np.float32)
    _score_targets_in_isolation(language_models, corpus, features)
    return features[:, FIRST_LM_FEATURE:]


def _score_targets_in_isolation(
    language_models: CompiledLanguageModels, targets: TokenizedCorpus, features: Float32Array
) -> RecordArray:
    """Fill the language model columns of `features`, and return the `lm_tokens` of `targets`."""
    lm_tokens = np.empty((len(language_models.models), len(targets.word_ids)), _LM_TOKEN_DTYPE)
    lm_tokens["word_id"] = language_models.get_word_ids(targets.vocabulary)[targets.word_ids].T
    _fill_lm_scores(language_models.automaton, targets.offsets, lm_tokens, features)
    return lm_tokens


@kernel
def _fill_lm_scores(
    automaton: NgramAutomaton, offsets: Int64Array, lm_tokens: RecordArray, features: Float32Array
) -> None:
    for lm_index in range(len(lm_tokens)):
        for option_index in range(len(features)):
            tokens = lm_tokens[lm_index, offsets[option_index] : offsets[option_index + 1]]
            state = ROOT_STATE
            total_log_prob = 0.0
            for token in tokens:
                log_prob, state = score_word(automaton, state, token.word_id)
                total_log_prob += log_prob
                token.isolated_state = state
                token.remaining_log_prob = total_log_prob  # The prefix's, until the next loop.
            for token in tokens:
                token.remaining_log_prob = total_log_prob - token.remaining_log_prob
            features[option_index, FIRST_LM_FEATURE + lm_index] = total_log_prob
