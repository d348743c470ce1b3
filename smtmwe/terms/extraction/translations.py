"""The translations of term candidates, projected through the word alignment of a corpus."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smtmwe.alignment.span_projection import AlignmentBounds
from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import BoolArray, Int64Array, compute_offsets, pack_id_pairs
from smtmwe.tagging.word_classes import PUNCT
from smtmwe.terms.extraction.candidates import MAX_TERM_TOKENS, AnalyzedCorpus, TermCandidates
from smtmwe.terms.extraction.forms import FormCounts, count_forms_by_group
from smtmwe.terms.inflection.paradigms import are_same_except_suffix
from smtmwe.text.tokenized_corpus import Bitext, SpanArray

_MAX_TARGET_TOKENS = MAX_TERM_TOKENS + 2
_MIN_ALTERNATIVE_INVERSE_PROBABILITY = 0.15
_MAX_MERGE_CANDIDATES = 8
"""A translation can be merged only into this many of the most frequent ones."""
_STEM_LENGTH = 4


class TermTranslation(NamedTuple):
    """One translation of a term."""

    form_counts: FormCounts
    inverse_probability: float
    """The fraction of its occurrences in the target corpus that translate this term."""


@dataclass(slots=True)
class _TargetConceptCounts:
    """The counts of a target concept that is aligned to one source concept."""

    form_counts: FormCounts
    """Its occurrences as the translation of the source concept."""
    corpus_count: int
    """Its occurrences anywhere in the target corpus."""


def find_term_translations(
    candidates: TermCandidates,
    concept_mask: BoolArray,
    target: AnalyzedCorpus,
    alignment: WordAlignment,
) -> dict[int, list[TermTranslation]]:
    """Return the translations of source concepts by concept id, most frequent first.

    Args:
        candidates: The candidates of the source corpus.
        concept_mask: The concepts to translate, shape (concepts,). The result omits those for
            which no translation is found.
        target: The translation of the source corpus.
        alignment: The word alignment of the two corpora.
    """
    span_indices = np.flatnonzero(concept_mask[candidates.concept_ids])
    aligned_indices, target_spans = _project_spans(
        candidates.analyzed_corpus, candidates.spans.select_spans(span_indices), target, alignment
    )
    source_ids = candidates.concept_ids[span_indices[aligned_indices]]
    target_keys, target_ids = np.unique(
        target.compute_concept_keys(target_spans), return_inverse=True
    )
    corpus_counts = _count_concepts_by_key(target)
    pair_counts = count_forms_by_group(target, target_spans, pack_id_pairs(source_ids, target_ids))
    targets_by_source: dict[int, list[_TargetConceptCounts]] = defaultdict(list)
    for pair_key, form_counts in pair_counts.items():
        source_id, target_id = divmod(pair_key, 2**32)
        corpus_count = corpus_counts.get(int(target_keys[target_id]), form_counts.total_count)
        targets_by_source[source_id].append(_TargetConceptCounts(form_counts, corpus_count))
    return {
        source_id: _merge_inflected_translations(targets)
        for source_id, targets in targets_by_source.items()
    }


def select_alternative_translations(translations: list[TermTranslation]) -> list[TermTranslation]:
    """Return those of `translations`, after the first, that are real alternatives to the first.

    Probable alignment errors are omitted, and so are translations whose words are a proper subset
    or superset of the first one's.
    """
    best_translation, *other_translations = translations
    best_stems = _collect_stems(best_translation.form_counts)

    def is_alternative(translation: TermTranslation) -> bool:
        stems = _collect_stems(translation.form_counts)
        return (
            translation.form_counts.total_count > 1
            and translation.inverse_probability >= _MIN_ALTERNATIVE_INVERSE_PROBABILITY
            and not (stems < best_stems or best_stems < stems)
        )

    return list(filter(is_alternative, other_translations))


def _collect_stems(form_counts: FormCounts) -> set[str]:
    return {word[:_STEM_LENGTH].lower() for word in form_counts.representative_form.split()}


def _count_concepts_by_key(analyzed_corpus: AnalyzedCorpus) -> dict[int, int]:
    """Return the number of occurrences of each candidate concept, by its concept key."""
    candidates = TermCandidates.from_corpus(analyzed_corpus)
    first_spans = candidates.spans.select_spans(candidates.first_span_indices)
    concept_keys = analyzed_corpus.compute_concept_keys(first_spans)
    return dict(zip(concept_keys.tolist(), candidates.occurrence_counts.tolist(), strict=True))


def _merge_inflected_translations(targets: list[_TargetConceptCounts]) -> list[TermTranslation]:
    """Merge `targets` that differ only in suffixes, but that the lemmatizer has not unified.

    The counts of `targets` are changed in place. The result is sorted by descending count.
    """

    def get_sort_key(target: _TargetConceptCounts) -> tuple[int, int]:
        return -target.form_counts.total_count, -len(target.form_counts.representative_form)

    merged_targets: list[_TargetConceptCounts] = []
    for target in sorted(targets, key=get_sort_key):
        for merged_target in merged_targets[:_MAX_MERGE_CANDIDATES]:
            if _are_inflectional_variants(merged_target.form_counts, target.form_counts):
                merged_target.form_counts.merge_counts(target.form_counts)
                merged_target.corpus_count += target.corpus_count
                break
        else:
            merged_targets.append(target)
    translations = [
        TermTranslation(
            form_counts=target.form_counts,
            inverse_probability=min(target.form_counts.total_count / target.corpus_count, 1),
        )
        for target in merged_targets
    ]
    return sorted(translations, key=lambda translation: -translation.form_counts.total_count)


def _are_inflectional_variants(first: FormCounts, second: FormCounts) -> bool:
    first_words = first.representative_form.lower().split()
    second_words = second.representative_form.lower().split()
    if len(first_words) != len(second_words):
        return False
    return all(map(are_same_except_suffix, first_words, second_words, strict=True))


def _project_spans(
    source: AnalyzedCorpus, spans: SpanArray, target: AnalyzedCorpus, alignment: WordAlignment
) -> tuple[Int64Array, SpanArray]:
    """Return the indices of the source `spans` that have a translation, and its target span.

    Only links between content words count. The first and last source tokens must be aligned, and
    the target span must be consistent with the alignment and free of punctuation and symbols.
    """
    bitext = Bitext(source.corpus, target.corpus)
    source_positions, target_positions = alignment.to_corpus_positions(bitext)
    is_content_link = (
        source.content_token_mask[source_positions] & target.content_token_mask[target_positions]
    )
    bounds = AlignmentBounds.from_positions(
        source_positions[is_content_link], target_positions[is_content_link], bitext
    )
    span_indices, target_spans = bounds.project_spans(spans, target.corpus, _MAX_TARGET_TOKENS)

    _, last_aligned_positions = bounds.source_to_target
    is_aligned = last_aligned_positions >= 0
    first_positions = spans.starts[span_indices]
    last_positions = first_positions + spans.lengths[span_indices] - 1
    has_aligned_ends = is_aligned[first_positions] & is_aligned[last_positions]

    is_symbol = (target.word_class_ids >= PUNCT) & ~target.content_token_mask
    symbols_before = compute_offsets(is_symbol)
    target_ends = target_spans.starts + target_spans.lengths
    has_no_symbol = symbols_before[target_ends] == symbols_before[target_spans.starts]

    is_valid = has_aligned_ends & has_no_symbol
    return span_indices[is_valid], target_spans.select_spans(is_valid)
