"""The records that carry a message, and each of its sentences, through the pipeline.

A stage reads the fields that earlier stages have set, and sets its own. Fields are listed in the
order of the stages. A field with `init=False` cannot be read before its stage has run.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from smtmwe.formats.messages import Message
from smtmwe.terms.glossary import Glossary
from smtmwe.text.constraints import InputTranslationOption, TermConstraint, TokenSpan
from smtmwe.translation.checks.base import CheckIssue
from smtmwe.translation.masking.character_references import ReferenceEncoding
from smtmwe.translation.masking.normalization import NormalizedMessage
from smtmwe.translation.masking.segmentation import SkeletonQuote
from smtmwe.translation.masking.sentence_masking import MaskedSentence
from smtmwe.translation.masking.token_markup import ProjectedMarkup, SourceMarkup, TargetToken
from smtmwe.translation.memory.exact_match import MemoryMatch
from smtmwe.translation.memory.word_substitution import WordSubstitution
from smtmwe.translation.polarity.model import PolarityMismatch
from smtmwe.translation.polarity.suspicion import NegationEdit
from smtmwe.translation.results import Origin, TranslatedPhrase, TranslationResult

_MATCH_PERCENTAGE_BY_ORIGIN = {Origin.MEMORY: 100, Origin.ADAPTED: 99}
_MAX_REPAIRED_MATCH_PERCENTAGE = 98


class MessageRequest(NamedTuple):
    """A message to translate, with the options that apply to it."""

    message: Message
    line_number: int = 1
    """The line that an error message names."""
    glossaries: Sequence[Glossary] = ()
    """In order of precedence: the message's own terms come first."""
    nbest_rank: int = 0
    """How many of the best hypotheses of each sentence to skip."""


class SentenceHypothesis(NamedTuple):
    """One entry of a sentence's n-best list."""

    tokens: list[TargetToken]
    phrases: list[TranslatedPhrase]
    model_score: float | None


class SelectedHypothesis(NamedTuple):
    """A hypothesis that is valid for its sentence, with the source's markup projected onto it."""

    hypothesis: SentenceHypothesis
    projected_markup: ProjectedMarkup


class SentenceTranslation(NamedTuple):
    """The raw text of a translated sentence, and what is known about it."""

    text: str
    phrases: Sequence[TranslatedPhrase] = ()
    model_score: float | None = None
    terms_used: Sequence[str] = ()
    fuzzy_similarity: float = 0.0
    """The similarity of the fuzzy match, or 0 if the translation uses nothing from the memory."""
    polarity_mismatch: PolarityMismatch | None = None
    suspected_mismatch: PolarityMismatch | None = None
    """A polarity mismatch on weaker evidence. It gives a warning, but no retry."""


@dataclass(eq=False, repr=False, slots=True)
class SentenceState:
    """One sentence of a message.

    The `sentence_index` of a span, term or option refers to the batch in which it was found.
    Decoding renumbers them for the batch that it builds.
    """

    request: MessageRequest
    """The request of its message."""
    masked_sentence: MaskedSentence

    # Tokenization
    source_markup: SourceMarkup = field(init=False)
    no_space_before: list[bool] = field(init=False)
    engine_tokens: list[str] = field(init=False)
    """The source tokens in the letter case of the training text."""

    # Term constraints
    literal_spans: list[TokenSpan] = field(default_factory=list)
    """The idioms that are used literally."""
    term_constraints: list[TermConstraint] = field(default_factory=list)
    name_homographs: Sequence[str] = ()
    """The words of names that have a constraint, because the corpus has them in another case."""
    spacing_overrides: Mapping[tuple[str, str], bool] = field(default_factory=dict)

    # Fuzzy matching
    memory_options: Sequence[InputTranslationOption] = ()
    fuzzy_similarity: float = 0.0
    word_substitution: WordSubstitution | None = None
    negation_edit: NegationEdit | None = None

    # Decoding
    isolated_span_stems: Sequence[set[str]] = ()
    """For each markup pair, if needed: the stems of the translation of its text alone."""
    hypotheses: Iterable[SentenceHypothesis] = ()
    """Best first. They are built on demand, and can be read once."""

    # Markup projection
    selection: SelectedHypothesis | None = None
    """None if no hypothesis of the latest decoding is valid."""

    # Detokenization
    translation: SentenceTranslation | None = None
    """None until a decoding has given a valid hypothesis."""


