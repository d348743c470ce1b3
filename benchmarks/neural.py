"""Training speed against Joey NMT, with the same Transformer, subwords, batch size and threads.

python benchmarks/neural.py --joey PYTHON

PYTHON is the interpreter of an environment with joeynmt. Both sides count target subwords, after
warm-up updates. smtmwe's time includes building the batches and averaging the weights.
"""

import re
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import click
import yaml
from measurement import DATA_DIRECTORY, measure_command, read_lines, write_lines

from smtmwe.neural.config import ModelConfig, TrainingConfig, get_preset_configs
from smtmwe.neural.decoding.subword_translator import build_network
from smtmwe.neural.device import lock_torch
from smtmwe.neural.preprocessing.batches import cycle_batches
from smtmwe.neural.preprocessing.subwords import SubwordTokenizer
from smtmwe.neural.training.trainer import NetworkTrainer
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus

UPDATES_PER_INTERVAL = 20
"""Joey NMT logs its speed once in each interval. The first interval is the warm-up."""
TIMED_INTERVAL_COUNT = 3
SPECIAL_TOKEN_COUNT = 4
"""Joey NMT adds its own special tokens to the vocabulary file."""


class TrainingSpeed(NamedTuple):
    """The size of a network, and the target subwords that it trains on in a second."""

    parameter_count: int
    tokens_per_second: float


def build_joey_config(
    model_config: ModelConfig, training_config: TrainingConfig, work_directory: Path
) -> dict[str, object]:
    """Return `model_config` and `training_config` as Joey NMT's, for files in `work_directory`."""
    side_config = {
        "level": "word",
        "lowercase": False,
        "voc_file": str(work_directory / "vocabulary"),
    }
    stack_config = {
        "type": "transformer",
        "num_layers": model_config.layer_count,
        "num_heads": model_config.head_count,
        "hidden_size": model_config.embedding_size,
        "ff_size": model_config.hidden_size,
        "dropout": training_config.dropout,
        "embeddings": {"embedding_dim": model_config.embedding_size, "scale": True},
        "layer_norm": "pre",
    }
    return {
        "name": "benchmark",
        "joeynmt_version": "2.3.0",
        "model_dir": str(work_directory / "model"),
        "use_cuda": False,
        "fp16": False,
        "data": {
            "train": str(work_directory / "train"),
            "dev": str(work_directory / "train"),
            "dataset_type": "plain",
            "src": side_config | {"lang": "en"},
            "trg": side_config | {"lang": "de"},
        },
        "training": {
            "optimizer": "adamw",
            "learning_rate": 3e-4,
            "scheduling": "exponential",
            "loss": "crossentropy",
            "label_smoothing": training_config.label_smoothing,
            "clip_grad_norm": 1,
            "batch_type": "token",
            "batch_size": training_config.max_batch_tokens,
            "shuffle": True,
            "updates": UPDATES_PER_INTERVAL * (1 + TIMED_INTERVAL_COUNT),
            "logging_freq": UPDATES_PER_INTERVAL,
            "epochs": 1,
            "validation_freq": 10**6,
            "normalization": "tokens",
        },
        "testing": {"eval_metrics": ["bleu"]},
        "model": {
            "tied_embeddings": True,
            "tied_softmax": True,
            "encoder": stack_config,
            "decoder": stack_config,
        },
    }


def read_training_corpus(language_code: str) -> TokenizedCorpus:
    """Return the tokenised `language_code` side of the training set of `multi30k-en-de`."""
    lines = read_lines(DATA_DIRECTORY / f"multi30k-en-de/train.{language_code}.gz")
    return Tokenizer(language_code).tokenize_lines(lines).text


def measure_smtmwe_training(
    subword_bitext: Bitext, model_config: ModelConfig, training_config: TrainingConfig
) -> TrainingSpeed:
    """Return the speed of training `model_config` on `subword_bitext` with `training_config`."""
    with lock_torch():
        network = build_network(model_config, training_config.dropout)
        trainer = NetworkTrainer(network, training_config)
        batches = cycle_batches(lambda _: subword_bitext, training_config.max_batch_tokens, ())
        for batch in islice(batches, UPDATES_PER_INTERVAL):
            trainer.train_on_batch(batch)
        token_count = 0
        start_time = time.perf_counter()
        for batch in islice(batches, UPDATES_PER_INTERVAL * TIMED_INTERVAL_COUNT):
            trainer.train_on_batch(batch)
            token_count += len(batch.target.word_ids)
        wall_seconds = time.perf_counter() - start_time
    parameter_count = sum(parameter.numel() for parameter in network.parameters())
    return TrainingSpeed(parameter_count, token_count / wall_seconds)


def measure_joey_training(
    joey_python: Path,
    subword_bitext: Bitext,
    model_config: ModelConfig,
    training_config: TrainingConfig,
) -> TrainingSpeed:
    """Return the speed of the same training in Joey NMT, under the interpreter `joey_python`."""
    vocabulary = [f"w{subword_id}" for subword_id in range(model_config.vocabulary_size)]
    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = Path(temporary_directory)
        write_lines(work_directory / "vocabulary", vocabulary[SPECIAL_TOKEN_COUNT:])
        for language_code, corpus in [("en", subword_bitext.source), ("de", subword_bitext.target)]:
            token_lists = replace(corpus, vocabulary=vocabulary).to_token_lists()
            # The last token is the end of the sentence, which Joey NMT adds itself.
            lines = (" ".join(tokens[:-1]) for tokens in token_lists)
            write_lines(work_directory / f"train.{language_code}", lines)
        joey_config = build_joey_config(model_config, training_config, work_directory)
        config_path = work_directory / "joey.yaml"
        config_path.write_text(yaml.safe_dump(joey_config))
        measure_command(joey_python, "-m", "joeynmt", "train", config_path, "--skip-test")
        training_log = (work_directory / "model/train.log").read_text()
    interval_speeds = list(map(float, re.findall(r"Tokens per Sec:\s*(\d+)", training_log)))
    parameter_count = int(re.findall(r"Total params: (\d+)", training_log)[0])
    return TrainingSpeed(parameter_count, mean(interval_speeds[1:]))


def format_speed(speed: TrainingSpeed) -> str:
    """Return `speed` as text."""
    return f"{speed.parameter_count:,} weights, {speed.tokens_per_second:,.0f} tokens/s"


@click.command(help=__doc__)
@click.option("--joey", "joey_python", type=Path, required=True)
def main(joey_python: Path) -> None:
    bitext = Bitext(read_training_corpus("en"), read_training_corpus("de"))
    model_config, training_config = get_preset_configs("laptop", "transformer")
    tokenizer = SubwordTokenizer.train(bitext, model_config.vocabulary_size)
    model_config = replace(model_config, vocabulary_size=len(tokenizer))
    subword_bitext = Bitext(tokenizer.encode(bitext.source), tokenizer.encode(bitext.target))

    smtmwe_speed = measure_smtmwe_training(subword_bitext, model_config, training_config)
    print(f"smtmwe: {format_speed(smtmwe_speed)}")
    joey_speed = measure_joey_training(joey_python, subword_bitext, model_config, training_config)
    ratio = smtmwe_speed.tokens_per_second / joey_speed.tokens_per_second
    print(f"Joey NMT: {format_speed(joey_speed)}; ratio {ratio:.1f}")


if __name__ == "__main__":
    main()
