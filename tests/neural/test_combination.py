"""Systems that combine the phrase-based engine with a guided or a pretrained network."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch

import smtmwe
from smtmwe.combination.candidate_filter import NeuralHypothesisFilter
from smtmwe.combination.guided_transformer import GuidedTransformer
from smtmwe.combination.nbest import NeuralHypothesis, WeightedHypotheses
from smtmwe.combination.ngram_features import REMAINING_NGRAM_COLUMN, NgramPosteriors
from smtmwe.combination.reranking import RerankingCandidates, rank_candidates, tune_reranker
from smtmwe.combination.translator import CombinedTranslator
from smtmwe.kernels.arrays import compute_offsets
from smtmwe.neural.config import ModelConfig
from smtmwe.neural.preprocessing.subwords import BOS_ID, EOS_ID, build_id_corpus
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.types import SourceBatch

from ..corpus_formats import ENCODERS_BY_FILE_NAME

MAX_NGRAM_ORDER = 5
BOS_PADDING = [BOS_ID] * (MAX_NGRAM_ORDER - 1)


def build_hypothesis_group(id_rows, weights):
    """Return `id_rows` as the hypotheses of one sentence, aligned monotonically."""
    source_positions = np.concatenate([np.arange(len(row)) for row in id_rows])
    return WeightedHypotheses(
        hypotheses=build_id_corpus(id_rows),
        weights=np.float32(weights),
        offsets=np.array([0, len(id_rows)]),
        source_positions=source_positions.astype(np.int32),
    )


def count_ngrams(subword_ids, order):
    """Count the n-gram of length `order` that ends at each of `subword_ids`."""
    padded_ids = BOS_PADDING + subword_ids
    ends = range(MAX_NGRAM_ORDER, len(padded_ids) + 1)
    return Counter(tuple(padded_ids[end - order : end]) for end in ends)


@pytest.mark.parametrize("seed", range(20))
def test_remaining_ngram_counts_equal_brute_force_counts(seed):
    rng = random.Random(seed)
    smt_rows = [[*rng.choices(range(5, 8), k=rng.randint(1, 8)), EOS_ID] for _ in range(4)]
    weights = [0.4, 0.3, 0.2, 0.1]
    prefix = rng.choices(range(5, 9), k=rng.randint(0, 7))
    posteriors = NgramPosteriors.from_hypotheses(
        build_hypothesis_group(smt_rows, weights), build_hypothesis_group([[9]], [1])
    )

    step_features = posteriors.compute_step_features(
        sentence_indices=np.array([0]),
        generated_ids=np.int32(prefix),
        prefix_starts=np.array([0]),
        prefix_lengths=np.array([len(prefix)]),
    )

    for subword_id, features in zip(step_features.subword_ids, step_features.features, strict=True):
        for order in range(1, MAX_NGRAM_ORDER + 1):
            ngram = tuple([*BOS_PADDING, *prefix, subword_id][-order:])
            smt_count = sum(
                weight * count_ngrams(row, order)[ngram]
                for row, weight in zip(smt_rows, weights, strict=True)
            )
            expected = max(smt_count - count_ngrams(prefix, order)[ngram], 0)
            actual = features[REMAINING_NGRAM_COLUMN + order - 1]
            assert actual == pytest.approx(expected, abs=1e-5)


def test_guided_transformer_saves_and_loads_parameters_under_released_keys():
    network = GuidedTransformer(ModelConfig("transformer", 20, 8, 1, 8), dropout=0)
    state = network.state_dict()
    assert {"caution", "ahead.weight", "mixing.weight", "mixing.bias"} <= state.keys()
    assert len(state) == len(list(network.parameters()))

    network.load_state_dict(state | {"caution": torch.tensor(3.0)})
    assert network.smt_bias_scale.item() == 3.0


def test_reranker_tuning_assigns_highest_weight_to_informative_feature():
    reference = TokenizedCorpus.from_lines(["a b c d e"] * 60)
    candidates = RerankingCandidates(
        hypotheses=TokenizedCorpus.from_lines(["a x c y e", "a b c d e"] * 60),
        offsets=compute_offsets(np.full(60, 2)),
        log_probs=np.zeros(120),
    )
    features = np.random.default_rng(0).normal(size=(120, 7))
    features[:, 0] = 0
    features[1::2, 6] += 8  # The correct candidates have the odd indices.

    tuning = tune_reranker(candidates, features, reference, seed=(1, 0))

    initial_bleu, tuned_bleu = tuning.dev_bleu_curve
    assert initial_bleu < 80
    assert tuned_bleu > 95
    best_indices = rank_candidates(candidates, features @ tuning.weights)[::2]
    assert (best_indices % 2).mean() > 0.95


@pytest.fixture(scope="module")
def guided_run(demo_pairs, tmp_path_factory):
    """A run with a guided and a combined system, whose network has had only eight updates."""
    directory = tmp_path_factory.mktemp("guided")
    corpus_path = directory / "a.tmx"
    corpus_path.write_bytes(ENCODERS_BY_FILE_NAME["a.tmx"](demo_pairs[::3]))
    return smtmwe.run(
        train=corpus_path,
        out=directory / "run",
        source="en",
        target="es",
        dev_size=60,
        test_size=60,
        runs=1,
        jobs=1,
        engine="neural",
        neural_updates=8,
        strategy=["dual-table", "combined"],
    )


@pytest.mark.parametrize("system_name", ["dual-table", "combined"])
def test_barely_trained_guided_network_outscores_unguided_network(guided_run, system_name):
    chrf_by_system = {row["name"]: row["chrf"] for row in guided_run.report.results()["systems"]}
    assert chrf_by_system[system_name] > chrf_by_system["baseline"] + 20


@pytest.mark.parametrize("system_name", ["dual-table", "combined"])
def test_loaded_system_reproduces_test_translations(guided_run, system_name):
    comparison = guided_run.report.comparisons[0]
    (system,) = (system for system in comparison.systems if system.name == system_name)
    pipeline = smtmwe.load_translator(guided_run.folder, system_name, memory=False)

    actual = pipeline(comparison.source_lines)

    expected = system.outputs[0].lines
    assert actual == expected


def test_scoring_reproduces_log_probs_of_beam_search(guided_run):
    pipeline = smtmwe.load_translator(guided_run.folder, "combined")
    source_lines = ["Delete the folder", "Add a new page here"]
    source = pipeline.text_processors.source.preprocess_lines(source_lines)
    translator = pipeline.translator
    smt_nbest = translator.smt_translator.translate_batch(SourceBatch(source, nbest_size=30))
    smt_hypotheses = WeightedHypotheses.from_nbest(smt_nbest)
    with torch.no_grad():
        nbest_lists = translator.neural_decoder.generate_hypotheses(source, smt_hypotheses)
    best_hypotheses = [nbest_list[0] for nbest_list in nbest_lists]
    targets = TokenizedCorpus.from_lines(hypothesis.line for hypothesis in best_hypotheses)

    decoder = translator.neural_decoder
    actual = decoder.score_hypotheses(source, smt_hypotheses, np.arange(2), targets)

    expected = [hypothesis.log_prob for hypothesis in best_hypotheses]
    assert actual == pytest.approx(expected, abs=0.05)


class ConstantDecoderStub:
    """A `NeuralDecoder` that translates every sentence as `line`, with probability 1."""

    is_pretrained = False

    def __init__(self, line):
        self.line = line

    def generate_hypotheses(self, source, smt_hypotheses):
        return [[NeuralHypothesis(self.line, 0.0)] for _ in range(len(source))]

    def score_hypotheses(self, source, smt_hypotheses, sentence_indices, targets):
        return np.full(len(targets), -50.0)


def test_smt_hypothesis_replaces_unacceptable_neural_hypothesis(guided_run):
    loaded_pipeline = smtmwe.load_translator(guided_run.folder, "combined")
    translator = CombinedTranslator(
        smt_translator=loaded_pipeline.translator.smt_translator,
        neural_decoder=ConstantDecoderStub("borrar la carpeta"),
        lexical_translations=loaded_pipeline.translator.lexical_translations,
    )
    pipeline = TranslationPipeline(
        loaded_pipeline.text_processors, translator, loaded_pipeline.corpus_models
    )
    source_lines = {
        "unconstrained": "Remove it",
        "placeholder": "Delete %s now",
        "number": "Delete 12 folders",
        "term": "Delete the folder",
        "empty": "",
        "overlong": "word " * 120,
    }

    lines = pipeline(list(source_lines.values()), [{}, {}, {}, {"folder": "cajón"}])

    actual = dict(zip(source_lines, lines, strict=True))
    assert actual["unconstrained"] == "Borrar la carpeta"
    assert "%s" in actual["placeholder"]
    assert "12" in actual["number"]
    assert "caj" in actual["term"]
    assert actual["empty"] == ""
    assert len(actual["overlong"].split()) > 50


@pytest.mark.parametrize(
    ("source_line", "neural_line", "is_accepted"),
    [
        ("Page 2 of 13", "hoja 2 de 13", True),
        ("Page 2 of 13", "hoja 2 de 14", False),
        ("Delete the folder and all the pages that you have added to it", "borra todo", False),
    ],
)
def test_neural_hypothesis_is_rejected_if_it_changes_number_or_omits_clause(
    guided_run, source_line, neural_line, is_accepted
):
    pipeline = smtmwe.load_translator(guided_run.folder, "combined")
    translator = replace(
        pipeline.translator, neural_decoder=ConstantDecoderStub(neural_line), reranker_weights=None
    )
    source = pipeline.text_processors.source.preprocess_lines([source_line])

    actual = translator.translate_batch(SourceBatch(source)).best_hypotheses.lines()

    assert (actual == [neural_line]) == is_accepted


@pytest.mark.parametrize(("line", "expected"), [("hoja 2 de 13", True), ("hoja 13 de 2", False)])
def test_neural_hypothesis_is_rejected_if_it_swaps_numbers(line, expected):
    hypothesis_filter = NeuralHypothesisFilter(
        source_tokens=["page", "2", "of", "13"],
        smt_line="página 2 de 13",
        term_constraints=[],
        target_vocabulary=set(),
    )
    assert hypothesis_filter.is_acceptable(line) == expected


def test_reranker_prefers_smt_hypotheses_to_untrained_pretrained_model(
    corpus, tiny_t5_directory, tmp_path
):
    run = smtmwe.run(
        **corpus, strategy="combined", neural_model=tiny_t5_directory, out=tmp_path / "run"
    )
    bleu_by_system = {row["name"]: row["bleu"] for row in run.report.results()["systems"]}
    assert bleu_by_system["combined"] > 95
    pipeline = smtmwe.load_translator(run.folder, "combined", memory=False)
    assert pipeline(["red dog sees house"]) == ["rojo perro mira casa"]
