"""Loaders for glossaries, dictionaries and expression lists in any supported file format."""

from collections.abc import Sequence
from pathlib import Path

from smtmwe.errors import UserError
from smtmwe.formats.spreadsheets import read_rows
from smtmwe.storage.files import AnyPath, InputFile
from smtmwe.terms.tabular import read_expression_column, read_tabular_concepts
from smtmwe.terms.tbx import TBX_SUFFIXES, read_tbx
from smtmwe.terms.termbase import (
    FORBID_MODE,
    IDIOM_TAG,
    Term,
    flatten_termbase,
    parse_part_of_speech,
)


def read_terms(
    file: InputFile, source_language: str, target_language: str, default_mode: str | None = None
) -> list[Term]:
    """Return the `source_language`-`target_language` terms of the table or TBX `file`.

    An entry needs no target if its own mode or `default_mode` is `keep`. `default_mode` is not
    set on entries that have a target; `apply_default_mode` does that. A file without any term
    raises `UserError`.
    """
    if file.suffix in TBX_SUFFIXES:
        concepts = read_tbx(file, source_language, target_language)
    else:
        concepts = read_tabular_concepts(file, source_language, target_language, default_mode)
    terms = flatten_termbase(concepts)
    if not terms:
        raise UserError(
            f"{file.name} has no {source_language}-{target_language} entry. "
            "Write a source term and its target term on each line."
        )
    return terms


def read_dictionary_terms(
    file: InputFile, source_language: str, target_language: str
) -> list[Term]:
    """Return the `source_language`-`target_language` terms of `file` that are not forbidden."""
    terms = read_terms(file, source_language, target_language)
    return [term for term in terms if term.mode != FORBID_MODE]


def read_expressions(file: InputFile, language: str) -> list[str]:
    """Return the distinct expressions of `file`, in file order.

    The file is a list with one expression per line, a table or a TBX file. From a table, the
    column for `language` is read, or else the first. A file without any raises `UserError`.
    """
    if file.suffix in TBX_SUFFIXES:
        concepts = read_tbx(file, language, None)
        expressions = [variant.text for concept in concepts for variant in concept.source_variants]
    else:
        expressions = read_expression_column(file, language)
    if not expressions:
        raise UserError(
            f"{file.name} has no {language} expression. Write one expression on each line."
        )
    return list(dict.fromkeys(expressions))


def read_lexicon(path: AnyPath, language: str) -> list[tuple[str, str]]:
    """Return each `language` expression in the file at `path`, paired with its part of speech.

    The part of speech comes from the second column, and is empty if that names none. If `path`
    is a run directory, its `dictionary.tsv` is read.
    """
    file = InputFile.from_path(Path(path, "dictionary.tsv") if Path(path).is_dir() else path)
    rows = [] if file.suffix in TBX_SUFFIXES else read_rows(file)
    parts_of_speech = {
        row.cells[0]: parse_part_of_speech(row.cells[1]) for row in rows if len(row.cells) > 1
    }
    return [
        (expression, parts_of_speech.get(expression, ""))
        for expression in read_expressions(file, language)
    ]


def load_idioms_to_classify(
    path: AnyPath | None, glossary_terms: Sequence[Term], language: str
) -> tuple[str, ...]:
    """Return the idioms whose occurrences the idiomaticity classifier examines.

    They are the `language` expressions in the file at `path` or, without a `path`, the sources
    of the `glossary_terms` that are marked as idioms. If there are none, `UserError` is raised.
    """
    if path:
        return tuple(read_expressions(InputFile.from_path(path), language))
    idioms = [term.source for term in glossary_terms if term.part_of_speech == IDIOM_TAG]
    if not idioms:
        raise UserError(
            "--idiomaticity has no idiom to classify. List the idioms with --idioms, or write "
            "`idiom` in the glossary's third column or in a column named `type`."
        )
    return tuple(dict.fromkeys(idioms))
