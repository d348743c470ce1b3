"""Builds the lemma phrase table from aligned content words and from dictionary entries."""

import math
import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    BoolArray,
    Int64Array,
    assign_unique_ids,
    compute_offsets,
    count_ids,
    pack_id_pairs,
)
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.tagging.lemmatization import lemmatize_word
from smtmwe.terms.extraction.candidates import AnalyzedCorpus
from smtmwe.terms.inflection.lemma_table import LemmaPairScores, LemmaPhraseTable
from smtmwe.terms.inflection.model import InflectionModel
from smtmwe.terms.inflection.paradigms import derive_suffix_rule
from smtmwe.text.function_words import load_function_words
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_MAX_SOURCE_TOKENS = 8_000_000
_MAX_TARGETS_PER_SOURCE = 4
_MIN_FORWARD_PROBABILITY = 0.05
_MIN_BACKWARD_PROBABILITY = 0.01
_MIN_NULL_ALIGNMENT_PROBABILITY = 0.15
_NULL_ALIGNABLE_WORD_CLASSES = ("DET", "ADP", "OF")
"""The classes of function words that a suffix in the target can express. No numeral is in them."""
_NEGATING_WORDS = ("no", "neither", "without", "except", "against", "sin", "sen", "bez")
"""Words of those classes whose omission would change the meaning."""
_WORDS_ONLY_PATTERN = re.compile(r"(?:[^\W\d_]|[ -])+")
_USER_ENTRY_SCORES = LemmaPairScores(
    forward_log_prob=0.0, backward_log_prob=0.0, log_count=0.0, is_user_entry=1.0
)

type _LemmaPairCounts = dict[str, Any]
"""For each source lemma: a `Counter` of its target lemmas. The counts may be fractional."""


def build_lemma_phrase_table(
    bitext: Bitext,
    alignment: WordAlignment,
    dictionary: MweDictionary,
    is_user_dictionary: bool,
    inflection_model: InflectionModel,
    language_pair: LanguagePair,
) -> LemmaPhraseTable:
    """Return a table of the lemma pairs in a corpus and a dictionary.

    Args:
        bitext: The training corpus. Of a large one, only the first sentences are used.
        alignment: The word alignment of `bitext`, which gives the pairs of single words.
        dictionary: Further pairs, which may have several words.
        is_user_dictionary: Whether a user supplied `dictionary`. Its entries are then in base
            forms already, and replace the corpus' translations of the same source lemma.
        inflection_model: Provides the function words, and becomes part of the table.
        language_pair: The language codes of `bitext`.
    """
    _, sentence_count = bitext.source.partition_sentences(_MAX_SOURCE_TOKENS)[0]
    sample = bitext.slice_sentences(0, sentence_count)
    sample = Bitext(sample.source.compact_vocabulary(), sample.target.compact_vocabulary())
    sample_alignment = alignment.slice_sentences(0, sentence_count)
    source_positions, target_positions = sample_alignment.to_corpus_positions(sample)
    source = AnalyzedCorpus(sample.source, language_pair.source)
    source_content_mask = _mark_content_tokens(
        sample.source, inflection_model.source_function_words
    )
    target_content_mask = _mark_content_tokens(
        sample.target, inflection_model.target_function_words
    )

    has_content_source = source_content_mask[source_positions]
    is_content_link = has_content_source & target_content_mask[target_positions]
    target_lemmas = sample.target.map_words(
        lambda word: _lemmatize_target_word(word, language_pair.target)
    )
    corpus_counts = _count_aligned_lemmas(
        source, target_lemmas, source_positions[is_content_link], target_positions[is_content_link]
    )
    dictionary_counts = _count_dictionary_lemmas(
        dictionary, is_user_dictionary, inflection_model, language_pair
    )
    if is_user_dictionary:
        scores_by_source = _score_lemma_pairs(corpus_counts)
        for source_lemma, target_counts in dictionary_counts.items():
            scores_by_source[source_lemma] = dict.fromkeys(target_counts, _USER_ENTRY_SCORES)
    else:
        scores_by_source = _score_lemma_pairs(dictionary_counts | corpus_counts)
    scores_by_source = {lemma: scores for lemma, scores in scores_by_source.items() if scores}

    # A source token has a translation of its own if it is linked to a target token that does not
    # also translate a content word.
    translates_content_word = np.zeros(len(target_content_mask), np.bool_)
    translates_content_word[target_positions[has_content_source]] = True
    null_aligned_log_probs = _estimate_null_alignment_log_probs(
        corpus=source.lowercased_corpus,
        translated_positions=source_positions[~translates_content_word[target_positions]],
        words=_select_null_alignable_words(inflection_model, language_pair.source),
    )

    target_groups = scores_by_source.values()
    score_rows = [scores for group in target_groups for scores in group.values()]
    return LemmaPhraseTable(
        source_lemmas=list(scores_by_source),
        offsets=compute_offsets(np.array([len(group) for group in target_groups])),
        target_lemmas=[lemma for group in target_groups for lemma in group],
        scores=np.array(score_rows, np.float32).reshape(-1, len(LemmaPairScores._fields)),
        null_aligned_log_probs=null_aligned_log_probs,
        target_vocabulary=bitext.target.vocabulary,
        inflection_model=inflection_model,
        source_language_code=language_pair.source,
    )


def _mark_content_tokens(corpus: TokenizedCorpus, function_words: frozenset[str]) -> BoolArray:
    is_content_word = corpus.compute_vocabulary_mask(
        lambda word: word.isalpha() and word.lower() not in function_words
    )
    return is_content_word[corpus.word_ids]


