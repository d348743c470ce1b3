"""Quality and consistency checks on translated files from any source."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from smtmwe.api.check_report import CheckReport, IssueRow
from smtmwe.api.consistency import (
    INCONSISTENCY_KINDS,
    TranslationInconsistency,
    find_inconsistencies,
)
from smtmwe.corpus.discovery import find_translation_files
from smtmwe.documents.format_detection import GETTEXT_FORMAT, XLIFF_FORMAT, detect_structured_format
from smtmwe.errors import UserError, validate_choice
from smtmwe.formats.bilingual_readers import UNIT_READERS
from smtmwe.formats.messages import TranslationUnit
from smtmwe.storage.files import AnyPath, InputFile, PathOrPaths, normalize_paths
from smtmwe.terms.glossary import Glossary
from smtmwe.terms.loaders import read_terms
from smtmwe.text.language_pair import LanguagePair
from smtmwe.translation.checks.base import Check
from smtmwe.translation.checks.catalog import CATALOG_CHECK_ID, check_catalog
from smtmwe.translation.checks.quality_checks import DEFAULT_CHECKS, check_translation
from smtmwe.translation.checks.terms import TermCheck


class _FileUnit(NamedTuple):
    """A translation unit, with the name of its file."""

    file_name: str
    unit: TranslationUnit

    def format_location(self) -> str:
        return f"{self.file_name}:{self.unit.line_number}"


def check_translation_files(
    files: PathOrPaths,
    source: str,
    target: str,
    glossary: AnyPath | None = None,
    consistency: bool = True,
    only: str | Iterable[str] = (),
) -> CheckReport:
    """Return the check issues in `files`, followed by the inconsistencies.

    Args:
        files: PO, MO, XLIFF or TMX files, or directories of them.
        source: The source language code.
        target: The target language code.
        glossary: A file of terms that are also checked.
        consistency: Whether inconsistencies are reported.
        only: The kinds to report, which may be separated by commas. By default, all.
    """
    kinds = _select_kinds(only, has_glossary=bool(glossary), consistency=consistency)
    checks = [check for check in DEFAULT_CHECKS if check.id in kinds]
    if glossary:
        terms = read_terms(InputFile.from_path(glossary), source, target)
        checks.append(TermCheck(Glossary(terms, source)))
    language_pair = LanguagePair(source, target)
    rows: list[IssueRow] = []
    file_units: list[_FileUnit] = []
    for file in map(InputFile.from_path, _expand_directories(files, language_pair)):
        units = [_FileUnit(file.name, unit) for unit in _read_units(file, language_pair)]
        file_rows = _check_whole_catalog(file) if CATALOG_CHECK_ID in kinds else []
        file_rows += (row for unit in units for row in _check_unit(unit, language_pair, checks))
        rows += sorted(file_rows, key=lambda row: row.line_number)
        file_units += units
    if not kinds.isdisjoint(INCONSISTENCY_KINDS):
        rows += _check_consistency(file_units, language_pair, kinds)
    return CheckReport(rows, checked_count=len(file_units))


def _select_kinds(only: str | Iterable[str], has_glossary: bool, consistency: bool) -> set[str]:
    """Return the kinds to report. Raise UserError if `only` conflicts with another option."""
    known_kinds = dict.fromkeys(
        [
            *(check.id for check in DEFAULT_CHECKS),
            CATALOG_CHECK_ID,
            TermCheck.id,
            *INCONSISTENCY_KINDS,
        ]
    )
    names = only if isinstance(only, str) else ",".join(only)
    if not names:
        return known_kinds.keys() - (() if consistency else INCONSISTENCY_KINDS)
    kinds = {
        validate_choice(
            "--only", name.strip().replace("inconsistent-", "inconsistent "), known_kinds
        )
        for name in names.split(",")
    }
    if TermCheck.id in kinds and not has_glossary:
        raise UserError("--only term needs a glossary. Add --glossary.")
    if has_glossary and TermCheck.id not in kinds:
        raise UserError("--glossary has no effect unless --only includes term. Add it to --only.")
    if not consistency and not kinds.isdisjoint(INCONSISTENCY_KINDS):
        raise UserError("--only names an inconsistency, which --no-consistency omits. Drop one.")
    return kinds


def _check_whole_catalog(file: InputFile) -> list[IssueRow]:
    return [
        IssueRow(file.name, line_number, issue.kind, issue.detail, source, target)
        for line_number, issue, source, target in check_catalog(file)
    ]


def _check_unit(
    file_unit: _FileUnit, language_pair: LanguagePair, checks: Sequence[Check]
) -> list[IssueRow]:
    file_name, unit = file_unit
    issues = check_translation(
        unit.source,
        unit.target,
        language_pair,
        can_omit_placeholder=unit.can_omit_placeholder,
        checks=checks,
    )
    return [
        IssueRow(
            file_name, unit.line_number, issue.kind, issue.detail, unit.source.text, unit.target
        )
        for issue in issues
    ]


def _check_consistency(
    file_units: Sequence[_FileUnit], language_pair: LanguagePair, kinds: set[str]
) -> list[IssueRow]:
    # The forms of a plural message are expected to differ.
    singular_units = [file_unit for file_unit in file_units if not file_unit.unit.is_plural]
    pairs = [(unit.source.text, unit.target) for _, unit in singular_units]
    return [
        _build_inconsistency_row(inconsistency, singular_units)
        for inconsistency in find_inconsistencies(pairs, language_pair, kinds)
    ]


def _build_inconsistency_row(
    inconsistency: TranslationInconsistency, file_units: Sequence[_FileUnit]
) -> IssueRow:
    """Return a row that lists all variants, located at the second most frequent one."""
    descriptions = []
    for variant in inconsistency.variants:
        locations = ", ".join(file_units[index].format_location() for index in variant.pair_indices)
        descriptions.append(f"{variant.text} ({variant.occurrence_count}: {locations})")
    second_variant = inconsistency.variants[1]
    first_occurrence = file_units[second_variant.pair_indices[0]]
    return IssueRow(
        file_name=first_occurrence.file_name,
        line_number=first_occurrence.unit.line_number,
        kind=inconsistency.kind,
        detail=" | ".join(descriptions),
        source=inconsistency.source,
        target=second_variant.text,
    )


def _expand_directories(files: PathOrPaths, language_pair: LanguagePair) -> list[Path]:
    """Return the paths in `files`, with each directory replaced by its translation files."""
    paths: list[Path] = []
    for path in map(Path, normalize_paths(files)):
        if path.is_dir():
            paths += find_translation_files(path, *language_pair, include_unreviewed=True)
        else:
            paths.append(path)
    return paths


def _read_units(file: InputFile, language_pair: LanguagePair) -> list[TranslationUnit]:
    """Return the translated units of `file`, normalized to NFC."""
    suffix = file.suffix
    if suffix not in UNIT_READERS:
        structured_format = detect_structured_format(file)
        if structured_format is not GETTEXT_FORMAT and structured_format is not XLIFF_FORMAT:
            raise UserError(f"Cannot check {file.name}. Give PO, MO, XLIFF or TMX.")
        suffix = structured_format.suffixes[0]
    read_units = UNIT_READERS[suffix]
    units = list(read_units(file, language_pair.source, language_pair.target))
    if not units:
        raise UserError(
            f"{file.name} has no translated {language_pair.source}-{language_pair.target} pair. "
            "Check the source and target languages."
        )
    return [_normalize_unit(unit) for unit in units]


def _normalize_unit(unit: TranslationUnit) -> TranslationUnit:
    source = unit.source._replace(text=unicodedata.normalize("NFC", unit.source.text))
    return unit._replace(source=source, target=unicodedata.normalize("NFC", unit.target))
