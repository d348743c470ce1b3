"""Fuzzy fragments and added phrases that would keep the meaning of a changed source word."""

from dataclasses import replace

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.alignment.word_association import compute_word_associations
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.memory.fuzzy_match import build_fuzzy_match_index
from smtmwe.translation.memory.translation_memory import MemoryIndex, TranslationMemory
from smtmwe.translation.pipeline import CorpusModels
from smtmwe.translation.polarity.model import PolarityModel

from ..stubs import (
    ENGLISH_SPANISH,
    DictionaryEngineStub,
    create_memory,
    create_pipeline,
)

PARAPHRASED_PAIR = ("page %d is not deleted", "página %d queda así guardada")
MISALIGNED_ROWS = [
    ("lock the red page now", "la página roja ahora bloquear", "0-0 1-0 2-2 3-1 4-3 4-4"),
    *[("lock", "bloquear", "0-0"), ("free", "liberar", "0-0"), ("now", "ahora", "0-0")] * 50,
]


def list_translations(memory, line):
    return {option.translation for option in memory.find_fuzzy_options(0, line.split()).options}


def create_misaligned_memory():
    sources, targets, links = zip(*MISALIGNED_ROWS, strict=True)
    bitext = Bitext(TokenizedCorpus.from_lines(sources), TokenizedCorpus.from_lines(targets))
    alignment = WordAlignment.from_lines(links)
    index = MemoryIndex(fuzzy_index=build_fuzzy_match_index(bitext, alignment))
    associations = compute_word_associations(bitext, alignment)
    return TranslationMemory(index, MemoryIndex(), word_associations=associations)


def test_fragment_with_the_translation_of_a_changed_word_is_not_offered():
    memory = create_misaligned_memory()
    query = "free the red page now"
    unchecked_translations = list_translations(replace(memory, word_associations=None), query)
    assert "página roja ahora bloquear" in unchecked_translations
    assert list_translations(memory, query) == {"roja", "página", "página roja"}


def test_hypothesis_with_the_translation_of_a_replaced_word_is_retried():
    memory = create_misaligned_memory()
    engine = DictionaryEngineStub({"free the red page now": ["bloquear ahora", "liberar ahora"]})
    models = CorpusModels(word_associations=memory.word_associations)
    pipeline = create_pipeline(engine, memory=memory, corpus_models=models)
    assert pipeline(["free the red page now"]) == ["liberar ahora"]


def test_match_is_not_repaired_if_its_paraphrased_negation_is_deleted():
    memory = create_memory(fuzzy_pairs=[PARAPHRASED_PAIR])
    assert "guardada" in list_translations(memory, "page %d is deleted")
    memory = replace(memory, polarity_model=PolarityModel.from_word_lists(ENGLISH_SPANISH))
    assert list_translations(memory, "page %d is deleted") == set()


def test_added_pair_gives_no_phrase_for_a_part_of_a_paraphrased_negation():
    memory = TranslationMemory(
        MemoryIndex(),
        create_memory(fuzzy_pairs=[PARAPHRASED_PAIR]).training_index,
        PolarityModel.from_word_lists(ENGLISH_SPANISH),
    )
    assert list_translations(memory, "deleted page") == {"página"}
    assert list_translations(memory, "is not deleted") == {"queda así guardada"}
