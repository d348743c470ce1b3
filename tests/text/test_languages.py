"""Language codes in file names, catalog headers, spreadsheet headers and options."""

import pytest

from smtmwe import UserError
from smtmwe.corpus.validation import read_validated_corpora
from smtmwe.experiment.options import RunOptions
from smtmwe.tagging.lemmatization import lemmatize_corpus
from smtmwe.text.language_pair import LanguagePair
from smtmwe.text.languages import infer_language_from_path
from smtmwe.text.tokenized_corpus import TokenizedCorpus

from ..corpus_formats import build_po_catalog


def read_pairs(file, source, target):
    (corpus,) = read_validated_corpora([[(file,)]], LanguagePair(source, target))
    return list(zip(corpus.source, corpus.target, strict=True))


@pytest.fixture
def create_mo_file(create_input_file):
    """A function that returns an MO file of `pairs`, with `header_language` in its header."""

    def create_file(header_language, pairs=(("Open", "Abrir"),)):
        catalog = build_po_catalog(pairs)
        catalog.metadata["Language"] = header_language
        return create_input_file("a.mo", catalog.to_binary())

    return create_file


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("ref.zh.gz", "zh"),
        ("a.b/test.pt_BR", "pt_BR"),
        ("ref.es.1", "es"),
        ("train.lv.tok", "lv"),
        ("text.sr@latin", "sr@latin"),
        ("hyp.txt", None),
        ("system.out", None),
        ("es", None),
    ],
)
def test_language_is_inferred_from_file_extension(path, expected):
    assert infer_language_from_path(path) == expected


@pytest.mark.parametrize(
    ("header_language", "source", "target"),
    [
        ("es", "es", "fr"),
        ("zh_TW", "en", "zh_CN"),
        ("pt_PT", "en", "pt-BR"),
        ("zh_TW", "en", "zh-Hans"),
    ],
)
def test_catalog_with_incompatible_language_is_rejected(
    create_mo_file, header_language, source, target
):
    with pytest.raises(UserError, match=f"for {header_language}, not {target}"):
        read_pairs(create_mo_file(header_language), source, target)


@pytest.mark.parametrize(
    ("header_language", "language"), [("sr@latin", "sr-Latn"), ("pt", "pt-BR"), ("nb", "no")]
)
def test_catalog_with_compatible_language_is_read_in_both_directions(
    create_mo_file, header_language, language
):
    assert read_pairs(create_mo_file(header_language), "en", language) == [("Open", "Abrir")]
    assert read_pairs(create_mo_file(header_language), language, "en") == [("Abrir", "Open")]


def test_catalog_with_english_msgids_is_rejected_for_other_source_language(
    create_mo_file, demo_pairs
):
    with pytest.raises(UserError, match="de side of a.mo looks English"):
        read_pairs(create_mo_file("es", dict(demo_pairs).items()), "de", "es")


@pytest.mark.parametrize("header", ["en,de", "English,German", "fr,de", "id,en,de"])
def test_spreadsheet_with_header_for_other_languages_is_rejected(create_input_file, header):
    with pytest.raises(UserError, match="has columns for .* and de, not for en and es"):
        read_pairs(create_input_file("a.csv", f"{header}\nOpen,Öffnen\n"), "en", "es")


def test_data_rows_with_language_names_are_not_parsed_as_header(create_input_file):
    expected = [("English", "inglés"), ("it", "lo")]
    file = create_input_file("a.csv", "\n".join(map(",".join, expected)))
    assert read_pairs(file, "en", "es") == expected


@pytest.mark.parametrize("source", ["en", "en-US"])
def test_nearly_identical_sides_are_accepted_for_regional_varieties(create_input_file, source):
    identical_lines = [f"line {index} of the text" for index in range(99)]
    expected = [("color", "colour"), *((line, line) for line in identical_lines)]
    rows = [("en-US", "en-GB"), *expected]
    table = "\n".join(f"{british},{american}" for american, british in rows)
    assert read_pairs(create_input_file("a.csv", table), source, "en-GB") == expected


def test_language_option_accepts_gettext_modifier():
    assert RunOptions.from_values({"target": "sr@latin"}).target == "sr@latin"


@pytest.mark.parametrize(
    ("language", "word", "expected_lemma"),
    [
        ("hr", "kuće", "kuća"),
        ("sr", "kuće", "kuća"),
        ("bs", "kuće", "kuća"),
        ("no", "husene", "hus"),
    ],
)
def test_lemmatizer_accepts_language_code_aliases(language, word, expected_lemma):
    actual = lemmatize_corpus(TokenizedCorpus.from_lines([word]), language).lines()
    assert actual == [expected_lemma]
