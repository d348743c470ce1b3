"""`StoredIdentifier`: the identifier that a run stores, to merge the MWEs that it finds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smtmwe.formats.cupt import CuptSentence
from smtmwe.mwe.identification.identifier import MweIdentifier
from smtmwe.mwe.identification.lexicon_identifier import LexiconIdentifier
from smtmwe.mwe.identification.trained_identifier import TrainedIdentifier
from smtmwe.text.escaping import unescape_token
from smtmwe.text.tokenized_corpus import SpanArray, TokenizedCorpus

_TOKENS_PER_CHUNK = 50_000


@dataclass(frozen=True)
class StoredIdentifier:
    """A trained CRF identifier or, if `model` is None, a lexicon."""

    model: TrainedIdentifier | None
    lexicon_entries: list[list[str]] = field(metadata={"stored_as": "entries"})
    """Pairs of an expression and its category."""
    language: str

    def find_contiguous_spans(self, corpus: TokenizedCorpus) -> SpanArray:
        """Return the mentions without a gap in `corpus`, whose tokens are escaped."""
        spans = list(self._iterate_contiguous_spans(corpus))
        starts, lengths = np.array(spans, np.int64).reshape(-1, 2).T
        return corpus.create_spans(starts, lengths)

    def _iterate_contiguous_spans(self, corpus: TokenizedCorpus) -> Iterator[tuple[int, int]]:
        """Yield the corpus index of each contiguous mention's first token, and its length."""
        for start, end in corpus.partition_sentences(_TOKENS_PER_CHUNK):
            chunk = (
                corpus.slice_sentences(start, end).compact_vocabulary().map_words(unescape_token)
            )
            sentences = [
                CuptSentence.from_forms(forms, " ".join(forms)) for forms in chunk.to_token_lists()
            ]
            sentence_starts = corpus.offsets[start:end].tolist()
            for offset, mentions in zip(sentence_starts, self._identifier(sentences), strict=True):
                for mention in mentions:
                    if not mention.has_gap:
                        yield offset + mention.word_indices[0], len(mention.word_indices)

    @cached_property
    def _identifier(self) -> MweIdentifier:
        if self.model:
            return self.model
        entries = ((expression, category) for expression, category in self.lexicon_entries)
        return LexiconIdentifier(entries, self.language)
