"""The termbase data model: concepts with their variants, and the flat terms used in translation."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from typing import NamedTuple

PREFER_MODE = "prefer"
"""The target gets a score bonus, and the engine may still choose another translation."""
FORCE_MODE = "force"
"""The output must contain the target, in any inflected form."""
EXACT_MODE = "exact"
"""The output must contain the target uninflected."""
KEEP_MODE = "keep"
"""The matched source text is copied to the output. The term needs no target."""
TERM_MODES = (PREFER_MODE, FORCE_MODE, EXACT_MODE, KEEP_MODE)
"""The modes that a user can select as the default of a glossary."""
FORBID_MODE = "forbid"
"""The mode of a term whose target must be avoided."""
IDIOM_TAG = "IDIOM"

_ADMITTED_SCORE_FACTOR = 0.1
"""Multiplies the score of an admitted target if its source also has a preferred target."""
_PARTS_OF_SPEECH_BY_LABEL = {
    **dict.fromkeys(["noun", "n", "nn", "substantive"], "NOUN"),
    **dict.fromkeys(["propn", "propernoun"], "PROPN"),
    **dict.fromkeys(["verb", "v", "vb"], "VERB"),
    **dict.fromkeys(["adj", "adjective"], "ADJ"),
    **dict.fromkeys(["adv", "adverb"], "ADV"),
    **dict.fromkeys(["idiom", "idiomatic"], IDIOM_TAG),
}


class Term(NamedTuple):
    """One glossary or dictionary entry, as raw text. Runs store the fields in this order."""

    source: str
    target: str
    score: float = 1.0
    """The translation probability, from 0 to 1."""
    mode: str | None = None
    """One of `TERM_MODES`, `FORBID_MODE`, or None for the glossary's default mode."""
    part_of_speech: str = ""
    """A UPOS tag, `IDIOM_TAG`, or the empty string if unspecified."""


class TermStatus(Enum):
    """The status of a variant. Each value lists the labels that termbases use for it."""

    PREFERRED = "preferred approved standard standardized recommended accepted valid ok yes"
    ADMITTED = "admitted allowed permitted"
    FORBIDDEN = (
        "forbidden forbid deprecated notrecommended superseded obsolete banned donotuse prohibited"
    )
    REJECTED = "rejected reject no"
    """A reviewer has marked the entry as not a term, so it has no effect."""

    @classmethod
    def from_label(cls, label: str) -> TermStatus | None:
        """Return the status that `label` names, or None. TBX's `deprecatedTerm-admn-sts` works."""
        status_name = re.sub("(term)?(admnsts)?$", "", normalize_label(label))
        return next((status for status in cls if status_name in status.value.split()), None)


class ConceptVariant(NamedTuple):
    """One designation of a concept in one language."""

    text: str
    status: TermStatus | None = None
    part_of_speech: str = ""


class Concept(NamedTuple):
    """A termbase entry, with its variants in the source and target languages."""

    source_variants: list[ConceptVariant]
    target_variants: list[ConceptVariant]
    score: float = 1.0
    mode: str | None = None

    def iterate_terms(self) -> Iterator[Term]:
        """Yield a term for each pair of a source variant and a target that is not rejected.

        The status of a source variant is ignored, because any of them may occur in the input.
        In `keep` mode, each source variant yields one term, with the first target if there is one.
        """
        for source in self.source_variants:
            if self.mode == KEEP_MODE:
                target_text = self.target_variants[0].text if self.target_variants else ""
                yield Term(source.text, target_text, self.score, KEEP_MODE, source.part_of_speech)
                continue
            for target in self.target_variants:
                if target.status is TermStatus.REJECTED:
                    continue
                mode = FORBID_MODE if target.status is TermStatus.FORBIDDEN else self.mode
                part_of_speech = source.part_of_speech or target.part_of_speech
                yield Term(source.text, target.text, self.score, mode, part_of_speech)


def flatten_termbase(termbase: Iterable[Concept]) -> list[Term]:
    """Return the terms of all concepts in `termbase`.

    The score of an admitted target is reduced if any concept gives the same source a preferred
    target, or one without a status.
    """
    concepts = list(termbase)
    sources_with_preferred_target = {
        source.text
        for concept in concepts
        if any(target.status in (TermStatus.PREFERRED, None) for target in concept.target_variants)
        for source in concept.source_variants
    }
    terms = []
    for concept in concepts:
        admitted_targets = {
            target.text
            for target in concept.target_variants
            if target.status is TermStatus.ADMITTED
        }
        for term in concept.iterate_terms():
            if term.source in sources_with_preferred_target and term.target in admitted_targets:
                term = term._replace(score=term.score * _ADMITTED_SCORE_FACTOR)
            terms.append(term)
    return terms


def normalize_label(label: str) -> str:
    """Return the ASCII letters of `label` in lower case: `Source term` equals `source_term`."""
    return re.sub("[^a-z]", "", label.lower())


def parse_part_of_speech(label: str) -> str:
    """Return the UPOS tag or `IDIOM_TAG` that `label` names, or the empty string."""
    return _PARTS_OF_SPEECH_BY_LABEL.get(normalize_label(label), "")


def apply_default_mode(terms: Iterable[Term], mode: str | None) -> tuple[Term, ...]:
    """Return `terms`, with `mode` (`prefer` if it is None) set on those that have no mode."""
    default_mode = mode or PREFER_MODE
    return tuple(
        term
        if term.mode
        else Term(term.source, term.target, term.score, default_mode, term.part_of_speech)
        for term in terms
    )
