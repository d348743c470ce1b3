"""The public API: one function for each command, which the `smtmwe` package exports.

This module imports pandas, so the commands call the other modules of `api` instead.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from smtmwe.alignment.aligner import align_bitext
from smtmwe.api.check_report import ISSUE_COLUMNS, infer_output_format
from smtmwe.api.checks import check_translation_files
from smtmwe.api.cleanup import clean
from smtmwe.api.comparison import compare_output_files
from smtmwe.api.diagnostics import check_installation
from smtmwe.api.extraction import (
    build_collocation_table,
    extract_dictionary_rows,
    find_candidates,
    tagger_accuracy,
    train_tagger,
)
from smtmwe.api.identification import (
    iterate_identification_results,
    score_cupt_files,
    train_identifier,
)
from smtmwe.api.memory import add, build_addition_table, undo
from smtmwe.api.moses_tools import MosesDecoder
from smtmwe.api.system_names import accept_paper_codes
from smtmwe.api.term_extraction import extract_termbase
from smtmwe.documents.file_translation import translate_document
from smtmwe.errors import UserError, validate_minimum
from smtmwe.evaluation.human_evaluation import summarize_labels
from smtmwe.experiment.config_file import read_config
from smtmwe.experiment.identifiers import open_identifier
from smtmwe.experiment.options import (
    CollocationFilterOptions,
    DictionaryOptions,
    IdiomaticityOptions,
    MosesOptions,
    ScoreOptions,
    TermExtractionOptions,
)
from smtmwe.experiment.runner import Run, run_experiment
from smtmwe.experiment.steps.dictionary_export import DICTIONARY_COLUMNS
from smtmwe.kernels.parallel import jobs
from smtmwe.moses.formats.arpa import render_arpa
from smtmwe.report.page import write_page
from smtmwe.report.results import Report
from smtmwe.report.tables import build_report_table
from smtmwe.runs import export as run_export
from smtmwe.runs import loading
from smtmwe.runs.loading import load_report
from smtmwe.smt.lm.kneser_ney import estimate_ngram_model
from smtmwe.storage.files import (
    AnyPath,
    InputFile,
    PathOrPaths,
    check_equal_line_counts,
    normalize_lines,
    normalize_paths,
    write_atomically,
)
from smtmwe.terms.extraction.export import build_term_rows
from smtmwe.text.tokenized_corpus import Bitext, TokenizedCorpus
from smtmwe.translation.pipeline import TranslationPipeline

# The re-exported names. `smtmwe.__all__` lists the complete API.
__all__ = [
    "MosesDecoder",
    "add",
    "clean",
    "find_candidates",
    "jobs",
    "load_report",
    "tagger_accuracy",
    "train_identifier",
    "train_tagger",
    "undo",
    "write_page",
]

_MAX_LM_ORDER = 9

load_translator = accept_paper_codes(loading.load_translator)
export = accept_paper_codes(run_export.export)


def run(config: AnyPath | None = None, *, progress: bool = False, **options: Any) -> Run:
    """Run an experiment: train and evaluate a baseline and a system for each strategy.

    Args:
        config: A YAML file of options.
        progress: Whether to log progress to standard error.
        options: The options of `smtmwe run`, such as `train`, `source`, `target`, `strategy` and
            `out`. They override `config`. Without a corpus, the demo corpus is used.

    Returns:
        The run. `folder` is its directory, and `report` has its results.
    """
    return run_experiment(read_config(config, options), progress)


def translate_file(translator: TranslationPipeline, file: AnyPath, out: AnyPath) -> int:
    """Translate a document into a new file.

    Args:
        translator: A result of `load_translator`.
        file: An XLIFF or PO file, whose empty targets are filled, or plain text, which is
            translated line by line.
        out: The output path, which must not exist.

    Returns:
        The number of entries or lines translated.
    """
    return translate_document(translator, file, out).translated_count


def check(
    files: PathOrPaths, source: str, target: str, out: AnyPath | None = None, **options: Any
) -> pd.DataFrame:
    """Run the quality checks on translated files.

    Args:
        files: One or more PO, MO, XLIFF or TMX files, or directories of them.
        source: The source language code.
        target: The target language code.
        out: A new `.tsv` or `.xlsx` file, to which the rows are also written.
        options: `glossary`, a file of terms to check; `consistency=False`, to omit the sources and
            terms that have several translations; `only`, the kinds of issue to report.

    Returns:
        A row for each issue, with the columns `file`, `line`, `fault`, `detail`, `source` and
        `target`. Its `attrs["summary"]` maps each kind to its number of rows.
    """
    output_format = infer_output_format(out) if out else ""
    report = check_translation_files(files, source, target, **options)
    if out:
        write_atomically(Path(out), report.serialize_rows(output_format))
    frame = pd.DataFrame(report.rows, columns=list(ISSUE_COLUMNS))
    frame.attrs["summary"] = report.count_rows_by_kind()
    return frame


def additions(run: AnyPath) -> pd.DataFrame:
    """Return a row for each call of `add` on the run directory `run`, oldest first.

    The columns are `number` (for `undo`), `time`, `pairs` and `files`.
    """
    header, *rows = build_addition_table(run)
    return pd.DataFrame(rows, columns=header)


def doctor(**options: Any) -> pd.Series:
    """Report which optional programs and libraries are installed.

    Args:
        options: The options of `smtmwe doctor`, such as `moses_home` and `moses_image`.

    Returns:
        The path or status of each component, by name. It is empty for a missing component.
    """
    statuses, _ = check_installation(MosesOptions.from_values(options))
    return pd.Series(statuses)


def dictionary(**options: Any) -> pd.DataFrame:
    """Extract a bilingual MWE dictionary from a parallel corpus.

    Args:
        options: The options of `smtmwe dictionary`, such as `train`, `source`, `target` and
            `threshold`.

    Returns:
        A row for each entry, highest score first.
    """
    rows = extract_dictionary_rows(DictionaryOptions.from_values(options))
    return pd.DataFrame(rows, columns=list(DICTIONARY_COLUMNS))


def extract_terms(text: AnyPath | None = None, **options: Any) -> pd.DataFrame:
    """Extract the terms of a text, or those of a translation memory with their translations.

    Args:
        text: A monolingual plain text file. For a memory, omit it and pass `train` or `data`.
        options: The options of `smtmwe terms`, such as `train`, `source`, `target` and `top`.

    Returns:
        A row for each term, most important first.
    """
    result = extract_termbase(text, TermExtractionOptions.from_values(options))
    header, *rows = build_term_rows(result.terms, result.example_sentences)
    return pd.DataFrame(rows, columns=header)


def extract(corpus: AnyPath, patterns: AnyPath | None = None, **options: Any) -> pd.DataFrame:
    """Extract MWE candidates with their association measures.

    Args:
        corpus: A CoNLL-U, mwetoolkit XML or raw text file.
        patterns: A pattern file, or the name of a built-in set; by default, the built-in set for
            the corpus's tagset.
        options: The keyword arguments of `find_candidates`.

    Returns:
        A row for each candidate, with its counts and measures.
    """
    return find_candidates(corpus, patterns, **options).frame()


def identify(
    file: AnyPath,
    model: AnyPath | None = None,
    lexicon: AnyPath | None = None,
    language: str | None = None,
    idiomaticity: AnyPath | None = None,
) -> pd.DataFrame:
    """Identify the MWEs in running text, with a model, a lexicon or both.

    Args:
        file: A `.cupt` or CoNLL-U file, or raw text with one sentence per line.
        model: A directory from `train_identifier`.
        lexicon: A list of expressions, or a run directory for its dictionary.
        language: The language code; by default, the model's, or `en`.
        idiomaticity: A directory from `train_idiomaticity`, whose classifier removes literal uses.

    Returns:
        A row for each mention, with the columns `sentence` (numbered from 1), `mwe`, `category`
        and `spans` (character offsets).
    """
    input_file = InputFile.from_path(file)
    identifier = open_identifier(model, lexicon, language, idiomaticity)
    results = iterate_identification_results(input_file, identifier)
    rows = [
        {"sentence": sentence_number, **record}
        for sentence_number, result in enumerate(results, start=1)
        for record in result.to_records()
    ]
    return pd.DataFrame(rows, columns=["sentence", "mwe", "category", "spans"])


def evaluate_identifier(
    gold: AnyPath, predicted: AnyPath, train: AnyPath | None = None
) -> pd.DataFrame:
    """Score MWE identification with PARSEME's metrics.

    Args:
        gold: The annotated `.cupt` file.
        predicted: A `.cupt` file with predictions for the same sentences.
        train: The training file, to score seen and unseen MWEs separately.

    Returns:
        The MWE-based and the token-based scores of each group of mentions.
    """
    header, *rows = score_cupt_files(gold, predicted, train)
    return pd.DataFrame(rows, columns=header)


def collocations(
    corpus: AnyPath,
    language: str | None = None,
    min_count: int = 2,
    min_g2: float = 3,
    **options: Any,
) -> pd.DataFrame:
    """Detect the collocations of a monolingual corpus.

    Args:
        corpus: A raw text file.
        language: Its language code; by default, the file's extension.
        min_count: The minimum number of occurrences.
        min_g2: The minimum log-likelihood ratio (G²).
        options: The filters `accept` and `reject` (files of phrases) and `reject_regex`.

    Returns:
        A row for each collocation, strongest first, with the columns `phrase`, `count` and `g2`.
    """
    filter_options = CollocationFilterOptions.from_values(options)
    columns = build_collocation_table(corpus, language, min_count, min_g2, filter_options)
    return pd.DataFrame(columns)


def compare(
    systems: Mapping[str, PathOrPaths],
    reference: PathOrPaths,
    source: AnyPath | None = None,
    **options: Any,
) -> Report:
    """Score the output files of several systems, and test each against the first.

    Args:
        systems: For each system name, its output file, or a list with a file for each of its runs.
        reference: One or more reference translation files.
        source: The source text, for the HTML page and for deriving reference MWEs.
        options: The scoring options of `smtmwe compare`, such as `metric` and `mwe_test`.

    Returns:
        A report, like that of `load_report`.
    """
    paths_by_system = {name: normalize_paths(paths) for name, paths in systems.items()}
    return compare_output_files(
        paths_by_system, normalize_paths(reference), source, ScoreOptions.from_values(options)
    )


def table(
    report: Report, name: str = "scores", systems: Sequence[str] = (), top: int = 100
) -> pd.DataFrame:
    """Build one table of a report.

    Args:
        report: A result of `load_report` or `compare`, or the `report` of a run.
        name: The table's name, as for `smtmwe report --table`.
        systems: The systems of the BLEU-std analysis.
        top: The number of sentences that the BLEU-std analysis selects.

    Returns:
        The table as a frame.
    """
    return pd.DataFrame(build_report_table(report, name, systems, top))


def read_labels(sheet: AnyPath) -> pd.DataFrame:
    """Summarize the completed human evaluation sheet at the path `sheet`.

    Return the percentage of each label and error category, for each system and MWE class.
    """
    return pd.DataFrame(summarize_labels(InputFile.from_path(sheet)))


def align(source: Iterable[str], target: Iterable[str]) -> list[str]:
    """Word-align the tokenized lines `source` with their translations `target`.

    Return a line of links for each pair, such as `0-0 1-2`. Token indices start at 0.
    """
    source_lines = normalize_lines(source)
    target_lines = normalize_lines(target)
    check_equal_line_counts("The target", len(target_lines), "the source", len(source_lines))
    bitext = Bitext(
        TokenizedCorpus.from_lines(source_lines), TokenizedCorpus.from_lines(target_lines)
    )
    return align_bitext(bitext).to_lines()


def lm(lines: Iterable[str], arpa: AnyPath, order: int = 5) -> None:
    """Estimate a Kneser-Ney language model, and write it in ARPA format.

    Args:
        lines: The tokenized training sentences.
        arpa: The output path.
        order: The n-gram order, from 1 to 9.
    """
    validate_minimum("order", order)
    if order > _MAX_LM_ORDER:
        raise UserError(f"order cannot be {order}. Give an integer from 1 to {_MAX_LM_ORDER}.")
    model = estimate_ngram_model(TokenizedCorpus.from_lines(normalize_lines(lines)), order)
    with Path(arpa).open("wb") as arpa_file:
        arpa_file.writelines(render_arpa(model))


def train_idiomaticity(files: PathOrPaths, out: AnyPath, **options: Any) -> pd.DataFrame:
    """Train a classifier of idiomatic and literal uses. It needs the `neural` extra.

    Args:
        files: One or more tables of labelled examples.
        out: A new or empty directory for the classifier.
        options: The options of `smtmwe idiomaticity train`, such as `encoder` and `epochs`.

    Returns:
        The held-out score after each epoch.
    """
    from smtmwe.api.idiomaticity import train_on_files

    rows = train_on_files(normalize_paths(files), out, IdiomaticityOptions.from_values(options))
    return pd.DataFrame(rows)


def predict_idiomaticity(
    model: AnyPath, file: AnyPath, mwes: AnyPath | None = None, language: str = "en"
) -> pd.DataFrame:
    """Classify each use of an expression as idiomatic or literal.

    Args:
        model: A directory from `train_idiomaticity`.
        file: A table of examples or, with `mwes`, raw text.
        mwes: A file of the expressions to find in raw text.
        language: The language code of examples that specify none.

    Returns:
        A row for each use, with the columns `ID`, `Label` (0 is idiomatic, 1 is literal),
        `Idiomatic` (the probability), `Language`, `MWE` and `Target` (the sentence).
    """
    from smtmwe.api.idiomaticity import predict_file_labels

    return pd.DataFrame(predict_file_labels(model, file, mwes, language))


def evaluate_idiomaticity(
    model: AnyPath,
    file: AnyPath,
    gold: AnyPath | None = None,
    train: PathOrPaths = (),
    language: str = "en",
) -> pd.DataFrame:
    """Evaluate an idiomaticity classifier.

    Args:
        model: A directory from `train_idiomaticity`.
        file: A table of examples.
        gold: A table with their labels, if `file` has none.
        train: The training files, to score the baselines too.
        language: The language code of examples that specify none.

    Returns:
        The macro F1 for each language.
    """
    from smtmwe.api.idiomaticity import evaluate_on_file

    return pd.DataFrame(evaluate_on_file(model, file, gold, normalize_paths(train), language))
