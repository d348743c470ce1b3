"""Fuzzy matching: sets `memory_options`, `fuzzy_similarity` and the edits to the fuzzy match."""

from collections.abc import Sequence

from smtmwe.translation.memory.translation_memory import TranslationMemory
from smtmwe.translation.state import SentenceState


def add_memory_options(sentences: Sequence[SentenceState], memory: TranslationMemory) -> None:
    """Give each of `sentences` the translation options from `memory` that overlap no term."""
    for sentence_index, sentence in enumerate(sentences):
        memory_options = memory.find_fuzzy_options(sentence_index, sentence.engine_tokens)
        options = memory_options.options
        for term in sentence.term_constraints:
            options = [
                option for option in options if option.end <= term.start or term.end <= option.start
            ]
        sentence.memory_options = options
        sentence.fuzzy_similarity = memory_options.similarity
        sentence.word_substitution = memory_options.word_substitution
        sentence.negation_edit = memory_options.negation_edit
