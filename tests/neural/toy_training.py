"""Helpers that train small networks on the synthetic language pair of `conftest.py`."""

from smtmwe.alignment.word_alignment import WordAlignment
from smtmwe.kernels.parallel import jobs
from smtmwe.neural.config import ModelConfig, TrainingConfig
from smtmwe.neural.training.training_loop import train_from_scratch
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

TRAINING_CONFIG = TrainingConfig(
    update_count=400, max_batch_tokens=384, learning_rate=8e-3, validation_count=2
)
SENTENCE_LENGTH_RANGE = (2, 5)


def build_bitext(line_pairs):
    source_lines, target_lines = zip(*line_pairs, strict=True)
    return Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )


def build_diagonal_alignment(pairs):
    """Return the alignment that links each source token to the target token at its index."""
    lines = [
        " ".join(f"{index}-{index}" for index in range(length)) for length in pairs.source.lengths
    ]
    return WordAlignment.from_lines(lines)


def train_toy_model(generate_pairs, architecture, training_config, embedding_model=None):
    """Return a model that is trained on pairs from the fixture `generate_pairs`."""
    pairs = build_bitext(generate_pairs(3000, 0, SENTENCE_LENGTH_RANGE))
    model_config = ModelConfig(
        architecture, vocabulary_size=400, embedding_size=48, layer_count=1, hidden_size=96
    )
    with jobs(1):
        return train_from_scratch(
            pairs=pairs,
            alignment=build_diagonal_alignment(pairs),
            dev_pairs=build_bitext(generate_pairs(50, 1, SENTENCE_LENGTH_RANGE)),
            merger=None,
            model_config=model_config,
            training_config=training_config,
            embedding_model=embedding_model,
            seed=(1,),
        )
