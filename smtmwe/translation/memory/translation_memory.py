"""The translation memory of a run: its training pairs, and the pairs that were added later."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from smtmwe.alignment.word_association import WordAssociationTable
from smtmwe.text.constraints import InputTranslationOption
from smtmwe.translation.memory.dynamic_phrase_table import DynamicPhraseTable
from smtmwe.translation.memory.exact_match import ExactMatchIndex
from smtmwe.translation.memory.fragment_checker import FragmentChecker
from smtmwe.translation.memory.fuzzy_match import MIN_FUZZY_SIMILARITY, FuzzyMatchIndex
from smtmwe.translation.memory.word_substitution import WordSubstitution
from smtmwe.translation.polarity.model import PolarityModel
from smtmwe.translation.polarity.suspicion import NegationEdit

_MAX_FUZZY_QUERY_TOKENS = 200


@dataclass(frozen=True)
class MemoryIndex:
    """One set of sentence pairs, indexed for exact lookup and for fuzzy match repair."""

    exact_index: ExactMatchIndex = field(
        default_factory=lambda: ExactMatchIndex.from_entries([]), metadata={"stored_as": "entries"}
    )
    fuzzy_index: FuzzyMatchIndex | None = field(default=None, metadata={"stored_as": "examples"})


class MemoryOptions(NamedTuple):
    """What the memory offers to the decoder for one sentence."""

    options: list[InputTranslationOption]
    similarity: float
    """The similarity of the fuzzy match that gave options, or 0 if none is similar enough."""
    word_substitution: WordSubstitution | None = None
    negation_edit: NegationEdit | None = None


@dataclass(frozen=True)
class TranslationMemory:
    """The training pairs and the added pairs. Where both match equally, the added pair is used."""

    training_index: MemoryIndex
    additions_index: MemoryIndex
    polarity_model: PolarityModel | None = None
    """If it is set, no option has only a part of a paraphrased negation."""
    word_associations: WordAssociationTable | None = None
    """If it is set, no fuzzy fragment has the translation of a source word that has changed."""

    @cached_property
    def dynamic_phrase_table(self) -> DynamicPhraseTable | None:
        """The phrase pairs of the added pairs, if there are any."""
        added_pairs = self.additions_index.fuzzy_index
        if not added_pairs:
            return None
        training_pairs = self.training_index.fuzzy_index
        _, training_target_words = training_pairs.vocabularies if training_pairs else ([], [])
        bitext, alignment = added_pairs.select_pairs(range(len(added_pairs)))
        return DynamicPhraseTable.from_aligned_pairs(
            bitext, alignment, training_target_words, self.polarity_model
        )

    @cached_property
    def _fragment_checker(self) -> FragmentChecker:
        return FragmentChecker(
            self.training_index.fuzzy_index, self.polarity_model, self.word_associations
        )

    @property
    def fuzzy_indexes(self) -> list[FuzzyMatchIndex]:
        """The non-empty fuzzy match indexes, in order of precedence."""
        indexes = (self.additions_index.fuzzy_index, self.training_index.fuzzy_index)
        return [index for index in indexes if index]

    def find_fuzzy_options(self, sentence_index: int, tokens: list[str]) -> MemoryOptions:
        """Return the fragments of the best fuzzy match of `tokens`, and the added phrase pairs.

        `tokens` are preprocessed. The options are labelled with `sentence_index`.
        """
        fuzzy_indexes = self.fuzzy_indexes
        if not fuzzy_indexes or len(tokens) > _MAX_FUZZY_QUERY_TOKENS:
            return MemoryOptions([], similarity=0.0)
        best_index = None
        best_match = None
        for index in fuzzy_indexes:
            match = index.find_best_match(tokens)
            if match.similarity > (best_match.similarity if best_match else MIN_FUZZY_SIMILARITY):
                best_index, best_match = index, match
        options: list[InputTranslationOption] = []
        substitution = negation_edit = None
        if best_index and best_match:
            pair, _ = best_index.select_pairs([best_match.row])
            substitution = self._fragment_checker.find_word_substitution(pair, tokens)
            negation_edit = self._fragment_checker.find_negation_edit(pair, tokens)
            options += best_index.extract_matching_phrases(
                sentence_index, tokens, best_match, self._fragment_checker.mark_safe_fragments
            )
        if self.dynamic_phrase_table:
            options += self.dynamic_phrase_table.find_translation_options(sentence_index, tokens)
        similarity = best_match.similarity if best_match else 0.0
        return MemoryOptions(options, similarity, substitution, negation_edit)
