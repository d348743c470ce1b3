"""Finding the files of a corpus, and reading them as raw sentence pairs."""

import importlib.util
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby, islice
from pathlib import Path

import numpy as np

from smtmwe.corpus.discovery import CATALOG_SUFFIXES, find_translation_files
from smtmwe.errors import UserError
from smtmwe.formats.bilingual_readers import PAIR_READERS
from smtmwe.formats.gettext import read_catalog_memory_entries
from smtmwe.formats.messages import MemoryEntry, SegmentPair
from smtmwe.formats.spreadsheets import normalize_to_single_line
from smtmwe.storage.files import (
    COMPRESSION_SUFFIXES,
    InputFile,
    check_equal_line_counts,
    strip_compression_suffix,
)

CorpusFiles = tuple[InputFile, ...]
"""One file with both languages; or a source file, its translation and any further references."""


@dataclass(frozen=True)
class RawCorpus:
    """Sentence pairs as untokenized text."""

    source: list[str]
    target: list[str]
    additional_references: list[list[str]]
    """For each further reference file: one translation of each source."""
    skipped_counts: dict[str, int] = field(default_factory=dict)
    """The number of entries in the files that gave no reliable pair, by reason."""
    pair_counts_by_file: dict[str, int] = field(default_factory=dict)
    """How many pairs each file or document gave, in order. Empty after pairs are selected."""
    dates: list[str] = field(default_factory=list)
    """Each pair's last change, as `20240131` or "". Empty if there are none, or after selection."""

    @classmethod
    def concatenate_corpora(cls, corpora: Sequence[RawCorpus]) -> RawCorpus:
        """Return the concatenation of `corpora`. Only a single corpus keeps further references."""
        if len(corpora) == 1:
            return corpora[0]
        dates = [date for corpus in corpora for date in corpus.dates or [""] * len(corpus)]
        return cls(
            source=[line for corpus in corpora for line in corpus.source],
            target=[line for corpus in corpora for line in corpus.target],
            additional_references=[],
            skipped_counts=dict(sum_skipped_counts(corpora)),
            pair_counts_by_file={
                file_name: pair_count
                for corpus in corpora
                for file_name, pair_count in corpus.pair_counts_by_file.items()
            },
            dates=dates if any(dates) else [],
        )

    def __len__(self) -> int:
        return len(self.source)

    def select_pairs(self, rows: Sequence[int]) -> RawCorpus:
        """Return the pairs and references at the indices `rows`, without counts or dates."""
        return RawCorpus(
            source=[self.source[row] for row in rows],
            target=[self.target[row] for row in rows],
            additional_references=[
                [references[row] for row in rows] for references in self.additional_references
            ],
        )

    def sample_pairs(self, max_pair_count: int, seed: int) -> RawCorpus:
        """Return up to `max_pair_count` pairs with no blank side, shuffled with `seed`."""
        shuffled_rows = np.random.default_rng(seed).permutation(len(self)).tolist()
        complete_rows = (
            row for row in shuffled_rows if self.source[row].strip() and self.target[row].strip()
        )
        return self.select_pairs(list(islice(complete_rows, max_pair_count)))


def sum_skipped_counts(corpora: Sequence[RawCorpus]) -> Counter[str]:
    """Return the total number of skipped entries in `corpora`, by reason."""
    return sum((Counter(corpus.skipped_counts) for corpus in corpora), Counter[str]())


def find_corpus_files(
    paths: Sequence[Path], source_language: str, target_language: str
) -> list[CorpusFiles]:
    """Return the files of each corpus in `paths`, for `source_language` and `target_language`.

    A path is a directory, a file with both languages, `NAME` for `NAME.en` and `NAME.es`, or one
    of those two. Any other paths are taken two at a time: a source file, then its translation.
    """
    language_suffixes = [
        *_list_suffix_variants(source_language),
        *_list_suffix_variants(target_language),
    ]
    path_groups: list[tuple[Path, ...]] = []
    unlabeled_files = []
    for path in paths:
        uncompressed_path = strip_compression_suffix(path)
        if path.is_dir() and not _find_existing_path(path, source_language):
            bilingual_paths = find_translation_files(path, source_language, target_language)
            path_groups += [(bilingual_path,) for bilingual_path in bilingual_paths]
        elif uncompressed_path.suffix.lower() in PAIR_READERS:
            path_groups.append((path,))
        elif uncompressed_path.suffix.removeprefix(".") in language_suffixes:
            stem = uncompressed_path.with_suffix("")
            path_groups.append(_find_parallel_paths(stem, source_language, target_language, paths))
        elif _find_existing_path(path, source_language):
            path_groups.append(_find_parallel_paths(path, source_language, target_language, paths))
        else:
            unlabeled_files.append(InputFile.from_path(path))
    if len(unlabeled_files) % 2:
        raise UserError(
            f"{unlabeled_files[-1].name} has one language only. Give its translation too, or name "
            f"the two files NAME.{source_language} and NAME.{target_language}."
        )
    distinct_path_groups = dict.fromkeys(path_groups)
    file_groups = [tuple(map(InputFile.from_path, group)) for group in distinct_path_groups]
    return [*file_groups, *zip(unlabeled_files[::2], unlabeled_files[1::2], strict=True)]


