"""The term extraction pipeline: ranks concepts, and adds their forms and translations."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.arrays import BoolArray
from smtmwe.tagging.lemmatization import is_known_word
from smtmwe.terms.extraction.candidates import AnalyzedCorpus, TermCandidates
from smtmwe.terms.extraction.forms import FormCounts, count_forms_by_group
from smtmwe.terms.extraction.headwords import HeadwordSelector
from smtmwe.terms.extraction.ranking import MIN_TERMHOOD_SCORE, ConceptScores, score_term_candidates
from smtmwe.terms.extraction.translations import (
    TermTranslation,
    find_term_translations,
    select_alternative_translations,
)
from smtmwe.terms.inflection.agreement import is_head_last_language, is_target_head_last
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

_CANDIDATES_PER_REQUESTED_TERM = 2
"""More concepts are translated than requested, because translation drops and reranks some."""
_EXTRA_CANDIDATE_COUNT = 100
_TOKENS_PER_REQUIRED_REPETITION = 500_000
"""For each this many tokens in the corpus, a term must occur once more."""
_MAX_REQUIRED_REPETITIONS = 4
_ASSOCIATION_WEIGHT = 2
_COPIED_TERM_PENALTY = 1.5
_MIN_SPELLING_VARIANT_LENGTH = 5


class TermVariant(NamedTuple):
    """One designation of a concept in one language, as detokenized text."""

    headword: str
    """The dictionary form."""
    forms: list[str]
    """The forms in the corpus, most frequent first."""
    occurrence_count: int
    sentence_indices: list[int]
    """Some of the sentences in which it occurs."""


class ExtractedTerm(NamedTuple):
    """One extracted concept."""

    score: float
    """The importance by which terms are ranked. It is not a probability."""
    source: TermVariant
    targets: list[TermVariant]
    """The most frequent translation, then the alternatives. Empty for a monolingual corpus."""


def extract_ranked_terms(
    corpora: Sequence[TokenizedCorpus],
    text_processors: Sequence[TextProcessor],
    alignment: WordAlignment | None,
    top: int | None,
) -> list[ExtractedTerm]:
    """Return the terms of a monolingual or parallel corpus, most important first.

    Args:
        corpora: The preprocessed source text, then its translation if there is one.
        text_processors: The processor of each of `corpora`.
        alignment: The word alignment of a parallel corpus, or None for a monolingual one. With
            it, concepts without a translation are omitted.
        top: The maximum number of terms. With None, all concepts that reach
            `MIN_TERMHOOD_SCORE` and are frequent enough are returned.
    """
    source_processor = text_processors[0]
    source = AnalyzedCorpus(corpora[0], source_processor.language_code)
    if not source.content_token_mask.any():
        return []
    candidates = TermCandidates.from_corpus(source)
    concept_scores = score_term_candidates(candidates)
    concept_mask = _select_concepts(candidates, concept_scores, top)
    span_mask = concept_mask[candidates.concept_ids]
    source_counts = count_forms_by_group(
        source,
        spans=candidates.spans.select_spans(span_mask),
        group_ids=candidates.concept_ids[span_mask].astype(np.int64),
    )

    importance = concept_scores.importance
    if alignment:
        target_processor = text_processors[1]
        target = AnalyzedCorpus(corpora[1], target_processor.language_code)
        translations = find_term_translations(candidates, concept_mask, target, alignment)
        for concept_id, concept_translations in translations.items():
            importance[concept_id] += _score_translation(
                source_counts[concept_id], concept_translations[0], target.language_code
            )
        ranked_ids = sorted(translations, key=lambda concept_id: -importance[concept_id])
        ranked_ids = _merge_spelling_variants(ranked_ids, source_counts, translations)[:top]
        target_variants = _create_variants(
            {
                concept_id: _list_target_counts(translations[concept_id])
                for concept_id in ranked_ids
            },
            _create_target_headword_selector(source, target, alignment),
            target_processor,
        )
    else:
        ranked_ids = sorted(source_counts, key=lambda concept_id: -importance[concept_id])[:top]
        target_variants = {}

    source_variants = _create_variants(
        {concept_id: [source_counts[concept_id]] for concept_id in ranked_ids},
        HeadwordSelector(source, is_head_last_language(source.language_code)),
        source_processor,
    )
    return [
        ExtractedTerm(
            score=round(float(importance[concept_id]), 2),
            source=source_variants[concept_id][0],
            targets=target_variants.get(concept_id, []),
        )
        for concept_id in ranked_ids
    ]


def _select_concepts(
    candidates: TermCandidates, scores: ConceptScores, top: int | None
) -> BoolArray:
    """Return a mask of the concepts that may be listed, shape (concepts,)."""
    if top:
        candidate_count = _CANDIDATES_PER_REQUESTED_TERM * top + _EXTRA_CANDIDATE_COUNT
        min_importance = np.sort(scores.importance)[-candidate_count:][0]
        return scores.importance >= min_importance
    token_count = len(candidates.analyzed_corpus.corpus.word_ids)
    repetitions = min(token_count // _TOKENS_PER_REQUIRED_REPETITION, _MAX_REQUIRED_REPETITIONS)
    return (scores.termhood >= MIN_TERMHOOD_SCORE) & (candidates.occurrence_counts > repetitions)


def _score_translation(
    source_counts: FormCounts, translation: TermTranslation, target_language: str
) -> float:
    """Return the change in a concept's importance, at most 0, given its best `translation`.

    A term has a high translation probability in both directions. A source that is only copied to
    the target is a name or code, unless it is also a common word of `target_language`.
    """
    target_counts = translation.form_counts
    forward_probability = target_counts.total_count / source_counts.total_count
    association = (forward_probability * translation.inverse_probability) ** 0.5
    source_forms = {form.lower() for form in source_counts.occurrence_counts}
    target_forms = {form.lower() for form in target_counts.occurrence_counts}
    is_copied = target_forms <= source_forms and not any(
        form.islower() and is_known_word(form, target_language)
        for form in target_counts.occurrence_counts
    )
    copy_penalty = _COPIED_TERM_PENALTY if is_copied else 0.0
    return float(_ASSOCIATION_WEIGHT * (association - 1) - copy_penalty)


def _merge_spelling_variants(
    ranked_ids: list[int],
    source_counts: dict[int, FormCounts],
    translations: dict[int, list[TermTranslation]],
) -> list[int]:
    """Return `ranked_ids` without the spelling variants of higher-ranked concepts.

    A variant, such as `colour` of `color`, is at edit distance 1 and has the same translation. Its
    counts are merged into the other concept's entry of `source_counts`.
    """
    source_forms_by_target: dict[str, dict[int, str]] = defaultdict(dict)
    retained_ids = []
    for concept_id in ranked_ids:
        source_form = _get_shortest_form(source_counts[concept_id])
        target_form = _get_shortest_form(translations[concept_id][0].form_counts)
        synonyms = source_forms_by_target[target_form]
        variant_ids = [
            other_id
            for other_id, other_form in synonyms.items()
            if len(source_form) >= _MIN_SPELLING_VARIANT_LENGTH
            and OSA.distance(source_form, other_form) == 1
        ]
        if variant_ids:
            source_counts[variant_ids[0]].merge_counts(source_counts[concept_id])
        else:
            synonyms[concept_id] = source_form
            retained_ids.append(concept_id)
    return retained_ids


def _get_shortest_form(form_counts: FormCounts) -> str:
    return min(form_counts.occurrence_counts, key=len).lower()


def _list_target_counts(translations: list[TermTranslation]) -> list[FormCounts]:
    """Return the counts of the best of `translations`, then those of its alternatives."""
    selected_translations = [translations[0], *select_alternative_translations(translations)]
    return [translation.form_counts for translation in selected_translations]


def _create_target_headword_selector(
    source: AnalyzedCorpus, target: AnalyzedCorpus, alignment: WordAlignment
) -> HeadwordSelector:
    is_head_last = is_target_head_last(
        bitext=Bitext(source.corpus, target.corpus),
        alignment=alignment,
        source_content_mask=source.content_token_mask,
        language_pair=LanguagePair(source.language_code, target.language_code),
    )
    return HeadwordSelector(target, is_head_last)


def _create_variants(
    counts_by_concept: dict[int, list[FormCounts]],
    headword_selector: HeadwordSelector,
    text_processor: TextProcessor,
) -> dict[int, list[TermVariant]]:
    """Return a detokenized variant in place of each `FormCounts` in `counts_by_concept`."""
    tokenized_variants = {
        concept_id: [_create_tokenized_variant(counts, headword_selector) for counts in all_counts]
        for concept_id, all_counts in counts_by_concept.items()
    }
    phrases = [
        phrase
        for variants in tokenized_variants.values()
        for variant in variants
        for phrase in (variant.headword, *variant.forms)
    ]
    texts = text_processor.detokenize_phrases(TokenizedCorpus.from_lines(phrases))
    texts_by_phrase = dict(zip(phrases, texts, strict=True))

    def detokenize_variant(variant: TermVariant) -> TermVariant:
        return variant._replace(
            headword=texts_by_phrase[variant.headword],
            forms=[texts_by_phrase[form] for form in variant.forms],
        )

    return {
        concept_id: [detokenize_variant(variant) for variant in variants]
        for concept_id, variants in tokenized_variants.items()
    }


def _create_tokenized_variant(
    form_counts: FormCounts, headword_selector: HeadwordSelector
) -> TermVariant:
    return TermVariant(
        headword=headword_selector.select_headword(form_counts),
        forms=[form for form, _ in form_counts.occurrence_counts.most_common()],
        occurrence_count=form_counts.total_count,
        sentence_indices=form_counts.sentence_indices,
    )
