"""Solla et al.'s sweep over MWE data sizes and fine-tuning update counts. Imports PyTorch."""

import math
from collections.abc import Sequence
from operator import getitem
from typing import NamedTuple

from smtmwe.corpus.sources import RawCorpus, find_corpus_files
from smtmwe.corpus.splits import DataSplits, compute_deduplication_key
from smtmwe.errors import UserError
from smtmwe.evaluation.comparison import compare_outputs
from smtmwe.evaluation.metrics import ScoringConfig, compute_metric_score
from smtmwe.evaluation.reference_mwes import ReferenceMweSet
from smtmwe.evaluation.results import ResultRow
from smtmwe.experiment.options import RunOptions
from smtmwe.experiment.steps.data import DataSteps, read_raw_corpus
from smtmwe.experiment.steps.evaluation import (
    build_scoring_config,
    derive_mwes_from_raw_pairs,
    get_test_set,
)
from smtmwe.neural.engine import load_neural_translator, plan_neural_system
from smtmwe.neural.fine_tuning import fine_tune_model, select_mwe_sentence_pairs
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.system_spec import PlannedSystem
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.translation.pipeline import CorpusModels, TranslationPipeline
from smtmwe.translation.results import to_stored_translations
from smtmwe.workflow.steps import Step, create_cached_step, create_uncached_step

MAX_DEV_BLEU_DROP = 0.5
"""How many BLEU points the selected checkpoint may lose on dev, relative to the base model."""
_COLUMN_NAMES_BY_METRIC = {"bleu": "BLEU", "mwe_accuracy": "MWE %", "score_mwe": "Score_mwe"}
_CHECKPOINT_BEAM_SIZE = 1
"""Checkpoints are scored with greedy search, because there are many."""


class FineTuningSweep(NamedTuple):
    """The fine-tuned system that is selected on dev, and the scores of all checkpoints."""

    selected_system: PlannedSystem
    checkpoint_scores: Step[list[ResultRow]]


class _CheckpointEvaluationSet(NamedTuple):
    """Sentence pairs on which every checkpoint is scored."""

    name: str
    """The prefix of its columns in the table of scores."""
    raw_corpus: RawCorpus
    mwe_set: ReferenceMweSet


def plan_fine_tuning_sweep(
    options: RunOptions,
    data_steps: DataSteps,
    base_model: Step[NeuralModel],
    idioms: Step[RawCorpus],
    test_mwes: Step[ReferenceMweSet],
) -> FineTuningSweep:
    """Plan fine-tuning for each fraction of the MWE data, with a checkpoint at each update count.

    Every checkpoint is scored on dev and on the first test set, but only dev affects the selection.

    Args:
        options: The settings of fine-tuning and scoring.
        data_steps: The run's corpora.
        base_model: The model to fine-tune. It is also the first checkpoint.
        idioms: The MWEs that select the fine-tuning pairs, unless `options.mwe_train` has those.
        test_mwes: The reference MWEs of the first test set.

    Returns:
        The selected system, and a table with one row for each checkpoint.
    """
    training_steps = data_steps.training_steps
    train_corpus = data_steps.all_splits.get_attribute("train")
    mwe_corpus = _plan_mwe_corpus(options, data_steps, train_corpus, idioms)
    update_counts = tuple(sorted(set(options.fine_tune_steps)))
    checkpoints = [base_model]
    labels = [create_uncached_step(_build_checkpoint_label, None, 0)]
    for fraction in sorted(set(options.fine_tune_share)):
        mwe_subset = create_uncached_step(_select_first_pairs, mwe_corpus, fraction)
        fine_tuned_models = create_cached_step(
            "fine-tune",
            fine_tune_model,
            base_model,
            training_steps.text_processors,
            mwe_subset,
            train_corpus,
            options.replay,
            update_counts,
            options.fine_tune_rate,
            options.seed,
        )
        for index, update_count in enumerate(update_counts):
            checkpoints.append(create_uncached_step(getitem, fine_tuned_models, index))
            labels.append(create_uncached_step(_build_checkpoint_label, mwe_subset, update_count))

    evaluation_sets = _plan_evaluation_sets(data_steps, test_mwes)
    scoring_config = build_scoring_config(options, training_steps.language_pair.target)
    scores = tuple(
        create_cached_step(
            "translate",
            _score_checkpoint,
            checkpoint,
            training_steps.text_processors,
            training_steps.corpus_models,
            evaluation_sets,
            scoring_config,
        )
        for checkpoint in checkpoints
    )
    score_table = create_cached_step("fine-tune", _build_score_table, tuple(labels), scores)
    selected_model = create_cached_step(
        "fine-tune", _get_selected_model, score_table, tuple(checkpoints)
    )
    dev_bleu_curve = create_uncached_step(_get_dev_bleu_curve, score_table)
    selected_system = plan_neural_system(selected_model, dev_bleu_curve, options.beam)
    return FineTuningSweep(selected_system, score_table)


def select_checkpoint(rows: Sequence[ResultRow]) -> int:
    """Return the index of the item of `rows` with the best dev Score_mwe, and then dev BLEU.

    A row is eligible if its dev BLEU is at most `MAX_DEV_BLEU_DROP` below that of the first row.
    """
    min_bleu = rows[0]["dev BLEU"] - MAX_DEV_BLEU_DROP
    eligible_indices = [index for index, row in enumerate(rows) if row["dev BLEU"] >= min_bleu]
    return max(
        eligible_indices,
        key=lambda index: (rows[index].get("dev Score_mwe", 0), rows[index]["dev BLEU"]),
    )


