"""Polarity: compares hypotheses with their sentence, and adds a remaining mismatch to `issues`."""

from collections import defaultdict
from dataclasses import dataclass

from smtmwe.text.escaping import unescape_token
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.base import CheckIssue
from smtmwe.translation.checks.negation import NegationCheck, find_listed_mismatch
from smtmwe.translation.polarity.lexicon import PolarityClass, PolarityLexicon, normalize_token
from smtmwe.translation.polarity.model import (
    ClassifiedPhrase,
    PolarityMismatch,
    PolarityModel,
    classify_phrase,
)
from smtmwe.translation.polarity.suspicion import has_unexplained_prefix
from smtmwe.translation.state import MessageState, SentenceHypothesis, SentenceState

type _PhrasePair = tuple[ClassifiedPhrase, ClassifiedPhrase]


@dataclass(frozen=True)
class PolarityChecker:
    """Finds the hypotheses that lose or add a negation."""

    model: PolarityModel
    has_phrase_alignment: bool
    """Whether the engine reports which source words each phrase translates."""

    def mark_translation(self, sentence: SentenceState) -> None:
        """Record in the translation of `sentence` the mismatches of its selected hypothesis."""
        if sentence.selection and sentence.translation:
            hypothesis = sentence.selection.hypothesis
            sentence.translation = sentence.translation._replace(
                polarity_mismatch=self.find_mismatch(sentence, hypothesis),
                suspected_mismatch=self._find_suspected_mismatch(sentence, hypothesis),
            )

    def find_mismatch(
        self, sentence: SentenceState, hypothesis: SentenceHypothesis
    ) -> PolarityMismatch | None:
        """Return how the polarity of `hypothesis` differs from that of `sentence`, if it does."""
        model = self.model
        target_tokens = [token.text for token in hypothesis.tokens]
        if model.is_empty or not model.may_differ(sentence.engine_tokens, target_tokens):
            return None
        phrase_pairs = self._list_phrase_pairs(sentence, hypothesis)
        return model.find_mismatch(phrase_pairs) or find_listed_mismatch(
            sentence.masked_sentence.masked_text,
            unescape_token(" ".join(target_tokens)),
            LanguagePair(model.source.language_code, model.target.language_code),
        )

    def _find_suspected_mismatch(
        self, sentence: SentenceState, hypothesis: SentenceHypothesis
    ) -> PolarityMismatch | None:
        """Return a mismatch between `hypothesis` and `sentence` for which the evidence is weak."""
        if self.model.is_empty:
            return None
        target_tokens = [token.text for token in hypothesis.tokens]
        if has_unexplained_prefix(self.model, sentence.engine_tokens, target_tokens):
            return PolarityMismatch.ADDED
        if self.model.target.count_negators(target_tokens):
            phrase_pairs = self._list_phrase_pairs(sentence, hypothesis)
            if self.model.has_unmatched_negator(phrase_pairs):
                return PolarityMismatch.ADDED
        edit = sentence.negation_edit
        return edit.find_ignored_edit(self.model, target_tokens) if edit else None

    def _list_phrase_pairs(
        self, sentence: SentenceState, hypothesis: SentenceHypothesis
    ) -> list[_PhrasePair]:
        """Return the classified phrase pairs. Without an alignment, `sentence` is one phrase."""
        model = self.model
        target_tokens = [token.text for token in hypothesis.tokens]
        if not self.has_phrase_alignment:
            source = _classify_with_word_list(model.source, sentence.engine_tokens)
            return [(source, _classify_with_word_list(model.target, target_tokens))]
        source = classify_phrase(model.source, sentence.engine_tokens)
        target = classify_phrase(model.target, target_tokens)
        return _split_into_phrase_pairs(sentence, hypothesis, source, target)


def add_polarity_issue(state: MessageState) -> None:
    """Add the first mismatch among the sentences of `state` to its issues, unless they have one."""
    mismatches = (
        translation.polarity_mismatch or translation.suspected_mismatch
        for translation in state.all_translations
    )
    mismatch = next(filter(None, mismatches), None)
    if mismatch and all(issue.kind != NegationCheck.id for issue in state.issues):
        issue = CheckIssue(NegationCheck.id, NegationCheck.severity, mismatch.value)
        state.issues = [*state.issues, issue]


def _split_into_phrase_pairs(
    sentence: SentenceState,
    hypothesis: SentenceHypothesis,
    source: ClassifiedPhrase,
    target: ClassifiedPhrase,
) -> list[_PhrasePair]:
    """Return the phrase pairs of `hypothesis`, except those that lie within a glossary term.

    The source tokens that no phrase translates form one more pair.
    """
    target_indices_by_span = defaultdict(list)
    for index, token in enumerate(hypothesis.tokens):
        target_indices_by_span[range(token.source_start, token.source_end)].append(index)
    untranslated_indices = set(range(len(source.tokens))).difference(*target_indices_by_span)
    phrase_pairs = [
        (_select_tokens(source, sorted(untranslated_indices)), ClassifiedPhrase((), ()))
    ]
    terms = [term for term in sentence.term_constraints if term.target_forms]
    for span, target_indices in target_indices_by_span.items():
        if not any(term.start <= span.start and span.stop <= term.end for term in terms):
            source_slice = slice(span.start, span.stop)
            source_phrase = ClassifiedPhrase(
                source.tokens[source_slice], source.classes[source_slice]
            )
            phrase_pairs.append((source_phrase, _select_tokens(target, target_indices)))
    return phrase_pairs


def _select_tokens(phrase: ClassifiedPhrase, indices: list[int]) -> ClassifiedPhrase:
    return ClassifiedPhrase(
        [phrase.tokens[index] for index in indices], [phrase.classes[index] for index in indices]
    )


def _classify_with_word_list(lexicon: PolarityLexicon, tokens: list[str]) -> ClassifiedPhrase:
    """Classify `tokens`, with every listed word as at least an implicit negator.

    A pretrained model may use a word in a sense that the corpus of `lexicon` does not show.
    """
    classes = [
        max(learned_class, PolarityClass.IMPLICIT_NEGATOR)
        if lexicon.classify_unseen_word(normalize_token(token))
        else learned_class
        for token, learned_class in zip(tokens, lexicon.classify_sentence(tokens), strict=True)
    ]
    return ClassifiedPhrase(tokens, classes)
