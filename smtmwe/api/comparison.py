"""Scoring and comparing the output files of external translation systems."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.evaluation.comparison import compare_outputs
from smtmwe.evaluation.reference_mwes import (
    ReferenceMweSet,
    derive_reference_mwes,
    identify_reference_mwes,
    read_reference_mwes,
)
from smtmwe.experiment.identifiers import open_model_or_lexicon
from smtmwe.experiment.options import ScoreOptions
from smtmwe.experiment.steps.evaluation import annotate_mwe_patterns, build_scoring_config
from smtmwe.kernels.parallel import jobs
from smtmwe.report.results import Report, RunDetails, compute_results
from smtmwe.storage.files import AnyPath, InputFile, check_equal_line_counts
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import infer_language_from_path, infer_language_from_script
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import Bitext
from smtmwe.translation.types import StoredTranslations


def compare_output_files(
    systems: Mapping[str, Sequence[AnyPath]],
    references: Sequence[AnyPath],
    source: AnyPath | None,
    options: ScoreOptions,
) -> Report:
    """Return a report that scores each system, and compares it with the first.

    Args:
        systems: For each system name, the output file of each of its runs.
        references: The reference files. The first one determines the target language.
        source: The source text, if it is available.
        options: The metrics and the reference MWEs to score with.
    """
    start_time = time.perf_counter()
    if options.identifier and (options.mwe_test or not source):
        raise UserError("--identifier needs --source, and no --mwe-test. Change one of them.")
    reference_path = references[0]
    reference_lines = InputFile.from_path(reference_path).read_lines()
    if not any(line.strip() for line in reference_lines):
        raise UserError(f"{reference_path} is empty. Give the reference translations.")

    def read_parallel_lines(path: AnyPath) -> list[str]:
        lines = InputFile.from_path(path).read_lines()
        check_equal_line_counts(str(path), len(lines), str(reference_path), len(reference_lines))
        return lines

    system_outputs = [
        (name, [StoredTranslations(read_parallel_lines(path)) for path in paths])
        for name, paths in systems.items()
    ]
    all_references = [reference_lines, *map(read_parallel_lines, references[1:])]
    source_lines = read_parallel_lines(source) if source else []
    language_pair = LanguagePair(
        source=_infer_language(source or "", source_lines),
        target=_infer_language(reference_path, reference_lines),
    )
    test_set_name = Path(reference_path).name
    with jobs(options.jobs):
        mwe_set = _find_reference_mwes(source_lines, reference_lines, language_pair, options)
        scoring_config = build_scoring_config(options, language_pair.target)
        comparison = compare_outputs(
            test_set_name, source_lines, all_references, mwe_set, system_outputs, scoring_config
        )
        evaluation_results = compute_results([comparison], options.seed)
    details = RunDetails(
        engine_names=dict.fromkeys(systems, "external"),
        notes=[],
        stage_seconds={"total": round(time.perf_counter() - start_time, 3)},
        config_yaml="",
        dictionary_rows=[],
    )
    output_paths = {name: [str(path) for path in paths] for name, paths in systems.items()}
    return Report([comparison], evaluation_results, details, output_paths)


def _infer_language(path: AnyPath, lines: list[str]) -> str:
    return infer_language_from_path(path) or infer_language_from_script(lines)


def _find_reference_mwes(
    source_lines: list[str],
    reference_lines: list[str],
    language_pair: LanguagePair,
    options: ScoreOptions,
) -> ReferenceMweSet:
    """Return the MWEs of `options.mwe_test`, or else those in `source_lines`, if there are any."""
    source_tokenizer = Tokenizer.from_language(language_pair.source)
    target_tokenizer = Tokenizer.from_language(language_pair.target)
    if options.mwe_test:
        mwe_set = read_reference_mwes(InputFile.from_path(options.mwe_test), len(reference_lines))
    elif source_lines:
        bitext = Bitext(
            source_tokenizer.tokenize_lines(source_lines).text,
            target_tokenizer.tokenize_lines(reference_lines).text,
        )
        if options.identifier:
            language_code = None if language_pair.source == "und" else language_pair.source
            identifier = open_model_or_lexicon(options.identifier, language_code)
            mwe_set = identify_reference_mwes(bitext, identifier)
        else:
            mwe_set = derive_reference_mwes(bitext, language_pair)
    else:
        mwe_set = ReferenceMweSet([], is_derived=False)
    if not mwe_set.expressions:
        return mwe_set
    return annotate_mwe_patterns(mwe_set, source_tokenizer, None, None)