SegmentState = str | SkeletonQuote | SentenceState


class IcuChoice(NamedTuple):
    """An ICU or Java choice at the characters `start:end` of a message's translation."""

    start: int
    end: int
    syntax_parts: list[str]
    """The text before each branch, and then the text after the last one."""
    branches: list[MessageState]


@dataclass(eq=False, repr=False, slots=True)
class MessageState:
    """One message, or one branch of an ICU choice. It owns its sentences and its branches."""

    request: MessageRequest

    # Memory lookup
    memory_match: MemoryMatch | None = None
    """If it is set, so are its `issues`, and no engine is called."""

    # Character references
    reference_encoding: ReferenceEncoding | None = None
    """If it is set, the message of `request` has been decoded."""

    # Segmentation and masking
    normalized: NormalizedMessage | None = None
    """None for an ICU branch, which is normalized as part of its message."""
    segments: list[SegmentState] = field(default_factory=list)

    # Assembly
    icu_choices: Sequence[IcuChoice] = ()
    text: str = ""
    """The translation."""
    sentence_translations: list[SentenceTranslation] = field(default_factory=list)
    branch_translations: list[SentenceTranslation] = field(default_factory=list)
    """Those of the sentences in its ICU branches, at any depth."""

    # Checks
    issues: Sequence[CheckIssue] = ()

    @property
    def untranslated_sentences(self) -> list[SentenceState]:
        """Its sentences that have no translation yet."""
        return [
            segment
            for segment in self.segments
            if isinstance(segment, SentenceState) and segment.translation is None
        ]

    @property
    def has_failed(self) -> bool:
        """Whether a sentence of it, or of an ICU branch at any depth, has no translation."""
        pending_states = [self]
        while pending_states:
            state = pending_states.pop()
            if state.untranslated_sentences:
                return True
            pending_states += (branch for choice in state.icu_choices for branch in choice.branches)
        return False

    @property
    def all_translations(self) -> list[SentenceTranslation]:
        """The translations of its sentences, and then those of its ICU branches."""
        return self.sentence_translations + self.branch_translations

    @property
    def terms_used(self) -> list[str]:
        """The forms of glossary terms in its translation, ICU branches included."""
        return [term for translation in self.all_translations for term in translation.terms_used]

    def build_result(self) -> TranslationResult:
        """Return the result of the message, once all stages have run."""
        if self.memory_match:
            return TranslationResult(
                text=self.memory_match.text,
                origin=self.memory_match.origin,
                match_percentage=_MATCH_PERCENTAGE_BY_ORIGIN[self.memory_match.origin],
                issues=self.issues,
            )
        if self.has_failed:
            return TranslationResult(text="", origin=Origin.FAILED, issues=self.issues)
        translations = self.all_translations
        if not translations:
            return TranslationResult(text=self.text, origin=Origin.SOURCE, issues=self.issues)
        similarity = max(
            (translation.fuzzy_similarity for translation in self.sentence_translations), default=0
        )
        match_percentage = min(int(100 * similarity), _MAX_REPAIRED_MATCH_PERCENTAGE)
        return TranslationResult(
            text=self.text,
            origin=Origin.REPAIRED if similarity else Origin.MACHINE,
            match_percentage=match_percentage if similarity else None,
            model_score=_sum_model_scores(translations),
            terms_used=self.terms_used,
            phrases=[
                phrase
                for translation in self.sentence_translations
                for phrase in translation.phrases
            ],
            issues=self.issues,
        )


def _sum_model_scores(translations: list[SentenceTranslation]) -> float | None:
    scores = [entry.model_score for entry in translations if entry.model_score is not None]
    return sum(scores) if len(scores) == len(translations) else None
