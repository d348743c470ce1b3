"""Kneser-Ney estimation, against KenLM's totals and a plain back-off scorer."""

import math
import random

import numpy as np
import pytest

import smtmwe
from smtmwe.moses.formats.arpa import read_arpa
from smtmwe.smt.lm import kneser_ney
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from ..lm_scoring import score_sentences
from ..random_corpora import generate_corpus


def generate_lines(seed, line_count, vocabulary_size):
    """Return lines of 0 to 8 words with a skewed distribution."""
    rng = random.Random(seed)
    return [
        " ".join(f"w{int(vocabulary_size * rng.random() ** 3)}" for _ in range(rng.randrange(9)))
        for _ in range(line_count)
    ]


class ReferenceBackoffModel:
    """Textbook back-off over dictionaries whose keys are tuples of words."""

    def __init__(self):
        self.log_probs = {}
        self.backoff_weights = {}

    @classmethod
    def from_arpa(cls, path):
        """Read the ARPA file at `path`. Logarithms are to base 10."""
        reference = cls()
        for line in path.read_text().splitlines():
            if "\t" in line:
                log_prob, words, *backoff = line.split("\t")
                ngram = tuple(words.split())
                reference.log_probs[ngram] = float(log_prob)
                reference.backoff_weights[ngram] = float(backoff[0]) if backoff else 0.0
        return reference

    @classmethod
    def from_ngram_model(cls, model):
        """Copy the scores of `model`. Logarithms are natural."""
        reference = cls()
        ngrams = [()]
        for level in model.levels:
            entries = zip(level.context_indices, level.word_ids, strict=True)
            ngrams = [(*ngrams[context], model.vocabulary[word_id]) for context, word_id in entries]
            reference.log_probs.update(zip(ngrams, level.log_probs, strict=True))
            reference.backoff_weights.update(zip(ngrams, level.backoff_weights, strict=True))
        return reference

    def score_ngram(self, *words):
        """Return the log probability of the last of `words`, given the others."""
        ngram = tuple(word if (word,) in self.log_probs else "<unk>" for word in words)
        if ngram in self.log_probs:
            return self.log_probs[ngram]
        return self.backoff_weights.get(ngram[:-1], 0) + self.score_ngram(*ngram[1:])

    def score_sentence(self, line):
        words = ["<s>", *line.split(), "</s>"]
        return sum(self.score_ngram(*words[:end]) for end in range(2, len(words) + 1))


@pytest.mark.parametrize(
    ("line_count", "order", "kenlm_total"),
    [(1, 2, -450.124), (3, 5, -671.511), (40, 3, -991.43), (2000, 5, -1100.778)],
)
def test_sentence_scores_equal_kenlm(tmp_path, line_count, order, kenlm_total):
    """Each `kenlm_total` is the output of KenLM's `query` for the same file and test lines."""
    train_lines = generate_lines(1, line_count, 300)
    test_lines = generate_lines(2, 100, 400)
    arpa_path = tmp_path / "lm.arpa"
    smtmwe.lm(train_lines, arpa_path, order)
    reference = ReferenceBackoffModel.from_arpa(arpa_path)
    expected = np.array([reference.score_sentence(line) for line in test_lines])
    assert expected.sum() == pytest.approx(kenlm_total, abs=0.001)

    estimated_model = estimate_ngram_model(TokenizedCorpus.from_lines(train_lines), order)
    for model in (estimated_model, read_arpa(arpa_path)):
        actual = score_sentences(model, TokenizedCorpus.from_lines(test_lines))
        np.testing.assert_allclose(actual, expected * math.log(10), rtol=1e-5)


@pytest.mark.parametrize("lines", [["a a a a"] * 5, [""], generate_lines(3, 300, 20)])
def test_probabilities_sum_to_one(tmp_path, lines):
    smtmwe.lm(lines, tmp_path / "lm.arpa", 3)
    reference = ReferenceBackoffModel.from_arpa(tmp_path / "lm.arpa")
    vocabulary = {*" ".join(lines).split(), "</s>", "new"}
    for context in ("", "a a", "w0 w1", "new w0"):
        log_probs = [reference.score_ngram("<s>", *context.split(), word) for word in vocabulary]
        assert sum(10**log_prob for log_prob in log_probs) == pytest.approx(1, abs=1e-5)


@pytest.fixture
def pruned_model(monkeypatch):
    monkeypatch.setattr(kneser_ney, "_PRUNING_THRESHOLD_TOKENS", 0)
    return estimate_ngram_model(generate_corpus(1, line_count=150), 4, enable_pruning=True)


def test_pruning_removes_most_ngrams_of_highest_order(pruned_model):
    full_model = estimate_ngram_model(generate_corpus(1, line_count=150), 4)
    assert len(pruned_model.levels[3].word_ids) < len(full_model.levels[3].word_ids) / 2


def test_pruned_probabilities_sum_to_one(pruned_model):
    reference = ReferenceBackoffModel.from_ngram_model(pruned_model)
    vocabulary = [word for word in pruned_model.vocabulary if word != "<s>"]
    contexts = [ngram for ngram in reference.log_probs if len(ngram) < 4]
    for context in contexts:
        total = sum(math.exp(reference.score_ngram(*context, word)) for word in vocabulary)
        assert total == pytest.approx(1, abs=0.02)
