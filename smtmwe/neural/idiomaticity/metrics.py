"""Macro F1 as SemEval defines it, and the baselines that a classifier is compared with."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from smtmwe.kernels.arrays import Array
from smtmwe.neural.idiomaticity.examples import (
    IDIOMATIC_LABEL,
    LABELS,
    LITERAL_LABEL,
    IdiomaticityExample,
)


def convert_probabilities_to_labels(idiomatic_probabilities: Array) -> Array:
    """Return a label for each of `idiomatic_probabilities`: idiomatic above 0.5, else literal."""
    return np.where(idiomatic_probabilities > 0.5, IDIOMATIC_LABEL, LITERAL_LABEL)


def compute_macro_f1(gold_labels: Array, predicted_labels: Array) -> float:
    """Return the mean F1 of the labels that occur in `gold_labels` or `predicted_labels`.

    Both have the shape `(example_count,)`. The result is between 0 and 1.
    """
    f1_scores = []
    for label in np.union1d(gold_labels, predicted_labels):
        is_gold = gold_labels == label
        is_predicted = predicted_labels == label
        f1_scores.append(2 * (is_gold & is_predicted).sum() / (is_gold.sum() + is_predicted.sum()))
    return float(np.mean(f1_scores))


def build_macro_f1_table(
    examples: Sequence[IdiomaticityExample],
    predicted_labels: Array,
    training_examples: Sequence[IdiomaticityExample],
) -> list[dict[str, Any]]:
    """Return the macro F1 of `predicted_labels` on `examples`, by language and then overall.

    If there are `training_examples`, each row also has the scores of the baselines.
    """
    gold_labels = np.array([example.label for example in examples])
    labels_by_column = {"macro F1": predicted_labels}
    if training_examples:
        labels_by_column |= _predict_baselines(examples, training_examples)
    languages = np.array([example.language.upper() for example in examples])
    masks_by_group = {name: languages == name for name in sorted(set(languages.tolist()))}
    masks_by_group["all"] = languages != ""
    rows = []
    for group_name, mask in masks_by_group.items():
        scores = {
            column: compute_macro_f1(gold_labels[mask], labels[mask])
            for column, labels in labels_by_column.items()
        }
        rows.append({"language": group_name, "examples": int(mask.sum()), **scores})
    return rows


def _predict_baselines(
    examples: Sequence[IdiomaticityExample], training_examples: Sequence[IdiomaticityExample]
) -> dict[str, Array]:
    """Return each baseline's labels for `examples`, by column name.

    `majority` predicts the most frequent training label. `copy the label` predicts the most
    frequent one for the expression, and the majority label on a tie. It is omitted if no
    expression of `examples` occurs in training.
    """
    majority_label, _ = Counter(example.label for example in training_examples).most_common(1)[0]
    label_counts_by_mwe: dict[str, Counter[int | None]] = defaultdict(Counter)
    for example in training_examples:
        label_counts_by_mwe[example.mwe.lower()][example.label] += 1

    def select_label(mwe: str) -> int:
        label_counts = label_counts_by_mwe[mwe]
        return max(LABELS, key=lambda label: (label_counts[label], label == majority_label))

    baselines = {"majority": np.full(len(examples), majority_label)}
    mwes = [example.mwe.lower() for example in examples]
    if any(mwe in label_counts_by_mwe for mwe in mwes):
        baselines["copy the label"] = np.array(list(map(select_label, mwes)))
    return baselines
