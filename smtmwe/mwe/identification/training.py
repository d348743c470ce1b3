"""Training the CRF identifier with CRFsuite.

CRFsuite comes with the `identify` extra, and is imported only when training starts. Prediction does
not need it.
"""

from collections.abc import Sequence

import numpy as np

from smtmwe.errors import UserError
from smtmwe.formats.cupt import FORM_COLUMN, UPOS_COLUMN, CuptSentence
from smtmwe.kernels.arrays import Int64Array
from smtmwe.mwe.identification.features import compute_word_features
from smtmwe.mwe.identification.labels import MWE_LABELS, encode_mentions_as_labels
from smtmwe.mwe.identification.lexicon_identifier import LexiconIdentifier
from smtmwe.mwe.identification.trained_identifier import (
    CrfModel,
    TrainedIdentifier,
    extract_column_text,
    is_parsed,
    predict_lemmas_and_tags,
)
from smtmwe.mwe.identification.training_lexicon import TrainingMweLexicon
from smtmwe.storage.temporary_directory import create_temporary_directory
from smtmwe.tagging.perceptron_training import train_perceptron
from smtmwe.tagging.tagged_corpus import TaggedCorpus

_FOLD_COUNT = 10
_CRFSUITE_PARAMETERS = {
    "c1": 0.02,
    "c2": 0.3,
    "max_iterations": 70,
    "feature.possible_transitions": True,
}


def require_crfsuite() -> None:
    """Raise `UserError`, with the command that installs it, if CRFsuite cannot be imported."""
    try:
        import pycrfsuite  # noqa: F401
    except ImportError:
        raise UserError(
            "Training an identifier needs the identify extra, which needs a C++ compiler on "
            'Python 3.15. In the smtmwe directory, run: pip install ".[identify]"'
        ) from None


def train_crf_identifier(
    sentences: Sequence[CuptSentence], lexicon_entries: Sequence[tuple[str, str]], language: str
) -> TrainedIdentifier:
    """Return an identifier for `language`, trained on the annotated `sentences`.

    The matches of `lexicon_entries`, pairs of an expression and a category, become features. A
    second CRF, for parsed input, is trained if more than half of the sentences are parsed. Without
    the `identify` extra, `UserError` is raised before any training.
    """
    require_crfsuite()
    lexicon = LexiconIdentifier(lexicon_entries, language)
    forms = extract_column_text(sentences, FORM_COLUMN)
    tags = extract_column_text(sentences, UPOS_COLUMN)
    tagger = None
    if set(tags.vocabulary) - {"_"}:
        tagger = train_perceptron(TaggedCorpus.from_unparsed(forms, forms, tags))
    tagged_sentences = predict_lemmas_and_tags(sentences, tagger, language)
    raw_text_crf = _train_crf(tagged_sentences, lexicon, use_syntax=False)

    parsed_sentences = [sentence for sentence in sentences if is_parsed(sentence)]
    parsed_text_crf = None
    if 2 * len(parsed_sentences) > len(sentences):
        parsed_text_crf = _train_crf(parsed_sentences, lexicon, use_syntax=True)
    return TrainedIdentifier(
        language=language,
        lexicon_entries=list(map(list, lexicon_entries)),
        tagger=tagger,
        raw_text_crf=raw_text_crf,
        parsed_text_crf=parsed_text_crf,
    )


def compute_out_of_fold_features(
    sentences: Sequence[CuptSentence], lexicon: LexiconIdentifier, use_syntax: bool
) -> list[Int64Array]:
    """Return the features of each of the training `sentences`, shape `(word_count, feature_count)`.

    A sentence's training lexicon is built without its own fold, so its features are those that
    new text would have. `lexicon` and `use_syntax` are passed to `compute_word_features`.
    """
    features_by_sentence: list[Int64Array] = []
    for fold_index in range(_FOLD_COUNT):
        start = len(sentences) * fold_index // _FOLD_COUNT
        end = len(sentences) * (fold_index + 1) // _FOLD_COUNT
        fold = sentences[start:end]
        if not fold:
            continue
        training_lexicon = TrainingMweLexicon.from_sentences([*sentences[:start], *sentences[end:]])
        features = compute_word_features(fold, training_lexicon, lexicon, use_syntax)
        sentence_ends = np.cumsum([len(sentence.rows) for sentence in fold])
        features_by_sentence += np.split(features, sentence_ends[:-1])
    return features_by_sentence


def _train_crf(
    sentences: Sequence[CuptSentence], lexicon: LexiconIdentifier, use_syntax: bool
) -> CrfModel:
    """Train with CRFsuite, which names features and labels by strings, and extract its weights."""
    import pycrfsuite

    trainer = pycrfsuite.Trainer(params=_CRFSUITE_PARAMETERS, verbose=False)
    features_by_sentence = compute_out_of_fold_features(sentences, lexicon, use_syntax)
    for sentence, features in zip(sentences, features_by_sentence, strict=True):
        feature_names = [list(map(str, row)) for row in features.tolist()]
        labels = encode_mentions_as_labels(sentence.mentions, len(sentence.rows))
        trainer.append(feature_names, list(map(str, labels)))
    with create_temporary_directory() as directory:
        model_path = str(directory / "model")
        trainer.train(model_path)
        with pycrfsuite.Tagger().open(model_path) as tagger:
            model_dump = tagger.info()

    weight_keys = [(int(feature), int(label)) for feature, label in model_dump.state_features]
    weight_features, weight_labels = np.array(weight_keys, np.int64).reshape(-1, 2).T
    feature_hashes, weight_rows = np.unique(weight_features, return_inverse=True)
    feature_weights = np.zeros((len(feature_hashes) + 1, len(MWE_LABELS)), np.float32)
    feature_weights[weight_rows, weight_labels] = list(model_dump.state_features.values())
    transition_weights = np.zeros((len(MWE_LABELS), len(MWE_LABELS)), np.float32)
    for (previous_label, label), weight in model_dump.transitions.items():
        transition_weights[int(previous_label), int(label)] = weight
    return CrfModel(
        training_lexicon=TrainingMweLexicon.from_sentences(sentences),
        feature_hashes=feature_hashes,
        feature_weights=feature_weights,
        transition_weights=transition_weights,
    )
