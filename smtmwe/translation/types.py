"""The interface between the pipeline and the engines, and the stored form of translations."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from smtmwe.kernels.arrays import BoolArray, Float64Array, Int32Array, Int64Array, compute_offsets
from smtmwe.text.constraints import InputTranslationOption, TermConstraint, TokenSpan
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.names import NameFinder

MEMORY_PHRASE_ORIGIN = "memory"
"""The origin of a phrase that an engine took from `SourceBatch.memory_options`."""
COPIED_PHRASE_ORIGIN = "copied"
"""The origin of a source word that is copied to the translation."""
REPLACEMENT_CHARACTER = "\ufffd"
"""What a raw-text model writes for a character that is not in its vocabulary."""

type PhraseRejector = Callable[[Bitext], BoolArray]
"""Returns for each phrase pair whether an engine should avoid it."""


class RawTextContext(NamedTuple):
    """What an engine needs to read a batch as raw text, and to return raw text as tokens."""

    source_tokens: Sequence[list[str]]
    """Each sentence's escaped tokens, in their original case."""
    no_space_before: Sequence[list[bool]]
    """For each of those tokens: whether it follows the previous one without a space."""
    target_tokenizer: Tokenizer


@dataclass(frozen=True)
class SourceBatch:
    """One batch of masked sentences for an engine."""

    text: TokenizedCorpus
    """Their tokens, preprocessed as the training text was."""
    term_constraints: Sequence[TermConstraint] = ()
    reordering_zones: Sequence[TokenSpan] = ()
    """Spans whose translations should be contiguous. Two may nest, but must not cross."""
    no_join_spans: Sequence[TokenSpan] = ()
    """Spans whose words must not be merged into one token."""
    nbest_size: int = 1
    """How many hypotheses are requested for each sentence. An engine may return fewer."""
    memory_options: Sequence[InputTranslationOption] = ()
    """Fragments from the memory, which an engine may ignore. None overlaps a term."""
    raw_text_context: RawTextContext | None = None
    """The pipeline always sets it. Tuning and training, which have only tokens, do not."""
    phrase_rejectors: Sequence[PhraseRejector] = ()
    """An engine may ignore them. The pipeline sets them only when it decodes a sentence again."""
    name_finder: NameFinder | None = None
    """It reads the tokens of `raw_text_context`."""

    def find_names(self, sentence_index: int) -> set[str]:
        """Return the words of the sentence at `sentence_index` that an engine must copy.

        Those are names that the corpus lacks, which a phrase-based engine copies in any case.
        """
        if not (self.name_finder and self.raw_text_context):
            return set()
        return self.name_finder.find_names(self.raw_text_context.source_tokens[sentence_index])


@dataclass(frozen=True)
class NbestBatch:
    """The hypotheses of each sentence, best first, each as a sequence of phrases."""

    hypothesis_offsets: Int64Array
    """Sentence `s` has the hypotheses `hypothesis_offsets[s]:hypothesis_offsets[s + 1]`."""
    scores: Float64Array
    """The model score of each hypothesis, or NaN if the engine gives none."""
    phrase_offsets: Int64Array
    """Hypothesis `h` has the phrases `phrase_offsets[h]:phrase_offsets[h + 1]`."""
    phrases: TokenizedCorpus
    source_spans: Int32Array
    """The start and end of the source tokens that each phrase translates: (phrases, 2)."""
    phrase_origins: list[str]
    """What supplied each phrase, such as a table or the glossary. Empty if the engine has no
    phrases of its own to report."""
    no_space_before: BoolArray | None = None
    """For each token of `phrases`, if the engine writes raw text. Such tokens also have their
    final letter case."""

    @classmethod
    def from_phrases(
        cls, sentences: Sequence[Sequence[tuple[str, int, int]]], origin: str | None
    ) -> NbestBatch:
        """Return one unscored hypothesis for each of `sentences`.

        A phrase is its space-separated tokens, and the start and end of its source span. All
        phrases have the same `origin`, or none.
        """
        phrases = [phrase for sentence in sentences for phrase in sentence]
        source_spans = np.array([(start, end) for _, start, end in phrases], np.int32)
        return cls(
            hypothesis_offsets=np.arange(len(sentences) + 1),
            scores=np.full(len(sentences), np.nan),
            phrase_offsets=compute_offsets(np.array(list(map(len, sentences)))),
            phrases=TokenizedCorpus.from_lines(text for text, _, _ in phrases),
            source_spans=source_spans.reshape(-1, 2),
            phrase_origins=[] if origin is None else [origin] * len(phrases),
        )

    @property
    def hypotheses(self) -> TokenizedCorpus:
        """The tokens of each hypothesis, as one row."""
        return replace(self.phrases, offsets=self.phrases.offsets[self.phrase_offsets])

    @property
    def best_hypotheses(self) -> TokenizedCorpus:
        """The tokens of the best hypothesis of each sentence."""
        return self.hypotheses.select_sentences(self.hypothesis_offsets[:-1])


class Translator(Protocol):
    """A built system, as the pipeline uses it. `RawTextAdapter` makes one of a `RawTextModel`."""

    @property
    def provides_alignment(self) -> bool:
        """Whether its phrases have narrow source spans, and it can return n-best lists."""

    def translate_batch(self, source: SourceBatch) -> NbestBatch:
        """Return at least one hypothesis for each sentence of `source`."""


@runtime_checkable
class BeamSearchTranslator(Protocol):
    """A network that has no n-best lists, but can return another hypothesis of its beam."""

    def select_beam_rank(self, beam_rank: int) -> Translator:
        """Return a translator that skips the `beam_rank` best hypotheses, or all but the last."""


class RawTextModel(Protocol):
    """A pretrained or chat model, which tokenizes for itself and reads and writes raw text."""

    def translate_lines(self, lines: Sequence[str]) -> list[str]:
        """Return the translation of each of `lines`, which may contain `REPLACEMENT_CHARACTER`."""

    def find_unencodable_words(self, words: Iterable[str]) -> list[str]:
        """Return those of `words` that its tokenizer would change or drop."""


@dataclass(frozen=True)
class StoredTranslations:
    """The translations of a test set, as a run directory stores them: one list for each field.

    `results.to_stored_translations` builds it. Each list after `lines` has an item for each line,
    or is empty if it is unknown. A new field needs a default, so that older runs still load.
    """

    lines: list[str]
    phrases: list[list[str]] = field(default_factory=list)
    """Each phrase as its origin, a tab, and its words."""
    origins: list[str] = field(default_factory=list)
    """Values of `Origin`."""
    scores: list[float | None] = field(default_factory=list)
    """The model score; 0 for a line that is its source, and otherwise None if it has no score."""
    issues: list[list[str]] = field(default_factory=list, metadata={"stored_as": "faults"})
    """Each check issue as `kind: detail`."""
    match_percentages: list[int] = field(default_factory=list, metadata={"stored_as": "matches"})
    """The similarity of the memory match, or 0 if there is none."""
    terms_used: list[list[str]] = field(default_factory=list, metadata={"stored_as": "terms"})
    """The forms of glossary terms that the line contains."""
