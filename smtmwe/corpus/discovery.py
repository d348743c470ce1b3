"""Finding the catalogs and translation memories for one language pair under a directory."""

import logging
from pathlib import Path

from smtmwe.errors import LanguageMismatchError, UserError
from smtmwe.formats.bilingual_readers import PAIR_READERS, UNIT_READERS
from smtmwe.formats.gettext import read_catalog_language
from smtmwe.storage.files import InputFile, strip_compression_suffix
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import are_languages_compatible, infer_language_from_path

CATALOG_SUFFIXES = (".po", ".mo")
_MAX_LOGGED_SKIPPED_FILES = 10


def find_translation_files(
    directory: Path, source_language: str, target_language: str, include_unreviewed: bool = False
) -> list[Path]:
    """Return the sorted PO, MO, XLIFF and TMX files under `directory` that have translated pairs.

    Files for other languages than `source_language` and `target_language` are skipped and logged.
    Fuzzy and machine-translated entries count only with `include_unreviewed`. Hidden files are
    ignored. Raise a UserError if no file is left.
    """
    usable_paths = []
    skip_reasons = []
    language_pair = LanguagePair(source_language, target_language)
    for path in _list_candidate_paths(directory):
        if skip_reason := _find_skip_reason(path, language_pair, include_unreviewed):
            skip_reasons.append(skip_reason)
        else:
            usable_paths.append(path)
    logger = logging.getLogger("smtmwe")
    for skip_reason in skip_reasons[:_MAX_LOGGED_SKIPPED_FILES]:
        logger.warning("Skipped: %s", skip_reason)
    if not usable_paths:
        raise UserError(
            f"{directory} has no {source_language}-{target_language} PO, MO, XLIFF or TMX file. "
            "Check the source and target languages."
        )
    logger.warning(
        "%s: using %d files, and skipping %d.", directory, len(usable_paths), len(skip_reasons)
    )
    return usable_paths


def _list_candidate_paths(directory: Path) -> list[Path]:
    return sorted(
        path
        for path in directory.rglob("*")
        if strip_compression_suffix(path).suffix.lower() in UNIT_READERS
        and path.is_file()
        and not any(name.startswith(".") for name in path.relative_to(directory).parts)
    )


def _find_skip_reason(
    path: Path, language_pair: LanguagePair, include_unreviewed: bool
) -> str | None:
    """Return a sentence that says why the file at `path` is unusable, or None if it is usable."""
    source_language, target_language = language_pair
    if path.suffix == ".mo" and path.with_suffix(".po").exists():
        return f"{path} is compiled from the catalogue beside it."
    file = InputFile.from_path(path)
    if len(path.parts) < 3:  # The language may be named two directories up.
        path = path.absolute()
    path_language = _infer_catalog_language(path) if file.suffix in CATALOG_SUFFIXES else None
    if path_language and not (
        are_languages_compatible(path_language, target_language)
        or are_languages_compatible(read_catalog_language(file) or path_language, target_language)
        or are_languages_compatible(path_language, source_language)
    ):
        return f"{path} is a catalogue for {path_language}."
    try:
        if _has_translation(file, language_pair, include_unreviewed):
            return None
    except LanguageMismatchError as error:
        return str(error)
    return f"{path} has no translated {source_language}-{target_language} pair."


def _has_translation(
    file: InputFile, language_pair: LanguagePair, include_unreviewed: bool
) -> bool:
    if include_unreviewed:
        return any(UNIT_READERS[file.suffix](file, *language_pair))
    pairs = PAIR_READERS[file.suffix](file, *language_pair)
    return any(not isinstance(pair, str) and all(pair) for pair in pairs)


def _infer_catalog_language(path: Path) -> str | None:
    """Return the language in a `path` such as `de.po` or `de/LC_MESSAGES/app.po`, if any."""
    if path.parent.name == "LC_MESSAGES":
        locale_name = path.parent.parent.name
    else:
        locale_name, _, _ = path.name.partition(".")
    return infer_language_from_path(f"catalog.{locale_name}")
