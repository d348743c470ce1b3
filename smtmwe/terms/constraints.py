"""Term constraints: the target forms that an engine may use for the terms in a sentence."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smtmwe.tagging.lemmatization import is_known_word
from smtmwe.tagging.tagger import TaggerReference
from smtmwe.terms.glossary import Glossary, TermMention
from smtmwe.terms.inflection.model import InflectionModel
from smtmwe.terms.termbase import EXACT_MODE, FORBID_MODE, KEEP_MODE, PREFER_MODE, Term
from smtmwe.terms.token_mentions import GlossaryMention, find_token_mentions
from smtmwe.text.case import to_lowercase
from smtmwe.text.constraints import TermConstraint, TermForm, TokenSpan
from smtmwe.text.escaping import escape_token
from smtmwe.text.function_words import load_function_words
from smtmwe.text.inline_codes import CANONICAL_PLACEHOLDER_TOKENS
from smtmwe.text.languages import get_base_language
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.tokenized_corpus import TokenizedCorpus

PREFERRED_TERM_BONUS = 1.5
"""Added to the model score of a term in `prefer` mode. It exceeds the language model's penalty for
an unknown word, so the term is used unless the context is strongly against it."""
FORM_LOG_PROB_WEIGHT = 0.8
"""The model score that a form loses per unit of log probability below the most probable form."""

_MIN_RELATIVE_LOG_PROB = -4.0
"""A form this far below the most probable one does not become a translation option."""
_MIN_TERM_SCORE = 1e-6
"""A floor that keeps the logarithm of a term's score finite."""
_MAX_CACHED_TARGETS = 100_000

SpacingOverrides = dict[tuple[str, str], bool]
"""For pairs of adjacent tokens within a term: whether they are written without a space."""


class TokenizedSentence(NamedTuple):
    """A source sentence in which to find terms."""

    tokens: list[str]
    """Unescaped and in their original case, with the inline code of each placeholder restored."""
    no_space_before: list[bool]
    placeholders: Mapping[int, str]
    """By token index: the placeholder token that engines see for the inline code."""
    glossaries: Sequence[Glossary]
    """If several have a term for the same tokens, the first takes precedence."""


class _TargetForm(NamedTuple):
    """One form of a term's target."""

    tokens: list[str]
    no_space_flags: list[bool]
    """For each pair of adjacent tokens: whether they are written without a space."""
    relative_log_prob: float = 0.0
    """The form's log probability minus that of the most probable form."""


@dataclass(slots=True)
class _TermWithForms:
    """A glossary entry with its target forms at one mention, most probable first."""

    term: Term
    forms: list[_TargetForm]


class _SentenceMention(NamedTuple):
    """A mention that becomes a constraint. Its spans are token indices of `sentence`."""

    sentence_index: int
    sentence: TokenizedSentence
    mention: TermMention
    entries: list[_TermWithForms]
    """One for each of `mention.terms`."""


