"""Coarse word classes without a tagger."""

from smtmwe.tagging.tagger import tag_corpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def test_function_words_are_inferred_for_language_without_list(demo_pairs):
    corpus = TokenizedCorpus.from_lines(target.lower() for _, target in demo_pairs)
    tagged_corpus = tag_corpus(corpus, "zxx", tagger=None)
    words = " ".join(corpus.lines()).split()
    word_classes = " ".join(tagged_corpus.pos.lines()).split()
    classes_by_word = dict(zip(words, word_classes, strict=True))
    actual = [classes_by_word[word] for word in ("de", "para", "contenido")]
    assert actual == ["ADP", "ADP", "WORD"]
