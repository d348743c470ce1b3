"""Export of a run's system as a model for Moses or CTranslate2."""

from pathlib import Path

from smtmwe.corpus.sources import RawCorpus
from smtmwe.errors import UserError, validate_choice
from smtmwe.moses.export import write_moses_model
from smtmwe.moses.training import serialize_corpus
from smtmwe.runs.directory import RunDirectory
from smtmwe.runs.loading import load_system
from smtmwe.smt.translator import PhraseBasedTranslator
from smtmwe.storage.files import AnyPath, InputFile, require_empty_directory
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.preprocessing import mask_corpus
from smtmwe.translation.types import SourceBatch, Translator


def export(
    run: AnyPath,
    out: AnyPath,
    system: str | None = None,
    text: AnyPath | None = None,
    format: str = "moses",
) -> None:
    """Write a system of a finished run as a model directory for Moses or CTranslate2.

    Args:
        run: The run directory.
        out: A new or empty directory for the model.
        system: The system's name; by default, the best on the dev set. `smtmwe.export` also
            accepts a paper code, such as `D2-2`.
        text: A raw text file to mask and tokenize for a Moses model. It is written as `input.txt`.
        format: `moses` for a phrase-based system, or `ctranslate2` for a neural one.
    """
    output_directory = require_empty_directory(out)
    input_lines = InputFile.from_path(text).read_lines() if text else None
    model_format = validate_choice("format", format, ("moses", "ctranslate2"))
    if text and model_format != "moses":
        raise UserError("--input prepares text for Moses only. Drop it.")
    text_processors, translator = load_system(RunDirectory(Path(run)), system)
    if model_format == "ctranslate2":
        _write_ctranslate2_model(translator, output_directory)
        return
    if not isinstance(translator, PhraseBasedTranslator):
        raise UserError("Export a phrase-based system as moses, or a neural one as ctranslate2.")
    write_moses_model(translator.system, translator.weights, output_directory)
    if input_lines is not None:
        batch = SourceBatch(_preprocess_sources(input_lines, text_processors.source))
        merged_batch = translator.system.merge_source_mwes(batch)
        (output_directory / "input.txt").write_bytes(serialize_corpus(merged_batch.text))


def _preprocess_sources(lines: list[str], text_processor: TextProcessor) -> TokenizedCorpus:
    """Return `lines` masked, tokenized and cased as the source side of the training corpus is."""
    masked_corpus = mask_corpus(RawCorpus(lines, lines, []), text_processor.language_code)
    return text_processor.preprocess_lines(masked_corpus.source)


def _write_ctranslate2_model(translator: Translator, output_directory: Path) -> None:
    if hasattr(translator, "export_ctranslate2") and translator.export_ctranslate2(
        output_directory
    ):
        return
    raise UserError(
        "The format ctranslate2 needs a plain Transformer, or a pretrained model that CTranslate2 "
        "can convert. Choose another --system or --format."
    )