@dataclass(frozen=True)
class TermConstraintBuilder:
    """Finds glossary terms in sentences, and generates the forms of their targets."""

    text_processors: TextProcessorPair
    inflection_model: InflectionModel | None = None
    """Without it, each target has only the form of its entry."""
    tagger: TaggerReference | None = None
    """Without it, the entries' parts of speech are ignored."""

    def build_constraints(
        self, sentences: Sequence[TokenizedSentence], literal_spans: Collection[TokenSpan]
    ) -> tuple[list[TermConstraint], list[SpacingOverrides]]:
        """Return the constraints of all `sentences`, and the spacing overrides of each sentence.

        Of overlapping hard constraints, the longest is kept. No entry applies to a span in
        `literal_spans`, which are the literal uses of idioms.
        """
        sentence_tags = self._tag_sentences(sentences)
        sentence_mentions = []
        for sentence_index, sentence in enumerate(sentences):
            tags = sentence_tags[sentence_index]
            for match in self._select_mentions(sentence_index, sentence, tags, literal_spans):
                entries = [
                    _TermWithForms(term, [self._create_base_form(sentence, match, term)])
                    for term in match.mention.terms
                ]
                sentence_mentions.append(
                    _SentenceMention(sentence_index, sentence, match.mention, entries)
                )
        if self.inflection_model:
            self._inflect_entries(self.inflection_model, sentence_mentions)

        constraints = []
        spacing_overrides = [SpacingOverrides() for _ in sentences]
        for sentence_mention in sentence_mentions:
            sentence_overrides = spacing_overrides[sentence_mention.sentence_index]
            constraints += _build_constraints(sentence_mention, sentence_overrides)
        return constraints, spacing_overrides

    def _tag_sentences(self, sentences: Sequence[TokenizedSentence]) -> list[list[str]]:
        """Return the tags of each sentence. The lists are empty if there is no tagger."""
        if not self.tagger:
            return [[] for _ in sentences]
        # An inline code may contain white space, which would split it into several tokens.
        lines = (
            " ".join("".join(token.split()) for token in sentence.tokens) for sentence in sentences
        )
        return self.tagger.predict_tags(TokenizedCorpus.from_lines(lines)).to_token_lists()

    def _select_mentions(
        self,
        sentence_index: int,
        sentence: TokenizedSentence,
        tags: list[str],
        literal_spans: Collection[TokenSpan],
    ) -> Iterator[GlossaryMention]:
        """Yield the hard constraints, longest first, then the mentions that overlap none."""
        matches = find_token_mentions(
            tokens=sentence.tokens,
            no_space_before=sentence.no_space_before,
            glossaries=sentence.glossaries,
            tags=tags,
            is_common_word=self._is_common_word,
        )
        constrained_indices: set[int] = set()
        for match in sorted(matches, key=lambda match: not _is_hard_constraint(match.mention)):
            mention = match.mention
            token_indices = set(range(mention.start, mention.end))
            if mention.particle_span:
                token_indices.update(range(*mention.particle_span))
            is_literal_use = TokenSpan(sentence_index, mention.start, mention.end) in literal_spans
            if is_literal_use or not constrained_indices.isdisjoint(token_indices):
                continue
            if _is_hard_constraint(mention):
                constrained_indices |= token_indices
            yield match

    def _is_common_word(self, word: str) -> bool:
        """Return whether `word` is usually in lower case, by the truecaser or the lemmatizer."""
        source_processor = self.text_processors.source
        language = source_processor.language_code
        if source_processor.truecaser:
            # The truecaser returns an unknown word unchanged. Swapping the case makes that
            # distinguishable from a known word that is already in its most frequent form.
            query = word.swapcase()
            truecased_word = source_processor.truecaser.get_most_frequent_form(query)
            if truecased_word != query:
                function_words = load_function_words(get_base_language(language))
                return truecased_word.islower() or word.lower() in function_words
        return is_known_word(word.lower(), language)

    def _create_base_form(
        self, sentence: TokenizedSentence, match: GlossaryMention, term: Term
    ) -> _TargetForm:
        """Return the uninflected target of `term`. In `keep` mode, it is the matched tokens."""
        mention = match.mention
        if term.mode == KEEP_MODE:
            tokens = [escape_token(token) for token in sentence.tokens[mention.start : mention.end]]
            return _TargetForm(tokens, sentence.no_space_before[mention.start + 1 : mention.end])
        # If a glossary capitalizes every entry, it does not show the case inside a sentence.
        should_recase = (
            match.glossary.has_capitalized_entries
            and term.source[0].isupper()
            and term.source != term.target
            and term.mode != EXACT_MODE
        )
        return self._target_tokenizer(term.target, should_recase)

    @cached_property
    def _target_tokenizer(self) -> Callable[[str, bool], _TargetForm]:
        target_processor = self.text_processors.target

        @lru_cache(_MAX_CACHED_TARGETS)
        def tokenize_target(target: str, should_recase: bool) -> _TargetForm:
            tokenized = target_processor.tokenizer.tokenize_lines([target])
            corpus = tokenized.text
            if should_recase or not target_processor.truecaser:
                corpus = target_processor.normalize_case(corpus)
            return _TargetForm(corpus.to_token_lists()[0], tokenized.no_space_before[1:].tolist())

        return tokenize_target

    def _inflect_entries(
        self, inflection_model: InflectionModel, sentence_mentions: Sequence[_SentenceMention]
    ) -> None:
        """Replace the base form of each inflectable entry by the forms that its context allows."""
        language = self.text_processors.source.language_code
        entries = []
        context_lines = []
        head_indices = []
        for sentence_mention in sentence_mentions:
            for entry in filter(_is_inflectable, sentence_mention.entries):
                entries.append(entry)
                context_lines.append(_build_context(inflection_model, sentence_mention, language))
                head_indices.append(sentence_mention.mention.start)
        contexts = TokenizedCorpus.from_lines(context_lines)
        head_positions = contexts.offsets[:-1] + np.array(head_indices, np.int64)
        base_tokens = [entry.forms[0].tokens for entry in entries]
        predictions = inflection_model.predict_forms(base_tokens, contexts, head_positions)
        for entry, predicted_forms in zip(entries, predictions, strict=True):
            no_space_flags = entry.forms[0].no_space_flags
            _, best_log_prob = predicted_forms[0]
            entry.forms = [
                _TargetForm(tokens, no_space_flags, log_prob - best_log_prob)
                for tokens, log_prob in predicted_forms
            ]


