"""Loading a finished run's report, systems and translation pipelines."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from smtmwe.errors import UserError, validate_choice
from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.kernels.sampling import sample_rows
from smtmwe.moses.imported_system import ImportedMosesModel
from smtmwe.report.results import EvaluationResults, Report, RunDetails
from smtmwe.runs.additions import load_training_index, open_memory
from smtmwe.runs.directory import DictionaryArtifact, RunDirectory
from smtmwe.runs.index import RunManifest
from smtmwe.smt.engine import EmbeddedEngine
from smtmwe.smt.translator import PhraseBasedTranslator
from smtmwe.storage import archive
from smtmwe.storage.files import AnyPath, InputFile
from smtmwe.system_spec import SystemType
from smtmwe.tagging.tagger import TaggerReference
from smtmwe.terms.loaders import load_idioms_to_classify, read_terms
from smtmwe.terms.termbase import IDIOM_TAG, TERM_MODES, Term, apply_default_mode
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import get_language_name
from smtmwe.text.preprocessing.text_processor import TextProcessorPair, get_language_pair
from smtmwe.translation.memory.translation_memory import MemoryIndex
from smtmwe.translation.pipeline import CorpusModels, TranslationPipeline
from smtmwe.translation.polarity.learning import MAX_TRAINING_PAIRS, learn_polarity_model
from smtmwe.translation.stages.term_constraints import LiteralUseFinder
from smtmwe.translation.types import Translator


def load_translator(
    run: AnyPath,
    system: str | None = None,
    glossary: AnyPath | None = None,
    glossary_mode: str | None = None,
    idiomaticity: AnyPath | None = None,
    idioms: AnyPath | None = None,
    tagger: str | None = None,
    memory: bool = True,
) -> TranslationPipeline:
    """Load a system of a finished run, to translate raw text.

    Args:
        run: The run directory.
        system: The system's name; by default, the best on the dev set. `smtmwe.load_translator`
            also accepts a paper code, such as `D2-2`.
        glossary: A glossary file that replaces the run's glossary.
        glossary_mode: `prefer`, `force`, `exact` or `keep`, for terms that specify no mode. By
            default, the run's mode for the run's glossary, and `prefer` for `glossary`.
        idiomaticity: A directory from `train_idiomaticity` that replaces the run's classifier.
        idioms: A file of the expressions to classify; by default, the glossary's marked idioms,
            or the run's list.
        tagger: A POS tagger: a directory from `train_tagger`, `nltk` or `spacy:MODEL`. With it, a
            term matches only where it has the glossary's part of speech.
        memory: Whether to look up the run's training pairs and additions before decoding.

    Returns:
        A pipeline. Call it with a list of lines to get their translations, or call its
        `alternatives(line, count)` for an n-best list.
    """
    run_directory = RunDirectory(Path(run))
    manifest = run_directory.read_manifest()
    text_processors, translator = load_system(run_directory, system)
    language_pair = get_language_pair(text_processors)

    mode = glossary_mode and validate_choice("glossary_mode", glossary_mode, TERM_MODES)
    if glossary:
        glossary_file = InputFile.from_path(glossary)
        terms = read_terms(glossary_file, language_pair.source, language_pair.target, mode)
    else:
        terms = [Term(*row) for row in manifest.glossary_rows]
        mode = mode or manifest.glossary_mode

    classifier_path = idiomaticity or _get_classifier_path(run_directory, manifest)
    literal_use_finder = None
    if classifier_path:
        has_new_idioms = glossary and any(term.part_of_speech == IDIOM_TAG for term in terms)
        expressions: Sequence[str] = manifest.classifier_idioms
        if idioms or has_new_idioms or not manifest.classifier_artifact:
            expressions = load_idioms_to_classify(idioms, terms, language_pair.source)
        literal_use_finder = _load_literal_use_finder(
            classifier_path, expressions, language_pair.source
        )
    elif idioms:
        raise UserError(
            "--idioms lists the expressions for a classifier. Add --idiomaticity, or drop it."
        )

    training_index = load_training_index(run_directory, manifest) if memory else None
    corpus_models = _load_corpus_models(run_directory, manifest, language_pair, training_index)
    if tagger and not any(term.part_of_speech for term in terms):
        raise UserError(
            "--tagger needs a glossary that gives parts of speech. Add one, or drop it."
        )
    return TranslationPipeline(
        text_processors=text_processors,
        translator=translator,
        corpus_models=corpus_models,
        glossary_terms=apply_default_mode(terms, mode),
        literal_use_finder=literal_use_finder,
        tagger=TaggerReference.from_name(tagger) if tagger else None,
        memory=open_memory(run_directory, training_index) if memory else None,
    )


def load_report(run: AnyPath) -> Report:
    """Return the report of the finished run in the directory `run`.

    The report has `frame()` for the scores, `results()` for the content of `results.json`, and
    `conclusion`. Pass it to `table` or `write_page` for the other tables and the HTML page.
    """
    run_directory = RunDirectory(Path(run))
    manifest = run_directory.read_manifest()
    dictionary_rows = []
    if manifest.dictionary_artifact:
        dictionary = run_directory.load_artifact(DictionaryArtifact, manifest.dictionary_artifact)
        dictionary_rows = dictionary.rows
    comparisons = [
        run_directory.load_artifact(SystemComparison, artifact_name)
        for artifact_name in manifest.comparison_artifacts
    ]
    language_pair = get_language_pair(run_directory.load_text_processors())
    details = RunDetails(
        **vars(manifest.details),
        dictionary_rows=dictionary_rows,
        title=format_run_title(run_directory, language_pair),
    )
    evaluation_results = run_directory.load_artifact(EvaluationResults, manifest.results_artifact)
    return Report(comparisons, evaluation_results, details)


def format_run_title(run_directory: RunDirectory, language_pair: LanguagePair) -> str:
    """Return a title such as `English to Spanish, demo` for `language_pair` and `run_directory`."""
    source_name = get_language_name(language_pair.source)
    target_name = get_language_name(language_pair.target)
    return f"{source_name} to {target_name}, {run_directory.path.resolve().name}"


def load_system(
    run_directory: RunDirectory, system_name: str | None
) -> tuple[TextProcessorPair, Translator]:
    """Return the text processors of `run_directory`, and the translator of its `system_name`.

    None selects the default system. The embedded decoder runs every phrase-based system,
    including those that Moses trained.
    """
    manifest = run_directory.read_manifest()
    system_name = system_name or manifest.default_system_name
    if system_name not in manifest.systems:
        raise UserError(
            f"{run_directory.path} has no system {system_name}. "
            f"Choose from: {', '.join(manifest.systems)}."
        )
    text_processors = run_directory.load_text_processors()
    system = manifest.systems[system_name]
    paths_by_role = {
        role: [run_directory.get_artifact_path(name) for name in artifact_names]
        for role, artifact_names in system.artifact_names_by_role.items()
    }
    translator = _load_system_translator(
        system.system_type, paths_by_role, text_processors, manifest.beam_size
    )
    return text_processors, translator


def _load_system_translator(
    system_type: SystemType,
    paths_by_role: dict[str, list[Path]],
    text_processors: TextProcessorPair,
    beam_size: int,
) -> Translator:
    """Load a system's artifacts. PyTorch is imported only for the types that need it."""
    if system_type is SystemType.IMPORTED:
        moses_model = archive.load_verified_value(ImportedMosesModel, paths_by_role["imported"][0])
        return PhraseBasedTranslator(moses_model.build_system(), moses_model.weights)
    if system_type is SystemType.GUIDED:
        from smtmwe.combination.engine import load_combined_translator

        return load_combined_translator(paths_by_role, text_processors, beam_size)
    if system_type is SystemType.NEURAL:
        from smtmwe.neural.engine import load_neural_translator
        from smtmwe.neural.stored_model import NeuralModel

        neural_model = archive.load_verified_value(NeuralModel, paths_by_role["neural"][0])
        return load_neural_translator(neural_model, beam_size)
    with ThreadPoolExecutor(max_workers=1) as executor:
        translator_future = executor.submit(EmbeddedEngine().load_translator, paths_by_role)
        # Initialize the tokenizer while the kernels build the model on the other thread.
        text_processors.source.tokenizer.tokenize_lines(["."])
    return translator_future.result()


