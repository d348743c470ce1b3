"""The accuracy of the aligner, on a synthetic language and on gold alignments."""

import random

import pytest

import smtmwe
from smtmwe.storage.files import InputFile
from smtmwe.text.preprocessing.tokenizer import Tokenizer

GOLD_PAIR_COUNT = 123
EFLOMAL_ERROR_RATE = 0.209


def get_translation_order(word_ids):
    """Return each target word's source position. An odd first word swaps with the second."""
    if word_ids and word_ids[0] % 2:
        return [1, 0, *range(2, len(word_ids))]
    return range(len(word_ids))


def collect_gold_pair_links(alignment_lines):
    """Return the links of the last GOLD_PAIR_COUNT lines, each with its line's index."""
    gold_lines = alignment_lines[-GOLD_PAIR_COUNT:]
    return {(index, link) for index, line in enumerate(gold_lines) for link in line.split()}


@pytest.mark.parametrize("thread_count", [1, 3])
def test_word_for_word_translation_is_aligned_exactly(thread_count):
    rng = random.Random(1)
    sentences = [rng.sample(range(60), rng.randint(2, 8)) for _ in range(900)] + [[]]
    source_lines = []
    target_lines = []
    expected = []
    for word_ids in sentences:
        order = get_translation_order(word_ids)
        source_lines.append(" ".join(f"s{word_id}" for word_id in word_ids))
        target_lines.append(" ".join(f"t{word_ids[position]}" for position in order))
        expected.append(" ".join(f"{source}-{target}" for target, source in enumerate(order)))
    with smtmwe.jobs(thread_count):
        assert smtmwe.align(source_lines, target_lines) == expected


def test_alignment_error_rate_is_lower_than_eflomal(shared_directory):
    def read_data_lines(name):
        return InputFile.from_path(shared_directory / "data" / name).read_lines()

    def read_tokenized_side(language_code):
        training_lines = read_data_lines(f"pydocs-en-es/train.{language_code}.gz")
        tokenized_lines = Tokenizer(language_code).tokenize_lines(training_lines).text.lines()
        return tokenized_lines + read_data_lines(f"gold-alignment-en-es/test.{language_code}")

    alignment_lines = smtmwe.align(read_tokenized_side("en"), read_tokenized_side("es"))
    actual_links = collect_gold_pair_links(alignment_lines)
    expected_links = collect_gold_pair_links(read_data_lines("gold-alignment-en-es/test.align"))
    correct_count = len(actual_links & expected_links)
    error_rate = 1 - 2 * correct_count / (len(actual_links) + len(expected_links))
    assert error_rate < EFLOMAL_ERROR_RATE
