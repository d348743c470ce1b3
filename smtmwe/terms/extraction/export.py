"""Export of extracted terms as table rows, and as TSV, XLSX or TBX files for review."""

from collections.abc import Sequence
from typing import Any

from smtmwe.formats.spreadsheets import serialize_rows, serialize_workbook
from smtmwe.terms.extraction.extractor import ExtractedTerm
from smtmwe.terms.tbx import serialize_tbx
from smtmwe.terms.termbase import Concept, ConceptVariant, TermStatus

_MONOLINGUAL_COLUMNS = ("source", "count", "score", "source_forms", "source_example")
_BILINGUAL_COLUMNS = (
    "source",
    "target",
    "status",
    "count",
    "score",
    "source_forms",
    "target_forms",
    "other_targets",
    "source_example",
    "target_example",
)
_STATUS_CHOICES = ("approved", "rejected", "forbidden", "do not translate")
"""The drop-down list of the `status` column in a workbook."""
_LIST_SEPARATOR = " | "


def build_term_rows(
    terms: Sequence[ExtractedTerm], examples: Sequence[Sequence[str]]
) -> list[list[Any]]:
    """Return a header row, then a row for each of `terms`.

    `examples` has a list for the source language and, if the terms are bilingual, one for the
    target language. Each list has an example sentence for each term.
    """
    is_bilingual = len(examples) > 1
    columns = _BILINGUAL_COLUMNS if is_bilingual else _MONOLINGUAL_COLUMNS
    rows: list[list[Any]] = [list(columns)]
    for term, source_example, target_example in zip(terms, examples[0], examples[-1], strict=True):
        cells = {
            "source": term.source.headword,
            "count": term.source.occurrence_count,
            "score": term.score,
            "source_forms": _LIST_SEPARATOR.join(term.source.forms),
            "source_example": source_example,
            "target_example": target_example,
        }
        if term.targets:
            best_target, *alternatives = term.targets
            cells["target"] = best_target.headword
            cells["target_forms"] = _LIST_SEPARATOR.join(best_target.forms)
            cells["other_targets"] = _LIST_SEPARATOR.join(
                f"{target.headword} ({target.occurrence_count})" for target in alternatives
            )
        rows.append([cells.get(column, "") for column in columns])
    return rows


def serialize_terms(
    terms: Sequence[ExtractedTerm],
    examples: Sequence[Sequence[str]],
    file_format: str,
    language_codes: Sequence[str],
) -> bytes:
    """Return `terms` as a file in `file_format`, which is `tsv`, `xlsx` or `tbx`.

    `examples` is as in `build_term_rows`. `language_codes` has the source language, then the
    target language if the terms are bilingual.
    """
    if file_format == "tsv":
        return serialize_rows(build_term_rows(terms, examples)).encode()
    if file_format == "xlsx":
        return serialize_workbook(build_term_rows(terms, examples), {"status": _STATUS_CHOICES})
    source_examples = examples[0]
    concepts = zip(map(_convert_to_concept, terms), source_examples, strict=True)
    return serialize_tbx(concepts, language_codes, title="termbase", dialect="TBX-Basic").encode()


def _convert_to_concept(term: ExtractedTerm) -> Concept:
    """Return a concept with the headwords of the source and of the most frequent translation."""
    target_variants = [
        ConceptVariant(target.headword, TermStatus.PREFERRED) for target in term.targets[:1]
    ]
    return Concept([ConceptVariant(term.source.headword)], target_variants)
