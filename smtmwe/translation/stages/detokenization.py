"""Detokenization: sets `SentenceState.translation`."""

from collections.abc import Sequence

from smtmwe.text.constraints import TermConstraint, contains_any_form
from smtmwe.text.escaping import unescape_token
from smtmwe.translation.postprocessing import Postprocessor, ProjectedHypothesis
from smtmwe.translation.results import TranslatedPhrase
from smtmwe.translation.stages.tokenization import collect_source_tokens
from smtmwe.translation.state import SentenceHypothesis, SentenceState, SentenceTranslation
from smtmwe.translation.types import COPIED_PHRASE_ORIGIN, MEMORY_PHRASE_ORIGIN


def detokenize_sentences(sentences: Sequence[SentenceState], postprocessor: Postprocessor) -> None:
    """Set the translation of each of `sentences` that has a selected hypothesis.

    A sentence that has none keeps its translation from an earlier decoding, if there is one.
    """
    selections = {sentence: sentence.selection for sentence in sentences if sentence.selection}
    if not selections:
        return
    projected_hypotheses = [
        ProjectedHypothesis(
            sentence.masked_sentence,
            sentence.source_markup,
            selection.projected_markup,
            sentence.spacing_overrides,
        )
        for sentence, selection in selections.items()
    ]
    sources = collect_source_tokens(list(selections))
    texts = postprocessor.detokenize_hypotheses(projected_hypotheses, sources)
    for (sentence, selection), text in zip(selections.items(), texts, strict=True):
        hypothesis = selection.hypothesis
        is_repaired = sentence.fuzzy_similarity > 0 and any(
            phrase.origin == MEMORY_PHRASE_ORIGIN for phrase in hypothesis.phrases
        )
        sentence.translation = SentenceTranslation(
            text=text,
            phrases=_mark_copied_names(hypothesis.phrases, sentence.name_homographs),
            model_score=hypothesis.model_score,
            terms_used=_find_used_terms(sentence.term_constraints, hypothesis),
            fuzzy_similarity=sentence.fuzzy_similarity if is_repaired else 0.0,
        )


def _mark_copied_names(
    phrases: list[TranslatedPhrase], names: Sequence[str]
) -> list[TranslatedPhrase]:
    """Return `phrases` with `names` as copies. Engines report them as glossary terms."""
    if not names:
        return phrases
    return [
        TranslatedPhrase(COPIED_PHRASE_ORIGIN, phrase.text) if phrase.text in names else phrase
        for phrase in phrases
    ]


def _find_used_terms(terms: Sequence[TermConstraint], hypothesis: SentenceHypothesis) -> list[str]:
    """Return the distinct forms of `terms` that `hypothesis` contains, sorted."""
    if not terms:
        return []
    line = " ".join(token.text for token in hypothesis.tokens)
    forms = {form for term in terms for form in term.accepted_forms}
    return sorted({unescape_token(form) for form in forms if contains_any_form(line, [form])})
