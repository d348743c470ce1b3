"""Reading glossaries and idiom lists in tabular and TBX formats."""

import pytest

import smtmwe
from smtmwe.terms.loaders import load_idioms_to_classify, read_terms


@pytest.mark.parametrize(
    "file_name",
    [
        "status.csv",
        "status-v2.tbx",
        "status-v3.tbx",
        "language-columns.csv",
        "omegat.txt",
        "blank-row.csv",
        "termbase.xml",
        "reversed.csv",
    ],
)
def test_termbase_export_is_usable_without_conversion(translate_glossary_case, file_name):
    has_page_entry = file_name in ("language-columns.csv", "omegat.txt")
    has_untranslatable_name = file_name in ("status-v2.tbx", "termbase.xml")
    term_line, page_line, name_line = translate_glossary_case(file_name, "folder.en")
    assert "directorio" in term_line
    assert "carpeta" not in term_line
    assert ("hoja" in page_line) == has_page_entry
    assert ("Acme Manager" in name_line) == has_untranslatable_name


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        ("a.csv", "en,fr\nfolder,dossier\n"),
        ("a.csv", "sourceLang,targetLang,sourceString,targetString\nen,fr,folder,dossier\n"),
        (
            "a.tbx",
            '<tbx><termEntry><langSet xml:lang="en"><tig><term>a</term></tig></langSet>'
            '<langSet xml:lang="fr"><tig><term>b</term></tig></langSet></termEntry></tbx>',
        ),
    ],
)
def test_glossary_for_other_languages_is_rejected(create_input_file, file_name, content):
    with pytest.raises(smtmwe.UserError, match="en and fr.*en and es"):
        read_terms(create_input_file(file_name, content), "en", "es")


def test_header_without_target_column_is_rejected(create_input_file):
    with pytest.raises(smtmwe.UserError, match="only one of source and target"):
        read_terms(create_input_file("a.csv", "source,status\nfolder,approved\n"), "en", "es")


def test_only_entries_marked_as_idioms_are_classified(create_input_file):
    file = create_input_file("a.tsv", "hard disk\tdisco duro\nhot potato\tasunto\tidiom\n")
    actual = load_idioms_to_classify(None, read_terms(file, "en", "es"), "en")
    assert actual == ("hot potato",)


def test_glossary_without_marked_idioms_is_rejected_for_classification(create_input_file):
    terms = read_terms(create_input_file("a.tsv", "hard disk\tdisco duro\n"), "en", "es")
    with pytest.raises(smtmwe.UserError, match="write `idiom`"):
        load_idioms_to_classify(None, terms, "en")
