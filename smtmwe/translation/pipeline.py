"""The pipeline from raw messages to checked translations, for every engine.

message → memory lookup → segmentation and masking → term constraints → decoding →
markup projection → detokenization → checks

`state.py` has the records that pass through it, and `stages/` has a module for each stage.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import batched

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.errors import validate_choice
from smtmwe.formats.messages import Message
from smtmwe.storage.files import normalize_lines
from smtmwe.tagging.tagger import TaggerReference
from smtmwe.terms.constraints import TermConstraintBuilder
from smtmwe.terms.glossary import Glossary
from smtmwe.terms.inflection.model import InflectionModel
from smtmwe.terms.termbase import TERM_MODES, Term
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessorPair, get_language_pair
from smtmwe.translation.memory.translation_memory import TranslationMemory
from smtmwe.translation.message_translator import MessageTranslator
from smtmwe.translation.polarity.model import PolarityModel
from smtmwe.translation.quantities.notation import (
    MAX_NOTATION_SAMPLE_PAIRS,
    NumberNotation,
    infer_number_notation,
)
from smtmwe.translation.results import TranslationResult
from smtmwe.translation.sentence_translator import SentenceTranslator
from smtmwe.translation.stages.checking import check_message
from smtmwe.translation.stages.memory_lookup import MemoryLookup
from smtmwe.translation.stages.polarity import add_polarity_issue
from smtmwe.translation.stages.references import escape_translation, unescape_source
from smtmwe.translation.stages.shortening import MessageShortener
from smtmwe.translation.stages.term_constraints import LiteralUseFinder
from smtmwe.translation.state import MessageRequest, MessageState
from smtmwe.translation.types import Translator
from smtmwe.translation.typography import TypographyConventions

MESSAGE_BATCH_SIZE = 2000

TermMapping = Mapping[str, str | Sequence[str]]
"""Each source term with its translation, or with several to choose from."""


@dataclass(frozen=True)
class CorpusModels:
    """The models of a run's corpus that all of its systems share. A format 1 run has none."""

    typography: TypographyConventions = field(
        default_factory=TypographyConventions, metadata={"stored_as": "habits"}
    )
    word_associations: WordAssociationTable | None = field(
        default=None, metadata={"stored_as": "affinities"}
    )
    inflection_model: InflectionModel | None = field(
        default=None, metadata={"stored_as": "inflection"}
    )
    number_notation: NumberNotation | None = None
    polarity_model: PolarityModel | None = None


