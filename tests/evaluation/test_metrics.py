"""BLEU, chrF and TER, compared with sacreBLEU's."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest
import sacrebleu

import smtmwe
from smtmwe.evaluation.bleu import compute_bleu
from smtmwe.evaluation.metrics import ScoringConfig, compute_metric_statistics

METRICS = ("bleu", "chrf", "ter")
NOISE_STRINGS = [
    *("", ".", ",", "3.5", "1,", "a.", ".b", "&amp;", "2-3"),
    *("Él", "\u00a0", "<skipped>", "\x0c"),
]
"""Edge cases of the tokenisers."""


def add_noise(lines, seed):
    """Replace words of `lines` by noise and move a span. A few lines are emptied or tripled."""
    rng = random.Random(seed)
    noisy_lines = []
    for line in lines:
        words = [
            word if rng.random() < 0.8 else rng.choice(NOISE_STRINGS) + rng.choice(NOISE_STRINGS)
            for word in line.split()
        ]
        start, end = sorted(rng.randrange(len(words) + 1) for _ in range(2))
        reordered_words = words[:start] + words[end:] + words[start:end]
        repetition_count = rng.choice([1] * 20 + [0, 3])
        noisy_lines.append(" ".join(reordered_words * repetition_count))
    return noisy_lines


def write_lines(path, lines):
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


@pytest.mark.parametrize(
    ("reference_count", "options", "sacrebleu_flags"),
    [
        (1, {}, []),
        (2, {"score_lowercase": True}, ["-lc", "--chrf-lowercase"]),
        (1, {"score_tokenize": "intl"}, ["-tok", "intl"]),
    ],
)
def test_corpus_scores_and_signatures_equal_sacrebleu_command(
    tmp_path, demo_pairs, reference_count, options, sacrebleu_flags
):
    lines = [target for _, target in demo_pairs[::12] if len(target) < 300]
    output_path = write_lines(tmp_path / "output", add_noise(lines, seed=1))
    reference_paths = [write_lines(tmp_path / "first", lines)]
    if reference_count == 2:
        reference_paths.append(write_lines(tmp_path / "second", add_noise(lines, seed=2)))
    command = [sys.executable, "-m", "sacrebleu", *reference_paths, "-i", output_path]
    command += ["-w", "6", *sacrebleu_flags, "-m", *METRICS]
    expected_results = json.loads(subprocess.check_output(command))

    actual = smtmwe.compare({"a": output_path}, reference_paths, **options).results()

    for metric, expected in zip(METRICS, expected_results, strict=True):
        assert actual["systems"][0][metric] == pytest.approx(expected["score"], abs=1e-5)
        assert actual["signatures"]["first"][metric] == expected["signature"]


def test_sentence_bleu_equals_sacrebleu(demo_pairs):
    references = [target for _, target in demo_pairs[::10]]
    hypotheses = add_noise(references, seed=3)
    expected = [
        sacrebleu.sentence_bleu(hypothesis, [reference]).score
        for hypothesis, reference in zip(hypotheses, references, strict=True)
    ]

    statistics = compute_metric_statistics("bleu", [hypotheses], [references], ScoringConfig())
    actual = compute_bleu(statistics[0], effective_order=True)

    np.testing.assert_allclose(actual, expected, atol=1e-9)


def test_ter_edit_counts_equal_sacrebleu_at_search_limits():
    rng = random.Random(1)
    length_pairs = [(70, 60), (1, 120), (90, 3), (0, 4), (4, 0), *[(12, 12)] * 40]
    hypotheses = [" ".join(rng.choices("abcde", k=length)) for length, _ in length_pairs]
    references = [" ".join(rng.choices("abcde", k=length)) for _, length in length_pairs]
    expected = [
        sacrebleu.sentence_ter(hypothesis, [reference]).num_edits
        for hypothesis, reference in zip(hypotheses, references, strict=True)
    ]

    statistics = compute_metric_statistics("ter", [hypotheses], [references], ScoringConfig())
    actual = statistics[0, :, 0].tolist()

    assert actual == expected
