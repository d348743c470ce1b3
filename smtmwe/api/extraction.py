"""MWE extraction outside a run: candidates, collocations, dictionaries and POS taggers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from smtmwe.errors import UserError, validate_choice, validate_minimum
from smtmwe.experiment.options import (
    DEFAULT_DICTIONARY_THRESHOLD,
    CollocationFilterOptions,
    DictionaryOptions,
)
from smtmwe.experiment.steps.data import plan_training_corpus
from smtmwe.experiment.steps.dictionary_export import DictionaryRow, build_dictionary_rows
from smtmwe.experiment.steps.mwe_resources import plan_dictionary
from smtmwe.kernels.parallel import jobs
from smtmwe.mwe.dictionary.mwe_dictionary import MweDictionary
from smtmwe.mwe.extraction.candidates import MweCandidates
from smtmwe.mwe.extraction.collocations import CollocationFilters, detect_collocations
from smtmwe.mwe.extraction.mwetoolkit_xml import read_corpus_xml
from smtmwe.mwe.patterns.builtin_patterns import load_default_pattern_file, load_pattern_file
from smtmwe.mwe.patterns.scanner import find_pattern_matches
from smtmwe.mwe.patterns.syntax import PatternGroup, is_tagset_compatible, read_patterns
from smtmwe.storage import archive
from smtmwe.storage.files import (
    AnyPath,
    InputFile,
    PathOrPaths,
    normalize_paths,
    require_empty_directory,
)
from smtmwe.tagging.conllu import read_conllu
from smtmwe.tagging.perceptron_training import train_perceptron
from smtmwe.tagging.tagged_corpus import TOKEN_ATTRIBUTES, TaggedCorpus
from smtmwe.tagging.tagger import TaggerReference, tag_corpus
from smtmwe.text.languages import infer_language_from_path
from smtmwe.text.preprocessing.text_processor import train_text_processor
from smtmwe.text.preprocessing.tokenizer import Tokenizer
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.workflow.scheduler import StepScheduler
from smtmwe.workflow.steps import create_uncached_step

_CONLLU_SUFFIXES = (".conllu", ".conll", ".cupt")
_TOKENIZER_NAMES = ("sacremoses", "mosestokenizer", "none")


def find_candidates(
    corpus: AnyPath,
    patterns: AnyPath | None = None,
    *,
    language: str | None = None,
    tagger: str | None = None,
    tags: str | None = None,
    mode: str = "all",
    overlap: bool = True,
    key: str = "lemma+pos",
    tokenizer: str = "sacremoses",
) -> MweCandidates:
    """Find the MWE candidates that match some patterns in a corpus.

    Args:
        corpus: A CoNLL-U, mwetoolkit XML or raw text file.
        patterns: A pattern file, or the name of a built-in set; by default, the built-in set for
            the corpus's tagset.
        language: The language code; for raw text, by default the file's extension.
        tagger: The POS tagger for raw text: a directory from `train_tagger`, `nltk` or
            `spacy:MODEL`.
        tags: The CoNLL-U tag column, `upos` or `xpos`; by default, the one with the patterns'
            tagset.
        mode: Keep `all`, the `longest` or the `shortest` of a pattern's matches at one position.
        overlap: Whether the matches of one pattern may overlap.
        key: The attributes that identify a candidate: `lemma+pos`, `surface+pos`, `lemma` or
            `surface`.
        tokenizer: The tokenizer for raw text: `sacremoses`, `mosestokenizer` or `none`.

    Returns:
        The candidates. `frame()` has their association measures, and `occurrences()` their matches.
    """
    pattern_groups = read_patterns(load_pattern_file(patterns)) if patterns else None
    file = InputFile.from_path(corpus)
    tokenizer_name = validate_choice("tokenizer", tokenizer, _TOKENIZER_NAMES)
    is_conllu = file.suffix in _CONLLU_SUFFIXES
    is_raw_text = not is_conllu and file.suffix != ".xml"
    if not is_raw_text and (tagger or tokenizer_name != "sacremoses"):
        raise UserError(f"{corpus} has its own tokens and tags. Drop --tagger and --tokenizer.")
    if tags and not is_conllu:
        raise UserError(f"--tags selects a CoNLL-U column, but {corpus} is not CoNLL-U. Drop it.")

    if is_conllu:
        tagged_corpus = _read_conllu_for_patterns(file, tags, pattern_groups)
    elif is_raw_text:
        language = _resolve_language(file, language)
        tagged_corpus = _tag_raw_text(file, language, tokenizer_name, tagger)
    else:
        tagged_corpus = read_corpus_xml(file)

    tagset = tagged_corpus.pos.vocabulary
    if not pattern_groups:
        pattern_groups = read_patterns(load_default_pattern_file(tagset, language or "und"))
    if is_raw_text and not tagger and not is_tagset_compatible(pattern_groups, tagset):
        raise UserError(
            f"{patterns} needs POS tags, but {corpus} is raw text. Give a --tagger, or drop "
            "--patterns to use the patterns that are based on function words."
        )
    matches = find_pattern_matches(tagged_corpus, pattern_groups, mode, overlap)
    return MweCandidates(tagged_corpus, matches, key)


def build_collocation_table(
    corpus: AnyPath,
    language: str | None,
    min_count: int,
    min_g2: float,
    options: CollocationFilterOptions,
) -> dict[str, Any]:
    """Return the columns `phrase`, `count` and `g2` for the collocations in the raw text `corpus`.

    `language` defaults to the file's extension. A collocation needs `min_count` occurrences and a
    log-likelihood ratio of `min_g2`. `options` accept or reject particular phrases.
    """
    file = InputFile.from_path(corpus)
    validate_minimum("min_count", min_count)
    tokenizer = Tokenizer.from_language(_resolve_language(file, language))
    filters = CollocationFilters.from_files(
        options.reject_regex,
        accept_file=InputFile.from_path(options.accept) if options.accept else None,
        reject_file=InputFile.from_path(options.reject) if options.reject else None,
    )
    side = train_text_processor(file.read_lines(), tokenizer, lowercase=False)
    collocations = detect_collocations(
        side.text, tokenizer.language_code, min_count, min_g2, filters
    )
    return {
        "phrase": side.text_processor.detokenize_phrases(collocations.phrases),
        "count": collocations.counts,
        "g2": collocations.g2_scores,
    }


def extract_dictionary_rows(
    options: DictionaryOptions, progress: bool = False
) -> list[DictionaryRow]:
    """Return the MWE dictionary of the corpus in `options`. If `progress`, log each step."""
    training_corpus = plan_training_corpus(options)
    threshold = DEFAULT_DICTIONARY_THRESHOLD if options.threshold is None else options.threshold
    dictionary_step = create_uncached_step(
        MweDictionary.filter_by_score, plan_dictionary(options, training_corpus), threshold
    )
    rows_step = create_uncached_step(
        build_dictionary_rows,
        dictionary_step,
        training_corpus.text_processors,
        training_corpus.bitext,
    )
    with jobs(options.jobs):
        return StepScheduler(None, progress).compute_result(rows_step)


def train_tagger(
    treebanks: PathOrPaths, out: AnyPath, tags: str = "upos", rounds: int = 5, seed: int = 1
) -> None:
    """Train an averaged perceptron POS tagger that is equivalent to NLTK's, and save it.

    Args:
        treebanks: One or more CoNLL-U files.
        out: A new or empty directory for the tagger.
        tags: The tag column to learn: `upos` or `xpos`.
        rounds: The number of training epochs.
        seed: The random seed for the order of the sentences.
    """
    output_directory = require_empty_directory(out)
    corpora = [
        read_conllu(InputFile.from_path(path), tags, keep_contractions=True)
        for path in normalize_paths(treebanks)
    ]
    attribute_columns = [
        TokenizedCorpus.concatenate_parts([corpus.get_attribute(name) for corpus in corpora])
        for name in TOKEN_ATTRIBUTES
    ]
    epoch_count = validate_minimum("rounds", rounds)
    tagger = train_perceptron(TaggedCorpus(*attribute_columns), epoch_count, seed)
    archive.save_value(tagger, output_directory)


def tagger_accuracy(tagger: str, treebank: AnyPath, tags: str = "upos") -> float:
    """Evaluate a POS tagger.

    Args:
        tagger: A directory from `train_tagger`, `nltk` or `spacy:MODEL`.
        treebank: A CoNLL-U file with the gold tags.
        tags: The column of the gold tags: `upos` or `xpos`.

    Returns:
        The fraction of tokens that are tagged correctly, from 0 to 1.
    """
    gold_corpus = read_conllu(InputFile.from_path(treebank), tags, keep_contractions=True)
    predicted_tags = TaggerReference.from_name(tagger).predict_tags(gold_corpus.surface)
    # Concatenation maps both to one vocabulary, so that their IDs are comparable.
    all_tags = TokenizedCorpus.concatenate_parts([gold_corpus.pos, predicted_tags])
    gold_ids, predicted_ids = np.split(all_tags.word_ids, 2)
    return float(np.equal(gold_ids, predicted_ids).mean())


def _read_conllu_for_patterns(
    file: InputFile, tag_column: str | None, pattern_groups: Sequence[PatternGroup] | None
) -> TaggedCorpus:
    """Read `file` with `tag_column`. The default is UPOS, unless only XPOS fits the patterns."""
    if tag_column:
        return read_conllu(file, tag_column)
    upos_corpus = read_conllu(file, "upos")
    if not pattern_groups or is_tagset_compatible(pattern_groups, upos_corpus.pos.vocabulary):
        return upos_corpus
    xpos_corpus = read_conllu(file, "xpos")
    if is_tagset_compatible(pattern_groups, xpos_corpus.pos.vocabulary):
        return xpos_corpus
    return upos_corpus


def _tag_raw_text(
    file: InputFile, language_code: str, tokenizer_name: str, tagger_name: str | None
) -> TaggedCorpus:
    tokenizer = Tokenizer.from_language(language_code, tokenizer_name)
    corpus = tokenizer.tokenize_lines(file.read_lines()).text
    tagger = TaggerReference.from_name(tagger_name) if tagger_name else None
    return tag_corpus(corpus, language_code, tagger)


def _resolve_language(file: InputFile, language_code: str | None) -> str:
    """Return `language_code`, or else the code in the name of the raw text `file`."""
    language_code = language_code or infer_language_from_path(file.name)
    if not language_code:
        raise UserError(f"{file.name} is read as raw text. Name its language, as in: --language en")
    return language_code
