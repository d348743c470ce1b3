"""Scores from 0 to 1 for how well words, and phrases word for word, translate each other."""

import numpy as np
from anyascii import anyascii
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from smtmwe.alignment.lexical_weights import LexicalWeightTable
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import (
    Array,
    BoolArray,
    Float64Array,
    Int32Array,
    assign_unique_ids,
    compute_offsets,
    concatenate_ranges,
    get_segment_ids,
    pack_id_pairs,
)
from smtmwe.mwe.match_array import MatchArray
from smtmwe.tagging.word_classes import is_content_class
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

MAX_STEM_LENGTH = 5
_MIN_STEM_LENGTH = 3

# The spelling score rises linearly from 0 to 1 between these two similarities.
_MIN_SPELLING_SIMILARITY = 0.55
_MAX_SPELLING_SIMILARITY = 0.85

_MAX_LINK_ASSOCIATION = 0.8
"""The association of two stems at which their alignment score reaches 1."""


def truncate_to_stems(corpus: TokenizedCorpus) -> TokenizedCorpus:
    """Return `corpus` with each word cut to a lowercase prefix: a lemma that needs no lexicon."""

    def truncate_word(word: str) -> str:
        return word.lower()[: max(_MIN_STEM_LENGTH, min(MAX_STEM_LENGTH, len(word) - 1))]

    return corpus.map_words(truncate_word)


def extract_content_words(
    corpus: TokenizedCorpus, word_classes: Int32Array, matches: MatchArray
) -> TokenizedCorpus:
    """Return one sentence for each of `matches`: its content words, or all words if it has none.

    `word_classes` has one element for each token of `corpus`.
    """
    match_indices = get_segment_ids(matches.offsets)
    is_content = is_content_class(word_classes[matches.token_indices])
    lacks_content_word = np.bincount(match_indices, is_content, len(matches)) == 0
    is_retained = is_content | lacks_content_word[match_indices]
    word_ids = corpus.word_ids[matches.token_indices[is_retained]]
    offsets = compute_offsets(np.bincount(match_indices[is_retained], minlength=len(matches)))
    return TokenizedCorpus(corpus.vocabulary, word_ids, offsets)


def compute_lexical_coverage(
    bitext: Bitext,
    alignment: WordAlignment,
    lexicon: Bitext | None,
    source_phrases: TokenizedCorpus,
    target_phrases: TokenizedCorpus,
) -> Float64Array:
    """Score how well each pair of phrases translates word for word.

    A word's score is that of its best translation in the other phrase. A pair's score is the
    average of the minimum and the mean of its words' scores.

    Args:
        bitext: The corpus from which word translations are learned.
        alignment: The word alignment of `bitext`.
        lexicon: The user's word translations, if any.
        source_phrases: One non-empty sentence for each pair, in the vocabulary of `bitext.source`.
        target_phrases: The same for `bitext.target`.

    Returns:
        Scores from 0 to 1, shape `(pair_count,)`.
    """
    pair_count = len(source_phrases)
    if not pair_count:
        return np.zeros(0)
    # Enumerate every combination of a source token and a target token of the same pair.
    target_lengths = np.repeat(target_phrases.lengths, source_phrases.lengths)
    target_starts = np.repeat(target_phrases.offsets[:-1], source_phrases.lengths)
    source_tokens = np.repeat(np.arange(len(source_phrases.word_ids)), target_lengths)
    target_tokens = concatenate_ranges(target_starts, target_lengths)
    word_pair_ids, first_rows = assign_unique_ids(
        pack_id_pairs(
            source_phrases.word_ids[source_tokens], target_phrases.word_ids[target_tokens]
        )
    )
    source_ids = source_phrases.word_ids[source_tokens[first_rows]]
    target_ids = target_phrases.word_ids[target_tokens[first_rows]]
    scores = _score_word_pairs(bitext, alignment, lexicon, source_ids, target_ids)[word_pair_ids]

    min_scores = np.ones(pair_count)
    score_sums = np.zeros(pair_count)
    for phrases, tokens in ((source_phrases, source_tokens), (target_phrases, target_tokens)):
        token_scores = np.zeros(len(phrases.word_ids))
        np.maximum.at(token_scores, tokens, scores)
        min_scores = np.minimum(min_scores, np.minimum.reduceat(token_scores, phrases.offsets[:-1]))
        score_sums += np.add.reduceat(token_scores, phrases.offsets[:-1])
    mean_scores = score_sums / (source_phrases.lengths + target_phrases.lengths)
    return (min_scores + mean_scores) / 2


