"""Detecting a target file that is shifted against its source file."""

from dataclasses import replace

import pytest

from smtmwe import UserError
from smtmwe.corpus.line_offset import detect_line_offset
from smtmwe.corpus.sources import RawCorpus
from smtmwe.corpus.validation import read_validated_corpora
from smtmwe.text.language_pair import LanguagePair


@pytest.fixture
def corpus(demo_pairs):
    source_lines, target_lines = zip(*demo_pairs[:1000], strict=True)
    return RawCorpus(list(source_lines), list(target_lines), [])


def insert_target_line(corpus, index):
    """Return `corpus` with an extra target line at `index`, and without its last one."""
    target_lines = [*corpus.target[:index], "una línea de más", *corpus.target[index:-1]]
    return replace(corpus, target=target_lines)


def test_parallel_corpus_has_no_line_offset(corpus):
    assert detect_line_offset(corpus) is None


@pytest.mark.parametrize("insertion_index", [0, 500])
def test_line_offset_starts_near_inserted_line(corpus, insertion_index):
    actual = detect_line_offset(insert_target_line(corpus, insertion_index))
    assert actual.start_line_number == pytest.approx(insertion_index + 1, abs=10)
    assert actual.line_count == 1


@pytest.mark.parametrize("insertion_index", [0, 500])
def test_validation_error_names_files_and_start_line(corpus, create_input_file, insertion_index):
    shifted_corpus = insert_target_line(corpus, insertion_index)
    files = (
        create_input_file("dev.en", "\n".join(shifted_corpus.source)),
        create_input_file("dev.es", "\n".join(shifted_corpus.target)),
    )
    line_number = detect_line_offset(shifted_corpus).start_line_number
    expected_message = f"dev.en and dev.es are misaligned from about line {line_number}"
    with pytest.raises(UserError, match=expected_message):
        read_validated_corpora([[files]], LanguagePair("en", "es"))
