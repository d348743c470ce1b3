"""MWE identification in running text: training, prediction and scoring."""

import json
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any, NamedTuple

from smtmwe.errors import UserError, validate_minimum
from smtmwe.formats.cupt import CUPT_HEADER, CUPT_SUFFIXES, CuptSentence, MweMention, read_cupt
from smtmwe.mwe.identification.identifier import (
    MweIdentifier,
    get_mention_char_spans,
    tokenize_raw_sentence,
)
from smtmwe.storage import archive
from smtmwe.storage.files import (
    AnyPath,
    InputFile,
    PathOrPaths,
    normalize_paths,
    require_empty_directory,
)
from smtmwe.terms.loaders import read_lexicon

_MAX_BATCH_SENTENCES = 1000
_DEFAULT_ENCODER_EPOCH_COUNT = 5
_ENCODER_SEED = 1
_ANSI_COLOR_CODES = (32, 35, 36, 33, 34, 31)
"""Green, magenta, cyan, yellow, blue and red, which a sentence's mentions get in turn."""


class IdentificationResult(NamedTuple):
    """A sentence, with the MWE mentions that were identified in it."""

    sentence: CuptSentence
    text: str
    word_char_spans: list[tuple[int, int]]
    """The start and end offset of each word in `text`."""
    mentions: list[MweMention]

    def to_records(self) -> list[dict[str, Any]]:
        """Return each mention's `mwe` text, `category` and character `spans`."""
        records = []
        for mention in self.mentions:
            char_spans = get_mention_char_spans(mention, self.word_char_spans)
            mwe_text = " ".join(self.text[start:end] for start, end in char_spans)
            records.append({"mwe": mwe_text, "category": mention.category, "spans": char_spans})
        return records

    def to_ansi_text(self) -> str:
        """Return the text with each mention underlined and colored by ANSI escape sequences."""
        text = self.text.replace("\x1b", "\ufffd")  # The input must not control the terminal.
        spans = [
            (start, end, mention_index)
            for mention_index, mention in enumerate(self.mentions)
            for start, end in get_mention_char_spans(mention, self.word_char_spans)
        ]
        # Insert from right to left, so that the remaining offsets stay valid.
        for start, end, mention_index in sorted(spans, reverse=True):
            color_code = _ANSI_COLOR_CODES[mention_index % len(_ANSI_COLOR_CODES)]
            text = f"{text[:start]}\x1b[4;{color_code}m{text[start:end]}\x1b[0m{text[end:]}"
        return text


def train_identifier(
    files: PathOrPaths,
    out: AnyPath,
    *,
    language: str = "en",
    lexicon: AnyPath | None = None,
    encoder: str | None = None,
    epochs: int | None = None,
) -> None:
    """Train an MWE identifier, and save it for `identify`.

    Training needs python-crfsuite, which the `identify` extra installs.

    Args:
        files: One or more annotated `.cupt` files.
        out: A new or empty directory for the model.
        language: The language code of the files.
        lexicon: A list of expressions, or a run directory for its dictionary. Its matches become
            features.
        encoder: The name or directory of a Hugging Face encoder to fine-tune as well.
        epochs: The number of epochs of encoder fine-tuning; by default, 5.
    """
    from smtmwe.mwe.identification import training

    training.require_crfsuite()
    if epochs is not None and not encoder:
        raise UserError("--epochs is for an encoder. Add --encoder, or drop it.")
    epoch_count = _DEFAULT_ENCODER_EPOCH_COUNT if epochs is None else epochs
    validate_minimum("epochs", epoch_count)
    output_directory = require_empty_directory(out)
    sentences = _read_annotated_sentences(files)
    if encoder:
        from smtmwe.neural.huggingface.hub import PretrainedModelReference
        from smtmwe.neural.mwe_identifier import train_encoder_identifier

        PretrainedModelReference.from_name(encoder)  # Rejects an invalid name before training.
    lexicon_entries = read_lexicon(lexicon, language) if lexicon else []
    model = training.train_crf_identifier(sentences, lexicon_entries, language)
    if encoder:
        model = train_encoder_identifier(model, sentences, encoder, epoch_count, _ENCODER_SEED)
    archive.save_value(model, output_directory)


