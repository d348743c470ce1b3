"""Finding the names of a source sentence that the training corpus lacks, to copy them as typed."""

from dataclasses import dataclass
from itertools import pairwise

from smtmwe.tagging.lemmatization import is_known_word, lemmatize_word
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.text.preprocessing.truecaser import (
    Truecaser,
    find_positional_capitals,
    is_noun_capitalizing,
)


@dataclass(frozen=True)
class NameFinder:
    """Finds names by their capitals and by the vocabulary of the truecasers.

    Its methods take the escaped `tokens` of one sentence, in their original case. They find nothing
    in an uppercase sentence, or if the run lowercases its text.
    """

    text_processors: TextProcessorPair

    def find_names(self, tokens: list[str]) -> set[str]:
        """Return the words of `tokens` that belong to a name that the corpus lacks.

        An unknown word whose capital may be due to its position is looked up in a dictionary,
        which takes half a second to load. A dictionary word counts only next to a name.
        """
        truecaser = self.text_processors.source.truecaser
        if not truecaser:
            return set()
        unknown_indices = _find_unknown_capitalized_words(tokens, truecaser)
        if not unknown_indices:
            return set()
        language = self.text_processors.source.language_code
        if is_noun_capitalizing(language):
            # A single unknown word is usually a compound noun.
            unknown_indices = _select_neighbors(unknown_indices, unknown_indices)
        positional_indices = find_positional_capitals(tokens)
        name_indices = {
            index
            for index in unknown_indices
            if index not in positional_indices or not _is_common_word(tokens[index], language)
        }
        name_indices |= _select_neighbors(unknown_indices, name_indices)
        return {tokens[index] for index in [*name_indices, *self.find_homographs(tokens)]}

    def find_homographs(self, tokens: list[str]) -> list[int]:
        """Return the indices of the words of names that the corpus has only in another case.

        Truecasing would turn them into ordinary words, as `Dup` in `Déjà Dup`. Such a word is rare
        in the corpus, and next to an unknown capitalized word. If their capitals may be due to
        their position, the target side of the corpus must also have it, untranslated.
        """
        source, target = (processor.truecaser for processor in self.text_processors)
        has_adjacent_capitals = any(
            left[0].isupper() and right[0].isupper() for left, right in pairwise(tokens)
        )
        if not (has_adjacent_capitals and source and target):
            return []
        unknown_indices = _find_unknown_capitalized_words(tokens, source)
        if not unknown_indices:
            return []
        positional_indices = find_positional_capitals(tokens)
        homograph_indices = []
        for index, token in enumerate(tokens):
            neighbor_indices = unknown_indices & {index - 1, index + 1}
            if not (neighbor_indices and token.istitle() and source.is_rare_homograph(token)):
                continue
            is_positional = index in positional_indices or neighbor_indices <= positional_indices
            if not is_positional or target.has_word(token):
                homograph_indices.append(index)
        return homograph_indices


def _find_unknown_capitalized_words(tokens: list[str], truecaser: Truecaser) -> set[int]:
    indices = {
        index
        for index, token in enumerate(tokens)
        if token[0].isupper() and len(token) > 1 and not truecaser.has_word(token)
    }
    return set() if indices and "".join(tokens).isupper() else indices


def _select_neighbors(indices: set[int], anchor_indices: set[int]) -> set[int]:
    """Return those of `indices` that are adjacent to one of `anchor_indices`."""
    return {index for index in indices if anchor_indices & {index - 1, index + 1}}


def _is_common_word(word: str, language: str) -> bool:
    """Whether the dictionary of `language` has `word` with a lowercase lemma."""
    return is_known_word(word, language) and lemmatize_word(word, language).islower()
