"""The perceptron's training and tagging kernels, compared with NLTK's implementation."""

import random

import pytest
from nltk.tag import PerceptronTagger

from smtmwe.kernels.arrays import get_segment_ids
from smtmwe.tagging.perceptron import AveragedPerceptronTagger
from smtmwe.tagging.perceptron_training import train_perceptron
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def generate_tags(sentences, rng, noise_probability):
    """Return one of six tags for each word: a function of its length, with random noise."""

    def generate_tag(word):
        noise = int(rng.random() < noise_probability)
        return f"T{(len(word) + noise) % 6}"

    return [[generate_tag(word) for word in sentence] for sentence in sentences]


def train_nltk_tagger(sentences, sentence_tags, epoch_count):
    tagged_sentences = [
        list(zip(words, tags, strict=True))
        for words, tags in zip(sentences, sentence_tags, strict=True)
        if words
    ]
    tagger = PerceptronTagger(load=False)
    tagger.train(tagged_sentences, nr_iter=epoch_count)
    return tagger


def get_weights_by_feature_and_tag(tagger):
    feature_ids = get_segment_ids(tagger.weight_offsets)
    entries = zip(feature_ids, tagger.weight_tag_ids, tagger.weights, strict=True)
    return {
        (tagger.feature_names[feature_id], tag_id): weight for feature_id, tag_id, weight in entries
    }


def test_predicted_tags_equal_those_of_nltk(demo_pairs):
    sentences = [source.split() for source, _ in demo_pairs[:1500]]
    training_sentences = sentences[:700]
    training_tags = generate_tags(training_sentences, random.Random(1), noise_probability=0.2)
    nltk_tagger = train_nltk_tagger(training_sentences, training_tags, epoch_count=2)
    tagger = AveragedPerceptronTagger.from_nltk(nltk_tagger)

    actual = tagger.predict_tags(
        TokenizedCorpus.from_lines(map(" ".join, sentences))
    ).to_token_lists()
    expected = [[tag for _, tag in nltk_tagger.tag(sentence)] for sentence in sentences]
    assert actual == expected


@pytest.mark.parametrize("seed", range(3))
def test_trained_weights_equal_those_of_nltk(demo_pairs, seed):
    side_index = seed % 2
    lines = [pair[side_index] for pair in demo_pairs[: 300 * (seed + 1)]]
    corpus = TokenizedCorpus.from_lines(["", *lines])
    sentences = corpus.to_token_lists()
    tags = generate_tags(sentences, random.Random(seed), noise_probability=0.1)
    pos = TokenizedCorpus.from_lines(map(" ".join, tags))
    treebank = TaggedCorpus.from_unparsed(surface=corpus, lemma=corpus, pos=pos)

    actual = train_perceptron(treebank, epoch_count=3, seed=seed)
    random.seed(seed)  # NLTK shuffles with the global generator.
    expected = AveragedPerceptronTagger.from_nltk(train_nltk_tagger(sentences, tags, epoch_count=3))
    assert actual.tags == expected.tags
    assert actual.unambiguous_tags == expected.unambiguous_tags
    assert get_weights_by_feature_and_tag(actual) == get_weights_by_feature_and_tag(expected)
