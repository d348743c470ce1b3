"""The stored keys of every released format, which must not change when a field is renamed."""

import dataclasses
import json
from enum import Enum
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from smtmwe.combination.nbest import LexicalTranslationTable
from smtmwe.evaluation.comparison import SystemComparison
from smtmwe.moses.imported_system import ImportedMosesModel
from smtmwe.mwe.identification.trained_identifier import TrainedIdentifier
from smtmwe.mwe.retokenization import BilingualMerger
from smtmwe.neural.idiomaticity.classifier import StoredIdiomaticityClassifier
from smtmwe.neural.stored_model import NeuralModel
from smtmwe.report.results import EvaluationResults
from smtmwe.runs.additions import MemoryAddition
from smtmwe.runs.directory import DictionaryArtifact
from smtmwe.runs.index import RunIndex
from smtmwe.smt.lm.model import NgramModel
from smtmwe.smt.lm.word_classes import ClassLanguageModel
from smtmwe.smt.phrases.table import PhraseTable
from smtmwe.smt.translator import SystemConfig
from smtmwe.smt.tuning.tuning_loop import TuningResult
from smtmwe.storage import archive
from smtmwe.storage.compression import CompressedArray
from smtmwe.tagging.perceptron import AveragedPerceptronTagger
from smtmwe.terms.inflection.lemma_table import LemmaPhraseTable
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.translation.memory.translation_memory import MemoryIndex
from smtmwe.translation.pipeline import CorpusModels

STORED_TYPES = {
    "addition": MemoryAddition,
    "class_lms": ClassLanguageModel,
    "classifier": StoredIdiomaticityClassifier,
    "comparisons": SystemComparison,
    "compressed array": CompressedArray,
    "dictionary": DictionaryArtifact,
    "findings": EvaluationResults,
    "glosses": LexicalTranslationTable,
    "identifier": TrainedIdentifier,
    "imported": ImportedMosesModel,
    "index.json": RunIndex,
    "joining": BilingualMerger,
    "knowledge": CorpusModels,
    "languages": TextProcessor,
    "lemmas": LemmaPhraseTable,
    "lms": NgramModel,
    "memory": MemoryIndex,
    "neural": NeuralModel,
    "setup": SystemConfig,
    "tables": PhraseTable,
    "tagger": AveragedPerceptronTagger,
    "tuning": TuningResult,
}
RELEASED_KEYS = json.loads(Path(__file__).with_name("stored-keys-0.4.0.json").read_bytes())


def iterate_key_paths(stored_type, prefix=""):
    """Yield the dotted path of every key, and `path=value` for every enum value."""
    for argument in get_args(stored_type):
        yield from iterate_key_paths(argument, prefix)
    if isinstance(stored_type, type) and issubclass(stored_type, Enum):
        yield from (f"{prefix}={member.value}" for member in stored_type)
    if dataclasses.is_dataclass(stored_type) and stored_type is not archive.FileAttachment:
        field_types = get_type_hints(stored_type)
        for stored_key, name in archive.get_field_names_by_stored_key(stored_type).items():
            yield f"{prefix}.{stored_key}"
            yield from iterate_key_paths(field_types[name], f"{prefix}.{stored_key}")


@pytest.mark.parametrize("artifact", RELEASED_KEYS)
def test_every_released_key_is_still_declared(artifact):
    actual = set(iterate_key_paths(STORED_TYPES[artifact]))
    expected = set(RELEASED_KEYS[artifact])
    assert expected - actual == set()


def test_field_is_saved_and_loaded_under_its_stored_key(tmp_path):
    @dataclasses.dataclass
    class Renamed:
        pop_limit: int = dataclasses.field(metadata={"stored_as": "pops"})

    archive.save_value(Renamed(pop_limit=7), tmp_path)
    assert json.loads((tmp_path / "value.json").read_bytes())["value"] == {"pops": 7}
    assert archive.load_value(Renamed, tmp_path) == Renamed(pop_limit=7)
