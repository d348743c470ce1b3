"""Splitting dev and test sets off a training corpus."""

from dataclasses import replace

import pytest

from smtmwe.corpus.sources import RawCorpus, find_corpus_files
from smtmwe.corpus.splits import SplitConfig, create_data_splits
from smtmwe.corpus.validation import read_validated_corpora
from smtmwe.text.language_pair import LanguagePair

from .catalogs import format_catalog

RANDOM_SPLIT_CONFIG = SplitConfig(seed=1, dev_size=30, test_size=30, should_deduplicate=False)
FILE_SPLIT_CONFIG = SplitConfig(
    seed=1, dev_size=1000, test_size=2000, should_deduplicate=False, should_split_by_file=True
)


@pytest.fixture
def near_duplicate_corpus():
    """400 numbered sources, each in two variants that differ in case and punctuation."""
    templates = ("line {}", "Line {}!")
    source_lines = [template.format(number) for number in range(400) for template in templates]
    return RawCorpus(source_lines, [f"x {line}" for line in source_lines], [])


def read_corpus(file_groups):
    (corpus,) = read_validated_corpora([file_groups], LanguagePair("en", "es"))
    return corpus


def list_all_sets(splits):
    return [splits.train, splits.dev, *splits.test_sets]


def sum_document_counts(splits):
    """Return the sum of the sets' document counts. A source starts with its document's name."""
    return sum(len({line.split()[0] for line in corpus.source}) for corpus in list_all_sets(splits))


@pytest.mark.parametrize("should_split_by_file", [True, False])
def test_whole_files_are_held_out_only_on_request(tmp_path, should_split_by_file):
    for file_number in range(30):
        pairs = [(f"file{file_number} line {number}", f"línea {number}") for number in range(60)]
        (tmp_path / f"{file_number}.po").write_text(format_catalog("es", pairs), "utf-8")
    corpus = read_corpus(find_corpus_files([tmp_path], "en", "es"))
    config = replace(FILE_SPLIT_CONFIG, should_split_by_file=should_split_by_file)
    splits = create_data_splits(corpus, None, [], config)
    assert len(splits.test_sets) == 1
    assert (sum_document_counts(splits) == 30) == should_split_by_file
    assert sum(map(len, list_all_sets(splits))) == len(corpus)
    assert ("Held out whole for test" in splits.warnings[0]) == should_split_by_file


def test_whole_documents_of_one_xliff_file_are_held_out(create_input_file):
    unit = "<trans-unit><source>doc{0} line {1}</source><target>línea {1}</target></trans-unit>"
    documents = "".join(
        f'<file original="{document_number}.md" source-language="en" target-language="es"><body>'
        f"{''.join(unit.format(document_number, number) for number in range(60))}</body></file>"
        for document_number in range(30)
    )
    corpus = read_corpus([(create_input_file("a.xlf", f"<xliff>{documents}</xliff>"),)])
    splits = create_data_splits(corpus, None, [], FILE_SPLIT_CONFIG)
    assert sum_document_counts(splits) == 30


def test_latest_days_of_translation_memory_are_held_out(create_input_file):
    units = "".join(
        f'<tu creationdate="20200101T000000Z" changedate="2024{1 + row % 12:02}0{1 + row % 5}">'
        f'<tuv xml:lang="en"><seg>line {row}</seg></tuv>'
        f'<tuv xml:lang="es"><seg>línea {row}</seg></tuv></tu>'
        for row in range(2400)
    )
    corpus = read_corpus([(create_input_file("a.tmx", f"<tmx><body>{units}</body></tmx>"),)])
    config = replace(FILE_SPLIT_CONFIG, dev_size=200, test_size=200)
    splits = create_data_splits(corpus, None, [], config)

    def list_dates(subset):
        return [corpus.dates[int(line.removeprefix("line "))] for line in subset.source]

    train_dates, dev_dates, test_dates = map(list_dates, list_all_sets(splits))
    assert max(train_dates) < min(dev_dates)
    assert max(dev_dates) < min(test_dates)
    assert len(train_dates) + len(dev_dates) + len(test_dates) == 2400
    assert splits.warnings[0] == "Held out whole for test: the days 20241202 to 20241205."


def test_near_duplicates_of_held_out_sources_are_dropped_from_train(near_duplicate_corpus):
    splits = create_data_splits(near_duplicate_corpus, None, [], RANDOM_SPLIT_CONFIG)
    numbers_by_set = [
        {line.strip("Lline !") for line in corpus.source} for corpus in list_all_sets(splits)
    ]
    assert sorted(map(len, numbers_by_set)) == [30, 30, 340]
    assert len(set.union(*numbers_by_set)) == 400
    assert splits.train_overlap_fractions == [0]
    assert sum(splits.dropped_counts.values()) == 60


def test_random_split_is_determined_by_seed(near_duplicate_corpus):
    def split_with_seed(seed):
        config = replace(RANDOM_SPLIT_CONFIG, seed=seed)
        return create_data_splits(near_duplicate_corpus, None, [], config)

    assert split_with_seed(1) == split_with_seed(1)
    assert split_with_seed(1) != split_with_seed(2)


def test_overlap_of_provided_test_set_with_train_is_measured(near_duplicate_corpus):
    subset = create_data_splits(near_duplicate_corpus, None, [], RANDOM_SPLIT_CONFIG).dev
    splits = create_data_splits(near_duplicate_corpus, subset, [subset], RANDOM_SPLIT_CONFIG)
    assert splits.train_overlap_fractions == [1]
