"""Training of the inflection model on a word-aligned corpus."""

from functools import reduce

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    MISSING,
    Int32Array,
    Int64Array,
    find_run_offsets,
    get_segment_ids,
    pack_id_pairs,
)
from smtmwe.kernels.hashing import HASH_SEED, mix_hash
from smtmwe.terms.inflection.agreement import AgreementModel, is_target_head_last
from smtmwe.terms.inflection.context_features import hash_context_features
from smtmwe.terms.inflection.model import FormCandidates, InflectionModel, train_adagrad_epoch
from smtmwe.terms.inflection.paradigms import ParadigmTable, derive_suffix_rule, infer_base_forms
from smtmwe.text.case import stem_word, to_lowercase
from smtmwe.text.function_words import load_function_words
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_MAX_SOURCE_TOKENS = 4_000_000
_MAX_EXAMPLE_COUNT = 300_000
_WEIGHT_COUNT = 1 << 19
_SOURCE_STEM_LENGTH = 4
_MAX_FUNCTION_WORD_RANK = 60
"""Without a function word list, the short words among this many most frequent ones are used."""
_MAX_FUNCTION_WORD_LENGTH = 4
_DEDUPLICATION_OFFSETS = (-2, -1, 1)
"""The neighbours of a source token that must be equal for two examples to be duplicates."""


def train_inflection_model(
    bitext: Bitext, alignment: WordAlignment, language_pair: LanguagePair
) -> InflectionModel:
    """Return a model of the target language of `language_pair`, trained on `bitext`.

    An example is a link of `alignment` from a source content word to a target word that inflects.
    Of a large corpus, only the first sentences are used, and rare base forms are sampled first.
    """
    _, sentence_count = bitext.source.partition_sentences(_MAX_SOURCE_TOKENS)[0]
    bitext = bitext.slice_sentences(0, sentence_count)
    alignment = alignment.slice_sentences(0, sentence_count)
    source = _lowercase_corpus(bitext.source, language_pair.source)
    target = _lowercase_corpus(bitext.target, language_pair.target)
    source_function_words = _infer_function_words(source, language_pair.source)
    target_function_words = _infer_function_words(target, language_pair.target)
    source_determiners = _load_determiners(language_pair.source)

    source_content_mask = source.compute_vocabulary_mask(
        lambda word: word.isalpha() and word not in source_function_words
    )[source.word_ids]
    source_positions, target_positions = alignment.to_corpus_positions(bitext)
    is_content_link = source_content_mask[source_positions]
    source_positions = source_positions[is_content_link]
    target_word_ids = target.word_ids[target_positions[is_content_link]]

    source_stems = _find_aligned_stems(
        source, source_positions, target_word_ids, len(target.vocabulary)
    )
    base_forms = infer_base_forms(
        target.vocabulary, source_stems, target.count_words(), language_pair.target
    )
    paradigms = ParadigmTable.from_words(target.vocabulary, base_forms)
    ids_by_base_form = {form: form_id for form_id, form in enumerate(dict.fromkeys(base_forms))}
    base_form_ids = np.array([ids_by_base_form[form] for form in base_forms], np.int64)
    candidates = FormCandidates.from_base_forms(paradigms, list(ids_by_base_form))
    gold_rule_ids = _find_gold_rule_ids(paradigms, target.vocabulary, base_forms)
    gold_candidates = _find_gold_candidates(candidates, base_form_ids, gold_rule_ids)

    link_indices = np.flatnonzero(gold_candidates[target_word_ids] != MISSING)
    link_indices = link_indices[
        _deduplicate_examples(source, source_positions[link_indices], target_word_ids[link_indices])
    ]
    link_indices = link_indices[_sample_examples(base_form_ids[target_word_ids[link_indices]])]
    example_word_ids = target_word_ids[link_indices]
    contexts = hash_context_features(
        source, source_positions[link_indices], source_function_words, source_determiners
    )
    weights = np.zeros(_WEIGHT_COUNT, np.float32)
    train_adagrad_epoch(
        weights=weights,
        squared_gradients=np.ones(_WEIGHT_COUNT, np.float32),
        contexts=contexts,
        base_form_ids=base_form_ids[example_word_ids],
        gold_candidates=gold_candidates[example_word_ids],
        candidates=candidates,
        probabilities=np.zeros(candidates.rule_priors.shape[1], np.float32),
    )

    is_head_last = is_target_head_last(bitext, alignment, source_content_mask, language_pair)
    agreement = AgreementModel.from_corpus(target, base_forms, target_function_words, is_head_last)
    word_sets = source_function_words, target_function_words, source_determiners
    return InflectionModel(paradigms, agreement, weights, [sorted(words) for words in word_sets])