def _lemmatize_target_word(word: str, language: str) -> str:
    """Return the lemma with the initial case of `word`, or `word` if no suffix rule links them."""
    lemma = lemmatize_word(word, language) if word.isalpha() else word
    if lemma[0].lower() == word[0].lower():
        lemma = word[0] + lemma[1:]
    return lemma if derive_suffix_rule(lemma, word) else word


def _count_aligned_lemmas(
    source: AnalyzedCorpus,
    target_lemmas: TokenizedCorpus,
    source_positions: Int64Array,
    target_positions: Int64Array,
) -> _LemmaPairCounts:
    """Count the lemma pairs of the links between `source_positions` and `target_positions`.

    A token with several links divides its count among them. A source lemma that does not occur
    itself gets the counts of its inflected forms.
    """
    link_keys = pack_id_pairs(
        source.lowercased_corpus.word_ids[source_positions],
        target_lemmas.word_ids[target_positions],
    )
    pair_ids, first_link_indices = assign_unique_ids(link_keys)
    source_link_counts = np.bincount(source_positions)[source_positions]
    target_link_counts = np.bincount(target_positions)[target_positions]
    pair_counts = np.bincount(pair_ids, 1 / (source_link_counts * target_link_counts))
    pair_keys = link_keys[first_link_indices]
    counts: _LemmaPairCounts = defaultdict(Counter)
    for key, count in zip(pair_keys.tolist(), pair_counts.tolist(), strict=True):
        source_word_id, target_lemma_id = divmod(key, 2**32)
        target_lemma = target_lemmas.vocabulary[target_lemma_id]
        counts[source.base_forms[source_word_id]][target_lemma] += count
    unseen_lemma_counts: _LemmaPairCounts = defaultdict(Counter)
    for base_form, target_counts in counts.items():
        lemma = lemmatize_word(base_form, source.language_code).lower()
        if lemma not in counts:
            unseen_lemma_counts[lemma].update(target_counts)
    return {**counts, **unseen_lemma_counts}


def _count_dictionary_lemmas(
    dictionary: MweDictionary,
    is_user_dictionary: bool,
    inflection_model: InflectionModel,
    language_pair: LanguagePair,
) -> _LemmaPairCounts:
    """Count the entries of `dictionary` as lemma pairs.

    Of a learned dictionary, only the class `term` inflects. Entries with inline codes or digits
    are left to the ordinary phrase tables.
    """
    if not is_user_dictionary:
        dictionary = dictionary.filter_by_class_and_literalness(("term",), None)
    sources = AnalyzedCorpus(dictionary.pairs.source, language_pair.source)
    source_words = sources.lowercased_corpus
    source_lemmas = TokenizedCorpus(sources.base_forms, source_words.word_ids, source_words.offsets)
    counts: _LemmaPairCounts = defaultdict(Counter)
    for source_lemma, target_tokens, count in zip(
        source_lemmas.lines(),
        dictionary.pairs.target.to_token_lists(),
        dictionary.counts.tolist(),
        strict=True,
    ):
        if not is_user_dictionary:
            head_index = inflection_model.agreement.find_head_index(
                target_tokens, inflection_model.target_function_words
            )
            if head_index is not None:
                head = target_tokens[head_index]
                target_tokens[head_index] = _lemmatize_target_word(head, language_pair.target)
        if target_tokens and _WORDS_ONLY_PATTERN.fullmatch(source_lemma + "".join(target_tokens)):
            counts[source_lemma][" ".join(target_tokens)] += max(count, 1)
    return counts


def _score_lemma_pairs(counts: _LemmaPairCounts) -> dict[str, dict[str, LemmaPairScores]]:
    """Return the scores of the most frequent targets of each source lemma, which may be none."""
    target_totals = Counter[str]()
    for target_counts in counts.values():
        target_totals.update(target_counts)
    return {
        source_lemma: _score_targets(target_counts, target_totals)
        for source_lemma, target_counts in counts.items()
    }


def _score_targets(
    target_counts: Counter[str], target_totals: Counter[str]
) -> dict[str, LemmaPairScores]:
    """Score one source's `target_counts`. `target_totals` sums the counts over all sources."""
    source_total = target_counts.total()
    return {
        target: LemmaPairScores(
            forward_log_prob=math.log(count / (source_total + 1)),
            backward_log_prob=math.log(count / (target_totals[target] + 1)),
            log_count=math.log1p(count),
            is_user_entry=0.0,
        )
        for target, count in target_counts.most_common(_MAX_TARGETS_PER_SOURCE)
        if count >= _MIN_FORWARD_PROBABILITY * source_total
        and count >= _MIN_BACKWARD_PROBABILITY * target_totals[target]
    }


def _select_null_alignable_words(inflection_model: InflectionModel, language: str) -> set[str]:
    """Return the source function words that a suffix in the target can express."""
    word_classes = load_function_words(get_base_language(language))
    return {
        word
        for word in inflection_model.source_function_words
        if word_classes.get(word) in _NULL_ALIGNABLE_WORD_CLASSES and word not in _NEGATING_WORDS
    }


def _estimate_null_alignment_log_probs(
    corpus: TokenizedCorpus, translated_positions: Int64Array, words: set[str]
) -> dict[str, float]:
    """Return ln p(null-aligned) for those of `words` that often are.

    The tokens of `corpus` at `translated_positions` have a translation of their own.
    """
    word_counts = corpus.count_words()
    translated_word_ids = corpus.word_ids[np.unique(translated_positions)]
    translated_counts = count_ids(translated_word_ids, len(word_counts))
    probabilities = (word_counts - translated_counts) / (word_counts + 1)
    return {
        word: math.log(probability)
        for word, probability in zip(corpus.vocabulary, probabilities.tolist(), strict=True)
        if word in words and probability >= _MIN_NULL_ALIGNMENT_PROBABILITY
    }