def find_split_files(
    directory: Path, split_name: str, source_language: str, target_language: str
) -> list[CorpusFiles]:
    """Return the files of the split `split_name`, such as "dev", in a `--data` `directory`.

    These are the files for `source_language` and `target_language`, or else any bilingual files.
    """
    if not directory.is_dir():
        raise UserError(
            f"{directory} is not a directory. Check --data, or name files with --train."
        )
    stem = directory / split_name
    if _find_existing_path(stem, source_language) or _find_existing_path(stem, target_language):
        paths = _find_parallel_paths(stem, source_language, target_language, preferred_paths=())
        return [tuple(map(InputFile.from_path, paths))]
    bilingual_paths = (_find_existing_path(stem, suffix[1:]) for suffix in PAIR_READERS)
    return [(InputFile.from_path(path),) for path in bilingual_paths if path]


def find_demo_files(target_language: str) -> list[CorpusFiles]:
    """Return the catalogs that translate Plone's interface from English into `target_language`."""
    try:
        package_spec = importlib.util.find_spec("plone.app.locales")
    except ModuleNotFoundError:
        package_spec = None
    if package_spec is None or package_spec.origin is None:
        raise UserError(
            "No corpus was given. Use --data or --train, or install the demo's text: "
            "pip install plone.app.locales"
        )
    package_directory = Path(package_spec.origin).parent
    locale_name = target_language.replace("-", "_")
    paths = sorted(package_directory.glob(f"locales/{locale_name}/LC_MESSAGES/*.po"))
    if not paths:
        raise UserError(
            f"The demo has no {target_language} text. Give a corpus with --data or --train."
        )
    return [(InputFile.from_path(path),) for path in paths]


def _list_suffix_variants(suffix: str) -> list[str]:
    """Return the distinct spellings of `suffix` with hyphens or underscores, as in `pt_BR`."""
    return list(dict.fromkeys([suffix, suffix.replace("-", "_"), suffix.replace("_", "-")]))


def _list_path_variants(stem: Path, suffix: str) -> list[Path]:
    """Return `stem.suffix` in every spelling, uncompressed and in every compression format."""
    return [
        Path(f"{stem}.{suffix_variant}{compression_suffix}")
        for suffix_variant in _list_suffix_variants(suffix)
        for compression_suffix in ("", *COMPRESSION_SUFFIXES)
    ]


def _find_existing_path(stem: Path, suffix: str) -> Path | None:
    """Return the variant of `stem.suffix` that exists, if any. Several are a UserError."""
    paths = [path for path in _list_path_variants(stem, suffix) if path.is_file()]
    if len(paths) > 1:
        raise UserError(f"Both {paths[0]} and {paths[1]} exist. Remove one, or name the files.")
    return paths[0] if paths else None


def _find_parallel_paths(
    stem: Path, source_language: str, target_language: str, preferred_paths: Sequence[Path]
) -> tuple[Path, ...]:
    """Return the paths of the source, the target, and further references such as `stem.es.1`.

    Variants in `preferred_paths` take precedence. The source or target path may not exist.
    """

    def select_path(language_code: str) -> Path:
        variants = _list_path_variants(stem, language_code)
        preferred_path = next((path for path in variants if path in preferred_paths), None)
        return preferred_path or _find_existing_path(stem, language_code) or variants[0]

    paths = [select_path(source_language), select_path(target_language)]
    for reference_number in count(1):
        reference_path = _find_existing_path(stem, f"{target_language}.{reference_number}")
        if not reference_path:
            break
        paths.append(reference_path)
    return tuple(paths)


