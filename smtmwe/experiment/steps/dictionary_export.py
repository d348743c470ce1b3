"""Export of an MWE dictionary as detokenized rows, and as TSV, Moses or TBX text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from smtmwe.formats.spreadsheets import serialize_rows
from smtmwe.mwe.dictionary.mwe_dictionary import MWE_CLASSES, MweDictionary
from smtmwe.runs.directory import MAX_ROWS_WITH_EXAMPLES, DictionaryArtifact
from smtmwe.terms.tabular import ESCAPED_PIPE
from smtmwe.terms.tbx import serialize_tbx
from smtmwe.terms.termbase import Concept, ConceptVariant
from smtmwe.text.preprocessing.text_processor import TextProcessorPair, get_language_pair
from smtmwe.text.tokenized_corpus import Bitext


class DictionaryRow(NamedTuple):
    """A detokenized dictionary entry, as `smtmwe dictionary` prints it."""

    source: str
    target: str
    score: float
    count: int  # type: ignore[assignment]
    """Occurrences in the training corpus. If this is 0, the remaining fields are empty."""
    source_example: str = ""
    target_example: str = ""
    mwe_class: str = ""
    literal: float | None = None
    """The literalness score, from 0 to 1."""


DICTIONARY_COLUMNS = tuple(name.removeprefix("mwe_") for name in DictionaryRow._fields)


def build_dictionary_rows(
    dictionary: MweDictionary, text_processors: TextProcessorPair, corpus: Bitext
) -> list[DictionaryRow]:
    """Return a row for each entry of `dictionary`, with an example from the training `corpus`.

    Entries and examples are detokenized with `text_processors`.
    """
    # The index -1 means that there is no example. Such an entry gets sentence 0, and ignores it.
    examples = corpus.select_sentences(dictionary.example_sentence_indices.clip(0))
    sources = text_processors.source.detokenize_phrases(dictionary.pairs.source)
    targets = text_processors.target.detokenize_phrases(dictionary.pairs.target)
    source_examples = text_processors.source.detokenize_phrases(examples.source)
    target_examples = text_processors.target.detokenize_phrases(examples.target)
    scores = dictionary.scores.tolist()
    class_ids = dictionary.mwe_class_ids.tolist()
    literalness_scores = dictionary.literalness_scores.tolist()

    def build_row(index: int, count: int) -> DictionaryRow:
        if not count:
            return DictionaryRow(sources[index], targets[index], scores[index], count)
        return DictionaryRow(
            source=sources[index],
            target=targets[index],
            score=scores[index],
            count=count,
            source_example=source_examples[index],
            target_example=target_examples[index],
            mwe_class=MWE_CLASSES[class_ids[index]],
            literal=literalness_scores[index],
        )

    return [build_row(index, count) for index, count in enumerate(dictionary.counts.tolist())]


def format_dictionary_rows(
    rows: Sequence[DictionaryRow], output_format: str, source_language: str, target_language: str
) -> str:
    """Return `rows` as the text of a file in `output_format`: `tsv`, `moses` or `tbx`.

    Only TBX records the codes `source_language` and `target_language`.
    """
    if output_format == "tsv":
        return serialize_rows([DICTIONARY_COLUMNS, *rows])
    if output_format == "moses":
        return "".join(map(_format_moses_line, rows))
    concepts_with_examples = ((_build_concept(row), "") for row in rows)
    return serialize_tbx(concepts_with_examples, (source_language, target_language), "dictionary")


def build_dictionary_artifact(
    dictionary: MweDictionary, text_processors: TextProcessorPair, corpus: Bitext
) -> DictionaryArtifact:
    """Return the text of a run's `dictionary.tsv`, and the rows that its report shows.

    `dictionary`, `text_processors` and `corpus` are as in `build_dictionary_rows`.
    """
    rows = build_dictionary_rows(dictionary, text_processors, corpus)
    report_rows = []
    for index, row in enumerate(rows):
        cells: list[Any] = [row.source, row.target, round(row.score, 2), row.count, row.mwe_class]
        if index < MAX_ROWS_WITH_EXAMPLES:
            cells += [row.source_example, row.target_example]
        report_rows.append(cells)
    tsv_text = format_dictionary_rows(rows, "tsv", *get_language_pair(text_processors))
    return DictionaryArtifact(tsv_text, report_rows)


def _format_moses_line(row: DictionaryRow) -> str:
    source = row.source.replace("|", ESCAPED_PIPE)
    target = row.target.replace("|", ESCAPED_PIPE)
    return f"{source} ||| {target} ||| {row.score:g}\n"


def _build_concept(row: DictionaryRow) -> Concept:
    return Concept([ConceptVariant(row.source)], [ConceptVariant(row.target)], row.score)
