"""Markup projection: sets `SentenceState.selection` to the first valid hypothesis."""

from dataclasses import dataclass
from functools import partial

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.masking.engine_pairs import DELIMITER_TOKENS
from smtmwe.translation.masking.markup_projection import (
    is_source_order_preserved,
    project_markup,
    score_word_pairs,
)
from smtmwe.translation.masking.token_markup import ProjectedMarkup, TargetToken
from smtmwe.translation.quantities.hypotheses import has_same_quantities
from smtmwe.translation.state import SelectedHypothesis, SentenceState

_MARKUP_TOKENS = DELIMITER_TOKENS.union(CANONICAL_PLACEHOLDER_TOKENS)


@dataclass(frozen=True)
class MarkupProjector:
    """Projects markup onto hypotheses, and rejects those that lose a quantity, code or pair."""

    language_pair: LanguagePair
    word_associations: WordAssociationTable | None = None

    def select_hypothesis(self, sentence: SentenceState) -> None:
        """Set `sentence.selection` to the first of its hypotheses that is valid, or to None."""
        sentence.selection = None
        for hypothesis in sentence.hypotheses:
            words = [token.text for token in hypothesis.tokens]
            if not has_same_quantities(sentence, words, self.language_pair):
                continue
            if projected_markup := self._project_markup(sentence, hypothesis.tokens):
                sentence.selection = SelectedHypothesis(hypothesis, projected_markup)
                return

    def _project_markup(
        self, sentence: SentenceState, tokens: list[TargetToken]
    ) -> ProjectedMarkup | None:
        source = sentence.source_markup
        target: ProjectedMarkup | None = ProjectedMarkup(tokens, [])
        if (
            source.placeholders
            or source.markup_spans
            or any(token.text in _MARKUP_TOKENS for token in tokens)
        ):
            score_words = partial(score_word_pairs, self.word_associations)
            target = project_markup(source, tokens, score_words, sentence.isolated_span_stems)
        if target is None or not target.tokens:
            return None
        has_fixed_order = sentence.masked_sentence.message.has_fixed_code_order
        if has_fixed_order and not is_source_order_preserved(source, target):
            return None
        return target
