"""Training, applying and evaluating idiomaticity classifiers. This module imports PyTorch."""

from collections.abc import Sequence
from typing import Any

from smtmwe.errors import UserError
from smtmwe.evaluation.error_analysis import TableRows
from smtmwe.experiment.options import IdiomaticityOptions
from smtmwe.kernels.parallel import jobs
from smtmwe.neural.idiomaticity.classifier import IdiomaticityPredictor, load_classifier
from smtmwe.neural.idiomaticity.examples import IdiomaticityExample, add_gold_labels, read_examples
from smtmwe.neural.idiomaticity.inputs import ClassifierInputConfig
from smtmwe.neural.idiomaticity.metrics import build_macro_f1_table, convert_probabilities_to_labels
from smtmwe.neural.idiomaticity.training import ClassifierTrainingConfig, train_classifier
from smtmwe.storage import archive
from smtmwe.storage.files import AnyPath, InputFile, require_empty_directory
from smtmwe.terms.loaders import read_expressions


def train_on_files(
    files: Sequence[AnyPath], out: AnyPath, options: IdiomaticityOptions
) -> TableRows:
    """Train a classifier on the labelled `files` with `options`, and save it in `out`.

    Return the held-out score after each epoch.
    """
    output_directory = require_empty_directory(out)
    examples = _read_labelled_examples(files, options.language)
    if options.setting == "zero-shot":
        examples = [example for example in examples if not example.is_one_shot]
    input_config = ClassifierInputConfig(
        context_sentence_count=int(options.context),
        tagged_occurrences=options.tagged,
        has_mwe_segment=options.pair,
        max_context_tokens=options.window,
    )
    training_config = ClassifierTrainingConfig(
        encoder_name=options.encoder,
        epoch_count=options.epochs,
        batch_size=options.batch_size,
        learning_rate=options.rate,
        frozen_layer_fraction=options.frozen,
        seed=options.seed,
        shuffle_seed=options.seed if options.shuffle is None else options.shuffle,
    )
    with jobs(options.jobs):
        classifier = train_classifier(examples, input_config, training_config, options.per_language)
    archive.save_value(classifier, output_directory)
    return classifier.validation_log


def predict_file_labels(
    model: AnyPath, file: AnyPath, mwes: AnyPath | None = None, language: str = "en"
) -> dict[str, list[Any]]:
    """Return the columns of the predictions of the classifier `model` for the examples in `file`.

    `mwes` lists the expressions to find in raw text. `language` is for rows that specify none.
    """
    expressions = read_expressions(InputFile.from_path(mwes), language) if mwes else []
    examples = read_examples(InputFile.from_path(file), language, expressions)
    predictor = IdiomaticityPredictor(load_classifier(model))
    probabilities = predictor.predict_idiomatic_probabilities(examples)
    return {
        "ID": [example.id for example in examples],
        "Label": convert_probabilities_to_labels(probabilities).tolist(),
        "Idiomatic": probabilities.round(4).tolist(),
        "Language": [example.language for example in examples],
        "MWE": [example.mwe for example in examples],
        "Target": [example.sentence for example in examples],
    }


def evaluate_on_file(
    model: AnyPath,
    file: AnyPath,
    gold: AnyPath | None = None,
    train: Sequence[AnyPath] = (),
    language: str = "en",
) -> TableRows:
    """Return the macro F1 of the classifier `model` on the examples in `file`, by language.

    `gold` has the labels, if `file` has none. With the training files `train`, the baselines are
    scored too. `language` is for rows that specify none.
    """
    examples = _read_labelled_examples([file], language, gold)
    training_examples = _read_labelled_examples(train, language)
    predictor = IdiomaticityPredictor(load_classifier(model))
    probabilities = predictor.predict_idiomatic_probabilities(examples)
    predicted_labels = convert_probabilities_to_labels(probabilities)
    return build_macro_f1_table(examples, predicted_labels, training_examples)


def _read_labelled_examples(
    paths: Sequence[AnyPath], language_code: str, gold_path: AnyPath | None = None
) -> list[IdiomaticityExample]:
    """Return the examples in `paths`. An unlabelled example or an empty file raises `UserError`."""
    all_examples = []
    for file in map(InputFile.from_path, paths):
        examples = read_examples(file, language_code)
        if gold_path:
            examples = add_gold_labels(examples, InputFile.from_path(gold_path))
        for example in examples:
            if example.label is None:
                raise UserError(
                    f"{file.name}: example {example.id} has no label. Fill in a Label column or, "
                    "to evaluate, give --gold."
                )
        if not examples:
            raise UserError(f"{file.name} has a header but no example.")
        all_examples += examples
    return all_examples
