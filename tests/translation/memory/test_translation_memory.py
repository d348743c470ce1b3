"""The translation options that come from fuzzy matches and from added pairs."""

from dataclasses import replace

from smtmwe.translation.memory.dynamic_phrase_table import DynamicPhraseTable

from ..stubs import create_aligned_pairs, create_memory

PAIRS = [("a b c d", "A B C D"), ("a x y z", "A X Y Z")]


def list_options(memory, line):
    options = memory.find_fuzzy_options(0, line.split()).options
    return {(option.start, option.end, option.translation) for option in options}


def test_nearest_matches_are_ordered_by_similarity():
    (index,) = create_memory(fuzzy_pairs=PAIRS).fuzzy_indexes
    actual = [(match.row, match.similarity) for match in index.find_nearest(list("axyd"), 2)]
    assert actual == [(1, 0.75), (0, 0.5)]


def test_shared_fragments_and_their_trimmed_variants_are_offered():
    actual = list_options(create_memory(fuzzy_pairs=PAIRS), "a b q d")
    assert actual == {(0, 2, "A B"), (0, 1, "A"), (1, 2, "B"), (3, 4, "D")}


def test_match_below_the_minimum_similarity_gives_no_options():
    actual = create_memory(fuzzy_pairs=PAIRS).find_fuzzy_options(0, list("abqq"))
    assert (actual.options, actual.similarity) == ([], 0)


def test_added_pair_outranks_an_equally_similar_training_pair():
    additions_index = create_memory(fuzzy_pairs=[("a b c d", "N E W S")]).training_index
    memory = replace(create_memory(fuzzy_pairs=PAIRS), additions_index=additions_index)
    assert (0, 3, "N E W") in list_options(memory, "a b c q")


def test_dynamic_phrase_table_scores_the_newer_translation_higher():
    bitext, alignment = create_aligned_pairs([("a", "old"), ("a", "new")])
    table = DynamicPhraseTable.from_aligned_pairs(bitext, alignment, ["old", "new"])
    first, second = table.find_translation_options(0, ["a"])
    assert (first.translation, second.translation) == ("new", "old")
    assert first.log_prob > second.log_prob
