"""Creating training, dev and test sets that do not leak into each other."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smtmwe.corpus.sources import RawCorpus, sum_skipped_counts
from smtmwe.errors import UserError

MIN_HELD_OUT_PAIRS = 20
"""A dev or test set is not split off with fewer pairs than this."""
MAX_HELD_OUT_SEGMENT_WORDS = 5000
"""The limit on each side of a dev or test pair that the user provides."""
_MAX_SPLIT_OFF_SEGMENT_WORDS = 100
"""The limit on each side of a dev or test pair that is split off from the training pairs."""
_MIN_TUNING_PAIRS = 100
_MAX_HELD_OUT_FRACTION = 0.1
"""The limit on the size of the dev set, and of the test set, relative to the corpus."""
_MAX_UNDATED_FRACTION = 0.1
_MIN_FILE_COUNT = 10

# Whole days or files cannot give a set of exactly the requested size. These are ratios to that.
_MIN_SET_SIZE_RATIO = 0.75
_MAX_DATE_SET_SIZE_RATIO = 2
_MAX_FILE_SET_SIZE_RATIO = 1.2
_MAX_SINGLE_FILE_SIZE_RATIO = 0.7

_NON_ALPHANUMERIC_PATTERN = re.compile(r"[\W_]+")
_NON_ALPHANUMERIC_ASCII_BYTES = bytes(byte for byte in range(128) if not chr(byte).isalnum())

type _RowGroups = dict[str, Sequence[int]]
"""Row indices, by the name of their file or by a description of their dates."""


class _TestAndDev[T](NamedTuple):
    """One value for each held-out set, in the order in which the sets are filled."""

    test: T
    dev: T


@dataclass(frozen=True)
class SplitConfig:
    """How dev and test are split off from the training pairs."""

    seed: int
    dev_size: int
    test_size: int
    should_deduplicate: bool
    """Whether to keep only the first of identical training pairs."""
    should_split_by_file: bool = False
    """Whether to hold out the latest days or whole files, where the corpus allows it."""


@dataclass(frozen=True)
class DataSplits:
    """The training, dev and test pairs of a run."""

    train: RawCorpus
    dev: RawCorpus
    test_sets: list[RawCorpus]
    dropped_counts: dict[str, int]
    """The number of entries and pairs that are in no set, by reason."""
    train_overlap_fractions: list[float]
    """For each test set: the fraction of its sources that have a deduplication key in train."""
    warnings: list[str] = field(default_factory=list)
    train_character_count: int = 0
    """The total length of the training sources."""


def create_data_splits(
    train: RawCorpus, dev: RawCorpus | None, test_sets: Sequence[RawCorpus], config: SplitConfig
) -> DataSplits:
    """Return `train`, `dev` and `test_sets`, with a missing set split off as `config` says.

    Sets that are provided stay unchanged, so that outputs match their files line by line.
    """
    if dev:
        _validate_segment_lengths("dev", dev)
    for test_set in test_sets:
        _validate_segment_lengths("a test set", test_set)
    provided_sets = [corpus for corpus in (dev, *test_sets) if corpus]
    dropped_counts = sum_skipped_counts([train, *provided_sets] if train else provided_sets)
    keys = [compute_deduplication_key(line) for line in train.source]
    train_rows = list(range(len(train)))
    if config.should_deduplicate:
        train_rows = _find_distinct_rows(train)
        dropped_counts["a duplicate"] = len(train) - len(train_rows)

    sizes = _TestAndDev(
        test=0 if test_sets else config.test_size, dev=0 if dev else config.dev_size
    )
    warnings = []
    if any(sizes):
        row_groups = _select_row_groups(train, sizes, config)
        if row_groups:
            test_rows = _flatten_row_groups(row_groups.test)
            dev_rows = _flatten_row_groups(row_groups.dev)
            train_rows = sorted(set(train_rows).difference(test_rows, dev_rows))
            test_rows = _filter_usable_rows(train, test_rows)
            dev_rows = _filter_usable_rows(train, dev_rows)
            warnings = _describe_row_groups(row_groups)
        else:
            provided_keys = _collect_source_keys(provided_sets)
            candidate_rows = _find_candidate_rows(train, train_rows, keys, provided_keys)
            test_rows, dev_rows = _sample_held_out_rows(candidate_rows, sizes, config.seed)
            held_out_keys = {keys[row] for row in test_rows + dev_rows}
            retained_rows = [row for row in train_rows if keys[row] not in held_out_keys]
            duplicate_count = len(train_rows) - len(retained_rows) - len(held_out_keys)
            dropped_counts["a source that is in dev or test"] = duplicate_count
            train_rows = retained_rows
            warnings = ["Dev or test is split off at random, so new text is likely to score lower."]
        test_sets = test_sets or [train.select_pairs(test_rows)]
        dev = dev or train.select_pairs(dev_rows)
    if not dev or not all(map(_has_source_text, (dev, *test_sets))):
        raise UserError("The dev or test set is empty. Leave it out to split one off from train.")

    train_keys = {keys[row] for row in train_rows}
    retained_train = train.select_pairs(train_rows)
    return DataSplits(
        train=retained_train,
        dev=dev,
        test_sets=list(test_sets),
        dropped_counts={reason: count for reason, count in dropped_counts.items() if count > 0},
        train_overlap_fractions=[
            _compute_overlap_fraction(map(compute_deduplication_key, test_set.source), train_keys)
            for test_set in test_sets
        ],
        warnings=warnings + _list_dev_warnings(dev, test_sets, train_keys),
        train_character_count=sum(map(len, retained_train.source)),
    )


def compute_deduplication_key(line: str) -> str:
    """Return a key for `line` that ignores letter case, spaces and punctuation."""
    # Deleting bytes is much faster than the regular expression, and is enough for most lines.
    key = line.casefold().encode().translate(None, _NON_ALPHANUMERIC_ASCII_BYTES).decode()
    if not key.isalnum():
        key = _NON_ALPHANUMERIC_PATTERN.sub("", key)
    return key or line


def _validate_segment_lengths(set_name: str, corpus: RawCorpus) -> None:
    for pair_number, pair in enumerate(zip(corpus.source, corpus.target, strict=True), start=1):
        if max(len(segment.split()) for segment in pair) > MAX_HELD_OUT_SEGMENT_WORDS:
            raise UserError(
                f"Pair {pair_number} of {set_name} has over {MAX_HELD_OUT_SEGMENT_WORDS:,} words. "
                "Split it into sentences."
            )


def _has_source_text(corpus: RawCorpus) -> bool:
    return any(map(str.strip, corpus.source))


def _find_distinct_rows(corpus: RawCorpus) -> list[int]:
    """Return the first row of each distinct pair, in ascending order."""
    first_rows_by_pair: dict[tuple[str, str], int] = {}
    for row, pair in enumerate(zip(corpus.source, corpus.target, strict=True)):
        first_rows_by_pair.setdefault(pair, row)
    return list(first_rows_by_pair.values())


def _collect_source_keys(corpora: Iterable[RawCorpus]) -> set[str]:
    return {compute_deduplication_key(line) for corpus in corpora for line in corpus.source}


def _compute_overlap_fraction(keys: Iterable[str], other_keys: set[str]) -> float:
    return float(np.mean([key in other_keys for key in keys]))


def _list_dev_warnings(
    dev: RawCorpus, test_sets: Sequence[RawCorpus], train_keys: set[str]
) -> list[str]:
    """Return warnings if `dev` overlaps another set, or is too small."""
    dev_keys = [compute_deduplication_key(line) for line in dev.source]
    keys_by_set_name = {
        "the training text": train_keys,
        "a test set": _collect_source_keys(test_sets),
    }
    warnings = []
    for set_name, keys in keys_by_set_name.items():
        if overlap_fraction := _compute_overlap_fraction(dev_keys, keys):
            warnings.append(f"{overlap_fraction:.1%} of dev's sources are also in {set_name}.")
    if len(dev) < _MIN_TUNING_PAIRS:
        warnings.append(f"Dev has only {len(dev):,} pairs, too few to tune on reliably.")
    return warnings


def _filter_usable_rows(corpus: RawCorpus, rows: Iterable[int]) -> list[int]:
    """Return the `rows` in which neither side is blank or too long for dev or test."""
    return [
        row
        for row in rows
        if 0 < len(corpus.source[row].split()) <= _MAX_SPLIT_OFF_SEGMENT_WORDS
        and 0 < len(corpus.target[row].split()) <= _MAX_SPLIT_OFF_SEGMENT_WORDS
    ]


def _select_row_groups(
    train: RawCorpus, sizes: _TestAndDev[int], config: SplitConfig
) -> _TestAndDev[_RowGroups] | None:
    """Return the days, or else the files, to hold out, or None if pairs must be sampled."""
    if not config.should_split_by_file:
        return None
    max_size = _MAX_HELD_OUT_FRACTION * len(train)
    limited_sizes = _TestAndDev(test=min(sizes.test, max_size), dev=min(sizes.dev, max_size))
    return _select_latest_days(train, limited_sizes) or _select_files(
        train, limited_sizes, config.seed
    )


def _select_latest_days(
    train: RawCorpus, sizes: _TestAndDev[float]
) -> _TestAndDev[_RowGroups] | None:
    """Return the latest days for test, and the days before those for dev.

    Return None if too many pairs have no date, or if whole days cannot approximate the `sizes`.
    """
    if not train.dates or train.dates.count("") > _MAX_UNDATED_FRACTION * len(train):
        return None
    rows_by_date = defaultdict(list)
    for row, date in enumerate(train.dates):
        rows_by_date[date].append(row)
    remaining_dates = sorted(date for date in rows_by_date if date)

    def select_days(size: float) -> _RowGroups | None:
        if not size:
            return {}
        dates: list[str] = []
        rows: list[int] = []
        while remaining_dates and len(rows) < _MIN_SET_SIZE_RATIO * size:
            dates.append(remaining_dates.pop())
            rows += rows_by_date[dates[-1]]
        is_too_large = len(rows) > _MAX_DATE_SET_SIZE_RATIO * size
        if is_too_large or len(_filter_usable_rows(train, rows)) < _MIN_TUNING_PAIRS:
            return None
        return {f"the days {dates[-1]} to {dates[0]}": sorted(rows)}

    test_days = select_days(sizes.test)
    dev_days = select_days(sizes.dev)
    if test_days is None or dev_days is None:
        return None
    return _TestAndDev(test=test_days, dev=dev_days)


def _select_files(
    train: RawCorpus, sizes: _TestAndDev[float], seed: int
) -> _TestAndDev[_RowGroups] | None:
    """Return random files for test and for dev, or None if they cannot nearly reach the `sizes`.

    Each set has at least two files, so that no single file decides the scores.
    """
    pair_counts = train.pair_counts_by_file
    if len(pair_counts) < _MIN_FILE_COUNT or sum(pair_counts.values()) != len(train):
        return None
    files = []
    first_row = 0
    for file_name, pair_count in pair_counts.items():
        files.append((file_name, range(first_row, first_row + pair_count)))
        first_row += pair_count
    file_order = np.random.default_rng(seed).permutation(len(files))
    remaining_rows_by_file = dict(files[file_index] for file_index in file_order)

    def select_fitting_files(size: float) -> _RowGroups | None:
        rows_by_file: _RowGroups = {}
        row_count = 0
        for file_name, rows in list(remaining_rows_by_file.items()):
            remaining_capacity = _MAX_FILE_SET_SIZE_RATIO * size - row_count
            max_file_size = min(_MAX_SINGLE_FILE_SIZE_RATIO * size, remaining_capacity)
            if MIN_HELD_OUT_PAIRS <= len(rows) <= max_file_size:
                rows_by_file[file_name] = remaining_rows_by_file.pop(file_name)
                row_count += len(rows)
        usable_count = len(_filter_usable_rows(train, _flatten_row_groups(rows_by_file)))
        if size and usable_count < max(_MIN_SET_SIZE_RATIO * size, _MIN_TUNING_PAIRS):
            return None
        return rows_by_file

    test_files = select_fitting_files(sizes.test)
    dev_files = select_fitting_files(sizes.dev)
    if test_files is None or dev_files is None:
        return None
    return _TestAndDev(test=test_files, dev=dev_files)


def _flatten_row_groups(row_groups: _RowGroups) -> list[int]:
    return [row for rows in row_groups.values() for row in rows]


def _describe_row_groups(row_groups: _TestAndDev[_RowGroups]) -> list[str]:
    """Return a note that names the held-out days or files, for each set that has any."""
    notes = []
    for set_name, groups in (("test", row_groups.test), ("dev", row_groups.dev)):
        if groups:
            group_names = ", ".join(Path(group_name).name for group_name in groups)
            notes.append(f"Held out whole for {set_name}: {group_names}.")
    return notes


def _find_candidate_rows(
    train: RawCorpus, rows: list[int], keys: list[str], excluded_keys: set[str]
) -> list[int]:
    """Return the first usable one of `rows` for each of `keys` that is not in `excluded_keys`."""
    first_rows_by_key = {
        keys[row]: row
        for row in reversed(_filter_usable_rows(train, rows))
        if keys[row] not in excluded_keys
    }
    return sorted(first_rows_by_key.values())


def _sample_held_out_rows(
    candidate_rows: list[int], sizes: _TestAndDev[int], seed: int
) -> _TestAndDev[list[int]]:
    """Return disjoint, sorted random samples of `candidate_rows`, of at most the `sizes`."""
    max_size = int(len(candidate_rows) * _MAX_HELD_OUT_FRACTION)
    if max_size < MIN_HELD_OUT_PAIRS:
        min_corpus_size = MIN_HELD_OUT_PAIRS / _MAX_HELD_OUT_FRACTION
        raise UserError(
            f"The corpus has {len(candidate_rows):,} distinct pairs, too few to tune and test on. "
            f"Give at least {min_corpus_size:.0f}, or your own --dev and --test."
        )
    shuffled_rows = np.random.default_rng(seed).permutation(candidate_rows).tolist()
    test_end = min(sizes.test, max_size)
    dev_end = test_end + min(sizes.dev, max_size)
    return _TestAndDev(
        test=sorted(shuffled_rows[:test_end]), dev=sorted(shuffled_rows[test_end:dev_end])
    )
