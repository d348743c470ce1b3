"""Building the dictionary from aligned pattern matches and from fixed expressions."""

import numpy as np

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import Int32Array, assign_unique_ids, pack_id_pairs, sum_segments
from smtmwe.mwe.dictionary.candidate_alignment import (
    MIN_ENTRY_SCORE,
    CandidatePairs,
    align_and_score_candidates,
)
from smtmwe.mwe.dictionary.fixed_expressions import find_fixed_expression_pairs
from smtmwe.mwe.dictionary.lexical_scores import compute_lexical_coverage, extract_content_words
from smtmwe.mwe.dictionary.mwe_dictionary import MWE_CLASSES, MweDictionary
from smtmwe.mwe.dictionary.occurrences import CandidateOccurrences
from smtmwe.mwe.match_array import MatchArray
from smtmwe.tagging.word_classes import DET, OF, PRT, VERB, is_content_class
from smtmwe.text.tokenized_corpus import Bitext, SpanArray, TokenizedCorpus


def build_dictionary(
    bitext: Bitext,
    alignment: WordAlignment,
    source_occurrences: CandidateOccurrences,
    target_occurrences: CandidateOccurrences,
    lexicon: Bitext | None = None,
    include_fixed_expressions: bool = True,
) -> MweDictionary:
    """Learn a bilingual dictionary.

    Args:
        bitext: The training corpus.
        alignment: The word alignment of `bitext`.
        source_occurrences: The candidates in `bitext.source`.
        target_occurrences: The candidates in `bitext.target`.
        lexicon: The user's word translations, which raise the scores of literal pairs.
        include_fixed_expressions: Whether to add phrases that match no pattern, but are
            translated as a unit.

    Returns:
        The entries, best first. Of entries that differ only in case, the most frequent is retained.
    """
    pattern_pairs = align_and_score_candidates(
        bitext, alignment, source_occurrences, target_occurrences, lexicon
    )
    dictionary = _create_entries(bitext, source_occurrences.word_classes, pattern_pairs)
    if include_fixed_expressions:
        fixed_pairs = _find_fixed_expression_candidates(
            bitext, alignment, source_occurrences, target_occurrences, lexicon
        )
        fixed_entries = _create_entries(bitext, source_occurrences.word_classes, fixed_pairs)
        dictionary = dictionary.concatenate_entries(fixed_entries)
    return _deduplicate_and_sort(dictionary)


def _find_fixed_expression_candidates(
    bitext: Bitext,
    alignment: WordAlignment,
    source_occurrences: CandidateOccurrences,
    target_occurrences: CandidateOccurrences,
    lexicon: Bitext | None,
) -> CandidatePairs:
    """Return the pairs of fixed expressions, with their literalness."""
    pairs = find_fixed_expression_pairs(bitext, alignment, source_occurrences, target_occurrences)
    source_matches = _to_matches(pairs.source)
    target_matches = _to_matches(pairs.target)
    literalness_scores = compute_lexical_coverage(
        bitext,
        alignment,
        lexicon,
        extract_content_words(bitext.source, source_occurrences.word_classes, source_matches),
        extract_content_words(bitext.target, target_occurrences.word_classes, target_matches),
    )
    return CandidatePairs(
        source=source_matches,
        target=target_matches,
        scores=pairs.scores,
        counts=pairs.counts,
        literalness_scores=literalness_scores,
    )


def _to_matches(spans: SpanArray) -> MatchArray:
    return MatchArray.from_spans(spans.starts.astype(np.int64), spans.lengths, pattern_id=0)


def _create_entries(
    bitext: Bitext, source_word_classes: Int32Array, candidates: CandidatePairs
) -> MweDictionary:
    """Convert `candidates` to entries, omitting low scores and fragments of names: `of Fire`."""
    corpus = bitext.source
    matches = candidates.source
    dictionary = MweDictionary(
        pairs=Bitext(matches.extract_text(corpus), candidates.target.extract_text(bitext.target)),
        scores=candidates.scores.round(6),
        counts=candidates.counts.astype(np.int32),
        example_sentence_indices=matches.find_sentence_indices(corpus).astype(np.int32),
        mwe_class_ids=_classify_matches(corpus, source_word_classes, matches),
        literalness_scores=candidates.literalness_scores.round(2),
    )
    is_capitalized = corpus.compute_vocabulary_mask(lambda word: word[0].isupper())
    is_name_fragment = source_word_classes[matches.get_first_token_indices()] == OF
    is_name_fragment &= is_capitalized[corpus.word_ids[matches.get_last_token_indices()]]
    is_retained = (candidates.scores >= MIN_ENTRY_SCORE) & ~is_name_fragment
    return dictionary.select_rows(np.flatnonzero(is_retained))


def _classify_matches(
    corpus: TokenizedCorpus, word_classes: Int32Array, matches: MatchArray
) -> Int32Array:
    """Return an index into `MWE_CLASSES` for each of `matches`, from its case and word classes."""
    first_tokens = matches.get_first_token_indices()
    first_classes = word_classes[first_tokens]
    second_classes = word_classes[np.minimum(first_tokens + 1, len(word_classes) - 1)]
    last_classes = word_classes[matches.get_last_token_indices()]
    starts_with_content = is_content_class(first_classes)
    is_nominal = starts_with_content & is_content_class(last_classes)
    has_verb_evidence = (first_classes == VERB) | (last_classes == PRT) | (second_classes == DET)

    token_classes = word_classes[matches.token_indices]
    is_content = is_content_class(token_classes)
    word_ids = corpus.word_ids[matches.token_indices]
    is_lowercase = corpus.compute_vocabulary_mask(str.islower)[word_ids]
    lowercase_content_counts = sum_segments(is_content & is_lowercase, matches.offsets)
    function_word_counts = sum_segments(~is_content & (token_classes != OF), matches.offsets)

    conditions = {  # The first that holds decides.
        "name": is_nominal & (lowercase_content_counts == 0),
        "verbal": starts_with_content & has_verb_evidence & (matches.lengths > 1),
        "term": is_nominal & (function_word_counts == 0),
        "fixed": ~starts_with_content | is_nominal,
    }
    class_ids = [MWE_CLASSES.index(name) for name in conditions]
    default_id = MWE_CLASSES.index("other")
    return np.select(list(conditions.values()), class_ids, default_id).astype(np.int32)


def _deduplicate_and_sort(dictionary: MweDictionary) -> MweDictionary:
    """Sort the entries by score, then by count.

    Of entries that differ only in case, the most frequent remains, with the maximum of their
    scores. `dictionary.scores` is overwritten.
    """
    source_ids = _assign_caseless_ids(dictionary.pairs.source)
    target_ids = _assign_caseless_ids(dictionary.pairs.target)
    group_ids, _ = assign_unique_ids(pack_id_pairs(source_ids, target_ids))
    max_scores = np.zeros(len(group_ids))
    np.maximum.at(max_scores, group_ids, dictionary.scores)
    dictionary.scores[:] = max_scores[group_ids]
    order = np.lexsort(
        (dictionary.example_sentence_indices, -dictionary.counts, -dictionary.scores.round(2))
    )
    _, first_ranks = assign_unique_ids(group_ids[order])
    return dictionary.select_rows(order[np.sort(first_ranks)])


def _assign_caseless_ids(phrases: TokenizedCorpus) -> Int32Array:
    phrase_ids, _ = assign_unique_ids(phrases.map_words(str.lower).to_spans().compute_hashes())
    return phrase_ids
