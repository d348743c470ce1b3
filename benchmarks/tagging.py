"""Compare the perceptron tagger with NLTK's in CPU time and accuracy, on one thread.

python benchmarks/tagging.py                       # the English Web Treebank
python benchmarks/tagging.py --train TRAIN.conllu --test TEST.conllu

Both taggers start from lists of tokens and end with lists of tags, so the conversions to and from
arrays are part of smtmwe's times. Reading the treebanks and compiling the kernels are not timed.
"""

import gc
import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from measurement import DATA_DIRECTORY
from nltk.tag import PerceptronTagger

import smtmwe
from smtmwe.kernels.arrays import compute_offsets
from smtmwe.storage.files import InputFile
from smtmwe.tagging.conllu import read_conllu
from smtmwe.tagging.perceptron_training import train_perceptron
from smtmwe.tagging.tagged_corpus import TaggedCorpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.text.vocabulary import intern_words

TREEBANK_DIRECTORY = DATA_DIRECTORY / "treebanks"
SEED = 1
WARM_UP_SENTENCE_COUNT = 50

type TokenLists = list[list[str]]
type TagFunction = Callable[[TokenLists], TokenLists]


class TreebankSentences(NamedTuple):
    """The words of each sentence, and their gold tags."""

    words: TokenLists
    tags: TokenLists


class TaggerMeasurement(NamedTuple):
    """The CPU times of one tagger, and its tags for the test set."""

    training_seconds: float
    tagging_seconds: float
    predicted_tags: TokenLists


def read_treebank(path: Path) -> TreebankSentences:
    """Read the CoNLL-U file at `path` as `smtmwe tagger train` does."""
    treebank = read_conllu(InputFile.from_path(path), keep_contractions=True)
    return TreebankSentences(treebank.surface.to_token_lists(), treebank.pos.to_token_lists())


def build_corpus(sentences: TokenLists) -> TokenizedCorpus:
    """Convert `sentences` to arrays. Treebank tokens may contain spaces, so none are joined."""
    word_index: dict[str, int] = {}
    word_ids = intern_words((word for sentence in sentences for word in sentence), word_index)
    offsets = compute_offsets(np.array([len(sentence) for sentence in sentences]))
    return TokenizedCorpus(list(word_index), word_ids, offsets)


def train_smtmwe_tagger(train: TreebankSentences, epoch_count: int) -> TagFunction:
    words = build_corpus(train.words)
    treebank = TaggedCorpus.from_unparsed(words, words, build_corpus(train.tags))
    tagger = train_perceptron(treebank, epoch_count, SEED)
    return lambda sentences: tagger.predict_tags(build_corpus(sentences)).to_token_lists()


def train_nltk_tagger(train: TreebankSentences, epoch_count: int) -> TagFunction:
    tagged_sentences = [
        list(zip(words, tags, strict=True))
        for words, tags in zip(train.words, train.tags, strict=True)
    ]
    tagger = PerceptronTagger(load=False)
    random.seed(SEED)
    tagger.train(tagged_sentences, nr_iter=epoch_count)
    return lambda sentences: [[tag for _, tag in tagger.tag(words)] for words in sentences]


def measure_tagger(
    train_tagger: Callable[[TreebankSentences, int], TagFunction],
    train: TreebankSentences,
    test: TreebankSentences,
    epoch_count: int,
) -> TaggerMeasurement:
    """Time `train_tagger` on `train`, and one first call of the resulting tagger on `test`."""
    warm_up = TreebankSentences(
        train.words[:WARM_UP_SENTENCE_COUNT], train.tags[:WARM_UP_SENTENCE_COUNT]
    )
    train_tagger(warm_up, 1)(warm_up.words)

    gc.collect()
    start_time = time.process_time()
    tag_sentences = train_tagger(train, epoch_count)
    training_seconds = time.process_time() - start_time

    gc.collect()
    start_time = time.process_time()
    predicted_tags = tag_sentences(test.words)
    tagging_seconds = time.process_time() - start_time
    return TaggerMeasurement(training_seconds, tagging_seconds, predicted_tags)


def compute_accuracy(actual: TokenLists, expected: TokenLists) -> float:
    """Return the fraction of tokens whose tags in `actual` and `expected` are equal."""
    return float(np.mean(np.concatenate(actual) == np.concatenate(expected)))


@click.command(help=__doc__)
@click.option("--train", "train_path", default=TREEBANK_DIRECTORY / "en_ewt-train.conllu.gz")
@click.option("--test", "test_path", default=TREEBANK_DIRECTORY / "en_ewt-test.conllu.gz")
@click.option("--rounds", "epoch_count", default=5)
def main(train_path: Path, test_path: Path, epoch_count: int) -> None:
    train = read_treebank(train_path)
    test = read_treebank(test_path)
    with smtmwe.jobs(1):
        smtmwe_result = measure_tagger(train_smtmwe_tagger, train, test, epoch_count)
    nltk_result = measure_tagger(train_nltk_tagger, train, test, epoch_count)

    print(f"{sum(map(len, train.words))} training tokens, {sum(map(len, test.words))} test tokens")
    for name, result in (("smtmwe", smtmwe_result), ("NLTK", nltk_result)):
        print(
            f"{name}: training {result.training_seconds:.2f} s, "
            f"tagging {result.tagging_seconds:.3f} s, "
            f"accuracy {compute_accuracy(result.predicted_tags, test.tags):.2%}"
        )
    training_ratio = nltk_result.training_seconds / smtmwe_result.training_seconds
    tagging_ratio = nltk_result.tagging_seconds / smtmwe_result.tagging_seconds
    agreement = compute_accuracy(smtmwe_result.predicted_tags, nltk_result.predicted_tags)
    print(f"NLTK / smtmwe: training {training_ratio:.1f}, tagging {tagging_ratio:.1f}")
    print(f"identical tags: {agreement:.2%}")


if __name__ == "__main__":
    main()
