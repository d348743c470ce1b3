"""Finding the files of a corpus, and reading each supported format."""

import gzip
import unicodedata

import pytest

from smtmwe import UserError
from smtmwe.corpus.sources import RawCorpus, find_corpus_files, read_corpora

from ..corpus_formats import ENCODERS_BY_FILE_NAME

PAIRS = [
    ("Open, then <b> & close", "Ābre; luego"),
    ('Say "hi"', 'Di "hola", | sí'),
    ("a ||| [x] <s> </s> <unk> &amp; b_c", "<unk> &amp; _ |||"),
    ("Zed", "=1+1"),
]


def read_pairs(*files):
    """Return the English-Spanish pairs of one bilingual file, or of a source and a target file."""
    (corpus,) = read_corpora([files], "en", "es")
    return list(zip(corpus.source, corpus.target, strict=True))


@pytest.mark.parametrize("file_name", ENCODERS_BY_FILE_NAME)
def test_every_format_gives_same_pairs(create_input_file, file_name):
    file = create_input_file(file_name, ENCODERS_BY_FILE_NAME[file_name](PAIRS))
    assert sorted(read_pairs(file)) == sorted(PAIRS)


@pytest.mark.parametrize("file_name", [name for name in ENCODERS_BY_FILE_NAME if name != "a.tsv"])
def test_segments_are_normalized_to_one_nfc_line_with_tabs_preserved(create_input_file, file_name):
    pairs = [("a\tb", "c\u2028d\x85e\xa0f\ng"), ("h", unicodedata.normalize("NFD", "é"))]
    file = create_input_file(file_name, ENCODERS_BY_FILE_NAME[file_name](pairs))
    assert read_pairs(file) == [("a\tb", "c d e f g"), ("h", "é")]


def test_skipped_entries_are_counted_by_reason(create_input_file):
    catalog = create_input_file("a.po", ENCODERS_BY_FILE_NAME["a.po"](PAIRS))
    spreadsheet = create_input_file("a.csv", "My memory\none,uno\n")
    corpus = RawCorpus.concatenate_corpora(read_corpora([(catalog,), (spreadsheet,)], "en", "es"))
    assert corpus.skipped_counts == {"a fuzzy mark": 1, "a title, or no target": 1}


@pytest.mark.parametrize("header", ["Spanish,English", "español,inglés", "Español,English"])
def test_csv_header_may_use_language_names(create_input_file, header):
    assert read_pairs(create_input_file("a.csv", f"{header}\nuno,one\n")) == [("one", "uno")]


def test_untranslated_catalog_is_accepted_with_translated_one(create_input_file):
    untranslated_catalog = create_input_file("a.po", 'msgid "a"\nmsgstr ""\n')
    translated_catalog = create_input_file("a.po", 'msgid "a"\nmsgstr "b"\n')
    corpora = read_corpora([(untranslated_catalog,), (translated_catalog,)], "en", "es")
    assert [corpus.target for corpus in corpora] == [[""], ["b"]]


def test_untranslated_catalog_alone_is_rejected(create_input_file):
    with pytest.raises(UserError, match="no translated en-es pair"):
        read_pairs(create_input_file("a.po", 'msgid "a"\nmsgstr ""\n'))


def test_catalog_is_decoded_with_declared_charset(create_input_file):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=ISO-8859-1\\n"\n\n'
    file = create_input_file("a.po", f'{header}msgid "yes"\nmsgstr "sí"'.encode("latin-1"))
    assert read_pairs(file) == [("yes", "sí")]


@pytest.mark.parametrize(
    ("file_name", "content", "expected_message"),
    [
        ("a.csv", 'one,uno\n"two,dos\nthree,tres\n', "quotation marks"),
        ("a.tsv", "one\tuno\n".encode("utf-16-le"), "Save it as UTF-8"),
        ("a.po", 'msgid ""\nmsgstr "Language: de\\n"\nmsgid "a"\nmsgstr "b"', "for de, not es"),
    ],
)
def test_invalid_file_is_rejected_with_cause(
    create_input_file, file_name, content, expected_message
):
    with pytest.raises(UserError, match=expected_message):
        read_pairs(create_input_file(file_name, content))


def test_only_line_feeds_end_lines_of_text_files(create_input_file):
    source_text = "\ufeffa\rb\u2028c\x85d\x0ce\r\n" + unicodedata.normalize("NFD", "é")
    source_file = create_input_file("a.en", source_text)
    target_file = create_input_file("a.es", "x\ny\n\n")
    assert read_pairs(source_file, target_file) == [("a\rb\u2028c\x85d\x0ce", "x"), ("é", "y")]


def test_external_xml_entities_are_not_loaded(create_input_file, tmp_path):
    secret_path = tmp_path / "secret"
    secret_path.write_text("secret")
    doctype = f'<!DOCTYPE tmx [<!ENTITY x SYSTEM "{secret_path.as_uri()}">]>'
    content = ENCODERS_BY_FILE_NAME["a.tmx"](PAIRS)
    content = content.replace(b"<tmx>", f"{doctype}<tmx>".encode()).replace(b"Zed", b"&x;")
    with pytest.raises(UserError, match="not valid XML"):
        read_pairs(create_input_file("a.tmx", content))


@pytest.mark.parametrize("path_names", [["c"], ["c.en"], ["c.es.gz", "c.en"], ["left", "right"]])
def test_source_and_target_files_are_paired(tmp_path, path_names):
    contents_by_file_name = {
        "c.en": b"one",
        "c.es.gz": gzip.compress(b"uno"),
        "left": b"one",
        "right": b"uno",
    }
    for file_name, content in contents_by_file_name.items():
        (tmp_path / file_name).write_bytes(content)
    (files,) = find_corpus_files([tmp_path / name for name in path_names], "en", "es")
    assert read_pairs(*files) == [("one", "uno")]
