"""The tuning loop, on the Moses reference model."""

import pytest

from smtmwe.evaluation.bleu import compute_bleu
from smtmwe.moses.formats.ini import MosesIni
from smtmwe.smt.decoder.batch_decoding import SearchConfig, decode_batch
from smtmwe.smt.decoder.translation_options import collect_translation_options
from smtmwe.smt.tuning import tuning_loop
from smtmwe.smt.tuning.nbest_pool import NbestPool
from smtmwe.storage.files import InputFile
from smtmwe.text.tokenized_corpus import TokenizedCorpus


def read_corpus(path):
    return TokenizedCorpus.from_lines(InputFile.from_path(path).read_lines())


class ReferenceTuningTask:
    """A Moses model, with its test set as the dev set."""

    def __init__(self, directory):
        moses_model = MosesIni(directory / "single.ini").load_model()
        self.model = moses_model.model
        self.initial_weights = moses_model.weights
        self.options = collect_translation_options(self.model, read_corpus(directory / "test.en"))
        self.references = read_corpus(directory / "test.de")

    def decode_dev(self, weights):
        config = SearchConfig(pop_limit=50, nbest_size=30)
        return decode_batch(self.model, self.options, weights, config)

    def compute_dev_bleu(self, weights):
        pool = NbestPool.from_decoder_output(self.decode_dev(weights), self.references)
        return compute_bleu(pool.bleu_statistics[pool.offsets[:-1]].sum(axis=0))

    def tune_weights(self):
        return tuning_loop.tune_with_mert(
            self.decode_dev, self.references, self.initial_weights, seed=(1,)
        )


@pytest.fixture(scope="module")
def task(moses_reference_directory):
    return ReferenceTuningTask(moses_reference_directory)


def test_tuning_improves_dev_bleu_and_reports_bleu_of_final_weights(task):
    result = task.tune_weights()
    assert task.compute_dev_bleu(result.weights) == pytest.approx(result.dev_bleu_curve[-1])
    assert result.dev_bleu_curve[-1] > task.compute_dev_bleu(task.initial_weights) + 0.5


def test_tuning_returns_best_weights_when_optimizer_diverges(task, monkeypatch):
    def draw_negative_weights(pool, weights, rng):
        return -abs(weights) * rng.random(len(weights))

    monkeypatch.setattr(tuning_loop, "optimize_with_mert", draw_negative_weights)
    result = task.tune_weights()
    assert task.compute_dev_bleu(result.weights) == pytest.approx(max(result.dev_bleu_curve))