def _lowercase_corpus(corpus: TokenizedCorpus, language: str) -> TokenizedCorpus:
    return corpus.map_words(lambda word: to_lowercase(word, language)).compact_vocabulary()


def _infer_function_words(corpus: TokenizedCorpus, language: str) -> set[str]:
    """Return the function word list of `language`, or else frequent short words of `corpus`."""
    if function_words := load_function_words(get_base_language(language)):
        return set(function_words)
    frequent_word_ids = np.argsort(-corpus.count_words(), kind="stable")[:_MAX_FUNCTION_WORD_RANK]
    frequent_words = (corpus.vocabulary[word_id] for word_id in frequent_word_ids)
    return {word for word in frequent_words if len(word) <= _MAX_FUNCTION_WORD_LENGTH}


def _load_determiners(language: str) -> set[str]:
    word_classes = load_function_words(get_base_language(language))
    return {word for word, word_class in word_classes.items() if word_class == "DET"}


def _find_aligned_stems(
    source: TokenizedCorpus,
    source_positions: Int64Array,
    target_word_ids: Int32Array,
    target_vocabulary_size: int,
) -> list[str]:
    """Return for each target word the stem of its most often aligned source word, or "".

    `source_positions` and `target_word_ids` have one element for each link.
    """
    link_keys = pack_id_pairs(target_word_ids, source.word_ids[source_positions])
    unique_keys, counts = np.unique(link_keys, return_counts=True)
    stems = [""] * target_vocabulary_size
    # Counts ascend, so the most frequent source word is assigned last.
    for key in unique_keys[np.argsort(counts, kind="stable")].tolist():
        target_word_id, source_word_id = divmod(key, 2**32)
        stems[target_word_id] = stem_word(source.vocabulary[source_word_id], _SOURCE_STEM_LENGTH)
    return stems


def _find_gold_rule_ids(
    paradigms: ParadigmTable, words: list[str], base_forms: list[str]
) -> Int64Array:
    """Return for each word the id of the rule that derives it from its base form, or MISSING."""
    rule_ids: dict[str | None, int] = {rule: index for index, rule in enumerate(paradigms.rules)}
    rules = map(derive_suffix_rule, base_forms, words, strict=True)
    return np.array([rule_ids.get(rule, MISSING) for rule in rules])


def _find_gold_candidates(
    candidates: FormCandidates, base_form_ids: Int64Array, gold_rule_ids: Int64Array
) -> Int64Array:
    """Return for each word the column of `candidates` that has its gold rule, or MISSING."""
    has_gold_rule = candidates.rule_ids[base_form_ids] == gold_rule_ids[:, None]
    is_gold = has_gold_rule & (candidates.rule_priors[base_form_ids] > 0)
    return np.where(is_gold.any(1), is_gold.argmax(1), MISSING)


def _deduplicate_examples(
    source: TokenizedCorpus, source_positions: Int64Array, target_word_ids: Int32Array
) -> Int64Array:
    """Return the index of one example for each target word and local source context.

    A translation memory is repetitive, and its duplicates would dominate training.
    """
    neighbour_positions = source_positions + np.array(_DEDUPLICATION_OFFSETS)[:, None]
    neighbour_word_ids = source.word_ids.take(neighbour_positions, mode="clip")
    target_hashes = mix_hash(HASH_SEED, target_word_ids.astype(np.int64))
    example_hashes = reduce(mix_hash, neighbour_word_ids, target_hashes)
    _, first_indices = np.unique(example_hashes, return_index=True)
    return first_indices


def _sample_examples(base_form_ids: Int64Array) -> Int64Array:
    """Return at most `_MAX_EXAMPLE_COUNT` indices into `base_form_ids`, in random order.

    The examples are drawn round-robin by base form, so only the most frequent forms lose any.
    """
    rng = np.random.default_rng(0)
    indices = rng.permutation(len(base_form_ids))
    indices = indices[np.argsort(base_form_ids[indices], kind="stable")]
    group_offsets = find_run_offsets(base_form_ids[indices])
    ranks_in_group = np.arange(len(indices)) - group_offsets[get_segment_ids(group_offsets)]
    sampled_indices = indices[np.argsort(ranks_in_group, kind="stable")[:_MAX_EXAMPLE_COUNT]]
    return rng.permutation(sampled_indices)
