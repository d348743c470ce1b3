"""Writing a phrase-based system as a model directory that Moses can decode."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import jinja2
import numpy as np

from smtmwe.errors import UserError
from smtmwe.kernels.arrays import MISSING, Float64Array, assign_unique_ids, concatenate_ranges
from smtmwe.kernels.source_hash import get_data_directory
from smtmwe.moses.formats.arpa import render_arpa
from smtmwe.moses.formats.ini_parser import DEFAULT_MAX_PHRASE_TOKENS
from smtmwe.moses.formats.phrase_tables import render_phrase_table, render_reordering_table
from smtmwe.smt.decoder.model import DecoderModel
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.phrases.table import REORDERING_SCORE_COUNT, PhraseTable
from smtmwe.smt.translator import PhraseBasedSystem
from smtmwe.storage.files import write_blocks
from smtmwe.text.tokenized_corpus import TokenizedCorpus


class _ExportedLanguageModel(NamedTuple):
    """An element of `language_models` in the templates of `moses_configs`."""

    path: Path
    order: int


class _ExportedPhraseTable(NamedTuple):
    """An element of `tables` in the templates of `moses_configs`."""

    path: Path
    score_count: int
    table_limit: int
    is_backoff: bool


def write_moses_model(
    system: PhraseBasedSystem,
    weights: Float64Array,
    output_directory: Path,
    filter_corpus: TokenizedCorpus | None = None,
    use_relative_paths: bool = True,
) -> None:
    """Write a `moses.ini`, text tables and ARPA files.

    Args:
        system: The system to export. Raises `UserError` if Moses cannot express it.
        weights: Its feature weights, with shape (features,).
        output_directory: The model directory, which is created if it is missing.
        filter_corpus: If given, the tables keep only the source phrases that occur in it.
        use_relative_paths: Whether paths in `moses.ini` are relative to `output_directory`.
            The directory can then be moved, but `mert-moses.pl` cannot use it.
    """
    model = system.model
    _validate_exportable(system)
    output_directory.mkdir(parents=True, exist_ok=True)
    exported_language_models = _write_language_models(model, output_directory)
    tables = [decoding_path.table for decoding_path in model.decoding_paths]
    if filter_corpus is not None:
        tables = [_filter_table(table, filter_corpus) for table in tables]
    exported_tables = _write_phrase_tables(model, tables, output_directory)
    reordering_table_path = output_directory / "reordering-table.gz"
    write_blocks(reordering_table_path, render_reordering_table(_merge_reordering_tables(tables)))

    max_source_lengths = [table.max_source_length for table in tables]
    ini_content = _load_ini_template(system.config.table_combination).render(
        tables=exported_tables,
        language_models=exported_language_models,
        reordering_table_path=reordering_table_path,
        default_reordering_scores=_format_default_reordering_scores(model),
        weights=_format_weights(model, weights),
        search_config=system.config.search_config,
        max_phrase_length=max(DEFAULT_MAX_PHRASE_TOKENS, *max_source_lengths),
    )
    if use_relative_paths:
        ini_content = ini_content.replace(f"={output_directory}/", "=")
    (output_directory / "moses.ini").write_text(ini_content, "utf-8")


def _validate_exportable(system: PhraseBasedSystem) -> None:
    language_models = system.model.language_models.models
    if not all(isinstance(language_model, NgramModel) for language_model in language_models):
        raise UserError("This system has word-class language models, which cannot be exported.")
    if system.lemma_table:
        raise UserError(
            "This system generates inflected phrases for each sentence, so it cannot be exported."
        )


def _write_language_models(
    model: DecoderModel, output_directory: Path
) -> list[_ExportedLanguageModel]:
    exported_models = []
    for index, language_model in enumerate(model.language_models.models):
        assert isinstance(language_model, NgramModel)
        arpa_path = output_directory / f"lm.{index}.arpa"
        write_blocks(arpa_path, render_arpa(language_model))
        exported_models.append(_ExportedLanguageModel(arpa_path, order=len(language_model.levels)))
    return exported_models


def _write_phrase_tables(
    model: DecoderModel, tables: list[PhraseTable], output_directory: Path
) -> list[_ExportedPhraseTable]:
    """Write `tables`, which has the possibly filtered table of each decoding path of `model`."""
    exported_tables = []
    for index, (decoding_path, table) in enumerate(zip(model.decoding_paths, tables, strict=True)):
        table_path = output_directory / f"phrase-table.{index}.gz"
        write_blocks(table_path, render_phrase_table(table))
        exported_table = _ExportedPhraseTable(
            path=table_path,
            score_count=table.scores.shape[1],
            table_limit=decoding_path.table_limit,
            is_backoff=decoding_path.is_backoff,
        )
        exported_tables.append(exported_table)
    return exported_tables


def _filter_table(table: PhraseTable, corpus: TokenizedCorpus) -> PhraseTable:
    """Return the rows of `table` whose source phrase occurs in `corpus`."""
    span_hashes = np.unique(corpus.enumerate_spans(table.max_source_length).compute_hashes())
    row_ranges = table.find_row_ranges(span_hashes)
    return table.select_rows(concatenate_ranges(*row_ranges))


def _merge_reordering_tables(tables: list[PhraseTable]) -> PhraseTable:
    """Return each phrase pair that has reordering scores, with those of the first such table.

    Moses reads a single reordering table for all phrase tables.
    """
    tables_without_scores = [replace(table, scores=table.scores[:, :0]) for table in tables]
    merged_table = PhraseTable.concatenate_tables(tables_without_scores)
    merged_table = merged_table.select_rows(merged_table.reordering_indices != MISSING)
    _, first_rows = assign_unique_ids(merged_table.compute_pair_keys())
    return merged_table.select_rows(np.sort(first_rows))


def _load_ini_template(table_combination: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(get_data_directory("moses_configs")),
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    return environment.get_template(f"{table_combination}.ini")


def _format_default_reordering_scores(model: DecoderModel) -> str:
    """Return the value of `default-scores`, which applies to pairs without reordering scores."""
    log_probs = np.broadcast_to(model.default_reordering_scores, REORDERING_SCORE_COUNT)
    return ",".join(f"{probability:.7g}" for probability in np.exp(log_probs))


def _format_weights(model: DecoderModel, weights: Float64Array) -> dict[str, str]:
    """Return the value of each feature's line in the `[weight]` section."""
    return {
        feature_name: " ".join(f"{weight:.9g}" for weight in weights[columns])
        for feature_name, columns in model.feature_layout.get_feature_columns().items()
    }