def _is_inflectable(entry: _TermWithForms) -> bool:
    term = entry.term
    if term.mode in (KEEP_MODE, EXACT_MODE) or term.source == term.target:
        return False
    return bool(entry.forms[0].tokens)


def _is_hard_constraint(mention: TermMention) -> bool:
    """Return whether the output must contain one of the targets of `mention`.

    A separated phrasal verb is a hard constraint in `prefer` mode too, because the verb and its
    particle must be translated together or not at all.
    """
    modes = {term.mode for term in mention.terms} - {FORBID_MODE}
    if mention.particle_span:
        return bool(modes)
    return bool(modes - {PREFER_MODE})


def _build_context(
    inflection_model: InflectionModel, sentence_mention: _SentenceMention, language: str
) -> str:
    """Return the lower-case sentence with the mention reduced to its head, at `mention.start`."""
    sentence = sentence_mention.sentence
    mention = sentence_mention.mention
    words = [
        sentence.placeholders.get(index) or escape_token(to_lowercase(token, language))
        for index, token in enumerate(sentence.tokens)
    ]
    mention_words = words[mention.start : mention.end]
    head = mention_words[inflection_model.find_source_head_index(mention_words)]
    return " ".join([*words[: mention.start], head, *words[mention.end :]])


def _build_constraints(
    sentence_mention: _SentenceMention, spacing_overrides: SpacingOverrides
) -> list[TermConstraint]:
    """Return the constraint for a mention, and one that deletes its separated particle, if any.

    The list is empty if no form is usable or forbidden. The spacing within each form that becomes
    a translation option is added to `spacing_overrides`.
    """
    sentence = sentence_mention.sentence
    mention = sentence_mention.mention
    is_hard = _is_hard_constraint(mention)
    term_bonus = 0.0 if is_hard else PREFERRED_TERM_BONUS
    # An entry in a stricter mode displaces the `prefer` entries of the same mention.
    accepts_preferred = not is_hard or bool(mention.particle_span)
    placeholders_by_code = {
        escape_token(sentence.tokens[index]): placeholder
        for index, placeholder in sentence.placeholders.items()
        if mention.start <= index < mention.end
    }
    target_forms = []
    form_bonuses: dict[str, float] = {}
    forbidden_forms = set()
    for entry in sentence_mention.entries:
        if entry.term.mode == PREFER_MODE and not accepts_preferred:
            continue
        for form in entry.forms:
            tokens = [placeholders_by_code.get(token, token) for token in form.tokens]
            text = " ".join(tokens)
            lowercase_text = text.lower()
            if entry.term.mode == FORBID_MODE:
                forbidden_forms.add(lowercase_text)
                continue
            placeholder_count = sum(token in CANONICAL_PLACEHOLDER_TOKENS for token in tokens)
            if placeholder_count != len(placeholders_by_code):
                continue
            bonus = term_bonus + FORM_LOG_PROB_WEIGHT * form.relative_log_prob
            form_bonuses[lowercase_text] = max(bonus, form_bonuses.get(lowercase_text, bonus))
            if form.relative_log_prob > _MIN_RELATIVE_LOG_PROB:
                spacing_overrides.update(zip(pairwise(tokens), form.no_space_flags, strict=True))
                log_prob = math.log(max(entry.term.score, _MIN_TERM_SCORE))
                target_forms.append(TermForm(text, log_prob, bonus))
    if not (target_forms or forbidden_forms):
        return []

    target_forms.sort(key=lambda form: -form.log_prob - form.bonus)
    constraint = TermConstraint(
        sentence_index=sentence_mention.sentence_index,
        start=mention.start,
        end=mention.end,
        target_forms=target_forms,
        is_hard_constraint=is_hard and bool(target_forms),
        form_bonuses=frozenset(form_bonuses.items()),
        forbidden_forms=frozenset(forbidden_forms - form_bonuses.keys()),
    )
    if not (mention.particle_span and target_forms):
        return [constraint]
    particle_start, particle_end = mention.particle_span
    particle_constraint = TermConstraint(
        sentence_index=sentence_mention.sentence_index,
        start=particle_start,
        end=particle_end,
        target_forms=[TermForm("")],
        is_hard_constraint=True,
    )
    return [constraint, particle_constraint]