def _get_classifier_path(run_directory: RunDirectory, manifest: RunManifest) -> Path | None:
    if not manifest.classifier_artifact:
        return None
    return run_directory.get_artifact_path(manifest.classifier_artifact)


def _load_literal_use_finder(
    classifier_path: AnyPath, expressions: Sequence[str], language_code: str
) -> LiteralUseFinder:
    from smtmwe.neural.idiomaticity.classifier import load_classifier
    from smtmwe.neural.idiomaticity.literal_uses import create_literal_use_detector

    return create_literal_use_detector(load_classifier(classifier_path), expressions, language_code)


def _load_corpus_models(
    run_directory: RunDirectory,
    manifest: RunManifest,
    language_pair: LanguagePair,
    training_index: MemoryIndex | None,
) -> CorpusModels:
    """Load the stored models. A missing polarity model is learned from the run's memory.

    Pass `training_index` if it is loaded already.
    """
    if not manifest.corpus_models_artifact:
        return CorpusModels()
    corpus_models = run_directory.load_artifact(CorpusModels, manifest.corpus_models_artifact)
    if corpus_models.polarity_model:
        return corpus_models
    training_index = training_index or load_training_index(run_directory, manifest)
    training_pairs = training_index.fuzzy_index
    if not training_pairs:
        return corpus_models
    rows = sample_rows(len(training_pairs), MAX_TRAINING_PAIRS)
    bitext, alignment = training_pairs.select_pairs(rows.tolist())
    polarity_model = learn_polarity_model(bitext, alignment, language_pair)
    return replace(corpus_models, polarity_model=polarity_model)