def _plan_mwe_corpus(
    options: RunOptions,
    data_steps: DataSteps,
    train_corpus: Step[RawCorpus],
    idioms: Step[RawCorpus],
) -> Step[RawCorpus]:
    """Return the step for the pairs of `--mwe-train`, or else the training pairs with `idioms`."""
    language_pair = data_steps.training_steps.language_pair
    if not options.mwe_train:
        return create_cached_step(
            "fine-tune", select_mwe_sentence_pairs, train_corpus, idioms, language_pair
        )
    corpus_files = tuple(find_corpus_files(options.mwe_train, *language_pair))
    user_corpus = create_uncached_step(read_raw_corpus, corpus_files, language_pair)
    return create_cached_step(
        "fine-tune", _remove_held_out_pairs, user_corpus, data_steps.held_out_splits, options.seed
    )


def _plan_evaluation_sets(
    data_steps: DataSteps, test_mwes: Step[ReferenceMweSet]
) -> tuple[Step[_CheckpointEvaluationSet], ...]:
    dev_corpus = data_steps.training_data.raw_dev_corpus
    dev_mwes = create_cached_step(
        "evaluate",
        derive_mwes_from_raw_pairs,
        dev_corpus,
        data_steps.training_steps.text_processors,
        data_steps.training_steps.bitext,
    )
    test_corpus = create_uncached_step(get_test_set, data_steps.held_out_splits, 0)
    return (
        create_uncached_step(_CheckpointEvaluationSet, "dev", dev_corpus, dev_mwes),
        create_uncached_step(_CheckpointEvaluationSet, "test", test_corpus, test_mwes),
    )


def _remove_held_out_pairs(raw_corpus: RawCorpus, splits: DataSplits, seed: int) -> RawCorpus:
    """Return the pairs of `raw_corpus` whose source is in neither dev nor a test set, shuffled."""
    held_out_keys = {
        compute_deduplication_key(line)
        for held_out_corpus in (splits.dev, *splits.test_sets)
        for line in held_out_corpus.source
    }
    retained_indices = [
        index
        for index, line in enumerate(raw_corpus.source)
        if compute_deduplication_key(line) not in held_out_keys
    ]
    retained_pairs = raw_corpus.select_pairs(retained_indices)
    shuffled_pairs = retained_pairs.sample_pairs(len(retained_indices), seed)
    if not shuffled_pairs:
        raise UserError("Every source of --mwe-train is in dev or test. Give other sentences.")
    return shuffled_pairs


def _select_first_pairs(raw_corpus: RawCorpus, fraction: float) -> RawCorpus:
    return raw_corpus.select_pairs(range(math.ceil(fraction * len(raw_corpus))))


def _build_checkpoint_label(mwe_corpus: RawCorpus | None, update_count: int) -> ResultRow:
    return {"pairs": len(mwe_corpus) if mwe_corpus else 0, "updates": update_count}


def _score_checkpoint(
    model: NeuralModel,
    text_processors: TextProcessorPair,
    corpus_models: CorpusModels,
    evaluation_sets: Sequence[_CheckpointEvaluationSet],
    scoring_config: ScoringConfig,
) -> ResultRow:
    """Return the BLEU and the MWE scores of `model` on each of `evaluation_sets`."""
    translator = load_neural_translator(model, _CHECKPOINT_BEAM_SIZE)
    pipeline = TranslationPipeline(text_processors, translator, corpus_models)
    bleu_config = ScoringConfig(
        metrics=("bleu",),
        lowercase=scoring_config.lowercase,
        tokenizer_name=scoring_config.tokenizer_name,
        language_code=scoring_config.language_code,
    )
    row = {}
    for evaluation_set in evaluation_sets:
        raw_corpus = evaluation_set.raw_corpus
        translations = to_stored_translations(pipeline.translate_messages(raw_corpus.source))
        comparison = compare_outputs(
            name=evaluation_set.name,
            source_lines=raw_corpus.source,
            references=[raw_corpus.target, *raw_corpus.additional_references],
            mwe_set=evaluation_set.mwe_set,
            system_outputs=[("", [translations])],
            scoring_config=bleu_config,
        )
        (system,) = comparison.systems
        for metric, (line_statistics,) in system.statistics.items():
            column_name = f"{evaluation_set.name} {_COLUMN_NAMES_BY_METRIC[metric]}"
            row[column_name] = float(compute_metric_score(metric, line_statistics.sum(axis=0)))
    return row


def _build_score_table(labels: Sequence[ResultRow], scores: Sequence[ResultRow]) -> list[ResultRow]:
    rows = [label | score_row for label, score_row in zip(labels, scores, strict=True)]
    selected_index = select_checkpoint(rows)
    for index, row in enumerate(rows):
        row["chosen"] = "yes" if index == selected_index else ""
    return rows


def _get_selected_model(
    score_table: list[ResultRow], checkpoints: Sequence[NeuralModel]
) -> NeuralModel:
    return checkpoints[select_checkpoint(score_table)]


def _get_dev_bleu_curve(score_table: list[ResultRow]) -> list[float]:
    """Return the dev BLEU of the base model, and that of the selected checkpoint."""
    base_row = score_table[0]
    selected_row = score_table[select_checkpoint(score_table)]
    return [base_row["dev BLEU"], selected_row["dev BLEU"]]
