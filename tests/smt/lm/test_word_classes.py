"""Word clustering by the exchange algorithm."""

import random

from smtmwe.smt.lm.word_classes import cluster_words
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def test_words_with_the_same_neighbours_share_a_class():
    rng = random.Random(1)
    word_groups = [[f"{prefix}{index}" for index in range(5)] for prefix in "abc"]
    corpus = TokenizedCorpus.from_lines(" ".join(map(rng.choice, word_groups)) for _ in range(300))

    word_classes = cluster_words(corpus, class_count=3)

    classes_per_group = [len({word_classes[word] for word in words}) for words in word_groups]
    assert classes_per_group == [1, 1, 1]
    assert len(set(word_classes.values())) == 3
