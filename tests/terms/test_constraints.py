"""The effect of glossary terms on translations."""

import json

import pytest

import smtmwe
from smtmwe.storage.files import InputFile


@pytest.fixture
def translate_with_glossary(demo_run, tmp_path):
    """Return a function that translates one line with a glossary of TSV rows."""

    def translate_line(glossary_rows, line, mode="force"):
        glossary_path = tmp_path / "terms.tsv"
        glossary_path.write_text("\n".join(glossary_rows), "utf-8")
        translator = smtmwe.load_translator(
            demo_run.folder, system="baseline", glossary=glossary_path, glossary_mode=mode
        )
        return translator([line])[0]

    return translate_line


@pytest.mark.parametrize(
    ("line", "expected_form"), [("Delete the folder", "cajón"), ("Delete the FOLDERS", "cajones")]
)
def test_forced_term_matches_any_case_and_inflection(translate_with_glossary, line, expected_form):
    actual = translate_with_glossary(["folder\tcajón E/S"], line)
    assert f"{expected_form} E/S" in actual


def test_preferred_term_replaces_default_translation(translate_with_glossary):
    actual = translate_with_glossary(["folder\tdirectorio"], "Delete the folder", mode="prefer")
    assert "directorio" in actual


def test_preferred_term_with_very_low_model_score_is_not_used(translate_with_glossary):
    actual = translate_with_glossary(["folder\t" + "zq " * 30], "Delete the folder", mode="prefer")
    assert "carpeta" in actual


def test_entry_mode_overrides_default_mode(translate_with_glossary):
    glossary_rows = ["source\ttarget\tmode", "Folder\t\tkeep", "delete\tborre\tforce"]
    actual = translate_with_glossary(glossary_rows, "Delete the Folder", mode="prefer")
    assert "borre" in actual.lower()
    assert "Folder" in actual


def test_keep_mode_accepts_word_list_without_targets(translate_with_glossary):
    actual = translate_with_glossary(["site", "folder"], "Delete the Folder", mode="keep")
    assert "Folder" in actual


def test_target_keeps_its_internal_capitalization(translate_with_glossary):
    actual = translate_with_glossary(["folder\tiCarpeta"], "Folder")
    assert actual == "iCarpeta"


@pytest.mark.parametrize(
    "glossary_rows", [["folder\tzq zq", "folder\tcarpeta"], ["folder\tcarpeta", "folder\tzq zq"]]
)
def test_decoder_selects_best_target_in_any_entry_order(translate_with_glossary, glossary_rows):
    actual = translate_with_glossary(glossary_rows, "Delete the folder")
    assert "carpeta" in actual


def test_longest_overlapping_term_takes_precedence(translate_with_glossary):
    glossary_rows = ["content type\tAAA", "type name list\tBBB", "content\tCCC"]
    translation = translate_with_glossary(glossary_rows, "the content type name list")
    actual = [target for target in ("AAA", "BBB", "CCC") if target in translation]
    assert actual == ["BBB", "CCC"]


def test_every_matched_term_is_in_the_output(translate_glossary_case):
    lines_with_terms = translate_glossary_case("matching.tsv", "matching.en")[3:]
    actual = " ".join(lines_with_terms)
    for expected in ("OMS", "EE. UU.", "TI", "sierra", "rodamiento", "S.A.", "manual de uso"):
        assert expected in actual


def test_untranslatable_name_does_not_affect_common_word(
    translate_glossary_case, demo_run, glossary_case_directory
):
    lines = InputFile.from_path(glossary_case_directory / "keep.en").read_lines()
    expected = smtmwe.load_translator(demo_run.folder, "baseline")(lines)
    actual = translate_glossary_case("keep.csv", "keep.en")
    assert actual == expected


def test_forbidden_target_is_avoided_without_dropping_the_word(demo_run, tmp_path):
    glossary_path = tmp_path / "a.csv"
    glossary_path.write_text("delete,eliminar,forbidden\nfolder,carpeta,forbidden\n")
    assert smtmwe.load_translator(demo_run.folder)(["Delete"]) == ["Eliminar"]
    translator = smtmwe.load_translator(demo_run.folder, glossary=glossary_path)
    verb, noun_phrase = translator(["Delete", "the folder"])
    assert verb == "Borrar"
    assert max(map(len, noun_phrase.split())) > 3


def test_phrasal_verb_matches_across_its_object(demo_run):
    translator = smtmwe.load_translator(demo_run.folder)
    (actual,) = translator(["Turn it off."], [{"turn off": "apagar"}])
    assert actual.startswith("Apag")
    assert "off" not in actual


def test_force_mode_inflects_target_and_exact_mode_does_not(demo_run):
    translator = smtmwe.load_translator(demo_run.folder)
    terms = [{"folder": "cajetilla"}]
    (forced_translation,) = translator(["Delete the folders"], terms, "force")
    (exact_translation,) = translator(["Delete the folders"], terms, "exact")
    assert "cajetillas" in forced_translation
    assert "cajetilla" in exact_translation.split()


def test_jsonl_terms_apply_only_to_their_record(demo_run, invoke_cli):
    records = [
        {"id": 1, "text": "The folder", "terms": {"folder": ["cajón"]}},
        {"en": "The folder"},
    ]
    input_text = "\n".join(map(json.dumps, records))
    output = invoke_cli("translate", demo_run.folder, "--jsonl", stdin=input_text)
    record_with_terms, record_without_terms = map(json.loads, output.splitlines())
    assert record_with_terms["id"] == 1
    assert "cajón" in record_with_terms["translation"]
    assert "cajón" not in record_without_terms["translation"]


def test_invalid_jsonl_record_is_rejected_with_line_number(demo_run, invoke_cli):
    error = invoke_cli("translate", demo_run.folder, "--jsonl", stdin='{"text": 1}', status=2)
    assert "Line 1" in error


def test_stored_glossary_applies_to_system_with_merged_mwes(demo_run, tmp_path):
    glossary_path = tmp_path / "terms.csv"
    glossary_path.write_text("content type,clase de cosa\n")
    run = smtmwe.run(
        strategy="concat",
        runs=1,
        glossary=glossary_path,
        glossary_mode="force",
        out=tmp_path / "run",
        store=demo_run.folder.parent / ".smtmwe",
    )
    translator = smtmwe.load_translator(run.folder, "concat")
    (actual,) = translator(["Please select a content type for this site."])
    assert "clase de cosa" in actual