@dataclass(frozen=True)
class TranslationPipeline:
    """Translates raw text: memory lookup, masking, decoding, markup projection and checks."""

    text_processors: TextProcessorPair
    translator: Translator
    corpus_models: CorpusModels = field(default_factory=CorpusModels)
    glossary_terms: Sequence[Term] = ()
    """The terms that apply to every message."""
    literal_use_finder: LiteralUseFinder | None = None
    tagger: TaggerReference | None = None
    """If it is set, a term that has a part of speech applies only to words with that tag."""
    memory: TranslationMemory | None = None

    @cached_property
    def language_pair(self) -> LanguagePair:
        """The source and the target language code."""
        return get_language_pair(self.text_processors)

    def __call__(
        self, lines: Iterable[str], terms: Iterable[TermMapping] = (), mode: str = "force"
    ) -> list[str]:
        """Return the translation of each of `lines`.

        `terms` has additional terms for each line, and `mode` is their glossary mode.
        """
        results = self.translate_messages(
            normalize_lines(lines), list(terms), validate_choice("mode", mode, TERM_MODES)
        )
        return [result.text for result in results]

    def translate_messages(
        self,
        messages: Sequence[str | Message],
        terms: Sequence[TermMapping] = (),
        mode: str = "force",
        first_line_number: int = 1,
    ) -> list[TranslationResult]:
        """Return one result for each of `messages`, in the same order.

        Args:
            messages: Raw text, or messages with the details that their document gives.
            terms: Additional terms for each message, which take precedence over the glossary.
                It may be shorter than `messages`.
            mode: The glossary mode of `terms`.
            first_line_number: The line number of the first message, for error messages.
        """
        results: list[TranslationResult] = []
        for batch in batched(enumerate(messages), MESSAGE_BATCH_SIZE, strict=False):
            states = []
            for index, message in batch:
                glossaries = self._build_glossaries(
                    terms[index] if index < len(terms) else {}, mode
                )
                line_number = first_line_number + index
                request = MessageRequest(_to_nfc_message(message), line_number, glossaries)
                states.append(MessageState(request))
            self._run_stages(states)
            results += (state.build_result() for state in states)
        return results

    def alternatives(
        self, line: str | Message, count: int, terms: TermMapping | None = None
    ) -> list[str]:
        """Return the distinct texts of the engine's `count` best translations of `line`.

        `terms` are forced. Exact matches in the memory are not used.
        """
        glossaries = self._build_glossaries(terms or {}, "force")
        states = [
            MessageState(
                MessageRequest(_to_nfc_message(line), glossaries=glossaries, nbest_rank=rank)
            )
            for rank in range(count)
        ]
        for state in states:
            unescape_source(state)
        self._message_translator.translate_states(states)
        for state in states:
            escape_translation(state)
        return list(dict.fromkeys(state.text for state in states if not state.has_failed))

    def _run_stages(self, states: Sequence[MessageState]) -> None:
        for state in states:
            self._look_up_message(state)
            if unescape_source(state):
                self._look_up_message(state)
        unmatched_states = [state for state in states if state.memory_match is None]
        self._message_translator.translate_states(unmatched_states)
        shortener = MessageShortener(self._message_translator, self._check_engine_translation)
        for state in unmatched_states:
            self._check_engine_translation(state)
            shortener.shorten_message(state)
        for state in states:
            escape_translation(state)

    def _check_engine_translation(self, state: MessageState) -> None:
        check_message(state, self.language_pair)
        add_polarity_issue(state)

    def _look_up_message(self, state: MessageState) -> None:
        if self.memory and state.memory_match is None:
            lookup = MemoryLookup(self.memory, self.language_pair, self.corpus_models.typography)
            lookup.look_up_message(state)

    @cached_property
    def _message_translator(self) -> MessageTranslator:
        term_constraint_builder = TermConstraintBuilder(
            self.text_processors, self.corpus_models.inflection_model, self.tagger
        )
        sentence_translator = SentenceTranslator(
            text_processors=self.text_processors,
            translator=self.translator,
            typography=self.corpus_models.typography,
            term_constraint_builder=term_constraint_builder,
            word_associations=self.corpus_models.word_associations,
            literal_use_finder=self.literal_use_finder,
            memory=self.memory,
            polarity_model=self.corpus_models.polarity_model,
        )
        return MessageTranslator(sentence_translator, lambda: self._number_notation)

    @cached_property
    def _number_notation(self) -> NumberNotation:
        """The stored notation or, for a run that has none, the one that its memory shows.

        Without evidence, such a run keeps the decimal separators that cannot be misread, as it
        did when it was trained.
        """
        if self.corpus_models.number_notation:
            return self.corpus_models.number_notation
        if self.memory is None:
            return NumberNotation(keeps_measure_separator=True, keeps_bare_separator=True)
        entries = self.memory.training_index.exact_index.sample_entries(MAX_NOTATION_SAMPLE_PAIRS)
        pairs = ((entry.source, entry.target) for entry in entries)
        return infer_number_notation(pairs, self.language_pair, keeps_by_default=True)

    @cached_property
    def _shared_glossaries(self) -> list[Glossary]:
        if not self.glossary_terms:
            return []
        return [Glossary(self.glossary_terms, self.language_pair.source)]

    def _build_glossaries(self, terms: TermMapping, mode: str) -> list[Glossary]:
        """Return the glossaries of a message that has `terms`, in order of precedence."""
        message_terms = [
            Term(_to_nfc(source), _to_nfc(target), mode=mode)
            for source, targets in terms.items()
            for target in ([targets] if isinstance(targets, str) else targets)
            if source.strip()
        ]
        if not message_terms:
            return self._shared_glossaries
        return [Glossary(message_terms, self.language_pair.source), *self._shared_glossaries]


def _to_nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _to_nfc_message(message: str | Message) -> Message:
    """Return `message` in NFC. If that changes it, the offset of its count is dropped."""
    if isinstance(message, str):
        return Message(_to_nfc(message))
    if unicodedata.is_normalized("NFC", message.text):
        return message
    return message._replace(text=_to_nfc(message.text), count_placeholder=None)
