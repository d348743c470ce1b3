"""Steps that read a dictionary file that the user provides."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from smtmwe.corpus.sources import RawCorpus
from smtmwe.experiment.steps.data import TrainingCorpusSteps
from smtmwe.mwe.dictionary.mwe_dictionary import MWE_CLASSES, MweDictionary
from smtmwe.storage.files import InputFile
from smtmwe.terms.loaders import read_dictionary_terms
from smtmwe.terms.termbase import Term
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.preprocessing.text_processor import TextProcessorPair
from smtmwe.translation.preprocessing import preprocess_corpus
from smtmwe.workflow.steps import Step, create_cached_step


def plan_user_dictionary(path: Path, training_steps: TrainingCorpusSteps) -> Step[MweDictionary]:
    """Return the step that reads `path` and preprocesses it as `training_steps` do the corpus."""
    file = InputFile.from_path(path)
    language_pair = training_steps.language_pair
    read_dictionary_terms(file, *language_pair)  # Rejects an invalid file before any step runs.
    return create_cached_step(
        "dictionary", _read_dictionary, file, language_pair, training_steps.text_processors
    )


def convert_terms_to_pairs(terms: Sequence[Term]) -> RawCorpus:
    """Return `terms` as a corpus. A term without a target is its own translation."""
    return RawCorpus(
        source=[term.source for term in terms],
        target=[term.target or term.source for term in terms],
        additional_references=[],
    )


def _read_dictionary(
    file: InputFile, language_pair: LanguagePair, text_processors: TextProcessorPair
) -> MweDictionary:
    """Return the entries of `file`. They have no corpus counts, examples or literalness."""
    terms = read_dictionary_terms(file, *language_pair)
    return MweDictionary(
        pairs=preprocess_corpus(text_processors, convert_terms_to_pairs(terms)),
        scores=np.array([term.score for term in terms]),
        counts=np.zeros(len(terms), np.int32),
        example_sentence_indices=np.full(len(terms), -1, np.int32),
        mwe_class_ids=np.full(len(terms), MWE_CLASSES.index("other"), np.int32),
        literalness_scores=np.full(len(terms), np.nan),
    )