def iterate_identification_results(
    file: InputFile, identifier: MweIdentifier
) -> Iterator[IdentificationResult]:
    """Yield each sentence of `file`, with the mentions that `identifier` finds.

    `file` is `.cupt`, CoNLL-U, or raw text with one sentence per line.
    """
    for batch in batched(_iterate_input_sentences(file), _MAX_BATCH_SENTENCES, strict=False):
        mentions_by_sentence = identifier([result.sentence for result in batch])
        for result, mentions in zip(batch, mentions_by_sentence, strict=True):
            yield result._replace(mentions=mentions)


def format_identification_results(
    file: InputFile, identifier: MweIdentifier, output_format: str
) -> Iterator[str]:
    """Yield the output for each sentence of `file`, with the mentions that `identifier` finds.

    `output_format` is `cupt`, `jsonl` or `colour`.
    """
    for sentence_index, result in enumerate(iterate_identification_results(file, identifier)):
        if output_format == "cupt":
            cupt_text = result.sentence.to_cupt(result.mentions)
            if sentence_index == 0 and not _has_cupt_header(result.sentence):
                cupt_text = CUPT_HEADER + cupt_text.removeprefix("\ufeff")
            yield cupt_text
        elif output_format == "jsonl":
            record = {"text": result.text, "mwes": result.to_records()}
            yield json.dumps(record, ensure_ascii=False) + "\n"
        else:
            yield result.to_ansi_text() + "\n"


def score_cupt_files(gold: AnyPath, predicted: AnyPath, train: AnyPath | None) -> list[list[Any]]:
    """Return a header and the rows of PARSEME's scores for the file `predicted` against `gold`.

    With the training file `train`, seen and unseen MWEs are also scored separately.
    """
    from smtmwe.mwe.identification.scoring import IDENTIFICATION_SCORE_COLUMNS, score_mentions

    gold_sentences = read_cupt(InputFile.from_path(gold))
    predicted_sentences = read_cupt(InputFile.from_path(predicted))
    training_sentences = read_cupt(InputFile.from_path(train)) if train else None
    rows = score_mentions(gold_sentences, predicted_sentences, training_sentences)
    return [list(IDENTIFICATION_SCORE_COLUMNS), *rows]


def _read_annotated_sentences(files: PathOrPaths) -> list[CuptSentence]:
    sentences = [
        sentence
        for path in normalize_paths(files)
        for sentence in read_cupt(InputFile.from_path(path))
        if sentence.rows and sentence.is_annotated
    ]
    if not any(sentence.mentions for sentence in sentences):
        raise UserError(
            "The files have no MWE in their eleventh column. Give annotated .cupt files."
        )
    return sentences


def _has_cupt_header(sentence: CuptSentence) -> bool:
    return any("global.columns" in line for line in sentence.lines)


def _iterate_input_sentences(file: InputFile) -> Iterator[IdentificationResult]:
    """Yield a result with no mentions for each sentence of `file`."""
    if file.suffix in CUPT_SUFFIXES:
        for sentence in read_cupt(file):
            words = sentence.forms
            yield IdentificationResult(sentence, " ".join(words), _compute_word_spans(words), [])
    else:
        for line in file.iterate_lines():
            sentence, word_char_spans = tokenize_raw_sentence(line)
            yield IdentificationResult(sentence, line, word_char_spans, [])


def _compute_word_spans(words: Sequence[str]) -> list[tuple[int, int]]:
    """Return the character span of each of `words` in `" ".join(words)`."""
    char_spans = []
    start = 0
    for word in words:
        end = start + len(word)
        char_spans.append((start, end))
        start = end + 1
    return char_spans
