"""Fixtures: a synthetic language pair, and tiny Hugging Face models that need no download."""

import numpy as np
import pytest
import tokenizers
import torch
import transformers

WORD_TRANSLATIONS = {
    "red": "rojo",
    "cat": "gato",
    "dog": "perro",
    "big": "grande",
    "sees": "mira",
    "house": "casa",
    "blood": "sangre",
    "bath": "tina",
    "war": "guerra",
    "soap": "jabon",
}


def generate_toy_pairs(count, seed, lengths=(3, 6)):
    """Return `count` random (source, target) lines that translate word by word.

    `lengths` is the half-open range of the number of words in a line.
    """
    rng = np.random.default_rng(seed)
    pairs = []
    for _ in range(count):
        source_words = rng.choice(list(WORD_TRANSLATIONS), rng.integers(*lengths))
        target_words = [WORD_TRANSLATIONS[word] for word in source_words]
        pairs.append((" ".join(source_words), " ".join(target_words)))
    return pairs


@pytest.fixture(scope="session")
def generate_pairs():
    """The function `generate_toy_pairs`."""
    return generate_toy_pairs


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """The options of a run on the synthetic language pair."""
    data_directory = tmp_path_factory.mktemp("toy")
    pair_counts = {"train": 400, "dev": 20, "test": 20}
    for seed, (split_name, pair_count) in enumerate(pair_counts.items()):
        source_lines, target_lines = zip(*generate_toy_pairs(pair_count, seed), strict=True)
        (data_directory / f"{split_name}.en").write_text("\n".join(source_lines) + "\n")
        (data_directory / f"{split_name}.es").write_text("\n".join(target_lines) + "\n")
    return {"data": data_directory, "source": "en", "target": "es", "runs": 1, "jobs": 1}


def build_word_tokenizer(single_template, pair_template):
    """Return a word-level tokenizer, with templates for one sequence and for a pair of them."""
    tokens = ["<pad>", "</s>", "<unk>", "<s>", "§", "go:"]
    tokens += [*WORD_TRANSLATIONS, *WORD_TRANSLATIONS.values()]
    token_ids = {token: token_id for token_id, token in enumerate(tokens)}
    backend = tokenizers.Tokenizer(tokenizers.models.WordLevel(token_ids, "<unk>"))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    special_tokens = [(token, token_ids[token]) for token in ("</s>", "<s>")]
    backend.post_processor = tokenizers.processors.TemplateProcessing(
        single_template, pair_template, special_tokens
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="<pad>", eos_token="</s>", unk_token="<unk>"
    )


def save_random_model(model_directory, tokenizer, model_class, config):
    """Save a randomly initialized model with its `tokenizer`, and return the path as a string."""
    torch.manual_seed(0)
    model_class(config).save_pretrained(model_directory)
    tokenizer.save_pretrained(model_directory)
    return str(model_directory)


@pytest.fixture(scope="session")
def tiny_t5_directory(tmp_path_factory):
    """The directory of an untrained encoder-decoder model."""
    tokenizer = build_word_tokenizer("$A </s>", "$A </s> $B </s>")
    config = transformers.T5Config(
        d_model=48,
        d_kv=12,
        d_ff=64,
        num_layers=1,
        num_heads=4,
        vocab_size=len(tokenizer),
        dropout_rate=0.0,
        decoder_start_token_id=0,
        task_specific_params={"translation_en_to_es": {"prefix": "go: "}},
    )
    directory = tmp_path_factory.mktemp("models") / "tiny-t5"
    return save_random_model(directory, tokenizer, transformers.T5ForConditionalGeneration, config)


@pytest.fixture(scope="session")
def tiny_gpt_directory(tmp_path_factory):
    """The directory of an untrained causal language model."""
    tokenizer = build_word_tokenizer("$A", "$A $B")
    config = transformers.GPT2Config(vocab_size=len(tokenizer), n_embd=16, n_layer=1, n_head=2)
    directory = tmp_path_factory.mktemp("gpt")
    return save_random_model(directory, tokenizer, transformers.GPT2LMHeadModel, config)


@pytest.fixture(scope="session")
def tiny_bert_directory(tmp_path_factory):
    """The directory of an untrained encoder."""
    tokenizer = build_word_tokenizer("<s> $A </s>", "<s> $A </s> $B </s>")
    config = transformers.BertConfig(
        hidden_size=32,
        intermediate_size=32,
        num_hidden_layers=2,
        vocab_size=len(tokenizer),
        num_attention_heads=2,
    )
    directory = tmp_path_factory.mktemp("bert")
    return save_random_model(directory, tokenizer, transformers.BertModel, config)
