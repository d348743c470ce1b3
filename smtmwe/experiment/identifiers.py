"""Loading of MWE identifiers. PyTorch is imported only for a model that needs it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.formats.cupt import CuptSentence, MweMention
from smtmwe.mwe.identification.identifier import MweIdentifier
from smtmwe.mwe.identification.lexicon_identifier import LexiconIdentifier
from smtmwe.mwe.identification.stored_identifier import StoredIdentifier
from smtmwe.mwe.identification.trained_identifier import TrainedIdentifier
from smtmwe.storage import archive
from smtmwe.storage.files import AnyPath, InputFile
from smtmwe.terms.loaders import read_lexicon
from smtmwe.text.languages import is_same_language

_DEFAULT_LANGUAGE = "en"
_MIN_IDIOMATIC_PROBABILITY = 0.5


def open_identifier(
    model: AnyPath | None,
    lexicon: AnyPath | None,
    language: str | None,
    idiomaticity: AnyPath | None = None,
) -> MweIdentifier:
    """Return an identifier that uses a trained model, a lexicon, or both.

    Args:
        model: A directory written by `smtmwe identify train`.
        lexicon: A list of expressions, or a run directory for its dictionary. With a model, the
            lexicon only adds mentions that overlap none of the model's.
        language: The language code; by default the model's, or English.
        idiomaticity: The directory of a classifier that removes the lexicon's literal matches.
    """
    if not (model or lexicon):
        raise UserError("Give --model, from `smtmwe identify train`, or a --lexicon, or both.")
    if idiomaticity and not lexicon:
        raise UserError(
            "--idiomaticity filters the matches of a lexicon. "
            "Add --lexicon, or remove --idiomaticity."
        )
    identifiers: list[MweIdentifier] = []
    if model:
        trained_identifier = archive.load_verified_value(TrainedIdentifier, Path(model))
        if language and not is_same_language(language, trained_identifier.language):
            raise UserError(
                f"{model} is a model for {trained_identifier.language}, not for {language}."
            )
        language = trained_identifier.language
        identifiers.append(_attach_encoder(trained_identifier))
    if lexicon:
        language = language or _DEFAULT_LANGUAGE
        identifier: MweIdentifier = LexiconIdentifier(read_lexicon(lexicon, language), language)
        if idiomaticity:
            identifier = _add_idiomaticity_filter(identifier, idiomaticity, language)
        identifiers.append(identifier)
    if len(identifiers) == 1:
        return identifiers[0]
    model_identifier, lexicon_identifier = identifiers
    return partial(_merge_mentions, model_identifier, lexicon_identifier)


def open_model_or_lexicon(path: Path, language: str | None) -> MweIdentifier:
    """Return the identifier for `language` at `path`, which is a trained model or a lexicon."""
    if _is_model_directory(path):
        return open_identifier(model=path, lexicon=None, language=language)
    return open_identifier(model=None, lexicon=path, language=language)


def compute_identifier_digest(path: Path) -> str:
    """Return a hash of the content of the file or directory at `path`."""
    if path.is_dir():
        return archive.compute_directory_digest(path)
    return InputFile.from_path(path).digest


def load_storable_identifier(path: Path, language: str) -> StoredIdentifier:
    """Return the model or lexicon for `language` at `path`, in the form that a run stores.

    Raises `UserError` for a model with an encoder.
    """
    if not _is_model_directory(path):
        entries = [list(entry) for entry in read_lexicon(path, language)]
        return StoredIdentifier(model=None, lexicon_entries=entries, language=language)
    model = archive.load_verified_value(TrainedIdentifier, path)
    if model.encoder_files:
        raise UserError(
            f"{path} has an encoder, which is too slow for a whole corpus. "
            "Give a model that was trained without an encoder."
        )
    return StoredIdentifier(model=model, lexicon_entries=[], language=language)


def _is_model_directory(path: Path) -> bool:
    """A directory with `index.json` is a run, whose dictionary serves as a lexicon."""
    return path.is_dir() and not (path / "index.json").exists()


def _attach_encoder(identifier: TrainedIdentifier) -> MweIdentifier:
    """Return `identifier`, with its labels rescored by its encoder if it has one."""
    if not identifier.encoder_files:
        return identifier
    from smtmwe.neural.mwe_identifier import EncoderSequenceLabeler

    labeler = EncoderSequenceLabeler.from_files(identifier.encoder_files)
    return partial(identifier, rescore=labeler.rescore_labels)


def _add_idiomaticity_filter(
    identifier: MweIdentifier, classifier_directory: AnyPath, language: str
) -> MweIdentifier:
    """Return an identifier that keeps only the mentions that are classified as idiomatic."""
    from smtmwe.neural.idiomaticity.classifier import IdiomaticityPredictor, load_classifier
    from smtmwe.neural.idiomaticity.examples import IdiomaticityExample

    predictor = IdiomaticityPredictor(load_classifier(classifier_directory))

    def build_example(words: list[str], mention: MweMention) -> IdiomaticityExample:
        char_start = sum(len(word) + 1 for word in words[: mention.word_indices[0]])
        char_end = len(" ".join(words[: mention.word_indices[-1] + 1]))
        return IdiomaticityExample(
            id="",
            language=language,
            mwe=" ".join(words[index] for index in mention.word_indices),
            sentence=" ".join(words),
            char_span=(char_start, char_end),
        )

    def identify_idiomatic_mentions(sentences: Sequence[CuptSentence]) -> list[list[MweMention]]:
        candidates = [
            (sentence_index, mention)
            for sentence_index, mentions in enumerate(identifier(sentences))
            for mention in mentions
        ]
        examples = [build_example(sentences[index].forms, mention) for index, mention in candidates]
        probabilities = predictor.predict_idiomatic_probabilities(examples)
        idiomatic_mentions: list[list[MweMention]] = [[] for _ in sentences]
        for (sentence_index, mention), probability in zip(candidates, probabilities, strict=True):
            if probability >= _MIN_IDIOMATIC_PROBABILITY:
                idiomatic_mentions[sentence_index].append(mention)
        return idiomatic_mentions

    return identify_idiomatic_mentions


def _merge_mentions(
    primary_identifier: MweIdentifier,
    fallback_identifier: MweIdentifier,
    sentences: Sequence[CuptSentence],
) -> list[list[MweMention]]:
    """Return each sentence's primary mentions, and the fallback ones that overlap none of them."""
    merged_mentions = []
    for primary_mentions, fallback_mentions in zip(
        primary_identifier(sentences), fallback_identifier(sentences), strict=True
    ):
        covered_indices = {index for mention in primary_mentions for index in mention.word_indices}
        added_mentions = [
            mention
            for mention in fallback_mentions
            if covered_indices.isdisjoint(mention.word_indices)
        ]
        merged_mentions.append(sorted(primary_mentions + added_mentions))
    return merged_mentions
