"""Finding fixed expressions: phrases that match no pattern, but are translated as a unit.

A frequent phrase is a candidate if one of its words seldom occurs outside it (`in spite of`), or
if its words lose their typical translations in it (`on the other hand`). The method follows
Melamed (1997) and Tsvetkov and Wintner (2010). Inflections and possessives are normalized, so that
`bury our heads in the sand` and `buried its head in the sand` are one phrase.
"""

from itertools import compress

import numpy as np

from smtmwe.alignment.lexical_weights import LexicalWeightTable
from smtmwe.alignment.word_alignment import WordAlignment, iterate_aligned_chunks
from smtmwe.kernels.arrays import (
    BoolArray,
    Float32Array,
    Int64Array,
    find_run_offsets,
    get_segment_ids,
)
from smtmwe.kernels.counting_sort import compute_counting_sort_order
from smtmwe.mwe.dictionary.fixed_expression_rules import mark_fixed_expressions
from smtmwe.mwe.dictionary.fixed_expression_targets import (
    FixedExpressionPairs,
    LemmatizedCorpusSide,
    select_fixed_expression_translations,
)
from smtmwe.mwe.dictionary.frequent_phrases import FrequentPhrases, iterate_phrase_levels
from smtmwe.mwe.dictionary.lexical_scores import truncate_to_stems
from smtmwe.mwe.dictionary.occurrences import CandidateOccurrences
from smtmwe.tagging.lemmatization import lemmatize_word
from smtmwe.tagging.word_classes import PUNCT, is_content_class
from smtmwe.text.languages import get_base_language
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_TOKENS_PER_CHUNK = 1 << 20
_MAX_SAMPLED_OCCURRENCES = 100
_MIN_MEAN_TYPICALITY = 0.3
"""The lower bound of the mean by which a word's typicalities are divided."""
_ENGLISH_POSSESSIVES = ("my", "your", "his", "her", "its", "our", "their")


def find_fixed_expression_pairs(
    bitext: Bitext,
    alignment: WordAlignment,
    source_occurrences: CandidateOccurrences,
    target_occurrences: CandidateOccurrences,
) -> FixedExpressionPairs:
    """Return the fixed expressions of `bitext.source` in their surface forms, with translations.

    `alignment` is the word alignment of `bitext`. `source_occurrences` and `target_occurrences`
    supply the word classes and the language of each side.
    """
    source = _lemmatize_side(bitext.source, source_occurrences)
    lemmas = source.lemmatized_text
    typicalities = _compute_translation_typicalities(bitext, alignment)
    is_name = bitext.source.compute_vocabulary_mask(lambda word: word[1:] and not word.islower())
    # Names count as punctuation, so that no phrase contains one.
    masked_classes = np.where(is_name[bitext.source.word_ids], PUNCT, source.word_classes)

    starts = []
    lengths = []
    corpus_counts = []
    for level in iterate_phrase_levels(lemmas, masked_classes):
        phrases = level.phrases
        is_fixed = mark_fixed_expressions(lemmas, source.word_classes, typicalities, level)
        rows = _sample_occurrences(phrases, is_selected=level.is_maximal & is_fixed)
        starts.append(phrases.starts[rows])
        lengths.append(np.full(len(rows), phrases.length))
        corpus_counts.append(phrases.counts[phrases.phrase_ids[rows]])

    return select_fixed_expression_translations(
        source=source,
        target=_lemmatize_side(bitext.target, target_occurrences),
        alignment=alignment,
        spans=lemmas.create_spans(np.concatenate(starts), np.concatenate(lengths)),
        corpus_counts=np.concatenate(corpus_counts),
    )


def _lemmatize_side(
    corpus: TokenizedCorpus, occurrences: CandidateOccurrences
) -> LemmatizedCorpusSide:
    """Replace each content word by its lemma, and each English possessive by `my`."""
    is_content = np.zeros(len(corpus.vocabulary), np.bool_)
    is_content[corpus.word_ids] = is_content_class(occurrences.word_classes)
    content_words = set(compress(corpus.vocabulary, is_content.tolist()))
    is_english = get_base_language(occurrences.language) == "en"

    def normalize_word(word: str) -> str:
        if is_english and word in _ENGLISH_POSSESSIVES:
            return "my"
        if word in content_words:
            return lemmatize_word(word, occurrences.language).lower()
        return word.replace("’", "&apos;").lower()

    return LemmatizedCorpusSide(corpus, corpus.map_words(normalize_word), occurrences.word_classes)


def _compute_translation_typicalities(bitext: Bitext, alignment: WordAlignment) -> Float32Array:
    """Return how typical each source token's translation is, relative to its word's mean.

    The raw value is the square root of a ratio of link counts: those of the token's stem with its
    translation here, over those with its most frequent translation. It is 0 for an unaligned token.
    """
    source = bitext.source
    stems = Bitext(truncate_to_stems(source), truncate_to_stems(bitext.target))
    joint_counts = LexicalWeightTable(stems, alignment).joint_counts.tocsr()
    max_joint_counts = joint_counts.max(axis=1).toarray().ravel().clip(1)
    typicalities = np.zeros(len(source.word_ids), np.float32)
    aligned_chunks = iterate_aligned_chunks(stems, alignment, _TOKENS_PER_CHUNK)
    for first_sentence, chunk, chunk_alignment in aligned_chunks:
        source_tokens, target_tokens = chunk_alignment.to_corpus_positions(chunk)
        if not len(source_tokens):
            continue
        source_ids = chunk.source.word_ids[source_tokens]
        target_ids = chunk.target.word_ids[target_tokens]
        ratios = joint_counts[source_ids, target_ids] / max_joint_counts[source_ids]
        chunk_typicalities = typicalities[source.offsets[first_sentence] :]
        np.maximum.at(chunk_typicalities, source_tokens, np.sqrt(ratios).astype(np.float32))

    sums = np.zeros(len(source.vocabulary), np.float32)
    np.add.at(sums, source.word_ids, typicalities)
    means = (sums / source.count_words().clip(1)).clip(_MIN_MEAN_TYPICALITY).astype(np.float32)
    typicalities /= means[source.word_ids]
    return typicalities


def _sample_occurrences(phrases: FrequentPhrases, is_selected: BoolArray) -> Int64Array:
    """Return rows of `phrases.starts` for the phrases for which `is_selected` is true.

    Each gets at most `_MAX_SAMPLED_OCCURRENCES`, evenly spaced from its first to its last.
    """
    rows = np.flatnonzero(is_selected[phrases.phrase_ids])
    rows = rows[compute_counting_sort_order(phrases.phrase_ids[rows], len(phrases.counts))]
    run_offsets = find_run_offsets(phrases.phrase_ids[rows])
    run_ids = get_segment_ids(run_offsets)
    ranks = np.arange(len(rows)) - run_offsets[run_ids]
    strides = 1 + np.diff(run_offsets)[run_ids] // _MAX_SAMPLED_OCCURRENCES
    return rows[ranks % strides == 0]