def read_corpora(
    file_groups: Sequence[CorpusFiles], source_language: str, target_language: str
) -> list[RawCorpus]:
    """Return one corpus for each of `file_groups`, from `source_language` to `target_language`.

    A bilingual file with no translated pair is a UserError, unless it is a catalog and another
    corpus has such a pair.
    """
    corpora = [_read_corpus(files, source_language, target_language) for files in file_groups]
    is_any_translated = any(map(_has_translated_pair, corpora))
    for files, corpus in zip(file_groups, corpora, strict=True):
        may_be_untranslated = len(files) > 1 or (
            files[0].suffix in CATALOG_SUFFIXES and is_any_translated
        )
        if not (may_be_untranslated or _has_translated_pair(corpus)):
            raise UserError(
                f"{files[0].name} has no translated {source_language}-{target_language} pair. "
                "Check the source and target languages."
            )
    return corpora


def read_memory_entries(
    file_groups: Sequence[CorpusFiles], source_language: str, target_language: str
) -> Iterator[MemoryEntry]:
    """Yield the translated pairs of `file_groups`, from `source_language` to `target_language`.

    A catalog's entries keep their contexts, plural forms and line breaks.
    """
    for files in file_groups:
        if files[0].suffix in CATALOG_SUFFIXES:
            yield from read_catalog_memory_entries(files[0], source_language, target_language)
            continue
        (corpus,) = read_corpora([files], source_language, target_language)
        for source, target in zip(corpus.source, corpus.target, strict=True):
            if source.strip() and target.strip():
                yield MemoryEntry(source, target)


def _has_translated_pair(corpus: RawCorpus) -> bool:
    return any(map(all, zip(corpus.source, corpus.target, strict=True)))


def _read_corpus(files: CorpusFiles, source_language: str, target_language: str) -> RawCorpus:
    if len(files) > 1:
        return _read_parallel_files(files)
    return _read_bilingual_file(files[0], source_language, target_language)


def _read_parallel_files(files: CorpusFiles) -> RawCorpus:
    lines_by_file = [file.read_lines() for file in files]
    _drop_trailing_blank_lines(lines_by_file)
    source_file, *reference_files = files
    source_lines, *references = lines_by_file
    for file, lines in zip(reference_files, references, strict=True):
        check_equal_line_counts(file.name, len(lines), source_file.name, len(source_lines))
    return RawCorpus(
        source=source_lines,
        target=references[0],
        additional_references=references[1:],
        pair_counts_by_file={source_file.name: len(source_lines)},
    )


def _drop_trailing_blank_lines(lines_by_file: list[list[str]]) -> None:
    """Drop the blank lines past the end of the shortest file, which editors often leave there."""
    min_line_count = min(map(len, lines_by_file))
    for lines in lines_by_file:
        if not "".join(lines[min_line_count:]).strip():
            del lines[min_line_count:]


def _read_bilingual_file(file: InputFile, source_language: str, target_language: str) -> RawCorpus:
    source_lines = []
    target_lines = []
    document_names = []
    dates = []
    skipped_counts: Counter[str] = Counter()
    for entry in PAIR_READERS[file.suffix](file, source_language, target_language):
        if isinstance(entry, str):  # The reason why this entry gives no pair.
            skipped_counts[entry] += 1
            continue
        source, target = entry
        source_lines.append(normalize_to_single_line(source))
        target_lines.append(normalize_to_single_line(target))
        document_names.append(entry.document_name if isinstance(entry, SegmentPair) else "")
        dates.append(entry.date if isinstance(entry, SegmentPair) else "")
    return RawCorpus(
        source=source_lines,
        target=target_lines,
        additional_references=[],
        skipped_counts=dict(skipped_counts),
        pair_counts_by_file=_count_pairs_by_document(file.name, document_names),
        dates=dates if any(dates) else [],
    )


def _count_pairs_by_document(file_name: str, document_names: list[str]) -> dict[str, int]:
    """Return the length of each run in `document_names`, or one count if there is only one run."""
    pair_counts = {}
    for document_number, (document_name, run) in enumerate(groupby(document_names), start=1):
        label = f"{file_name}#{document_number} {document_name.replace('/', ' ')}"
        pair_counts[label] = len(list(run))
    return pair_counts if len(pair_counts) > 1 else {file_name: len(document_names)}
