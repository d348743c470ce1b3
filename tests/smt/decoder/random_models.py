"""Generates seeded decoder models that are small enough for exhaustive search."""

import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from smtmwe.smt.decoder.features import UNKNOWN_WORD_FEATURE
from smtmwe.smt.decoder.model import CompiledLanguageModels, DecoderModel, DecodingPath
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.text.tokenized_corpus import TokenizedCorpus


class DecodingProblem(NamedTuple):
    model: DecoderModel
    weights: np.ndarray
    source_words: list[str]


def generate_decoding_problem(seed):
    """Return two tables, two language models, weights and a sentence. The word `e` is unknown."""
    word_rng = random.Random(seed)
    score_rng = np.random.default_rng(seed)

    def generate_phrases(vocabulary, phrase_count, min_length, max_length):
        return TokenizedCorpus.from_lines(
            " ".join(word_rng.choices(vocabulary, k=word_rng.randint(min_length, max_length)))
            for _ in range(phrase_count)
        )

    def generate_path(row_count, score_count):
        sources = generate_phrases("abcd", row_count, 1, 2).to_spans()
        targets = generate_phrases("uvwxyz", row_count, 0, 3).to_spans()
        scores = -score_rng.random((row_count, score_count))
        table = replace(
            PhraseTable.from_phrases(sources, targets, scores),
            reordering_log_probs=-score_rng.random((row_count, 6)).astype(np.float32),
            reordering_indices=np.arange(row_count, dtype=np.int32),
        )
        return DecodingPath(table)

    language_models = CompiledLanguageModels.from_models(
        *(estimate_ngram_model(generate_phrases("uvwxy", 40, 1, 6), order) for order in (4, 2))
    )
    model = DecoderModel((generate_path(9, 2), generate_path(3, 1)), language_models)
    weights = score_rng.normal(0.3, 0.4, model.feature_layout.feature_count)
    weights[UNKNOWN_WORD_FEATURE] = 1
    source_words = word_rng.choices("aabbccdde", k=word_rng.randint(0, 5))
    return DecodingProblem(model, weights, source_words)


def list_covered_positions(derivation_steps):
    """Return the sorted source positions of all `derivation_steps`, with any duplicates."""
    spans = derivation_steps[["start", "end"]].tolist()
    return sorted(position for start, end in spans for position in range(start, end))