def _score_word_pairs(
    bitext: Bitext,
    alignment: WordAlignment,
    lexicon: Bitext | None,
    source_ids: Int32Array,
    target_ids: Int32Array,
) -> Float64Array:
    """Return each word pair's maximum of alignment score, spelling score, and 1 if in `lexicon`."""
    scores = np.maximum(
        _compute_alignment_scores(bitext, alignment, source_ids, target_ids),
        _compute_spelling_scores(bitext, source_ids, target_ids),
    )
    if lexicon is not None:
        scores[_is_in_lexicon(bitext, lexicon, source_ids, target_ids)] = 1
    return scores


def _compute_alignment_scores(
    bitext: Bitext, alignment: WordAlignment, source_ids: Int32Array, target_ids: Int32Array
) -> Float64Array:
    """Score each word pair by the links between its stems, relative to the rarer stem's links.

    One link is subtracted; otherwise a pair that occurs once would be its own evidence.
    """
    source_stem_ids = _compute_stem_ids(bitext.source)
    target_stem_ids = _compute_stem_ids(bitext.target)
    word_links = LexicalWeightTable(bitext, alignment).joint_counts.tocoo()
    stem_links = csr_array(
        (word_links.data, (source_stem_ids[word_links.row], target_stem_ids[word_links.col])),
        shape=(len(source_stem_ids), len(target_stem_ids)),
    )
    rows = source_stem_ids[source_ids]
    columns = target_stem_ids[target_ids]
    joint_counts = stem_links[rows, columns]
    min_marginal_counts = np.minimum(stem_links.sum(axis=1)[rows], stem_links.sum(axis=0)[columns])
    association = np.sqrt((joint_counts - 1).clip(0) / min_marginal_counts.clip(1))
    return association.clip(0, _MAX_LINK_ASSOCIATION) / _MAX_LINK_ASSOCIATION


def _compute_stem_ids(corpus: TokenizedCorpus) -> Int32Array:
    """Return the stem ID of each word in the vocabulary of `corpus`."""
    return truncate_to_stems(TokenizedCorpus.from_lines(corpus.vocabulary)).word_ids


def _compute_spelling_scores(
    bitext: Bitext, source_ids: Int32Array, target_ids: Int32Array
) -> Float64Array:
    """Score each word pair by the edit similarity of its ASCII transliterations."""
    similarities = cpdist(
        _transliterate_vocabulary(bitext.source)[source_ids],
        _transliterate_vocabulary(bitext.target)[target_ids],
        scorer=Indel.normalized_similarity,
        dtype=np.float64,
    )
    similarity_range = _MAX_SPELLING_SIMILARITY - _MIN_SPELLING_SIMILARITY
    return ((similarities - _MIN_SPELLING_SIMILARITY) / similarity_range).clip(0, 1)


def _transliterate_vocabulary(corpus: TokenizedCorpus) -> Array:
    return np.array([anyascii(word).lower() for word in corpus.vocabulary], object)


def _is_in_lexicon(
    bitext: Bitext, lexicon: Bitext, source_ids: Int32Array, target_ids: Int32Array
) -> BoolArray:
    """Return whether each word pair has the same stems as a single-word entry of `lexicon`."""
    is_single_word = (lexicon.source.lengths == 1) & (lexicon.target.lengths == 1)
    # Append the entries to the vocabularies, so that both share their stem IDs.
    words = Bitext(
        TokenizedCorpus.from_lines(bitext.source.vocabulary),
        TokenizedCorpus.from_lines(bitext.target.vocabulary),
    ).concatenate_with(lexicon.select_sentences(is_single_word))
    source_stem_ids = truncate_to_stems(words.source).word_ids
    target_stem_ids = truncate_to_stems(words.target).word_ids
    entry_keys = pack_id_pairs(
        source_stem_ids[len(bitext.source.vocabulary) :],
        target_stem_ids[len(bitext.target.vocabulary) :],
    )
    query_keys = pack_id_pairs(source_stem_ids[source_ids], target_stem_ids[target_ids])
    return np.isin(query_keys, entry_keys)
