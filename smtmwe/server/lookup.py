"""The data of `/explain`: a text's dictionary MWEs and its nearest translation memory matches."""

from functools import cached_property
from typing import Any, NamedTuple

from smtmwe.mwe.matcher import ExpressionMatcher
from smtmwe.runs.directory import DictionaryArtifact, RunDirectory
from smtmwe.text.case import capitalize_first_letter
from smtmwe.text.preprocessing.text_processor import TextProcessor
from smtmwe.text.tokenized_corpus import TokenizedCorpus
from smtmwe.translation.pipeline import TranslationPipeline
from smtmwe.translation.preprocessing import mask_line

MAX_MWE_COUNT = 30
MAX_NEAREST_MATCH_COUNT = 3
MAX_CANDIDATES_PER_INDEX = 3 * MAX_NEAREST_MATCH_COUNT
"""More candidates are retrieved than returned, because some may be duplicates."""
MIN_MATCH_SIMILARITY = 0.4


class _MweEntry(NamedTuple):
    source: str
    target: str


class _MweEntryRank(NamedTuple):
    """Orders the entries that match one text: identical spelling first, then dictionary order."""

    has_different_spelling: bool
    entry_index: int


class _NearestMatch(NamedTuple):
    """A detokenized sentence pair of the translation memory."""

    percentage: int
    source: str
    target: str


class TextLookup:
    """Looks up texts in a run's dictionary and memory. The dictionary is loaded on first use."""

    def __init__(self, run_directory: RunDirectory, source_language: str) -> None:
        self._run_directory = run_directory
        self._source_language = source_language

    def describe_text(self, text: str, pipeline: TranslationPipeline) -> dict[str, Any]:
        """Return the `mwes` of `text`, and its `nearest` matches in the memory of `pipeline`."""
        mwes = self._find_mwes(text)
        nearest_matches = [
            {"match": match.percentage, "source": match.source, "target": match.target}
            for match in _find_nearest_matches(text, pipeline)
        ]
        return {"mwes": mwes, "nearest": nearest_matches}

    def _find_mwes(self, text: str) -> list[dict[str, str]]:
        """Return each distinct MWE as `text` spells it, with the target of its best entry."""
        ranks_by_matched_text: dict[str, list[_MweEntryRank]] = {}
        for match in self._matcher.find_matches(text):
            matched_text = text[match.start : match.end]
            entry = self._entries[match.expression_index]
            rank = _MweEntryRank(
                has_different_spelling=entry.source.lower() != matched_text.lower(),
                entry_index=match.expression_index,
            )
            ranks_by_matched_text.setdefault(matched_text, []).append(rank)
        mwes = [
            {"source": matched_text, "target": self._entries[min(ranks).entry_index].target}
            for matched_text, ranks in ranks_by_matched_text.items()
        ]
        return mwes[:MAX_MWE_COUNT]

    @cached_property
    def _entries(self) -> list[_MweEntry]:
        """The dictionary entries whose source has several words."""
        artifact_name = self._run_directory.read_manifest().dictionary_artifact
        if not artifact_name:
            return []
        rows = self._run_directory.load_artifact(DictionaryArtifact, artifact_name).rows
        return [_MweEntry(source, target) for source, target, *_ in rows if " " in source]

    @cached_property
    def _matcher(self) -> ExpressionMatcher:
        return ExpressionMatcher((entry.source for entry in self._entries), self._source_language)


def _find_nearest_matches(text: str, pipeline: TranslationPipeline) -> list[_NearestMatch]:
    """Return the distinct memory pairs whose source is most similar to `text`, best first."""
    processors = pipeline.text_processors
    (tokens,) = processors.source.preprocess_lines([mask_line(text)]).to_token_lists()
    is_capitalized = text[:1].isupper()
    fuzzy_indexes = pipeline.memory.fuzzy_indexes if pipeline.memory else []
    matches = []
    for fuzzy_index in fuzzy_indexes:
        for candidate in fuzzy_index.find_nearest(tokens, MAX_CANDIDATES_PER_INDEX):
            if candidate.similarity < MIN_MATCH_SIMILARITY:
                continue
            bitext, _ = fuzzy_index.select_pairs([candidate.row])
            source = _detokenize_sentence(processors.source, bitext.source, is_capitalized)
            target = _detokenize_sentence(processors.target, bitext.target, is_capitalized)
            matches.append(_NearestMatch(round(100 * candidate.similarity), source, target))
    distinct_matches = sorted(dict.fromkeys(matches), key=lambda match: -match.percentage)
    return distinct_matches[:MAX_NEAREST_MATCH_COUNT]


def _detokenize_sentence(
    processor: TextProcessor, sentence: TokenizedCorpus, is_capitalized: bool
) -> str:
    (line,) = processor.detokenize_phrases(sentence)
    return capitalize_first_letter(line, processor.language_code) if is_capitalized else line
