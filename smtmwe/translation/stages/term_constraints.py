"""Term constraints: sets the fields of `SentenceState` for glossary terms and names."""

from collections.abc import Callable, Sequence

from smtmwe.terms.constraints import TermConstraintBuilder, TokenizedSentence
from smtmwe.text.constraints import TermConstraint, TermForm, TokenSpan
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.names import NameFinder
from smtmwe.translation.stages.tokenization import collect_source_tokens
from smtmwe.translation.state import SentenceState

LiteralUseFinder = Callable[[TokenizedCorpus], list[TokenSpan]]
"""Given source tokens in their original case, returns the idioms that are used literally."""


def add_term_constraints(
    sentences: Sequence[SentenceState],
    constraint_builder: TermConstraintBuilder,
    literal_use_finder: LiteralUseFinder | None = None,
) -> None:
    """Find the glossary terms of the tokenized `sentences`, and the target forms of each.

    No term applies to a span that `literal_use_finder` returns. A word of a name that the engine
    would translate gets a constraint too.
    """
    literal_spans = []
    if literal_use_finder:
        literal_spans = literal_use_finder(collect_source_tokens(sentences).text)
    for span in literal_spans:
        sentences[span.sentence_index].literal_spans.append(span)
    if any(sentence.request.glossaries for sentence in sentences):
        _add_glossary_constraints(sentences, constraint_builder, literal_spans)
    name_finder = NameFinder(constraint_builder.text_processors)
    for sentence_index, sentence in enumerate(sentences):
        _add_name_constraints(sentence, sentence_index, name_finder)


def _add_name_constraints(
    sentence: SentenceState, sentence_index: int, name_finder: NameFinder
) -> None:
    """Force a copy of each homograph in a name, unless a glossary term covers it."""
    tokens = sentence.source_markup.tokens
    for index in name_finder.find_homographs(tokens):
        if any(term.start <= index < term.end for term in sentence.term_constraints):
            continue
        forms = [TermForm(tokens[index])]
        sentence.term_constraints.append(
            TermConstraint(sentence_index, index, index + 1, forms, is_hard_constraint=True)
        )
        sentence.name_homographs = [*sentence.name_homographs, tokens[index]]


def _add_glossary_constraints(
    sentences: Sequence[SentenceState],
    constraint_builder: TermConstraintBuilder,
    literal_spans: list[TokenSpan],
) -> None:
    constraints, spacing_overrides = constraint_builder.build_constraints(
        [_to_tokenized_sentence(sentence) for sentence in sentences], set(literal_spans)
    )
    for constraint in constraints:
        sentences[constraint.sentence_index].term_constraints.append(constraint)
    for sentence, overrides in zip(sentences, spacing_overrides, strict=True):
        sentence.spacing_overrides = overrides


def _to_tokenized_sentence(sentence: SentenceState) -> TokenizedSentence:
    placeholders = sentence.source_markup.placeholders
    return TokenizedSentence(
        sentence.source_markup.unmask_tokens(),
        sentence.no_space_before,
        {index: placeholder.symbol for index, placeholder in placeholders.items()},
        sentence.request.glossaries,
    )
